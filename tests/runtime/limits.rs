//! Running out of heap, address space and threads.

use super::*;

const OUT_OF_MEMORY: &str = "Unhandled exception. System.OutOfMemoryException: Insufficient memory";

/// Each of THREADS threads builds an endless list of arrays of LENGTH bytes.
const HOARDERS: &str = r#"
var threads = new Thread[int.Parse(args[0])];
int length = int.Parse(args[1]);
for (int i = 0; i < threads.Length; i++)
{
    threads[i] = new Thread(() =>
    {
        Node head = null;
        while (true) head = new Node { Next = head, Load = new byte[length] };
    });
    threads[i].Start();
}
class Node { public Node Next; public byte[] Load; }"#;

const WAYS_TO_HOARD: [&str; 4] = ["1 100", "8 100", "1 200000", "8 200000"];

#[test]
fn a_heap_at_its_limit_is_one_exception_with_its_line() {
    let program = Program::new(HOARDERS);
    for collector in
        ["boehm", "boehm:thread-local=on,markers=2", "boehm:collect=off", "clr", "clr:collect=off", "fast"]
    {
        for way in WAYS_TO_HOARD {
            let finished = program.run(&format!("{collector} --max-heap 16M {way}"));
            assert_eq!(finished.stderr.matches("Unhandled").count(), 1, "{collector} {way}: {finished:?}");
            assert!(
                finished.stderr.contains("limit is 16M") && finished.stderr.contains("a.mini:9"),
                "{finished:?}"
            );
            assert_ends(finished, 70, OUT_OF_MEMORY);
        }
    }
}

/// The heap is so full that even the exception could not be allocated.
#[test]
fn a_full_heap_can_be_caught_and_used_again() {
    let program = Program::new(
        r#"
Node head = null;
for (int round = 0; round < 3; round++)
{
    try { while (true) head = round == 0 ? new Node { Next = head } : Node.Before(head); }
    catch (OutOfMemoryException) when (round < 2) { head = head.Unlink(); GC.Collect(); Console.Write(round); }
}
class Node
{
    public Node Next;
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static Node Before(Node next) => new Node { Next = next };
    // Link by link, so that a stale word on the stack can keep only one node.
    public Node Unlink() { for (Node at = this; at != null; ) (at.Next, at) = (null, at.Next); return null; }
}"#,
    );
    for collector in ["boehm", "clr", "clr:helpers=call", "fast"] {
        let finished = program.run(&format!("{collector} --max-heap 16M"));
        assert_eq!(finished.stdout, "01", "{collector}: {finished:?}");
        assert!(
            finished.stderr.contains("limit is 16M") && finished.stderr.contains("a.mini:12"),
            "{finished:?}"
        );
        assert_ends(finished, 70, OUT_OF_MEMORY);
    }
}

#[test]
fn a_heap_that_fills_the_address_space_is_the_same_exception() {
    let program = Program::new(HOARDERS);
    for collector in COLLECTORS {
        for way in WAYS_TO_HOARD {
            assert_ends(program.run_in_address_space(300, &format!("{collector} {way}")), 70, OUT_OF_MEMORY);
        }
    }
}

/// `ulimit -d` counts what is committed, so a heap that is only reserved may be far larger.
#[test]
fn a_limit_on_data_is_met_only_by_using_the_memory() {
    let (hello, hoarders) = (Program::new("Console.Write(7);"), Program::new(HOARDERS));
    for collector in COLLECTORS.into_iter().chain(["semispace"]) {
        assert_eq!(succeeded(hello.run_under_ulimit("-d", 700, &format!("{collector} --max-heap 64G"))), "7");
        for way in ["1 100", "1 200000"] {
            let words = format!("{collector} --max-heap 64G {way}");
            assert_ends(hoarders.run_under_ulimit("-d", 700, &words), 70, OUT_OF_MEMORY);
        }
    }
}

/// As the limit rises, first the compiler's stack does not fit, and then its trees do not.
#[test]
fn a_compiler_that_fills_the_address_space_says_so() {
    let program = Program::new(&format!("long sum = 0;\n{}", "sum += args.Length * 3 + 1;\n".repeat(50_000)));
    assert_ends(program.run_in_address_space(300, "clr"), 70, "It takes 512 MB of address space");
    assert_ends(program.run_in_address_space(610, "clr"), 70, "Mini itself ran out of memory");
}

/// The runtime copies a text before it writes it, and has no room for that.
#[test]
fn buffered_output_is_written_when_mini_itself_runs_out_of_memory() {
    let program =
        Program::new("var text = new string('x', 200_000_000); Console.Write(1); Console.Write(text);");
    let finished = program.run_under_ulimit("-d", 700, "boehm --max-heap 500M");
    assert_eq!(finished.stdout, "1");
    assert_ends(finished, 70, "Mini itself ran out of memory");
}

#[test]
fn threads_that_only_make_garbage_never_run_out_of_a_tight_heap() {
    let program = Program::new(
        r#"
        var threads = new Thread[8];
        for (int i = 0; i < threads.Length; i++)
        {
            threads[i] = new Thread(() =>
            {
                for (int n = 0; n < 20_000; n++) GC.KeepAlive(new byte[n % 200 == 0 ? 100_000 : 200]);
            });
            threads[i].Start();
        }"#,
    );
    for collector in COLLECTORS {
        let stats = program.stats(&format!("{collector} --max-heap 12M --ballast 4M"));
        assert!(number(&stats["peak_heap_bytes"]) <= f64::from(12 << 20), "{collector}");
    }
}

#[test]
fn a_thread_that_the_system_refuses_is_an_exception() {
    let program = Program::new("while (true) new Thread(() => Thread.Sleep(-1)).Start();");
    for collector in COLLECTORS {
        let finished = program.run_in_address_space(400, collector);
        assert!(finished.stderr.contains("a.mini:1"), "{finished:?}");
        assert_ends(finished, 70, "OutOfMemoryException: The system refused to start another thread");
    }
}

/// The limits leave room for a few dozen stacks, and for neither a buffer nor a root for each thread.
#[test]
fn ten_thousand_threads_started_and_joined_leak_no_stack_and_no_heap() {
    let program = Program::new(
        r#"
        int done = 0;
        for (int i = 0; i < 10_000; i++)
        {
            var load = new byte[4000];
            var thread = new Thread(() => { Local.Kept = new byte[load.Length]; done++; });
            thread.Start();
            thread.Join();
        }
        Console.Write(done);
        static class Local { [ThreadStatic] public static byte[] Kept; }"#,
    );
    for collector in COLLECTORS {
        let finished = program.run_in_address_space(600, &format!("{collector} --max-heap 16M"));
        assert_eq!(succeeded(finished), "10000");
    }
}

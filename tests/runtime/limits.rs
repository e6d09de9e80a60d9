//! Running out of heap.

use super::*;

pub const OUT_OF_MEMORY: &str = "Unhandled exception. System.OutOfMemoryException: Insufficient memory";

/// Each of THREADS threads builds an endless list of arrays of LENGTH bytes.
pub const HOARDERS: &str = r#"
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

pub const WAYS_TO_HOARD: [&str; 4] = ["1 100", "8 100", "1 200000", "8 200000"];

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

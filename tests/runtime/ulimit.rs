//! Running out of address space and threads, under the limits that Linux lets a shell set.

use std::process::Command;

use super::limits::{HOARDERS, OUT_OF_MEMORY, WAYS_TO_HOARD};
use super::*;

impl Program {
    /// Runs under `ulimit -v`.
    fn run_in_address_space(&self, megabytes: usize, words: &str) -> Finished {
        self.run_under_ulimit("-v", megabytes, words)
    }

    fn run_under_ulimit(&self, flag: &str, megabytes: usize, words: &str) -> Finished {
        let script = format!("ulimit {flag} {} && exec \"$0\" run a.mini --gc {words}", megabytes << 10);
        finish(Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_mini")]).current_dir(&self.0))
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

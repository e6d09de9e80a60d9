//! Finalizers: their thread, the memory that waits for them, and what is reported of them.

use super::*;

const ALL_FOUR: [&str; 4] = ["boehm", "clr", "fast", "semispace"];

/// Drops COUNT objects of about 200 bytes. With a second argument, it holds a lock that their finalizers need.
const DROPPER: &str = r#"
// If a finalizer were the first to need the class, there might be no room left to initialise it.
object gate = Dropped.Gate;
if (args.Length > 1) Monitor.Enter(gate);
int count = int.Parse(args[0]);
for (int i = 0; i < count; i++) new Dropped();
GC.Collect();
GC.WaitForPendingFinalizers();
Console.Write(Dropped.Finalized > count - 100);
class Dropped
{
    public static readonly object Gate = new object();
    public static int Finalized;
    readonly byte[] load = new byte[150];
    ~Dropped() { lock (Gate) Finalized += load.Length / 150; }
}"#;

#[test]
fn millions_of_objects_with_finalizers_pass_through_a_small_heap() {
    let program = Program::new(DROPPER);
    for collector in ALL_FOUR {
        assert_eq!(program.output(&format!("{collector} --max-heap 16M 2000000")), "True");
    }
}

#[test]
fn a_heap_that_is_full_behind_a_blocked_finalizer_is_out_of_memory() {
    let program = Program::new(DROPPER);
    for collector in ALL_FOUR {
        let finished = program.run(&format!("{collector} --max-heap 4M 2000000 blocked"));
        assert_ends(finished, 70, "System.OutOfMemoryException");
    }
}

#[test]
fn the_finalizer_thread_starts_with_the_first_object_that_has_a_finalizer() {
    let program = Program::new(DROPPER);
    let threads = |count: usize| items(&program.stats(&format!("fast {count}"))["threads"]).len();
    assert_eq!([0, 1000].map(threads), [1, 2]);
}

#[test]
fn collections_in_the_background_and_in_steps_count_what_they_queue() {
    let program = Program::new(include_str!("../cases/stress-full/finalizer_pool.mini"));
    for (collector, phase) in
        [("clr", "concurrent mark"), ("fast", "concurrent mark"), ("boehm:slice=50us", "incremental mark")]
    {
        let stats = program.stats(collector);
        let has_queued = |collection: &Value| {
            texts(&collection["phases"], "name").contains(&phase)
                && number(&collection["queued_finalizers"]) > 0.0
        };
        assert!(items(&stats["collections"]).iter().any(has_queued), "{collector}");
    }
}

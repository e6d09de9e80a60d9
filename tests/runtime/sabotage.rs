//! `--sabotage` breaks one mechanism, and the verifier explains the damage in the program's terms.

use super::*;

/// An old node is given a young one, which only the barrier tells the collector of.
const OLD_TO_YOUNG: &str = r#"
var old = new Node();
// Under boehm, making a node dirties its page. These leave no room on the old one's.
for (int i = 0; i < 200; i++) old.Next = new Node { Next = old.Next };
GC.Collect();
GC.Collect();
old.Next = new Node { Value = 999 };
int before = GC.CollectionCount(0);
while (GC.CollectionCount(0) == before) GC.KeepAlive(new byte[1000]);
Console.Write(old.Next.Value);
class Node { public Node Next; public int Value; }"#;

const ONLY_IN_A_LOCAL: &str = r#"
var node = new Node { Value = args.Length + 7 };
GC.Collect();
Console.Write(node.Value);
GC.KeepAlive(node);
class Node { public int Value; }"#;

const SPINNING_WORKER: &str = r#"
new Thread(() => { Flag.IsRunning = true; while (Flag.IsRunning) { } }).Start();
while (!Flag.IsRunning) Thread.Yield();
GC.Collect();
Flag.IsRunning = false;
static class Flag { public static volatile bool IsRunning; }"#;

#[test]
fn without_the_barrier_an_old_object_hides_a_young_one() {
    let program = Program::new(OLD_TO_YOUNG);
    for (collector, damage) in [
        ("boehm", "marked `Node.Next` points at an unmarked `Node`, but its page is clean"),
        ("clr", "old `Node.Next` points at a young `Node`, but its card is clean"),
    ] {
        assert_eq!(program.output(&format!("{collector} --gc-verify")), "999");
        assert_ends(program.run(&format!("{collector} --sabotage barrier")), 70, damage);
    }
}

#[test]
fn without_the_stacks_a_local_variable_loses_its_object() {
    let program = Program::new(ONLY_IN_A_LOCAL);
    for (collector, damage) in [("boehm", "a word on the stack of thread 1 points at"), ("clr", "(a.mini:3)")]
    {
        assert_eq!(program.output(&format!("{collector} --gc-verify")), "7");
        assert_ends(program.run(&format!("{collector} --sabotage roots")), 70, damage);
    }
}

#[test]
fn without_safe_points_a_thread_runs_into_the_collection() {
    let program = Program::new(SPINNING_WORKER);
    program.output("clr --gc-verify");
    assert_ends(program.run("clr --sabotage safepoint"), 70, "is still running managed code");
}

#[test]
fn a_mechanism_that_the_collector_lacks_cannot_be_broken() {
    let program = Program::new(ONLY_IN_A_LOCAL);
    assert_ends(program.run("boehm --sabotage safepoint"), 2, "so it has no safe points");
    assert_ends(program.run("boehm:incremental=off --sabotage barrier"), 2, "so it has no write barrier");
}

#[test]
fn a_run_that_gets_away_with_it_says_so() {
    let program = Program::new("Console.Write(1);");
    assert_ends(program.run("clr --sabotage barrier"), 0, "did no damage in this run");
    assert_eq!(program.run("clr --gc-verify").stderr, "");
}

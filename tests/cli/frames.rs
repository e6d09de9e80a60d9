//! Frames, in `run`, `profile` and `compare`. A frame that must be late sleeps, or has a deadline that none can meet.

use serde_json::json;

use super::*;

/// Loading and frame 1 make much garbage. Later frames make 32 bytes on line 10, and each tenth 1,024 on line 11.
const GAME: &str = r#"for (int i = 0; i < 1000; i++) GC.KeepAlive(new byte[1000]);
for (int frame = 1; frame <= 100; frame++) { Game.Tick(frame); GC.KeepAlive(new object()); }
Console.WriteLine("over");
class Pair { public long A, B; }
static class Game
{
    public static void Tick(int frame)
    {
        if (frame == 1) GC.KeepAlive(new byte[50_000]);
        GC.KeepAlive(new Pair());
        if (frame % 10 == 0) GC.KeepAlive(new byte[1000]);
    }
}"#;

/// The `frames` of `--stats-json`, and what the program printed.
fn frames_of(source: &str, flags: &str) -> (Value, String) {
    let folder = Folder::with(&[("a.mini", source)]);
    let printed = folder.mini(&format!("run a.mini --stats-json s.json {flags}")).exits(0).stdout;
    (versioned(&folder.read("s.json"))["frames"].clone(), printed)
}

#[test]
fn a_program_has_no_frames_unless_a_method_is_named() {
    assert_eq!(frames_of(GAME, "").0, Value::Null);
    let folder = Folder::with(&[("a.mini", GAME)]);
    assert!(!folder.mini("dump ir a.mini --library").exits(0).stdout.contains("BeginFrame"));
    for command in ["run a.mini --frames 5", "profile a.mini --frame-budget 0", "compare a.mini --warm-up 5"]
    {
        folder.mini(command).exits(2).tells("the program has no frames");
    }
}

#[test]
fn the_warm_up_is_left_out_and_the_limit_ends_the_run() {
    for collector in ["boehm", "clr", "fast", "semispace"] {
        let (frames, printed) =
            frames_of(GAME, &format!("--gc {collector} --frame Game.Tick --warm-up 10 --frames 30"));
        assert_eq!([&frames["ended"], &frames["measured"]], [30, 20]);
        assert_eq!(frames["allocated_bytes"], 20 * 32 + 2 * 1024);
        assert_eq!(column(&frames["sample"], "number"), Vec::from_iter(11..=30));
        assert_eq!(printed, "");
    }
    assert_eq!(frames_of(GAME, "--frame Tick --frames 100").1, "over\n");
}

#[test]
fn a_late_frame_has_its_cause() {
    let source = "for (int i = 1; i <= 3; i++) Tick(i);\nvoid Tick(int i) { if (i == 2) Thread.Sleep(600); }";
    let (frames, _) = frames_of(source, "--frame Tick --fps 2");
    assert_eq!([&frames["worst"]["number"], &frames["late_frames"][0]["number"]], [2, 2]);
    assert_eq!(frames["late_frames"][0]["cause"], "waiting");

    let folder = Folder::with(&[("a.mini", source)]);
    let run = folder.mini("run a.mini --frame Tick --fps 2 --stats --trace t.json").exits(0);
    run.tells("3 calls of Program.Main.Tick")
        .tells("over 500 ms, at 2 a second")
        .tells("because of sleeping or waiting");
    let trace = versioned(&folder.read("t.json"));
    let slices: Vec<_> =
        items(&trace["traceEvents"]).iter().filter(|entry| entry["cat"] == "frame").collect();
    assert_eq!(slices.len(), 3);
    assert_eq!((&slices[1]["name"], &slices[1]["args"]["cause"]), (&json!("late frame"), &json!("waiting")));
}

#[test]
fn a_pause_is_charged_to_the_frame_that_it_falls_in() {
    let source = "for (int i = 1; i <= 3; i++) Tick(i);\nvoid Tick(int i) { if (i == 2) GC.Collect(); }";
    for collector in ["boehm", "clr"] {
        let (frames, _) = frames_of(source, &format!("--frame Tick --gc {collector}"));
        let paused: Vec<_> =
            column(&frames["sample"], "pause_ms").iter().map(|ms| number(ms) > 0.0).collect();
        assert_eq!(paused, [false, true, false]);
    }
}

#[test]
fn every_way_of_calling_the_method_is_a_frame_and_keeps_its_result() {
    let source = r#"IClock boxed = new Clock();
var clock = new Clock();
Func<string, (int, string)> viaDelegate = boxed.Tick;
Console.WriteLine($"{clock.Tick("a")} {clock.Tick("b")} {boxed.Tick("c")} {viaDelegate("d")}");
interface IClock { (int, string) Tick(string name); }
struct Clock : IClock { int ticks; public (int, string) Tick(string name) => (++ticks, name + "!"); }"#;
    for collector in ["boehm", "clr", "fast"] {
        let (frames, printed) =
            frames_of(source, &format!("--frame Clock.Tick --gc {collector} --gc-stress --gc-verify"));
        assert_eq!((&frames["measured"], &*printed), (&json!(4), "(1, a!) (2, b!) (1, c!) (2, d!)\n"));
    }
}

#[test]
fn a_recursive_call_is_part_of_its_frame() {
    let source = "Tick(5); Tick(5);\nstatic int Tick(int depth) => depth == 0 ? 0 : 1 + Tick(depth - 1);";
    let (frames, _) = frames_of(source, "--frame Tick");
    assert_eq!([&frames["measured"], &frames["overlapping_calls"]], [2, 0]);
}

#[test]
fn a_call_on_another_thread_is_part_of_the_frame_and_gets_a_warning() {
    let source = "Tick(true);
static void Tick(bool isOuter) { if (isOuter) { var other = new Thread(() => Tick(false)); other.Start(); other.Join(); } }";
    let folder = Folder::with(&[("a.mini", source)]);
    folder
        .mini("run a.mini --frame Tick --stats")
        .exits(0)
        .tells("1 call of Program.Main.Tick began during another");
}

#[test]
fn an_exception_ends_the_frame_that_it_leaves() {
    let source = r#"for (int i = 0; i < 5; i++) try { Tick(i); } catch (Exception e) { Console.Write(e.Message); }
static void Tick(int i) { if (i % 2 == 1) throw new Exception("odd" + i); }"#;
    for collector in ["boehm", "clr", "fast"] {
        let (frames, printed) =
            frames_of(source, &format!("--frame Tick --gc {collector} --gc-stress --gc-verify"));
        assert_eq!((&frames["measured"], &*printed), (&json!(5), "odd1odd3"));
    }
    let folder = Folder::with(&[("a.mini", "Tick();\nstatic void Tick() => throw new Exception();")]);
    assert_eq!(folder.mini("run a.mini --frame Tick").exits(70).stderr, folder.mini("run a.mini").stderr);
}

#[test]
fn a_method_that_cannot_be_the_frame_is_refused_by_name() {
    let source = "var game = new Arena.Game(); game.Tick(); game.Tick(1, 2f); game.Play();
namespace Arena
{
    interface IGame { void Draw(); }
    class Game
    {
        public void Tick() { }
        public void Tick(int steps, float length) { }
        public void Unused() { }
        public IEnumerable<int> Play() { yield return 1; }
    }
}";
    let folder = Folder::with(&[("a.mini", source)]);
    for (name, message) in [
        ("Game.Tock", "no method `Game.Tock`; did you mean `Arena.Game.Tick()`"),
        ("ame.Unused", "no method `ame.Unused`"),
        ("Tick", "write one of `Arena.Game.Tick()`, `Arena.Game.Tick(int, float)`"),
        ("Draw", "`Draw` has no body"),
        ("Play", "`Play` has `yield`"),
        ("Arena.Game.Unused", "nothing in the program calls `Arena.Game.Unused`"),
    ] {
        folder.mini(&format!("run a.mini --frame {name}")).exits(2).tells(message);
    }
    folder.mini("run a.mini --frame Game.Tick(int,float) --stats").exits(0).tells("1 call of");
    folder
        .mini("run a.mini --frame Tick() --frames 5 --warm-up 5")
        .exits(2)
        .tells("leaves no frame to measure");
    folder.mini("run a.mini --frame Tick() --fps 0").exits(2).tells("a rate is a number");
    folder
        .mini("compare a.mini --frame Tick() --frames 1 --with dotnet")
        .exits(2)
        .tells("cannot end a run on .NET");
}

#[test]
fn a_budget_fails_if_no_frame_was_measured() {
    let folder =
        Folder::with(&[("a.mini", GAME), ("b.mini", "if (args.Length > 0) Tick();\nvoid Tick() { }")]);
    folder
        .mini("run a.mini --frame Tick --warm-up 500 --stats")
        .exits(0)
        .tells("the run had only 100 frames");
    folder
        .mini("profile a.mini --frame Tick --warm-up 500 --frame-budget 1M")
        .exits(1)
        .prints("only 100 frames");
    folder
        .mini("profile b.mini --frame Tick --frame-budget 0")
        .exits(1)
        .prints("no call of Program.Main.Tick");
    folder
        .mini("profile b.mini --frame Tick --frame-budget 0 -- go")
        .exits(0)
        .prints("Every frame is within");
}

#[test]
fn a_profile_counts_each_line_by_the_frame_after_the_warm_up() {
    let folder = Folder::with(&[("a.mini", GAME)]);
    let report =
        folder.mini("profile a.mini --frame Game.Tick --warm-up 20 --sort bytes --json").exits(0).json();
    let lines = &report["lines"];
    assert_eq!(column(lines, "line"), [11, 10]);
    assert_eq!(column(lines, "file"), ["a.mini"; 2]);
    assert_eq!(column(lines, "objects_per_frame"), [0.1, 1.0]);
    assert_eq!(column(lines, "bytes_per_frame"), [102.4, 32.0]);
    assert_eq!(column(lines, "frames"), [8, 80]);
    assert_eq!(column(lines, "most_bytes_in_a_frame"), [1024, 32]);
    assert_eq!(report["frames"]["measured"], 80);

    let whole = folder.mini("profile a.mini --json").exits(0).json();
    assert_eq!(
        number(&report["bytes"]) + number(&report["frames"]["outside"]["bytes"]),
        number(&whole["bytes"])
    );
    folder
        .mini("profile a.mini --frame Game.Tick --warm-up 20 --budget 100K")
        .exits(1)
        .prints("The whole run is");
}

#[test]
fn a_frame_over_its_budget_is_named_with_its_lines() {
    let folder = Folder::with(&[("a.mini", GAME)]);
    let profile = |flags: &str| folder.mini(&format!("profile a.mini --frame Game.Tick {flags}"));
    profile("--warm-up 1 --frame-budget 1056").exits(0).prints("Every frame is within the budget");
    profile("--frame-budget 1056").exits(1).prints("exceeded in 1 frame, first in frame 1.");
    profile("--warm-up 1 --frame-budget 0")
        .exits(1)
        .prints("exceeded in 99 frames, first in frame 2")
        .prints("The worst is frame 10, with 1.03 KB: 1.00 KB by line 11, 32 B by line 10.");
    let report = profile("--warm-up 1 --frame-budget 1055 --json").exits(1).json();
    assert_eq!((&report["over_budget"], &report["frames"]["over_budget"]), (&json!(true), &json!(10)));
    assert_eq!(column(&report["frames"]["heaviest"]["lines"], "line"), [11, 10]);
}

#[test]
fn a_budget_covers_other_threads_and_the_frame_that_ends_the_program() {
    let on_worker = "var go = new SemaphoreSlim(0); var done = new SemaphoreSlim(0);
new Thread(() => { while (true) { go.Wait(); GC.KeepAlive(new byte[1000]); done.Release(); } }) { IsBackground = true }.Start();
while (true) Tick();
void Tick() { go.Release(); done.Wait(); }";
    let exiting = "Tick();\nvoid Tick() { GC.KeepAlive(new object()); Environment.Exit(0); }";
    let folder = Folder::with(&[("a.mini", on_worker), ("b.mini", exiting)]);
    folder
        .mini("profile a.mini --frame Tick --frames 9 --frame-budget 1000")
        .exits(1)
        .prints("exceeded in 9 frames");
    folder.mini("profile b.mini --frame Tick --frame-budget 0").exits(1).prints("24 B by line 2");
}

#[test]
fn a_heap_that_grows_only_while_loading_is_no_trouble_of_the_frames() {
    let source = "var level = new List<byte[]>();
for (int i = 0; i < 200; i++) level.Add(new byte[100_000]);
Tick();
void Tick() => GC.KeepAlive(level);";
    let folder = Folder::with(&[("a.mini", source)]);
    let blames_growth = |flags: &str| {
        let report =
            folder.mini(&format!("profile a.mini --gc boehm:full-every=1 --json {flags}")).exits(0).json();
        column(&report["diagnosis"], "cause").contains(&json!("growth"))
    };
    assert!(blames_growth("") && !blames_growth("--frame Tick"));
}

/// Each frame makes 160 KB of garbage, beside 6 MB that live.
const CHURN: &str = "object[] kept = null;
for (int i = 0; i < 200_000; i++) kept = new object[] { kept };
for (int i = 0; i < 200; i++) Tick();
GC.KeepAlive(kept);
static void Tick() { for (int i = 0; i < 20; i++) GC.KeepAlive(new byte[8000]); }";

#[test]
fn boehm_marks_in_spare_time_and_never_sleeps_through_it() {
    // Sleeping until each deadline would take hours.
    let spare_ms = |settings: &str| {
        let flags = format!("--frame Tick --fps 0.01 --gc boehm:slice=0us,full-every=1,{settings}");
        number(&frames_of(CHURN, &flags).0["spare_time_ms"])
    };
    assert!(spare_ms("spare-time=on") > 0.0);
    for settings in ["spare-time=off", "incremental=off", "collect=off"] {
        assert_eq!(spare_ms(settings), 0.0, "{settings}");
    }
}

#[test]
fn a_background_collection_gets_the_spare_time() {
    let source = "object[] kept = null;
for (int i = 0; i < 1_000_000; i++) kept = new object[] { kept };
for (int i = 0; i < 300; i++) Tick();
GC.KeepAlive(kept);
static void Tick() => GC.KeepAlive(new byte[500_000]);";
    let spare_ms = |gc: &str| {
        number(&frames_of(source, &format!("--frame Tick --fps 0.01 --gc {gc}")).0["spare_time_ms"])
    };
    assert!(spare_ms("clr") > 0.0);
    assert_eq!(spare_ms("clr:background=off"), 0.0);
}

#[test]
fn a_comparison_has_each_sides_frames() {
    let folder = Folder::with(&[("a.mini", GAME)]);
    let flags = "--frame Tick --warm-up 10 --frames 60 --fps 1000000 --runs 2 --no-waterfall";
    let run = folder.mini(&format!("compare a.mini {flags} --json --html page.html")).exits(0);
    for side in items(&run.json()["results"][0]["sides"]) {
        let frames = &side["frames"];
        assert_eq!((&frames["measured"], items(&frames["late_by_run"]).len()), (&json!(50), 2));
        assert!(number(&frames["percentiles"]["p50_ms"]) <= number(&frames["worst"]["duration_ms"]));
    }
    run.tells("50 calls of Game.Tick, after a warm-up of 10")
        .tells("boehm is late in")
        .tells("clr is late in");
    let page = folder.read("page.html");
    assert!(page.contains("boehm: a bar for each frame") && page.contains("clr: a bar for each frame"));
    assert!(page.matches("<rect").count() >= 2 * 2 * 50);
}

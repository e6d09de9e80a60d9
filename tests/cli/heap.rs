//! `mini heap`.

use super::*;

const COLLECTORS: [&str; 4] = ["boehm", "clr", "fast", "semispace"];

const LISTENER_LEAK: &str = include_str!("../../programs/listener_leak.mini");
const FRAGMENTATION: &str = include_str!("../../programs/fragmentation.mini");
const STALE_STACK: &str = include_str!("../../programs/stale_stack.mini");

const LEVEL_RELOADS: &str = "var kept = new List<byte[]>();
for (int level = 0; level < 6; level++)
{
    int size = 24 + level * 16;
    var assets = new byte[2_000_000 / (size + 24)][];
    for (int i = 0; i < assets.Length; i++)
    {
        assets[i] = new byte[size];
        if (i % (4096 / (size + 40)) == 0) kept.Add(assets[i]);
    }
    assets = null;
    GC.Collect();
}
Console.WriteLine(kept.Count);";

/// Every size in it is known. `Pair` is 32 bytes, and an array 24 and its elements.
const SHAPES: &str = r#"World.Owner = new Pair { Left = new byte[1000], Right = new byte[2000] };
var both = new long[500];
World.First = new Pair { Left = both };
World.Second = new Pair { Left = both };
for (int i = 0; i < 100; i++) World.Chain = new Pair { Left = World.Chain };
Pair.Last(World.Chain).Right = new int[2000];
World.Names["hero"] = new string('x', 3000);
var local = new short[8000];
GC.Collect();
GC.KeepAlive(local);
class Pair
{
    public object Left, Right;
    public static Pair Last(Pair pair) { while (pair.Left != null) pair = (Pair)pair.Left; return pair; }
}
static class World
{
    public static Pair Owner, First, Second, Chain;
    public static Dictionary<string, string> Names = new Dictionary<string, string>();
}"#;

/// Workers that allocate, collect, spin and sleep, while more of them start and end.
const THREADS: &str = "var waiter = new Thread(() => { var held = new long[5000]; Shared.Ready = true; while (!Shared.Done) Thread.Sleep(1); GC.KeepAlive(held); });
var spinner = new Thread(() => { Shared.Own = new int[3000]; Shared.Spins = true; while (!Shared.Done) { } });
waiter.Start();
spinner.Start();
while (!Shared.Ready || !Shared.Spins) Thread.Sleep(1);
for (int round = 0; round < 4; round++)
{
    var workers = new Thread[3];
    for (int i = 0; i < 3; i++) (workers[i] = new Thread(Shared.Work)).Start();
    foreach (var worker in workers) worker.Join();
}
Shared.Done = true;
static class Shared
{
    public static volatile bool Ready, Spins, Done;
    [ThreadStatic] public static int[] Own;
    public static void Work()
    {
        var table = new Dictionary<object, int>();
        var keys = new List<object>();
        for (int i = 0; i < 20; i++) { keys.Add(new object()); table[keys[i]] = i; if (i % 8 == 0) GC.Collect(); }
        for (int i = 0; i < 20; i++) if (table[keys[i]] != i) Environment.Exit(3);
    }
}";

/// The JSON of `mini heap` for a program that ends well.
fn survey(program: &str, words: &str) -> Value {
    let report =
        Folder::with(&[("a.mini", program)]).mini(&format!("heap a.mini --json - {words}")).exits(0).json();
    for snapshot in items(&report["snapshots"]) {
        let parts = ["live_bytes", "falsely_retained_bytes", "gap_bytes", "free_bytes"];
        assert_eq!(
            parts.map(|part| number(&snapshot[part])).iter().sum::<f64>(),
            number(&snapshot["heap_bytes"])
        );
        let total = |list: &str, field| column(&snapshot[list], field).iter().map(number).sum::<f64>();
        assert_eq!(total("false_roots", "bytes"), number(&snapshot["falsely_retained_bytes"]));
        if report["gc"] == "boehm" {
            // The blocks' own account of their empty cells agrees with what the trace leaves over.
            let gaps = total("sites", "pinned_gap_bytes") + number(&snapshot["rounding_bytes"]);
            // A guess may keep a block by a cell that holds no object.
            assert_eq!((number(&snapshot["gap_bytes"]) - gaps) % 4096.0, 0.0);
        }
    }
    report
}

fn last(report: &Value) -> &Value {
    items(&report["snapshots"]).last().unwrap()
}

fn line_with(program: &str, text: &str) -> usize {
    1 + program.lines().position(|line| line.contains(text)).unwrap()
}

#[track_caller]
fn find<'a>(list: &'a Value, field: &str, value: &str) -> &'a Value {
    items(list).iter().find(|item| item[field] == value).unwrap_or_else(|| panic!("no {value} in {list:#}"))
}

#[track_caller]
fn edited(program: &str, old: &str, new: &str) -> String {
    assert!(program.contains(old));
    assert!(include_str!("../../docs/guide.md").contains(new), "the guide gives this fix");
    program.replace(old, new)
}

#[test]
fn it_finds_the_listener_under_every_collector() {
    for collector in COLLECTORS {
        let report = survey(LISTENER_LEAK, &format!("--gc {collector} --snapshots 4 10 100"));
        assert_eq!(column(&report["snapshots"], "trigger"), ["collect"; 4]);
        let finding = &report["diagnosis"][0];
        assert_eq!(finding["cause"], "growth");
        assert_eq!(finding["line"], line_with(LISTENER_LEAK, "new byte["));
        assert_contains(
            finding["sentence"].as_str().unwrap(),
            "Events.Paused → Action → Scene.terrain → byte[]",
        );

        let holders = &last(&report)["holders"];
        assert_eq!(holders[0]["root"], "Events.Paused");
        let scenes = find(holders, "type", "Scene");
        assert_eq!([&scenes["objects"], &scenes["retained_bytes"]], [10, 10 * (24 + 2_000_024)]);
        let growth = &last(&report)["growth"][0];
        assert_eq!([&growth["objects"], &growth["bytes"]], [3, 3 * 2_000_024]);
    }
}

#[test]
fn what_waits_for_a_blocked_finalizer_is_held_by_the_finalization_queue() {
    let program = "for (int i = 0; i < 100; i++) new Stuck();
        GC.Collect();
        class Stuck { byte[] load = new byte[10_000]; ~Stuck() { Thread.Sleep(Timeout.Infinite); } }";
    for collector in COLLECTORS {
        let report = survey(program, &format!("--gc {collector}"));
        let queue = find(&last(&report)["holders"], "root", "the finalization queue");
        assert!(number(&queue["retained_bytes"]) > 900_000.0, "{collector}: {queue}");
    }
}

#[test]
fn unsubscribing_ends_the_leak() {
    let fixed =
        edited(LISTENER_LEAK, "    GC.Collect();", "Events.Paused.Remove(scene.OnPause);\nGC.Collect();");
    let report = survey(&fixed, "--gc clr 10 100");
    assert_eq!(items(&report["diagnosis"]).len(), 0);
    assert!(number(&last(&report)["live_bytes"]) < 4000.0, "only the texts of small numbers are left");
}

#[test]
fn it_finds_the_gaps_and_the_line_that_pins_them() {
    let report = survey(LEVEL_RELOADS, "--snapshots 3");
    assert_eq!(report["diagnosis"][0]["cause"], "fragmentation");
    assert_eq!(report["diagnosis"][0]["line"], line_with(LEVEL_RELOADS, "new byte[size]"));
    assert!(number(&last(&report)["gap_bytes"]) > 10.0 * number(&last(&report)["live_bytes"]));

    let compacted = survey(LEVEL_RELOADS, "--snapshots 3 --gc clr");
    assert_eq!(last(&compacted)["live_bytes"], last(&report)["live_bytes"]);
    assert!(!column(&compacted["diagnosis"], "cause").contains(&"fragmentation".into()));
}

#[test]
fn copying_the_survivors_closes_the_gaps() {
    let gaps = |program: &str| number(&last(&survey(program, "--snapshots 1 2"))["gap_bytes"]);
    let fixed = edited(FRAGMENTATION, "kept.Add(buffers[i]);", "kept.Add(buffers[i].ToArray());");
    assert!(gaps(FRAGMENTATION) > 3.0 * gaps(&fixed));
}

#[test]
fn it_names_the_frame_whose_stale_word_keeps_the_list() {
    let report = survey(STALE_STACK, "--snapshots 3 50000");
    let [needed, unneeded, _] = items(&report["snapshots"]) else { panic!("{report:#}") };
    assert!(
        number(&needed["live_bytes"]) >= 1_600_000.0 && number(&needed["falsely_retained_bytes"]) < 1000.0
    );
    assert!(number(&unneeded["live_bytes"]) < 1000.0);
    let root = &unneeded["false_roots"][0];
    assert_eq!([&root["frame"], &root["place"], &root["type"]], ["Game.PlayLevel", "variable", "Node"]);
    assert_eq!(root["variable"], "`list`");
    assert_eq!(root["line"], line_with(STALE_STACK, "after its last use"));
    assert_eq!(root["bytes"], 50_000 * 32);
    assert_eq!(report["diagnosis"][0]["cause"], "false_retention");

    let precise = survey(STALE_STACK, "--snapshots 3 --gc clr 50000");
    assert_eq!(column(&precise["snapshots"], "falsely_retained_bytes"), [0, 0, 0]);
    assert_eq!(column(&precise["snapshots"], "live_bytes"), column(&report["snapshots"], "live_bytes"));
}

#[test]
fn cutting_the_links_leaves_the_stale_word_nothing_to_keep() {
    let walk = "for (Node node = list; node != null; node = node.Next) sum += node.Value;";
    let cut =
        "while (list != null) { Node node = list; list = node.Next; node.Next = null; sum += node.Value; }";
    let report = survey(&edited(STALE_STACK, walk, cut), "--snapshots 3 50000");
    assert!(
        column(&report["snapshots"], "falsely_retained_bytes").iter().all(|bytes| number(bytes) < 1000.0)
    );
}

#[test]
fn retained_sizes_and_paths_are_exact_while_everything_moves() {
    for collector in COLLECTORS {
        let report =
            survey(SHAPES, &format!("--gc {collector} --snapshots 1 --top 30 --gc-stress --gc-verify"));
        let holders = &last(&report)["holders"];
        let retained = |root| &find(holders, "root", root)["retained_bytes"];
        assert_eq!(retained("World.Owner"), 32 + 1024 + 2024);
        assert_eq!(retained("World.First"), 32);
        assert_eq!(retained("World.Chain"), 100 * 32 + 8024);
        assert_eq!(retained("`local` in Program.Main"), 16_024);
        assert_eq!(find(holders, "root", "World.Chain")["objects"], 100);
        let shared = find(holders, "type", "long[]");
        assert!(shared["depth"] == 0 && shared["root"].is_null() && shared["line"] == 2, "{shared}");

        let path = |type_name| &find(&last(&report)["sites"], "type", type_name)["path"];
        assert_eq!(path("int[]"), "World.Chain → Pair.Left ×99 → Pair.Right → int[]");
        assert_eq!(path("string"), "World.Names → string");
    }
}

#[test]
fn a_local_is_named_though_it_is_captured_or_took_its_value_from_another() {
    let source = "var next = new long[100];
        var previous = next;
        next = new long[200];
        var captured = new long[300];
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        void Use() => GC.KeepAlive(captured);
        GC.Collect();
        GC.KeepAlive(previous);
        GC.KeepAlive(next);
        Use();";
    for collector in COLLECTORS {
        let report = survey(source, &format!("--gc {collector} --snapshots 1 --gc-stress --gc-verify"));
        let retained = |root| &find(&last(&report)["holders"], "root", root)["retained_bytes"];
        assert_eq!(retained("`next` or `previous` in Program.Main"), 824);
        assert_eq!(retained("`next` in Program.Main"), 1624);
        assert_eq!(retained("`captured` in Program.Main"), 2424);
    }
}

#[test]
fn other_threads_are_seen_wherever_they_are() {
    for collector in COLLECTORS {
        for flags in ["", "--gc-stress=31 --gc-verify"] {
            let report = survey(THREADS, &format!("--gc {collector} --snapshots 36 {flags}"));
            assert_eq!(items(&report["snapshots"]).len(), 36);
            for snapshot in items(&report["snapshots"]) {
                assert_eq!(find(&snapshot["sites"], "type", "long[]")["live_bytes"], 40_024);
                assert_eq!(find(&snapshot["holders"], "root", "Shared.Own")["retained_bytes"], 12_024);
            }
        }
    }
}

#[test]
fn a_program_that_never_collects_is_sampled_by_what_it_allocates() {
    let leak = "var all = new List<byte[]>();\nfor (int i = 0; i < 4000; i++) all.Add(new byte[1000]);";
    let report = survey(leak, "--gc fast --snapshots 5");
    assert_eq!(column(&report["snapshots"], "trigger"), ["allocation"; 5]);
    assert_eq!(column(&report["diagnosis"], "line"), [2]);

    let loads_once =
        "var all = new byte[2000][];\nfor (int i = 0; i < 20_000; i++) all[i % 2000] = new byte[1000];";
    assert_eq!(items(&survey(loads_once, "")["diagnosis"]).len(), 0);
}

#[test]
fn a_no_gc_region_is_not_broken() {
    let program = "GC.TryStartNoGCRegion(1 << 20);
for (int i = 0; i < 1000; i++) GC.KeepAlive(new byte[100]);
GC.EndNoGCRegion();
GC.Collect();";
    for collector in COLLECTORS {
        assert_eq!(
            column(&survey(program, &format!("--gc {collector}"))["snapshots"], "trigger"),
            ["collect"]
        );
    }
}

#[test]
fn a_run_that_fails_or_never_ends_still_has_its_report() {
    let greedy = "var all = new List<byte[]>();\nwhile (true) all.Add(new byte[10_000]);";
    let endless = "var all = new byte[100_000];\nGC.Collect();\nwhile (true) Thread.Sleep(all.Length);";
    let folder = Folder::with(&[("greedy.mini", greedy), ("endless.mini", endless), ("faulty.mini", FAULTY)]);
    for collector in COLLECTORS {
        let words = format!("heap greedy.mini --gc {collector} --max-heap 16M --json");
        let report = folder.mini(&words).exits(1).tells("OutOfMemoryException").json();
        assert_eq!(last(&report)["trigger"], "out_of_memory");
        assert_eq!(report["diagnosis"][0]["line"], 2);
    }
    folder.mini("heap endless.mini --timeout 3s").exits(1).prints("--timeout").prints("97.7 KB");
    folder.mini("heap faulty.mini").exits(1).prints("NullReferenceException");
    assert_eq!(folder.names(), ["endless.mini", "faulty.mini", "greedy.mini"]);
}

#[test]
fn the_export_has_every_object_and_reference() {
    let folder = Folder::with(&[("a.mini", SHAPES)]);
    let words = "heap a.mini --gc clr --snapshots 1 --heapsnapshot a.heapsnapshot --html a.html --markdown a.md --json";
    let report = folder.mini(words).exits(0).json();
    assert_contains(&folder.read("a.html"), "World.Chain → Pair.Left ×99");
    assert_contains(&folder.read("a.md"), "World.Owner: Pair");

    let export: Value = serde_json::from_str(&folder.read("a.heapsnapshot")).unwrap();
    let rows = |list: &str, fields: &str| {
        let numbers: Vec<_> = items(&export[list]).iter().map(|it| number(it) as usize).collect();
        let width = items(&export["snapshot"]["meta"][fields]).len();
        numbers.chunks(width).map(<[usize]>::to_vec).collect::<Vec<_>>()
    };
    let (nodes, edges) = (rows("nodes", "node_fields"), rows("edges", "edge_fields"));
    assert_eq!(
        [&export["snapshot"]["node_count"], &export["snapshot"]["edge_count"]],
        [nodes.len(), edges.len()]
    );
    assert_eq!(last(&report)["live_bytes"], nodes.iter().map(|node| node[3]).sum::<usize>());
    assert_eq!(edges.len(), nodes.iter().map(|node| node[4]).sum::<usize>());

    let text = |index: usize| export["strings"][index].as_str().unwrap();
    let follow = |node: usize, name: &str| {
        let first: usize = nodes[..node].iter().map(|node| node[4]).sum();
        edges[first..][..nodes[node][4]].iter().find(|edge| text(edge[1]) == name).unwrap()[2]
            / nodes[0].len()
    };
    let array = &nodes[follow(follow(1, "World.Owner"), "Right")];
    assert_eq!((text(array[1]), array[3]), ("byte[] (line 1)", 2024));
    assert!(nodes.iter().any(|node| text(node[1]) == "x".repeat(100)));
}

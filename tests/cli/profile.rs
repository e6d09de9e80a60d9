//! `mini profile`.

use serde_json::json;

use super::*;

/// Each line that allocates ends with the cause that it should be given.
const CAUSES: &str = r#"var numbers = new List<int>();
for (int i = 0; i < 1000; i++)
{
    GC.KeepAlive(new Pair()); // new
    GC.KeepAlive(new byte[1000]); // array
    GC.KeepAlive(i); // box
    Hidden.Capture(i);
    GC.KeepAlive($"frame {i}"); // string
    numbers.Add(i); // collection_growth
    Hidden.Query(numbers);
}
class Pair { public long A, B; }
static class Hidden
{
    public static void Capture(int i) { Action read = () => Console.Write(i); GC.KeepAlive(read); } // closure
    public static int Query(List<int> numbers) => numbers.Take(3).Sum(); // enumerator
}"#;

fn line(report: &Value, number: usize) -> &Value {
    items(&report["lines"]).iter().find(|line| line["line"] == number).unwrap_or_else(|| panic!("{report:#}"))
}

#[test]
fn each_line_gets_its_cause_and_an_exact_count() {
    let folder = Folder::with(&[("a.mini", CAUSES)]);
    let report = folder.mini("profile a.mini --json").exits(0).json();
    for (source, number) in CAUSES.lines().zip(1..) {
        if let Some((_, cause)) = source.split_once("// ") {
            assert_eq!(line(&report, number)["sites"][0]["cause"], cause, "{source}");
        }
    }
    let counts = |number| ["objects", "bytes"].map(|field| line(&report, number)[field].clone());
    assert_eq!(counts(4), [1000, 32_000]);
    assert_eq!(counts(5), [1000, 1_024_000]);
    assert_eq!(counts(6), [1000, 24_000]);
    // The list doubles from 4 to 1,024.
    assert_eq!(counts(9)[0], 9);
    assert_contains(line(&report, 4)["fix"].as_str().unwrap(), "struct");
    assert_contains(line(&report, 15)["fix"].as_str().unwrap(), "the lambda on line 15 captures `i`");

    let under_clr = folder.mini("profile a.mini --gc clr --json").exits(0).json();
    assert_eq!(column(&under_clr["lines"], "bytes"), column(&report["lines"], "bytes"));
}

#[test]
fn lines_are_ranked_by_bytes_or_by_objects() {
    let source = "GC.KeepAlive(new byte[9999]);\nfor (int i = 0; i < 50; i++) GC.KeepAlive(new object());";
    let folder = Folder::with(&[("a.mini", source)]);
    folder.mini("profile a.mini --sort bytes").exits(0).prints("Line 1 is the worst");
    folder
        .mini("profile a.mini --sort objects --top 1")
        .exits(0)
        .prints("Line 2 is the worst")
        .prints("Not shown");
}

#[test]
fn a_line_knows_its_threads() {
    let source = "for (int i = 0; i < 3; i++) new Thread(Work).Start();
        static void Work() { for (int n = 0; n < 5000; n++) GC.KeepAlive(new object()); }";
    let finished = Folder::with(&[("a.mini", source)]).mini("profile a.mini --json").exits(0);
    let report = finished.json();
    assert_eq!(
        (&line(&report, 2)["objects"], items(&line(&report, 2)["threads"]).len()),
        (&json!(15_000), 3)
    );
    finished.tells("3 workers");
}

#[test]
fn one_byte_over_the_budget_fails() {
    let folder = Folder::with(&[("a.mini", CAUSES)]);
    let bytes = folder.mini("profile a.mini --json").json()["bytes"].as_u64().unwrap();
    folder.mini(&format!("profile a.mini --budget {bytes}")).exits(0).prints("within the budget");
    let over = folder.mini(&format!("profile a.mini --budget {} --json", bytes - 1)).exits(1);
    assert_eq!(over.json()["over_budget"], true);
    over.tells("1 B over the budget");
}

#[test]
fn an_ordinary_run_counts_nothing() {
    let stats = Folder::with(&[("a.mini", CAUSES)]).mini("run a.mini --stats-json -").exits(0).json();
    assert_eq!(stats.get("allocation_sites"), None);
}

#[test]
fn a_collection_that_has_a_capacity_is_not_told_to_get_one() {
    let source = "\u{feff}for (int i = 0; i < 99; i++) GC.KeepAlive(new List<int>(100));";
    let report = Folder::with(&[("a.mini", source)]).mini("profile a.mini --json").exits(0).json();
    assert_contains(line(&report, 1)["fix"].as_str().unwrap(), "Pool it");
    assert!(line(&report, 1)["source"].as_str().unwrap().starts_with("for"));
}

#[test]
fn many_small_objects_cost_more_than_the_same_bytes_in_a_few() {
    let source = "GC.KeepAlive(new byte[9999]);\nfor (int i = 0; i < 200; i++) GC.KeepAlive(new object());";
    Folder::with(&[("a.mini", source)]).mini("profile a.mini").exits(0).prints("Line 2 is the worst");
}

/// Line 7 makes what is kept, line 8 makes garbage, and lines 9 and 10 write to an old array.
/// Line 11 ages what was stored, and then has a young collection clean the cards.
const LIFETIMES: &str = "var kept = new object[4000];
var table = new object[64_000];
GC.Collect();
GC.Collect();
for (int i = 0; i < kept.Length; i++)
{
    kept[i] = new byte[1000];
    GC.KeepAlive(new byte[1000]);
    if (i % 100 == 0) for (int at = 0; at < 32_000; at += 32) table[at] = kept[i];
    if (i % 100 == 0) Array.Copy(kept, 0, table, 40_000, kept.Length);
    if (i % 100 == 99) { GC.Collect(); GC.Collect(); GC.Collect(0); }
}";

#[test]
fn a_line_knows_what_survives_and_what_it_dirties() {
    let folder = Folder::with(&[("a.mini", LIFETIMES)]);
    for collector in ["boehm", "clr", "fast"] {
        let report = folder.mini(&format!("profile a.mini --gc {collector} --json")).exits(0).json();
        let figure = |at, field: &str| number(&line(&report, at)[field]);
        assert!(figure(7, "survived_bytes") > 0.8 * figure(7, "bytes"), "{collector}: {report:#}");
        assert!(figure(8, "survived_bytes") < 0.1 * figure(8, "bytes"), "{collector}: {report:#}");
        assert_eq!(figure(8, "dirtying_stores"), 0.0, "{collector}");
        // Forty times, they write all over 256,000 and 32,000 bytes.
        for (at, written) in [(9, 256_000.0), (10, 32_000.0)] {
            let share = figure(at, "dirtied_bytes") / (40.0 * written);
            assert!((0.8..1.3).contains(&share), "{collector}, line {at}: {share}");
        }
    }
}

#[test]
fn counting_does_not_damage_the_heap() {
    let source = LIFETIMES.replace("4000", "200");
    let folder = Folder::with(&[("a.mini", &source)]);
    for collector in ["boehm", "clr", "fast", "semispace"] {
        folder
            .mini(&format!("run a.mini --gc {collector} --count-allocations --gc-stress=37 --gc-verify"))
            .exits(0);
    }
}

#[test]
fn a_leak_is_blamed_on_its_line_and_not_on_loading_or_garbage() {
    let source = "var level = new byte[12_000_000];
        var listeners = new List<byte[]>();
        for (int scene = 0; scene < 40; scene++)
        {
            listeners.Add(new byte[250_000]);
            for (int i = 0; i < 1000; i++) GC.KeepAlive(new byte[1000]);
            GC.Collect();
        }
        GC.KeepAlive(level);
        GC.KeepAlive(listeners);";
    let folder = Folder::with(&[("a.mini", source)]);
    for collector in ["boehm", "clr", "fast"] {
        let report = folder.mini(&format!("profile a.mini --gc {collector} --json")).exits(0).json();
        let growth = items(&report["diagnosis"]).iter().find(|finding| finding["cause"] == "growth");
        assert_eq!(growth.map(|finding| &finding["line"]), Some(&json!(5)), "{collector}: {report:#}");
    }
}

#[test]
fn gaps_are_found_only_where_objects_cannot_move() {
    let source = "var kept = new List<byte[]>();
        var all = new byte[100_000][];
        for (int i = 0; i < all.Length; i++) all[i] = new byte[100];
        for (int i = 0; i < all.Length; i += 20) kept.Add(all[i]);
        Array.Clear(all, 0, all.Length);
        GC.Collect();
        GC.KeepAlive(kept);";
    let folder = Folder::with(&[("a.mini", source)]);
    let blamed = |collector| {
        let report = folder.mini(&format!("profile a.mini --gc {collector} --json")).exits(0).json();
        let gaps = items(&report["diagnosis"]).iter().find(|finding| finding["cause"] == "fragmentation");
        gaps.map(|finding| finding["line"].clone())
    };
    assert_eq!(["boehm", "clr", "fast"].map(blamed), [Some(json!(3)), None, None]);
}

#[test]
fn running_out_of_memory_says_how_much_was_alive() {
    let source = "var kept = new List<byte[]>();\nwhile (true) kept.Add(new byte[1000]);";
    let folder = Folder::with(&[("a.mini", source)]);
    for collector in ["boehm", "clr", "fast", "semispace"] {
        let failed =
            folder.mini(&format!("run a.mini --gc {collector} --max-heap 8M --stats-json -")).exits(70);
        let live = number(&failed.json()["live_bytes"]) / f64::from(1 << 20);
        assert!((3.0..=8.0).contains(&live), "{collector}: {live}");
        failed.tells(&format!("the last full collection found {live:.2} MB alive"));
    }
}

#[test]
fn a_closure_is_blamed_on_the_lambda_that_captures_its_variable() {
    let source = "Action<int> outer = agent =>
        {
            int here = agent * 2;
            Func<int, int> distance = other => other - here;
            GC.KeepAlive(distance);
        };
        for (int i = 0; i < 100; i++) outer(i);";
    let report = Folder::with(&[("a.mini", source)]).mini("profile a.mini --json").exits(0).json();
    for at in [1, 4] {
        assert_contains(line(&report, at)["fix"].as_str().unwrap(), "the lambda on line 4 captures `here`");
    }
}

#[test]
fn the_list_that_a_query_ends_in_is_told_to_be_reused() {
    let source = "var query = Enumerable.Range(0, 50).Where(n => n > 3);
        for (int i = 0; i < 100; i++) GC.KeepAlive(query.ToList());";
    let report = Folder::with(&[("a.mini", source)]).mini("profile a.mini --json").exits(0).json();
    assert!(line(&report, 2)["fix"].as_str().unwrap().starts_with("This makes a new collection"));
}

#[test]
fn the_lines_that_make_and_grow_a_collection_rank_by_what_their_one_fix_saves() {
    let source = "var log = new List<int>();
        for (int i = 0; i < 1000; i++)
        {
            GC.KeepAlive(new object()); if (i % 2 == 0) GC.KeepAlive(new object());
            var near = new List<int>();
            near.Add(i);
            log.Add(i);
        }";
    let finished = Folder::with(&[("a.mini", source)]).mini("profile a.mini --json").exits(0);
    let report = finished.json();
    assert_eq!(column(&report["lines"], "line")[..3], [5, 6, 4]);
    assert_eq!(line(&report, 5)["same_fix"], json!([{ "file": "a.mini", "line": 6 }]));
    assert_eq!(line(&report, 7)["same_fix"], json!([]));
    let cost = |at| number(&line(&report, at)["cost_ms"]);
    assert!((number(&line(&report, 6)["fix_saves_ms"]) / (cost(5) + cost(6)) - 1.0).abs() < 1e-9);
    finished.tells("Line 5 is the worst").tells("with line 6");
}

#[test]
fn an_iterator_and_a_rectangular_array_get_their_own_causes() {
    let source = "for (int i = 0; i < 100; i++) foreach (int n in UpTo(1))
            GC.KeepAlive(new int[2, 3]);
        static IEnumerable<int> UpTo(int end) { for (int i = 0; i < end; i++) yield return i; }";
    let finished = Folder::with(&[("a.mini", source)]).mini("profile a.mini --json").exits(0);
    let report = finished.json();
    assert_eq!(
        [2, 1].map(|at| &line(&report, at)["sites"][0]["cause"]),
        ["array", "enumerator"],
        "{report:#}"
    );
    assert_contains(line(&report, 1)["fix"].as_str().unwrap(), "`yield`");
    finished.tells("100 × int[,]");
}

#[test]
fn callers_are_drawn_and_exported() {
    let source = "for (int i = 0; i < 30; i++) Make(3);
        for (int i = 0; i < 10; i++) Make(0);
        static void Make(int depth) { if (depth > 0) Make(depth - 1); else GC.KeepAlive(new List<int>()); }";
    let folder = Folder::with(&[("a.mini", source)]);
    let export = folder.mini("profile a.mini --sort objects --html a.html --speedscope -").exits(0).stdout;
    let export: Value = serde_json::from_str(&export).unwrap();
    let profile = &export["profiles"][number(&export["activeProfileIndex"]) as usize];
    let line_of = |frame: &Value| export["shared"]["frames"][number(frame) as usize]["line"].clone();
    let stacks =
        items(&profile["samples"]).iter().map(|stack| items(stack).iter().map(line_of).collect::<Value>());
    let weighed: Vec<_> = stacks.zip(items(&profile["weights"]).iter().map(number)).collect();
    assert!(weighed.contains(&(json!([1, 3, null]), 30.0)), "{weighed:?}");
    assert!(weighed.contains(&(json!([2, 3, null]), 10.0)), "{weighed:?}");
    assert_contains(&folder.read("a.html"), "Make:3: 30 objects");
    folder.mini("profile a.mini --json a.json --speedscope a.json").exits(2).tells("two outputs");
}

#[test]
fn a_program_that_fails_or_hangs_still_gets_its_table() {
    for (ending, why) in [(FAULTY, "NullReferenceException"), (FOREVER, "still running after 2s")] {
        let source = format!("for (int i = 0; i < 77; i++) GC.KeepAlive(new object());\n{ending}");
        let failed = Folder::with(&[("a.mini", &source)]).mini("profile a.mini --timeout 2s --json").exits(1);
        assert_eq!(line(&failed.json(), 1)["objects"], 77);
        assert_contains(failed.json()["failure"].as_str().unwrap(), why);
        failed.tells("did not finish").tells("Line 1 is the worst").tells(why);
    }
}

#[test]
fn the_methods_that_stand_for_operators_are_never_named() {
    let source = "string text = \"\";
        for (int i = 0; i < 50; i++) text = text + i + $\"{i:D3} {text.Length}\";
        if (args.Length > 0) GC.KeepAlive((int[])(object)text);
        throw new InvalidOperationException(text);";
    let folder = Folder::with(&[("a.mini", source)]);
    for (arguments, at) in [("", 4), ("cast", 3)] {
        let trace = folder.mini(&format!("run a.mini {arguments}")).exits(70).stderr;
        let frames: Vec<_> = trace.lines().skip(1).collect();
        assert!(matches!(frames[..], [only] if only.ends_with(&format!("a.mini:{at}"))), "{trace}");
    }
    let report = folder.mini("profile a.mini --json").exits(1).json();
    assert!(number(&line(&report, 2)["objects"]) >= 100.0);
    assert!(!report.to_string().contains("Support"), "{report:#}");
}

#[test]
fn a_call_of_the_engine_is_told_its_free_twin() {
    let program = r#"using UnityEngine;
var player = new GameObject("Player"); // ObjectPool
GC.KeepAlive(player.name); // Read it once
GC.KeepAlive(player.transform.tag); // CompareTag
GC.KeepAlive(player.GetComponents<Transform>()); // the overload that fills one
foreach (Transform child in player.transform) { } // GetChild
GC.KeepAlive(new WaitForSeconds(1)); // keep it in a field"#;
    let report = Folder::with(&[("a.mini", program)]).mini("profile a.mini --json").exits(0).json();
    assert_fixes(program, &report);
}

/// The comment on a line of the program is a part of that line's fix.
fn assert_fixes(program: &str, report: &Value) {
    for (source, number) in program.lines().zip(1..) {
        if let Some((_, advice)) = source.split_once("// ") {
            assert_contains(line(report, number)["fix"].as_str().unwrap(), advice);
        }
    }
}

#[test]
fn a_member_that_the_compiler_supplies_is_charged_to_its_caller() {
    let program = r#"var point = new Point(1);
var button = new Button();
Action handler = () => { }, both = handler;
button.Clicked += handler;
point = point with { X = 2 }; // Make it a struct
GC.KeepAlive(point.ToString()); // Build the text
button.Clicked += handler; // copies their list
both += handler; // copies their list
record Point(int X);
class Button { public event Action Clicked; }"#;
    let report = Folder::with(&[("a.mini", program)]).mini("profile a.mini --json").exits(0).json();
    assert_fixes(program, &report);
    assert!(report["lines"].as_array().unwrap().iter().all(|line| line["line"].as_u64() < Some(9)));
}

#[test]
fn a_coroutine_gets_its_own_advice_and_the_engine_keeps_its_stores() {
    let program = r#"using System.Collections;
using UnityEngine;
class Spawner : MonoBehaviour {
    [RuntimeInitializeOnLoadMethod] static void Boot() => new GameObject().AddComponent<Spawner>();
    void Update() {
        StartCoroutine(Blink()); // the coroutine's state and a Coroutine
        Destroy(new GameObject(), 0.1f); // ObjectPool
        System.GC.Collect();
    }
    IEnumerator Blink() {
        yield return 0; // yield return null
        yield return Fade(); // Write its loop in this one
    }
    IEnumerator Fade() { yield return null; }
}"#;
    let folder = Folder::with(&[("a.mini", program)]);
    let report = folder.mini("profile a.mini --frames 30 --gc clr --json").exits(0).json();
    assert_fixes(program, &report);
    assert_eq!(line(&report, 6)["dirtying_stores"], 0);
    assert_eq!(line(&report, 7)["dirtying_stores"], 0);
}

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
    assert_contains(line(&report, 15)["fix"].as_str().unwrap(), "Hoist");

    let under_clr = folder.mini("profile a.mini --gc clr --json").exits(0).json();
    assert_eq!(column(&under_clr["lines"], "bytes"), column(&report["lines"], "bytes"));
}

#[test]
fn lines_are_ranked_by_bytes_or_by_objects() {
    let source = "GC.KeepAlive(new byte[9999]);\nfor (int i = 0; i < 50; i++) GC.KeepAlive(new object());";
    let folder = Folder::with(&[("a.mini", source)]);
    folder.mini("profile a.mini").exits(0).prints("Line 1 is the worst");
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

//! `mini run` and `mini check`.

use serde_json::json;

use super::*;

/// Two threads allocate 3.2 MB each, and then the program collects.
const WORKERS: &str = r#"
var workers = new Thread[2];
for (int i = 0; i < 2; i++)
{
    workers[i] = new Thread(() => { for (int n = 0; n < 100_000; n++) GC.KeepAlive(new Pair()); });
    workers[i].Start();
}
foreach (Thread worker in workers) worker.Join();
GC.Collect();
Console.WriteLine("done");
class Pair { public long A, B; }"#;

#[test]
fn run_may_be_left_out_and_arguments_reach_the_program() {
    let folder = Folder::with(&[("a.mini", r#"foreach (string word in args) Console.Write($"[{word}]");"#)]);
    for words in ["run a.mini -- x --gc", "a.mini -- x --gc", "--gc boehm a.mini x -- --gc"] {
        assert_eq!(folder.mini(words).exits(0).stdout, "[x][--gc]");
    }
}

#[test]
fn the_status_is_the_programs_own() {
    let returns = "class Program { static int Main() => 3; }";
    let folder = Folder::with(&[("returns.mini", returns), ("exits.mini", "Environment.Exit(4);")]);
    folder.mini("returns.mini").exits(3);
    assert_eq!(folder.mini("exits.mini --stats-json -").exits(4).json()["exit_status"], 4);
}

#[test]
fn a_fault_is_70_and_still_has_statistics() {
    let finished = Folder::with(&[("a.mini", FAULTY)]).mini("a.mini --stats-json -").exits(70);
    assert_eq!(finished.json()["exit_status"], 70);
    finished.tells("Unhandled exception. System.NullReferenceException").tells("a.mini:2");
}

#[test]
fn whatever_mini_adds_goes_to_standard_error() {
    let folder = Folder::with(&[("a.mini", WORKERS)]);
    let finished = folder.mini("run --stats --gc-log --probe native a.mini").exits(0);
    assert_eq!(finished.stdout, "done\n");
    finished.tells("[gc 1 at").tells("collector fast:").tells("allocators stalled").tells("probe saw");
}

#[test]
fn statistics_account_for_each_collection_and_thread() {
    let folder = Folder::with(&[("a.mini", WORKERS)]);
    for (collector, key, value) in [("boehm", "slice", "2ms"), ("clr", "gen0", "1M")] {
        let words = format!("run --gc {collector}:{key}={value} --gc-log --stats-json s.json a.mini");
        let log = folder.mini(&words).exits(0).stderr;
        let stats = versioned(&folder.read("s.json"));
        assert_eq!((&stats["collector"], &stats["settings"][key]), (&json!(collector), &json!(value)));
        assert_eq!(stats["settings"]["collect"], "on");
        assert!(number(&stats["bytes_allocated"]) >= 6.4e6);

        let reasons = column(&stats["collections"], "reason");
        assert!(reasons.len() > 2 && reasons.len() == log.lines().count(), "{reasons:?}\n{log}");
        assert_eq!(reasons.last().unwrap(), "induced");

        let workers: Vec<_> = items(&stats["threads"]).iter().filter(|t| t["role"] == "worker").collect();
        assert_eq!(workers.len(), 2);
        for worker in workers {
            let parts = ["running_ms", "lock_wait_ms", "collector_work_ms", "stopped_ms", "native_ms"];
            let sum: f64 = parts.iter().map(|part| number(&worker[part])).sum();
            let life = number(&worker["end_ms"]) - number(&worker["start_ms"]);
            assert!((sum - life).abs() < 0.01, "{worker}");
        }
    }
}

#[test]
fn a_trace_names_the_threads_and_shows_the_pauses() {
    let folder = Folder::with(&[("a.mini", WORKERS)]);
    folder.mini("run --gc boehm --trace t.json a.mini").exits(0);
    let events = &versioned(&folder.read("t.json"))["traceEvents"];
    assert!(column(events, "name").contains(&json!("world stopped")));
    assert!(column(events, "args").contains(&json!({ "name": "main" })));
}

#[test]
fn ballast_stays_alive_and_counts_against_the_limit() {
    let folder = Folder::with(&[("a.mini", "GC.Collect(); Console.Write(GC.GetTotalMemory(false) >> 20);")]);
    for collector in ["boehm", "clr", "fast"] {
        let run = |flags| folder.mini(&format!("run --gc {collector} {flags} a.mini"));
        assert!((16..32).contains(&run("--ballast 17M").exits(0).stdout.parse::<u32>().unwrap()));
        run("--ballast 17M --max-heap 8M").exits(70).tells("OutOfMemoryException");
    }
}

#[test]
fn check_runs_nothing_and_can_answer_in_json() {
    let folder = Folder::with(&[("good.mini", FOREVER), ("bad.mini", MISTYPED)]);
    let quiet = folder.mini("check good.mini").exits(0);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    assert_eq!(folder.mini("check good.mini --format json").exits(0).json()["diagnostics"], json!([]));

    let error = &folder.mini("check bad.mini --format json").exits(65).json()["diagnostics"][0];
    let place = ["severity", "file", "line", "column"].map(|field| error[field].clone());
    assert_eq!(place, [json!("error"), json!("bad.mini"), json!(2), json!(11)]);
    assert_contains(error["message"].as_str().unwrap(), "string");
}

#[test]
fn a_stack_trace_gives_a_local_function_its_own_type_arguments() {
    let source = "class P {
        static void Main() => Outer<int>();
        static void Outer<A>() { Inner<string>(); void Inner<B>() => throw new Exception(); }
    }";
    Folder::with(&[("a.mini", source)])
        .mini("run a.mini")
        .exits(70)
        .tells("at P.Outer<int>.Inner<string> in");
}

//! `mini compare`.

use serde_json::json;

use super::*;

/// Fails with a message that shows its arguments.
const TELLS_ARGUMENTS: &str = r#"throw new Exception($"<{string.Join(" ", args)}>");"#;

#[test]
fn every_collector_runs_with_every_thread_count() {
    let folder = Folder::with(&[("a.mini", "Console.WriteLine(args[0]);")]);
    let finished = folder.mini("compare a.mini --threads 1,2 --work per-thread --runs 4 --json").exits(0);
    let report = finished.json();
    finished.tells("throughput").tells("Where the time goes, with 2 threads");

    assert_eq!(report["outputs_agree"], true);
    assert!(number(&report["machine"]["cores"]) >= 1.0);
    assert_eq!(column(&report["results"], "threads"), [1, 2]);
    for heat in items(&report["results"]) {
        assert_eq!(column(&heat["sides"], "gc"), ["boehm", "clr"]);
        for measurement in column(&heat["sides"], "measurement") {
            assert_eq!(items(&measurement["times_ms"]).len(), 4);
            assert!(number(&measurement["compile_ms"]) > 0.0);
        }
        assert!(column(&heat["sides"], "diagnosis").into_iter().all(|found| items(&found).is_empty()));
        let ratio = &heat["gaps"][0]["ratio"];
        assert!([&ratio["interval"][0], &ratio["estimate"], &ratio["interval"][1]].map(number).is_sorted());
    }

    let sides = [0, 1].map(|heat| &report["results"][heat]["sides"][0]);
    let [one, two] = sides.map(|side| number(&side["measurement"]["median_ms"]));
    assert!((number(&sides[1]["throughput"]["estimate"]) / (2.0 * one / two) - 1.0).abs() < 1e-9);
}

#[test]
fn the_thread_count_goes_first_or_replaces_its_placeholder() {
    let folder = Folder::with(&[("a.mini", TELLS_ARGUMENTS)]);
    folder.mini("compare a.mini --threads 3 -- a --b").exits(1).tells("<3 a --b>");
    folder.mini("compare a.mini --threads 3 -- a n={threads}").exits(1).tells("<a n=3>");
}

#[test]
fn before_is_held_against_after() {
    let folder = Folder::with(&[("before.mini", "Thread.Sleep(400);"), ("after.mini", "Thread.Sleep(0);")]);
    let report = folder.mini("compare --json before.mini after.mini --gc clr --runs 5").exits(0).json();
    let gap = &report["results"][0]["gaps"][0];
    assert_eq!([&gap["slower"], &gap["faster"]], ["before.mini", "after.mini"]);
    assert_eq!(gap["is_clear"], true);
}

#[test]
fn a_clear_gap_is_divided_among_its_causes() {
    let sleeps_under_boehm = "Thread.Sleep(GC.MaxGeneration == 0 ? 300 : 0);";
    let folder = Folder::with(&[("a.mini", sleeps_under_boehm)]);
    let finished = folder.mini("compare a.mini --runs 4 --json").exits(0);
    let gap = &finished.json()["results"][0]["gaps"][0];
    finished.tells("Why boehm is slower than clr").tells("is unexplained").tells("Unity's IL2CPP");

    // No mechanism makes a program sleep.
    assert_eq!(gap["causes"][0]["cause"], "unexplained");
    assert!(column(&gap["causes"], "cause").contains(&json!("lock")));
    let shares: Vec<_> = column(&gap["causes"], "share").iter().map(number).collect();
    assert!(shares.iter().rev().is_sorted() && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{gap}");
    assert!(column(&gap["steps"], "setting").contains(&json!("thread-local=on")));

    let report = folder.mini("compare a.mini --runs 4 --no-waterfall --json").exits(0).json();
    assert_eq!(report["results"][0]["gaps"][0]["causes"], json!([]));
}

#[test]
fn work_that_the_threads_share_is_told_from_work_for_each() {
    let program = |arrays: &str| {
        format!(
            "int threads = int.Parse(args[0]);
             for (int t = 0; t < threads; t++)
                 new Thread(() => {{ for (int i = 0; i < {arrays}; i++) GC.KeepAlive(new byte[4000]); }}).Start();"
        )
    };
    let folder = Folder::with(&[("each.mini", &program("400")), ("shared.mini", &program("400 / threads"))]);
    for (name, work, factor) in [("each", "per_thread", 2.0), ("shared", "total", 1.0)] {
        let report =
            folder.mini(&format!("compare {name}.mini --threads 1,2 --runs 3 --json")).exits(0).json();
        assert_eq!(report["work"], work);
        let sides = [0, 1].map(|heat| &report["results"][heat]["sides"][0]);
        let [one, two] = sides.map(|side| number(&side["measurement"]["median_ms"]));
        assert!((number(&sides[1]["throughput"]["estimate"]) / (factor * one / two) - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_throughput_that_is_unknown_or_impossible_is_not_shown() {
    let folder = Folder::with(&[("a.mini", r#"Thread.Sleep(args[0] == "1" ? 500 : 0);"#)]);
    folder.mini("compare a.mini --threads 1,2 --runs 1").exits(0).prints("No throughput is shown");
    let finished = folder.mini("compare a.mini --threads 1,2 --runs 1 --work per-thread --json").exits(0);
    assert_eq!(finished.json()["results"][1]["sides"][0]["throughput_is_possible"], false);
    assert!(!finished.tells("can give, so that is no result").stderr.contains("rises"));
}

#[test]
fn too_few_runs_show_no_clear_difference() {
    let finished = Folder::with(&[("a.mini", HELLO)]).mini("compare a.mini --runs 2").exits(0);
    finished.prints("no clear difference").prints("at least 4 runs");
}

#[test]
fn more_threads_than_cores_get_a_warning() {
    let folder = Folder::with(&[("a.mini", HELLO)]);
    folder.mini("compare a.mini --runs 1 --threads 9999").exits(0).prints("9999 threads outnumber");
    assert!(!folder.mini("compare a.mini --runs 1 --threads 1").exits(0).stdout.contains("outnumber"));
}

#[test]
fn outputs_that_differ_are_quoted_and_the_report_is_kept() {
    let folder = Folder::with(&[("a.mini", "Console.WriteLine(GC.MaxGeneration);")]);
    let finished = folder.mini("compare a.mini --runs 1 --json").exits(1);
    assert_eq!(finished.json()["outputs_agree"], false);
    finished.tells("boehm and clr printed different output: `0` against `2`");
}

#[test]
fn a_child_that_fails_is_reported_with_its_message() {
    let finished = Folder::with(&[("a.mini", FAULTY)]).mini("compare a.mini --threads 2").exits(1);
    finished.tells("boehm with 2 threads failed").tells("NullReferenceException").tells("a.mini:2");
}

#[test]
fn why_switches_one_mechanism_at_a_time_and_survives_one_that_fails() {
    let garbage = "for (int i = 0; i < 1000; i++) GC.KeepAlive(new byte[40_000]);";
    let folder = Folder::with(&[("a.mini", garbage)]);
    let report =
        folder.mini("compare a.mini --gc boehm --why --runs 1 --max-heap 16M --json").exits(0).json();
    let switches = &report["what_ifs"];
    assert_eq!(
        column(switches, "gc"),
        ["boehm:thread-local=on", "boehm:incremental=off", "boehm:collect=off"]
    );
    assert_eq!(switches[0]["measurement"]["settings"]["thread-local"], "on");
    assert_eq!(switches[1]["measurement"]["settings"]["thread-local"], "off");
    assert_eq!(switches[2]["measurement"], json!(null));
    assert_contains(switches[2]["failure"].as_str().unwrap(), "OutOfMemoryException");
}

#[test]
fn ballast_reaches_every_side() {
    let report =
        Folder::with(&[("a.mini", HELLO)]).mini("compare a.mini --runs 1 --ballast 8M --json").json();
    let heaps = column(&report["results"][0]["sides"], "measurement");
    assert_eq!(heaps.iter().filter(|side| number(&side["peak_heap_bytes"]) >= 8e6).count(), 2, "{report}");
}

#[test]
fn the_program_may_come_from_standard_input() {
    let folder = Folder::with(&[("a.mini", HELLO)]);
    let program = fs::File::open(folder.path("a.mini")).unwrap();
    let finished = finish(folder.command("compare - --runs 1 --markdown").stdin(program)).exits(0);
    finished.prints(r"# Comparison: \<stdin\>").prints("| boehm |");
}

#[test]
#[ignore = "needs the .NET SDK on PATH"]
fn dotnet_says_that_it_has_no_engine() {
    let folder = Folder::with(&[("a.mini", "using UnityEngine; Debug.Log(1);")]);
    folder.mini("compare a.mini --gc clr --with dotnet --runs 1").exits(1).tells(".NET has no UnityEngine");
}

#[test]
fn without_dotnet_it_says_how_to_get_it() {
    let folder = Folder::with(&[("a.mini", HELLO)]);
    let mut command = folder.command("compare a.mini --with dotnet");
    finish(command.env("PATH", folder.path("empty"))).exits(1).tells("Install the .NET 10 SDK");
}

#[test]
fn counts_are_put_in_order_and_a_program_that_ignores_them_gets_a_warning() {
    let starts = "for (int i = 0; i < int.Parse(args[0]); i++) new Thread(() => { }).Start();";
    let folder = Folder::with(&[("ignores.mini", HELLO), ("starts.mini", starts)]);
    for (name, is_warned) in [("ignores", true), ("starts", false)] {
        let report =
            folder.mini(&format!("compare {name}.mini --threads 3,1,3 --runs 1 --json")).exits(0).json();
        assert_eq!(column(&report["results"], "threads"), [1, 3]);
        assert_eq!(report["warnings"].to_string().contains("started no more threads"), is_warned, "{report}");
    }
}

#[test]
#[ignore = "needs the .NET SDK on PATH"]
fn dotnet_reads_no_settings_from_the_folders_above() {
    // Each of these alone would fail the build.
    let folder = Folder::with(&[
        ("a.mini", HELLO),
        ("Directory.Build.props", "broken"),
        ("Directory.Build.targets", "broken"),
        ("Directory.Packages.props", "broken"),
        ("Directory.Build.rsp", "--no-such-flag"),
        ("global.json", r#"{"sdk": {"version": "1.0.100", "rollForward": "disable"}}"#),
        ("nuget.config", "broken"),
        (".git", "broken"),
    ]);
    let report = folder.mini("compare a.mini --gc clr --with dotnet --runs 1 --json").exits(0).json();
    assert_eq!(report["outputs_agree"], true);
}

#[test]
#[ignore = "needs the .NET SDK on PATH"]
fn dotnet_builds_a_burst_job_and_counts_its_own_bytes() {
    let program = "using Unity.Burst;
        for (int i = 0; i < 1000; i++) GC.KeepAlive(new byte[Job.Size()]);
        static class Job { [BurstCompile] public static int Size() => 40_000; }\n";
    let declaring =
        format!("{program}namespace Unity.Burst {{ class BurstCompileAttribute : Attribute {{ }} }}");
    let folder = Folder::with(&[("bare.mini", program), ("declaring.mini", &declaring)]);
    for name in ["bare", "declaring"] {
        let finished =
            folder.mini(&format!("compare {name}.mini --gc clr --with dotnet --runs 1 --json")).exits(0);
        for side in column(&finished.json()["results"][0]["sides"], "measurement") {
            assert!((40e6..41e6).contains(&number(&side["bytes_allocated"])), "{side}");
        }
        finished.tells("allocated");
    }
}

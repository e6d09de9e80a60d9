//! `--like`: its default, its way to the child processes, and what follows from it. `tests/allocations.rs` has the bytes.

use super::*;

/// Only Mono makes a new string of a small number each time.
const TELLS: &str = r#"int n = args.Length;
Console.Write((object)n.ToString() == (object)n.ToString() ? "dotnet" : "unity");"#;

fn like_of(more: &str, flags: &str) -> String {
    let folder = Folder::with(&[("game/a.cs", TELLS), ("game/b.cs", more)]);
    folder.mini(&format!("run game {flags}")).exits(0).stdout
}

#[test]
fn the_default_is_unity_only_if_the_code_names_the_engine() {
    let uses = "using UnityEngine; namespace UnityEngine { class StandIn { } }";
    let may_use = format!("#if ENGINE\n{uses}\n#endif");
    assert_eq!(like_of(uses, ""), "unity");
    assert_eq!(like_of(uses, "--like dotnet"), "dotnet");
    assert_eq!(like_of(&may_use, ""), "dotnet");
    assert_eq!(like_of(&may_use, "--define ENGINE"), "unity");
    assert_eq!(
        like_of(r#"class NotUnityEngine { string name = "UnityEngine"; } // UnityEngine"#, ""),
        "dotnet"
    );
    assert_eq!(like_of("", "--gc boehm"), "dotnet");
    assert_eq!(like_of("", "--gc clr --like unity"), "unity");
    Folder::with(&[("a.cs", TELLS)]).mini("run a.cs --like mono").exits(2).tells("dotnet, unity");
}

#[test]
fn every_report_names_it_and_its_runs_use_it() {
    let fails_unless_unity =
        "int n = args.Length; return (object)n.ToString() == (object)n.ToString() ? 3 : 0;";
    let folder = Folder::with(&[("a.cs", fails_unless_unity)]);
    folder.mini("run a.cs --stats").exits(3).tells("like dotnet");
    assert_eq!(folder.mini("run a.cs --like unity --stats-json -").exits(0).json()["like"], "unity");
    for command in ["profile", "heap", "compare --gc clr --runs 1"] {
        folder
            .mini(&format!("{command} a.cs --like unity"))
            .exits(0)
            .prints("unity (Mono's library and C# 9)");
        let report = folder.mini(&format!("{command} a.cs --like unity --json")).exits(0).json();
        let run = report.pointer("/results/0/sides/0").unwrap_or(&report);
        assert_eq!(run["like"], "unity");
    }
    folder.mini("explain a.cs --like unity --gc clr --html a.html").exits(0);
    assert_contains(&folder.read("a.html"), "allocates like unity");
}

#[test]
fn text_and_order_are_the_same_either_way() {
    let program = r#"
        int n = 7; int? none = null; char c = 'c'; string s = null; object[] all = { 1, 2 };
        Console.WriteLine($"{{{n}}} }}{{ {n,4}|{n,-4:D2}|{1.5:F2} {none}{s}{null} {"{0}"}{"x",3} {c} {Mood.Calm:D} {(n, c)}");
        Console.WriteLine($"{all}" + $"{s}{s}{s}{s}{s}" + c + $"{true}");
        Console.WriteLine(new System.Text.StringBuilder().Append(long.MinValue).Append($" {n} ").Append(0.1f).Insert(0, n));
        Console.WriteLine($"{((Mood)3).HasFlag((Mood)2)} {((Mood)5).HasFlag((Mood)3)}");
        var reals = new List<double> { 2, double.NaN, -1 };
        reals.Sort();
        var cards = Enumerable.Range(0, 40).Select(i => new Card(i)).ToArray();
        Array.Sort(cards);
        Console.WriteLine(string.Join(",", reals) + string.Join(",", cards.Select(card => card.Id)));
        enum Mood { Calm }
        record Card(int Id) : IComparable<Card> { public int CompareTo(Card other) => Id % 3 < other.Id % 3 ? -1 : 1; }"#;
    let folder = Folder::with(&[("a.cs", program)]);
    let dotnet = folder.mini("run a.cs").exits(0).prints("{7} }{    7|07  |1.50  {0}  x c 0 (7, c)");
    assert_eq!(folder.mini("run a.cs --like unity --gc-stress --gc-verify").exits(0).stdout, dotnet.stdout);
}

#[test]
fn burst_compile_refuses_what_only_unity_allocates() {
    let program = "using Unity.Burst;
        namespace Unity.Burst { class BurstCompileAttribute : Attribute { } }
        class Program
        {
            static void Main() => Work(new[] { 2, 1 });
            [BurstCompile] static void Work(int[] items) => Array.Sort(items);
        }";
    let folder = Folder::with(&[("a.cs", program)]);
    folder.mini("check a.cs").exits(0);
    folder.mini("check a.cs --like unity").exits(65).tells("allocates a delegate");
}

#[test]
fn profile_gives_the_fix_that_works_in_unity() {
    for (statement, cause, fix) in [
        ("list.Sort();", "closure", "Pass a lambda that captures nothing"),
        ("list.ForEach(Ignore);", "closure", "even of a static one"),
        ("text.Clear().Append(i);", "string", "Append of a number makes a string"),
        ("GC.KeepAlive($\"{i}\");", "box", "is a call of string.Format"),
        ("if (!list.Any()) break;", "enumerator", "Replace the whole query"),
        ("if (!cells.Contains(default)) break;", "box", "give the struct that interface"),
    ] {
        let program = format!(
            "var list = new List<int> {{ 2, 1 }}; var cells = new List<Cell> {{ new() }}; var text = new System.Text.StringBuilder();
            for (int i = 0; i < 1000; i++) {statement}
            static void Ignore(int item) {{ }}
            struct Cell {{ public int X; }}"
        );
        let folder = Folder::with(&[("a.cs", &program)]);
        let report = folder.mini("profile a.cs --like unity --sort bytes --json").exits(0).json();
        let worst = &report["lines"][0];
        assert_eq!(worst["line"], 2, "{statement}");
        assert!(column(&worst["sites"], "cause").contains(&cause.into()), "{worst}");
        assert_contains(worst["fix"].as_str().unwrap(), fix);
    }
}

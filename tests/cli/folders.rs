//! A program of several files, in every command.

use serde_json::json;

use super::*;

/// Both files allocate on their line 3, and only one of them leaks.
const GAME: [(&str, &str); 2] = [
    (
        "game/Main.cs",
        "for (int level = 0; level < 4; level++)
        {
            GC.KeepAlive(new long[10]);
            Cache.Fill(args.Length);
            GC.Collect();
        }
        Console.WriteLine(Cache.All.Count);",
    ),
    (
        "game/ai/Cache.mini",
        "static class Cache
        {
            public static void Fill(int arguments) => All.Add(new byte[500_000 / (1 - arguments)]);
            public static List<byte[]> All = new List<byte[]>();
        }",
    ),
];

const CONDITIONAL: &str = "#if LOUD && !NET && !RELEASE && !TRACE
Console.Write(Words.Loud);
#else
Console.Write(\"quiet\");
#endif";
const WORDS: &str = "static class Words {\n#if LOUD\npublic const string Loud = \"LOUD\";\n#endif\n}";

pub fn game_with(more: &[(&str, &str)]) -> Folder {
    Folder::with(&[&GAME, more].concat())
}

/// The files of the program's errors, in order.
fn files_with_errors(folder: &Folder, words: &str) -> Vec<Value> {
    column(&folder.mini(&format!("check --format json {words}")).exits(65).json()["diagnostics"], "file")
}

/// Every object in a report that has a `line` has a `file` beside it, and either both are null or neither.
fn assert_lines_have_files(value: &Value) {
    match value {
        Value::Array(items) => items.iter().for_each(assert_lines_have_files),
        Value::Object(fields) => {
            if let Some(line) = fields.get("line") {
                assert_eq!(fields.get("file").map(Value::is_null), Some(line.is_null()), "{value}");
            }
            fields.values().for_each(assert_lines_have_files);
        }
        _ => {}
    }
}

#[test]
fn a_folder_is_its_sources_without_build_output_or_hidden_files() {
    let junk = ["bin/a.cs", "ai/obj/Debug/a.cs", ".git/a.cs", "._Main.cs", "notes.txt"];
    let junk = junk.map(|name| format!("game/{name}"));
    let folder = game_with(&junk.each_ref().map(|name| (&**name, "not C#")));
    for words in ["game", "run game/", "run game/Main.cs --include game/ai"] {
        assert_eq!(folder.mini(words).exits(0).stdout, "4\n");
    }
    assert_eq!(finish(folder.command("run .").current_dir(folder.path("game"))).exits(0).stdout, "4\n");
    folder.mini("check game --include game/bin").exits(65).tells("game/bin/a.cs:1");
}

#[test]
fn files_come_in_order_of_name_and_then_of_inclusion() {
    let names = ["game/z.cs", "game/m/b.cs", "game/a.cs", "extra.cs"];
    let texts = ["Z", "B", "A", "E"].map(|name| format!("class {name} {{ Unknown{name} field; }}"));
    let mut files: Vec<_> = names.into_iter().zip(texts.iter().map(String::as_str)).collect();
    files.push(("game/main.cs", HELLO));
    let found = files_with_errors(&Folder::with(&files), "game --include extra.cs");
    assert_eq!(found, ["game/a.cs", "game/m/b.cs", "game/z.cs", "extra.cs"]);
}

#[test]
fn whatever_cannot_be_read_is_named() {
    let folder = game_with(&[("empty/obj/a.cs", "")]);
    folder.mini("run game --include lost.cs").exits(66).tells("cannot read lost.cs: there is no such file");
    folder.mini("run game --include empty").exits(66).tells("cannot read empty: it is a folder with no");
}

#[test]
fn a_second_file_is_an_argument_only_after_two_dashes() {
    let folder = Folder::with(&[("a.cs", r#"Console.Write(string.Join(" ", args));"#), ("b.cs", "")]);
    for command in ["", "run", "profile", "heap", "explain --html a.html"] {
        folder.mini(&format!("{command} a.cs b.cs")).exits(2).tells("`--include b.cs`");
    }
    folder.mini("run a.cs 1 c.mini -- 2").exits(2).tells("`--include c.mini`");
    assert_eq!(
        folder.mini("run a.cs notes.txt -- b.cs -- c.mini").exits(0).stdout,
        "notes.txt b.cs -- c.mini"
    );
}

#[test]
fn a_symbol_reaches_every_file_and_every_process() {
    let folder = Folder::with(&[
        ("a.cs", CONDITIONAL),
        ("b.cs", WORDS),
        ("fails.cs", "#if A\nthrow new Exception();\n#endif\n;"),
    ]);
    assert_eq!(folder.mini("run a.cs --include b.cs").exits(0).stdout, "quiet");
    assert_eq!(folder.mini("run a.cs --include b.cs --define OTHER,LOUD").exits(0).stdout, "LOUD");
    folder.mini("compare fails.cs --runs 1 --define A").exits(1).tells("fails.cs:2");
    for symbol in ["A=1", "1A", "true"] {
        folder.mini(&format!("run a.cs --define {symbol}")).exits(2).tells("a symbol is a name");
    }
}

#[test]
fn a_stack_trace_names_each_file() {
    let folder = game_with(&[]);
    for (command, status) in [("run", 70), ("compare", 1), ("profile", 1)] {
        let finished = folder.mini(&format!("{command} game -- one")).exits(status);
        finished.tells("at Cache.Fill in game/ai/Cache.mini:3").tells("in game/Main.cs:4");
    }
}

#[test]
fn a_burst_error_follows_its_calls_into_other_files() {
    let job = "class Job { [BurstCompile] static void Main() => Far.Make(); }";
    let far = "static class Far\n{\n    public static object Make() => new object();\n}";
    let folder = Folder::with(&[("game/Job.cs", &format!("using Unity.Burst; {job}")), ("game/Far.cs", far)]);
    folder.mini("check game").exits(65).tells("game/Job.cs:1").tells("game/Far.cs:3");
}

#[test]
fn a_profile_tells_the_same_line_of_two_files_apart() {
    let folder = game_with(&[]);
    let finished = folder.mini("profile --json game --html a.html --speedscope a.json").exits(0);
    let report = finished.json();
    assert_lines_have_files(&report);
    let third_lines: Vec<_> =
        items(&report["lines"]).iter().filter(|line| line["line"] == 3).cloned().collect();
    let third_lines = Value::from(third_lines);
    assert_eq!(column(&third_lines, "file"), ["game/ai/Cache.mini", "game/Main.cs"]);
    assert_eq!(third_lines[1]["source"], "GC.KeepAlive(new long[10]);");
    assert_eq!(
        column(&third_lines[0]["sites"][0]["callers"][0]["calls"], "file"),
        ["game/Main.cs", "game/ai/Cache.mini"]
    );
    finished.tells("ai/Cache.mini:3 is the worst");

    for text in ["Cache.Fill in ai/Cache.mini:3", ">game/Main.cs</h3>", "public static void Fill"] {
        assert_contains(&folder.read("a.html"), text);
    }
    assert_contains(&folder.read("a.json"), r#""file":"game/Main.cs","line":4"#);
}

#[test]
fn a_survey_of_the_heap_names_the_file_that_leaks() {
    let folder = game_with(&[]);
    let finished = folder.mini("heap game --json --heapsnapshot a.heapsnapshot").exits(0);
    let report = finished.json();
    assert_lines_have_files(&report);
    let finding = &report["diagnosis"][0];
    assert_eq!([&finding["file"], &finding["line"]], [&json!("game/ai/Cache.mini"), &json!(3)]);
    finished.tells("byte[] from ai/Cache.mini:3").tells("Main.cs:5, GC.Collect").tells("static void Fill");
    assert_contains(&folder.read("a.heapsnapshot"), "byte[] (game/ai/Cache.mini:3)");
}

#[test]
fn each_stage_and_the_explorer_show_every_file() {
    let folder = game_with(&[]);
    folder.mini("dump tokens game").exits(0).prints("game/Main.cs").prints("game/ai/Cache.mini");
    for stage in ["ast", "types", "ir", "clif", "asm", "stackmaps"] {
        let finished = folder.mini(&format!("dump {stage} game")).exits(0);
        finished.prints("game/Main.cs:3 GC.KeepAlive").prints("game/ai/Cache.mini:3 public static void Fill");
    }
    folder.mini("explain game --gc clr --html a.html").exits(0);
    // The second file's line 3 follows the seven lines of the first.
    for text in ["<h4>game/ai/Cache.mini</h4>", r#"id="line-10"><b>3</b>"#, r#"allocation" data-line="10""#] {
        assert_contains(&folder.read("a.html"), text);
    }
}

#[test]
fn two_folders_are_compared_with_what_both_include() {
    let uses = "Console.Write(Words.Loud);";
    let folder = Folder::with(&[("old/a.cs", uses), ("new/a.cs", uses), ("words.cs", WORDS)]);
    let words = "compare old/ new/ --include words.cs --define LOUD --gc clr --runs 1 --json";
    assert_eq!(column(&folder.mini(words).exits(0).json()["results"][0]["sides"], "label"), ["old", "new"]);
}

#[test]
#[ignore = "needs the .NET SDK on PATH"]
fn dotnet_builds_the_same_files_with_the_same_symbols() {
    // .NET has a `Timer` too, in a namespace that every Mini file uses.
    let main = format!("#!/usr/bin/env mini\nusing System;\nusing Game;\nnew Timer();\n{CONDITIONAL}");
    let files = [
        ("game/a.cs", &*main),
        ("game/\"ui\"/a.cs", WORDS),
        ("t.mini", "namespace Game { class Timer { } }"),
    ];
    let words = "compare game --include t.mini --define LOUD --gc clr --with dotnet --runs 1 --json";
    assert_eq!(Folder::with(&files).mini(words).exits(0).json()["outputs_agree"], true);
}

//! A program means the same however an editor saved it, and a file that is no program gets a message that says why.

mod support;

use std::fs::{self, File};

use support::{Finished, finish, mini};

const PROGRAM: &str = "\
// 점수를 더한다
int 점수 = 40;
#region 출력
if (점수 > 0) {
    Console.WriteLine($\"점수: {점수 + 2}\"); /* 두 줄에
    걸친 설명 */
}
#endregion
Console.WriteLine(args[0]); // 끝
";

fn ways_to_save(text: &str) -> [(&'static str, String); 7] {
    [
        ("plain", text.to_owned()),
        ("byte order mark", format!("\u{feff}{text}")),
        ("CRLF", text.replace('\n', "\r\n")),
        ("tabs", text.replace("    ", "\t")),
        ("no final newline", text.trim_end().to_owned()),
        ("trailing spaces", text.replace('\n', "  \n")),
        ("no-break spaces", text.replace("    ", "\u{a0}\u{a0}")),
    ]
}

/// Runs `mini ARGUMENTS` in a new folder that holds one file.
fn run_beside(name: &str, contents: impl AsRef<[u8]>, arguments: &[&str]) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, contents).unwrap();
    finish(mini(arguments.iter().copied()).current_dir(&folder).stdin(File::open(path).unwrap()))
}

#[track_caller]
fn assert_ran(finished: Finished, way: &str) {
    assert_eq!(
        (finished.status, &*finished.stdout),
        (Some(0), "점수: 42\nword\n"),
        "{way}: {}",
        finished.stderr
    );
}

#[track_caller]
fn assert_refused(finished: Finished, status: i32, message: &str) {
    assert_eq!(finished.status, Some(status), "{}", finished.stderr);
    assert!(finished.stderr.contains(message), "no `{message}` in {}", finished.stderr);
}

#[test]
fn every_way_to_save_a_program_prints_the_same() {
    for (way, text) in ways_to_save(PROGRAM) {
        assert_ran(run_beside("a.mini", text, &["a.mini", "word"]), way);
    }
}

#[test]
fn every_way_to_save_a_program_gives_a_fault_the_same_line() {
    for (_, text) in ways_to_save(PROGRAM) {
        assert_refused(run_beside("a.mini", text, &["a.mini"]), 70, "a.mini:9");
    }
}

#[test]
fn every_way_to_save_a_program_gives_an_error_the_same_place() {
    for (way, text) in ways_to_save("int 점수 = 없음;\n// 설명\nint 합 = 점수 + 모름;\n") {
        let finished = run_beside("a.mini", text, &["check", "--format", "json", "a.mini"]);
        let report: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
        let place = |error: &serde_json::Value| format!("{}:{}", error["line"], error["column"]);
        let places: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(place).collect();
        assert_eq!(places, ["1:10", "3:14"], "{way}");
    }
}

#[test]
fn carets_line_up_after_tabs_and_wide_characters() {
    let finished = run_beside("a.mini", "\tint 점수 =\t없음;\r\n", &["check", "a.mini"]);
    let lines: Vec<_> = finished.stderr.lines().collect();
    let source = lines.iter().position(|line| line.contains("int 점수")).unwrap();
    // A terminal gives each Korean syllable two columns.
    let shown = lines[source].replace("점수", "ABCD").replace("없음", "WXYZ");
    assert!(!shown.contains('\t'), "{}", finished.stderr);
    assert_eq!(lines[source + 1].find("^^^^"), shown.find("WXYZ"), "{}", finished.stderr);
}

#[test]
fn a_script_may_start_with_an_interpreter_line() {
    for (way, text) in ways_to_save(&format!("#!/usr/bin/env mini\n{PROGRAM}")) {
        assert_ran(run_beside("script", text, &["./script", "word"]), way);
    }
}

#[test]
fn a_path_may_hold_spaces_and_korean() {
    let path = "내 문서/my game (1).mini";
    assert_ran(run_beside(path, PROGRAM, &[path, "word"]), path);
    assert_refused(run_beside(path, PROGRAM, &[path]), 70, "my game (1).mini:9");
}

#[test]
fn a_dash_reads_standard_input() {
    assert_ran(run_beside("a.mini", PROGRAM, &["run", "-", "word"]), "with `run`");
    assert_ran(run_beside("a.mini", PROGRAM, &["-", "word"]), "without `run`");
    assert_refused(run_beside("a.mini", "int x = y;", &["check", "-"]), 65, "<stdin>:1:9");
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    let utf_16: Vec<u8> = format!("\u{feff}{PROGRAM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(run_beside("a.mini", utf_16, &["a.mini"]), 66, "line 1 is not valid UTF-8");
    let latin_1 = b"int x = 1;\n// caf\xe9\n";
    assert_refused(run_beside("a.mini", latin_1, &["a.mini"]), 66, "line 2 is not valid UTF-8");
}

#[test]
fn a_file_with_no_code_is_refused() {
    for text in ["", "\u{feff}", " \r\n", "// later\n"] {
        assert_refused(run_beside("a.mini", text, &["a.mini"]), 65, "empty");
    }
}

#[test]
fn a_folder_or_a_missing_file_is_refused_by_every_command() {
    for command in ["run", "check", "compare", "profile", "dump ir", "explain --html page.html"] {
        let on = |path| {
            let arguments: Vec<_> = command.split(' ').chain([path]).collect();
            run_beside("game/a.mini", PROGRAM, &arguments)
        };
        assert_refused(on("game"), 66, "cannot read game: it is a folder");
        assert_refused(on("b.mini"), 66, "cannot read b.mini: there is no such file");
    }
}

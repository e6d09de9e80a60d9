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

fn ways_to_save(text: &str) -> [(&'static str, Vec<u8>); 10] {
    let marked = format!("\u{feff}{text}");
    [
        ("plain", text.into()),
        ("byte order mark", marked.clone().into()),
        ("UTF-16", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big-endian UTF-16", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("tabs", text.replace("    ", "\t").into()),
        ("no final newline", text.trim_end().into()),
        ("trailing spaces", text.replace('\n', "  \n").into()),
        ("no-break spaces", text.replace("    ", "\u{a0}\u{a0}").into()),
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
fn comments_may_be_in_any_encoding() {
    let text = "// WORD\n#region WORD\nConsole.Write(/* WORD */ 42); // WORD\n#endregion";
    for (encoding, word) in [(encoding_rs::EUC_KR, "똠방각하 점수"), (encoding_rs::WINDOWS_1252, "“café”")]
    {
        let text = text.replace("WORD", word);
        let finished = run_beside("a.mini", encoding.encode(&text).0, &["a.mini"]);
        assert_eq!((finished.status, &*finished.stdout), (Some(0), "42"), "{}", finished.stderr);
    }
}

#[test]
fn code_in_another_encoding_is_refused_with_its_line() {
    for code in ["var s = \"é\";", "var s = $\"{1}é\";", "var s = @\"é\";", "var c = 'é';", "int café;"]
    {
        let text = format!("// é\n{code}");
        let finished = run_beside("a.mini", encoding_rs::WINDOWS_1252.encode(&text).0, &["a.mini"]);
        assert_refused(finished, 66, "line 2 is not valid UTF-8; save the file with the UTF-8 encoding");
    }
    let unmarked: Vec<u8> = "int x = 1;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(run_beside("a.mini", unmarked, &["a.mini"]), 65, "UTF-16 with no byte order mark");
}

#[test]
fn a_replacement_character_that_is_really_there_is_text() {
    assert_eq!(run_beside("a.mini", "Console.Write((int)'\u{fffd}');", &["a.mini"]).stdout, "65533");
}

#[test]
fn a_file_that_cannot_be_read_is_a_diagnostic_in_json() {
    for (file, line, reason) in [("a.mini", 2, "not valid UTF-8"), ("b.mini", 1, "no such file")] {
        let finished = run_beside("a.mini", b"\nint caf\xe9;", &["check", "--format", "json", file]);
        assert_eq!(finished.status, Some(66));
        let report: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
        let error = &report["diagnostics"][0];
        assert_eq!(error["file"], file);
        assert_eq!(error["line"], line);
        assert!(error["message"].as_str().unwrap().contains(reason), "{error}");
    }
}

#[test]
fn a_file_with_no_code_is_refused() {
    for text in ["", "\u{feff}", " \r\n", "// later\n"] {
        assert_refused(run_beside("a.mini", text, &["a.mini"]), 65, "empty");
    }
}

#[test]
fn a_folder_with_no_source_or_a_missing_file_is_refused_by_every_command() {
    for command in ["run", "check", "compare", "profile", "heap", "dump ir", "explain --html page.html"] {
        let on = |path| {
            let arguments: Vec<_> = command.split(' ').chain([path]).collect();
            run_beside("game/a.txt", PROGRAM, &arguments)
        };
        assert_refused(on("game"), 66, "cannot read game: it is a folder with no .mini or .cs file");
        assert_refused(on("b.mini"), 66, "cannot read b.mini: there is no such file");
    }
}

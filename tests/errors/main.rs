//! The wording of compile errors, as snapshots.
//!
//! Each `.txt` file here holds small programs on one topic, one to a line, with `¶` for a line break. The
//! snapshot of the same name shows what `mini check` says to each. After a change of wording, read the
//! differences and accept them with `cargo insta review`, or run the tests with `INSTA_UPDATE=always`.

#[path = "../support/mod.rs"]
mod support;

use std::fmt::Write;

use serde_json::Value;
use support::{Finished, finish, mini};

fn check(program: &str, format: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.mini"), program).unwrap();
    finish(mini(["check", "--format", format, "game.mini"]).current_dir(&folder))
}

fn programs(topic: &str) -> impl Iterator<Item = &str> {
    topic.lines().filter(|line| !line.is_empty() && !line.starts_with("//"))
}

/// Each program, followed by its errors.
fn transcript(topic: &str) -> String {
    let mut text = String::new();
    for program in programs(topic) {
        let checked = check(&program.replace('¶', "\n"), "json");
        assert_eq!(checked.status, Some(65), "{program}\n{}", checked.stderr);
        let report: Value = serde_json::from_str(&checked.stdout).unwrap();
        writeln!(text, "{program}").unwrap();
        for error in report["diagnostics"].as_array().unwrap() {
            let message = error["message"].as_str().unwrap();
            writeln!(text, "    {}:{} {message}", error["line"], error["column"]).unwrap();
            if let Some(hint) = error["hint"].as_str() {
                writeln!(text, "        help: {hint}").unwrap();
            }
        }
    }
    text
}

macro_rules! topics {
    ($($topic:ident),*) => {$(
        #[test]
        fn $topic() {
            let transcript = transcript(include_str!(concat!(stringify!($topic), ".txt")));
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(transcript);
            });
        }
    )*};
}

topics!(syntax, features, names, declarations, expressions, statements, conveniences);

#[test]
fn what_only_looks_wrong_is_accepted() {
    for program in programs(include_str!("accepted.txt")) {
        let checked = check(&program.replace('¶', "\n"), "json");
        assert_eq!(checked.status, Some(0), "{program}\n{}{}", checked.stdout, checked.stderr);
    }
}

#[test]
fn a_syntax_error_hides_no_other_error_and_causes_none() {
    for program in programs(include_str!("recovery.txt")) {
        let checked = check(&program.replace('¶', "\n"), "json");
        let report: Value = serde_json::from_str(&checked.stdout).unwrap();
        let errors = report["diagnostics"].as_array().unwrap();
        let found: Vec<_> = errors.iter().map(|error| error["line"].as_u64().unwrap()).collect();
        let marked = program.split('¶').zip(1..).filter(|(line, _)| line.contains("bad"));
        assert_eq!(found, Vec::from_iter(marked.map(|(_, number)| number)), "{program}\n{report:#}");
    }
}

#[test]
fn one_run_shows_every_independent_error() {
    let checked = check(include_str!("several.mini"), "text");
    assert_eq!(checked.status, Some(65));
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(checked.stderr);
    });
}

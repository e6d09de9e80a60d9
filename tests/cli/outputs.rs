//! Where output goes: files, pipes and terminals.

use std::io::Read;
use std::process::Stdio;

use super::*;

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::with(&[("a.mini", FOREVER)]);
    for (words, reason) in [
        ("run a.mini --stats-json none/s.json", "none/s.json: its folder does not exist"),
        ("run a.mini --trace .", "it is a folder"),
        ("compare a.mini --html none/", "its folder does not exist"),
        ("compare a.mini --json out --markdown ./out", "two outputs"),
        ("compare a.mini --json --markdown", "two outputs"),
        ("compare a.mini --html after.mini", "would replace a program"),
        ("profile a.mini --html a.mini", "would replace a program"),
        ("study --html a.mini/study.html", "its folder does not exist"),
    ] {
        folder.mini(words).exits(2).tells(reason);
    }
    assert_eq!((folder.names(), folder.read("a.mini")), (vec!["a.mini".to_owned()], FOREVER.to_owned()));
}

#[test]
fn a_failed_comparison_leaves_the_old_report() {
    let folder = Folder::with(&[("a.mini", FAULTY), ("old.html", "good")]);
    folder.mini("compare a.mini --html old.html --json new.json").exits(1);
    assert_eq!(folder.names(), ["a.mini", "old.html"]);
    assert_eq!(folder.read("old.html"), "good");
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_halfway_leaves_the_old_report() {
    let folder = Folder::with(&[("a.mini", HELLO), ("old.html", "good")]);
    // As on a full disk. Four blocks are enough for the child's statistics, but not for a page.
    let script = r#"trap '' XFSZ; ulimit -f 4; exec "$0" profile a.mini --html old.html"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_mini")]).current_dir(&folder.0);
    finish(&mut shell).exits(1).tells("cannot write").tells("old.html").prints("The program allocates");
    assert_eq!(folder.names(), ["a.mini", "old.html"]);
    assert_eq!(folder.read("old.html"), "good");
}

#[test]
fn a_closed_pipe_ends_mini_quietly() {
    let folder = Folder::with(&[("a.mini", HELLO), ("yes.mini", r#"while (true) Console.WriteLine("y");"#)]);
    for words in
        ["yes.mini", "examples tour", "completions bash", "compare a.mini --runs 1", "profile a.mini"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = folder.command(words).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
        let mut errors = String::new();
        child.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        assert_eq!((child.wait().unwrap().code(), &*errors), (Some(0), ""), "{words}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_is_lost_is_a_failure() {
    let folder = Folder::with(&[("a.mini", HELLO)]);
    for words in ["a.mini", "examples", "profile a.mini"] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = folder.command(words).stdout(full).output().unwrap();
        assert!(!output.status.success(), "{words}");
        assert_contains(&String::from_utf8_lossy(&output.stderr), "No space left");
    }
}

#[test]
fn colour_and_progress_are_only_for_terminals() {
    let folder = Folder::with(&[("a.mini", HELLO)]);
    let compare = || folder.command("compare a.mini --runs 1");
    let piped = finish(&mut compare()).exits(0);
    assert!(!piped.stdout.contains('\x1b') && piped.stderr.is_empty(), "{piped:?}");
    assert!(finish(compare().env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).stdout.contains('\x1b'));
    assert!(!finish(compare().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")).stdout.contains('\x1b'));
}

/// Windows allows no such name.
#[test]
#[cfg(unix)]
fn names_and_source_stay_text() {
    const NAME: &str = "-<b>$(touch x) a|b\x1b[2J.mini";
    const SOURCE: &str = "for (int i = 0; i < 99; i++) GC.KeepAlive(new object()); // <b>a|b\x1b[2J";
    let folder = Folder::with(&[(NAME, SOURCE), ("a.mini", SOURCE)]);
    let name = format!("./{NAME}");
    for words in ["profile", "compare a.mini --runs 1"] {
        let mut command = folder.command(words);
        command.arg(&name).args(["--html=r.html", "--markdown=r.md", "--json=r.json"]);
        let terminal = finish(command.env("CLICOLOR_FORCE", "1")).exits(0).stdout;
        assert!(terminal.contains("<b>$(touch x)") && !terminal.contains("\x1b[2J"), "{terminal}");
        assert!(!folder.read("r.html").contains("<b>") && folder.read("r.html").contains("$(touch x)"));
        assert!(!folder.read("r.md").contains("<b>") && folder.read("r.md").contains(r"a\|b"));
        assert!(versioned(&folder.read("r.json")).to_string().contains("<b>$(touch x)"));
    }
    assert_eq!(folder.names(), [NAME, "a.mini", "r.html", "r.json", "r.md"]);

    let missing = finish(folder.command("run").arg(name + "x").env("CLICOLOR_FORCE", "1")).exits(66);
    assert!(!missing.stderr.contains("\x1b[2J"), "{missing:?}");
}

//! Help, completions, and what a mistake on the command line is told.

use super::*;

/// The commands that `mini --help` lists.
fn commands() -> Vec<String> {
    let help = finish(&mut mini(["--help"])).exits(0).stdout;
    let lines =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = lines.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let names: Vec<_> = names.map(str::to_owned).collect();
    assert!(names.contains(&"compare".to_owned()), "{help}");
    names
}

#[test]
fn the_version_is_the_packages() {
    let version = finish(&mut mini(["--version"])).exits(0).stdout;
    assert_eq!(version, concat!("mini ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn every_command_has_help_with_an_example() {
    for command in commands() {
        let help = finish(&mut mini([&*command, "--help"])).exits(0).stdout;
        let (_, examples) = help.split_once("Example").unwrap_or_else(|| panic!("no example in:\n{help}"));
        assert_contains(examples, &format!("mini {command}"));
    }
}

#[test]
fn the_reference_has_every_command_flag_and_setting() {
    let reference = include_str!("../../docs/commands.md");
    for command in commands() {
        assert!(reference.contains(&format!("`mini {command}")), "{command}");
        let help = finish(&mut mini([&*command, "--help"])).stdout;
        let words = || help.split(|letter: char| !letter.is_alphanumeric() && !"-=".contains(letter));
        let is_setting = |word: &str| word.contains('=') && word.starts_with(char::is_lowercase);
        for word in words().filter(|word| word.len() > 2 && (word.starts_with("--") || is_setting(word))) {
            let name = word.split('=').next().unwrap();
            assert!(reference.contains(&format!("`{name}")), "{command} {name}");
        }
    }
}

#[test]
fn each_shell_can_complete_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        finish(&mut mini(["completions", shell])).exits(0).prints("compare").prints("stats-json");
    }
}

#[test]
fn bad_usage_lists_the_valid_names() {
    let folder = Folder::with(&[("a.mini", HELLO)]);
    for (words, message) in [
        ("", "Commands:"),
        ("compar a.mini", "the commands are run, check, compare"),
        ("run --gc bohem a.mini", "the collectors are boehm, clr"),
        ("run --gc boehm:threadlocal=on a.mini", "thread-local"),
        ("run --gc clr:background=no a.mini", "`on` or `off`"),
        ("run --probe spy a.mini", "managed, native"),
        ("run --max-heap lots a.mini", "K, M or G"),
        ("check --format xml a.mini", "text, json"),
        ("compare a.mini 4", "arguments go after --"),
        ("compare - -", "only one of the two"),
        ("compare a.mini -- n={threads}", "--threads 1,2,4"),
        ("compare a.mini --runs 0", "1..=1000"),
        ("compare a.mini --threads 1,0", "1..=10000"),
        ("compare a.mini --timeout soon", "us, ms or s"),
        ("compare a.mini --with java", "dotnet"),
        ("examples alocate", "allocate, allocate_rarely"),
        ("completions dos", "bash"),
    ] {
        assert_eq!(folder.mini(words).exits(2).tells(message).stdout, "");
    }
}

#[test]
fn a_missing_file_is_66_for_every_command() {
    for command in ["", "run", "check", "compare", "profile"] {
        Folder::with(&[]).mini(&format!("{command} lost.mini")).exits(66).tells("cannot read lost.mini");
    }
}

#[test]
fn a_missing_example_says_how_to_get_it() {
    Folder::with(&[]).mini("compare shatter.mini").exits(66).tells("mini examples shatter > shatter.mini");
}

#[test]
fn a_compile_error_is_65_and_is_shown_once() {
    let folder = Folder::with(&[("a.mini", MISTYPED)]);
    for command in ["run", "check", "compare", "profile"] {
        let finished = folder.mini(&format!("{command} a.mini")).exits(65);
        assert_eq!(
            (finished.stderr.matches("a.mini:2:").count(), &*finished.stdout),
            (1, ""),
            "{finished:?}"
        );
    }
}

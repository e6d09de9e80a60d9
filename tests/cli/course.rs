//! The commands in `docs/course.md` work as they are written.

use std::os::unix::fs::symlink;

use crate::Folder;

const COURSE: &str = include_str!("../../docs/course.md");

#[test]
fn the_commands_of_the_course_run() {
    let folder = Folder::with(&[]);
    symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/programs"), folder.path("programs")).unwrap();
    // Comparisons and probes are measurements, which take too long on a busy machine.
    let commands = COURSE
        .lines()
        .filter_map(|line| line.strip_prefix("mini "))
        .filter(|it| !it.starts_with("compare") && !it.contains("--probe"));
    let commands = Vec::from_iter(commands);
    assert!(commands.len() > 20);
    for command in commands {
        println!("mini {command}");
        let finished = folder.mini(command);
        match command {
            _ if command.contains("boehm --sabotage safepoint") => finished.exits(2).tells("no safe points"),
            _ if command.contains("--sabotage") => finished.exits(70).tells("The heap is damaged"),
            _ => finished.exits(0),
        };
    }
}

#[test]
fn a_sabotage_that_does_no_damage_says_so() {
    let folder = Folder::with(&[("a.mini", crate::HELLO)]);
    folder.mini("run --sabotage roots a.mini").exits(0).prints("hello").tells("the sabotage did no damage");
}

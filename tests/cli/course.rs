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
fn a_sabotage_that_does_no_damage_says_so_once() {
    let folder = Folder::with(&[("a.mini", crate::HELLO)]);
    let finished = folder.mini("run --sabotage roots a.mini").exits(0).prints("hello");
    assert_eq!(finished.stderr.matches("did no damage").count(), 1, "{}", finished.stderr);
}

#[test]
fn a_sabotage_advises_stress_only_if_there_is_none() {
    let folder = Folder::with(&[("a.mini", crate::HELLO)]);
    let run = |stress| folder.mini(&format!("run --sabotage barrier {stress} a.mini")).exits(0);
    run("").tells("--gc-stress gives it more chances");
    run("--gc-stress=5").tells("A smaller period");
    assert!(!run("--gc-stress").tells("did no damage").stderr.contains("stress"));
}

/// An optimisation that copies a loop, or moves a poll, would make the lessons' questions wrong.
#[test]
fn the_list_program_compiles_to_what_the_lessons_describe() {
    let folder = Folder::with(&[("a.mini", include_str!("../../programs/linked_list.mini"))]);
    let ir = folder.mini("dump ir a.mini --gc clr").exits(0).stdout;
    assert_eq!(["= new Node\n", "┌ poll\n"].map(|part| ir.matches(part).count()), [3, 1], "{ir}");
    folder.mini("dump stackmaps a.mini --gc clr").prints("call runtime.Collect └ stack map: head in");
}

//! Symbolic links, permissions and special files, as Linux and macOS have them.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::folders::game_with;
use super::*;

#[test]
fn a_replaced_file_keeps_its_permissions_and_links() {
    let folder = Folder::with(&[("a.mini", HELLO), ("real.json", "old")]);
    fs::set_permissions(folder.path("real.json"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.json", folder.path("link.json")).unwrap();
    folder.mini("run a.mini --stats-json link.json").exits(0);
    versioned(&folder.read("real.json"));
    assert_eq!(fs::metadata(folder.path("real.json")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_output_is_judged_by_where_it_leads() {
    let folder = Folder::with(&[("a.mini", HELLO), ("other.mini", HELLO)]);
    for (link, target) in [("here", "."), ("next.json", "new.json"), ("trap.json", "other.mini")] {
        symlink(target, folder.path(link)).unwrap();
    }
    folder.mini("run a.mini --stats-json out --trace here/out").exits(2).tells("two outputs");
    folder.mini("run a.mini --stats-json trap.json").exits(2).tells("would replace a program");
    folder.mini("run a.mini --stats-json next.json").exits(0);
    versioned(&folder.read("new.json"));
}

#[test]
fn a_file_counts_once_however_many_ways_lead_to_it() {
    let folder = game_with(&[]);
    for (link, target) in [("game/ai/up", ".."), ("game/Same.cs", "Main.cs"), ("game/loop", "loop")] {
        symlink(target, folder.path(link)).unwrap();
    }
    let words = "run game --include game --include ./game/ai/../ai/Cache.mini";
    assert_eq!(folder.mini(words).exits(0).stdout, "4\n");
}

#[test]
fn no_output_replaces_a_file_that_a_link_has_made_part_of_the_program() {
    let folder = game_with(&[("shared.txt", "class Shared { }")]);
    symlink("../shared.txt", folder.path("game/Shared.cs")).unwrap();
    folder.mini("run game --trace shared.txt").exits(2).tells("would replace a program");
}

#[test]
fn a_broken_link_and_a_fifo_are_named() {
    let folder = game_with(&[]);
    symlink("nowhere", folder.path("game/Link.cs")).unwrap();
    let report = folder.mini("check game --format json").exits(66).json();
    assert_eq!(report["diagnostics"][0]["file"], "game/Link.cs");

    finish(Command::new("mkfifo").arg(folder.path("game/Fifo.cs"))).exits(0);
    folder.mini("run game").exits(66).tells("game/Fifo.cs: it is not a regular file");
}

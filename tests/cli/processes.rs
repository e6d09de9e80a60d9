//! With too few processes allowed, every command carries on or says what it lacks.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use super::*;

/// `ulimit -u` does not bind root, who therefore runs these as a user that has no other process. For anyone
/// else, the processes that they already have use up the limit, and only the first thread is put to the test.
const SPARE_USER: u32 = 54_321;

#[test]
fn every_command_carries_on_or_names_the_limit() {
    let folder = Folder::with(&[("a.mini", "Parallel.For(0, 100, i => GC.Collect());")]);
    let is_root = fs::metadata(folder.path("a.mini")).unwrap().uid() == 0;
    fs::set_permissions(&folder.0, fs::Permissions::from_mode(0o777)).unwrap();
    // The build's folder may be closed to that user.
    finish(Command::new("cp").arg(env!("CARGO_BIN_EXE_mini")).arg(folder.path("mini"))).exits(0);

    for (words, most) in [
        ("run a.mini --gc boehm:markers=3 --probe native --ballast 1M", 7),
        ("check a.mini", 2),
        ("dump asm a.mini", 2),
        ("profile a.mini", 6),
        ("compare a.mini --runs 1", 6),
        ("explain a.mini --html page.html", 6),
        ("study --quick", 4),
    ] {
        for limit in 1..=most {
            let mut shell = Command::new("bash");
            shell.args(["-c", &format!("ulimit -u {limit} && exec ./mini {words}")]);
            shell.current_dir(&folder.0).env("TMPDIR", folder.0.path());
            if is_root {
                shell.uid(SPARE_USER);
            }
            let finished = finish(&mut shell);
            let names_the_limit =
                matches!(finished.status, Some(1 | 70)) && finished.stderr.contains("`ulimit -u`");
            assert!(finished.status == Some(0) || names_the_limit, "{words} with {limit}: {finished:?}");
            assert!(limit > 1 || names_the_limit, "the limit did not bind {words}");
        }
    }
}

//! The bundled programs. A trouble is shown by its counts, which do not depend on the machine's speed.

use super::*;

/// A folder that holds these examples, got as a user gets them.
fn with_examples(names: &[&str]) -> Folder {
    let folder = Folder::with(&[]);
    for name in names {
        let source = folder.mini(&format!("examples {name}")).exits(0).stdout;
        fs::write(folder.path(&format!("{name}.mini")), source).unwrap();
    }
    folder
}

#[test]
fn every_listed_example_compiles() {
    let list = finish(&mut mini(["examples"])).exits(0).stdout;
    let names: Vec<_> = list.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"allocate") && names.contains(&"tour"), "{list}");
    let folder = with_examples(&names);
    for name in names {
        folder.mini(&format!("check {name}.mini")).exits(0);
    }
}

/// How many collections a run of an example made, and how many of those took in the whole heap.
fn collections(name: &str, collector: &str, arguments: &str) -> (usize, usize) {
    let folder = with_examples(&[name]);
    folder.mini(&format!("run --gc {collector} --stats-json s.json {name}.mini -- {arguments}")).exits(0);
    let kinds = column(&versioned(&folder.read("s.json"))["collections"], "kind");
    (kinds.len(), kinds.iter().filter(|kind| *kind == "gen2" || *kind == "background").count())
}

/// The figure that each line starts with.
fn kilobytes(log: &str) -> Vec<usize> {
    log.lines().map(|line| line.split_whitespace().next().unwrap().parse().unwrap()).collect()
}

#[test]
fn the_three_parallel_loops_agree_and_only_one_breaks_a_budget() {
    let folder = with_examples(&["parallel_hidden", "parallel_pooled", "parallel_burst"]);
    for (version, status) in [("hidden", 1), ("pooled", 0), ("burst", 0)] {
        let file = format!("parallel_{version}.mini");
        assert_eq!(folder.mini(&format!("run {file} 2")).stdout, "crowding after 2 frames: 42168\n");
        folder.mini(&format!("profile {file} 2 --budget 256K")).exits(status);
    }
}

#[test]
fn a_stale_word_keeps_the_list_under_boehm_only() {
    let folder = with_examples(&["stale_stack"]);
    for (collector, is_kept) in [("boehm", true), ("clr", false)] {
        let log = folder.mini(&format!("run --gc {collector} stale_stack.mini 100000")).exits(0).stderr;
        let [needed, unneeded, _] = kilobytes(&log)[..] else { panic!("{log}") };
        assert_eq!(unneeded > needed / 2, is_kept, "{log}");
    }
}

#[test]
fn survivors_hold_far_more_heap_under_boehm() {
    let folder = with_examples(&["fragmentation"]);
    let [boehm, clr] = ["boehm", "clr"].map(|collector| {
        let log = folder.mini(&format!("run --gc {collector} fragmentation.mini 2")).exits(0).stderr;
        kilobytes(&log)[1]
    });
    assert!(boehm > 10 * clr, "{boehm} KB against {clr}");
}

#[test]
fn slightly_larger_buffers_need_whole_collections() {
    let whole = |bytes| collections("large_object_churn", "clr", &format!("{bytes} 300")).1;
    // The program asks for one itself.
    assert_eq!(whole(84_000), 1);
    assert!(whole(86_000) >= 5);
}

#[test]
fn only_a_large_cache_makes_objects_die_in_gen2() {
    let run =
        |entries| collections("midlife_crisis", "clr:gen0=256K,background=off", &format!("{entries} 200000"));
    let (small, large) = (run(100), run(20_000));
    assert!(small.0 > 50 && small.1 == 0 && large.1 > 0, "{small:?} against {large:?}");
}

#[test]
fn the_two_sieges_agree_and_only_the_pooled_one_keeps_a_frame_budget() {
    let folder = with_examples(&["siege"]);
    let [plain, pooled] =
        ["PLAIN", "POOLED"].map(|symbol| folder.mini(&format!("siege.mini --define {symbol} 200")));
    assert_eq!(plain.exits(0).prints("frame 200").stdout, pooled.stdout);
    let gate = "profile siege.mini --frame Game.Tick --warm-up 120 --frames 300 --frame-budget 0";
    folder.mini(gate).exits(1).prints("first in frame 121");
    folder.mini(&format!("{gate} --define POOLED")).exits(0).prints("Nothing is allocated in 180 frames");
}

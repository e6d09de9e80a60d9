//! `mini explain`: what is in the page. `tests/browser` tests what the page does.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{FAULTY, FOREVER, Folder, HELLO, MISTYPED, assert_contains, items};

const LIST: &str = include_str!("../../programs/linked_list.mini");
const STALE_STACK: &str = include_str!("../../programs/stale_stack.mini");
const EVERY_COLLECTOR: &str = "--gc boehm --gc clr --gc fast --gc semispace";

fn page(source: &str, flags: &str) -> String {
    let folder = Folder::with(&[("a.mini", source)]);
    folder.mini(&format!("explain a.mini --html a.html {flags}")).exits(0);
    assert_eq!(folder.names(), ["a.html", "a.mini"]);
    folder.read("a.html")
}

/// Each collector's frames.
fn films(page: &str) -> Vec<Value> {
    let scripts = page.split(r#"<script type="application/json">"#).skip(1);
    scripts.map(|script| serde_json::from_str(script.split_once("</script>").unwrap().0).unwrap()).collect()
}

/// Whether anything in this list of any frame passes the test.
fn any(film: &Value, list: &str, test: impl Fn(&Value) -> bool) -> bool {
    items(film).iter().flat_map(|frame| items(&frame[list])).any(test)
}

/// The frames of one step, such as "marked".
fn steps<'a>(film: &'a Value, title: &str) -> Vec<&'a Value> {
    items(film).iter().filter(|frame| frame["title"] == title).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Each object's address, by its number.
fn addresses(frame: &Value) -> BTreeMap<u64, u64> {
    let number = |value: &Value| value.as_u64().unwrap();
    let address =
        |it: &Value| number(&frame["areas"][number(&it["area"]) as usize]["start"]) + number(&it["offset"]);
    items(&frame["objects"]).iter().map(|it| (number(&it["id"]), address(it))).collect()
}

/// How many objects a summary says are reached in this way.
fn summed(frame: &Value, reach: &str) -> u64 {
    let groups = frame["summary"]["groups"].as_array().into_iter().flatten();
    groups.filter(|group| group["reach"] == reach).map(|group| group["count"].as_u64().unwrap()).sum()
}

#[test]
fn the_films_show_what_sets_the_collectors_apart() {
    let films = films(&page(LIST, EVERY_COLLECTOR));
    let each =
        |list, test: &dyn Fn(&Value) -> bool| Vec::from_iter(films.iter().map(|film| any(film, list, test)));
    assert_eq!(each("buffers", &|_| true), [false, true, true, true]);
    assert_eq!(each("objects", &|object| object["dirty"] == "page"), [true, false, false, false]);
    assert_eq!(each("objects", &|object| object["dirty"] == "card"), [false, true, true, false]);
    assert_eq!(each("roots", &|root| root["name"] == "the static field `Program.latest`"), [true; 4]);
    assert_eq!(each("roots", &|root| root["name"] == "`head` in Program.Main"), [true; 4]);
    assert_eq!(each("calls", &|call| call["source"] == "GC.Collect();"), [true; 4]);
    assert_eq!(each("objects", &|object| object["held"]["field"] == "Node.Next"), [true; 4]);
    assert_eq!(each("objects", &|object| object["reach"] == "held_by_garbage")[..2], [true; 2]);
    assert!(any(&films[1], "areas", |area| area["name"] == "gen1"));
}

#[test]
fn each_caption_counts_what_its_picture_shows() {
    for (index, film) in films(&page(LIST, EVERY_COLLECTOR)).iter().enumerate() {
        let mut all_moved = 0;
        for pair in items(film).windows(2).filter(|pair| pair[1]["stage"] == "ended") {
            let (before, after, caption) =
                (addresses(&pair[0]), addresses(&pair[1]), text(&pair[1]["caption"]));
            let moved = after.iter().filter(|&(id, address)| before[id] != *address).count();
            assert!(caption.starts_with(&format!("{} object", before.len() - after.len())), "{caption}");
            assert_contains(
                caption,
                &if moved == 0 { "nothing moved".into() } else { format!("and {moved} moved") },
            );
            all_moved += moved;
        }
        assert_eq!(all_moved > 0, index > 0, "only boehm moves nothing");
    }
}

#[test]
fn a_step_has_the_words_of_its_own_kind_of_collection() {
    let films = films(&page(LIST, ""));
    for frame in films.iter().flat_map(|film| steps(film, "stopped")) {
        assert!(
            text(&frame["text"]).starts_with(&format!("A {} collection", text(&frame["kind"]))),
            "{frame}"
        );
    }
    let swept = steps(&films[0], "sweep begins")[0];
    let dead = items(&swept["objects"]).iter().filter(|object| object["reach"] == "garbage").count();
    assert_contains(text(&swept["caption"]), &format!("{dead} dead objects are not swept yet"));
    assert_contains(text(&steps(&films[1], "compacted")[0]["caption"]), "promoted from gen0 to gen1");
}

#[test]
fn a_collector_marks_exactly_what_the_film_finds_a_reason_for() {
    for film in films(&page(LIST, "--gc boehm --gc clr --gc fast")) {
        let marked = steps(&film, "marked");
        assert!(marked.len() >= 4);
        for object in marked.iter().flat_map(|frame| items(&frame["objects"])) {
            assert_eq!(
                object["marked"] == true || object["exempt"] == true,
                object["reach"] != "garbage",
                "{object}"
            );
        }
    }
}

#[test]
fn filming_does_not_put_the_heaps_own_address_among_the_guesses() {
    let source = "class Node { static Node latest; Node next; long value;
                  static void Main() { for (int i = 0; i < 600; i++) latest = new Node(); } }";
    let first = &films(&page(source, "--gc boehm"))[0][0]["objects"][0];
    assert_eq!([&first["area"], &first["offset"]], [0, 0]);
    assert_eq!(first["reach"], "garbage");
}

#[test]
fn a_stale_word_is_named_and_a_large_heap_is_summed_up() {
    let films = films(&page(STALE_STACK, "-- 20000"));
    let is_after_last_use =
        |frame: &&Value| frame["calls"][1]["source"] == r#"Collect("after its last use");"#;
    let [boehm, clr] =
        [0, 1].map(|side| steps(&films[side], "marked").into_iter().find(is_after_last_use).unwrap());
    assert!(
        summed(boehm, "stale") >= 20_000 && summed(clr, "garbage") >= 20_000 && summed(clr, "stale") == 0
    );
    let guilty = items(&boehm["roots"]).iter().find(|root| root["holds"] == 20_000).unwrap();
    assert_eq!(guilty["name"], "a stale copy of `list` in Game.PlayLevel");
}

#[test]
fn an_object_with_a_finalizer_outlasts_the_collection_that_finds_it_dead() {
    for film in films(&page(include_str!("../../programs/finalizers.mini"), EVERY_COLLECTOR)) {
        let ended = items(&film).iter().find(|frame| frame["stage"] == "ended").unwrap();
        assert_contains(text(&ended["caption"]), "kept for finalizers");
        let kept = items(&ended["objects"]).iter().filter(|object| object["reach"] == "finalizing");
        assert_eq!(
            BTreeSet::from_iter(kept.map(|object| text(&object["name"]))),
            ["Texture", "byte[]"].into()
        );
    }
}

#[test]
fn a_background_collection_is_drawn_from_its_first_pause_to_its_sweep() {
    // Old garbage, a large object that lives, and large ones that start the collection. Then time for it to end.
    let source = "var kept = new object[600_000]; kept[0] = new object[] { new object() };
                  GC.Collect(); GC.Collect(); kept[0] = null; kept[1] = new object();
                  while (GC.CollectionCount(2) < 6) { GC.KeepAlive(new byte[1 << 20]); Thread.Sleep(20); }
                  GC.KeepAlive(kept);";
    for film in films(&page(source, "--gc clr --gc fast")) {
        let first = steps(&film, "first pause")[0];
        let cycle = Vec::from_iter(items(&film).iter().filter(|it| it["collection"] == first["collection"]));
        assert!(cycle.iter().any(|frame| frame["title"] == "mark ends"));
        assert_eq!(cycle.last().unwrap()["title"], "swept in the background");
        let counts = |frame: &Value, reach: &str| {
            items(&frame["objects"])
                .iter()
                .filter(|it| it["name"] == "object[]" && it["reach"] == reach)
                .count()
        };
        assert!(cycle.iter().all(|frame| counts(frame, "live") == 1));
        assert_eq!([counts(first, "garbage"), counts(cycle.last().unwrap(), "garbage")], [1, 0]);
    }
}

#[test]
fn the_free_cells_of_a_threads_own_list_are_drawn_as_its_buffer() {
    let has_buffer = films(&page(LIST, "--gc boehm --gc boehm:thread-local=on"));
    assert_eq!(Vec::from_iter(has_buffer.iter().map(|film| any(film, "buffers", |_| true))), [false, true]);
}

#[test]
fn the_programs_first_and_last_collections_are_filmed_however_many_come_between() {
    let source = "GC.Collect();
                  for (int i = 0; i < 50; i++) { GC.KeepAlive(new byte[40_000]); GC.Collect(); }
                  GC.Collect(); // last";
    for film in films(&page(source, "--gc boehm --gc clr:gen0=16K")) {
        assert!(any(&film, "calls", |call| call["place"] == "line 1"));
        assert!(any(&film, "calls", |call| call["source"] == "GC.Collect(); // last"));
    }
}

#[test]
fn threads_that_are_stopped_anywhere_can_be_filmed() {
    for film in
        films(&page(include_str!("../../programs/allocate.mini"), &format!("{EVERY_COLLECTOR} -- 3 100000")))
    {
        assert!(any(&film, "roots", |root| text(&root["name"]).starts_with("`live` in")));
    }
}

#[test]
fn a_program_that_allocates_little_still_has_a_film() {
    let source = "for (int i = 0; i < 300; i++) GC.KeepAlive(new object());";
    assert_eq!(films(&page(source, EVERY_COLLECTOR)).len(), 4);
}

#[test]
fn a_setting_that_is_given_replaces_the_tiny_one() {
    assert_contains(&page(LIST, "--gc clr:gen0=8K"), "--gc clr:quantum=1K,gen0=8K");
}

#[test]
fn two_settings_of_one_collector_are_told_apart() {
    let page = page(HELLO, "--gc clr --gc clr:gen0=8K");
    assert!(page.contains("<h3>clr</h3>") && page.contains("<h3>clr:gen0=8K</h3>"));
}

#[test]
fn a_fault_is_told_on_the_terminal_too_whatever_the_file_is_called() {
    let finished = Folder::with(&[("-", FAULTY)]).mini("explain ./- --gc clr --html a.html").exits(0);
    finished.tells("note: clr: The run ended").tells("NullReferenceException");
}

#[test]
fn types_have_the_names_that_a_programmer_writes() {
    let page = page("var list = new List<int> { 1 }; GC.Collect(); GC.KeepAlive(list);", "--gc clr");
    assert!(any(&films(&page)[0], "objects", |object| object["name"] == "List<int>"));
    assert!(!page.contains("System.Int32"));
}

#[test]
fn a_run_that_cannot_be_shown_whole_says_why() {
    assert_contains(&page(HELLO, ""), "The program ended before any collection");
    assert_contains(&page(FAULTY, ""), "NullReferenceException");
    assert_contains(&page(FOREVER, "--gc clr --timeout 200ms"), "The run was stopped after 200ms");
    let endless = page("while (true) GC.KeepAlive(new object());", "--gc boehm --timeout 1s");
    assert!(endless.contains("The run was stopped after 1s") && films(&endless).len() == 1);
    let huge = "var all = new byte[200_000_000]; GC.Collect(); GC.KeepAlive(all);";
    assert_contains(&page(huge, "--gc clr"), "the heap is too large");
}

#[test]
fn a_large_program_and_a_growing_heap_stay_under_ten_megabytes() {
    let comments = "// <<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\n".repeat(20_000);
    let stores = "head = new Node { Next = head }; head.Next.Next.Other = head;\n".repeat(300);
    let source = format!(
        "var head = new Node {{ Next = new Node() }};\n{stores}{comments}\
         for (int i = 0; i < 5000; i++) head = new Node {{ Next = head }};\nclass Node {{ public Node Next, Other; }}"
    );
    let page = page(&source, "--timeout 100s");
    assert!(page.len() < 10_000_000, "{} bytes", page.len());
    for notice in ["The rest of the source is cut", "The rest is cut"] {
        assert!(page.contains(notice), "no `{notice}`");
    }
    assert_eq!(films(&page).len(), 2);
}

#[test]
fn the_program_gets_its_arguments() {
    let source = r#"throw new Exception(string.Join("+", args));"#;
    assert_contains(&page(source, "--gc clr -- one --two"), "one+--two");
}

#[test]
fn a_compile_error_writes_no_page() {
    let folder = Folder::with(&[("a.mini", MISTYPED)]);
    folder.mini("explain a.mini --html a.html").exits(65).tells("a.mini:2");
    folder.mini("explain a.mini").exits(2).tells("--html");
    assert_eq!(folder.names(), ["a.mini"]);
}

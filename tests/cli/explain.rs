//! `mini explain`: what is in the page. `tests/browser` tests what the page does.

use serde_json::Value;

use crate::{FAULTY, FOREVER, Folder, HELLO, MISTYPED, assert_contains, items};

const LIST: &str = include_str!("../../programs/linked_list.mini");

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

#[test]
fn the_films_show_what_sets_the_collectors_apart() {
    let films = films(&page(LIST, "--gc boehm --gc clr --gc semispace"));
    let each =
        |list, test: &dyn Fn(&Value) -> bool| Vec::from_iter(films.iter().map(|film| any(film, list, test)));
    assert_eq!(each("objects", &|object| object["from"].is_number()), [false, true, true]);
    assert_eq!(each("roots", &|root| root["guess"] == true), [true, false, false]);
    assert_eq!(each("patches", &|patch| patch["kind"] == "buffer"), [false, true, true]);
    assert_eq!(each("patches", &|patch| patch["kind"] == "dirty"), [true, true, false]);
    assert_eq!(each("roots", &|root| root["name"] == "the static field `Program.latest`"), [true; 3]);
    assert_eq!(each("objects", &|object| object["held"]["field"] == "Node.Next"), [true; 3]);
    assert!(any(&films[0], "patches", |patch| patch["kind"] == "free"));
    assert!(any(&films[0], "objects", |object| object["marked"] == true));
    assert!(any(&films[1], "areas", |area| area["name"] == "gen1"));
}

#[test]
fn a_copying_collection_keeps_exactly_what_the_film_calls_reachable() {
    let films = films(&page(LIST, "--gc semispace"));
    let ids = |frame: &Value, keep: fn(&Value) -> bool| {
        let mut ids: Vec<_> =
            items(&frame["objects"]).iter().filter(|it| keep(it)).map(|it| it["id"].as_u64()).collect();
        ids.sort();
        ids
    };
    assert!(items(&films[0]).len() >= 4);
    for steps in items(&films[0]).chunks(2) {
        assert_eq!(ids(&steps[0], |object| !object["held"].is_null()), ids(&steps[1], |_| true));
    }
}

#[test]
fn filming_does_not_put_the_heaps_own_address_among_the_guesses() {
    let source = "class Node { static Node latest; Node next; long value;
                  static void Main() { for (int i = 0; i < 600; i++) latest = new Node(); } }";
    let frame = &films(&page(source, "--gc boehm"))[0][0];
    assert_eq!(frame["objects"][0]["start"], frame["areas"][0]["start"]);
    assert!(frame["objects"][0]["held"].is_null(), "{}", frame["roots"]);
}

#[test]
fn a_setting_that_is_given_replaces_the_tiny_one() {
    assert_contains(&page(HELLO, "--gc clr:gen0=8K"), "--gc clr:quantum=1K,background=off,gen0=8K");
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
    assert_contains(&page("while (true) GC.KeepAlive(new object());", ""), "cut at collection 41");
    let huge = "var all = new object[100000]; Array.Fill(all, all); GC.Collect(); GC.KeepAlive(all);";
    assert_contains(&page(huge, ""), "the heap is too large to draw");
}

#[test]
fn a_large_program_and_a_growing_heap_stay_under_ten_megabytes() {
    let comments = "// <<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\n".repeat(20_000);
    let stores = "head = new Node { Next = head }; head.Next.Next.Other = head;\n".repeat(300);
    let source = format!(
        "var head = new Node {{ Next = new Node() }};\n{stores}{comments}\
         while (true) head = new Node {{ Next = head }};\nclass Node {{ public Node Next, Other; }}"
    );
    let page = page(&source, "--timeout 100s");
    assert!(page.len() < 10_000_000, "{} bytes", page.len());
    for notice in ["The rest of the source is cut", "The rest is cut", "the page would grow too large"] {
        assert!(page.contains(notice), "no `{notice}`");
    }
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

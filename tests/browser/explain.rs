//! The explorer's code view, used as a teacher would use it.

use serde_json::json;

use crate::open;
use crate::page::Page;

pub fn list() -> Page {
    open("list.mini", include_str!("../../programs/linked_list.mini"), &["explain", "list.mini"])
}

pub fn press(page: &mut Page, selector: &str, key: &str, code: u32) {
    page.eval(&format!("document.querySelector({}).focus()", json!(selector)));
    for kind in ["rawKeyDown", "keyUp"] {
        page.call(
            "Input.dispatchKeyEvent",
            json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code }),
        );
    }
}

/// The text that a reader can see in the elements that match.
pub fn visible(page: &mut Page, selector: &str) -> String {
    let shown =
        format!("[...document.querySelectorAll({})].filter(e => e.checkVisibility())", json!(selector));
    page.eval(&format!("{shown}.map(e => e.innerText).join('\\n')")).as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs Chromium"]
fn choosing_a_line_shows_what_it_became_under_each_collector() {
    let mut page = list();
    page.assert_publishable();
    assert!(visible(&mut page, "#source [aria-selected]").contains("tail.Next = new Node"));
    let [boehm, clr] = [2, 3].map(|column| visible(&mut page, &format!(".side:nth-child({column}) .pane")));
    assert!(
        boehm.contains("allocation call") && boehm.contains("behind a lock") && !boehm.contains("stack map")
    );
    assert!(
        clr.contains("allocation fast path") && clr.contains("no lock") && clr.contains("stack map"),
        "{clr}"
    );

    press(&mut page, "#source", "End", 35);
    assert!(visible(&mut page, "#source [aria-selected]").contains("WriteLine"));
    assert!(!visible(&mut page, ".side .pane").contains("write barrier"));

    press(&mut page, "[name=form]:checked", "ArrowLeft", 37);
    assert_eq!(page.eval("document.querySelector('.side .pane:not([hidden])').dataset.form"), "CLIF");

    page.navigate("history.back()");
    assert_eq!(page.eval("document.querySelector('[name=form]:checked').value"), "Assembly");
    assert_eq!(page.eval("document.querySelector('.side .pane:not([hidden])').dataset.form"), "Assembly");
}

#[test]
#[ignore = "needs Chromium"]
fn the_programs_text_stays_text() {
    let markup = "</script><img src=x onerror=alert(1)><!--";
    let source = format!(
        "var kept = new List<string> {{ \"{markup}\" }};\nGC.Collect();\nthrow new Exception(kept[0]);"
    );
    let mut page = open("<img src=x>.mini", &source, &["explain", "<img src=x>.mini"]);
    page.assert_publishable();
    assert_eq!(page.texts("img"), [""; 0]);
    assert!(page.texts("#source")[0].contains(markup) && page.texts(".film .notice")[0].contains(markup));
    assert!(!page.texts(".heap .tile").is_empty());
}

//! The explorer's heap view, used as a student would use it.

use serde_json::json;

use crate::explain::{list, press, visible};
use crate::open;
use crate::page::Page;

/// A phone, and a projector.
const SCREENS: [(u32, u32); 2] = [(390, 844), (1280, 720)];

fn click(page: &mut Page, selector: &str) {
    page.eval(&format!("document.querySelector({}).click()", json!(selector)));
}

fn go_to(page: &mut Page, state: &str) {
    page.navigate(&format!("location.hash = {}", json!(state)));
}

/// What the menu and the slider of a film say.
fn controls(page: &mut Page, film: &str) -> (String, String) {
    let mut value = |control| page.eval(&format!("document.querySelector('{film} {control}').value"));
    (value("select").as_str().unwrap().to_owned(), value("input").as_str().unwrap().to_owned())
}

/// Whether an element that matches is in the window, with its middle neither clipped nor covered.
fn is_on_screen(page: &mut Page, selector: &str) -> bool {
    let test = "element => {
        const { left, top, width, height, bottom } = element.getBoundingClientRect();
        const found = document.elementFromPoint(left + width / 2, top + height / 2);
        return top >= 0 && bottom <= innerHeight && element.contains(found);
    }";
    page.eval(&format!("[...document.querySelectorAll({})].some({test})", json!(selector))) == true
}

#[test]
#[ignore = "needs Chromium"]
fn every_object_says_why_it_moved_stayed_or_died() {
    let mut page = list();
    let ask_all = |film| {
        format!(
            "[...document.querySelectorAll('{film} [role=option]')].map(tile => {{
                 history.pushState = () => {{}};
                 tile.click();
                 return document.querySelector('{film} .answer').textContent;
             }})"
        )
    };
    let films = [
        (
            "#film1",
            ["stayed. This collector never moves", "found dead. Its block is not swept", "its dirty page"],
        ),
        ("#film2", ["moved. Survivors are packed", "promoted from gen0 to gen1", "its dirty card"]),
    ];
    for (film, sentences) in films {
        let mut answers = Vec::new();
        for step in (3..=page.texts(&format!("{film} option")).len()).step_by(3) {
            go_to(&mut page, &format!("{}={step}", film.replace("#film", "step")));
            answers.extend(serde_json::from_value::<Vec<String>>(page.eval(&ask_all(film))).unwrap());
        }
        for answer in &answers {
            let has = |phrases: &[&str]| phrases.iter().any(|phrase| answer.contains(phrase));
            assert!(has(&[": moved. ", ": stayed. ", ": freed. ", ": found dead. "]), "{answer}");
            assert!(
                has(&["It is reachable: ", "It is garbage", "Only a stale word leads to it"]),
                "{answer}"
            );
        }
        for sentence in sentences.into_iter().chain([": freed.", "head in Program.Main", "older garbage"]) {
            assert!(answers.iter().any(|answer| answer.contains(sentence)), "{film} never says `{sentence}`");
        }
    }
    page.assert_publishable();
}

#[test]
#[ignore = "needs Chromium"]
fn the_address_holds_the_state() {
    let mut page = list();
    let (menu, slider) = controls(&mut page, "#film2");
    assert!(menu.starts_with("Step 1 of ") && slider == "1", "{menu}");

    (0..2).for_each(|_| click(&mut page, "#film2 [data-by='1']"));
    click(&mut page, "#film2 .moved");
    assert_eq!(page.eval("location.hash"), "#view=film2&step2=3&object2=10");
    (0..2).for_each(|_| page.navigate("history.back()"));
    let (menu, slider) = controls(&mut page, "#film2");
    assert!(menu.starts_with("Step 2 of ") && slider == "2", "{menu}");
    assert!(page.texts("#film2 :is(.moved, [aria-selected])").is_empty());

    go_to(&mut page, "step1=999&step2=x&object1=-4&object2=99999&line=0&form=none");
    assert_eq!(controls(&mut page, "#film1").1, page.texts("#film1 option").len().to_string());
    assert_eq!(controls(&mut page, "#film2").1, "1");
    page.assert_publishable();
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_shows_the_controls_the_object_and_the_answer_together_at_a_usable_size() {
    let mut page = list();
    for (width, height) in SCREENS {
        page.set_screen(width, height);
        for (film, object) in [(1, 163), (2, 118)] {
            go_to(&mut page, &format!("view=film{film}&step{film}=3&object{film}={object}"));
            for part in ["[data-by]", "select", "[aria-selected]", ".answer"] {
                assert!(is_on_screen(&mut page, &format!("#film{film} {part}")), "{part} at {width}");
            }
        }
        let mut least = |measure| {
            let tiles = "[...document.querySelectorAll('.heap [role=option]')]";
            page.eval(&format!("Math.min(...{tiles}.map(tile => {measure}))")).as_f64().unwrap()
        };
        assert!(least("Math.min(tile.offsetWidth, tile.offsetHeight)") >= 24.0);
        assert!(least("parseFloat(getComputedStyle(tile).fontSize)") >= 12.0);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_arrow_keys_move_between_rows_and_a_long_path_expands() {
    let mut page = list();
    let corner = |page: &mut Page| -> [i64; 2] {
        let script =
            "(tile => [tile.offsetLeft, tile.offsetTop])(document.querySelector('#film2 [aria-selected]'))";
        serde_json::from_value(page.eval(script)).unwrap()
    };
    go_to(&mut page, "object2=3");
    let above = corner(&mut page);
    press(&mut page, "#film2 .heap", "ArrowDown", 40);
    let below = corner(&mut page);
    assert!(below[0] == above[0] && below[1] > above[1]);
    press(&mut page, "#film2 .heap", "ArrowUp", 38);
    press(&mut page, "#film2 .heap", "ArrowRight", 39);
    assert_eq!(page.texts("#film2 [aria-selected]"), ["4"]);

    go_to(&mut page, "object2=64");
    assert!(!visible(&mut page, "#film2 .answer").contains("Node 28"));
    click(&mut page, "#film2 [data-expand]");
    assert!(visible(&mut page, "#film2 .answer").contains("Node 28"));
}

#[test]
#[ignore = "needs Chromium"]
fn two_clicks_lead_to_the_stale_word() {
    let mut page =
        open("a.mini", include_str!("../../programs/stale_stack.mini"), &["explain", "a.mini", "20000"]);
    for (width, height) in SCREENS {
        page.set_screen(width, height);
        go_to(&mut page, "view=heap");
        go_to(&mut page, "view=film1");
        click(&mut page, "#film1 .sights button");
        assert!(visible(&mut page, "#film1 .cause").contains("after its last use"));
        assert!(is_on_screen(&mut page, "#film1 .roots .stale"));
        click(&mut page, "#film1 .roots button");
        let answer = visible(&mut page, "#film1 .answer");
        assert!(answer.contains("a stale copy of list in Game.PlayLevel"), "{answer}");
        assert!(is_on_screen(&mut page, "#film1 .answer mark"));
    }
    page.assert_publishable();
}

//! The pages of `compare`, `profile` and `study`.

use crate::open;
use crate::page::Page;

/// Markup in every place where a user's text reaches a page: the file's name, a thread's, and a source line.
const NAME: &str = "<img src=x onerror=alert(1)>&amp;.mini";
const THREAD: &str = "</text></svg><script>alert(2)</script>";
const GUILTY_LINE: &str =
    "        for (int n = 0; n < 400_000; n++) live[n & 63] = new long[2]; // </code><b>bold</b>";

fn program() -> String {
    format!(
        r#"var workers = new Thread[args.Length > 0 ? int.Parse(args[0]) : 2];
for (int i = 0; i < workers.Length; i++)
{{
    workers[i] = new Thread(() =>
    {{
        var live = new long[64][];
{GUILTY_LINE}
    }}) {{ Name = "{THREAD}" }};
    workers[i].Start();
}}
foreach (Thread worker in workers) worker.Join();
"#
    )
}

fn assert_text_stayed_text(page: &mut Page) {
    assert!(page.texts("h1")[0].ends_with(NAME));
    assert_eq!(page.texts("img, script, b"), [""; 0]);
}

/// On a phone as on a desk, every chart is in view whole, and every label lies inside its chart.
fn assert_no_label_is_cut_off(page: &mut Page) {
    let scrolling = "[...document.querySelectorAll('figure .scroll')].filter(it => it.scrollWidth > it.clientWidth).length";
    let cut_off = "[...document.querySelectorAll('svg text')].filter(label => {
        const inner = label.getBoundingClientRect(), outer = label.closest('svg').getBoundingClientRect();
        return inner.width > 0 && (inner.left < outer.left - 1 || inner.right > outer.right + 1);
    }).map(label => label.textContent)";
    for width in [360, 1280] {
        page.resize(width);
        assert_eq!(page.eval(scrolling), 0, "at {width} pixels");
        assert_eq!(page.eval(cut_off), serde_json::json!([]), "at {width} pixels");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_comparison_has_all_its_charts() {
    let arguments =
        ["compare", NAME, "--threads=1,2", "--work=per-thread", "--runs=4", "--gc=boehm", "--gc=clr:gen0=1M"];
    let mut page = open(NAME, &program(), &arguments);
    page.assert_publishable();
    assert_text_stayed_text(&mut page);
    assert_no_label_is_cut_off(&mut page);

    let charted = ["Time", "Where the time goes", "Pauses", "Heap", "Timeline"];
    let mut headings = page.texts("section:has(svg) h2");
    // Only a gap that is clear gets a waterfall, and that depends on the timings.
    headings.retain(|heading| !heading.starts_with("Why "));
    assert_eq!(headings.iter().map(|text| text.split(',').next().unwrap()).collect::<Vec<_>>(), charted);
    assert!(page.texts("section:last-child svg text").iter().any(|label| label.trim() == THREAD));
    assert!(page.texts("header dd").iter().any(|fact| fact.contains("gen0=1M")));
}

#[test]
#[ignore = "needs Chromium"]
fn a_profile_tints_the_guilty_line() {
    let mut page = open(NAME, &program(), &["profile", NAME]);
    page.assert_publishable();
    assert_text_stayed_text(&mut page);
    assert_no_label_is_cut_off(&mut page);

    assert_eq!(page.texts(".listing code"), program().lines().collect::<Vec<_>>());
    assert_eq!(page.texts(".listing tr[style='--heat: 1.000'] code"), [GUILTY_LINE]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_study_gives_each_claim_a_verdict() {
    let mut page = open("unused.mini", "", &["study", "--quick", "--runs=4"]);
    page.assert_publishable();
    assert_no_label_is_cut_off(&mut page);

    assert!(page.texts("section:last-child svg text").iter().any(|label| label.contains("worker")));
    let verdicts = page.texts("article .badge");
    let is_verdict = |text: &String| {
        text.ends_with("reproduced") || text == "too noisy to tell" || text.starts_with("cannot be seen")
    };
    assert!(verdicts.len() >= 10 && verdicts.iter().all(is_verdict), "{verdicts:?}");
}

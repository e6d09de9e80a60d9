//! Opens the pages that `mini` writes in a real browser.
//!
//! `cargo test` must not need one, so every test here is `#[ignore]`d. To run them, put `chromium` on
//! PATH or name a Chromium in `MINI_BROWSER`, then: `cargo test --test browser -- --ignored`.

mod explain;
mod heap_view;
mod page;
mod reports;
#[path = "../support/mod.rs"]
mod support;

use std::fs;

use page::Page;
use support::{finish, mini};

/// Saves `source` as `name`, runs `mini ARGUMENTS --html OUT` beside it, and opens the page.
fn open(name: &str, source: &str, arguments: &[&str]) -> Page {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), source).unwrap();
    let finished = finish(mini(arguments.iter().copied()).args(["--html", "page.html"]).current_dir(&folder));
    assert_eq!(finished.status, Some(0), "{}{}", finished.stdout, finished.stderr);
    Page::open(&folder.path().join("page.html"))
}

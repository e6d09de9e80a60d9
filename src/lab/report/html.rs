//! A report as one web page that needs no network and no script.

use askama::Template;

use super::{Block, Report, Tone};

#[derive(Template)]
#[template(path = "lab/report/page.html")]
struct Page<'a> {
    report: &'a Report,
}

impl Report {
    pub fn html(&self) -> String {
        Page { report: self }.to_string()
    }
}

impl Tone {
    fn class(&self) -> &'static str {
        match self {
            Tone::Good => "good",
            Tone::Bad => "bad",
            Tone::Neutral => "neutral",
        }
    }
}

//! A report is built once, as plain data, and then written for a terminal, as Markdown or as a web page.
//!
//! Its strings are always text, never markup, and may come from the user: each format escapes them.

pub mod chart;
pub mod flame;
mod html;
mod markdown;
mod terminal;

use crate::events::table::Table;
use chart::Svg;

pub struct Report {
    pub title: String,
    /// What was run, how and where, as labels and values.
    pub facts: Vec<(&'static str, String)>,
    /// The answers, each in a sentence or two.
    pub findings: Vec<String>,
    /// Reasons to doubt the answers.
    pub warnings: Vec<String>,
    pub sections: Vec<Section>,
}

pub struct Section {
    heading: String,
    blocks: Vec<Block>,
}

impl Section {
    pub fn new(heading: impl Into<String>, blocks: impl IntoIterator<Item = Block>) -> Section {
        Section { heading: heading.into(), blocks: blocks.into_iter().collect() }
    }

    /// Whether a format with no pictures has anything to show.
    fn has_text(&self) -> bool {
        let is_picture = |block: &Block| matches!(block, Block::Chart { .. } | Block::Listing { .. });
        let only_explains_pictures =
            |block: &Block| matches!(block, Block::Note(_)) && self.blocks.iter().any(is_picture);
        self.blocks.iter().any(|block| !is_picture(block) && !only_explains_pictures(block))
    }
}

pub enum Block {
    /// How to read what is above it.
    Note(String),
    Table(Table),
    Items(Vec<Item>),
    /// Only a web page shows it.
    Chart {
        svg: Svg,
        caption: String,
    },
    /// Only a web page shows it.
    Listing {
        file: String,
        lines: Vec<ListingLine>,
    },
}

/// A statement with labelled details, for text too long to sit in a table.
pub struct Item {
    pub tone: Tone,
    pub badge: String,
    pub title: String,
    /// Whether the title is a line of a program.
    pub is_code: bool,
    pub details: Vec<(&'static str, String)>,
}

#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    Neutral,
}

/// A line of source, tinted by its share of some cost.
pub struct ListingLine {
    pub text: String,
    pub cost: String,
    /// From 0 to 1.
    pub heat: f64,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::events::table::Column;

    const HOSTILE: &str = "<script>a|b*\u{1b}[2J";

    fn report() -> Report {
        let text = || HOSTILE.to_owned();
        let columns = [Column::Text("name"), Column::Text("unused"), Column::Figure("size")];
        let line = chart::Line { name: text(), points: vec![(0.0, 1.0), (1.0, 2.0)] };
        let blocks = [
            Block::Note(text()),
            Block::Table(Table::new(columns, [[text(), String::new(), "7".to_owned()]])),
            Block::Items(vec![Item {
                tone: Tone::Bad,
                badge: text(),
                title: text(),
                is_code: true,
                details: vec![("a", text())],
            }]),
            Block::Chart { svg: chart::lines(chart::Axis::Linear("x"), "y", &[line]), caption: text() },
            Block::Listing {
                file: text(),
                lines: vec![ListingLine { text: text(), cost: text(), heat: 0.5 }],
            },
        ];
        Report {
            title: text(),
            facts: vec![("Program", text())],
            findings: vec![text()],
            warnings: vec![text()],
            sections: vec![Section::new(text(), blocks)],
        }
    }

    #[test]
    fn text_stays_text_in_every_format() {
        let (page, markdown, terminal) = (report().html(), report().markdown(), report().terminal());
        assert!(!page.contains("<script") && page.contains("a|b*"));
        assert!(markdown.contains(r"| \<script\>a\|b\*") && !markdown.contains(" <script"));
        assert!(terminal.contains("<script>a|b*") && !terminal.contains("\u{1b}[2J"));
    }

    #[test]
    fn an_empty_column_is_left_out() {
        assert!(report().markdown().contains("| name | size |\n|:--|--:|\n"));
    }
}

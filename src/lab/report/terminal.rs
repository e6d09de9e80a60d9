//! A report for a terminal. The answer comes last, where the eye lands when the command ends.

use clap::builder::styling::{AnsiColor, Style};

use super::{Block, Item, Report, Tone};
use crate::events::table::printable;

const WIDTH: usize = 100;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const WARNING: Style = AnsiColor::Yellow.on_default();

impl Report {
    /// The text has ANSI styles, which `anstream` strips where they are not wanted.
    pub fn terminal(&self) -> String {
        let mut text = paragraph(BOLD, "", &self.title);
        text.extend(self.facts.iter().map(|(label, value)| paragraph(DIM, &format!("{label}: "), value)));
        for section in self.sections.iter().filter(|section| section.has_text()) {
            text += "\n";
            text += &paragraph(BOLD, "", &section.heading);
            text.extend(section.blocks.iter().map(|block| match block {
                Block::Note(note) => paragraph(DIM, " ", note),
                Block::Table(table) => table.to_string(),
                Block::Items(items) => items.iter().map(item).collect(),
                Block::Chart { .. } | Block::Listing { .. } => String::new(),
            }));
        }
        text += "\n";
        text.extend(self.warnings.iter().map(|warning| paragraph(WARNING, "warning: ", warning)));
        text.extend(self.findings.iter().map(|finding| paragraph(BOLD, "", finding)));
        text
    }
}

fn item(item: &Item) -> String {
    let colour = match item.tone {
        Tone::Good => AnsiColor::Green,
        Tone::Bad => AnsiColor::Red,
        Tone::Neutral => AnsiColor::Cyan,
    };
    let (style, badge, title) = (colour.on_default().bold(), printable(&item.badge), printable(&item.title));
    let mut text = format!(" {style}[{badge}]{style:#} {title}\n");
    let details = item.details.iter();
    let width = details.clone().map(|(label, _)| label.len()).fold(8, usize::max);
    text.extend(
        details.map(|(label, value)| paragraph(Style::new(), &format!("   {label:<width$} "), value)),
    );
    text
}

/// Wraps `text`, with its later lines indented to clear `prefix`.
fn paragraph(style: Style, prefix: &str, text: &str) -> String {
    let indent = " ".repeat(prefix.len());
    let options = textwrap::Options::new(WIDTH).initial_indent(prefix).subsequent_indent(&indent);
    let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    format!("{style}{}{style:#}\n", textwrap::fill(&printable(text), options))
}

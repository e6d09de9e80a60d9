//! Writes the text of a dump: headings, quoted source lines, and trees as indented outlines.

use std::fmt::{Display, Write};

use anstream::adapter::strip_str;
use clap::builder::styling::{AnsiColor, Style};

use crate::events::table::printable;
use crate::syntax::{Origin, Sources, Span};

const HEADING: Style = Style::new().bold().underline();
const SOURCE: Style = AnsiColor::Green.on_default().bold();
pub const LABEL: Style = AnsiColor::Cyan.on_default();
pub const NOTE: Style = Style::new().dimmed();

/// Past this depth a line gives its depth as a number, so that the text grows only as fast as the tree.
const DEEPEST_INDENT: usize = 40;
/// A longer source line is cut, because it may be quoted many times.
const LONGEST_QUOTE: usize = 120;

#[derive(Default)]
pub struct Outline {
    text: String,
    depth: usize,
    /// The start of the source line that was quoted last.
    quoted: Option<Span>,
}

impl Outline {
    pub fn finish(self) -> String {
        self.text
    }

    /// `text` must have been made [`printable`], if any of it is the program's.
    pub fn line(&mut self, text: impl Display) {
        writeln!(self.text, "{text}").expect("a string takes any text");
    }

    pub fn heading(&mut self, text: &str) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        self.line(format_args!("{gap}{HEADING}{}{HEADING:#}", printable(text)));
        self.quoted = None;
    }

    /// `place` is the number of the line, perhaps with its file.
    pub fn quote(&mut self, place: impl Display, source: &str, remark: &str) {
        let source = source.trim();
        let cut = source.char_indices().nth(LONGEST_QUOTE);
        let shown = printable(&cut.map_or(source.into(), |(end, _)| format!("{}…", &source[..end])));
        self.line(format_args!("{SOURCE}{place:>4}  {shown}{SOURCE:#}{}", remark_after(remark)));
    }

    /// Quotes the line on which `span` starts, unless that was the last to be quoted.
    pub fn quote_start_of(&mut self, sources: &Sources, span: Span) {
        let file = sources.file(span.file);
        let number = sources.line(span);
        let start = file.line_start(number) as u32;
        let line = Some(Span { start, end: start, ..span });
        if std::mem::replace(&mut self.quoted, line) != line {
            // The program's files come after the library's.
            let has_several_files =
                sources.files().iter().nth_back(1).is_some_and(|it| it.origin() == Origin::User);
            self.quote(place(file.name(), number, has_several_files), file.line_text(number), "");
        }
    }

    /// A node of a tree, and then whatever `children` writes, one level deeper.
    pub fn node(&mut self, text: &str, remark: &str, children: impl FnOnce(&mut Outline)) {
        let guides = "│ ".repeat(self.depth.min(DEEPEST_INDENT));
        let depth = if self.depth > DEEPEST_INDENT { format!("({}) ", self.depth) } else { String::new() };
        self.line(format_args!(
            "      {NOTE}{guides}{depth}{NOTE:#}{}{}",
            printable(text),
            remark_after(remark)
        ));
        self.depth += 1;
        children(self);
        self.depth -= 1;
    }

    pub fn leaf(&mut self, text: &str) {
        self.node(text, "", |_| {});
    }

    /// `text`, which may be styled, with a note in a column of its own.
    pub fn noted(&mut self, text: &str, column: usize, note: Option<&str>) {
        let Some(note) = note else { return self.line(text) };
        let width: usize = strip_str(text).map(|piece| piece.chars().count()).sum();
        let gap = column.saturating_sub(width);
        self.line(format_args!("{text}{:gap$}  {NOTE}; {}{NOTE:#}", "", printable(note)));
    }
}

/// A line of a program that has several files is given with its file.
pub fn place(file: &str, line: u32, has_several_files: bool) -> String {
    if has_several_files { format!("{}:{line}", printable(file)) } else { line.to_string() }
}

fn remark_after(remark: &str) -> String {
    if remark.is_empty() { String::new() } else { format!("  {NOTE}{}{NOTE:#}", printable(remark)) }
}

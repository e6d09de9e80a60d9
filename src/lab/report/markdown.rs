//! A report as GitHub-flavoured Markdown, to paste into a pull request or a wiki.

use super::{Block, Item, Report, Table};

impl Report {
    pub fn markdown(&self) -> String {
        let mut parts = vec![format!("# {}", escape(&self.title))];
        parts.extend(self.findings.iter().map(|finding| format!("**{}**", escape(finding))));
        parts.extend(self.warnings.iter().map(|warning| format!("> Warning: {}", escape(warning))));
        parts.push(labelled_list("", &self.facts));
        for section in self.sections.iter().filter(|section| section.has_text()) {
            parts.push(format!("## {}", escape(&section.heading)));
            parts.extend(section.blocks.iter().filter_map(|block| match block {
                Block::Note(note) => Some(escape(note)),
                Block::Table(table) => Some(grid(table)),
                Block::Items(items) => Some(join_lines(items.iter().map(item))),
                Block::Chart { .. } | Block::Listing { .. } => None,
            }));
        }
        parts.join("\n\n") + "\n"
    }
}

fn item(item: &Item) -> String {
    format!("- **{}**: {}\n{}", escape(&item.badge), escape(&item.title), labelled_list("  ", &item.details))
}

fn labelled_list(indent: &str, entries: &[(&str, String)]) -> String {
    join_lines(entries.iter().map(|(label, value)| format!("{indent}- {label}: {}", escape(value))))
}

fn grid(table: &Table) -> String {
    let row = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let headings = row(table.columns.iter().map(|column| column.heading().to_owned()).collect());
    let rule: String =
        table.columns.iter().map(|column| if column.is_figure() { "--:|" } else { ":--|" }).collect();
    let rows = table.rows.iter().map(|cells| row(cells.iter().map(|cell| escape(cell)).collect()));
    format!("{headings}\n|{rule}\n{}", join_lines(rows))
}

fn join_lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if r"\`*_[]<>|&~#$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}

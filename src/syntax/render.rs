//! Shows diagnostics: to people, with the source line and a caret, and to tools, as plain records.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use super::{Diagnostic, Sources, Span};

/// Nobody reads further than this, and the first errors would scroll out of sight.
const MAX_RENDERED: usize = 100;

/// A diagnostic as `mini check --format json` prints it.
#[derive(Debug, Serialize)]
pub struct DiagnosticRecord {
    pub severity: &'static str,
    pub message: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub hint: Option<String>,
}

/// The diagnostics in source order, as data.
pub fn records(sources: &Sources, diagnostics: &[Diagnostic]) -> Vec<DiagnosticRecord> {
    let record = |diagnostic: &Diagnostic| {
        let position = sources.position(diagnostic.span);
        DiagnosticRecord {
            severity: "error",
            message: diagnostic.message.clone(),
            file: sources.file(diagnostic.span.file).name().to_string(),
            line: position.line,
            column: position.column,
            hint: diagnostic.hint.clone(),
        }
    };
    in_source_order(diagnostics).into_iter().map(record).collect()
}

/// The diagnostics in source order, as text with ANSI colours. `anstream` strips those off a terminal.
pub fn render(sources: &Sources, diagnostics: &[Diagnostic]) -> String {
    let renderer = Renderer::styled();
    let mut text = String::new();
    for diagnostic in in_source_order(diagnostics).into_iter().take(MAX_RENDERED) {
        text += &renderer.render(&groups(sources, diagnostic));
        text += "\n\n";
    }
    if diagnostics.len() > MAX_RENDERED {
        text += &format!("{} more errors are not shown\n", diagnostics.len() - MAX_RENDERED);
    }
    text
}

fn in_source_order(diagnostics: &[Diagnostic]) -> Vec<&Diagnostic> {
    let mut sorted: Vec<_> = diagnostics.iter().collect();
    sorted.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
    sorted
}

fn groups<'a>(sources: &'a Sources, diagnostic: &'a Diagnostic) -> Vec<Group<'a>> {
    let error = Level::ERROR
        .primary_title(&diagnostic.message)
        .element(snippet(sources, diagnostic.span))
        .elements(diagnostic.hint.iter().map(|hint| Level::HELP.message(hint)));
    let notes = diagnostic.notes.iter();
    let notes =
        notes.map(|note| Level::NOTE.secondary_title(&note.message).element(snippet(sources, note.span)));
    std::iter::once(error).chain(notes).collect()
}

/// The first line of a span. The renderer cuts a long line down to what is around the carets.
fn snippet(sources: &Sources, span: Span) -> Snippet<'_, Annotation<'_>> {
    let (file, line) = (sources.file(span.file), sources.line(span));
    let text = file.line_text(line);
    let within_line = |offset: u32| (offset as usize - file.line_start(line)).min(text.len());
    let carets = AnnotationKind::Primary.span(within_line(span.start)..within_line(span.end));
    Snippet::source(text).path(file.name()).line_start(line as usize).annotation(carets)
}

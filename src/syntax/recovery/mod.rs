//! Explains why the parser stopped, and mends the tokens so that its next attempt gets further.
//!
//! The explanation is the first of these that fits: a feature of C# that Mini lacks, a well-known slip, a
//! `;` missing at the end of a line, or what the grammar expected. The repair drops the offending words,
//! adds the `;`, or blanks out the smallest bracket or statement around the error.

mod blank;
mod expected;
mod pattern;
mod rules;

use std::ops::Range;

use super::lookahead::Lookahead;
use super::report::{Report, not_in_mini};
use super::token::{Token, TokenKind};
use super::{Diagnostic, Span};
use rules::{Complaint, RULES, Repair};

/// Where the parser stopped, and what it could have taken there.
pub struct Failure {
    /// An index into the unclassified tokens; their length, at the end of the file.
    index: usize,
    /// Terminals as the grammar spells them, in quotes.
    expected: Vec<String>,
}

impl Failure {
    pub fn at(found: Token, tokens: &[Token], expected: Vec<String>) -> Self {
        // Tokens that repairs made up cover no text, so several may start at one offset.
        let first = tokens.partition_point(|token| token.start < found.start);
        let mut here = tokens[first..].iter().take_while(|token| token.start == found.start);
        let skipped = here.clone().position(|token| token.kind == found.kind);
        Self {
            index: first + skipped.or_else(|| here.position(|token| token.end > token.start)).unwrap_or(0),
            expected,
        }
    }

    pub fn at_end(tokens: &[Token], expected: Vec<String>) -> Self {
        Self { index: tokens.len(), expected }
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == terminal)
    }
}

/// Replaces some tokens by at most one.
struct Edit {
    range: Range<usize>,
    replacement: Option<TokenKind>,
}

/// Reports a failure and edits the tokens. Gives `None` if nothing is left to try.
pub fn repair(tokens: &mut Vec<Token>, failure: &Failure, report: &mut Report) -> Option<()> {
    let input = Lookahead::new(tokens, report.file.text());
    let Edit { range, replacement } = explain(&input, failure, report)?;
    let Span { start, end, .. } = span_of(&input, range.clone(), report);
    report.add_damage(start);
    tokens.splice(range, replacement.map(|kind| Token { kind, start, end }));
    Some(())
}

fn explain(input: &Lookahead, failure: &Failure, report: &mut Report) -> Option<Edit> {
    let index = failure.index;
    if is_echo(input, index) {
        return blank::around(input, index);
    }
    if let Some((rule, culprit)) =
        RULES.iter().find_map(|rule| Some((rule, pattern::find(rule.pattern, input, index)?)))
    {
        let span = span_of(input, culprit.clone(), report);
        match rule.complaint {
            Complaint::Feature(feature) => report.add(not_in_mini(span, feature, rule.hint)),
            Complaint::Sequel(_) if report.has_errors() => {}
            Complaint::Slip(message) | Complaint::Sequel(message) => {
                report.add(Diagnostic::error(span, message).with_hint(rule.hint));
            }
        }
        return match rule.repair {
            Repair::Drop => Some(Edit { range: culprit, replacement: None }),
            Repair::Blank => blank::around(input, culprit.start),
        };
    }
    if failure.expects(";") && is_end_of_line(input, index, report) {
        let span = span_of(input, index..index, report);
        report.add(Diagnostic::error(span, "expected `;`").with_hint("end the line with a semicolon"));
        return Some(Edit { range: index..index, replacement: Some(TokenKind::Semicolon) });
    }
    // What is missing from the end of a line is reported there, not at whatever comes next.
    let is_cut_short = is_end_of_line(input, index, report) && !blank::starts_statement(input, index);
    let culprit = if is_cut_short || index == input.tokens.len() { index..index } else { index..index + 1 };
    report.add(expected::describe(failure, input, span_of(input, culprit, report)));
    blank::around(input, index)
}

/// Whether the parser has tripped over the remains of an error that is already reported.
fn is_echo(input: &Lookahead, index: usize) -> bool {
    matches!(input.kind(index), TokenKind::Error | TokenKind::Skipped)
        || input.before(index) == TokenKind::Error
        || matches!(input.before(index), TokenKind::CloseParen | TokenKind::CloseBracket)
            && input.before(index - 1) == TokenKind::Error
}

/// Whether a line, or a block, ends just before a token.
fn is_end_of_line(input: &Lookahead, index: usize, report: &Report) -> bool {
    let Some(previous) = input.tokens[..index].last() else { return false };
    input.tokens.get(index).is_none_or(|token| {
        token.kind == TokenKind::CloseBrace
            || report.file.line_of(token.start) > report.file.line_of(previous.end)
    })
}

/// The span of some tokens. That of none lies at the end of the token before.
fn span_of(input: &Lookahead, range: Range<usize>, report: &Report) -> Span {
    let end = input.tokens[..range.end].last().map_or(0, |token| token.end);
    report.span(input.tokens[range].first().map_or(end, |token| token.start), end)
}

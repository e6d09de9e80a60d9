//! Runs the generated parser over a file, again after each repair, until it reaches the end.

use std::ops::Range;

use bumpalo::Bump;
use lalrpop_util::{ParseError, lalrpop_mod};

use super::build::Builder;
use super::classify::classify;
use super::limits::MAX_SOURCE_BYTES;
use super::lookahead::Lookahead;
use super::recovery::{self, Failure};
use super::report::Report;
use super::token::Token;
use super::tree::{CompilationUnit, Namespace};
use super::{Diagnostic, SourceFile, brackets, lexer};

lalrpop_mod!(grammar, "/mini.rs");

/// Each repair costs another pass over the file. These bound the passes, and the tokens read in all of them.
const MAX_REPAIRS: usize = 200;
const MAX_TOKENS_REREAD: usize = 20_000_000;

/// Parses one file. There is always a tree: what did not parse is left out of it, or is an `Error` node.
pub fn parse<'a>(arena: &'a Bump, file: &'a SourceFile) -> (CompilationUnit<'a>, Vec<Diagnostic>) {
    let mut report = Report::new(file);
    let span = report.span(0, 0);
    let unit = parse_file(arena, &mut report);
    let nothing =
        CompilationUnit { root: Namespace::default(), statements: &[], is_checkable: false, span, arena };
    (unit.unwrap_or(nothing), report.into_diagnostics())
}

/// What the parser is given for this file, for `mini dump`.
pub fn tokens(file: &SourceFile) -> Result<Vec<Token>, Vec<Diagnostic>> {
    let mut report = Report::new(file);
    let tokens = brackets::balance(lexer::tokenize(&mut report), &mut report);
    match (tokens, report.into_diagnostics()) {
        (Some(tokens), errors) if errors.is_empty() => {
            Ok(classify(&Lookahead::new(&tokens, file.text()), file.origin()))
        }
        (_, errors) => Err(errors),
    }
}

/// Parses some ranges of a file as if it held nothing else. That is how the library is read, a member at a
/// time, so an error here is a mistake in Mini itself.
pub fn parse_pieces<'a>(arena: &'a Bump, file: &'a SourceFile, pieces: &[Range<u32>]) -> CompilationUnit<'a> {
    let mut report = Report::new(file);
    let mut tokens = Vec::new();
    for piece in pieces {
        let span = report.span(piece.start, piece.end);
        tokens.extend(lexer::tokenize_part(&mut report, span));
    }
    match parse_tokens(arena, tokens, &mut report) {
        Some(unit) if !report.has_errors() => unit,
        _ => {
            let error = &report.into_diagnostics()[0];
            panic!("{}:{}: {}", file.name(), file.line_of(error.span.start), error.message)
        }
    }
}

fn parse_file<'a>(arena: &'a Bump, report: &mut Report<'a>) -> Option<CompilationUnit<'a>> {
    if report.file.text().len() > MAX_SOURCE_BYTES {
        let message = format!("this file is larger than {} MB", MAX_SOURCE_BYTES >> 20);
        report
            .add(Diagnostic::error(report.span(0, 0), message).with_hint("compute large tables at run time"));
        return None;
    }
    parse_tokens(arena, lexer::tokenize(report), report)
}

fn parse_tokens<'a>(
    arena: &'a Bump,
    tokens: Vec<Token>,
    report: &mut Report<'a>,
) -> Option<CompilationUnit<'a>> {
    let mut tokens = brackets::balance(tokens, report)?;
    let mut outcome = attempt(arena, &tokens, report);
    for _ in 0..MAX_REPAIRS.min(MAX_TOKENS_REREAD / tokens.len().max(1)) {
        let Err(failure) = &outcome else { break };
        recovery::repair(&mut tokens, failure, report)?;
        // An attempt that fails leaves half a tree behind, so it is first made in an arena of its own.
        let trial = attempt(&Bump::new(), &tokens, report).map(drop);
        outcome = trial.and_then(|()| attempt(arena, &tokens, report));
    }
    let (unit, full_report) = outcome.ok()?;
    *report = full_report;
    Some(unit)
}

/// Gives the tree, and the report with the builder's errors added.
fn attempt<'a>(
    arena: &'a Bump,
    tokens: &[Token],
    report: &Report<'a>,
) -> Result<(CompilationUnit<'a>, Report<'a>), Failure> {
    let classified = classify(&Lookahead::new(tokens, report.file.text()), report.file.origin());
    let builder = Builder::new(arena, report.clone());
    let input = classified.iter().map(|token| (token.start, token.kind, token.end));
    match grammar::FileParser::new().parse(&builder, input) {
        Ok(items) => Ok((builder.compilation_unit(items), builder.into_report())),
        Err(ParseError::UnrecognizedToken { token: (start, kind, end), expected }) => {
            Err(Failure::at(Token { kind, start, end }, tokens, expected))
        }
        Err(ParseError::UnrecognizedEof { expected, .. }) => Err(Failure::at_end(tokens, expected)),
        Err(_) => Err(Failure::at_end(tokens, Vec::new())),
    }
}

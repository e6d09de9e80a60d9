//! Runs the generated parser over a file.

use std::ops::Range;

use bumpalo::Bump;
use lalrpop_util::lalrpop_mod;

use super::brackets::Unbalanced;
use super::build::Builder;
use super::classify::classify;
use super::limits::MAX_SOURCE_BYTES;
use super::report::Report;
use super::token::Token;
use super::tree::{CompilationUnit, Namespace};
use super::{Diagnostic, SourceFile, braces, brackets, lexer};

lalrpop_mod!(
    // The generated code repeats the imports of the grammar in each of its modules.
    #[allow(unused_imports)]
    grammar,
    "/mini.rs"
);

/// Parses one file. There is always a tree: what did not parse is left out of it, or is an `Error` node.
pub fn parse<'a>(arena: &'a Bump, file: &'a SourceFile) -> (CompilationUnit<'a>, Vec<Diagnostic>) {
    let mut report = Report::new(file);
    let span = report.span(0, 0);
    let unit = parse_file(arena, &mut report);
    let nothing = CompilationUnit {
        root: Namespace::default(),
        statements: &[],
        is_checkable: false,
        lost_names: &[],
        symbols: &[],
        span,
        arena,
    };
    (unit.unwrap_or(nothing), report.into_diagnostics())
}

/// What the parser is given for this file, for `mini dump`.
pub fn tokens(file: &SourceFile) -> Result<Vec<Token>, Vec<Diagnostic>> {
    let mut report = Report::new(file);
    let tokens = brackets::balance(&lexer::tokenize(&mut report), &mut report);
    match (tokens, report.into_diagnostics()) {
        (Ok(tokens), errors) if errors.is_empty() => Ok(classify(&tokens, file.text())),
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
    let balanced = brackets::balance(&tokens, &mut report).ok();
    match balanced.and_then(|tokens| parse_tokens(arena, &tokens, &mut report)) {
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
    let tokens = lexer::tokenize(report);
    match brackets::balance(&tokens, report) {
        Ok(balanced) => parse_tokens(arena, &balanced, report),
        Err(Unbalanced::Brace(culprit)) if report.error_count() == 1 => {
            parse_repaired(arena, tokens, culprit, report)
        }
        Err(_) => None,
    }
}

/// Parses a file whose one error so far is a brace. A second error would show that the repair was a wrong guess.
fn parse_repaired<'a>(
    arena: &'a Bump,
    tokens: Vec<Token>,
    culprit: Token,
    report: &Report<'a>,
) -> Option<CompilationUnit<'a>> {
    let mut trial = Report::new(report.file);
    trial.symbols = report.symbols.clone();
    trial.add_damage(report.span(culprit.start, culprit.end));
    let repaired = braces::repair(tokens, culprit, report.file)?;
    let unit = parse_tokens(arena, &brackets::balance(&repaired, &mut trial).ok()?, &mut trial);
    unit.filter(|_| !trial.has_errors())
}

/// The brackets of `tokens` balance.
fn parse_tokens<'a>(
    arena: &'a Bump,
    tokens: &[Token],
    report: &mut Report<'a>,
) -> Option<CompilationUnit<'a>> {
    let tokens = classify(tokens, report.file.text());
    let builder = Builder::new(arena, tokens, std::mem::replace(report, Report::new(report.file)));
    let input = builder.tokens.iter().map(|&token| (token.start, token, token.end));
    let items = grammar::FileParser::new().parse(&builder, input);
    let unit =
        items.map(|items| builder.compilation_unit(items)).map_err(|error| builder.syntax_error(&error));
    *report = builder.into_report();
    unit.ok()
}

//! Runs the generated parser over a file, again after each repair, until it reaches the end.

use bumpalo::Bump;
use lalrpop_util::{ParseError, lalrpop_mod};

use super::build::Builder;
use super::classify::classify;
use super::lexer::Detail;
use super::limits::MAX_SOURCE_BYTES;
use super::lookahead::Lookahead;
use super::recovery::{self, Failure};
use super::report::Report;
use super::token::{Token, TokenKind};
use super::tree::{
    Body, CompilationUnit, Expression, Namespace, Statement, StatementKind, TypeDeclaration,
    TypeDeclarationKind,
};
use super::{Diagnostic, Origin, SourceFile, Span, brackets, lexer};

lalrpop_mod!(grammar, "/mini.rs");

/// Each repair costs another pass over the file. These bound the passes, and the tokens read in all of them.
const MAX_REPAIRS: usize = 200;
const MAX_TOKENS_REREAD: usize = 20_000_000;

/// Parses one file. There is always a tree: what did not parse is left out of it, or is an `Error` node.
pub fn parse<'a>(arena: &'a Bump, file: &'a SourceFile) -> (CompilationUnit<'a>, Vec<Diagnostic>) {
    parse_down_to(Detail::Bodies, arena, file)
}

/// Like [`parse`], but the types of a library file come without their members.
pub fn parse_lazily<'a>(arena: &'a Bump, file: &'a SourceFile) -> (CompilationUnit<'a>, Vec<Diagnostic>) {
    parse_down_to(if file.origin() == Origin::Library { Detail::Types } else { Detail::Bodies }, arena, file)
}

/// Gives a type of the library its members, whose bodies are placeholders for [`parse_body`].
pub fn parse_members<'a>(
    arena: &'a Bump,
    file: &'a SourceFile,
    outline: &'a TypeDeclaration<'a>,
) -> &'a TypeDeclaration<'a> {
    let name = outline.name.span;
    let keyword = match outline.kind {
        TypeDeclarationKind::Class(_) => TokenKind::Class,
        TypeDeclarationKind::Struct(_) => TokenKind::Struct,
        TypeDeclarationKind::Interface(_) => TokenKind::Interface,
        TypeDeclarationKind::Enum(_) | TypeDeclarationKind::Delegate { .. } => return outline,
    };
    let mut report = Report::new(file);
    let part = Span { end: lexer::end_of_type(file.text(), name.end), ..name };
    let mut tokens = lexer::tokenize_part(&mut report, part, Detail::Members);
    tokens.insert(0, Token::empty(keyword, name.start));
    match parse_tokens(arena, tokens, &mut report)
        .filter(|_| !report.has_errors())
        .map(|unit| unit.root.types)
    {
        Some([full]) => arena.alloc(TypeDeclaration { kind: full.kind, ..*outline }),
        _ => broken_library(file, &report.into_diagnostics()),
    }
}

fn broken_library(file: &SourceFile, errors: &[Diagnostic]) -> ! {
    panic!("{}:{}: {}", file.name(), file.line_of(errors[0].span.start), errors[0].message)
}

fn parse_down_to<'a>(
    detail: Detail,
    arena: &'a Bump,
    file: &'a SourceFile,
) -> (CompilationUnit<'a>, Vec<Diagnostic>) {
    let mut report = Report::new(file);
    let span = report.span(0, 0);
    let unit = parse_file(arena, &mut report, detail);
    let nothing =
        CompilationUnit { root: Namespace::default(), statements: &[], is_checkable: false, span, arena };
    (unit.unwrap_or(nothing), report.into_diagnostics())
}

/// What the parser is given for this file, for `mini dump`.
pub fn tokens(file: &SourceFile) -> Result<Vec<Token>, Vec<Diagnostic>> {
    let mut report = Report::new(file);
    let tokens = brackets::balance(lexer::tokenize(&mut report, Detail::Bodies), &mut report);
    match (tokens, report.into_diagnostics()) {
        (Some(tokens), errors) if errors.is_empty() => {
            Ok(classify(&Lookahead::new(&tokens, file.text()), file.origin()))
        }
        (_, errors) => Err(errors),
    }
}

/// Parses the body that a placeholder in a library file stands for.
pub fn parse_body<'a>(arena: &'a Bump, file: &'a SourceFile, placeholder: Body<'a>) -> Body<'a> {
    let mut report = Report::new(file);
    // The grammar starts at a file, so the body is read as its one statement: `{ .. }` or `return ..;`.
    let tokens = match placeholder {
        Body::Block(block) => lexer::tokenize_part(&mut report, block.span, Detail::Bodies),
        Body::Expression(&Expression { span, .. }) => {
            std::iter::once(Token::empty(TokenKind::Return, span.start))
                .chain(lexer::tokenize_part(&mut report, span, Detail::Bodies))
                .chain([Token::empty(TokenKind::Semicolon, span.end)])
                .collect()
        }
    };
    match parse_tokens(arena, tokens, &mut report)
        .filter(|_| !report.has_errors())
        .map(|unit| unit.statements)
    {
        Some(&[Statement { kind: StatementKind::Block(block), .. }]) => Body::Block(block),
        Some(&[Statement { kind: StatementKind::Return(Some(value)), .. }]) => Body::Expression(value),
        _ => broken_library(file, &report.into_diagnostics()),
    }
}

fn parse_file<'a>(arena: &'a Bump, report: &mut Report<'a>, detail: Detail) -> Option<CompilationUnit<'a>> {
    if report.file.text().len() > MAX_SOURCE_BYTES {
        let message = format!("this file is larger than {} MB", MAX_SOURCE_BYTES >> 20);
        report
            .add(Diagnostic::error(report.span(0, 0), message).with_hint("compute large tables at run time"));
        return None;
    }
    parse_tokens(arena, lexer::tokenize(report, detail), report)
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

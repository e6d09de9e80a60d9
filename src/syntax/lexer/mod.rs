//! From text to tokens.
//!
//! The automaton that `logos` generates finds most tokens. This module finishes those that a regular
//! expression describes badly: comments, directives and strings.

mod condition;
mod directives;
mod raw_strings;
mod strings;

use logos::Logos;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::report::{Report, not_in_mini};
use super::token::{Token, TokenKind};
use super::{Diagnostic, Origin, Sources, Span};
use directives::Conditional;
use strings::Interpolation;

/// The tokens of the report's file. Text that is no token is reported, and becomes an `Error` token.
pub fn tokenize(report: &mut Report) -> Vec<Token> {
    let whole = report.span(0, report.file.text().len() as u32);
    tokenize_part(report, whole)
}

pub fn tokenize_part(report: &mut Report, part: Span) -> Vec<Token> {
    let text = &report.file.text()[..part.end as usize];
    let tokens = Vec::with_capacity((part.end - part.start) as usize / 4);
    let mut automaton = TokenKind::lexer(text);
    automaton.bump(part.start as usize);
    let mut lexer =
        Lexer { text, automaton, tokens, interpolations: Vec::new(), conditionals: Vec::new(), report };
    while let Some(kind) = lexer.automaton.next() {
        let start = lexer.automaton.span().start;
        if let Err(error) = lexer.finish_token(kind, start) {
            lexer.recover(*error, start);
        }
    }
    if let Some(error) = lexer.unclosed_hole() {
        lexer.recover(*error, text.len());
    }
    lexer.report_unclosed_conditionals();
    lexer.tokens
}

/// The first line of a text on which a character stands outside comments and directives.
pub fn first_line_of_code_with(character: char, text: &str) -> Option<u32> {
    let mut sources = Sources::default();
    let id = sources.add("", text.to_owned(), Origin::User);
    let file = sources.file(id);
    tokenize(&mut Report::new(file)).iter().find_map(|token| {
        let offset = file.text()[token.start as usize..token.end as usize].find(character)?;
        Some(file.line_of(token.start + offset as u32))
    })
}

/// Whether a name is written in a text, outside its comments, its strings and the code that `#if` leaves out.
pub fn has_name(name: &str, text: &str, symbols: &[String]) -> bool {
    if !text.contains(name) {
        return false;
    }
    let mut sources = Sources::default();
    symbols.iter().for_each(|symbol| sources.define(symbol));
    let id = sources.add("", text.to_owned(), Origin::User);
    let file = sources.file(id);
    let is_the_name = |token: &Token| {
        token.kind == TokenKind::Name && file.text()[token.start as usize..token.end as usize] == *name
    };
    tokenize(&mut Report::new(file)).iter().any(is_the_name)
}

struct Lexer<'a, 'r> {
    text: &'a str,
    automaton: logos::Lexer<'a, TokenKind>,
    tokens: Vec<Token>,
    /// The interpolated strings that we are inside of, outermost first.
    interpolations: Vec<Interpolation>,
    /// The `#if`s that we are inside of, outermost first.
    conditionals: Vec<Conditional>,
    report: &'r mut Report<'a>,
}

/// Errors are rare, and a box keeps the result of the common path small.
type Lexed = Result<(), Box<Diagnostic>>;

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl<'a> Lexer<'a, '_> {
    fn finish_token(&mut self, kind: Result<TokenKind, ()>, start: usize) -> Lexed {
        match kind {
            Err(()) => return Err(self.unexpected_character(start)),
            Ok(TokenKind::LineComment) => self.skip_line(),
            Ok(TokenKind::BlockComment) => self.block_comment(start)?,
            Ok(TokenKind::Directive) => self.directive(start)?,
            Ok(kind @ (TokenKind::Character | TokenKind::String)) => self.quoted(kind, start)?,
            Ok(TokenKind::RawString) => self.open_raw_string(start)?,
            Ok(TokenKind::OpenInterpolation) => self.open_interpolation(start)?,
            Ok(TokenKind::Name) if !self.automaton.slice().is_ascii() => self.unicode_name(start)?,
            Ok(kind) if !self.interpolations.is_empty() => self.token_in_hole(kind, start)?,
            Ok(kind) => self.push(kind, start),
        }
        Ok(())
    }

    /// Reports an error and leaves one `Error` token, which stands for the whole of any string around it.
    fn recover(&mut self, error: Diagnostic, mut start: usize) {
        self.report.add(error);
        if let Some(outermost) = self.interpolations.first() {
            start = self.tokens[outermost.first_token].start as usize;
            self.tokens.truncate(outermost.first_token);
            self.interpolations.clear();
            self.skip_line();
        }
        self.push(TokenKind::Error, start);
    }

    fn offset(&self) -> usize {
        self.automaton.span().end
    }

    fn rest(&self) -> &'a str {
        self.automaton.remainder()
    }

    fn span_from(&self, start: usize) -> Span {
        self.report.span(start as u32, self.offset() as u32)
    }

    fn push(&mut self, kind: TokenKind, start: usize) {
        self.tokens.push(Token { kind, start: start as u32, end: self.offset() as u32 });
    }

    fn skip_line(&mut self) {
        self.automaton.bump(self.rest().find(is_line_break).unwrap_or(self.rest().len()));
    }

    /// Moves past the next `end`, or to the end of the file. Says whether there was one.
    fn skip_past(&mut self, end: &str) -> bool {
        let found = self.rest().find(end);
        self.automaton.bump(found.map_or(self.rest().len(), |offset| offset + end.len()));
        found.is_some()
    }

    fn block_comment(&mut self, start: usize) -> Lexed {
        let opening = self.span_from(start);
        if self.skip_past("*/") {
            return Ok(());
        }
        Err(Diagnostic::error(opening, "this comment is never closed").with_hint("end it with `*/`").into())
    }

    fn unicode_name(&mut self, start: usize) -> Lexed {
        let name = self.automaton.slice().trim_start_matches('@');
        let fits = |offset, c| c == '_' || if offset == 0 { is_xid_start(c) } else { is_xid_continue(c) };
        if let Some((offset, _)) = name.char_indices().find(|&(offset, c)| !fits(offset, c)) {
            return Err(self.unexpected_character(self.offset() - name.len() + offset));
        }
        self.push(TokenKind::Name, start);
        Ok(())
    }

    fn unexpected_character(&self, offset: usize) -> Box<Diagnostic> {
        let character = self.text[offset..].chars().next().unwrap_or_default();
        let span = self.report.span(offset as u32, (offset + character.len_utf8()) as u32);
        if self.text[offset..].starts_with("\\u") {
            return not_in_mini(span, "a Unicode escape in a name", "write the character itself").into();
        }
        let shown = if character == '\\' { "\\".into() } else { character.escape_debug().to_string() };
        let hint = match character {
            '“' | '”' | '‘' | '’' | '`' => "use straight quotes: \"text\" or 'c'",
            '\0' => {
                "if this file is UTF-32, or UTF-16 with no byte order mark, save it with the UTF-8 encoding"
            }
            '–' | '—' | '−' => "use a plain `-`",
            _ => "it may stand only in a string or a comment",
        };
        Diagnostic::error(span, format!("unexpected character `{shown}`")).with_hint(hint).into()
    }
}

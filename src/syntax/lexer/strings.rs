//! Finds where strings end, and cuts interpolated ones into pieces. `literal` decodes their escapes.
//!
//! `$"x is {x:F2}!"` becomes `OpenInterpolation Text OpenHole Name Format CloseHole Text
//! CloseInterpolation`, so the grammar parses what is in a hole like any other expression.

use super::raw_strings::{self, Delimiters};
use super::{Lexed, Lexer, is_line_break};
use crate::syntax::Diagnostic;
use crate::syntax::report::not_in_mini;
use crate::syntax::token::TokenKind;

/// An interpolated string whose end has not been reached.
pub struct Interpolation {
    /// The index of its `OpenInterpolation`.
    pub first_token: usize,
    is_verbatim: bool,
    raw: Option<Delimiters>,
    /// The offset of the `{` of the current hole.
    hole_start: u32,
    /// How many brackets are open in that hole. A `:` or a `}` is the hole's own only if none is.
    open_brackets: usize,
}

/// The length of the text before the first of `stops` that is not escaped, or before the end of the line
/// (of the file, in a verbatim string).
fn text_length(text: &str, stops: &[char], is_verbatim: bool) -> usize {
    let mut characters = text.char_indices().peekable();
    while let Some((offset, character)) = characters.next() {
        if stops.contains(&character) {
            let doubling_escapes = is_verbatim || matches!(character, '{' | '}');
            if characters.next_if(|&(_, next)| doubling_escapes && next == character).is_none() {
                return offset;
            }
        } else if !is_verbatim && is_line_break(character) {
            return offset;
        } else if !is_verbatim && character == '\\' {
            characters.next_if(|&(_, next)| !is_line_break(next));
        }
    }
    text.len()
}

impl Lexer<'_, '_> {
    fn take(&mut self, character: char) -> bool {
        let is_next = self.rest().starts_with(character);
        if is_next {
            self.automaton.bump(character.len_utf8());
        }
        is_next
    }

    /// A character or a plain string, after its opening quote.
    pub(super) fn quoted(&mut self, kind: TokenKind, start: usize) -> Lexed {
        let quote = if kind == TokenKind::Character { '\'' } else { '"' };
        let is_verbatim = self.automaton.slice().contains('@');
        self.automaton.bump(text_length(self.rest(), &[quote], is_verbatim));
        if !self.take(quote) {
            // In `$"{x"`, the quote that was meant to end a string seems to start another.
            return Err(self.unclosed_hole().unwrap_or_else(|| self.unclosed_quote(quote, start)));
        }
        if self.rest().starts_with("u8") {
            self.automaton.bump(2);
            return Err(not_in_mini(self.span_from(start), "a UTF-8 string", "use a `byte[]`").into());
        }
        self.push(kind, start);
        Ok(())
    }

    pub(super) fn open_interpolation(&mut self, start: usize) -> Lexed {
        let (first_token, is_verbatim) = (self.tokens.len(), self.automaton.slice().contains('@'));
        self.push(TokenKind::OpenInterpolation, start);
        self.interpolated_text(Interpolation {
            first_token,
            is_verbatim,
            raw: None,
            hole_start: 0,
            open_brackets: 0,
        })
    }

    /// A raw string is cut up as an interpolated one is, even if it has no `$`.
    pub(super) fn open_raw_string(&mut self, start: usize) -> Lexed {
        let first_token = self.tokens.len();
        let raw = Some(Delimiters::of(self.automaton.slice()));
        self.push(TokenKind::OpenInterpolation, start);
        self.interpolated_text(Interpolation {
            first_token,
            is_verbatim: true,
            raw,
            hole_start: 0,
            open_brackets: 0,
        })
    }

    /// Reads up to the next hole of a raw string, or to its end.
    fn raw_text(&mut self, string: Interpolation, delimiters: Delimiters) -> Lexed {
        let first_token = string.first_token;
        let text_start = self.offset();
        self.automaton.bump(delimiters.text_length(self.rest()));
        self.push(TokenKind::RawString, text_start);
        let start = self.offset();
        self.interpolations.push(Interpolation { hole_start: start as u32, ..string });
        if self.take_several('{', delimiters.braces) {
            self.push(TokenKind::OpenHole, start);
            return Ok(());
        }
        if !self.take_several('"', delimiters.quotes) {
            let opening = self.tokens[first_token];
            let error = Diagnostic::error(
                self.report.span(opening.start, opening.end),
                "this raw string is never closed",
            );
            return Err(error.with_hint("end it with as many quotes as it starts with").into());
        }
        self.push(TokenKind::CloseInterpolation, start);
        let trimmed =
            raw_strings::without_margin(&self.tokens[first_token..], self.text, self.report.span(0, 0))?;
        self.tokens.splice(first_token.., trimmed);
        self.interpolations.pop();
        Ok(())
    }

    fn take_several(&mut self, character: char, count: usize) -> bool {
        count > 0 && (0..count).all(|_| self.take(character))
    }

    /// Reads up to the next hole of a string, or to its end.
    fn interpolated_text(&mut self, string: Interpolation) -> Lexed {
        if let Some(delimiters) = string.raw {
            return self.raw_text(string, delimiters);
        }
        let text_start = self.offset();
        self.automaton.bump(text_length(self.rest(), &['"', '{', '}'], string.is_verbatim));
        let start = self.offset();
        if start > text_start {
            self.push(if string.is_verbatim { TokenKind::VerbatimText } else { TokenKind::Text }, text_start);
        }
        if self.take('"') {
            self.push(TokenKind::CloseInterpolation, start);
            return Ok(());
        }
        let string_start = self.tokens[string.first_token].start as usize;
        self.interpolations.push(Interpolation { hole_start: start as u32, ..string });
        if self.take('{') {
            self.push(TokenKind::OpenHole, start);
            Ok(())
        } else if self.take('}') {
            let error = Diagnostic::error(self.span_from(start), "this `}` closes no `{`");
            Err(error.with_hint("in an interpolated string, write `}}` for a brace").into())
        } else {
            Err(self.unclosed_quote('"', string_start))
        }
    }

    pub(super) fn token_in_hole(&mut self, kind: TokenKind, start: usize) -> Lexed {
        let innermost = self.interpolations.len() - 1;
        let open_brackets = &mut self.interpolations[innermost].open_brackets;
        match kind {
            TokenKind::CloseBrace if *open_brackets == 0 => return self.close_hole(start),
            TokenKind::Colon if *open_brackets == 0 => return self.format(start),
            TokenKind::Semicolon if *open_brackets == 0 => return self.unclosed_hole().map_or(Ok(()), Err),
            _ if kind.is_opener() => *open_brackets += 1,
            _ if kind.is_closer() => *open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        self.push(kind, start);
        Ok(())
    }

    /// The token runs from the `:` up to the hole's `}`.
    fn format(&mut self, start: usize) -> Lexed {
        let length = self.rest().find(|c| c == '}' || is_line_break(c));
        self.automaton.bump(length.unwrap_or(self.rest().len()));
        let is_verbatim = self.interpolations.last().is_some_and(|string| string.is_verbatim);
        self.push(if is_verbatim { TokenKind::VerbatimFormat } else { TokenKind::Format }, start);
        let brace = self.offset();
        if self.take('}') { self.close_hole(brace) } else { self.unclosed_hole().map_or(Ok(()), Err) }
    }

    fn close_hole(&mut self, start: usize) -> Lexed {
        let braces = self.interpolations.last().and_then(|string| string.raw).map_or(1, |raw| raw.braces);
        if braces > 1 && !self.take_several('}', braces - 1) {
            return self.unclosed_hole().map_or(Ok(()), Err);
        }
        self.push(TokenKind::CloseHole, start);
        self.interpolations.pop().map_or(Ok(()), |string| self.interpolated_text(string))
    }

    /// The error for the hole that we are in, if we are in one.
    pub(super) fn unclosed_hole(&self) -> Option<Box<Diagnostic>> {
        let start = self.interpolations.last()?.hole_start;
        let error = Diagnostic::error(self.report.span(start, start + 1), "this `{` is never closed");
        Some(error.with_hint("close it with `}`, or write `{{` for a brace").into())
    }

    fn unclosed_quote(&self, quote: char, start: usize) -> Box<Diagnostic> {
        let what = if quote == '"' { "string" } else { "character" };
        let error = Diagnostic::error(self.span_from(start), format!("this {what} is never closed"));
        error.with_hint(format!("end it with `{quote}`")).into()
    }
}

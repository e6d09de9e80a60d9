//! Chooses what to blank out around an error: as little as possible, so that other errors are still found.

use super::Edit;
use crate::syntax::lookahead::Lookahead;
use crate::syntax::token::TokenKind::*;

/// Blanks the contents of the innermost `(..)` or `[..]` around a token, or else its statement or member.
/// If that is blank already and the parser still stops there, takes the next larger piece.
pub fn around(input: &Lookahead, mut index: usize) -> Option<Edit> {
    loop {
        let enclosing = input.enclosing(index);
        let edit = match enclosing {
            Some(opener) if input.kind(opener) != OpenBrace => bracket_contents(input, opener),
            _ => statement(input, index),
        };
        if edit.is_some() {
            return edit;
        }
        index = enclosing?;
    }
}

fn bracket_contents(input: &Lookahead, opener: usize) -> Option<Edit> {
    let range = opener + 1..input.partner(opener);
    let is_blank = range.len() == 1 && input.kind(range.start) == Error;
    (!is_blank).then_some(Edit { range, replacement: Some(Error) })
}

fn statement(input: &Lookahead, index: usize) -> Option<Edit> {
    let is_first = |index| matches!(input.before(index), OpenBrace | Edge);
    let mut start = index;
    // There is nothing here to skip, so what went wrong began earlier.
    if matches!(input.kind(index), Skipped | CloseBrace | Edge) {
        if is_first(index) {
            return None;
        }
        start = input.step_back(index);
    }
    while !starts_statement(input, start) {
        start = input.step_back(start);
    }
    let mut end = index;
    while !matches!(input.kind(end), CloseBrace | Edge) && (end == index || !starts_statement(input, end)) {
        end = input.step_over(end);
    }
    let is_blank = end == start + 1 && input.kind(start) == Skipped;
    (!is_blank).then_some(Edit { range: start..end, replacement: Some(Skipped) })
}

/// A guess, from the tokens on either side, at whether a statement or member starts at `index`.
pub fn starts_statement(input: &Lookahead, index: usize) -> bool {
    let kind = input.kind(index);
    let is_sequel = kind == Else || matches!(input.text(index), "catch" | "finally");
    match input.before(index) {
        Edge | OpenBrace => true,
        Semicolon | Skipped => !is_sequel,
        // The brace may have closed an initializer or a lambda, and then an operator follows.
        CloseBrace => {
            let is_word = input.text(index).starts_with(|c: char| c.is_alphabetic() || c == '_');
            !is_sequel
                && (is_word
                    || matches!(kind, OpenBrace | OpenBracket | OpenParen | Tilde | PlusPlus | MinusMinus))
        }
        _ => false,
    }
}

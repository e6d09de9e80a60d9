//! The small language in which `rules` describes a run of tokens.
//!
//! A pattern is a list of words, and `«` and `»` enclose those that are to blame. A word matches a token
//! that is spelt the same, and `a|b` matches either. These words match more:
//!
//! | Word | Matches |
//! |---|---|
//! | `NAME`, `LITERAL`, `ANY` | one token of that kind |
//! | `TYPE` | a whole type |
//! | `(..)`, `[..]`, `{..}` | a bracketed group |
//! | `TUPLE` | parentheses that hold a comma and are no list of arguments or parameters |
//! | `<..` | a `<`, and as much after it as can be part of type arguments |
//! | `START` | nothing, at the start of a statement or member |

use std::ops::Range;

use super::blank::starts_statement;
use crate::syntax::lookahead::Lookahead;
use crate::syntax::token::TokenKind::{self, *};

/// How many tokens or groups before the parser's stopping place a match may start.
const REACH: usize = 24;

/// Looks for a match that covers the token at `index`, and gives the tokens that are to blame.
pub fn find(pattern: &str, input: &Lookahead, index: usize) -> Option<Range<usize>> {
    let (before, rest) = pattern.split_once('«')?;
    let (culprit, after) = rest.split_once('»')?;
    let starts = std::iter::successors(Some(index), |&start| (start > 0).then(|| input.step_back(start)));
    starts.take(REACH).find_map(|start| {
        let first = match_words(before, input, start)?;
        let last = match_words(culprit, input, first)?;
        (match_words(after, input, last)? > index).then_some(first..last)
    })
}

/// The index after the words, if they match at `start`.
fn match_words(words: &str, input: &Lookahead, start: usize) -> Option<usize> {
    let match_any = |index, word: &str| word.split('|').find_map(|choice| match_word(choice, input, index));
    words.split_whitespace().try_fold(start, match_any)
}

fn match_word(word: &str, input: &Lookahead, index: usize) -> Option<usize> {
    let kind = input.kind(index);
    let (matches, end) = match word {
        "TYPE" => return input.type_end(index),
        "<.." => (kind == Less, (index + 1..).find(|&next| !is_in_type(input.kind(next)))?),
        "START" => (starts_statement(input, index), index),
        "NAME" => (kind == Name, index + 1),
        "LITERAL" => (kind.is_literal(), index + 1),
        "ANY" => (kind != Edge, index + 1),
        "[]" => (kind == Rank, index + 1),
        "(..)" => (kind == OpenParen, input.step_over(index)),
        "[..]" => (kind == OpenBracket, input.step_over(index)),
        "{..}" => (kind == OpenBrace, input.step_over(index)),
        "TUPLE" => (kind == OpenParen && is_tuple(input, index), input.step_over(index)),
        _ => (input.text(index) == word, index + 1),
    };
    matches.then_some(end)
}

fn is_in_type(kind: TokenKind) -> bool {
    matches!(kind, Name | Predefined(_) | Dot | Comma | Less | Greater | Rank | Question)
}

fn is_tuple(input: &Lookahead, opener: usize) -> bool {
    let closer = input.partner(opener);
    let follows_callee =
        matches!(input.before(opener), Name | Greater | CloseBracket | This | Base | New | For | Delegate)
            || input.before(opener.wrapping_sub(1)) == Operator;
    let next = |&index: &usize| Some(input.type_arguments_end(index).unwrap_or(input.step_over(index)));
    let mut contents = std::iter::successors(Some(opener + 1), next).take_while(|&index| index < closer);
    !follows_callee && input.kind(closer + 1) != Arrow && contents.any(|index| input.kind(index) == Comma)
}

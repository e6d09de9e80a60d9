//! The rules of raw strings, such as `"""a "quoted" word"""`: where their text ends, and what is only margin.

use super::is_line_break;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::{Diagnostic, Span};

const BLANKS: [char; 2] = [' ', '\t'];

/// How many of each in a row it takes to end the string, and to open a hole. Fewer are text.
#[derive(Clone, Copy)]
pub struct Delimiters {
    pub quotes: usize,
    /// One for each `$`. With none, the string has no holes.
    pub braces: usize,
}

impl Delimiters {
    pub fn of(opening: &str) -> Delimiters {
        let quotes = opening.trim_start_matches('$').len();
        Delimiters { quotes, braces: opening.len() - quotes }
    }

    /// The length of the text before the next delimiter. Of a longer run of braces, the last ones open the hole.
    pub fn text_length(self, text: &str) -> usize {
        let mut length = 0;
        for run in text.as_bytes().chunk_by(|a, b| a == b) {
            match run[0] {
                b'"' if run.len() >= self.quotes => return length,
                b'{' if self.braces > 0 && run.len() >= self.braces => {
                    return length + run.len() - self.braces;
                }
                _ => length += run.len(),
            }
        }
        length
    }
}

/// Takes the tokens of a whole string, whose own text is still in `RawString` tokens, and makes that `RawText`.
///
/// A string of several lines starts after its first and ends before its last. What stands before the closing quotes
/// is the margin, which each line loses.
pub fn without_margin(tokens: &[Token], source: &str, file: Span) -> Result<Vec<Token>, Box<Diagnostic>> {
    let (opening, closing) = (tokens[0], tokens[tokens.len() - 1]);
    let error = |token: Token, message: &str, hint: &str| {
        Box::new(
            Diagnostic::error(Span { start: token.start, end: token.end, ..file }, message).with_hint(hint),
        )
    };
    let inside = &source[opening.end as usize..closing.start as usize];
    let Some(lines) = without_leading_break(inside.trim_start_matches(BLANKS)) else {
        let as_text = |&token: &Token| match token.kind {
            TokenKind::RawString => Token { kind: TokenKind::RawText, ..token },
            _ => token,
        };
        let is_broken = |token: &Token| {
            token.kind == TokenKind::RawString && text_of(*token, source).contains(is_line_break)
        };
        if tokens.iter().any(is_broken) {
            return Err(error(
                opening,
                "this raw string is not closed on its line",
                "start its text on the next line",
            ));
        }
        return Ok(tokens.iter().map(as_text).collect());
    };
    let before_margin = lines.trim_end_matches(BLANKS);
    let margin = &lines[before_margin.len()..];
    let Some(content) = without_trailing_break(before_margin) else {
        return Err(error(
            closing,
            "these quotes must follow the text on a line of their own",
            "move them to the next line",
        ));
    };
    let first = closing.start - lines.len() as u32;
    let last = first + content.len() as u32;

    let mut trimmed = Vec::new();
    for &token in tokens {
        if token.kind != TokenKind::RawString {
            trimmed.push(token);
            continue;
        }
        let mut start = token.start.clamp(first, last);
        let text = &source[start as usize..token.end.clamp(first, last) as usize];
        for line in text.split_inclusive(is_line_break) {
            let piece = Token { kind: TokenKind::RawText, start, end: start + line.len() as u32 };
            let kept = after_margin(piece, margin, source).ok_or_else(|| {
                error(
                    piece,
                    "this line is indented less than the quotes that close its string",
                    "indent it further",
                )
            })?;
            trimmed.push(Token { start: piece.end - kept.len() as u32, ..piece });
            start = piece.end;
        }
    }
    Ok(trimmed)
}

/// `None` if the piece starts a line that lacks the margin. A blank line needs none.
fn after_margin<'s>(piece: Token, margin: &str, source: &'s str) -> Option<&'s str> {
    let text = text_of(piece, source);
    if !source[..piece.start as usize].ends_with(is_line_break) {
        return Some(text);
    }
    let is_blank = source[piece.start as usize..].trim_start_matches(BLANKS).starts_with(is_line_break);
    text.strip_prefix(margin).or(is_blank.then(|| text.trim_start_matches(BLANKS)))
}

fn text_of(token: Token, source: &str) -> &str {
    &source[token.start as usize..token.end as usize]
}

fn without_leading_break(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or(text.strip_prefix(is_line_break))
}

fn without_trailing_break(text: &str) -> Option<&str> {
    text.strip_suffix("\r\n").or(text.strip_suffix(is_line_break))
}

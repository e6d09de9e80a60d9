//! Steps over the parts of a library file that are not wanted yet.
//!
//! A program uses little of the library, so a file is read in up to three steps: the names of its types at
//! start-up, their members when one is named, and a member's body when it is reached. What a step leaves
//! out is one placeholder token. This relies on the library having no syntax errors, which its tests see to.

use super::Lexer;
use crate::syntax::token::TokenKind::{self, *};

/// The innermost thing that is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Types,
    Members,
    Bodies,
}

/// How far the lexer is into the head of a member.
#[derive(Default)]
pub struct Outline {
    open_brackets: usize,
    has_parameters: bool,
    is_type: bool,
    /// The end of the last initialiser. Its lambdas and braces are not the bodies of members.
    initializer_end: usize,
}

impl Lexer<'_, '_> {
    /// Looks at the token that was just made, and skips the body if it opens one.
    pub(super) fn follow(&mut self, outline: &mut Outline, detail: Detail) {
        let [.., before, token] = self.tokens[..] else { return };
        if token.end as usize != self.offset() || self.offset() <= outline.initializer_end {
            return;
        }
        let is_accessor = || matches!(&self.text[before.start as usize..before.end as usize], "get" | "set");
        match token.kind {
            OpenParen | OpenBracket => {
                // The parentheses of a `new()` constraint may stand before the braces of a class.
                outline.has_parameters |=
                    outline.open_brackets == 0 && token.kind == OpenParen && before.kind != New;
                outline.open_brackets += 1;
            }
            CloseParen | CloseBracket => outline.open_brackets -= 1,
            _ if outline.open_brackets > 0 => {}
            Class | Struct | Interface if detail == Detail::Types && before.kind != Colon => {
                outline.is_type = true
            }
            OpenBrace if std::mem::take(&mut outline.is_type) => self.skip_code(Skipped, false),
            Assign => outline.initializer_end = self.offset() + length_of_code(self.rest(), true),
            Arrow => self.skip_code(Error, true),
            OpenBrace if outline.has_parameters || is_accessor() => self.skip_code(Skipped, false),
            Semicolon | CloseBrace => outline.has_parameters = false,
            _ => {}
        }
    }

    fn skip_code(&mut self, placeholder: TokenKind, ends_at_semicolon: bool) {
        let start = self.offset();
        self.automaton.bump(length_of_code(self.rest(), ends_at_semicolon));
        self.push(placeholder, start);
    }
}

/// The offset after the closing brace of the type whose name ends at `name_end`.
pub fn end_of_type(text: &str, name_end: u32) -> u32 {
    let inside = text[name_end as usize..].split_once('{').map_or("", |(_, inside)| inside);
    (text.len() - inside.len() + length_of_code(inside, false) + 1) as u32
}

/// The offset of the first `}` that has no `{` in `text`, or if asked, of the first `;` outside braces.
fn length_of_code(text: &str, ends_at_semicolon: bool) -> usize {
    let (bytes, mut offset, mut depth) = (text.as_bytes(), 0, 0);
    while let Some(distance) = bytes[offset..].iter().position(|&byte| IS_SIGNIFICANT[usize::from(byte)]) {
        offset += distance;
        match bytes[offset] {
            b'{' => depth += 1,
            b'}' if depth == 0 => return offset,
            b'}' => depth -= 1,
            b';' if depth == 0 && ends_at_semicolon => return offset,
            b'/' if bytes[offset + 1] == b'/' => offset += text[offset..].find('\n').unwrap_or(0),
            quote @ (b'"' | b'\'') => {
                offset += 1;
                while bytes[offset] != quote {
                    offset += if bytes[offset] == b'\\' { 2 } else { 1 };
                }
            }
            _ => {}
        }
        offset += 1;
    }
    text.len()
}

static IS_SIGNIFICANT: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'{' | b'}' | b';' | b'/' | b'"' | b'\'');
        byte += 1;
    }
    table
};

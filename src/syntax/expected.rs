//! Words for a syntax error: what the grammar expected, and what it found.

use super::token::{Token, TokenKind};
use super::{Diagnostic, SourceFile, Span};

/// Where the parser stopped, and what it could have taken there.
pub struct Failure<'f> {
    pub file: &'f SourceFile,
    pub tokens: &'f [Token],
    /// The token that does not fit; their number, at the end of the file.
    pub index: usize,
    /// Terminals as the grammar spells them, in quotes.
    pub expected: &'f [String],
}

/// The grammar often takes dozens of tokens. A terminal in the first column gives away what they start.
const PHRASES: [(&str, &str, &str); 4] = [
    (
        "while",
        "a statement",
        "a statement is a declaration, an assignment, a call, or starts with a keyword such as `if`",
    ),
    ("number", "an expression", "a value is missing here"),
    ("enum", "a declaration", "a member starts with its type and name, and statements belong in a method"),
    ("decimal", "a type", "write a type such as `int` or `List<string>`"),
];

/// The signs worth suggesting. An operator could nearly always follow too, and is rarely what was meant.
const SIGNS: [&str; 11] = [";", ")", "]", "}", "}hole", ":", "in", "while", ",", "{", "=>"];

/// Keywords of other languages. To the grammar they are names, so it stops at one or just after it.
const HABITS: [(&[&str], &str, &str); 3] = [
    (&["elif", "elseif"], "expected `else if`", "write it as two words"),
    (&["extends", "implements"], "expected `:`", "write `class Circle : Shape, IDrawable`"),
    (&["import"], "expected `using`", "write `using System.Text;`"),
];

impl Failure<'_> {
    pub fn kind(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::Edge, |token| token.kind)
    }

    fn text(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.file.text()[token.start as usize..token.end as usize])
    }

    fn span(&self, index: usize) -> Span {
        Span { file: self.file.id(), start: self.tokens[index].start, end: self.tokens[index].end }
    }

    /// The place just after the last token that did fit.
    fn gap(&self) -> Span {
        let end = self.tokens[..self.index].last().map_or(0, |token| token.end);
        Span { file: self.file.id(), start: end, end }
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == terminal)
    }

    fn starts_statement(&self, index: usize) -> bool {
        use TokenKind::*;
        matches!(self.kind(index.wrapping_sub(1)), Edge | Semicolon | OpenBrace | CloseBrace)
    }

    /// Whether a line, or a block, ends where the parser stopped.
    fn is_at_end_of_line(&self) -> bool {
        self.tokens.get(self.index).is_none_or(|token| {
            token.kind == TokenKind::CloseBrace
                || self.file.line_of(token.start) > self.file.line_of(self.gap().end)
        })
    }

    pub fn is_missing_semicolon(&self) -> bool {
        !self.expects("while") && self.expects(";") && self.is_at_end_of_line()
    }

    pub fn describe(&self) -> Diagnostic {
        if let Some(error) = self.habit() {
            return error;
        }
        if self.is_missing_semicolon() {
            return Diagnostic::error(self.gap(), "expected `;`").with_hint("end the line with a semicolon");
        }
        // What is missing from the end of a line is reported there, not at whatever comes next.
        let is_cut_short = self.is_at_end_of_line() && !self.starts_statement(self.index);
        let span =
            if is_cut_short || self.index == self.tokens.len() { self.gap() } else { self.span(self.index) };
        let (message, hint) = self.slip().unwrap_or_else(|| self.mismatch());
        Diagnostic::error(span, message).with_hint(hint)
    }

    fn habit(&self) -> Option<Diagnostic> {
        let line_start = self.file.line_start(self.file.line_of(self.gap().end));
        let mut line =
            (0..self.index).rev().take_while(|&index| self.tokens[index].start as usize >= line_start);
        let first_word = line.find(|&index| self.starts_statement(index));
        first_word.into_iter().chain([self.index]).find_map(|index| {
            let &(_, message, hint) = HABITS.iter().find(|(words, ..)| words.contains(&self.text(index)))?;
            Some(Diagnostic::error(self.span(index), message).with_hint(hint))
        })
    }

    /// The places where we can say more than what was expected.
    fn slip(&self) -> Option<(String, String)> {
        use TokenKind::*;
        let (message, hint) = match self.kind(self.index) {
            Else if self.expects("while") => (
                "this `else` follows no `if`",
                "put braces around the statements of the `if`, and no `;` after its condition or its `}`",
            ),
            OpenParen | OpenBracket | Assign | CompoundAssign(_) | PlusPlus | MinusMinus
                if self.expects("operator") =>
            {
                (
                    "expected the declaration of a member, found a statement",
                    "move it into a method or a constructor",
                )
            }
            _ if ["(", "[", "{", "[]"].iter().all(|sign| self.expects(sign)) && !self.expects("+") => {
                ("`new` needs `()`, `[length]` or `{ .. }` after the type", "write `new Node()`")
            }
            _ => return None,
        };
        Some((message.to_owned(), hint.to_owned()))
    }

    fn mismatch(&self) -> (String, String) {
        let kind = self.kind(self.index);
        let text = self.text(self.index);
        let (wanted, hint) = self.wanted();
        let found = match kind {
            TokenKind::Edge => "the end of the file".to_string(),
            TokenKind::String | TokenKind::OpenInterpolation => "a string".to_string(),
            _ if text.is_empty() => "the end of the line".to_string(),
            _ => format!("`{}`", text.chars().take(40).collect::<String>()),
        };
        let is_keyword =
            kind != TokenKind::Name && !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase());
        let hint = match kind {
            TokenKind::Modifier(_) | TokenKind::Static if wanted == "a name" => {
                "a modifier goes before the type".to_owned()
            }
            _ if is_keyword && wanted == "a name" => {
                format!("`{text}` is a keyword; write `@{text}` to use it as a name")
            }
            TokenKind::Comma | TokenKind::CloseParen if wanted == "a name" => {
                "write both a type and a name, as in `int count`".to_owned()
            }
            TokenKind::Format | TokenKind::VerbatimFormat => {
                "in an interpolated string a `:` starts the format, so put `a ? b : c` in parentheses"
                    .to_owned()
            }
            _ => hint.to_owned(),
        };
        (format!("expected {wanted}, found {found}"), hint)
    }

    fn wanted(&self) -> (String, &'static str) {
        let phrase = PHRASES.iter().find(|(terminal, ..)| self.expects(terminal) && self.expects("name"));
        if let Some(&(_, phrase, hint)) = phrase {
            return (phrase.to_string(), hint);
        }
        let follows_operand = self.expects("+");
        if self.expects("name") && !follows_operand {
            return ("a name".to_string(), "a name starts with a letter or `_`");
        }
        let mut signs: Vec<&str> = SIGNS.into_iter().filter(|sign| self.expects(sign)).collect();
        if self.expects(";") {
            // The grammar takes these after the variable of a `for` only to refuse them.
            signs.retain(|&sign| sign != ":" && sign != "in");
        }
        if self.expects("(") && !follows_operand {
            signs.insert(0, "(");
        }
        if signs.is_empty() {
            signs = self.expected.iter().map(|terminal| terminal.trim_matches('"')).collect();
        }
        let quoted: Vec<String> =
            signs.iter().take(3).map(|sign| format!("`{}`", sign.trim_end_matches("hole"))).collect();
        (quoted.join(" or "), "something is missing before this point, or is in the wrong place")
    }
}

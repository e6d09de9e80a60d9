//! Words for the last resort: what the grammar expected, and what it found.

use super::Failure;
use super::blank::starts_statement;
use crate::syntax::lookahead::Lookahead;
use crate::syntax::token::TokenKind;
use crate::syntax::{Diagnostic, Span};

/// The grammar often takes dozens of tokens. A terminal in the first column gives away what they start.
const PHRASES: [(&str, &str, &str); 5] = [
    (
        "return",
        "a statement",
        "a statement is a declaration, an assignment, a call, or starts with a keyword such as `if`",
    ),
    ("number", "an expression", "a value is missing here"),
    ("class", "a declaration", "a member starts with its type and name, and statements belong in a method"),
    ("declaration", "a type and a name", "write both, as in `int count`"),
    ("int", "a type", "write a type such as `int` or `List<string>`"),
];

/// The signs worth suggesting. An operator could nearly always follow too, and is rarely what was meant.
const SIGNS: [&str; 11] = [";", ")", "]", "}", "}hole", ":", "in", "while", ",", "{", "=>"];

pub fn describe(failure: &Failure, input: &Lookahead, span: Span) -> Diagnostic {
    let (kind, text) = (input.kind(failure.index), input.text(failure.index));
    // Among members, a lone name can only be a constructor's.
    if failure.expected.len() == 1
        && failure.expects("(")
        && input.before(failure.index) == TokenKind::Name
        && starts_statement(input, failure.index - 1)
    {
        let error = Diagnostic::error(span, "expected the declaration of a member, found a statement");
        return error.with_hint("move it into a method or a constructor");
    }
    let (wanted, hint) = wanted(failure);
    let is_keyword =
        kind != TokenKind::Name && !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase());
    let found = match kind {
        TokenKind::Edge => "the end of the file".to_string(),
        TokenKind::String | TokenKind::OpenInterpolation => "a string".to_string(),
        _ if text.is_empty() => "the end of the line".to_string(),
        _ => format!("`{}`", text.chars().take(40).collect::<String>()),
    };
    let error = Diagnostic::error(span, format!("expected {wanted}, found {found}"));
    match kind {
        _ if is_keyword && wanted == "a name" => {
            error.with_hint(format!("`{text}` is a keyword; write `@{text}` to use it as a name"))
        }
        TokenKind::Format => error.with_hint(
            "in an interpolated string a `:` starts the format, so put `a ? b : c` in parentheses",
        ),
        _ => error.with_hint(hint),
    }
}

fn wanted(failure: &Failure) -> (String, &'static str) {
    if let Some(&(_, phrase, hint)) = PHRASES.iter().find(|(terminal, ..)| failure.expects(terminal)) {
        return (phrase.to_string(), hint);
    }
    let mut signs: Vec<&str> = SIGNS.into_iter().filter(|sign| failure.expects(sign)).collect();
    // Where no name follows `int`, the grammar reads on as if for `int.MaxValue`.
    let follows_type = failure.expected.len() == 1 && failure.expects(".");
    if follows_type || failure.expects("name") && signs.iter().all(|&sign| sign == "}") {
        return ("a name".to_string(), "a name starts with a letter or `_`");
    }
    if failure.expects("(") && !failure.expects("*") {
        signs.insert(0, "(");
    }
    if signs.is_empty() {
        signs = failure.expected.iter().map(|terminal| terminal.trim_matches('"')).collect();
    }
    let quoted: Vec<String> =
        signs.iter().take(3).map(|sign| format!("`{}`", sign.trim_end_matches("hole"))).collect();
    (quoted.join(" or "), "something is missing before this point, or is in the wrong place")
}

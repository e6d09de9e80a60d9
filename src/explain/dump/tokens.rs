//! The `tokens` stage: what the parser is given, after `classify` has told apart the tokens that C# spells alike.

use super::outline::{NOTE, Outline};
use crate::events::table::printable;
use crate::syntax::{self, Diagnostic, SourceFile, TokenKind};

pub fn dump<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Result<String, Vec<Diagnostic>> {
    let mut outline = Outline::default();
    for file in files {
        outline.heading(file.name());
        for tokens in syntax::tokens(file)?.chunk_by(|a, b| file.line_of(a.start) == file.line_of(b.start)) {
            let number = file.line_of(tokens[0].start);
            outline.quote(number, file.line_text(number), "");
            for token in tokens {
                let text = printable(&file.text()[token.start as usize..token.end as usize]);
                outline.line(format_args!("      {text:<20} {NOTE}{}{NOTE:#}", describe(token.kind, &text)));
            }
        }
    }
    Ok(outline.finish())
}

fn describe(kind: TokenKind, text: &str) -> &'static str {
    match kind {
        TokenKind::Name => "name",
        TokenKind::Number => "number",
        TokenKind::Character => "character",
        TokenKind::String | TokenKind::RawString => "string",
        TokenKind::OpenInterpolation => "starts an interpolated string",
        TokenKind::CloseInterpolation => "ends an interpolated string",
        TokenKind::Text | TokenKind::VerbatimText | TokenKind::RawText => "text",
        TokenKind::OpenHole => "starts a hole",
        TokenKind::CloseHole => "ends a hole",
        TokenKind::Format | TokenKind::VerbatimFormat => "format",
        TokenKind::Predefined(_) => "type keyword",
        TokenKind::Modifier(_) | TokenKind::RefusedModifier | TokenKind::Static => "modifier",
        TokenKind::OpenAngle => "starts type arguments",
        TokenKind::CloseAngle => "ends type arguments",
        TokenKind::OpenType => "starts a cast or a tuple type",
        TokenKind::CloseType => "ends a cast or a tuple type",
        TokenKind::OpenPattern => "starts a pattern",
        TokenKind::Nullable => "makes a type nullable",
        TokenKind::NullConditional => "skips the rest if null",
        TokenKind::Rank => "makes an array type",
        _ if text.starts_with(char::is_alphabetic) => "keyword",
        _ if "()[]{};,.:".contains(text) => "punctuation",
        _ => "operator",
    }
}

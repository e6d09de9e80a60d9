//! Guesses from the indentation where one brace is missing or extra.
//!
//! After such a mistake everything seems to be in the wrong place, and checking it would give a flood of false
//! errors. So a guess counts only if it leaves every brace in line with its partner.

use super::SourceFile;
use super::token::{Token, TokenKind};

/// The first pair of braces whose lines are indented differently. A missing brace shows only at the end
/// of the file, but this is nearly always where it went missing.
pub fn misaligned(tokens: &[Token], file: &SourceFile) -> Option<(Token, Token)> {
    let mut openers = Vec::new();
    tokens.iter().find_map(|&token| {
        if token.kind == TokenKind::OpenBrace {
            openers.push(token);
        }
        let opener = openers.pop_if(|_| token.kind == TokenKind::CloseBrace)?;
        (indentation(file, opener) != indentation(file, token)).then_some((opener, token))
    })
}

/// The tokens without the `}` that closes nothing, or with a partner for the `{` that is never closed.
pub fn repair(mut tokens: Vec<Token>, culprit: Token, file: &SourceFile) -> Option<Vec<Token>> {
    let position = tokens.iter().position(|token| token.start == culprit.start)?;
    if culprit.kind == TokenKind::OpenBrace {
        let end = end_of_block(&tokens, position, file)?;
        tokens.insert(end, Token::empty(TokenKind::CloseBrace, tokens[end - 1].end));
        // The new brace stands on the block's last line, so it says nothing of the indentation.
        let others = [&tokens[..position], &tokens[position + 1..end], &tokens[end + 1..]].concat();
        misaligned(&others, file).is_none().then_some(tokens)
    } else {
        tokens.remove(position);
        misaligned(&tokens, file).is_none().then_some(tokens)
    }
}

/// Where the lines after a `{` stop being indented further than its own. `None` if the block would be empty.
fn end_of_block(tokens: &[Token], opener: usize, file: &SourceFile) -> Option<usize> {
    let line = file.line_of(tokens[opener].start);
    let depth = indentation(file, tokens[opener]);
    let is_inside = |&&token: &&Token| file.line_of(token.start) == line || indentation(file, token) > depth;
    let length = tokens[opener + 1..].iter().take_while(is_inside).count();
    (length > 0).then_some(opener + 1 + length)
}

/// Of the line on which a token starts.
fn indentation(file: &SourceFile, token: Token) -> usize {
    let line = &file.text()[file.line_start(file.line_of(token.start))..];
    line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

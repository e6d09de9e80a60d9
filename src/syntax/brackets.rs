//! Makes the brackets of a file balance, so that every later pass can step over a bracketed group.

use super::limits::MAX_BRACKET_NESTING;
use super::report::Report;
use super::token::{Token, TokenKind};
use super::{Diagnostic, SourceFile};

/// Reports unbalanced brackets and repairs them. Gives `None` if the rest of the file cannot be trusted:
/// after a missing or extra brace, everything seems to be in the wrong place.
pub fn balance(tokens: Vec<Token>, report: &mut Report) -> Option<Vec<Token>> {
    let mut balancer = Balancer { output: Vec::with_capacity(tokens.len()), open: Vec::new(), report };
    for &token in &tokens {
        match token.kind {
            kind if kind.is_opener() => balancer.open(token)?,
            TokenKind::CloseParen | TokenKind::CloseBracket => balancer.close_group(token),
            TokenKind::CloseBrace | TokenKind::CloseHole => balancer.close_brace(token)?,
            TokenKind::Semicolon => balancer.semicolon(token),
            _ => balancer.output.push(token),
        }
    }
    balancer.finish()
}

struct Balancer<'a, 'r> {
    output: Vec<Token>,
    /// Where in `output` the brackets that are still open lie.
    open: Vec<usize>,
    report: &'r mut Report<'a>,
}

impl Balancer<'_, '_> {
    fn innermost(&self) -> Option<TokenKind> {
        self.open.last().map(|&index| self.output[index].kind)
    }

    fn open(&mut self, token: Token) -> Option<()> {
        if self.open.len() == MAX_BRACKET_NESTING {
            let message = format!("brackets are nested more than {MAX_BRACKET_NESTING} deep");
            self.error(token, message, "move the inner part into a variable or a method");
            return None;
        }
        self.open.push(self.output.len());
        self.output.push(token);
        Some(())
    }

    fn close_group(&mut self, token: Token) {
        if self.innermost().and_then(TokenKind::closer) == Some(token.kind) {
            self.open.pop();
            self.output.push(token);
        } else {
            self.unopened(token);
            self.output.push(Token { kind: TokenKind::Error, ..token });
        }
    }

    fn close_brace(&mut self, token: Token) -> Option<()> {
        self.abandon_groups(|_| true);
        if self.innermost().and_then(TokenKind::closer) != Some(token.kind) {
            let misaligned = self.misaligned_braces().map(|(_, closer)| closer);
            self.unopened(misaligned.unwrap_or(token));
            return None;
        }
        self.close_group(token);
        Some(())
    }

    /// A `;` ends every `(` and `[` of its statement, except in the header of a `for`.
    fn semicolon(&mut self, token: Token) {
        self.abandon_groups(|before| before != Some(TokenKind::For));
        self.output.push(token);
    }

    /// Closes the innermost `(` and `[` while the token before each passes a test. We cannot tell where the
    /// closer belongs, so the contents become an `Error`.
    fn abandon_groups(&mut self, test: impl Fn(Option<TokenKind>) -> bool) {
        while let Some(&index) = self.open.last() {
            let opener = self.output[index];
            let (closer, hint) = match opener.kind {
                TokenKind::OpenParen => (TokenKind::CloseParen, "add the missing `)`"),
                TokenKind::OpenBracket => (TokenKind::CloseBracket, "add the missing `]`"),
                _ => return,
            };
            if !test(self.output[..index].last().map(|token| token.kind)) {
                return;
            }
            self.unclosed(opener, hint);
            self.open.pop();
            self.output.truncate(index + 1);
            self.output.extend([TokenKind::Error, closer].map(|kind| Token::empty(kind, opener.end)));
        }
    }

    fn finish(mut self) -> Option<Vec<Token>> {
        // An unclosed comment or string has swallowed the closers, and has been reported.
        let is_cut_short = self.output.last().is_some_and(|token| token.kind == TokenKind::Error);
        if is_cut_short && !self.open.is_empty() {
            return None;
        }
        self.abandon_groups(|_| true);
        let Some(&index) = self.open.last() else { return Some(self.output) };
        let opener = self.misaligned_braces().map_or(self.output[index], |(opener, _)| opener);
        self.unclosed(opener, "add the missing `}`");
        None
    }

    /// The first pair of braces whose lines are indented differently. A missing brace shows only at the end
    /// of the file, but this is nearly always where it went missing.
    fn misaligned_braces(&self) -> Option<(Token, Token)> {
        let file = self.report.file;
        let mut openers = Vec::new();
        self.output.iter().find_map(|&token| {
            if token.kind == TokenKind::OpenBrace {
                openers.push(token);
            }
            let opener = openers.pop_if(|_| token.kind == TokenKind::CloseBrace)?;
            let (first, last) = (file.line_of(opener.start), file.line_of(token.start));
            (first != last && indentation(file, first) != indentation(file, last)).then_some((opener, token))
        })
    }

    fn unclosed(&mut self, opener: Token, hint: &str) {
        let text = &self.report.file.text()[opener.start as usize..opener.end as usize];
        self.error(opener, format!("this `{text}` is never closed"), hint);
    }

    fn unopened(&mut self, closer: Token) {
        let text = &self.report.file.text()[closer.start as usize..closer.end as usize];
        self.error(
            closer,
            format!("this `{text}` closes nothing"),
            "remove it, or add the bracket that opens it",
        );
    }

    fn error(&mut self, token: Token, message: String, hint: &str) {
        self.report.add(Diagnostic::error(self.report.span(token.start, token.end), message).with_hint(hint));
    }
}

fn indentation(file: &SourceFile, line: u32) -> usize {
    file.text()[file.line_start(line)..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

//! Makes the brackets of a file balance, so that every later pass can step over a bracketed group.

use super::limits::MAX_BRACKET_NESTING;
use super::report::Report;
use super::token::{Token, TokenKind};
use super::{Diagnostic, braces};

/// Why the rest of a file cannot be trusted.
pub enum Unbalanced {
    /// This brace seems to have no partner.
    Brace(Token),
    Otherwise,
}

/// Reports unbalanced brackets, and repairs all but braces.
pub fn balance(tokens: &[Token], report: &mut Report) -> Result<Vec<Token>, Unbalanced> {
    let mut balancer = Balancer { output: Vec::with_capacity(tokens.len()), open: Vec::new(), report };
    for &token in tokens {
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

    fn open(&mut self, token: Token) -> Result<(), Unbalanced> {
        if self.open.len() == MAX_BRACKET_NESTING {
            let message = format!("brackets are nested more than {MAX_BRACKET_NESTING} deep");
            self.error(token, message, "move the inner part into a variable or a method");
            return Err(Unbalanced::Otherwise);
        }
        self.open.push(self.output.len());
        self.output.push(token);
        Ok(())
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

    fn close_brace(&mut self, token: Token) -> Result<(), Unbalanced> {
        self.abandon_groups(|_| true);
        if self.innermost().and_then(TokenKind::closer) != Some(token.kind) {
            let closer =
                braces::misaligned(&self.output, self.report.file).map_or(token, |(_, closer)| closer);
            self.unopened(closer);
            return Err(Unbalanced::Brace(closer));
        }
        self.close_group(token);
        Ok(())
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

    fn finish(mut self) -> Result<Vec<Token>, Unbalanced> {
        // An unclosed comment or string has swallowed the closers, and has been reported.
        let is_cut_short = self.output.last().is_some_and(|token| token.kind == TokenKind::Error);
        if is_cut_short && !self.open.is_empty() {
            return Err(Unbalanced::Otherwise);
        }
        self.abandon_groups(|_| true);
        let Some(&index) = self.open.last() else { return Ok(self.output) };
        let misaligned = braces::misaligned(&self.output, self.report.file);
        let opener = misaligned.map_or(self.output[index], |(opener, _)| opener);
        self.unclosed(opener, "add the missing `}`");
        Err(Unbalanced::Brace(opener))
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

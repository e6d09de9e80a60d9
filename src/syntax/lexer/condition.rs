//! Evaluates the condition of an `#if`, by recursive descent. It is needed before the parser has started.

use std::collections::BTreeSet;

use crate::syntax::limits::MAX_BRACKET_NESTING;

/// `None` if the text is not a condition.
pub fn evaluate(text: &str, symbols: &BTreeSet<&str>) -> Option<bool> {
    let mut reader = Reader { rest: text, symbols, depth: 0 };
    let truth = reader.or()?;
    reader.rest.trim().is_empty().then_some(truth)
}

pub fn is_symbol(text: &str) -> bool {
    text.chars().all(is_in_symbol) && text.starts_with(|first: char| !first.is_ascii_digit())
}

fn is_in_symbol(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

struct Reader<'a> {
    rest: &'a str,
    symbols: &'a BTreeSet<&'a str>,
    /// How many parentheses are open.
    depth: usize,
}

impl Reader<'_> {
    fn take(&mut self, sign: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(sign);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn or(&mut self) -> Option<bool> {
        let mut truth = self.and()?;
        while self.take("||") {
            truth |= self.and()?;
        }
        Some(truth)
    }

    fn and(&mut self) -> Option<bool> {
        let mut truth = self.equality()?;
        while self.take("&&") {
            truth &= self.equality()?;
        }
        Some(truth)
    }

    fn equality(&mut self) -> Option<bool> {
        let mut truth = self.negation()?;
        loop {
            if self.take("==") {
                truth = truth == self.negation()?;
            } else if self.take("!=") {
                truth = truth != self.negation()?;
            } else {
                return Some(truth);
            }
        }
    }

    fn negation(&mut self) -> Option<bool> {
        let mut is_negated = false;
        while self.take("!") {
            is_negated = !is_negated;
        }
        Some(self.primary()? != is_negated)
    }

    fn primary(&mut self) -> Option<bool> {
        if self.depth < MAX_BRACKET_NESTING && self.take("(") {
            self.depth += 1;
            let truth = self.or()?;
            self.depth -= 1;
            return self.take(")").then_some(truth);
        }
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(|c| !is_in_symbol(c)).unwrap_or(text.len()));
        self.rest = rest;
        is_symbol(word).then(|| word == "true" || self.symbols.contains(word))
    }
}

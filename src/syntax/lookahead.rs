//! A list of tokens in which a bracketed group, or a list of type arguments, is crossed in one step.

use super::token::{Token, TokenKind, TokenKind::*};

pub struct Lookahead<'t> {
    pub tokens: &'t [Token],
    source: &'t str,
    /// For each bracket, the index of its partner. For a `<` that could open type arguments, the index of
    /// the `>`. Otherwise 0.
    partners: Vec<u32>,
}

impl<'t> Lookahead<'t> {
    /// The tokens' brackets must balance.
    pub fn new(tokens: &'t [Token], source: &'t str) -> Self {
        let mut this = Self { tokens, source, partners: vec![0; tokens.len()] };
        let (mut brackets, mut angles) = (Vec::new(), Vec::new());
        for (index, token) in tokens.iter().enumerate() {
            if token.kind.is_opener() {
                brackets.push(index);
            } else if let Some(opener) = brackets.pop_if(|_| token.kind.is_closer()) {
                this.partners[opener] = index as u32;
                this.partners[index] = opener as u32;
            }
            // Matching all the angles in one pass keeps `a<b<c<d<..` linear.
            match token.kind {
                Less if this.before(index) == Name => angles.push(index),
                _ if angles.is_empty() => {}
                Greater => this.partners[angles.pop().unwrap_or_default()] = index as u32,
                Name | Predefined(_) | Dot | Comma | Rank => {}
                Question if matches!(this.kind(index + 1), Comma | Greater | Rank) => {}
                _ => angles.clear(),
            }
        }
        this
    }

    pub fn kind(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(Edge, |token| token.kind)
    }

    pub fn before(&self, index: usize) -> TokenKind {
        self.kind(index.wrapping_sub(1))
    }

    pub fn text(&self, index: usize) -> &'t str {
        self.tokens.get(index).map_or("", |token| &self.source[token.start as usize..token.end as usize])
    }

    /// Whether a token follows the one before it with no space between.
    pub fn is_joined(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.start == self.tokens[index - 1].end)
    }

    /// The other bracket of a pair.
    pub fn partner(&self, bracket: usize) -> usize {
        self.partners[bracket] as usize
    }

    /// The index after a token, or after the whole group if the token opens one.
    pub fn step_over(&self, index: usize) -> usize {
        if self.kind(index).is_opener() { self.partner(index) + 1 } else { index + 1 }
    }

    /// The start of the token or group that ends just before `index`, which is not 0.
    pub fn step_back(&self, index: usize) -> usize {
        if self.before(index).is_closer() { self.partner(index - 1) } else { index - 1 }
    }

    /// The opening bracket of the innermost group around a token. A closer counts as inside its group.
    pub fn enclosing(&self, mut index: usize) -> Option<usize> {
        while index > 0 && !self.before(index).is_opener() {
            index = self.step_back(index);
        }
        index.checked_sub(1)
    }

    /// If what starts here has the shape of type arguments, the index after them.
    pub fn type_arguments_end(&self, index: usize) -> Option<usize> {
        (self.kind(index) == Less && self.partner(index) != 0).then(|| self.partner(index) + 1)
    }

    /// If a name such as `A.B<C>.D` starts here, the index after it.
    pub fn name_end(&self, mut index: usize) -> Option<usize> {
        while self.kind(index) == Name {
            let end = self.type_arguments_end(index + 1).unwrap_or(index + 1);
            if self.kind(end) != Dot || self.kind(end + 1) != Name {
                return Some(end);
            }
            index = end + 1;
        }
        None
    }

    /// If what starts here has the shape of a type, the index after it.
    pub fn type_end(&self, index: usize) -> Option<usize> {
        let mut end = if let Predefined(_) = self.kind(index) { index + 1 } else { self.name_end(index)? };
        while matches!(self.kind(end), Rank | Question) {
            end += 1;
        }
        Some(end)
    }
}

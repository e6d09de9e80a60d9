//! A list of tokens in which a bracketed group, or a list of type arguments, is crossed in one step.

use super::token::{Token, TokenKind, TokenKind::*};

pub struct Lookahead<'t> {
    pub tokens: &'t [Token],
    source: &'t str,
    /// For an opening bracket, the index of its partner. For a `<` that could open type arguments, the index
    /// of the `>`. Otherwise 0.
    closers: Vec<u32>,
}

impl<'t> Lookahead<'t> {
    /// The tokens' brackets must balance.
    pub fn new(tokens: &'t [Token], source: &'t str) -> Self {
        let mut this = Self { tokens, source, closers: vec![0; tokens.len()] };
        let mut brackets = Vec::new();
        // Each `<` after which there have been only the tokens of types. One pass keeps `a<b<c<..` linear.
        let mut angles = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            if token.kind.is_opener() {
                brackets.push(index);
            } else if let Some(opener) = brackets.pop_if(|_| token.kind.is_closer()) {
                this.closers[opener] = index as u32;
                while angles.pop_if(|angle| *angle > opener).is_some() {}
                if token.kind == CloseParen && !angles.is_empty() && this.holds(opener, Comma) {
                    continue; // a tuple type
                }
            }
            match token.kind {
                Less if this.before(index) == Name => angles.push(index),
                _ if angles.is_empty() => {}
                Greater if angles.last() > brackets.last() => {
                    this.closers[angles.pop().unwrap_or_default()] = index as u32;
                }
                In | Out if matches!(this.before(index), Less | Comma) => {}
                _ if this.may_be_in_type(index) => {}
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

    /// The index after a token, or after the whole group if the token opens one.
    pub fn step_over(&self, index: usize) -> usize {
        match self.closers.get(index) {
            None | Some(0) => index + 1,
            Some(&closer) => closer as usize + 1,
        }
    }

    /// Whether what starts here has the shape of type arguments.
    pub fn is_angled(&self, index: usize) -> bool {
        self.kind(index) == Less && self.closers[index] != 0
    }

    /// The tokens directly inside a group. An inner group is represented by its opener.
    pub fn inside(&self, opener: usize) -> impl Iterator<Item = usize> {
        let closer = self.step_over(opener) - 1;
        let indices = std::iter::successors(Some(opener + 1), |&index| Some(self.step_over(index)));
        indices.take_while(move |&index| index < closer)
    }

    pub fn holds(&self, opener: usize, kind: TokenKind) -> bool {
        self.inside(opener).any(|index| self.kind(index) == kind)
    }

    /// Whether a token could be part of a type. How they fit together is for the grammar to say.
    pub fn may_be_in_type(&self, index: usize) -> bool {
        match self.kind(index) {
            Name | Predefined(_) | Decimal | Dot | ColonColon | Comma | Rank => true,
            // The `?` of `T?`, which in a tuple may have a name after it.
            Question if self.kind(index + 1) == Name => matches!(self.kind(index + 2), Comma | CloseParen),
            Question => matches!(self.kind(index + 1), Comma | Greater | Rank | CloseParen),
            Star => matches!(self.before(index), Predefined(_)),
            OpenParen => matches!(self.before(index), Less | Comma | OpenParen),
            _ => false,
        }
    }
}

//! Makes the decisions for which C# needs more than one token of lookahead, so that the grammar needs only one.
//!
//! | Spelling | May be | Or | Decided by |
//! |---|---|---|---|
//! | `a < b` | a comparison | the start of `a<b> x` or `a<b>(x)` | what follows the `>` |
//! | `> >` | a shift | the end of two lists of type arguments | the decision on `<` |
//! | `(a)`, `(a, b)` | a value | a cast, a tuple type or a pattern | what is inside, and what follows |
//! | `a ? b` | a conditional | a declaration of `b`, of type `a?` | whether a `:` follows |
//! | `where`, `not`, `record` | a name | a keyword | `keywords` |

use super::keywords;
use super::lookahead::Lookahead;
use super::token::{Token, TokenKind, TokenKind::*};
use super::tree::BinaryOperator;

/// The tokens' brackets must balance.
pub fn classify(tokens: &[Token], source: &str) -> Vec<Token> {
    let mut classifier = Classifier {
        input: Lookahead::new(tokens, source),
        next: 0,
        output: Vec::with_capacity(tokens.len()),
        lead: Edge,
        is_declaring: false,
        group: Group::default(),
        outer_groups: Vec::new(),
    };
    while classifier.next < tokens.len() {
        classifier.step();
    }
    classifier.output
}

struct Classifier<'t> {
    input: Lookahead<'t>,
    /// The index of the first token of `input` that has not been classified.
    next: usize,
    output: Vec<Token>,
    /// The last token that is no part of a name or a type, such as the `new` of `new A.B<C>`.
    lead: TokenKind,
    /// Whether a name has followed a type since then, as in `int F`.
    is_declaring: bool,
    group: Group,
    outer_groups: Vec<Group>,
}

/// What is known of the inside of a pair of brackets.
#[derive(Clone, Copy, Default)]
struct Group {
    /// It is a list of values, in which `a < b, c > d` is two comparisons and not a declaration.
    holds_values: bool,
    /// It is the left side of a deconstruction, or a part of one.
    holds_targets: bool,
    /// Each of its items starts with a pattern.
    holds_patterns: bool,
    is_in_pattern: bool,
}

impl Classifier<'_> {
    fn step(&mut self) {
        match self.peek(0) {
            Name if self.input.text(self.next) == "when" && self.is_filter() => self.emit(When),
            Name => self.emit(self.word(self.next)),
            Switch if self.peek(1) == OpenBrace => self.emit(SwitchExpression),
            Less if self.is_type_arguments() => self.emit_type(),
            Greater => self.greater(),
            Question => self.emit(self.question()),
            OpenParen if self.group.is_in_pattern && self.is_pattern(self.next) => self.open(OpenPattern),
            OpenParen if self.is_type_in_parentheses() => self.cast_or_tuple_type(),
            kind if kind.is_opener() => self.open(kind),
            kind if kind.is_closer() => {
                self.group = self.outer_groups.pop().unwrap_or_default();
                self.emit(kind);
            }
            kind => self.emit(kind),
        }
    }

    fn peek(&self, distance: usize) -> TokenKind {
        self.input.kind(self.next + distance)
    }

    /// What a token that has been passed turned out to be; the last one is at distance 1.
    fn behind(&self, distance: usize) -> TokenKind {
        self.output.get(self.output.len().wrapping_sub(distance)).map_or(Edge, |token| token.kind)
    }

    /// What the token at `index` is, once contextual keywords have been told from names.
    fn word(&self, index: usize) -> TokenKind {
        match self.input.kind(index) {
            Name => keywords::classify(&self.input, index, self.group.is_in_pattern),
            kind => kind,
        }
    }

    fn emit(&mut self, kind: TokenKind) {
        self.emit_merged(kind, 1);
    }

    fn emit_merged(&mut self, kind: TokenKind, count: usize) {
        match kind {
            Name | This => self.is_declaring |= self.behind(1).ends_type(),
            Predefined(_) | Decimal | Dot | ColonColon | Rank | Nullable => {}
            _ => {
                self.lead = kind;
                self.is_declaring = false;
            }
        }
        match kind {
            Is | Case => self.group.is_in_pattern = true,
            Comma | Semicolon => self.group.is_in_pattern = self.group.holds_patterns,
            // It ends a `case`, but not `{ Length: 1 }`.
            Colon => self.group.is_in_pattern &= self.group.holds_patterns,
            When | Arrow | Question | Coalesce | AndAnd | OrOr | Bar | Caret | Ampersand | Equal
            | NotEqual => {
                self.group.is_in_pattern = false;
            }
            _ => {}
        }
        self.push(kind, count);
    }

    fn push(&mut self, kind: TokenKind, count: usize) {
        let merged = &self.input.tokens[self.next..self.next + count];
        self.output.push(Token { kind, start: merged[0].start, end: merged[count - 1].end });
        self.next += count;
    }

    /// Passes on the next `<..>` or `(..)`, all of which is known to be part of a type.
    fn emit_type(&mut self) {
        let end = self.input.step_over(self.next);
        while self.next < end {
            let kind = match self.peek(0) {
                Less => OpenAngle,
                Greater => CloseAngle,
                OpenParen => OpenType,
                CloseParen => CloseType,
                Question => Nullable,
                kind => kind,
            };
            self.push(kind, 1);
        }
    }

    /// A name after a tuple type is being declared. One after a cast is not.
    fn cast_or_tuple_type(&mut self) {
        let is_tuple = self.input.holds(self.next, Comma);
        self.emit_type();
        self.is_declaring |= is_tuple && matches!(self.peek(0), Name | This);
    }

    fn open(&mut self, kind: TokenKind) {
        let holds_patterns = match kind {
            OpenPattern => true,
            OpenBrace | OpenBracket => self.group.is_in_pattern || self.behind(1) == SwitchExpression,
            _ => false,
        };
        let holds_targets = kind == OpenParen && self.opens_targets();
        let holds_values = !holds_patterns && !holds_targets && !self.opens_declarations();
        self.emit(kind);
        self.outer_groups.push(self.group);
        self.group = Group { holds_values, holds_targets, holds_patterns, is_in_pattern: holds_patterns };
    }

    /// Whether the next `(` is one of those in `(List<int> a, (b, c)) = value`.
    fn opens_targets(&self) -> bool {
        matches!(self.input.kind(self.input.step_over(self.next)), Assign | In)
            || self.group.holds_targets && matches!(self.behind(1), OpenParen | Comma)
    }

    /// Whether the next bracket opens a block or a list of parameters.
    fn opens_declarations(&self) -> bool {
        let end = self.input.step_over(self.next);
        match (self.peek(0), self.input.kind(end)) {
            (OpenBrace, _) => keywords::is_block(&self.input, self.next),
            _ if self.is_declaring
                || matches!(self.lead, Record | Struct | Class)
                || self.behind(1) == Catch =>
            {
                true
            }
            (_, OpenBrace | Arrow) => self.lead != New,
            (_, Colon) => matches!(self.input.kind(end + 1), Base | This),
            _ => false,
        }
    }

    /// Whether the next word stands between a `catch (..)` and `(..) { .. }`.
    fn is_filter(&self) -> bool {
        let follower = self.input.kind(self.input.step_over(self.next + 1));
        matches!(self.behind(1), Catch | CloseParen) && self.peek(1) == OpenParen && follower == OpenBrace
    }

    /// Whether the name that is being read can only be a type.
    fn expects_type(&self) -> bool {
        matches!(self.lead, New | As | Operator)
    }

    /// Whether it can only be a value.
    fn expects_value(&self) -> bool {
        matches!(self.lead, Assign | Return | Arrow)
    }

    /// As in the C# specification, the token after `a<b>` decides whether those are type arguments.
    fn is_type_arguments(&self) -> bool {
        if !self.input.is_angled(self.next) {
            return false;
        }
        let end = self.input.step_over(self.next);
        match self.word(end) {
            Name | This if self.expects_value() => false,
            Name | This => {
                !self.group.holds_values
                    || self.group.is_in_pattern
                    || self.lead == Out
                    || matches!(self.input.kind(end + 1), Assign | In | Semicolon)
            }
            Colon | Semicolon | Comma | Dot | Question | Rank | Format | VerbatimFormat | Arrow => true,
            Equal | NotEqual | Bar | Caret | Ampersand | AndAnd | OrOr => true,
            Operator | Where | And | Or | When => true,
            kind => kind.is_opener() || kind.is_closer() || self.expects_type() || self.lead == Is,
        }
    }

    /// The lexer leaves each `>` single, in case it closes type arguments. This one does not.
    fn greater(&mut self) {
        let joined =
            |distance| if self.input.is_joined(self.next + distance) { self.peek(distance) } else { Edge };
        match (joined(1), joined(2)) {
            (Greater, Greater) => self.emit_merged(UnsignedShiftRight, 3),
            (Greater, GreaterOrEqual) => {
                self.emit_merged(CompoundAssign(BinaryOperator::UnsignedShiftRight), 3)
            }
            (Greater, _) => self.emit_merged(ShiftRight, 2),
            (GreaterOrEqual, _) => self.emit_merged(CompoundAssign(BinaryOperator::ShiftRight), 2),
            _ => self.emit(Greater),
        }
    }

    fn question(&self) -> TokenKind {
        match self.word(self.next + 1) {
            Dot => NullConditional,
            _ if matches!(self.lead, New | Operator) && self.behind(1).ends_type() => Nullable,
            OpenBracket if self.input.is_joined(self.next + 1) => NullConditional,
            Rank if self.peek(2) == Colon => Question,
            CloseParen | Comma | Semicolon | OpenBrace | Rank | Arrow | Operator | Where => Nullable,
            // The `?` of `x is T ? a : b` is not part of the type.
            next if self.lead == As || self.group.is_in_pattern => {
                if next.starts_expression() {
                    Question
                } else {
                    Nullable
                }
            }
            Name | This if !self.expects_value() && !self.is_conditional_branch(self.next + 1) => Nullable,
            _ => Question,
        }
    }

    /// Whether the name after a `?` goes on to the `:` of a conditional, or is being declared.
    fn is_conditional_branch(&self, mut index: usize) -> bool {
        let input = &self.input;
        index += 1;
        while input.is_angled(index) || input.kind(index) == Dot {
            index = if input.kind(index) == Dot { index + 2 } else { input.step_over(index) };
        }
        if matches!(input.kind(index), OpenParen | OpenBracket) {
            index = input.step_over(index);
        }
        match self.word(index) {
            Semicolon | Comma | CloseParen | CloseBracket | OpenBrace | In | Where => false,
            Assign | Arrow => {
                while !matches!(input.kind(index), Colon | Question | Semicolon | Comma | Edge)
                    && !input.kind(index).is_closer()
                {
                    index = input.step_over(index);
                }
                input.kind(index) == Colon
            }
            _ => true,
        }
    }

    /// Whether the next `(` opens a cast or a tuple type.
    fn is_type_in_parentheses(&self) -> bool {
        let input = &self.input;
        let is_in_type = |index| match input.kind(index) {
            OpenParen => input.may_be_in_type(index) && input.holds(index, Comma),
            _ => input.may_be_in_type(index) || input.is_angled(index),
        };
        if matches!(self.behind(1), Name | CloseAngle)
            || self.peek(1) == CloseParen
            || !input.inside(self.next).all(is_in_type)
        {
            return false;
        }
        let end = input.step_over(self.next);
        let cannot_be_value =
            matches!(input.before(end - 1), Predefined(_) | Decimal | Rank | Question | Star);
        let follower = self.word(end);
        if input.holds(self.next, Comma) {
            return cannot_be_value
                || matches!(follower, Name | This | Operator | Rank)
                || follower == Question && self.expects_operand() && self.behind(1) != Bang
                || matches!((self.behind(1), follower), (As, _) | (New, OpenBracket | Question))
                || matches!((self.behind(3), self.behind(1)), (Using, Assign))
                || matches!((self.behind(2), self.behind(1)), (Default | TypeOperator, OpenParen));
        }
        // The C# specification's rule: `(T)` is a cast if `T` can only be a type, or if an operand follows.
        self.expects_operand()
            && match follower {
                _ if cannot_be_value => true,
                OpenParen | Tilde => true,
                OpenBracket | Rank => input.before(end - 1) == Greater,
                Bang => input.kind(end + 1).starts_expression(),
                _ => follower.starts_operand(),
            }
    }

    /// False where a `(` belongs to what stands before it, as in a call or after `if`.
    fn expects_operand(&self) -> bool {
        let last = self.behind(1);
        !last.ends_type()
            && !matches!(
                last,
                CloseParen | CloseBracket | This | Base | New | Delegate | Default | TypeOperator
            )
            && !matches!(last, If | While | Switch | Lock | Using | Catch | Checked | Unchecked)
    }

    /// Whether parentheses in a pattern hold something that no constant such as `(A | B)` could.
    fn is_pattern(&self, opener: usize) -> bool {
        let input = &self.input;
        let gives_away = |index| match input.kind(index) {
            Name => {
                matches!(input.text(index), "not" | "and" | "or")
                    || input.before(index).ends_type()
                    || input.before(index).is_literal()
            }
            OpenParen => self.is_pattern(index),
            kind => matches!(kind, Comma | OpenBrace),
        };
        match input.kind(opener + 1) {
            Less | LessOrEqual | Greater | GreaterOrEqual | OpenBracket | Rank | CloseParen => true,
            Name if input.kind(opener + 2) == Colon => true,
            _ => input.inside(opener).any(gives_away),
        }
    }
}

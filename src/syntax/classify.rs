//! Tells apart the tokens that C# spells alike, so that the grammar needs only one token of lookahead.
//!
//! | Spelling | May be | Or |
//! |---|---|---|
//! | `a < b` | a comparison | the start of `a<b> x` or `a<b>(x)` |
//! | `> >` | a shift | the end of two lists of type arguments |
//! | `(a)` | brackets | a cast, or a lambda's parameters |
//! | `a ? b` | a conditional | a declaration of `b`, of type `a?` |
//! | `a.b` | an expression | the type in a declaration |
//! | `new`, `static`, `delegate` | part of a declaration | part of an expression |
//! | `where`, `not`, `record` | a keyword | a name |

use super::Origin;
use super::lookahead::Lookahead;
use super::token::{Token, TokenKind, TokenKind::*};
use super::tree::{self, BinaryOperator};

pub fn classify(input: &Lookahead, origin: Origin) -> Vec<Token> {
    let output = Vec::with_capacity(input.tokens.len() * 5 / 4);
    let mut classifier =
        Classifier { input, origin, next: 0, output, groups: Vec::new(), declared_name_end: None };
    while classifier.next < input.tokens.len() {
        classifier.step();
    }
    classifier.output
}

struct Classifier<'t> {
    input: &'t Lookahead<'t>,
    origin: Origin,
    /// The index of the first token of `input` that has not been classified.
    next: usize,
    output: Vec<Token>,
    /// For each open bracket, whether declarations may stand directly inside it.
    groups: Vec<bool>,
    /// The index after the name that was declared last. A `(` there opens parameters.
    declared_name_end: Option<usize>,
}

impl Classifier<'_> {
    fn step(&mut self) {
        match self.peek(0) {
            Name | Predefined(_) => self.name(),
            New if self.is_new_modifier() => self.emit(Modifier(tree::Modifier::New)),
            New => self.keyword_and_type(New),
            Is if self.input.text(self.next + 1) == "not" => {
                self.emit(Is);
                self.keyword_and_type(Not);
            }
            kind @ (Is | As) => self.keyword_and_type(kind),
            Static if self.is_lambda(self.next + 1) => self.emit(LambdaStatic),
            Delegate if matches!(self.peek(1), OpenParen | OpenBrace) => self.emit(LambdaDelegate),
            Foreign if self.is_library_word("extern") => self.emit(Modifier(tree::Modifier::Extern)),
            Question => self.emit(self.question()),
            Greater => self.greater(),
            OpenParen if self.expects_operand() && self.is_cast() => self.cast(),
            OpenParen if self.expects_operand() && self.is_lambda(self.next) => self.open(OpenLambda),
            kind if kind.is_opener() => self.open(kind),
            kind => {
                self.groups.pop_if(|_| kind.is_closer());
                self.emit(kind);
            }
        }
    }

    fn peek(&self, distance: usize) -> TokenKind {
        self.input.kind(self.next + distance)
    }

    /// What a token that has been passed turned out to be; the last one is at distance 1.
    fn behind(&self, distance: usize) -> TokenKind {
        self.output.get(self.output.len().wrapping_sub(distance)).map_or(Edge, |token| token.kind)
    }

    fn emit(&mut self, kind: TokenKind) {
        self.emit_merged(kind, 1);
    }

    fn emit_merged(&mut self, kind: TokenKind, count: usize) {
        let merged = &self.input.tokens[self.next..self.next + count];
        self.output.push(Token { kind, start: merged[0].start, end: merged[count - 1].end });
        self.next += count;
    }

    /// Passes on the tokens before `end`, which are known to be part of a type.
    fn emit_type(&mut self, end: usize) {
        while self.next < end {
            self.emit(match self.peek(0) {
                Less => OpenAngle,
                Greater => CloseAngle,
                Question => Nullable,
                kind => kind,
            });
        }
    }

    fn is_library_word(&self, word: &str) -> bool {
        self.origin == Origin::Library && self.input.text(self.next) == word
    }

    fn name(&mut self) {
        if let Some(keyword) = self.contextual_keyword() {
            return self.emit(keyword);
        }
        if self.may_declare()
            && let Some(type_end) = self.declared_type_end(self.next)
        {
            self.output.push(Token::empty(Declaration, self.input.tokens[self.next].start));
            self.declared_name_end = self.input.name_end(type_end);
            return self.emit_type(type_end);
        }
        self.emit(self.peek(0));
        if let Some(end) =
            self.input.type_arguments_end(self.next).filter(|&end| self.follows_type_arguments(end))
        {
            self.emit_type(end);
        }
    }

    /// As in the C# specification, the token after `a<b>` decides whether those are type arguments.
    fn follows_type_arguments(&self, index: usize) -> bool {
        let kind = self.input.kind(index);
        kind.is_opener()
            || kind.is_closer()
            || matches!(kind, Colon | Semicolon | Comma | Dot | Question | Rank | Format | Arrow)
            || matches!(kind, Equal | NotEqual | Bar | Caret | Ampersand | AndAnd | OrOr)
            || self.is_where(index)
    }

    /// What the next name is, if it is a keyword in this place.
    fn contextual_keyword(&self) -> Option<TokenKind> {
        if !matches!(self.peek(1), Name | Class | Struct | Interface | New | This | OpenParen) {
            return None;
        }
        let after_group = self.input.kind(self.input.step_over(self.next + 1));
        match self.input.text(self.next) {
            "where" if self.is_where(self.next) => Some(Where),
            "partial" if self.is_library_word("partial") => Some(Modifier(tree::Modifier::Partial)),
            // Left as names, `await task;`, `record Point(int X);` and `var (a, b) = pair;` would parse.
            "await" | "record" if self.peek(1) != OpenParen => Some(Foreign),
            "var" if self.peek(1) == OpenParen && matches!(after_group, Assign | In) => Some(Foreign),
            _ => None,
        }
    }

    fn is_where(&self, index: usize) -> bool {
        self.input.kind(index + 2) == Colon
            && self.input.kind(index + 1) == Name
            && self.input.text(index) == "where"
    }

    /// Whether the last token is one that a declaration can follow.
    fn may_declare(&self) -> bool {
        let last = self.behind(1);
        matches!(last, Edge | Semicolon | OpenBrace | CloseBrace | Colon | Skipped | Case | Using)
            || matches!(last, CloseBracket | Modifier(_) | Static | Delegate)
            || matches!(last, OpenParen | OpenLambda | OpenBracket | Comma | Ref | Out | In | This | Params)
    }

    /// If `Type name` starts at `start`, the index of the name.
    fn declared_type_end(&self, start: usize) -> Option<usize> {
        let end = self.input.type_end(start)?;
        if !matches!(self.input.kind(end), Name | This | Operator) || self.is_where(end) {
            return None;
        }
        let is_declaration = match self.input.before(end) {
            Question => !self.is_conditional_branch(end),
            // `F(a < b, c > d)` passes two comparisons, but `void F(A<B, C> d)` declares a parameter.
            Greater => {
                self.groups.last() != Some(&false)
                    || self.behind(1) == Out
                    || matches!(self.input.kind(end + 1), Assign | In | Semicolon)
            }
            _ => true,
        };
        is_declaration.then_some(end)
    }

    /// Whether what follows a `?` goes on to the `:` of a conditional.
    fn is_conditional_branch(&self, start: usize) -> bool {
        let input = self.input;
        if input.kind(start) == Operator {
            return false;
        }
        let mut index = input.name_end(start).unwrap_or(start + 1);
        if (input.kind(index), input.kind(index + 1)) == (Dot, This) {
            index += 2;
        }
        if matches!(input.kind(index), OpenParen | OpenBracket) {
            index = input.step_over(index);
        }
        match input.kind(index) {
            Semicolon | Comma | CloseParen | CloseBracket | OpenBrace | In => false,
            Assign | Arrow => {
                while !matches!(input.kind(index), Colon | Question | Semicolon | Comma | Edge)
                    && !input.kind(index).is_closer()
                {
                    index = input.step_over(index);
                }
                input.kind(index) == Colon
            }
            _ => !self.is_where(index),
        }
    }

    fn is_new_modifier(&self) -> bool {
        matches!(self.peek(1), Modifier(_) | Static | Class | Struct | Interface | Enum | Delegate)
            || self.may_declare() && self.declared_type_end(self.next + 1).is_some()
    }

    /// Only a type can follow `new`, `is` and `as`.
    fn keyword_and_type(&mut self, keyword: TokenKind) {
        self.emit(keyword);
        if let Some(end) = self.input.type_end(self.next) {
            // The `?` of `x is T ? a : b` is not part of the type.
            let is_conditional =
                self.input.before(end) == Question && self.input.kind(end).starts_expression();
            self.emit_type(if is_conditional && keyword != New { end - 1 } else { end });
        }
    }

    fn question(&self) -> TokenKind {
        match self.peek(1) {
            Dot => NullConditional,
            OpenBracket if self.input.is_joined(self.next + 1) => NullConditional,
            CloseParen | Comma | OpenBrace | Rank => Nullable,
            _ if self.is_where(self.next + 1) => Nullable,
            _ => Question,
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

    /// False where a `(` belongs to what stands before it, as in a call or after `if`.
    fn expects_operand(&self) -> bool {
        let last = self.behind(1);
        !matches!(last, Name | CloseAngle | CloseParen | CloseBracket | This | Base | New | Foreign)
            && !matches!(last, If | While | Switch | Lock | Using | Default | Unchecked | LambdaDelegate)
            && self.behind(2) != Operator
    }

    fn is_lambda(&self, start: usize) -> bool {
        match self.input.kind(start) {
            Name | OpenParen => self.input.kind(self.input.step_over(start)) == Arrow,
            Delegate => matches!(self.input.kind(start + 1), OpenParen | OpenBrace),
            _ => false,
        }
    }

    /// The C# specification's rule: `(T)` is a cast if `T` can only be a type, or if an operand follows.
    fn is_cast(&self) -> bool {
        let closer = self.input.partner(self.next);
        if self.input.type_end(self.next + 1) != Some(closer) {
            return false;
        }
        match self.input.kind(closer + 1) {
            _ if matches!(self.input.before(closer), Predefined(_) | Rank | Question) => true,
            OpenParen | Tilde => true,
            Bang => self.input.kind(closer + 2).starts_expression(),
            next => next.starts_operand(),
        }
    }

    fn cast(&mut self) {
        let closer = self.input.partner(self.next);
        self.emit(OpenCast);
        self.emit_type(closer);
        self.emit(CloseCast);
    }

    fn open(&mut self, kind: TokenKind) {
        let closer = self.input.partner(self.next);
        let holds_declarations = match (kind, self.input.kind(closer + 1)) {
            // A block ends with a statement or a member, and an initializer with an expression.
            (OpenBrace, _) => matches!(self.input.before(closer), Semicolon | CloseBrace | Skipped | Error),
            (_, OpenBrace | Arrow) => true,
            (_, Colon) => matches!(self.input.kind(closer + 2), Base | This),
            _ => self.declared_name_end == Some(self.next),
        };
        self.groups.push(holds_declarations);
        self.emit(kind);
    }
}

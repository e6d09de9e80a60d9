//! Shorthand for making nodes of the typed tree. Nothing here checks anything.

use crate::check::model::{
    BinaryOperator, Block, Body, Constant, Conversion, Expression, ExpressionKind as Kind, FieldRef,
    FunctionId, Local, LocalId, LocalKind, Loop, Mode, Statement, StatementKind, Symbols, Type,
    UnaryOperator,
};
use crate::syntax::Span;

pub fn node(kind: Kind, ty: Type, span: Span) -> Expression {
    Expression { kind, ty, span }
}

pub fn error(span: Span) -> Expression {
    node(Kind::Error, Type::ERROR, span)
}

pub fn constant(value: Constant, ty: Type, span: Span) -> Expression {
    node(Kind::Constant(value), ty, span)
}

pub fn boolean(value: bool, span: Span) -> Expression {
    constant(Constant::Bool(value), Type::BOOL, span)
}

pub fn int(value: i128, span: Span) -> Expression {
    constant(Constant::Integer(value), Type::INT, span)
}

/// `default(T)`, which is a constant wherever it can be.
pub fn zero(symbols: &Symbols, ty: Type, span: Span) -> Expression {
    match symbols.underlying(ty) {
        Type::ERROR => error(span),
        Type::BOOL => boolean(false, span),
        Type::FLOAT | Type::DOUBLE => constant(Constant::Real(0.0), ty, span),
        number if number.is_integral() => constant(Constant::Integer(0), ty, span),
        _ if symbols.is_reference(ty) => constant(Constant::Null, ty, span),
        _ => node(Kind::Default, ty, span),
    }
}

pub fn local(body: &Body, id: LocalId, span: Span) -> Expression {
    node(Kind::Local(id), body.locals[id].ty, span)
}

/// Adds a temporary to a function.
pub fn temporary(body: &mut Body, function: FunctionId, ty: Type, span: Span) -> Expression {
    let kind = LocalKind::Temporary;
    let id = body.locals.push(Local {
        name: "temporary".into(),
        ty,
        kind,
        mode: Mode::Value,
        function,
        is_captured: false,
        span,
    });
    local(body, id, span)
}

pub fn field(symbols: &Symbols, receiver: Option<Expression>, field: FieldRef, span: Span) -> Expression {
    let ty = symbols.seen_from(field.owner, symbols[field.id].ty);
    node(Kind::Field { receiver: receiver.map(Box::new), field }, ty, span)
}

pub fn element(array: Expression, index: Expression, ty: Type, span: Span) -> Expression {
    node(Kind::Element { array: Box::new(array), index: Box::new(index) }, ty, span)
}

pub fn assign(place: Expression, value: Expression, span: Span) -> Expression {
    let ty = place.ty;
    node(Kind::Assign { place: Box::new(place), value: Box::new(value) }, ty, span)
}

pub fn binary(operator: BinaryOperator, left: Expression, right: Expression, span: Span) -> Expression {
    let ty = if is_comparison(operator) { Type::BOOL } else { left.ty };
    node(Kind::Binary { operator, left: Box::new(left), right: Box::new(right) }, ty, span)
}

pub fn is_comparison(operator: BinaryOperator) -> bool {
    use BinaryOperator::*;
    matches!(operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
}

pub fn conditional(condition: Expression, then: Expression, otherwise: Expression, span: Span) -> Expression {
    let ty = then.ty;
    match (condition.constant(), then.constant(), otherwise.constant()) {
        (Some(&Constant::Bool(truth)), Some(yes), Some(no)) => {
            constant(if truth { yes } else { no }.clone(), ty, span)
        }
        _ => {
            let [condition, then, otherwise] = [condition, then, otherwise].map(Box::new);
            node(Kind::Conditional { condition, then, otherwise }, ty, span)
        }
    }
}

pub fn logical(is_and: bool, left: Expression, right: Expression, span: Span) -> Expression {
    if let (Some(&Constant::Bool(left)), Some(&Constant::Bool(right))) = (left.constant(), right.constant()) {
        return boolean(if is_and { left && right } else { left || right }, span);
    }
    node(Kind::Logical { is_and, left: Box::new(left), right: Box::new(right) }, Type::BOOL, span)
}

/// `left && right`, or just one of them if the other is the constant `true`.
pub fn both(left: Expression, right: Expression) -> Expression {
    let span = left.span;
    match (left.constant(), right.constant()) {
        (Some(Constant::Bool(true)), _) => right,
        (_, Some(Constant::Bool(true))) => left,
        _ => logical(true, left, right, span),
    }
}

/// `if (condition) effect;` as an expression.
pub fn effect_if(condition: Expression, effect: Expression, span: Span) -> Expression {
    Expression { ty: Type::VOID, ..conditional(condition, effect, boolean(false, span), span) }
}

pub fn reference(place: Expression, mode: Mode) -> Expression {
    let Expression { ty, span, .. } = place;
    node(Kind::Reference { place: Box::new(place), mode }, ty, span)
}

/// Some value of a type, for choosing an overload without the real argument.
pub fn stand_in(ty: Type, span: Span) -> Expression {
    node(Kind::Default, ty, span)
}

/// `counter = counter + 1`
pub fn increment(counter: Expression) -> Expression {
    let span = counter.span;
    assign(counter.clone(), binary(BinaryOperator::Add, counter, int(1, span), span), span)
}

pub fn statement(kind: StatementKind, span: Span) -> Statement {
    Statement { kind, span }
}

pub fn returning(value: Expression) -> Statement {
    Statement { span: value.span, kind: StatementKind::Return(Some(value)) }
}

/// A block that declares nothing.
pub fn group(statements: Vec<Statement>, span: Span) -> Statement {
    block(Block { locals: Vec::new(), statements }, span)
}

/// `try { body } finally { cleanup }`, where the source only implies it.
pub fn guarded(body: Statement, cleanup: Statement) -> Statement {
    finally(body, cleanup, false)
}

/// The same, for a `finally` or a `using` in the source.
pub fn guarded_as_written(body: Statement, cleanup: Statement) -> Statement {
    finally(body, cleanup, true)
}

fn finally(body: Statement, cleanup: Statement, is_written: bool) -> Statement {
    let span = body.span;
    statement(StatementKind::Finally { body: Box::new(body), cleanup: Box::new(cleanup), is_written }, span)
}

/// `do body while (condition);`
pub fn repeat(body: Statement, condition: Expression) -> Statement {
    let span = body.span;
    let repeated = Loop { locals: Vec::new(), tests_first: false, condition, body, step: Vec::new() };
    statement(StatementKind::Loop(Box::new(repeated)), span)
}

pub fn block(block: Block, span: Span) -> Statement {
    Statement { kind: StatementKind::Block(block), span }
}

impl Expression {
    pub(super) fn as_local(&self) -> Option<LocalId> {
        if let Kind::Local(id) = self.kind { Some(id) } else { None }
    }

    pub(super) fn is_error(&self) -> bool {
        self.ty == Type::ERROR
    }

    pub(super) fn converted(self, conversion: Conversion, ty: Type) -> Self {
        let span = self.span;
        match self.kind {
            Kind::Constant(Constant::Null) if conversion == Conversion::Up => Self { ty, ..self },
            _ if self.ty == ty => self,
            _ => node(Kind::Convert { conversion, operand: Box::new(self) }, ty, span),
        }
    }

    pub(super) fn negated_if(self, is_negated: bool) -> Self {
        let span = self.span;
        match self.kind {
            _ if !is_negated => self,
            Kind::Constant(Constant::Bool(truth)) => boolean(!truth, span),
            _ => {
                node(Kind::Unary { operator: UnaryOperator::Not, operand: Box::new(self) }, Type::BOOL, span)
            }
        }
    }

    pub(super) fn null_test(self) -> Self {
        let span = self.span;
        match self.constant() {
            Some(constant) => boolean(*constant == Constant::Null, span),
            None => node(Kind::IsNull(Box::new(self)), Type::BOOL, span),
        }
    }

    pub(super) fn type_test(self, target: Type, binding: Option<LocalId>) -> Self {
        let span = self.span;
        node(Kind::Is { operand: Box::new(self), target, binding }, Type::BOOL, span)
    }

    /// Evaluates `effects` first.
    pub(super) fn after(self, effects: Vec<Expression>) -> Self {
        if effects.is_empty() {
            return self;
        }
        let (ty, span) = (self.ty, self.span);
        node(Kind::Sequence { effects, value: Box::new(self) }, ty, span)
    }

    /// The same value, but no longer a variable: `(int)x` and `+x` cannot be assigned.
    pub(super) fn into_value(self) -> Self {
        let (ty, span) = (self.ty, self.span);
        match self.kind {
            Kind::Local(_) | Kind::Field { .. } | Kind::Element { .. } => {
                node(Kind::Sequence { effects: Vec::new(), value: Box::new(self) }, ty, span)
            }
            _ => self,
        }
    }

    pub(super) fn into_statement(self) -> Statement {
        Statement { span: self.span, kind: StatementKind::Expression(self) }
    }
}

impl Statement {
    pub(super) fn into_effect(self) -> Expression {
        let span = self.span;
        node(Kind::Statement(Box::new(self)), Type::VOID, span)
    }
}

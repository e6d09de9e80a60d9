//! The way into every expression, and the four things that a context can ask of one.

use super::Binder;
use super::operand::{Meaning, Operand, Receiver, Untyped};
use crate::check::build;
use crate::check::declare::{self, Container};
use crate::check::model::{Constant, Conversion, Expression, KnownType, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator, ExpressionKind as Written, Literal};

impl<'a> Binder<'a, '_> {
    /// For a context that has a type in mind.
    pub(super) fn converted(&mut self, written: &'a syntax::Expression<'a>, ty: Type) -> Expression {
        let operand = self.operand(written);
        self.convert(operand, ty)
    }

    /// For a context that takes a value of any type.
    pub(super) fn value(&mut self, written: &'a syntax::Expression<'a>) -> Expression {
        let operand = self.operand(written);
        self.value_of(operand)
    }

    /// For a context that is yet to choose a type.
    pub(super) fn operand(&mut self, written: &'a syntax::Expression<'a>) -> Operand<'a> {
        let meaning = self.meaning(written);
        self.operand_of(meaning, written.span)
    }

    /// For a context that may not want a value at all: the left of a `.` or of an `=`.
    pub(super) fn meaning(&mut self, written: &'a syntax::Expression<'a>) -> Meaning<'a> {
        let span = written.span;
        let untyped = |untyped| Meaning::Operand(Operand::Untyped(untyped, span));
        match written.kind {
            Written::Name { .. } | Written::Member { .. } => self.named(written, false),
            Written::PredefinedType(ty) => Meaning::Container(Container::Type(declare::predefined(ty))),
            Written::Parenthesized(inner) => match self.meaning(inner) {
                container @ Meaning::Container(_) => self.read(container, span).into(),
                meaning => meaning,
            },
            Written::Checked { is_checked, operand } => {
                self.checking(is_checked, |binder| binder.meaning(operand))
            }
            Written::Index { target, arguments } => self.element_access(target, arguments, span),
            Written::Literal(literal) => Meaning::Operand(self::literal(literal, span)),
            Written::Default(None) => untyped(Untyped::Default),
            Written::New { ty: None, arguments, initializer } => {
                untyped(Untyped::New(arguments, initializer))
            }
            Written::Lambda(lambda) => untyped(self.lambda(lambda)),
            Written::Throw(exception) => Meaning::Operand(self.throw(exception, span)),
            Written::Conditional { condition, then, otherwise } => {
                Meaning::Operand(self.conditional(condition, [then, otherwise], span))
            }
            Written::Switch { value, arms } => Meaning::Operand(self.switch_expression(value, arms, span)),
            Written::Tuple(elements) => Meaning::Operand(self.tuple(elements, span)),
            Written::Collection(items) => untyped(self.collection(items)),
            _ => self.typed(written).into(),
        }
    }

    /// The expressions that have a type of their own.
    fn typed(&mut self, written: &'a syntax::Expression<'a>) -> Expression {
        let span = written.span;
        match written.kind {
            Written::Interpolated(parts) => self.interpolated(parts, span),
            Written::This => self.this(span),
            Written::Base => self.error_with_hint(span, "`base` is not a value", "follow it with a member"),
            Written::Call { callee, arguments } => self.invocation(callee, arguments, span),
            Written::ConditionalAccess { .. } => self.conditional_access(written),
            Written::ConditionalReceiver => self.conditional_receiver.take().expect("its `?.` has set it"),
            Written::New { ty: Some(ty), arguments, initializer } => {
                let ty = self.resolve(ty);
                self.new_object(ty, arguments, initializer, span)
            }
            Written::NewAnonymous(members) => self.new_anonymous(members, span),
            Written::With { target, initializer } => self.with(target, initializer, span),
            Written::FromEnd(count) => self.index_from_end(count, span),
            Written::Range { start, end } => self.range(start, end, span),
            Written::TypeOf(ty) => self.type_of(ty, span),
            Written::SizeOf(ty) => self.size_of(ty, span),
            Written::NewArray { shape, items } => self.new_array(shape, items, span),
            Written::ArrayItems(_) => self.error_with_hint(
                span,
                "`{ .. }` needs a variable of an array type",
                "write `new[] { .. }`",
            ),
            Written::Default(Some(ty)) => {
                let ty = self.resolve(ty);
                build::zero(self.symbols(), ty, span)
            }
            Written::Unary { operator, operand } => self.unary(operator, operand, span),
            Written::Step { step, is_prefix, target } => self.step(step, is_prefix, target, span),
            Written::Cast { ty, operand } => {
                let (ty, operand) = (self.resolve(ty), self.operand(operand));
                self.cast(operand, ty, span).into_value()
            }
            Written::Binary { operator: BinaryOperator::Coalesce, left, right } => {
                self.coalesce(left, right, span)
            }
            Written::Binary { operator, left, right } => {
                let (left, right) = (self.operand(left), self.operand(right));
                self.binary_operator(operator, left, right, span)
            }
            Written::Assign { operator, target, value } => self.assignment(operator, target, value, span),
            Written::Is { operand, pattern } => self.matches(operand, pattern),
            Written::As { operand, ty } => self.try_cast(operand, ty, span),
            Written::Declaration { .. } => self.error(
                span,
                "a variable can be declared only as an `out` argument, or in a tuple before `=`",
            ),
            Written::Error => build::error(span),
            _ => unreachable!("`meaning` takes the other kinds"),
        }
    }

    pub(super) fn operand_of(&mut self, meaning: Meaning<'a>, span: Span) -> Operand<'a> {
        match meaning {
            Meaning::Operand(operand) => operand,
            Meaning::Property(access) => self.get_property(access).into(),
            Meaning::Container(Container::Type(Type::ERROR)) => build::error(span).into(),
            Meaning::Container(Container::Type(ty)) => {
                self.error(span, format!("{} is a type, but a value is needed here", self.quoted(ty))).into()
            }
            Meaning::Container(Container::Namespace(name)) => {
                self.error(span, format!("`{name}` is a namespace, but a value is needed here")).into()
            }
        }
    }

    pub(super) fn read(&mut self, meaning: Meaning<'a>, span: Span) -> Expression {
        let operand = self.operand_of(meaning, span);
        self.value_of(operand)
    }

    pub(super) fn value_of(&mut self, operand: Operand<'a>) -> Expression {
        match self.with_own_type(operand) {
            value if value.ty == Type::VOID => self.error(value.span, "this is `void`, so it gives no value"),
            value => value,
        }
    }

    /// The operand where no context gives it a type. The result may be `void`.
    pub(super) fn with_own_type(&mut self, operand: Operand<'a>) -> Expression {
        let (untyped, span) = match operand {
            Operand::Typed(value) => return value,
            Operand::Untyped(untyped, span) => (untyped, span),
        };
        let hint = match untyped {
            Untyped::Methods(_) => "add `(..)` to call it, or give it a delegate type",
            _ => "give it one with a cast, or declare the variable with its type",
        };
        self.error_with_hint(span, format!("{} has no type of its own", untyped.description()), hint)
    }

    /// What stands before a `.` or a `[`.
    pub(super) fn receiver(&mut self, written: &'a syntax::Expression<'a>) -> Receiver {
        let Written::Base = written.kind else { return Receiver::Value(self.value(written)) };
        self.base_receiver(written.span)
    }

    pub(super) fn base_receiver(&mut self, span: Span) -> Receiver {
        let this = self.this(span);
        let base = self.symbols().base_of(this.ty).unwrap_or(Type::ERROR);
        Receiver::Base(this.converted(Conversion::Up, base))
    }

    pub(super) fn throw(&mut self, exception: &'a syntax::Expression<'a>, span: Span) -> Operand<'a> {
        let ty = self.known_type(KnownType::Exception);
        let exception = self.converted(exception, ty);
        Operand::Untyped(Untyped::Throw(Box::new(exception)), span)
    }

    fn conditional(
        &mut self,
        condition: &'a syntax::Expression<'a>,
        branches: [&'a syntax::Expression<'a>; 2],
        span: Span,
    ) -> Operand<'a> {
        let condition = self.condition(condition);
        let branches = branches.map(|branch| self.operand(branch));
        let common = self.common_type(&branches);
        let operand = Operand::Untyped(Untyped::Conditional(Box::new((condition, branches))), span);
        match common {
            Some(ty) => self.convert(operand, ty).into(),
            None => operand,
        }
    }
}

fn literal<'a>(literal: Literal, span: Span) -> Operand<'a> {
    let (value, ty) = match literal {
        Literal::Null => return Operand::Untyped(Untyped::Null, span),
        Literal::Bool(truth) => (Constant::Bool(truth), Type::BOOL),
        Literal::Integer { value, is_unsigned, is_long } => {
            let ty = match (is_unsigned, is_long) {
                (false, false) if i32::try_from(value).is_ok() => Type::INT,
                (_, false) if u32::try_from(value).is_ok() => Type::UINT,
                (false, _) if i64::try_from(value).is_ok() => Type::LONG,
                _ => Type::ULONG,
            };
            (Constant::Integer(value.into()), ty)
        }
        Literal::Float(value) => (Constant::Real(value.into()), Type::FLOAT),
        Literal::Double(value) => (Constant::Real(value), Type::DOUBLE),
        Literal::Char(unit) => (Constant::Integer(unit.into()), Type::CHAR),
        Literal::String(units) => (Constant::String(units.into()), Type::STRING),
    };
    build::constant(value, ty, span).into()
}

//! `(a, b)` is `new ValueTuple<A, B>(a, b)`. A name for an element is another way to write `Item1` or `Item2`, and
//! conversions and `==` go element by element.

use crate::check::bind::Binder;
use crate::check::bind::operand::{Operand, Untyped};
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind as Kind, Name, TUPLE_FIELDS, TupleNames, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator};

impl<'a> Binder<'a, '_> {
    pub fn tuple(&mut self, written: &'a [syntax::Argument<'a>], span: Span) -> Operand<'a> {
        self.program.check_distinct("element", written.iter().filter_map(|element| element.name));
        let elements: Vec<Operand> = written.iter().map(|element| self.operand(element.value)).collect();
        if elements.iter().any(|element| element.ty().is_none()) {
            return Operand::Untyped(Untyped::Tuple(elements), span);
        }
        let values = elements.into_iter().map(|element| self.value_of(element)).collect();
        self.tuple_of(values, element_names(written), span).into()
    }

    pub fn tuple_of(&mut self, values: Vec<Expression>, names: TupleNames, span: Span) -> Expression {
        let types: Vec<Type> = values.iter().map(|value| value.ty).collect();
        let ty = self.program.tuple_type(&types, names);
        self.new_tuple(ty, values, span)
    }

    fn new_tuple(&self, ty: Type, mut values: Vec<Expression>, span: Span) -> Expression {
        if ty != Type::ERROR && values.len() > TUPLE_FIELDS {
            let rest = self.new_tuple(
                self.symbols().arguments_of(ty)[TUPLE_FIELDS],
                values.split_off(TUPLE_FIELDS),
                span,
            );
            values.push(rest);
        }
        Expression { span, ..self.new_of_library(ty, values) }
    }

    /// The position of the element that has this name.
    pub fn tuple_position(&self, ty: Type, name: &str) -> Option<usize> {
        let count = self.symbols().tuple_elements(ty)?.len();
        // The library is checked after the names have been forgotten, so it must do without them.
        let names = self.symbols().tuple_names(ty).filter(|_| !self.scope.is_library).unwrap_or_default();
        let named = names.iter().position(|own| own.as_deref() == Some(name));
        named.or_else(|| (0..count).find(|position| name == format!("Item{}", position + 1)))
    }

    pub fn tuple_item(&self, tuple: Expression, position: usize) -> Expression {
        let span = tuple.span;
        let field = self.symbols().field_at(tuple.ty, position.min(TUPLE_FIELDS));
        let item = build::field(self.symbols(), Some(tuple), field, span);
        if position < TUPLE_FIELDS { item } else { self.tuple_item(item, position - TUPLE_FIELDS) }
    }

    /// The elements of a tuple, each to be evaluated once and in order, after `effects`.
    pub fn elements_of(&mut self, tuple: Operand<'a>, effects: &mut Vec<Expression>) -> Vec<Operand<'a>> {
        let value = match tuple {
            Operand::Untyped(Untyped::Tuple(elements), _) => return elements,
            operand => self.with_own_type(operand),
        };
        if let Some(written) = self.written_elements(&value) {
            return written;
        }
        let count = self.symbols().tuple_elements(value.ty).map_or(0, |elements| elements.len());
        let value = self.remember(value, effects);
        (0..count).map(|position| self.tuple_item(value.clone(), position).into()).collect()
    }

    /// The elements of a tuple that is written out, which need never be put together.
    fn written_elements(&self, value: &Expression) -> Option<Vec<Operand<'a>>> {
        self.symbols().tuple_elements(value.ty)?;
        let Kind::New { arguments, .. } = &value.kind else { return None };
        let rest =
            arguments.get(TUPLE_FIELDS).map_or(Some(Vec::new()), |rest| self.written_elements(rest))?;
        Some(arguments.iter().take(TUPLE_FIELDS).cloned().map(Operand::from).chain(rest).collect())
    }

    pub fn is_written_tuple(&self, operand: &Operand) -> bool {
        match operand {
            Operand::Typed(value) => self.written_elements(value).is_some(),
            Operand::Untyped(untyped, _) => matches!(untyped, Untyped::Tuple(_)),
        }
    }

    pub fn tuple_length(&self, operand: &Operand) -> Option<usize> {
        match operand {
            Operand::Untyped(Untyped::Tuple(elements), _) => Some(elements.len()),
            operand => Some(self.symbols().tuple_elements(operand.ty()?)?.len()),
        }
    }

    pub fn elements_convert(&mut self, elements: &[Operand<'a>], to: Type) -> bool {
        let wanted = self.symbols().tuple_elements(to).filter(|wanted| wanted.len() == elements.len());
        wanted
            .is_some_and(|wanted| elements.iter().zip(wanted).all(|(element, ty)| self.converts(element, ty)))
    }

    /// Whether each element converts, by its own value or by a conversion operator.
    pub fn tuple_converts(&mut self, value: &Expression, to: Type) -> bool {
        let Some(pairs) = self.symbols().paired_elements(value.ty, to) else { return false };
        match self.written_elements(value) {
            Some(elements) => self.elements_convert(&elements, to),
            None => pairs.into_iter().all(|(from, to)| self.type_converts(from, to)),
        }
    }

    /// `change` converts or casts one element.
    pub fn change_tuple(
        &mut self,
        value: Expression,
        to: Type,
        change: impl Fn(&mut Self, Operand<'a>, Type) -> Expression,
    ) -> Expression {
        let span = value.span;
        let mut effects = Vec::new();
        let elements = self.elements_of(value.into(), &mut effects);
        self.elements_to(elements, to, span, change).after(effects)
    }

    pub fn elements_to(
        &mut self,
        elements: Vec<Operand<'a>>,
        to: Type,
        span: Span,
        change: impl Fn(&mut Self, Operand<'a>, Type) -> Expression,
    ) -> Expression {
        let Some(wanted) = self.symbols().tuple_elements(to).filter(|wanted| wanted.len() == elements.len())
        else {
            return self.error(
                span,
                format!("cannot convert a tuple of {} elements to {}", elements.len(), self.quoted(to)),
            );
        };
        let values =
            elements.into_iter().zip(wanted).map(|(element, ty)| change(self, element, ty)).collect();
        self.new_tuple(to, values, span)
    }

    pub fn are_tuples_alike(&self, left: &Operand, right: &Operand) -> bool {
        self.tuple_length(left).is_some_and(|length| self.tuple_length(right) == Some(length))
    }

    /// Evaluates both sides whole, and then compares until two elements differ.
    pub fn tuple_equality(
        &mut self,
        operator: BinaryOperator,
        left: Operand<'a>,
        right: Operand<'a>,
        span: Span,
    ) -> Expression {
        let mut effects = Vec::new();
        let [left, right] = [left, right].map(|side| {
            let elements = self.elements_of(side, &mut effects).into_iter();
            elements.map(|element| self.evaluated(element, &mut effects)).collect::<Vec<Operand>>()
        });
        let tests = left.into_iter().zip(right).map(|(left, right)| {
            let test = self.binary_operator(operator, left, right, span);
            self.convert(test.into(), Type::BOOL)
        });
        let is_and = operator == BinaryOperator::Equal;
        let all = tests.reduce(|earlier, next| build::logical(is_and, earlier, next, span));
        all.unwrap_or(build::error(span)).after(effects)
    }

    /// Evaluates, among `effects`, all of an operand that has a type of its own.
    fn evaluated(&mut self, operand: Operand<'a>, effects: &mut Vec<Expression>) -> Operand<'a> {
        match operand {
            Operand::Typed(value) => self.remember(value, effects).into(),
            Operand::Untyped(Untyped::Tuple(elements), span) => {
                let elements = elements.into_iter().map(|element| self.evaluated(element, effects));
                Operand::Untyped(Untyped::Tuple(elements.collect()), span)
            }
            untyped => untyped,
        }
    }
}

/// The names that are written, and those that C# takes from a variable or a member if they are unambiguous.
fn element_names(written: &[syntax::Argument]) -> TupleNames {
    let names: Vec<_> =
        written.iter().map(|it| it.name.or_else(|| it.value.last_name()).map(|name| name.text)).collect();
    let keep = |(element, &name): (&syntax::Argument, &Option<&str>)| {
        let is_reserved =
            |text: &str| text.strip_prefix("Item").is_some_and(|number| number.parse::<u8>().is_ok());
        let is_clear =
            || names.iter().filter(|&&other| other == name).count() == 1 && !name.is_some_and(is_reserved);
        name.filter(|_| element.name.is_some() || is_clear()).map(Name::from)
    };
    written.iter().zip(&names).map(keep).collect()
}

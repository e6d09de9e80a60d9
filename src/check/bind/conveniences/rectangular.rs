//! `T[,]` is a class of the library that keeps its elements in one `T[]`, row after row.
//!
//! `grid[y, x]` becomes `grid.items[grid.Offset(y, x)]`, which is a variable like any other element.

use crate::check::bind::Binder;
use crate::check::bind::operand::{Argument, Receiver};
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind as Kind, KnownMethod, MethodRef, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ExpressionKind as Written};

impl<'a> Binder<'a, '_> {
    /// Without `items`, the elements are zeros.
    pub fn new_rectangular(
        &mut self,
        element: Type,
        items: Option<Expression>,
        lengths: Vec<Expression>,
        span: Span,
    ) -> Expression {
        let ty = self.program.array_type(element, lengths.len(), span);
        let arguments = items.into_iter().chain(self.as_ints(lengths)).map(Argument::from).collect();
        self.construct_with(ty, arguments, span)
    }

    /// As in .NET, a length or an index must fit a `long`, and then only its low 32 bits count.
    fn as_ints(&mut self, sizes: Vec<Expression>) -> Vec<Expression> {
        let as_int = |size: Expression| {
            let size = match size.ty {
                Type::ULONG => self.checking(true, |binder| binder.change_number(size, Type::LONG)),
                _ => size,
            };
            self.checking(false, |binder| binder.change_number(size, Type::INT))
        };
        sizes.into_iter().map(as_int).collect()
    }

    /// The items of `{ { 1, 2 }, { 3, 4 } }` in one list, and the length of each dimension. `None` after a mistake.
    pub fn flattened(
        &mut self,
        items: &[&'a syntax::Expression<'a>],
        rank: usize,
    ) -> Option<(Vec<&'a syntax::Expression<'a>>, Vec<i128>)> {
        let mut lengths = vec![items.len() as i128];
        let mut items = items.to_vec();
        for _ in 1..rank {
            let row_of = |item: &syntax::Expression<'a>| {
                if let Written::ArrayItems(row) = item.kind { Some(row) } else { None }
            };
            let length = items.first().and_then(|first| row_of(first)).map_or(0, <[_]>::len);
            if let Some(odd) = items.iter().find(|item| row_of(item).is_none_or(|row| row.len() != length)) {
                self.error(odd.span, "each row of a rectangular array is a `{ .. }` of the same length");
                return None;
            }
            lengths.push(length as i128);
            items = items.into_iter().filter_map(row_of).flatten().copied().collect();
        }
        Some((items, lengths))
    }

    pub fn rectangular_element(
        &mut self,
        array: Expression,
        indices: Vec<Expression>,
        span: Span,
    ) -> Expression {
        let method = MethodRef {
            owner: array.ty,
            ..self.program.known_method(KnownMethod::RectangularOffset(indices.len()))
        };
        let element = self.symbols().arguments_of(array.ty)[0];
        let mut effects = Vec::new();
        let array = self.remember(array, &mut effects);
        let indices = self.as_ints(indices).into_iter().map(|it| self.remember(it, &mut effects)).collect();
        let offset = self.call_method(Receiver::Value(array.clone()), method, indices, span);
        let items = Box::new(self.flat_items(array));
        let ty = items.ty;
        build::element(build::node(Kind::Sequence { effects, value: items }, ty, span), offset, element, span)
    }

    pub fn is_rectangular_element(&self, place: &Expression) -> bool {
        matches!(&place.kind, Kind::Element { array, .. }
            if matches!(&array.kind, Kind::Sequence { value, .. }
                if matches!(&value.kind, Kind::Field { field, .. } if self.is_rectangular(field.owner))))
    }

    fn is_rectangular(&self, ty: Type) -> bool {
        matches!(self.symbols().element_and_rank(ty), Some((_, 2..)))
    }

    /// Evaluates the array and the indices of an element among `effects`. They are checked only when it is used.
    pub fn pinned_rectangular_element(
        &self,
        mut place: Expression,
        effects: &mut Vec<Expression>,
    ) -> Expression {
        if let Kind::Element { array, .. } = &mut place.kind
            && let Kind::Sequence { effects: own, .. } = &mut array.kind
        {
            effects.append(own);
        }
        place
    }

    /// As with `T[]`, the value is evaluated before the indices are checked.
    pub fn assign_rectangular_element(
        &mut self,
        place: Expression,
        value: Expression,
        span: Span,
    ) -> Expression {
        let mut effects = Vec::new();
        let place = self.pinned_rectangular_element(place, &mut effects);
        let value = self.remember(value, &mut effects);
        build::assign(place, value, span).after(effects)
    }

    /// The `T[]` inside a rectangular array. Any other value is left alone.
    pub fn flat_items(&self, array: Expression) -> Expression {
        if !self.is_rectangular(array.ty) {
            return array;
        }
        let symbols = self.symbols();
        let span = array.span;
        let items = symbols.field_at(array.ty, 0);
        build::field(symbols, Some(array), items, span)
    }
}

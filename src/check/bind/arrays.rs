//! Making arrays, and reaching their elements. `conveniences::rectangular` takes over where the rank is above 1.

use super::Binder;
use super::operand::{Argument, Operand};
use crate::check::build;
use crate::check::model::{Constant, Expression, ExpressionKind as Kind, Mode, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, ArrayShape, ExpressionKind as Written};

type Items<'a> = &'a [&'a syntax::Expression<'a>];

impl<'a> Binder<'a, '_> {
    /// The value of a variable or a field, which may be a bare `{ .. }` if it is an array.
    pub(super) fn initial_value(&mut self, written: &'a syntax::Expression<'a>, ty: Type) -> Expression {
        match (written.kind, self.symbols().element_and_rank(ty)) {
            (Written::ArrayItems(items), Some((element, rank))) => {
                self.filled_array(Some(element), rank, items, &[], written.span)
            }
            (Written::ArrayItems(_), None) if ty == Type::ERROR => build::error(written.span),
            _ => self.converted(written, ty),
        }
    }

    pub(super) fn new_array(
        &mut self,
        shape: &ArrayShape<'a>,
        items: Option<Items<'a>>,
        span: Span,
    ) -> Expression {
        let (element, rank, lengths) = match *shape {
            ArrayShape::Inferred { rank } => (None, rank, Vec::new()),
            ArrayShape::Typed(ty) => {
                let ty = self.resolve(ty);
                let Some((element, rank)) = self.symbols().element_and_rank(ty) else {
                    return build::error(span);
                };
                (Some(element), rank, Vec::new())
            }
            ArrayShape::Sized { element, lengths } => {
                let element = self.resolve(element);
                (
                    Some(element),
                    lengths.len(),
                    lengths.iter().map(|length| self.length(length.value)).collect(),
                )
            }
        };
        match (element, items) {
            _ if lengths.iter().any(Expression::is_error) => build::error(span),
            (Some(element), None) => self.zeroed_array(element, lengths, span),
            _ => self.filled_array(element, rank, items.unwrap_or_default(), &lengths, span),
        }
    }

    fn length(&mut self, written: &'a syntax::Expression<'a>) -> Expression {
        let operand = self.operand(written);
        let length = self.array_size(operand);
        if let Some(Constant::Integer(..0)) = length.constant() {
            return self.error(length.span, "an array's length cannot be negative");
        }
        length
    }

    /// An index or a length, which may be of any integer type.
    pub(super) fn array_size(&mut self, operand: Operand<'a>) -> Expression {
        let types = [Type::INT, Type::UINT, Type::LONG, Type::ULONG];
        let ty = types.into_iter().find(|&ty| self.converts(&operand, ty)).unwrap_or(Type::INT);
        self.convert(operand, ty)
    }

    pub(super) fn zeroed_array(
        &mut self,
        element: Type,
        mut lengths: Vec<Expression>,
        span: Span,
    ) -> Expression {
        if lengths.len() > 1 {
            return self.new_rectangular(element, None, lengths, span);
        }
        build::node(Kind::NewArray(Box::new(lengths.remove(0))), self.symbols().array_of(element), span)
    }

    /// `written` has the lengths that the source gives beside the items, if it gives any.
    fn filled_array(
        &mut self,
        element: Option<Type>,
        rank: usize,
        items: Items<'a>,
        written: &[Expression],
        span: Span,
    ) -> Expression {
        let Some((items, lengths)) = self.flattened(items, rank) else { return build::error(span) };
        let mut pairs = written.iter().zip(&lengths);
        if let Some((wrong, _)) =
            pairs.find(|(written, counted)| written.constant() != Some(&Constant::Integer(**counted)))
        {
            return self.error_with_hint(
                wrong.span,
                "the length must be a constant, and the number of items",
                "leave it out",
            );
        }
        let items: Vec<Operand> = items.into_iter().map(|item| self.operand(item)).collect();
        let Some(element) = element.or_else(|| self.common_type(&items)) else {
            return self.error_with_hint(
                span,
                "these items have no common type",
                "name it, as in `new object[] { .. }`",
            );
        };
        let items = items.into_iter().map(|item| self.convert(item, element)).collect();
        let flat = build::node(Kind::ArrayOf(items), self.symbols().array_of(element), span);
        if rank == 1 {
            return flat;
        }
        let lengths = lengths.into_iter().map(|length| build::int(length, span)).collect();
        self.new_rectangular(element, Some(flat), lengths, span)
    }

    pub(super) fn element(
        &mut self,
        array: Expression,
        arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Expression {
        let Some((element, rank)) = self.symbols().element_and_rank(array.ty) else {
            return build::error(span);
        };
        if arguments.len() != rank || arguments.iter().any(|it| it.mode != Mode::Value || it.name.is_some()) {
            return match rank {
                1 => self.error_with_hint(span, "an array takes one index", "write `a[i][j]`"),
                _ => self.error(span, format!("{} takes {rank} indices", self.quoted(array.ty))),
            };
        }
        let mut indices: Vec<Expression> =
            arguments.into_iter().map(|index| self.array_size(index.value)).collect();
        if rank > 1 {
            return self.rectangular_element(array, indices, span);
        }
        build::element(array, indices.remove(0), element, span)
    }
}

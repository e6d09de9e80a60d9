//! `^n` is an `Index`, and `a..b` a `Range`. Any collection with a length takes them:
//!
//! `list[^1]` becomes `list[list.Count - 1]`, and `text[a..b]` becomes `text.Substring(a, b - a)`.

use crate::check::bind::Binder;
use crate::check::bind::operand::{Argument, Meaning, Receiver};
use crate::check::build;
use crate::check::model::{
    BinaryOperator, Constant, Expression, ExpressionKind as Kind, Helper, KnownType, Member, Type,
};
use crate::syntax::{Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    pub fn index_from_end(&mut self, count: &'a syntax::Expression<'a>, span: Span) -> Expression {
        let count = self.converted(count, Type::INT);
        let index = self.known_type(KnownType::Index);
        Expression { span, ..self.new_of_library(index, vec![count, build::boolean(true, span)]) }
    }

    pub fn range(
        &mut self,
        start: Option<&'a syntax::Expression<'a>>,
        end: Option<&'a syntax::Expression<'a>>,
        span: Span,
    ) -> Expression {
        let index = self.known_type(KnownType::Index);
        let ends = [(start, false), (end, true)].map(|(written, is_from_end)| match written {
            Some(written) => self.converted(written, index),
            None => self.new_of_library(index, vec![build::int(0, span), build::boolean(is_from_end, span)]),
        });
        let range = self.known_type(KnownType::Range);
        Expression { span, ..self.new_of_library(range, ends.into()) }
    }

    /// Whether the argument is an `Index` or a `Range`, and the collection has no indexer of its own for it.
    pub fn counts_positions(&mut self, collection: Type, arguments: &[Argument]) -> bool {
        let [Argument { value, .. }] = arguments else { return false };
        let is_position = |&ty: &Type| {
            [KnownType::Index, KnownType::Range].iter().any(|&it| self.symbols().is_known(ty, it))
        };
        let Some(ty) = value.ty().filter(is_position) else { return false };
        let indexers = self.program.find_members(&self.scope, collection, "this[]");
        let takes_it =
            |member| matches!(member, Member::Property(id) if self.symbols()[id].parameters[0].ty == ty);
        !indexers.iter().any(|found| takes_it(found.member)) && self.length_property(collection).is_some()
    }

    /// `Length` or `Count`, whichever a collection has.
    pub fn length_property(&mut self, collection: Type) -> Option<&'static str> {
        ["Length", "Count"].into_iter().find(|name| {
            let members = self.program.find_members(&self.scope, collection, name);
            members.iter().any(
                |found| matches!(found.member, Member::Property(id) if self.symbols()[id].ty == Type::INT),
            )
        })
    }

    pub fn index_by_position(
        &mut self,
        collection: Expression,
        position: Expression,
        span: Span,
    ) -> Meaning<'a> {
        let is_range = self.symbols().is_known(position.ty, KnownType::Range);
        if is_range && self.symbols().element_of(collection.ty).is_some() {
            return self.call_helper(Helper::Slice, vec![collection, position], span).into();
        }
        let mut effects = Vec::new();
        let collection = self.pinned_receiver(collection, &mut effects);
        let name = self.length_property(collection.ty).expect("it counts positions");
        let length = self.read_named(collection.clone(), name, span);
        if is_range {
            return self.slice(collection, length, position, effects).into();
        }
        // Only of an array is the length read before the `n` of `^n`.
        let is_array = self.symbols().element_of(collection.ty).is_some();
        let length =
            if is_array && is_from_end(&position) { self.remember(length, &mut effects) } else { length };
        let offset = self.offset(position, length, span);
        let collection = self.receiver_after(collection, effects);
        self.index(Receiver::Value(collection), vec![offset.into()], span)
    }

    fn offset(&mut self, index: Expression, length: Expression, span: Span) -> Expression {
        match &index.kind {
            Kind::New { arguments, .. } if is_from_end(&index) => {
                let mut effects = Vec::new();
                let count = self.remember(arguments[0].clone(), &mut effects);
                build::binary(BinaryOperator::Subtract, length, count, span).after(effects)
            }
            _ => self.call_named(index.into(), "GetOffset", vec![length.into()], span),
        }
    }

    fn slice(
        &mut self,
        collection: Expression,
        length: Expression,
        range: Expression,
        mut effects: Vec<Expression>,
    ) -> Expression {
        let span = range.span;
        let range = self.remember(range, &mut effects);
        let length = self.remember(length, &mut effects);
        let [start, end] = ["Start", "End"].map(|name| {
            let index = self.read_named(range.clone(), name, span);
            let offset = self.offset(index, length.clone(), span);
            self.remember(offset, &mut effects)
        });
        let count = build::binary(BinaryOperator::Subtract, end, start.clone(), span);
        let method = if collection.ty == Type::STRING { "Substring" } else { "Slice" };
        self.call_named(collection.into(), method, vec![start.into(), count.into()], span).after(effects)
    }
}

/// Whether an `Index` is written as `^n`.
fn is_from_end(index: &Expression) -> bool {
    matches!(&index.kind, Kind::New { arguments, .. } if arguments[1].constant() == Some(&Constant::Bool(true)))
}

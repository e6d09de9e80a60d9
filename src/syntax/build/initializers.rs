//! Builds `new`, and decides whether the braces after it fill an array, an object or a collection.

use bumpalo::collections::Vec as ArenaVec;

use super::Builder;
use crate::syntax::Span;
use crate::syntax::token::Token;
use crate::syntax::tree::{
    Argument, ArrayShape, ElementInitializer, Expression, ExpressionKind, Initializer, InitializerTarget,
    InitializerValue, MemberInitializer, Type, TypeKind,
};

/// One entry between the braces of an initializer.
#[derive(Clone, Copy)]
pub enum Element<'a> {
    /// `5`, and also `X = 5`
    Value(&'a Expression<'a>),
    /// `{ key, value }`
    Nested(&'a [Element<'a>], Span),
    /// `Items = { .. }`
    Member(&'a Expression<'a>, &'a Element<'a>),
    /// `[key] = value`, after the offset of its `[`
    Index(u32, &'a [Argument<'a>], &'a Element<'a>),
}

impl Element<'_> {
    fn span(&self) -> Span {
        match *self {
            Element::Value(value) => value.span,
            Element::Nested(_, span) => span,
            Element::Member(target, value) => target.span.to(value.span()),
            Element::Index(start, _, value) => Span { start, ..value.span() },
        }
    }

    fn sets_member(&self) -> bool {
        match self {
            Element::Value(value) => matches!(value.kind, ExpressionKind::Assign { operator: None, .. }),
            Element::Nested(..) => false,
            Element::Member(..) | Element::Index(..) => true,
        }
    }
}

impl<'a> Builder<'a> {
    pub fn new_object(
        &self,
        ty: Option<&'a Type<'a>>,
        arguments: &'a [Argument<'a>],
        elements: Option<&[Element<'a>]>,
    ) -> ExpressionKind<'a> {
        let initializer = elements.map(|elements| self.alloc(self.initializer(elements)));
        ExpressionKind::New { ty, arguments, initializer }
    }

    /// `new T[] { .. }` or `new T { .. }`
    pub fn new_with_braces(&self, ty: &'a Type<'a>, elements: &[Element<'a>]) -> ExpressionKind<'a> {
        match ty.kind {
            TypeKind::Array { .. } => self.array(ArrayShape::Typed(ty), Some(elements)),
            _ => self.new_object(Some(ty), &[], Some(elements)),
        }
    }

    /// `new T[length][][] { .. }`
    pub fn new_array(
        &self,
        innermost: &'a Type<'a>,
        lengths: &'a [Argument<'a>],
        ranks: ArenaVec<Token>,
        elements: Option<&[Element<'a>]>,
    ) -> ExpressionKind<'a> {
        if let TypeKind::Array { .. } = innermost.kind {
            let message = "only the first `[]` of a new array takes a length";
            self.error(lengths[0].value.span, message, "write `new T[rows][]`");
        }
        let element = ranks.into_iter().fold(innermost, |inner, rank| self.array_type(inner, rank));
        self.array(ArrayShape::Sized { element, lengths: self.plain_values(lengths) }, elements)
    }

    /// `new[] { .. }`
    pub fn new_implicit_array(&self, brackets: Token, elements: &[Element<'a>]) -> ExpressionKind<'a> {
        self.array(ArrayShape::Inferred { rank: self.rank(brackets) }, Some(elements))
    }

    fn array(&self, shape: ArrayShape<'a>, elements: Option<&[Element<'a>]>) -> ExpressionKind<'a> {
        let items = elements.map(|elements| self.array_items(elements));
        ExpressionKind::NewArray { shape: self.alloc(shape), items }
    }

    pub fn array_items(&self, elements: &[Element<'a>]) -> &'a [&'a Expression<'a>] {
        self.collect(elements.iter().filter_map(|element| match *element {
            Element::Nested(row, span) => {
                Some(self.alloc(Expression { kind: ExpressionKind::ArrayItems(self.array_items(row)), span }))
            }
            _ => self.plain_value(element),
        }))
    }

    /// `new { X = 1, point.Y }`
    pub fn new_anonymous(&self, elements: &[Element<'a>]) -> ExpressionKind<'a> {
        let member = |written: &'a Expression<'a>| match written.kind {
            ExpressionKind::Assign { operator: None, target, value }
                if let ExpressionKind::Name { name, type_arguments: [] } = target.kind =>
            {
                Argument { name: Some(name), ..Argument::plain(value) }
            }
            _ => Argument::plain(written),
        };
        let values = elements.iter().filter_map(|element| self.plain_value(element));
        ExpressionKind::NewAnonymous(self.collect(values.map(member)))
    }

    /// `target with { X = 1 }`
    pub fn with(&self, target: &'a Expression<'a>, elements: &[Element<'a>], end: u32) -> &'a Expression<'a> {
        if let Some(odd) = elements.iter().find(|element| !element.sets_member()) {
            self.error(odd.span(), "`with` only sets members", "write `Name = value`");
        }
        let initializer = self.alloc(self.initializer(elements));
        self.expression(target.span.start, end, ExpressionKind::With { target, initializer })
    }

    fn plain_value(&self, element: &Element<'a>) -> Option<&'a Expression<'a>> {
        if let Element::Value(value) = element {
            return Some(value);
        }
        self.error_unless_damaged(
            element.span(),
            "expected a value",
            "an inner array needs its own `new[] { .. }`",
        );
        None
    }

    fn initializer(&self, elements: &[Element<'a>]) -> Initializer<'a> {
        let sets_members = elements.first().is_none_or(Element::sets_member);
        if let Some(odd) = elements.iter().find(|element| element.sets_member() != sets_members) {
            let message = "an initializer either sets members or adds elements, not both";
            self.error(odd.span(), message, "do one of the two in statements after the `new`");
        }
        if sets_members {
            Initializer::Object(
                self.collect(elements.iter().filter_map(|element| self.member_initializer(element))),
            )
        } else {
            Initializer::Collection(
                self.collect(elements.iter().map(|element| self.element_initializer(element))),
            )
        }
    }

    fn member_initializer(&self, element: &Element<'a>) -> Option<MemberInitializer<'a>> {
        let (target, value) = match *element {
            Element::Value(&Expression { kind: ExpressionKind::Assign { target, value, .. }, .. }) => {
                (self.initialized_member(target)?, Element::Value(value))
            }
            Element::Member(target, value) => (self.initialized_member(target)?, *value),
            Element::Index(_, indices, value) => (InitializerTarget::Index(indices), *value),
            _ => return None,
        };
        let value = match value {
            Element::Nested(elements, _) => InitializerValue::Nested(self.initializer(elements)),
            _ => InitializerValue::Expression(self.plain_value(&value)?),
        };
        Some(MemberInitializer { target, value, span: element.span() })
    }

    fn initialized_member(&self, target: &Expression<'a>) -> Option<InitializerTarget<'a>> {
        if let ExpressionKind::Name { name, type_arguments: [] } = target.kind {
            return Some(InitializerTarget::Member(name));
        }
        self.error(target.span, "expected the name of a field or property", "write `Name = value`");
        None
    }

    fn element_initializer(&self, element: &Element<'a>) -> ElementInitializer<'a> {
        let values = match element {
            Element::Nested(values, _) => values,
            _ => std::slice::from_ref(element),
        };
        let values = values.iter().filter_map(|value| self.plain_value(value));
        let arguments = self.collect(values.map(Argument::plain));
        ElementInitializer { arguments, span: element.span() }
    }
}

//! Builds types, and turns a path into a value or back: the parser reads `a.b` before it knows which it is.

use super::Builder;
use crate::syntax::features;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{
    Expression, ExpressionKind, GLOBAL_NAMESPACE, Name, TupleElement, Type, TypeKind, TypeParameter, Variance,
};

/// The parts of `IStore.Load<T>`.
pub(super) struct DeclaredName<'a> {
    pub interface: Option<&'a Type<'a>>,
    pub name: Name<'a>,
    pub type_parameters: &'a [TypeParameter<'a>],
}

impl<'a> Builder<'a> {
    pub fn ty(&self, start: u32, end: u32, kind: TypeKind<'a>) -> &'a Type<'a> {
        let span = self.span(start, end);
        self.alloc(Type { kind: if self.fits_height(span) { kind } else { TypeKind::Error }, span })
    }

    pub fn predefined_type(&self, word: Token) -> &'a Type<'a> {
        let TokenKind::Predefined(keyword) = word.kind else { unreachable!("{word:?} is no type") };
        self.ty(word.start, word.end, TypeKind::Predefined(keyword))
    }

    pub fn path(
        &self,
        qualifier: Option<&'a Type<'a>>,
        name: Name<'a>,
        arguments: Option<&'a [Type<'a>]>,
        end: u32,
    ) -> &'a Type<'a> {
        let arguments = arguments.unwrap_or_default();
        let start = qualifier.map_or(name.span.start, |outer| outer.span.start);
        self.ty(start, end, TypeKind::Named { qualifier, name, arguments })
    }

    /// `global::System`
    pub fn aliased_path(
        &self,
        alias: Name<'a>,
        name: Name<'a>,
        arguments: Option<&'a [Type<'a>]>,
        end: u32,
    ) -> &'a Type<'a> {
        if alias.text != "global" {
            self.refuse::<()>(alias.span, features::ALIASED_NAME);
        }
        let root = self.path(None, Name { text: GLOBAL_NAMESPACE, ..alias }, None, alias.span.end);
        self.path(Some(root), name, arguments, end)
    }

    pub fn array_type(&self, inner: &'a Type<'a>, brackets: Token) -> &'a Type<'a> {
        self.ty(inner.span.start, brackets.end, TypeKind::Array { inner, rank: self.rank(brackets) })
    }

    /// How many dimensions a `[]` or a `[,]` stands for.
    pub(super) fn rank(&self, brackets: Token) -> usize {
        self.text(brackets.start, brackets.end).matches(',').count() + 1
    }

    pub fn tuple_type(
        &self,
        open: Token,
        first: &TupleElement<'a>,
        others: &[&TupleElement<'a>],
        close: Token,
    ) -> &'a Type<'a> {
        let elements = self.collect([first].iter().chain(others).map(|&&element| element));
        self.ty(open.start, close.end, TypeKind::Tuple(elements))
    }

    /// The name of a declaration, which the grammar has read as a path.
    pub(super) fn declared_name(&self, written: &Type<'a>) -> DeclaredName<'a> {
        let TypeKind::Named { qualifier, name, arguments } = written.kind else {
            let name = Name { text: "", span: written.span };
            return DeclaredName { interface: None, name, type_parameters: &[] };
        };
        let type_parameters =
            self.collect(arguments.iter().filter_map(|argument| self.type_parameter(argument)));
        DeclaredName { interface: qualifier, name, type_parameters }
    }

    fn type_parameter(&self, written: &Type<'a>) -> Option<TypeParameter<'a>> {
        let (variance, name) = match written.kind {
            TypeKind::Variant(variance, inner) => (variance, inner.simple_name()),
            _ => (Variance::None, written.simple_name()),
        };
        if name.is_none() {
            self.error(
                written.span,
                "expected the name of a type parameter",
                "write a new name, such as `T`",
            );
        }
        Some(TypeParameter { name: name?, variance })
    }

    /// The height of the tree does not change, so this does not count it again.
    pub fn as_value(&self, path: &Type<'a>) -> &'a Expression<'a> {
        let kind = match path.kind {
            TypeKind::Predefined(keyword) => ExpressionKind::PredefinedType(keyword),
            TypeKind::Named { qualifier: None, name, arguments } => {
                ExpressionKind::Name { name, type_arguments: arguments }
            }
            TypeKind::Named { qualifier: Some(outer), name, arguments } => {
                ExpressionKind::Member { target: self.as_value(outer), name, type_arguments: arguments }
            }
            _ => ExpressionKind::Error,
        };
        self.alloc(Expression { kind, span: path.span })
    }

    /// `None` if the value is not a path.
    pub(super) fn as_type(&self, value: &Expression<'a>) -> Option<&'a Type<'a>> {
        let kind = match value.kind {
            ExpressionKind::Name { name, type_arguments } => {
                TypeKind::Named { qualifier: None, name, arguments: type_arguments }
            }
            ExpressionKind::Member { target, name, type_arguments } => {
                TypeKind::Named { qualifier: Some(self.as_type(target)?), name, arguments: type_arguments }
            }
            _ => return None,
        };
        Some(self.alloc(Type { kind, span: value.span }))
    }
}

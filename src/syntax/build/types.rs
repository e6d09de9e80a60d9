//! Builds types, and turns a path into a value or back: the parser reads `a.b` before it knows which it is.

use super::Builder;
use crate::syntax::features;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{Expression, ExpressionKind, Name, Type, TypeKind};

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
    pub fn aliased_path(&self, alias: Name<'a>, name: Name<'a>) -> &'a Type<'a> {
        self.refuse::<()>(alias.span, features::ALIASED_NAME);
        self.path(None, name, None, name.span.end)
    }

    pub fn array_type(&self, element: &'a Type<'a>, rank: Token) -> &'a Type<'a> {
        let kind = if self.is_plain_rank(rank) { TypeKind::Array(element) } else { TypeKind::Error };
        self.ty(element.span.start, rank.end, kind)
    }

    /// Refuses `[,]`.
    pub(super) fn is_plain_rank(&self, rank: Token) -> bool {
        let is_plain = !self.text(rank.start, rank.end).contains(',');
        if !is_plain {
            self.refuse::<()>(rank, features::RECTANGULAR_ARRAY);
        }
        is_plain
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

//! Builds the declarations of types. Each is built bare, and then given the header that stands before it.

use bumpalo::collections::Vec as ArenaVec;

use super::types::DeclaredName;
use super::{Builder, Header};
use crate::syntax::Span;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{
    Argument, Attribute, ConstructorInitializer, EnumMember, Expression, Generics, Member, Modifiers, Name,
    Parameter, PrimaryConstructor, Type, TypeDeclaration, TypeDeclarationKind, TypeKind, WhereClause,
};

/// `class`, `struct` or `interface`, or `record` with or without one of the first two.
#[derive(Clone, Copy)]
pub struct ClassKeyword {
    pub last: Token,
    pub is_record: bool,
}

/// One entry after the `:` of a type. Only a record passes arguments.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub ty: Type<'a>,
    pub arguments: Option<&'a [Argument<'a>]>,
}

impl<'a> Builder<'a> {
    pub fn type_declaration(
        &self,
        written: &Type<'a>,
        bases: &[&Base<'a>],
        clauses: &'a [WhereClause<'a>],
        kind: TypeDeclarationKind<'a>,
    ) -> &'a TypeDeclaration<'a> {
        let DeclaredName { interface, name, type_parameters } = self.declared_name(written);
        if interface.is_some() {
            self.error(
                written.span,
                "the name of a type cannot have a `.`",
                "declare it inside a `namespace`",
            );
        } else if matches!(kind, TypeDeclarationKind::Enum(_)) && !type_parameters.is_empty() {
            self.error(written.span, "an enum cannot be generic", "remove the type parameters");
        }
        let generics = Generics { parameters: type_parameters, clauses };
        self.alloc(TypeDeclaration {
            attributes: &[],
            modifiers: Modifiers::default(),
            name,
            generics,
            bases: self.collect(bases.iter().map(|base| base.ty)),
            kind,
            is_record: false,
            primary: None,
        })
    }

    /// A class, a struct or an interface.
    pub fn class(
        &self,
        keyword: ClassKeyword,
        written: &Type<'a>,
        parameters: Option<&'a [Parameter<'a>]>,
        bases: &[&Base<'a>],
        clauses: &'a [WhereClause<'a>],
        members: &'a [Member<'a>],
    ) -> &'a TypeDeclaration<'a> {
        let kind = match keyword.last.kind {
            TokenKind::Struct => TypeDeclarationKind::Struct(members),
            TokenKind::Interface => TypeDeclarationKind::Interface(members),
            _ => TypeDeclarationKind::Class(members),
        };
        if parameters.is_some() && keyword.last.kind == TokenKind::Interface {
            self.error(written.span, "an interface has no constructor", "remove the parameters");
        }
        let may_call = usize::from(parameters.is_some());
        if let Some(base) = bases.iter().skip(may_call).find(|base| base.arguments.is_some()) {
            let hint = "pass them from a constructor, with `: base(..)`";
            self.error(base.ty.span, "a base type takes no arguments", hint);
        }
        let base_call = bases.first().and_then(|base| {
            Some(ConstructorInitializer { calls_base: true, arguments: base.arguments?, span: base.ty.span })
        });
        let primary = parameters.map(|parameters| self.alloc(PrimaryConstructor { parameters, base_call }));
        self.alloc(TypeDeclaration {
            is_record: keyword.is_record,
            primary,
            ..*self.type_declaration(written, bases, clauses, kind)
        })
    }

    /// `None` if nothing of the type can be kept.
    pub(super) fn finish_type(
        &self,
        Header { attributes, modifiers }: Header<'a>,
        bare: &TypeDeclaration<'a>,
        span: Span,
    ) -> Option<&'a TypeDeclaration<'a>> {
        if !self.take_damage_and_names(span) {
            return Some(self.alloc(TypeDeclaration { attributes, modifiers, ..*bare }));
        }
        self.lose(bare.name.text);
        if let TypeDeclarationKind::Enum(_) | TypeDeclarationKind::Delegate { .. } = bare.kind {
            return None;
        }
        // Its members are still worth checking. An unknown base tells the checker that it may have any others.
        let unknown = Type { kind: TypeKind::Error, span: bare.name.span };
        let bases = self.collect(bare.bases.iter().copied().chain([unknown]));
        Some(self.alloc(TypeDeclaration { modifiers, bases, ..*bare }))
    }

    pub fn enum_member(
        &self,
        attributes: ArenaVec<&[Attribute<'a>]>,
        name: Name<'a>,
        value: Option<&'a Expression<'a>>,
    ) -> EnumMember<'a> {
        EnumMember { attributes: self.collect(attributes.into_iter().flatten().copied()), name, value }
    }
}

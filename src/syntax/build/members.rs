//! Builds types and their members. Each is built bare, and then given the header that stands before it.

use bumpalo::collections::Vec as ArenaVec;

use super::{Builder, Header};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{
    Accessor, Argument, Attribute, BinaryOperator, Block, Body, Constructor, ConstructorInitializer,
    Declarator, EnumMember, Expression, ExpressionKind, Field, Generics, Member, Method, Modifier, Modifiers,
    Name, Operator, OperatorSymbol, Parameter, Property, Statement, StatementKind, Type, TypeDeclaration,
    TypeDeclarationKind, TypeKind, UnaryOperator, WhereClause,
};
use crate::syntax::{Span, features};

const ARRAY_EXAMPLE: &str = "write `int[] a = new int[10];`";

/// The parts of `IStore.Load<T>`.
struct DeclaredName<'a> {
    interface: Option<&'a Type<'a>>,
    name: Name<'a>,
    type_parameters: &'a [Name<'a>],
}

impl<'a> Builder<'a> {
    /// A body with an error in it is emptied, so that the rest of the program can still be checked.
    pub fn body(&self, body: Body<'a>, span: Span) -> Body<'a> {
        if self.take_damage(span) {
            Body::Block(Block { statements: self.error_statements(span), span })
        } else {
            body
        }
    }

    pub(super) fn error_statements(&self, span: Span) -> &'a [Statement<'a>] {
        self.alloc([Statement { kind: StatementKind::Error, span }])
    }

    fn declared_name(&self, written: &Type<'a>) -> DeclaredName<'a> {
        let TypeKind::Named { qualifier, name, arguments } = written.kind else {
            let name = Name { text: "", span: written.span };
            return DeclaredName { interface: None, name, type_parameters: &[] };
        };
        let type_parameters = self.collect(arguments.iter().filter_map(|argument| {
            if argument.simple_name().is_none() {
                self.error(
                    argument.span,
                    "expected the name of a type parameter",
                    "write a new name, such as `T`",
                );
            }
            argument.simple_name()
        }));
        DeclaredName { interface: qualifier, name, type_parameters }
    }

    pub fn type_declaration(
        &self,
        written: &Type<'a>,
        bases: &'a [Type<'a>],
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
            bases,
            kind,
        })
    }

    /// A class, a struct or an interface.
    pub fn class(
        &self,
        keyword: Token,
        written: &Type<'a>,
        bases: &'a [Type<'a>],
        clauses: &'a [WhereClause<'a>],
        members: &'a [Member<'a>],
    ) -> &'a TypeDeclaration<'a> {
        let kind = match keyword.kind {
            TokenKind::Struct => TypeDeclarationKind::Struct(members),
            TokenKind::Interface => TypeDeclarationKind::Interface(members),
            _ => TypeDeclarationKind::Class(members),
        };
        self.type_declaration(written, bases, clauses, kind)
    }

    /// The `Shape(size)` of `class Square(int size) : Shape(size)`.
    pub fn base_with_arguments(&self, base: &'a Type<'a>) -> &'a Type<'a> {
        self.error_unless_damaged(
            base.span,
            "a base type takes no arguments",
            "pass them from a constructor, with `: base(..)`",
        );
        base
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
        if let Some([first, ..]) = attributes.first() {
            self.refuse::<()>(first.name.span, features::ENUM_MEMBER_ATTRIBUTE);
        }
        EnumMember { name, value }
    }

    pub fn members(&self, brace: Token, mut members: ArenaVec<'a, Member<'a>>, end: u32) -> &'a [Member<'a>] {
        if self.take_damage_and_names(self.span(brace.start, end)) {
            members.push(Member::Error);
        }
        members.into_bump_slice()
    }

    /// A member with an error outside its body is left out, so that the others can still be checked.
    pub fn member(&self, start: u32, header: Header<'a>, bare: Member<'a>, end: u32) -> Member<'a> {
        let span = self.span(start, end);
        let Header { attributes, modifiers } = header;
        let member = match bare {
            Member::Type(bare) => {
                return self.finish_type(header, bare, span).map_or(Member::Error, Member::Type);
            }
            Member::Field(&bare) => {
                let declarators = self.sound_declarators(bare.declarators, end);
                Member::Field(self.alloc(Field { attributes, modifiers, declarators, ..bare }))
            }
            Member::Constructor(&bare) => {
                self.check_constructor(&bare, modifiers);
                Member::Constructor(self.alloc(Constructor { attributes, modifiers, ..bare }))
            }
            Member::Method(&bare) => Member::Method(self.alloc(Method { attributes, modifiers, ..bare })),
            Member::Property(&bare) => {
                Member::Property(self.alloc(Property { attributes, modifiers, ..bare }))
            }
            Member::Operator(&bare) => {
                Member::Operator(self.alloc(Operator { attributes, modifiers, ..bare }))
            }
            Member::Error => Member::Error,
        };
        if !self.take_damage_and_names(span) {
            return member;
        }
        match member {
            Member::Field(field) => {
                field.declarators.iter().for_each(|variable| self.lose(variable.name.text))
            }
            Member::Method(Method { name, .. })
            | Member::Property(Property { name, .. })
            | Member::Constructor(Constructor { name, .. }) => self.lose(name.text),
            Member::Operator(_) | Member::Type(_) | Member::Error => {}
        }
        Member::Error
    }

    /// `int[3] a`
    pub fn field_with_length(
        &self,
        ty: &Type<'a>,
        bracket: u32,
        declarators: &'a [Declarator<'a>],
    ) -> &'a Field<'a> {
        self.error(
            self.span(bracket, bracket + 1),
            "an array's length is not part of its type",
            ARRAY_EXAMPLE,
        );
        self.field(ty, declarators)
    }

    /// `int a[]`
    pub fn declarator_with_brackets(&self, name: Name<'a>, bracket: u32) -> Declarator<'a> {
        self.error(self.span(bracket, bracket + 1), "an array's brackets go after the type", ARRAY_EXAMPLE);
        // The variable's type is not what was meant.
        self.report.borrow_mut().add_damage(name.span);
        Declarator { name, initializer: None }
    }

    pub fn field(&self, ty: &Type<'a>, declarators: &'a [Declarator<'a>]) -> &'a Field<'a> {
        self.alloc(Field { attributes: &[], modifiers: Modifiers::default(), ty: *ty, declarators })
    }

    /// An error after a field's name, such as a missing `;`, costs only its initialisers.
    fn sound_declarators(&self, declarators: &'a [Declarator<'a>], end: u32) -> &'a [Declarator<'a>] {
        let rest = self.span(declarators[0].name.span.end, end);
        if !self.take_damage(rest) {
            return declarators;
        }
        let unknown = self.alloc(Expression { kind: ExpressionKind::Error, span: rest });
        self.collect(declarators.iter().map(|&declarator| Declarator {
            initializer: declarator.initializer.and(Some(unknown)),
            ..declarator
        }))
    }

    pub fn method(
        &self,
        &result: &Type<'a>,
        written: &Type<'a>,
        parameters: &'a [Parameter<'a>],
        clauses: &'a [WhereClause<'a>],
        body: Option<Body<'a>>,
    ) -> &'a Method<'a> {
        let DeclaredName { interface, name, type_parameters } = self.declared_name(written);
        let generics = Generics { parameters: type_parameters, clauses };
        self.alloc(Method {
            attributes: &[],
            modifiers: Modifiers::default(),
            result,
            interface,
            name,
            generics,
            parameters,
            body,
        })
    }

    pub fn constructor(
        &self,
        name: Name<'a>,
        parameters: &'a [Parameter<'a>],
        initializer: Option<ConstructorInitializer<'a>>,
        body: Option<Body<'a>>,
    ) -> Member<'a> {
        Member::Constructor(self.alloc(Constructor {
            attributes: &[],
            modifiers: Modifiers::default(),
            name,
            parameters,
            initializer,
            body,
        }))
    }

    /// Other things have the shape of a constructor too.
    fn check_constructor(&self, &Constructor { name, parameters, .. }: &Constructor, modifiers: Modifiers) {
        // With more modifiers or with parameters, it is more likely a method that lacks its return type.
        let is_only_static = modifiers == Modifiers::default().with(Modifier::Static);
        if is_only_static && parameters.is_empty() && name.text != "Main" {
            self.refuse(name.span, features::STATIC_CONSTRUCTOR)
        } else if modifiers.has(Modifier::Static) {
            let message = format!("the static method `{}` has no return type", name.text);
            self.error(name.span, message, "write `void` if it returns nothing");
        } else if name.text == "extension" && modifiers == Modifiers::default() && parameters.len() == 1 {
            self.refuse(name.span, features::EXTENSION_BLOCK)
        }
    }

    pub fn constructor_initializer(
        &self,
        word: Token,
        arguments: &'a [Argument<'a>],
        end: u32,
    ) -> ConstructorInitializer<'a> {
        ConstructorInitializer {
            calls_base: word.kind == TokenKind::Base,
            arguments,
            span: self.span(word.start, end),
        }
    }

    pub fn accessor(&self, header: Header<'a>, span: Span, body: Option<Body<'a>>) -> &'a Accessor<'a> {
        self.alloc(Accessor { attributes: header.attributes, modifiers: header.modifiers, body, span })
    }

    /// The `=> value;` of a property. The arrow stands for the word `get`.
    pub fn arrow_getter(&self, start: u32, body: Body<'a>) -> &'a [&'a Accessor<'a>] {
        self.alloc([self.accessor(Header::default(), self.span(start, start + 2), Some(body))])
    }

    pub fn property(
        &self,
        ty: &Type<'a>,
        written: &Type<'a>,
        accessors: &[&Accessor<'a>],
        initializer: Option<&'a Expression<'a>>,
    ) -> Member<'a> {
        let DeclaredName { interface, name, type_parameters } = self.declared_name(written);
        if !type_parameters.is_empty() {
            self.error(written.span, "a property cannot be generic", "add `()` to make it a method");
        }
        Member::Property(
            self.alloc(Property { initializer, ..self.with_accessors(ty, interface, name, accessors) }),
        )
    }

    pub fn indexer(
        &self,
        ty: &Type<'a>,
        interface: Option<&'a Type<'a>>,
        this: Token,
        parameters: &[&Parameter<'a>],
        accessors: &[&Accessor<'a>],
    ) -> Member<'a> {
        let name = self.name(this);
        let parameters = self.copied(parameters);
        Member::Property(
            self.alloc(Property { parameters, ..self.with_accessors(ty, interface, name, accessors) }),
        )
    }

    fn with_accessors(
        &self,
        &ty: &Type<'a>,
        interface: Option<&'a Type<'a>>,
        name: Name<'a>,
        accessors: &[&Accessor<'a>],
    ) -> Property<'a> {
        if accessors.is_empty() {
            self.error_unless_damaged(
                name.span,
                format!("`{}` has no `get` and no `set`", name.text),
                "add one, or add `()` to make a method",
            );
        }
        let (mut getter, mut setter) = (None, None);
        for &&accessor in accessors {
            let span = accessor.span;
            match self.text(span.start, span.end) {
                "get" | "=>" if getter.is_none() => getter = Some(accessor),
                "set" if setter.is_none() => setter = Some(accessor),
                word @ ("get" | "set") => {
                    self.error(span, format!("`{word}` is written twice"), "remove one")
                }
                "init" => self.refuse(span, features::INIT),
                _ => self.error_unless_damaged(
                    span,
                    "expected `get` or `set`",
                    "a method needs `()` after its name",
                ),
            }
        }
        Property {
            attributes: &[],
            modifiers: Modifiers::default(),
            ty,
            interface,
            name,
            parameters: &[],
            getter,
            setter,
            initializer: None,
        }
    }

    pub fn operator(
        &self,
        &result: &Type<'a>,
        word: Token,
        symbol: OperatorSymbol,
        symbol_end: u32,
        parameters: &'a [Parameter<'a>],
        body: Option<Body<'a>>,
    ) -> Member<'a> {
        let span = self.span(word.start, symbol_end);
        let symbol = match (symbol, parameters.len()) {
            (OperatorSymbol::Binary(BinaryOperator::Add), 1) => OperatorSymbol::Unary(UnaryOperator::Plus),
            (OperatorSymbol::Binary(BinaryOperator::Subtract), 1) => {
                OperatorSymbol::Unary(UnaryOperator::Negate)
            }
            _ => symbol,
        };
        let (count, words) =
            if let OperatorSymbol::Binary(_) = symbol { (2, "two parameters") } else { (1, "one parameter") };
        if parameters.len() != count {
            self.error(
                span,
                format!("this operator takes {words}"),
                "it is static, so each operand is a parameter",
            );
        }
        Member::Operator(self.alloc(Operator {
            attributes: &[],
            modifiers: Modifiers::default(),
            result,
            symbol,
            parameters,
            body,
            span,
        }))
    }
}

//! Builds types and their members.

use super::Builder;
use crate::syntax::Span;
use crate::syntax::tree::{
    Accessor, Attribute, BinaryOperator, Block, Body, Constructor, ConstructorInitializer, Declarator,
    Expression, ExpressionKind, Field, Generics, Member, Method, Modifier, Modifiers, Name, Operator,
    OperatorSymbol, Parameter, Property, Statement, StatementKind, Type, TypeDeclaration,
    TypeDeclarationKind, TypeKind, UnaryOperator, WhereClause,
};

/// What stands before any declaration.
#[derive(Clone, Copy, Default)]
pub struct Header<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
}

/// The parts of `IStore.Load<T>`.
struct DeclaredName<'a> {
    interface: Option<&'a Type<'a>>,
    name: Name<'a>,
    type_parameters: &'a [Name<'a>],
}

impl<'a> Builder<'a> {
    pub fn modifier(&self, set: Modifiers, modifier: Modifier, start: u32, end: u32) -> Modifiers {
        if set.has(modifier) {
            self.error(
                self.span(start, end),
                format!("`{}` is written twice", modifier.keyword()),
                "remove one",
            );
        }
        set.with(modifier)
    }

    /// A body with an error in it is emptied, so that the rest of the program can still be checked.
    pub fn body(&self, body: Body<'a>, span: Span) -> Body<'a> {
        if self.report.borrow_mut().remove_damage(span) {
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
        Header { attributes, modifiers }: Header<'a>,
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
        self.alloc(TypeDeclaration { attributes, modifiers, name, generics, bases, kind })
    }

    pub fn field(
        &self,
        header: Header<'a>,
        ty: &Type<'a>,
        declarators: &'a [Declarator<'a>],
    ) -> &'a Field<'a> {
        self.alloc(Field { attributes: header.attributes, modifiers: header.modifiers, ty: *ty, declarators })
    }

    /// An error after a field's name, such as a missing `;`, costs only its initialisers. So the rest of the
    /// program can still be checked.
    pub fn field_member(&self, field: &'a Field<'a>, end: u32) -> Member<'a> {
        let rest = self.span(field.declarators[0].name.span.end, end);
        if !self.report.borrow_mut().remove_damage(rest) {
            return Member::Field(field);
        }
        let unknown = self.alloc(Expression { kind: ExpressionKind::Error, span: rest });
        let declarators = field.declarators.iter().map(|&declarator| Declarator {
            initializer: declarator.initializer.and(Some(unknown)),
            ..declarator
        });
        Member::Field(self.alloc(Field { declarators: self.collect(declarators), ..*field }))
    }

    pub fn method(
        &self,
        Header { attributes, modifiers }: Header<'a>,
        &result: &Type<'a>,
        written: &Type<'a>,
        parameters: &'a [Parameter<'a>],
        clauses: &'a [WhereClause<'a>],
        body: Option<Body<'a>>,
    ) -> &'a Method<'a> {
        let DeclaredName { interface, name, type_parameters } = self.declared_name(written);
        let generics = Generics { parameters: type_parameters, clauses };
        self.alloc(Method { attributes, modifiers, result, interface, name, generics, parameters, body })
    }

    pub fn constructor(
        &self,
        Header { attributes, modifiers }: Header<'a>,
        name: Name<'a>,
        parameters: &'a [Parameter<'a>],
        initializer: Option<ConstructorInitializer<'a>>,
        body: Option<Body<'a>>,
    ) -> Member<'a> {
        // With more modifiers or with parameters, it is more likely a method that lacks its return type.
        if modifiers == Modifiers::default().with(Modifier::Static)
            && parameters.is_empty()
            && name.text != "Main"
        {
            let way_round =
                "initialise each static field where it is declared: `static int[] table = MakeTable();`";
            self.refuse(name.span, "a static constructor", way_round);
        } else if modifiers.has(Modifier::Static) {
            let message = format!("the static method `{}` has no return type", name.text);
            self.error(name.span, message, "write `void` if it returns nothing");
        }
        Member::Constructor(self.alloc(Constructor {
            attributes,
            modifiers,
            name,
            parameters,
            initializer,
            body,
        }))
    }

    pub fn accessor(&self, header: Header<'a>, span: Span, body: Option<Body<'a>>) -> &'a Accessor<'a> {
        self.alloc(Accessor { attributes: header.attributes, modifiers: header.modifiers, body, span })
    }

    /// The `=> value;` of a property. The arrow stands for the word `get`.
    pub fn arrow_getter(&self, start: u32, end: u32, value: &'a Expression<'a>) -> &'a [&'a Accessor<'a>] {
        let body = self.body(Body::Expression(value), self.span(start, end));
        self.alloc([self.accessor(Header::default(), self.span(start, start + 2), Some(body))])
    }

    pub fn property(
        &self,
        header: Header<'a>,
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
            self.alloc(Property {
                initializer,
                ..self.with_accessors(header, ty, interface, name, accessors)
            }),
        )
    }

    pub fn indexer(
        &self,
        header: Header<'a>,
        ty: &Type<'a>,
        interface: Option<&'a Type<'a>>,
        name: Name<'a>,
        parameters: &'a [Parameter<'a>],
        accessors: &[&Accessor<'a>],
    ) -> Member<'a> {
        Member::Property(
            self.alloc(Property {
                parameters,
                ..self.with_accessors(header, ty, interface, name, accessors)
            }),
        )
    }

    fn with_accessors(
        &self,
        Header { attributes, modifiers }: Header<'a>,
        &ty: &Type<'a>,
        interface: Option<&'a Type<'a>>,
        name: Name<'a>,
        accessors: &[&Accessor<'a>],
    ) -> Property<'a> {
        if accessors.is_empty() {
            self.error(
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
                "init" => self.refuse(span, "`init`", "use `set`, or assign the property in a constructor"),
                // Those of an `event`, which has been refused.
                "add" | "remove" if self.report.borrow().has_damage() => {}
                _ => self.error(span, "expected `get` or `set`", "a method needs `()` after its name"),
            }
        }
        Property {
            attributes,
            modifiers,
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
        Header { attributes, modifiers }: Header<'a>,
        &result: &Type<'a>,
        symbol: OperatorSymbol,
        span: Span,
        parameters: &'a [Parameter<'a>],
        body: Option<Body<'a>>,
    ) -> Member<'a> {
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
            attributes,
            modifiers,
            result,
            symbol,
            parameters,
            body,
            span,
        }))
    }
}

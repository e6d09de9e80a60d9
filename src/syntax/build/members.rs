//! Builds the members of types. Each is built bare, and then given the header that stands before it.

use bumpalo::collections::Vec as ArenaVec;

use super::types::DeclaredName;
use super::{Builder, Header};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{
    Argument, BinaryOperator, Block, Body, Constructor, ConstructorInitializer, Declarator, Event,
    Expression, ExpressionKind, Field, Generics, Member, Method, Modifier, Modifiers, Name, Operator,
    OperatorSymbol, Parameter, Property, Statement, StatementKind, Type, UnaryOperator, WhereClause,
};
use crate::syntax::{Span, features};

const ARRAY_EXAMPLE: &str = "write `int[] a = new int[10];`";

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
                let field =
                    Field { attributes, modifiers: modifiers.without(Modifier::Event), declarators, ..bare };
                if modifiers.has(Modifier::Event) {
                    Member::Event(self.alloc(Event { field, interface: None, accessors: None }))
                } else {
                    Member::Field(self.alloc(field))
                }
            }
            Member::Event(&bare) => {
                if !modifiers.has(Modifier::Event) {
                    let name = bare.field.declarators[0].name;
                    self.error(
                        name.span,
                        "only an event has `add` and `remove`",
                        "write `event` before its type",
                    );
                }
                let field = Field { attributes, modifiers: modifiers.without(Modifier::Event), ..bare.field };
                Member::Event(self.alloc(Event { field, ..bare }))
            }
            Member::Finalizer(&bare) => {
                Member::Finalizer(self.alloc(Constructor { attributes, modifiers, ..bare }))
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
            Member::Field(field) | Member::Event(Event { field, .. }) => {
                field.declarators.iter().for_each(|variable| self.lose(variable.name.text))
            }
            Member::Method(Method { name, .. })
            | Member::Property(Property { name, .. })
            | Member::Constructor(Constructor { name, .. }) => self.lose(name.text),
            Member::Finalizer(_) | Member::Operator(_) | Member::Type(_) | Member::Error => {}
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

    pub fn finalizer(
        &self,
        name: Name<'a>,
        parameters: &'a [Parameter<'a>],
        body: Option<Body<'a>>,
    ) -> Member<'a> {
        if let Some(first) = parameters.first() {
            self.error(first.name.span, "a finalizer has no parameters", "remove them");
        }
        let modifiers = Modifiers::default();
        Member::Finalizer(self.alloc(Constructor {
            attributes: &[],
            modifiers,
            name,
            parameters,
            initializer: None,
            body,
        }))
    }

    /// Other things have the shape of a constructor too.
    fn check_constructor(&self, &Constructor { name, parameters, .. }: &Constructor, modifiers: Modifiers) {
        // With more modifiers or with parameters, it is no static constructor.
        let is_only_static = modifiers == Modifiers::default().with(Modifier::Static);
        if modifiers.has(Modifier::Static) && !(is_only_static && parameters.is_empty()) {
            let message = format!("the static method `{}` has no return type", name.text);
            self.error(name.span, message, "write `void` if it returns nothing; a static constructor has no parameters and no access modifier");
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

    /// `implicit operator T(U value)`
    pub fn conversion(
        &self,
        word: Token,
        result: &Type<'a>,
        parameters: &'a [Parameter<'a>],
        body: Option<Body<'a>>,
    ) -> Member<'a> {
        let symbol =
            OperatorSymbol::Conversion { is_implicit: self.text(word.start, word.end) == "implicit" };
        self.operator(result, word, symbol, result.span.end, parameters, body)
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

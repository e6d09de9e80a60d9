//! Builds the members that have accessors: properties, indexers and events.

use super::types::DeclaredName;
use super::{Builder, Header};
use crate::syntax::Span;
use crate::syntax::token::Token;
use crate::syntax::tree::{
    Accessor, Body, Declarator, Event, Expression, Member, Modifiers, Name, Parameter, Property, Type,
};

impl<'a> Builder<'a> {
    pub fn accessor(&self, header: Header<'a>, span: Span, body: Option<Body<'a>>) -> &'a Accessor<'a> {
        let is_init = self.text(span.start, span.end) == "init";
        self.alloc(Accessor {
            attributes: header.attributes,
            modifiers: header.modifiers,
            body,
            is_init,
            span,
        })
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
        if let Some(accessors) = self.event_accessors(accessors) {
            let field = *self.field(ty, self.alloc([Declarator { name, initializer }]));
            return Member::Event(self.alloc(Event { field, interface, accessors: Some(accessors) }));
        }
        Member::Property(
            self.alloc(Property { initializer, ..self.with_accessors(ty, interface, name, accessors) }),
        )
    }

    /// `add`, then `remove`, if the accessors are just those.
    fn event_accessors(&self, accessors: &[&Accessor<'a>]) -> Option<[Accessor<'a>; 2]> {
        let named = |word| accessors.iter().find(|it| self.text(it.span.start, it.span.end) == word);
        (accessors.len() == 2).then_some([**named("add")?, **named("remove")?])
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
                "set" | "init" if setter.is_none() => setter = Some(accessor),
                word @ ("get" | "set" | "init") => {
                    self.error(span, format!("`{word}` is written twice"), "remove one")
                }
                "add" | "remove" => self.error(span, "an event has one `add` and one `remove`", "write both"),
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
}

//! Events, and the method that lets one delegate stand for several.

use std::rc::Rc;

use super::attributes::Target;
use super::fields::blank_field;
use super::methods::blank_method;
use super::modifiers::Form;
use super::{Code, Declarations, Scope};
use crate::check::model::{
    DefinitionId, Event, Field, FieldId, KnownType, Member, Method, MethodKind, MethodRef, Parameter,
    Property, Type,
};
use crate::syntax::tree::{self, BinaryOperator, Modifier::*, Modifiers};

impl<'a> Declarations<'a> {
    pub(super) fn declare_events(&mut self, scope: &Scope, owner: DefinitionId, written: &tree::Event<'a>) {
        let span = written.field.declarators[0].name.span;
        let form = Form { is_explicit: written.interface.is_some(), has_body: written.accessors.is_some() };
        let modifiers = self.dispatch_modifiers(owner, written.field.modifiers, form, "an event", span);
        self.attributes(scope, written.field.attributes, Target::Property);
        let mut ty = self.resolve_type(scope, &written.field.ty);
        if ty != Type::ERROR && !self.symbols.is_delegate(ty) {
            let message = format!("the type of an event is a delegate, but this is {}", self.quote(ty));
            self.error(written.field.ty.span, message, "use `Action` or `EventHandler`");
            ty = Type::ERROR;
        }
        for &tree::Declarator { name, initializer } in written.field.declarators {
            let is_static = modifiers.has(Static);
            let has_field = written.accessors.is_none() && !modifiers.has(Abstract);
            let field = Field { is_static, ..blank_field(name, owner, ty) };
            let handlers = has_field.then(|| self.add_field(scope, field, initializer));
            let id = self.symbols.properties.push(Property {
                name: name.text.into(),
                owner,
                ty,
                span: name.span,
                access: self.member_access(owner, modifiers),
                is_static,
                // An override has handlers of its own, so its name must lead to it.
                is_override: false,
                parameters: Rc::default(),
                getter: None,
                setter: None,
                storage: None,
                is_init_only: false,
                event: Some(Event { handlers }),
            });
            if written.interface.is_none() {
                self.add_member(owner, name.text.into(), Member::Property(id));
            }
            self.declare_event_accessors(scope, written, name, ty, modifiers, handlers);
        }
    }

    fn declare_event_accessors(
        &mut self,
        scope: &Scope,
        written: &tree::Event<'a>,
        name: tree::Name,
        ty: Type,
        modifiers: Modifiers,
        handlers: Option<FieldId>,
    ) {
        let owner = scope.owner.expect("a member is inside a type");
        let interface = written.interface.map(|interface| self.resolve_type(scope, interface));
        for (position, operator) in [BinaryOperator::Add, BinaryOperator::Subtract].into_iter().enumerate() {
            let blank =
                blank_method(&event_accessor(name.text, operator), owner, MethodKind::Ordinary, name.span);
            let parameters = Rc::new([Parameter::plain("value", ty, name.span)]);
            let method = self.with_modifiers(Method { parameters, ..blank }, modifiers);
            let code = match written.accessors {
                Some(accessors) => self.check_body(&method, accessors[position].body).map(Code::Written),
                None => handlers.map(|field| Code::AutomaticEvent(field, operator)),
            };
            self.add_dispatched_method(scope, method, code, modifiers, interface);
        }
    }

    /// A static method that takes a list of delegates, and then the parameters of one, and calls each in turn.
    pub fn multicast_method(&mut self, delegate: Type) -> Option<MethodRef> {
        let invoke = self.symbols.delegate_signature(delegate)?.id;
        let Method { owner, span, result, .. } = self.symbols[invoke];
        if self.written[owner].multicast.is_none() {
            let invocation = self.known_type(KnownType::Invocation)?;
            let list = Parameter::plain("", self.symbols.array_of(invocation), span);
            let others = self.symbols[invoke]
                .parameters
                .iter()
                .map(|it| Parameter { is_optional: false, ..it.clone() });
            let parameters = [list].into_iter().chain(others).collect();
            let blank = blank_method("InvokeAll", owner, MethodKind::Ordinary, span);
            let scope = self.written[owner].parts[0].0.clone();
            let id = self.add_method(
                &scope,
                Method { is_static: true, parameters, result, ..blank },
                Some(Code::Multicast),
            );
            self.written[owner].multicast = Some(id);
        }
        Some(MethodRef::new(self.written[owner].multicast?, delegate))
    }
}

/// The name of the method that `+=` or `-=` calls for an event.
pub fn event_accessor(event: &str, operator: BinaryOperator) -> String {
    format!("{}_{event}", if operator == BinaryOperator::Add { "add" } else { "remove" })
}

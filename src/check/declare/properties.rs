//! Properties and indexers. Each accessor becomes a method, and an automatic property gets a field.

use std::rc::Rc;

use super::attributes::Target;
use super::fields::blank_field;
use super::methods::blank_method;
use super::modifiers::{ACCESS, Form, written_access};
use super::{Code, Declarations, Scope};
use crate::check::model::{
    Access, DefinitionId, DefinitionKind, Field, FieldId, Member, Method, MethodId, MethodKind, Parameter,
    Property, PropertyId,
};
use crate::syntax::tree::{self, Modifier::*, Modifiers, Passing};

impl<'a> Declarations<'a> {
    pub(super) fn declare_property(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        written: &tree::Property<'a>,
    ) {
        let (span, is_indexer) = (written.name.span, !written.parameters.is_empty());
        let noun = if is_indexer { "an indexer" } else { "a property" };
        let has_body = written.getter.iter().chain(&written.setter).any(|accessor| accessor.body.is_some());
        let form = Form { is_explicit: written.interface.is_some(), has_body };
        let modifiers = self.dispatch_modifiers(owner, written.modifiers, form, noun, span);
        if is_indexer && modifiers.has(Static) {
            self.error(span, "an indexer cannot be static", "write a static method");
        } else if written
            .parameters
            .iter()
            .any(|parameter| matches!(parameter.passing, Passing::Ref | Passing::Out))
        {
            self.error(span, "an indexer cannot have `ref` or `out` parameters", "write a method");
        }
        self.attributes(scope, written.attributes, Target::Property);
        let property = Property {
            name: if is_indexer { "this[]" } else { written.name.text }.into(),
            owner,
            ty: self.resolve_type(scope, &written.ty),
            span,
            access: self.member_access(owner, modifiers),
            is_static: modifiers.has(Static),
            is_override: false,
            parameters: self.declare_parameters(scope, written.parameters, false),
            getter: None,
            setter: None,
            storage: None,
            is_init_only: written.setter.is_some_and(|setter| setter.is_init),
            event: None,
        };
        let id = self.symbols.properties.push(property);
        self.symbols[id].storage = self.declare_storage(scope, id, written, modifiers);
        let getter = written.getter.map(|getter| self.declare_accessor(scope, id, &getter, modifiers, false));
        let setter = written.setter.map(|setter| self.declare_accessor(scope, id, &setter, modifiers, true));
        (self.symbols[id].getter, self.symbols[id].setter) = (getter, setter);
        self.check_accessor_access(id, written, modifiers);

        let interface = written.interface.map(|interface| self.resolve_type(scope, interface));
        getter
            .into_iter()
            .chain(setter)
            .for_each(|accessor| self.note_dispatch(accessor, modifiers, interface));
        if interface.is_none() {
            self.add_member(owner, self.symbols[id].name.clone(), Member::Property(id));
        }
    }

    /// The field behind a property that has a `get;` or a `set;`.
    fn declare_storage(
        &mut self,
        scope: &Scope,
        id: PropertyId,
        written: &tree::Property<'a>,
        modifiers: Modifiers,
    ) -> Option<FieldId> {
        let Property { owner, ty, span, is_static, .. } = self.symbols[id];
        let accessors = || written.getter.iter().chain(&written.setter);
        let needs_bodies = !modifiers.has(Abstract) && !modifiers.has(Extern);
        if !needs_bodies
            || !written.parameters.is_empty()
            || accessors().all(|accessor| accessor.body.is_some())
        {
            if written.initializer.is_some() {
                self.error(
                    span,
                    "only an automatic property can have an initialiser",
                    "initialise its field instead",
                );
            }
            return None;
        }
        if accessors().any(|accessor| accessor.body.is_some()) {
            let way_round = "declare a field, and give both accessors a body";
            self.refuse(span, "a property with one automatic accessor and one written out", way_round);
        } else if written.getter.is_none() {
            self.error(span, "an automatic property needs a `get`", "write `{ get; set; }`");
        } else if written.setter.is_some_and(|setter| !setter.is_init)
            && !is_static
            && (self.symbols[owner].is_readonly || modifiers.has(Readonly))
        {
            self.error(
                span,
                "an automatic property that is `readonly`, or in a `readonly struct`, cannot have a `set`",
                "remove the `set`",
            );
        }
        let field = Field {
            is_static,
            is_readonly: written.setter.is_none(),
            ..blank_field(written.name, owner, ty)
        };
        Some(self.add_field(scope, field, written.initializer))
    }

    fn declare_accessor(
        &mut self,
        scope: &Scope,
        id: PropertyId,
        written: &tree::Accessor<'a>,
        of_property: Modifiers,
        is_setter: bool,
    ) -> MethodId {
        let Property { owner, ty, storage, .. } = self.symbols[id];
        let is_in_struct = self.symbols[owner].kind == DefinitionKind::Struct;
        let allowed: &[_] = if is_in_struct { &[Readonly] } else { &[] };
        let own = self.allow(written.modifiers, &[&ACCESS, allowed], "an accessor", written.span);

        let property = &self.symbols[id];
        let stem = if property.parameters.is_empty() { &property.name } else { "Item" };
        let name = format!("{}_{stem}", if is_setter { "set" } else { "get" });
        let mut method = self
            .with_modifiers(blank_method(&name, owner, MethodKind::Accessor(id), written.span), of_property);
        method.access = written_access(own).unwrap_or(method.access);
        method.is_readonly |=
            own.has(Readonly) || is_in_struct && !method.is_static && !is_setter && storage.is_some();
        if is_setter {
            // `init` may change even a `readonly struct`.
            method.is_readonly &= !written.is_init;
            let value = Parameter::plain("value", ty, written.span);
            method.parameters = property.parameters.iter().cloned().chain([value]).collect();
        } else {
            method = Method { parameters: Rc::clone(&property.parameters), result: ty, ..method };
        }
        method.attributes = self.attributes(scope, written.attributes, Target::Method).of_method;

        let code = match storage {
            Some(field) if is_setter => Some(Code::AutomaticSetter(field)),
            Some(field) => Some(Code::AutomaticGetter(field)),
            None => self.check_body(&method, written.body).map(Code::Written),
        };
        self.add_method(scope, method, code)
    }

    /// One accessor of two may be less accessible than its property.
    fn check_accessor_access(&mut self, id: PropertyId, written: &tree::Property, modifiers: Modifiers) {
        let mut others = 0;
        for accessor in written.getter.iter().chain(&written.setter) {
            let Some(access) = written_access(accessor.modifiers) else { continue };
            let is_alone = written.getter.is_none() || written.setter.is_none();
            let message = if others > 0 || is_alone && !modifiers.has(Override) {
                "only one accessor of two can have an access modifier"
            } else if !is_narrower(access, self.symbols[id].access) {
                "an accessor's access must be narrower than its property's"
            } else if access == Access::Private && modifiers.has(Abstract) {
                "an abstract accessor cannot be private"
            } else {
                others += 1;
                continue;
            };
            return self.error(accessor.span, message, "put the wider access on the property itself");
        }
    }
}

fn is_narrower(access: Access, than: Access) -> bool {
    // Neither of `protected` and `internal` includes the other.
    (access as u8) < than as u8 && (access, than) != (Access::Protected, Access::Internal)
}

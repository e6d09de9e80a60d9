//! Methods, constructors, finalizers and local functions.

use std::rc::Rc;

use super::attributes::Target;
use super::modifiers::{Form, is_virtual};
use super::{Code, Declarations, RecordMember, Scope};
use crate::check::model::{
    Access, AllocatesFor, DefinitionId, DefinitionKind, Intrinsic, KnownMethod, Member, Method,
    MethodAttributes, MethodId, MethodKind, Type, TypeList,
};
use crate::syntax::Span;
use crate::syntax::tree::{self, Modifier::*, Modifiers};

/// A private instance method that takes and returns nothing.
pub fn blank_method(name: &str, owner: DefinitionId, kind: MethodKind, span: Span) -> Method {
    Method {
        name: name.into(),
        owner,
        kind,
        span,
        access: Access::Private,
        is_static: false,
        is_abstract: false,
        is_extern: false,
        is_sealed: false,
        is_extension: false,
        is_readonly: false,
        slot: None,
        type_parameters: TypeList::default(),
        parameters: Rc::default(),
        result: Type::VOID,
        attributes: MethodAttributes::default(),
        known: None,
    }
}

impl<'a> Declarations<'a> {
    pub(super) fn declare_method(&mut self, around: &Scope, owner: DefinitionId, written: &tree::Method<'a>) {
        let span = written.name.span;
        let form = Form { is_explicit: written.interface.is_some(), has_body: written.body.is_some() };
        let modifiers = self.dispatch_modifiers(owner, written.modifiers, form, "a method", span);
        let class = &self.symbols[owner];
        let can_extend = class.is_static && class.outer.is_none() && class.type_parameters.is_empty();
        let (method, scope) = self.signature(around, owner, written, can_extend);
        let known = self.symbols.recognize(owner, written.name.text);
        let method = Method { known, ..self.with_modifiers(method, modifiers) };
        // Lowering these asks how a type's `Equals` and `GetHashCode` are implemented.
        if let Some(KnownMethod::Intrinsic(intrinsic)) = known
            && matches!(intrinsic, Intrinsic::FitsInteger | Intrinsic::FieldsEqual | Intrinsic::FieldsHash)
        {
            self.dispatch(KnownMethod::ObjectEquals.name().into());
            self.dispatch(KnownMethod::ObjectHashCode.name().into());
        }
        let code = self.check_body(&method, written.body).map(Code::Written);
        let interface = written.interface.map(|interface| self.resolve_type(around, interface));
        let id = self.add_dispatched_method(&scope, method, code, modifiers, interface);
        if self.symbols[id].is_extension {
            let namespace = self.namespaces.entry(self.symbols[owner].namespace.clone()).or_default();
            namespace.extension_methods.entry(self.symbols[id].name.clone()).or_default().push(id);
        }
    }

    /// Makes the symbol of a local function, and the scope of its body.
    pub fn declare_local_function(
        &mut self,
        around: &Scope,
        written: &'a tree::Method<'a>,
    ) -> (MethodId, Scope) {
        let owner = around.owner.expect("all code is inside a type");
        let modifiers = self.allow(written.modifiers, &[&[Static]], "a local function", written.name.span);
        self.postponed = Some(Vec::new());
        let (method, scope) = self.signature(around, owner, written, false);
        self.declare_queued();
        let method = Method { kind: MethodKind::Local, is_static: modifiers.has(Static), ..method };
        self.check_body(&method, written.body);
        (self.symbols.methods.push(method), scope)
    }

    /// All of a method but what its modifiers say, and the scope inside it.
    fn signature(
        &mut self,
        around: &Scope,
        owner: DefinitionId,
        written: &tree::Method<'a>,
        can_extend: bool,
    ) -> (Method, Scope) {
        self.refuse_variance(written.generics.parameters);
        let type_parameters =
            self.add_type_parameters(&around.type_parameters, written.generics.parameters, true);
        let scope = Scope { type_parameters: type_parameters.clone(), ..around.clone() };
        self.declare_constraints(&scope, &type_parameters[around.type_parameters.len()..], &written.generics);
        let attributes = self.attributes(around, written.attributes, Target::Method);
        if !attributes.conditions.is_empty() {
            self.conditions.insert(written.name.span, attributes.conditions);
        }
        let method = Method {
            attributes: attributes.of_method,
            is_extension: can_extend && written.parameters.first().is_some_and(|first| first.is_this),
            type_parameters,
            result: self.resolve_result(&scope, &written.result),
            parameters: self.declare_parameters(&scope, written.parameters, can_extend),
            ..blank_method(written.name.text, owner, MethodKind::Ordinary, written.name.span)
        };
        (method, scope)
    }

    pub(super) fn declare_constructor(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        written: &tree::Constructor<'a>,
    ) {
        let (tree::Name { text, span }, definition) = (written.name, &self.symbols[owner]);
        let kind = definition.kind;
        if *definition.name != *text {
            let hint =
                format!("write `void` if it returns nothing; a constructor is called `{}`", definition.name);
            self.written[owner].is_incomplete = true;
            return self.error(span, format!("the method `{text}` has no return type"), hint);
        } else if written.modifiers.has(Static) {
            return self.declare_static_constructor(scope, owner, written);
        } else if kind == DefinitionKind::Interface {
            return self.error(span, "an interface cannot have a constructor", "remove it");
        }
        let modifiers = self.member_modifiers(owner, written.modifiers, &[Extern], "a constructor", span);
        let method = Method {
            attributes: self.attributes(scope, written.attributes, Target::Method).of_method,
            parameters: self.declare_parameters(scope, written.parameters, false),
            ..blank_method(".ctor", owner, MethodKind::Constructor, span)
        };
        let method = self.with_modifiers(method, modifiers);
        let mut initializer = written.initializer;
        if kind == DefinitionKind::Struct {
            if method.parameters.is_empty() && method.access != Access::Public {
                self.error(
                    span,
                    "a struct's constructor without parameters must be public",
                    "mark it `public`",
                );
            }
            if let Some(call) = initializer.take_if(|call| call.calls_base) {
                self.error(call.span, "a struct has no base constructor to call", "remove `: base(..)`");
            }
        }
        let code = self.check_body(&method, written.body).map(|body| Code::Constructor {
            initializer,
            body: Some(body),
            is_primary: false,
        });
        self.add_named_method(scope, method, code);
    }

    /// Its body becomes the end of the type's static initialiser.
    fn declare_static_constructor(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        written: &tree::Constructor<'a>,
    ) {
        let span = written.name.span;
        self.attributes(scope, written.attributes, Target::Method);
        if let Some(call) = written.initializer {
            self.error(call.span, "a static constructor calls no other", "remove this");
        }
        let Some(body) =
            self.check_body(&blank_method("", owner, MethodKind::StaticInitializer, span), written.body)
        else {
            return;
        };
        if self.written[owner].static_constructor.replace((scope.clone(), body)).is_some() {
            self.error(span, "a type has only one static constructor", "join the two");
        }
    }

    /// `~Name()` overrides the `Finalize` of `object`.
    pub(super) fn declare_finalizer(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        written: &tree::Constructor<'a>,
    ) {
        let tree::Name { text, span } = written.name;
        let definition = &self.symbols[owner];
        if definition.kind != DefinitionKind::Class || definition.is_static {
            return self.error(span, "only a class that has objects can have a finalizer", "remove it");
        } else if *definition.name != *text {
            let hint = format!("write `~{}()`", definition.name);
            return self.error(span, "a finalizer has the name of its class", hint);
        }
        self.allow(written.modifiers, &[], "a finalizer", span);
        self.attributes(scope, written.attributes, Target::Method);
        let modifiers = Modifiers::default().with(Protected).with(Override);
        let method =
            self.with_modifiers(blank_method("Finalize", owner, MethodKind::Ordinary, span), modifiers);
        let code = self.check_body(&method, written.body).map(Code::Finalizer);
        self.add_dispatched_method(scope, method, code, modifiers, None);
        self.symbols[owner].has_finalizer = true;
    }

    /// Notes that one constructor starts by calling another, unless that closes a circle. Says if it does.
    pub fn chain_constructor(&mut self, caller: MethodId, callee: MethodId) -> bool {
        let is_circular =
            std::iter::successors(Some(callee), |id| self.chained.get(id).copied()).any(|id| id == caller);
        if !is_circular && self.symbols[caller].owner == self.symbols[callee].owner {
            self.chained.insert(caller, callee);
        }
        is_circular
    }

    pub(super) fn with_modifiers(&self, method: Method, modifiers: Modifiers) -> Method {
        let is_static = modifiers.has(Static);
        let can_be_readonly = !is_static && method.kind != MethodKind::Constructor;
        Method {
            access: self.member_access(method.owner, modifiers),
            is_static,
            is_abstract: modifiers.has(Abstract),
            is_extern: modifiers.has(Extern),
            is_sealed: modifiers.has(Sealed),
            is_readonly: can_be_readonly
                && (modifiers.has(Readonly) || self.symbols[method.owner].is_readonly),
            ..method
        }
    }

    /// The body, if the method should have one and does.
    pub(super) fn check_body(
        &mut self,
        method: &Method,
        body: Option<tree::Body<'a>>,
    ) -> Option<tree::Body<'a>> {
        match (method.is_abstract || method.is_extern, body) {
            (true, Some(_)) => self.error(
                method.span,
                "an abstract member cannot have a body",
                "mark it `virtual`, or remove the body",
            ),
            (false, None) => {
                self.error(method.span, "this needs a body", "write `{ .. }` in place of the `;`")
            }
            _ => return body,
        }
        None
    }

    pub(super) fn add_method(&mut self, scope: &Scope, method: Method, code: Option<Code<'a>>) -> MethodId {
        let owner = method.owner;
        let signature = method.parameters.iter().map(|parameter| parameter.ty).chain([method.result]);
        for ty in signature.chain(self.bounds_of(&method.type_parameters)) {
            let span =
                if let MethodKind::Accessor(id) = method.kind { self.symbols[id].span } else { method.span };
            self.check_exposure(Some(owner), method.access, ty, span);
        }
        let id = self.symbols.methods.push(method);
        let attributes = &mut self.symbols[id].attributes;
        attributes.is_supplied =
            matches!(code, Some(Code::Record(_) | Code::AutomaticEvent(..) | Code::Multicast));
        if matches!(code, Some(Code::Record(RecordMember::ToString))) {
            attributes.allocates_for = Some(AllocatesFor::Text);
        }
        self.symbols[owner].methods.push(id);
        self.code[id] = code.map(|code| (scope.clone(), code));
        id
    }

    /// Adds a method that can be looked up by its name.
    pub(super) fn add_named_method(
        &mut self,
        scope: &Scope,
        method: Method,
        code: Option<Code<'a>>,
    ) -> MethodId {
        let (owner, name) = (method.owner, method.name.clone());
        let id = self.add_method(scope, method, code);
        self.add_member(owner, name, Member::Method(id));
        id
    }

    /// Adds a method that may be virtual. One that implements an `interface` explicitly has no name to look up.
    pub(super) fn add_dispatched_method(
        &mut self,
        scope: &Scope,
        method: Method,
        code: Option<Code<'a>>,
        modifiers: Modifiers,
        interface: Option<Type>,
    ) -> MethodId {
        let id = match interface {
            Some(_) => self.add_method(scope, method, code),
            None => self.add_named_method(scope, method, code),
        };
        self.note_dispatch(id, modifiers, interface);
        id
    }

    /// Gives a virtual method a slot of its own, and puts aside those that a later pass links to another.
    pub(super) fn note_dispatch(&mut self, id: MethodId, modifiers: Modifiers, interface: Option<Type>) {
        self.symbols[id].slot = is_virtual(modifiers).then_some(id);
        let written = &mut self.written[self.symbols[id].owner];
        written.explicit.extend(interface.map(|interface| (interface, id)));
        written.overriding.extend(modifiers.has(Override).then_some(id));
        if is_virtual(modifiers) || interface.is_some() {
            self.dispatch(self.member_name(id));
        }
    }
}

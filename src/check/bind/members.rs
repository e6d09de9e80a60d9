//! What comes after a dot or between square brackets: fields, properties, methods, elements and indexers.

use super::Binder;
use super::names::Use;
use super::operand::{Argument, Candidate, Meaning, MethodGroup, Operand, PropertyAccess, Receiver, Untyped};
use crate::check::build;
use crate::check::declare::{Container, Found};
use crate::check::model::{
    Access, Expression, ExpressionKind, FieldRef, Member, MethodId, MethodKind, MethodRef, Type,
};
use crate::syntax::{Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    pub(super) fn member(&mut self, target: Meaning<'a>, used: Use<'a>) -> Meaning<'a> {
        let Meaning::Container(container) = target else {
            let value = self.read(target, used.span);
            return self.member_of_value(Receiver::Value(value), used);
        };
        if let Container::Type(ty) = container {
            if self.symbols().is_parameter(ty) {
                let message = format!("{} is a type parameter, so it has no static members", self.quoted(ty));
                return self.error(used.span, message).into();
            }
            let members = self.usable_members(ty, None, &used);
            if members.first().is_some_and(|found| !matches!(found.member, Member::Type(_))) {
                return self.found_member(Receiver::Type, &members, used);
            }
        }
        match self.program.find_inside(&self.scope, &container, used.name, &used.type_arguments) {
            Some(inner) => Meaning::Container(inner),
            None => self.missing_member(container, &used),
        }
    }

    pub(super) fn member_of_value(&mut self, receiver: Receiver, used: Use<'a>) -> Meaning<'a> {
        let ty = receiver.value().map_or(Type::ERROR, |value| value.ty);
        if let Some(position) = self.tuple_position(ty, used.name.text) {
            let tuple = receiver.into_value().expect("it has a type");
            return Expression { span: used.span, ..self.tuple_item(tuple, position) }.into();
        }
        let members = self.usable_members(ty, self.through(&receiver), &used);
        // A static method gives way to an extension: `text.Concat(more)` is LINQ's.
        let is_static_method =
            |found: &Found| matches!(found.member, Member::Method(id) if self.symbols()[id].is_static);
        if members.iter().all(is_static_method) && !self.extensions(&receiver, used.name).is_empty() {
            return self.found_member(receiver, &[], used);
        }
        if members.is_empty() {
            return self.missing_member(Container::Type(ty), &used);
        }
        self.found_member(receiver, &members, used)
    }

    /// A member that the language itself relies on, such as an enumerator's `Current`.
    pub(super) fn read_named(&mut self, value: Expression, name: &'a str, span: Span) -> Expression {
        let member = self.member(value.into(), Use::plain(name, span));
        self.read(member, span)
    }

    fn missing_member(&mut self, container: Container, used: &Use<'a>) -> Meaning<'a> {
        match container {
            Container::Type(ty) if self.symbols().is_broken(ty) || self.explain_unusable(ty, used) => {}
            _ => self.program.report_unknown_member(&self.scope, &container, used.name),
        }
        build::error(used.span).into()
    }

    /// Reports why a member that does have the name is of no use here. False if there is none.
    pub(super) fn explain_unusable(&mut self, ty: Type, used: &Use) -> bool {
        let members = self.program.find_members(&self.scope, ty, used.name.text);
        let Some(found) = members.first() else { return false };
        let name = format!("{}.{}", self.symbols().display(found.owner), used.name.text);
        let message = if !self.fits_use(found, used) && used.type_arguments.is_empty() {
            format!("`{name}` is not a method, so it cannot be called")
        } else if !self.fits_use(found, used) {
            format!("`{name}` takes no type arguments")
        } else {
            return self.report_inaccessible(&name, self.access_of(found.member), used.name.span).is_error();
        };
        self.error(used.name.span, message);
        true
    }

    pub(super) fn report_inaccessible(&mut self, name: &str, access: Access, span: Span) -> Expression {
        let level = if access == Access::Private { "private" } else { "protected" };
        self.error_with_hint(span, format!("`{name}` is {level}"), "make it `public` to use it from here")
    }

    /// The type through which an instance member is reached, which decides whether a protected one may be.
    fn through(&self, receiver: &Receiver) -> Option<Type> {
        match receiver {
            Receiver::Value(value) => Some(value.ty),
            Receiver::Implicit | Receiver::Base(_) => Some(self.own_type()),
            Receiver::Type => None,
        }
    }

    pub(super) fn can_access(&self, found: &Found, through: Option<Type>) -> bool {
        let through = through.filter(|_| !self.is_static(found.member));
        let owner = self.symbols().definition_of(found.owner);
        owner.is_some_and(|owner| {
            self.program.is_accessible(&self.scope, owner, self.access_of(found.member), through)
        })
    }

    /// The members that a name may mean, most derived first. One that is no method hides all that follow it.
    pub(super) fn usable_members(&mut self, ty: Type, through: Option<Type>, used: &Use) -> Vec<Found> {
        let mut members = self.program.find_members(&self.scope, ty, used.name.text);
        members.retain(|found| self.can_access(found, through) && self.fits_use(found, used));
        let methods = members.iter().take_while(|found| matches!(found.member, Member::Method(_))).count();
        if methods > 0 {
            members.truncate(methods);
        }
        members
    }

    fn fits_use(&self, found: &Found, used: &Use) -> bool {
        match (found.member, self.member_type(found)) {
            (Member::Type(_), _) => !used.is_invoked,
            (_, Some(_)) if !used.type_arguments.is_empty() => false,
            (_, Some(ty)) => !used.is_invoked || ty == Type::ERROR || self.symbols().is_delegate(ty),
            (_, None) => true,
        }
    }

    /// The type of a field or a property.
    pub(super) fn member_type(&self, found: &Found) -> Option<Type> {
        let ty = match found.member {
            Member::Field(id) => self.symbols()[id].ty,
            Member::Property(id) => self.symbols()[id].ty,
            Member::Method(_) | Member::Type(_) => return None,
        };
        Some(self.symbols().seen_from(found.owner, ty))
    }

    pub(super) fn is_static(&self, member: Member) -> bool {
        match member {
            Member::Field(id) => self.symbols()[id].is_static,
            Member::Method(id) => self.symbols()[id].is_static,
            Member::Property(id) => self.symbols()[id].is_static,
            Member::Type(_) => true,
        }
    }

    pub(super) fn access_of(&self, member: Member) -> Access {
        match member {
            Member::Field(id) => self.symbols()[id].access,
            Member::Method(id) => self.symbols()[id].access,
            Member::Property(id) => self.symbols()[id].access,
            Member::Type(id) => self.symbols()[id].access,
        }
    }

    /// With no `members`, the name is that of extension methods.
    pub(super) fn found_member(
        &mut self,
        receiver: Receiver,
        members: &[Found],
        used: Use<'a>,
    ) -> Meaning<'a> {
        let Use { name, type_arguments, span, .. } = used;
        let Some(&Found { member, owner }) =
            members.first().filter(|found| !matches!(found.member, Member::Method(_)))
        else {
            let candidates = self.method_candidates(&receiver, members);
            let group = MethodGroup { name, receiver, candidates, type_arguments, local_function: None };
            return Meaning::Operand(Operand::Untyped(Untyped::Methods(Box::new(group)), span));
        };
        if let Some(rival) = members.iter().find(|other| self.stands_beside(owner, other.owner)) {
            let [ours, theirs] = [owner, rival.owner].map(|ty| self.quoted(ty));
            let message = format!("`{}` is ambiguous: both {ours} and {theirs} have one", name.text);
            return self.error_with_hint(name.span, message, "name the type, or cast to it").into();
        }
        let receiver = self.fit_receiver(receiver, owner, self.is_static(member), name);
        match member {
            _ if receiver.value().is_some_and(Expression::is_error) => build::error(span).into(),
            Member::Field(id) if self.symbols()[id].is_const => {
                let ty = self.symbols().seen_from(owner, self.symbols()[id].ty);
                let ty = if self.is_in_enum { self.symbols().underlying(ty) } else { ty };
                let value = self.constants.value(self.program, id);
                value.map_or(build::error(span), |value| build::constant(value, ty, span)).into()
            }
            Member::Field(id) => {
                build::field(self.symbols(), receiver.into_value(), FieldRef { id, owner }, span).into()
            }
            Member::Property(property) => {
                Meaning::Property(PropertyAccess::new(receiver, property, owner, span))
            }
            Member::Method(_) | Member::Type(_) => {
                self.error(name.span, format!("`{}` is a type, not a member of a value", name.text)).into()
            }
        }
    }

    /// Whether a member of `first` fails to hide one of `later`, as with two interfaces or two `using static`s.
    fn stands_beside(&self, first: Type, later: Type) -> bool {
        let symbols = self.symbols();
        !symbols.is_subtype(first, later) && symbols.is_interface(first) == symbols.is_interface(later)
    }

    /// Supplies an implicit `this`, and checks that a member has an object just if it is not static.
    pub(super) fn fit_receiver(
        &mut self,
        receiver: Receiver,
        owner: Type,
        is_static: bool,
        name: syntax::Name,
    ) -> Receiver {
        let (problem, hint) = match (receiver, is_static) {
            _ if self.is_in_nameof => return Receiver::Type,
            (Receiver::Implicit | Receiver::Type, true) => return Receiver::Type,
            (Receiver::Implicit, false) if self.has_this => return Receiver::Value(self.this(name.span)),
            (receiver @ (Receiver::Value(_) | Receiver::Base(_)), false) => return receiver,
            (Receiver::Implicit, false) if self.body.this.is_some() => {
                ("belongs to an object that is not yet constructed", "use it in the body of a constructor")
            }
            (_, false) => {
                ("is not static, so it needs an object", "reach it through an object, or make it `static`")
            }
            (_, true) => ("is static, so it takes no object", "put the name of its type before the dot"),
        };
        let message = format!("`{}.{}` {problem}", self.symbols().display(owner), name.text);
        Receiver::Value(self.error_with_hint(name.span, message, hint))
    }

    pub(super) fn get_property(&mut self, access: PropertyAccess) -> Expression {
        let (property, span) = (&self.symbols()[access.property], access.span);
        if self.is_in_nameof {
            return build::zero(self.symbols(), self.property_type(&access), span);
        }
        if property.event.is_some() {
            return self.event_handlers(access);
        }
        // An array's length has a node of its own, which the optimiser knows for a bound.
        if access.owner == Type::ARRAY
            && &*property.name == "Length"
            && access.receiver.value().is_some_and(|array| self.symbols().element_of(array.ty).is_some())
            && let Receiver::Value(array) = access.receiver
        {
            return build::node(ExpressionKind::Length(Box::new(array)), Type::INT, span);
        }
        match self.accessor(&access, property.getter, "get") {
            Some(getter) => self.call_accessor(access, getter),
            None => build::error(span),
        }
    }

    pub(super) fn call_accessor(&mut self, access: PropertyAccess, accessor: MethodRef) -> Expression {
        let PropertyAccess { receiver, arguments, pinned_reference, span, .. } = access;
        let Some(copy) = pinned_reference else {
            return self.call_method(receiver, accessor, arguments, span);
        };
        let is_reference = build::stand_in(copy.ty, span).null_test();
        let on_copy = self.call_method(Receiver::Value(*copy), accessor.clone(), arguments.clone(), span);
        build::conditional(is_reference, on_copy, self.call_method(receiver, accessor, arguments, span), span)
    }

    pub(super) fn property_type(&self, access: &PropertyAccess) -> Type {
        self.symbols().seen_from(access.owner, self.symbols()[access.property].ty)
    }

    /// Reports an accessor that is missing or hidden.
    pub(super) fn accessor(
        &mut self,
        access: &PropertyAccess,
        id: Option<MethodId>,
        word: &str,
    ) -> Option<MethodRef> {
        let (symbols, owner) = (self.symbols(), access.owner);
        let is_usable = |&id: &MethodId| {
            self.can_access(&Found { member: Member::Method(id), owner }, self.through(&access.receiver))
        };
        if let Some(id) = id.filter(is_usable) {
            return Some(MethodRef::new(id, owner));
        }
        let name = format!("{}.{}", symbols.display(owner), symbols[access.property].name);
        match id {
            Some(id) => self.report_inaccessible(&format!("{name}.{word}"), symbols[id].access, access.span),
            None => self.error(access.span, format!("`{name}` has no `{word}`")),
        };
        None
    }

    pub(super) fn element_access(
        &mut self,
        target: &'a syntax::Expression<'a>,
        arguments: &'a [syntax::Argument<'a>],
        span: Span,
    ) -> Meaning<'a> {
        let (receiver, arguments) = (self.receiver(target), self.arguments(arguments));
        self.index(receiver, arguments, span)
    }

    pub(super) fn index(
        &mut self,
        receiver: Receiver,
        mut arguments: Vec<Argument<'a>>,
        span: Span,
    ) -> Meaning<'a> {
        let ty = receiver.value().map_or(Type::ERROR, |value| value.ty);
        if self.counts_positions(ty, &arguments) {
            let collection = receiver.into_value().expect("it has a type");
            let position = self.with_own_type(arguments.remove(0).value);
            return self.index_by_position(collection, position, span);
        }
        if self.symbols().element_and_rank(ty).is_some() {
            return self.element(receiver.into_value().expect("it has a type"), arguments, span).into();
        }
        let indexers = self.usable_members(ty, self.through(&receiver), &Use::plain("this[]", span));
        let candidates: Vec<Candidate> =
            indexers.iter().filter_map(|found| self.indexer_candidate(ty, found)).collect();
        if candidates.is_empty() {
            if !self.symbols().is_broken(ty) && !self.explain_unusable(ty, &Use::plain("this[]", span)) {
                self.error(span, format!("{} cannot be indexed with `[]`", self.quoted(ty)));
            }
            return self.abandon(arguments, span).into();
        }
        match self.resolve_call(&candidates, arguments, span) {
            Some((method, arguments))
                if let MethodKind::Accessor(property) = self.symbols()[method.id].kind =>
            {
                Meaning::Property(PropertyAccess {
                    arguments,
                    ..PropertyAccess::new(receiver, property, method.owner, span)
                })
            }
            _ => build::error(span).into(),
        }
    }

    fn indexer_candidate(&self, ty: Type, found: &Found) -> Option<Candidate> {
        let Member::Property(id) = found.member else { return None };
        let property = &self.symbols()[id];
        let accessor = MethodRef::new(property.getter.or(property.setter)?, found.owner);
        let parameters = self.parameters_seen_in(ty, &accessor)[..property.parameters.len()].into();
        Some(Candidate { parameters, ..self.candidate(accessor) })
    }
}

//! Links each `override` to the method that it replaces, and finds the abstract methods that have none.

use super::Declarations;
use super::duplicates::has_errors;
use super::modifiers::keywords;
use super::suggest::did_you_mean;
use crate::check::model::{
    Access, DefinitionId, DefinitionKind, Member, MethodId, MethodKind, MethodRef, Name, Type,
};
use crate::syntax::{Diagnostic, Span};

impl Declarations<'_> {
    pub(super) fn link_overrides(&mut self, id: DefinitionId) {
        let mut all_linked = true;
        for method in std::mem::take(&mut self.written[id].overriding) {
            all_linked &= self.link_override(id, method);
        }
        let class = &self.symbols[id];
        if class.kind == DefinitionKind::Class && !class.is_abstract && all_linked {
            self.check_abstract_methods(id);
        }
    }

    fn link_override(&mut self, id: DefinitionId, method: MethodId) -> bool {
        let (own_type, own) = (self.symbols.own_type(id), self.own_method(method));
        let inherited: Vec<_> = (self.symbols.ancestry(own_type).skip(1))
            .flat_map(|ancestor| self.namesakes(ancestor, &own))
            .filter(|other| self.symbols[other.id].access != Access::Private)
            .collect();
        let Some(base) = inherited.iter().find(|other| self.same_parameters(&own, other)) else {
            let has_errors =
                inherited.iter().chain([&own]).any(|any| has_errors(&self.symbols[any.id].parameters));
            if !has_errors && !self.is_incomplete(own_type) {
                self.report_nothing_to_override(&own, inherited.first());
            }
            return false;
        };
        if let Some(error) = self.objection_to_override(&own, base) {
            let is_written = !self.symbols[self.symbols[base.id].owner].is_library;
            self.report(if is_written {
                error.with_note(self.place_of(base.id), "it is declared here")
            } else {
                error
            });
        }
        self.inherit_constraints(method, base);
        if let Some(slot) = self.symbols[base.id].slot {
            self.symbols[method].slot = Some(slot);
            self.symbols[id].overrides.insert(slot, method);
            if let MethodKind::Accessor(property) = self.symbols[method].kind {
                self.symbols[property].is_override = true;
            }
        }
        true
    }

    fn report_nothing_to_override(&mut self, own: &MethodRef, namesake: Option<&MethodRef>) {
        // The member that was meant may be any that is inherited.
        for base in self.symbols.ancestry(own.owner).collect::<Vec<_>>() {
            self.read_all_members(base);
        }
        self.declare_signatures();
        let (name, symbols) = (self.member_name(own.id), &self.symbols);
        let bases = symbols.ancestry(own.owner).skip(1).filter_map(|ty| symbols.definition_of(ty));
        let virtuals = bases.flat_map(|id| &symbols[id].methods).filter(|&&id| symbols[id].slot.is_some());
        let names: Vec<_> = virtuals.map(|&id| self.member_name(id)).collect();
        let is_of_interface =
            symbols.interfaces_of(own.owner).iter().any(|&ty| !self.namesakes(ty, own).is_empty());
        let hint =
            match (namesake, did_you_mean(&name, &names.iter().map(|name| &**name).collect::<Vec<_>>())) {
                (Some(other), _) => format!("the parameters must be those of {}", self.describe(other)),
                _ if is_of_interface => "a member of an interface is implemented without `override`".into(),
                _ if names.contains(&name) => {
                    "the inherited member does not have this accessor, or is of another kind".into()
                }
                (None, Some(hint)) => hint,
                (None, None) => "remove `override`, or declare a `virtual` member in the base class".into(),
            };
        self.error(self.place_of(own.id), format!("{} has nothing to override", self.describe(own)), hint);
    }

    fn objection_to_override(&self, own: &MethodRef, base: &MethodRef) -> Option<Diagnostic> {
        let (symbols, span) = (&self.symbols, self.place_of(own.id));
        let theirs = self.value_type(base);
        let access = symbols[base.id].access;
        let (reason, hint): (String, String) = if symbols[base.id].slot.is_none() {
            ("is not virtual".into(), "mark that `virtual`, or hide it with `new`".into())
        } else if symbols[base.id].is_sealed {
            ("is sealed".into(), "remove `sealed` there, or hide it with `new`".into())
        } else if symbols[own.id].access != access {
            (format!("is {}", keywords(access)), format!("mark this `{}` too", keywords(access)))
        } else if self.same_value_type(own, base) || self.is_covariant(own, base) {
            return None;
        } else {
            (
                format!("gives {}", self.quote(theirs)),
                "an override gives the same type, or a subclass of it".into(),
            )
        };
        let message = format!("this cannot override {}, which {reason}", self.describe(base));
        Some(Diagnostic::error(span, message).with_hint(hint))
    }

    /// Whether an override gives a subtype of what `base` gives. A setter would have to take less, which is unsound.
    fn is_covariant(&self, own: &MethodRef, base: &MethodRef) -> bool {
        let (symbols, ours) = (&self.symbols, self.value_type(own));
        let has_setter =
            matches!(symbols[own.id].kind, MethodKind::Accessor(it) if symbols[it].setter.is_some());
        symbols.is_reference(ours) && symbols.is_subtype(ours, self.value_type(base)) && !has_setter
    }

    fn check_abstract_methods(&mut self, id: DefinitionId) {
        let (symbols, own_type) = (&self.symbols, self.symbols.own_type(id));
        let mut missing = Vec::new();
        // A base class that is not abstract has answered for those above it.
        for ancestor in symbols.ancestry(own_type).skip(1) {
            let Some(base) = symbols.definition_of(ancestor).filter(|&base| symbols[base].is_abstract) else {
                break;
            };
            let abstracts = symbols[base].methods.iter().filter(|&&method| symbols[method].is_abstract);
            missing.extend(abstracts.map(|&method| MethodRef::new(method, ancestor)).filter(|method| {
                symbols.resolve_virtual(own_type, method).is_some_and(|target| target.id == method.id)
            }));
        }
        self.report_unimplemented(id, &missing, "add an `override` for it, or mark the class `abstract`");
    }

    /// One error for all that a type lacks.
    pub(super) fn report_unimplemented(&mut self, id: DefinitionId, missing: &[MethodRef], hint: &str) {
        let mut names: Vec<_> = missing.iter().map(|method| self.describe(method)).collect();
        names.dedup();
        if !names.is_empty() && !self.is_incomplete(self.symbols.own_type(id)) {
            let message = format!("`{}` does not implement {}", self.symbols[id].name, names.join(", "));
            self.error(self.symbols[id].span, message, hint);
        }
    }

    /// The methods that `owner` itself declares with the name of `like`, or the same accessor of the
    /// properties with its property's name. They take the type arguments of `like`.
    pub(super) fn namesakes(&self, owner: Type, like: &MethodRef) -> Vec<MethodRef> {
        let Some(definition) = self.symbols.definition_of(owner) else { return Vec::new() };
        let members = self.symbols.members_named(definition, &self.member_name(like.id));
        let methods = members.iter().filter_map(|&member| match (member, self.symbols[like.id].kind) {
            (Member::Method(id), MethodKind::Ordinary) => Some(id),
            (Member::Property(id), MethodKind::Accessor(ours)) => {
                let is_getter = self.symbols[ours].getter == Some(like.id);
                if is_getter { self.symbols[id].getter } else { self.symbols[id].setter }
            }
            _ => None,
        });
        methods.map(|id| MethodRef { id, owner, type_arguments: like.type_arguments.clone() }).collect()
    }

    /// A setter's `value` does not count: [`Self::same_value_type`] compares that.
    pub(super) fn same_parameters(&self, a: &MethodRef, b: &MethodRef) -> bool {
        let symbols = &self.symbols;
        let parameters = |method: &MethodRef| match symbols[method.id].kind {
            MethodKind::Accessor(property) => &symbols[property].parameters,
            _ => &symbols[method.id].parameters,
        };
        let (with_a, with_b) = (symbols.substitution_for(a), symbols.substitution_for(b));
        symbols[a.id].type_parameters.len() == symbols[b.id].type_parameters.len()
            && parameters(a).len() == parameters(b).len()
            && (parameters(a).iter().zip(parameters(b).iter())).all(|(a, b)| {
                a.mode == b.mode
                    && symbols.is_same(symbols.substitute(a.ty, &with_a), symbols.substitute(b.ty, &with_b))
            })
    }

    pub(super) fn same_value_type(&self, a: &MethodRef, b: &MethodRef) -> bool {
        let (a, b) = (self.value_type(a), self.value_type(b));
        self.symbols.is_same(a, b) || a == Type::ERROR || b == Type::ERROR
    }

    /// A method's result, or the type of an accessor's property.
    pub(super) fn value_type(&self, method: &MethodRef) -> Type {
        match self.symbols[method.id].kind {
            MethodKind::Accessor(property) => self.symbols.seen_from(method.owner, self.symbols[property].ty),
            _ => self.symbols.result_type(method),
        }
    }

    /// The name of a method, or of an accessor's property.
    pub(super) fn member_name(&self, id: MethodId) -> Name {
        match self.symbols[id].kind {
            MethodKind::Accessor(property) => self.symbols[property].name.clone(),
            _ => self.symbols[id].name.clone(),
        }
    }

    /// Where that name is written.
    pub(super) fn place_of(&self, id: MethodId) -> Span {
        match self.symbols[id].kind {
            MethodKind::Accessor(property) => self.symbols[property].span,
            _ => self.symbols[id].span,
        }
    }
}

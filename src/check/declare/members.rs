//! Goes through the members of each type, and adds those that C# supplies unasked.

use super::attributes::Target;
use super::collect::members_of;
use super::methods::blank_method;
use super::{Code, Declarations, Scope};
use crate::check::model::{Access, Definition, DefinitionId, DefinitionKind, Member, Method, MethodKind};
use crate::syntax::tree::{self, TypeDeclarationKind};

impl<'a> Declarations<'a> {
    pub(super) fn declare_members(&mut self, id: DefinitionId) {
        if std::mem::replace(&mut self.written[id].has_declared_members, true) {
            return;
        }
        // A record makes no property for a parameter that its base has one for.
        if let Some(base) = self.base_record(id).and_then(|base| self.symbols.definition_of(base)) {
            self.declare_members(base);
        }
        let parts = self.written[id].parts.clone();
        self.declare_type_parameters(id, &parts);
        let mut is_for_burst = false;
        for (scope, declaration) in &parts {
            let attributes = self.attributes(scope, declaration.attributes, Target::Type);
            is_for_burst |= attributes.of_method.burst;
            let definition = &mut self.symbols[id];
            definition.allocates_for = attributes.of_method.allocates_for.or(definition.allocates_for);
            definition.is_flags |= attributes.is_flags;
            if let Some(primary) = declaration.primary {
                self.declare_primary_constructor(scope, id, primary);
                if declaration.is_record {
                    self.declare_positions(scope, id, primary.parameters);
                }
            }
            match declaration.kind {
                TypeDeclarationKind::Enum(members) => self.declare_enum_members(scope, id, members),
                TypeDeclarationKind::Delegate { result, parameters } => {
                    self.declare_invoke(scope, id, result, parameters)
                }
                _ => members_of(declaration).iter().for_each(|member| self.declare_member(scope, id, member)),
            }
        }
        if let Some((scope, _)) = parts.first() {
            self.add_default_constructor(scope, id);
            self.add_static_initializer(scope, id);
            if self.symbols[id].is_record {
                self.supply_record_members(scope, id);
            }
            self.check_operator_pairs(id);
        }
        if is_for_burst && self.symbols[id].kind == DefinitionKind::Struct {
            self.mark_job_for_burst(id);
        }
    }

    /// On a job, `[BurstCompile]` is meant for its `Execute`, which may be an explicit implementation.
    fn mark_job_for_burst(&mut self, job: DefinitionId) {
        let own = self.symbols.methods.values_mut().filter(|method| method.owner == job);
        for method in own.filter(|method| method.name.rsplit('.').next() == Some("Execute")) {
            method.attributes.burst = true;
        }
    }

    fn declare_type_parameters(&mut self, id: DefinitionId, parts: &[(Scope, &tree::TypeDeclaration<'a>)]) {
        let type_parameters = self.own_type_parameters(id).to_vec();
        // Each part of a type may repeat the constraints, or leave them out.
        if let Some((scope, part)) = parts.iter().find(|(_, part)| !part.generics.clauses.is_empty()) {
            self.declare_constraints(scope, &type_parameters, &part.generics);
        }
        let Definition { outer, access, span, .. } = self.symbols[id];
        for bound in self.bounds_of(&type_parameters) {
            self.check_exposure(outer, access, bound, span);
        }
        for (_, part) in parts {
            if let Some(twin) = part.generics.parameters.iter().find(|it| it.name.text == part.name.text) {
                self.error(twin.name.span, "a type parameter cannot have the name of its type", "rename it");
            }
        }
    }

    /// Members of the library that were read after their type.
    pub(super) fn declare_later_members(&mut self, scope: &Scope, members: &[tree::Member<'a>]) {
        let owner = scope.owner.expect("a member is inside a type");
        members.iter().for_each(|member| self.declare_member(scope, owner, member));
        let mut methods = std::mem::take(&mut self.symbols[owner].methods);
        methods.sort_by_key(|&id| self.symbols[id].span);
        self.symbols[owner].methods = methods;
    }

    fn declare_member(&mut self, scope: &Scope, owner: DefinitionId, member: &tree::Member<'a>) {
        match *member {
            tree::Member::Field(field) => self.declare_fields(scope, owner, field),
            tree::Member::Method(method) => {
                if let Some(method) = self.completed(owner, method) {
                    self.declare_method(scope, owner, &method);
                }
            }
            tree::Member::Finalizer(finalizer) => self.declare_finalizer(scope, owner, finalizer),
            tree::Member::Event(event) => self.declare_events(scope, owner, event),
            tree::Member::Constructor(constructor) => self.declare_constructor(scope, owner, constructor),
            tree::Member::Property(property) => self.declare_property(scope, owner, property),
            tree::Member::Operator(operator) => self.declare_operator(scope, owner, operator),
            tree::Member::Type(_) => {}
            tree::Member::Error => self.written[owner].has_lost_members = true,
        }
    }

    fn declare_invoke(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        result: &tree::Type<'a>,
        parameters: &[tree::Parameter<'a>],
    ) {
        let invoke = Method {
            access: Access::Public,
            is_abstract: true,
            result: self.resolve_result(scope, result),
            parameters: self.declare_parameters(scope, parameters, false),
            ..blank_method("Invoke", owner, MethodKind::Ordinary, self.symbols[owner].span)
        };
        let id = self.add_method(scope, invoke, None);
        self.symbols[owner].members.entry("Invoke".into()).or_default().push(Member::Method(id));
    }

    fn add_default_constructor(&mut self, scope: &Scope, owner: DefinitionId) {
        let definition = &self.symbols[owner];
        if self.symbols.methods_named(owner, ".ctor").any(|id| !self.is_copy_constructor(id))
            || definition.is_static
        {
            return;
        }
        if definition.kind == DefinitionKind::Class {
            let access = if definition.is_abstract { Access::Protected } else { Access::Public };
            let constructor =
                Method { access, ..blank_method(".ctor", owner, MethodKind::Constructor, definition.span) };
            self.add_named_method(
                scope,
                constructor,
                Some(Code::Constructor { initializer: None, body: None, is_primary: false }),
            );
        } else if let Some(&field) = definition
            .fields
            .iter()
            .find(|&field| !self.symbols[*field].is_static && self.initializers.contains_key(field))
            && !self.written[owner].lacks_members()
        {
            let message =
                format!("the struct `{}` has initialisers but no constructor to run them", definition.name);
            let hint = format!("add `public {}() {{ }}`", definition.name);
            self.error(self.symbols[field].span, message, hint);
        }
    }

    fn add_static_initializer(&mut self, scope: &Scope, owner: DefinitionId) {
        let has_initializers = self.symbols[owner].fields.iter().any(|id| {
            self.symbols[*id].is_static && !self.symbols[*id].is_const && self.initializers.contains_key(id)
        });
        let (scope, body) = match self.written[owner].static_constructor.take() {
            Some((scope, body)) => (scope, Some(body)),
            None if has_initializers => (scope.clone(), None),
            None => return,
        };
        let blank = blank_method(".cctor", owner, MethodKind::StaticInitializer, self.symbols[owner].span);
        let id =
            self.add_method(&scope, Method { is_static: true, ..blank }, Some(Code::StaticInitializer(body)));
        self.symbols[owner].static_initializer = Some(id);
        self.symbols[owner].has_static_constructor = body.is_some();
    }
}

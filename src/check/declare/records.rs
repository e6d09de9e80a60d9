//! The members that a record gets unasked, unless it declares them itself. An anonymous type is a record with
//! fewer of them. `bind::conveniences::records` writes their code.

use super::collect::members_of;
use super::fields::blank_field;
use super::methods::blank_method;
use super::operators::operator_name;
use super::{Code, Declarations, RecordMember, Scope};
use crate::check::model::{
    Access, DefinitionId, DefinitionKind, Field, KnownType, Member, Method, MethodId, MethodKind, Mode,
    Parameter, Type,
};
use crate::syntax::Span;
use crate::syntax::tree::Modifier::{self, *};
use crate::syntax::tree::{self, BinaryOperator, Modifiers, OperatorSymbol};

/// The virtual method that `with` calls. No program can write this name.
pub const CLONE: &str = "<Clone>";

/// A method to add to a record.
struct Supplied<'s> {
    name: &'s str,
    parameters: Vec<Parameter>,
    result: Type,
    modifiers: &'s [Modifier],
    code: RecordMember,
}

impl<'a> Declarations<'a> {
    /// The properties that the parameters after a record's name stand for.
    pub(super) fn declare_positions(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        parameters: &[tree::Parameter<'a>],
    ) {
        for parameter in parameters {
            if let Some(modifiers) = self.modifiers_of_position(scope, owner, parameter.name.text) {
                let property = self.property_for(owner, parameter, modifiers);
                self.declare_property(scope, owner, &property);
            }
        }
    }

    /// `None` if the record declares or inherits a member that takes the place of the property.
    fn modifiers_of_position(&mut self, scope: &Scope, owner: DefinitionId, name: &str) -> Option<Modifiers> {
        let mut own = self.written[owner].parts.iter().flat_map(|(_, part)| members_of(part));
        if own.any(|member| match member {
            tree::Member::Field(field) => field.declarators.iter().any(|variable| variable.name.text == name),
            tree::Member::Property(property) => property.name.text == name,
            _ => false,
        }) {
            return None;
        }
        let public = Modifiers::default().with(Public);
        let Some(base) = self.base_record(owner) else { return Some(public) };
        let inherited = self.symbols.ancestry(base).filter_map(|ty| self.symbols.definition_of(ty));
        let mut inherited =
            inherited.flat_map(|id| self.symbols.members_named(id, name).iter().map(move |&it| (id, it)));
        match inherited.next() {
            Some((_, Member::Property(id)))
                if self.symbols[id].getter.is_some_and(|it| self.symbols[it].is_abstract) =>
            {
                Some(public.with(Override))
            }
            Some((class, Member::Property(id)))
                if self.is_accessible(scope, class, self.symbols[id].access, None) =>
            {
                None
            }
            Some((class, Member::Field(id)))
                if self.is_accessible(scope, class, self.symbols[id].access, None) =>
            {
                None
            }
            _ => Some(public),
        }
    }

    /// `T Name { get; init; } = Name;`, where the second `Name` is the parameter.
    fn property_for(
        &self,
        owner: DefinitionId,
        parameter: &tree::Parameter<'a>,
        modifiers: Modifiers,
    ) -> tree::Property<'a> {
        let tree::Parameter { ty, name, .. } = *parameter;
        let is_init = self.symbols[owner].kind == DefinitionKind::Class || self.symbols[owner].is_readonly;
        let getter = tree::Accessor {
            attributes: &[],
            modifiers: Modifiers::default(),
            body: None,
            is_init: false,
            span: name.span,
        };
        let kind = tree::ExpressionKind::Name { name, type_arguments: &[] };
        tree::Property {
            attributes: &[],
            modifiers,
            ty,
            interface: None,
            name,
            parameters: &[],
            getter: Some(getter),
            setter: Some(tree::Accessor { is_init, ..getter }),
            initializer: Some(self.arena.alloc(tree::Expression { kind, span: name.span })),
        }
    }

    /// Whether a constructor is the one that `with` calls, which runs no initialisers.
    pub fn is_copy_constructor(&self, constructor: MethodId) -> bool {
        let Method { owner, ref parameters, .. } = self.symbols[constructor];
        self.symbols[owner].is_record
            && self.symbols[owner].kind == DefinitionKind::Class
            && matches!(&**parameters, [only] if only.ty == self.symbols.own_type(owner))
            && !self.is_primary(constructor)
    }

    pub fn base_record(&self, owner: DefinitionId) -> Option<Type> {
        let is_record =
            |&base: &Type| self.symbols.definition_of(base).is_some_and(|id| self.symbols[id].is_record);
        self.symbols[owner].base.filter(is_record)
    }

    pub(super) fn supply_record_members(&mut self, scope: &Scope, owner: DefinitionId) {
        self.supply_equality_and_text(scope, owner);
        let own_type = self.symbols.own_type(owner);
        let span = self.symbols[owner].span;
        for (operator, is_equal) in [(BinaryOperator::Equal, true), (BinaryOperator::NotEqual, false)] {
            let name = operator_name(OperatorSymbol::Binary(operator));
            let parameters = ["left", "right"].map(|name| Parameter::plain(name, own_type, span)).into();
            let code = RecordMember::Operator { is_equal };
            self.supply(
                scope,
                Supplied { name, parameters, result: Type::BOOL, modifiers: &[Public, Static], code },
            );
        }
        self.supply_deconstruct(scope, owner);
        if self.symbols[owner].kind == DefinitionKind::Class {
            self.supply_copying(scope, owner);
        }
    }

    fn supply_equality_and_text(&mut self, scope: &Scope, owner: DefinitionId) {
        use RecordMember::*;
        let span = self.symbols[owner].span;
        let base = self.base_record(owner);
        let is_sealed = self.symbols[owner].is_sealed;
        let has_sealed_text = base.is_some_and(|base| self.seals_to_string(base));
        let builder = self.known_instance(KnownType::StringBuilder, &[]);
        let own_type = self.symbols.own_type(owner);
        let mut supply = |name, parameter: Option<Type>, result, modifiers, code| {
            let parameters = parameter.map(|ty| Parameter::plain("other", ty, span)).into_iter().collect();
            self.supply(scope, Supplied { name, parameters, result, modifiers, code });
        };
        let overriding = &[Public, Override][..];
        supply(
            "Equals",
            Some(own_type),
            Type::BOOL,
            if is_sealed { &[Public] } else { &[Public, Virtual] },
            Equals,
        );
        supply("Equals", Some(Type::OBJECT), Type::BOOL, overriding, EqualsObject);
        if base.is_some() {
            supply("Equals", base, Type::BOOL, overriding, EqualsBase);
        }
        supply("GetHashCode", None, Type::INT, overriding, GetHashCode);
        if !has_sealed_text {
            supply("ToString", None, Type::STRING, overriding, ToString);
        }
        let printing: &[_] = match base {
            Some(_) => &[Protected, Override],
            None if is_sealed => &[Private],
            None => &[Protected, Virtual],
        };
        supply("PrintMembers", Some(builder), Type::BOOL, printing, PrintMembers);
    }

    fn seals_to_string(&self, record: Type) -> bool {
        let classes = self.symbols.ancestry(record).filter_map(|ty| self.symbols.definition_of(ty));
        classes.flat_map(|id| self.symbols.methods_named(id, "ToString")).any(|id| self.symbols[id].is_sealed)
    }

    fn supply_deconstruct(&mut self, scope: &Scope, owner: DefinitionId) {
        let Some(primary) = self.written[owner].primary else { return };
        let as_output =
            |it: &Parameter| Parameter { mode: Mode::Out, ..Parameter::plain(&it.name, it.ty, it.span) };
        let parameters: Vec<_> = self.symbols[primary].parameters.iter().map(as_output).collect();
        if !parameters.is_empty() {
            let code = RecordMember::Deconstruct;
            self.supply(
                scope,
                Supplied { name: "Deconstruct", parameters, result: Type::VOID, modifiers: &[Public], code },
            );
        }
    }

    fn supply_copying(&mut self, scope: &Scope, owner: DefinitionId) {
        let original = Parameter::plain("original", self.symbols.own_type(owner), self.symbols[owner].span);
        let code = RecordMember::CopyConstructor;
        self.supply(
            scope,
            Supplied {
                name: ".ctor",
                parameters: vec![original],
                result: Type::VOID,
                modifiers: &[Protected],
                code,
            },
        );
        let modifiers: &[_] = match (self.base_record(owner).is_some(), self.symbols[owner].is_abstract) {
            (false, false) => &[Public, Virtual],
            (false, true) => &[Public, Abstract],
            (true, false) => &[Public, Override],
            (true, true) => &[Public, Abstract, Override],
        };
        self.supply(
            scope,
            Supplied {
                name: CLONE,
                parameters: Vec::new(),
                result: Type::OBJECT,
                modifiers,
                code: RecordMember::Clone,
            },
        );
    }

    fn supply(&mut self, scope: &Scope, supplied: Supplied) {
        let Supplied { name, parameters, result, modifiers, code } = supplied;
        let owner = scope.owner.expect("a member is inside a type");
        let is_declared = self.symbols.methods_named(owner, name).any(|id| {
            self.symbols[id].parameters.iter().map(|it| it.ty).eq(parameters.iter().map(|it| it.ty))
        });
        if is_declared {
            return;
        }
        let kind = match code {
            RecordMember::CopyConstructor => MethodKind::Constructor,
            RecordMember::Operator { .. } => MethodKind::Operator,
            _ => MethodKind::Ordinary,
        };
        let modifiers = modifiers.iter().copied().fold(Modifiers::default(), Modifiers::with);
        let blank = blank_method(name, owner, kind, self.symbols[owner].span);
        let method =
            self.with_modifiers(Method { parameters: parameters.into(), result, ..blank }, modifiers);
        let code = (!method.is_abstract).then_some(Code::Record(code));
        self.add_dispatched_method(scope, method, code, modifiers, None);
    }

    /// The class of `new { X = .., Y = .. }`. It has a type parameter for each member, so that one class serves
    /// every expression with these names.
    pub fn anonymous_type(&mut self, scope: &Scope, names: Vec<&'a str>, span: Span) -> DefinitionId {
        if let Some(&id) = self.anonymous_types.get(&names) {
            return id;
        }
        let id = self.make_up_class("<anonymous>", None, &vec!["T"; names.len()], span);
        let scope = Scope { owner: Some(id), type_parameters: [].into(), ..scope.clone() };
        for (&text, &ty) in names.iter().zip(self.symbols[id].type_parameters.clone().iter()) {
            let field = Field {
                access: Access::Public,
                is_readonly: true,
                ..blank_field(tree::Name { text, span }, id, ty)
            };
            let field = self.add_field(&scope, field, None);
            self.symbols[id].members.entry(text.into()).or_default().push(Member::Field(field));
        }
        self.declaring(|this| {
            this.supply_equality_and_text(&scope, id);
            this.unlinked.push(id);
        });
        self.anonymous_types.insert(names, id);
        id
    }

    pub fn is_anonymous(&self, ty: Type) -> bool {
        self.anonymous_types.values().any(|&id| self.symbols.definition_of(ty) == Some(id))
    }
}

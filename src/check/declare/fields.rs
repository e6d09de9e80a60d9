//! Fields, constants and the members of enums.

use super::attributes::Target;
use super::{Declarations, Scope};
use crate::check::model::{Access, DefinitionId, DefinitionKind, Field, FieldId, Member, Type};
use crate::syntax::tree::{self, Modifier::*};

/// A private instance field.
pub fn blank_field(name: tree::Name, owner: DefinitionId, ty: Type) -> Field {
    Field {
        name: name.text.into(),
        owner,
        ty,
        span: name.span,
        access: Access::Private,
        is_static: false,
        is_const: false,
        is_readonly: false,
        is_volatile: false,
        is_thread_static: false,
    }
}

impl<'a> Declarations<'a> {
    pub(super) fn declare_fields(&mut self, scope: &Scope, owner: DefinitionId, written: &tree::Field<'a>) {
        let Some(span) = written.declarators.first().map(|first| first.name.span) else { return };
        let attributes = self.attributes(scope, written.attributes, Target::Field);
        let allowed = [Static, New, Readonly, Const, Volatile];
        let modifiers = self.member_modifiers(owner, written.modifiers, &allowed, "a field", span);
        let (ty, access) = (self.resolve_type(scope, &written.ty), self.member_access(owner, modifiers));
        let (is_const, is_static) = (modifiers.has(Const), modifiers.has(Const) || modifiers.has(Static));
        self.check_exposure(Some(owner), access, ty, span);

        let symbols = &self.symbols;
        let is_struct = ty != Type::ERROR && symbols.scalar(ty).is_none() && !symbols.is_reference(ty);
        let is_wide = [Type::LONG, Type::ULONG, Type::DOUBLE].contains(&symbols.underlying(ty));
        if symbols[owner].kind == DefinitionKind::Interface && !is_static {
            self.error(span, "an interface cannot have fields", "declare a property: `{ get; set; }`");
        } else if symbols[owner].is_readonly && !is_static && !modifiers.has(Readonly) {
            self.error(span, "the fields of a `readonly struct` must be `readonly`", "mark this `readonly`");
        } else if modifiers.has(Volatile) && (is_struct || is_wide) {
            let message = format!("a field of type {} cannot be `volatile`", self.quote(ty));
            self.error(span, message, "use `Volatile.Read` and `Volatile.Write`, `Interlocked` or a `lock`");
        } else if is_const && is_struct {
            self.error(
                span,
                format!("a constant cannot be of type {}", self.quote(ty)),
                "write `static readonly`",
            );
        }

        for &tree::Declarator { name, initializer } in written.declarators {
            if is_const && initializer.is_none() {
                self.error(name.span, format!("the constant `{}` has no value", name.text), "add `= value`");
            }
            let field = Field {
                access,
                is_static,
                is_const: is_const && !is_struct && initializer.is_some(),
                is_readonly: modifiers.has(Readonly),
                is_volatile: modifiers.has(Volatile),
                is_thread_static: is_static && attributes.is_thread_static,
                ..blank_field(name, owner, if is_const && initializer.is_none() { Type::ERROR } else { ty })
            };
            let id = self.add_field(scope, field, initializer);
            self.add_member(owner, self.symbols[id].name.clone(), Member::Field(id));
        }
    }

    pub(super) fn declare_enum_members(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        members: &[tree::EnumMember<'a>],
    ) {
        for member in members {
            self.attributes(scope, member.attributes, Target::Field);
            let blank = blank_field(member.name, owner, self.symbols.own_type(owner));
            let field = Field { access: Access::Public, is_static: true, is_const: true, ..blank };
            let id = self.add_field(scope, field, member.value);
            self.add_member(owner, self.symbols[id].name.clone(), Member::Field(id));
        }
    }

    pub(super) fn add_field(
        &mut self,
        scope: &Scope,
        field: Field,
        initializer: Option<&'a tree::Expression<'a>>,
    ) -> FieldId {
        let owner = field.owner;
        let id = self.symbols.fields.push(field);
        self.symbols[owner].fields.push(id);
        if let Some(value) = initializer {
            self.initializers.insert(id, (scope.clone(), value));
        }
        id
    }
}

//! Who may use a member, and the rule that a member shows no type to those who may not use that type.

use super::modifiers::keywords;
use super::{Declarations, Scope};
use crate::check::model::{Access, DefinitionId, Member, Type, TypeKind};
use crate::syntax::{Origin, Span};

impl Declarations<'_> {
    /// Whether code in `scope` may use a member of `owner`. `through` is the type of the receiver, if there
    /// is one: a class reaches an inherited `protected` member only in instances of its own.
    pub fn is_accessible(
        &self,
        scope: &Scope,
        owner: DefinitionId,
        access: Access,
        through: Option<Type>,
    ) -> bool {
        let is_internal = self.symbols[owner].is_library == scope.is_library;
        let is_heir = || {
            self.types_around(scope.owner).any(|id| {
                self.derives(id, owner)
                    && through.is_none_or(|ty| id == owner || self.symbols.ancestor(ty, id).is_some())
            })
        };
        match access {
            Access::Public => true,
            Access::Internal => is_internal,
            Access::ProtectedInternal => is_internal || is_heir(),
            Access::Protected => is_heir(),
            Access::PrivateProtected => is_internal && is_heir(),
            Access::Private => self.types_around(scope.owner).any(|id| id == owner),
        }
    }

    fn derives(&self, class: DefinitionId, base: DefinitionId) -> bool {
        self.symbols.ancestor(self.symbols.own_type(class), base).is_some()
    }

    /// Whether a member belongs to the library's workings, which do not exist for a program.
    pub(super) fn is_library_secret(&self, scope: &Scope, member: Member) -> bool {
        let (owner, access) = match member {
            Member::Field(id) => (self.symbols[id].owner, self.symbols[id].access),
            Member::Method(id) => (self.symbols[id].owner, self.symbols[id].access),
            Member::Property(id) => (self.symbols[id].owner, self.symbols[id].access),
            Member::Type(id) => (id, self.symbols[id].access),
        };
        self.symbols[owner].is_library && !scope.is_library && stays_in_program(access)
    }

    /// Refuses a declaration in `owner`, or outside all types, that can be used where `ty` cannot.
    pub(super) fn check_exposure(
        &mut self,
        owner: Option<DefinitionId>,
        access: Access,
        ty: Type,
        span: Span,
    ) {
        if self.sources.file(span.file).origin() == Origin::Library {
            return;
        }
        let Some(hidden) = self.first_hidden(owner, access, ty) else { return };
        let (name, theirs) = (&self.symbols[hidden].name, keywords(self.symbols[hidden].access));
        let message =
            format!("this is {}, but it uses the type `{name}`, which is {theirs}", keywords(access));
        self.error(span, message, format!("make `{name}` as accessible as this, or this less accessible"));
    }

    fn first_hidden(&self, owner: Option<DefinitionId>, access: Access, ty: Type) -> Option<DefinitionId> {
        match self.symbols.kind(ty) {
            TypeKind::Array(element) => self.first_hidden(owner, access, element),
            TypeKind::Named(id, arguments) => {
                // Each type around the declaration narrows who can use it, and one narrow enough will do.
                let is_hidden = |&used: &DefinitionId| {
                    let around =
                        self.types_around(owner).map(|id| (self.symbols[id].outer, self.symbols[id].access));
                    !around
                        .chain([(owner, access)])
                        .any(|(owner, access)| self.is_as_narrow(owner, access, used))
                };
                // The class behind `T[,]` is the library's secret, but anyone may write the notation.
                let named = Some(id).filter(|&id| self.symbols[id].notation.is_none());
                (self.types_around(named).find(is_hidden)).or_else(|| {
                    arguments.iter().find_map(|&argument| self.first_hidden(owner, access, argument))
                })
            }
            _ => None,
        }
    }

    /// Whether all who may use a member of `owner` with this access get past the access modifier of `used`.
    fn is_as_narrow(&self, owner: Option<DefinitionId>, access: Access, used: DefinitionId) -> bool {
        let home = self.symbols[used].outer;
        let is_heir = |id| home.is_some_and(|home| self.derives(id, home));
        let is_for_heirs = || match access {
            Access::Private => self.types_around(owner).any(is_heir),
            Access::Protected | Access::PrivateProtected => owner.is_some_and(is_heir),
            _ => false,
        };
        match self.symbols[used].access {
            Access::Public => true,
            Access::Internal => stays_in_program(access),
            Access::ProtectedInternal => {
                stays_in_program(access) || access != Access::Public && owner.is_some_and(is_heir)
            }
            Access::Protected | Access::PrivateProtected => is_for_heirs(),
            Access::Private => {
                access == Access::Private && self.types_around(owner).any(|id| Some(id) == home)
            }
        }
    }
}

/// Whether another assembly, such as the library to a program, can never use a member with this access.
fn stays_in_program(access: Access) -> bool {
    matches!(access, Access::Private | Access::PrivateProtected | Access::Internal)
}

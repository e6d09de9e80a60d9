//! Questions about inheritance: bases, interfaces, subtyping, and which method a virtual call reaches.

use super::{DefinitionId, DefinitionKind, KnownType, MethodRef, Symbols, Type, TypeKind};

impl Symbols {
    /// Whether every value of `ty` is a reference. A type parameter is one only if its constraints say so.
    pub fn is_reference(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Named(id, _) => !matches!(self[id].kind, DefinitionKind::Struct | DefinitionKind::Enum),
            TypeKind::Array(_) => true,
            TypeKind::Parameter(id) => {
                self[id].constraints.is_class
                    || !matches!(self.base_of(ty), Some(Type::OBJECT | Type::VALUE_TYPE | Type::ENUM))
            }
            TypeKind::Void | TypeKind::Error => false,
        }
    }

    /// Whether `ty` is a primitive, a struct, an enum, or a type parameter constrained to those.
    pub fn is_value(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::Named(id, _) => matches!(self[id].kind, DefinitionKind::Struct | DefinitionKind::Enum),
            TypeKind::Parameter(id) => self[id].constraints.is_struct,
            _ => false,
        }
    }

    pub fn is_interface(&self, ty: Type) -> bool {
        self.definition_kind(ty) == Some(DefinitionKind::Interface)
    }

    pub fn is_enum(&self, ty: Type) -> bool {
        self.definition_kind(ty) == Some(DefinitionKind::Enum)
    }

    pub fn is_delegate(&self, ty: Type) -> bool {
        self.definition_kind(ty) == Some(DefinitionKind::Delegate)
    }

    pub fn is_parameter(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Parameter(_))
    }

    /// The class that `ty` derives from; for a type parameter, the class that its argument must derive from.
    pub fn base_of(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Named(id, _) => self[id].base.map(|base| self.seen_from(ty, base)),
            TypeKind::Array(_) => Some(Type::ARRAY),
            TypeKind::Parameter(id) => {
                let constraints = &self[id].constraints;
                let mut best = if constraints.is_struct { Type::VALUE_TYPE } else { Type::OBJECT };
                for &bound in constraints.bounds.iter().filter(|&&bound| !self.is_interface(bound)) {
                    let class = if self.is_reference(bound) && !self.is_parameter(bound) {
                        Some(bound)
                    } else {
                        self.base_of(bound)
                    };
                    best = class.filter(|&class| self.ancestry(class).any(|t| t == best)).unwrap_or(best);
                }
                Some(best)
            }
            TypeKind::Void | TypeKind::Error => None,
        }
    }

    /// `ty`, then its base classes, nearest first.
    pub fn ancestry(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(ty), |&ty| self.base_of(ty))
    }

    /// The instance of `definition` that `ty` is or derives from.
    pub fn ancestor(&self, ty: Type, definition: DefinitionId) -> Option<Type> {
        self.ancestry(ty).find(|&ancestor| self.definition_of(ancestor) == Some(definition))
    }

    /// Every interface that `ty` implements or extends. An array of `T` has `IEnumerable<T>` and its bases.
    pub fn interfaces_of(&self, ty: Type) -> Vec<Type> {
        let mut all = Vec::new();
        let mut add = |interface| {
            if !all.contains(&interface) {
                all.push(interface);
            }
        };
        for ancestor in self.ancestry(ty) {
            let bounds = match self.kind(ancestor) {
                TypeKind::Named(id, _) => {
                    self[id].interfaces.iter().for_each(|&listed| add(self.seen_from(ancestor, listed)));
                    continue;
                }
                TypeKind::Array(element) => self.sequence_of(element).into_iter().collect(),
                TypeKind::Parameter(id) => self[id].constraints.bounds.clone(),
                TypeKind::Void | TypeKind::Error => continue,
            };
            for bound in bounds {
                if self.is_interface(bound) {
                    add(bound);
                }
                self.interfaces_of(bound).into_iter().for_each(&mut add);
            }
        }
        all
    }

    /// `IEnumerable<element>`.
    pub fn sequence_of(&self, element: Type) -> Option<Type> {
        Some(self.named(self.known_type(KnownType::Sequence)?, &[element]))
    }

    /// Whether a `ty` is a `target`, after boxing if need be. There is no variance.
    pub fn is_subtype(&self, ty: Type, target: Type) -> bool {
        if ty == target || (target == Type::OBJECT && ty != Type::VOID) {
            return true;
        }
        if self.is_interface(target) {
            return self.interfaces_of(ty).contains(&target);
        }
        if let TypeKind::Parameter(id) = self.kind(ty)
            && self[id].constraints.bounds.iter().any(|&bound| self.is_subtype(bound, target))
        {
            return true;
        }
        self.ancestry(ty).any(|ancestor| ancestor == target)
    }

    /// The method that runs when `method` (virtual or of an interface) is called on a value whose exact type
    /// is `receiver`. `None` if there is none in the source, as for an array's `GetEnumerator`.
    pub fn resolve_virtual(&self, receiver: Type, method: &MethodRef) -> Option<MethodRef> {
        if self.is_interface(method.owner) {
            let implementation = self.ancestry(receiver).find_map(|ancestor| {
                let candidates = self[self.definition_of(ancestor)?].implementations.get(&method.id)?;
                let (_, found) = candidates
                    .iter()
                    .find(|(listed, _)| self.seen_from(ancestor, *listed) == method.owner)?;
                Some(MethodRef::new(found.id, self.seen_from(ancestor, found.owner)))
            })?;
            return self.resolve_virtual(receiver, &implementation);
        }
        let Some(slot) = self[method.id].slot else { return Some(method.clone()) };
        self.ancestry(receiver).find_map(|ancestor| {
            let definition = self.definition_of(ancestor)?;
            let first = (self[slot].owner == definition).then_some(slot);
            Some(MethodRef::new(self[definition].overrides.get(&slot).copied().or(first)?, ancestor))
        })
    }
}

//! Questions about inheritance: bases, interfaces, subtyping, and which method a virtual call reaches.

use super::{DefinitionId, DefinitionKind, KnownType, MethodRef, Symbols, Type, TypeKind, Variance};

/// Contravariance lets a question about subtypes lead to ever larger ones. Past this depth the answer is no.
const DEEPEST_VARIANCE: usize = 8;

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

    /// Every interface that `ty` implements or extends. An array of `T` has `IList<T>` and the like.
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
                TypeKind::Array(element) => self.array_interfaces(element).collect(),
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

    /// The generic interfaces of `element[]`.
    pub fn array_interfaces(&self, element: Type) -> impl Iterator<Item = Type> {
        let named = KnownType::OF_ARRAYS.into_iter().filter_map(|known| self.known_type(known));
        named.map(move |interface| self.named(interface, &[element]))
    }

    pub fn has_finalizer(&self, ty: Type) -> bool {
        self.ancestry(ty).filter_map(|class| self.definition_of(class)).any(|class| self[class].has_finalizer)
    }

    /// Whether a `ty` is a `target`, after boxing if need be, and with variance.
    pub fn is_subtype(&self, ty: Type, target: Type) -> bool {
        self.is_subtype_within(ty, target, DEEPEST_VARIANCE)
    }

    fn is_subtype_within(&self, ty: Type, target: Type, depth: usize) -> bool {
        if self.is_same(ty, target) || (target == Type::OBJECT && ty != Type::VOID) {
            return true;
        }
        match self.kind(ty) {
            TypeKind::Parameter(id)
                if self[id]
                    .constraints
                    .bounds
                    .iter()
                    .any(|&bound| self.is_subtype_within(bound, target, depth)) =>
            {
                return true;
            }
            // `Cat[]` is an `Animal[]`, and so even an `IList<Animal>`, though that interface is not variant.
            TypeKind::Array(element) if let Some(wanted) = self.element_of_array_type(target) => {
                return self.argument_varies(element, wanted, Variance::Out, depth + 1);
            }
            _ => {}
        }
        let interfaces = if self.is_interface(target) { self.interfaces_of(ty) } else { Vec::new() };
        self.ancestry(ty).chain(interfaces).any(|supertype| self.varies(supertype, target, depth))
    }

    /// The `T` of `T[]`, or of one of its generic interfaces.
    pub fn element_of_array_type(&self, ty: Type) -> Option<Type> {
        let is_of_arrays =
            || self.is_interface(ty) && KnownType::OF_ARRAYS.iter().any(|&known| self.is_known(ty, known));
        self.element_of(ty).or_else(|| is_of_arrays().then(|| self.arguments_of(ty)[0]))
    }

    /// Whether two types are instances of one definition, whose arguments differ only as its variance allows.
    fn varies(&self, from: Type, to: Type, depth: usize) -> bool {
        let Some(definition) = self.definition_of(from).filter(|&id| self.definition_of(to) == Some(id))
        else {
            return false;
        };
        let (own, wanted) = (self.arguments_of(from), self.arguments_of(to));
        (0..own.len())
            .all(|at| self.argument_varies(own[at], wanted[at], self.variance(definition, at), depth))
    }

    /// Only references vary, since a value would have to change its bits.
    fn argument_varies(&self, own: Type, wanted: Type, variance: Variance, depth: usize) -> bool {
        let is_below =
            |low, high| depth > 0 && self.is_reference(low) && self.is_subtype_within(low, high, depth - 1);
        self.is_same(own, wanted)
            || match variance {
                Variance::None => false,
                Variance::Out => is_below(own, wanted),
                Variance::In => is_below(wanted, own),
            }
    }

    pub fn variance(&self, definition: DefinitionId, position: usize) -> Variance {
        match self.kind(self[definition].type_parameters[position]) {
            TypeKind::Parameter(id) => self[id].variance,
            _ => Variance::None,
        }
    }

    /// The method that runs when `method` (virtual or of an interface) is called on a value whose exact type
    /// is `receiver`. `None` if there is none in the source, as for an array's `GetEnumerator`.
    pub fn resolve_virtual(&self, receiver: Type, method: &MethodRef) -> Option<MethodRef> {
        let Some(slot) = self[method.id].slot else { return Some(method.clone()) };
        if self.is_interface(method.owner) {
            return match self.ancestry(receiver).find_map(|class| self.implementation_in(class, method)) {
                Some(implementation) => self.resolve_virtual(receiver, &implementation),
                None => self.default_implementation(receiver, method),
            };
        }
        self.ancestry(receiver).find_map(|ancestor| {
            let definition = self.definition_of(ancestor)?;
            let first = (self[slot].owner == definition).then_some(slot);
            let id = self[definition].overrides.get(&slot).copied().or(first)?;
            Some(MethodRef { id, owner: ancestor, ..method.clone() })
        })
    }

    /// What `ty` itself has for the method of an interface. The very interface wins over one that varies to it.
    fn implementation_in(&self, ty: Type, method: &MethodRef) -> Option<MethodRef> {
        let candidates = self[self.definition_of(ty)?].implementations.get(&method.id)?;
        let find = |fits: fn(&Self, Type, Type) -> bool| {
            candidates.iter().find(|(listed, _)| fits(self, self.seen_from(ty, *listed), method.owner))
        };
        let (_, found) = find(Self::is_same).or_else(|| find(Self::is_subtype))?;
        Some(MethodRef { id: found.id, owner: self.seen_from(ty, found.owner), ..method.clone() })
    }

    /// The body that the most derived of the receiver's interfaces gives to a method.
    pub fn default_implementation(&self, receiver: Type, method: &MethodRef) -> Option<MethodRef> {
        let interfaces = self.interfaces_of(receiver);
        let overrides = interfaces.iter().filter_map(|&interface| self.implementation_in(interface, method));
        let most_derived = overrides.max_by_key(|found| self[self[found.id].owner].interfaces.len());
        most_derived.or_else(|| {
            let declaring =
                interfaces.iter().filter(|&&listed| self.varies(listed, method.owner, DEEPEST_VARIANCE));
            let owner = *declaring.min_by_key(|&&listed| !self.is_same(listed, method.owner))?;
            (!self[method.id].is_abstract).then(|| MethodRef { owner, ..method.clone() })
        })
    }
}

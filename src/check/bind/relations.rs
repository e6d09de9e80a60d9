//! Which types convert to which. These are questions about types alone; `conversions` asks them of operands.

use crate::check::model::{Conversion, DefinitionId, Symbols, Type, TypeKind};

/// A conversion that needs no cast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Implicit {
    Identity,
    Numeric,
    Up,
    /// C# has it and Mini does not. It takes part in choosing an overload, and is an error if it is chosen.
    Variance,
}

/// Which way a type argument may change, in C#, while the whole stays convertible.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variance {
    None,
    Out,
    In,
}

impl Symbols {
    /// Whether a type stands in for a mistake, or is built from one that does.
    pub(super) fn is_broken(&self, ty: Type) -> bool {
        self.mentions(ty, &|part| part == Type::ERROR)
    }

    pub(super) fn implicit(&self, from: Type, to: Type) -> Option<Implicit> {
        if from == to {
            Some(Implicit::Identity)
        } else if from.primitive().is_some() && to.primitive().is_some() {
            from.widens_to(to).then_some(Implicit::Numeric)
        } else if self.is_broken(from) || self.is_broken(to) {
            Some(Implicit::Identity)
        } else if self.is_subtype(from, to) {
            Some(Implicit::Up)
        } else {
            self.converts_by_variance(from, to).then_some(Implicit::Variance)
        }
    }

    /// Whether a reference converts with no change to its bits.
    pub(super) fn is_same_reference(&self, from: Type, to: Type) -> bool {
        from == to || (self.is_reference(from) && self.is_subtype(from, to))
    }

    fn converts_by_variance(&self, from: Type, to: Type) -> bool {
        let varies = |from, to| {
            self.is_same_reference(from, to)
                || (self.is_reference(from) && self.converts_by_variance(from, to))
        };
        match self.kind(to) {
            TypeKind::Array(element) => self.element_of(from).is_some_and(|own| varies(own, element)),
            TypeKind::Named(definition, wanted) if self.variance(definition, 0) != Variance::None => {
                self.instances(from, definition).any(|instance| {
                    let own = self.arguments_of(instance);
                    own.iter().zip(&*wanted).enumerate().all(|(position, (&own, &wanted))| {
                        match self.variance(definition, position) {
                            Variance::In => varies(wanted, own),
                            _ => varies(own, wanted),
                        }
                    })
                })
            }
            _ => false,
        }
    }

    /// As .NET declares it.
    pub(super) fn variance(&self, id: DefinitionId, position: usize) -> Variance {
        let definition = &self[id];
        match &*definition.name {
            _ if !definition.is_library || definition.type_parameters.is_empty() => Variance::None,
            "IEnumerable" | "IEnumerator" | "IOrderedEnumerable" => Variance::Out,
            "Func" if position + 1 == definition.type_parameters.len() => Variance::Out,
            "Func" | "Action" | "Predicate" | "Comparison" | "IComparable" => Variance::In,
            _ => Variance::None,
        }
    }

    /// The instances of a generic type that `ty` is, derives from or implements.
    pub(super) fn instances(&self, ty: Type, definition: DefinitionId) -> impl Iterator<Item = Type> {
        let all = self.ancestry(ty).chain(self.interfaces_of(ty));
        all.filter(move |&instance| self.definition_of(instance) == Some(definition))
    }

    /// The conversion that a cast makes where there is no implicit one.
    pub(super) fn explicit(&self, from: Type, to: Type) -> Option<Conversion> {
        if self.underlying(from).is_numeric() && self.underlying(to).is_numeric() {
            return Some(Conversion::Numeric);
        }
        // A class that is not sealed may have a subclass with any interface.
        let is_open =
            |ty| self.is_parameter(ty) || self.definition_of(ty).is_some_and(|id| !self[id].is_sealed);
        let may_succeed = self.is_subtype(to, from)
            || (self.is_interface(from) && is_open(to))
            || (self.is_interface(to) && is_open(from));
        may_succeed.then_some(Conversion::Down)
    }

    /// Whether one object could be both a `left` and a `right`.
    pub(super) fn are_related(&self, left: Type, right: Type) -> bool {
        let converts = |from, to| self.implicit(from, to).is_some_and(|how| how != Implicit::Numeric);
        converts(left, right)
            || converts(right, left)
            || self.explicit(left, right) == Some(Conversion::Down)
            || self
                .varying_element(left)
                .zip(self.varying_element(right))
                .is_some_and(|(left, right)| self.are_related(left, right))
    }

    /// The element of an array or an `IEnumerable<T>`, if it is a reference, which C# lets a cast change.
    fn varying_element(&self, ty: Type) -> Option<Type> {
        let of_sequence = || {
            self.arguments_of(ty).first().copied().filter(|&element| self.sequence_of(element) == Some(ty))
        };
        self.element_of(ty).or_else(of_sequence).filter(|&element| self.is_reference(element))
    }
}

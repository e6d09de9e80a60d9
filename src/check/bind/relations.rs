//! Which types convert to which. These are questions about types alone; `conversions` asks them of operands.

use crate::check::model::{Conversion, DefinitionId, Symbols, Type};

/// A conversion that needs no cast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Implicit {
    Identity,
    Numeric,
    Up,
    /// To a `T?`, from a value or from another nullable one.
    Nullable,
    /// Between two tuples, element by element.
    Tuple,
}

impl Symbols {
    /// Whether a type stands in for a mistake, or is built from one that does.
    pub(super) fn is_broken(&self, ty: Type) -> bool {
        self.mentions(ty, &|part| part == Type::ERROR)
    }

    pub(super) fn implicit(&self, from: Type, to: Type) -> Option<Implicit> {
        if self.is_same(from, to) {
            Some(Implicit::Identity)
        } else if from.primitive().is_some() && to.primitive().is_some() {
            from.widens_to(to).then_some(Implicit::Numeric)
        } else if self.is_broken(from) || self.is_broken(to) {
            Some(Implicit::Identity)
        } else if let Some(inner) = self.inside_nullable(to) {
            self.implicit(self.without_nullable(from), inner).map(|_| Implicit::Nullable)
        } else if let Some(pairs) = self.paired_elements(from, to) {
            pairs.into_iter().all(|(from, to)| self.implicit(from, to).is_some()).then_some(Implicit::Tuple)
        } else {
            // The box of a `T?` is that of a `T`.
            let boxed = if self.is_reference(to) { self.without_nullable(from) } else { from };
            self.is_subtype(boxed, to).then_some(Implicit::Up)
        }
    }

    /// The types of the elements of two tuples that have equally many.
    pub(super) fn paired_elements(&self, from: Type, to: Type) -> Option<Vec<(Type, Type)>> {
        let (from, to) = (self.tuple_elements(from)?, self.tuple_elements(to)?);
        (from.len() == to.len()).then(|| from.into_iter().zip(to).collect())
    }

    /// Whether a reference converts with no change to its bits.
    pub(super) fn is_same_reference(&self, from: Type, to: Type) -> bool {
        self.is_same(from, to) || (self.is_reference(from) && self.is_subtype(from, to))
    }

    /// The instances of a generic type that `ty` is, derives from or implements.
    pub(super) fn instances(&self, ty: Type, definition: DefinitionId) -> impl Iterator<Item = Type> {
        let all = self.ancestry(ty).chain(self.interfaces_of(ty));
        all.filter(move |&instance| self.definition_of(instance) == Some(definition))
    }

    /// The conversion that a cast makes where there is no implicit one. Nullable values and tuples are cast by parts.
    pub(super) fn explicit(&self, from: Type, to: Type) -> Option<Conversion> {
        if self.underlying(from).is_numeric() && self.underlying(to).is_numeric() {
            return Some(Conversion::Numeric);
        }
        // A class that is not sealed may have a subclass with any interface.
        let is_open =
            |ty| self.is_parameter(ty) || self.definition_of(ty).is_some_and(|id| !self[id].is_sealed);
        let unboxed = if self.is_reference(from) { self.without_nullable(to) } else { to };
        let may_succeed = self.is_subtype(unboxed, from)
            || (self.is_interface(from) && is_open(to))
            || (self.is_interface(to) && is_open(from))
            || self.have_related_elements(from, to);
        may_succeed.then_some(Conversion::Down)
    }

    /// Whether a cast needs no operator that the program declares.
    pub(super) fn has_standard_cast(&self, from: Type, to: Type) -> bool {
        if self.implicit(from, to).is_some() || self.explicit(from, to).is_some() {
            return true;
        }
        match self.paired_elements(from, to) {
            Some(pairs) => pairs.into_iter().all(|(from, to)| self.has_standard_cast(from, to)),
            None => {
                self.is_nullable_pair(from, to)
                    && self.has_standard_cast(self.without_nullable(from), self.without_nullable(to))
            }
        }
    }

    /// Whether both are values, and at least one is nullable.
    pub(super) fn is_nullable_pair(&self, a: Type, b: Type) -> bool {
        self.is_value(a) && self.is_value(b) && (self.is_nullable(a) || self.is_nullable(b))
    }

    /// Whether one object could be both a `left` and a `right`.
    pub(super) fn are_related(&self, left: Type, right: Type) -> bool {
        let converts = |from, to| matches!(self.implicit(from, to), Some(Implicit::Identity | Implicit::Up));
        converts(left, right) || converts(right, left) || self.explicit(left, right) == Some(Conversion::Down)
    }

    /// Whether an array of references, seen as one of the two types, could be seen as the other.
    fn have_related_elements(&self, left: Type, right: Type) -> bool {
        let element = |ty| self.element_of_array_type(ty).filter(|&element| self.is_reference(element));
        element(left).zip(element(right)).is_some_and(|(left, right)| self.are_related(left, right))
    }
}

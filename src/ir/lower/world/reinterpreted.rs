//! Arrays of integers that are seen at another type.
//!
//! C# has no conversion from `int[]` to `uint[]`, or to an array of an enum. But .NET's casts and type tests go by
//! the size of the integer alone, and `(int[])Enum.GetValues(..)` relies on that. Only a test for such a type can
//! bring it about, so other programs' calls have no more targets for it.

use super::World;
use crate::check::model::Type;

impl World<'_> {
    /// Notes that a value of type `from` is tested for being a `to`.
    pub fn note_test(&mut self, from: Type, to: Type) {
        let Some(element) = self.innermost_element(to) else { return };
        let is_new_view =
            self.signed_twin(element).is_some() && self.innermost_element(from) != Some(element);
        if is_new_view && self.tables.covariance.reinterpreted.insert(element) {
            self.add_missing_targets(|world, receiver| world.innermost_element(receiver) == Some(element));
        }
    }

    /// Whether a variable of type `variable` can refer to an object of type `object`.
    pub(super) fn can_refer(&self, variable: Type, object: Type) -> bool {
        self.symbols.is_subtype(object, variable) || self.is_reinterpreted_as(object, variable)
    }

    fn is_reinterpreted_as(&self, array: Type, view: Type) -> bool {
        if self.tables.covariance.reinterpreted.is_empty() {
            return false;
        }
        let Some(((own, rank), (seen, seen_rank))) =
            self.symbols.element_and_rank(array).zip(self.element_in(view))
        else {
            return false;
        };
        let are_twins = self.tables.covariance.reinterpreted.contains(&seen)
            && self.signed_twin(own) == self.signed_twin(seen);
        rank == seen_rank && (are_twins || self.is_reinterpreted_as(own, seen))
    }

    /// The signed integer of the same size as an integer or an enum. `char` and `bool` have none.
    pub(super) fn signed_twin(&self, ty: Type) -> Option<Type> {
        match self.symbols.underlying(ty) {
            Type::SBYTE | Type::BYTE => Some(Type::SBYTE),
            Type::SHORT | Type::USHORT => Some(Type::SHORT),
            Type::INT | Type::UINT => Some(Type::INT),
            Type::LONG | Type::ULONG => Some(Type::LONG),
            _ => None,
        }
    }

    /// The element and the rank of an array type, or of one of an array's generic interfaces.
    fn element_in(&self, ty: Type) -> Option<(Type, usize)> {
        self.symbols.element_and_rank(ty).or_else(|| Some((self.symbols.element_of_array_type(ty)?, 1)))
    }

    fn innermost_element(&self, ty: Type) -> Option<Type> {
        let (element, _) = self.element_in(ty)?;
        self.innermost_element(element).or(Some(element))
    }
}

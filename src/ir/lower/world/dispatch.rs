//! Which method runs, for a receiver whose exact type is known.
//!
//! Structs, enums, arrays and delegates have members that nobody declares for each of them, such as an
//! enum's `ToString`. Those are static methods in `library/compiler/members.mini`, which take the receiver
//! as their first argument.

use super::World;
use crate::check::model::{DefinitionKind, KnownMethod, KnownType, MethodRef, Type, TypeKind, Variance};

impl World<'_> {
    /// Whether a variable of this type can hold one type only, so that no call on it needs a selector.
    pub fn is_exact(&self, ty: Type) -> bool {
        let symbols = self.symbols;
        match symbols.kind(ty) {
            // An `int[]` may really be a `uint[]`.
            _ if symbols
                .element_and_rank(ty)
                .is_some_and(|(element, _)| self.signed_twin(element).is_some()) =>
            {
                false
            }
            TypeKind::Named(definition, arguments) if symbols[definition].is_sealed => arguments
                .iter()
                .enumerate()
                .all(|(position, &argument)| match symbols.variance(definition, position) {
                    Variance::None => true,
                    Variance::Out => self.is_exact(argument),
                    Variance::In => argument == Type::OBJECT || self.is_value(argument),
                }),
            TypeKind::Array(element) => self.is_exact(element),
            _ => false,
        }
    }

    /// Whether this is `GetType` or `MemberwiseClone`. They are not virtual in C#, but are called as if they were.
    pub fn is_made_for_each_type(&self, method: &MethodRef) -> bool {
        matches!(self.symbols[method.id].known, Some(KnownMethod::GetType | KnownMethod::MemberwiseClone))
    }

    /// The [implementation](Self::implementation) for a call that is really made.
    pub fn dispatch(&mut self, receiver: Type, method: &MethodRef) -> MethodRef {
        let target = self.implementation(receiver, method);
        self.note_call_of(method, &target);
        if self.symbols[target.id].is_static {
            self.note_view(receiver, self.symbols.parameter_types(&target)[0]);
        }
        target
    }

    /// The method that runs when `method` is called on a value of exactly the type `receiver`.
    pub fn implementation(&self, receiver: Type, method: &MethodRef) -> MethodRef {
        let is_virtual = self.symbols[method.id].slot.is_some();
        let declared =
            if is_virtual { self.symbols.resolve_virtual(receiver, method) } else { Some(method.clone()) };
        match declared {
            Some(own) if own.owner == receiver => own,
            inherited => (self.stand_in(receiver, method).or(inherited))
                .expect("the checker has found every member implemented"),
        }
    }

    fn stand_in(&self, receiver: Type, method: &MethodRef) -> Option<MethodRef> {
        let symbols = self.symbols;
        let (class, arguments) = match symbols.definition_kind(receiver) {
            Some(DefinitionKind::Struct) => (KnownType::StructMembers, vec![receiver]),
            Some(DefinitionKind::Enum) => {
                (KnownType::EnumMembers, vec![receiver, symbols.underlying(receiver)])
            }
            Some(DefinitionKind::Delegate) => (KnownType::DelegateMembers, Vec::new()),
            _ => (KnownType::ArrayMembers, vec![self.element_seen_by(method, receiver)?]),
        };
        let class = symbols.known_type(class)?;
        let wanted = &symbols[method.id];
        let mut candidates = symbols.methods_named(class, &wanted.name);
        let found = candidates.find(|&id| symbols[id].parameters.len() == wanted.parameters.len() + 1)?;
        Some(MethodRef::new(found, symbols.named(class, &arguments)))
    }

    /// The element type that an array's stand-in works with. Through `IList<Animal>` a `Cat[]` may be handed a
    /// `Dog`, so there it is treated as an `Animal[]`, whose stores are checked. An `int[]` that is seen as an
    /// `IEnumerable<uint>` must give `uint`s.
    fn element_seen_by(&self, method: &MethodRef, array: Type) -> Option<Type> {
        let own = self.symbols.element_of(array)?;
        let differs = |&seen: &Type| {
            let is_invariant = self.symbols.variance(self.symbols[method.id].owner, 0) == Variance::None;
            is_invariant || !self.symbols.is_subtype(own, seen)
        };
        Some(self.symbols.element_of_array_type(method.owner).filter(differs).unwrap_or(own))
    }

    /// Whether a struct keeps one of `object`'s methods, which then works on its fields.
    pub fn inherits(&self, ty: Type, method: KnownMethod) -> bool {
        self.is_struct(ty) && self.implementation(ty, &self.symbols.known_method(method)).owner != ty
    }

    /// Whether .NET boxes a value to call `target` on it. What a stand-in does is there a method of the class
    /// `ValueType` or `Enum`, whose `this` is an object. An enum's hash and its interpolation are spared that.
    pub fn boxes_receiver(&self, ty: Type, target: &MethodRef) -> bool {
        let method = &self.symbols[target.id];
        method.is_static && (self.is_struct(ty) || !matches!(&*method.name, "GetHashCode" | "AppendTo"))
    }

    /// Whether .NET's inherited `Equals` compares a struct as a block of bytes, and not field by field.
    pub fn equals_by_bits(&mut self, ty: Type) -> bool {
        if !self.is_struct(ty) {
            return self.is_value(ty) && !self.scalar(ty).kind().is_float();
        }
        let shape = self.shape(ty);
        let filled: u32 = shape.pieces.iter().map(|piece| piece.scalar.size()).sum();
        let has_padding = filled != shape.size && !shape.pieces.is_empty();
        !has_padding
            && self.inherits(ty, KnownMethod::ObjectEquals)
            && self.inherits(ty, KnownMethod::ObjectHashCode)
            && self.symbols.instance_fields(ty).all(|(_, field)| self.equals_by_bits(field))
    }
}

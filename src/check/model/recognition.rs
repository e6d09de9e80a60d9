//! Tells which of the symbols are the library's [known](super::known) types and members, and which have a
//! [notation](super::notation).
//!
//! The library is read on demand, so [`Symbols`] has one of these only once something has asked for it.

use super::{
    DefinitionId, Intrinsic, KnownMethod, KnownType, MethodRef, Notation, Support, Symbols, TUPLE_FIELDS,
    Type, TypeList,
};

impl Symbols {
    /// `None` if nothing has named the type, so that no value can have it or implement it.
    pub fn known_type(&self, known: KnownType) -> Option<DefinitionId> {
        self.library.get(&known.full_name()).copied()
    }

    /// Whether `ty` is the known type, with any type arguments.
    pub fn is_known(&self, ty: Type, known: KnownType) -> bool {
        self.known_type(known).is_some_and(|id| self.definition_of(ty) == Some(id))
    }

    /// In source order. There are none until the checker has been asked for the method.
    pub fn known_overloads(&self, known: KnownMethod) -> impl Iterator<Item = MethodRef> {
        self.known_type(known.owner()).into_iter().flat_map(move |owner| {
            self.methods_named(owner, known.name()).map(move |id| MethodRef::new(id, self.own_type(owner)))
        })
    }

    /// The first overload of a method that the checker has been asked for.
    pub fn known_method(&self, known: KnownMethod) -> MethodRef {
        self.known_overloads(known).next().unwrap_or_else(|| panic!("the library lacks {known:?}"))
    }

    /// Which method, of those that lowering treats specially, has this name in the class `owner`.
    pub fn recognize(&self, owner: DefinitionId, name: &str) -> Option<KnownMethod> {
        let is_it = |method: &KnownMethod| method.name() == name;
        if self.known_type(KnownType::Intrinsic) == Some(owner) {
            Intrinsic::ALL.iter().copied().map(KnownMethod::Intrinsic).find(is_it)
        } else if self.known_type(KnownType::Support) == Some(owner) {
            Support::ALL.iter().copied().map(KnownMethod::Support).find(is_it)
        } else {
            let others = [KnownMethod::GetType, KnownMethod::MemberwiseClone, KnownMethod::TypeOf];
            others.into_iter().find(|it| it.name() == name && self.known_type(it.owner()) == Some(owner))
        }
    }
}

impl Symbols {
    fn notation(&self, ty: Type) -> Option<(Notation, TypeList)> {
        Some((self[self.definition_of(ty)?].notation?, self.arguments_of(ty)))
    }

    /// The `T` of a `T?` that is a value.
    pub fn inside_nullable(&self, ty: Type) -> Option<Type> {
        let (Notation::Nullable, arguments) = self.notation(ty)? else { return None };
        Some(arguments[0])
    }

    pub fn is_nullable(&self, ty: Type) -> bool {
        self.inside_nullable(ty).is_some()
    }

    pub fn without_nullable(&self, ty: Type) -> Type {
        self.inside_nullable(ty).unwrap_or(ty)
    }

    /// Whether `null` converts to `ty`.
    pub fn takes_null(&self, ty: Type) -> bool {
        self.is_reference(ty) || self.is_nullable(ty)
    }

    /// Whether no value of `ty` is null. A type parameter may be neither this nor one that takes null.
    pub fn is_never_null(&self, ty: Type) -> bool {
        self.is_value(ty) && !self.is_nullable(ty)
    }

    pub fn tuple_elements(&self, ty: Type) -> Option<Vec<Type>> {
        let (Notation::Tuple(_), arguments) = self.notation(ty)? else { return None };
        match arguments.split_at_checked(TUPLE_FIELDS) {
            Some((own, &[rest])) => Some([own, &self.tuple_elements(rest)?].concat()),
            _ => Some(arguments.to_vec()),
        }
    }

    /// The element type and the rank of a `T[]` or a `T[,]`.
    pub fn element_and_rank(&self, ty: Type) -> Option<(Type, usize)> {
        match self.notation(ty) {
            Some((Notation::Rectangular(rank), arguments)) => Some((arguments[0], rank)),
            _ => Some((self.element_of(ty)?, 1)),
        }
    }
}

//! Making types, taking them apart, and putting type arguments in place of parameters.

use super::{
    DefinitionId, DefinitionKind, Primitive, Substitution, Symbols, TupleNames, Type, TypeKind, TypeList,
};

impl Symbols {
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.types.borrow().entry(ty).kind.clone()
    }

    pub fn intern(&self, kind: TypeKind) -> Type {
        self.types.borrow_mut().intern(kind, None)
    }

    /// `ty` without the names of any tuple's elements.
    pub fn erased(&self, ty: Type) -> Type {
        self.types.borrow().entry(ty).erased
    }

    pub fn is_same(&self, a: Type, b: Type) -> bool {
        a == b || self.erased(a) == self.erased(b)
    }

    pub fn tuple_names(&self, tuple: Type) -> Option<TupleNames> {
        self.types.borrow().entry(tuple).names.clone()
    }

    pub fn with_tuple_names(&self, tuple: Type, names: TupleNames) -> Type {
        let names = names.iter().any(Option::is_some).then_some(names);
        let kind = self.kind(tuple);
        self.types.borrow_mut().intern(kind, names)
    }

    /// From now on [`Self::substitute`] gives erased types. Lowering takes each type through it, and so sees no names.
    pub fn forget_tuple_names(&mut self) {
        self.types.get_mut().keeps_names = false;
    }

    pub fn named(&self, definition: DefinitionId, arguments: &[Type]) -> Type {
        self.intern(TypeKind::Named(definition, arguments.into()))
    }

    pub fn array_of(&self, element: Type) -> Type {
        if element == Type::ERROR { element } else { self.intern(TypeKind::Array(element)) }
    }

    pub fn element_of(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Array(element) = self.kind(ty) { Some(element) } else { None }
    }

    pub fn definition_of(&self, ty: Type) -> Option<DefinitionId> {
        if let TypeKind::Named(definition, _) = self.types.borrow().entry(ty).kind {
            Some(definition)
        } else {
            None
        }
    }

    pub fn definition_kind(&self, ty: Type) -> Option<DefinitionKind> {
        self.definition_of(ty).map(|definition| self[definition].kind)
    }

    pub fn arguments_of(&self, ty: Type) -> TypeList {
        if let TypeKind::Named(_, arguments) = self.kind(ty) { arguments } else { TypeList::default() }
    }

    /// The integer type beneath an enum, or else `ty` itself.
    pub fn underlying(&self, ty: Type) -> Type {
        self.definition_of(ty).and_then(|definition| self[definition].underlying).unwrap_or(ty)
    }

    /// The primitive that holds a value of `ty`, if `ty` is a primitive or an enum.
    pub fn scalar(&self, ty: Type) -> Option<Primitive> {
        self.underlying(ty).primitive()
    }

    /// Puts arguments in place of type parameters. A parameter that has no argument stays.
    pub fn substitute(&self, ty: Type, with: &Substitution) -> Type {
        let ty = if self.types.borrow().keeps_names { ty } else { self.erased(ty) };
        if ty <= Type::ERROR || (with.of_type.is_empty() && with.of_method.is_empty()) {
            return ty;
        }
        match self.kind(ty) {
            TypeKind::Named(definition, arguments) if !arguments.is_empty() => {
                let kind = TypeKind::Named(definition, self.substitute_all(&arguments, with));
                let names = self.tuple_names(ty);
                self.types.borrow_mut().intern(kind, names)
            }
            TypeKind::Array(element) => self.array_of(self.substitute(element, with)),
            TypeKind::Parameter(id) => {
                let arguments = if self[id].of_method { &with.of_method } else { &with.of_type };
                arguments.get(self[id].position).copied().unwrap_or(ty)
            }
            _ => ty,
        }
    }

    pub fn substitute_all(&self, types: &[Type], with: &Substitution) -> TypeList {
        types.iter().map(|&ty| self.substitute(ty, with)).collect()
    }

    /// `ty`, written inside the definition of `owner`, as it is in `owner`: `T[]` in `List<int>` is `int[]`.
    pub fn seen_from(&self, owner: Type, ty: Type) -> Type {
        self.substitute(ty, &Substitution { of_type: self.arguments_of(owner), ..Substitution::default() })
    }

    /// Whether `ty`, or a type that it is built from, passes `test`.
    pub fn mentions(&self, ty: Type, test: &impl Fn(Type) -> bool) -> bool {
        test(ty)
            || match self.kind(ty) {
                TypeKind::Named(_, arguments) => arguments.iter().any(|&inner| self.mentions(inner, test)),
                TypeKind::Array(element) => self.mentions(element, test),
                _ => false,
            }
    }
}

//! The types that `T?`, `(A, B)`, `T[]` and `T[,]` stand for.

use super::{Declarations, Scope};
use crate::check::model::{KnownType, MAX_RANK, Notation, TUPLE_FIELDS, TupleNames, Type};
use crate::syntax::{Span, tree};

impl<'a> Declarations<'a> {
    /// A generic type of the library, with these arguments.
    pub fn known_instance(&mut self, known: KnownType, arguments: &[Type]) -> Type {
        let definition = self.known_type(known).and_then(|generic| self.symbols.definition_of(generic));
        match definition {
            _ if arguments.contains(&Type::ERROR) => Type::ERROR,
            Some(definition) => self.symbols.named(definition, arguments),
            None => panic!("the library lacks {known:?}"),
        }
    }

    /// `T?`. For a reference, the `?` is only a note to the reader.
    pub fn nullable_type(&mut self, ty: Type) -> Type {
        if !self.symbols.is_never_null(ty) {
            return ty;
        }
        self.known_instance(KnownType::Notation(Notation::Nullable), &[ty])
    }

    pub fn tuple_type(&mut self, elements: &[Type], names: TupleNames) -> Type {
        // From the innermost tuple outwards, each is the last field of the next.
        let nested = elements.chunks(TUPLE_FIELDS).rev().fold(None, |rest: Option<Type>, own| {
            let arguments: Vec<Type> = own.iter().copied().chain(rest).collect();
            Some(self.known_instance(KnownType::Notation(Notation::Tuple(arguments.len())), &arguments))
        });
        match nested {
            Some(Type::ERROR) | None => Type::ERROR,
            Some(tuple) => self.symbols.with_tuple_names(tuple, names),
        }
    }

    pub(super) fn resolve_tuple(&mut self, scope: &Scope, written: &[tree::TupleElement<'a>]) -> Type {
        self.check_distinct("element", written.iter().filter_map(|element| element.name));
        let elements: Vec<Type> =
            written.iter().map(|element| self.resolve_type(scope, &element.ty)).collect();
        let names = written.iter().map(|element| element.name.map(|name| name.text.into()));
        self.tuple_type(&elements, names.collect())
    }

    pub fn array_type(&mut self, element: Type, rank: usize, span: Span) -> Type {
        match rank {
            1 => self.symbols.array_of(element),
            2..=MAX_RANK => self.known_instance(KnownType::Notation(Notation::Rectangular(rank)), &[element]),
            _ => {
                self.refuse(
                    span,
                    &format!("an array of more than {MAX_RANK} dimensions"),
                    "use an array of arrays",
                );
                Type::ERROR
            }
        }
    }

    /// `int[][,]` is an array of `int[,]`, so the last brackets are applied first.
    pub(super) fn resolve_array(&mut self, scope: &Scope, written: &tree::Type<'a>) -> Type {
        let mut ranks = Vec::new();
        let mut innermost = written;
        while let tree::TypeKind::Array { inner, rank } = innermost.kind {
            ranks.push(rank);
            innermost = inner;
        }
        let element = self.resolve_type(scope, innermost);
        ranks.into_iter().fold(element, |element, rank| self.array_type(element, rank, written.span))
    }
}

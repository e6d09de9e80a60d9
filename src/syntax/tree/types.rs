//! Types as they are written.

use super::{Name, Span};

#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    /// `int`, `string`, `void`
    Predefined(PredefinedType),
    /// `Node`, `List<int>`, `System.Text.StringBuilder`. `var` is a name like any other.
    Named {
        qualifier: Option<&'a Type<'a>>,
        name: Name<'a>,
        arguments: &'a [Type<'a>],
    },
    /// `T[]`
    Array(&'a Type<'a>),
    /// `T?`. Only the checker knows whether `T` is a reference, for which the `?` means nothing.
    Nullable(&'a Type<'a>),
    Error,
}

impl<'a> Type<'a> {
    /// The name, if the type is one bare identifier such as `var`.
    pub fn simple_name(&self) -> Option<Name<'a>> {
        match self.kind {
            TypeKind::Named { qualifier: None, name, arguments: [] } => Some(name),
            _ => None,
        }
    }
}

/// A type that has a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PredefinedType {
    Void,
    Bool,
    Char,
    SByte,
    Byte,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Float,
    Double,
    String,
    Object,
}

/// The type parameters of a declaration and its `where` clauses. Both are empty if it is not generic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Generics<'a> {
    pub parameters: &'a [Name<'a>],
    pub clauses: &'a [WhereClause<'a>],
}

/// `where T : class, IComparable<T>`
#[derive(Clone, Copy, Debug)]
pub struct WhereClause<'a> {
    pub parameter: Name<'a>,
    pub constraints: &'a [Constraint<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Constraint<'a> {
    Class,
    Struct,
    /// `new()`
    Constructor,
    Type(Type<'a>),
}

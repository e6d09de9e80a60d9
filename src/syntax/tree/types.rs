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
    /// `T[]`, or `T[,]`, whose rank is 2. The brackets nest as they are written, from the left, though in
    /// `T[][,]` the first pair is the outermost array's.
    Array {
        inner: &'a Type<'a>,
        rank: usize,
    },
    /// `(int, string Name)`
    Tuple(&'a [TupleElement<'a>]),
    /// The `out T` of `IShelf<out T>`. Only the name of a declaration may hold one.
    Variant(Variance, &'a Type<'a>),
    /// `T?`. Only the checker knows whether `T` is a reference, for which the `?` means nothing.
    Nullable(&'a Type<'a>),
    Error,
}

#[derive(Clone, Copy, Debug)]
pub struct TupleElement<'a> {
    pub ty: Type<'a>,
    pub name: Option<Name<'a>>,
}

/// What the `global::` of `global::System` is called in the tree. No program can declare this name.
pub const GLOBAL_NAMESPACE: &str = "global::";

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
    pub parameters: &'a [TypeParameter<'a>],
    pub clauses: &'a [WhereClause<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct TypeParameter<'a> {
    pub name: Name<'a>,
    pub variance: Variance,
}

/// Which way a type argument may change while the whole type stays convertible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variance {
    None,
    /// Covariant: to a supertype.
    Out,
    /// Contravariant: to a subtype.
    In,
}

impl Variance {
    /// The direction of a type argument whose parameter has the variance `inner`, in a type with this direction.
    pub fn through(self, inner: Variance) -> Variance {
        match (self, inner) {
            (Self::None, _) | (_, Self::None) => Self::None,
            _ if self == inner => Self::Out,
            _ => Self::In,
        }
    }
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

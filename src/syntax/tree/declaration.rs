//! Files, namespaces, types and their members.

use bumpalo::Bump;

use super::{Argument, Block, Declarator, Expression, Generics, Modifiers, Name, Span, Statement, Type};

/// One parsed file.
#[derive(Clone, Copy, Debug)]
pub struct CompilationUnit<'a> {
    /// What the file declares in the global namespace.
    pub root: Namespace<'a>,
    /// The top-level statements, local functions included.
    pub statements: &'a [Statement<'a>],
    /// False after an error that leaves no part of the tree to be trusted, such as a missing brace.
    pub is_checkable: bool,
    /// What may have been declared by the parts that did not parse, sorted. A use of one is no new error.
    pub lost_names: &'a [&'a str],
    /// The symbols that are defined for `#if` in this file.
    pub symbols: &'a [&'a str],
    pub span: Span,
    /// Holds the nodes, and takes those of the library as it is read.
    pub arena: &'a Bump,
}

/// `namespace A.B { .. }`, or `namespace A.B;` and the rest of the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Namespace<'a> {
    /// The dotted name, relative to the enclosing namespace. Empty for a file's root.
    pub path: &'a [Name<'a>],
    pub usings: &'a [Using<'a>],
    pub namespaces: &'a [Namespace<'a>],
    pub types: &'a [TypeDeclaration<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Using<'a> {
    pub kind: UsingKind<'a>,
    /// `global using`, which holds in every file of the program.
    pub is_global: bool,
    /// A namespace is spelt like a type.
    pub target: Type<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum UsingKind<'a> {
    /// `using System.Text;`
    Namespace,
    /// `using static System.Math;`
    Static,
    /// `using Text = System.Text;`
    Alias(Name<'a>),
}

/// `[MethodImpl(MethodImplOptions.NoInlining)]`. The checker decides which attributes exist.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: Type<'a>,
    pub arguments: &'a [Argument<'a>],
    /// It is not for the declaration after it, but for what a word names, as in `[return: Note]`.
    pub has_target: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeDeclaration<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    pub name: Name<'a>,
    pub generics: Generics<'a>,
    /// What follows the `:`: a base class and interfaces, or an enum's underlying type.
    pub bases: &'a [Type<'a>],
    pub kind: TypeDeclarationKind<'a>,
    /// A class or a struct that is declared with `record`.
    pub is_record: bool,
    pub primary: Option<&'a PrimaryConstructor<'a>>,
}

/// What stands in parentheses in `class Weapon(string name, int damage) : Item(name)`.
#[derive(Clone, Copy, Debug)]
pub struct PrimaryConstructor<'a> {
    pub parameters: &'a [Parameter<'a>],
    pub base_call: Option<ConstructorInitializer<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeDeclarationKind<'a> {
    Class(&'a [Member<'a>]),
    Struct(&'a [Member<'a>]),
    Interface(&'a [Member<'a>]),
    Enum(&'a [EnumMember<'a>]),
    Delegate { result: &'a Type<'a>, parameters: &'a [Parameter<'a>] },
}

#[derive(Clone, Copy, Debug)]
pub struct EnumMember<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub name: Name<'a>,
    pub value: Option<&'a Expression<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Member<'a> {
    Field(&'a Field<'a>),
    Method(&'a Method<'a>),
    Constructor(&'a Constructor<'a>),
    /// `~Name() { .. }`, which is spelt like a constructor.
    Finalizer(&'a Constructor<'a>),
    Property(&'a Property<'a>),
    Event(&'a Event<'a>),
    Operator(&'a Operator<'a>),
    Type(&'a TypeDeclaration<'a>),
    /// Stands for the members that did not parse. Their names are among the unit's `lost_names`.
    Error,
}

/// `static int a, b = 2;`. A constant is a field with the `const` modifier.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    pub ty: Type<'a>,
    pub declarators: &'a [Declarator<'a>],
}

/// A method or a local function.
#[derive(Clone, Copy, Debug)]
pub struct Method<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    pub result: Type<'a>,
    /// The `IShape` of the explicit implementation `double IShape.Area()`.
    pub interface: Option<&'a Type<'a>>,
    pub name: Name<'a>,
    pub generics: Generics<'a>,
    pub parameters: &'a [Parameter<'a>],
    /// `None` where a `;` stands for the body.
    pub body: Option<Body<'a>>,
}

/// The checker confirms that `name` is the enclosing type's.
#[derive(Clone, Copy, Debug)]
pub struct Constructor<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    pub name: Name<'a>,
    pub parameters: &'a [Parameter<'a>],
    pub initializer: Option<ConstructorInitializer<'a>>,
    pub body: Option<Body<'a>>,
}

/// `: base(..)` or `: this(..)`
#[derive(Clone, Copy, Debug)]
pub struct ConstructorInitializer<'a> {
    pub calls_base: bool,
    pub arguments: &'a [Argument<'a>],
    pub span: Span,
}

/// A property or an indexer. `int X => 1;` is given as a getter with that body.
#[derive(Clone, Copy, Debug)]
pub struct Property<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    pub ty: Type<'a>,
    /// The interface of an explicit implementation.
    pub interface: Option<&'a Type<'a>>,
    /// `this`, for an indexer.
    pub name: Name<'a>,
    /// An indexer has at least one, and a property has none.
    pub parameters: &'a [Parameter<'a>],
    pub getter: Option<Accessor<'a>>,
    pub setter: Option<Accessor<'a>>,
    /// The `= 5` after an automatic property.
    pub initializer: Option<&'a Expression<'a>>,
}

/// `event Action Opened, Closed;` or `event Action Moved { add { .. } remove { .. } }`
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    /// Apart from the word `event`, the first form is written like a field.
    pub field: Field<'a>,
    /// The interface of an explicit implementation.
    pub interface: Option<&'a Type<'a>>,
    /// `add`, then `remove`.
    pub accessors: Option<[Accessor<'a>; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Accessor<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    /// `None` for `get;` and `set;`.
    pub body: Option<Body<'a>>,
    /// A setter that is written `init`.
    pub is_init: bool,
    /// The word, such as `get`.
    pub span: Span,
}

/// `public static Vector operator +(Vector a, Vector b)`
#[derive(Clone, Copy, Debug)]
pub struct Operator<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    pub result: Type<'a>,
    pub symbol: OperatorSymbol,
    /// The parser has checked that their number fits the symbol.
    pub parameters: &'a [Parameter<'a>],
    pub body: Option<Body<'a>>,
    /// `operator +`
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperatorSymbol {
    Unary(super::UnaryOperator),
    Binary(super::BinaryOperator),
    Step(super::Step),
    /// `operator true` or `operator false`
    Truth(bool),
    /// `implicit operator T` or `explicit operator T`
    Conversion {
        is_implicit: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    Block(Block<'a>),
    /// `=> expression`
    Expression(&'a Expression<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub attributes: &'a [Attribute<'a>],
    pub passing: Passing,
    /// Marked `this`: the receiver of an extension method.
    pub is_this: bool,
    pub is_params: bool,
    pub ty: Type<'a>,
    pub name: Name<'a>,
    pub default: Option<&'a Expression<'a>>,
}

/// How a parameter or an argument is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    Ref,
    Out,
    In,
}

//! What a piece of syntax stands for, before its context has said what is wanted of it.

use std::cell::RefCell;
use std::rc::Rc;

use super::locals::InnerScope;
use crate::check::declare::Container;
use crate::check::model::{Expression, FunctionId, Label, MethodRef, Mode, Parameter, PropertyId, Type};
use crate::syntax::{Span, tree as syntax};

/// `a.b` may be a value, a type, a namespace, or a property that is yet to be read or written.
#[derive(Clone)]
pub enum Meaning<'a> {
    Operand(Operand<'a>),
    Container(Container),
    Property(PropertyAccess),
}

#[derive(Clone)]
pub enum Operand<'a> {
    Typed(Expression),
    Untyped(Untyped<'a>, Span),
}

/// An expression that takes its type from what it is converted to.
#[derive(Clone)]
pub enum Untyped<'a> {
    Null,
    Default,
    Throw(Box<Expression>),
    Lambda(Rc<Lambda<'a>>),
    Methods(Box<MethodGroup<'a>>),
    /// `new(..)`
    New(&'a [syntax::Argument<'a>], Option<&'a syntax::Initializer<'a>>),
    /// A `?:` whose branches have no common type.
    Conditional(Box<(Expression, [Operand<'a>; 2])>),
    /// The same for a `switch` expression.
    Switch(Box<Arms<'a>>),
    /// A tuple with an element that has no type.
    Tuple(Vec<Operand<'a>>),
    /// `[a, .. b]`
    Collection(Vec<Item<'a>>),
    /// `out var x` or `out _`
    OutVariable(syntax::Name<'a>),
}

/// A `switch` expression whose patterns are bound, and whose values wait for their type.
#[derive(Clone)]
pub struct Arms<'a> {
    /// These put the tested value where `subject` finds it.
    pub effects: Vec<Expression>,
    pub subject: Expression,
    pub arms: Vec<Arm<'a>>,
}

#[derive(Clone)]
pub struct Arm<'a> {
    pub labels: Vec<Label>,
    /// The variables of its pattern, which a lambda or a `new(..)` as its value has yet to see.
    pub scope: InnerScope,
    pub value: Operand<'a>,
}

#[derive(Clone)]
pub enum Item<'a> {
    One(Operand<'a>),
    /// `.. source`, with the type of its elements.
    Spread(Expression, Type),
}

#[derive(Clone)]
pub struct Argument<'a> {
    pub name: Option<syntax::Name<'a>>,
    pub mode: Mode,
    pub value: Operand<'a>,
}

/// What stands before the dot of a member.
#[derive(Clone)]
pub enum Receiver {
    /// Nothing: the member belongs to `this`, or is static.
    Implicit,
    Type,
    Value(Expression),
    Base(Expression),
}

#[derive(Clone)]
pub struct PropertyAccess {
    pub receiver: Receiver,
    pub property: PropertyId,
    pub owner: Type,
    /// An indexer's arguments.
    pub arguments: Vec<Expression>,
    /// It is set in an object initialiser, which may use `init`.
    pub is_initialized: bool,
    /// For a receiver of a type parameter that is used twice, the copy to use if that is a reference.
    pub pinned_reference: Option<Box<Expression>>,
    pub span: Span,
}

impl PropertyAccess {
    pub fn new(receiver: Receiver, property: PropertyId, owner: Type, span: Span) -> Self {
        Self {
            receiver,
            property,
            owner,
            arguments: Vec::new(),
            is_initialized: false,
            pinned_reference: None,
            span,
        }
    }
}

/// Something that may be assigned.
#[derive(Clone)]
pub enum Target {
    Variable(Expression),
    Property(PropertyAccess, MethodRef),
}

/// The overloads that a name may mean.
#[derive(Clone)]
pub struct MethodGroup<'a> {
    pub name: syntax::Name<'a>,
    pub receiver: Receiver,
    /// Empty if only extension methods have the name.
    pub candidates: Vec<Candidate>,
    pub type_arguments: Vec<Type>,
    pub local_function: Option<FunctionId>,
}

/// A method, constructor, operator or indexer that a call might mean.
#[derive(Clone)]
pub struct Candidate {
    /// Its own type arguments are still missing. A local function has those of the functions around it.
    pub method: MethodRef,
    /// An indexer's are those of the property, whichever accessor `method` is.
    pub parameters: Rc<[Parameter]>,
}

pub struct Lambda<'a> {
    pub syntax: &'a syntax::Lambda<'a>,
    /// The types of the parameters, if the source gives them.
    pub written_types: Option<Vec<Type>>,
    /// The scope that it is written in. Once that has been left, its body cannot be tried.
    pub depth: usize,
    pub trials: RefCell<Vec<Rc<Trial<'a>>>>,
}

/// What became of a lambda's body with one list of parameter types.
pub struct Trial<'a> {
    pub parameters: Vec<Type>,
    /// What it was to return, or `None` if that was left open.
    pub result: Option<Type>,
    pub has_errors: bool,
    /// Whether some path runs off the end of the body.
    pub can_end: bool,
    pub returns: Vec<Operand<'a>>,
}

impl Operand<'_> {
    pub fn ty(&self) -> Option<Type> {
        if let Self::Typed(value) = self { Some(value.ty) } else { None }
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Typed(value) => value.span,
            Self::Untyped(_, span) => *span,
        }
    }

    pub fn is_error(&self) -> bool {
        self.ty() == Some(Type::ERROR)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Untyped(Untyped::Null, _))
    }

    pub fn is_lambda(&self) -> bool {
        matches!(self, Self::Untyped(Untyped::Lambda(_), _))
    }
}

impl Untyped<'_> {
    /// How messages speak of it.
    pub fn description(&self) -> String {
        match self {
            Self::Null => "`null`".to_owned(),
            Self::Default => "`default`".to_owned(),
            Self::Throw(_) => "a `throw`".to_owned(),
            Self::Lambda(_) => "a lambda".to_owned(),
            Self::Methods(group) => format!("the method `{}`", group.name.text),
            Self::New(..) => "`new()`".to_owned(),
            Self::Conditional(_) => "a `?:` whose branches differ in type".to_owned(),
            Self::Switch(_) => "a `switch` whose arms differ in type".to_owned(),
            Self::Tuple(_) => "a tuple with an element of no type".to_owned(),
            Self::Collection(_) => "`[..]`".to_owned(),
            Self::OutVariable(name) => format!("`var {}`", name.text),
        }
    }
}

impl Receiver {
    pub fn value(&self) -> Option<&Expression> {
        if let Self::Value(value) | Self::Base(value) = self { Some(value) } else { None }
    }

    pub fn into_value(self) -> Option<Expression> {
        if let Self::Value(value) | Self::Base(value) = self { Some(value) } else { None }
    }
}

impl From<Expression> for Operand<'_> {
    fn from(value: Expression) -> Self {
        Self::Typed(value)
    }
}

impl From<Expression> for Meaning<'_> {
    fn from(value: Expression) -> Self {
        Self::Operand(value.into())
    }
}

impl<'a> From<Operand<'a>> for Argument<'a> {
    fn from(value: Operand<'a>) -> Self {
        Self { name: None, mode: Mode::Value, value }
    }
}

impl From<Expression> for Argument<'_> {
    fn from(value: Expression) -> Self {
        Operand::from(value).into()
    }
}

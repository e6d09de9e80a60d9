//! Expressions.

use super::{Arm, Body, Name, Passing, Pattern, PredefinedType, Span, Type};

#[derive(Clone, Copy, Debug)]
pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind<'a> {
    Literal(Literal<'a>),
    /// `$"x is {x,8:F2}"`
    Interpolated(&'a [InterpolatedPart<'a>]),
    /// `x` or `Make<int>`. The discard `_` and `nameof` are names too, unless something declares them.
    Name {
        name: Name<'a>,
        type_arguments: &'a [Type<'a>],
    },
    /// The `int` of `int.MaxValue`.
    PredefinedType(PredefinedType),
    This,
    Base,
    /// `(x)`. The `!` of `x!` means nothing at run time, and leaves no node.
    Parenthesized(&'a Expression<'a>),
    /// `target.name` or `target.name<int>`
    Member {
        target: &'a Expression<'a>,
        name: Name<'a>,
        type_arguments: &'a [Type<'a>],
    },
    Call {
        callee: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
    },
    Index {
        target: &'a Expression<'a>,
        arguments: &'a [Argument<'a>],
    },
    /// `target?.b.c()` or `target?[i]`. `access` is all that a null skips, here `.b.c()`, applied to a
    /// [`ExpressionKind::ConditionalReceiver`].
    ConditionalAccess {
        target: &'a Expression<'a>,
        access: &'a Expression<'a>,
    },
    /// The value, known not to be null, of the target of the nearest enclosing conditional access.
    ConditionalReceiver,
    /// `new T(arguments) { initializer }`. The type is `None` in `new(..)`.
    New {
        ty: Option<&'a Type<'a>>,
        arguments: &'a [Argument<'a>],
        initializer: Option<&'a Initializer<'a>>,
    },
    /// `new { X = 1, point.Y }`
    NewAnonymous(&'a [Argument<'a>]),
    /// `new T[length]`, `new T[] { .. }` or both.
    NewArray {
        shape: &'a ArrayShape<'a>,
        items: Option<&'a [&'a Expression<'a>]>,
    },
    /// The `{ 1, 2 }` of `int[] a = { 1, 2 };`, or one row among the items of a rectangular array.
    ArrayItems(&'a [&'a Expression<'a>]),
    /// `[1, .. rest]`. A spread is read as a range that has no start.
    Collection(&'a [Argument<'a>]),
    /// `(1, Name: "a")`. On the left of an `=`, its elements may be declarations.
    Tuple(&'a [Argument<'a>]),
    /// `target with { X = 1 }`
    With {
        target: &'a Expression<'a>,
        initializer: &'a Initializer<'a>,
    },
    /// `value switch { .. }`
    Switch {
        value: &'a Expression<'a>,
        arms: &'a [Arm<'a>],
    },
    /// `^1`
    FromEnd(&'a Expression<'a>),
    /// `start..end`
    Range {
        start: Option<&'a Expression<'a>>,
        end: Option<&'a Expression<'a>>,
    },
    TypeOf(&'a Type<'a>),
    SizeOf(&'a Type<'a>),
    /// `default(T)` or `default`
    Default(Option<&'a Type<'a>>),
    /// `checked(x)` or `unchecked(x)`
    Checked {
        is_checked: bool,
        operand: &'a Expression<'a>,
    },
    /// `-2147483648` is a negation too: the checker knows that it is an `int`.
    Unary {
        operator: UnaryOperator,
        operand: &'a Expression<'a>,
    },
    /// `++x`, `x--`
    Step {
        step: Step,
        is_prefix: bool,
        target: &'a Expression<'a>,
    },
    Cast {
        ty: &'a Type<'a>,
        operand: &'a Expression<'a>,
    },
    Binary {
        operator: BinaryOperator,
        left: &'a Expression<'a>,
        right: &'a Expression<'a>,
    },
    /// `target = value`, or with an operator `target += value` and `target ??= value`.
    Assign {
        operator: Option<BinaryOperator>,
        target: &'a Expression<'a>,
        value: &'a Expression<'a>,
    },
    Conditional {
        condition: &'a Expression<'a>,
        then: &'a Expression<'a>,
        otherwise: &'a Expression<'a>,
    },
    /// `operand is pattern`
    Is {
        operand: &'a Expression<'a>,
        pattern: &'a Pattern<'a>,
    },
    As {
        operand: &'a Expression<'a>,
        ty: &'a Type<'a>,
    },
    Lambda(&'a Lambda<'a>),
    Throw(&'a Expression<'a>),
    /// The `var x` of `out var x`, of a `foreach` or of `(var x, var y) = point`. The name may be `_`.
    Declaration {
        ty: &'a Type<'a>,
        name: Name<'a>,
    },
    Error,
}

impl<'a> Expression<'a> {
    /// The `c` of `c`, `a.b.c` or `a?.c`, which gives its name to an element of a tuple or of an anonymous type.
    pub fn last_name(&self) -> Option<Name<'a>> {
        match self.kind {
            ExpressionKind::Name { name, .. } | ExpressionKind::Member { name, .. } => Some(name),
            ExpressionKind::ConditionalAccess { access, .. } => access.last_name(),
            _ => None,
        }
    }
}

/// What stands between `new` and the items of an array.
#[derive(Clone, Copy, Debug)]
pub enum ArrayShape<'a> {
    /// `new int[3, 4]`. In `new int[3][]` the element is `int[]`.
    Sized { element: &'a Type<'a>, lengths: &'a [Argument<'a>] },
    /// `new int[,]`, with the type of the whole array.
    Typed(&'a Type<'a>),
    /// `new[]` or `new[,]`
    Inferred { rank: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal<'a> {
    Null,
    Bool(bool),
    /// The flags are the suffixes `u` and `l`. The type is the first that they allow and the value fits.
    Integer {
        value: u64,
        is_unsigned: bool,
        is_long: bool,
    },
    Float(f32),
    Double(f64),
    /// One UTF-16 code unit.
    Char(u16),
    /// UTF-16 code units, which need not be well formed: `"\ud800"` is a string.
    String(&'a [u16]),
}

#[derive(Clone, Copy, Debug)]
pub enum InterpolatedPart<'a> {
    Text(&'a [u16]),
    /// `{value,alignment:format}`
    Hole {
        value: &'a Expression<'a>,
        alignment: Option<&'a Expression<'a>>,
        format: Option<&'a [u16]>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    /// The `count` of `count: 3`.
    pub name: Option<Name<'a>>,
    pub passing: Passing,
    pub value: &'a Expression<'a>,
}

impl<'a> Argument<'a> {
    pub fn plain(value: &'a Expression<'a>) -> Self {
        Self { name: None, passing: Passing::Value, value }
    }
}

/// The braces after `new T(..)`. Empty braces are given as `Object`.
#[derive(Clone, Copy, Debug)]
pub enum Initializer<'a> {
    /// `{ X = 1, [key] = 2 }`
    Object(&'a [MemberInitializer<'a>]),
    /// `{ 1, { key, value } }`
    Collection(&'a [ElementInitializer<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct MemberInitializer<'a> {
    pub target: InitializerTarget<'a>,
    pub value: InitializerValue<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum InitializerTarget<'a> {
    Member(Name<'a>),
    Index(&'a [Argument<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub enum InitializerValue<'a> {
    Expression(&'a Expression<'a>),
    /// `Items = { 1, 2 }` fills the object that the member already holds.
    Nested(Initializer<'a>),
}

/// The arguments of one call to `Add`.
#[derive(Clone, Copy, Debug)]
pub struct ElementInitializer<'a> {
    pub arguments: &'a [Argument<'a>],
    pub span: Span,
}

/// `x => ..`, `(int x, int y) => { .. }` or `delegate (int x) { .. }`
#[derive(Clone, Copy, Debug)]
pub struct Lambda<'a> {
    /// `None` for `delegate { .. }`, which fits any list of parameters.
    pub parameters: Option<&'a [LambdaParameter<'a>]>,
    pub body: Body<'a>,
    /// Marked `static`, so it may capture nothing.
    pub is_static: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LambdaParameter<'a> {
    pub passing: Passing,
    /// Either every parameter of a lambda has a type, or none has.
    pub ty: Option<&'a Type<'a>>,
    pub name: Name<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOperator {
    Plus,
    Negate,
    Not,
    Complement,
}

impl UnaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Increment,
    Decrement,
}

impl Step {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Increment => "++",
            Self::Decrement => "--",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `&&`
    And,
    /// `||`
    Or,
    /// `??`
    Coalesce,
}

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::UnsignedShiftRight => ">>>",
            Self::BitAnd => "&",
            Self::BitOr => "|",
            Self::BitXor => "^",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::And => "&&",
            Self::Or => "||",
            Self::Coalesce => "??",
        }
    }
}

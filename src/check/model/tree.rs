//! The typed tree: a method's body with every name resolved and every conversion written out.
//!
//! It is much smaller than the language. Properties, indexers, operators and extension methods are calls;
//! `foreach`, `lock`, `using`, `??`, `?.`, `++`, patterns, tuples and initialisers are spelt out with temporaries.
//! Operands are evaluated in the order of their fields here, each to a value before the next one starts.
//! Types may mention the type parameters of the method and of its type.

use cranelift_entity::PrimaryMap;

use super::{
    Constant, FieldRef, FunctionId, LabelId, LocalId, MethodId, MethodRef, Mode, Name, Type, TypeList,
};
use crate::syntax::Span;

/// A method's code, with that of all the lambdas and local functions inside it.
/// A constructor's starts with its field initialisers and its call of another constructor.
#[derive(Debug, Default)]
pub struct Body {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub locals: PrimaryMap<LocalId, Local>,
    pub labels: PrimaryMap<LabelId, Name>,
    /// In an instance method, a hidden parameter of the root function. In a struct its mode is `Ref`.
    pub this: Option<LocalId>,
}

#[derive(Debug)]
pub struct Function {
    /// The function that this one is written in; `None` for the root.
    pub parent: Option<FunctionId>,
    /// The method or the local function; `None` for a lambda, or for the filter of a `catch`.
    pub symbol: Option<MethodId>,
    pub parameters: Vec<LocalId>,
    pub result: Type,
    pub block: Block,
    /// The name, or the whole of a lambda.
    pub span: Span,
    /// The locals of functions around it that it needs: those that it uses, and those needed by the
    /// functions that it calls or makes delegates of. Sorted. Never a `ref`, nor a temporary.
    pub captures: Vec<LocalId>,
    /// Whether a delegate is made of it. If not, it is only ever called directly.
    pub is_delegate: bool,
    /// What its `yield`s give, until `check::iterators` has rewritten it.
    pub yields: Option<Type>,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub ty: Type,
    pub kind: LocalKind,
    /// Other than `Value`, the local is a parameter that stands for a variable elsewhere.
    pub mode: Mode,
    /// The function that declares it.
    pub function: FunctionId,
    /// Whether another function uses it.
    pub is_captured: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    This,
    Parameter,
    /// Listed in the `locals` of one block or loop.
    Variable,
    /// A `foreach` variable: a `Variable` that the program may not assign.
    Iteration,
    /// The same, for a `using` variable.
    Resource,
    /// Made by the checker. It is in no block's `locals`, and is always assigned before it is read.
    Temporary,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The variables that come into being, unassigned, each time that the block is entered.
    pub locals: Vec<LocalId>,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Block(Block),
    /// Evaluates and discards. A declaration with an initialiser is an `Assign`, and `throw` a `Throw`.
    Expression(Expression),
    If {
        condition: Expression,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Loop(Box<Loop>),
    /// Apart from `Default`, the labels are either all `Constant` (the value is then of an integer type,
    /// `char` or an enum) or all `Test`.
    Switch {
        value: Expression,
        sections: Vec<Section>,
    },
    /// Leaves the innermost loop or switch.
    Break,
    Continue,
    Return(Option<Expression>),
    Label(LabelId),
    /// Runs the cleanups of the `Finally` statements that it leaves. In an iterator it may also enter a block, a
    /// loop or the body of a `Finally`.
    Goto(LabelId),
    /// An exception in `body` goes to the first of `catches` that takes it.
    Try {
        body: Box<Statement>,
        catches: Vec<Catch>,
    },
    /// Throws the [`exception`](Catch::exception) of the `Catch` around it again, and keeps its stack trace.
    Rethrow(LocalId),
    /// Runs `cleanup` on every way out of `body`. No jump leaves `cleanup`.
    Finally {
        body: Box<Statement>,
        cleanup: Box<Statement>,
        /// The source says `finally` or `using`, where a `foreach` or a `lock` only implies it.
        is_written: bool,
    },
    /// `yield return`. It is rewritten before lowering.
    Yield(Expression),
}

#[derive(Clone, Debug)]
pub struct Catch {
    pub ty: Type,
    /// A temporary, which holds the exception when `body` starts.
    pub exception: LocalId,
    /// Takes the exception, and ends by returning a `bool`. It is a function since it runs before the stack is
    /// unwound. The variables that it declares belong to a block around the `Try`.
    pub filter: Option<FunctionId>,
    pub body: Statement,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// The variables that the condition and the step declare. They are new in each turn.
    pub locals: Vec<LocalId>,
    /// False for `do`, whose first turn skips the condition.
    pub tests_first: bool,
    /// The constant `true` if the source has none.
    pub condition: Expression,
    pub body: Statement,
    /// Where `continue` goes, before the condition.
    pub step: Vec<Expression>,
}

/// Control never reaches the end of a section. Its variables belong to a block around the switch.
#[derive(Clone, Debug)]
pub struct Section {
    pub labels: Vec<Label>,
    pub statements: Vec<Statement>,
    /// The section's last label.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Label {
    Constant(i128),
    /// A condition on a temporary that holds the switch's value. Tests are tried in source order.
    Test(Expression),
    Default,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub ty: Type,
    pub span: Span,
}

/// A *place* is a `Local`, an `Element`, an `Environment`, or a `Field` that is static, of a reference, or of a place.
#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Constant(Constant),
    /// All zeros, of a struct or a type parameter.
    Default,
    Local(LocalId),
    /// The closure object that holds this captured variable, and the others of its scope. An iterator keeps it
    /// from one `MoveNext` to the next.
    Environment(LocalId),
    /// The receiver is `None` for a static field. It may be a struct that is not a place.
    Field {
        receiver: Option<Box<Expression>>,
        field: FieldRef,
    },
    /// The index is an `int`, `uint`, `long` or `ulong`.
    Element {
        array: Box<Expression>,
        index: Box<Expression>,
    },
    /// An array's length.
    Length(Box<Expression>),
    /// A reference to a place, which has the place's type. It occurs only as an argument or a receiver.
    Reference {
        place: Box<Expression>,
        mode: Mode,
    },
    /// Evaluates the parts of the place, then the value, and stores it. The value is also the result.
    Assign {
        place: Box<Expression>,
        value: Box<Expression>,
    },
    /// There is one argument for each parameter. That for an `in` parameter is a `Reference` or a value.
    Call {
        callee: Box<Callee>,
        arguments: Vec<Expression>,
    },
    /// Runs the constructor on a new, zeroed object or struct.
    New {
        constructor: MethodRef,
        arguments: Vec<Expression>,
    },
    /// A new, zeroed object of a class that the checker has made up, and which has no constructor.
    Allocate,
    /// A zeroed array. The length is an `int`, `uint`, `long` or `ulong`.
    NewArray(Box<Expression>),
    /// A new array of these elements.
    ArrayOf(Vec<Expression>),
    /// A new delegate. A `Method`'s receiver is a reference here, already boxed if need be. A static
    /// method has a receiver only if it is an extension method, which takes it as its first argument.
    NewDelegate {
        callee: Box<Callee>,
        /// Whether one that has no target may be made just once. Only `new D(Method)` forbids that.
        may_reuse: bool,
    },
    /// The operand has the type of the result: `bool`, or `int` or wider.
    Unary {
        operator: UnaryOperator,
        operand: Box<Expression>,
    },
    /// Both operands have one type, `bool` or `int` or wider; but a shift's count is an `int`, not yet
    /// masked. `Equal` and `NotEqual` also take two `string`s (compared by content), two `Delegate`s
    /// (by method and target) or two `object`s (by identity).
    Binary {
        operator: BinaryOperator,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    /// `&&` and `||`.
    Logical {
        is_and: bool,
        left: Box<Expression>,
        right: Box<Expression>,
    },
    /// The type may be `void`; the branches' values are then discarded.
    Conditional {
        condition: Box<Expression>,
        then: Box<Expression>,
        otherwise: Box<Expression>,
    },
    Convert {
        conversion: Conversion,
        operand: Box<Expression>,
    },
    /// The operand is of any type. The only value that can be null is a `T?`.
    IsNull(Box<Expression>),
    /// Whether the operand, of any type, is a non-null `target`. If so, `binding` is assigned it as one.
    Is {
        operand: Box<Expression>,
        target: Type,
        binding: Option<LocalId>,
    },
    /// `+` on strings. Its parts are all plain.
    Concatenate(Vec<TextPart>),
    /// `$".."`.
    Interpolate(Vec<TextPart>),
    /// Evaluates and discards the effects, then gives the value. It is never a place.
    Sequence {
        effects: Vec<Expression>,
        value: Box<Expression>,
    },
    /// A loop or a switch among the effects of a `Sequence`. It declares no variable, and no jump leaves it.
    Statement(Box<Statement>),
    /// Throws an `Exception`, so it gives no value, whatever its type.
    Throw(Box<Expression>),
    /// Stands in after a mistake. A program that has one is never lowered.
    Error,
}

#[derive(Clone, Debug)]
pub enum Callee {
    /// A receiver that is, or may be, a struct is a `Reference` if the method may work on it where it is, and
    /// otherwise a value, of which the method gets a copy. It is not boxed, even when `method` belongs to
    /// `object` or an interface. If `is_virtual`, `method` is a [slot](super::Method::slot), and
    /// [`resolve_virtual`](super::Symbols::resolve_virtual) gives the method that runs.
    Method { receiver: Option<Expression>, method: MethodRef, is_virtual: bool },
    /// A local function, or in `NewDelegate` also a lambda. `type_arguments` is empty unless the function is
    /// generic itself; then it is the whole [`of_method`](super::Substitution::of_method) for its code.
    Function { function: FunctionId, type_arguments: TypeList },
    /// The `Invoke` of a delegate.
    Delegate(Expression),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Between any two of the number types, `char` and enums. Integers wrap.
    Numeric,
    /// To a supertype. It boxes if, with type arguments in place, it goes from a value to a reference.
    /// A `T?` gives null or the box of a `T`, and `Down` takes either back.
    Up,
    /// From a reference to any type, checked. It unboxes if the target is a value.
    Down,
    /// From a reference to a reference; null where `Down` would fail.
    As,
}

#[derive(Clone, Debug)]
pub struct TextPart {
    /// Of any type, not boxed. Null gives no text.
    pub value: Expression,
    /// Pads to this width: on the left if positive, on the right if negative.
    pub alignment: i32,
    pub format: Option<Name>,
}

impl TextPart {
    /// .NET's `string.Concat` takes up to this many strings one by one.
    pub const MOST_WITHOUT_ARRAY: usize = 4;

    pub fn is_plain(&self) -> bool {
        self.alignment == 0 && self.format.is_none()
    }

    pub fn is_plain_string(&self) -> bool {
        self.is_plain() && self.value.ty == Type::STRING
    }

    /// C# compiles an interpolation of such parts as it does `+`.
    pub fn are_few_strings(parts: &[TextPart]) -> bool {
        parts.len() <= Self::MOST_WITHOUT_ARRAY && parts.iter().all(TextPart::is_plain_string)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Keeps the sign of a signed operand.
    ShiftRight,
    ShiftRightUnsigned,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

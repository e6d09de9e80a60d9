//! Statements.

use super::{Expression, Method, Name, Span, Type};

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    /// A lone `;`.
    Empty,
    Block(Block<'a>),
    /// The checker confirms that the expression is one that may stand alone.
    Expression(&'a Expression<'a>),
    Locals(&'a Locals<'a>),
    LocalFunction(&'a Method<'a>),
    If {
        condition: &'a Expression<'a>,
        then: &'a Statement<'a>,
        otherwise: Option<&'a Statement<'a>>,
    },
    While {
        condition: &'a Expression<'a>,
        body: &'a Statement<'a>,
    },
    DoWhile {
        body: &'a Statement<'a>,
        condition: &'a Expression<'a>,
    },
    For(&'a For<'a>),
    Foreach(&'a Foreach<'a>),
    Switch {
        value: &'a Expression<'a>,
        sections: &'a [SwitchSection<'a>],
    },
    Break,
    Continue,
    Return(Option<&'a Expression<'a>>),
    Throw(&'a Expression<'a>),
    Lock {
        object: &'a Expression<'a>,
        body: &'a Statement<'a>,
    },
    Unchecked(Block<'a>),
    /// A statement that did not parse. It may have declared, assigned or returned anything.
    Error,
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub statements: &'a [Statement<'a>],
    /// From brace to brace.
    pub span: Span,
}

/// `int a = 1, b;`
#[derive(Clone, Copy, Debug)]
pub struct Locals<'a> {
    pub is_const: bool,
    pub ty: Type<'a>,
    pub declarators: &'a [Declarator<'a>],
}

/// One variable of a declaration of locals or fields.
#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    pub name: Name<'a>,
    pub initializer: Option<&'a Expression<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    /// One declaration of locals, or any number of expression statements.
    pub initializers: &'a [Statement<'a>],
    pub condition: Option<&'a Expression<'a>>,
    pub steps: &'a [&'a Expression<'a>],
    pub body: &'a Statement<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Foreach<'a> {
    pub ty: Type<'a>,
    pub name: Name<'a>,
    pub collection: &'a Expression<'a>,
    pub body: &'a Statement<'a>,
}

/// One or more labels, and the statements under them.
#[derive(Clone, Copy, Debug)]
pub struct SwitchSection<'a> {
    pub labels: &'a [SwitchLabel<'a>],
    pub statements: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct SwitchLabel<'a> {
    pub kind: SwitchLabelKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum SwitchLabelKind<'a> {
    /// `case 1:`, `case null:`. In `case Circle:` the name turns out to be a type.
    Constant(&'a Expression<'a>),
    /// `case Circle c:`. The name may be `_`.
    Type {
        ty: &'a Type<'a>,
        name: Name<'a>,
    },
    Default,
}

//! Statements.

use super::{Case, Expression, Method, Name, Span, Type};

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
    /// `name:`, which the parser takes for a statement of its own.
    Label(Name<'a>),
    Goto(Name<'a>),
    /// `goto case value;`, or without a value `goto default;`
    GotoCase(Option<&'a Expression<'a>>),
    /// `yield return value;`, or without a value `yield break;`
    Yield(Option<&'a Expression<'a>>),
    Throw(&'a Expression<'a>),
    /// `throw;`
    Rethrow,
    Try(&'a Try<'a>),
    /// `using (resource) body`. The resource is a declaration of locals, or an expression statement.
    Using {
        resource: &'a Statement<'a>,
        body: &'a Statement<'a>,
    },
    Lock {
        object: &'a Expression<'a>,
        body: &'a Statement<'a>,
    },
    /// `checked { .. }` or `unchecked { .. }`
    Checked {
        is_checked: bool,
        statements: &'a [Statement<'a>],
    },
    /// A statement that did not parse. It may have declared, assigned or returned anything.
    Error,
}

impl<'a> Statement<'a> {
    /// Whether this statement or one inside it passes a test. Lambdas and local functions are not inside it.
    pub fn any(&self, test: &impl Fn(&StatementKind<'a>) -> bool) -> bool {
        use StatementKind::*;
        let any_of = |statements: &[Statement<'a>]| statements.iter().any(|inner| inner.any(test));
        test(&self.kind)
            || match self.kind {
                Block(self::Block { statements, .. }) | Checked { statements, .. } => any_of(statements),
                If { then, otherwise, .. } => {
                    then.any(test) || otherwise.is_some_and(|inner| inner.any(test))
                }
                While { body, .. } | DoWhile { body, .. } | Lock { body, .. } | Using { body, .. } => {
                    body.any(test)
                }
                For(&self::For { body, .. }) | Foreach(&self::Foreach { body, .. }) => body.any(test),
                Switch { sections, .. } => sections.iter().any(|section| any_of(section.statements)),
                Try(guarded) => {
                    let handlers = guarded.catches.iter().map(|catch| catch.block);
                    let mut blocks = handlers.chain([guarded.block]).chain(guarded.finally);
                    blocks.any(|block| any_of(block.statements))
                }
                Empty | Expression(_) | Locals(_) | LocalFunction(_) | Break | Continue | Return(_) => false,
                Label(_) | Goto(_) | GotoCase(_) | Yield(_) | Throw(_) | Rethrow | Error => false,
            }
    }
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
    pub kind: LocalsKind,
    pub ty: Type<'a>,
    pub declarators: &'a [Declarator<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalsKind {
    Variables,
    Constants,
    /// Declared with `using`, so each is disposed of when its scope ends.
    Resources,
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
    /// A declaration, or a tuple of them.
    pub variable: &'a Expression<'a>,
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
    /// `None` for `default`.
    pub case: Option<Case<'a>>,
    pub span: Span,
}

/// It has at least one `catch`, or a `finally`.
#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub block: Block<'a>,
    pub catches: &'a [Catch<'a>],
    pub finally: Option<Block<'a>>,
}

/// `catch (T name) when (filter) { .. }`
#[derive(Clone, Copy, Debug)]
pub struct Catch<'a> {
    pub ty: Option<&'a Type<'a>>,
    pub name: Option<Name<'a>>,
    pub filter: Option<&'a Expression<'a>>,
    pub block: Block<'a>,
    /// The word `catch`.
    pub span: Span,
}

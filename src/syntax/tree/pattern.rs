//! Patterns: what follows `is` and `case`, and what starts an arm of a `switch` expression.

use super::{BinaryOperator, Expression, Name, Span, Type};

#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub kind: PatternKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum PatternKind<'a> {
    /// `1` or `null`. A path such as `Shape.Circle` may turn out to be a type, and `_` matches everything.
    Constant(&'a Expression<'a>),
    /// `T`, `T name` or `var name`
    Type {
        ty: &'a Type<'a>,
        name: Option<Name<'a>>,
    },
    /// `> 0`
    Relational {
        operator: BinaryOperator,
        bound: &'a Expression<'a>,
    },
    Not(&'a Pattern<'a>),
    /// `a and b`, or `a or b`
    Logical {
        is_and: bool,
        left: &'a Pattern<'a>,
        right: &'a Pattern<'a>,
    },
    Recursive(&'a RecursivePattern<'a>),
    Error,
}

/// `Point(0, var y) { Name: "origin" } p`. It has at least one pair of brackets, and any other part may be missing.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecursivePattern<'a> {
    pub ty: Option<&'a Type<'a>>,
    pub positions: Option<&'a [Subpattern<'a>]>,
    pub properties: &'a [Subpattern<'a>],
    pub name: Option<Name<'a>>,
}

/// `Name: pattern`, `Owner.Name: pattern`, or between parentheses just a pattern.
#[derive(Clone, Copy, Debug)]
pub struct Subpattern<'a> {
    /// Empty if there is no name.
    pub path: &'a [Name<'a>],
    pub pattern: &'a Pattern<'a>,
}

/// `pattern when guard`
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub pattern: &'a Pattern<'a>,
    pub guard: Option<&'a Expression<'a>>,
}

/// `case => value`, in a `switch` expression.
#[derive(Clone, Copy, Debug)]
pub struct Arm<'a> {
    pub case: Case<'a>,
    pub value: &'a Expression<'a>,
}

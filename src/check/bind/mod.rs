//! Turns the syntax of a method into its typed tree.
//!
//! Types flow upwards, from operands to results. The few expressions that take their type from their
//! context, such as `null` and lambdas, wait as an [`Operand`](operand::Operand) until `conversions` gives
//! them one. Every call, whatever it looks like, goes through `overloads`.
//!
//! The files here bind the core of the language. Each file of `conveniences` rewrites one more feature into that
//! core, and can be skipped.
//!
//! A mistake is reported once and becomes an expression of [`Type::ERROR`], about which nothing more is said.

mod arguments;
mod arrays;
mod assignments;
mod betterness;
mod calls;
mod captures;
mod casts;
mod constants;
mod conveniences;
mod conversions;
mod creation;
mod delegates;
mod exceptions;
mod expressions;
mod folding;
mod frame;
mod functions;
mod inference;
mod jumps;
mod lambdas;
mod library_calls;
mod locals;
mod logic;
mod loops;
mod members;
mod names;
mod namesakes;
mod nulls;
mod operand;
mod operators;
mod overloads;
mod places;
mod relations;
mod statements;
mod switches;
mod text;

use super::build;
use super::declare::{Declarations, Scope};
use super::model::{Body, Expression, KnownType, MethodId, Symbols, Type};
use crate::syntax::{Diagnostic, Span, not_in_mini};
pub use constants::Constants;
use frame::Frame;
use locals::LocalNames;

/// Checks a method's default values and its code. `None` if it has no code.
pub fn method(program: &mut Declarations, constants: &mut Constants, method: MethodId) -> Option<Body> {
    constants.check_defaults(program, method);
    let (scope, code) = program.code(method)?;
    let mut binder = Binder::new(program, constants, scope);
    binder.method(method, code);
    captures::find(&mut binder.body);
    binder.check_static_functions();
    Some(binder.body)
}

struct Binder<'a, 'b> {
    program: &'b mut Declarations<'a>,
    constants: &'b mut Constants,
    scope: Scope,
    body: Body,
    names: LocalNames,
    /// The function that is being bound, after those around it.
    frames: Vec<Frame<'a>>,
    /// False in static code, and before a constructor has called its base's.
    has_this: bool,
    /// Inside `checked` or `unchecked`. Outside both, only constants are checked for overflow.
    is_checked: Option<bool>,
    /// `nameof` evaluates nothing, so it may name an instance member without an instance.
    is_in_nameof: bool,
    /// In the default value of a parameter.
    is_in_default: bool,
    /// In the value of an enum's member, the other members count as integers.
    is_in_enum: bool,
    /// What the `.b` of `a?.b` is about to be applied to.
    conditional_receiver: Option<Expression>,
    /// While a lambda is on trial, how many more trials of the lambdas inside it are allowed.
    trials_left: Option<u32>,
    /// The trials have run out, and that has been reported, so no more lambdas are bound.
    is_too_complex: bool,
}

impl<'a, 'b> Binder<'a, 'b> {
    fn new(program: &'b mut Declarations<'a>, constants: &'b mut Constants, scope: Scope) -> Self {
        Self {
            program,
            constants,
            scope,
            body: Body::default(),
            names: LocalNames::default(),
            frames: Vec::new(),
            has_this: false,
            is_checked: None,
            is_in_nameof: false,
            is_in_default: false,
            is_in_enum: false,
            conditional_receiver: None,
            trials_left: None,
            is_too_complex: false,
        }
    }

    fn symbols(&self) -> &Symbols {
        &self.program.symbols
    }

    /// A type as messages have it.
    fn quoted(&self, ty: Type) -> String {
        format!("`{}`", self.symbols().display(ty))
    }

    fn known_type(&mut self, known: KnownType) -> Type {
        self.program.known_type(known).expect("the library declares what the language relies on")
    }

    /// Records a mistake, and gives the expression that stands in for it.
    fn report(&mut self, diagnostic: Diagnostic) -> Expression {
        let span = diagnostic.span;
        self.program.diagnostics.push(diagnostic);
        build::error(span)
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Expression {
        self.report(Diagnostic::error(span, message))
    }

    fn error_with_hint(&mut self, span: Span, message: impl Into<String>, hint: &str) -> Expression {
        self.report(Diagnostic::error(span, message).with_hint(hint))
    }

    fn refuse(&mut self, span: Span, feature: &str, way_round: &str) -> Expression {
        self.report(not_in_mini(span, feature, way_round))
    }
}

//! A pattern becomes a condition, which assigns the pattern's variables on its way.
//!
//! `shape is Circle { Radius: > 1 } c` becomes `shape is Circle t && t.Radius > 1 && (c = t, true)`.

use crate::check::bind::Binder;
use crate::check::bind::operand::{Meaning, Operand, Untyped};
use crate::check::build;
use crate::check::declare::Container;
use crate::check::model::{BinaryOperator as Core, Constant, Expression, Type};
use crate::syntax::Span;
use crate::syntax::tree::{self as syntax, BinaryOperator, ExpressionKind as Written, Pattern, PatternKind};

pub struct Matched {
    pub test: Expression,
    /// The input, with the type that it is known to have if the test passes. The right side of an `and` sees this.
    narrowed: Expression,
}

impl<'a> Binder<'a, '_> {
    /// `operand is pattern`
    pub fn matches(&mut self, operand: &'a syntax::Expression<'a>, pattern: &'a Pattern<'a>) -> Expression {
        let value = match self.operand(operand) {
            null if null.is_null() => self.convert(null, Type::OBJECT),
            operand => self.value_of(operand),
        };
        // A lone type is no pattern to C#, but the older test of type, which may be one that always fails.
        let lone_type = match pattern.kind {
            PatternKind::Type { ty, name: None } => Some(self.resolve(ty)),
            PatternKind::Constant(written) if !self.is_discard_pattern(pattern) => self.named_type(written),
            _ => None,
        };
        match lone_type {
            Some(ty) => value.type_test(ty, None),
            None => {
                let mut effects = Vec::new();
                let input = self.remember(value, &mut effects);
                self.sharing_reads(&mut effects, |binder| binder.pattern(&input, pattern).test).after(effects)
            }
        }
    }

    pub fn pattern(&mut self, input: &Expression, written: &'a Pattern<'a>) -> Matched {
        let span = written.span;
        let unchanged = |test| Matched { test, narrowed: input.clone() };
        match written.kind {
            _ if self.is_discard_pattern(written) => unchanged(build::boolean(true, span)),
            PatternKind::Constant(constant) => match self.constant_or_type(constant) {
                Meaning::Container(Container::Type(ty)) => self.type_pattern(input, ty, None),
                meaning => {
                    let operand = self.operand_of(meaning, span);
                    let constant = self.pattern_constant(input.ty, operand);
                    self.compare_with(input, BinaryOperator::Equal, constant)
                }
            },
            PatternKind::Relational { operator, bound } => {
                let operand = self.operand(bound);
                let bound = self.pattern_constant(input.ty, operand);
                self.compare_with(input, operator, bound)
            }
            PatternKind::Type { ty, name } => match self.declared_type(ty) {
                Some(ty) => self.type_pattern(input, ty, name),
                None => unchanged(self.bind_variable(input, name)),
            },
            PatternKind::Not(inner) => unchanged(self.pattern(input, inner).test.negated_if(true)),
            PatternKind::Logical { is_and: true, left, right } => {
                let left = self.pattern(input, left);
                let right = self.pattern(&left.narrowed, right);
                Matched { test: build::both(left.test, right.test), ..right }
            }
            PatternKind::Logical { is_and: false, left, right } => {
                self.refuse_variables([left, right]);
                let [left, right] = [left, right].map(|side| self.pattern(input, side).test);
                unchanged(build::logical(false, left, right, span))
            }
            PatternKind::Recursive(recursive) => self.recursive_pattern(input, recursive, written),
            PatternKind::Error => unchanged(build::error(span)),
        }
    }

    /// A variable on one side of an `or` would have no value when the other side matches.
    pub fn refuse_variables(&mut self, alternatives: [&Pattern; 2]) {
        for side in alternatives {
            if let PatternKind::Type { name: Some(name), .. }
            | PatternKind::Recursive(&syntax::RecursivePattern { name: Some(name), .. }) = side.kind
                && name.text != "_"
            {
                self.error_with_hint(
                    name.span,
                    "a pattern beside `or` cannot declare a variable",
                    "remove it",
                );
            }
        }
    }

    pub fn is_discard_pattern(&self, written: &Pattern) -> bool {
        matches!(written.kind, PatternKind::Constant(value) if matches!(value.kind, Written::Name { name, .. } if name.text == "_"))
    }

    /// `var name`, which always matches.
    fn bind_variable(&mut self, input: &Expression, name: Option<syntax::Name>) -> Expression {
        let always = build::boolean(true, input.span);
        let Some(name) = name else { return always };
        let variable = self.declare_or_discard(name, input.ty);
        always.after(vec![build::assign(self.local(variable, name.span), input.clone(), name.span)])
    }

    /// The type that a path stands for, if it does. In a pattern, a type wins over a property of the same name.
    fn named_type(&mut self, written: &syntax::Expression<'a>) -> Option<Type> {
        if let Container::Type(ty) = self.named_container(written)? { Some(ty) } else { None }
    }

    fn named_container(&mut self, written: &syntax::Expression<'a>) -> Option<Container> {
        let (Written::Name { name, type_arguments } | Written::Member { name, type_arguments, .. }) =
            written.kind
        else {
            return None;
        };
        let arguments: Vec<Type> = type_arguments.iter().map(|argument| self.resolve(argument)).collect();
        let Written::Member { target, .. } = written.kind else {
            return self.program.find_container(&self.scope, name, &arguments);
        };
        let outer = self.named_container(target)?;
        self.program.find_inside(&self.scope, &outer, name, &arguments)
    }

    pub fn constant_or_type(&mut self, written: &'a syntax::Expression<'a>) -> Meaning<'a> {
        match self.named_type(written) {
            Some(ty) if !self.names_constant(written) => Meaning::Container(Container::Type(ty)),
            _ => self.meaning(written),
        }
    }

    /// The constant of a pattern, as the type that it is compared in.
    pub fn pattern_constant(&mut self, input: Type, operand: Operand<'a>) -> Expression {
        let plain = self.symbols().without_nullable(input);
        // A value that may be of several types is first tested for the constant's own.
        let is_open = plain != Type::STRING && self.symbols().scalar(plain).is_none();
        let ty = match operand {
            Operand::Untyped(Untyped::Default, span) => {
                return self.error_with_hint(
                    span,
                    "`default` is not a pattern",
                    "write `default:` without `case`, or `_`",
                );
            }
            Operand::Untyped(Untyped::Null, _)
                if !self.symbols().is_never_null(input) && plain != Type::STRING =>
            {
                Type::OBJECT
            }
            Operand::Typed(ref constant) if is_open && plain != Type::ERROR => constant.ty,
            _ => plain,
        };
        let constant = self.convert(operand, ty);
        self.require_constant(constant)
    }

    /// `input is T held && held == constant`, or with another comparison.
    pub fn compare_with(
        &mut self,
        input: &Expression,
        operator: BinaryOperator,
        constant: Expression,
    ) -> Matched {
        let span = constant.span;
        if constant.constant() == Some(&Constant::Null) {
            return Matched { test: input.clone().null_test(), narrowed: input.clone() };
        }
        let Matched { test: has_type, narrowed } = if input.ty == constant.ty {
            Matched { test: build::boolean(true, span), narrowed: input.clone() }
        } else {
            self.type_pattern(&Expression { span, ..input.clone() }, constant.ty, None)
        };
        let holds = match constant.constant() {
            // In a pattern, NaN matches NaN: the one value that differs from itself.
            Some(Constant::Real(real)) if real.is_nan() => {
                build::binary(Core::NotEqual, narrowed.clone(), narrowed.clone(), span)
            }
            _ => self.binary_operator(operator, narrowed.clone().into(), constant.into(), span),
        };
        Matched { test: build::both(has_type, holds), narrowed }
    }

    pub fn type_pattern(&mut self, input: &Expression, target: Type, name: Option<syntax::Name>) -> Matched {
        let span = input.span;
        let binding = self.declare_or_discard(name.unwrap_or(syntax::Name { text: "_", span }), target);
        let test = if input.is_error() || target == Type::ERROR {
            build::error(span)
        } else if self.may_be(input.ty, target) {
            input.clone().type_test(target, Some(binding))
        } else {
            self.never_is(input.ty, target, span)
        };
        let narrowed = self.local(binding, span);
        self.note_copy(&narrowed, input);
        Matched { test, narrowed }
    }

    fn recursive_pattern(
        &mut self,
        input: &Expression,
        written: &'a syntax::RecursivePattern<'a>,
        whole: &Pattern,
    ) -> Matched {
        let ty = written.ty.map(|ty| self.declared_type(ty));
        let target = ty.flatten().unwrap_or(self.symbols().without_nullable(input.ty));
        let Matched { mut test, narrowed } = self.type_pattern(input, target, None);
        if let Some(positions) = written.positions {
            let is_var = ty == Some(None);
            test = build::both(test, self.match_positions(&narrowed, positions, is_var, whole));
        }
        for property in written.properties {
            test = build::both(test, self.match_member(&narrowed, property.path, property.pattern));
        }
        Matched { test: build::both(test, self.bind_variable(&narrowed, written.name)), narrowed }
    }

    /// In `var (x, y)`, each name declares a variable.
    fn match_positions(
        &mut self,
        input: &Expression,
        written: &'a [syntax::Subpattern<'a>],
        is_var: bool,
        whole: &Pattern,
    ) -> Expression {
        let mut effects = Vec::new();
        let parts = self.parts_of(input, written.len(), &mut effects, whole.span);
        let tests = parts.into_iter().zip(written).map(|(part, &syntax::Subpattern { pattern, .. })| {
            match pattern.kind {
                PatternKind::Constant(name) if is_var => self.bind_variable(&part, name.last_name()),
                PatternKind::Recursive(syntax::RecursivePattern { positions: Some(inner), .. }) if is_var => {
                    self.match_positions(&part, inner, true, pattern)
                }
                _ => self.pattern(&part, pattern).test,
            }
        });
        tests.fold(build::boolean(true, whole.span), build::both).after(effects)
    }

    fn parts_of(
        &mut self,
        input: &Expression,
        count: usize,
        effects: &mut Vec<Expression>,
        span: Span,
    ) -> Vec<Expression> {
        if self.symbols().tuple_elements(input.ty).is_some_and(|elements| elements.len() == count) {
            return (0..count).map(|position| self.tuple_item(input.clone(), position)).collect();
        }
        let outputs = self.take_apart(input.clone().into(), count, effects, span);
        let outputs = outputs.into_iter().map(|output| self.with_own_type(output)).collect();
        let call = effects.pop().expect("it has called `Deconstruct`");
        let (call, outputs) = self.once(input, call, outputs);
        effects.push(call);
        outputs
    }

    /// `{ Owner.Name: pattern }` fails if `Owner` is null.
    fn match_member(
        &mut self,
        input: &Expression,
        path: &[syntax::Name<'a>],
        pattern: &'a Pattern<'a>,
    ) -> Expression {
        let [name, rest @ ..] = path else { return build::error(pattern.span) };
        let member = self.read_named(input.clone(), name.text, name.span);
        let (read, member) = self.store(member);
        let (read, results) = self.once(input, read, vec![member]);
        let member = &results[0];
        let test = if rest.is_empty() {
            self.pattern(member, pattern).test
        } else {
            let present = self.type_pattern(member, self.symbols().without_nullable(member.ty), None);
            build::both(present.test, self.match_member(&present.narrowed, rest, pattern))
        };
        test.after(vec![read])
    }
}

//! Turns a function that has a `yield` into a state machine, as the C# compiler does.
//!
//! ```text
//! IEnumerable<int> Down(int n)        class <Down> : IteratorSequence<int>
//! {                                   {
//!     while (n > 0)                       int n, n_at_start;
//!         yield return n--;               override bool MoveNext()
//! }                                       {
//!                                             switch (state) { case 0: break; case 1: goto resume; default: return false; }
//!                                             n = n_at_start;
//!                                             while (n > 0) { current = n--; state = 1; return true; resume: }
//!                                             return false;
//!                                         }
//!                                     }
//! ```
//!
//! The function itself then only makes such an object. `MoveNext` stays a function in the same body, so that the
//! lambdas and the type parameters in its code mean what they did. `library/compiler/iterator.mini` has the rest.
//!
//! - [`lifetimes`] finds the variables that must outlive a `yield`.
//! - [`class`] declares the class that holds them.
//! - [`machine`] rewrites the code.

mod class;
mod edit;
mod lifetimes;
mod machine;

use std::mem::take;

use rustc_hash::FxHashMap;

use super::build;
use super::declare::Declarations;
use super::model::{
    Block, Body, Callee, Conversion, Expression, ExpressionKind, FieldId, FunctionId, KnownMethod, Local,
    LocalId, LocalKind, MethodId, Mode, Statement, StatementKind, Type,
};
use class::IteratorClass;
use machine::Machine;

pub fn rewrite(program: &mut Declarations, body: &mut Body, method: MethodId) {
    let iterators: Vec<_> =
        body.functions.iter().filter_map(|(id, function)| Some((id, function.yields?))).collect();
    if iterators.is_empty() || !program.diagnostics.is_empty() {
        return;
    }
    let scopes = scope_leaders(body);
    for (function, element) in iterators.into_iter().filter(|&(_, element)| element != Type::ERROR) {
        let class = IteratorClass::declare(program, body, method, function, element);
        Rewriter { program, body, scopes: &scopes, function, class, seeds: Vec::new() }.run();
    }
}

/// For each captured variable, the first of its scope. They share one environment, which that one stands for.
fn scope_leaders(body: &Body) -> FxHashMap<LocalId, LocalId> {
    let mut leaders = FxHashMap::default();
    let mut add_scope = |locals: &[LocalId]| {
        let captured = || locals.iter().copied().filter(|&id| body.locals[id].is_captured);
        if let Some(leader) = captured().next() {
            leaders.extend(captured().map(|id| (id, leader)));
        }
    };
    add_scope(body.this.as_slice());
    for function in body.functions.values() {
        add_scope(&[&function.parameters[..], &function.block.locals].concat());
        for statement in &function.block.statements {
            statement.walk_statements(&mut |inner| match &inner.kind {
                StatementKind::Block(block) => add_scope(&block.locals),
                StatementKind::Loop(repeated) => add_scope(&repeated.locals),
                _ => {}
            });
        }
    }
    leaders
}

struct Rewriter<'r, 'a> {
    program: &'r mut Declarations<'a>,
    body: &'r mut Body,
    scopes: &'r FxHashMap<LocalId, LocalId>,
    function: FunctionId,
    class: IteratorClass,
    /// The fields that a new iterator starts with, and where the function finds each one's value.
    seeds: Vec<(FieldId, Expression)>,
}

impl Rewriter<'_, '_> {
    fn run(mut self) {
        let (move_next, iterator) =
            self.class.add_method(self.program, self.body, KnownMethod::IteratorMoveNext);
        let mut code = take(&mut self.body.functions[self.function].block);
        self.hand_over(move_next);
        let mut fields = FxHashMap::default();
        let prologue = self.keep_environments(&iterator);
        self.keep_arguments(move_next, &iterator, &mut code, &mut fields);

        let mut code = build::block(code, self.class.span);
        for local in lifetimes::across_yields(self.body, &mut code) {
            // The iterator itself is a parameter, and so is new in each call.
            if self.body.functions[move_next].parameters.contains(&local) {
                continue;
            }
            let Local { name, ty, .. } = self.body.locals[local].clone();
            fields.entry(local).or_insert_with(|| self.class.add_field(self.program, &name, ty));
        }
        let machine = Machine::new(self.program, self.body, &self.class, move_next, iterator, fields);
        self.body.functions[move_next].block.statements =
            prologue.into_iter().chain(machine.build(code)).collect();

        let seeds = take(&mut self.seeds);
        if self.class.is_sequence {
            let (copy, original) = self.class.add_method(self.program, self.body, KnownMethod::IteratorCopy);
            let copied =
                seeds.iter().map(|(field, value)| (*field, self.class.field(&original, *field, value.ty)));
            self.return_new(copy, copied.collect());
        }
        self.return_new(self.function, seeds);
        self.body.functions[self.function].yields = None;
    }

    /// Gives `MoveNext` the variables and the inner functions of the code that it takes over.
    fn hand_over(&mut self, move_next: FunctionId) {
        for local in self.body.locals.values_mut().filter(|local| local.function == self.function) {
            if !matches!(local.kind, LocalKind::This | LocalKind::Parameter) {
                local.function = move_next;
            }
        }
        for (id, inner) in &mut self.body.functions {
            if inner.parent == Some(self.function) && id != move_next {
                inner.parent = Some(move_next);
            }
        }
    }

    /// The iterator holds the environments of the outer variables that it uses. Gives the code that takes them out.
    fn keep_environments(&mut self, iterator: &Expression) -> Vec<Statement> {
        let this = self
            .body
            .this
            .filter(|&this| self.function == FunctionId::ROOT && self.body.locals[this].is_captured);
        let captures = self.body.functions[self.function].captures.iter().chain(&this);
        let mut leaders: Vec<LocalId> = captures.map(|local| self.scopes[local]).collect();
        leaders.sort();
        leaders.dedup();
        let span = self.class.span;
        let keep = |leader| {
            let environment = build::node(ExpressionKind::Environment(leader), Type::OBJECT, span);
            let field = self.class.add_field(self.program, "closure", Type::OBJECT);
            self.seeds.push((field, environment.clone()));
            build::assign(environment, self.class.field(iterator, field, Type::OBJECT), span).into_statement()
        };
        leaders.into_iter().map(keep).collect()
    }

    /// Gives a field to each parameter, and to a `this` that the code uses.
    fn keep_arguments(
        &mut self,
        move_next: FunctionId,
        iterator: &Expression,
        code: &mut Block,
        fields: &mut FxHashMap<LocalId, FieldId>,
    ) {
        let this = self.body.this.filter(|&this| {
            self.function == FunctionId::ROOT && !self.body.locals[this].is_captured && mentions(code, this)
        });
        let span = self.class.span;
        let mut copies = Vec::new();
        for argument in this.into_iter().chain(self.body.functions[self.function].parameters.clone()) {
            let Local { name, ty, kind, mode, is_captured, .. } = self.body.locals[argument].clone();
            // Each walk of a sequence starts from the same arguments, so the code changes a copy.
            let cannot_change = kind == LocalKind::This && mode == Mode::Value;
            let is_copied = is_captured || (self.class.is_sequence && !cannot_change);
            let first_name = if is_copied { format!("{name}_at_start").into() } else { name.clone() };
            let first_value = self.class.add_field(self.program, &first_name, ty);
            let source = if is_captured { self.move_parameter(argument, move_next, code) } else { argument };
            self.seeds.push((first_value, build::local(self.body, source, span)));
            if !is_copied {
                fields.insert(argument, first_value);
                continue;
            }
            if !is_captured {
                fields.insert(argument, self.class.add_field(self.program, &name, ty));
            }
            let variable = build::local(self.body, argument, span);
            copies.push(
                build::assign(variable, self.class.field(iterator, first_value, ty), span).into_statement(),
            );
        }
        code.statements.splice(0..0, copies);
    }

    /// A parameter that a lambda captures becomes a variable of `MoveNext`. Gives the parameter that replaces it.
    fn move_parameter(&mut self, parameter: LocalId, move_next: FunctionId, code: &mut Block) -> LocalId {
        let replacement =
            self.body.locals.push(Local { is_captured: false, ..self.body.locals[parameter].clone() });
        for listed in self.body.functions[self.function].parameters.iter_mut().filter(|id| **id == parameter)
        {
            *listed = replacement;
        }
        self.body.locals[parameter].kind = LocalKind::Variable;
        self.body.locals[parameter].function = move_next;
        code.locals.push(parameter);
        replacement
    }

    /// Fills a function with `return new Iterator { field = value, .. };`.
    fn return_new(&mut self, function: FunctionId, values: Vec<(FieldId, Expression)>) {
        let IteratorClass { ty, base, span, .. } = self.class;
        let made = build::temporary(self.body, function, ty, span);
        let method =
            self.program.symbols.default_constructor(base).expect("the library's iterators have one");
        let callee = Box::new(Callee::Method { receiver: Some(made.clone()), method, is_virtual: false });
        let mut effects = vec![
            build::assign(made.clone(), build::node(ExpressionKind::Allocate, ty, span), span),
            build::node(ExpressionKind::Call { callee, arguments: Vec::new() }, Type::VOID, span),
        ];
        for (field, value) in values {
            effects.push(build::assign(self.class.field(&made, field, value.ty), value, span));
        }
        let function = &mut self.body.functions[function];
        function.block.statements =
            vec![build::returning(made.after(effects).converted(Conversion::Up, function.result))];
    }
}

fn mentions(code: &Block, local: LocalId) -> bool {
    let mut is_mentioned = false;
    for statement in &code.statements {
        statement.walk(&mut |it| is_mentioned |= matches!(it.kind, ExpressionKind::Local(id) if id == local));
    }
    is_mentioned
}

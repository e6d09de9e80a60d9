//! Loops. All four become one kind of node; `foreach` is spelt out as the loop that it stands for.

use super::Binder;
use super::frame::Surroundings;
use super::operand::{Operand, Receiver};
use crate::check::build;
use crate::check::model::{
    Access, BinaryOperator, Block, Conversion, Expression, KnownMethod, KnownType, LocalKind, Loop, Member,
    Statement, StatementKind as Kind, Type,
};
use crate::syntax::{Span, tree as syntax};

/// How a `foreach` goes through its collection.
pub struct Iteration {
    setup: Vec<Expression>,
    has_more: Expression,
    pub current: Expression,
    step: Vec<Expression>,
    cleanup: Option<Expression>,
}

impl Iteration {
    /// The loop that runs `body` for each element. `body` reads `current` once.
    pub fn around(self, body: Statement, span: Span) -> Vec<Statement> {
        let Self { setup, has_more, step, cleanup, .. } = self;
        let repeated = Loop { locals: Vec::new(), tests_first: true, condition: has_more, body, step };
        let mut whole = build::statement(Kind::Loop(Box::new(repeated)), span);
        if let Some(cleanup) = cleanup {
            whole = build::guarded(whole, cleanup.into_statement());
        }
        setup.into_iter().map(Expression::into_statement).chain([whole]).collect()
    }
}

impl<'a> Binder<'a, '_> {
    pub(super) fn plain_loop(
        &mut self,
        tests_first: bool,
        condition: Option<&'a syntax::Expression<'a>>,
        steps: &'a [&'a syntax::Expression<'a>],
        written: &'a syntax::Statement<'a>,
    ) -> Kind {
        self.names.open();
        let early_body = (!tests_first).then(|| self.loop_body(written));
        let condition = match condition {
            Some(condition) => self.condition(condition),
            None => build::boolean(true, written.span),
        };
        let body = early_body.unwrap_or_else(|| self.loop_body(written));
        let step = steps.iter().map(|step| self.effect(step)).collect();
        Kind::Loop(Box::new(Loop { locals: self.names.close(), tests_first, condition, body, step }))
    }

    fn loop_body(&mut self, written: &'a syntax::Statement<'a>) -> Statement {
        self.within(Surroundings { can_break: true, can_continue: true, ..self.around() }, |binder| {
            binder.embedded(written)
        })
    }

    pub(super) fn for_loop(&mut self, written: &'a syntax::For<'a>, span: Span) -> Block {
        self.scoped(|binder| {
            let mut statements = binder.statements(written.initializers);
            let kind = binder.plain_loop(true, written.condition, written.steps, written.body);
            statements.push(Statement { kind, span });
            statements
        })
    }

    pub(super) fn foreach(&mut self, written: &'a syntax::Foreach<'a>, span: Span) -> Block {
        self.scoped(|binder| {
            let collection = binder.value(written.collection);
            let iteration = binder.iteration(collection);
            // The variable belongs to the body, so that each turn has its own for lambdas to capture.
            let turn = binder.scoped(|binder| {
                let take = binder.take_current(written.variable, iteration.current.clone());
                vec![take.into_statement(), binder.loop_body(written.body)]
            });
            iteration.around(build::block(turn, span), span)
        })
    }

    fn take_current(&mut self, variable: &'a syntax::Expression<'a>, current: Expression) -> Expression {
        let syntax::ExpressionKind::Declaration { ty, name } = variable.kind else {
            return self.deconstruct_into(variable, current);
        };
        let ty = self.declared_type(ty).unwrap_or(current.ty);
        let current = self.cast(current.into(), ty, name.span);
        let variable = self.declare_variable(name, ty, LocalKind::Iteration);
        build::assign(self.local(variable, name.span), current, name.span)
    }

    pub(super) fn iteration(&mut self, collection: Expression) -> Iteration {
        let collection = self.flat_items(collection);
        if collection.ty == Type::STRING || self.symbols().element_of(collection.ty).is_some() {
            self.by_index(collection)
        } else {
            self.by_enumerator(collection)
        }
    }

    fn by_index(&mut self, collection: Expression) -> Iteration {
        let span = collection.span;
        let ((keep, items), (start, index)) = (self.store(collection), self.store(build::int(0, span)));
        let length = self.read_named(items.clone(), "Length", span);
        let current = self.index(Receiver::Value(items), vec![Operand::from(index.clone()).into()], span);
        Iteration {
            setup: vec![keep, start],
            has_more: build::binary(BinaryOperator::Less, index.clone(), length, span),
            current: self.read(current, span),
            step: vec![build::increment(index)],
            cleanup: None,
        }
    }

    fn by_enumerator(&mut self, collection: Expression) -> Iteration {
        let (span, sequence) = (collection.span, self.as_sequence(collection));
        let enumerator = self.call_named(sequence.into(), "GetEnumerator", Vec::new(), span);
        let (keep, enumerator) = self.store(enumerator);
        let has_more = self.call_named(enumerator.clone().into(), "MoveNext", Vec::new(), span);
        Iteration {
            setup: vec![keep],
            has_more: self.convert(has_more.into(), Type::BOOL),
            current: self.read_named(enumerator.clone(), "Current", span),
            step: Vec::new(),
            cleanup: self.disposal(enumerator),
        }
    }

    /// A public `GetEnumerator` wins over the interface's. That is how a `List` hands out a struct.
    fn as_sequence(&mut self, collection: Expression) -> Expression {
        let ty = collection.ty;
        let members = self.program.find_members(&self.scope, ty, "GetEnumerator");
        let symbols = self.symbols();
        let is_pattern = |member| match member {
            Member::Method(id) => symbols[id].access == Access::Public && symbols[id].parameters.is_empty(),
            _ => false,
        };
        if collection.is_error() || members.iter().any(|found| is_pattern(found.member)) {
            return collection;
        }
        let interfaces = symbols.interfaces_of(ty);
        let listed = [KnownType::Sequence, KnownType::UntypedSequence]
            .map(|known| interfaces.iter().find(|&&listed| symbols.is_known(listed, known)));
        let name = syntax::Name { text: "GetEnumerator", span: collection.span };
        match listed.into_iter().flatten().next().copied() {
            Some(sequence) => collection.converted(Conversion::Up, sequence),
            None if !self.extensions(&Receiver::Value(collection.clone()), name).is_empty() => collection,
            None => {
                let message = format!("`foreach` cannot go through {}", self.quoted(ty));
                self.error_with_hint(collection.span, message, "it needs a public `GetEnumerator` method")
            }
        }
    }

    fn disposal(&mut self, enumerator: Expression) -> Option<Expression> {
        let span = enumerator.span;
        let dispose = self.program.known_method(KnownMethod::Dispose);
        let disposable = dispose.owner;
        let symbols = self.symbols();
        if symbols.is_subtype(enumerator.ty, disposable) {
            return Some(self.call_method(Receiver::Value(enumerator), dispose, Vec::new(), span));
        }
        if symbols[symbols.definition_of(enumerator.ty)?].is_sealed {
            return None;
        }
        // A subclass may be disposable, which only the running program can tell.
        let found = self.new_temporary(disposable, span);
        let call = self.call_method(Receiver::Value(self.local(found, span)), dispose, Vec::new(), span);
        Some(build::effect_if(enumerator.type_test(disposable, Some(found)), call, span))
    }
}

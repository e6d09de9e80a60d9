//! Rewrites an iterator's code into that of its `MoveNext`. `library/compiler/iterator.mini` lists the states.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::class::IteratorClass;
use super::edit::{self, Part};
use crate::check::build;
use crate::check::declare::Declarations;
use crate::check::model::{
    Body, Expression, ExpressionKind, FieldId, FunctionId, KnownType, Label, LabelId, LocalId, Section,
    Statement, StatementKind, Type,
};
use crate::syntax::Span;

const START: i128 = 0;
const FINISHED: i128 = -1;
const UNUSED: i128 = -2;

pub struct Machine<'m, 'a> {
    program: &'m mut Declarations<'a>,
    body: &'m mut Body,
    class: &'m IteratorClass,
    function: FunctionId,
    /// The `this` of `MoveNext`.
    iterator: Expression,
    /// The variables that have become fields.
    fields: FxHashMap<LocalId, FieldId>,
    /// True on the way out through a `yield`, when no `finally` may run.
    is_yielding: Expression,
    /// The environments of the scopes around the current statement, each with its field once a `yield` needs one.
    environments: Vec<(LocalId, Option<FieldId>)>,
    /// How many `finally` blocks wait for the current statement.
    cleanups: usize,
    yields: i128,
    /// Where each state goes on.
    entries: Vec<(i128, LabelId)>,
}

impl<'m, 'a> Machine<'m, 'a> {
    pub fn new(
        program: &'m mut Declarations<'a>,
        body: &'m mut Body,
        class: &'m IteratorClass,
        function: FunctionId,
        iterator: Expression,
        fields: FxHashMap<LocalId, FieldId>,
    ) -> Self {
        let is_yielding = build::temporary(body, function, Type::BOOL, class.span);
        Self {
            program,
            body,
            class,
            function,
            iterator,
            fields,
            is_yielding,
            environments: Vec::new(),
            cleanups: 0,
            yields: 0,
            entries: Vec::new(),
        }
    }

    pub fn build(mut self, mut code: Statement) -> Vec<Statement> {
        self.statement(&mut code);
        let span = self.class.span;
        let state = build::temporary(self.body, self.function, Type::INT, span);
        let section = |label, statements| Section { labels: vec![label], statements, span };
        let mut sections = vec![
            section(Label::Constant(START), vec![build::statement(StatementKind::Break, span)]),
            section(Label::Default, vec![assigning(self.state(span), state.clone()), returning(false, span)]),
        ];
        for &(state, label) in &self.entries {
            sections.push(section(
                Label::Constant(state),
                vec![build::statement(StatementKind::Goto(label), span)],
            ));
        }
        vec![
            assigning(state.clone(), self.state(span)),
            // So it stays if the code ends, or throws.
            assigning(self.state(span), build::int(FINISHED, span)),
            assigning(self.is_yielding.clone(), build::boolean(false, span)),
            build::statement(StatementKind::Switch { value: state, sections }, span),
            code,
            returning(false, span),
        ]
    }

    fn state(&self, span: Span) -> Expression {
        self.inherited_field(0, span)
    }

    fn current(&self, span: Span) -> Expression {
        self.inherited_field(1, span)
    }

    fn inherited_field(&self, position: usize, span: Span) -> Expression {
        let symbols = &self.program.symbols;
        let declaring =
            symbols.known_type(KnownType::Iterator).and_then(|id| symbols.ancestor(self.class.base, id));
        let field = symbols.field_at(declaring.expect("every iterator derives from it"), position);
        build::field(symbols, Some(self.iterator_at(span)), field, span)
    }

    fn iterator_at(&self, span: Span) -> Expression {
        Expression { span, ..self.iterator.clone() }
    }

    fn field_of(&self, local: LocalId, span: Span) -> Option<Expression> {
        Some(self.class.field(&self.iterator_at(span), *self.fields.get(&local)?, self.body.locals[local].ty))
    }

    fn parts(&mut self, parts: Vec<Part>) {
        for part in parts {
            match part {
                Part::Expression(expression) => self.expression(expression),
                Part::Statement(statement) => self.statement(statement),
            }
        }
    }

    fn expression(&mut self, expression: &mut Expression) {
        self.parts(edit::of_expression(expression));
        let span = expression.span;
        match &mut expression.kind {
            ExpressionKind::Local(id) if let Some(field) = self.field_of(*id, span) => *expression = field,
            // A type test can assign only a local, so the field is assigned from that.
            &mut ExpressionKind::Is { binding: Some(id), .. }
                if let Some(field) = self.field_of(id, span) =>
            {
                let keep = build::assign(field, build::local(self.body, id, span), span);
                let test = replace(expression, build::error(span));
                *expression = build::logical(true, test, build::boolean(true, span).after(vec![keep]), span);
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &mut Statement) {
        let span = statement.span;
        let declared = match &statement.kind {
            StatementKind::Block(block) => &block.locals[..],
            StatementKind::Loop(repeated) => &repeated.locals,
            _ => &[],
        };
        let leader = declared.iter().copied().find(|&id| self.body.locals[id].is_captured);
        let is_guarded = matches!(statement.kind, StatementKind::Finally { .. });
        let earlier_yields = self.yields;

        self.environments.extend(leader.map(|leader| (leader, None)));
        self.cleanups += usize::from(is_guarded);
        self.parts(edit::of_statement(statement));
        self.cleanups -= usize::from(is_guarded);
        self.environments.pop_if(|_| leader.is_some());

        match &mut statement.kind {
            StatementKind::Yield(value) => *statement = self.suspend(replace(value, build::error(span))),
            StatementKind::Return(None) => *statement = returning(false, span),
            StatementKind::Finally { cleanup, .. } if self.yields > earlier_yields => {
                let then = replace(cleanup, Box::new(returning(false, span)));
                let condition = self.is_yielding.clone().negated_if(true);
                **cleanup = build::statement(StatementKind::If { condition, then, otherwise: None }, span);
            }
            // A field outlives its variable's scope, and must not keep an object alive after it.
            StatementKind::Block(block) => {
                let fields = block.locals.iter().filter_map(|&id| self.field_of(id, span));
                let symbols = &self.program.symbols;
                let references = fields.filter(|field| symbols.scalar(field.ty).is_none());
                let cleared: Vec<_> =
                    references.map(|it| assigning(it.clone(), build::zero(symbols, it.ty, span))).collect();
                block.statements.extend(cleared);
            }
            _ => {}
        }
    }

    /// `current = value; state = n; return true; resume:`
    fn suspend(&mut self, value: Expression) -> Statement {
        let span = value.span;
        self.yields += 1;
        let (save, restore) = self.environment_moves(span);
        let mut statements = vec![assigning(self.current(span), value)];
        statements.extend(save);
        statements.push(assigning(self.state(span), build::int(self.yields, span)));
        statements.push(assigning(self.is_yielding.clone(), build::boolean(true, span)));
        statements.push(returning(true, span));
        // `Dispose` comes back too, only to leave through the `finally` blocks.
        if self.cleanups > 0 {
            statements.push(self.entry("dispose", UNUSED - self.yields, span));
            statements.extend(restore.clone());
            statements.push(returning(false, span));
        }
        statements.push(self.entry("resume", self.yields, span));
        statements.extend(restore);
        build::group(statements, span)
    }

    fn entry(&mut self, purpose: &str, state: i128, span: Span) -> Statement {
        let label = self.body.labels.push(format!("{purpose} {}", self.yields).into());
        self.entries.push((state, label));
        build::statement(StatementKind::Label(label), span)
    }

    /// The statements that put the open environments into the iterator, and those that take them out again.
    fn environment_moves(&mut self, span: Span) -> (Vec<Statement>, Vec<Statement>) {
        let iterator = self.iterator_at(span);
        let moves = self.environments.iter_mut().map(|(leader, field)| {
            let field =
                *field.get_or_insert_with(|| self.class.add_field(self.program, "closure", Type::OBJECT));
            let field = self.class.field(&iterator, field, Type::OBJECT);
            let environment = build::node(ExpressionKind::Environment(*leader), Type::OBJECT, span);
            (assigning(field.clone(), environment.clone()), assigning(environment, field))
        });
        moves.unzip()
    }
}

fn assigning(place: Expression, value: Expression) -> Statement {
    let span = value.span;
    build::assign(place, value, span).into_statement()
}

fn returning(has_more: bool, span: Span) -> Statement {
    build::returning(build::boolean(has_more, span))
}

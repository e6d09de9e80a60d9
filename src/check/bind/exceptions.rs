//! `try`, `catch`, `finally` and `throw;`.

use super::Binder;
use super::frame::{Frame, Surroundings};
use super::locals::InnerScope;
use crate::check::build;
use crate::check::model::{
    Block, Catch, FunctionId, KnownType, LocalId, LocalKind, Mode, Statement, StatementKind as Kind, Type,
};
use crate::syntax::{Diagnostic, Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    pub(super) fn try_statement(&mut self, written: &'a syntax::Try<'a>, span: Span) -> Block {
        self.scoped(|binder| {
            let guarded = match written.catches {
                [] => binder.inner_block(written.block, binder.around()),
                catches => binder.try_catch(written.block, catches, span),
            };
            let Some(cleanup) = written.finally else { return vec![guarded] };
            let cleanups = binder.around().cleanups + 1;
            let around =
                Surroundings { cleanups, forbids_yield: Some("a `finally`"), ..Surroundings::default() };
            vec![build::guarded_as_written(guarded, binder.inner_block(cleanup, around))]
        })
    }

    fn inner_block(&mut self, written: syntax::Block<'a>, around: Surroundings) -> Statement {
        build::block(self.within(around, |binder| binder.block(written.statements)), written.span)
    }

    fn try_catch(
        &mut self,
        block: syntax::Block<'a>,
        written: &'a [syntax::Catch<'a>],
        span: Span,
    ) -> Statement {
        let around = Surroundings { forbids_yield: Some("a `try` that has a `catch`"), ..self.around() };
        let body = Box::new(self.inner_block(block, around));
        let mut catches: Vec<Catch> = Vec::new();
        for clause in written {
            let catch = self.catch(clause);
            let covers =
                |earlier: &Catch| earlier.filter.is_none() && self.symbols().is_subtype(catch.ty, earlier.ty);
            // A bare `catch` may follow `catch (Exception)`, though nothing is left for it.
            if let Some(position) =
                catches.iter().position(covers).filter(|_| clause.ty.is_some() && catch.ty != Type::ERROR)
            {
                let error = Diagnostic::error(clause.span, "this `catch` can never be reached");
                self.report(error.with_note(written[position].span, "this earlier one takes its exceptions"));
            }
            catches.push(catch);
        }
        build::statement(Kind::Try { body, catches }, span)
    }

    fn catch(&mut self, written: &'a syntax::Catch<'a>) -> Catch {
        let ty = self.caught_type(written.ty);
        let exception = self.new_temporary(ty, written.span);
        let around =
            Surroundings { caught: Some(exception), forbids_yield: Some("a `catch`"), ..self.around() };
        let Some(condition) = written.filter else {
            let block = self.scoped(|binder| {
                let variable =
                    written.name.map(|name| binder.declare_variable(name, ty, LocalKind::Variable));
                let take = variable.map(|variable| binder.take_exception(variable, exception, written.span));
                take.into_iter().chain([binder.inner_block(written.block, around)]).collect()
            });
            return Catch { ty, exception, filter: None, body: build::block(block, written.span) };
        };
        let bind = |binder: &mut Self| {
            let variable = written.name.map(|name| binder.declare_variable(name, ty, LocalKind::Variable));
            let filter = Some(binder.filter(variable, ty, condition));
            Catch { ty, exception, filter, body: binder.inner_block(written.block, around) }
        };
        self.in_inner_scope(&InnerScope::default(), bind).0
    }

    fn caught_type(&mut self, written: Option<&syntax::Type<'a>>) -> Type {
        let any = self.known_type(KnownType::Exception);
        let Some(written) = written else { return any };
        match self.resolve(written) {
            ty if self.program.is_incomplete(ty) || self.symbols().is_subtype(ty, any) => ty,
            ty => {
                self.error(
                    written.span,
                    format!("{} is not an exception, so it cannot be caught", self.quoted(ty)),
                )
                .ty
            }
        }
    }

    fn take_exception(&self, variable: LocalId, exception: LocalId, span: Span) -> Statement {
        build::assign(self.local(variable, span), self.local(exception, span), span).into_statement()
    }

    /// `exception => { variable = exception; return condition; }`
    fn filter(
        &mut self,
        variable: Option<LocalId>,
        ty: Type,
        condition: &'a syntax::Expression<'a>,
    ) -> FunctionId {
        let span = condition.span;
        let outer = self.frame().id;
        let filter = self.new_function(None, Type::BOOL, span);
        self.frames.push(Frame { is_filter: true, ..Frame::new(filter, false) });
        self.declare_parameter(syntax::Name { text: "", span }, ty, Mode::Value);
        let condition = self.condition(condition);
        self.frames.pop();
        // The handler goes on to use what the condition declares.
        for &declared in self.names.innermost_variables().iter() {
            self.body.locals[declared].function = outer;
        }
        let parameter = self.body.functions[filter].parameters[0];
        let take = variable.map(|variable| self.take_exception(variable, parameter, span));
        self.body.functions[filter].block.statements =
            take.into_iter().chain([build::returning(condition)]).collect();
        filter
    }

    pub(super) fn rethrow(&mut self, span: Span) -> Kind {
        match self.around().caught {
            Some(exception) => Kind::Rethrow(exception),
            None => Kind::Expression(self.error_with_hint(
                span,
                "`throw;` belongs in a `catch`",
                "name the exception to throw",
            )),
        }
    }
}

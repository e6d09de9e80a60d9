//! Checks `yield`. The rewriting comes later, in `check::iterators`, since it needs the whole function.

use crate::check::bind::Binder;
use crate::check::build;
use crate::check::model::{KnownType, Mode, StatementKind as Kind, Type};
use crate::syntax::{Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    /// Makes the current function an iterator, if its code has a `yield`.
    pub fn note_yields(&mut self, code: syntax::Block<'a>) {
        let id = self.frame().id;
        let is_yield = |kind: &syntax::StatementKind| matches!(kind, syntax::StatementKind::Yield(_));
        if self.body.functions[id].symbol.is_none() || !code.statements.iter().any(|it| it.any(&is_yield)) {
            return;
        }
        let function = &self.body.functions[id];
        let (result, span) = (function.result, function.span);
        let by_reference =
            function.parameters.iter().map(|&id| &self.body.locals[id]).find(|it| it.mode != Mode::Value);
        if let Some(parameter) = by_reference {
            self.error(parameter.span, "an iterator cannot have a `ref`, `in` or `out` parameter");
        }
        self.body.functions[id].yields = Some(self.yielded_type(result, span));
    }

    fn yielded_type(&mut self, result: Type, span: Span) -> Type {
        let symbols = self.symbols();
        if symbols.is_known(result, KnownType::Sequence) || symbols.is_known(result, KnownType::Enumerator) {
            symbols.arguments_of(result)[0]
        } else if symbols.is_known(result, KnownType::UntypedSequence)
            || symbols.is_known(result, KnownType::UntypedEnumerator)
        {
            Type::OBJECT
        } else if result == Type::ERROR {
            result
        } else {
            let message = format!("this has a `yield`, but its type is {}", self.quoted(result));
            self.error_with_hint(
                span,
                message,
                "an iterator gives an `IEnumerable` or an `IEnumerator`, generic or not",
            )
            .ty
        }
    }

    /// Without a value, it is `yield break`.
    pub fn yield_statement(&mut self, value: Option<&'a syntax::Expression<'a>>, span: Span) -> Kind {
        let Some(element) = self.body.functions[self.frame().id].yields else {
            return Kind::Expression(self.error_with_hint(
                span,
                "only a method, a `get` or a local function can `yield`",
                "move it into one",
            ));
        };
        match (value, self.around().forbids_yield) {
            (None, _) if self.around().cleanups > 0 => self.leaves_finally(span),
            (None, _) => Kind::Return(None),
            (Some(_), Some(place)) => {
                let message = format!("`yield return` cannot stand in {place}");
                Kind::Expression(self.error_with_hint(
                    span,
                    message,
                    "keep the value in a variable, and yield it afterwards",
                ))
            }
            (Some(_), None) if element == Type::ERROR => Kind::Expression(build::error(span)),
            (Some(value), None) => Kind::Yield(self.converted(value, element)),
        }
    }
}

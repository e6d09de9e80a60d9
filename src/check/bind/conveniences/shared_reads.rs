//! The patterns of one `switch` call each getter and each `Deconstruct` at most once, however many of them ask.
//!
//! Which pattern asks first is known only at run time, so each call has a flag:
//! `if (!isRead) { kept = input.Area; isRead = true; }`.

use std::mem::{replace, take};

use crate::check::bind::Binder;
use crate::check::bind::frame::{Read, SharedReads, Step};
use crate::check::build;
use crate::check::model::{Callee, Expression, ExpressionKind, MethodId, MethodKind, Type};
use crate::syntax::Span;

impl Binder<'_, '_> {
    /// Binds patterns that test one value. What must run before them is added to `effects`.
    pub fn sharing_reads<T>(
        &mut self,
        effects: &mut Vec<Expression>,
        bind: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = take(&mut self.frame_mut().shared_reads);
        let bound = bind(self);
        let SharedReads { reads, .. } = replace(&mut self.frame_mut().shared_reads, outer);
        for variable in reads.into_iter().flat_map(|read| read.results.into_iter().chain([read.is_done])) {
            let zero = build::zero(self.symbols(), variable.ty, variable.span);
            effects.push(build::assign(variable.clone(), zero, variable.span));
        }
        bound
    }

    /// Notes that the variable `copy` holds the same value as `original`, perhaps as another type.
    pub fn note_copy(&mut self, copy: &Expression, original: &Expression) {
        self.note_path(copy, self.path_of(original));
    }

    /// `call` works on `input` and assigns `results`. Gives what to run instead, and the variables to read then.
    pub fn once(
        &mut self,
        input: &Expression,
        call: Expression,
        results: Vec<Expression>,
    ) -> (Expression, Vec<Expression>) {
        let span = call.span;
        let Some((mut path, step)) = self.path_of(input).zip(step_of(&call)) else { return (call, results) };
        path.push(step);
        let read = match step {
            Step::Call(method) if self.runs_user_code(method) => Some(self.read_at(&path, &results, span)),
            _ => None,
        };
        let kept = read.as_ref().map_or(&results, |read| &read.results);
        for (position, result) in kept.iter().enumerate() {
            self.note_path(result, Some([&path[..], &[Step::Result(position)]].concat()));
        }
        let Some(Read { is_done, results: kept, .. }) = read else { return (call, results) };
        let copies = kept.iter().zip(results).map(|(kept, result)| build::assign(kept.clone(), result, span));
        let finish = build::assign(is_done.clone(), build::boolean(true, span), span);
        let first_time = finish.after([call].into_iter().chain(copies).collect());
        (build::effect_if(is_done.negated_if(true), first_time, span), kept)
    }

    fn read_at(&mut self, path: &[Step], results: &[Expression], span: Span) -> Read {
        let is_alike = |read: &&Read| {
            read.path == path && read.results.iter().map(|it| it.ty).eq(results.iter().map(|it| it.ty))
        };
        if let Some(read) = self.frame().shared_reads.reads.iter().find(is_alike) {
            return read.clone();
        }
        let read = Read {
            path: path.to_vec(),
            is_done: self.temporary(Type::BOOL, span),
            results: results.iter().map(|result| self.temporary(result.ty, result.span)).collect(),
        };
        self.frame_mut().shared_reads.reads.push(read.clone());
        read
    }

    /// Nobody can tell how often the library's getters or an automatic property are called.
    fn runs_user_code(&self, method: MethodId) -> bool {
        let (symbols, method) = (self.symbols(), &self.symbols()[method]);
        let is_automatic = matches!(method.kind, MethodKind::Accessor(id) if symbols[id].storage.is_some());
        !symbols[method.owner].is_library && (method.slot.is_some() || !is_automatic)
    }

    fn note_path(&mut self, variable: &Expression, path: Option<Vec<Step>>) {
        self.frame_mut().shared_reads.paths.extend(variable.as_local().zip(path));
    }

    fn path_of(&self, value: &Expression) -> Option<Vec<Step>> {
        match &value.kind {
            &ExpressionKind::Local(id) => {
                Some(self.frame().shared_reads.paths.get(&id).cloned().unwrap_or(vec![Step::Root(id)]))
            }
            ExpressionKind::Field { receiver: Some(receiver), field } => {
                Some([self.path_of(receiver)?, vec![Step::Field(field.id)]].concat())
            }
            _ => None,
        }
    }
}

fn step_of(read: &Expression) -> Option<Step> {
    match &read.kind {
        ExpressionKind::Assign { value: inner, .. } | ExpressionKind::Convert { operand: inner, .. } => {
            step_of(inner)
        }
        ExpressionKind::Field { field, .. } => Some(Step::Field(field.id)),
        ExpressionKind::Call { callee, .. } if let Callee::Method { method, .. } = &**callee => {
            Some(Step::Call(method.id))
        }
        _ => None,
    }
}

//! `value switch { pattern => result, .. }` becomes a `switch` statement whose sections assign a temporary.

use crate::check::bind::Binder;
use crate::check::bind::locals::InnerScope;
use crate::check::bind::operand::{Arm, Arms, Operand, Untyped};
use crate::check::bind::switches::Seen;
use crate::check::build;
use crate::check::model::{Expression, ExpressionKind, Helper, Label, Section, StatementKind, Type};
use crate::syntax::{Span, tree as syntax};

impl<'a> Binder<'a, '_> {
    pub fn switch_expression(
        &mut self,
        value: &'a syntax::Expression<'a>,
        written: &'a [syntax::Arm<'a>],
        span: Span,
    ) -> Operand<'a> {
        let mut effects = Vec::new();
        let subject = self.value(value);
        let subject = self.remember(subject, &mut effects);
        let mut seen = Seen::before(written.iter().map(|arm| Some(arm.case)));
        let arms: Vec<Arm> = self.sharing_reads(&mut effects, |binder| {
            written.iter().map(|arm| binder.arm(&subject, arm, &mut seen)).collect()
        });

        // Only the types decide here. A value without one would need its arm's scope to be tried.
        let typed: Vec<Operand> =
            arms.iter().map(|arm| arm.value.clone()).filter(|it| it.ty().is_some()).collect();
        let switch = Arms { effects, subject, arms };
        match self.common_type(&typed).filter(|&ty| self.arms_convert(&switch, ty)) {
            Some(ty) => self.arms_to(switch, ty, span).into(),
            None => Operand::Untyped(Untyped::Switch(Box::new(switch)), span),
        }
    }

    fn arm(&mut self, subject: &Expression, written: &'a syntax::Arm<'a>, seen: &mut Seen) -> Arm<'a> {
        let syntax::Case { pattern, guard } = written.case;
        let takes_all = self.is_discard_pattern(pattern) && guard.is_none();
        if !takes_all {
            self.report_shadowed(pattern.span, seen.default);
        }
        let ((labels, value), scope) = self.in_inner_scope(&InnerScope::default(), |binder| {
            let labels = binder.labels(subject, (!takes_all).then_some(written.case), pattern.span, seen);
            (labels, binder.operand(written.value))
        });
        Arm { labels, scope, value }
    }

    pub fn arms_convert(&mut self, switch: &Arms<'a>, to: Type) -> bool {
        switch
            .arms
            .iter()
            .all(|arm| self.in_inner_scope(&arm.scope, |binder| binder.converts(&arm.value, to)).0)
    }

    pub fn arms_to(&mut self, switch: Arms<'a>, to: Type, span: Span) -> Expression {
        let Arms { mut effects, subject, arms } = switch;
        let result = self.temporary(to, span);
        let section = |labels, value: Expression| {
            let span = value.span;
            let assignment = build::assign(result.clone(), value, span).into_statement();
            Section {
                labels,
                statements: vec![assignment, build::statement(StatementKind::Break, span)],
                span,
            }
        };
        let mut sections = Vec::new();
        for Arm { labels, scope, value } in arms {
            sections.push(section(labels, self.in_inner_scope(&scope, |binder| binder.convert(value, to)).0));
        }
        if !sections.iter().flat_map(|section| &section.labels).any(|label| matches!(label, Label::Default)) {
            let exception = self.call_helper(Helper::Unmatched, vec![subject.clone()], span);
            sections.push(section(
                vec![Label::Default],
                build::node(ExpressionKind::Throw(Box::new(exception)), to, span),
            ));
        }
        effects.push(self.switch_over(subject, sections, span).into_effect());
        result.after(effects)
    }

    /// In `byte b = n switch { 0 => 1, _ => 2 }`, the whole is an `int`, but each number that it may give fits.
    pub fn each_arm_fits(&mut self, value: &Expression, to: Type) -> bool {
        let results = results_of_arms(value);
        let are_numbers = value.ty.is_numeric() && self.symbols().scalar(to).is_some();
        let fits = |result: &Expression| match &result.kind {
            ExpressionKind::Throw(_) => true,
            // It was widened to the type of the whole.
            ExpressionKind::Convert { operand, .. }
                if self.symbols().implicit(operand.ty, result.ty).is_some() =>
            {
                self.implicit_for(operand, to).is_some()
            }
            _ => self.implicit_for(result, to).is_some(),
        };
        are_numbers && !results.is_empty() && results.into_iter().all(fits)
    }
}

/// What each arm gives, if [`Binder::arms_to`] made `value`. Otherwise there are none.
fn results_of_arms(value: &Expression) -> Vec<&Expression> {
    let ExpressionKind::Sequence { effects, .. } = &value.kind else { return Vec::new() };
    let Some(ExpressionKind::Statement(switch)) = effects.last().map(|effect| &effect.kind) else {
        return Vec::new();
    };
    let StatementKind::Switch { sections, .. } = &switch.kind else { return Vec::new() };
    let results = sections.iter().filter_map(|section| match &section.statements.first()?.kind {
        StatementKind::Expression(Expression { kind: ExpressionKind::Assign { value, .. }, .. }) => {
            Some(&**value)
        }
        _ => None,
    });
    results.collect()
}

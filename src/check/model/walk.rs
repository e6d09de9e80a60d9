//! Visiting the nodes of the typed tree, for passes that care about only a few kinds.

use super::{Callee, Constant, Expression, ExpressionKind as Kind, Label, Statement, StatementKind};

impl Expression {
    pub fn constant(&self) -> Option<&Constant> {
        if let Kind::Constant(constant) = &self.kind { Some(constant) } else { None }
    }

    /// Calls `visit` on each direct operand, in the order of evaluation.
    pub fn for_each_operand<'t>(&'t self, visit: &mut impl FnMut(&'t Expression)) {
        match &self.kind {
            Kind::Constant(_) | Kind::Default | Kind::Local(_) | Kind::NewOfParameter | Kind::Error => {}
            Kind::Field { receiver, .. } => receiver.iter().for_each(|receiver| visit(receiver)),
            Kind::Length(operand)
            | Kind::Reference { place: operand, .. }
            | Kind::NewArray(operand)
            | Kind::Unary { operand, .. }
            | Kind::Convert { operand, .. }
            | Kind::IsNull(operand)
            | Kind::Is { operand, .. }
            | Kind::Throw(operand) => visit(operand),
            Kind::Element { array: left, index: right }
            | Kind::Assign { place: left, value: right }
            | Kind::Binary { left, right, .. }
            | Kind::Logical { left, right, .. } => {
                visit(left);
                visit(right);
            }
            Kind::Call { callee, arguments } => callee.operand().into_iter().chain(arguments).for_each(visit),
            Kind::New { arguments, .. } | Kind::ArrayOf(arguments) => arguments.iter().for_each(visit),
            Kind::NewDelegate(callee) => callee.operand().into_iter().for_each(visit),
            Kind::Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(|operand| visit(operand));
            }
            Kind::Concatenate(parts) => parts.iter().for_each(|part| visit(&part.value)),
            Kind::Sequence { effects, value } => effects.iter().chain([&**value]).for_each(visit),
        }
    }

    /// Calls `visit` on this expression and on all inside it. The code of lambdas is not inside it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Expression)) {
        visit(self);
        self.for_each_operand(&mut |operand| operand.walk(visit));
    }
}

impl Callee {
    /// The receiver or the delegate.
    pub fn operand(&self) -> Option<&Expression> {
        match self {
            Self::Method { receiver, .. } => receiver.as_ref(),
            Self::Function { .. } => None,
            Self::Delegate(delegate) => Some(delegate),
        }
    }
}

impl Statement {
    /// Calls `visit` on every expression in this statement, at any depth.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Expression)) {
        match &self.kind {
            StatementKind::Block(block) => block.statements.iter().for_each(|inner| inner.walk(visit)),
            StatementKind::Expression(value) | StatementKind::Return(Some(value)) => value.walk(visit),
            StatementKind::If { condition, then, otherwise } => {
                condition.walk(visit);
                [then].into_iter().chain(otherwise).for_each(|branch| branch.walk(visit));
            }
            StatementKind::Loop(repeated) => {
                repeated.condition.walk(visit);
                repeated.body.walk(visit);
                repeated.step.iter().for_each(|step| step.walk(visit));
            }
            StatementKind::Switch { value, sections } => {
                value.walk(visit);
                for section in sections {
                    for label in &section.labels {
                        if let Label::Test(test) = label {
                            test.walk(visit);
                        }
                    }
                    section.statements.iter().for_each(|inner| inner.walk(visit));
                }
            }
            StatementKind::Finally { body, cleanup } => {
                body.walk(visit);
                cleanup.walk(visit);
            }
            StatementKind::Break | StatementKind::Continue | StatementKind::Return(None) => {}
        }
    }
}

//! Visiting the nodes of the typed tree, for passes that care about only a few kinds.

use super::{
    Callee, Constant, Expression, ExpressionKind as Kind, Function, FunctionId, Label, Statement,
    StatementKind,
};

impl Expression {
    pub fn constant(&self) -> Option<&Constant> {
        if let Kind::Constant(constant) = &self.kind { Some(constant) } else { None }
    }

    /// Calls `visit` on each direct operand, in the order of evaluation.
    pub fn for_each_operand<'t>(&'t self, visit: &mut impl FnMut(&'t Expression)) {
        match &self.kind {
            Kind::Constant(_) | Kind::Default | Kind::Local(_) | Kind::Environment(_) => {}
            Kind::Allocate | Kind::Statement(_) | Kind::Error => {}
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
            Kind::NewDelegate { callee, .. } => callee.operand().into_iter().for_each(visit),
            Kind::Conditional { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(|operand| visit(operand));
            }
            Kind::Concatenate(parts) | Kind::Interpolate(parts) => {
                parts.iter().for_each(|part| visit(&part.value))
            }
            Kind::Sequence { effects, value } => effects.iter().chain([&**value]).for_each(visit),
        }
    }

    /// Calls `visit` on this expression and on all inside it. The code of lambdas is not inside it.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Expression)) {
        visit(self);
        if let Kind::Statement(statement) = &self.kind {
            statement.walk(visit);
        }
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
    /// The expressions that are not within an inner statement.
    pub fn expressions(&self) -> Vec<&Expression> {
        use StatementKind::*;
        match &self.kind {
            Expression(value) | Return(Some(value)) | Yield(value) | If { condition: value, .. } => {
                vec![value]
            }
            Loop(repeated) => [&repeated.condition].into_iter().chain(&repeated.step).collect(),
            Switch { value, sections } => {
                let labels = sections.iter().flat_map(|section| &section.labels);
                let tests = labels
                    .filter_map(|label| if let self::Label::Test(test) = label { Some(test) } else { None });
                [value].into_iter().chain(tests).collect()
            }
            Block(_) | Try { .. } | Finally { .. } => Vec::new(),
            Break | Continue | Return(None) | Label(_) | Goto(_) | Rethrow(_) => Vec::new(),
        }
    }

    /// The statements directly inside this one.
    pub fn children(&self) -> Vec<&Statement> {
        use StatementKind::*;
        match &self.kind {
            Block(block) => block.statements.iter().collect(),
            If { then, otherwise, .. } => [&**then].into_iter().chain(otherwise.as_deref()).collect(),
            Loop(repeated) => vec![&repeated.body],
            Switch { sections, .. } => sections.iter().flat_map(|section| &section.statements).collect(),
            Try { body, catches } => {
                [&**body].into_iter().chain(catches.iter().map(|catch| &catch.body)).collect()
            }
            Finally { body, cleanup, .. } => vec![body, cleanup],
            Expression(_) | Return(_) | Yield(_) | Break | Continue | Label(_) | Goto(_) | Rethrow(_) => {
                Vec::new()
            }
        }
    }

    /// Calls `visit` on this statement and on all inside it.
    pub fn walk_statements<'t>(&'t self, visit: &mut impl FnMut(&'t Statement)) {
        visit(self);
        self.children().into_iter().for_each(|inner| inner.walk_statements(visit));
    }

    /// Calls `visit` on every expression in this statement, at any depth.
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Expression)) {
        self.expressions().into_iter().for_each(|expression| expression.walk(visit));
        self.children().into_iter().for_each(|inner| inner.walk(visit));
    }
}

impl Function {
    pub fn walk<'t>(&'t self, visit: &mut impl FnMut(&'t Expression)) {
        self.block.statements.iter().for_each(|statement| statement.walk(visit));
    }

    /// The functions of its body that it calls, makes delegates of, or has as filters.
    pub fn callees(&self) -> Vec<FunctionId> {
        let mut callees = Vec::new();
        self.walk(&mut |expression| {
            if let Kind::Call { callee, .. } | Kind::NewDelegate { callee, .. } = &expression.kind
                && let Callee::Function { function, .. } = **callee
            {
                callees.push(function);
            }
        });
        for statement in &self.block.statements {
            statement.walk_statements(&mut |inner| {
                if let StatementKind::Try { catches, .. } = &inner.kind {
                    callees.extend(catches.iter().filter_map(|catch| catch.filter));
                }
            });
        }
        callees
    }
}

//! The parts of statements and expressions, for changing them in place. Each list is in the order of evaluation.

use crate::check::model::{Callee, Expression, ExpressionKind as Kind, Label, Statement, StatementKind};

pub enum Part<'t> {
    Expression(&'t mut Expression),
    Statement(&'t mut Statement),
}

impl<'t> From<&'t mut Expression> for Part<'t> {
    fn from(expression: &'t mut Expression) -> Self {
        Self::Expression(expression)
    }
}

impl<'t> From<&'t mut Statement> for Part<'t> {
    fn from(statement: &'t mut Statement) -> Self {
        Self::Statement(statement)
    }
}

fn parts<'t, T: 't>(nodes: impl IntoIterator<Item = &'t mut T>) -> Vec<Part<'t>>
where
    Part<'t>: From<&'t mut T>,
{
    nodes.into_iter().map(Part::from).collect()
}

pub fn of_statement(statement: &mut Statement) -> Vec<Part<'_>> {
    use StatementKind::*;
    match &mut statement.kind {
        Block(block) => parts(&mut block.statements),
        Expression(value) | Return(Some(value)) | Yield(value) => vec![value.into()],
        If { condition, then, otherwise } => {
            let branches = parts([&mut **then].into_iter().chain(otherwise.as_deref_mut()));
            [condition.into()].into_iter().chain(branches).collect()
        }
        Loop(repeated) => {
            let mut all = vec![(&mut repeated.body).into()];
            all.extend(parts(&mut repeated.step));
            all.insert(if repeated.tests_first { 0 } else { all.len() }, (&mut repeated.condition).into());
            all
        }
        Switch { value, sections } => {
            let mut tests = vec![value.into()];
            let mut statements = Vec::new();
            for section in sections {
                let labels = section.labels.iter_mut();
                tests.extend(labels.filter_map(|label| {
                    if let self::Label::Test(test) = label { Some(test.into()) } else { None }
                }));
                statements.extend(parts(&mut section.statements));
            }
            tests.into_iter().chain(statements).collect()
        }
        Try { body, catches } => {
            parts([&mut **body].into_iter().chain(catches.iter_mut().map(|catch| &mut catch.body)))
        }
        Finally { body, cleanup, .. } => parts([&mut **body, &mut **cleanup]),
        Break | Continue | Return(None) | Label(_) | Goto(_) | Rethrow(_) => Vec::new(),
    }
}

pub fn of_expression(expression: &mut Expression) -> Vec<Part<'_>> {
    match &mut expression.kind {
        Kind::Constant(_) | Kind::Default | Kind::Local(_) | Kind::Environment(_) => Vec::new(),
        Kind::Allocate | Kind::Error => Vec::new(),
        Kind::Statement(statement) => parts([&mut **statement]),
        Kind::Field { receiver, .. } => parts(receiver.as_deref_mut()),
        Kind::Length(operand)
        | Kind::Reference { place: operand, .. }
        | Kind::NewArray(operand)
        | Kind::Unary { operand, .. }
        | Kind::Convert { operand, .. }
        | Kind::IsNull(operand)
        | Kind::Is { operand, .. }
        | Kind::Throw(operand) => parts([&mut **operand]),
        Kind::Element { array: left, index: right }
        | Kind::Assign { place: left, value: right }
        | Kind::Binary { left, right, .. }
        | Kind::Logical { left, right, .. } => parts([&mut **left, &mut **right]),
        Kind::Call { callee, arguments } => parts(operand_of(callee).into_iter().chain(arguments)),
        Kind::New { arguments, .. } | Kind::ArrayOf(arguments) => parts(arguments),
        Kind::NewDelegate { callee, .. } => parts(operand_of(callee)),
        Kind::Conditional { condition, then, otherwise } => {
            parts([&mut **condition, &mut **then, &mut **otherwise])
        }
        Kind::Concatenate(texts) | Kind::Interpolate(texts) => {
            parts(texts.iter_mut().map(|text| &mut text.value))
        }
        Kind::Sequence { effects, value } => parts(effects.iter_mut().chain([&mut **value])),
    }
}

fn operand_of(callee: &mut Callee) -> Option<&mut Expression> {
    match callee {
        Callee::Method { receiver, .. } => receiver.as_mut(),
        Callee::Function { .. } => None,
        Callee::Delegate(delegate) => Some(delegate),
    }
}

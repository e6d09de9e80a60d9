//! Reductions: the sums, counts, minima and the like, which take in one *term* in each iteration.
//!
//! Each lane can keep a total of its own, because the order of the terms does not matter. For floats it does, so a
//! loop that adds them up stays as it is.

use rustc_hash::FxHashMap;

use super::dataflow::Dataflow;
use super::ranges::Range;
use crate::ir::{BinaryOp, Comparison, Kind, Op, Var};

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Binary(BinaryOp),
    /// The comparison is `Less` or `LessUnsigned`.
    Extreme {
        less: Comparison,
        is_least: bool,
    },
}

pub struct Reduction {
    pub operator: Operator,
    /// The term that changes nothing.
    pub identity: Var,
    pub term: Var,
}

impl Reduction {
    /// Finds how `next` comes from the header's parameter `total`. Should a term need the total so far, widening it
    /// fails later on.
    pub fn find(flow: &mut Dataflow, total: Var, next: Var) -> Option<Reduction> {
        let kind = flow.vars[total];
        if !matches!(kind, Kind::I32 | Kind::I64) {
            return None;
        }
        let order = flow.order.clone();
        let uses_total = |&(_, left, right): &(Operator, Var, Var)| left == total || right == total;
        let (operator, ..) = order.iter().filter_map(|&var| combination(flow, var)).find(uses_total)?;
        let identity = flow.integer(kind, operator.identity(kind));

        // For each value that is the total combined with a term, that term.
        let mut terms = FxHashMap::from_iter([(total, identity)]);
        for var in order {
            let term_of = |var| terms.get(&var).copied();
            let term = match (combination(flow, var), flow.op(var)) {
                (Some(_), Some(Op::Binary(BinaryOp::Subtract, left, right))) => term_of(left)
                    .filter(|_| operator == Operator::Binary(BinaryOp::Add))
                    .map(|term| flow.binary(BinaryOp::Subtract, term, right)),
                (Some((used, left, right)), _) if used == operator => {
                    let parts = term_of(left).zip(Some(right)).or(term_of(right).zip(Some(left)));
                    parts.map(|(term, more)| match term == identity {
                        true => more,
                        false => operator.apply(kind, term, more, |kind, op| flow.add(kind, op)),
                    })
                }
                (_, Some(Op::Select { condition, if_true, if_false })) => term_of(if_true)
                    .zip(term_of(if_false))
                    .map(|(one, other)| flow.select(condition, one, other)),
                _ => None,
            };
            terms.extend(term.map(|term| (var, term)));
        }
        Some(Reduction { operator, identity, term: *terms.get(&next)? })
    }
}

/// The operator with which a value comes from two others. A subtraction counts as an addition.
fn combination(flow: &Dataflow, var: Var) -> Option<(Operator, Var, Var)> {
    use BinaryOp::{Add, And, Or, Subtract, Xor};
    match flow.op(var)? {
        Op::Binary(op @ (Add | And | Or | Xor), left, right) => Some((Operator::Binary(op), left, right)),
        Op::Binary(Subtract, left, right) => Some((Operator::Binary(Add), left, right)),
        Op::Select { condition, if_true, if_false } => {
            let Op::Compare(how, left, right) = flow.op(condition)? else { return None };
            let less = match how {
                Comparison::Less | Comparison::LessOrEqual => Comparison::Less,
                Comparison::LessUnsigned | Comparison::LessOrEqualUnsigned => Comparison::LessUnsigned,
                Comparison::Equal | Comparison::NotEqual => return None,
            };
            let is_least = (if_true, if_false) == (left, right);
            let is_greatest = (if_true, if_false) == (right, left);
            (is_least || is_greatest).then_some((Operator::Extreme { less, is_least }, left, right))
        }
        _ => None,
    }
}

impl Operator {
    /// Combines two numbers, through whatever `emit` does with an operation.
    pub fn apply(self, kind: Kind, left: Var, right: Var, mut emit: impl FnMut(Kind, Op) -> Var) -> Var {
        match self {
            Operator::Binary(op) => emit(kind, Op::Binary(op, left, right)),
            Operator::Extreme { less, is_least } => {
                let condition = emit(Kind::I32, Op::Compare(less, left, right));
                let (if_true, if_false) = if is_least { (left, right) } else { (right, left) };
                emit(kind, Op::Select { condition, if_true, if_false })
            }
        }
    }

    fn identity(self, kind: Kind) -> i64 {
        match self {
            Operator::Extreme { less: Comparison::Less, is_least: true } => Range::any(kind).greatest as i64,
            Operator::Extreme { less: Comparison::Less, is_least: false } => Range::any(kind).least as i64,
            Operator::Extreme { is_least: true, .. } | Operator::Binary(BinaryOp::And) => -1,
            _ => 0,
        }
    }
}

//! No vector instruction divides integers. The commonest divisions by a constant become shifts and multiplications.

use super::dataflow::Dataflow;
use super::ranges::{Range, bits};
use crate::ir::{BinaryOp, Kind, Var};

/// Gives nothing if the division could fault. One that has no other form is added as it is.
pub fn divide(flow: &mut Dataflow, op: BinaryOp, dividend: Var, divisor: Var) -> Option<Var> {
    let constant = flow.constant(divisor).filter(|&constant| constant > 0)?;
    let is_signed = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
    let Some(quotient) = quotient(flow, dividend, constant, is_signed) else {
        return Some(flow.binary(op, dividend, divisor));
    };
    if matches!(op, BinaryOp::Divide | BinaryOp::DivideUnsigned) {
        return Some(quotient);
    }
    let whole = match constant.count_ones() {
        1 => shift(flow, BinaryOp::ShiftLeft, quotient, constant.ilog2().into()),
        _ => flow.binary(BinaryOp::Multiply, quotient, divisor),
    };
    Some(flow.binary(BinaryOp::Subtract, dividend, whole))
}

fn quotient(flow: &mut Dataflow, dividend: Var, divisor: i64, is_signed: bool) -> Option<Var> {
    let kind = flow.vars[dividend];
    let range = flow.range(dividend);
    if divisor.count_ones() != 1 {
        let (factor, count) = reciprocal(divisor, range, kind)?;
        let factor = flow.integer(kind, factor);
        let product = flow.binary(BinaryOp::Multiply, dividend, factor);
        return Some(shift(flow, BinaryOp::ShiftRightUnsigned, product, count));
    }
    let count = divisor.ilog2().into();
    if !is_signed || range.least >= 0 {
        return Some(shift(flow, BinaryOp::ShiftRightUnsigned, dividend, count));
    }
    // A shift rounds down and a division towards zero, so a negative number is raised first.
    let sign = shift(flow, BinaryOp::ShiftRight, dividend, bits(kind) - 1);
    let almost_one = flow.integer(kind, divisor - 1);
    let bias = flow.binary(BinaryOp::And, sign, almost_one);
    let raised = flow.binary(BinaryOp::Add, dividend, bias);
    Some(shift(flow, BinaryOp::ShiftRight, raised, count))
}

/// A factor and a count with which `x * factor >> count` is `x / divisor` throughout the range.
fn reciprocal(divisor: i64, range: Range, kind: Kind) -> Option<(i64, i64)> {
    let divisor = i128::from(divisor);
    (0..bits(kind) - 1).filter(|_| range.least >= 0).find_map(|count| {
        let factor = (1 << count) / divisor + 1;
        let error = factor * divisor - (1 << count);
        let is_exact = error * range.greatest < 1 << count;
        (is_exact && factor * range.greatest <= Range::any(kind).greatest).then_some((factor as i64, count))
    })
}

fn shift(flow: &mut Dataflow, op: BinaryOp, value: Var, count: i64) -> Var {
    let count = flow.integer(Kind::I32, count);
    flow.binary(op, value, count)
}

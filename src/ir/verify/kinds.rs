//! The IR's type check. Above all, no reference may pass for a number, or the stack maps would miss it.

use smallvec::{SmallVec, smallvec};

use super::rule::{Rule, Violation};
use super::vectors;
use crate::ir::Kind::{self, F32, F64, I32, I64, Ref};
use crate::ir::analysis::Graph;
use crate::ir::{
    AtomicOp, Base, BinaryOp, Callee, Comparison, Exit, Function, Instruction, Op, Place, Program, Scalar,
    UnaryOp, Var, VectorOp,
};

type Kinds = SmallVec<[Kind; 8]>;

pub fn check(program: &Program, function: &Function, graph: &Graph) -> Result<(), Violation> {
    let kinds = |vars: &[Var]| kinds_of(vars, function);
    for &id in &graph.order {
        let block = &function.blocks[id];
        for instruction in &block.instructions {
            let results = result_kinds(instruction, program, function);
            let has_valid_place =
                place_of(&instruction.op).is_none_or(|place| is_valid_base(place.base, function));
            Rule::OperandKinds.require(results.is_some() && has_valid_place, id, instruction)?;
            Rule::ResultKinds.require(results == Some(kinds(&instruction.results)), id, instruction)?;
        }
        let is_valid_exit = match &block.exit {
            Exit::Branch(condition, _) => function.vars[*condition] == I32,
            Exit::Switch { value, .. } => is_integer(function.vars[*value]),
            Exit::Return(values) => kinds(values)[..] == function.results,
            Exit::Jump(_) | Exit::Try(..) | Exit::Invoke(_) | Exit::Unreachable => true,
        };
        Rule::ExitKinds.require(is_valid_exit, id, &block.exit)?;
        for edge in block.exit.edges() {
            let parameters = &function.blocks[edge.target].parameters;
            Rule::ArgumentKinds.require(kinds(&edge.arguments) == kinds(parameters), id, edge)?;
        }
    }
    Ok(())
}

fn kinds_of(vars: &[Var], function: &Function) -> Kinds {
    vars.iter().map(|&var| function.vars[var]).collect()
}

fn is_integer(kind: Kind) -> bool {
    matches!(kind, I32 | I64)
}

fn place_of(op: &Op) -> Option<Place> {
    match op {
        Op::Vector(op) if let VectorOp::Load(run) | VectorOp::Store { run, .. } = **op => {
            Some(run.first.place)
        }
        _ => op.place(),
    }
}

fn is_valid_base(base: Base, function: &Function) -> bool {
    let kind = |var: Var| function.vars[var];
    match base {
        Base::Object(object) => kind(object) == Ref,
        Base::Element { array, index, .. } => kind(array) == Ref && kind(index) == I32,
        Base::Native { address, length, index, .. } => [address, length, index].map(kind) == [I64, I32, I32],
        Base::Ref { object, offset } => kind(object) == Ref && kind(offset) == I64,
        Base::Statics | Base::ThreadStatics | Base::Slot(_) => true,
    }
}

/// What an operation gives, or `None` if its operands do not suit it.
fn result_kinds(instruction: &Instruction, program: &Program, function: &Function) -> Option<Kinds> {
    let kind = |var: Var| function.vars[var];
    let gives = |result: Kind, is_valid: bool| is_valid.then(|| smallvec![result]);
    let gives_nothing = |is_valid: bool| is_valid.then(Kinds::new);
    let mut reads_vector = false;
    instruction.op.for_each_use(|var| reads_vector |= matches!(kind(var), Kind::Vector(_)));
    match instruction.op {
        Op::Vector(ref op) => {
            let results = kinds_of(&instruction.results, function);
            vectors::has_right_kinds(op, &results, function).then_some(results)
        }
        _ if reads_vector => None,
        Op::Constant(constant) => gives(constant.kind(), true),
        Op::Copy(value) => gives(kind(value), true),
        Op::Unary(op, value) => gives(kind(value), suits_unary(op, kind(value))),
        Op::Binary(op, left, right) => gives(kind(left), suits_binary(op, kind(left), kind(right))),
        Op::Compare(how, left, right) => {
            let is_equality = matches!(how, Comparison::Equal | Comparison::NotEqual);
            gives(I32, kind(left) == kind(right) && (is_equality || kind(left) != Ref))
        }
        Op::Select { condition, if_true, if_false } => {
            let chosen = kind(if_true);
            gives(chosen, kind(condition) == I32 && is_integer(chosen) && kind(if_false) == chosen)
        }
        Op::Convert { from, to, value } => {
            gives(to.kind(), kind(value) == from.kind() && from != Scalar::Ref && to != Scalar::Ref)
        }
        Op::Bits(value) => gives(if kind(value) == F32 { I32 } else { I64 }, kind(value).is_float()),

        Op::Load(access) => gives(access.scalar.kind(), true),
        Op::Store(access, value) => gives_nothing(kind(value) == access.scalar.kind()),
        Op::StoreYoung(access, value) => gives_nothing(kind(value) == Ref && access.scalar == Scalar::Ref),
        Op::Atomic(op, access, value) => {
            let stored = access.scalar.kind();
            let suits_op = match op {
                AtomicOp::Add => is_integer(stored),
                AtomicOp::Exchange => true,
                AtomicOp::CompareExchange { expected } => kind(expected) == stored,
            };
            gives(stored, suits_op && kind(value) == stored)
        }
        Op::MakeRef(_) => Some(smallvec![Ref, I64]),
        Op::Length(object) | Op::IsType(object, _) => gives(I32, kind(object) == Ref),
        Op::Narrow(object, _) => gives(Ref, kind(object) == Ref),
        Op::CheckNull(object) | Op::KeepAlive(object) => gives_nothing(kind(object) == Ref),
        Op::CheckBounds { index, length } => gives_nothing(kind(index) == I32 && kind(length) == I32),

        Op::New(id) | Op::NewReserved(id) => gives(Ref, !program.types[id].role.has_elements()),
        Op::NewArray(id, length) => gives(Ref, program.types[id].role.has_elements() && kind(length) == I32),
        Op::Reserve(_) | Op::Poll => gives_nothing(true),
        Op::Caught => Some(smallvec![Ref, I64]),
        Op::Unwind { exception, route } => gives_nothing(kind(exception) == Ref && kind(route) == I64),
        Op::Save(..) => gives_nothing(true),
        // The slot is a variable again after `landings`, and a wrong kind shows then.
        Op::Restore(_) => gives(kind(*instruction.results.first()?), true),
        Op::Call(callee, ref arguments) => {
            let signature = match callee {
                Callee::Direct(id) => &program.functions[id].signature(),
                Callee::Virtual(id) => &program.selectors[id].signature,
                Callee::Native(id) => &program.natives[id].signature,
            };
            let has_right_arguments = kinds_of(arguments, function)[..] == signature.parameters;
            has_right_arguments.then(|| Kinds::from_slice(&signature.results))
        }
    }
}

fn suits_unary(op: UnaryOp, operand: Kind) -> bool {
    match op {
        UnaryOp::Negate => operand != Ref,
        UnaryOp::Complement => is_integer(operand),
        _ => matches!(operand, F32 | F64),
    }
}

fn suits_binary(op: BinaryOp, left: Kind, right: Kind) -> bool {
    use BinaryOp::*;
    match op {
        Add | Subtract | Multiply | Divide | Remainder => left != Ref && right == left,
        DivideUnsigned | RemainderUnsigned | And | Or | Xor => is_integer(left) && right == left,
        ShiftLeft | ShiftRight | ShiftRightUnsigned => is_integer(left) && right == I32,
    }
}

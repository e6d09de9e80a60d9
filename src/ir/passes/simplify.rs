//! Propagates copies and constants, and folds what they decide.
//!
//! One sweep is enough for straight code, because in SSA form an operand is always simplified before the
//! instruction that uses it.

use cranelift_entity::SecondaryMap;

use super::fold;
use crate::ir::analysis::{Graph, table_for};
use crate::ir::{
    Base, BinaryOp, BlockId, Comparison, Constant, Exit, Function, Instruction, Op, Place, Scalar, Var,
};

/// Says whether a branch or a block parameter went away, after which another sweep may find more.
pub fn run(function: &mut Function) -> bool {
    let graph = Graph::of(function);
    let mut known = Known(table_for(function.vars.len()));
    let mut changed = false;
    for &id in &graph.order {
        changed |= replace_needless_parameters(function, &graph, id, &known);
        let block = &mut function.blocks[id];
        block.instructions.retain_mut(|instruction| known.simplify(instruction));
        function.names.pass_on_through(&block.instructions);
        block.exit.map_uses(|var| known.original(var));
        changed |= known.simplify_exit(&mut block.exit);
    }
    // What a loop passes back to its header is known only now.
    for &id in graph.order.iter().filter(|&&id| graph.latches(id).next().is_some()) {
        changed |= replace_needless_parameters(function, &graph, id, &known);
    }
    changed
}

/// Turns a parameter that always gets the same value into a copy of it. The unused parameter that takes
/// its place is left for the removal of dead code.
fn replace_needless_parameters(function: &mut Function, graph: &Graph, id: BlockId, known: &Known) -> bool {
    if id == Function::ENTRY || function.blocks[id].parameters.is_empty() {
        return false;
    }
    let mut predecessors = graph.predecessors[id].to_vec();
    predecessors.dedup();
    let edges = predecessors.iter().flat_map(|&from| function.blocks[from].exit.edges());
    let edges: Vec<_> = edges.filter(|edge| edge.target == id).collect();
    let only_value = |(position, &parameter): (usize, &Var)| {
        let mut values =
            edges.iter().map(|edge| known.original(edge.arguments[position])).filter(|&v| v != parameter);
        let first = values.next()?;
        // A folded branch may have cut off the way in from outside a loop, leaving only the loop's own values.
        let enters = |from: &BlockId| {
            !graph.dominates(id, *from) && function.blocks[*from].exit.edges().any(|e| e.target == id)
        };
        (values.all(|value| value == first) && predecessors.iter().any(enters)).then_some((position, first))
    };
    let needless: Vec<_> = function.blocks[id].parameters.iter().enumerate().filter_map(only_value).collect();

    let block = &mut function.blocks[id];
    let copies = needless.iter().map(|&(position, value)| {
        let unused = function.vars.push(function.vars[value]);
        let parameter = std::mem::replace(&mut block.parameters[position], unused);
        Instruction::new([parameter], Op::Copy(value), Default::default())
    });
    let copies: Vec<_> = copies.collect();
    block.instructions.splice(0..0, copies);
    !needless.is_empty()
}

/// The simplified operation that defines each variable seen so far.
struct Known(SecondaryMap<Var, Option<Op>>);

impl Known {
    fn original(&self, var: Var) -> Var {
        match self.0[var] {
            Some(Op::Copy(original)) => original,
            _ => var,
        }
    }

    fn constant(&self, var: Var) -> Option<Constant> {
        match self.0[var] {
            Some(Op::Constant(constant)) => Some(constant),
            _ => None,
        }
    }

    fn integer(&self, var: Var) -> Option<i64> {
        self.constant(var)?.as_integer()
    }

    fn is_object(&self, var: Var) -> bool {
        matches!(self.0[var], Some(Op::New(_) | Op::NewArray(..) | Op::Constant(Constant::String(_))))
    }

    /// Says whether the instruction is still needed.
    fn simplify(&mut self, instruction: &mut Instruction) -> bool {
        let op = &mut instruction.op;
        op.map_uses(|var| self.original(var));
        if let Some(place) = op.place_mut() {
            *place = self.look_through_ref(*place);
        }
        if let Some(simpler) = self.fold(op) {
            *op = simpler;
        }
        if let Some(&result) = instruction.results.last()
            && !matches!(op, Op::Call(..))
        {
            self.0[result] = Some(op.clone());
        }
        match *op {
            Op::CheckNull(object) => !self.is_object(object),
            Op::CheckBounds { index, length } => !self
                .integer(index)
                .zip(self.integer(length))
                .is_some_and(|(index, length)| (0..length).contains(&index)),
            _ => true,
        }
    }

    /// After inlining, a `ref` is often made and used in one function. Then the access can go straight to
    /// the place.
    fn look_through_ref(&self, place: Place) -> Place {
        match place.base {
            Base::Ref { offset, .. } if let Some(Op::MakeRef(target)) = self.0[offset] => {
                target.plus(place.offset)
            }
            _ => place,
        }
    }

    fn fold(&self, op: &Op) -> Option<Op> {
        let constant = match *op {
            Op::Unary(op, value) => fold::unary(op, self.constant(value)?)?,
            Op::Binary(op, left, right) if self.changes_nothing(op, right) => return Some(Op::Copy(left)),
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Multiply), left, right)
                if self.changes_nothing(op, left) =>
            {
                return Some(Op::Copy(right));
            }
            Op::Binary(op, left, right) => fold::binary(op, self.constant(left)?, self.constant(right)?)?,
            Op::Compare(Comparison::Equal, left, right) if self.differ(left, right) => Constant::I32(0),
            Op::Compare(Comparison::NotEqual, left, right) if self.differ(left, right) => Constant::I32(1),
            Op::Compare(comparison, left, right) => {
                Constant::I32(fold::compare(comparison, self.constant(left)?, self.constant(right)?)?.into())
            }
            Op::Convert { from, to, value } if keeps_bits(from, to) => return Some(Op::Copy(value)),
            Op::Convert { from, to, value } => fold::convert(from, to, self.constant(value)?)?,
            Op::Narrow(object, _) if self.is_object(object) || self.constant(object).is_some() => {
                return Some(Op::Copy(object));
            }
            Op::Length(array) if let Some(Op::NewArray(_, length)) = self.0[array] => {
                return Some(Op::Copy(length));
            }
            _ => return None,
        };
        Some(Op::Constant(constant))
    }

    /// Whether `x op operand` is `x`. Adding 0.0 is not such a case: it turns -0.0 into 0.0.
    fn changes_nothing(&self, op: BinaryOp, operand: Var) -> bool {
        let ones = [
            Constant::I32(1),
            Constant::I64(1),
            Constant::F32(1f32.to_bits()),
            Constant::F64(1f64.to_bits()),
        ];
        match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Or => self.integer(operand) == Some(0),
            BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::DivideUnsigned => {
                self.constant(operand).is_some_and(|it| ones.contains(&it))
            }
            _ => false,
        }
    }

    fn differ(&self, left: Var, right: Var) -> bool {
        self.is_object(left) && self.constant(right) == Some(Constant::Null)
    }

    /// Says whether a choice of edges became a plain jump.
    fn simplify_exit(&self, exit: &mut Exit) -> bool {
        while let Exit::Branch(condition, edges) = exit
            && let Some(negated) = self.negation_of(*condition)
        {
            *condition = negated;
            edges.reverse();
        }
        let taken = match &*exit {
            Exit::Branch(_, [first, second]) if first == second => Some(first),
            Exit::Branch(condition, edges) => {
                self.integer(*condition).map(|value| &edges[usize::from(value == 0)])
            }
            Exit::Switch { value, cases, default } => self
                .integer(*value)
                .map(|value| cases.iter().find(|(case, _)| *case == value).map_or(default, |(_, edge)| edge)),
            _ => None,
        };
        taken.cloned().map(|edge| *exit = Exit::Jump(edge)).is_some()
    }

    /// The `x` of `x == 0`, which is also how `!x` is written.
    fn negation_of(&self, condition: Var) -> Option<Var> {
        match self.0[condition] {
            Some(Op::Compare(Comparison::Equal, value, zero))
                if self.constant(zero) == Some(Constant::I32(0)) =>
            {
                matches!(self.0[value], Some(Op::Compare(..) | Op::IsType(..))).then_some(value)
            }
            _ => None,
        }
    }
}

/// Whether a cast leaves the variable's bits as they are, as from `int` to `uint` or from `char` to `int`.
fn keeps_bits(from: Scalar, to: Scalar) -> bool {
    from.kind() == to.kind() && to.size() >= 4
}

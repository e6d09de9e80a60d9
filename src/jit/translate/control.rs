//! Blocks, and the jumps between them.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, InstructionData, Opcode, Value};

use super::Translator;
use super::roots::RootLocations;
use crate::ir::{BlockId, Edge, Exit, Function, Var};
use crate::jit::{machine, traps};

/// A jump that is not yet written. Only when all the ways into a block are known can it be decided where
/// that block wants its references.
#[derive(Clone)]
pub(super) struct PendingJump<'a> {
    /// An empty block that splits the edge. It is to pass the arguments and jump on.
    edge_block: clif::Block,
    edge: &'a Edge,
    pub references: RootLocations,
    pub is_cold: bool,
}

impl<'a> Translator<'a> {
    pub(super) fn begin_block(&mut self, id: BlockId) {
        let block = self.clif_block(id);
        self.choose_where_roots_enter(id, block);
        self.finish_jumps_to(id);

        self.builder.switch_to_block(block);
        self.is_cold = id != Function::ENTRY && self.heat[id].is_cold();
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        self.enter_with_roots(id);
        self.enter_with_shadows(id);
        let parameters = self.builder.block_params(block).to_vec();
        self.define_all(&self.function.blocks[id].parameters, &parameters);
        if id == Function::ENTRY {
            self.create_slots();
        }
    }

    pub(super) fn end_block(&mut self, id: BlockId) {
        let exit = &self.function.blocks[id].exit;
        match exit {
            // The instruction that may throw has written the other edge of an `Invoke`.
            Exit::Jump(edge) | Exit::Invoke([edge, _]) => {
                let (target, arguments) = self.destination(id, edge);
                self.builder.ins().jump(target, &arguments);
            }
            Exit::Branch(condition, edges) => self.branch(id, *condition, edges),
            Exit::Switch { value, cases, default } => self.switch(*value, cases, default),
            Exit::Return(values) => {
                let values = self.values_of(values);
                self.builder.ins().return_(&values);
            }
            Exit::Try(..) => unreachable!("`landings` has replaced it"),
            Exit::Unreachable => {
                self.builder.ins().trap(traps::UNREACHABLE);
            }
        }
        // A switch passes no arguments, so even its back edges get edge blocks.
        for back_edge in exit.edges().filter(|edge| self.graph.dominates(edge.target, id)) {
            self.finish_jumps_to(back_edge.target);
        }
    }

    /// Cranelift places the second target of a branch straight after it, so the likelier side goes there.
    fn branch(&mut self, from: BlockId, condition: Var, [then, otherwise]: &'a [Edge; 2]) {
        let condition = self.value(condition);
        let (if_true, true_arguments) = self.destination(from, then);
        let (if_false, false_arguments) = self.destination(from, otherwise);
        if self.heat[then.target] < self.heat[otherwise.target] {
            self.builder.ins().brif(condition, if_true, &true_arguments, if_false, &false_arguments);
        } else {
            let opposite = self.opposite(condition);
            self.builder.ins().brif(opposite, if_false, &false_arguments, if_true, &true_arguments);
        }
    }

    /// A condition that holds exactly when this one does not.
    fn opposite(&mut self, condition: Value) -> Value {
        let dfg = &self.builder.func.dfg;
        match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) => self.opposite(arg),
            Some(InstructionData::IntCompare { args: [a, b], cond, .. }) => {
                self.builder.ins().icmp(cond.complement(), a, b)
            }
            Some(InstructionData::FloatCompare { args: [a, b], cond, .. }) => {
                self.builder.ins().fcmp(cond.complement(), a, b)
            }
            _ => self.builder.ins().icmp_imm_u(IntCC::Equal, condition, 0),
        }
    }

    /// A back edge needs no edge block, since its loop has decided where it wants its references.
    fn destination(&mut self, from: BlockId, edge: &'a Edge) -> (clif::Block, Vec<BlockArg>) {
        match self.graph.dominates(edge.target, from) {
            true => (self.clif_block(edge.target), self.arguments_along(edge)),
            false => (self.split_edge(edge), Vec::new()),
        }
    }

    fn arguments_along(&mut self, edge: &Edge) -> Vec<BlockArg> {
        let arguments = self.values_of(&edge.arguments).into_iter().chain(self.roots_passed_to(edge.target));
        arguments.map(BlockArg::Value).collect()
    }

    /// A block without parameters from which control goes along `edge`.
    pub(super) fn split_edge(&mut self, edge: &'a Edge) -> clif::Block {
        let references = self.locations_of(&self.live_along(edge));
        let is_only_way = self.graph.only_predecessor(edge.target).is_some();
        if edge.arguments.is_empty() && (is_only_way || references.is_empty()) {
            self.roots_enter_as(edge.target, references);
            return self.clif_block(edge.target);
        }
        let is_cold = self.is_cold || self.heat[edge.target].is_cold();
        let edge_block = if is_cold { self.new_cold_block() } else { self.new_block() };
        self.pending_jumps[edge.target].push(PendingJump { edge_block, edge, references, is_cold });
        edge_block
    }

    fn finish_jumps_to(&mut self, id: BlockId) {
        for PendingJump { edge_block, edge, references, .. } in std::mem::take(&mut self.pending_jumps[id]) {
            self.builder.switch_to_block(edge_block);
            self.resume_with(references);
            let target = self.clif_block(id);
            let arguments = self.arguments_along(edge);
            self.builder.ins().jump(target, &arguments);
        }
    }

    fn clif_block(&mut self, id: BlockId) -> clif::Block {
        *self.blocks[id].get_or_insert_with(|| {
            let block = self.builder.create_block();
            for &parameter in &self.function.blocks[id].parameters {
                self.builder.append_block_param(block, machine::type_of(self.function.vars[parameter]));
            }
            block
        })
    }
}

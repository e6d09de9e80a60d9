//! Blocks, and the jumps between them.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder};
use cranelift_frontend::Switch;

use super::Translator;
use crate::ir::{BlockId, Callee, Edge, Exit, Function, Inlining, Kind, Op, Var};
use crate::jit::{machine, traps};

impl Translator<'_> {
    pub(super) fn begin_block(&mut self, id: BlockId) {
        let block = self.clif_block(id);
        self.builder.switch_to_block(block);
        self.is_cold = self.is_rarely_run(id);
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        self.enter_with_roots(id);
        let parameters = self.builder.block_params(block).to_vec();
        self.define_all(&self.function.blocks[id].parameters, &parameters);
        if id == Function::ENTRY {
            self.create_slots();
        }
    }

    pub(super) fn exit(&mut self, exit: &Exit) {
        match exit {
            Exit::Jump(edge) => {
                let (target, arguments) = self.edge(edge);
                self.builder.ins().jump(target, &arguments);
            }
            Exit::Branch(condition, [then, otherwise]) => {
                let condition = self.value(*condition);
                let (then, otherwise) = (self.edge(then), self.edge(otherwise));
                self.builder.ins().brif(condition, then.0, &then.1, otherwise.0, &otherwise.1);
            }
            Exit::Switch { value, cases, default } => self.switch(*value, cases, default),
            Exit::Return(values) => {
                let values = self.values_of(values);
                self.builder.ins().return_(&values);
            }
            Exit::Unreachable => {
                self.builder.ins().trap(traps::UNREACHABLE);
            }
        }
    }

    /// Cranelift's helper chooses between jump tables and binary search, but passes no arguments. So each
    /// case goes through a block that does.
    fn switch(&mut self, value: Var, cases: &[(i64, Edge)], default: &Edge) {
        let mut relays = Vec::new();
        let mut relay = |this: &mut Self, edge: &Edge| {
            let block = this.new_block();
            relays.push((block, this.edge(edge)));
            block
        };
        let is_narrow = self.function.vars[value] == Kind::I32;
        let mut switch = Switch::new();
        for (case, edge) in cases {
            let unsigned = if is_narrow { u64::from(*case as u32) } else { *case as u64 };
            switch.set_entry(unsigned.into(), relay(self, edge));
        }
        let (otherwise, value) = (relay(self, default), self.value(value));
        switch.emit(&mut self.builder, value, otherwise);
        for (block, (target, arguments)) in relays {
            self.builder.switch_to_block(block);
            self.builder.ins().jump(target, &arguments);
        }
    }

    fn edge(&mut self, edge: &Edge) -> (clif::Block, Vec<BlockArg>) {
        let target = self.clif_block(edge.target);
        let mut arguments = self.values_of(&edge.arguments);
        arguments.extend(self.roots_passed_to(edge.target, target));
        (target, arguments.into_iter().map(BlockArg::Value).collect())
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

    /// The way to a fault, and a branch to what the library keeps out of line, such as growing a list.
    fn is_rarely_run(&self, id: BlockId) -> bool {
        let block = &self.function.blocks[id];
        let is_out_of_line = |op: &Op| {
            matches!(op, Op::Call(Callee::Direct(callee), _) if {
                let callee = &self.job.program.functions[*callee];
                callee.source.is_library && callee.inlining == Inlining::Never
            })
        };
        self.graph.only_predecessor(id).is_some()
            && (matches!(block.exit, Exit::Unreachable)
                || block.instructions.iter().any(|it| is_out_of_line(&it.op)))
    }
}

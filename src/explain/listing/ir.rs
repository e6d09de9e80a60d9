//! A function's IR as rows. Once the passes are done, they also show what the JIT will add for the collector: which
//! stores get a barrier, and which references are live at each safe point.

use std::collections::BTreeSet;

use super::{Lister, Row, SitedRow};
use crate::ir::analysis::{Definitions, Graph, Liveness, ReferenceNames};
use crate::ir::{Base, BlockId, Callee, Function, Op, Printer, Var};
use crate::jit::{Purpose, Site, Subject};

impl Lister<'_> {
    pub(super) fn ir_rows(&self, function: &Function) -> Vec<SitedRow> {
        let program = &self.prepared.program;
        let printer = Printer { program, function };
        let graph = Graph::of(function);
        let definitions = Definitions::of(function, &graph);
        let names = ReferenceNames { program, function, definitions: &definitions };
        let has_maps = self.prepared.is_finished && self.prepared.fast_paths.has_safe_points();
        let maps = has_maps.then(|| StackMaps::of(names, &graph));

        let mut rows = Vec::new();
        for (id, block) in &function.blocks {
            rows.push((Row { text: printer.block_header(id), is_header: true, ..Row::default() }, None));
            let mut upcoming = maps.as_ref().map_or(Vec::new(), |maps| maps.in_block(id));
            for instruction in &block.instructions {
                let op = &instruction.op;
                let live = if op.is_safe_point() { upcoming.pop() } else { None };
                let stack_map = live.filter(|_| self.may_collect_in(op));
                let row = Row { text: printer.instruction(instruction), stack_map, ..Row::default() };
                let purpose = self.purpose_of(op, &definitions);
                rows.push((row, Some(Site { origin: instruction.origin, purpose, subject: None })));
            }
            let exit = Row { text: printer.exit(&block.exit), ..Row::default() };
            rows.push((exit, Some(Site { origin: block.exit_origin, ..Site::default() })));
        }
        rows
    }

    fn purpose_of(&self, op: &Op, definitions: &Definitions) -> Purpose {
        match op {
            Op::Poll => Purpose::Poll,
            _ if self.prepared.is_finished && self.job.has_barrier(op, definitions) => Purpose::Barrier,
            _ => Purpose::Program,
        }
    }

    /// Whether a safe point needs a stack map. The way to a handler is covered by the map of the call that threw.
    fn may_collect_in(&self, safe_point: &Op) -> bool {
        match safe_point {
            Op::Caught => false,
            Op::Call(Callee::Native(_), _) => {
                self.job.may_collect(Site { subject: Subject::of(safe_point), ..Site::default() })
            }
            _ => true,
        }
    }
}

struct StackMaps<'a> {
    names: ReferenceNames<'a>,
    liveness: Liveness,
    /// The references in locals whose address is taken. They are in every map.
    in_slots: Vec<String>,
}

impl<'a> StackMaps<'a> {
    fn of(names: ReferenceNames<'a>, graph: &Graph) -> StackMaps<'a> {
        let function = names.function;
        let used_slot = |op: &Op| if let Base::Slot(slot) = op.place()?.base { Some(slot) } else { None };
        let mut in_slots = Vec::new();
        for slot in BTreeSet::from_iter(function.instructions().filter_map(|it| used_slot(&it.op))) {
            for offset in function.slots[slot].references().map(|field| field.offset) {
                in_slots.push(format!("{} in {slot}+{offset}", names.in_slot(slot, offset)));
            }
        }
        StackMaps { names, liveness: Liveness::of_references(function, graph), in_slots }
    }

    /// The map of each safe point of a block, last first.
    fn in_block(&self, id: BlockId) -> Vec<Vec<String>> {
        let map = |live: Vec<Var>| {
            let in_variables = live.into_iter().map(|var| format!("{} in {var}", self.names.of(var)));
            in_variables.chain(self.in_slots.iter().cloned()).collect()
        };
        self.liveness.across_safe_points(self.names.function, id).into_iter().map(map).collect()
    }
}

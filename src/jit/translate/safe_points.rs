//! Safe points and stack maps: how a moving collector finds and updates the references in a frame.
//!
//! Just before a safe point, each live reference is saved to a stack slot of its own, and the stack map
//! lists those slots. Afterwards it is loaded again, perhaps with a new address. Two things keep that cheap:
//!
//! - For an allocation or a poll, all of it happens on the slow path. The fast path keeps its registers.
//! - In SSA form a variable never changes, so it is saved at most once, and loaded only when next used.
//!
//! Under a conservative collector there are no [`Roots`], and a safe point is a plain call.

use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, Value, types};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Translator;
use crate::ir::analysis::{Graph, Liveness, find_loops};
use crate::ir::{BlockId, Callee, Function, Op, Var};
use crate::jit::machine::{self, POINTER, Region};
use crate::jit::sites::Purpose;
use crate::jit::symbols::Symbol;
use crate::threads::ThreadContext;

/// Where a reference is up to date at some point in the code. It is always in at least one of the two.
#[derive(Clone, Copy)]
struct Held {
    in_register: Option<Value>,
    in_slot: bool,
}

const ONLY_IN_SLOT: Held = Held { in_register: None, in_slot: true };

/// Follows the references of one function while it is translated.
pub struct Roots {
    liveness: Liveness,
    /// For each loop's header, whether the loop makes calls.
    loop_calls: SecondaryMap<BlockId, Option<bool>>,
    slots: SecondaryMap<Var, Option<clif::StackSlot>>,
    /// The references in locals whose address is taken. They are in every stack map.
    permanent: Vec<(clif::StackSlot, u32)>,
    /// Where each block expects its live references. The first jump to it decides.
    expected: SecondaryMap<BlockId, Option<Vec<(Var, Held)>>>,
    /// Where the references are right now.
    held: FxHashMap<Var, Held>,
    /// What is live across each of the current block's remaining safe points, last first.
    upcoming: Vec<Vec<Var>>,
}

impl Roots {
    pub fn new(function: &Function, graph: &Graph) -> Roots {
        let mut loop_calls = SecondaryMap::new();
        for body in find_loops(graph) {
            let is_call = |op: &Op| matches!(op, Op::Call(Callee::Direct(_) | Callee::Virtual(_), _));
            let always_calls = |latch| body.always_before(latch, function, graph).any(|it| is_call(&it.op));
            loop_calls[body.header] = Some(graph.latches(body.header).all(always_calls));
        }
        Roots {
            liveness: Liveness::of_references(function, graph),
            loop_calls,
            slots: SecondaryMap::new(),
            permanent: Vec::new(),
            expected: SecondaryMap::new(),
            held: FxHashMap::default(),
            upcoming: Vec::new(),
        }
    }

    pub fn define(&mut self, var: Var, value: Value) {
        if self.liveness.is_tracked(var) {
            self.held.insert(var, Held { in_register: Some(value), in_slot: false });
        }
    }

    pub fn add_permanent(&mut self, slot: clif::StackSlot, offset: u32) {
        self.permanent.push((slot, offset));
    }
}

impl Translator<'_> {
    /// The references that are live across the next safe point.
    pub(super) fn next_safe_point(&mut self) -> Vec<Var> {
        self.roots.as_mut().and_then(|roots| roots.upcoming.pop()).unwrap_or_default()
    }

    /// Makes a call during which the collector may run.
    pub(super) fn safe_point(
        &mut self,
        live: &[Var],
        call: impl FnOnce(&mut Self) -> clif::Inst,
    ) -> clif::Inst {
        live.iter().for_each(|&var| self.save(var));
        let call = call(self);
        if let Some(roots) = &mut self.roots {
            let saved = live.iter().filter_map(|&var| roots.slots[var]).map(|slot| (slot, 0));
            for (slot, offset) in saved.chain(roots.permanent.iter().copied()) {
                let entry = clif::UserStackMapEntry { ty: POINTER, slot, offset };
                self.builder.func.dfg.append_user_stack_map_entry(call, entry);
            }
            roots.held = live.iter().map(|&var| (var, ONLY_IN_SLOT)).collect();
        }
        call
    }

    pub(super) fn call_slow_path(&mut self, symbol: Symbol, arguments: &[Value], live: &[Var]) {
        let callee = self.import(symbol);
        self.safe_point(live, |this| this.builder.ins().call(callee, arguments));
    }

    /// Runs `slow` if the condition holds and `fast` if not, and gives the addresses that either produces.
    /// The slow side ends by putting every reference back where the fast side has it.
    pub(super) fn fast_or_slow(
        &mut self,
        is_slow: Value,
        live: &[Var],
        fast: impl FnOnce(&mut Self) -> Vec<Value>,
        slow: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let (fast_block, slow_block, after) = (self.new_block(), self.new_cold_block(), self.new_block());
        let wanted = self.where_held(live);
        self.builder.ins().brif(is_slow, slow_block, &[], fast_block, &[]);

        let rejoin = |this: &mut Self, results: Vec<Value>| {
            let arguments: Vec<_> =
                results.iter().copied().chain(this.conform_to(&wanted)).map(BlockArg::Value).collect();
            this.builder.ins().jump(after, &arguments);
            results.len()
        };
        self.builder.switch_to_block(fast_block);
        let results = fast(self);
        rejoin(self, results);
        self.builder.switch_to_block(slow_block);
        let results = slow(self);
        let count = rejoin(self, results);

        let results = (0..count).map(|_| self.builder.append_block_param(after, POINTER)).collect();
        let held = self.as_parameters_of(after, wanted);
        self.roots.iter_mut().for_each(|roots| roots.held = held.iter().copied().collect());
        self.builder.switch_to_block(after);
        results
    }

    pub(super) fn poll(&mut self, live: &[Var]) {
        self.label(Purpose::Poll);
        let requested = self.load_from_context(types::I32, ThreadContext::POLL_OFFSET);
        let stop = |this: &mut Self| {
            this.label(Purpose::PollSlowPath);
            this.call_slow_path(Symbol::Poll, &[], live);
            Vec::new()
        };
        self.fast_or_slow(requested, live, |_| Vec::new(), stop);
    }

    /// With stack maps, being an operand has kept the object alive. A conservative collector needs the
    /// address to really be somewhere until now, and Cranelift keeps only values that are used.
    pub(super) fn keep_alive(&mut self, object: Var) {
        if self.roots.is_none() {
            let (object, null) = (self.value(object), self.address(0));
            self.store_to_context(object, ThreadContext::PENDING_STORE_OFFSET);
            self.builder.ins().sequence_point();
            self.store_to_context(null, ThreadContext::PENDING_STORE_OFFSET);
        }
    }

    /// The present value of `var`, if it is a reference that a collection may have changed.
    pub(super) fn current_reference(&mut self, var: Var) -> Option<Value> {
        let held = *self.roots.as_ref()?.held.get(&var)?;
        held.in_register.or_else(|| {
            let slot = self.slot_address(var)?;
            let in_register = Some(self.load(Region::Spills, POINTER, slot, 0));
            self.roots.as_mut()?.held.insert(var, Held { in_register, ..held });
            in_register
        })
    }

    pub(super) fn enter_with_roots(&mut self, id: BlockId) {
        if let Some(roots) = &mut self.roots {
            roots.held = roots.expected[id].iter().flatten().copied().collect();
            roots.upcoming = roots.liveness.across_safe_points(self.function, id);
        }
    }

    /// The extra arguments of a jump to `id`. Where paths meet, a reference may have been reloaded on one of
    /// them, so it travels as a block parameter.
    pub(super) fn roots_passed_to(&mut self, id: BlockId, block: clif::Block) -> Vec<Value> {
        let Some(roots) = &self.roots else { return Vec::new() };
        let paths_meet = self.graph.only_predecessor(id).is_none();
        let expected = roots.expected[id].clone();
        let (live, loop_calls) = (roots.liveness.on_entry(id).to_vec(), roots.loop_calls[id]);
        let expected = expected.unwrap_or_else(|| {
            let mut wanted = self.where_held(&live);
            for (var, held) in &mut wanted {
                match loop_calls {
                    // Each turn's call would push it out of its register anyway.
                    Some(true) => *held = ONLY_IN_SLOT,
                    Some(false) => held.in_register = self.current_reference(*var),
                    None => {}
                }
            }
            if paths_meet { self.as_parameters_of(block, wanted) } else { wanted }
        });
        let arguments = if paths_meet { self.conform_to(&expected) } else { Vec::new() };
        self.roots.iter_mut().for_each(|roots| roots.expected[id] = Some(expected.clone()));
        arguments
    }

    fn where_held(&self, live: &[Var]) -> Vec<(Var, Held)> {
        self.roots.iter().flat_map(|roots| live.iter().map(|var| (*var, roots.held[var]))).collect()
    }

    /// Gives `block` a parameter for each of these references that is in a register.
    fn as_parameters_of(&mut self, block: clif::Block, mut wanted: Vec<(Var, Held)>) -> Vec<(Var, Held)> {
        for (_, held) in &mut wanted {
            held.in_register = held.in_register.map(|_| self.builder.append_block_param(block, POINTER));
        }
        wanted
    }

    /// Saves and loads until the references are where they are wanted, and gives those wanted in registers.
    fn conform_to(&mut self, wanted: &[(Var, Held)]) -> Vec<Value> {
        wanted.iter().filter(|(_, held)| held.in_slot).for_each(|&(var, _)| self.save(var));
        wanted
            .iter()
            .filter(|(_, held)| held.in_register.is_some())
            .map(|&(var, _)| self.value(var))
            .collect()
    }

    fn save(&mut self, var: Var) {
        let held = self.roots.as_mut().and_then(|roots| roots.held.get_mut(&var));
        if let Some(Held { in_register: Some(value), in_slot: in_slot @ false }) = held {
            *in_slot = true;
            let value = *value;
            if let Some(slot) = self.slot_address(var) {
                self.store(Region::Spills, value, slot, 0);
            }
        }
    }

    fn slot_address(&mut self, var: Var) -> Option<Value> {
        let slot = *self.roots.as_mut()?.slots[var]
            .get_or_insert_with(|| self.builder.create_sized_stack_slot(machine::word_slot()));
        Some(self.builder.ins().stack_addr(POINTER, slot, 0))
    }
}

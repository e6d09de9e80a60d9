//! Follows each reference through a function: is it up to date in a register, in its stack slot, or in both?
//!
//! In SSA form a variable never changes, so it is saved at most once. A safe point leaves it only in its slot,
//! and it is loaded again only when next used.

use cranelift_codegen::ir::{self as clif, InstBuilder, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translator;
use crate::ir::analysis::{Graph, Liveness, Loop, find_loops};
use crate::ir::{BlockId, Callee, Edge, Function, Op, Var};
use crate::jit::machine::{self, POINTER, Region};

/// Where a reference is up to date at some point in the code. It is always in at least one of the two.
#[derive(Clone, Copy, PartialEq)]
pub struct RootLocation {
    in_register: Option<Value>,
    in_slot: bool,
}

/// Where each of some references is.
pub type RootLocations = Vec<(Var, RootLocation)>;

pub struct Roots {
    liveness: Liveness,
    /// For the header of each loop that has a safe point, the references that deserve a register in it.
    wanted_in_loop: SecondaryMap<BlockId, Option<FxHashSet<Var>>>,
    slot_numbers: SecondaryMap<Var, u32>,
    slots: FxHashMap<u32, clif::StackSlot>,
    /// The references in locals whose address is taken. They are in every stack map.
    pub permanent: Vec<(clif::StackSlot, u32)>,
    /// Where each block expects its live references.
    expected: SecondaryMap<BlockId, RootLocations>,
    /// Those that are in the same register on every way into a block, and so need no parameter.
    inherited: SecondaryMap<BlockId, RootLocations>,
    /// Where the references are right now.
    locations: FxHashMap<Var, RootLocation>,
    /// What is live across each of the current block's remaining safe points, last first.
    upcoming: Vec<Vec<Var>>,
}

impl Roots {
    pub fn new(function: &Function, graph: &Graph) -> Roots {
        let liveness = Liveness::of_references(function, graph);
        let mut wanted_in_loop = SecondaryMap::new();
        for body in find_loops(graph) {
            if body.instructions(function).any(|instruction| instruction.op.is_safe_point()) {
                wanted_in_loop[body.header] = Some(worth_a_register(&body, function, graph));
            }
        }
        Roots {
            slot_numbers: liveness.share_slots(function, graph),
            liveness,
            wanted_in_loop,
            slots: FxHashMap::default(),
            permanent: Vec::new(),
            expected: SecondaryMap::new(),
            inherited: SecondaryMap::new(),
            locations: FxHashMap::default(),
            upcoming: Vec::new(),
        }
    }

    pub fn define(&mut self, var: Var, value: Value) {
        if self.liveness.is_tracked(var) {
            self.locations.insert(var, RootLocation { in_register: Some(value), in_slot: false });
        }
    }

    /// After a safe point, every reference in a register is stale.
    pub fn keep_only_slots_of(&mut self, live: &[Var]) {
        self.locations =
            live.iter().map(|&var| (var, RootLocation { in_register: None, in_slot: true })).collect();
    }
}

/// What a loop uses, unless each iteration makes a call, which would push it out of its register anyway.
fn worth_a_register(body: &Loop, function: &Function, graph: &Graph) -> FxHashSet<Var> {
    let is_call = |op: &Op| matches!(op, Op::Call(Callee::Direct(_) | Callee::Virtual(_), _));
    let always_calls = |latch| body.always_before(latch, function, graph).any(|it| is_call(&it.op));
    let mut used = FxHashSet::default();
    if !graph.latches(body.header).all(always_calls) {
        body.instructions(function).for_each(|it| it.op.for_each_use(|var| _ = used.insert(var)));
    }
    used
}

impl Translator<'_> {
    /// The references that are live across the next safe point.
    pub(super) fn next_safe_point(&mut self) -> Vec<Var> {
        let of_roots = self.roots.as_mut().map(|roots| &mut roots.upcoming);
        let of_shadows = self.shadows.as_mut().map(|shadows| &mut shadows.upcoming);
        of_roots.or(of_shadows).and_then(Vec::pop).unwrap_or_default()
    }

    /// The present value of `var`, if it is a reference that a collection may have changed.
    pub(super) fn current_reference(&mut self, var: Var) -> Option<Value> {
        let location = *self.roots.as_ref()?.locations.get(&var)?;
        location.in_register.or_else(|| {
            let slot = self.slot_of(var)?;
            let address = self.builder.ins().stack_addr(POINTER, slot, 0);
            let in_register = Some(self.load(Region::Spills, POINTER, address, 0));
            self.roots.as_mut()?.locations.insert(var, RootLocation { in_register, ..location });
            in_register
        })
    }

    /// Puts a reference in its slot, unless it is there already, and gives the slot.
    pub(super) fn spill(&mut self, var: Var) -> Option<clif::StackSlot> {
        let slot = self.slot_of(var)?;
        let location = self.roots.as_mut()?.locations.get_mut(&var)?;
        if let RootLocation { in_register: Some(value), in_slot: false } = *location {
            location.in_slot = true;
            let address = self.builder.ins().stack_addr(POINTER, slot, 0);
            self.store(Region::Spills, value, address, 0);
        }
        Some(slot)
    }

    fn slot_of(&mut self, var: Var) -> Option<clif::StackSlot> {
        let roots = self.roots.as_mut()?;
        let slot = roots.slots.entry(roots.slot_numbers[var]);
        Some(*slot.or_insert_with(|| self.builder.create_sized_stack_slot(machine::word_slot())))
    }

    pub(super) fn locations_of(&self, live: &[Var]) -> RootLocations {
        self.roots.iter().flat_map(|roots| live.iter().map(|var| (*var, roots.locations[var]))).collect()
    }

    pub(super) fn resume_with(&mut self, references: RootLocations) {
        if let Some(roots) = &mut self.roots {
            roots.locations = references.into_iter().collect();
        }
    }

    pub(super) fn all_locations(&self) -> RootLocations {
        self.roots
            .iter()
            .flat_map(|roots| &roots.locations)
            .map(|(&var, &location)| (var, location))
            .collect()
    }

    /// The references that are live in the edge's target, and then those that it passes.
    pub(super) fn live_along(&self, edge: &Edge) -> Vec<Var> {
        let of_roots = self.roots.as_ref().map(|roots| &roots.liveness);
        let of_shadows = self.shadows.as_ref().map(|shadows| &shadows.liveness);
        of_roots.or(of_shadows).map_or(Vec::new(), |liveness| liveness.along(edge))
    }

    pub(super) fn roots_enter_as(&mut self, id: BlockId, references: RootLocations) {
        if let Some(roots) = &mut self.roots {
            roots.expected[id] = references;
        }
    }

    /// Where paths meet, a reference is expected where the common paths have it, and rare paths adapt. A loop
    /// saves its references beforehand, so that no iteration has to.
    pub(super) fn choose_where_roots_enter(&mut self, id: BlockId, block: clif::Block) {
        let Some(roots) = &self.roots else { return };
        let pending_jumps = &self.pending_jumps[id];
        if pending_jumps.is_empty() {
            return;
        }
        let all_cold = pending_jumps.iter().all(|jump| jump.is_cold);
        let common: Vec<_> = pending_jumps.iter().filter(|jump| all_cold || !jump.is_cold).collect();
        let (mut expected, mut inherited) = (Vec::new(), Vec::new());
        for (position, &var) in roots.liveness.on_entry(id).iter().enumerate() {
            // A parameter would hide from Cranelift that the reference is invariant in a loop with no safe point.
            let first = pending_jumps[0].references[position].1;
            let is_settled = pending_jumps.iter().all(|jump| jump.references[position].1 == first);
            if is_settled && first.in_register.is_some() && roots.wanted_in_loop[id].is_none() {
                inherited.push((var, first));
                continue;
            }
            let locations = || common.iter().map(|jump| jump.references[position].1);
            let (in_register, in_slot) = match &roots.wanted_in_loop[id] {
                Some(wanted) => (wanted.contains(&var), true),
                None if locations().all(|it| it.in_slot) => {
                    (locations().all(|it| it.in_register.is_some()), true)
                }
                None => (true, false),
            };
            let in_register = in_register.then(|| self.builder.append_block_param(block, POINTER));
            expected.push((var, RootLocation { in_register, in_slot }));
        }
        self.roots_enter_as(id, expected);
        self.roots.iter_mut().for_each(|roots| roots.inherited[id] = std::mem::take(&mut inherited));
    }

    pub(super) fn enter_with_roots(&mut self, id: BlockId) {
        if let Some(roots) = &mut self.roots {
            roots.locations = roots.expected[id].iter().chain(&roots.inherited[id]).copied().collect();
            roots.upcoming = roots.liveness.across_safe_points(self.function, id);
        }
    }

    /// The extra arguments of a jump to `id`. A reference may have been reloaded on one of the ways there, so
    /// it travels as a block parameter.
    pub(super) fn roots_passed_to(&mut self, id: BlockId) -> Vec<Value> {
        let expected = self.roots.as_ref().map(|roots| roots.expected[id].clone());
        self.move_roots_to(&expected.unwrap_or_default())
    }

    /// Gives `block` a parameter for each of these references that is in a register.
    pub(super) fn as_parameters_of(
        &mut self,
        block: clif::Block,
        mut wanted: RootLocations,
    ) -> RootLocations {
        for (_, location) in &mut wanted {
            location.in_register =
                location.in_register.map(|_| self.builder.append_block_param(block, POINTER));
        }
        wanted
    }

    /// Saves and loads until the references are where they are wanted, and gives those wanted in registers.
    pub(super) fn move_roots_to(&mut self, wanted: &[(Var, RootLocation)]) -> Vec<Value> {
        for &(var, _) in wanted.iter().filter(|(_, location)| location.in_slot) {
            self.spill(var);
        }
        let in_registers = wanted.iter().filter(|(_, location)| location.in_register.is_some());
        in_registers.map(|&(var, _)| self.value(var)).collect()
    }
}

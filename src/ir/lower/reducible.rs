//! Gives every loop one way in, which `goto` may have spoilt.
//!
//! A loop that has several gets a new header, the *dispatcher*. Each jump into the loop first writes where it was
//! going in a variable, and the dispatcher switches on that.
//!
//! ```text
//! if (c) goto b;                  to = c ? 1 : 0;
//! a: ...                          header: if (to == 1) goto b;
//! b: ...                          a: ...
//! goto a;                         b: ...; to = 0; goto header;
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Block, BlockId, Constant, Edge, Exit, Function, Instruction, Kind, Op};

/// The function is fresh from lowering, so no block has parameters.
pub fn make_reducible(function: &mut Function) {
    let reachable = components(function, &[Function::ENTRY], |_| true).concat();
    // Each is a loop's header and its other blocks, among which there may be further loops.
    let mut pending = vec![(Function::ENTRY, reachable)];
    while let Some((header, mut body)) = pending.pop() {
        body.retain(|&block| block != header);
        for cycle in cycles_with_ways_in(function, header, &body) {
            let header = match cycle.entries()[..] {
                [only] => only,
                _ => add_dispatcher(function, &cycle),
            };
            pending.push((header, cycle.blocks));
        }
    }
}

/// Blocks that can all reach each other.
struct Cycle {
    blocks: Vec<BlockId>,
    /// The jumps from outside, each as its source and its target.
    ways_in: Vec<(BlockId, BlockId)>,
}

impl Cycle {
    /// In the order in which they were made, which puts the top of a `while` before all that is in it.
    fn entries(&self) -> Vec<BlockId> {
        let mut entries = Vec::from_iter(self.ways_in.iter().map(|&(_, target)| target));
        entries.sort();
        entries.dedup();
        entries
    }
}

fn cycles_with_ways_in(function: &Function, header: BlockId, body: &[BlockId]) -> Vec<Cycle> {
    let cycles = cycles_among(function, body).into_iter().map(|blocks| Cycle { blocks, ways_in: Vec::new() });
    let mut cycles = Vec::from_iter(cycles);
    let mut cycle_of = FxHashMap::default();
    for (index, cycle) in cycles.iter().enumerate() {
        cycle_of.extend(cycle.blocks.iter().map(|&block| (block, index)));
    }
    for &from in body.iter().chain([&header]) {
        for edge in function.blocks[from].exit.edges() {
            if let Some(&index) = cycle_of.get(&edge.target)
                && cycle_of.get(&from) != Some(&index)
            {
                cycles[index].ways_in.push((from, edge.target));
            }
        }
    }
    cycles
}

/// Gives the dispatcher.
fn add_dispatcher(function: &mut Function, cycle: &Cycle) -> BlockId {
    let entries = cycle.entries();
    let destination = function.vars.push(Kind::I32);
    let cases = entries.iter().zip(0..).skip(1).map(|(&entry, case)| (case, entry.into())).collect();
    let exit = Exit::Switch { value: destination, cases, default: entries[0].into() };
    let dispatcher = function.blocks.push(Block { exit, ..Block::default() });

    let mut outside = Vec::from_iter(cycle.ways_in.iter().map(|&(from, _)| from));
    outside.dedup();
    // From inside, a jump takes the detour only if it must, to break a cycle. An iterator that resumes in the
    // middle of its loop then passes the dispatcher once in each iteration.
    let rest = Vec::from_iter(cycle.blocks.iter().copied().filter(|&block| block != entries[0]));
    let in_cycles =
        FxHashSet::from_iter(cycles_among(function, &rest).into_iter().flatten().chain([entries[0]]));

    // The two sides cannot share a detour, which would be another way in.
    let mut from_outside = FxHashMap::default();
    let mut from_inside = FxHashMap::default();
    for (&entry, case) in entries.iter().zip(0..) {
        let choose = Instruction::new([destination], Op::Constant(Constant::I32(case)), Default::default());
        let detour =
            Block { instructions: vec![choose], exit: Exit::Jump(dispatcher.into()), ..Block::default() };
        if in_cycles.contains(&entry) {
            from_inside.insert(entry, function.blocks.push(detour.clone()));
        }
        from_outside.insert(entry, function.blocks.push(detour));
    }
    redirect(function, &outside, &from_outside);
    redirect(function, &cycle.blocks, &from_inside);
    dispatcher
}

fn redirect(function: &mut Function, sources: &[BlockId], detours: &FxHashMap<BlockId, BlockId>) {
    for &from in sources {
        for Edge { target, .. } in function.blocks[from].exit.edges_mut() {
            *target = detours.get(target).copied().unwrap_or(*target);
        }
    }
}

/// The cycles that keep to these blocks. A block that only jumps to itself has one way in anyway.
fn cycles_among(function: &Function, blocks: &[BlockId]) -> Vec<Vec<BlockId>> {
    let allowed = FxHashSet::from_iter(blocks);
    let mut found = components(function, blocks, |block| allowed.contains(&block));
    found.retain(|component| component.len() > 1);
    found
}

/// The strongly connected components that `roots` lead to through allowed blocks.
fn components(
    function: &Function,
    roots: &[BlockId],
    is_allowed: impl Fn(BlockId) -> bool,
) -> Vec<Vec<BlockId>> {
    let mut search =
        Tarjan { function, is_allowed, open: Vec::new(), positions: FxHashMap::default(), found: Vec::new() };
    roots.iter().for_each(|&root| _ = search.visit(root));
    search.found
}

struct Tarjan<'a, IsAllowed> {
    function: &'a Function,
    is_allowed: IsAllowed,
    /// The blocks that have been visited and are in no component yet.
    open: Vec<BlockId>,
    /// Where each visited block is in `open`, for as long as it is.
    positions: FxHashMap<BlockId, Option<usize>>,
    found: Vec<Vec<BlockId>>,
}

impl<IsAllowed: Fn(BlockId) -> bool> Tarjan<'_, IsAllowed> {
    /// Gives the position of the earliest open block that `block` leads back to, if there is one.
    fn visit(&mut self, block: BlockId) -> Option<usize> {
        if !(self.is_allowed)(block) {
            return None;
        }
        if let Some(&position) = self.positions.get(&block) {
            return position;
        }
        let position = self.open.len();
        self.open.push(block);
        self.positions.insert(block, Some(position));
        let earliest =
            self.function.blocks[block].exit.edges().filter_map(|edge| self.visit(edge.target)).min();
        if earliest.is_some_and(|earliest| earliest < position) {
            return earliest;
        }
        let component = self.open.split_off(position);
        self.positions.extend(component.iter().map(|&member| (member, None)));
        self.found.push(component);
        None
    }
}

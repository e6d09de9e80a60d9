//! Replaces a call of a small function with a copy of its body.
//!
//! Saving the call is the lesser gain. The greater is that the other passes then see through it: a
//! struct's method stops needing its address, and a list's indexer becomes an array access. Each copied
//! instruction remembers the call that it came from, so stack traces look the same as without inlining.

use std::cmp::Reverse;
use std::mem::take;

use cranelift_entity::EntityRef;

use crate::ir::analysis::{ExactTypes, Graph, Heat, ReturnedTypes};
use crate::ir::{
    BlockId, Callee, Edge, Exit, Function, FunctionId, InlineId, InlinedCall, Inlining, Instruction, Kind,
    Op, Program, RegionId, SlotId, SourceLine, Var,
};

// The largest callee, in instructions, that is inlined...
/// ...anywhere: it is hardly longer than the call.
const TINY: usize = 14;
/// ...into a function that may be called often.
const SMALL: usize = 45;
/// ...into a loop.
const HOT: usize = 130;
/// ...if it has a loop, which outweighs the call, and gets more registers in a function of its own.
const LOOPING: usize = 25;
/// ...if it dispatches on an argument whose type is known here, as `list.Count(x => ..)` does. Much of it then
/// folds away.
const SPECIALIZED: usize = 400;
/// ...when `AggressiveInlining` asks for it.
const REQUESTED: usize = 1000;

/// How many instructions a function may gain in one round from callees that are neither tiny nor requested.
const GROWTH: usize = 600;
/// No function gains more than this, whatever is requested, so nested requests cannot explode.
const MOST_GROWTH: usize = 5000;

/// Says whether the function changed. Only callees that pass `is_ready` are inlined.
pub fn run(
    function: &mut Function,
    program: &Program,
    returned: &ReturnedTypes,
    is_called_often: bool,
    is_ready: impl Fn(FunctionId) -> bool,
) -> bool {
    let graph = Graph::of(function);
    let heat = Heat::of_blocks(function, &graph, program);
    let exact_types = ExactTypes::of(function, &graph, program, returned);
    let has_loop = heat.values().any(|heat| heat.is_in_loop());
    // The innermost loops get the first share of the growth.
    let mut blocks: Vec<BlockId> = function.blocks.keys().collect();
    blocks.sort_by_key(|&id| Reverse(heat[id]));

    let mut growth = 0;
    let mut changed = false;
    for mut id in blocks {
        let usual_limit = usual_limit(heat[id], is_called_often);
        let is_cold = heat[id].is_cold();
        for instruction in take(&mut function.blocks[id].instructions) {
            let Op::Call(Callee::Direct(callee_id), ref arguments) = instruction.op else {
                function.blocks[id].instructions.push(instruction);
                continue;
            };
            let callee = &program.functions[callee_id];
            // Outside busy code, only what it returns can matter, as when a `foreach` asks for its enumerator.
            let may_specialize =
                usual_limit > TINY || (has_loop && !is_cold && callee.results == [Kind::Ref]);
            let limit = match callee.inlining {
                _ if growth > MOST_GROWTH || !is_ready(callee_id) => None,
                _ if repeats_in_vain(function, instruction.origin, callee_id, callee) => None,
                Inlining::Never => None,
                Inlining::Aggressive if !is_cold => Some(REQUESTED),
                _ if growth > GROWTH => Some(TINY),
                _ if may_specialize && dispatches_on_known_type(callee, arguments, &exact_types) => {
                    Some(SPECIALIZED)
                }
                _ if size_within(callee, usual_limit).is_some() && callee.has_loop() => {
                    Some(usual_limit.min(LOOPING))
                }
                _ => Some(usual_limit),
            };
            match limit.and_then(|limit| size_within(callee, limit)) {
                Some(size) => {
                    id = splice(function, id, instruction, callee_id, callee);
                    growth += size;
                    changed = true;
                }
                None => function.blocks[id].instructions.push(instruction),
            }
        }
    }
    changed
}

fn usual_limit(heat: Heat, is_called_often: bool) -> usize {
    match heat {
        Heat::Loops(1..) => HOT,
        Heat::Loops(0) if is_called_often => SMALL,
        _ => TINY,
    }
}

/// Whether a call is a recursive one in a copy of its callee that has type tests. They were a guess already, and each
/// level deeper is less likely to run.
fn repeats_in_vain(function: &Function, call: SourceLine, callee_id: FunctionId, callee: &Function) -> bool {
    let mut around = std::iter::successors(call.inlined, |&id| function.inlined[id].call_site.inlined);
    around.any(|id| function.inlined[id].callee == callee_id)
        && callee.instructions().any(|instruction| matches!(instruction.op, Op::IsType(..)))
}

fn dispatches_on_known_type(callee: &Function, arguments: &[Var], exact_types: &ExactTypes) -> bool {
    let passed = callee.parameters().iter().zip(arguments);
    let mut known = passed.filter(|&(_, &argument)| exact_types.get(argument).is_some());
    let dispatches_on = |parameter| {
        callee.instructions().take(2 * SPECIALIZED).any(|instruction| match instruction.op {
            Op::IsType(object, _) => object == parameter,
            Op::Call(Callee::Virtual(_), ref arguments) => arguments[0] == parameter,
            _ => false,
        })
    };
    known.any(|(&parameter, _)| dispatches_on(parameter))
}

/// Whether a direct call in such a block of a busy function would be inlined, if there is room.
pub fn is_likely(callee: &Function, heat: Heat) -> bool {
    callee.inlining != Inlining::Never && size_within(callee, usual_limit(heat, true)).is_some()
}

/// Whether a function is tiny, and neither calls nor allocates.
pub fn is_trivial(callee: &Function) -> bool {
    callee.inlining != Inlining::Never
        && size_within(callee, TINY).is_some()
        && !callee.instructions().any(|instruction| instruction.op.is_safe_point())
}

/// The function's size, if that is within the limit. Constants are free: they become immediate operands.
fn size_within(function: &Function, limit: usize) -> Option<usize> {
    let counted = function.instructions().filter(|it| !matches!(it.op, Op::Constant(_) | Op::Copy(_)));
    let mut size = counted.take(limit + 1).count();
    if size <= limit {
        size += function.blocks.values().map(|block| block.exit.edges().count()).sum::<usize>() / 2;
    }
    (size <= limit).then_some(size)
}

/// Ends block `id` with a jump into a copy of the callee. Gives the block that the copy returns to.
fn splice(
    function: &mut Function,
    id: BlockId,
    call: Instruction,
    callee_id: FunctionId,
    callee: &Function,
) -> BlockId {
    let Op::Call(_, arguments) = call.op else { unreachable!("the caller saw a call") };
    let after = function.split_exit(id, &call.results);

    // The callee's tables are appended to the caller's, so each index moves by a fixed amount.
    let this_call = function.inlined.push(InlinedCall { callee: callee_id, call_site: call.origin });
    let first_slot = function.slots.len();
    let first_block = function.blocks.len();
    let first_region = function.regions.len();
    let moved_slot = |slot: SlotId| SlotId::new(first_slot + slot.index());
    let moved_region = |region: RegionId| RegionId::new(first_region + region.index());
    // What the callee does not catch goes to the region around the call.
    let region_of = |inner: Option<RegionId>| inner.map(moved_region).or(call.origin.region);
    let origin = |origin: SourceLine| {
        let moved = |inner: InlineId| InlineId::new(this_call.index() + 1 + inner.index());
        SourceLine {
            inlined: Some(origin.inlined.map_or(this_call, moved)),
            region: region_of(origin.region),
            ..origin
        }
    };
    for inner in callee.inlined.values() {
        function.inlined.push(InlinedCall { call_site: origin(inner.call_site), ..*inner });
    }
    for slot in callee.slots.values() {
        function.slots.push(slot.clone());
    }
    for mut region in callee.regions.values().cloned() {
        region.outer = region_of(region.outer);
        for filter in region.catches.iter_mut().filter_map(|clause| clause.filter.as_mut()) {
            filter.environments = moved_slot(filter.environments);
        }
        function.regions.push(region);
    }
    let first_var = function.vars.len();
    callee.vars.values().for_each(|&kind| _ = function.vars.push(kind));
    let moved_var = |var: Var| Var::new(first_var + var.index());
    // A parameter, or a local of the library, would tell the reader of a listing less than where the value came from.
    if !callee.source.is_library {
        let moved_local = |var| (!callee.parameters().contains(&var)).then(|| moved_var(var));
        function.names.add_inlined(callee_id, &callee.names, moved_local);
    }

    for mut block in callee.blocks.values().cloned() {
        block.map_variables(moved_var);
        for instruction in &mut block.instructions {
            instruction.origin = origin(instruction.origin);
            if let Some(slot) = instruction.op.slot_mut() {
                *slot = moved_slot(*slot);
            }
        }
        block.exit_origin = origin(block.exit_origin);
        block.exit.edges_mut().for_each(|edge| edge.target = BlockId::new(first_block + edge.target.index()));
        match block.exit {
            Exit::Return(values) => block.exit = Exit::Jump(Edge { target: after, arguments: values }),
            Exit::Try(ref mut region, _) => *region = moved_region(*region),
            _ => {}
        }
        function.blocks.push(block);
    }
    function.blocks[id].exit = Exit::Jump(Edge { target: BlockId::new(first_block), arguments });
    after
}

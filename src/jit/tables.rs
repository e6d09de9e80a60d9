//! Reads Cranelift's notes on a compiled function into the plain tables that the runtime uses.

use cranelift_codegen::{FinalizedMachCallSite, FinalizedMachExceptionHandler};
use rustc_hash::FxHashMap;

use super::sites::{NamedRoot, Sites};
use super::traps;
use crate::code::{
    AllocatesFor, CatchClause, CompiledMethod, Filter, InlineChain, Landing, SourcePosition, TryRegion,
};
use crate::ir::{self, Function, Program, SourceLine};

/// The method's addresses count from zero until it is linked.
pub fn describe(
    program: &Program,
    function: &Function,
    code: &cranelift_codegen::CompiledCode,
    sites: &Sites,
) -> CompiledMethod {
    let buffer = &code.buffer;
    let stack_maps = buffer.user_stack_maps().iter().map(|(return_offset, frame_size, map)| {
        // Cranelift counts a slot from the stack pointer, and the runtime from the frame pointer.
        let from_frame_pointer =
            |(_, from_stack_pointer): (_, u32)| from_stack_pointer as i32 - *frame_size as i32;
        (*return_offset, map.entries().map(from_frame_pointer).collect())
    });
    let traps = buffer.traps().iter().filter_map(|trap| Some((trap.offset, traps::trap_for(trap.code)?)));

    let mut chains = FxHashMap::<SourceLine, InlineChain>::default();
    let mut chain =
        |origin| chains.entry(origin).or_insert_with(|| inline_chain(program, function, origin)).clone();
    let located = buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
    let mut positions: Vec<_> = located
        .map(|range| (range.start..range.end, chain(sites.all[range.loc.bits() as usize].origin)))
        .collect();
    // A stack overflow strikes in the prologue, which Cranelift gives no location.
    let first_line = sites.all.iter().map(|site| site.origin).find(|origin| origin.line != 0);
    if let (Some(origin), Some((first, _))) = (first_line, positions.first()) {
        positions.insert(0, (0..first.start, chain(outermost(function, origin))));
    }

    CompiledMethod {
        addresses: 0..code.code_buffer().len(),
        stack_maps: stack_maps.collect(),
        root_names: root_names(code, sites),
        positions,
        traps: traps.collect(),
        landings: buffer.call_sites().filter_map(landing).collect(),
        regions: function.regions.values().map(|region| try_region(program, region, code)).collect(),
    }
}

fn root_names(code: &cranelift_codegen::CompiledCode, sites: &Sites) -> Vec<(u32, Vec<(i32, String)>)> {
    let Some(frame) = code.buffer.frame_layout().filter(|_| !sites.roots.is_empty()) else {
        return Vec::new();
    };
    let located = code.buffer.get_srclocs_sorted();
    let placed = |root: &NamedRoot| {
        let from_stack_pointer = frame.stackslots[root.slot].offset + root.offset;
        (from_stack_pointer as i32 - frame.frame_to_fp_offset as i32, root.name.clone())
    };
    let names_at = |return_offset: u32| {
        let call = located.get(located.partition_point(|range| range.end < return_offset))?;
        Some((return_offset, sites.roots.get(&call.loc)?.iter().map(placed).collect()))
    };
    code.buffer.user_stack_maps().iter().filter_map(|&(return_offset, ..)| names_at(return_offset)).collect()
}

fn landing(call: FinalizedMachCallSite) -> Option<Landing> {
    let &[FinalizedMachExceptionHandler::Tag(region, handler)] = call.exception_handlers else { return None };
    let frame_size = call.frame_offset.expect("Cranelift gives it for a call that has a handler");
    Some(Landing { return_offset: call.ret_addr, handler, frame_size, region: region.as_u32() })
}

fn try_region(
    program: &Program,
    region: &ir::TryRegion,
    code: &cranelift_codegen::CompiledCode,
) -> TryRegion {
    let clause = |clause: &ir::CatchClause| CatchClause {
        types: program.type_sets[clause.types].members.iter().map(|id| id.as_u32()).collect(),
        filter: clause.filter.map(|filter| Filter {
            number: filter.function.as_u32(),
            // A filter that captures nothing has no slot, and reads none.
            environments: offset_in_frame(filter.environments, code).unwrap_or(0),
        }),
    };
    TryRegion {
        outer: region.outer.map(ir::RegionId::as_u32),
        catches: region.catches.iter().map(clause).collect(),
    }
}

/// Where a slot of the IR is, from the frame pointer. Its number is the key of Cranelift's slot.
fn offset_in_frame(slot: ir::SlotId, code: &cranelift_codegen::CompiledCode) -> Option<i32> {
    let frame = code.buffer.frame_layout()?;
    let placed = frame
        .stackslots
        .values()
        .find(|it| it.key.is_some_and(|key| key.bits() == u64::from(slot.as_u32())))?;
    Some(placed.offset as i32 - frame.frame_to_fp_offset as i32)
}

/// The origin, then the call that it was inlined at, and so on out to a line of `function` itself.
fn call_sites(function: &Function, origin: SourceLine) -> impl Iterator<Item = SourceLine> {
    std::iter::successors(Some(origin), |origin| origin.inlined.map(|call| function.inlined[call].call_site))
}

fn outermost(function: &Function, origin: SourceLine) -> SourceLine {
    call_sites(function, origin).last().unwrap_or(origin)
}

pub fn inline_chain(program: &Program, function: &Function, origin: SourceLine) -> InlineChain {
    let position = |origin: SourceLine| {
        let source = program.source_of(function, origin);
        SourcePosition {
            method: source.name.as_str().into(),
            file: program.file_of(function, origin).clone(),
            line: origin.line,
            is_library: source.is_library,
            is_internal: source.is_internal,
            allocates_for: allocates_for(source.allocates_for),
        }
    };
    call_sites(function, origin).map(position).collect()
}

fn allocates_for(purpose: ir::AllocatesFor) -> AllocatesFor {
    match purpose {
        ir::AllocatesFor::Result => AllocatesFor::Result,
        ir::AllocatesFor::Growth => AllocatesFor::Growth,
        ir::AllocatesFor::Text => AllocatesFor::Text,
        ir::AllocatesFor::Enumeration => AllocatesFor::Enumeration,
        ir::AllocatesFor::Threading => AllocatesFor::Threading,
        ir::AllocatesFor::Engine => AllocatesFor::Engine,
    }
}

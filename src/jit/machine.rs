//! How Cranelift is set up, and how Mini's kinds and calls map to the machine's.

use cranelift_codegen::ir::{self as clif, AbiParam, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};

use crate::ir::{Kind, Lane, Signature};
use crate::platform::cpu;

/// The type of a reference or any other address.
pub const POINTER: clif::Type = types::I64;

/// Between managed methods. Unlike C's convention, it returns several values, such as a struct, in registers.
pub const MANAGED_CALL: CallConv = CallConv::Tail;
/// Into a slow path. The callee saves every register, so the fast path beside it loses none.
pub const SLOW_PATH_CALL: CallConv = CallConv::PreserveAll;

/// Into and out of Rust: whatever C uses on this system.
pub fn native_call() -> CallConv {
    CallConv::triple_default(&target_lexicon::HOST)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Full,
    /// No algebra, and register allocation in one pass: slower code, in half the time and memory.
    Quick,
}

/// Describes this CPU to Cranelift. `verify` has it check each function, which doubles the compile time.
pub fn host(effort: Effort, verify: bool) -> OwnedTargetIsa {
    let is_quick = effort == Effort::Quick;
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", if is_quick { "none" } else { "speed" }),
        ("regalloc_algorithm", if is_quick { "single_pass" } else { "backtracking" }),
        ("enable_verifier", if verify { "true" } else { "false" }),
        // The runtime walks the stack along the chain of frame pointers.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        // One register always points at the thread's context.
        ("enable_pinned_reg", "true"),
        // A large frame touches each of its pages, so that it cannot step over the guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("enable_multi_ret_implicit_sret", "true"),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    cpu::description().finish(settings::Flags::new(flags)).expect("the settings suit this CPU")
}

pub fn type_of(kind: Kind) -> clif::Type {
    match kind {
        Kind::I32 => types::I32,
        Kind::I64 => types::I64,
        Kind::F32 => types::F32,
        Kind::F64 => types::F64,
        Kind::Ref => POINTER,
        Kind::Vector(Lane::I8) => types::I8X16,
        Kind::Vector(Lane::I16) => types::I16X8,
        Kind::Vector(Lane::I32) => types::I32X4,
        Kind::Vector(Lane::I64) => types::I64X2,
        Kind::Vector(Lane::F32) => types::F32X4,
        Kind::Vector(Lane::F64) => types::F64X2,
    }
}

pub fn signature(convention: CallConv, signature: &Signature) -> clif::Signature {
    let convert = |kinds: &[Kind]| kinds.iter().map(|&kind| AbiParam::new(type_of(kind))).collect();
    clif::Signature {
        params: convert(&signature.parameters),
        returns: convert(&signature.results),
        call_conv: convention,
    }
}

/// Memory that never overlaps another region, so Cranelift may keep a loaded value across a store to one.
///
/// Every access must name its region, and one location must always name the same one. Otherwise Cranelift
/// may drop a store or reuse a stale load.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    /// All that a `ref` can name: objects, statics, and locals whose address is taken.
    Program,
    ThreadContext,
    /// Where references wait during a safe point.
    Spills,
    /// The collector's cards and dirty bits, and the tables of types and methods.
    Tables,
}

/// The flags for an access to `region`. It never traps: null and bounds are checked beforehand.
pub fn memory_flags(function: &mut clif::Function, region: Region) -> clif::MemFlagsData {
    unaligned_flags(function, region).with_aligned()
}

/// The same for a vector, which is aligned only as one of its lanes is.
pub fn unaligned_flags(function: &mut clif::Function, region: Region) -> clif::MemFlagsData {
    let description = match region {
        Region::Program => "program",
        Region::ThreadContext => "thread context",
        Region::Spills => "spills",
        Region::Tables => "tables",
    };
    let data = clif::AliasRegionData { user_id: region as u32, description: description.into() };
    clif::MemFlagsData::new().with_notrap().with_alias_region(Some(function.dfg.alias_regions.insert(data)))
}

/// A stack slot for one reference.
pub fn word_slot() -> clif::StackSlotData {
    clif::StackSlotData::new(
        clif::StackSlotKind::ExplicitSlot,
        POINTER.bytes(),
        POINTER.bytes().ilog2() as u8,
    )
}

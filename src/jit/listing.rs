//! One function's CLIF and machine code as plain data, for `mini dump` and the explorer.
//!
//! It is compiled exactly as for a run, but never linked.

use std::ops::Range;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{self as clif, ExternalName, InstructionData};
use rustc_hash::FxHashMap;

use super::sites::{Purpose, Site, Subject};
use super::symbols::Symbol;
use super::translate::{needs_barrier, remainder_address};
use super::{JitError, Job, unit};
use crate::code::CompiledMethod;
use crate::gc::{Barrier, WhileMarking};
use crate::ir::analysis::Definitions;
use crate::ir::{Callee, FunctionId, Kind, Op};
use crate::object::Address;
use crate::object::layout::WORD;

/// A block's header, or an instruction.
pub struct ClifLine {
    /// As Cranelift prints it, less its comments and memory flags, and with the callee named.
    pub text: String,
    /// `None` for a header.
    pub site: Option<Site>,
    pub is_call: bool,
    /// If the job names roots: what the instruction's stack map lists, as in `head in ss0+0`.
    pub stack_map: Vec<String>,
}

/// All offsets count from the first byte of `code`.
pub struct MachineCode {
    pub code: Vec<u8>,
    /// In ascending order. What the register allocator adds between them has no site.
    pub sites: Vec<(Range<u32>, Site)>,
    /// Where each direct call has its operand, and its callee's name.
    pub calls: Vec<(u32, String)>,
    /// From the frame pointer down to the stack pointer.
    pub frame_size: u32,
    pub method: CompiledMethod,
}

impl Job<'_> {
    /// What Mini hands to Cranelift, before Cranelift's own optimisations.
    pub fn clif_listing(&self, id: FunctionId) -> Vec<ClifLine> {
        let (function, sites) = unit::clif_for(self, Symbol::Function(id));
        let mut lines = Vec::new();
        for block in function.layout.blocks() {
            let text = header(&function, block);
            lines.push(ClifLine { text, site: None, is_call: false, stack_map: Vec::new() });
            lines.extend(function.layout.block_insts(block).map(|instruction| {
                let location = function.srcloc(instruction);
                let site = sites.all.get(location.bits() as usize);
                // The instructions that follow a call may share its location.
                let has_map = function.dfg.user_stack_map_entries(instruction).is_some();
                let roots = sites.roots.get(&location).filter(|_| has_map).into_iter().flatten();
                ClifLine {
                    text: self.instruction_text(&function, instruction),
                    site: Some(site.copied().unwrap_or_default()),
                    is_call: function.dfg.insts[instruction].opcode().is_call(),
                    stack_map: roots.map(|it| format!("{} in {}+{}", it.name, it.slot, it.offset)).collect(),
                }
            }));
        }
        lines
    }

    fn instruction_text(&self, function: &clif::Function, instruction: clif::Inst) -> String {
        let printed = function.dfg.display_inst(instruction).to_string();
        let text = [", stack_map=", "  ; "]
            .iter()
            .fold(&*printed, |text, end| text.split_once(end).map_or(text, |(before, _)| before));
        let data = &function.dfg.insts[instruction];
        if let Some(flags) = data.memflags() {
            return text.replace(&function.dfg.mem_flags[flags].to_string(), "");
        }
        if let InstructionData::Call { func_ref, .. } | InstructionData::TryCall { func_ref, .. } = *data
            && let ExternalName::User(name) = function.dfg.ext_funcs[func_ref].name
        {
            let callee = Symbol::decode(&function.params.user_named_funcs()[name]);
            return text.replace(&func_ref.to_string(), &callee.name(self.program));
        }
        text.to_owned()
    }

    pub fn machine_code(&self, id: FunctionId) -> Result<MachineCode, JitError> {
        let symbol = Symbol::Function(id);
        let mut context = Context::new();
        let (_, sites) = unit::clif_for(self, symbol);
        let unit = unit::compile(self, symbol, &mut context)?;
        let buffer = &context.compiled_code().expect("it has just been compiled").buffer;
        let located = buffer.get_srclocs_sorted();
        let site = |bits: u32| sites.all.get(bits as usize).copied();
        Ok(MachineCode {
            sites: located.iter().filter_map(|it| Some((it.start..it.end, site(it.loc.bits())?))).collect(),
            calls: unit.calls.iter().map(|&(offset, callee)| (offset, callee.name(self.program))).collect(),
            frame_size: buffer.frame_layout().map_or(0, |frame| frame.frame_to_fp_offset),
            method: unit.method.expect("a function has tables"),
            code: unit.code,
        })
    }

    /// Whether a collection can happen during the call that has this site.
    pub fn may_collect(&self, call: Site) -> bool {
        match call.subject {
            Some(Subject::Call(Callee::Native(id))) => !self.natives[id].is_leaf,
            Some(Subject::Call(_)) => true,
            _ => !matches!(call.purpose, Purpose::Program | Purpose::Barrier),
        }
    }

    /// Whether translation puts a write barrier beside this instruction.
    pub fn has_barrier(&self, op: &Op, definitions: &Definitions) -> bool {
        let (Op::Store(access, value) | Op::Atomic(_, access, value)) = *op else { return false };
        needs_barrier(self.fast_paths.barrier(), access, value, definitions)
    }

    /// What each address that is built into the code stands for.
    pub fn address_names(&self) -> FxHashMap<usize, String> {
        let program = self.program;
        let data = &self.data;
        let mut names = FxHashMap::default();
        let mut name = |address: Address, name: String| names.insert(address.0, name);
        name(data.statics, "statics".into());
        for field in program.statics.fields.iter().filter(|field| field.offset > 0) {
            name(data.statics + field.offset as usize, format!("&{}", program.labels[field.label]));
        }
        for (id, descriptor) in &data.descriptors {
            name(Address::of(*descriptor), format!("type {}", program.types[id].name));
        }
        for (id, &address) in &data.strings {
            name(address, format!("{:?}", String::from_utf16_lossy(&program.strings[id])));
        }
        for (id, table) in &data.membership {
            name(Address::of(table.as_ptr()), format!("types that are {}", program.type_sets[id].name));
        }
        for (id, native) in &self.natives {
            name(Address::of(native.function()), Symbol::Native(id).name(program));
        }
        for kind in [Kind::F32, Kind::F64] {
            name(Address(remainder_address(kind)), "runtime.remainder".into());
        }
        for (address, table) in barrier_constants(self.fast_paths.barrier()) {
            name(address, table.into());
        }
        // An empty table has a small, dangling address, which must not rename a number.
        names.retain(|&address, _| address > WORD << 16);
        names
    }
}

fn header(function: &clif::Function, block: clif::Block) -> String {
    let typed = |&value| format!("{value}: {}", function.dfg.value_type(value));
    let parameters: Vec<_> = function.dfg.block_params(block).iter().map(typed).collect();
    let parameters =
        if parameters.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) };
    format!("{block}{parameters}{}:", if function.layout.is_cold(block) { " cold" } else { "" })
}

fn barrier_constants(barrier: Barrier) -> Vec<(Address, &'static str)> {
    match barrier {
        Barrier::None => Vec::new(),
        Barrier::DirtyPages(pages) => vec![(pages.table, "dirty pages")],
        Barrier::Cards(cards) => {
            let mut constants = vec![
                (cards.heap_start, "heap start"),
                (Address(cards.heap_start.0.wrapping_neg()), "minus heap start"),
                (Address(cards.heap_size), "heap size"),
                (cards.ranks, "generations"),
                (cards.cards, "cards"),
                (cards.bundles, "card bundles"),
                (cards.is_marking, "is marking in the background"),
            ];
            if let WhileMarking::Watch { table, .. } = cards.while_marking {
                constants.push((table, "write watch"));
            }
            constants
        }
    }
}

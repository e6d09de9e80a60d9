//! Translates one function from Mini's IR to Cranelift's (CLIF).
//!
//! Most instructions map one to one. The interesting ones are where the collector shows through, and each
//! has a file: [`allocation`], [`barriers`] and [`safe_points`]. They read the collector's [`FastPaths`]
//! and never ask which collector it is.
//!
//! [`FastPaths`]: crate::gc::FastPaths

mod allocation;
mod arithmetic;
mod barriers;
mod calls;
mod control;
mod exceptions;
mod memory;
mod root_names;
mod roots;
mod safe_points;
mod shadows;
mod switches;
mod vector_memory;
mod vectors;

use cranelift_codegen::ir::{self as clif, InstBuilder, SourceLoc, Value};
use cranelift_entity::SecondaryMap;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;

pub use self::arithmetic::remainder_address;
pub use self::barriers::needs_barrier;
use self::barriers::{is_bulk_copy, is_store};
use self::control::PendingJump;
use self::roots::Roots;
use self::shadows::Shadows;
use super::Job;
use super::machine::{self, MANAGED_CALL, POINTER, Region};
use super::sites::{Purpose, Site, Sites, Subject};
use super::symbols::Symbol;
use crate::ir::analysis::{Definitions, Graph, Heat};
use crate::ir::{BlockId, Edge, Function, Instruction, Op, SlotId, SourceLine, Var};

/// Gives the CLIF, and the site that each of its source locations stands for.
pub fn translate(job: &Job, function: &Function) -> (clif::Function, Sites) {
    let mut clif = clif::Function::new();
    clif.signature = machine::signature(MANAGED_CALL, &function.signature());
    let mut context = FunctionBuilderContext::new();
    let graph = Graph::of(function);
    let mut translator = Translator {
        job,
        function,
        graph: &graph,
        definitions: Definitions::of(function, &graph),
        builder: FunctionBuilder::new(&mut clif, &mut context),
        heat: Heat::of_blocks(function, &graph, job.program),
        blocks: SecondaryMap::new(),
        pending_jumps: SecondaryMap::new(),
        values: SecondaryMap::with_capacity(function.vars.len()),
        chain_lengths: SecondaryMap::new(),
        slots: SecondaryMap::new(),
        imports: FxHashMap::default(),
        roots: job.fast_paths.has_safe_points().then(|| Roots::new(function, &graph)),
        shadows: (job.is_observed && !job.fast_paths.has_safe_points())
            .then(|| Shadows::new(function, &graph)),
        sites: Sites::default(),
        block: Function::ENTRY,
        last_descriptor: SecondaryMap::new(),
        origin: SourceLine::default(),
        subject: None,
        is_hasty: job.is_hasty(function),
        is_cold: false,
        is_in_bulk_copy: false,
        context: None,
        reserved: None,
        handler: None,
    };
    graph.order.iter().for_each(|&id| translator.block(id));
    let Translator { mut builder, sites, .. } = translator;
    builder.seal_all_blocks();
    builder.finalize(job.isa.frontend_config());
    (clif, sites)
}

struct Translator<'a> {
    job: &'a Job<'a>,
    function: &'a Function,
    graph: &'a Graph,
    definitions: Definitions<'a>,
    builder: FunctionBuilder<'a>,
    heat: SecondaryMap<BlockId, Heat>,
    blocks: SecondaryMap<BlockId, Option<clif::Block>>,
    pending_jumps: SecondaryMap<BlockId, Vec<PendingJump<'a>>>,
    values: SecondaryMap<Var, Option<Value>>,
    /// How many arithmetic instructions lead up to each variable, one after another.
    chain_lengths: SecondaryMap<Var, u8>,
    slots: SecondaryMap<SlotId, Option<clif::StackSlot>>,
    imports: FxHashMap<Symbol, clif::FuncRef>,
    /// Present if the collector moves objects, and so must know where every reference is.
    roots: Option<Roots>,
    /// Present if it does not, but `mini heap` wants to know all the same.
    shadows: Option<Shadows>,
    sites: Sites,
    block: BlockId,
    /// The object whose type each block has last asked for, and the answer.
    last_descriptor: SecondaryMap<BlockId, Option<(Var, Value)>>,
    /// Where the instruction being translated came from.
    origin: SourceLine,
    subject: Option<Subject>,
    /// Whether short code matters more than fast code, because it takes less time to compile.
    is_hasty: bool,
    /// Whether the block being translated is rarely run, and belongs at the end of the function.
    is_cold: bool,
    /// Whether the instruction is one of the many stores that copy a large struct.
    is_in_bulk_copy: bool,
    /// A copy of the pinned register, kept for the length of one instruction's fast path.
    context: Option<Value>,
    /// Where the next object goes that an [`Op::Reserve`] has made room for.
    reserved: Option<Value>,
    /// Where control goes if the instruction being translated throws, if that is in this function.
    handler: Option<&'a Edge>,
}

impl Translator<'_> {
    fn block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        self.block = id;
        self.begin_block(id);
        for run in block.instructions.chunk_by(|one, next| is_store(one) && is_store(next)) {
            self.is_in_bulk_copy = is_bulk_copy(run);
            for instruction in run {
                self.origin = instruction.origin;
                self.subject = Subject::of(&instruction.op);
                let is_last = block.instructions.last().is_some_and(|last| std::ptr::eq(last, instruction));
                self.handler = block.exit.to_handler().filter(|_| is_last);
                self.context = None;
                self.label(Purpose::Program);
                self.instruction(instruction);
            }
        }
        self.origin = block.exit_origin;
        self.subject = None;
        self.label(Purpose::Program);
        self.end_block(id);
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let live = if instruction.op.is_safe_point() { self.next_safe_point() } else { Vec::new() };
        let result = match instruction.op {
            // A constant is written anew at each use, where it often becomes part of the instruction.
            Op::Constant(_) => return,
            Op::Copy(value) | Op::Narrow(value, _) => self.value(value),
            Op::Unary(op, value) => self.unary(op, value),
            Op::Binary(op, left, right) => self.binary(op, left, right),
            Op::Compare(how, left, right) => self.compare(how, left, right),
            Op::Convert { from, to, value } => self.convert(from, to, value),
            Op::Select { condition, if_true, if_false } => self.select(condition, if_true, if_false),
            Op::Bits(value) => self.bits(value),
            Op::Load(access) => self.load_access(access),
            Op::Atomic(op, access, value) => self.atomic(op, access, value),
            Op::Length(array) => self.length(array),
            Op::IsType(object, set) => self.is_type(object, set),
            Op::New(id) => self.new_object(id, &live),
            Op::NewArray(id, length) => self.new_array(id, length, &live),
            Op::NewReserved(id) => self.new_reserved(id),

            Op::Vector(ref op) => return self.vector_instruction(op, &instruction.results),
            Op::MakeRef(place) => {
                let parts = self.make_ref(place);
                return self.define_all(&instruction.results, &parts);
            }
            Op::Call(callee, ref arguments) => {
                let results = self.call(callee, arguments, &live);
                return self.define_all(&instruction.results, &results);
            }
            Op::Caught => {
                let parts = self.caught();
                return self.define_all(&instruction.results, &parts);
            }
            Op::Unwind { exception, route } => return self.unwind(exception, route, &live),
            Op::Save(..) | Op::Restore(_) => unreachable!("`landings` has made variables of them"),
            Op::Store(access, value) => return self.store_with_barrier(access, value),
            Op::StoreYoung(access, value) => return self.store_without_barrier(access, value),
            Op::CheckNull(object) => return self.check_null(object),
            Op::CheckBounds { index, length } => return self.check_bounds(index, length),
            Op::Reserve(ref ids) => return self.reserve(ids, &live),
            Op::KeepAlive(object) => return self.keep_alive(object),
            Op::Poll => return self.poll(&live),
        };
        self.define_all(&instruction.results, &[result]);
        self.break_long_chain(instruction, result);
    }

    fn value(&mut self, var: Var) -> Value {
        if let Some(&Op::Constant(constant)) = self.definitions.op(var) {
            return self.constant(constant);
        }
        self.current_reference(var)
            .or(self.values[var])
            .expect("in SSA form, a definition comes before its uses")
    }

    fn values_of(&mut self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|&var| self.value(var)).collect()
    }

    fn define_all(&mut self, vars: &[Var], values: &[Value]) {
        for (&var, &value) in vars.iter().zip(values) {
            self.values[var] = Some(value);
            self.roots.iter_mut().for_each(|roots| roots.define(var, value));
            self.cast_shadow(var, value);
        }
    }

    /// Says what the code that follows is for. Stack traces and listings read this back.
    fn label(&mut self, purpose: Purpose) {
        let site = Site { origin: self.origin, purpose, subject: self.subject };
        if self.sites.all.last() != Some(&site) {
            self.sites.all.push(site);
        }
        self.builder.set_srcloc(SourceLoc::new(self.sites.all.len() as u32 - 1));
    }

    fn address(&mut self, address: usize) -> Value {
        self.builder.ins().iconst(POINTER, address as i64)
    }

    fn load(&mut self, region: Region, ty: clif::Type, base: Value, offset: usize) -> Value {
        let flags = machine::memory_flags(self.builder.func, region);
        self.builder.ins().load(ty, flags, base, offset as i32)
    }

    fn store(&mut self, region: Region, value: Value, base: Value, offset: usize) {
        let flags = machine::memory_flags(self.builder.func, region);
        self.builder.ins().store(flags, value, base, offset as i32);
    }

    fn context(&mut self) -> Value {
        *self.context.get_or_insert_with(|| self.builder.ins().get_pinned_reg(POINTER))
    }

    fn load_from_context(&mut self, ty: clif::Type, offset: usize) -> Value {
        let context = self.context();
        self.load(Region::ThreadContext, ty, context, offset)
    }

    fn store_to_context(&mut self, value: Value, offset: usize) {
        let context = self.context();
        self.store(Region::ThreadContext, value, context, offset);
    }

    /// A block that is as cold as the one being translated.
    fn new_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        block
    }

    fn new_cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }
}

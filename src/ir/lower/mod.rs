//! Lowering: from the checker's typed trees to the IR.
//!
//! It starts at the entry point and follows what the code asks for. A call asks for an *instance* of a
//! method, with its type arguments filled in, and a `new` asks for a heap type. A virtual call gets a
//! target for each heap type that can receive it, and for no other. So a program pays only for the part of
//! the library that it can reach.
//!
//! - [`world`] records what has been asked for, and decides layouts and dispatch.
//! - [`emit`] writes the IR for one operation, such as a load, a call or a cast.
//! - [`body`] walks a typed tree, and [`adapters`] makes the functions that have no source.
//! - [`startup`] decides when static initialisers run, with the help of [`rehearsal`].
//! - [`burst`] judges `[BurstCompile]`.
//! - [`frames`] brackets the method whose calls are frames.

mod adapters;
mod body;
mod burst;
mod emit;
mod frames;
mod reducible;
mod rehearsal;
mod scopes;
mod startup;
mod world;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::check::model::{self as tree, KnownMethod, MethodId, MethodKind, MethodRef};
use crate::check::{Checked, Checker};
use crate::ir::analysis::pressure_exceeds;
use crate::ir::{Function, FunctionId, Inlining, Program};
use crate::syntax::{Diagnostic, Sources};
use rehearsal::Rehearsals;
use scopes::{MethodCode, Scopes};
use world::{DelegateTarget, Instance, SourceFunction, Tables, World};

/// The passes, the register allocator and the stack maps all take time and memory in proportion to this.
const MAX_PRESSURE: usize = 10_000_000;

/// Lowers everything that the entry point can reach. The calls of `frame` are frames, or else those of `[Frame]`.
pub fn lower(
    checked: &mut Checked,
    sources: &Sources,
    frame: Option<MethodId>,
) -> Result<Program, Vec<Diagnostic>> {
    match attempt(checked, sources, frame, false)? {
        Some(program) => Ok(program),
        None => Ok(attempt(checked, sources, frame, true)?.expect("only the first attempt is given up")),
    }
}

/// Gives nothing if it was not prepared for handlers, and found that it needs them.
fn attempt(
    checked: &mut Checked,
    sources: &Sources,
    frame: Option<MethodId>,
    can_catch: bool,
) -> Result<Option<Program>, Vec<Diagnostic>> {
    let main = MethodRef::new(checked.entry, {
        let symbols = checked.checker.symbols();
        symbols.own_type(symbols[checked.entry].owner)
    });
    let mut lowering = Lowering {
        checker: &mut checked.checker,
        sources,
        tables: Tables::default(),
        methods: FxHashMap::default(),
        burst_roots: Vec::new(),
        chosen_frame: frame,
        frame_name: None,
    };
    lowering.tables.exceptions.can_catch = can_catch;

    let entry = lowering.world().function(Instance::Entry(main.clone()));
    lowering.drain()?;
    lowering.ask_for_burst_methods()?;
    lowering.drain()?;
    lowering.settle_checks()?;
    if lowering.tables.exceptions.must_start_again() {
        return Ok(None);
    }
    if can_catch {
        lowering.complete_filters();
    }

    let main = lowering.world().method(&main);
    let frame_name = lowering.frame_name.take();
    let mut program = lowering.world().finish(entry, frame_name);
    // It runs once, and listings and profiles should show it under its own name.
    program.functions[main].inlining = Inlining::Never;
    let errors = burst::check(&program, &lowering.burst_roots, lowering.checker.symbols(), sources);
    if errors.is_empty() { Ok(Some(program)) } else { Err(errors) }
}

struct Lowering<'a, 'source> {
    checker: &'a mut Checker<'source>,
    sources: &'a Sources,
    tables: Tables,
    methods: FxHashMap<MethodId, Rc<MethodCode>>,
    /// Each instance of a `[BurstCompile]` method.
    burst_roots: Vec<(MethodId, FunctionId)>,
    chosen_frame: Option<MethodId>,
    /// Set once the frame method has been reached.
    frame_name: Option<String>,
}

impl Lowering<'_, '_> {
    fn world(&mut self) -> World<'_> {
        World { symbols: self.checker.symbols(), sources: self.sources, tables: &mut self.tables }
    }

    /// Makes the functions that have been asked for, and those that they ask for in turn.
    fn drain(&mut self) -> Result<(), Vec<Diagnostic>> {
        while !self.tables.exceptions.must_start_again()
            && let Some((id, instance)) = self.tables.next_request()?
        {
            let function = self.make(id, &instance)?;
            self.limit_pressure(&function);
            self.tables.define(id, function);
        }
        Ok(())
    }

    /// Which checks of arrays and classes are needed shows only in the whole program, and each one that is adds
    /// to the program.
    fn settle_checks(&mut self) -> Result<(), Vec<Diagnostic>> {
        let mut rehearsals = Rehearsals::default();
        while !self.tables.exceptions.must_start_again()
            && (self.world().fill_in_array_checks()
                || startup::schedule_classes(self.world(), &mut rehearsals))
        {
            self.drain()?;
        }
        Ok(())
    }

    /// Makes anew the function that calls the filters, now that all are known.
    fn complete_filters(&mut self) {
        let id = self.world().function(Instance::RunFilter);
        let function = emit::run_filter(self.world());
        self.tables.define(id, function);
    }

    fn limit_pressure(&mut self, function: &Function) {
        if pressure_exceeds(function, MAX_PRESSURE) {
            let message = format!(
                "`{}` keeps too many values alive: summed over its calls and branches, more than {MAX_PRESSURE}",
                function.source.name
            );
            self.tables
                .refuse(message, "split it into smaller methods, or keep the values in an array or a class");
        }
    }

    fn make(&mut self, id: FunctionId, instance: &Instance) -> Result<Function, Vec<Diagnostic>> {
        Ok(match instance {
            Instance::Source(source) => {
                let code = self.code_of(source.method.id)?;
                if self.is_frame_method(&code.body.functions[source.function]) {
                    let signature = body::signature(&mut self.world(), source, &code);
                    frames::bracket(self.world(), source, &signature)
                } else {
                    self.make_from_source(id, source)?
                }
            }
            Instance::FrameBody(source) => {
                let function = self.make_from_source(id, source)?;
                self.frame_name = Some(function.source.name.clone());
                // Inlined, its arithmetic could move out of the bracket.
                Function { inlining: Inlining::Never, ..function }
            }
            Instance::Support(support, type_arguments) => {
                let generic = self.checker.known_method(KnownMethod::Support(*support));
                let method = MethodRef { type_arguments: type_arguments.clone(), ..generic };
                assert_eq!(self.world().result_kinds(&method), world::support_results(*support));
                self.make(id, &Instance::Source(SourceFunction::root(method)))?
            }
            Instance::Invoke(delegate) => match &delegate.target {
                DelegateTarget::Method(bound) => adapters::invoke_method(self.world(), delegate.ty, bound),
                DelegateTarget::Nested(source) => {
                    let code = self.code_of(source.method.id)?;
                    adapters::invoke_nested(self.world(), delegate.ty, source, &code)
                }
            },
            Instance::EnumName(ty) => {
                let members = self.checker.enum_members(*ty);
                adapters::enum_name(self.world(), *ty, &members)
            }
            Instance::EnumMember(ty) => {
                let members = self.checker.enum_members(*ty);
                adapters::enum_member(self.world(), *ty, members)
            }
            Instance::Unboxing { ty, method } => adapters::unboxing(self.world(), *ty, method),
            Instance::FieldsEqual(ty) => adapters::fields_equal(self.world(), *ty),
            Instance::FieldsHash(ty) => adapters::fields_hash(self.world(), *ty),
            Instance::RunFilter => emit::run_filter(self.world()),
            Instance::Clone(ty) => adapters::clone(self.world(), *ty),
            Instance::Identity(identity) => adapters::identity(self.world(), *identity),
            Instance::ArrayCheck(check) if self.tables.is_needed(*check) => {
                self.make(id, &check.support())?
            }
            Instance::ArrayCheck(check) => adapters::idle(self.world(), "array check", &check.signature()),
            Instance::ClassCheck(class) => startup::class_check(self.world(), *class),
            Instance::EarlyInitializers => startup::early_initializers(self.world()),
            Instance::Entry(main) => {
                let code = self.code_of(main.id)?;
                startup::entry(self.world(), main, &code.body)
            }
            Instance::ThreadEntry => {
                let run_body = self.checker.known_method(KnownMethod::ThreadRunBody);
                startup::thread_entry(self.world(), &run_body)
            }
        })
    }

    fn make_from_source(
        &mut self,
        id: FunctionId,
        source: &SourceFunction,
    ) -> Result<Function, Vec<Diagnostic>> {
        let code = self.code_of(source.method.id)?;
        if let Some(symbol) = self.burst_symbol(&code.body.functions[source.function]) {
            self.burst_roots.push((symbol, id));
        }
        body::lower(self.world(), source, &code)
    }

    fn is_frame_method(&self, function: &tree::Function) -> bool {
        function.symbol.is_some_and(|symbol| match self.chosen_frame {
            Some(chosen) => symbol == chosen,
            None => self.checker.symbols()[symbol].attributes.is_frame,
        })
    }

    fn code_of(&mut self, method: MethodId) -> Result<Rc<MethodCode>, Vec<Diagnostic>> {
        if !self.methods.contains_key(&method) {
            let body = self.checker.body(method)?;
            self.methods.insert(method, Rc::new(MethodCode { scopes: Scopes::of(&body), body }));
        }
        Ok(self.methods[&method].clone())
    }

    fn burst_symbol(&self, function: &tree::Function) -> Option<MethodId> {
        function.symbol.filter(|&symbol| self.checker.symbols()[symbol].attributes.burst)
    }

    /// A `[BurstCompile]` method is judged even if nothing calls it. A generic one then keeps its type
    /// parameters, which act as classes that have no objects.
    fn ask_for_burst_methods(&mut self) -> Result<(), Vec<Diagnostic>> {
        let symbols = self.checker.symbols();
        let with_code: Vec<MethodId> = (symbols.methods.iter())
            .filter(|(_, method)| !symbols[method.owner].is_library)
            .filter(|(_, method)| {
                !method.is_abstract && !matches!(method.kind, MethodKind::Local | MethodKind::Nested { .. })
            })
            .map(|(id, _)| id)
            .collect();
        for id in with_code {
            for (function, code) in &self.checker.body(id)?.functions {
                let Some(symbol) = self.burst_symbol(code) else { continue };
                let symbols = self.checker.symbols();
                let owner = symbols.own_type(symbols[id].owner);
                let method = MethodRef { id, owner, type_arguments: symbols[symbol].type_parameters.clone() };
                self.world().function(Instance::Source(SourceFunction { method, function }));
            }
        }
        Ok(())
    }
}

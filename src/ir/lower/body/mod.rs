//! Lowers one instance of a method, lambda or local function from its typed tree.
//!
//! The code is plain on purpose: each read of a local is a copy, and each access has its check. That gets
//! C#'s order of evaluation right without any thought, and the optimiser tidies up afterwards.

mod calls;
mod closures;
mod conditions;
mod exceptions;
mod expressions;
mod identity;
mod jumps;
mod places;
mod statements;
mod switches;
mod text;

use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::{Emitter, Location, Memory};
use super::reducible::make_reducible;
use super::scopes::{MethodCode, ScopeId, Scopes};
use super::world::{SourceFunction, World};
use crate::check::model::{
    self as tree, Body, Expression, LocalId, MethodRef, Mode, Substitution, Symbols, Type,
};
use crate::ir::{Base, Exit, Function, Inlining, Signature, SourceMethod, Var, Vars};
use crate::syntax::{Diagnostic, Origin, Span};
use exceptions::CleanupCount;
use jumps::{Enclosing, Labels, Targets};

struct BodyLowering<'a> {
    out: Emitter<'a>,
    symbols: &'a Symbols,
    method: &'a MethodRef,
    body: &'a Body,
    scopes: &'a Scopes,
    function: &'a tree::Function,
    /// The type arguments of this instance.
    with: Substitution,
    is_library: bool,
    /// The locals that need stack memory, because a `ref` to them is formed.
    address_taken: FxHashSet<LocalId>,
    /// Where the locals that no other function captures are. Each is added when it is first used.
    locals: FxHashMap<LocalId, Location>,
    environments: FxHashMap<ScopeId, Base>,
    /// The statements around the current one that `break`, `continue` and `return` care about.
    enclosing: Vec<Enclosing<'a>>,
    labels: Labels<'a>,
    targets: Targets,
    cleanups: CleanupCount,
}

pub fn lower<'a>(
    mut world: World<'a>,
    source: &'a SourceFunction,
    code: &'a MethodCode,
) -> Result<Function, Vec<Diagnostic>> {
    let symbols = world.symbols;
    let function = &code.body.functions[source.function];
    let file = world.sources.file(function.span.file);
    let is_library = file.origin() == Origin::Library;
    if !is_library {
        world.tables.blame = function.span;
        world.tables.exceptions.has_met_own_dispose |= is_written_dispose(symbols, function);
    }
    let description = SourceMethod {
        name: name(symbols, source, code),
        file: file.name().into(),
        // A supplied member has no line of its own, so what it does is charged to its caller, as the library's work is.
        is_library: is_library || symbols[source.method.id].attributes.is_supplied,
        is_internal: is_library && &*symbols[symbols[source.method.id].owner].namespace == "Mini",
        is_long_search: symbols[source.method.id].attributes.is_long_search,
        allocates_for: symbols.allocates_for(source.method.id),
    };
    let signature = signature(&mut world, source, code);
    let mut lowering = BodyLowering {
        out: Emitter::new(world, description, &signature, inlining(symbols, function)),
        symbols,
        method: &source.method,
        body: &code.body,
        scopes: &code.scopes,
        function,
        with: symbols.substitution_for(&source.method),
        is_library,
        address_taken: FxHashSet::default(),
        locals: FxHashMap::default(),
        environments: FxHashMap::default(),
        enclosing: Vec::new(),
        labels: if code.body.labels.is_empty() {
            Labels::default()
        } else {
            Labels::of(&function.block.statements)
        },
        targets: Targets::default(),
        cleanups: CleanupCount::default(),
    };
    lowering.survey()?;
    lowering.at(function.span);
    if source.function == tree::FunctionId::ROOT && lowering.out.world.starts_with_check(&source.method) {
        lowering.out.check_class(source.method.owner);
    }
    lowering.receive_parameters(source.function);
    lowering.statements(&function.block.statements);
    if function.result == Type::VOID {
        lowering.return_with(Vars::new());
    }
    // A limit on the function as a whole is blamed on its head.
    lowering.at(function.span);
    let mut lowered = lowering.out.finish();
    if !lowering.labels.is_empty() {
        make_reducible(&mut lowered);
    }
    Ok(lowered)
}

/// Whether this is a `Dispose`, perhaps an explicit implementation, that does something.
fn is_written_dispose(symbols: &Symbols, function: &tree::Function) -> bool {
    let name = function.symbol.and_then(|method| symbols[method].name.rsplit('.').next());
    name == Some("Dispose") && !function.block.statements.is_empty()
}

/// Such as `List<int>.Add`, `Program.Main.Helper<int>` or `Program.Main.lambda`.
fn name(symbols: &Symbols, source: &SourceFunction, code: &MethodCode) -> String {
    let (own, of_local) =
        source.method.type_arguments.split_at(symbols[source.method.id].type_parameters.len());
    let method = symbols.display_method(&MethodRef { type_arguments: own.into(), ..source.method.clone() });
    let arguments = symbols.display_arguments(of_local);
    let function = &code.body.functions[source.function];
    match function.symbol {
        _ if function.parent.is_none() => method,
        Some(local) => format!("{method}.{}{arguments}", symbols[local].name),
        None if function.is_delegate => format!("{method}.lambda{arguments}"),
        None => format!("{method}.filter{arguments}"),
    }
}

fn inlining(symbols: &Symbols, function: &tree::Function) -> Inlining {
    match function.symbol.map(|symbol| symbols[symbol].attributes) {
        Some(attributes) if attributes.no_inlining || attributes.is_long_search => Inlining::Never,
        Some(attributes) if !attributes.aggressive_inlining => Inlining::IfSmall,
        // A lambda has one caller, the `Invoke` of its delegate, so nothing is gained by keeping it apart.
        _ => Inlining::Aggressive,
    }
}

/// A lambda or local function takes the environments that it needs where a method takes `this`.
pub fn signature(world: &mut World, source: &SourceFunction, code: &MethodCode) -> Signature {
    if source.function == tree::FunctionId::ROOT {
        return world.signature(&source.method);
    }
    let symbols = world.symbols;
    let function = &code.body.functions[source.function];
    let with = symbols.substitution_for(&source.method);
    let needs = code.scopes.needs[source.function].iter();
    let mut parameters: Vec<_> =
        needs.flat_map(|&scope| closures::environment_kinds(&code.scopes, scope)).copied().collect();
    for local in function.parameters.iter().map(|&id| &code.body.locals[id]) {
        parameters.extend(world.passed_kinds(symbols.substitute(local.ty, &with), local.mode));
    }
    Signature { parameters, results: world.kinds(symbols.substitute(function.result, &with)) }
}

/// Takes the first `count` of the variables.
fn take(vars: &mut &[Var], count: usize) -> Vars {
    vars.split_off(..count).expect("the signature has a variable for each parameter").into()
}

impl<'a> BodyLowering<'a> {
    /// A type of the tree, with this instance's type arguments in place.
    fn concrete(&self, ty: Type) -> Type {
        self.symbols.substitute(ty, &self.with)
    }

    fn type_of(&self, expression: &Expression) -> Type {
        self.concrete(expression.ty)
    }

    /// Gives the following instructions the line of `span`.
    fn at(&mut self, span: Span) {
        self.out.code.line.file = span.file;
        self.out.code.line.line = self.out.world.sources.line(span);
        if !self.is_library {
            self.out.world.tables.blame = span;
        }
    }

    /// Looks the function over before any code is written: which locals need an address, and whether every
    /// struct that it handles is within the limits.
    fn survey(&mut self) -> Result<(), Vec<Diagnostic>> {
        for statement in &self.function.block.statements {
            statement.walk(&mut |expression| {
                if !self.is_library {
                    self.out.world.tables.blame = expression.span;
                }
                self.out.world.shape(self.type_of(expression));
                self.note_references(expression);
            });
        }
        self.out.world.tables.within_limits()
    }

    fn receive_parameters(&mut self, id: tree::FunctionId) {
        let parameters = self.out.parameters();
        let incoming = &mut &parameters[..];
        for &scope in &self.scopes.needs[id] {
            let vars = take(incoming, closures::environment_kinds(self.scopes, scope).len());
            self.receive_environment(scope, &vars);
        }
        if let Some(this) = self.body.this.filter(|_| id == tree::FunctionId::ROOT) {
            let vars = take(incoming, self.out.world.this_kinds(self.method).len());
            self.receive_this(this, vars);
        }
        self.enter_scope(self.function.parameters.iter().chain(&self.function.block.locals));
        for &id in &self.function.parameters {
            let local = &self.body.locals[id];
            let vars = take(incoming, self.out.world.passed_kinds(self.concrete(local.ty), local.mode).len());
            self.receive(id, local.mode, vars);
        }
    }

    fn receive_this(&mut self, this: LocalId, vars: Vars) {
        if self.out.world.constructs_struct(self.method) {
            let zero = self.out.zero(self.method.owner);
            self.receive(this, Mode::Value, zero);
        } else if self.out.world.takes_this_by_ref(self.method) {
            self.receive(this, Mode::Ref, vars);
        } else if let Some(&(scope, _)) = self.scopes.homes.get(&this) {
            self.receive_environment(scope, &vars);
        } else {
            self.receive(this, Mode::Value, vars);
        }
    }

    fn receive(&mut self, id: LocalId, mode: Mode, vars: Vars) {
        let local = &self.body.locals[id];
        // A `ref` starts with the object that it points into.
        let passed = if mode == Mode::Value { self.concrete(local.ty) } else { Type::OBJECT };
        self.out.name_references(&vars, passed, &local.name);
        if mode != Mode::Value {
            self.locals.insert(id, Location::Memory(Memory::behind(&vars, &*local.name)));
        } else if local.is_captured || self.address_taken.contains(&id) {
            let location = self.local(id);
            self.out.write(&location, self.concrete(local.ty), &vars);
        } else {
            self.locals.insert(id, Location::Variables(vars));
        }
    }

    fn return_with(&mut self, mut values: Vars) {
        if self.function.parent.is_none()
            && self.out.world.constructs_struct(self.method)
            && let Some(this) = self.body.this
        {
            let location = self.local(this);
            values = self.out.read(&location, self.method.owner);
        }
        self.out.exit(Exit::Return(values));
    }
}

//! Environments, lambdas and delegates. [`scopes`](crate::ir::lower::scopes) says where each variable lives.

use std::rc::Rc;

use super::BodyLowering;
use crate::check::model::{self as tree, Callee, LocalId, MethodRef, Support, Type, TypeList};
use crate::ir::lower::emit::{Location, Memory, one};
use crate::ir::lower::scopes::{ScopeId, Scopes, Storage};
use crate::ir::lower::world::{
    BoundMethod, Delegate, DelegateTarget, Message, REF_KINDS, Shape, SourceFunction, TypeTest,
};
use crate::ir::{self, Base, CAPTURED, Constant, Kind, Op, Place, TypeId, Var, Vars};

/// How an environment is passed to a function.
pub(super) fn environment_kinds(scopes: &Scopes, scope: ScopeId) -> &'static [Kind] {
    if scopes.all[scope].storage == Storage::Stack { &REF_KINDS } else { &[Kind::Ref] }
}

impl<'a> BodyLowering<'a> {
    fn environment_shape(&mut self, scope: ScopeId) -> Rc<Shape> {
        self.out.world.environment_shape(self.scopes, self.body, self.method, scope)
    }

    pub(super) fn receive_environment(&mut self, scope: ScopeId, vars: &[Var]) {
        let name = if self.scopes.all[scope].storage == Storage::Receiver { "this" } else { "the closure" };
        self.out.name_references(vars, Type::OBJECT, name);
        let base = match *vars {
            [object, offset] => Base::Ref { object, offset },
            _ => Base::Object(vars[0]),
        };
        self.environments.insert(scope, base);
    }

    fn environment(&mut self, scope: ScopeId) -> Vars {
        match self.environments[&scope] {
            Base::Object(object) => one(object),
            on_the_stack => self.out.make_ref(on_the_stack.into()),
        }
    }

    /// Makes a new environment for the scope that declares these locals, if any of them is captured.
    pub(super) fn enter_scope(&mut self, mut locals: impl Iterator<Item = &'a LocalId>) {
        let Some(&(id, _)) = locals.find_map(|local| self.scopes.homes.get(local)) else { return };
        let scope = &self.scopes.all[id];
        let shape = self.environment_shape(id);
        if scope.storage == Storage::Stack {
            let layout = self.out.world.layout(&shape, CAPTURED);
            self.environments.insert(id, Base::Slot(self.out.code.new_slot(layout)));
            return;
        }
        let heap_type = self.out.world.closure_type((self.method.clone(), id), &shape);
        let homes = &self.scopes.homes;
        self.explain_captures(heap_type, scope.delegates.iter().copied(), |local| homes[local].0 == id);
        let base = Base::Object(self.out.code.value(Kind::Ref, Op::New(heap_type)));
        self.environments.insert(id, base);
        for (&link, member) in scope.links.iter().zip(&shape.members) {
            // An environment that this function lacks is needed only by code that never runs.
            if let Some(&Base::Object(outer)) = self.environments.get(&link) {
                let name = format!("closure.{}", self.scopes.link_name(link));
                self.out.store(
                    &Memory::at(Place { base, offset: member.offset }, name),
                    Type::OBJECT,
                    &[outer],
                );
            }
        }
    }

    /// Notes, for `mini profile`, that objects of a type exist because `functions` capture the locals that `matter`.
    fn explain_captures(
        &mut self,
        heap_type: TypeId,
        functions: impl IntoIterator<Item = tree::FunctionId>,
        matter: impl Fn(&LocalId) -> bool,
    ) {
        const MOST_NAMED: usize = 4;
        if self.is_library {
            return;
        }
        let explain = |id| {
            let function: &tree::Function = &self.body.functions[id];
            let locals = function.captures.iter().filter(|local| matter(local));
            let names: Vec<_> = locals.map(|&local| format!("`{}`", self.body.locals[local].name)).collect();
            let name =
                function.symbol.map_or("the lambda".to_owned(), |id| format!("`{}`", self.symbols[id].name));
            let line = self.out.world.sources.line(function.span);
            (!names.is_empty()).then(|| format!("{name} on line {line} captures {}", names.join(", ")))
        };
        let captures = functions.into_iter().filter_map(explain).take(MOST_NAMED).collect();
        self.out.world.explain_captures(heap_type, captures);
    }

    /// The variable that refers to the closure object of a captured local.
    pub(super) fn environment_variable(&mut self, local: LocalId) -> Location {
        let scope = self.scopes.homes[&local].0;
        self.environments.entry(scope).or_insert_with(|| Base::Object(self.out.code.new_var(Kind::Ref)));
        Location::Variables(self.environment(scope))
    }

    /// Where a captured variable is.
    pub(super) fn captured(&mut self, id: ScopeId, position: usize) -> Location {
        let scope = &self.scopes.all[id];
        let prefix = match scope.storage {
            Storage::Receiver => return Location::Variables(self.environment(id)),
            Storage::Stack => CAPTURED,
            Storage::Heap => "closure",
        };
        let offset = self.environment_shape(id).members[scope.links.len() + position].offset;
        let name = format!("{prefix}.{}", self.body.locals[scope.variables[position]].name);
        Location::Memory(Memory::at(Place { base: self.environments[&id], offset }, name))
    }

    /// The hidden arguments of a call of a local function.
    pub(super) fn environments_for(&mut self, function: tree::FunctionId) -> Vars {
        self.scopes.needs[function].iter().flat_map(|&scope| self.environment(scope)).collect()
    }

    /// The instance of a lambda or local function that the code being lowered means.
    pub(super) fn nested(&self, function: tree::FunctionId, type_arguments: &TypeList) -> SourceFunction {
        let type_arguments = if type_arguments.is_empty() {
            // It shares those of the functions around it, which are around this code too.
            let mut around = std::iter::successors(Some(function), |&id| self.body.functions[id].parent);
            let symbol = around.find_map(|id| self.body.functions[id].symbol).unwrap_or(self.method.id);
            self.with.of_method[..self.symbols[symbol].type_parameters.len()].into()
        } else {
            self.symbols.substitute_all(type_arguments, &self.with)
        };
        SourceFunction { method: MethodRef { type_arguments, ..self.method.clone() }, function }
    }

    pub(super) fn new_delegate(&mut self, ty: Type, callee: &'a Callee, may_reuse: bool) -> Var {
        let (target, object) = match callee {
            Callee::Function { function, type_arguments } => {
                let closure = self.scopes.needs[*function].last().map(|&scope| self.environment(scope)[0]);
                (DelegateTarget::Nested(self.nested(*function, type_arguments)), closure)
            }
            Callee::Method { receiver, method, is_virtual } => {
                self.bind(receiver.as_ref(), self.symbols.substitute_method(method, &self.with), *is_virtual)
            }
            Callee::Delegate(inner) => self.bind(Some(inner), self.invoke_method(inner), true),
        };
        let identity = self.identity(ty, &target, object);
        let heap_type = self.out.world.delegate_type(Delegate { ty, target });
        if let Callee::Function { function, .. } = callee {
            self.explain_captures(heap_type, [*function], |_| true);
        }
        if object.is_some() || !may_reuse {
            return self.allocate_delegate(heap_type, object, identity);
        }

        // A delegate with no target is made once. Threads may race to make it, and any of theirs will do.
        let name = format!("cached {}", self.symbols.display(ty));
        let cache = Memory::at(self.out.world.delegate_cache(heap_type, &name), name);
        let result = self.out.load(&cache, ty);
        let [missing, done] = self.out.new_blocks();
        let is_missing = self.out.is_null(result[0]);
        self.out.branch(is_missing, missing, done);
        self.out.enter(missing);
        let delegate = self.allocate_delegate(heap_type, None, identity);
        self.out.store(&cache, ty, &[delegate]);
        self.out.assign(&result, &[delegate]);
        self.out.enter(done);
        self.out.narrow(result[0], TypeTest::Only(heap_type))
    }

    /// .NET looks a virtual method up in the object. For any other, it is the delegate's constructor that minds null.
    fn require_target(&mut self, object: Var, is_virtual: bool) {
        if is_virtual {
            return self.out.code.effect(Op::CheckNull(object));
        }
        let [missing, present] = self.out.new_blocks();
        let is_missing = self.out.is_null(object);
        self.out.branch(is_missing, missing, present);
        self.out.enter(missing);
        self.out.fault(Support::FailDelegate, &[]);
        self.out.enter(present);
    }

    fn bind(
        &mut self,
        receiver: Option<&'a tree::Expression>,
        method: MethodRef,
        is_virtual: bool,
    ) -> (DelegateTarget, Option<Var>) {
        let object = receiver.map(|receiver| self.scalar(receiver));
        if let Some(object) = object.filter(|_| !self.symbols[method.id].is_static) {
            self.require_target(object, is_virtual && !self.symbols.is_delegate(method.owner));
        }
        let is_dispatched = is_virtual || self.out.world.is_made_for_each_type(&method);
        let dispatches_on = receiver.filter(|_| is_dispatched).map(|receiver| self.narrowest_type(receiver));
        (
            DelegateTarget::Method(BoundMethod { method, has_receiver: object.is_some(), dispatches_on }),
            object,
        )
    }

    /// What tells a delegate's method from others. Only the receiver knows which a virtual method really is.
    fn identity(&mut self, delegate: Type, target: &DelegateTarget, receiver: Option<Var>) -> Var {
        let code = match target {
            DelegateTarget::Method(BoundMethod { method, dispatches_on: Some(ty), .. })
                if self.symbols[method.id].slot.is_some() && !self.symbols.is_delegate(method.owner) =>
            {
                let selector =
                    self.out.world.selector(*ty, Message::Identity { delegate, method: method.clone() });
                let call = Op::Call(ir::Callee::Virtual(selector), receiver.into_iter().collect());
                return self.out.code.value(Kind::I64, call);
            }
            DelegateTarget::Method(bound) => SourceFunction::root(bound.method.clone()),
            DelegateTarget::Nested(source) => source.clone(),
        };
        let identity = self.out.world.delegate_identity(delegate, code);
        self.out.code.constant(Constant::I64(identity))
    }

    fn allocate_delegate(&mut self, heap_type: TypeId, target: Option<Var>, identity: Var) -> Var {
        let delegate = self.out.code.value(Kind::Ref, Op::New(heap_type));
        if let Some(target) = target {
            self.out.store(&Memory::delegate_target(delegate), Type::OBJECT, &[target]);
        }
        self.out.store(&Memory::delegate_identity(delegate), Type::LONG, &[identity]);
        delegate
    }
}

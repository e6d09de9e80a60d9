//! Calls: direct, virtual, of the runtime, and of the library's helpers.

use super::Emitter;
use crate::check::model::{KnownMethod, MethodRef, Support, Type};
use crate::ir::lower::world::{Instance, Message, support_results};
use crate::ir::{Callee, Exit, Kind, Op, Var, Vars};

impl Emitter<'_> {
    /// Calls exactly this method. The arguments start with `this`, in the form that the method takes it.
    pub fn call(&mut self, method: &MethodRef, arguments: &[Var]) -> Vars {
        let symbol = &self.world.symbols[method.id];
        if let Some(KnownMethod::Intrinsic(intrinsic)) = symbol.known {
            self.intrinsic(intrinsic, method, arguments)
        } else if symbol.is_extern {
            self.call_native(method, arguments)
        } else {
            let callee = Callee::Direct(self.world.method(method));
            self.call_as(method, callee, arguments)
        }
    }

    fn call_native(&mut self, method: &MethodRef, arguments: &[Var]) -> Vars {
        let callee = Callee::Native(self.world.native(method));
        let results = self.call_as(method, callee, arguments);
        let attributes = self.world.symbols[method.id].attributes;
        if attributes.starts_thread {
            self.world.function(Instance::ThreadEntry);
        }
        if attributes.does_not_return {
            self.exit(Exit::Unreachable);
        }
        results
    }

    /// Calls a virtual or interface method on an object that is not null, held in a variable of type
    /// `receiver`.
    pub fn call_virtual(&mut self, receiver: Type, method: &MethodRef, arguments: &[Var]) -> Vars {
        let world = &mut self.world;
        let needs_adapter = world.symbols.is_delegate(method.owner)
            || world.is_value(receiver)
            || world.is_made_for_each_type(method);
        if world.is_exact(receiver) && !needs_adapter {
            let target = world.dispatch(receiver, method);
            return self.call(&target, arguments);
        }
        let callee = Callee::Virtual(world.selector(receiver, Message::Call(method.clone())));
        self.call_as(method, callee, arguments)
    }

    /// Calls something that returns what `method` returns.
    pub fn call_as(&mut self, method: &MethodRef, callee: Callee, arguments: &[Var]) -> Vars {
        let results = self.world.result_kinds(method);
        self.code.values(&results, Op::Call(callee, arguments.into()))
    }

    pub fn call_instance(&mut self, instance: Instance, results: &[Kind], arguments: &[Var]) -> Vars {
        let callee = Callee::Direct(self.world.function(instance));
        self.code.values(results, Op::Call(callee, arguments.into()))
    }

    /// A zeroed object of a class. If that has a finalizer, the collector is told of the object at once.
    pub fn new_instance(&mut self, class: Type) -> Var {
        let heap_type = self.world.heap_type(class);
        let object = self.code.value(Kind::Ref, Op::New(heap_type));
        if self.world.symbols.has_finalizer(class) {
            self.call_instance(Instance::Support(Support::RegisterFinalizer, [].into()), &[], &[object]);
        }
        object
    }

    /// Calls a method of `Mini.Support` that returns one scalar.
    pub fn support(&mut self, method: Support, type_arguments: &[Type], arguments: &[Var]) -> Var {
        self.call_instance(
            Instance::Support(method, type_arguments.into()),
            support_results(method),
            arguments,
        )[0]
    }

    /// Calls a method of `Mini.Support` that returns nothing.
    pub fn support_effect(&mut self, method: Support, type_arguments: &[Type], arguments: &[Var]) {
        self.call_instance(Instance::Support(method, type_arguments.into()), &[], arguments);
    }

    /// Calls a method of `Mini.Support` that throws.
    pub fn fault(&mut self, method: Support, arguments: &[Var]) {
        self.call_instance(Instance::Support(method, [].into()), support_results(method), arguments);
        self.exit(Exit::Unreachable);
    }
}

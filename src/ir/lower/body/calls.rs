//! Calls and `new`: the order in which their parts are evaluated, and the form in which each is passed.

use super::BodyLowering;
use crate::check::model::{
    self as tree, Callee, Conversion, Expression, ExpressionKind, FieldRef, MethodKind, MethodRef, Mode,
    Support, Type, TypeList,
};
use crate::ir::lower::emit::{Location, one};
use crate::ir::lower::world::Instance;
use crate::ir::{Op, Vars};
use crate::syntax::Like;

impl<'a> BodyLowering<'a> {
    pub(super) fn call(&mut self, callee: &'a Callee, arguments: &'a [Expression], result: Type) -> Vars {
        if let Some(field) = self.property_storage(callee) {
            return self.access_storage(callee.operand(), field, arguments.first(), result);
        }
        match callee {
            Callee::Method { receiver, method, is_virtual } => {
                let method = self.symbols.substitute_method(method, &self.with);
                match receiver {
                    None => self.call_with(&method, Vars::new(), arguments),
                    Some(any) if self.out.world.is_made_for_each_type(&method) => {
                        self.call_on_any(any, &method)
                    }
                    Some(value) if self.out.world.is_value(self.type_of(value)) => {
                        self.call_on_value(value, &method, arguments)
                    }
                    Some(object) => self.call_on_object(object, &method, *is_virtual, arguments),
                }
            }
            Callee::Delegate(delegate) => {
                self.call_on_object(delegate, &self.invoke_method(delegate), true, arguments)
            }
            Callee::Function { function, type_arguments } => {
                self.call_local_function(*function, type_arguments, arguments, result)
            }
        }
    }

    pub(super) fn invoke_method(&self, delegate: &Expression) -> MethodRef {
        self.symbols.delegate_signature(self.type_of(delegate)).expect("a delegate type has an Invoke")
    }

    /// The field behind an automatic property, if `callee` is sure to be one of its accessors.
    fn property_storage(&self, callee: &Callee) -> Option<FieldRef> {
        let Callee::Method { method, is_virtual: false, .. } = callee else { return None };
        let MethodKind::Accessor(property) = self.symbols[method.id].kind else { return None };
        Some(FieldRef { id: self.symbols[property].storage?, owner: method.owner })
    }

    fn access_storage(
        &mut self,
        receiver: Option<&'a Expression>,
        field: FieldRef,
        new_value: Option<&'a Expression>,
        result: Type,
    ) -> Vars {
        let location = self.field(receiver, field);
        let Some(new_value) = new_value else { return self.out.read(&location, result) };
        let value = self.value(new_value);
        self.out.write(&location, self.type_of(new_value), &value);
        Vars::new()
    }

    pub(super) fn passes_receiver_by_ref(&self, callee: &Callee) -> bool {
        let Callee::Method { receiver: Some(receiver), method, .. } = callee else { return false };
        self.out.world.is_struct(self.type_of(receiver))
            && self.symbols[method.id].kind != MethodKind::Constructor
            && self.property_storage(callee).is_none()
    }

    /// The exact type of a value is known, so the call is direct. Only an inherited method boxes it.
    fn call_on_value(
        &mut self,
        receiver: &'a Expression,
        method: &MethodRef,
        operands: &'a [Expression],
    ) -> Vars {
        let ty = self.type_of(receiver);
        let target = self.out.world.dispatch(ty, method);
        if self.out.world.constructs_struct(&target) {
            // One constructor calls another.
            let this = self.location(receiver);
            let constructed = self.call_with(&target, Vars::new(), operands);
            self.out.write(&this, ty, &constructed);
            return Vars::new();
        }
        if self.out.world.takes_this_by_ref(&target) {
            let this = self.by_reference(receiver);
            return self.call_with(&target, this, operands);
        }
        // C# passes the receiver's address here too, so the method sees what the arguments have written to it.
        let location = self.location(receiver);
        let location = self.out.checked(location);
        if let Some(flag) = self.unboxed_flag(ty, method, operands) {
            let flag = self.scalar(flag);
            let value = self.out.read(&location, ty)[0];
            return one(self.out.support(Support::HasFlag, &[ty], &[value, flag]));
        }
        let arguments = self.arguments(Vars::new(), self.modes(method), operands);
        let mut all = self.out.read(&location, ty);
        if !self.symbols[target.id].is_static {
            all = self.out.upcast(all, ty, target.owner);
        } else if self.out.world.boxes_receiver(ty, &target) {
            self.out.upcast(all.clone(), ty, Type::OBJECT);
        }
        all.extend(arguments);
        self.out.call(&target, &all)
    }

    /// The flag of `value.HasFlag(flag)`, where Mono would box neither: both are of one enum.
    fn unboxed_flag(
        &self,
        ty: Type,
        method: &MethodRef,
        operands: &'a [Expression],
    ) -> Option<&'a Expression> {
        let [Expression { kind: ExpressionKind::Convert { operand, .. }, .. }] = operands else {
            return None;
        };
        let is_has_flag =
            self.symbols.is_enum(ty) && *self.symbols[method.id].name == *Support::HasFlag.name();
        let is_like_unity = self.out.world.sources.like == Like::Unity;
        (is_like_unity && is_has_flag && self.type_of(operand) == ty).then_some(&**operand)
    }

    /// The receiver is checked for null only after the arguments have been evaluated.
    fn call_on_object(
        &mut self,
        receiver: &'a Expression,
        method: &MethodRef,
        is_virtual: bool,
        operands: &'a [Expression],
    ) -> Vars {
        let object = self.scalar(receiver);
        let arguments = self.arguments(one(object), self.modes(method), operands);
        if !self.is_this(receiver) {
            self.out.code.effect(Op::CheckNull(object));
        }
        if is_virtual {
            self.out.call_virtual(self.type_of(self.without_upcasts(receiver)), method, &arguments)
        } else {
            self.out.call(method, &arguments)
        }
    }

    /// The same reference, with the narrowest type that is known for it.
    pub(super) fn without_upcasts<'e>(&self, expression: &'e Expression) -> &'e Expression {
        match &expression.kind {
            ExpressionKind::Convert { conversion: Conversion::Up, operand }
                if !self.out.world.is_value(self.type_of(operand)) =>
            {
                self.without_upcasts(operand)
            }
            _ => expression,
        }
    }

    fn call_local_function(
        &mut self,
        function: tree::FunctionId,
        type_arguments: &TypeList,
        operands: &'a [Expression],
        result: Type,
    ) -> Vars {
        let body = self.body;
        let modes = body.functions[function].parameters.iter().map(|&id| body.locals[id].mode);
        let environments = self.environments_for(function);
        let arguments = self.arguments(environments, modes, operands);
        let results = self.out.world.kinds(result);
        self.out.call_instance(Instance::Source(self.nested(function, type_arguments)), &results, &arguments)
    }

    /// `new C(a, b)` is three steps: evaluate the arguments, allocate a zeroed object, and call the constructor
    /// with that object as its `this`.
    pub(super) fn construct(&mut self, constructor: &MethodRef, operands: &'a [Expression]) -> Vars {
        // A string's size depends on the arguments, so a static method of the library allocates it.
        if constructor.owner == Type::STRING {
            return self.call_with(&self.out.world.string_factory(constructor), Vars::new(), operands);
        }
        // A struct is not allocated. Its constructor returns its fields.
        if self.out.world.constructs_struct(constructor) {
            return self.call_with(constructor, Vars::new(), operands);
        }
        let mut arguments = self.arguments(Vars::new(), self.modes(constructor), operands);
        let object = self.out.new_instance(constructor.owner);
        arguments.insert(0, object);
        self.out.call(constructor, &arguments);
        one(object)
    }

    /// Calls exactly `method`. `this` is already evaluated, and is empty if the method takes none.
    fn call_with(&mut self, method: &MethodRef, this: Vars, operands: &'a [Expression]) -> Vars {
        let arguments = self.arguments(this, self.modes(method), operands);
        self.out.call(method, &arguments)
    }

    fn modes(&self, method: &MethodRef) -> impl Iterator<Item = Mode> + use<'a> {
        self.symbols[method.id].parameters.iter().map(|parameter| parameter.mode)
    }

    /// Evaluates arguments from left to right, and adds them to `all`.
    fn arguments(
        &mut self,
        mut all: Vars,
        modes: impl Iterator<Item = Mode>,
        operands: &'a [Expression],
    ) -> Vars {
        for (mode, argument) in modes.zip(operands) {
            all.extend(if mode == Mode::Value { self.value(argument) } else { self.by_reference(argument) });
        }
        all
    }

    /// A `ref` to the variable that the checker has named, or else to a copy of the value. The copy is what
    /// keeps a `readonly` struct safe from a method that changes `this`.
    fn by_reference(&mut self, argument: &'a Expression) -> Vars {
        let ty = self.type_of(argument);
        let ExpressionKind::Reference { mode, .. } = argument.kind else {
            let copy = Location::Variables(self.value(argument));
            return self.out.reference(&copy, ty);
        };
        let location = self.location(argument);
        if mode == Mode::In {
            self.out.reference(&location, ty)
        } else {
            self.out.writable_reference(&location, ty)
        }
    }
}

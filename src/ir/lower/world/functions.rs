//! The worklist of functions, how they take their arguments, and the limits on generic expansion.

use std::rc::Rc;

use cranelift_entity::{EntitySet, PrimaryMap};
use rustc_hash::FxHashMap;

use super::{Table, Tables, World};
use crate::check::model::{
    self as tree, KnownMethod, KnownType, MethodKind, MethodRef, Mode, Support, Type, TypeKind, TypeList,
};
use crate::ir::{Callee, Function, FunctionId, Kind, Op, Signature};
use crate::syntax::{Diagnostic, Span};

/// How many names the type arguments of one instance may have, written out in full. A method that calls
/// itself with ever larger types soon gets here.
const MAX_TYPE_NAMES: usize = 256;
const MAX_GENERIC_INSTANCES: usize = 100_000;

/// A `ref` travels as an object and an offset.
pub const REF_KINDS: [Kind; 2] = [Kind::Ref, Kind::I64];

/// A function that can be asked for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Instance {
    Source(SourceFunction),
    /// The code of the frame method, whose `Source` is the bracket that calls this.
    FrameBody(SourceFunction),
    /// A support method and its type arguments. Its source is read only when the function is made.
    Support(Support, TypeList),
    /// Calls a method of the value type `ty` on the value inside a box.
    Unboxing {
        ty: Type,
        method: MethodRef,
    },
    Invoke(Rc<Delegate>),
    /// Gives the name of an enum's value, or null if it has none.
    EnumName(Type),
    /// The name and the value of an enum's member, by its number.
    EnumMember(Type),
    /// Compares two structs field by field.
    FieldsEqual(Type),
    FieldsHash(Type),
    /// Calls any filter of the program.
    RunFilter,
    /// `MemberwiseClone`, for a class or the box of a value.
    Clone(Type),
    /// Gives this number, whatever its receiver.
    Identity(i64),
    ArrayCheck(ArrayCheck),
    /// Initialises a class, if that has not been done.
    ClassCheck(Type),
    /// Calls the static initialisers that need not wait for their class's first use.
    EarlyInitializers,
    Entry(MethodRef),
    ThreadEntry,
}

/// What keeps an array that is seen at a wider type from holding the wrong objects. Each check does nothing unless
/// the program has such an array. The type is that of the elements, as the code sees them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ArrayCheck {
    /// Takes an array and the value that is about to be stored in it.
    Store(Type),
    /// Takes an array, into which a `ref` is about to point.
    Reference(Type),
    /// `Intrinsic.CopyIfCovariant`.
    Copy,
}

impl ArrayCheck {
    pub fn signature(self) -> Signature {
        use Kind::{I32, Ref};
        match self {
            Self::Store(_) => Signature { parameters: vec![Ref, Ref], results: vec![] },
            Self::Reference(_) => Signature { parameters: vec![Ref], results: vec![] },
            Self::Copy => Signature { parameters: vec![Ref, I32, Ref, I32, I32], results: vec![I32] },
        }
    }

    /// What it is where it is needed.
    pub fn support(self) -> Instance {
        match self {
            Self::Store(element) => Instance::Support(Support::CheckStore, [element].into()),
            Self::Reference(element) => Instance::Support(Support::CheckReference, [element].into()),
            Self::Copy => Instance::Support(Support::CopyBetweenTypes, [].into()),
        }
    }
}

/// A method, or a lambda or local function inside it, with its type arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SourceFunction {
    /// Its type arguments end with those of any generic local functions around `function`.
    pub method: MethodRef,
    pub function: tree::FunctionId,
}

impl SourceFunction {
    /// The method itself.
    pub fn root(method: MethodRef) -> Self {
        SourceFunction { method, function: tree::FunctionId::ROOT }
    }
}

/// The delegates of one type that call one function. There are no function pointers: each of these is a
/// heap type of its own, and invoking a delegate is a virtual call.
#[derive(PartialEq, Eq, Hash)]
pub struct Delegate {
    pub ty: Type,
    pub target: DelegateTarget,
}

#[derive(PartialEq, Eq, Hash)]
pub enum DelegateTarget {
    Method(BoundMethod),
    Nested(SourceFunction),
}

#[derive(PartialEq, Eq, Hash)]
pub struct BoundMethod {
    pub method: MethodRef,
    pub has_receiver: bool,
    /// If the receiver's type chooses the method: the narrowest type that is known for it.
    pub dispatches_on: Option<Type>,
}

#[derive(Default)]
pub(super) struct Functions {
    all: Table<Instance, FunctionId, Option<Function>>,
    /// Last in, first out: an endless expansion then reaches its limit before it has spread sideways.
    requests: Vec<(FunctionId, Instance, Span)>,
    generic_instances: usize,
    type_names: FxHashMap<Type, usize>,
}

impl Functions {
    pub(super) fn find(&self, instance: &Instance) -> Option<FunctionId> {
        self.all.find(instance)
    }

    /// `idle` are the checks that have turned out to do nothing. Their calls are removed.
    pub(super) fn finish(self, idle: &EntitySet<FunctionId>) -> PrimaryMap<FunctionId, Function> {
        let calls_idle =
            |op: &Op| matches!(op, Op::Call(Callee::Direct(callee), _) if idle.contains(*callee));
        let functions = self.all.values.into_iter().map(|(_, made)| {
            let mut function = made.expect("the worklist is empty");
            for block in function.blocks.values_mut() {
                block.instructions.retain(|it| !(calls_idle(&it.op) && it.results.is_empty()));
            }
            function
        });
        functions.collect()
    }
}

impl Tables {
    pub fn next_request(&mut self) -> Result<Option<(FunctionId, Instance)>, Vec<Diagnostic>> {
        self.within_limits()?;
        Ok(self.functions.requests.pop().map(|(id, instance, blame)| {
            self.blame = blame;
            (id, instance)
        }))
    }

    pub fn define(&mut self, id: FunctionId, function: Function) {
        self.functions.all.values[id] = Some(function);
    }

    /// The code of a function, once it has been made.
    pub fn code(&self, id: FunctionId) -> Option<&Function> {
        self.functions.all.values[id].as_ref()
    }
}

impl World<'_> {
    /// Asks for a function.
    pub fn function(&mut self, instance: Instance) -> FunctionId {
        if let Some(id) = self.tables.functions.find(&instance) {
            return id;
        }
        if let Instance::Source(source) = &instance {
            self.limit_expansion(&source.method);
            self.tables.statics.watches_heap |=
                self.symbols.is_known(source.method.owner, KnownType::Collector);
            self.tables.uses_stopwatch |= self.symbols.is_known(source.method.owner, KnownType::Stopwatch);
        }
        let functions = &mut self.tables.functions;
        let id = functions.all.find_or_add(instance.clone(), |_| None);
        functions.requests.push((id, instance, self.tables.blame));
        id
    }

    /// Asks for a function to be made once more, because more is known of the program.
    pub fn make_again(&mut self, instance: Instance) {
        let id = self.function(instance.clone());
        self.tables.functions.requests.push((id, instance, self.tables.blame));
    }

    /// Asks for a method that has a body.
    pub fn method(&mut self, method: &MethodRef) -> FunctionId {
        if let Some(KnownMethod::Support(support)) = self.symbols[method.id].known {
            return self.function(Instance::Support(support, method.type_arguments.clone()));
        }
        let (method, function) =
            self.symbols.nested_code(method).unwrap_or((method.clone(), tree::FunctionId::ROOT));
        self.function(Instance::Source(SourceFunction { method, function }))
    }

    fn limit_expansion(&mut self, method: &MethodRef) {
        let of_type = self.symbols.arguments_of(method.owner);
        let names: usize = of_type.iter().chain(&*method.type_arguments).map(|&ty| self.names_in(ty)).sum();
        self.tables.functions.generic_instances += usize::from(names > 0);
        let hint = "Mini compiles a copy of generic code for each list of type arguments, \
                    so code cannot call itself with a larger type, such as `List<T>` for `T`";
        if names > MAX_TYPE_NAMES {
            let symbol = &self.symbols[method.id];
            let name = format!("{}.{}", self.symbols[symbol.owner].name, symbol.name);
            let message = format!(
                "endless generic expansion: the type arguments of `{name}` grow past {MAX_TYPE_NAMES} names"
            );
            self.tables.refuse(message, hint);
        } else if self.tables.functions.generic_instances > MAX_GENERIC_INSTANCES {
            let message = format!("generic expansion needs more than {MAX_GENERIC_INSTANCES} methods");
            self.tables.refuse(message, hint);
        }
    }

    /// How many names it takes to write a type: 3 for `Pair<int, int>`.
    fn names_in(&mut self, ty: Type) -> usize {
        if let Some(&count) = self.tables.functions.type_names.get(&ty) {
            return count;
        }
        let inner = match self.symbols.kind(ty) {
            TypeKind::Named(_, arguments) => arguments.iter().map(|&inner| self.names_in(inner)).sum(),
            TypeKind::Array(element) => self.names_in(element),
            _ => 0,
        };
        let count = inner.min(MAX_TYPE_NAMES) + 1;
        self.tables.functions.type_names.insert(ty, count);
        count
    }

    /// A struct's constructor takes no `this`, and returns the new value.
    pub fn constructs_struct(&self, method: &MethodRef) -> bool {
        self.symbols[method.id].kind == MethodKind::Constructor && self.is_struct(method.owner)
    }

    /// A struct's other methods take `this` as a `ref`. A primitive's cannot change it, and take the value.
    pub fn takes_this_by_ref(&self, method: &MethodRef) -> bool {
        !self.symbols[method.id].is_static && self.is_struct(method.owner) && !self.constructs_struct(method)
    }

    pub fn signature(&mut self, method: &MethodRef) -> Signature {
        let mut parameters = self.this_kinds(method);
        parameters.extend(self.parameter_kinds(method));
        Signature { parameters, results: self.result_kinds(method) }
    }

    /// The signature of a method when it is called through an object, such as a box or a delegate.
    pub fn virtual_signature(&mut self, method: &MethodRef) -> Signature {
        let parameters = [vec![Kind::Ref], self.parameter_kinds(method)].concat();
        Signature { parameters, results: self.result_kinds(method) }
    }

    pub fn this_kinds(&mut self, method: &MethodRef) -> Vec<Kind> {
        if self.symbols[method.id].is_static || self.constructs_struct(method) {
            Vec::new()
        } else if self.takes_this_by_ref(method) {
            REF_KINDS.to_vec()
        } else {
            self.kinds(method.owner)
        }
    }

    fn parameter_kinds(&mut self, method: &MethodRef) -> Vec<Kind> {
        let parameters = self.symbols[method.id].parameters.iter().zip(self.symbols.parameter_types(method));
        parameters.flat_map(|(parameter, ty)| self.passed_kinds(ty, parameter.mode)).collect()
    }

    pub fn passed_kinds(&mut self, ty: Type, mode: Mode) -> Vec<Kind> {
        if mode == Mode::Value { self.kinds(ty) } else { REF_KINDS.to_vec() }
    }

    pub fn result_kinds(&mut self, method: &MethodRef) -> Vec<Kind> {
        let ty = if self.constructs_struct(method) { method.owner } else { self.symbols.result_type(method) };
        self.kinds(ty)
    }
}

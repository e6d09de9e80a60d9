//! The types that objects can have, and what follows from them: the targets of virtual calls, and the
//! members of type tests.
//!
//! This is rapid type analysis. A type counts only once some reachable code allocates it, and a virtual
//! method only once some reachable code calls it. Whichever of the two comes second asks for the target.
//!
//! With variance a type has too many supertypes to list: a `List<Cat>` is an `IEnumerable<Animal>` and an
//! `IEnumerable<object>`. So both sides are filed under a *family*, and each pair within one is tested.

use std::hash::Hash;
use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{Delegate, EnvironmentKey, Instance, Shape, SourceFunction, Table, Tables, World};
use crate::check::model::{KnownMethod, KnownType, MethodRef, Support, Type, TypeKind, Variance};
use crate::ir::{
    FieldLayout, FunctionId, HeapType, Kind, Layout, Role, Scalar, Selector, SelectorId, Signature, TypeId,
    TypeSet, TypeSetId,
};

/// A delegate holds its target, then its [identity](World::delegate_identity). With the header it takes 64
/// bytes, as in .NET.
pub const DELEGATE_IDENTITY_OFFSET: u32 = 8;
const DELEGATE_BYTES: u32 = 48;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Allocated {
    /// A class, an array, `string`, or the box of a value type.
    Type(Type),
    Closure(EnvironmentKey),
    Delegate(Rc<Delegate>),
}

/// A heap type that a variable can refer to.
#[derive(Clone)]
pub(super) struct Object {
    id: TypeId,
    pub(super) ty: Type,
    delegate: Option<Rc<Delegate>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeTest {
    Is(Type),
    /// An array of this very type, and not of a narrower one.
    Exactly(Type),
    /// A cast to a primitive or an enum, which accepts the box of any type with the same primitive beneath.
    Unboxes(Type),
    /// One heap type, such as that of a lambda's delegates, which C# has no name for.
    Only(TypeId),
}

/// What a virtual call asks of its receiver.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Message {
    Call(MethodRef),
    /// The identity that a delegate of this type has, if it is bound to the receiver's own version of the method.
    Identity {
        delegate: Type,
        method: MethodRef,
    },
    /// Asks an array about an object, through a support method whose type argument is the array's element type.
    Question(Support),
}

#[derive(Default)]
pub(super) struct HeapTypes {
    pub(super) types: Table<Allocated, TypeId, HeapType>,
    pub(super) selectors: Table<(Type, Message), SelectorId, Selector>,
    tests: Table<TypeTest, TypeSetId, TypeTest>,
    /// For each family, the heap types that have a supertype in it.
    objects: FxHashMap<Type, Vec<Object>>,
    /// For each family, the virtual calls that can reach those, each with the type of its variable.
    calls: FxHashMap<Type, Vec<(SelectorId, Type, Message)>>,
    /// Numbers for the two halves of a delegate's identity.
    delegate_types: FxHashMap<Type, i64>,
    delegate_methods: FxHashMap<SourceFunction, i64>,
}

impl Tables {
    pub fn selector(&self, id: SelectorId) -> &Selector {
        &self.heap.selectors.values[id]
    }

    pub fn layout_of(&self, id: TypeId) -> &Layout {
        &self.heap.types.values[id].layout
    }

    /// The heap type of a class, an array, `string` or a box, if some code has asked for it.
    pub fn allocated(&self, ty: Type) -> Option<TypeId> {
        self.heap.types.find(&Allocated::Type(ty))
    }
}

impl World<'_> {
    /// Asks for the heap type of a class, an array, `string`, or the box of a value type.
    pub fn heap_type(&mut self, ty: Type) -> TypeId {
        if let Some(id) = self.tables.allocated(ty) {
            return id;
        }
        let name = self.symbols.display(ty);
        let (role, layout) = if ty == Type::STRING {
            (Role::String, self.value_layout(Type::CHAR, &name))
        } else if let Some(element) = self.symbols.element_of(ty) {
            (Role::Array, self.value_layout(element, &name))
        } else if self.is_value(ty) {
            (Role::Box, self.value_layout(ty, &name))
        } else {
            (Role::Class, self.class_layout(ty))
        };
        self.add_heap_type(ty, Allocated::Type(ty), role, layout)
    }

    pub fn value_layout(&mut self, ty: Type, name: &str) -> Layout {
        let shape = self.shape(ty);
        self.layout(&shape, name)
    }

    pub fn delegate_type(&mut self, delegate: Delegate) -> TypeId {
        let ty = delegate.ty;
        let allocated = Allocated::Delegate(Rc::new(delegate));
        if let Some(id) = self.tables.heap.types.find(&allocated) {
            return id;
        }
        let fields = [("Target", 0, Scalar::Ref), ("Method", DELEGATE_IDENTITY_OFFSET, Scalar::I64)].map(
            |(name, offset, scalar)| FieldLayout {
                label: self.label(format!("Delegate.{name}")),
                offset,
                scalar,
            },
        );
        let layout = Layout { size: DELEGATE_BYTES, fields: fields.to_vec() };
        self.add_heap_type(ty, allocated, Role::Delegate, layout)
    }

    /// Two delegates are equal if they have the same target and the same identity. Its high half stands for the
    /// delegate type, and its low half for the code that runs in the end.
    pub fn delegate_identity(&mut self, ty: Type, code: SourceFunction) -> i64 {
        let heap = &mut self.tables.heap;
        number(&mut heap.delegate_types, ty) << 32 | number(&mut heap.delegate_methods, code)
    }

    /// No variable of the program ever refers to a closure, so it takes no part in dispatch.
    pub fn closure_type(&mut self, key: EnvironmentKey, shape: &Shape) -> TypeId {
        let name = format!("closure of {}", self.symbols.display_method(&key.0));
        let closure = HeapType {
            name,
            role: Role::Closure,
            layout: self.layout(shape, "closure"),
            captures: Vec::new(),
        };
        self.tables.heap.types.find_or_add(Allocated::Closure(key), |_| closure)
    }

    pub fn explain_captures(&mut self, heap_type: TypeId, captures: Vec<String>) {
        self.tables.heap.types.values[heap_type].captures = captures;
    }

    fn add_heap_type(&mut self, ty: Type, allocated: Allocated, role: Role, layout: Layout) -> TypeId {
        let heap_type = HeapType { name: self.dotnet_name(ty), role, layout, captures: Vec::new() };
        let delegate = if let Allocated::Delegate(it) = &allocated { Some(it.clone()) } else { None };
        let id = self.tables.heap.types.find_or_add(allocated, |_| heap_type);
        let object = Object { id, ty, delegate };
        for family in self.families_above(ty) {
            let heap = &mut self.tables.heap;
            heap.objects.entry(family).or_default().push(object.clone());
            for (selector, receiver, message) in heap.calls.get(&family).cloned().unwrap_or_default() {
                if self.can_refer(receiver, ty) {
                    self.add_target(selector, &message, &object);
                }
            }
        }
        id
    }

    /// `ty`, with `object` for each type argument that can vary, and one integer for all of a size.
    fn family(&self, ty: Type) -> Type {
        let symbols = self.symbols;
        let widest =
            |ty| if symbols.is_reference(ty) { Type::OBJECT } else { self.signed_twin(ty).unwrap_or(ty) };
        match symbols.kind(ty) {
            TypeKind::Array(element) => symbols.array_of(widest(element)),
            TypeKind::Named(definition, arguments) if !arguments.is_empty() => {
                let arguments = arguments.iter().enumerate().map(|(position, &argument)| {
                    if symbols.variance(definition, position) == Variance::None {
                        argument
                    } else {
                        widest(argument)
                    }
                });
                symbols.named(definition, &Vec::from_iter(arguments))
            }
            _ => ty,
        }
    }

    /// The families that a heap type is filed under. An array's generic interfaces are left out, since the
    /// library may not have been asked for them yet.
    fn families_above(&self, ty: Type) -> Vec<Type> {
        let with_interfaces = if self.symbols.element_of(ty).is_some() { Type::ARRAY } else { ty };
        let supertypes = self.symbols.ancestry(ty).chain(self.symbols.interfaces_of(with_interfaces));
        let mut families = Vec::from_iter(supertypes.map(|supertype| self.family(supertype)));
        families.sort();
        families.dedup();
        families
    }

    /// The families among which are all the objects that a variable can refer to.
    fn families_below(&self, ty: Type) -> impl Iterator<Item = Type> + use<> {
        let element = self.symbols.element_of_array_type(ty).filter(|_| self.symbols.is_interface(ty));
        let of_arrays = element.map(|element| self.family(self.symbols.array_of(element)));
        [self.family(ty)].into_iter().chain(of_arrays)
    }

    /// The heap types so far that a variable of type `ty` can refer to.
    pub(super) fn objects_of(&self, ty: Type) -> impl Iterator<Item = &Object> {
        let candidates = self.families_below(ty).filter_map(|family| self.tables.heap.objects.get(&family));
        candidates.flatten().filter(move |object| self.can_refer(ty, object.ty))
    }

    /// Asks for a virtual call on a variable of type `receiver`. The narrower that type is, the fewer targets
    /// the call has, and the fewer methods are compiled.
    pub fn selector(&mut self, receiver: Type, message: Message) -> SelectorId {
        let key = (receiver, message.clone());
        if let Some(id) = self.tables.heap.selectors.find(&key) {
            return id;
        }
        let (name, signature) = self.describe(&message);
        let name = format!("{}.{name}", self.symbols.display(receiver));
        let id =
            self.tables.heap.selectors.find_or_add(key, |_| Selector { name, signature, targets: vec![] });
        for family in self.families_below(receiver) {
            self.tables.heap.calls.entry(family).or_default().push((id, receiver, message.clone()));
        }
        for object in Vec::from_iter(self.objects_of(receiver).cloned()) {
            self.add_target(id, &message, &object);
        }
        id
    }

    /// For the calls on the chosen types of variable, which can now refer to more objects than they could.
    pub(super) fn add_missing_targets(&mut self, is_chosen: impl Fn(&Self, Type) -> bool) {
        let calls = self.tables.heap.calls.values().flatten();
        let chosen = Vec::from_iter(calls.filter(|(_, receiver, _)| is_chosen(self, *receiver)).cloned());
        for (selector, receiver, message) in chosen {
            for object in Vec::from_iter(self.objects_of(receiver).cloned()) {
                if self.tables.selector(selector).targets.iter().all(|&(id, _)| id != object.id) {
                    self.add_target(selector, &message, &object);
                }
            }
        }
    }

    fn describe(&mut self, message: &Message) -> (String, Signature) {
        match message {
            Message::Call(method) => {
                (self.symbols[method.id].name.to_string(), self.virtual_signature(method))
            }
            Message::Identity { method, .. } => {
                let signature = Signature { parameters: vec![Kind::Ref], results: vec![Kind::I64] };
                (format!("identity of {}", self.symbols[method.id].name), signature)
            }
            Message::Question(support) => (
                support.name().to_owned(),
                Signature { parameters: vec![Kind::Ref; 2], results: vec![Kind::I32] },
            ),
        }
    }

    fn add_target(&mut self, selector: SelectorId, message: &Message, object: &Object) {
        let target = match message {
            Message::Call(method) => self.target_of_call(method, object),
            Message::Identity { delegate, method } => {
                let code = SourceFunction::root(self.implementation(object.ty, method));
                let identity = self.delegate_identity(*delegate, code);
                self.function(Instance::Identity(identity))
            }
            Message::Question(support) => {
                let element = self.symbols.element_of(object.ty).expect("only arrays are asked");
                self.function(Instance::Support(*support, [element].into()))
            }
        };
        self.tables.heap.selectors.values[selector].targets.push((object.id, target));
    }

    fn target_of_call(&mut self, method: &MethodRef, object: &Object) -> FunctionId {
        let symbols = self.symbols;
        let ty = object.ty;
        let instance = match symbols[method.id].known {
            Some(KnownMethod::MemberwiseClone) => Instance::Clone(ty),
            Some(KnownMethod::GetType) => {
                // All `Type`s say that they are of one class. Else each would need a further one.
                let shared = symbols.base_of(ty).filter(|_| symbols.is_known(ty, KnownType::TypeObject));
                Instance::Support(Support::TypeOfObject, [shared.unwrap_or(ty)].into())
            }
            _ if let Some(delegate) =
                object.delegate.as_ref().filter(|_| symbols.is_delegate(method.owner)) =>
            {
                self.note_call_of(method, &MethodRef::new(method.id, ty));
                Instance::Invoke(delegate.clone())
            }
            _ => {
                let target = self.dispatch(ty, method);
                // What a value inherits, from a class or an interface, takes the box itself as `this`.
                if !self.is_value(ty) || (target.owner != ty && !symbols[target.id].is_static) {
                    return self.method(&target);
                }
                Instance::Unboxing { ty, method: method.clone() }
            }
        };
        self.function(instance)
    }

    pub fn type_set(&mut self, test: TypeTest) -> TypeSetId {
        self.tables.heap.tests.find_or_add(test, |&test| test)
    }

    pub fn is_member(&self, id: TypeId, set: TypeSetId) -> bool {
        self.members(self.tables.heap.tests.values[set]).contains(&id)
    }

    /// The heap types so far that pass a test.
    fn members(&self, test: TypeTest) -> Vec<TypeId> {
        match test {
            TypeTest::Is(ty) => self.objects_of(ty).map(|object| object.id).collect(),
            TypeTest::Exactly(ty) => self.tables.allocated(ty).into_iter().collect(),
            TypeTest::Only(id) => vec![id],
            TypeTest::Unboxes(primitive) => {
                let enums =
                    self.objects_of(Type::ENUM).filter(|it| self.symbols.underlying(it.ty) == primitive);
                self.objects_of(primitive).chain(enums).map(|object| object.id).collect()
            }
        }
    }

    /// The members of each test, once all heap types are known.
    pub(super) fn type_sets(&self) -> PrimaryMap<TypeSetId, TypeSet> {
        let sets = self.tables.heap.tests.values.values().map(|&test| {
            let name = match test {
                TypeTest::Is(ty) | TypeTest::Unboxes(ty) => self.symbols.display(ty),
                TypeTest::Exactly(ty) => format!("exactly {}", self.symbols.display(ty)),
                TypeTest::Only(id) => self.tables.heap.types.values[id].name.clone(),
            };
            TypeSet { name, members: self.members(test) }
        });
        sets.collect()
    }
}

/// Numbers the keys in the order in which they are first seen.
fn number<Key: Hash + Eq>(numbers: &mut FxHashMap<Key, i64>, key: Key) -> i64 {
    let next = numbers.len() as i64;
    *numbers.entry(key).or_insert(next)
}

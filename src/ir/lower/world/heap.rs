//! The types that objects can have, and what follows from them: the targets of virtual calls, and the
//! members of type tests.
//!
//! This is rapid type analysis. A type counts only once some reachable code allocates it, and a virtual
//! method only once some reachable code calls it. Whichever of the two comes second asks for the target.

use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{Delegate, EnvironmentKey, Instance, Shape, Table, Tables, World};
use crate::check::model::{MethodRef, Type};
use crate::ir::{
    FieldLayout, HeapType, Layout, Role, Scalar, Selector, SelectorId, TypeId, TypeSet, TypeSetId,
};

/// A delegate holds its target, then a number that stands for its method. With the header it takes 64
/// bytes, as in .NET.
pub const DELEGATE_METHOD_OFFSET: u32 = 8;
const DELEGATE_BYTES: u32 = 48;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Allocated {
    /// A class, an array, `string`, or the box of a value type.
    Type(Type),
    Closure(EnvironmentKey),
    Delegate(Rc<Delegate>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeTest {
    Is(Type),
    /// A cast to a primitive or an enum, which accepts the box of any type with the same primitive beneath.
    Unboxes(Type),
}

#[derive(Default)]
pub(super) struct HeapTypes {
    pub(super) types: Table<Allocated, TypeId, HeapType>,
    pub(super) selectors: Table<(Type, MethodRef), SelectorId, Selector>,
    tests: Table<TypeTest, TypeSetId, TypeTest>,
    /// For each type, the heap types that a variable of it can refer to.
    objects_of: FxHashMap<Type, Vec<(TypeId, Allocated)>>,
    /// For each type, the virtual calls made on a variable of it.
    calls_on: FxHashMap<Type, Vec<(SelectorId, MethodRef)>>,
}

impl Tables {
    pub fn selector(&self, id: SelectorId) -> &Selector {
        &self.heap.selectors.values[id]
    }
}

impl World<'_> {
    /// Asks for the heap type of a class, an array, `string`, or the box of a value type.
    pub fn heap_type(&mut self, ty: Type) -> TypeId {
        if let Some(id) = self.tables.heap.types.find(&Allocated::Type(ty)) {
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
        let fields = [("Target", 0, Scalar::Ref), ("Method", DELEGATE_METHOD_OFFSET, Scalar::I32)].map(
            |(name, offset, scalar)| FieldLayout {
                label: self.label(format!("Delegate.{name}")),
                offset,
                scalar,
            },
        );
        let layout = Layout { size: DELEGATE_BYTES, fields: fields.to_vec() };
        self.add_heap_type(ty, allocated, Role::Delegate, layout)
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
        let id = self.tables.heap.types.find_or_add(allocated.clone(), |_| heap_type);
        for supertype in self.symbols.ancestry(ty).chain(self.symbols.interfaces_of(ty)) {
            let heap = &mut self.tables.heap;
            heap.objects_of.entry(supertype).or_default().push((id, allocated.clone()));
            for (selector, method) in heap.calls_on.get(&supertype).cloned().unwrap_or_default() {
                self.add_target(selector, &method, id, &allocated);
            }
        }
        id
    }

    /// Asks for the virtual call of `method` on a variable of type `receiver`. The narrower that type is,
    /// the fewer targets the call has, and the fewer methods are compiled.
    pub fn selector(&mut self, receiver: Type, method: &MethodRef) -> SelectorId {
        let key = (receiver, method.clone());
        if let Some(id) = self.tables.heap.selectors.find(&key) {
            return id;
        }
        let name = format!("{}.{}", self.symbols.display(receiver), self.symbols[method.id].name);
        let selector = Selector { name, signature: self.virtual_signature(method), targets: Vec::new() };
        let heap = &mut self.tables.heap;
        let id = heap.selectors.find_or_add(key, |_| selector);
        heap.calls_on.entry(receiver).or_default().push((id, method.clone()));
        for (heap_type, allocated) in heap.objects_of.get(&receiver).cloned().unwrap_or_default() {
            self.add_target(id, method, heap_type, &allocated);
        }
        id
    }

    fn add_target(&mut self, selector: SelectorId, method: &MethodRef, id: TypeId, allocated: &Allocated) {
        let target = match *allocated {
            Allocated::Delegate(ref delegate) if method.owner == delegate.ty => {
                self.function(Instance::Invoke(delegate.clone()))
            }
            Allocated::Delegate(ref delegate) => self.method(&self.implementation(delegate.ty, method)),
            // A method that a value inherits from `object` takes the box as it is.
            Allocated::Type(ty)
                if self.is_value(ty) && self.implementation(ty, method).owner != Type::OBJECT =>
            {
                self.function(Instance::Unboxing { ty, method: method.clone() })
            }
            Allocated::Type(ty) => self.method(&self.implementation(ty, method)),
            Allocated::Closure(_) => unreachable!("a closure has no supertypes"),
        };
        self.tables.heap.selectors.values[selector].targets.push((id, target));
    }

    pub fn type_set(&mut self, test: TypeTest) -> TypeSetId {
        self.tables.heap.tests.find_or_add(test, |&test| test)
    }

    /// The members of each test, once all heap types are known.
    pub(super) fn type_sets(&self) -> PrimaryMap<TypeSetId, TypeSet> {
        let heap = &self.tables.heap;
        let objects_of = |ty| heap.objects_of.get(&ty).into_iter().flatten();
        let sets = heap.tests.values.values().map(|&test| match test {
            TypeTest::Is(ty) => {
                TypeSet { name: self.symbols.display(ty), members: objects_of(ty).map(|&(id, _)| id).collect() }
            }
            TypeTest::Unboxes(primitive) => {
                let enums = objects_of(Type::ENUM).filter(
                    |(_, boxed)| matches!(boxed, Allocated::Type(ty) if self.symbols.underlying(*ty) == primitive),
                );
                let members = objects_of(primitive).chain(enums).map(|&(id, _)| id).collect();
                TypeSet { name: self.symbols.display(primitive), members }
            }
        });
        sets.collect()
    }
}

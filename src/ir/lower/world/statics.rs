//! Static fields. A field gets its place when code first uses it, and its class's initialiser is then asked
//! for. Each instantiation of a generic class has its own of both.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Tables, World};
use crate::check::model::{FieldRef, MethodRef, Type};
use crate::ir::{Base, FieldLayout, FunctionId, Layout, Place, TypeId};
use crate::syntax::Span;

#[derive(Default)]
pub(super) struct Statics {
    pub(super) shared: Layout,
    pub(super) per_thread: Layout,
    fields: FxHashMap<FieldRef, Place>,
    delegate_caches: FxHashMap<TypeId, Place>,
    /// Each initialiser, with where its class is declared: the library's come first.
    initializers: FxHashMap<FunctionId, (bool, Span)>,
    /// For each function, the initialisers of the classes whose statics it uses.
    needs: FxHashMap<FunctionId, FxHashSet<FunctionId>>,
}

impl Tables {
    pub fn initializers_in_source_order(&self) -> Vec<FunctionId> {
        let mut all: Vec<FunctionId> = self.statics.initializers.keys().copied().collect();
        all.sort_by_key(|id| (self.statics.initializers[id], *id));
        all
    }

    pub fn initializers_needed_by(&self, function: FunctionId) -> Vec<FunctionId> {
        let mut needed: Vec<FunctionId> =
            self.statics.needs.get(&function).into_iter().flatten().copied().collect();
        needed.sort_by_key(|id| (self.statics.initializers[id], *id));
        needed
    }
}

impl World<'_> {
    /// The program's own classes are initialised whether or not it uses them.
    pub fn ask_for_user_initializers(&mut self) {
        for (id, definition) in &self.symbols.definitions {
            if !definition.is_library && definition.type_parameters.is_empty() {
                self.tables.blame = definition.span;
                self.initializer(self.symbols.own_type(id));
            }
        }
    }

    fn initializer(&mut self, class: Type) -> Option<FunctionId> {
        let definition = &self.symbols[self.symbols.definition_of(class)?];
        let id = self.method(&MethodRef::new(definition.static_initializer?, class));
        self.tables.statics.initializers.insert(id, (!definition.is_library, definition.span));
        Some(id)
    }

    pub fn static_field(&mut self, field: FieldRef, name: &str) -> Place {
        if let Some(initializer) = self.initializer(field.owner)
            && let Some(user) = self.tables.functions.current
        {
            self.tables.statics.needs.entry(user).or_default().insert(initializer);
        }
        if let Some(&place) = self.tables.statics.fields.get(&field) {
            return place;
        }
        let symbol = &self.symbols[field.id];
        let base = if symbol.is_thread_static { Base::ThreadStatics } else { Base::Statics };
        let place = self.add_static(base, self.symbols.seen_from(field.owner, symbol.ty), name);
        self.tables.statics.fields.insert(field, place);
        place
    }

    /// Where the one object of a delegate type that has no target is kept.
    pub fn delegate_cache(&mut self, delegate: TypeId, name: &str) -> Place {
        if let Some(&place) = self.tables.statics.delegate_caches.get(&delegate) {
            return place;
        }
        let place = self.add_static(Base::Statics, Type::DELEGATE, name);
        self.tables.statics.delegate_caches.insert(delegate, place);
        place
    }

    /// Each static starts a new word, which is aligned enough for any type.
    fn add_static(&mut self, base: Base, ty: Type, name: &str) -> Place {
        let value = self.value_layout(ty, name);
        let statics = &mut self.tables.statics;
        let area = if base == Base::Statics { &mut statics.shared } else { &mut statics.per_thread };
        let offset = area.size;
        area.size += value.size.next_multiple_of(8);
        let moved = |field: FieldLayout| FieldLayout { offset: offset + field.offset, ..field };
        area.fields.extend(value.fields.into_iter().map(moved));
        Place { base, offset }
    }
}

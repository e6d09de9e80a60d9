//! Static fields, and the classes that initialise them. A field gets its place when code first uses it. Each
//! instantiation of a generic class has its own fields, and is initialised by itself.
//!
//! Wherever C# may initialise a class, lowering calls its *class check*. What that does is decided at the end, in
//! [`startup`](crate::ir::lower::startup).

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Instance, Tables, World};
use crate::check::model::{FieldRef, MethodKind, MethodRef, Type};
use crate::ir::{Access, Base, FieldLayout, FunctionId, Layout, Place, Scalar, TypeId};

/// Each static starts a new word, which is aligned enough for any type.
const WORD: u32 = 8;

#[derive(Default)]
pub struct Statics {
    pub(super) shared: Layout,
    pub(super) per_thread: Layout,
    fields: FxHashMap<FieldRef, Place>,
    /// The field that each word of `shared` belongs to. The caches of delegates belong to none.
    words: Vec<Option<FieldRef>>,
    delegate_caches: FxHashMap<TypeId, Place>,
    /// By its check.
    classes: FxHashMap<FunctionId, Class>,
    pub undecided: Vec<Class>,
    /// The classes that are initialised before `Main`, in that order.
    pub early: Vec<Class>,
    /// The checks of the others, each with its flag.
    pub(super) lazy: BTreeMap<FunctionId, Access>,
    /// Whether the program calls a method of `GC`, and so may see when an object was made.
    pub watches_heap: bool,
}

/// A type that has a static initialiser.
#[derive(Clone, Copy)]
pub struct Class {
    pub ty: Type,
    pub check: FunctionId,
    pub initializer: FunctionId,
}

impl Tables {
    pub fn class_checked_by(&self, function: FunctionId) -> Option<Class> {
        self.statics.classes.get(&function).copied()
    }

    /// The field that lies at an offset from [`Base::Statics`].
    pub fn static_at(&self, offset: u32) -> Option<FieldRef> {
        self.statics.words[(offset / WORD) as usize]
    }

    /// The flag of a class that is initialised at its first use.
    pub fn flag_of(&self, check: FunctionId) -> Option<Access> {
        self.statics.lazy.get(&check).copied()
    }
}

impl World<'_> {
    /// Asks for the static initialiser of a type, if it has one.
    pub fn class(&mut self, ty: Type) -> Option<Class> {
        let method = MethodRef::new(self.symbols[self.symbols.definition_of(ty)?].static_initializer?, ty);
        let check = self.function(Instance::ClassCheck(ty));
        if !self.tables.statics.classes.contains_key(&check) {
            let class = Class { ty, check, initializer: self.method(&method) };
            self.tables.statics.classes.insert(check, class);
            self.tables.statics.undecided.push(class);
        }
        self.tables.class_checked_by(check)
    }

    /// Whether a method starts with the check of its class. Only a static constructor asks for that, and the
    /// instance methods of a class need none, since a constructor has run before them.
    pub fn starts_with_check(&self, method: &MethodRef) -> bool {
        let symbol = &self.symbols[method.id];
        let needs_no_constructor = self.is_value(method.owner) || self.symbols.is_interface(method.owner);
        self.symbols[symbol.owner].has_static_constructor
            && symbol.kind != MethodKind::StaticInitializer
            && (symbol.is_static || symbol.kind == MethodKind::Constructor || needs_no_constructor)
    }

    /// Gives a class its flag, and has its check made anew. Each thread has a flag of its own, which is set once
    /// that thread may use the class. So reading it needs no fence, and the initialiser's own thread finds it set.
    pub fn initialize_lazily(&mut self, class: Class) {
        let name = format!("{} is ready", self.symbols.display(class.ty));
        let place = self.add_static(Base::ThreadStatics, Type::BOOL, &name);
        let flag = Access { place, scalar: Scalar::U8, volatile: false, label: Some(self.label(name)) };
        self.tables.statics.lazy.insert(class.check, flag);
        self.make_again(Instance::ClassCheck(class.ty));
    }

    pub fn static_field(&mut self, field: FieldRef, name: &str) -> Place {
        if let Some(&place) = self.tables.statics.fields.get(&field) {
            return place;
        }
        let symbol = &self.symbols[field.id];
        let base = if symbol.is_thread_static { Base::ThreadStatics } else { Base::Statics };
        let place = self.add_static(base, self.symbols.seen_from(field.owner, symbol.ty), name);
        self.tables.statics.fields.insert(field, place);
        self.claim_new_words(Some(field));
        place
    }

    /// Where the one object of a delegate type that has no target is kept.
    pub fn delegate_cache(&mut self, delegate: TypeId, name: &str) -> Place {
        if let Some(&place) = self.tables.statics.delegate_caches.get(&delegate) {
            return place;
        }
        let place = self.add_static(Base::Statics, Type::DELEGATE, name);
        self.tables.statics.delegate_caches.insert(delegate, place);
        self.claim_new_words(None);
        place
    }

    fn claim_new_words(&mut self, field: Option<FieldRef>) {
        let statics = &mut self.tables.statics;
        statics.words.resize((statics.shared.size / WORD) as usize, field);
    }

    fn add_static(&mut self, base: Base, ty: Type, name: &str) -> Place {
        let value = self.value_layout(ty, name);
        let statics = &mut self.tables.statics;
        let area = if base == Base::Statics { &mut statics.shared } else { &mut statics.per_thread };
        let offset = area.size;
        area.size += value.size.next_multiple_of(WORD);
        let moved = |field: FieldLayout| FieldLayout { offset: offset + field.offset, ..field };
        area.fields.extend(value.fields.into_iter().map(moved));
        Place { base, offset }
    }
}

//! What lowering knows about the program as a whole. Each table grows as code asks for its entries.

mod covariance;
mod dispatch;
mod exceptions;
mod functions;
mod heap;
mod layout;
mod library;
mod reinterpreted;
mod statics;
mod type_names;

use std::hash::Hash;
use std::mem::take;
use std::rc::Rc;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap};
use rustc_hash::FxHashMap;

use crate::check::model::{DefinitionKind, MethodId, MethodRef, Support, Symbols, Type};
use crate::ir::{FunctionId, Label, Native, NativeId, Program, StringId};
use crate::syntax::{Diagnostic, Origin, Sources, Span};
pub use functions::{ArrayCheck, BoundMethod, Delegate, DelegateTarget, Instance, REF_KINDS, SourceFunction};
pub use heap::{DELEGATE_IDENTITY_OFFSET, Message, TypeTest};
pub use layout::{EnvironmentKey, Shape};
pub use library::support_results;
pub use statics::Class;

/// The tables, together with what they are computed from. It is borrowed anew for each function, because in
/// between the checker may add symbols as it checks a library method.
pub struct World<'a> {
    pub symbols: &'a Symbols,
    pub sources: &'a Sources,
    pub tables: &'a mut Tables,
}

#[derive(Default)]
pub struct Tables {
    pub exceptions: exceptions::Exceptions,
    functions: functions::Functions,
    layouts: layout::Layouts,
    heap: heap::HeapTypes,
    covariance: covariance::Covariance,
    pub statics: statics::Statics,
    natives: Table<MethodId, NativeId, Native>,
    strings: Table<Rc<[u16]>, StringId, Vec<u16>>,
    labels: Table<String, Label, String>,
    uses_stopwatch: bool,
    /// The last place in the user's file on the way to what is being lowered now.
    pub blame: Span,
    /// The first limit that the program exceeded. Lowering stops there.
    refusal: Option<Diagnostic>,
}

impl Tables {
    pub fn refuse(&mut self, message: String, hint: &str) {
        self.refusal.get_or_insert(Diagnostic::error(self.blame, message).with_hint(hint));
    }

    pub fn text(&self, literal: StringId) -> &[u16] {
        &self.strings.values[literal]
    }

    /// Whether a native is a function of real numbers alone, such as the sine.
    pub fn is_mathematical(&self, id: NativeId) -> bool {
        let Native { signature, is_pure, .. } = &self.natives.values[id];
        *is_pure && signature.parameters.iter().chain(&signature.results).all(|kind| kind.is_float())
    }

    pub fn within_limits(&self) -> Result<(), Vec<Diagnostic>> {
        self.refusal.clone().map_or(Ok(()), |refusal| Err(vec![refusal]))
    }
}

/// One of the program's numbered lists, with at most one entry for each key.
struct Table<Key, Id: EntityRef, Value> {
    ids: FxHashMap<Key, Id>,
    values: PrimaryMap<Id, Value>,
}

impl<Key, Id: EntityRef, Value> Default for Table<Key, Id, Value> {
    fn default() -> Self {
        Table { ids: FxHashMap::default(), values: PrimaryMap::new() }
    }
}

impl<Key: Hash + Eq, Id: EntityRef, Value> Table<Key, Id, Value> {
    fn find(&self, key: &Key) -> Option<Id> {
        self.ids.get(key).copied()
    }

    fn find_or_add(&mut self, key: Key, make: impl FnOnce(&Key) -> Value) -> Id {
        *self.ids.entry(key).or_insert_with_key(|key| self.values.push(make(key)))
    }
}

impl World<'_> {
    /// Whether `ty` is a primitive, an enum or a struct.
    pub fn is_value(&self, ty: Type) -> bool {
        matches!(self.symbols.definition_kind(ty), Some(DefinitionKind::Struct | DefinitionKind::Enum))
    }

    /// Whether `ty` is a value that is made of fields.
    pub fn is_struct(&self, ty: Type) -> bool {
        self.is_value(ty) && self.symbols.scalar(ty).is_none()
    }

    pub fn string(&mut self, text: Rc<[u16]>) -> StringId {
        self.tables.strings.find_or_add(text, |text| text.to_vec())
    }

    pub fn label(&mut self, name: String) -> Label {
        self.tables.labels.find_or_add(name, String::clone)
    }

    pub fn native(&mut self, method: &MethodRef) -> NativeId {
        let name = self.symbols[method.id].name.to_string();
        let is_pure = self.symbols[method.id].attributes.is_pure;
        let signature = self.signature(method);
        self.tables.natives.find_or_add(method.id, |_| Native { name, signature, is_pure })
    }

    /// Moves the tables into a program. Every function that was asked for must have been made.
    pub fn finish(mut self, entry: FunctionId, frame_method: Option<String>) -> Program {
        let string_type = self.heap_type(Type::STRING);
        let type_sets = self.type_sets();
        let thread_entry = self.tables.functions.find(&Instance::ThreadEntry);
        let raise_fault = self.tables.functions.find(&Instance::Support(Support::Fault, [].into()));
        let has_own_cleanup = self.tables.exceptions.has_own_cleanup();
        let mut idle_checks = EntitySet::new();
        idle_checks.extend(self.tables.statics.early.iter().map(|class| class.check));
        idle_checks.extend(self.tables.covariance.idle_checks());
        let Tables { functions, heap, statics, natives, strings, labels, uses_stopwatch, .. } =
            take(self.tables);
        let files = self.sources.files().iter().filter(|file| file.origin() == Origin::User);
        Program {
            functions: functions.finish(&idle_checks),
            types: heap.types.values,
            selectors: heap.selectors.values,
            type_sets,
            natives: natives.values,
            strings: strings.values,
            labels: labels.values,
            files: files.map(|file| (file.id(), file.name().into())).collect(),
            statics: statics.shared,
            thread_statics: statics.per_thread,
            class_checks: statics.lazy,
            string_type,
            entry,
            thread_entry,
            raise_fault,
            has_own_cleanup,
            frame_method,
            uses_stopwatch,
        }
    }
}

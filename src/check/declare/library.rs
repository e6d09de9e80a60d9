//! Opens the library's types one by one, as the program comes to name them.
//!
//! At start-up a library type is only a name and a place. Opening it parses its members and queues it for
//! the passes of [`declare`](super::declare). Every [`Type`] that leaves this folder has been opened.

use super::Declarations;
use crate::check::model::{DefinitionId, Type};
use crate::syntax::parse_members;

/// What later stages use without a name for it in any source, beside the built-in types.
const USED_UNNAMED: [&str; 5] = [
    "Mini.Support",
    "Mini.StructMembers`1",
    "Mini.EnumMembers`2",
    "Mini.DelegateMembers",
    "Mini.ArrayMembers`1",
];

impl Declarations<'_> {
    /// A type of the library, by a full name such as ``System.Func`2``.
    pub fn library_type(&mut self, full_name: &str) -> Option<Type> {
        let id = self.symbols.library_definition(full_name)?;
        self.open([id]);
        Some(self.symbols.own_type(id))
    }

    pub(super) fn open_essentials(&mut self) {
        let built_in =
            self.symbols.definitions.keys().filter(|&id| self.symbols.own_type(id) <= Type::DELEGATE);
        let named = USED_UNNAMED.iter().filter_map(|name| self.symbols.library_definition(name));
        self.open(built_in.chain(named).collect::<Vec<_>>());
    }

    pub fn open_library(&mut self) {
        self.open(self.symbols.definitions.keys());
    }

    /// A call of an extension method names no class, so this opens all that might have one.
    pub(super) fn open_extensions(&mut self) {
        if !std::mem::replace(&mut self.has_extensions, true) {
            let may_extend = |&id: &DefinitionId| {
                let class = &self.symbols[id];
                class.is_library
                    && class.is_static
                    && self.sources.file(class.span.file).text().contains("(this ")
            };
            self.open(self.symbols.definitions.keys().filter(may_extend).collect::<Vec<_>>());
        }
    }

    pub(super) fn open(&mut self, types: impl IntoIterator<Item = DefinitionId>) {
        for id in types {
            if std::mem::take(&mut self.written[id].is_closed) {
                self.queue.push(id);
                for (index, (scope, outline)) in self.written[id].parts.clone().into_iter().enumerate() {
                    let declaration =
                        parse_members(self.arena, self.sources.file(outline.name.span.file), outline);
                    self.written[id].parts[index].1 = declaration;
                    self.collect_nested(&scope, declaration);
                }
            }
        }
        if self.postponed.is_none() && !self.queue.is_empty() {
            self.declare_queued();
        }
    }
}

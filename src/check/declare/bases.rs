//! Base classes, the interfaces that a type lists, and an enum's integer type.
//!
//! A name in one list of bases may be a type that another class inherits, so the lists are resolved on
//! demand. A base that would close a circle is dropped, so every walk up the hierarchy ends.

use rustc_hash::FxHashSet;

use super::{Declarations, Scope};
use crate::check::model::{DefinitionId, DefinitionKind, KnownType, Type};
use crate::syntax::tree;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Waiting,
    Started,
    Done,
}

/// The classes that only the compiler derives from.
const SPECIAL: [Type; 4] = [Type::ARRAY, Type::VALUE_TYPE, Type::ENUM, Type::DELEGATE];

impl<'a> Declarations<'a> {
    pub(super) fn resolve_bases(&mut self, id: DefinitionId) {
        if self.written[id].bases != Progress::Waiting {
            return;
        }
        self.written[id].bases = Progress::Started;
        let is_object = self.symbols.own_type(id) == Type::OBJECT;
        let definition = &mut self.symbols[id];
        definition.base = match definition.kind {
            DefinitionKind::Class => (!is_object).then_some(Type::OBJECT),
            DefinitionKind::Struct => Some(Type::VALUE_TYPE),
            DefinitionKind::Enum => Some(Type::ENUM),
            DefinitionKind::Delegate => Some(Type::DELEGATE),
            DefinitionKind::Interface => None,
        };
        definition.underlying = (definition.kind == DefinitionKind::Enum).then_some(Type::INT);
        for (scope, declaration) in self.written[id].parts.clone() {
            for (position, written) in declaration.bases.iter().enumerate() {
                if !self.add_base(&scope, id, position, written) {
                    self.written[id].is_incomplete |= self.symbols[id].kind != DefinitionKind::Enum;
                }
            }
        }
        if self.symbols[id].is_record {
            let equatable = self.known_instance(KnownType::Equatable, &[self.symbols.own_type(id)]);
            self.add_interface(id, equatable);
        }
        self.written[id].bases = Progress::Done;
    }

    /// Returns whether the base was accepted.
    fn add_base(
        &mut self,
        scope: &Scope,
        id: DefinitionId,
        position: usize,
        written: &tree::Type<'a>,
    ) -> bool {
        let base = self.resolve_any_type(scope, written);
        if base == Type::ERROR {
            return false;
        }
        if let Some((message, hint)) = self.objection_to_base(id, position, base) {
            self.error(written.span, message, hint);
            return false;
        }
        let is_interface = self.symbols.is_interface(base);
        match self.symbols[id].kind {
            DefinitionKind::Enum => self.symbols[id].underlying = Some(base),
            _ if is_interface => self.add_interface(id, base),
            _ => self.symbols[id].base = Some(base),
        }
        let definition = &self.symbols[id];
        if is_interface == (definition.kind == DefinitionKind::Interface) {
            let (outer, access) = (definition.outer, definition.access);
            self.check_exposure(outer, access, base, written.span);
        }
        true
    }

    fn add_interface(&mut self, id: DefinitionId, interface: Type) {
        if !self.symbols[id].interfaces.contains(&interface) {
            self.symbols[id].interfaces.push(interface);
        }
    }

    fn objection_to_base(
        &self,
        id: DefinitionId,
        position: usize,
        base: Type,
    ) -> Option<(String, &'static str)> {
        let definition = &self.symbols[id];
        let cannot = |reason: &str, hint| {
            Some((format!("`{}` cannot derive from {}{reason}", definition.name, self.quote(base)), hint))
        };
        if definition.kind == DefinitionKind::Enum {
            let is_integer = position == 0 && base.is_integral() && base != Type::CHAR;
            return if is_integer {
                None
            } else {
                cannot("", "an enum stands on one integer type, such as `byte`")
            };
        }
        let Some(other) = self.symbols.definition_of(base) else {
            return cannot("", "a base is a class or an interface");
        };
        let is_class = self.symbols[other].kind != DefinitionKind::Interface;
        if definition.is_static && base != Type::OBJECT {
            cannot(", because it is static", "remove `static` or the base")
        } else if is_class && definition.kind != DefinitionKind::Class {
            cannot(", which is not an interface", "only a class can have a base class")
        } else if self.symbols[other].is_static {
            cannot(", which is static", "call its methods through its name")
        } else if self.symbols[other].is_sealed {
            cannot(", which is sealed", "keep one in a field")
        } else if SPECIAL.contains(&base) && !definition.is_library {
            cannot("", "declare a `struct`, an `enum` or a `delegate`")
        } else if is_class && self.symbols[other].is_record != definition.is_record && base != Type::OBJECT {
            cannot(", because only one of them is a record", "make both records, or neither")
        } else if is_class
            && (position > 0 || ![Some(Type::OBJECT), Some(base), None].contains(&definition.base))
        {
            cannot(" here", "a class has one base class, which comes before its interfaces")
        } else if definition.interfaces.contains(&base) && self.written[id].parts.len() == 1 {
            Some((format!("{} is listed twice", self.quote(base)), "remove one"))
        } else if self.depends_on(other, id, &mut FxHashSet::default()) {
            cannot(", because the two would depend on each other", "break the circle")
        } else {
            None
        }
    }

    /// Whether `target` is reached from `id` through bases and enclosing types.
    fn depends_on(&self, id: DefinitionId, target: DefinitionId, seen: &mut FxHashSet<DefinitionId>) -> bool {
        // A class may implement an interface that is nested in it.
        let (definition, is_class) =
            (&self.symbols[id], self.symbols[target].kind != DefinitionKind::Interface);
        if is_class && seen.is_empty() && definition.kind == DefinitionKind::Interface {
            return false;
        }
        let extended = definition.interfaces.iter().filter(|_| definition.kind == DefinitionKind::Interface);
        let bases = definition.base.iter().chain(extended).filter_map(|&ty| self.symbols.definition_of(ty));
        id == target
            || seen.insert(id)
                && bases.chain(definition.outer).any(|next| self.depends_on(next, target, seen))
    }

    /// Adds to each type's interfaces all those that they extend.
    pub(super) fn inherit_interfaces(&mut self, types: &[DefinitionId]) {
        let mut done = FxHashSet::default();
        types.iter().for_each(|&id| self.close_interfaces(id, &mut done));
    }

    fn close_interfaces(&mut self, id: DefinitionId, done: &mut FxHashSet<DefinitionId>) {
        if !done.insert(id) {
            return;
        }
        self.resolve_bases(id);
        for listed in self.symbols[id].interfaces.clone() {
            let Some(interface) = self.symbols.definition_of(listed) else { continue };
            self.close_interfaces(interface, done);
            self.written[id].is_incomplete |= self.written[interface].lacks_members();
            for extended in self.symbols.interfaces_of(listed) {
                self.add_interface(id, extended);
            }
        }
    }
}

//! Finds the parts of the library that lowering knows by name. The library is built into Mini, so a
//! missing one is a mistake in Mini itself.

use super::World;
use crate::check::model::{DefinitionId, MethodRef, Type};

impl World<'_> {
    pub fn library_class(&self, full_name: &str) -> DefinitionId {
        self.symbols.library_definition(full_name).unwrap_or_else(|| panic!("the library lacks {full_name}"))
    }

    /// The method of a class that has this name and this many parameters.
    pub fn library_method(&self, class: &str, name: &str, parameters: usize) -> MethodRef {
        let definition = self.library_class(class);
        let mut overloads = self.symbols.methods_named(definition, name);
        let found = overloads.find(|&id| self.symbols[id].parameters.len() == parameters);
        let id = found.unwrap_or_else(|| panic!("the library lacks {class}.{name}"));
        MethodRef::new(id, self.symbols.own_type(definition))
    }

    /// A method of `Mini.Support`, which has no overloads.
    pub fn support(&self, name: &str, type_arguments: &[Type]) -> MethodRef {
        let class = self.library_class("Mini.Support");
        let found = self.symbols.methods_named(class, name).next();
        let id = found.unwrap_or_else(|| panic!("the library lacks Mini.Support.{name}"));
        MethodRef { id, owner: self.symbols.own_type(class), type_arguments: type_arguments.into() }
    }

    /// Whether `ty` implements a library interface that has these type arguments.
    pub fn implements(&self, ty: Type, interface: &str, arguments: &[Type]) -> bool {
        self.symbols.is_subtype(ty, self.symbols.named(self.library_class(interface), arguments))
    }

    /// A string's size is fixed when it is allocated, so each of its constructors is really the static
    /// method `Create` that has the same parameters.
    pub fn string_factory(&self, constructor: &MethodRef) -> MethodRef {
        let wanted = self.symbols.parameter_types(constructor);
        (self.symbols.methods_named(self.library_class("System.String"), "Create"))
            .map(|id| MethodRef::new(id, Type::STRING))
            .find(|factory| self.symbols.parameter_types(factory) == wanted)
            .expect("each constructor of String has its Create")
    }
}

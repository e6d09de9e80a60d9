//! The names that .NET gives to types, which `ToString` and the messages of faults show.

use super::World;
use crate::check::model::{DefinitionId, Name, Type, TypeKind};

impl World<'_> {
    /// Such as ``System.Collections.Generic.List`1+Enumerator[System.Int32[]]``.
    pub fn dotnet_name(&self, ty: Type) -> String {
        match self.symbols.kind(ty) {
            _ if let Some((element, rank)) = self.symbols.element_and_rank(ty) => {
                format!("{}[{}]", self.dotnet_name(element), ",".repeat(rank - 1))
            }
            TypeKind::Named(definition, arguments) if arguments.is_empty() => {
                self.definition_name(definition)
            }
            TypeKind::Named(definition, arguments) => {
                let arguments: Vec<String> = arguments.iter().map(|&ty| self.dotnet_name(ty)).collect();
                format!("{}[{}]", self.definition_name(definition), arguments.join(","))
            }
            _ => self.symbols.display(ty),
        }
    }

    /// `Type.Name`, such as ``List`1[]``.
    pub fn simple_name(&self, ty: Type) -> String {
        match (self.symbols.element_and_rank(ty), self.symbols.definition_of(ty)) {
            (Some((element, rank)), _) => format!("{}[{}]", self.simple_name(element), ",".repeat(rank - 1)),
            (None, Some(definition)) => self.name_with_arity(definition),
            (None, None) => self.symbols.display(ty),
        }
    }

    /// `Type.Namespace`, which is empty here for the global one.
    pub fn namespace_of(&self, ty: Type) -> Name {
        if let Some((element, _)) = self.symbols.element_and_rank(ty) {
            return self.namespace_of(element);
        }
        let around = std::iter::successors(self.symbols.definition_of(ty), |&id| self.symbols[id].outer);
        around.last().map(|outermost| self.symbols[outermost].namespace.clone()).unwrap_or_default()
    }

    /// A `TypeInitializationException` leaves out the type arguments, and all that lies around a nested class.
    pub fn name_in_failure(&self, class: Type) -> String {
        match self.symbols.definition_of(class) {
            Some(id) if self.symbols[id].outer.is_none() => self.definition_name(id),
            _ => self.simple_name(class),
        }
    }

    fn definition_name(&self, id: DefinitionId) -> String {
        let definition = &self.symbols[id];
        let name = self.name_with_arity(id);
        match definition.outer {
            Some(outer) => format!("{}+{name}", self.definition_name(outer)),
            None if definition.namespace.is_empty() => name,
            None => format!("{}.{name}", definition.namespace),
        }
    }

    fn name_with_arity(&self, id: DefinitionId) -> String {
        let definition = &self.symbols[id];
        let inherited = definition.outer.map_or(0, |outer| self.symbols[outer].type_parameters.len());
        match definition.type_parameters.len() - inherited {
            0 => definition.name.to_string(),
            arity => format!("{}`{arity}", definition.name),
        }
    }
}

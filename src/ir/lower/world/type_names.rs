//! The names that .NET gives to types, which `ToString` and the messages of faults show.

use super::World;
use crate::check::model::{DefinitionId, Type, TypeKind};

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

    fn definition_name(&self, id: DefinitionId) -> String {
        let definition = &self.symbols[id];
        let (prefix, inherited_parameters) = match definition.outer {
            Some(outer) => (self.definition_name(outer) + "+", self.symbols[outer].type_parameters.len()),
            None if definition.namespace.is_empty() => (String::new(), 0),
            None => (format!("{}.", definition.namespace), 0),
        };
        match definition.type_parameters.len() - inherited_parameters {
            0 => format!("{prefix}{}", definition.name),
            arity => format!("{prefix}{}`{arity}", definition.name),
        }
    }
}

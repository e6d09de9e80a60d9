//! The names that .NET gives to types, which `ToString` and the messages of faults show.

use super::World;
use crate::check::model::{Definition, DefinitionId, Name, Type, TypeKind};

const CORE_ASSEMBLY: &str =
    "System.Private.CoreLib, Version=10.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e";
const OTHER_VERSION: &str = "Version=10.0.0.0, Culture=neutral, PublicKeyToken=b03f5f7f11d50a3a";
/// .NET takes this name from the project.
const OWN_ASSEMBLY: &str = "program, Version=0.0.0.0, Culture=neutral, PublicKeyToken=null";

/// The types of the library that .NET keeps outside its core: the assembly, a namespace, and how their names start.
#[rustfmt::skip]
const OTHER_ASSEMBLIES: &[(&str, &str, &[&str])] = &[
    ("System.Collections", "System.Collections.Generic", &["LinkedList", "PriorityQueue", "Sorted", "Stack"]),
    ("System.Collections.Concurrent", "System.Collections.Concurrent", &["Blocking", "ConcurrentBag", "ConcurrentDictionary", "ConcurrentStack"]),
    ("System.Collections.NonGeneric", "System.Collections", &["Queue", "SortedList", "Stack"]),
    ("System.Console", "System", &["Console"]),
    ("System.Linq", "System.Linq", &[""]),
    ("System.Runtime.Numerics", "System.Numerics", &["BigInteger", "Complex"]),
    ("System.Threading", "System.Threading", &["Barrier", "CountdownEvent"]),
    ("System.Threading.Tasks.Parallel", "System.Threading.Tasks", &["Parallel"]),
];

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

    /// `Type.FullName`. It is the same, except that each type argument comes with its assembly.
    pub fn full_name(&self, ty: Type) -> String {
        match self.symbols.kind(ty) {
            _ if let Some((element, rank)) = self.symbols.element_and_rank(ty) => {
                format!("{}[{}]", self.full_name(element), ",".repeat(rank - 1))
            }
            TypeKind::Named(definition, arguments) if !arguments.is_empty() => {
                let qualified = |&ty: &Type| format!("[{}, {}]", self.full_name(ty), self.assembly_of(ty));
                let arguments: Vec<String> = arguments.iter().map(qualified).collect();
                format!("{}[{}]", self.definition_name(definition), arguments.join(","))
            }
            _ => self.dotnet_name(ty),
        }
    }

    fn assembly_of(&self, ty: Type) -> String {
        let Some(outermost) = self.outermost(ty).filter(|it| it.is_library) else {
            return OWN_ASSEMBLY.to_owned();
        };
        let other = OTHER_ASSEMBLIES.iter().find(|(_, namespace, starts)| {
            **namespace == *outermost.namespace
                && starts.iter().any(|start| outermost.name.starts_with(start))
        });
        other.map_or(CORE_ASSEMBLY.to_owned(), |(assembly, ..)| format!("{assembly}, {OTHER_VERSION}"))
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
        self.outermost(ty).map(|outermost| outermost.namespace.clone()).unwrap_or_default()
    }

    /// The declaration that a type, or the element of an array, is nested in. That may be its own.
    fn outermost(&self, ty: Type) -> Option<&Definition> {
        if let Some((element, _)) = self.symbols.element_and_rank(ty) {
            return self.outermost(element);
        }
        let around = std::iter::successors(self.symbols.definition_of(ty), |&id| self.symbols[id].outer);
        around.last().map(|outermost| &self.symbols[outermost])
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

//! Types and methods as people write them, for messages and listings.

use super::{DefinitionId, MethodKind, MethodRef, Mode, Symbols, Type, TypeKind};

impl Mode {
    /// The keyword and a space, or nothing.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Value => "",
            Self::Ref => "ref ",
            Self::Out => "out ",
            Self::In => "in ",
        }
    }
}

impl Symbols {
    /// A type as C# source has it, without its namespace: `Dictionary<int, string[]>.Enumerator`.
    pub fn display(&self, ty: Type) -> String {
        if let Some(keyword) = ty.keyword() {
            return keyword.to_owned();
        }
        match self.kind(ty) {
            TypeKind::Array(_) => self.display_array(ty),
            _ if self.element_and_rank(ty).is_some() => self.display_array(ty),
            _ if let Some(inner) = self.inside_nullable(ty) => self.display(inner) + "?",
            _ if let Some(elements @ [_, _, ..]) = self.tuple_elements(ty).as_deref() => {
                self.display_tuple(ty, elements)
            }
            TypeKind::Named(definition, arguments) => self.display_named(definition, &arguments),
            TypeKind::Parameter(id) => self[id].name.to_string(),
            TypeKind::Void => "void".to_owned(),
            TypeKind::Error => "?".to_owned(),
        }
    }

    /// The outermost array's brackets come first.
    fn display_array(&self, mut ty: Type) -> String {
        let mut brackets = String::new();
        while let Some((element, rank)) = self.element_and_rank(ty) {
            brackets += &format!("[{}]", ",".repeat(rank - 1));
            ty = element;
        }
        self.display(ty) + &brackets
    }

    fn display_tuple(&self, tuple: Type, elements: &[Type]) -> String {
        let names = self.tuple_names(tuple);
        let shown = elements.iter().enumerate().map(|(position, &ty)| {
            match names.as_ref().and_then(|all| all[position].as_ref()) {
                Some(name) => format!("{} {name}", self.display(ty)),
                None => self.display(ty),
            }
        });
        format!("({})", shown.collect::<Vec<_>>().join(", "))
    }

    fn display_named(&self, definition: DefinitionId, arguments: &[Type]) -> String {
        let name = &self[definition].name;
        let Some(outer) = self[definition].outer else {
            return format!("{name}{}", self.display_arguments(arguments));
        };
        let (inherited, own) = arguments.split_at(self[outer].type_parameters.len());
        format!("{}.{name}{}", self.display_named(outer, inherited), self.display_arguments(own))
    }

    /// `<int, string>`, or nothing for an empty list.
    pub fn display_arguments(&self, arguments: &[Type]) -> String {
        let names: Vec<_> = arguments.iter().map(|&ty| self.display(ty)).collect();
        if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) }
    }

    /// A method's name with its type's: `List<int>.Add`.
    pub fn display_method(&self, method: &MethodRef) -> String {
        let (owner, symbol) = (self.display(method.owner), &self[method.id]);
        let arguments = self.display_arguments(&method.type_arguments);
        match symbol.kind {
            MethodKind::Local => format!("{}{arguments}", symbol.name),
            _ => format!("{owner}.{}{arguments}", symbol.name),
        }
    }

    /// A method with its parameters: `int.TryParse(string, out int)`.
    pub fn display_signature(&self, method: &MethodRef) -> String {
        let symbol = &self[method.id];
        let parameters: Vec<_> = (symbol.parameters.iter().zip(self.parameter_types(method)))
            .map(|(parameter, ty)| format!("{}{}", parameter.mode.prefix(), self.display(ty)))
            .collect();
        let (owner, parameters) = (self.display(method.owner), parameters.join(", "));
        match symbol.kind {
            MethodKind::Constructor => format!("{owner}({parameters})"),
            MethodKind::Accessor(id) if self[id].parameters.is_empty() => {
                format!("{owner}.{}", self[id].name)
            }
            MethodKind::Accessor(_) => format!("{owner}.this[]"),
            _ => format!("{}({parameters})", self.display_method(method)),
        }
    }
}

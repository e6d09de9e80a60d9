//! The text of a program's types, and of the methods that observe their values.

use super::scope::{Access, Variable};
use super::types::{Definition, Field, Kind, Type};
use super::{Generator, block, method};

impl Generator {
    /// A statement that mixes a value into the hash.
    pub fn observe(&self, value: &str, ty: Type) -> String {
        format!("See{ty}({value});\n")
    }

    pub fn observe_all(&self, variables: &[Variable]) -> String {
        variables.iter().map(|variable| self.observe(&variable.text, variable.ty)).collect()
    }

    pub fn type_declarations(&self) -> String {
        (0..self.types.len()).map(|ty| self.declaration(ty) + &self.observer(ty)).collect()
    }

    fn declaration(&self, ty: Type) -> String {
        let Definition { name, kind, methods, .. } = &self.types[ty];
        match *kind {
            Kind::Enum => format!("enum {name} {{ Off, Low, High = 5 }}\n"),
            Kind::Interface => block(&format!("interface {name}"), methods),
            Kind::Struct => block(&format!("struct {name} : IThing"), &self.members(ty, None)),
            Kind::Class { base: None } => block(
                &format!("class {name} : IThing"),
                &format!("public Node Link;\n{}", self.members(ty, None)),
            ),
            Kind::Class { base: Some(base) } => {
                block(&format!("class {name} : {}", self.name(base)), &self.members(ty, Some(base)))
            }
            Kind::Record { base } => format!("record {};\n", self.record_head(ty, base)),
            Kind::RecordStruct => format!("record struct {};\n", self.record_head(ty, None)),
            _ => String::new(),
        }
    }

    fn record_head(&self, ty: Type, base: Option<Type>) -> String {
        let head = format!("{}({})", self.name(ty), self.typed_fields(ty));
        let Some(base) = base else { return head };
        format!("{head} : {}({})", self.name(base), self.field_names(base))
    }

    fn typed_fields(&self, ty: Type) -> String {
        list(&self.types[ty].fields, ", ", |field| format!("{} {}", self.name(field.ty), field.name))
    }

    fn field_names(&self, ty: Type) -> String {
        list(&self.types[ty].fields, ", ", |field| field.name.clone())
    }

    fn members(&self, ty: Type, base: Option<Type>) -> String {
        let Definition { name, fields, methods, .. } = &self.types[ty];
        let own = &fields[base.map_or(0, |base| self.types[base].fields.len())..];
        let declarations = list(own, "\n", |Field { name, ty, access }| {
            let accessors = if *access == Access::Ref { ";" } else { " { get; set; }" };
            format!("public {} {name}{accessors}", self.name(*ty))
        });
        let parameters = self.typed_fields(ty);
        let base_call = base.map(|base| format!(" : base({})", self.field_names(base))).unwrap_or_default();
        let stores = list(own, " ", |field| format!("this.{0} = {0};", field.name));
        format!("{declarations}\npublic {name}({parameters}){base_call} {{ {stores} }}\n{methods}")
    }

    /// Objects form cycles, so an observer follows only the fields that a value's static type has.
    fn observer(&self, ty: Type) -> String {
        let fields = self.types[ty].fields.iter();
        let fields: String =
            fields.map(|field| self.observe(&format!("x.{}", field.name), field.ty)).collect();
        let body = match self.kind(ty) {
            Kind::Number(number) if number.is_real() => "MixReal(x);\n".to_owned(),
            Kind::Number(_) | Kind::Enum => "Mix((long)x);\n".to_owned(),
            Kind::Bool => "Mix(x ? 1 : 0);\n".to_owned(),
            Kind::String => "foreach (char c in x) Mix(c);\n".to_owned(),
            Kind::Object | Kind::Interface => "Mix(x is Node node ? node.Id : -1);\nMixType(x);\n".to_owned(),
            Kind::Record { .. } => fields + "MixType(x);\n",
            Kind::Nullable(value) => {
                format!("Mix(x.HasValue ? 1 : 0);\nif (x != null) {}", self.observe("x.Value", value))
            }
            Kind::Class { .. } => fields + "Mix(x.Link?.Id ?? -1);\n",
            Kind::Struct | Kind::RecordStruct | Kind::Cell | Kind::Pair | Kind::Tuple => fields,
            Kind::Array(item) | Kind::List(item) | Kind::Grid(item) => {
                format!("foreach (var item in x) {}", self.observe("item", item))
            }
            Kind::Func(..) => "Mix(x == null ? 1 : 0);\n".to_owned(),
        };
        method(&format!("static void See{ty}({} x)", self.name(ty)), &body)
    }
}

fn list(fields: &[Field], separator: &str, write: impl Fn(&Field) -> String) -> String {
    fields.iter().map(write).collect::<Vec<_>>().join(separator)
}

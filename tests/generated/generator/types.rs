//! A program's types. Each is made of earlier ones, and has a static variable and a method that observes it.

use super::numbers::{NUMBERS, Number};
use super::scope::{Access, Home, Variable};
use super::{Generator, block, method};

/// An index into the program's types.
pub type Type = usize;

pub const INT: Type = 0;
pub const BOOL: Type = NUMBERS.len();
pub const STRING: Type = BOOL + 1;
pub const OBJECT: Type = BOOL + 2;
/// The base of all other classes. It has an `Id`, and the only reference that may be null, `Link`.
pub const NODE: Type = BOOL + 4;
/// Every class and struct implements it.
pub const INTERFACE: Type = BOOL + 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number(Number),
    Bool,
    String,
    Object,
    Enum,
    Interface,
    Class { base: Option<Type> },
    Struct,
    Cell,
    Pair,
    Array(Type),
    List(Type),
    Func(Type, Type),
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub is_property: bool,
}

pub struct Definition {
    pub name: String,
    pub kind: Kind,
    /// Inherited ones first. The constructor takes them in this order.
    pub fields: Vec<Field>,
    pub methods: String,
}

impl Generator {
    pub fn define_types(&mut self) {
        for number in NUMBERS {
            self.define(number.name.to_owned(), Kind::Number(number), Vec::new());
        }
        for (name, kind) in
            [("bool", Kind::Bool), ("string", Kind::String), ("object", Kind::Object), ("Mode", Kind::Enum)]
        {
            self.define(name.to_owned(), kind, Vec::new());
        }
        self.favourites =
            vec![INT, INT, self.dice.usize(..BOOL), self.dice.usize(..BOOL), self.dice.usize(..NODE)];

        let fields = self.random_fields(vec![field("Id", INT)]);
        self.define("Node".to_owned(), Kind::Class { base: None }, fields);
        self.define("IThing".to_owned(), Kind::Interface, Vec::new());
        self.favourites.extend([NODE, INTERFACE]);
        self.define_array();
        for _ in 0..self.dice.u32(3..=8) {
            self.define_random_type();
        }
    }

    fn define_random_type(&mut self) {
        let (a, b) = (self.favourite(), self.favourite());
        let (first, second) = (self.name(a), self.name(b));
        let (name, kind, fields) = match self.dice.u32(..12) {
            0..3 => {
                let base = self.pick(&self.subtypes(NODE));
                let fields = self.random_fields(self.types[base].fields.clone());
                (self.fresh_name("Class"), Kind::Class { base: Some(base) }, fields)
            }
            3..6 => (self.fresh_name("Struct"), Kind::Struct, self.random_fields(Vec::new())),
            6 => (format!("Cell<{first}>"), Kind::Cell, vec![field("Value", a)]),
            7 => {
                (format!("Pair<{first}, {second}>"), Kind::Pair, vec![field("First", a), field("Second", b)])
            }
            8 => (format!("List<{first}>"), Kind::List(a), Vec::new()),
            9 => (format!("Func<{first}, {second}>"), Kind::Func(a, b), Vec::new()),
            _ => return self.define_array(),
        };
        self.define_favourite(name, kind, fields);
    }

    fn define_array(&mut self) {
        let element = self.favourite();
        self.define_favourite(format!("{}[]", self.name(element)), Kind::Array(element), Vec::new());
    }

    fn define_favourite(&mut self, name: String, kind: Kind, fields: Vec<Field>) {
        if self.types.iter().all(|known| known.name != name) {
            self.define(name, kind, fields);
            self.favourites.push(self.types.len() - 1);
        }
    }

    fn define(&mut self, name: String, kind: Kind, fields: Vec<Field>) {
        let ty = self.types.len();
        self.types.push(Definition { name: name.clone(), kind, fields, methods: String::new() });
        let value = self.new_value(ty, 0);
        let declaration = format!("{name} g{ty} = {value};\n");
        self.statics += &format!("static {declaration}");
        self.variable_of_each_type.push(declaration);
        self.declare(&format!("g{ty}"), ty, Access::Ref, Home::Static);
    }

    /// Numbers of any width are mixed in, so that references lie at uneven offsets.
    fn random_fields(&mut self, mut fields: Vec<Field>) -> Vec<Field> {
        for _ in 0..self.dice.u32(1..=3) {
            let ty = if self.one_in(4) { self.dice.usize(..=STRING) } else { self.favourite() };
            fields.push(Field { name: self.fresh_name("f"), ty, is_property: self.one_in(6) });
        }
        fields
    }

    pub fn favourite(&mut self) -> Type {
        self.favourites[self.dice.usize(..self.favourites.len())]
    }

    pub fn name(&self, ty: Type) -> String {
        self.types[ty].name.clone()
    }

    pub fn kind(&self, ty: Type) -> Kind {
        self.types[ty].kind
    }

    pub fn types_where(&self, test: impl Fn(Kind) -> bool) -> Vec<Type> {
        (0..self.types.len()).filter(|&ty| test(self.kind(ty))).collect()
    }

    /// The types that an object can have when its variable has this one.
    pub fn subtypes(&self, of: Type) -> Vec<Type> {
        (0..self.types.len()).filter(|&ty| self.is_subtype(ty, of)).collect()
    }

    fn is_subtype(&self, ty: Type, of: Type) -> bool {
        match self.kind(ty) {
            Kind::Class { base: Some(base) } => ty == of || self.is_subtype(base, of),
            Kind::Class { base: None } | Kind::Struct => [ty, INTERFACE, OBJECT].contains(&of),
            Kind::Number(_) | Kind::Bool | Kind::String | Kind::Enum | Kind::Pair => of == OBJECT,
            _ => false,
        }
    }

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
            _ => String::new(),
        }
    }

    fn members(&self, ty: Type, base: Option<Type>) -> String {
        let Definition { name, fields, methods, .. } = &self.types[ty];
        let (inherited, own) = fields.split_at(base.map_or(0, |base| self.types[base].fields.len()));
        let list = |fields: &[Field], separator, write: &dyn Fn(&Field) -> String| {
            fields.iter().map(write).collect::<Vec<_>>().join(separator)
        };
        let typed = |field: &Field| format!("{} {}", self.name(field.ty), field.name);
        let declarations = list(own, "\n", &|field| {
            format!("public {}{}", typed(field), if field.is_property { " { get; set; }" } else { ";" })
        });
        let parameters = list(fields, ", ", &typed);
        let base_call = base.map(|_| format!(" : base({})", list(inherited, ", ", &|it| it.name.clone())));
        let base_call = base_call.unwrap_or_default();
        let stores = list(own, " ", &|field| format!("this.{0} = {0};", field.name));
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
            Kind::Object | Kind::Interface => {
                "Mix(x is Node node ? node.Id : x is IThing ? -1 : -2);\n".to_owned()
            }
            Kind::Class { .. } => fields + "Mix(x.Link?.Id ?? -1);\n",
            Kind::Struct | Kind::Cell | Kind::Pair => fields,
            Kind::Array(item) | Kind::List(item) => {
                format!("foreach (var item in x) {}", self.observe("item", item))
            }
            Kind::Func(..) => "Mix(x == null ? 1 : 0);\n".to_owned(),
        };
        method(&format!("static void See{ty}({} x)", self.name(ty)), &body)
    }
}

fn field(name: &str, ty: Type) -> Field {
    Field { name: name.to_owned(), ty, is_property: false }
}

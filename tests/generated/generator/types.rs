//! A program's types. Each is made of earlier ones, and has a static variable and a method that observes it.

use super::Generator;
use super::numbers::{NUMBERS, Number};
use super::scope::{Access, Home};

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
    Class {
        base: Option<Type>,
    },
    Struct,
    Record {
        base: Option<Type>,
    },
    RecordStruct,
    Cell,
    Pair,
    Tuple,
    Nullable(Type),
    Array(Type),
    /// `T[,]`
    Grid(Type),
    List(Type),
    Func(Type, Type),
}

impl Kind {
    /// Whether it is a value that has fields.
    pub fn is_struct(self) -> bool {
        matches!(self, Kind::Struct | Kind::RecordStruct | Kind::Pair | Kind::Tuple)
    }
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// Anything less than `Ref` makes it a property.
    pub access: Access,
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
        for _ in 0..self.dice.u32(4..=10) {
            self.define_random_type();
        }
    }

    fn define_random_type(&mut self) {
        let (a, b) = (self.favourite(), self.favourite());
        let (first, second) = (self.name(a), self.name(b));
        let (name, kind, fields) = match self.dice.u32(..22) {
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
            10..13 => {
                let (kind, fields) = self.random_record();
                (self.fresh_name("Record"), kind, fields)
            }
            13..16 => {
                let (name, fields) = self.random_tuple();
                (name, Kind::Tuple, fields)
            }
            16..19 => {
                let is_value = a <= BOOL || self.kind(a) == Kind::Enum || self.kind(a).is_struct();
                let value = if is_value { a } else { self.dice.usize(..=BOOL) };
                (format!("{}?", self.name(value)), Kind::Nullable(value), Vec::new())
            }
            19 => (array_name(&first, "[,]"), Kind::Grid(a), Vec::new()),
            _ => return self.define_array(),
        };
        self.define_favourite(name, kind, fields);
    }

    fn define_array(&mut self) {
        let element = self.favourite();
        self.define_favourite(array_name(&self.name(element), "[]"), Kind::Array(element), Vec::new());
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
    pub fn random_fields(&mut self, mut fields: Vec<Field>) -> Vec<Field> {
        for _ in 0..self.dice.u32(1..=3) {
            let ty = if self.one_in(4) { self.dice.usize(..=STRING) } else { self.favourite() };
            let access = if self.one_in(6) { Access::Assign } else { Access::Ref };
            fields.push(Field { name: self.fresh_name("f"), ty, access });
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
            Kind::Class { base: Some(base) } | Kind::Record { base: Some(base) } => {
                ty == of || self.is_subtype(base, of)
            }
            Kind::Class { base: None } | Kind::Struct => [ty, INTERFACE, OBJECT].contains(&of),
            Kind::Record { base: None } | Kind::RecordStruct => [ty, OBJECT].contains(&of),
            Kind::Number(_) | Kind::Bool | Kind::String | Kind::Enum | Kind::Pair => of == OBJECT,
            _ => false,
        }
    }
}

fn field(name: &str, ty: Type) -> Field {
    Field { name: name.to_owned(), ty, access: Access::Ref }
}

/// The outermost array's brackets come first: `int[][,]` is an array of rectangular arrays.
fn array_name(element: &str, brackets: &str) -> String {
    let innermost = element.trim_end_matches(['[', ',', ']']);
    format!("{innermost}{brackets}{}", &element[innermost.len()..])
}

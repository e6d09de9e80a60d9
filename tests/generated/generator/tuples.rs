//! Tuples, and the deconstruction of tuples, pairs and records.

use super::Generator;
use super::scope::{Access, Home};
use super::types::{BOOL, Field, Kind, Type};

impl Generator {
    /// Its name and its fields. A tuple of more than seven keeps the rest in another.
    pub fn random_tuple(&mut self) -> (String, Vec<Field>) {
        let count = if self.one_in(8) { 9 } else { self.dice.u32(2..=3) };
        let has_names = self.one_in(2);
        let mut fields = Vec::new();
        let mut elements = Vec::new();
        for position in 1..=count {
            let ty = self.favourite();
            let name = if has_names { self.fresh_name("f") } else { format!("Item{position}") };
            elements.push(if has_names { format!("{} {name}", self.name(ty)) } else { self.name(ty) });
            fields.push(Field { name, ty, access: Access::Ref });
        }
        (format!("({})", elements.join(", ")), fields)
    }

    /// The cast gives the elements their names.
    pub fn new_tuple(&mut self, ty: Type, depth: u32) -> String {
        format!("(({})({}))", self.name(ty), self.field_values(ty, depth))
    }

    /// Casts a tuple that has other types of number.
    pub fn converted_tuple(&mut self, ty: Type, depth: u32) -> String {
        let fields = self.types[ty].fields.clone();
        let element = |field: Field| match field.ty < BOOL {
            true => {
                let number = self.favourite_number();
                self.place(number, Access::Read)
            }
            false => self.expression(field.ty, depth.min(1)),
        };
        let elements: Vec<_> = fields.into_iter().map(element).collect();
        format!("(({})Pass(({})))", self.name(ty), elements.join(", "))
    }

    pub fn has_positions(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Tuple | Kind::Pair | Kind::Record { .. } | Kind::RecordStruct)
            && self.types[ty].fields.len() > 1
    }

    /// Whether `==` compares two of them.
    pub fn has_equality(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Tuple => self.types[ty].fields.iter().all(|field| self.has_equality(field.ty)),
            Kind::Nullable(value) => self.has_equality(value),
            Kind::Number(_) | Kind::Bool | Kind::String | Kind::Enum | Kind::Class { .. } => true,
            kind => matches!(kind, Kind::Record { .. } | Kind::RecordStruct),
        }
    }

    pub fn tuple_comparison(&mut self, depth: u32) -> Option<String> {
        let types = [self.favourite(), self.favourite()];
        if !types.iter().all(|&ty| self.has_equality(ty)) {
            return None;
        }
        // The C# compiler puts off a cast here until the comparison needs it, which the language does not ask for.
        let mut element = |ty, depth| format!("Pass({})", self.expression(ty, depth));
        let [left, right] = [depth, 0].map(|depth| types.map(|ty| element(ty, depth)).join(", "));
        Some(format!("(({left}) {} ({right}))", self.pick(&["==", "!="])))
    }

    pub fn deconstruction(&mut self) -> String {
        let ty = self.favourite();
        let (value, parts) = if self.has_positions(ty) {
            (self.expression(ty, 1), self.types[ty].fields.iter().map(|field| field.ty).collect())
        } else {
            let parts = vec![ty, self.favourite()];
            (format!("({}, {})", self.expression(ty, 1), self.expression(parts[1], 1)), parts)
        };
        let mut declared = Vec::new();
        let targets = self.targets(&parts, &mut declared);
        for (name, ty) in declared {
            self.declare(&name, ty, Access::Ref, Home::Local);
        }
        format!("{targets} = {value};\n")
    }

    /// The new variables come into scope only after the whole statement.
    fn targets(&mut self, parts: &[Type], declared: &mut Vec<(String, Type)>) -> String {
        let target = |&ty: &Type| match self.dice.u32(..8) {
            0 => "_".to_owned(),
            1 | 2 => {
                let name = self.fresh_name("v");
                declared.push((name.clone(), ty));
                format!("{} {name}", self.pick(&["var".to_owned(), self.name(ty)]))
            }
            3..6 if self.has_positions(ty) => {
                let inner: Vec<_> = self.types[ty].fields.iter().map(|field| field.ty).collect();
                self.targets(&inner, declared)
            }
            _ => self.place(ty, Access::Assign),
        };
        format!("({})", parts.iter().map(target).collect::<Vec<_>>().join(", "))
    }
}

//! Records, and what the compiler writes for them: `with`, equality and text.

use super::Generator;
use super::scope::{ALLOCATION_COST, Access};
use super::types::{Field, Kind, STRING, Type};

impl Generator {
    /// Its kind and its fields, of which only a struct's can be assigned.
    pub fn random_record(&mut self) -> (Kind, Vec<Field>) {
        let bases = self.types_where(|kind| matches!(kind, Kind::Record { .. }));
        let (kind, inherited, access) = match self.try_pick(&bases) {
            _ if self.one_in(3) => (Kind::RecordStruct, Vec::new(), Access::Assign),
            Some(base) => (Kind::Record { base: Some(base) }, self.types[base].fields.clone(), Access::Read),
            None => (Kind::Record { base: None }, Vec::new(), Access::Read),
        };
        (kind, self.random_fields(inherited).into_iter().map(|field| Field { access, ..field }).collect())
    }

    /// A copy of a record, a struct or a tuple, with one field changed.
    pub fn with(&mut self, original: &str, ty: Type, depth: u32) -> Option<String> {
        self.spend(ALLOCATION_COST)?;
        let field = self.pick(&self.types[ty].fields.clone());
        Some(format!("({original} with {{ {} = {} }})", field.name, self.expression(field.ty, depth)))
    }

    /// Two values that were made apart seldom are equal, so one is often a copy of the other.
    pub fn equality(&mut self, depth: u32) -> Option<String> {
        let has_fields = |kind| matches!(kind, Kind::Record { .. } | Kind::RecordStruct | Kind::Tuple);
        let ty = self.try_pick(&self.types_where(has_fields))?;
        let left = self.place(ty, Access::Read);
        let right = if self.one_in(2) { self.with(&left, ty, 0)? } else { self.expression(ty, depth) };
        Some(if self.has_equality(ty) && !self.one_in(3) {
            format!("({left} {} {right})", self.pick(&["==", "!="]))
        } else {
            format!("{left}.Equals({}{right})", self.pick(&["", "(object)"]))
        })
    }

    /// Observes all the text of a record, a tuple or a nullable value.
    pub fn printing(&mut self) -> Option<String> {
        let ty = self.favourite();
        if ty <= STRING || !self.is_printable(ty) {
            return None;
        }
        self.spend(8 * ALLOCATION_COST)?;
        let value = self.expression(ty, 1);
        Some(self.observe(&format!("{value}.ToString()"), STRING))
    }

    fn is_printable(&self, ty: Type) -> bool {
        let has_printable_fields = |ty: Type| self.types[ty].fields.iter().all(|it| self.is_printable(it.ty));
        match self.kind(ty) {
            Kind::Tuple | Kind::RecordStruct => has_printable_fields(ty),
            // A record that derives from it might hold one of these, and so on without end.
            Kind::Record { .. } => self.subtypes(ty) == [ty] && has_printable_fields(ty),
            Kind::Nullable(value) => self.is_printable(value),
            _ => true,
        }
    }
}

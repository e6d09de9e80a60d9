//! Expressions. Each has exactly the type that was asked for, and can be an operand with no more brackets.

use super::Generator;
use super::scope::{ALLOCATION_COST, Access, DELEGATE_CALL_COST, Home, LAMBDA_BUDGET};
use super::types::{BOOL, INT, INTERFACE, Kind, NODE, OBJECT, STRING, Type};

/// The most items in an array or a list. There is always at least one.
pub const LONGEST_SEQUENCE: u32 = 4;

impl Generator {
    pub fn expression(&mut self, ty: Type, depth: u32) -> String {
        let compound = depth.checked_sub(1).and_then(|depth| self.compound(ty, depth));
        compound.unwrap_or_else(|| {
            if ty <= STRING && self.one_in(4) { self.new_value(ty, 0) } else { self.place(ty, Access::Read) }
        })
    }

    /// Gives nothing if the chosen form does not suit the type or the budget.
    fn compound(&mut self, ty: Type, depth: u32) -> Option<String> {
        Some(match self.dice.u32(..30) {
            0 => {
                let condition = self.expression(BOOL, depth);
                format!("({condition} ? {} : {})", self.expression(ty, depth), self.expression(ty, depth))
            }
            1 => {
                let condition = self.expression(BOOL, 0);
                format!("Pick({condition}, {}, {})", self.expression(ty, depth), self.expression(ty, depth))
            }
            2 => format!("({} = {})", self.place(ty, Access::Assign), self.expression(ty, depth)),
            3 if ty < BOOL => format!("({}{})", self.place(ty, Access::Assign), self.pick(&["++", "--"])),
            4 => {
                self.spend(ALLOCATION_COST)?;
                format!("ThroughHeap({})", self.expression(ty, depth))
            }
            5..8 => self.call_giving(ty, depth)?,
            8 | 9 => self.delegate_call(ty, depth)?,
            10 => self.downcast(ty, depth)?,
            11 if self.one_in(2) => self.match_expression(ty, depth),
            11 => self.switch_expression(ty, depth),
            12 if self.one_in(2) => self.generic_virtual_call(ty, depth),
            12 => self.through_variance(ty, depth)?,
            13 | 14 => self.unwrapped(ty, depth)?,
            15 => self.throw_expression(ty, depth)?,
            _ => self.compound_of_kind(ty, depth)?,
        })
    }

    /// The forms that only one kind of type has.
    fn compound_of_kind(&mut self, ty: Type, depth: u32) -> Option<String> {
        Some(match self.kind(ty) {
            Kind::Number(_) => self.arithmetic(ty, depth),
            Kind::Bool => self.condition(depth)?,
            Kind::String | Kind::Array(_) | Kind::List(_) if self.one_in(4) => self.slice(ty, depth)?,
            Kind::String => self.text(depth)?,
            Kind::Enum => format!("((Mode)({} & 7))", self.expression(INT, depth)),
            Kind::Nullable(value) => self.lifted(ty, value, depth)?,
            Kind::Array(item) | Kind::List(item) if self.one_in(2) => {
                self.collection_expression(ty, item, depth)?
            }
            Kind::Tuple if self.one_in(3) => self.converted_tuple(ty, depth),
            kind if (kind.is_struct() || matches!(kind, Kind::Record { .. })) && self.one_in(3) => {
                let original = self.expression(ty, depth);
                self.with(&original, ty, depth)?
            }
            kind if kind.is_struct() => self.new_value(ty, depth),
            _ => self.spend(ALLOCATION_COST).map(|()| self.new_value(ty, depth))?,
        })
    }

    /// A literal or a `new`. It needs no variable of its own type, so it can initialise the first.
    pub fn new_value(&mut self, ty: Type, depth: u32) -> String {
        let name = self.name(ty);
        match self.kind(ty) {
            Kind::Number(number) => self.number_literal(number),
            Kind::Bool => self.dice.bool().to_string(),
            Kind::String => format!("\"{}\"", self.pick(&["a", "mini", "별", "two words"])),
            Kind::Enum => format!("Mode.{}", self.pick(&["Off", "Low", "High"])),
            Kind::Object | Kind::Interface => {
                let actual = self.pick(&self.subtypes(ty));
                format!("(({name}){})", self.expression(actual, depth))
            }
            Kind::Class { .. } | Kind::Record { .. } => {
                let actual = self.pick(&self.subtypes(ty));
                let object = self.construction(actual, depth);
                if actual == ty { object } else { format!("(({name}){object})") }
            }
            Kind::Struct | Kind::RecordStruct | Kind::Cell | Kind::Pair => self.construction(ty, depth),
            Kind::Tuple => self.new_tuple(ty, depth),
            Kind::Nullable(value) => self.new_nullable(ty, value, depth),
            Kind::Grid(item) => self.new_grid(ty, item, depth),
            Kind::Array(item) | Kind::List(item) => {
                let count = self.dice.u32(1..=LONGEST_SEQUENCE);
                let items: Vec<_> = (0..count).map(|_| self.expression(item, depth.min(1))).collect();
                format!("(new {name} {{ {} }})", items.join(", "))
            }
            Kind::Func(from, to) => format!("(({name})({}))", self.lambda(from, to, depth)),
        }
    }

    fn construction(&mut self, ty: Type, depth: u32) -> String {
        format!("new {}({})", self.name(ty), self.field_values(ty, depth))
    }

    pub fn field_values(&mut self, ty: Type, depth: u32) -> String {
        let fields = self.types[ty].fields.clone();
        let values: Vec<_> = fields.iter().map(|field| self.expression(field.ty, depth.min(1))).collect();
        values.join(", ")
    }

    pub fn lambda(&mut self, from: Type, to: Type, depth: u32) -> String {
        let parameter = self.fresh_name("p");
        let write_body = |this: &mut Self| {
            this.declare(&parameter, from, Access::Ref, Home::Local);
            if depth > 0 && this.one_in(2) {
                format!("{{\n{}return {};\n}}", this.statement(0), this.expression(to, 1))
            } else {
                format!("unchecked({})", this.expression(to, depth + 1))
            }
        };
        let (body, _) = self.in_function(to, LAMBDA_BUDGET, write_body);
        format!("{parameter} => {body}")
    }

    fn delegate_call(&mut self, result: Type, depth: u32) -> Option<String> {
        let stored =
            self.try_pick(&self.types_where(|kind| matches!(kind, Kind::Func(_, to) if to == result)));
        if stored.is_none() && !self.one_in(4) {
            return None;
        }
        self.spend(DELEGATE_CALL_COST)?;
        Some(match stored.map(|ty| (ty, self.kind(ty))) {
            Some((ty, Kind::Func(from, _))) => {
                format!("{}({})", self.place(ty, Access::Read), self.expression(from, depth))
            }
            _ => {
                let from = self.favourite();
                format!("Apply({}, {})", self.expression(from, depth), self.lambda(from, result, depth))
            }
        })
    }

    /// Unboxes a value, or casts an object to its class.
    fn downcast(&mut self, ty: Type, depth: u32) -> Option<String> {
        let mut bases = vec![OBJECT, INTERFACE, NODE];
        bases.retain(|&base| base != ty && base < self.types.len() && self.subtypes(base).contains(&ty));
        let base = self.try_pick(&bases)?;
        let (name, object) = (self.name(ty), self.expression(base, depth));
        Some(if self.drops_guard() {
            format!("(({name}){object})")
        } else if matches!(self.kind(ty), Kind::Class { .. }) {
            format!("({object} as {name} ?? {})", self.expression(ty, depth))
        } else {
            let found = self.fresh_name("v");
            format!("({object} is {name} {found} ? {found} : {})", self.expression(ty, depth))
        })
    }

    fn condition(&mut self, depth: u32) -> Option<String> {
        Some(match self.dice.u32(..15) {
            0..2 => {
                let (left, right) = (self.expression(BOOL, depth), self.expression(BOOL, depth));
                format!("({left} {} {right})", self.pick(&["&&", "||", "&&", "||", "&", "|", "^", "=="]))
            }
            2 => format!("(!{})", self.expression(BOOL, depth)),
            3 => {
                let ty = self.pick(&[NODE, STRING]);
                format!("({} == {})", self.expression(ty, depth), self.expression(ty, depth))
            }
            4 => {
                let (object, actual) = self.type_test(depth);
                format!("({object} is {}{})", self.pick(&["", "not "]), self.name(actual))
            }
            5 => self.type_comparison(depth)?,
            6 => self.lifted_comparison(depth),
            7 => self.tuple_comparison(depth)?,
            8 | 9 => self.equality(depth)?,
            _ => self.comparison(depth),
        })
    }

    /// An object, and a type that it may or may not have.
    pub fn type_test(&mut self, depth: u32) -> (String, Type) {
        let base = self.pick(&[OBJECT, INTERFACE, NODE]);
        (self.expression(base, depth), self.pick(&self.subtypes(base)))
    }

    /// `Cut` stops a string from doubling on each turn of a loop.
    fn text(&mut self, depth: u32) -> Option<String> {
        self.spend(3 * ALLOCATION_COST)?;
        let ty = self.dice.usize(..=STRING);
        Some(if self.one_in(2) {
            format!("Cut({} + {})", self.expression(STRING, depth), self.expression(ty, depth))
        } else {
            format!("Cut($\"{{{}}}:{{{}}}\")", self.place(ty, Access::Read), self.place(STRING, Access::Read))
        })
    }
}

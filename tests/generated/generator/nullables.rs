//! `T?`: the operators and conversions that are lifted to it, and the ways to get its value back.

use super::Generator;
use super::scope::{ALLOCATION_COST, Access};
use super::types::{BOOL, INT, Kind, NODE, OBJECT, Type};

impl Generator {
    pub fn new_nullable(&mut self, ty: Type, value: Type, depth: u32) -> String {
        let value = if self.one_in(3) { "null".to_owned() } else { self.expression(value, depth) };
        format!("(({}){value})", self.name(ty))
    }

    /// An expression of the type `ty`, which is `value?`.
    pub fn lifted(&mut self, ty: Type, value: Type, depth: u32) -> Option<String> {
        let name = self.name(ty);
        Some(match self.dice.u32(..12) {
            0..3 if value < BOOL => {
                let left = self.expression(ty, depth);
                let (operator, right) = self.operation(value, depth);
                format!("(({name})({left} {operator} {right}))")
            }
            3 | 4 if value <= BOOL => {
                let operators = if value == BOOL { ["&", "|", "^"] } else { ["+", "-", "*"] };
                let left = self.expression(ty, depth);
                format!("(({name})({left} {} {}))", self.pick(&operators), self.expression(ty, depth))
            }
            5 if value < BOOL => {
                let place = self.place(ty, Access::Assign);
                let (operator, right) = self.operation(value, depth);
                let updates =
                    [format!("{place}++"), format!("--{place}"), format!("{place} {operator}= {right}")];
                format!("({})", self.pick(&updates))
            }
            6 if value < BOOL => format!("(({name}){})", self.nullable_number(depth)),
            7 if value < BOOL => format!("(({name})(Amount?){})", self.nullable_number(depth)),
            0..3 if value == BOOL => format!("(!{})", self.expression(ty, depth)),
            8 => format!("({} ?? {})", self.expression(ty, depth), self.expression(ty, depth)),
            9 => format!("({} as {name})", self.expression(OBJECT, depth)),
            10 => {
                self.spend(ALLOCATION_COST)?;
                format!("(({name})(object){})", self.expression(ty, depth))
            }
            _ => self.new_nullable(ty, value, depth),
        })
    }

    /// It has a variable in it, since C# leaves the cast of a constant that does not fit unspecified.
    fn nullable_number(&mut self, depth: u32) -> String {
        match self.try_pick(&self.types_where(|kind| matches!(kind, Kind::Nullable(value) if value < BOOL))) {
            Some(ty) if !self.one_in(3) => self.place(ty, Access::Read),
            _ => format!("({}.Link?.Id)", self.expression(NODE, depth)),
        }
    }

    pub fn unwrapped(&mut self, value: Type, depth: u32) -> Option<String> {
        let ty = self.try_pick(&self.types_where(|kind| kind == Kind::Nullable(value)))?;
        let nullable = self.expression(ty, depth);
        Some(match (self.drops_guard(), self.dice.u32(..4)) {
            (true, 0 | 1) => format!("{nullable}.Value"),
            (true, _) => format!("(({}){nullable})", self.name(value)),
            (false, 0) => format!("{nullable}.GetValueOrDefault({})", self.expression(value, depth)),
            (false, 1) => {
                format!("({} ??= {})", self.place(ty, Access::Assign), self.expression(value, depth))
            }
            (false, _) => format!("({nullable} ?? {})", self.expression(value, depth)),
        })
    }

    pub fn lifted_comparison(&mut self, depth: u32) -> String {
        let left = self.nullable_number(depth);
        let right = match self.dice.u32(..3) {
            0 => format!("((double?){})", self.nullable_number(depth)),
            1 => format!("((float){})", self.expression(INT, depth)),
            _ => self.pick(&["null", "0", "1"]).to_owned(),
        };
        format!("({left} {} {right})", self.pick(&["<", "<=", ">", ">=", "==", "!="]))
    }
}

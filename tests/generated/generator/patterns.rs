//! Patterns, in `is`, in switch expressions and in `switch` statements.
//!
//! C# refuses a pattern that nothing matches, and a case that the earlier ones cover. So every pattern here has a
//! value that matches it, and cases either have guards or are known to differ. C# does not say how often a pattern
//! reads a member, so a guard changes nothing.

use super::numbers::Number;
use super::scope::{Access, Home};
use super::types::{INT, Kind, Type};
use super::{Generator, block};

/// Lists of cases that need no guards. A digit stands for a literal of the subject's type.
const DISTINCT_CASES: [&[&str]; 3] =
    [&["0", "1", "2", "5"], &["< 2", "3 or 4", ">= 6 and < 9"], &["> 7", "not (0 or 1 or 2)", "1"]];

/// Some numbers match each of these, and some do not.
const NUMBER_PATTERNS: [&str; 7] =
    ["1", "< 3", ">= 2", "> 0 and <= 7", "< 1 or > 5", "not 0", "not (2 or > 4)"];

impl Generator {
    /// The first branch may use the variables that the pattern declares.
    pub fn match_expression(&mut self, result: Type, depth: u32) -> String {
        let ty = self.favourite();
        let subject = self.expression(ty, depth);
        let matched = self.in_block(|this| {
            format!("({subject} is {}) ? {}", this.pattern(ty, 2), this.expression(result, depth))
        });
        format!("({matched} : {})", self.expression(result, depth))
    }

    pub fn switch_expression(&mut self, result: Type, depth: u32) -> String {
        let ty = self.favourite();
        let subject = self.expression(ty, depth);
        let depth = depth.min(1);
        let mut arms = self.cases(ty, |this, case| format!("{case} => {}, ", this.expression(result, depth)));
        if !self.drops_guard() {
            arms += &format!("_ => {} ", self.expression(result, depth));
        }
        format!("({subject} switch {{ {arms}}})")
    }

    pub fn pattern_switch(&mut self) -> String {
        let ty = self.favourite();
        let subject = self.expression(ty, 1);
        let section =
            |this: &mut Self, case| block(&format!("case {case}:"), &(this.statements(1, 0) + "break;\n"));
        block(&format!("switch ({subject})"), &self.cases(ty, section))
    }

    /// `write` gives the text of one case, while that case's variables are in scope.
    fn cases(&mut self, ty: Type, write: impl Fn(&mut Self, String) -> String) -> String {
        if let Kind::Number(number) = self.kind(ty)
            && self.one_in(2)
        {
            let cases = self.pick(&DISTINCT_CASES);
            return cases
                .iter()
                .map(|case| self.in_block(|this| write(this, with_literals(case, number))))
                .collect();
        }
        let guarded = |this: &mut Self| {
            let pattern = this.pattern(ty, 2);
            let case = format!("{pattern} when ({} & 3) != 0", this.place(INT, Access::Read));
            write(this, case)
        };
        (0..self.dice.u32(1..=3)).map(|_| self.in_block(guarded)).collect()
    }

    /// Declares the pattern's variables.
    fn pattern(&mut self, ty: Type, depth: u32) -> String {
        if self.one_in(5) { format!("var {}", self.pattern_variable(ty)) } else { self.test(ty, depth) }
    }

    fn pattern_variable(&mut self, ty: Type) -> String {
        let name = self.fresh_name("v");
        self.declare(&name, ty, Access::Ref, Home::Local);
        name
    }

    fn test(&mut self, ty: Type, depth: u32) -> String {
        match self.kind(ty) {
            Kind::Number(number) => with_literals(self.pick(&NUMBER_PATTERNS), number),
            Kind::String | Kind::Array(_) if self.one_in(2) => "{ Length: > 1 and not 4 }".to_owned(),
            Kind::Bool | Kind::String | Kind::Enum => {
                format!("{}{}", self.pick(&["", "not "]), self.new_value(ty, 0))
            }
            Kind::Nullable(_) if self.one_in(3) => self.pick(&["null", "not null"]).to_owned(),
            Kind::Nullable(value) => self.test(value, depth),
            Kind::Object | Kind::Interface | Kind::Class { .. } | Kind::Record { .. } => {
                let actual = self.pick(&self.subtypes(ty));
                let name = self.name(actual);
                match self.dice.u32(..4) {
                    0 => format!("{name} {}", self.pattern_variable(actual)),
                    1 if actual != ty => format!("{name} and ({})", self.test(actual, depth)),
                    _ => format!("{name} {}", self.recursive_pattern(actual, depth)),
                }
            }
            _ => self.recursive_pattern(ty, depth),
        }
    }

    fn recursive_pattern(&mut self, ty: Type, depth: u32) -> String {
        let is_positional = self.has_positions(ty) && self.one_in(2);
        let mut parts = Vec::new();
        for field in self.types[ty].fields.clone() {
            let part = (depth > 0 && self.one_in(2)).then(|| self.pattern(field.ty, depth - 1));
            match part {
                _ if is_positional => parts.push(part.unwrap_or("_".to_owned())),
                Some(part) => parts.push(format!("{}: {part}", field.name)),
                None => {}
            }
        }
        if matches!(self.kind(ty), Kind::Class { .. }) && self.one_in(3) {
            parts.push(self.pick(&["Link: null", "Link: { Link: not null }", "Link.Id: > 0"]).to_owned());
        }
        let parts = parts.join(", ");
        let pattern = if is_positional { format!("({parts})") } else { format!("{{ {parts} }}") };
        if self.one_in(3) { format!("{pattern} {}", self.pattern_variable(ty)) } else { pattern }
    }
}

fn with_literals(template: &str, number: Number) -> String {
    let write = |it: char| if it.is_ascii_digit() { number.literal(it) } else { it.to_string() };
    template.chars().map(write).collect()
}

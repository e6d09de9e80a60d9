//! `yield`, and the ways to walk what an iterator gives: to its end, in part, or twice at once.

use super::expressions::LONGEST_SEQUENCE;
use super::scope::{ALLOCATION_COST, Access, Home};
use super::types::Type;
use super::{Generator, block};

impl Generator {
    pub fn yield_return(&mut self, item: Type) -> String {
        format!("yield return {};\n", self.expression(item, 1))
    }

    /// One value that depends on a sequence, which may be empty.
    pub fn item_of(&mut self, sequence: &str, item: Type) -> String {
        format!("{}({sequence}, {})", self.pick(&["First", "Last", "Last"]), self.expression(item, 0))
    }

    pub fn iteration(&mut self, depth: u32) -> Option<String> {
        let (sequence, item) = self.iterator_call(2)?;
        self.spend(2 * ALLOCATION_COST)?;
        Some(self.in_block(|this| match this.dice.u32(..3) {
            0 => this.walk_by_hand(&sequence, item),
            _ => this.walk_start(&sequence, item, depth),
        }))
    }

    /// Leaving the loop early disposes of the iterator, which runs its `finally` blocks.
    fn walk_start(&mut self, sequence: &str, item: Type, depth: u32) -> String {
        let counter = self.fresh_name("i");
        let variable = self.fresh_name("v");
        self.declare(&variable, item, Access::Read, Home::Local);
        let limit = format!("if (++{counter} > {}) break;\n", self.dice.u32(1..=LONGEST_SEQUENCE));
        let body = limit + &self.observe(&variable, item) + &self.loop_body(depth);
        format!("int {counter} = 0;\n{}", block(&format!("foreach (var {variable} in {sequence})"), &body))
    }

    /// Two enumerators of one sequence take turns. They are also used after they have been disposed of.
    fn walk_by_hand(&mut self, sequence: &str, item: Type) -> String {
        let name = self.fresh_name("s");
        let enumerators = [self.fresh_name("s"), self.fresh_name("s")];
        let mut text = format!("var {name} = {sequence};\n");
        for enumerator in &enumerators {
            text += &format!("var {enumerator} = {name}.GetEnumerator();\n");
        }
        for _ in 0..self.dice.u32(3..=6) {
            let enumerator = self.pick(&enumerators);
            let current = self.observe(&format!("{enumerator}.Current"), item);
            text += &match self.one_in(5) {
                true => format!("{enumerator}.Dispose();\n"),
                false => format!("if ({enumerator}.MoveNext()) {current}"),
            };
        }
        text
    }
}

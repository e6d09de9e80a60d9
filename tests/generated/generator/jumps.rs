//! `return`, `break`, `continue` and `goto`, which may leave any number of `try` blocks on their way.

use super::Generator;
use super::expressions::LONGEST_SEQUENCE;
use super::scope::{Access, Home};
use super::types::{BOOL, INT};

impl Generator {
    pub fn jump(&mut self) -> Option<String> {
        let jump = match self.try_pick(&self.scope.jumps.clone()) {
            Some(jump) if !self.one_in(4) => jump,
            _ => format!("return {}", self.expression(self.scope.result?, 1)),
        };
        Some(format!("if ({}) {jump};\n", self.expression(BOOL, 2)))
    }

    /// A block with a label before or after it.
    pub fn labelled_block(&mut self, depth: u32) -> Option<String> {
        self.spend(LONGEST_SEQUENCE)?;
        let label = self.fresh_name("label");
        Some(self.in_block(|this| match this.dice.bool() {
            true => format!("{}{label}: ;\n", this.block_with_jump(format!("goto {label}"), depth)),
            false => this.loop_by_goto(&label, depth),
        }))
    }

    fn loop_by_goto(&mut self, label: &str, depth: u32) -> String {
        let counter = self.fresh_name("i");
        self.declare(&counter, INT, Access::Read, Home::Local);
        self.scope.loops.push(LONGEST_SEQUENCE);
        let again = format!("if (++{counter} < {LONGEST_SEQUENCE}) goto {label}");
        format!("int {counter} = 0;\n{label}: ;\n{}", self.block_with_jump(again, depth))
    }

    fn block_with_jump(&mut self, jump: String, depth: u32) -> String {
        self.scope.jumps.push(jump.clone());
        let first = self.statements(1, depth + 1);
        let condition = self.expression(BOOL, 1);
        format!("{{\n{first}if ({condition}) {jump};\n{}}}\n", self.statements(1, 0))
    }
}

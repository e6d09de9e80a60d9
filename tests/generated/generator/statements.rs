//! Chooses a statement, and writes those that have no file of their own.

use super::numbers::NUMBERS;
use super::scope::{ALLOCATION_COST, Access, Home};
use super::types::{BOOL, INT, NODE, STRING};
use super::{Generator, block};

impl Generator {
    /// The contents of a block. It ends by observing its variables, which keeps them alive all through.
    pub fn statements(&mut self, count: u32, depth: u32) -> String {
        let first_new = self.scope.variables.len();
        let statements: String = (0..count).map(|_| self.statement(depth)).collect();
        let declared = self.scope.variables[first_new..].to_vec();
        statements + &self.observe_all(&declared)
    }

    pub fn nested_statements(&mut self, depth: u32) -> String {
        let count = self.dice.u32(1..=2);
        self.in_block(|this| this.statements(count, depth))
    }

    /// `depth` is how many levels of blocks it may contain.
    pub fn statement(&mut self, depth: u32) -> String {
        if let Some(item) = self.scope.yields
            && self.one_in(3)
        {
            return self.yield_return(item);
        }
        let compound = match (self.dice.u32(..40), depth.checked_sub(1)) {
            (0..7, Some(depth)) => self.repetition(depth),
            (7 | 8, Some(depth)) => Some(self.branch(depth)),
            (9, Some(_)) if self.one_in(2) => Some(self.switch()),
            (9, Some(depth)) => Some(self.type_branch(depth)),
            (10, Some(_)) if self.one_in(2) => Some(self.pattern_switch()),
            (10, Some(depth)) => {
                Some(block(&format!("lock ({})", self.expression(NODE, 0)), &self.nested_statements(depth)))
            }
            (11, Some(_)) => Some(self.local_function()),
            (12..16, Some(depth)) => self.try_statement(depth),
            (16, Some(depth)) if self.one_in(2) => self.using(depth),
            (16, Some(_)) => self.event(),
            (17, Some(depth)) => self.labelled_block(depth),
            (18 | 19, Some(depth)) => self.iteration(depth),
            (20 | 21, _) => self.jump(),
            (22 | 23, _) => self.call_statement(),
            (24 | 25, _) => self.link(),
            (26 | 27, _) => Some(self.deconstruction()),
            (28, _) => self.throw_statement(),
            (29, _) => self.covariant_store(),
            (30, _) => self.printing(),
            _ => None,
        };
        compound.unwrap_or_else(|| self.simple_statement())
    }

    fn simple_statement(&mut self) -> String {
        let ty = self.favourite();
        match self.dice.u32(..12) {
            0..4 => {
                let (name, value) = (self.fresh_name("v"), self.expression(ty, 2));
                self.declare(&name, ty, Access::Ref, Home::Local);
                format!(
                    "{} {name} = {value};\n",
                    if self.one_in(3) { "var".to_owned() } else { self.name(ty) }
                )
            }
            4..7 => format!("{} = {};\n", self.place(ty, Access::Assign), self.expression(ty, 2)),
            7..10 => {
                let ty = self.favourite_number();
                let (place, (operator, value)) = (self.place(ty, Access::Assign), self.operation(ty, 2));
                format!("{place} {operator}= {value};\n")
            }
            10 => {
                format!("Swap(ref {}, ref {});\n", self.place(ty, Access::Ref), self.place(ty, Access::Ref))
            }
            _ => {
                let ty = self.dice.usize(..self.types.len());
                let value = self.expression(ty, 3);
                self.observe(&value, ty)
            }
        }
    }

    /// Rewires the graph of objects. A store into a new object is the one that may lose its barrier.
    fn link(&mut self) -> Option<String> {
        let from = self.place(NODE, Access::Assign);
        Some(match self.dice.u32(..4) {
            0 => format!("{from}.Link = null;\n"),
            1 => format!("{from}.Link = {};\n", self.expression(NODE, 1)),
            _ => {
                self.spend(ALLOCATION_COST)?;
                let (name, object) = (self.fresh_name("v"), self.new_value(NODE, 0));
                let next = self.expression(NODE, 1);
                self.declare(&name, NODE, Access::Ref, Home::Local);
                format!("Node {name} = {object};\n{name}.Link = {next};\n{from}.Link = {name};\n")
            }
        })
    }

    fn branch(&mut self, depth: u32) -> String {
        let then = block(&format!("if ({})", self.expression(BOOL, 2)), &self.nested_statements(depth));
        if self.one_in(2) { then } else { then + &block("else", &self.nested_statements(depth)) }
    }

    fn type_branch(&mut self, depth: u32) -> String {
        let ((object, ty), name) = (self.type_test(1), self.fresh_name("v"));
        let body = self.in_block(|this| {
            this.declare(&name, ty, Access::Ref, Home::Local);
            this.nested_statements(depth) + &this.observe(&name, ty)
        });
        block(&format!("if ({object} is {} {name})", self.name(ty)), &body)
    }

    /// Many labels that are close together become a jump table, and the others a search.
    fn switch(&mut self) -> String {
        let ty = self.favourite_number();
        let ty = if NUMBERS[ty].is_real() { INT } else { ty };
        let (subject, mut labels): (_, Vec<_>) = match self.dice.u32(..5) {
            0 => (self.expression(STRING, 1), (0..4).map(|_| self.new_value(STRING, 0)).collect()),
            1 => (self.expression(ty, 1), (0..6).map(|_| self.new_value(ty, 0)).collect()),
            2 => (
                format!("{} % 16", self.expression(INT, 1)),
                (-2..16).filter(|_| !self.one_in(5)).map(|label| label.to_string()).collect(),
            ),
            _ => (
                format!("{} % 8", self.expression(INT, 1)),
                (0..7).map(|_| self.dice.i32(-2..8).to_string()).collect(),
            ),
        };
        labels.sort();
        labels.dedup();
        let mut labels: Vec<_> = labels.iter().map(|label| format!("case {label}:")).collect();
        labels.extend(self.dice.bool().then(|| "default:".to_owned()));
        self.dice.shuffle(&mut labels);

        let mut sections = String::new();
        for (position, own) in labels.chunks(2).enumerate() {
            // A `goto` leads only to a later section, so that it makes no loop.
            let later = labels.get(2 * position + 2..).and_then(|later| self.try_pick(later));
            let end = match later {
                Some(label) if self.one_in(3) => format!("goto {};\n", label.trim_end_matches(':')),
                _ => "break;\n".to_owned(),
            };
            sections += &block(&own.join(" "), &(self.nested_statements(0) + &end));
        }
        block(&format!("switch ({subject})"), &sections)
    }
}

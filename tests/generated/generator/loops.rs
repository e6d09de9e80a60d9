//! Loops, in the shapes that the optimiser peels, leaves without polls, or frees of bounds checks.

use super::expressions::LONGEST_SEQUENCE;
use super::scope::{Access, Home};
use super::types::{INT, Kind, NODE, Type};
use super::{Generator, block};

/// The head of a `for` over the array `$a`, with the counter `$i`, and an index that is then in bounds.
const WALKS: &[(&str, &str)] = &[
    ("int $i = 0; $i < $a.Length; $i++", "$i"),
    ("int $i = 0; $i < $a.Length; $i++", "$a.Length - 1 - $i"),
    ("int $i = 0; $a.Length > $i; $i += 2", "$i"),
    ("int $i = 1; $i < $a.Length; $i++", "$i - 1"),
    ("int $i = 0; $i < $a.Length - 1; $i++", "$i + 1"),
    ("int $i = $a.Length - 1; $i >= 0; $i--", "$i"),
    ("int $i = $a.Length; $i > 0; $i--", "$i - 1"),
    ("int $i = -1; ++$i < $a.Length;", "$i >> 1"),
    ("int $i = 0; (uint)$i < (uint)$a.Length; $i++", "$i"),
    ("int $i = 0; $i < 4; $i++", "$i % $a.Length"),
];

/// Near misses of the walks above, where the check must stay.
const RECKLESS_WALKS: &[(&str, &str)] = &[
    ("int $i = 0; $i <= $a.Length; $i++", "$i"),
    ("int $i = -1; $i < $a.Length; $i++", "$i"),
    ("int $i = 0; $i < $a.Length; $i++", "$i + 1"),
    ("int $i = 0; $i < $a.Length; $i++", "$i - 1"),
    ("int $i = $a.Length; $i >= 0; $i--", "$i"),
    ("int $i = $a.Length - 1; $i >= -1; $i--", "$i"),
    ("int $i = 0; $i < 3; $i++", "$i"),
    ("int $i = 1; $i > -3; $i--", "$i % $a.Length"),
    ("int $i = 1; $i < $a.Length && $i != -2; $i += int.MaxValue", "$i"),
];

impl Generator {
    pub fn repetition(&mut self, depth: u32) -> Option<String> {
        self.spend(LONGEST_SEQUENCE)?;
        let counter = self.fresh_name("i");
        Some(self.in_block(|this| match this.dice.u32(..10) {
            0..5 => this.walk(&counter, depth),
            5 | 6 => this.foreach(&counter, depth),
            7 => this.follow_links(&counter, depth),
            _ => this.count(&counter, depth),
        }))
    }

    pub fn loop_body(&mut self, depth: u32) -> String {
        self.scope.jumps.extend(["break", "continue"].map(str::to_owned));
        self.scope.loops.push(LONGEST_SEQUENCE);
        self.nested_statements(depth)
    }

    /// A type of array or, if allowed, of list or rectangular array, and the type of its items.
    fn sequence_type(&mut self, allows_others: bool) -> (Type, Type) {
        let sequences = (0..self.types.len()).filter_map(|ty| match self.kind(ty) {
            Kind::Array(item) => Some((ty, item)),
            Kind::List(item) | Kind::Grid(item) if allows_others => Some((ty, item)),
            _ => None,
        });
        self.pick(&sequences.collect::<Vec<_>>())
    }

    fn walk(&mut self, counter: &str, depth: u32) -> String {
        let (ty, item) = self.sequence_type(false);
        let (mut array, mut start) = (self.place(ty, Access::Read), String::new());
        // The body may replace an array that is not its own with a shorter one, and then faults.
        if array.contains(['(', '[']) || self.one_in(2) {
            let name = self.fresh_name("v");
            start = format!("var {name} = {};\n", self.expression(ty, 1));
            self.declare(&name, ty, if self.reckless { Access::Ref } else { Access::Read }, Home::Local);
            array = name;
        }
        let walks = if self.drops_guard() { RECKLESS_WALKS } else { WALKS };
        let (head, index) = self.pick(walks);
        let fill = |template: &str| template.replace("$a", &array).replace("$i", counter);
        let element = fill(&format!("$a[{index}]"));

        self.declare(counter, INT, Access::Read, Home::Local);
        self.declare(&element, item, Access::Ref, Home::Frame);
        let body = self.loop_body(depth);
        let last = match self.dice.bool() {
            true => self.observe(&element, item),
            false => format!("{element} = {};\n", self.expression(item, 1)),
        };
        start + &block(&format!("for ({})", fill(head)), &(body + &last))
    }

    fn foreach(&mut self, variable: &str, depth: u32) -> String {
        let (ty, item) = self.sequence_type(true);
        let mut sequence = self.expression(ty, 1);
        // A list must not change while it is enumerated, so the body gets no way to reach this one.
        if matches!(self.kind(ty), Kind::List(_)) {
            sequence = format!("new {}({sequence})", self.name(ty));
        }
        self.declare(variable, item, Access::Read, Home::Local);
        let body = self.observe(variable, item) + &self.loop_body(depth);
        block(&format!("foreach (var {variable} in {sequence})"), &body)
    }

    fn follow_links(&mut self, counter: &str, depth: u32) -> String {
        let (node, first) = (self.fresh_name("v"), self.expression(NODE, 1));
        // After a fault that is caught the program goes on, so a null must not spread from here.
        let guard =
            if self.reckless && self.drops_guard() { String::new() } else { format!("{node} != null && ") };
        // The cursor ends as null, so no lambda may keep it.
        self.declare(&node, NODE, Access::Ref, Home::Frame);
        let head = format!(
            "for (var {node} = {first}; {guard}{counter}++ < {LONGEST_SEQUENCE}; {node} = {node}.Link)"
        );
        format!("int {counter} = 0;\n{}", block(&head, &self.loop_body(depth)))
    }

    /// Some of these never turn at all, and then nothing that was hoisted out of them may run.
    fn count(&mut self, counter: &str, depth: u32) -> String {
        let turns = match self.dice.bool() {
            true => self.dice.u32(..=LONGEST_SEQUENCE).to_string(),
            false => format!("({} & 3)", self.place(INT, Access::Read)),
        };
        self.declare(counter, INT, Access::Read, Home::Local);
        let body = self.loop_body(depth);
        match self.dice.u32(..3) {
            0 => block(&format!("for (int {counter} = 0; {counter} < {turns}; {counter}++)"), &body),
            1 => format!("int {counter} = 0;\n{}", block(&format!("while ({counter}++ < {turns})"), &body)),
            _ => format!("int {counter} = 0;\ndo {{\n{body}}} while (++{counter} < {turns});\n"),
        }
    }
}

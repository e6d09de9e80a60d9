//! Loops over arrays of numbers, in the shapes that the optimiser vectorises, and near misses of them.
//!
//! The other loops are too short and too busy for that. A *kernel* stands apart from the rest of its program. It is
//! run on arrays of several lengths, which may be one and the same, and which it may overrun.

use super::numbers::{NUMBERS, Number};
use super::{Generator, block, method};

/// The head of a `for`, and an index. They keep 12 away from both ends of the first `n` elements.
const WALKS: &[(&str, &str)] = &[
    ("int i = 12; i < n - 12; i++", "i"),
    ("int i = 12; i < n - 12; i++", "i"),
    ("int i = 12; i < n - 12; i++", "i"),
    ("int i = 12; i != n - 12; i++", "i"),
    ("int i = 0; i <= n - 25; i++", "12 + i"),
    ("int i = n - 13; i >= 12; i--", "i"),
    ("int i = 12; i < n - 12; i++", "n - 1 - i"),
    ("int i = 6; i < n / 2 - 6; i++", "2 * i"),
    ("int i = 12; i < n - 12; i += 3", "i"),
    ("int i = 12; i >= 12 && i < n - 12; i += d | 1", "i"),
    ("int i = 0; i < (n - 24) / 4; i++", "n / 2 + i * (d / 6)"),
];
/// `d` is between -12 and 12.
const OFFSETS: &[&str] = &["", "", "", "", "", " + 1", " - 1", " + 5", " - 9", " + d", " - d"];
const ARRAYS: [&str; 3] = ["a", "b", "c"];

struct Kernel {
    /// Of the arrays `a` and `b`, and of `c`.
    elements: [Number; 2],
    /// The fields of each element, as in `.First`, or one empty name if it is a number.
    fields: &'static [&'static str],
    index: &'static str,
    offsets: &'static [&'static str],
}

impl Generator {
    /// Defines a kernel, and gives the statements that run it.
    pub fn kernel(&mut self) -> String {
        let first = self.pick(&NUMBERS);
        let elements = [first, if self.one_in(2) { first } else { self.pick(&NUMBERS) }];
        let fields: &[&str] = if self.one_in(5) { &[".First", ".Second"] } else { &[""] };
        let (head, index) = self.pick(WALKS);
        let offsets = if self.one_in(2) { OFFSETS } else { &[""] };
        let kernel = Kernel { elements, fields, index, offsets };
        let [ab, c] = elements.map(|it| match fields.len() {
            1 => it.name.to_owned(),
            _ => format!("Pair<{0}, {0}>", it.name),
        });

        let name = self.fresh_name("Kernel");
        let total = self.pick(&NUMBERS[..4]);
        let mut body: String = (0..self.dice.u32(1..=2)).map(|_| self.kernel_statement(&kernel)).collect();
        if self.one_in(2) {
            body += &self.reduction(&kernel, total);
        }
        let start = format!("{} total = {};\n", total.name, self.number_literal(total));
        let body = format!("{start}{}Mix((long)total);\n", block(&format!("for ({head})"), &body));
        let parameters = format!("{ab}[] a, {ab}[] b, {c}[] c, int n, int d, {} k", first.name);
        self.statics += &method(&format!("static void {name}({parameters})"), &body);

        let mut run = format!("int n = 24 + turn * {};\n", self.dice.u32(5..12));
        run +=
            &format!("var a = new {ab}[n];\nvar b = turn % 3 == 0 ? a : new {ab}[n];\nvar c = new {c}[n];\n");
        let mut observe = String::new();
        for (array, number) in ARRAYS.into_iter().zip([first, first, elements[1]]) {
            let sample = if number.is_real() { "RealSample()" } else { "Sample()" };
            let mix = if number.is_real() { "MixReal(" } else { "Mix((long)" };
            for field in fields {
                run +=
                    &format!("for (int i = 0; i < n; i++) {array}[i]{field} = ({}){sample};\n", number.name);
                observe += &format!("foreach (var item in {array}) {mix}item{field});\n");
            }
        }
        let call = |length| format!("{name}(a, b, c, {length}, Next(25) - 12, a[0]{});", fields[0]);
        run += &match self.one_in(4) || body.contains("checked(k") || body.contains("throw") {
            true => format!("try {{ {} }} catch (Exception e) {{ Caught(e); }}\n", call("n + turn % 2 * 20")),
            false => call("n") + "\n",
        };
        block("for (int turn = 0; turn < 12; turn++)", &(run + &observe))
    }

    fn kernel_statement(&mut self, kernel: &Kernel) -> String {
        let (place, number) = self.element(kernel);
        match self.dice.u32(..12) {
            0 if self.one_in(2) => format!("if ({place} == ({})k) break;\n", number.name),
            0 => format!(
                "if ({} && {}) throw new Oops(i);\n",
                self.lane_test(kernel, 0),
                self.lane_test(kernel, 0)
            ),
            1 => format!("if ({}) continue;\n", self.lane_test(kernel, 1)),
            2 | 3 => {
                format!("if ({}) {place} = {};\n", self.lane_test(kernel, 1), self.lane(kernel, number, 1))
            }
            4 => {
                let (one, other) = (self.lane(kernel, number, 1), self.lane(kernel, number, 1));
                format!("if ({}) {place} = {one}; else {place} = {other};\n", self.lane_test(kernel, 1))
            }
            5..8 if kernel.fields.len() > 1 => {
                let (index, operator) = (kernel.index, self.pick(&["+", "-", "*"]));
                let (target, name) =
                    (format!("a[{index}{}]", self.pick(kernel.offsets)), kernel.elements[0].name);
                let value = |field| format!("({name})(a[{index}]{field} {operator} b[{index}]{field} * k)");
                format!("{target} = new Pair<{name}, {name}>({}, {});\n", value(".First"), value(".Second"))
            }
            _ => {
                let depth = self.dice.u32(..3);
                format!("{place} = {};\n", self.lane(kernel, number, depth))
            }
        }
    }

    fn reduction(&mut self, kernel: &Kernel, total: Number) -> String {
        let term = self.lane(kernel, total, 1);
        let statement = match self.dice.u32(..8) {
            0..4 => format!("total {}= {term};\n", self.pick(&["+", "+", "-", "^", "|", "&"])),
            4 | 5 => format!("total = Math.{}(total, {term});\n", self.pick(&["Min", "Max"])),
            6 => "total++;\n".to_owned(),
            // Not a reduction.
            _ => format!("total = {term} - total;\n"),
        };
        if self.one_in(3) { format!("if ({}) {statement}", self.lane_test(kernel, 0)) } else { statement }
    }

    fn element(&mut self, kernel: &Kernel) -> (String, Number) {
        let array = self.dice.usize(..ARRAYS.len());
        let (offset, field) = (self.pick(kernel.offsets), self.pick(kernel.fields));
        (format!("{}[{}{offset}]{field}", ARRAYS[array], kernel.index), kernel.elements[array / 2])
    }

    /// A value of this type, which differs from one iteration to the next.
    fn lane(&mut self, kernel: &Kernel, number: Number, depth: u32) -> String {
        let name = number.name;
        let Some(depth) = depth.checked_sub(1) else {
            let leaf = match self.dice.u32(..12) {
                0 => "i".to_owned(),
                1 => "k".to_owned(),
                2 => format!("b[15]{}", kernel.fields[0]),
                _ => self.element(kernel).0,
            };
            return format!("(({name}){leaf})");
        };
        let left = self.lane(kernel, number, depth);
        let right =
            if self.one_in(3) { self.number_literal(number) } else { self.lane(kernel, number, depth) };
        let value = match self.dice.u32(..16) {
            0 | 1 => format!("Math.{}({left}, {right})", self.pick(&["Min", "Max"])),
            2 | 3 => format!("{} ? {left} : {right}", self.lane_test(kernel, depth)),
            4 | 5 => {
                let other = self.pick(&NUMBERS);
                self.lane(kernel, other, depth + 1)
            }
            6 if number.is_real() => {
                format!("{}({left})", self.pick(&["-", "Math.Abs", "Math.Sqrt", "Math.Floor", "Math.Round"]))
            }
            _ if number.is_real() => format!("{left} {} {right}", self.pick(&["+", "-", "*", "/"])),
            6 if self.one_in(4) => format!("checked(k - k + ({})unchecked({left}))", kernel.elements[0].name),
            6 => format!("~{left}"),
            7..10 => {
                let count = self.pick(&["1", "3", "7", "8", "15", "16", "31", "33", "d"]);
                format!(
                    "({left} {} {right}) {} {count}",
                    self.pick(&["+", "-", "*"]),
                    self.pick(&["<<", ">>", ">>>"])
                )
            }
            10 | 11 => {
                format!("({left} + {right}) {} {}", self.pick(&["/", "%"]), self.pick(&[2, 3, 8, 10, 255]))
            }
            _ => format!("{left} {} {right}", self.pick(&["+", "-", "*", "&", "|", "^"])),
        };
        format!("(({name})({value}))")
    }

    fn lane_test(&mut self, kernel: &Kernel, depth: u32) -> String {
        if depth > 0 && self.one_in(3) {
            let (one, other) = (self.lane_test(kernel, depth - 1), self.lane_test(kernel, depth - 1));
            return format!("({one} {} {other})", self.pick(&["&&", "||", "&", "!="]));
        }
        let number = self.pick(&kernel.elements);
        let left = self.lane(kernel, number, depth);
        let right = if self.one_in(2) { self.number_literal(number) } else { self.lane(kernel, number, 0) };
        format!("({left} {} {right})", self.pick(&["<", "<=", ">", ">=", "==", "!="]))
    }
}

//! Makes a well-typed C# program from a seed.
//!
//! A program has its own [`types`], a static variable of each, some [`functions`], and a `Run` method that
//! calls them and prints a hash of what it sees. Three rules make it fit to compare:
//!
//! - **It is deterministic.** It uses no clock, hash code or `GC` call, and its [`threads`] do not race.
//! - **It ends soon.** Loops are counted, a function calls only earlier ones, and each has a [`scope`] with a
//!   budget of work, which also keeps allocations few enough to collect at every one.
//! - **It seldom faults.** References are never null and arrays never empty, and indices and divisors are
//!   guarded. Some programs end with a *reckless* function that drops those guards, because only a fault can
//!   show that the optimiser removed a check that was needed. So does code whose [`exceptions`] are caught.

mod calls;
mod declarations;
mod dispatch;
mod events;
mod exceptions;
mod expressions;
mod functions;
mod iterators;
mod jumps;
mod kernels;
mod loops;
mod nullables;
mod numbers;
mod patterns;
mod places;
mod records;
mod scope;
mod sequences;
mod statements;
mod static_constructors;
mod threads;
mod tuples;
mod types;

use std::ops::Range;

use fastrand::Rng;

use scope::Scope;
use types::Definition;

const RUN_BUDGET: u32 = 600;
const KERNELS: u32 = 4;

/// One source file with the program of each seed. It runs the one that its argument names, or all in turn.
pub fn file(seeds: Range<u64>) -> String {
    let start = |seed| format!("if (args.Length == 0 || args[0] == \"{seed}\") P{seed}.Run();\n");
    let main = block("static void Main(string[] args)", &seeds.clone().map(start).collect::<String>());
    let programs: String = seeds.map(|seed| Generator::new(seed).program(seed)).collect();
    format!("{}\n{}", include_str!("prelude.mini"), indent(&(block("static class Start", &main) + &programs)))
}

struct Generator {
    dice: Rng,
    types: Vec<Definition>,
    /// The types that this program's variables mostly have. With few of them, values meet and alias often.
    favourites: Vec<types::Type>,
    scope: Scope,
    /// The static fields and methods written so far.
    statics: String,
    /// The declarations of `g0`, `g1` and so on, without `static`.
    variable_of_each_type: Vec<String>,
    names: u32,
    reckless: bool,
}

impl Generator {
    fn new(seed: u64) -> Generator {
        Generator {
            dice: Rng::with_seed(seed),
            types: Vec::new(),
            favourites: Vec::new(),
            scope: Scope::default(),
            statics: String::new(),
            variable_of_each_type: Vec::new(),
            names: 0,
            reckless: false,
        }
    }

    fn program(mut self, seed: u64) -> String {
        self.define_types();
        self.define_generic_methods();
        for _ in 0..self.dice.u32(2..=5) {
            self.define_function();
        }
        let reckless_function = self.one_in(3).then(|| self.define_reckless_function());

        let (functions, statics) = (self.scope.functions.clone(), self.scope.variables.clone());
        self.scope.budget = RUN_BUDGET;
        let mut steps = Vec::new();
        for function in &functions {
            steps.push(self.statement(2));
            steps.push(self.observed_call(function));
        }
        steps.push(self.observe_all(&self.scope.variables[statics.len()..]));
        steps.push(self.observe_all(&statics));
        steps.extend((0..KERNELS).map(|_| self.kernel()));
        let reckless_call = reckless_function.map(|function| self.observed_call(&function));
        if self.one_in(2) {
            let count = self.dice.u32(1..=3);
            let workers = self.define_workers(count);
            steps.insert(0, workers.start);
            steps.push(workers.join);
        }
        steps.extend(reckless_call);

        let body: String = steps.into_iter().map(|step| step + "Console.WriteLine(Hash);\n").collect();
        // A huge method is compiled another way, with other registers and stack maps.
        let padding = "Hash += Hash >> 7;\n".repeat(if seed % 40 == 39 { 5_000 } else { 0 });
        let last = format!("Console.WriteLine(\"end of {seed}\");\n");
        let run = method("public static void Run()", &format!("{padding}Hash = 0;\n{body}{last}"));
        block(&format!("static class P{seed}"), &(self.type_declarations() + &self.statics + &run))
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.dice.u32(..chances) == 0
    }

    fn drops_guard(&mut self) -> bool {
        if self.reckless { self.one_in(2) } else { self.scope.is_caught && self.one_in(3) }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.try_pick(choices).expect("there is something to pick")
    }

    fn try_pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.dice.choice(choices).cloned()
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }
}

fn block(head: &str, body: &str) -> String {
    format!("{head} {{\n{body}}}\n")
}

/// Without `unchecked`, constants that happen to overflow would be a compile error.
fn method(head: &str, body: &str) -> String {
    format!("{head} {{ unchecked {{\n{body}}} }}\n")
}

/// Each statement is on a line of its own, so a failing program can be shrunk by deleting lines.
fn indent(text: &str) -> String {
    let mut depth = 0;
    let indent_line = |line: &str| {
        depth -= usize::from(line.starts_with('}'));
        let indented = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    };
    text.lines().map(indent_line).collect()
}

//! `try`, `throw` and `using`.
//!
//! Code under a handler that catches everything drops some of its guards. So real faults strike in the middle of
//! its stores, and the handlers and the code after them observe how far it came.

use super::scope::{ALLOCATION_COST, Home};
use super::types::{BOOL, INT, Type};
use super::{Generator, block};

const EXCEPTION_COST: u32 = 2 * ALLOCATION_COST;

/// None derives from an earlier one, so each `catch` can be reached.
const EXCEPTIONS: [&str; 6] = [
    "Oops",
    "NullReferenceException",
    "IndexOutOfRangeException",
    "DivideByZeroException",
    "ArithmeticException",
    "SystemException",
];

impl Generator {
    pub fn try_statement(&mut self, depth: u32) -> Option<String> {
        self.spend(EXCEPTION_COST)?;
        // Room for a loop or another `try` inside.
        let depth = depth + u32::from(self.one_in(3));
        if self.one_in(if self.scope.yields.is_some() { 2 } else { 5 }) {
            return Some(block("try", &self.risky_statements(depth)) + &self.finally());
        }
        let mut text = self.try_catch(|this| this.risky_statements(depth));
        if self.one_in(3) {
            text += &self.finally();
        }
        Some(text)
    }

    /// No exception leaves it, unless it is itself under a handler.
    pub fn try_catch(&mut self, write_body: impl FnOnce(&mut Self) -> String) -> String {
        let catches_all = !self.scope.is_caught || self.one_in(2);
        let body = self.in_block(|this| {
            this.scope.is_caught = true;
            this.scope.yields = None;
            write_body(this)
        });
        let mut text = block("try", &body);
        if !catches_all || self.one_in(3) {
            let exception = self.pick(&["Exception", "Oops", "SystemException"]);
            text += &self.catch(exception, true);
        }
        for exception in EXCEPTIONS {
            if self.one_in(12) {
                text += &self.catch(exception, false);
            }
        }
        if catches_all {
            text += &self.catch("Exception", false);
        }
        text
    }

    fn risky_statements(&mut self, depth: u32) -> String {
        self.in_block(|this| {
            let first = this.nested_statements(depth);
            let exit = if this.one_in(2) { this.throw_statement() } else { this.jump() };
            first + &exit.unwrap_or_default() + &this.statements(1, 0)
        })
    }

    fn catch(&mut self, exception: &str, has_filter: bool) -> String {
        let name = self.fresh_name("e");
        let mut head = format!("catch ({exception} {name})");
        if has_filter {
            head += &format!(" when (Caught({name}) && {})", self.filter());
        }
        let mut body = format!("Caught({name});\n{}", self.handler());
        if self.scope.is_caught && self.one_in(3) {
            body += &format!("if ({}) throw;\n", self.expression(BOOL, 1));
        }
        block(&head, &body)
    }

    /// An exception in a filter only makes it false. Like a lambda, it cannot use a `ref` parameter.
    fn filter(&mut self) -> String {
        self.in_block(|this| {
            this.scope.is_caught = true;
            this.scope.variables.retain(|variable| variable.home != Home::Frame);
            this.expression(BOOL, 2)
        })
    }

    fn finally(&mut self) -> String {
        self.in_block(|this| {
            this.scope.result = None;
            this.scope.jumps.clear();
            block("finally", &this.handler())
        })
    }

    /// Starts by observing the newest variables, which the `try` is the most likely to have changed.
    fn handler(&mut self) -> String {
        let newest = &self.scope.variables[self.scope.variables.len() - 2..];
        let observed = self.observe_all(newest);
        let depth = u32::from(self.one_in(4));
        self.in_block(|this| {
            this.scope.yields = None;
            observed + &this.statements(1, depth)
        })
    }

    pub fn throw_statement(&mut self) -> Option<String> {
        let throw = self.throw()?;
        Some(format!("if ({}) {throw};\n", self.expression(BOOL, 1)))
    }

    pub fn throw_expression(&mut self, ty: Type, depth: u32) -> Option<String> {
        let throw = self.throw()?;
        Some(format!("({} ? {} : {throw})", self.expression(BOOL, depth), self.expression(ty, depth)))
    }

    fn throw(&mut self) -> Option<String> {
        self.scope.is_caught.then(|| format!("throw new Oops({})", self.expression(INT, 0)))
    }

    pub fn using(&mut self, depth: u32) -> Option<String> {
        self.spend(ALLOCATION_COST)?;
        let name = self.fresh_name("r");
        let id = self.expression(INT, 1);
        let resource = match self.dice.u32(..3) {
            0 => format!("new Tap({id})"),
            1 => format!("({} ? new Tap({id}) : null)", self.expression(BOOL, 0)),
            _ => format!("new Lease({id})"),
        };
        let body = self.risky_statements(depth);
        Some(match self.dice.u32(..3) {
            0 => block(&format!("using ({resource})"), &body),
            1 => block(&format!("using (var {name} = {resource})"), &body),
            _ => format!("{{\nusing var {name} = {resource};\n{body}}}\n"),
        })
    }
}

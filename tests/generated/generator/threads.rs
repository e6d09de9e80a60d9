//! Threads that run beside the program's own steps, so that each is stopped by the others' collections.
//!
//! The result must not depend on timing. So a worker's variables are all its own, and it calls none of the
//! program's functions, which use statics. It shares only the prelude's journal, under a lock, and its result,
//! which the main thread takes over after `Join`.

use super::scope::{Access, Home, Scope};
use super::{Generator, method};

const WORKER_BUDGET: u32 = 100;

/// Statements for the main thread.
#[derive(Default)]
pub struct Workers {
    pub start: String,
    pub join: String,
}

impl Generator {
    pub fn define_workers(&mut self, count: u32) -> Workers {
        let mut workers = Workers::default();
        for _ in 0..count {
            let result = self.favourite();
            let result_name = self.name(result);
            let work = self.fresh_name("Work");
            let worker = self.fresh_name("worker");

            let outer = std::mem::take(&mut self.scope);
            self.scope = Scope { result: Some(result), budget: WORKER_BUDGET, ..Scope::default() };
            let body = self.hide_statics() + &self.statements(4, 2);
            let body = body + &format!("return {};\n", self.expression(result, 2));
            self.scope = outer;

            self.statics += &method(&format!("static {result_name} {work}()"), &body);
            workers.start += &format!("var {worker} = new Worker<{result_name}>({work});\n");
            workers.join += &format!("g{result} = {worker}.Join();\n");
            workers.join += &self.observe(&format!("g{result}"), result);
        }
        workers.join += "Journal.Read();\n";
        workers
    }

    /// Declares a local in place of each type's static variable, under the same name.
    fn hide_statics(&mut self) -> String {
        for ty in 0..self.types.len() {
            self.declare(&format!("g{ty}"), ty, Access::Ref, Home::Local);
        }
        self.variable_of_each_type.concat()
    }
}

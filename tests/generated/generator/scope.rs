//! What the code being written may name, and how much work it may still do.

use super::Generator;
use super::functions::Function;
use super::types::Type;

// Work is counted in calls and turns of loops.
pub const ALLOCATION_COST: u32 = 4;
pub const LAMBDA_BUDGET: u32 = 12;
/// More than a lambda can afford. So no lambda ever calls a delegate, which might be itself.
pub const DELEGATE_CALL_COST: u32 = LAMBDA_BUDGET + 1;

/// What can be done with a place. Each allows all that the one before it does.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    Read,
    Assign,
    Ref,
}

#[derive(Clone)]
pub struct Variable {
    /// A name, or an expression such as `items[i]` inside a loop.
    pub text: String,
    pub ty: Type,
    pub access: Access,
    pub home: Home,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Static,
    Local,
    /// A lambda cannot capture it: a `ref` parameter, a struct's `this`, or an element in a loop.
    Frame,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// What `return` takes, where it is allowed.
    pub result: Option<Type>,
    /// What `yield return` takes, where it is allowed.
    pub yields: Option<Type>,
    /// The other ways out of here, such as `break`.
    pub jumps: Vec<String>,
    /// Whether an exception that is thrown here is sure to be caught.
    pub is_caught: bool,
    /// How many times each enclosing loop may turn.
    pub loops: Vec<u32>,
    pub budget: u32,
}

impl Generator {
    pub fn declare(&mut self, text: &str, ty: Type, access: Access, home: Home) {
        self.scope.variables.push(Variable { text: text.to_owned(), ty, access, home });
    }

    /// Pays for doing something here, on every turn of the enclosing loops, if the budget allows.
    pub fn spend(&mut self, cost: u32) -> Option<()> {
        self.scope.budget = self.scope.budget.checked_sub(cost * self.scope.loops.iter().product::<u32>())?;
        Some(())
    }

    /// What `write` declares is forgotten afterwards. What it spends is not.
    pub fn in_block<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = Scope { budget: self.scope.budget, ..outer };
        written
    }

    /// Writes the body of a function, perhaps nested in another, and says what one call of it costs.
    pub fn in_function(
        &mut self,
        result: Type,
        budget: u32,
        write: impl FnOnce(&mut Self) -> String,
    ) -> (String, u32) {
        let outer = self.scope.clone();
        let Scope { variables, functions, .. } = outer.clone();
        self.scope = Scope { variables, functions, result: Some(result), budget, ..Scope::default() };
        self.scope.variables.retain(|variable| variable.home != Home::Frame);
        let body = write(self);
        let cost = 1 + budget - self.scope.budget;
        self.scope = outer;
        (body, cost)
    }
}

//! Calls of a program's own functions.

use super::Generator;
use super::functions::{DEEPEST_RECURSION, Function, Parameter, Passing};
use super::scope::Access;
use super::types::{INT, INTERFACE, Type};

impl Generator {
    /// A call of some function with this result, if there is one that the budget allows.
    pub fn call_giving(&mut self, result: Type, depth: u32) -> Option<String> {
        let function = self.callable(|function| function.result == result)?;
        self.spend(function.cost)?;
        Some(self.value_from(&function, depth))
    }

    /// A sequence that the budget allows to be walked this many times, and the type of its items.
    pub fn iterator_call(&mut self, walks: u32) -> Option<(String, Type)> {
        let function = self.callable(|function| function.is_iterator)?;
        self.spend(walks * function.cost)?;
        Some((self.call(&function, 1), function.result))
    }

    pub fn call_statement(&mut self) -> Option<String> {
        let function = self.try_pick(&self.scope.functions.clone())?;
        self.spend(function.cost)?;
        Some(self.observed_call(&function))
    }

    pub fn observed_call(&mut self, function: &Function) -> String {
        if function.may_throw && !self.scope.is_caught {
            return self.try_catch(|this| this.observed_call(function));
        }
        let call = self.value_from(function, 1);
        self.observe(&call, function.result)
    }

    fn callable(&mut self, suits: impl Fn(&Function) -> bool) -> Option<Function> {
        let mut candidates = self.scope.functions.clone();
        candidates.retain(|function| suits(function) && (self.scope.is_caught || !function.may_throw));
        self.try_pick(&candidates)
    }

    fn value_from(&mut self, function: &Function, depth: u32) -> String {
        let call = self.call(function, depth);
        if function.is_iterator { self.item_of(&call, function.result) } else { call }
    }

    fn call(&mut self, function: &Function, depth: u32) -> String {
        let receiver = self.try_pick(&function.receivers).map(|ty| self.expression(ty, depth));
        let arguments = self.arguments(&function.parameters, depth);
        let name = &function.name;
        match receiver {
            Some(receiver) if function.receivers.contains(&INTERFACE) && self.one_in(3) => {
                format!("Via{name}({})", [vec![receiver], arguments].concat().join(", "))
            }
            Some(receiver) => format!("{receiver}.{name}({})", arguments.join(", ")),
            None => format!("{name}({})", arguments.join(", ")),
        }
    }

    /// The last few may have names. They are evaluated in the order in which they are written.
    fn arguments(&mut self, parameters: &[Parameter], depth: u32) -> Vec<String> {
        let argument = |parameter: &Parameter| match parameter.passing {
            Passing::Value | Passing::In => self.expression(parameter.ty, depth.min(1)),
            Passing::Depth => format!("{} & {DEEPEST_RECURSION}", self.expression(INT, 0)),
            passing => passing.keyword().to_owned() + &self.place(parameter.ty, Access::Ref),
        };
        let mut arguments: Vec<_> = parameters.iter().map(argument).collect();
        if self.one_in(3) {
            let first_named = self.dice.usize(..=arguments.len() / 2);
            for (argument, parameter) in arguments.iter_mut().zip(parameters).skip(first_named) {
                *argument = format!("{}: {argument}", parameter.name);
            }
            self.dice.shuffle(&mut arguments[first_named..]);
        }
        arguments
    }
}

//! Static, virtual, interface, struct and local functions. Any of them may be an iterator.

use super::scope::{ALLOCATION_COST, Access, Home};
use super::types::{INT, INTERFACE, Kind, NODE, Type};
use super::{Generator, method};

pub const FUNCTION_BUDGET: u32 = 100;
pub const DEEPEST_RECURSION: u32 = 3;

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// The types that it can be called on. A static or local function has none.
    pub receivers: Vec<Type>,
    pub parameters: Vec<Parameter>,
    /// For an iterator, the type of the items.
    pub result: Type,
    pub is_iterator: bool,
    /// Such a function is called only under a handler.
    pub may_throw: bool,
    pub cost: u32,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub passing: Passing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Ref,
    Out,
    In,
    /// An `int` that says how many more times the function calls itself.
    Depth,
}

impl Passing {
    pub fn keyword(self) -> &'static str {
        match self {
            Passing::Value | Passing::Depth => "",
            Passing::Ref => "ref ",
            Passing::Out => "out ",
            Passing::In => "in ",
        }
    }
}

impl Function {
    fn is_recursive(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.passing == Passing::Depth)
    }

    /// A call with the function's own parameters as its arguments.
    fn forwarded(&self) -> String {
        let argument = |Parameter { name, passing, .. }: &Parameter| match passing {
            Passing::Depth => format!("{name} - 1"),
            _ => format!("{}{name}", passing.keyword()),
        };
        format!("{}({})", self.name, self.parameters.iter().map(argument).collect::<Vec<_>>().join(", "))
    }
}

impl Generator {
    pub fn define_function(&mut self) {
        let mut function = self.signature();
        let some_struct = self.try_pick(&self.types_where(|kind| kind == Kind::Struct));
        match (self.dice.u32(..9), some_struct) {
            (0, _) => self.define_method(&mut function, self.subtypes(NODE)),
            (1 | 2, _) => self.define_interface_method(&mut function),
            (3, Some(owner)) => self.define_method(&mut function, vec![owner]),
            (4, _) => {
                function.parameters.push(Parameter {
                    name: "depth".to_owned(),
                    ty: INT,
                    passing: Passing::Depth,
                });
                self.define_static(&mut function);
                function.cost *= DEEPEST_RECURSION + 1;
            }
            (5, _) => self.define_behind_static_constructor(&mut function),
            _ => self.define_static(&mut function),
        }
        self.scope.functions.push(function);
    }

    /// It is not put in scope, so nothing calls it before the end of the program.
    pub fn define_reckless_function(&mut self) -> Function {
        let mut function = Function { may_throw: false, ..self.signature() };
        self.reckless = true;
        self.define_static(&mut function);
        self.reckless = false;
        function
    }

    pub fn local_function(&mut self) -> String {
        let mut function = self.signature();
        let text = self.implementation(&mut function, "", None);
        let call = self.spend(function.cost).map(|()| self.observed_call(&function));
        self.scope.functions.push(function);
        text + &call.unwrap_or_default()
    }

    fn signature(&mut self) -> Function {
        let count = if self.one_in(8) { 9 } else { self.dice.u32(..4) }; // nine do not fit in registers
        let is_iterator = self.one_in(4);
        let parameter = |_| Parameter {
            name: self.fresh_name("p"),
            ty: self.favourite(),
            passing: match self.dice.u32(..10) {
                _ if is_iterator => Passing::Value,
                0..2 => Passing::Ref,
                2 => Passing::Out,
                3 => Passing::In,
                _ => Passing::Value,
            },
        };
        let parameters = (0..count).map(parameter).collect();
        Function {
            name: self.fresh_name("F"),
            receivers: Vec::new(),
            parameters,
            result: self.favourite(),
            is_iterator,
            may_throw: self.one_in(3),
            cost: if is_iterator { ALLOCATION_COST } else { 1 },
        }
    }

    fn define_static(&mut self, function: &mut Function) {
        let modifiers = self.pick(&[
            "static ",
            "static ",
            "[MethodImpl(MethodImplOptions.NoInlining)] static ",
            "[MethodImpl(MethodImplOptions.AggressiveInlining)] static ",
        ]);
        let text = self.implementation(function, modifiers, None);
        self.statics += &text;
    }

    fn define_method(&mut self, function: &mut Function, owners: Vec<Type>) {
        for &owner in &owners {
            let modifiers = match self.kind(owner) {
                Kind::Class { base: None } => "public virtual ",
                Kind::Class { .. } if self.one_in(4) => continue,
                Kind::Class { .. } => "public override ",
                _ => "public ",
            };
            let text = self.implementation(function, modifiers, Some(owner));
            self.types[owner].methods += &text;
        }
        function.receivers = owners;
    }

    /// It also gets a generic caller, which reaches a struct's method with no box.
    fn define_interface_method(&mut self, function: &mut Function) {
        let has_default = self.one_in(2);
        let mut owners = self.subtypes(INTERFACE);
        if has_default {
            let leaves_out_classes = self.one_in(2);
            owners.retain(
                |&ty| if self.kind(ty) == Kind::Struct { self.one_in(2) } else { !leaves_out_classes },
            );
        }
        self.define_method(function, owners);
        function.receivers.push(INTERFACE);
        let result = self.result_name(function);
        let name = function.name.clone();
        let parameters = self.parameter_list(function);
        let declaration = match has_default {
            true => self.implementation(function, "", Some(INTERFACE)),
            false => format!("{result} {name}({});\n", parameters.join(", ")),
        };
        self.types[INTERFACE].methods += &declaration;
        let parameters = [vec!["T thing".to_owned()], parameters].concat().join(", ");
        let call = function.forwarded();
        self.statics +=
            &format!("static {result} Via{name}<T>({parameters}) where T : IThing => thing.{call};\n");
    }

    fn result_name(&self, function: &Function) -> String {
        let name = self.name(function.result);
        if function.is_iterator { format!("IEnumerable<{name}>") } else { name }
    }

    fn parameter_list(&self, function: &Function) -> Vec<String> {
        let write = |it: &Parameter| format!("{}{} {}", it.passing.keyword(), self.name(it.ty), it.name);
        function.parameters.iter().map(write).collect()
    }

    /// Writes one body for a function, and raises the function's cost to cover it.
    pub fn implementation(
        &mut self,
        function: &mut Function,
        modifiers: &str,
        owner: Option<Type>,
    ) -> String {
        let (body, cost) =
            self.in_function(function.result, FUNCTION_BUDGET, |this| this.body(function, owner));
        function.cost = function.cost.max(cost);
        let (result, parameters) = (self.result_name(function), self.parameter_list(function).join(", "));
        method(&format!("{modifiers}{result} {}({parameters})", function.name), &body)
    }

    fn body(&mut self, function: &Function, owner: Option<Type>) -> String {
        self.scope.is_caught = function.may_throw;
        if function.is_iterator {
            self.scope.yields = self.scope.result.take();
            self.scope.jumps.push("yield break".to_owned());
        }
        let mut body = self.declare_parameters(function, owner);
        // Short bodies are the ones that get inlined.
        let is_short =
            !self.reckless && !function.is_iterator && self.one_in(if owner.is_some() { 2 } else { 3 });
        let count = if is_short { self.dice.u32(0..=1) } else { self.dice.u32(2..=4) };
        body += &self.statements(count, if is_short { 0 } else { 2 });

        if function.is_recursive() {
            body += &format!("if (depth > 0) {}", self.inner_call(function, ""));
        } else if owner.is_some_and(|it| it != NODE && self.subtypes(NODE).contains(&it)) && self.one_in(2) {
            body += &self.inner_call(function, "base.");
        }
        let keyword = if function.is_iterator { "yield return" } else { "return" };
        body + &format!("{keyword} {};\n", self.expression(function.result, 2))
    }

    /// A statement in which a function calls itself, or the method that it overrides.
    fn inner_call(&self, function: &Function, prefix: &str) -> String {
        let call = format!("{prefix}{}", function.forwarded());
        match function.is_iterator {
            true => format!("foreach (var item in {call}) yield return item;\n"),
            false => self.observe(&call, function.result),
        }
    }

    /// Gives the statements that assign the `out` parameters, which must come before any use of them.
    fn declare_parameters(&mut self, function: &Function, owner: Option<Type>) -> String {
        match owner {
            Some(ty) if self.kind(ty) == Kind::Struct => self.declare("this", ty, Access::Ref, Home::Frame),
            Some(ty) => self.declare("this", ty, Access::Read, Home::Local),
            None => {}
        }
        let mut assignments = String::new();
        for Parameter { name, ty, passing } in &function.parameters {
            let (access, home) = match passing {
                Passing::Value => (Access::Ref, Home::Local),
                Passing::Depth => (Access::Read, Home::Local),
                Passing::In => (Access::Read, Home::Frame),
                Passing::Ref | Passing::Out => (Access::Ref, Home::Frame),
            };
            if *passing == Passing::Out {
                assignments += &format!("{name} = {};\n", self.expression(*ty, 1));
            }
            self.declare(name, *ty, access, home);
        }
        assignments
    }
}

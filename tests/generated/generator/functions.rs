//! Static, virtual, interface, struct and local functions, and calls of them.

use super::scope::{Access, Home};
use super::types::{INT, INTERFACE, Kind, NODE, Type};
use super::{Generator, method};

const FUNCTION_BUDGET: u32 = 100;
const DEEPEST_RECURSION: u32 = 3;

#[derive(Clone)]
pub struct Function {
    name: String,
    /// The types that it can be called on. A static or local function has none.
    receivers: Vec<Type>,
    parameters: Vec<Parameter>,
    result: Type,
    cost: u32,
}

#[derive(Clone)]
struct Parameter {
    name: String,
    ty: Type,
    passing: Passing,
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Value,
    Ref,
    Out,
    In,
    /// An `int` that says how many more times the function calls itself.
    Depth,
}

impl Passing {
    fn keyword(self) -> &'static str {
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
        match (self.dice.u32(..8), some_struct) {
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
            _ => self.define_static(&mut function),
        }
        self.scope.functions.push(function);
    }

    /// It is not put in scope, so nothing calls it before the end of the program.
    pub fn define_reckless_function(&mut self) -> Function {
        let mut function = self.signature();
        self.reckless = true;
        self.define_static(&mut function);
        self.reckless = false;
        function
    }

    pub fn local_function(&mut self) -> String {
        let mut function = self.signature();
        let text = self.implementation(&mut function, "", None);
        self.scope.functions.push(function);
        text
    }

    fn signature(&mut self) -> Function {
        let count = if self.one_in(8) { 9 } else { self.dice.u32(..4) }; // nine do not fit in registers
        let parameter = |_| Parameter {
            name: self.fresh_name("p"),
            ty: self.favourite(),
            passing: match self.dice.u32(..10) {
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
            cost: 1,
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
        self.define_method(function, self.subtypes(INTERFACE));
        function.receivers.push(INTERFACE);
        let (result, name, parameters) =
            (self.name(function.result), &function.name, self.parameter_list(function));
        self.types[INTERFACE].methods += &format!("{result} {name}({});\n", parameters.join(", "));
        let parameters = [vec!["T thing".to_owned()], parameters].concat().join(", ");
        let call = function.forwarded();
        self.statics +=
            &format!("static {result} Via{name}<T>({parameters}) where T : IThing => thing.{call};\n");
    }

    fn parameter_list(&self, function: &Function) -> Vec<String> {
        let write = |it: &Parameter| format!("{}{} {}", it.passing.keyword(), self.name(it.ty), it.name);
        function.parameters.iter().map(write).collect()
    }

    /// Writes one body for a function, and raises the function's cost to cover it.
    fn implementation(&mut self, function: &mut Function, modifiers: &str, owner: Option<Type>) -> String {
        let (body, cost) =
            self.in_function(function.result, FUNCTION_BUDGET, |this| this.body(function, owner));
        function.cost = function.cost.max(cost);
        let (result, parameters) = (self.name(function.result), self.parameter_list(function).join(", "));
        method(&format!("{modifiers}{result} {}({parameters})", function.name), &body)
    }

    fn body(&mut self, function: &Function, owner: Option<Type>) -> String {
        let mut body = self.declare_parameters(function, owner);
        // Short bodies are the ones that get inlined.
        let is_short = !self.reckless && self.one_in(if owner.is_some() { 2 } else { 4 });
        let count = if is_short { self.dice.u32(0..=1) } else { self.dice.u32(2..=4) };
        body += &self.statements(count, if is_short { 0 } else { 2 });

        let inner_call = self.observe(&function.forwarded(), function.result);
        if function.is_recursive() {
            body += &format!("if (depth > 0) {inner_call}");
        } else if owner.is_some_and(|it| it != NODE && self.subtypes(NODE).contains(&it)) && self.one_in(2) {
            body += &self.observe(&format!("base.{}", function.forwarded()), function.result);
        }
        body + &format!("return {};\n", self.expression(function.result, 2))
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

    /// A call of some function with this result, if there is one that the budget allows.
    pub fn call_giving(&mut self, result: Type, depth: u32) -> Option<String> {
        let candidates: Vec<_> =
            self.scope.functions.iter().filter(|it| it.result == result).cloned().collect();
        let function = self.try_pick(&candidates)?;
        self.spend(function.cost)?;
        Some(self.call(&function, depth))
    }

    pub fn call_statement(&mut self) -> Option<String> {
        let function = self.try_pick(&self.scope.functions.clone())?;
        self.spend(function.cost)?;
        Some(self.observed_call(&function))
    }

    pub fn observed_call(&mut self, function: &Function) -> String {
        let call = self.call(function, 1);
        self.observe(&call, function.result)
    }

    fn call(&mut self, function: &Function, depth: u32) -> String {
        let receiver = self.try_pick(&function.receivers).map(|ty| self.expression(ty, depth));
        let argument = |parameter: &Parameter| match parameter.passing {
            Passing::Value | Passing::In => self.expression(parameter.ty, depth.min(1)),
            Passing::Depth => format!("{} & {DEEPEST_RECURSION}", self.expression(INT, 0)),
            passing => passing.keyword().to_owned() + &self.place(parameter.ty, Access::Ref),
        };
        let arguments: Vec<_> = function.parameters.iter().map(argument).collect();
        let name = &function.name;
        match receiver {
            Some(receiver) if function.receivers.contains(&INTERFACE) && self.one_in(3) => {
                format!("Via{name}({})", [vec![receiver], arguments].concat().join(", "))
            }
            Some(receiver) => format!("{receiver}.{name}({})", arguments.join(", ")),
            None => format!("{name}({})", arguments.join(", ")),
        }
    }
}

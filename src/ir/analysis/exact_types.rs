//! Which references can refer to objects of only one type. A virtual call on such a reference has one target.
//!
//! The knowledge starts where an object is made or [narrowed](Op::Narrow). It flows through block parameters, and
//! out of the functions that always return one type. Each variable starts as null and only ever gets vaguer, so
//! repeating until nothing changes also settles loops.

use cranelift_entity::SecondaryMap;

use super::Graph;
use crate::ir::{Callee, Constant, Exit, Function, FunctionId, Kind, Op, Program, TypeId, Var};

/// The one type of object that each function returns, where that is known.
pub type ReturnedTypes = SecondaryMap<FunctionId, Option<TypeId>>;

#[derive(Clone, Copy, Default, PartialEq)]
enum Known {
    #[default]
    Null,
    NullOr(TypeId),
    Anything,
}

impl Known {
    fn or(self, other: Known) -> Known {
        match (self, other) {
            (Known::Null, known) | (known, Known::Null) => known,
            _ if self == other => self,
            _ => Known::Anything,
        }
    }

    fn exact(self) -> Option<TypeId> {
        if let Known::NullOr(ty) = self { Some(ty) } else { None }
    }
}

pub struct ExactTypes(SecondaryMap<Var, Known>);

impl ExactTypes {
    pub fn of(function: &Function, graph: &Graph, program: &Program, returned: &ReturnedTypes) -> ExactTypes {
        let mut types = ExactTypes(SecondaryMap::with_capacity(function.vars.len()));
        function.parameters().iter().for_each(|&parameter| types.0[parameter] = Known::Anything);
        let is_reference = |var: &&Var| function.vars[**var] == Kind::Ref;
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for &id in &graph.order {
                let block = &function.blocks[id];
                for instruction in &block.instructions {
                    for &result in instruction.results.iter().filter(is_reference) {
                        types.0[result] = types.result_of(&instruction.op, program, returned);
                    }
                }
                for edge in block.exit.edges() {
                    let passed = function.blocks[edge.target].parameters.iter().zip(&edge.arguments);
                    for (&parameter, &argument) in passed.filter(|(parameter, _)| is_reference(parameter)) {
                        let widened = types.0[parameter].or(types.0[argument]);
                        is_settled &= widened == types.0[parameter] || !graph.dominates(edge.target, id);
                        types.0[parameter] = widened;
                    }
                }
            }
        }
        types
    }

    /// The type of the object that `var` refers to, unless it is null.
    pub fn get(&self, var: Var) -> Option<TypeId> {
        self.0[var].exact()
    }

    /// The one type among all the references that the function returns.
    pub fn returned_by(&self, function: &Function) -> Option<TypeId> {
        let returned = function.blocks.values().flat_map(|block| match &block.exit {
            Exit::Return(values) => &values[..],
            _ => &[],
        });
        returned.map(|&var| self.0[var]).fold(Known::Null, Known::or).exact()
    }

    fn result_of(&self, op: &Op, program: &Program, returned: &ReturnedTypes) -> Known {
        let result_of_call = |callee| returned[callee].map_or(Known::Anything, Known::NullOr);
        match *op {
            Op::Constant(Constant::Null) => Known::Null,
            Op::Constant(Constant::String(_)) => Known::NullOr(program.string_type),
            Op::New(ty) | Op::NewArray(ty, _) => Known::NullOr(ty),
            Op::Narrow(_, set) if let [only] = program.type_sets[set].members[..] => Known::NullOr(only),
            Op::Copy(value) | Op::Narrow(value, _) => self.0[value],
            Op::Call(Callee::Direct(callee), _) => result_of_call(callee),
            Op::Call(Callee::Virtual(selector), ref arguments) => match self.0[arguments[0]] {
                Known::NullOr(ty) => {
                    program.selectors[selector].target(ty).map_or(Known::Null, result_of_call)
                }
                known => known,
            },
            _ => Known::Anything,
        }
    }
}

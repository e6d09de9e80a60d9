//! Which stores into arrays must be checked.
//!
//! A variable of type `Animal[]` may hold a `Cat[]`, into which no `Dog` may go. But it can only come to hold one
//! where a value changes its static type: in a conversion or a cast, or in a call whose target declares other types
//! than the caller saw. Lowering notes each such *view*. A store into an `Animal[]` is checked only if something is
//! viewed as one, and the program also makes an array of a narrower type. Most programs have no check at all.

use rustc_hash::FxHashSet;

use super::{ArrayCheck, Instance, Tables, World};
use crate::check::model::{MethodRef, Type};
use crate::ir::FunctionId;

#[derive(Default)]
pub(super) struct Covariance {
    /// The element types of the array types that something else is viewed as.
    viewed: FxHashSet<Type>,
    /// The integers and enums whose arrays [may really be of another](super::reinterpreted).
    pub(super) reinterpreted: FxHashSet<Type>,
    /// The checks that code calls, and that have done nothing so far.
    idle: Vec<(ArrayCheck, FunctionId)>,
    needed: FxHashSet<ArrayCheck>,
}

impl Covariance {
    pub(super) fn idle_checks(&self) -> impl Iterator<Item = FunctionId> {
        self.idle.iter().map(|&(_, id)| id)
    }
}

impl Tables {
    pub fn is_needed(&self, check: ArrayCheck) -> bool {
        self.covariance.needed.contains(&check)
    }
}

impl World<'_> {
    /// Notes that a value of type `from` goes on as a `to`. The elements of an array go with it.
    pub fn note_view(&mut self, from: Type, mut to: Type) {
        if from == to {
            return;
        }
        while let Some((element, _)) = self.symbols.element_and_rank(to) {
            self.tables.covariance.viewed.insert(element);
            to = element;
        }
    }

    /// Notes that a call of `declared` reaches code with these types. That may take its receiver as one more
    /// parameter, in front.
    pub fn note_call(&mut self, declared: &MethodRef, parameters: &[Type], result: Type) {
        let arguments = self.symbols.parameter_types(declared);
        for (&argument, &parameter) in arguments.iter().rev().zip(parameters.iter().rev()) {
            self.note_view(argument, parameter);
        }
        self.note_view(result, self.symbols.result_type(declared));
    }

    pub fn note_call_of(&mut self, declared: &MethodRef, target: &MethodRef) {
        self.note_call(declared, &self.symbols.parameter_types(target), self.symbols.result_type(target));
    }

    /// Asks for a check, which is empty until [`Self::fill_in_array_checks`] finds that it is needed.
    pub fn array_check(&mut self, check: ArrayCheck) -> FunctionId {
        let instance = Instance::ArrayCheck(check);
        self.tables.functions.find(&instance).unwrap_or_else(|| {
            let id = self.function(instance);
            self.tables.covariance.idle.push((check, id));
            id
        })
    }

    /// Has the checks made anew that are needed by now, and says whether there was one.
    pub fn fill_in_array_checks(&mut self) -> bool {
        let viewed = &self.tables.covariance.viewed;
        let may_be_narrower = |&element: &Type| viewed.contains(&element) && self.has_narrower_array(element);
        let (needed, idle): (Vec<_>, Vec<_>) =
            self.tables.covariance.idle.iter().partition(|(check, _)| match check {
                ArrayCheck::Store(element) | ArrayCheck::Reference(element) => may_be_narrower(element),
                ArrayCheck::Copy => viewed.iter().any(may_be_narrower),
            });
        self.tables.covariance.idle = idle;
        for &(check, _) in &needed {
            self.tables.covariance.needed.insert(check);
            self.make_again(Instance::ArrayCheck(check));
        }
        !needed.is_empty()
    }

    fn has_narrower_array(&self, element: Type) -> bool {
        let array = self.symbols.array_of(element);
        self.objects_of(array).any(|object| object.ty != array)
    }
}

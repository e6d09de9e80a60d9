//! What to call a reference in a stack map: the source's variable, or else where the value came from.

use super::Definitions;
use crate::ir::{Base, Callee, Function, Op, Program, SlotId, Var};

/// How many copies and block parameters are followed back in search of a name.
const MOST_STEPS: usize = 32;
const NAMELESS: &str = "a temporary";

/// For a function in SSA form.
#[derive(Clone, Copy)]
pub struct ReferenceNames<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub definitions: &'a Definitions<'a>,
}

impl ReferenceNames<'_> {
    /// Such as `head`, `node of Tree.Build`, `the new Node` or `the result of Tree.Build`.
    pub fn of(self, var: Var) -> String {
        let mut names = Vec::new();
        let mut found = vec![var];
        for step in 0..MOST_STEPS {
            let Some(&var) = found.get(step) else { break };
            if let Some(name) = self.variable(var).or_else(|| self.producer(var)) {
                names.push(name);
                continue;
            }
            for source in self.sources(var) {
                if !found.contains(&source) && found.len() <= MOST_STEPS {
                    found.push(source);
                }
            }
        }
        names.sort();
        names.dedup();
        match names.len() {
            1 | 2 if found.len() <= MOST_STEPS => names.join(" or "),
            _ => NAMELESS.to_owned(),
        }
    }

    /// The name of the reference that lies `offset` bytes into a slot.
    pub fn in_slot(self, slot: SlotId, offset: u32) -> String {
        let field = self.function.slots[slot].references().find(|field| field.offset == offset);
        field.map_or(NAMELESS, |field| &self.program.labels[field.label]).to_owned()
    }

    fn variable(self, var: Var) -> Option<String> {
        let name = self.function.names.get(var)?;
        let variable = &self.program.labels[name.label];
        Some(match name.inlined_from {
            Some(callee) => format!("{variable} of {}", self.program.functions[callee].source.name),
            None => variable.clone(),
        })
    }

    /// Describes the instruction that gives a value, unless that only passes one on.
    fn producer(self, var: Var) -> Option<String> {
        let program = self.program;
        let result_of = |callee: &str| format!("the result of {callee}");
        Some(match *self.definitions.op(var)? {
            Op::New(id) | Op::NewReserved(id) | Op::NewArray(id, _) => {
                format!("the new {}", program.types[id].name)
            }
            Op::Load(access) | Op::Atomic(_, access, _) => program.labels[access.label?].clone(),
            Op::Call(Callee::Direct(id), _) => result_of(&program.functions[id].source.name),
            Op::Call(Callee::Virtual(id), _) => result_of(&program.selectors[id].name),
            Op::Call(Callee::Native(id), _) => result_of(&program.natives[id].name),
            Op::Caught => "the exception".to_owned(),
            _ => return None,
        })
    }

    /// The variables whose value `var` may have been given. A `ref` holds the object that it points into.
    fn sources(self, var: Var) -> Vec<Var> {
        match self.definitions.op(var) {
            Some(&(Op::Copy(source) | Op::Narrow(source, _))) => vec![source],
            Some(Op::MakeRef(place)) => match place.base {
                Base::Object(object) | Base::Element { array: object, .. } | Base::Ref { object, .. } => {
                    vec![object]
                }
                _ => Vec::new(),
            },
            _ => self.definitions.incoming(var).into_iter().flatten().map(|(source, _)| source).collect(),
        }
    }
}

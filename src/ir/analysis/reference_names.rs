//! What to call a reference in a stack map: the source's variable, or else where the value came from.

use super::Definitions;
use crate::ir::{Base, CAPTURED, Callee, Function, Label, Op, Program, SlotId, SourceName, Var};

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
    /// Such as `head`, `next or previous`, `node of Tree.Build`, `the new Node` or `the result of Tree.Build`.
    pub fn of(self, var: Var) -> String {
        let mut names = Vec::new();
        let mut found = vec![var];
        for step in 0..MOST_STEPS {
            let Some(&var) = found.get(step) else { break };
            if let Some(name) = self.function.names.get(var) {
                names.extend(self.variables(name));
                continue;
            }
            if let Some(producer) = self.producer(var) {
                names.push(producer);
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
        field.map_or(NAMELESS.to_owned(), |field| self.place(field.label))
    }

    /// To the reader, a variable that a local function captures is a local like any other.
    fn place(self, label: Label) -> String {
        let label = &self.program.labels[label];
        match label.split_once('.') {
            Some((CAPTURED, variable)) => variable.to_owned(),
            _ => label.clone(),
        }
    }

    fn variables(self, name: SourceName) -> impl Iterator<Item = String> {
        [name.label].into_iter().chain(name.copied_to).map(move |label| {
            let variable = &self.program.labels[label];
            match name.inlined_from {
                Some(callee) => format!("{variable} of {}", self.program.functions[callee].source.name),
                None => variable.clone(),
            }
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
            Op::Load(access) | Op::Atomic(_, access, _) => self.place(access.label?),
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

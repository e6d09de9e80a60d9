//! Which variable of the source each reference came from, so that a stack map can name its slots.
//!
//! The passes keep this up to date, but it never affects what they do. In SSA form one value may pass through several
//! of the source's variables. It is named after the first. If that is soon overwritten, as in
//! `previous = next; next = ..`, the value is named after the second too.

use rustc_hash::FxHashMap;

use super::{FunctionId, Instruction, Label, Op, Var};

/// The label of an environment that is on the stack. That of a variable in it is `captured.count`.
pub const CAPTURED: &str = "captured";

#[derive(Clone, Copy, Debug)]
pub struct SourceName {
    pub label: Label,
    /// The method that declares the variable, if that has been inlined.
    pub inlined_from: Option<FunctionId>,
    /// Another variable of that method, which goes on holding the value once this one is overwritten.
    pub copied_to: Option<Label>,
}

#[derive(Clone, Debug, Default)]
pub struct SourceNames(FxHashMap<Var, SourceName>);

impl SourceNames {
    pub fn get(&self, var: Var) -> Option<SourceName> {
        self.0.get(&var).copied()
    }

    pub fn set(&mut self, var: Var, label: Label) {
        self.0.insert(var, SourceName { label, inlined_from: None, copied_to: None });
    }

    /// Notes that `heir` stands for `var` from now on. A name of its own is kept, unless only that is an inlined one.
    pub fn pass_on(&mut self, var: Var, heir: Var) {
        let Some(name) = self.get(var) else { return };
        let kept = self.0.entry(heir).or_insert(name);
        if kept.inlined_from.is_some() && name.inlined_from.is_none() {
            *kept = name;
        }
    }

    /// Keeps the names in a block whose copies are about to be replaced with their originals.
    pub fn pass_on_through(&mut self, block: &[Instruction]) {
        // For a variable of the source: its value, and the variable that has a copy of that.
        let mut copied = FxHashMap::default();
        for instruction in block {
            let Some(&result) = instruction.results.first() else { continue };
            let Some(assigned) = self.get(result) else { continue };
            if let Some((overwritten, holder)) = copied.remove(&(assigned.label, assigned.inlined_from)) {
                self.0.entry(overwritten).and_modify(|name| name.copied_to = Some(holder));
            }
            let Op::Copy(original) = instruction.op else { continue };
            if let Some(source) = self.get(original).filter(|it| it.inlined_from == assigned.inlined_from) {
                copied.insert((source.label, source.inlined_from), (original, assigned.label));
            }
            self.pass_on(result, original);
        }
    }

    /// Adds the names of an inlined callee's variables, where `moved` gives them a new number.
    pub fn add_inlined(
        &mut self,
        callee: FunctionId,
        names: &SourceNames,
        moved: impl Fn(Var) -> Option<Var>,
    ) {
        let inlined = |(&var, name): (&Var, &SourceName)| {
            Some((moved(var)?, SourceName { inlined_from: name.inlined_from.or(Some(callee)), ..*name }))
        };
        self.0.extend(names.0.iter().filter_map(inlined));
    }

    /// Drops the names of the variables that get no new number.
    pub fn renumber(&mut self, number_of: impl Fn(Var) -> Option<Var>) {
        self.0 = self.0.iter().filter_map(|(&var, &name)| Some((number_of(var)?, name))).collect();
    }
}

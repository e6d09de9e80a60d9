//! Which variable of the source each reference came from, so that a stack map can name its slots.
//!
//! The passes keep this up to date, but it never affects what they do. In SSA form one value may pass through several
//! of the source's variables. It is named after the first.

use rustc_hash::FxHashMap;

use super::{FunctionId, Label, Var};

#[derive(Clone, Copy, Debug)]
pub struct SourceName {
    pub label: Label,
    /// The method that declares the variable, if that has been inlined.
    pub inlined_from: Option<FunctionId>,
}

#[derive(Clone, Debug, Default)]
pub struct SourceNames(FxHashMap<Var, SourceName>);

impl SourceNames {
    pub fn get(&self, var: Var) -> Option<SourceName> {
        self.0.get(&var).copied()
    }

    pub fn set(&mut self, var: Var, label: Label) {
        self.0.insert(var, SourceName { label, inlined_from: None });
    }

    /// Notes that `heir` stands for `var` from now on. A name of its own is kept, unless only that is an inlined one.
    pub fn pass_on(&mut self, var: Var, heir: Var) {
        let Some(name) = self.get(var) else { return };
        let kept = self.0.entry(heir).or_insert(name);
        if kept.inlined_from.is_some() && name.inlined_from.is_none() {
            *kept = name;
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

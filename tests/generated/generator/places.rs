//! Places: a variable, followed by any number of fields and elements.

use super::Generator;
use super::scope::{Access, Home};
use super::types::{Field, INT, Kind, NODE, Type};

#[derive(Clone)]
enum Step {
    Field(Field),
    Element(Type),
}

impl Step {
    fn result(&self) -> Type {
        match *self {
            Step::Field(Field { ty, .. }) | Step::Element(ty) => ty,
        }
    }
}

impl Generator {
    /// A place of exactly this type. There always is one, since each type has a static variable.
    pub fn place(&mut self, ty: Type, needed: Access) -> String {
        let mut attempts = (0..3).filter_map(|_| self.random_place(ty));
        attempts.find(|(_, access)| *access >= needed).map_or(format!("g{ty}"), |(text, _)| text)
    }

    fn random_place(&mut self, target: Type) -> Option<(String, Access)> {
        // Locals are preferred: they are what lives in registers and stack maps.
        let allows_static = self.one_in(3);
        let starts = self.scope.variables.iter().filter(|it| allows_static || it.home != Home::Static);
        let starts: Vec<_> = starts.filter(|it| self.leads_to(it.ty, target)).cloned().collect();
        let start = self.try_pick(&starts)?;

        let (mut text, mut ty, mut access) = (start.text, start.ty, start.access);
        while ty != target {
            if matches!(self.kind(ty), Kind::Class { .. }) && self.leads_to(NODE, target) && self.one_in(6) {
                // After a fault that is caught the program goes on, so a null must fault here and not spread.
                let is_bare = self.drops_guard() && (self.reckless || target != NODE);
                text = if is_bare { format!("{text}.Link") } else { format!("({text}.Link ?? {text})") };
                (ty, access) = (NODE, Access::Read);
                continue;
            }
            let mut steps = self.steps(ty);
            steps.retain(|step| self.leads_to(step.result(), target));
            let step = self.pick(&steps);
            access = self.access_after(&step, ty, access);
            text = match &step {
                Step::Field(field) => format!("{text}.{}", field.name),
                Step::Element(_) => format!("{text}[{}]", self.indices(&text, ty)),
            };
            ty = step.result();
        }
        Some((text, access))
    }

    fn steps(&self, from: Type) -> Vec<Step> {
        match self.kind(from) {
            Kind::Array(element) | Kind::List(element) | Kind::Grid(element) => vec![Step::Element(element)],
            _ => self.types[from].fields.iter().cloned().map(Step::Field).collect(),
        }
    }

    fn leads_to(&self, from: Type, target: Type) -> bool {
        from == target
            || (from > target && self.steps(from).iter().any(|it| self.leads_to(it.result(), target)))
    }

    fn access_after(&self, step: &Step, from: Type, before: Access) -> Access {
        match (step, self.kind(from)) {
            // Only a copy of the struct is at hand.
            (_, kind) if kind.is_struct() && before != Access::Ref => Access::Read,
            (Step::Field(field), _) => field.access,
            (_, Kind::List(_)) => Access::Assign,
            _ => Access::Ref,
        }
    }

    pub fn length(&self, sequence: &str, ty: Type) -> String {
        format!("{sequence}.{}", if matches!(self.kind(ty), Kind::List(_)) { "Count" } else { "Length" })
    }

    fn indices(&mut self, sequence: &str, ty: Type) -> String {
        if matches!(self.kind(ty), Kind::Grid(_)) {
            return [0, 1]
                .map(|dimension| self.index(&format!("{sequence}.GetLength({dimension})")))
                .join(", ");
        }
        let index = self.index(&self.length(sequence, ty));
        if self.one_in(6) { format!("^(1 + ({index}))") } else { index }
    }

    /// These are the shapes that the optimiser tries to prove in bounds, and their near misses.
    fn index(&mut self, length: &str) -> String {
        let integers = self.scope.variables.iter().filter(|it| it.ty == INT).map(|it| it.text.clone());
        let any = self.pick(&integers.collect::<Vec<_>>());
        match (self.drops_guard(), self.dice.u32(..6)) {
            (false, 2) => format!("{length} - 1"),
            (false, 3) => format!("({any} & 255) % {length}"),
            (false, 4) => format!("(int)((uint){any} % (uint){length})"),
            // A static initialiser has no budget, and must have no side effect: .NET may run it at any time.
            (false, 5) if self.spend(1).is_some() => format!("Next({length})"),
            (false, _) => "0".to_owned(),
            (true, 0) => format!("{length} - 2"),
            (true, 1 | 2) => format!("{any} % {length}"),
            (true, 3) => format!("{any} & 3"),
            (true, 4) => format!("{any} < {length} ? {any} : 0"),
            (true, _) => format!("{any} >> 29"),
        }
    }
}

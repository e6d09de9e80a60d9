//! Calls and tests whose outcome depends on an object's own type: generic virtual methods, variance and `GetType`.

use super::Generator;
use super::scope::{ALLOCATION_COST, Access};
use super::types::{INTERFACE, Kind, NODE, OBJECT, STRING, Type};

impl Generator {
    /// `Choose<T>` is virtual in the classes, and `Prefer<T>` has a default in the interface. Each says which ran.
    pub fn define_generic_methods(&mut self) {
        self.types[NODE].methods += "public virtual T Choose<T>(T a, T b) { Mix(-1); return a; }\n";
        self.types[INTERFACE].methods += "T Prefer<T>(T a, T b) { Mix(-2); return b; }\n";
        for ty in self.subtypes(INTERFACE) {
            if self.one_in(3) {
                continue;
            }
            let (head, result) = match self.kind(ty) {
                Kind::Class { base: Some(_) } => ("public override T Choose", "base.Choose(b, a)"),
                _ => (self.pick(&["public T Prefer", "T IThing.Prefer"]), "a"),
            };
            self.types[ty].methods += &format!("{head}<T>(T a, T b) {{ Mix({ty}); return {result}; }}\n");
        }
    }

    pub fn generic_virtual_call(&mut self, ty: Type, depth: u32) -> String {
        let (owner, method) = self.pick(&[(NODE, "Choose"), (INTERFACE, "Prefer")]);
        let receiver = self.expression(owner, 0);
        format!("{receiver}.{method}({}, {})", self.expression(ty, depth), self.expression(ty, 0))
    }

    /// Puts a value in a container of its own type, and takes it out as a `ty` if variance allows that.
    pub fn through_variance(&mut self, ty: Type, depth: u32) -> Option<String> {
        self.spend(3 * ALLOCATION_COST)?;
        let actual = self.related(ty);
        let value = self.expression(actual, depth);
        let name = self.name(ty);
        let found = self.fresh_name("v");
        let (container, wanted, read) = self.pick(&[
            ("CellOf", format!("ISource<{name}>"), format!("{found}.Get()")),
            ("FuncOf", format!("Func<{name}>"), format!("{found}()")),
            ("ListOf", format!("IReadOnlyList<{name}>"), format!("{found}[0]")),
            ("ArrayOf", format!("IEnumerable<{name}>"), format!("First({found}, g{ty})")),
        ]);
        Some(format!("({container}({value}) is {wanted} {found} ? {read} : {})", self.expression(ty, 0)))
    }

    /// Contravariance goes the other way round.
    pub fn type_comparison(&mut self, depth: u32) -> Option<String> {
        self.spend(ALLOCATION_COST)?;
        let base = self.pick(&[OBJECT, INTERFACE, NODE]);
        let object = self.expression(base, depth);
        let other = self.related(base);
        Some(match self.dice.u32(..3) {
            0 => format!("({object}.GetType() == typeof({}))", self.name(other)),
            1 => format!("({object}.GetType() == {}.GetType())", self.expression(other, 0)),
            _ => format!("(CellOf({object}) is ISink<{}>)", self.name(other)),
        })
    }

    /// The store faults unless the array's own type takes the object.
    pub fn covariant_store(&mut self) -> Option<String> {
        let holds_nodes = |kind| matches!(kind, Kind::Array(item) if self.subtypes(NODE).contains(&item));
        let arrays = self.types_where(holds_nodes);
        let ty = self.try_pick(&arrays).filter(|_| self.scope.is_caught)?;
        let base = self.pick(&[OBJECT, INTERFACE, NODE]);
        let array = self.place(ty, Access::Read);
        Some(format!("(({}[]){array})[0] = {};\n", self.name(base), self.expression(base, 1)))
    }

    /// Mostly a subtype.
    fn related(&mut self, ty: Type) -> Type {
        let subtype = self.try_pick(&self.subtypes(ty)).filter(|_| !self.one_in(4));
        subtype.unwrap_or_else(|| self.pick(&[ty, ty, STRING, NODE]))
    }
}

//! Where a `T?` is more than a struct: it can be null, and its box is that of a `T`. The checker cannot rewrite
//! these away, because a type parameter may turn out to be a `T?`.
//!
//! Its first scalar says whether it has a value, and the others are that value.

use super::Emitter;
use crate::check::model::Type;
use crate::ir::lower::world::TypeTest;
use crate::ir::{BlockId, Comparison, Var, Vars};

impl Emitter<'_> {
    /// `value == null`, for a value of any type.
    pub fn null_test(&mut self, value: &[Var], ty: Type) -> Var {
        if self.world.symbols.is_nullable(ty) {
            let absent = self.int(0);
            self.compare(Comparison::Equal, value[0], absent)
        } else if self.world.is_value(ty) {
            self.bool(false)
        } else {
            self.is_null(value[0])
        }
    }

    /// Leaves for `otherwise` if this is a `T?` without a value. Gives the `T` and its type, or else what it got.
    pub fn require_value(&mut self, value: Vars, ty: Type, otherwise: BlockId) -> (Vars, Type) {
        let Some(inner) = self.world.symbols.inside_nullable(ty) else { return (value, ty) };
        self.require(value[0], otherwise);
        (value[1..].into(), inner)
    }

    /// The `T?` that has this value.
    pub fn present(&mut self, mut value: Vars) -> Vars {
        value.insert(0, self.int(1));
        value
    }

    pub(super) fn box_nullable(&mut self, value: Vars, from: Type, to: Type) -> Vars {
        let result = self.zero(to);
        let done = self.code.new_block();
        let (value, inner) = self.require_value(value, from, done);
        let boxed = self.upcast(value, inner, to);
        self.assign(&result, &boxed);
        self.enter(done);
        result
    }

    /// `(T?)object`, or if it `may_fail`, `object as T?`.
    pub(super) fn unbox_nullable(&mut self, object: Var, from: Type, to: Type, may_fail: bool) -> Vars {
        let inner = self.world.symbols.without_nullable(to);
        let result = self.zero(to);
        let done = self.code.new_block();
        let value = if may_fail {
            self.require_type(&[object], from, inner, done);
            self.known_to_be(object, inner)
        } else {
            self.leave_if_null(object, done);
            // Unlike a cast to `T`, this one does not take an enum for its number.
            self.cast_by(TypeTest::Is(inner), object, from, inner)
        };
        let value = self.present(value);
        self.assign(&result, &value);
        self.enter(done);
        result
    }
}

//! Boxes, casts and type tests.

use super::{Emitter, Memory, one};
use crate::check::model::{Support, Type};
use crate::ir::lower::world::TypeTest;
use crate::ir::{Base, BlockId, Kind, Op, Var, Vars};

impl Emitter<'_> {
    /// The value inside a box.
    pub fn inside_box(&self, boxed: Var, ty: Type) -> Memory {
        Memory::at(Base::Object(boxed), self.world.symbols.display(ty))
    }

    /// Converts to a supertype. From a value type to a reference type, that allocates a box.
    pub fn upcast(&mut self, value: Vars, from: Type, to: Type) -> Vars {
        if !self.world.is_value(from) || self.world.is_value(to) {
            self.world.note_view(from, to);
            // An interface says much less of the object, so the optimiser is told what is being forgotten.
            let symbols = self.world.symbols;
            let forgets_class =
                symbols.is_interface(to) && symbols.is_reference(from) && !symbols.is_interface(from);
            return if forgets_class { one(self.narrow(value[0], TypeTest::Is(from))) } else { value };
        }
        if self.world.symbols.is_nullable(from) {
            return self.box_nullable(value, from, to);
        }
        let heap_type = self.world.heap_type(from);
        let boxed = self.code.value(Kind::Ref, Op::New(heap_type));
        self.store(&self.inside_box(boxed, from), from, &value);
        one(boxed)
    }

    /// Casts a reference, and faults if it is of another type. Null passes, unless it is to be unboxed.
    pub fn downcast(&mut self, object: Var, from: Type, to: Type) -> Vars {
        let symbols = self.world.symbols;
        if symbols.is_subtype(from, to) {
            return self.upcast(one(object), from, to);
        }
        if symbols.is_nullable(to) {
            return self.unbox_nullable(object, from, to, false);
        }
        let test = match symbols.scalar(to) {
            Some(_) => TypeTest::Unboxes(symbols.underlying(to)),
            None => TypeTest::Is(to),
        };
        self.cast_by(test, object, from, to)
    }

    /// The same, with the test that the object must pass.
    pub(super) fn cast_by(&mut self, test: TypeTest, object: Var, from: Type, to: Type) -> Vars {
        let [passed, failed] = self.new_blocks();
        if self.world.is_value(to) {
            self.code.effect(Op::CheckNull(object));
        } else {
            self.leave_if_null(object, passed);
        }
        self.world.note_test(from, to);
        let matches = self.has_type(object, test);
        self.branch(matches, passed, failed);

        self.enter(failed);
        let name = self.literal(&self.world.dotnet_name(to));
        self.fault(Support::FailCast, &[object, name]);

        self.enter(passed);
        self.known_to_be(object, to)
    }

    /// `object as T`.
    pub fn try_cast(&mut self, object: Var, from: Type, to: Type) -> Vars {
        if self.world.symbols.is_nullable(to) {
            return self.unbox_nullable(object, from, to, true);
        }
        let result = self.zero(to);
        let done = self.code.new_block();
        self.require_type(&[object], from, to, done);
        self.world.note_view(from, to);
        self.assign(&result, &[object]);
        self.enter(done);
        result
    }

    /// Goes on only if the value is a `target` and not null, and leaves for `otherwise` if not.
    pub fn require_type(&mut self, value: &[Var], from: Type, target: Type, otherwise: BlockId) {
        let is_certain = self.world.symbols.is_subtype(from, target);
        if self.world.is_value(from) {
            if !is_certain {
                self.jump(otherwise);
            }
            return;
        }
        self.leave_if_null(value[0], otherwise);
        if !is_certain {
            self.world.note_test(from, target);
            let matches = self.has_type(value[0], TypeTest::Is(target));
            self.require(matches, otherwise);
        }
    }

    /// An object that has passed a test for `ty`, as a value of that type.
    pub fn known_to_be(&mut self, object: Var, ty: Type) -> Vars {
        self.world.note_view(Type::OBJECT, ty);
        if self.world.is_value(ty) { self.load(&self.inside_box(object, ty), ty) } else { one(object) }
    }

    pub fn narrow(&mut self, object: Var, test: TypeTest) -> Var {
        let set = self.world.type_set(test);
        self.code.value(Kind::Ref, Op::Narrow(object, set))
    }

    pub(super) fn has_type(&mut self, object: Var, test: TypeTest) -> Var {
        let set = self.world.type_set(test);
        self.code.value(Kind::I32, Op::IsType(object, set))
    }
}

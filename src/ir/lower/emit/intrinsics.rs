//! The `extern` methods of `Mini.Intrinsic`: what the library needs and C# cannot say.
//! `library/compiler/intrinsic.mini` declares and explains each.

use super::{Emitter, Memory, one};
use crate::check::model::{MethodRef, Type};
use crate::ir::lower::world::Instance;
use crate::ir::{AtomicOp, Comparison, Kind, Op, UnaryOp, Var, Vars};

impl Emitter<'_> {
    pub(super) fn intrinsic(&mut self, method: &MethodRef, arguments: &[Var]) -> Vars {
        let symbols = self.world.symbols;
        let name = &*symbols[method.id].name;
        match *method.type_arguments {
            [ty] => return self.generic_intrinsic(name, ty, arguments),
            [from, to] => return one(self.conversion_intrinsic(name, from, to, arguments)),
            _ => {}
        }
        let (first, result) = (arguments[0], self.world.scalar(symbols.result_type(method)).kind());
        let mut unary = |op| one(self.code.value(result, Op::Unary(op, first)));
        match name {
            "Abs" => unary(UnaryOp::Abs),
            "Sqrt" => unary(UnaryOp::Sqrt),
            "Floor" => unary(UnaryOp::Floor),
            "Ceiling" => unary(UnaryOp::Ceiling),
            "Round" => unary(UnaryOp::Round),
            "Truncate" => unary(UnaryOp::Truncate),
            "Bits" => one(self.code.value(result, Op::Bits(first))),
            "Length" => one(self.length(first)),
            "NewString" => self.new_array(Type::STRING, first),
            "CharAt" => {
                let element = self.element(first, arguments[1], Type::CHAR).unchecked();
                self.load(&element, Type::CHAR)
            }
            "SetChar" => {
                let element = self.element(first, arguments[1], Type::CHAR).unchecked();
                self.store(&element, Type::CHAR, &arguments[2..]);
                Vars::new()
            }
            "KeepAlive" => self.code.values(&[], Op::KeepAlive(first)),
            "DelegateTarget" => self.load(&Memory::delegate_target(first), Type::OBJECT),
            "DelegateMethod" => self.load(&Memory::delegate_method(first), Type::INT),
            _ => panic!("the compiler has no intrinsic {name}"),
        }
    }

    fn generic_intrinsic(&mut self, name: &str, ty: Type, arguments: &[Var]) -> Vars {
        let shape = self.world.shape(ty);
        let variable = || Memory::behind(arguments, "ref");
        one(match name {
            "SizeOf" => self.int(shape.size as i32),
            "HasReferences" => self.bool(shape.has_references()),
            "IsValueType" => self.bool(self.world.is_value(ty)),
            "IsInteger" => self.bool(self.is_integer(ty)),
            "NameOf" => self.literal(&self.world.dotnet_name(ty)),
            "AreEqual" => self.are_equal(ty, arguments),
            "Compare" => self.order(ty, arguments),
            "Less" => self.less(ty, arguments),
            "FieldsEqual" => self.call_instance(Instance::FieldsEqual(ty), &[Kind::I32], arguments)[0],
            "FieldsHash" => self.call_instance(Instance::FieldsHash(ty), &[Kind::I32], arguments)[0],
            "EnumName" => self.call_instance(Instance::EnumName(ty), &[Kind::Ref], arguments)[0],
            "TextOf" => self.formatted_text(ty, arguments),
            "AtomicAdd" => self.atomic(AtomicOp::Add, ty, arguments),
            "AtomicExchange" => self.atomic(AtomicOp::Exchange, ty, arguments),
            "AtomicCompareExchange" => {
                self.atomic(AtomicOp::CompareExchange { expected: arguments[3] }, ty, arguments)
            }
            "VolatileRead" => return self.load(&variable().volatile(), ty),
            "VolatileWrite" => {
                self.store(&variable().volatile(), ty, &arguments[2..]);
                return Vars::new();
            }
            _ => panic!("the compiler has no intrinsic {name}"),
        })
    }

    fn conversion_intrinsic(&mut self, name: &str, from: Type, to: Type, arguments: &[Var]) -> Var {
        let (from, to) = (self.world.symbols.underlying(from), self.world.symbols.underlying(to));
        match name {
            "Widens" => self.bool(from.widens_to(to)),
            "Cast" => self.convert(arguments[0], self.world.scalar(from), self.world.scalar(to)),
            _ => panic!("the compiler has no intrinsic {name}"),
        }
    }

    /// The arguments are a `ref` and an operand.
    fn atomic(&mut self, op: AtomicOp, ty: Type, arguments: &[Var]) -> Var {
        let access = self.accesses(&Memory::behind(arguments, "ref"), ty)[0];
        self.code.value(access.scalar.kind(), Op::Atomic(op, access, arguments[2]))
    }

    /// What .NET's `EqualityComparer<T>.Default` says of two values.
    fn are_equal(&mut self, ty: Type, both: &[Var]) -> Var {
        if self.is_integer(ty) {
            self.compare(Comparison::Equal, both[0], both[1])
        } else if self.world.implements(ty, "System.IEquatable`1", &[ty]) {
            self.support("EquatablesEqual", &[ty], both)
        } else {
            self.equal_as_objects(ty, both)
        }
    }

    /// What `Equals(object)` says of two values. Only an override that the user wrote needs a box.
    pub fn equal_as_objects(&mut self, ty: Type, both: &[Var]) -> Var {
        if self.world.has_default_equals(ty) {
            self.call_instance(Instance::FieldsEqual(ty), &[Kind::I32], both)[0]
        } else if self.world.symbols.scalar(ty).is_some() {
            self.are_equal(ty, both)
        } else {
            self.support("ObjectsEqual", &[ty], both)
        }
    }

    /// What .NET's `Comparer<T>.Default` says of two values. A class may inherit its order from a base.
    fn order(&mut self, ty: Type, both: &[Var]) -> Var {
        let symbols = self.world.symbols;
        let ty = symbols.underlying(ty);
        let is_ordered = |&class: &Type| self.world.implements(ty, "System.IComparable`1", &[class]);
        let boxes = |&class: &Type| class != ty && self.world.is_value(ty);
        match symbols.ancestry(ty).filter(|class| !boxes(class)).find(is_ordered) {
            Some(class) => self.support("CompareComparables", &[class], both),
            None => self.support("CompareObjects", &[ty], both),
        }
    }

    /// Whether [`Self::order`] is negative. For integers, that is one comparison.
    fn less(&mut self, ty: Type, both: &[Var]) -> Var {
        if self.is_integer(ty) {
            let is_signed = self.world.scalar(ty).is_signed();
            return self.compare(
                if is_signed { Comparison::Less } else { Comparison::LessUnsigned },
                both[0],
                both[1],
            );
        }
        let (order, zero) = (self.order(ty, both), self.int(0));
        self.compare(Comparison::Less, order, zero)
    }

    /// Whether `ty` is stored as one integer, as `bool`, `char` and enums are too.
    fn is_integer(&self, ty: Type) -> bool {
        self.world.symbols.scalar(ty).is_some() && !self.world.scalar(ty).kind().is_float()
    }

    /// The text of a value in an interpolation. The arguments are the value and a format, which may be null.
    pub fn formatted_text(&mut self, ty: Type, arguments: &[Var]) -> Var {
        if self.world.implements(ty, "Mini.IFormattable", &[]) {
            self.support("FormatValue", &[ty], arguments)
        } else if self.world.is_exact(ty) {
            self.support("TextOf", &[ty], &arguments[..arguments.len() - 1])
        } else {
            self.support("FormatObject", &[ty], arguments)
        }
    }
}

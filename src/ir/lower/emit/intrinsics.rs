//! The `extern` methods of `Mini.Intrinsic`: what the library needs and C# cannot say.
//! `library/compiler/intrinsic.mini` declares and explains each.

use super::{Emitter, Memory, one};
use crate::check::model::{DefinitionKind, Intrinsic, KnownType, MethodRef, Support, Type};
use crate::ir::lower::world::{ArrayCheck, Instance, Message, TypeTest};
use crate::ir::{AtomicOp, Callee, Comparison, Kind, Op, UnaryOp, Var, Vars};
use crate::syntax::Like;

impl Emitter<'_> {
    /// `method` is the overload that was called, with its type arguments.
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, method: &MethodRef, arguments: &[Var]) -> Vars {
        use Intrinsic::*;
        let symbols = self.world.symbols;
        // The `T` of a generic one.
        let ty = || method.type_arguments[0];
        let variable = || Memory::behind(arguments, "ref").volatile();
        one(match intrinsic {
            Length => self.length(arguments[0]),
            CharAt => {
                let element = self.element(arguments[0], arguments[1], Type::CHAR).unchecked();
                return self.load(&element, Type::CHAR);
            }
            NewString => return self.new_array(Type::STRING, arguments[0]),
            SetChar => {
                let element = self.element(arguments[0], arguments[1], Type::CHAR).unchecked();
                self.store(&element, Type::CHAR, &arguments[2..]);
                return Vars::new();
            }

            IsLikeUnity => self.bool(self.world.sources.like == Like::Unity),
            HasReferences => {
                let shape = self.world.shape(ty());
                self.bool(shape.has_references())
            }
            IsValueType => self.bool(self.world.is_value(ty())),
            IsInteger => self.bool(self.is_integer(ty())),
            IsEnum => self.bool(symbols.is_enum(ty())),
            IsFlags => self.bool(symbols.definition_of(ty()).is_some_and(|id| symbols[id].is_flags)),
            IsAppendable => self.bool(self.world.implements(ty(), KnownType::Appendable, &[])),
            SizeOf => {
                let shape = self.world.shape(ty());
                self.int(shape.size as i32)
            }
            NameOf => self.literal(&self.world.dotnet_name(ty())),
            Widens => {
                let to = symbols.underlying(method.type_arguments[1]);
                self.bool(symbols.underlying(ty()).widens_to(to))
            }
            Cast => {
                let from = self.world.scalar(symbols.underlying(ty()));
                let to = self.world.scalar(symbols.underlying(method.type_arguments[1]));
                self.convert(arguments[0], from, to)
            }
            New => return self.new_by_default(ty()),

            AreEqual => self.are_equal(ty(), arguments),
            Compare => self.order(ty(), arguments),
            Less => self.less(ty(), arguments),
            HasOrder => self.bool(self.ordered_as(symbols.without_nullable(ty())).is_some()),
            FitsInteger => {
                let is_plain = self.world.is_struct(ty()) && !self.is_equatable(ty());
                let fits = is_plain && matches!(self.world.shape(ty()).size, 1 | 2 | 4 | 8);
                let fits = fits && self.world.equals_by_bits(ty());
                self.bool(fits)
            }
            TextOf => self.formatted_text(ty(), arguments),
            Append => {
                let [builder, value @ .., format] = arguments else {
                    unreachable!("it has three parameters")
                };
                self.append(*builder, ty(), value, *format);
                return Vars::new();
            }
            FieldsEqual => self.call_instance(Instance::FieldsEqual(ty()), &[Kind::I32], arguments)[0],
            FieldsHash => self.call_instance(Instance::FieldsHash(ty()), &[Kind::I32], arguments)[0],
            EnumName => self.call_instance(Instance::EnumName(ty()), &[Kind::Ref], arguments)[0],
            EnumNameAt | EnumValueAt => {
                let results = [Kind::Ref, self.world.scalar(ty()).kind()];
                let member = self.call_instance(Instance::EnumMember(ty()), &results, arguments);
                member[usize::from(intrinsic == EnumValueAt)]
            }
            DelegateTarget => return self.load(&Memory::delegate_target(arguments[0]), Type::OBJECT),
            DelegateIdentity => return self.load(&Memory::delegate_identity(arguments[0]), Type::LONG),

            FullNameOf => self.literal(&self.world.full_name(ty())),
            SimpleNameOf => self.literal(&self.world.simple_name(ty())),
            NamespaceOf => self.literal(&self.world.namespace_of(ty())),
            CategoryOf => self.int(self.category(ty())),
            RunInitializer => {
                let class = self.world.class(ty()).expect("a class that is checked has an initialiser");
                return self.code.values(&[], Op::Call(Callee::Direct(class.initializer), Vars::new()));
            }
            NewObject => return self.new_object_of(ty()),

            IsExactly => self.has_type(arguments[0], TypeTest::Exactly(ty())),
            Accepts => self.ask_array(ty(), Support::Accepts, arguments),
            Covers => self.ask_array(Type::OBJECT, Support::Covers, arguments),
            GetReference => {
                let element = self.element(arguments[0], arguments[1], Type::OBJECT).unchecked();
                return self.load(&element, Type::OBJECT);
            }
            SetReference => {
                let element = self.element(arguments[0], arguments[1], Type::OBJECT).unchecked();
                self.store(&element, Type::OBJECT, &arguments[2..]);
                return Vars::new();
            }
            CopyIfCovariant => {
                let copy = Callee::Direct(self.world.array_check(ArrayCheck::Copy));
                return self.call_as(method, copy, arguments);
            }

            Abs => self.instruction(method, Op::Unary(UnaryOp::Abs, arguments[0])),
            Sqrt => self.instruction(method, Op::Unary(UnaryOp::Sqrt, arguments[0])),
            Floor => self.instruction(method, Op::Unary(UnaryOp::Floor, arguments[0])),
            Ceiling => self.instruction(method, Op::Unary(UnaryOp::Ceiling, arguments[0])),
            Round => self.instruction(method, Op::Unary(UnaryOp::Round, arguments[0])),
            Truncate => self.instruction(method, Op::Unary(UnaryOp::Truncate, arguments[0])),
            Bits => self.instruction(method, Op::Bits(arguments[0])),

            AtomicAdd => self.atomic(AtomicOp::Add, ty(), arguments),
            AtomicExchange => self.atomic(AtomicOp::Exchange, ty(), arguments),
            AtomicCompareExchange => {
                self.atomic(AtomicOp::CompareExchange { expected: arguments[3] }, ty(), arguments)
            }
            VolatileRead => return self.load(&variable(), ty()),
            VolatileWrite => {
                self.store(&variable(), ty(), &arguments[2..]);
                return Vars::new();
            }
            Load => {
                let memory = self.native_element(arguments[0], arguments[1], arguments[2], ty());
                return self.load(&memory, ty());
            }
            Store => {
                let memory = self.native_element(arguments[0], arguments[1], arguments[2], ty());
                self.store(&memory, ty(), &arguments[3..]);
                return Vars::new();
            }
            KeepAlive => return self.code.values(&[], Op::KeepAlive(arguments[0])),

            CanCatch => self.bool(self.world.tables.exceptions.can_catch),
            Throw => {
                self.throw_new(ty(), arguments[0]);
                return Vars::new();
            }
            Blank => {
                let heap_type = self.world.heap_type(ty());
                self.code.value(Kind::Ref, Op::New(heap_type))
            }
            RunFilter => self.call_instance(Instance::RunFilter, &[Kind::I32], arguments)[0],
            Unwind => {
                self.unwind(arguments[0], arguments[1]);
                return Vars::new();
            }
        })
    }

    fn new_object_of(&mut self, ty: Type) -> Vars {
        let symbols = self.world.symbols;
        let class =
            symbols.definition_of(ty).map(|id| &symbols[id]).filter(|it| it.kind == DefinitionKind::Class);
        if ty == Type::STRING || class.is_none_or(|class| class.is_abstract || class.is_static) {
            return self.zero(ty);
        }
        match symbols.default_constructor(ty) {
            Some(_) => self.new_by_default(ty),
            None => one(self.new_instance(ty)),
        }
    }

    /// The number of a `Mini.TypeCategory`.
    fn category(&self, ty: Type) -> i32 {
        let symbols = self.world.symbols;
        match ty {
            _ if symbols.is_interface(ty) => 0,
            _ if symbols.element_and_rank(ty).is_some() => 1,
            _ if ty.primitive().is_some() => 3,
            _ if symbols.is_enum(ty) => 4,
            _ if symbols.is_value(ty) => 5,
            _ => 2,
        }
    }

    /// Calls the instance of a support method that fits the real element type of an `element[]`.
    fn ask_array(&mut self, element: Type, question: Support, arguments: &[Var]) -> Var {
        let selector = self.world.selector(self.world.symbols.array_of(element), Message::Question(question));
        self.code.value(Kind::I32, Op::Call(Callee::Virtual(selector), arguments.into()))
    }

    /// `new T()`, or `default(T)` for a type that has no such constructor.
    fn new_by_default(&mut self, ty: Type) -> Vars {
        match self.world.symbols.default_constructor(ty) {
            None => self.zero(ty),
            Some(constructor) if self.world.constructs_struct(&constructor) => self.call(&constructor, &[]),
            Some(constructor) => {
                let object = self.new_instance(ty);
                self.call(&constructor, &[object]);
                one(object)
            }
        }
    }

    /// One operation, which gives the number that `method` returns.
    fn instruction(&mut self, method: &MethodRef, op: Op) -> Var {
        let result = self.world.scalar(self.world.symbols.result_type(method));
        self.code.value(result.kind(), op)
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
        } else if let Some(inner) = self.world.symbols.inside_nullable(ty) {
            self.support(Support::NullablesEqual, &[inner], both)
        } else if self.is_equatable(ty) {
            self.support(Support::EquatablesEqual, &[ty], both)
        } else {
            self.support(Support::ObjectsEqual, &[ty], both)
        }
    }

    fn is_equatable(&self, ty: Type) -> bool {
        self.world.implements(ty, KnownType::Equatable, &[ty])
    }

    /// What .NET's `Comparer<T>.Default` says of two values.
    fn order(&mut self, ty: Type, both: &[Var]) -> Var {
        if let Some(inner) = self.world.symbols.inside_nullable(ty) {
            return self.support(Support::CompareNullables, &[inner], both);
        }
        match self.ordered_as(ty) {
            Some(class) => self.support(Support::CompareComparables, &[class], both),
            None => self.support(Support::CompareObjects, &[ty], both),
        }
    }

    /// The `T` of the `IComparable<T>` that orders values of `ty`. A class may inherit its order from a base.
    fn ordered_as(&self, ty: Type) -> Option<Type> {
        let symbols = self.world.symbols;
        let ty = symbols.underlying(ty);
        let is_ordered = |&class: &Type| self.world.implements(ty, KnownType::Comparable, &[class]);
        let boxes = |&class: &Type| class != ty && self.world.is_value(ty);
        symbols.ancestry(ty).filter(|class| !boxes(class)).find(is_ordered)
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
}

//! Reading, writing and taking the address of variables, wherever they live.

use super::{Emitter, one};
use crate::check::model::{FieldRef, Type};
use crate::ir::lower::world::{ArrayCheck, DELEGATE_IDENTITY_OFFSET, REF_KINDS};
use crate::ir::{Access, Base, BinaryOp, Callee, Comparison, Constant, Kind, Op, Place, Scalar, Var, Vars};

/// Where a variable of the program is.
#[derive(Clone)]
pub enum Location {
    Variables(Vars),
    Memory(Memory),
}

#[derive(Clone)]
pub struct Memory {
    place: Place,
    /// For listings, such as `Node.Next`.
    name: String,
    is_volatile: bool,
    /// Whether the null or bounds check is still to come. C# delays it: `a[i] = F()` calls `F` first.
    needs_check: bool,
    /// The class of a static field, whose check is delayed likewise.
    class: Option<Type>,
    /// Whether this is an element of an array that may really be of a narrower type.
    is_covariant: bool,
}

impl Memory {
    /// Memory that is known to exist.
    pub fn at(place: impl Into<Place>, name: impl Into<String>) -> Memory {
        Memory {
            place: place.into(),
            name: name.into(),
            is_volatile: false,
            needs_check: false,
            class: None,
            is_covariant: false,
        }
    }

    /// What a `ref` names.
    pub fn behind(reference: &[Var], name: impl Into<String>) -> Memory {
        Memory::at(Base::Ref { object: reference[0], offset: reference[1] }, name)
    }

    pub fn delegate_target(delegate: Var) -> Memory {
        Memory::at(Base::Object(delegate), "Delegate.Target")
    }

    pub fn delegate_identity(delegate: Var) -> Memory {
        Memory::at(
            Place { base: Base::Object(delegate), offset: DELEGATE_IDENTITY_OFFSET },
            "Delegate.Method",
        )
    }

    pub fn volatile(self) -> Memory {
        Memory { is_volatile: true, ..self }
    }

    /// The same memory, in an object that may be null or at an index that may be out of range.
    pub fn unchecked(self) -> Memory {
        Memory { needs_check: true, ..self }
    }
}

impl Emitter<'_> {
    pub fn static_field(&mut self, field: FieldRef) -> Memory {
        let name = self.field_name(field);
        let memory = Memory::at(self.world.static_field(field, &name), name);
        Memory { is_volatile: self.world.symbols[field.id].is_volatile, class: Some(field.owner), ..memory }
    }

    /// Initialises a class, if it has an initialiser that has not run.
    pub fn check_class(&mut self, ty: Type) {
        if let Some(class) = self.world.class(ty) {
            self.code.effect(Op::Call(Callee::Direct(class.check), Vars::new()));
        }
    }

    pub fn object_field(&mut self, object: Var, field: FieldRef) -> Memory {
        let place = Place { base: Base::Object(object), offset: self.world.member(field).offset };
        let memory = Memory::at(place, self.field_name(field));
        Memory { is_volatile: self.world.symbols[field.id].is_volatile, ..memory }
    }

    pub fn struct_field(&mut self, whole: &Location, field: FieldRef) -> Location {
        let member = self.world.member(field);
        let symbol = &self.world.symbols[field.id];
        match whole {
            Location::Variables(vars) => Location::Variables(vars[member.pieces].into()),
            Location::Memory(whole) => {
                self.check(whole);
                let name = format!("{}.{}", whole.name, symbol.name);
                let memory = Memory::at(whole.place.plus(member.offset), name);
                Location::Memory(Memory { is_volatile: symbol.is_volatile, ..memory })
            }
        }
    }

    fn field_name(&self, field: FieldRef) -> String {
        format!("{}.{}", self.world.symbols.display(field.owner), self.world.symbols[field.id].name)
    }

    /// An element of an array, or a `char` of a string.
    pub fn element(&mut self, array: Var, index: Var, element: Type) -> Memory {
        let stride = self.world.shape(element).size;
        Memory::at(Base::Element { array, index, stride }, self.world.symbols.display(element) + "[]")
    }

    /// An element of an array of which nothing is known but its static type.
    pub fn unknown_element(&mut self, array: Var, index: Var, element: Type) -> Memory {
        Memory {
            is_covariant: !self.world.is_exact(element),
            ..self.element(array, index, element).unchecked()
        }
    }

    /// An element of a `NativeArray`.
    pub fn native_element(&mut self, address: Var, length: Var, index: Var, element: Type) -> Memory {
        let stride = self.world.shape(element).size;
        let name = self.world.symbols.display(element) + "[]";
        Memory::at(Base::Native { address, length, index, stride }, name).unchecked()
    }

    /// Makes an `int` of an index or a length. One that does not fit becomes negative, and so faults.
    pub fn narrow_index(&mut self, index: Var, ty: Type) -> Var {
        let scalar = self.world.scalar(ty);
        if scalar.kind() == Kind::I32 {
            return index;
        }
        let greatest = self.code.constant(Constant::I64(i32::MAX.into()));
        let too_large = self.compare(Comparison::LessUnsigned, greatest, index);
        let sign_position = self.int(31);
        let sign = self.binary(Kind::I32, BinaryOp::ShiftLeft, too_large, sign_position);
        let low_half = self.convert(index, scalar, Scalar::I32);
        self.binary(Kind::I32, BinaryOp::Or, low_half, sign)
    }

    pub fn length(&mut self, array: Var) -> Var {
        self.code.effect(Op::CheckNull(array));
        self.code.value(Kind::I32, Op::Length(array))
    }

    /// New stack memory for a value.
    pub fn new_slot(&mut self, ty: Type, name: &str) -> Memory {
        let layout = self.world.value_layout(ty, name);
        Memory::at(Base::Slot(self.code.new_slot(layout)), name)
    }

    /// Says, for listings, which variable of the source the references among a value's scalars belong to.
    pub fn name_references(&mut self, value: &[Var], ty: Type, name: &str) {
        for (&var, piece) in value.iter().zip(&self.world.shape(ty).pieces) {
            if piece.scalar == Scalar::Ref {
                let label = self.world.label(format!("{name}{}", piece.path));
                self.code.name(var, label);
            }
        }
    }

    /// Makes a location's null or bounds check now, instead of when it is used.
    pub fn checked(&mut self, location: Location) -> Location {
        let Location::Memory(memory) = location else { return location };
        self.check(&memory);
        Location::Memory(Memory { needs_check: false, class: None, ..memory })
    }

    fn check(&mut self, memory: &Memory) {
        if let Some(class) = memory.class {
            self.check_class(class);
        }
        match memory.place.base {
            _ if !memory.needs_check => {}
            Base::Object(object) => self.code.effect(Op::CheckNull(object)),
            Base::Element { array, index, .. } => {
                let length = self.length(array);
                self.code.effect(Op::CheckBounds { index, length });
            }
            Base::Native { length, index, .. } => self.code.effect(Op::CheckBounds { index, length }),
            Base::Statics | Base::ThreadStatics | Base::Slot(_) | Base::Ref { .. } => {}
        }
    }

    /// Checks the memory, and gives one access for each scalar of the value that it holds.
    pub fn accesses(&mut self, memory: &Memory, ty: Type) -> Vec<Access> {
        self.check(memory);
        let shape = self.world.shape(ty);
        let accesses = shape.pieces.iter().map(|piece| Access {
            place: memory.place.plus(piece.offset),
            scalar: piece.scalar,
            volatile: memory.is_volatile,
            label: Some(self.world.label(format!("{}{}", memory.name, piece.path))),
        });
        accesses.collect()
    }

    pub fn load(&mut self, memory: &Memory, ty: Type) -> Vars {
        let accesses = self.accesses(memory, ty).into_iter();
        accesses.map(|access| self.code.value(access.scalar.kind(), Op::Load(access))).collect()
    }

    pub fn store(&mut self, memory: &Memory, ty: Type, value: &[Var]) {
        let accesses = self.accesses(memory, ty);
        self.check_array(memory, ArrayCheck::Store(ty), value);
        for (access, &scalar) in accesses.into_iter().zip(value) {
            self.code.effect(Op::Store(access, scalar));
        }
    }

    /// The check takes the array, and then `operands`.
    fn check_array(&mut self, memory: &Memory, check: ArrayCheck, operands: &[Var]) {
        if memory.is_covariant
            && let Base::Element { array, .. } = memory.place.base
        {
            let check = Callee::Direct(self.world.array_check(check));
            self.code.effect(Op::Call(check, [&[array], operands].concat().into()));
        }
    }

    /// Copies the value out, so that later writes to the location leave it alone.
    pub fn read(&mut self, location: &Location, ty: Type) -> Vars {
        match location {
            Location::Variables(vars) => {
                let copy = self.new_vars(ty);
                self.assign(&copy, vars);
                copy
            }
            Location::Memory(memory) => self.load(memory, ty),
        }
    }

    pub fn write(&mut self, location: &Location, ty: Type, value: &[Var]) {
        match location {
            Location::Variables(vars) => self.assign(vars, value),
            Location::Memory(memory) => self.store(memory, ty, value),
        }
    }

    /// Forms a `ref`. Variables have no address, so it is then a `ref` to a copy of them.
    pub fn reference(&mut self, location: &Location, ty: Type) -> Vars {
        let place = match location {
            Location::Variables(vars) => {
                let copy = self.new_slot(ty, "copy");
                self.store(&copy, ty, vars);
                copy.place
            }
            Location::Memory(memory) => {
                self.check(memory);
                memory.place
            }
        };
        self.make_ref(place)
    }

    /// Forms a `ref` through which any `ty` may be written.
    pub fn writable_reference(&mut self, location: &Location, ty: Type) -> Vars {
        let reference = self.reference(location, ty);
        if let Location::Memory(memory) = location {
            self.check_array(memory, ArrayCheck::Reference(ty), &[]);
        }
        reference
    }

    pub fn make_ref(&mut self, place: Place) -> Vars {
        match place {
            Place { base: Base::Ref { object, offset }, offset: 0 } => Vars::from_slice(&[object, offset]),
            _ => self.code.values(&REF_KINDS, Op::MakeRef(place)),
        }
    }

    /// Allocates a zeroed array, or a string.
    pub fn new_array(&mut self, ty: Type, length: Var) -> Vars {
        let heap_type = self.world.heap_type(ty);
        one(self.code.value(Kind::Ref, Op::NewArray(heap_type, length)))
    }
}

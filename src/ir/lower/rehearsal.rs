//! Finds the static initialisers that can run before `Main` without anyone being able to tell.
//!
//! Each is *rehearsed*: its IR is interpreted here, for a limited number of steps. It passes if it gets to its end
//! without a fault, having touched only its own statics, the objects that it made, and the `readonly` statics of
//! classes that have passed. It will then do just the same whenever it runs. Only the verdict is kept.

use std::mem::take;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::world::{Class, World};
use crate::check::model::Type;
use crate::ir::passes::fold;
use crate::ir::{
    Access, Base, Callee, Comparison, Constant, Exit, Function, FunctionId, Instruction, Op, Place, Scalar,
    SlotId, TypeId, Var,
};

/// These bound the time of a rehearsal, and what a class costs a run that never uses it.
const MOST_STEPS: usize = 50_000;
const MOST_BYTES: u64 = 1 << 20;
const DEEPEST_CALL: usize = 64;

#[derive(Default)]
pub struct Rehearsals {
    /// A class that is still being rehearsed counts as failed, so all the classes of a cycle fail.
    verdicts: FxHashMap<Type, bool>,
    /// Each comes after the classes that it uses.
    passed: Vec<Class>,
    objects: Vec<Object>,
    /// What the classes that have passed left in their statics.
    statics: FxHashMap<Cell, Value>,
}

struct Object {
    ty: TypeId,
    length: i32,
    maker: Type,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Constant(Constant),
    /// An index into [`Rehearsals::objects`].
    Object(usize),
    /// The offset of a `ref`, which here stands for the whole of it.
    Address(Cell),
    /// A number that was not worked out. The rehearsal fails if anything depends on it.
    Unknown,
}

/// Where one scalar is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    area: Area,
    offset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Area {
    Statics,
    Object(usize),
    Slot { frame: usize, slot: SlotId },
}

impl Rehearsals {
    pub fn passes(&mut self, world: &World, class: Class) -> bool {
        self.rehearse(world, class, 0)
    }

    /// The classes that have passed since this was last asked, in an order in which they can be initialised.
    pub fn take_passed(&mut self) -> Vec<Class> {
        take(&mut self.passed)
    }

    fn rehearse(&mut self, world: &World, class: Class, depth: usize) -> bool {
        if let Some(&verdict) = self.verdicts.get(&class.ty) {
            return verdict;
        }
        self.verdicts.insert(class.ty, false);
        let memory = FxHashMap::default();
        let mut run = Run { world, all: self, class: class.ty, memory, steps: 0, bytes: 0, depth };
        if run.call(class.initializer, Vec::new()).is_none() {
            return false;
        }
        let memory = run.memory;
        self.statics.extend(memory.into_iter().filter(|(cell, _)| cell.area == Area::Statics));
        self.verdicts.insert(class.ty, true);
        self.passed.push(class);
        true
    }
}

/// One rehearsal. Each method gives `None` if it has failed.
struct Run<'a> {
    world: &'a World<'a>,
    all: &'a mut Rehearsals,
    class: Type,
    /// What is absent is zero.
    memory: FxHashMap<Cell, Value>,
    steps: usize,
    bytes: u64,
    depth: usize,
}

struct Frame<'a> {
    function: &'a Function,
    /// The step at which it began, which tells it from all others.
    number: usize,
    values: PrimaryMap<Var, Value>,
}

impl Frame<'_> {
    fn constant(&self, var: Var) -> Option<Constant> {
        if let Value::Constant(constant) = self.values[var] { Some(constant) } else { None }
    }

    fn integer(&self, var: Var) -> Option<i64> {
        self.constant(var)?.as_integer()
    }

    fn object(&self, var: Var) -> Option<usize> {
        if let Value::Object(index) = self.values[var] { Some(index) } else { None }
    }

    fn values_of(&self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|&var| self.values[var]).collect()
    }

    fn assign(&mut self, vars: &[Var], values: Vec<Value>) {
        vars.iter().zip(values).for_each(|(&var, value)| self.values[var] = value);
    }

    fn cell(&self, place: Place) -> Option<Cell> {
        let (area, start) = match place.base {
            Base::Object(object) => (Area::Object(self.object(object)?), 0),
            Base::Element { array, index, stride } => {
                (Area::Object(self.object(array)?), self.integer(index)? as u32 * stride)
            }
            Base::Statics => (Area::Statics, 0),
            Base::Slot(slot) => (Area::Slot { frame: self.number, slot }, 0),
            Base::Ref { offset, .. } if let Value::Address(cell) = self.values[offset] => {
                (cell.area, cell.offset)
            }
            Base::Ref { .. } | Base::Native { .. } | Base::ThreadStatics => return None,
        };
        Some(Cell { area, offset: start + place.offset })
    }

    /// The result of an operation that cannot fault and touches no memory, if it can be worked out.
    fn compute(&self, op: &Op) -> Option<Constant> {
        match *op {
            Op::Unary(op, value) => fold::unary(op, self.constant(value)?),
            Op::Binary(op, left, right) => fold::binary(op, self.constant(left)?, self.constant(right)?),
            Op::Convert { from, to, value } => fold::convert(from, to, self.constant(value)?),
            Op::Compare(how, left, right) if self.object(left).or(self.object(right)).is_some() => {
                let is_same = self.values[left] == self.values[right];
                Some(truth(is_same == (how == Comparison::Equal)))
            }
            Op::Compare(how, left, right) => {
                fold::compare(how, self.constant(left)?, self.constant(right)?).map(truth)
            }
            _ => None,
        }
    }
}

fn truth(holds: bool) -> Constant {
    Constant::I32(holds.into())
}

impl Run<'_> {
    fn call(&mut self, id: FunctionId, arguments: Vec<Value>) -> Option<Vec<Value>> {
        if self.depth >= DEEPEST_CALL {
            return None;
        }
        if let Some(used) = self.world.tables.class_checked_by(id) {
            let is_ready = used.ty == self.class || self.all.rehearse(self.world, used, self.depth + 1);
            return is_ready.then(Vec::new);
        }
        let function = self.world.tables.code(id)?;
        let values = function.vars.values().map(|&kind| Value::Constant(Constant::zero(kind))).collect();
        let mut frame = Frame { function, number: self.steps, values };
        frame.assign(function.parameters(), arguments);
        self.depth += 1;
        let results = self.run_blocks(frame);
        self.depth -= 1;
        results
    }

    /// The function is fresh from lowering, so no edge has arguments.
    fn run_blocks(&mut self, mut frame: Frame) -> Option<Vec<Value>> {
        let mut id = Function::ENTRY;
        loop {
            let block = &frame.function.blocks[id];
            self.steps += block.instructions.len() + 1;
            if self.steps > MOST_STEPS {
                return None;
            }
            for instruction in &block.instructions {
                let results = self.execute(instruction, &frame)?;
                frame.assign(&instruction.results, results);
            }
            let edge = match &block.exit {
                Exit::Jump(edge) | Exit::Try(_, [edge, _]) => edge,
                Exit::Branch(condition, edges) => &edges[usize::from(frame.integer(*condition)? == 0)],
                Exit::Switch { value, cases, default } => {
                    let value = frame.integer(*value)?;
                    cases.iter().find(|(case, _)| *case == value).map_or(default, |(_, edge)| edge)
                }
                Exit::Return(values) => return Some(frame.values_of(values)),
                _ => return None,
            };
            id = edge.target;
        }
    }

    fn execute(&mut self, instruction: &Instruction, frame: &Frame) -> Option<Vec<Value>> {
        let result = match instruction.op {
            Op::Constant(constant) => Value::Constant(constant),
            Op::Copy(value) | Op::Narrow(value, _) => frame.values[value],
            Op::Unary(..) | Op::Binary(..) | Op::Compare(..) | Op::Convert { .. } | Op::Bits(_) => {
                match frame.compute(&instruction.op) {
                    Some(constant) => Value::Constant(constant),
                    None if instruction.has_effect(&frame.function.vars) => return None,
                    None => Value::Unknown,
                }
            }
            Op::Load(access) => self.load(frame.cell(access.place)?, access.scalar)?,
            Op::Store(access, value) => {
                return self.store(access, frame.values[value], frame).map(|()| vec![]);
            }
            Op::MakeRef(place) => return Some(vec![Value::Unknown, Value::Address(frame.cell(place)?)]),
            Op::Length(array) => Value::Constant(Constant::I32(self.length(frame.values[array])?)),
            Op::CheckNull(object) => return self.type_of(frame.values[object]).map(|_| vec![]),
            Op::CheckBounds { index, length } => {
                return (0..frame.integer(length)?).contains(&frame.integer(index)?).then(Vec::new);
            }
            Op::IsType(object, set) => {
                Value::Constant(truth(self.world.is_member(self.type_of(frame.values[object])?, set)))
            }
            Op::New(ty) => self.allocate(ty, 1)?,
            Op::NewArray(ty, length) => self.allocate(ty, frame.integer(length)?)?,
            Op::Call(callee, ref arguments) => return self.dispatch(callee, frame.values_of(arguments)),
            _ => return None,
        };
        Some(vec![result])
    }

    fn dispatch(&mut self, callee: Callee, arguments: Vec<Value>) -> Option<Vec<Value>> {
        let tables = &*self.world.tables;
        match callee {
            Callee::Direct(id) => self.call(id, arguments),
            Callee::Virtual(selector) => {
                let receiver = self.type_of(arguments[0])?;
                let &(_, target) = tables.selector(selector).targets.iter().find(|it| it.0 == receiver)?;
                self.call(target, arguments)
            }
            Callee::Native(native) => tables.is_mathematical(native).then(|| vec![Value::Unknown]),
        }
    }

    fn allocate(&mut self, ty: TypeId, length: i64) -> Option<Value> {
        let symbols = self.world.symbols;
        let is_library = symbols[symbols.definition_of(self.class)?].is_library;
        self.bytes += u64::try_from(length).ok()? * u64::from(self.world.tables.layout_of(ty).size);
        if self.bytes > MOST_BYTES || (self.world.tables.statics.watches_heap && !is_library) {
            return None;
        }
        self.all.objects.push(Object { ty, length: length as i32, maker: self.class });
        Some(Value::Object(self.all.objects.len() - 1))
    }

    fn type_of(&self, value: Value) -> Option<TypeId> {
        match value {
            Value::Object(index) => Some(self.all.objects[index].ty),
            Value::Constant(Constant::String(_)) => self.world.tables.allocated(Type::STRING),
            _ => None,
        }
    }

    fn length(&self, value: Value) -> Option<i32> {
        match value {
            Value::Object(index) => Some(self.all.objects[index].length),
            Value::Constant(Constant::String(id)) => Some(self.world.tables.text(id).len() as i32),
            _ => None,
        }
    }

    /// Whether no other code can have used a cell before this initialiser. The cache of a delegate counts as such,
    /// since any delegate in it is as good as a new one.
    fn is_private(&self, cell: Cell) -> bool {
        match cell.area {
            Area::Statics => self.world.tables.static_at(cell.offset).is_none_or(|it| it.owner == self.class),
            Area::Object(index) => self.all.objects[index].maker == self.class,
            Area::Slot { .. } => true,
        }
    }

    fn load(&self, cell: Cell, scalar: Scalar) -> Option<Value> {
        let memory = match cell.area {
            _ if self.is_private(cell) => &self.memory,
            Area::Statics if self.world.symbols[self.world.tables.static_at(cell.offset)?.id].is_readonly => {
                &self.all.statics
            }
            _ => return None,
        };
        Some(memory.get(&cell).copied().unwrap_or(Value::Constant(Constant::zero(scalar.kind()))))
    }

    fn store(&mut self, access: Access, value: Value, frame: &Frame) -> Option<()> {
        let cell = frame.cell(access.place).filter(|&cell| self.is_private(cell))?;
        let stored = match value {
            Value::Constant(wide) if access.scalar.size() < 4 => {
                Value::Constant(fold::convert(Scalar::I32, access.scalar, wide)?)
            }
            _ => value,
        };
        self.memory.insert(cell, stored);
        Some(())
    }
}

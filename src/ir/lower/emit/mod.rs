//! Writes the IR for single operations whose operands are already in variables.
//!
//! A value is the list of its scalars. The variables that an operation returns are never assigned again, so
//! a caller may hold them while it evaluates something else.

mod calls;
mod casts;
mod exceptions;
mod intrinsics;
mod memory;
mod nullables;
mod text;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::world::World;
use crate::check::model::Type;
use crate::ir::{
    AllocatesFor, BinaryOp, Block, BlockId, Comparison, Constant, Exit, Function, FunctionBuilder, Inlining,
    Kind, Op, Scalar, Signature, SourceMethod, Var, Vars,
};
pub use exceptions::run_filter;
pub use memory::{Location, Memory};

pub struct Emitter<'a> {
    pub world: World<'a>,
    pub code: FunctionBuilder,
    /// The blocks that some reachable block jumps to.
    reached: EntitySet<BlockId>,
    /// Takes whatever is written while control cannot get here. It is emptied at the end.
    nowhere: BlockId,
    is_reachable: bool,
    /// The conditions whose outcome the type arguments have already decided.
    known: FxHashMap<Var, bool>,
}

impl<'a> Emitter<'a> {
    pub fn new(world: World<'a>, source: SourceMethod, signature: &Signature, inlining: Inlining) -> Self {
        let mut code = FunctionBuilder::new(source, signature, inlining);
        let nowhere = code.new_block();
        let reached = EntitySet::new();
        let known = FxHashMap::default();
        Emitter { world, code, reached, nowhere, is_reachable: true, known }
    }

    /// Starts a function that has no source. Stack traces leave it out.
    pub fn adapter(world: World<'a>, name: String, signature: &Signature) -> Self {
        let source = SourceMethod {
            name,
            file: "".into(),
            is_library: true,
            is_internal: true,
            is_long_search: false,
            allocates_for: AllocatesFor::Result,
        };
        Self::new(world, source, signature, Inlining::IfSmall)
    }

    pub fn parameters(&self) -> Vars {
        self.code.parameters().into()
    }

    pub fn finish(self) -> Function {
        let mut function = self.code.finish();
        function.blocks[self.nowhere] = Block::default();
        function
    }

    pub fn finish_returning(mut self, values: Vars) -> Function {
        self.exit(Exit::Return(values));
        self.finish()
    }

    /// Whether control can get to the instruction that is written next.
    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// Ends the current block. Nothing is reachable until the next [`Self::enter`].
    pub fn exit(&mut self, exit: Exit) {
        if self.is_reachable {
            for edge in exit.edges() {
                self.reached.insert(edge.target);
            }
            self.code.exit_then(exit, self.nowhere);
            self.is_reachable = false;
        }
    }

    pub fn jump(&mut self, target: BlockId) {
        self.exit(Exit::Jump(target.into()));
    }

    pub fn branch(&mut self, condition: Var, then: BlockId, otherwise: BlockId) {
        match self.known.get(&condition) {
            Some(&truth) => self.jump(if truth { then } else { otherwise }),
            None => self.exit(Exit::Branch(condition, [then.into(), otherwise.into()])),
        }
    }

    /// Goes on in `block`, falling through from the current one. All forward jumps to it must be written.
    pub fn enter(&mut self, block: BlockId) {
        self.jump(block);
        if self.reached.contains(block) {
            self.code.exit_then(Exit::Unreachable, block);
            self.is_reachable = true;
        }
    }

    /// As [`Self::enter`], for a block to which a jump may be yet to come.
    pub fn enter_anyway(&mut self, block: BlockId) {
        self.reached.insert(block);
        self.enter(block);
    }

    /// Goes on only if `condition` holds, and leaves for `otherwise` if not.
    pub fn require(&mut self, condition: Var, otherwise: BlockId) {
        let next = self.code.new_block();
        self.branch(condition, next, otherwise);
        self.enter(next);
    }

    pub fn new_blocks<const COUNT: usize>(&mut self) -> [BlockId; COUNT] {
        std::array::from_fn(|_| self.code.new_block())
    }

    /// Variables for a value that is assigned in several places.
    pub fn new_vars(&mut self, ty: Type) -> Vars {
        self.world.kinds(ty).into_iter().map(|kind| self.code.new_var(kind)).collect()
    }

    pub fn assign(&mut self, targets: &[Var], values: &[Var]) {
        for (&target, &value) in targets.iter().zip(values) {
            self.code.assign(one(target), Op::Copy(value));
        }
    }

    /// Turns a choice between two blocks into a `bool`.
    pub fn truth_of(&mut self, yes: BlockId, no: BlockId) -> Var {
        let result = self.code.new_var(Kind::I32);
        let done = self.code.new_block();
        for (block, truth) in [(yes, 1), (no, 0)] {
            self.enter(block);
            self.code.assign(one(result), Op::Constant(Constant::I32(truth)));
            self.jump(done);
        }
        self.enter(done);
        result
    }

    pub fn zero(&mut self, ty: Type) -> Vars {
        self.world.kinds(ty).into_iter().map(|kind| self.code.constant(Constant::zero(kind))).collect()
    }

    pub fn int(&mut self, value: i32) -> Var {
        self.code.constant(Constant::I32(value))
    }

    /// A constant `bool`. A branch on it lowers one side only, so the other instantiates nothing.
    pub fn bool(&mut self, truth: bool) -> Var {
        let var = self.int(truth.into());
        self.known.insert(var, truth);
        var
    }

    pub fn literal(&mut self, text: &str) -> Var {
        let id = self.world.string(text.encode_utf16().collect());
        self.code.constant(Constant::String(id))
    }

    pub fn binary(&mut self, kind: Kind, op: BinaryOp, left: Var, right: Var) -> Var {
        self.code.value(kind, Op::Binary(op, left, right))
    }

    pub fn compare(&mut self, comparison: Comparison, left: Var, right: Var) -> Var {
        self.code.value(Kind::I32, Op::Compare(comparison, left, right))
    }

    pub fn is_null(&mut self, object: Var) -> Var {
        let null = self.code.constant(Constant::Null);
        self.compare(Comparison::Equal, object, null)
    }

    /// Goes on only if `object` is not null.
    pub fn leave_if_null(&mut self, object: Var, target: BlockId) {
        let is_null = self.is_null(object);
        let next = self.code.new_block();
        self.branch(is_null, target, next);
        self.enter(next);
    }

    pub fn convert(&mut self, value: Var, from: Scalar, to: Scalar) -> Var {
        let keeps_its_bits = from == to || (from.kind() == to.kind() && to.size() >= 4);
        if keeps_its_bits { value } else { self.code.value(to.kind(), Op::Convert { from, to, value }) }
    }
}

/// The value that consists of one scalar.
pub fn one(var: Var) -> Vars {
    Vars::from_slice(&[var])
}

/// An integer as [`Exit::Switch`] wants it for a variable of this kind.
pub fn switch_case(value: i128, kind: Kind) -> i64 {
    if kind == Kind::I32 { (value as i32).into() } else { value as i64 }
}

//! A function: a graph of basic blocks over numbered variables.
//!
//! Lowering assigns a variable as often as the source does, and reading one that was never assigned gives
//! zero. The first pass then rewrites the function so that each variable is assigned once (SSA form), and
//! values meet at block parameters. Every later stage relies on that.

use cranelift_entity::PrimaryMap;

use super::{
    BlockId, FunctionId, InlineId, Instruction, Kind, Layout, RegionId, SlotId, SourceLine, SourceNames,
    TryRegion, Var, Vars,
};
pub use crate::check::model::AllocatesFor;

/// A struct is passed and returned as its scalars, and a `ref` as an object and an offset.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Kind>,
    pub results: Vec<Kind>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub source: SourceMethod,
    pub inlining: Inlining,
    pub results: Vec<Kind>,
    pub vars: PrimaryMap<Var, Kind>,
    pub names: SourceNames,
    /// A slot's references are null on entry. Its other bytes must be written before they are read.
    pub slots: PrimaryMap<SlotId, Layout>,
    /// The first block is the entry. Its parameters are the function's, and nothing jumps to it.
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The calls that were inlined into this function, kept so that stack traces still show them.
    pub inlined: PrimaryMap<InlineId, InlinedCall>,
    pub regions: PrimaryMap<RegionId, TryRegion>,
    /// Whether its failed checks may be caught again and again. A trap would then be too slow a way to throw.
    pub may_fault_often: bool,
    /// Whether the survey of calls has found that no loop and no recursion calls it.
    pub is_called_rarely: bool,
}

impl Function {
    pub const ENTRY: BlockId = BlockId::FIRST;

    pub fn parameters(&self) -> &[Var] {
        &self.blocks[Self::ENTRY].parameters
    }

    pub fn signature(&self) -> Signature {
        let parameters = self.parameters().iter().map(|&var| self.vars[var]).collect();
        Signature { parameters, results: self.results.clone() }
    }

    /// Every instruction of every block.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    /// How many instructions it has.
    pub fn size(&self) -> usize {
        self.blocks.values().map(|block| block.instructions.len()).sum()
    }

    /// Whether optimising would take too much time and memory. .NET gives up at about the same size.
    pub fn is_huge(&self) -> bool {
        self.size() > 20_000
    }

    /// Needs the blocks in the order that the first pass gives them, where only a back edge leads upwards.
    pub fn has_loop(&self) -> bool {
        self.blocks.iter().any(|(id, block)| block.exit.edges().any(|edge| edge.target <= id))
    }

    /// A region and those around it, from the inside out.
    pub fn regions_around(&self, innermost: Option<RegionId>) -> impl Iterator<Item = RegionId> {
        std::iter::successors(innermost, |&id| self.regions[id].outer)
    }

    pub fn has_catch_around(&self, innermost: Option<RegionId>) -> bool {
        self.regions_around(innermost).any(|id| !self.regions[id].catches.is_empty())
    }

    /// Moves a block's exit to a new block with these parameters, to make room for code in between.
    pub fn split_exit(&mut self, id: BlockId, parameters: &[Var]) -> BlockId {
        let block = &mut self.blocks[id];
        let exit = std::mem::take(&mut block.exit);
        let exit_origin = block.exit_origin;
        self.blocks.push(Block { parameters: parameters.to_vec(), exit, exit_origin, ..Block::default() })
    }

    /// New variables of the same kinds as these.
    pub fn fresh_copies_of(&mut self, vars: &[Var]) -> Vars {
        vars.iter().map(|&var| self.vars.push(self.vars[var])).collect()
    }
}

/// What a stack trace or a listing says about a function.
#[derive(Clone, Debug)]
pub struct SourceMethod {
    /// Such as `List<int>.Add` or `Program.Main`.
    pub name: String,
    pub file: std::sync::Arc<str>,
    /// True for all that the user did not write: the library, and the compiler's own adapters.
    pub is_library: bool,
    /// True for what no program can name, such as the methods that stand for operators.
    pub is_internal: bool,
    /// Whether the library says that its loop seldom leaves soon.
    pub is_long_search: bool,
    pub allocates_for: AllocatesFor,
}

/// What `[MethodImpl]` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    IfSmall,
    Aggressive,
    Never,
}

#[derive(Clone, Copy, Debug)]
pub struct InlinedCall {
    pub callee: FunctionId,
    pub call_site: SourceLine,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Vec<Var>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub exit_origin: SourceLine,
    /// Whether this starts the inner loop that strip mining made, which is too short to need a poll.
    pub is_strip_header: bool,
}

impl Block {
    /// Replaces each variable, where it is assigned and where it is read.
    pub fn map_variables(&mut self, mut map: impl FnMut(Var) -> Var) {
        self.parameters.iter_mut().for_each(|parameter| *parameter = map(*parameter));
        for instruction in &mut self.instructions {
            instruction.op.map_uses(&mut map);
            instruction.results.iter_mut().for_each(|result| *result = map(*result));
        }
        self.exit.map_uses(map);
    }
}

/// How control leaves a block.
#[derive(Clone, Debug, Default)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge if the `i32` is not zero.
    Branch(Var, [Edge; 2]),
    /// Compares an `i32` or `i64` with distinct constants. An `i32` constant is given sign-extended.
    Switch {
        value: Var,
        cases: Vec<(i64, Edge)>,
        default: Edge,
    },
    Return(Vars),
    /// Enters a region along the first edge. The second, to its handler, stands for all that may throw in it.
    Try(RegionId, [Edge; 2]),
    /// Takes the second edge, to a handler, if the block's last instruction has thrown, and else the first.
    Invoke([Edge; 2]),
    /// Control never gets here: the block ends in a call that throws.
    #[default]
    Unreachable,
}

/// A jump, with a value for each parameter of its target.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Vars,
}

impl From<BlockId> for Edge {
    fn from(target: BlockId) -> Self {
        Edge { target, arguments: Vars::new() }
    }
}

impl Exit {
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let (cases, rest): (&[(i64, Edge)], &[Edge]) = match self {
            Exit::Jump(edge) => (&[], std::slice::from_ref(edge)),
            Exit::Branch(_, edges) | Exit::Try(_, edges) | Exit::Invoke(edges) => (&[], edges),
            Exit::Switch { cases, default, .. } => (cases, std::slice::from_ref(default)),
            Exit::Return(_) | Exit::Unreachable => (&[], &[]),
        };
        cases.iter().map(|(_, edge)| edge).chain(rest)
    }

    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let (cases, rest): (&mut [(i64, Edge)], &mut [Edge]) = match self {
            Exit::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Exit::Branch(_, edges) | Exit::Try(_, edges) | Exit::Invoke(edges) => (&mut [], edges),
            Exit::Switch { cases, default, .. } => (cases, std::slice::from_mut(default)),
            Exit::Return(_) | Exit::Unreachable => (&mut [], &mut []),
        };
        cases.iter_mut().map(|(_, edge)| edge).chain(rest)
    }

    /// The edge that only an exception takes.
    pub fn to_handler(&self) -> Option<&Edge> {
        match self {
            Exit::Try(_, [_, handler]) | Exit::Invoke([_, handler]) => Some(handler),
            _ => None,
        }
    }

    /// Visits the variables that this exit reads, the arguments of its edges included.
    pub fn for_each_use(&self, mut visit: impl FnMut(Var)) {
        match self {
            Exit::Branch(value, _) | Exit::Switch { value, .. } => visit(*value),
            Exit::Return(values) => values.iter().copied().for_each(&mut visit),
            Exit::Jump(_) | Exit::Try(..) | Exit::Invoke(_) | Exit::Unreachable => {}
        }
        self.edges().flat_map(|edge| &edge.arguments).copied().for_each(visit);
    }

    /// Replaces each variable that this exit reads.
    pub fn map_uses(&mut self, mut map: impl FnMut(Var) -> Var) {
        match self {
            Exit::Branch(value, _) | Exit::Switch { value, .. } => *value = map(*value),
            Exit::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            Exit::Jump(_) | Exit::Try(..) | Exit::Invoke(_) | Exit::Unreachable => {}
        }
        self.edges_mut().flat_map(|edge| &mut edge.arguments).for_each(|value| *value = map(*value));
    }
}

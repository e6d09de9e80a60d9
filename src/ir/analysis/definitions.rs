//! Where each variable of a function in SSA form gets its value, and what branches have shown about it.

use cranelift_entity::SecondaryMap;

use super::{Graph, table_for};
use crate::ir::{BlockId, Comparison, Constant, Exit, Function, Op, Var};

/// How many dominators are searched for facts. It keeps a huge function from taking quadratic time.
const FACT_SEARCH_DEPTH: usize = 32;

#[derive(Clone, Copy)]
enum Definition<'a> {
    Instruction(&'a Op),
    /// The parameter with this position.
    Parameter(usize),
}

pub struct Definitions<'a> {
    function: &'a Function,
    graph: &'a Graph,
    definitions: SecondaryMap<Var, Option<(BlockId, Definition<'a>)>>,
}

/// A comparison of two integers or references that is known to be true.
#[derive(Clone, Copy)]
pub struct Fact(pub Comparison, pub Var, pub Var);

impl<'a> Definitions<'a> {
    pub fn of(function: &'a Function, graph: &'a Graph) -> Self {
        let mut definitions = table_for(function.vars.len());
        for &id in &graph.order {
            let block = &function.blocks[id];
            for (position, &parameter) in block.parameters.iter().enumerate() {
                definitions[parameter] = Some((id, Definition::Parameter(position)));
            }
            for instruction in &block.instructions {
                for &result in &instruction.results {
                    definitions[result] = Some((id, Definition::Instruction(&instruction.op)));
                }
            }
        }
        Definitions { function, graph, definitions }
    }

    pub fn block(&self, var: Var) -> Option<BlockId> {
        self.definitions[var].map(|(block, _)| block)
    }

    /// The operation that computes `var`, unless it is a parameter.
    pub fn op(&self, var: Var) -> Option<&'a Op> {
        match self.definitions[var]? {
            (_, Definition::Instruction(op)) => Some(op),
            (_, Definition::Parameter(_)) => None,
        }
    }

    pub fn int(&self, var: Var) -> Option<i32> {
        match self.op(var)? {
            Op::Constant(Constant::I32(value)) => Some(*value),
            _ => None,
        }
    }

    /// Whether `var` has its value before `block` starts, and so keeps it throughout a loop there.
    pub fn is_defined_before(&self, var: Var, block: BlockId) -> bool {
        self.block(var).is_some_and(|home| home != block && self.graph.dominates(home, block))
    }

    /// What each edge passes for `var`, and from where, if it is a parameter of a block other than the entry.
    pub fn incoming(&self, var: Var) -> Option<impl Iterator<Item = (Var, BlockId)> + '_> {
        let (block, Definition::Parameter(position)) = self.definitions[var]? else { return None };
        let values = self.graph.predecessors[block].iter().flat_map(move |&from| {
            let edges = self.function.blocks[from].exit.edges().filter(move |edge| edge.target == block);
            edges.map(move |edge| (edge.arguments[position], from))
        });
        (block != Function::ENTRY).then_some(values)
    }

    /// What the branches on the way to `block` have shown, nearest first.
    pub fn facts(&self, block: BlockId) -> impl Iterator<Item = Fact> + '_ {
        self.graph.dominators(block).take(FACT_SEARCH_DEPTH).filter_map(|block| self.fact_on_entry(block))
    }

    /// What is known in `block` because one side of a branch is the only way into it.
    pub fn fact_on_entry(&self, block: BlockId) -> Option<Fact> {
        let from = self.graph.only_predecessor(block)?;
        let Exit::Branch(condition, [if_true, _]) = &self.function.blocks[from].exit else { return None };
        self.fact_when(*condition, if_true.target == block)
    }

    /// What is known if `condition` has this outcome.
    pub fn fact_when(&self, condition: Var, outcome: bool) -> Option<Fact> {
        let &Op::Compare(comparison, left, right) = self.op(condition)? else { return None };
        let fact = Fact(comparison, left, right);
        // With a NaN, a comparison and its opposite are both false.
        (!self.function.vars[left].is_float()).then(|| if outcome { fact } else { fact.opposite() })
    }
}

impl Fact {
    pub fn opposite(self) -> Fact {
        let Fact(comparison, left, right) = self;
        let opposite = match comparison {
            Comparison::Equal => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
            Comparison::Less => Comparison::LessOrEqual,
            Comparison::LessOrEqual => Comparison::Less,
            Comparison::LessUnsigned => Comparison::LessOrEqualUnsigned,
            Comparison::LessOrEqualUnsigned => Comparison::LessUnsigned,
        };
        Fact(opposite, right, left)
    }
}

//! Jump threading: when the way to a branch already decides it, go straight to that side.
//!
//! This is what inlining leaves of `while (enumerator.MoveNext())`: `return true` and `return false` both
//! jump to a block that only tests the result. `return index < count` decides nothing, but gets a branch of its
//! own, which saves making a `bool`. An earlier branch on the same comparison decides a branch too.
//! Where many ways meet only to return, each returns by itself.

use cranelift_entity::SecondaryMap;

use super::fold;
use crate::ir::analysis::{Definitions, Fact, Graph};
use crate::ir::{Block, BlockId, Constant, Edge, Exit, Function, Instruction, Op, Var};

/// The most blocks that one edge skips, and the most instructions in each. The edge gets a copy of them all.
const MOST_BLOCKS: usize = 4;
const LONGEST_BLOCK: usize = 3;

/// Says whether the function changed. It then needs converting to SSA form again.
pub fn thread(function: &mut Function) -> bool {
    let graph = Graph::of(function);
    let finder = Finder { function, graph: &graph, definitions: Definitions::of(function, &graph) };
    let mut decided = SecondaryMap::<BlockId, Option<usize>>::new();
    let mut shortcuts = Vec::new();
    for &id in &graph.order {
        let exit = &function.blocks[id].exit;
        if let Exit::Branch(condition, _) = *exit {
            decided[id] = finder.side_taken(condition, &Path { start: id, fact: None, passed: Vec::new() });
        }
        for (position, edge) in exit.edges().enumerate().filter(|_| exit.to_handler().is_none()) {
            shortcuts.extend(finder.shortcut(id, position, edge).map(|block| (id, position, block)));
        }
    }

    let mut changed = !shortcuts.is_empty();
    for (from, position, block) in shortcuts {
        let shortcut = function.blocks.push(block);
        *function.blocks[from].exit.edges_mut().nth(position).expect("it was found there") = shortcut.into();
    }
    for (id, side) in decided.iter() {
        if let (Some(side), Exit::Branch(_, sides)) = (*side, &function.blocks[id].exit) {
            function.blocks[id].exit = Exit::Jump(sides[side].clone());
            changed = true;
        }
    }
    changed
}

/// What is known on one way through the function.
struct Path {
    start: BlockId,
    /// What the branch that ends `start` has shown.
    fact: Option<Fact>,
    /// Each parameter that has been given a value since.
    passed: Vec<(Var, Var)>,
}

impl Path {
    fn value_of(&self, var: Var) -> Var {
        self.passed.iter().find(|(parameter, _)| *parameter == var).map_or(var, |&(_, value)| value)
    }
}

struct Finder<'a> {
    function: &'a Function,
    graph: &'a Graph,
    definitions: Definitions<'a>,
}

impl<'a> Finder<'a> {
    /// A block that does what the blocks along `edge` would, up to the last branch that the edge decides.
    fn shortcut(&self, from: BlockId, position: usize, mut edge: &'a Edge) -> Option<Block> {
        let start = &self.function.blocks[from];
        let fact = match start.exit {
            Exit::Branch(condition, _) => self.definitions.fact_when(condition, position == 0),
            _ => None,
        };
        let mut path = Path { start: from, fact, passed: Vec::new() };
        let mut instructions = Vec::new();
        let mut found = None;
        for _ in 0..MOST_BLOCKS {
            if !self.can_skip(edge.target) {
                break;
            }
            let block = &self.function.blocks[edge.target];
            for (&parameter, &argument) in block.parameters.iter().zip(&edge.arguments) {
                path.passed.push((parameter, path.value_of(argument)));
                instructions.push(Instruction::new([parameter], Op::Copy(argument), start.exit_origin));
            }
            instructions.extend_from_slice(&block.instructions);
            let mut end_with = |exit| {
                let instructions = instructions.clone();
                found =
                    Some(Block { instructions, exit, exit_origin: block.exit_origin, ..Block::default() });
            };
            match block.exit {
                Exit::Jump(ref onward) => edge = onward,
                Exit::Branch(condition, ref sides) if let Some(side) = self.side_taken(condition, &path) => {
                    edge = &sides[side];
                    end_with(Exit::Jump(edge.clone()));
                }
                Exit::Branch(condition, _) if self.is_passed_comparison(condition, &path) => {
                    end_with(block.exit.clone());
                    break;
                }
                // Two ways in may be the sides of a choice, which if-conversion needs to see meet.
                Exit::Return(_) if self.graph.predecessors[edge.target].len() > 2 => {
                    end_with(block.exit.clone());
                    break;
                }
                _ => break,
            }
        }
        found
    }

    /// Bypassing a loop's header would give the loop a second way in.
    fn can_skip(&self, id: BlockId) -> bool {
        let instructions = &self.function.blocks[id].instructions;
        let is_arithmetic =
            |it: &Instruction| it.op.depends_only_on_operands() && !it.has_effect(&self.function.vars);
        instructions.len() <= LONGEST_BLOCK
            && instructions.iter().all(is_arithmetic)
            && self.graph.predecessors[id].len() > 1
            && self.graph.latches(id).next().is_none()
    }

    fn is_passed_comparison(&self, condition: Var, path: &Path) -> bool {
        let value = path.value_of(condition);
        value != condition && matches!(self.definitions.op(value), Some(Op::Compare(..)))
    }

    /// The position of the edge that a branch on `condition` takes at the end of this path.
    fn side_taken(&self, condition: Var, path: &Path) -> Option<usize> {
        let condition = path.value_of(condition);
        let holds = match *self.definitions.op(condition)? {
            Op::Constant(constant) => constant != Constant::I32(0),
            Op::Compare(comparison, left, right) => {
                self.holds(Fact(comparison, path.value_of(left), path.value_of(right)), path)?
            }
            _ => return None,
        };
        Some(usize::from(!holds))
    }

    fn holds(&self, question: Fact, path: &Path) -> Option<bool> {
        let Fact(comparison, left, right) = question;
        if let Some((left, right)) = self.constant(left).zip(self.constant(right)) {
            return fold::compare(comparison, left, right);
        }
        path.fact.into_iter().chain(self.definitions.facts(path.start)).find_map(|fact| {
            let agrees = self.says_the_same(fact, question);
            (agrees || self.says_the_same(fact.opposite(), question)).then_some(agrees)
        })
    }

    fn says_the_same(&self, Fact(how, a, b): Fact, Fact(comparison, left, right): Fact) -> bool {
        let same = |x, y| x == y || self.constant(x).is_some_and(|it| self.constant(y) == Some(it));
        how == comparison
            && (same(a, left) && same(b, right) || how.is_symmetric() && same(a, right) && same(b, left))
    }

    fn constant(&self, var: Var) -> Option<Constant> {
        if let Some(&Op::Constant(constant)) = self.definitions.op(var) { Some(constant) } else { None }
    }
}

//! Where threads enter the program, and the order in which static initialisers run.

use rustc_hash::FxHashMap;

use super::emit::{Emitter, one};
use super::world::{Tables, World};
use crate::check::model::{MethodRef, Support, Type};
use crate::ir::{Callee, Function, FunctionId, Kind, Op, SelectorId, Signature, Vars};

fn start_entry<'a>(world: World<'a>, name: &str) -> Emitter<'a> {
    let signature = Signature { parameters: vec![Kind::Ref], results: vec![Kind::I32] };
    Emitter::adapter(world, name.to_owned(), &signature)
}

pub fn entry(mut world: World, main: &MethodRef, initializers: FunctionId) -> Function {
    // Literals are strings that no instruction allocates.
    world.heap_type(Type::STRING);
    let mut out = start_entry(world, "program entry");
    out.prepare_to_catch();
    out.code.effect(Op::Call(Callee::Direct(initializers), Vars::new()));
    let takes_arguments = !out.world.symbols[main.id].parameters.is_empty();
    let arguments =
        if takes_arguments { one(out.support(Support::Arguments, &[], &[])) } else { Vars::new() };
    let status = out.call(main, &arguments).pop().unwrap_or_else(|| out.int(0));
    out.finish_returning(one(status))
}

pub fn thread_entry(world: World, run_body: &MethodRef) -> Function {
    let mut out = start_entry(world, "thread entry");
    out.call(run_body, &out.parameters());
    let unused = out.int(0);
    out.finish_returning(one(unused))
}

/// Calls each class's initialiser after those of the classes that it uses, and in source order within a
/// cycle. Every other function must have been made by now.
pub fn initializers(world: World) -> Function {
    let mut order = world.tables.initializers_in_source_order();
    // A virtual call may never reach most of its targets. Where such calls close a cycle, the
    // dependencies that are certain still decide.
    let possible = Dependencies::rank(world.tables, &order, true);
    let certain = Dependencies::rank(world.tables, &order, false);
    order.sort_by_key(|&id| (possible[&Node::Function(id)], certain[&Node::Function(id)]));

    let mut out = Emitter::adapter(world, "static initialisers".to_owned(), &Signature::default());
    for id in order {
        out.code.effect(Op::Call(Callee::Direct(id), Vars::new()));
    }
    out.finish_returning(Vars::new())
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Function(FunctionId),
    Selector(SelectorId),
}

/// Tarjan's search for cycles, in the graph where a function depends on those that it calls and on the
/// initialisers of the statics that it uses.
struct Dependencies<'a> {
    tables: &'a Tables,
    follows_virtual_calls: bool,
    /// The nodes that are visited and not yet ranked, and where each is among them.
    open: Vec<Node>,
    positions: FxHashMap<Node, usize>,
    ranks: FxHashMap<Node, usize>,
}

impl<'a> Dependencies<'a> {
    /// Ranks each node above all that it depends on. The nodes of a cycle share one rank.
    fn rank(tables: &'a Tables, roots: &[FunctionId], follows_virtual_calls: bool) -> FxHashMap<Node, usize> {
        let mut search = Dependencies {
            tables,
            follows_virtual_calls,
            open: Vec::new(),
            positions: FxHashMap::default(),
            ranks: FxHashMap::default(),
        };
        for &root in roots {
            search.visit(Node::Function(root));
        }
        search.ranks
    }

    /// Gives the position of the earliest open node that `node` leads back to, if there is one.
    fn visit(&mut self, node: Node) -> Option<usize> {
        if self.ranks.contains_key(&node) {
            return None;
        }
        if let Some(&position) = self.positions.get(&node) {
            return Some(position);
        }
        let position = self.open.len();
        self.open.push(node);
        self.positions.insert(node, position);
        let earliest = self.successors(node).into_iter().filter_map(|next| self.visit(next)).min();
        if earliest.is_some_and(|earliest| earliest < position) {
            return earliest;
        }
        let rank = self.ranks.len();
        self.ranks.extend(self.open.drain(position..).map(|member| (member, rank)));
        None
    }

    fn successors(&self, node: Node) -> Vec<Node> {
        match node {
            Node::Selector(id) => {
                self.tables.selector(id).targets.iter().map(|&(_, target)| Node::Function(target)).collect()
            }
            Node::Function(id) => {
                let instructions = self.tables.code(id).into_iter().flat_map(Function::instructions);
                let callees = instructions.filter_map(|instruction| match instruction.op {
                    Op::Call(Callee::Direct(callee), _) => Some(Node::Function(callee)),
                    Op::Call(Callee::Virtual(id), _) if self.follows_virtual_calls => {
                        Some(Node::Selector(id))
                    }
                    _ => None,
                });
                self.tables
                    .initializers_needed_by(id)
                    .into_iter()
                    .map(Node::Function)
                    .chain(callees)
                    .collect()
            }
        }
    }
}

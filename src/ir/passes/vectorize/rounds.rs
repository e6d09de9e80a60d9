//! Builds the vector loop for one strip.
//!
//! ```text
//! guards:  on any failure, go to the scalar loop
//! setup:   invariants, spread over all lanes
//! head:    if any lane would leave the loop, go to finish
//! round:   load, compute, store; go to head while iterations are left
//! finish:  bring the counters up to date, add up the lanes of each total, and go to the scalar loop
//! ```

use std::mem::take;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::dataflow::Dataflow;
use super::flatten::{Iteration, Write, flatten};
use super::reductions::{Operator, Reduction};
use super::widen::Widener;
use super::writer::{Guard, LARGEST_STEP, Writer};
use super::{cost, dependences, structs};
use crate::ir::analysis::{Definitions, Fact, Graph, Heat, Loop};
use crate::ir::{
    Access, BinaryOp, Block, BlockId, Comparison, Edge, Exit, Function, Instruction, Kind, Lane, Op, Var,
    Vars, VectorOp,
};

/// A loop that costs no more than this does two vectors at a time, or counting its rounds would take most of the time.
const TINY_LOOP: u32 = 12;
/// The iterations that are too few for another round are left to the scalar loop, so a round is not to be long.
const MOST_WIDTH: u32 = 16;
/// These bound the time to compile a vector loop, and the time to get into one.
const MOST_INSTRUCTIONS: usize = 250;
const MOST_GUARDS: usize = 24;
/// In bytes. Larger elements have too little in a vector.
const LARGEST_ELEMENT: u32 = 256;

pub struct Strip<'a> {
    body: &'a Loop,
    function: &'a Function,
    graph: &'a Graph,
    definitions: &'a Definitions<'a>,
    pub entered_from: BlockId,
    entry: &'a Edge,
    /// How many iterations it has.
    length: Var,
    /// Whether it may leave early other than by a fault.
    is_search: bool,
}

/// A reduction's totals, one in each lane, as they are before a round and after it.
struct Totals {
    reduction: Reduction,
    parameter: Var,
    before: Var,
    after: Var,
}

impl<'a> Strip<'a> {
    pub fn of(
        body: &'a Loop,
        function: &'a Function,
        graph: &'a Graph,
        definitions: &'a Definitions<'a>,
        heat: &SecondaryMap<BlockId, Heat>,
    ) -> Option<Self> {
        let &[entered_from, latch] = &graph.predecessors[body.header][..] else { return None };
        let entry = function.blocks[entered_from].exit.edges().find(|edge| edge.target == body.header)?;
        // The latch counts down, and goes round again while the count is above zero.
        let Exit::Branch(condition, [again, _]) = &function.blocks[latch].exit else { return None };
        let Fact(Comparison::Less, zero, left) = definitions.fact_when(*condition, true)? else {
            return None;
        };
        let position = again.arguments.iter().position(|&argument| argument == left)?;
        let counts_down = again.target == body.header
            && definitions.int(zero) == Some(0)
            && body.step_of_counter(function.blocks[body.header].parameters[position], definitions)
                == Some(-1);
        let mut early_edges =
            body.blocks.iter().filter(|&&id| id != latch).flat_map(|&id| function.blocks[id].exit.edges());
        let is_search =
            early_edges.any(|edge| !body.blocks.contains(&edge.target) && !heat[edge.target].is_cold());
        counts_down.then(|| Strip {
            body,
            function,
            graph,
            definitions,
            entered_from,
            entry,
            length: entry.arguments[position],
            is_search,
        })
    }

    /// The blocks that go in front of the strip, to be numbered from `start`.
    pub fn vector_loop(
        &self,
        mut flow: Dataflow,
        of_unknown_type: &FxHashSet<Var>,
        start: BlockId,
    ) -> Option<Vec<Block>> {
        let header = &self.function.blocks[self.body.header];
        for &parameter in &header.parameters {
            flow.add_parameter(parameter, self.body.step_of_counter(parameter, self.definitions));
        }
        let iteration = flatten(self.body, self.function, self.graph, &mut flow)?;
        let looks_long = iteration.leaves.is_some_and(|leaves| cost::is_long_search(leaves, &flow));
        if self.is_search && !looks_long && !self.function.source.is_long_search {
            return None;
        }
        let least_size = smallest_element(&iteration, &flow)?.min(size_of::<i32>() as u32);
        let scalar_cost = cost::of_scalar_loop(self.body, self.function, self.graph);
        let width = choose_width(&iteration, least_size, scalar_cost);
        let mut reductions = Vec::new();
        for (&parameter, &next) in header.parameters.iter().zip(&iteration.passes) {
            if flow.step(parameter).is_none() {
                reductions.push((parameter, Reduction::find(&mut flow, parameter, next)?));
            }
        }

        let origin = header.instructions.first().map_or(header.exit_origin, |first| first.origin);
        let firsts = header.parameters.iter().copied().zip(self.entry.arguments.iter().copied()).collect();
        let mut writer = Writer::new(flow, origin, width, firsts, self.length, of_unknown_type);
        iteration.checks.iter().try_for_each(|check| writer.require_check(check))?;
        for read in iteration.reads.iter().filter(|read| read.is_speculative) {
            writer.require_place(read.access.place)?;
        }
        dependences::guard_against(&iteration, &mut writer)?;

        let mut widener = Widener::new(writer, least_size);
        let leaves = match iteration.leaves {
            Some(condition) => Some(any_lane(condition, &mut widener)?),
            None => None,
        };
        let head = take(&mut widener.writer.code);
        let totals = reductions.into_iter().map(|(parameter, it)| accumulate(parameter, it, &mut widener));
        let totals: Vec<_> = totals.collect::<Option<_>>()?;
        store_all(&iteration.writes, &mut widener)?;
        if !is_worthwhile(&head, &widener.writer, scalar_cost) {
            return None;
        }
        self.join_blocks(head, leaves, &totals, widener.writer, start)
    }

    fn join_blocks(
        &self,
        head_code: Vec<Instruction>,
        leaves: Option<Var>,
        totals: &[Totals],
        mut writer: Writer,
        start: BlockId,
    ) -> Option<Vec<Block>> {
        let width = writer.int(writer.width as i32);
        let done_after = writer.emit(Kind::I32, Op::Binary(BinaryOp::Add, writer.done, width));
        let goes_on = writer.emit(Kind::I32, Op::Compare(Comparison::Less, done_after, writer.count));
        let round_code = take(&mut writer.code);

        // What goes round the loop: the iterations that are done, and the totals.
        let before = Vars::from_iter([writer.done].into_iter().chain(totals.iter().map(|it| it.before)));
        let after = Vars::from_iter([done_after].into_iter().chain(totals.iter().map(|it| it.after)));
        let complete = Vars::from_iter([writer.count].into_iter().chain(totals.iter().map(|it| it.after)));
        let at_end: Vars = before.iter().map(|&var| writer.flow.vars.push(writer.flow.vars[var])).collect();
        let mut at_start = Vars::from_slice(&[writer.int(0)]);
        for Totals { reduction, parameter, .. } in totals {
            let identity = writer.first(reduction.identity)?;
            let lane = Lane::holding(writer.flow.vars[*parameter])?;
            at_start.push(writer.vector_before(lane, VectorOp::Splat(identity)));
        }
        let resume = self.resume_scalar_loop(totals, &at_end, &mut writer)?;

        let number = |position: usize| BlockId::from_u32(start.as_u32() + position as u32);
        let [head, round, finish] = [1, 2, 3].map(|offset| number(writer.guards.len() + offset));
        let block = |parameters: &[Var], instructions, exit| Block {
            parameters: parameters.to_vec(),
            instructions,
            exit,
            exit_origin: writer.origin,
            ..Block::default()
        };
        let edge = |target, arguments: &Vars| Edge { target, arguments: arguments.clone() };
        let mut blocks = Vec::new();
        for Guard { code, condition } in writer.guards {
            blocks.push(block(
                &[],
                code,
                Exit::Branch(condition, [number(blocks.len() + 1).into(), self.entry.clone()]),
            ));
        }
        blocks.push(block(&[], writer.setup, Exit::Jump(edge(head, &at_start))));
        let test = leaves
            .map_or(Exit::Jump(round.into()), |any| Exit::Branch(any, [edge(finish, &before), round.into()]));
        blocks.push(Block { is_strip_header: true, ..block(&before, head_code, test) });
        blocks.push(block(
            &[],
            round_code,
            Exit::Branch(goes_on, [edge(head, &after), edge(finish, &complete)]),
        ));
        blocks.push(block(&at_end, writer.code, Exit::Jump(resume)));
        Some(blocks)
    }

    /// `at_end` has how many iterations are done, and then the lanes of each total.
    fn resume_scalar_loop(&self, totals: &[Totals], at_end: &[Var], writer: &mut Writer) -> Option<Edge> {
        let mut resume = self.entry.clone();
        for (&parameter, value) in
            self.function.blocks[resume.target].parameters.iter().zip(&mut resume.arguments)
        {
            let Some(position) = totals.iter().position(|it| it.parameter == parameter) else {
                *value = writer.current(parameter, at_end[0])?;
                continue;
            };
            let kind = writer.flow.vars[parameter];
            let operator = totals[position].reduction.operator;
            for lane in 0..Lane::holding(kind)?.per_vector() as u8 {
                let part =
                    writer.emit(kind, Op::Vector(Box::new(VectorOp::Extract(at_end[1 + position], lane))));
                *value = operator.apply(kind, *value, part, |kind, op| writer.emit(kind, op));
            }
        }
        Some(resume)
    }
}

/// The size of the smallest number that the loop streams through. Gives nothing unless every access is invariant or
/// moves steadily through an array of numbers, every store is of the second sort, and there is such an access.
fn smallest_element(iteration: &Iteration, flow: &Dataflow) -> Option<u32> {
    let size = |access: Access| {
        let subscript = access.place.subscript()?;
        let step = flow.step(subscript.index)?.unsigned_abs();
        let is_steady = flow.is_invariant(subscript.array) && (1..=LARGEST_STEP).contains(&step);
        Lane::of(access.scalar).filter(|_| is_steady && subscript.stride <= LARGEST_ELEMENT).map(Lane::size)
    };
    let reads = iteration.reads.iter().filter(|read| !flow.is_invariant(read.value)).map(|read| read.access);
    let accesses = reads.chain(iteration.writes.iter().map(|write| write.access));
    accesses.map(size).collect::<Option<Vec<_>>>()?.into_iter().min()
}

/// How many iterations go into a round. Numbers of 8 bytes take two vectors as it is.
fn choose_width(iteration: &Iteration, least_size: u32, scalar_cost: u32) -> u32 {
    let reads = iteration.reads.iter().map(|read| read.access);
    let mut accesses = reads.chain(iteration.writes.iter().map(|write| write.access));
    let is_tiny = scalar_cost <= TINY_LOOP && accesses.all(|access| access.scalar.size() < 8);
    let vectors = if is_tiny { 2 } else { 1 };
    MOST_WIDTH.min(vectors * Lane::VECTOR_SIZE / least_size)
}

fn is_worthwhile(head: &[Instruction], writer: &Writer, scalar_cost: u32) -> bool {
    let code = head.iter().chain(&writer.code);
    let vector_cost: u32 = code.clone().map(|it| cost::of_instruction(it, writer.flow.vars)).sum();
    // A CPU can do more scalar instructions at once than vector ones.
    let is_faster = 3 * vector_cost < 2 * writer.width * scalar_cost;
    is_faster && code.count() <= MOST_INSTRUCTIONS && writer.guards.len() <= MOST_GUARDS
}

/// Whether a condition holds in any iteration of the round.
fn any_lane(condition: Var, widener: &mut Widener) -> Option<Var> {
    let parts = widener.natural_mask(condition)?;
    let lane = widener.lane_of(&parts);
    let writer = &mut widener.writer;
    let all = parts
        .into_iter()
        .reduce(|one, other| writer.vector(lane, VectorOp::Binary(BinaryOp::Or, one, other)))?;
    Some(writer.emit(Kind::I32, Op::Vector(Box::new(VectorOp::Any(all)))))
}

fn accumulate(parameter: Var, reduction: Reduction, widener: &mut Widener) -> Option<Totals> {
    let lane = Lane::holding(widener.writer.flow.vars[parameter])?;
    let terms = widener.value(reduction.term, lane)?;
    let writer = &mut widener.writer;
    let before = writer.flow.vars.push(Kind::Vector(lane));
    // The totals come last, so that a round waits for the one before it only once.
    let after = terms.into_iter().chain([before]).reduce(|left, right| match reduction.operator {
        Operator::Binary(op) => writer.vector(lane, VectorOp::Binary(op, left, right)),
        Operator::Extreme { less, is_least } => {
            let mask = writer.vector(lane, VectorOp::Compare(less, left, right));
            let (if_true, if_false) = if is_least { (left, right) } else { (right, left) };
            writer.vector(lane, VectorOp::Select { mask, if_true, if_false })
        }
    })?;
    Some(Totals { reduction, parameter, before, after })
}

/// Computes all the values before it stores any, since every load must come first.
fn store_all(mut writes: &[Write], widener: &mut Widener) -> Option<()> {
    let mut stores = Vec::new();
    while let Some(write) = writes.first() {
        let (count, more) = match structs::store_whole(writes, &mut widener.writer) {
            Some(whole) => whole,
            None => (1, store_field(write, widener)?),
        };
        stores.extend(more);
        writes = &writes[count..];
    }
    let Writer { code, origin, .. } = &mut widener.writer;
    code.extend(stores.into_iter().map(|store| Instruction::new([], Op::Vector(Box::new(store)), *origin)));
    Some(())
}

fn store_field(write: &Write, widener: &mut Widener) -> Option<Vec<VectorOp>> {
    let lane = Lane::of(write.access.scalar)?;
    let values = widener.value(write.value, lane)?;
    let masks = match write.condition {
        Some(condition) => widener.mask(condition, lane)?,
        None => Vars::new(),
    };
    let runs = widener.runs(write.access)?.into_iter().enumerate();
    Some(
        runs.map(|(part, run)| VectorOp::Store { run, value: values[part], mask: masks.get(part).copied() })
            .collect(),
    )
}

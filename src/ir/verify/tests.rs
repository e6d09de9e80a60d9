//! Each test breaks one rule in a valid function, as a faulty pass might.

use cranelift_entity::EntityRef;

use super::rule::Rule;
use super::{Promises, verify};
use crate::ir::passes::{self, PassOptions};
use crate::ir::{
    BinaryOp, Block, BlockId, Callee, Constant, Edge, Exit, Function, FunctionId, Instruction, Kind, Op,
    Program, SourceLine, TypeId, Var, VectorOp,
};
use crate::vm::{self, Source};

const SOURCE: &str = "
    using System.Runtime.CompilerServices;
    Subject(new Node(), args.Length);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Node Subject(Node old, int n) {
        while (n > 1) n = Halve(n) + 1;
        switch (n) { case 0: old.Value = 5; break; case 1: old.Next = old; break; }
        return new Node { Next = new Node() };
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Halve(int n) => n / 4;

    class Node { public Node Next; public int Value; }";

const CATCHING: &str = "
using System.Runtime.CompilerServices;
Subject(args, args.Length);

[MethodImpl(MethodImplOptions.NoInlining)]
static int Subject(string[] old, int n) {
    try { n = Halve(n); n = Halve(n); } catch (FormatException) { return n; }
    return -n;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int Halve(int n) => n / 4;";

fn lowered(text: &str) -> (Program, FunctionId) {
    let source = Source::file("test.mini", text);
    let program = vm::lower(source).expect("the program is valid");
    let subject = program.functions.keys().find(|&id| program.functions[id].source.name.ends_with("Subject"));
    (program, subject.expect("it is called"))
}

#[track_caller]
fn assert_breaks(rule: Rule, damage: impl FnOnce(&mut Function)) {
    assert_breaks_in(SOURCE, rule, damage);
}

#[track_caller]
fn assert_breaks_in(text: &str, rule: Rule, damage: impl FnOnce(&mut Function)) {
    let (mut program, subject) = lowered(text);
    passes::prepare(&mut program, PassOptions::EVERY_PASS);
    let mut function = program.functions[subject].clone();
    let promises = Promises { is_ssa: true, has_polls: true, has_landings: true };
    verify(&program, &function, promises).expect("the passes leave valid IR");
    damage(&mut function);
    assert_eq!(verify(&program, &function, promises).map_err(|violation| violation.rule), Err(rule));
}

/// The instructions of the first block that has such an operation, and its position among them.
fn find(function: &mut Function, is_wanted: impl Fn(&Op) -> bool) -> (&mut Vec<Instruction>, usize) {
    let found = function.blocks.values_mut().find_map(|block| {
        let position = block.instructions.iter().position(|instruction| is_wanted(&instruction.op))?;
        Some((&mut block.instructions, position))
    });
    found.expect("the subject has that operation")
}

fn instruction(function: &mut Function, is_wanted: impl Fn(&Op) -> bool) -> &mut Instruction {
    let (instructions, position) = find(function, is_wanted);
    &mut instructions[position]
}

fn exit(function: &mut Function, is_wanted: impl Fn(&Exit) -> bool) -> &mut Exit {
    let mut exits = function.blocks.values_mut().map(|block| &mut block.exit);
    exits.find(|exit| is_wanted(exit)).expect("the subject has that exit")
}

fn is_call(op: &Op) -> bool {
    matches!(op, Op::Call(..))
}

fn is_return(exit: &Exit) -> bool {
    matches!(exit, Exit::Return(_))
}

fn poll() -> Instruction {
    Instruction::new([], Op::Poll, SourceLine::default())
}

/// The subject's parameter `old`, which is a reference.
fn old(function: &Function) -> Var {
    function.parameters()[0]
}

/// The subject's parameter `n`, which is an `i32`.
fn n(function: &Function) -> Var {
    function.parameters()[1]
}

#[test]
fn a_jump_goes_to_a_block_other_than_the_entry() {
    for target in [BlockId::new(999), Function::ENTRY] {
        assert_breaks(Rule::JumpTarget, |function| *exit(function, is_return) = Exit::Jump(target.into()));
    }
}

#[test]
fn a_loop_has_one_way_in() {
    assert_breaks(Rule::Reducible, |function| {
        let first = function.blocks.push(Block::default());
        let second = function.blocks.push(Block { exit: Exit::Jump(first.into()), ..Block::default() });
        function.blocks[first].exit = Exit::Jump(second.into());
        let into_both = Exit::Branch(n(function), [first.into(), second.into()]);
        *exit(function, is_return) = into_both;
    });
}

#[test]
fn the_cases_of_a_switch_differ() {
    assert_breaks(Rule::DistinctCases, |function| {
        if let Exit::Switch { cases, .. } = exit(function, |exit| matches!(exit, Exit::Switch { .. })) {
            cases.push(cases[0].clone());
        }
    });
}

#[test]
fn what_is_named_exists() {
    let strangers = [
        Op::Copy(Var::new(999)),
        Op::New(TypeId::new(999)),
        Op::Call(Callee::Direct(FunctionId::new(99_999)), Default::default()),
    ];
    for op in strangers {
        assert_breaks(Rule::NamesExist, |function| instruction(function, is_call).op = op);
    }
}

#[test]
fn a_reference_is_no_operand_for_arithmetic() {
    assert_breaks(Rule::OperandKinds, |function| {
        let sum = Op::Binary(BinaryOp::Add, n(function), old(function));
        instruction(function, is_call).op = sum;
    });
}

#[test]
fn a_call_follows_its_signature() {
    assert_breaks(Rule::OperandKinds, |function| {
        let old = old(function);
        instruction(function, is_call).op.map_uses(|_| old);
    });
}

#[test]
fn a_field_is_in_an_object() {
    assert_breaks(Rule::OperandKinds, |function| {
        let old = old(function);
        let n = n(function);
        let store = instruction(function, |op| matches!(op, Op::Store(_, value) if *value != old));
        store.op.map_uses(|var| if var == old { n } else { var });
    });
}

#[test]
fn a_result_has_the_kind_that_its_operation_gives() {
    assert_breaks(Rule::ResultKinds, |function| {
        instruction(function, is_call).op = Op::Constant(Constant::Null)
    });
}

#[test]
fn a_jump_passes_what_its_target_takes() {
    assert_breaks(Rule::ArgumentKinds, |function| {
        let passes_a_value = |exit: &Exit| matches!(exit, Exit::Jump(edge) if !edge.arguments.is_empty());
        exit(function, passes_a_value).edges_mut().for_each(|edge: &mut Edge| edge.arguments.clear());
    });
}

#[test]
fn an_exit_has_values_of_the_right_kinds() {
    assert_breaks(Rule::ExitKinds, |function| function.results = vec![Kind::I64]);
    assert_breaks(Rule::ExitKinds, |function| {
        let old = old(function);
        exit(function, |exit| matches!(exit, Exit::Branch(..))).map_uses(|_| old);
    });
}

#[test]
fn a_variable_is_assigned_once() {
    assert_breaks(Rule::SingleAssignment, |function| {
        let (instructions, position) = find(function, is_call);
        instructions.insert(position, instructions[position].clone());
    });
}

#[test]
fn an_assignment_comes_before_its_uses_on_every_path() {
    assert_breaks(Rule::Dominance, |function| {
        let (instructions, position) = find(function, is_call);
        instructions.remove(position);
    });
    // The loop that has the call may never be entered.
    assert_breaks(Rule::Dominance, |function| {
        let halved = instruction(function, is_call).results[0];
        exit(function, |exit| matches!(exit, Exit::Switch { .. })).map_uses(|_| halved);
    });
}

#[test]
fn reserved_room_is_used_up_before_the_next_safe_point() {
    let is_reservation = |op: &Op| matches!(op, Op::Reserve(_));
    assert_breaks(Rule::Reservation, |function| {
        let (instructions, position) = find(function, is_reservation);
        instructions.insert(position + 1, poll());
    });
    assert_breaks(Rule::Reservation, |function| {
        let (instructions, position) = find(function, is_reservation);
        instructions.remove(position);
    });
}

#[test]
fn a_store_with_no_barrier_goes_into_a_new_object() {
    let is_young_store = |op: &Op| matches!(op, Op::StoreYoung(..));
    assert_breaks(Rule::YoungStore, |function| {
        let (instructions, position) = find(function, is_young_store);
        instructions.insert(position, poll());
    });
    assert_breaks(Rule::YoungStore, |function| {
        let old = old(function);
        instruction(function, is_young_store).op.map_uses(|_| old);
    });
}

#[test]
fn a_loop_polls() {
    assert_breaks(Rule::LoopPolls, |function| {
        let (instructions, position) = find(function, |op| *op == Op::Poll);
        instructions.remove(position);
    });
}

fn is_invoke(exit: &Exit) -> bool {
    matches!(exit, Exit::Invoke(_))
}

#[test]
fn a_handler_takes_its_exception_before_any_safe_point() {
    assert_breaks_in(CATCHING, Rule::Handler, |function| {
        let (instructions, position) = find(function, |op| *op == Op::Caught);
        instructions.insert(position, poll());
    });
}

#[test]
fn only_an_exception_enters_a_handler() {
    assert_breaks_in(CATCHING, Rule::Handler, |function| {
        let invoke = exit(function, is_invoke);
        *invoke = Exit::Jump(invoke.to_handler().unwrap().clone());
    });
}

#[test]
fn a_region_has_one_handler() {
    assert_breaks_in(CATCHING, Rule::OneHandler, |function| {
        let region = function.regions.keys().next().unwrap();
        let handler = exit(function, is_invoke).to_handler().unwrap().target;
        let second = function.blocks.push(function.blocks[handler].clone());
        for target in [handler, second] {
            let invoke = exit(function, is_invoke);
            let Exit::Invoke([next, to_handler]) = invoke.clone() else { unreachable!("it was found so") };
            *invoke = Exit::Try(region, [next, Edge { target, ..to_handler }]);
        }
    });
}

#[test]
fn just_what_can_throw_in_a_region_has_an_edge_to_its_handler() {
    assert_breaks_in(CATCHING, Rule::Landing, |function| {
        let invoke = exit(function, is_invoke);
        let next = invoke.edges().next().unwrap().clone();
        *invoke = Exit::Jump(next);
    });
    assert_breaks_in(CATCHING, Rule::Landing, |function| {
        instruction(function, is_call).op = Op::Constant(Constant::I32(0))
    });
}

#[test]
fn a_call_that_throws_gives_its_handler_no_result() {
    assert_breaks_in(CATCHING, Rule::Dominance, |function| {
        let halved = instruction(function, is_call).results[0];
        exit(function, is_invoke).map_uses(|_| halved);
    });
}

#[test]
#[should_panic(
    expected = "the pass `lower` left invalid IR in `Program.Main.Subject`: a branch, a switch or a return"
)]
fn the_pass_manager_names_the_pass_and_the_function() {
    let (mut program, subject) = lowered(SOURCE);
    *exit(&mut program.functions[subject], is_return) = Exit::Return(Default::default());
    passes::prepare(&mut program, PassOptions::EVERY_PASS);
}

const VECTORS: &str = "
using System.Runtime.CompilerServices;
while (true) Subject(new int[9]);

[MethodImpl(MethodImplOptions.NoInlining)]
static void Subject(int[] a) { for (int i = 0; i < a.Length; i++) a[i] *= a[i]; }";

#[test]
fn vectors_have_operations_of_their_own() {
    let product = |op: &Op| match op {
        Op::Vector(op) if let VectorOp::Binary(BinaryOp::Multiply, left, right) = **op => Some((left, right)),
        _ => None,
    };
    let replacements: [fn(Var, Var) -> Op; 2] = [
        |left, right| Op::Binary(BinaryOp::Multiply, left, right),
        |left, right| Op::Vector(Box::new(VectorOp::Binary(BinaryOp::Divide, left, right))),
    ];
    for replace in replacements {
        assert_breaks_in(VECTORS, Rule::OperandKinds, |function| {
            let op = &mut instruction(function, |op| product(op).is_some()).op;
            let (left, right) = product(op).expect("it was found by that");
            *op = replace(left, right);
        });
    }
}

//! What the JIT lays out and emits for small programs, and when it compiles their functions.

mod ordering;

use std::collections::BTreeSet;
use std::sync::Arc;

use cranelift_entity::EntityRef;

use super::agenda::{Agenda, Progress, Urgency};
use super::data::Data;
use super::symbols::Symbol;
use super::{ClifLine, JitError, Job, MachineCode, Purpose, pass_options};
use crate::code::Trap;
use crate::gc::FastPaths;
use crate::ir::passes::{self, PassOptions};
use crate::ir::{FunctionId, NativeId, Program};
use crate::object::layout::{HEADER_SIZE, WORD};
use crate::runtime::{Options, Runtime};
use crate::vm::{self, Source};

/// A program that has been through the passes, and has a method `Subject`.
struct Fixture {
    program: Program,
    fast_paths: FastPaths,
    subject: FunctionId,
}

impl Fixture {
    /// `members` starts with `Subject`, less its `static`. It may call `Make`, which is never inlined.
    fn new(collector: &str, call: &str, members: &str) -> Fixture {
        let text = format!(
            "using System.Runtime.CompilerServices; static class Test {{ \
             [MethodImpl(MethodImplOptions.NoInlining)] static {members}
             [MethodImpl(MethodImplOptions.NoInlining)] static Node Make() => new Node();
             static void Main() {{ while (true) {{ {call}; }} }} }}
             class Node {{ public int Value; public Node Next; }}"
        );
        let mut program = vm::lower(Source::file("test.mini", text)).expect("the program is valid");
        let options = Options { max_heap: Some(64 << 20), ..Options::new(collector.parse().unwrap()) };
        let fast_paths = Runtime::new(options).unwrap().fast_paths();
        passes::prepare(&mut program, PassOptions { verify: true, ..pass_options(fast_paths, true) });
        let subject =
            program.functions.keys().find(|&id| program.functions[id].source.name == "Test.Subject");
        Fixture { subject: subject.expect("it is called"), program, fast_paths }
    }

    fn job(&self) -> Job<'_> {
        Job::new(&self.program, self.fast_paths, true).unwrap().naming_roots(true)
    }

    fn clif(&self) -> Vec<ClifLine> {
        self.job().clif_listing(self.subject)
    }

    fn clif_for(&self, purpose: Purpose) -> Vec<String> {
        let lines =
            self.clif().into_iter().filter(|line| line.site.is_some_and(|site| site.purpose == purpose));
        lines.map(|line| line.text).collect()
    }

    fn machine_code(&self) -> MachineCode {
        self.job().machine_code(self.subject).unwrap()
    }

    /// The frame offsets that each stack map lists, in the order of the calls.
    fn stack_maps(&self) -> Vec<Vec<i32>> {
        self.machine_code().method.stack_maps.iter().map(|(_, slots)| slots.to_vec()).collect()
    }

    fn stack_map_sizes(&self) -> Vec<usize> {
        let calls = self.clif().into_iter().filter(|line| line.is_call);
        calls.map(|call| call.stack_map.len()).collect()
    }
}

const THREE_CALLS: &str =
    "int Subject() { Node a = Make(), b = Make(); a.Next = null; Make(); return b.Value; }";

#[test]
fn a_stack_map_lists_only_the_references_that_are_used_afterwards() {
    let fixture = Fixture::new("semispace", "Subject()", THREE_CALLS);
    assert_eq!(fixture.stack_map_sizes(), [0, 1, 1]);
    let in_frame = |&offset: &i32| offset < 0 && offset % WORD as i32 == 0;
    assert_eq!(fixture.stack_maps().concat().into_iter().filter(in_frame).count(), 2);
}

#[test]
fn a_conservative_collector_gets_no_stack_maps() {
    assert_eq!(Fixture::new("boehm", "Subject()", THREE_CALLS).stack_maps().concat(), [0; 0]);
}

#[test]
fn references_that_are_never_live_together_share_a_slot() {
    let steps = "{ Node node = Make(); Make(); node.Value = 1; }".repeat(5);
    let slots = Fixture::new("semispace", "Subject()", &format!("void Subject() {{ {steps} }}"))
        .stack_maps()
        .concat();
    assert_eq!(slots.len(), 5);
    // The results that are dropped take a number too, so two slots serve in turn.
    assert!(BTreeSet::from_iter(slots).len() <= 2);
}

#[test]
fn a_local_whose_address_is_taken_is_in_every_stack_map() {
    let members = "void Subject() { Make(); Fill(out Node node); Make(); }
                   [MethodImpl(MethodImplOptions.NoInlining)] static void Fill(out Node node) => node = null;";
    assert_eq!(Fixture::new("semispace", "Subject()", members).stack_map_sizes(), [1, 1, 1]);
}

#[test]
fn a_bump_allocation_spills_only_on_its_slow_path() {
    let fixture =
        Fixture::new("fast", "Subject(null)", "Node Subject(Node next) => new Node { Next = next };");
    let spills = |purpose| fixture.clif_for(purpose).iter().any(|line| line.contains("stack_addr"));
    assert!(spills(Purpose::AllocationSlowPath));
    assert!(!spills(Purpose::AllocationFastPath) && !spills(Purpose::Program));
}

#[test]
fn only_a_reference_stored_in_the_heap_gets_a_barrier() {
    let has_barrier = |collector, store| {
        let members = format!("void Subject(Node node) {{ {store}; }} static Node root;");
        !Fixture::new(collector, "Subject(null)", &members).clif_for(Purpose::Barrier).is_empty()
    };
    for collector in ["boehm", "clr", "fast"] {
        assert!(has_barrier(collector, "node.Next = node"), "{collector}");
        assert!(!has_barrier(collector, "node.Value = 1"), "{collector}");
        assert!(!has_barrier(collector, "root = node"), "{collector}");
    }
    assert!(!has_barrier("semispace", "node.Next = node"));
}

#[test]
fn a_copy_of_a_wide_struct_has_a_call_for_each_barrier_and_no_branch() {
    let fields: String = (0..100).map(|n| format!("public Node F{n};")).collect();
    let members = format!("void Subject(ref Wide a, ref Wide b) => a = b; struct Wide {{ {fields} }}");
    let clif = Fixture::new("fast", "Wide wide = default; Subject(ref wide, ref wide)", &members).clif();
    assert_eq!(clif.iter().filter(|line| line.text.contains("write_barrier_through_ref")).count(), 100);
    assert_eq!(clif.iter().filter(|line| line.site.is_none()).count(), 1, "it has one block");
}

#[test]
fn each_trap_has_its_kind_and_its_line_through_inlining() {
    let members = "int Subject(int[] items, int n) {
                       int item = items[n];
                       return Divide(item, n); }
                   static int Divide(int a, int b) => a / b;";
    let method = Fixture::new("fast", "Subject(null, 0)", members).machine_code().method;
    let lines_of = |wanted: Trap| {
        let &(offset, _) = method.traps.iter().find(|(_, trap)| *trap == wanted).expect("it can fail so");
        let (_, chain) = method.positions.iter().find(|(range, _)| range.contains(&offset)).unwrap();
        Vec::from_iter(chain.iter().map(|position| (&*position.method, position.line)))
    };
    assert_eq!(lines_of(Trap::NullReference), [("Test.Subject", 2)]);
    assert_eq!(lines_of(Trap::IndexOutOfRange), [("Test.Subject", 2)]);
    assert_eq!(lines_of(Trap::DivideByZero), [("Test.Divide", 4), ("Test.Subject", 3)]);
}

const GUARDED: &str = "void Subject(Node node) { try { Make().Value = 1; } finally { node.Value = 2; } }";

#[test]
fn a_program_with_no_catch_has_no_handlers_and_no_exception_objects() {
    let fixture = Fixture::new(
        "fast",
        "Subject(null); int.Parse(null)",
        "void Subject(Node node) { lock (node) Make().Value = 1; }",
    );
    assert!(fixture.machine_code().method.landings.is_empty());
    assert!(fixture.program.types.values().all(|heap_type| !heap_type.name.ends_with("Exception")));
}

#[test]
fn in_a_try_region_a_call_and_a_check_both_have_a_landing() {
    let method = Fixture::new("fast", "try { Subject(null); } catch { }", GUARDED).machine_code().method;
    assert_eq!(method.landings.len(), 2);
}

#[test]
fn a_check_is_a_trap_unless_a_try_that_is_entered_often_may_catch_it() {
    let traps = |call| {
        Fixture::new("fast", call, "int Subject(Node node) => node.Value;").machine_code().method.traps.len()
    };
    assert_eq!(traps("Subject(null); try { Make(); } catch { }"), 1);
    assert_eq!(traps("try { Subject(null); } catch { }"), 0);
}

#[test]
fn a_descriptor_counts_the_header_in_its_size_and_its_offsets() {
    let Fixture { program, .. } = Fixture::new("boehm", "Subject()", "Node Subject() => Make();");
    let node = program.types.keys().find(|&id| program.types[id].name == "Node").unwrap();
    let descriptor = Data::lay_out(&program).descriptors[node];
    assert_eq!(descriptor.base_size as usize, HEADER_SIZE + 2 * WORD);
    // References are packed first.
    assert_eq!(descriptor.reference_at(HEADER_SIZE), ("Node.Next", None));
}

#[test]
fn no_two_methods_of_a_type_share_a_place_in_its_table() {
    let members = "int Subject(I i, J j) => i.F() + i.G() + j.H();
                   interface I { int F(); int G(); }
                   interface J { int H(); }
                   class A : I { public int F() => 1; public int G() => 2; }
                   class B : A, J { public int H() => 3; }
                   class C : J { public int H() => 4; }";
    let Fixture { program, .. } =
        Fixture::new("boehm", "Subject(new A(), new B()); Subject(null, new C())", members);
    let dispatch = Data::lay_out(&program).dispatch;
    let mut places = Vec::new();
    for (id, selector) in &program.selectors {
        assert!(dispatch.offset_of(id) < 0, "the table lies below the descriptor");
        for &(receiver, _) in &selector.targets {
            let place = (receiver, dispatch.offset_of(id));
            assert!(!places.contains(&place), "{}", selector.name);
            places.push(place);
        }
    }
    assert!(places.len() >= 6);
}

#[test]
fn a_symbol_survives_the_trip_through_cranelift() {
    let numbered = [Symbol::Function(FunctionId::new(3)), Symbol::Native(NativeId::new(3))];
    for symbol in Symbol::PLAIN.into_iter().chain(numbered) {
        assert_eq!(Symbol::decode(&symbol.encode()), symbol);
    }
}

#[test]
fn a_native_with_another_signature_is_refused_by_name() {
    let mut fixture = Fixture::new("boehm", "Subject(1)", "double Subject(double x) => Math.Sin(x);");
    let sine = fixture.program.natives.values_mut().find(|native| native.name == "Sin").unwrap();
    sine.signature.parameters.clear();
    let refusal = Job::new(&fixture.program, fixture.fast_paths, false).err();
    assert!(matches!(refusal, Some(JitError::UnknownNative(name)) if name == "Sin"));
}

const CALL_GRAPH: &str = "using System.Runtime.CompilerServices;
    static class T {
        static int Main(string[] args) => args.Length == 0 ? A() : args.Length == 1 ? B() : throw new Exception(Why());
        [MethodImpl(MethodImplOptions.NoInlining)] static int A() => BelowA() + 1;
        [MethodImpl(MethodImplOptions.NoInlining)] static int B() => BelowB() + 1;
        [MethodImpl(MethodImplOptions.NoInlining)] static int BelowA() => 6;
        [MethodImpl(MethodImplOptions.NoInlining)] static int BelowB() => 8;
        [MethodImpl(MethodImplOptions.NoInlining)] static string Why() => null;
    }";

fn call_graph() -> (&'static Program, &'static Runtime) {
    let mut program = vm::lower(Source::file("test.mini", CALL_GRAPH)).expect("the program is valid");
    let options = Options { max_heap: Some(64 << 20), ..Options::new("clr".parse().unwrap()) };
    let runtime = Runtime::new(options).unwrap();
    passes::prepare(&mut program, pass_options(runtime.fast_paths(), true));
    (Box::leak(Box::new(program)), runtime)
}

#[test]
fn with_no_helper_only_what_is_called_gets_compiled() {
    let (program, runtime) = call_graph();
    let image = Job::new(program, runtime.fast_paths(), true).unwrap().compile_lazily(0).unwrap();
    let table = Arc::clone(&image.layout.code);
    assert_eq!(table.methods().count(), 0);
    // SAFETY: the image was just made for this runtime.
    assert_eq!(unsafe { runtime.run(image) }, 7);
    let names = table.methods().filter_map(|method| Some(&*method.positions.first()?.1.last()?.method));
    assert_eq!(Vec::from_iter(names.filter(|name| name.starts_with("T."))), ["T.Main", "T.A", "T.BelowA"]);
}

#[test]
fn the_agenda_has_the_nearest_callees_first_and_nothing_that_leads_to_a_throw() {
    let (program, _) = call_graph();
    let name = |id: FunctionId| &*program.functions[id].source.name;
    let named = |wanted| program.functions.keys().find(|&id| name(id) == wanted).unwrap();
    let order_after = |called: &[&'static str]| {
        let mut agenda = Agenda::new(program);
        called.iter().for_each(|it| agenda.take(named(*it), Urgency::Called));
        let mut order = Vec::new();
        while let Some(next) = agenda.next() {
            agenda.take(next, Urgency::Likely);
            order.push(name(next));
        }
        assert_eq!((agenda.progress[named("T.Why")], agenda.queued_instructions()), (Progress::Untouched, 0));
        order
    };
    assert_eq!(order_after(&["T.Main"]), ["T.A", "T.B", "T.BelowA", "T.BelowB"]);
    assert_eq!(order_after(&["T.Main", "T.B"]), ["T.BelowB", "T.A", "T.BelowA"]);
}

#[test]
fn a_stub_that_only_another_stub_calls_is_compiled_too() {
    let fields: String = (0..100).map(|n| format!("public Node F{n};")).collect();
    let members = format!("void Subject(ref Wide a, ref Wide b) => a = b; struct Wide {{ {fields} }}");
    let fixture = Fixture::new("fast", "Wide wide = default; Subject(ref wide, ref wide)", &members);
    let symbols = fixture.job().compile().unwrap().symbols;
    assert!(symbols.iter().any(|(_, name)| name == "runtime.keep_overwritten"));
}

#[test]
fn in_a_large_program_only_code_that_runs_once_allocates_by_a_call() {
    let table: String = (0..super::LARGE_PROGRAM / 2).map(|n| format!("{n},")).collect();
    let mut fixture =
        Fixture::new("fast", "Subject()", &format!("int[] Subject() => new int[] {{ {table} }};"));
    let by_call = |fixture: &Fixture| !fixture.clif_for(Purpose::AllocationCall).is_empty();
    assert!(!by_call(&fixture), "a loop calls it");
    fixture.program.functions[fixture.subject].is_called_rarely = true;
    assert!(by_call(&fixture));
}

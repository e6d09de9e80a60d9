//! Golden tests of the optimiser. Each program is written to show one pass, and its snapshot is the IR of the
//! method `Subject`.

use crate::ir::passes::{self, PassOptions};
use crate::ir::{Printer, Program};
use crate::vm::{self, Source};

/// `call` is made in a loop, so that `Subject` counts as worth optimising.
fn listing(call: &str, members: &str, options: PassOptions) -> String {
    let text = format!(
        "using System.Runtime.CompilerServices;
         class Node {{ public Node Next; public int Value; }}
         static class Test {{
             static void Main() {{ while (true) {{ {call}; }} }}
             [MethodImpl(MethodImplOptions.NoInlining)] static {members}
         }}"
    );
    let mut program = vm::lower(Source::file("test.mini", text)).expect("the program is valid");
    passes::prepare(&mut program, options);
    print_subject(&program)
}

fn print_subject(program: &Program) -> String {
    let function =
        program.functions.values().find(|it| it.source.name == "Test.Subject").expect("it is called");
    let printer = Printer { program, function };
    let mut lines = Vec::new();
    for (id, block) in &function.blocks {
        lines.push(printer.block_header(id));
        let code =
            block.instructions.iter().map(|it| printer.instruction(it)).chain([printer.exit(&block.exit)]);
        lines.extend(code.map(|line| format!("    {line}")));
    }
    lines.join("\n")
}

macro_rules! golden {
    ($($name:ident($call:literal, $members:literal $(, $field:ident: $value:expr)*);)*) => {$(
        #[test]
        #[allow(clippy::needless_update)]
        fn $name() {
            let listing = listing($call, $members, PassOptions { $($field: $value,)* ..PassOptions::EVERY_PASS });
            insta::assert_snapshot!(stringify!($name), listing, $members);
        }
    )*};
}

golden! {
    ssa_passes_a_changing_variable_as_a_parameter(
        "Subject(1)",
        "int Subject(int n) { int sum = 0; while (sum < n) sum += 2; return sum; }",
        optimize: false
    );
    blocks_are_joined_and_unreached_ones_dropped(
        "Subject(1)",
        "int Subject(int n) { do { n++; break; } while (true); return n; }",
        optimize: false
    );
    simplify_folds_constants_through_branches(
        "Subject(1)",
        "int Subject(int n) { int k = 3; if (k * 2 > 5) k = 1; else k = n; return n * k + (k - 1); }"
    );
    fold_leaves_a_division_that_faults("Subject()", "int Subject() { int zero = 0, six = 6; return six / 2 / zero; }");
    dead_code_goes_but_an_unused_allocation_stays(
        "Subject(1)",
        "void Subject(int n) { int unused = n * n; var garbage = new Node(); }"
    );
    faults_do_not_rejoin(
        "Subject(null)",
        "int Subject(Node node) { if (node == null) Fail(); return node.Value; }
         [MethodImpl(MethodImplOptions.NoInlining)] static void Fail() => throw new Exception();"
    );
    devirtualize_calls_an_only_target_and_tests_for_a_few(
        "Subject(new A()); Subject(new B())",
        "int Subject(A a) => a.Shared() + a.Own();
         class A { public virtual int Shared() => 1; public virtual int Own() => 2; }
         class B : A { public override int Own() => 3; }"
    );
    devirtualize_tests_once_for_the_types_that_share_a_target(
        "Subject(new A()); Subject(new B()); Subject(new C()); Subject(new D())",
        "int Subject(A a) => a.Own();
         class A { public virtual int Own() => 1; } class B : A { }
         class C : A { public override int Own() => 2; } class D : C { }"
    );
    devirtualize_follows_a_type_through_a_result_and_a_loop(
        "Subject(1); Make(new B()).Own()",
        "int Subject(int n) { A a = new A(); while (a.Own() < n) a = Make(a); return n; }
         [MethodImpl(MethodImplOptions.NoInlining)] static A Make(A unused) => new A();
         class A { public virtual int Own() => 1; } class B : A { public override int Own() => 2; }"
    );
    inline_specializes_a_loop_for_a_known_source_and_lambda(
        "Subject(null); new List<int>().Count(n => n < 0)",
        "int Subject(int[] a) => a.Count(n => IsWanted(n));
         [MethodImpl(MethodImplOptions.NoInlining)] static bool IsWanted(int n) => n > 7;"
    );
    inline_honours_method_impl(
        "Subject(1)",
        "int Subject(int n) => Twice(n) + Kept(n);
         static int Twice(int n) => n + n;
         [MethodImpl(MethodImplOptions.NoInlining)] static int Kept(int n) => n;"
    );
    jump_threading_skips_the_test_of_an_inlined_bool(
        "Subject(null)",
        "void Subject(Node node) { if (IsLast(node)) node.Value = 1; }
         static bool IsLast(Node node) => node != null && node.Next == null;"
    );
    jump_threading_remembers_an_earlier_branch(
        "Subject(null)",
        "void Subject(Node node) { if (node == null) return; node.Value = 1; if (node != null) node.Next = null; }"
    );
    slots_become_variables_once_methods_are_inlined(
        "Subject(1)",
        "int Subject(int n) { var c = new Counter(); c.Add(n); c.Add(n); return c.Total; }
         struct Counter { public int Total; public void Add(int n) => Total += n; }"
    );
    value_numbering_reloads_only_what_a_store_may_have_changed(
        "Subject(null, null)",
        "int Subject(Node a, Node b) { int first = a.Next.Value; b.Value = 0; return first + a.Next.Value; }"
    );
    value_numbering_keeps_volatile_loads(
        "Subject()",
        "int Subject() => flag + flag; static volatile int flag = 1;"
    );
    strip_mining_leaves_out_invariants_checks_and_polls(
        "Subject(null, 1)",
        "void Subject(Node node, int n) { for (int i = 0; i < n; i++) sums[i] = node.Value; }
         static readonly long[] sums = new long[9];"
    );
    strip_mining_divides_by_a_variable_step(
        "Subject(null, 3)",
        "void Subject(bool[] crossed, int prime) { for (int i = prime; i < crossed.Length; i += prime) crossed[i] = true; }"
    );
    vectorize_guards_against_one_array_being_the_other(
        "Subject(null, null, 2)",
        "void Subject(double[] a, double[] b, double k) { for (int i = 1; i < a.Length; i++) a[i] = b[i - 1] * k; }"
    );
    vectorize_counts_in_lanes_and_leaves_an_exit_to_the_scalar_loop(
        "Subject(null)",
        "int Subject(int[] a) { int count = 0; foreach (int x in a) { if (x == 0) break; if (x > 9) count++; } return count; }"
    );
    vectorize_keeps_bytes_in_small_lanes(
        "Subject(null)",
        "void Subject(byte[] a) { for (int i = 0; i < a.Length; i++) a[i] = (byte)((a[i] + 100) / 2); }"
    );
    vectorize_takes_small_structs_whole(
        "Subject(null, 2)",
        "void Subject((float X, float Y)[] a, float k) { for (int i = 0; i < a.Length; i++) a[i] = (a[i].X * k, a[i].Y * 3); }"
    );
    vectorize_leaves_a_sum_of_floats_in_order(
        "Subject(null)",
        "float Subject(float[] a) { float sum = 0; foreach (float x in a) sum += x; return sum; }"
    );
    unroll_writes_out_a_few_iterations(
        "Subject(null)",
        "int Subject(int[] a) { int sum = 0; for (int i = -1; i <= 1; i++) if (i != 0) sum += a[i + 1]; return sum; }"
    );
    bounds_checks_go_where_the_index_is_proved(
        "Subject(null)",
        "void Subject(int[] a) { for (int i = a.Length - 1; i >= 0; i--) a[i] = a[i + 1]; }"
    );
    if_conversion_replaces_a_choice_between_integers(
        "Subject(1, 2)",
        "int Subject(int a, int b) => a > b ? a - b : b;"
    );
    regions_go_where_nothing_can_throw_or_nothing_is_cleaned_up(
        "try { Subject(null, 1); } catch { }",
        "void Subject(Node node, int n) { try { n /= 2; } catch { n = 0; } using (new Scope()) node.Value = n; }
         struct Scope : IDisposable { public void Dispose() { } }"
    );
    regions_go_where_no_caller_catches(
        "Subject(null); try { Console.WriteLine(); } catch { }",
        "void Subject(Node node) { lock (node) node.Next.Value = 1; }"
    );
    landings_bring_each_value_as_it_was_at_the_throw(
        "Subject(null)",
        "int Subject(Node node) { int stage = 1; try { node = node.Next; stage = 2; return node.Value; } catch { return stage; } }"
    );
    a_loop_with_two_ways_in_gets_a_dispatcher(
        "Subject(1)",
        "int Subject(int n) { if (n > 5) goto middle; top: n += 3; middle: n *= 2; if (n < 100) goto top; return n; }",
        optimize: false
    );
    class_checks_go_where_a_caller_or_an_earlier_use_has_made_them(
        "Subject(Outer.Value)",
        "int Subject(int n) => Outer.Value + Inner.Value + Inner.Value + Early.Value;
         static class Outer { public static int Value = Environment.ProcessorCount; }
         static class Inner { public static int Value = Outer.Value; }
         static class Early { public static int Value = new List<int> { 1, 2 }.Count; }"
    );
    loop_versioning_gives_a_copy_without_class_checks(
        "Subject(null)",
        "void Subject(Node node) { for (; node != null; node = node.Next) node.Value = Lazy.Value; }
         static class Lazy { public static int Value = Environment.ProcessorCount; }"
    );
    a_store_is_checked_only_where_a_narrower_array_is_viewed(
        "Subject(new Node[1], new string[1], (new Leaf[1])[0])",
        "void Subject(Node[] nodes, object[] objects, Node node) { nodes[0] = node; objects[0] = null; }
         class Leaf : Node { }"
    );
    comparing_two_typeofs_is_a_constant(
        "Subject()",
        "int Subject() => Size<long>();
         static int Size<T>() => typeof(T) == typeof(int) ? 4 : typeof(T) != typeof(long) ? 0 : 8;"
    );
    polls_are_left_out_where_every_iteration_allocates(
        "Subject(1)",
        "void Subject(int n) { while (n != 1) { new Node(); n /= 2; } while (n != 0) n /= 2; }"
    );
    polls_come_between_two_long_calls(
        "Subject(1)",
        "int Subject(int n) => n < 2 ? Short() + Short() : n == 2 ? Subject(1) : Subject(n - 1) + Subject(n - 2);
         [MethodImpl(MethodImplOptions.NoInlining)] static int Short() => 1;"
    );
    allocations_share_a_limit_check("Subject()", "Node Subject() => new Node { Next = new Node() };");
    young_stores_end_at_a_safe_point(
        "Subject(null)",
        "Node Subject(Node old) { var node = new Node(); node.Next = old; node.Next = Subject(old); return node; }"
    );
    a_conservative_collector_gets_no_polls_and_keeps_its_barriers(
        "Subject(1)",
        "Node Subject(int n) { while (n != 0) n--; return new Node { Next = new Node() }; }",
        polls: false, bump_allocation: false, largest_group: 0, born_young_up_to: None
    );
}

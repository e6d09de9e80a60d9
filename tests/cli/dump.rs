//! `mini dump`. After a deliberate change to a listing: `INSTA_UPDATE=always cargo test --test cli dump`.

use std::collections::BTreeSet;

use crate::{Folder, MISTYPED};

/// One allocation, one store that needs a barrier, and one loop that needs a poll.
const LIST: &str = "\
class Node { public Node Next; public int Value; }

static class Program
{
    static Node first;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Node Append(Node tail)
    {
        return tail.Next = new Node();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Node Last(Node node)
    {
        while (node.Next != null) node = node.Next;
        return node;
    }

    static void Main()
    {
        object boxed = Last(Append(first = new Node())).Value + 1;
        GC.KeepAlive(boxed);
    }
}
";

fn dump_of(source: &str, words: &str) -> String {
    Folder::with(&[("list.mini", source)]).mini(&format!("dump {words} list.mini")).exits(0).stdout
}

fn dump(words: &str) -> String {
    dump_of(&format!("using System.Runtime.CompilerServices;\n{LIST}"), words)
}

/// The instructions under every label of this name.
fn labelled<'a>(listing: &'a str, label: &str) -> Vec<&'a str> {
    let runs = listing.split("┌ ").filter_map(|run| run.strip_prefix(label)?.strip_prefix('\n'));
    runs.flat_map(|run| run.lines().map_while(|line| line.trim_start().strip_prefix('│')))
        .map(str::trim)
        .collect()
}

#[test]
fn the_front_end_is_listed_beside_its_source() {
    insta::assert_snapshot!(
        "tokens",
        dump_of("List<int> a = null;\nvar b = (long)a.Count < 2 >> 1;", "tokens")
    );
    insta::assert_snapshot!("ast", dump("ast"));
    insta::assert_snapshot!("types", dump("types"));
    insta::assert_snapshot!("layout", dump("layout"));
}

/// Cranelift chooses other shifts on a processor from before 2013.
#[cfg(target_arch = "x86_64")]
fn has_recorded_instructions() -> bool {
    is_x86_feature_detected!("bmi2")
}

/// Cranelift chooses other atomics on a processor from before Armv8.1.
#[cfg(target_arch = "aarch64")]
fn has_recorded_instructions() -> bool {
    std::arch::is_aarch64_feature_detected!("lse")
}

#[test]
fn the_back_end_is_listed_for_each_collector() {
    for collector in ["boehm", "clr"] {
        let machine_code = has_recorded_instructions().then_some(["stackmaps", "asm"]);
        let stages = ["ir", "clif"].into_iter().chain(machine_code.into_iter().flatten());
        for stage in stages {
            let listing = dump(&format!("{stage} --gc {collector} --method Append"));
            // From CLIF on, Arm has its fences.
            let cpu = if stage == "ir" { String::new() } else { format!("_{}", std::env::consts::ARCH) };
            insta::assert_snapshot!(format!("{stage}_{collector}{cpu}"), listing);
        }
    }
}

#[test]
fn a_bump_allocator_has_no_call_and_no_atomic_on_its_fast_path() {
    for collector in ["clr", "semispace"] {
        for stage in ["clif", "asm"] {
            let listing = dump(&format!("{stage} --gc {collector}"));
            let fast = labelled(&listing, "allocation fast path").join("\n");
            assert!(fast.contains("thread.cursor") && fast.contains("thread.limit"), "{listing}");
            for word in ["call", "\nlock", "atomic", "xchg", "fence", "\nbl ", "\nblr", "\ndmb", "\nldaxr"] {
                assert!(!fast.contains(word), "`{word}` in:\n{fast}");
            }
            assert!(
                labelled(&listing, "allocation slow path").iter().any(|row| row.contains("runtime.refill"))
            );
            assert!(labelled(&listing, "poll").iter().any(|row| row.contains("thread.poll")));
            assert!(
                listing.lines().any(|line| line.contains("stack map: ") && !line.contains("no references"))
            );
        }
    }
}

#[test]
fn boehm_has_no_poll_and_no_stack_map_but_a_call_and_an_atomic() {
    let atomics: &[&str] = if cfg!(target_arch = "x86_64") { &["lock"] } else { &["ldset", "stlxr"] };
    for (stage, atomics) in [("clif", &["atomic_rmw"][..]), ("asm", atomics)] {
        let listing = dump(&format!("{stage} --gc boehm --library"));
        for word in ["poll", "stack map", "fast path"] {
            assert!(!listing.contains(word), "`{word}` in:\n{listing}");
        }
        assert!(labelled(&listing, "allocation call").iter().any(|row| row.contains("runtime.allocate")));
        assert!(
            labelled(&listing, "write barrier").iter().any(|row| atomics.iter().any(|it| row.contains(it)))
        );
    }
}

/// The names in each stack map, without the places, which differ from stage to stage.
fn named_roots(listing: &str) -> BTreeSet<Vec<&str>> {
    let maps = listing.lines().filter_map(|line| Some(line.split_once("stack map: ")?.1));
    let names = |map| {
        let roots = str::split(map, ", ").filter_map(|root| Some(root.rsplit_once(" in ")?.0));
        Vec::from_iter(BTreeSet::from_iter(roots))
    };
    maps.map(names).collect()
}

#[test]
fn a_stack_map_names_its_variables_at_every_stage() {
    let source = "using System.Runtime.CompilerServices;
        P.Locals(new(), new()); P.Addressed(); P.Temporaries(); P.Inlines(); P.Looping(new(), 9);
        class Node { public Node Next; }
        struct Pair { public int Count; public Node Left; }
        static class P {
            static Node shared = new();
            [MethodImpl(MethodImplOptions.NoInlining)] static Node Use(object a, object b = null) => new();
            [MethodImpl(MethodImplOptions.NoInlining)] static void Fill(out Node node) => node = new();
            [MethodImpl(MethodImplOptions.NoInlining)] public static void Locals(Node given, Pair pair) {
                Node made = Use(null);
                GC.Collect();
                Use(given, pair.Left).Next = made;
            }
            [MethodImpl(MethodImplOptions.NoInlining)] public static void Addressed() { Fill(out Node filled); }
            [MethodImpl(MethodImplOptions.NoInlining)] public static void Temporaries() {
                Use(shared, Use(null));
                Use(new Node(), Use(null));
                Use(Use(null), Use(null));
            }
            [MethodImpl(MethodImplOptions.NoInlining)] public static void Inlines() => Inlined();
            [MethodImpl(MethodImplOptions.AggressiveInlining)] static void Inlined() {
                Node inner = Use(null);
                Use(inner, Use(null));
            }
            [MethodImpl(MethodImplOptions.NoInlining)] public static void Looping(Node last, int count) {
                for (int i = 0; i < count; i++)
                    try { last = Use(last); } catch (Exception) { Use(last); }
            }
        }";
    let expected: [(&str, &[&str]); 7] = [
        ("Locals", &["given", "made", "pair.Left"]),
        ("Addressed", &["filled"]),
        ("Temporaries", &["P.shared"]),
        ("Temporaries", &["the new Node"]),
        ("Temporaries", &["the result of P.Use"]),
        ("Inlines", &["inner of P.Inlined"]),
        ("Looping", &["last"]),
    ];
    for stage in ["ir", "clif", "asm", "stackmaps"] {
        for (method, names) in expected {
            let listing = dump_of(source, &format!("{stage} --method {method}"));
            assert!(named_roots(&listing).contains(names), "no {names:?} in:\n{listing}");
        }
    }
}

#[test]
fn the_ir_shows_the_barriers_and_the_roots_that_are_compiled() {
    for collector in ["boehm", "clr", "fast", "semispace"] {
        let [ir, clif] = ["ir", "clif"].map(|stage| {
            dump_of(include_str!("../../programs/tour.mini"), &format!("{stage} --gc {collector}"))
        });
        assert_eq!(lines_with_a_barrier(&ir), lines_with_a_barrier(&clif), "under {collector}");
        assert_eq!(lines_with_a_barrier(&ir).is_empty(), collector == "semispace");
        // A check that fails in a `try` is a call only from the CLIF on.
        assert!(named_roots(&ir).is_subset(&named_roots(&clif)), "under {collector}");
        assert_eq!(named_roots(&ir).is_empty(), collector == "boehm");
    }
    let early = dump("ir --after inline");
    assert!(!early.contains("barrier") && !early.contains("stack map"), "{early}");
}

/// The quoted source lines under which a write barrier is listed.
fn lines_with_a_barrier(listing: &str) -> BTreeSet<&str> {
    let mut quoted = "";
    let mut lines = BTreeSet::new();
    for line in listing.lines().map(str::trim) {
        let place = line.split(' ').next().unwrap_or_default();
        if place.rsplit(':').next().is_some_and(|number| number.parse::<u32>().is_ok()) {
            quoted = line;
        } else if line == "┌ write barrier" {
            lines.insert(quoted);
        }
    }
    lines
}

#[test]
fn every_stage_lists_the_whole_tour_without_a_raw_address() {
    let tour = |stage| dump_of(include_str!("../../programs/tour.mini"), &format!("{stage} --library"));
    for stage in ["tokens", "ast", "types", "layout", "ir", "stackmaps"] {
        assert!(tour(stage).contains("List"), "{stage}");
    }
    for stage in ["clif", "asm"] {
        let (first, second) = (tour(stage), tour(stage));
        let difference = first.lines().zip(second.lines()).find(|(a, b)| a != b);
        assert_eq!(difference, None, "an address differs from run to run, so it needs a name");
    }
}

#[test]
fn indirect_calls_are_named_and_data_is_not_taken_for_code() {
    let source = "\
        object[] all = { 1, \"a\", 2.5, 'c', true, 7L, new Exception() };
        double sum = Math.Sin(args.Length) % 1.5;
        foreach (object each in all)
            switch (each.GetHashCode())
            {
                case 0: case 3: case 6: case 9: case 12: sum++; break;
                case 1: case 4: case 7: case 10: sum /= 3; break;
                case 2: case 5: case 8: case 11: sum = -sum; break;
            }
        Console.WriteLine(sum);";
    let listing = dump_of(source, "asm");
    let lines: Vec<_> = listing.lines().map(str::trim).collect();
    let after = |part: &str| lines[lines.iter().position(|line| line.contains(part)).expect(part) + 1];
    assert!(after("; virtual object.GetHashCode").contains("stack map"), "{listing}");
    assert!(!after("; runtime.Sin, which never collects").contains("stack map"), "{listing}");
    assert!(listing.contains("(jump table)") && listing.contains("<runtime.remainder>"), "{listing}");
    for line in lines.iter().filter(|line| ["j", "b ", "b."].iter().any(|it| line.starts_with(it))) {
        assert!(!line.contains("0x"), "`{line}` has no label in:\n{listing}");
    }
    assert!(
        ["ud2", "udf", "jmp", "b ", "ret"].iter().any(|end| lines[lines.len() - 1].contains(end)),
        "{listing}"
    );
}

#[test]
fn the_library_is_hidden_unless_it_is_asked_for() {
    let source = "var list = new List<int>();\nlist.Add(1);";
    let heading = "List<int>.Add, under clr";
    assert!(!dump_of(source, "ir --no-opt").contains(heading));
    assert!(dump_of("Console.Write(1);", "ir").starts_with("Program.Main, under clr"));
    assert!(dump_of(source, "ir --no-opt --library").contains(heading));
    assert!(dump_of(source, "ir --no-opt --method List.Add").starts_with(heading));
}

#[test]
fn a_method_that_is_always_inlined_is_shown_in_its_caller() {
    let source = "static class P {\nstatic int Twice(int x) => x * 2;\nstatic int Main(string[] a) => Twice(a.Length); }";
    assert!(dump_of(source, "ir --method Twice").contains("(inlined P.Twice)"));
    assert!(dump_of(source, "ir --method Twice --no-opt").starts_with("P.Twice, under clr"));
}

#[test]
fn the_ir_is_listed_after_any_pass() {
    let source = "static class P {\nstatic int Twice(int x) => x * 2;\n\
                  static int Main(string[] a) { int n = a.Length; while (n > 9) n /= 3; return Twice(n); } }";
    let after = |words: &str| dump_of(source, &format!("ir --method Main --after {words}"));
    let has_block_parameter =
        |listing: String| listing.lines().any(|line| line.contains("jump block") && line.contains('('));
    assert!(!has_block_parameter(after("blocks")) && has_block_parameter(after("ssa")));
    assert!(after("devirtualize").contains("call P.Twice") && !after("inline").contains("call P.Twice"));
    assert!(!after("strip_mining").contains("poll") && after("polls").contains("poll"));
    assert_eq!(after("young_stores"), dump_of(source, "ir --method Main"));
    // A pass that is skipped leaves the IR as it was.
    assert_eq!(after("inline --no-opt"), after("ssa --no-opt"));

    let folder = Folder::with(&[("a.mini", source)]);
    folder.mini("dump ir a.mini --after inlining").exits(2).tells("value_numbering");
    folder.mini("dump asm a.mini --after inline").exits(2).tells("takes no --after");
}

#[test]
fn a_local_function_or_a_property_has_one_name_at_every_stage() {
    let source = "\
        Console.Write(Twice(new Unit().Health) + 1000);
        static int Twice(int x) => x * 2000;
        class Unit { public int Health => 3000; }";
    for stage in ["ast", "types", "ir"] {
        for (method, number) in [("Twice", "2000"), ("Unit.Health", "3000")] {
            let listing = dump_of(source, &format!("{stage} --no-opt --method {method}"));
            let shown: Vec<_> =
                ["1000", "2000", "3000"].into_iter().filter(|it| listing.contains(it)).collect();
            assert_eq!(shown, [number], "{listing}");
        }
    }
}

#[test]
fn a_stage_needs_only_the_stages_before_it() {
    let folder = Folder::with(&[("a.mini", MISTYPED), ("b.mini", "int = ;")]);
    folder.mini("dump ast a.mini").exits(0).prints("local two: int");
    folder.mini("dump types a.mini").exits(65).tells("a.mini:2");
    folder.mini("dump tokens b.mini").exits(0).prints("type keyword");
    folder.mini("dump ast b.mini").exits(65);
}

#[test]
fn a_wrong_name_gets_the_right_ones() {
    let folder = Folder::with(&[("a.mini", "static class P { static void Main() { } }")]);
    folder.mini("dump bytecode a.mini").exits(2).tells("stackmaps");
    folder.mini("dump asm a.mini --method Mian").exits(2).tells("no method `Mian`; it has P.Main");
    folder.mini("dump layout a.mini --method Main").exits(2).tells("takes no --method");
}

#[test]
fn a_deep_tree_is_listed_in_space_that_grows_with_it() {
    let source = format!("int a = 1;\nConsole.WriteLine({});", ["a"; 10_000].join(" + "));
    for stage in ["ast", "types"] {
        assert!(dump_of(&source, stage).len() < 5_000_000);
    }
}

#[test]
fn a_programs_text_cannot_command_the_terminal() {
    let folder = Folder::with(&[("a.mini", "Console.WriteLine(\"\u{1b}]0;title\u{7}\");")]);
    for stage in ["tokens", "ast", "types", "ir", "clif", "asm"] {
        let coloured = crate::finish(
            folder.command(&format!("dump {stage} a.mini")).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR"),
        );
        assert!(coloured.stdout.contains("\u{1b}[") && !coloured.stdout.contains("\u{1b}]"), "{stage}");
    }
}

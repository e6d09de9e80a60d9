//! Programs past a limit. On Linux they run under a memory cap, so one that is not refused early fails its test.

use std::path::Path;
use std::process::Command;

use crate::support::{Finished, finish, mini};
use crate::{live_values, nest, nested_loops, repeat, save};

fn run_capped(path: &Path, collector: &str) -> Finished {
    // An emulator would be held to the cap itself. With no cap, at least the heap has the limit that it would give.
    if !cfg!(target_os = "linux") || std::env::var_os("MINI_EMULATED").is_some() {
        return finish(mini(["--gc", collector, "--max-heap", "600M"]).arg(path));
    }
    let script = r#"ulimit -v 2000000 && exec "$@""#;
    finish(
        Command::new("sh")
            .args(["-c", script, "sh", env!("CARGO_BIN_EXE_mini"), "--gc", collector])
            .arg(path),
    )
}

#[track_caller]
fn assert_ends(finished: &Finished, status: i32, message: &str) {
    let Finished { stderr, .. } = finished;
    assert_eq!(finished.status, Some(status), "{stderr:.2000}");
    assert!(stderr.contains(message), "no `{message}` in {stderr:.2000}");
    assert!(stderr.len() < 100_000, "the message takes {} bytes", stderr.len());
}

#[track_caller]
fn assert_refused(name: &str, source: &str, message: &str) {
    assert_ends(&run_capped(&save(name, source), "clr"), 65, message);
}

#[track_caller]
fn assert_faults(name: &str, source: &str, exception: &str) {
    for collector in ["boehm", "clr", "fast"] {
        let message = format!("Unhandled exception. System.{exception}");
        assert_ends(&run_capped(&save(name, source), collector), 70, &message);
    }
}

#[test]
fn a_source_may_have_16_megabytes_and_no_more() {
    let program = "Console.Write(7); // ";
    let at_limit = format!("{program}{}", "x".repeat((16 << 20) - program.len()));
    assert_eq!(run_capped(&save("largest", &at_limit), "clr").stdout, "7");
    assert_ends(&run_capped(&save("too-large", &(at_limit + "x")), "clr"), 66, "larger than the limit of 16");
}

#[test]
fn finally_blocks_that_would_be_copied_without_end() {
    let cleanups = nest(40, "try { Console.Write(1); } finally {", "Console.Write(2);", "}");
    assert_refused(
        "nested-cleanups",
        &format!("try {{ {cleanups} }} catch {{ }}"),
        "need more than 10000 copies",
    );
}

#[test]
fn an_endless_source() {
    assert_ends(&run_capped(Path::new("/dev/zero"), "clr"), 66, "larger than the limit");
}

#[test]
fn brackets_nested_too_deep() {
    let message = "nested more than 1000 deep";
    assert_refused("one-bracket-too-many", &format!("int x = {};", nest(1_001, "(", "1", ")")), message);
    assert_refused("deep-blocks", &nest(200_000, "{", "", "}"), message);
    assert_refused("deep-indices", &format!("int x = {};", nest(200_000, "a[", "0", "]")), message);
    assert_refused("unclosed-brackets", &"(".repeat(200_000), message);
}

#[test]
fn chains_too_long() {
    let chains = [
        ("sum", format!("int x = 1{};", " + 1".repeat(100_000))),
        ("negation", format!("bool x = {}true;", "!".repeat(100_000))),
        ("assignment", format!("int x; {}1;", "x = ".repeat(100_000))),
        ("members", format!("var x = \"\"{};", ".Trim()".repeat(100_000))),
        ("conditional", format!("int x = {}1;", "true ? 1 : ".repeat(100_000))),
        ("lambdas", format!("Action x = {}1;", "y => ".repeat(100_000))),
        ("ifs", format!("{};", "if (true) ".repeat(100_000))),
        ("array-type", format!("int{} x;", "[]".repeat(100_000))),
    ];
    for (name, source) in chains {
        assert_refused(&format!("long-{name}"), &source, "deep");
    }
}

#[test]
fn type_arguments_and_strings_nested_too_deep() {
    assert_refused("deep-type", &format!("{} x = null;", nest(100_000, "List<", "int", ">")), "deep");
    assert_refused("deep-string", &format!("var x = {};", nest(100_000, "$\"{", "1", "}\"")), "deep");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    assert_refused("syntax-errors", &"int = ;\n".repeat(50_000), "error");
    assert_refused("type-errors", &"unknown = 1;\n".repeat(50_000), "unknown");
    assert_refused("errors-on-one-line", &"unknown = 1; ".repeat(50_000), "unknown");
}

#[test]
fn generics_that_grow_without_end() {
    let programs = [
        ("method", "P.F(1); class P { public static void F<T>(T x) { F(new List<T>()); } }"),
        (
            "doubling",
            "P.F<int>(); class Two<A, B> { } class P { public static void F<T>() { F<Two<T, T>>(); } }",
        ),
        ("class", "new C<int>().F(); class C<T> { public void F() { new C<C<T>>().F(); } }"),
        ("static", "_ = C<int>.Next; class C<T> { public static object Next = C<T[]>.Next; }"),
        ("branching", "P.F<int>(); class P { public static void F<T>() { F<List<T>>(); F<T[]>(); } }"),
    ];
    for (name, source) in programs {
        assert_refused(&format!("endless-{name}"), source, "generic expansion");
    }
}

#[test]
fn structs_too_large_or_too_deep() {
    let chain = |length: usize, fields: &str| {
        let structs = repeat(length, |n| format!("struct S{} {{ public S{n} {fields}; }}\n", n + 1));
        format!("Console.Write(new S{length}[1].Length);\nstruct S0 {{ public long X; }}\n{structs}")
    };
    assert_refused("wide-struct", &chain(60, "A, B"), "larger than 16384 bytes");
    assert_refused("deep-struct", &chain(5_000, "A"), "more than 100 structs deep");
}

#[test]
fn loops_nested_too_deep() {
    for depth in [201, 10_000] {
        assert_refused(
            &format!("loops-{depth}"),
            &nested_loops(depth),
            "loops are nested more than 200 deep",
        );
    }
}

#[test]
fn too_many_values_alive() {
    let message = "`Program.Main` keeps too many values alive";
    assert_refused("live-references", &live_values(20_000, "new int[1]", ".Length", ""), message);
    let branch = "if (args.Length > 0) return;";
    assert_refused("live-numbers", &live_values(20_000, "args.Length + 1", "", branch), message);
    let calls = repeat(20_000, |n| format!("Make(out var v{n});\n"));
    assert_refused("live-addresses", &(calls + "void Make(out object made) => made = null;"), message);
}

#[test]
fn arrays_too_long() {
    let array = |ty: &str, length: &str| format!("long n = {length}; Console.Write(new {ty}[n].Length);");
    assert_faults("longest-array", &array("byte", "0x7FFF_FFC8"), "OutOfMemoryException");
    assert_faults("array-of-16-gigabytes", &array("long", "0x7FFF_FFC7"), "OutOfMemoryException");
    assert_faults("array-length-past-int", &array("byte", "0x1_0000_0001"), "OverflowException");
    assert_faults("array-length-negative", &array("byte", "-1"), "OverflowException");
}

#[test]
fn strings_too_long() {
    assert_faults(
        "longest-string",
        "Console.Write(new string('x', 0x3FFF_FFE0).Length);",
        "OutOfMemoryException",
    );
    assert_faults(
        "padded-string",
        "Console.Write(\"x\".PadLeft(int.MaxValue).Length);",
        "OutOfMemoryException",
    );
    // Its length would be 2^32, which wraps round to zero.
    let replaced = "var s = new string('x', 65536); Console.Write(s.Replace(\"x\", s).Length);";
    assert_faults("replaced-string", replaced, "OutOfMemoryException");
}

//! Programs as large as people or their code generators write. Each is also run at a tenth of its size.

use crate::support::{finish, mini};
use crate::{live_values, nest, nested_loops, repeat, save};

/// `program` gives the source for a size, and the number that it prints. `zero` is no constant to the compiler.
fn assert_runs(name: &str, full_size: usize, program: impl Fn(usize) -> (String, usize)) {
    let saved = [full_size / 10, full_size].map(|size| {
        let (source, expected) = program(size);
        (save(&format!("{name}-{size}"), &format!("int zero = args.Length;\n{source}")), expected)
    });
    for (path, expected) in saved {
        let finished = finish(mini(["run"]).arg(&path));
        assert_eq!(finished.status, Some(0), "{}: {:.2000}", path.display(), finished.stderr);
        assert_eq!(finished.stdout, format!("{expected}\n"), "{}", path.display());
    }
}

#[test]
fn a_program_of_100_000_lines() {
    assert_runs("lines", 100_000, |lines| {
        let classes = lines / 10;
        let calls = repeat(classes, |n| format!("total += new C{n}().Add(zero);\n"));
        let class = |n| {
            format!(
                "class C{n} {{
                    int[] items = {{ {n}, 1 }};
                    public int Add(int sum) {{
                        foreach (int item in items) {{
                            if (item > 0) sum += item;
                        }}
                        return sum;
                    }}
                }}\n"
            )
        };
        let source = format!("long total = 0;\n{calls}Console.WriteLine(total);\n{}", repeat(classes, class));
        (source, (1..=classes).sum())
    });
}

#[test]
fn a_method_of_10_000_branches() {
    assert_runs("branches", 10_000, |count| {
        let branches = repeat(count, |n| format!("if (items[{n} % 3] == zero) total += {n};\n"));
        let source =
            format!("int[] items = {{ 0, 1, 1 }};\nint total = 0;\n{branches}Console.WriteLine(total);");
        (source, (0..count).step_by(3).sum())
    });
}

#[test]
fn an_expression_of_10_000_terms() {
    assert_runs("terms", 10_000, |count| {
        let terms = repeat(count, |n| format!(" + (zero ^ {n})"));
        (format!("Console.WriteLine(0{terms});"), (0..count).sum())
    });
}

#[test]
fn a_string_of_10_000_parts() {
    assert_runs("parts", 10_000, |count| {
        (format!("Console.WriteLine((\"\"{}).Length);", " + zero + \",\"".repeat(count / 2)), count)
    });
}

#[test]
fn a_switch_of_5_000_cases() {
    assert_runs("cases", 5_000, |count| switch(count, "n * 7", |n| (n * 7).to_string()));
}

#[test]
fn a_switch_of_5_000_strings() {
    assert_runs("string-cases", 5_000, |count| switch(count, "\"k\" + n", |n| format!("\"k{n}\"")));
}

/// Takes every case once.
fn switch(count: usize, subject: &str, label: impl Fn(usize) -> String) -> (String, usize) {
    let cases = repeat(count, |n| format!("case {}: total += {n}; break;\n", label(n)));
    let turns = format!("for (int n = zero; n < {count}; n++) switch ({subject}) {{\n{cases}}}");
    (format!("int total = 0;\n{turns}\nConsole.WriteLine(total);"), (0..count).sum())
}

#[test]
fn a_chain_of_5_000_else_ifs() {
    assert_runs("else-ifs", 5_000, |count| {
        let tests = repeat(count, |n| format!("if (zero + {count} == {n} + 1) total = {n};\nelse "));
        (format!("int total;\n{tests}total = 0;\nConsole.WriteLine(total);"), count - 1)
    });
}

#[test]
fn a_table_of_100_000_numbers() {
    assert_runs("table", 100_000, |count| {
        let items = repeat(count, |n| format!("{n},\n"));
        (format!("int[] table = {{\n{items}}};\nConsole.WriteLine(table[zero + {count} - 1]);"), count - 1)
    });
}

#[test]
fn brackets_nested_1_000_deep() {
    assert_runs("brackets", 1_000, |depth| {
        (format!("Console.WriteLine{};", nest(depth, "(1 + ", "zero", ")")), depth)
    });
}

#[test]
fn a_tree_nearly_25_000_levels_high() {
    assert_runs("height", 24_900, |height| (format!("Console.WriteLine({}zero);", "~".repeat(height)), 0));
}

#[test]
fn loops_nested_200_deep() {
    assert_runs("loops", 200, |depth| (nested_loops(depth), 1));
}

#[test]
fn references_alive_across_1_000_allocations() {
    assert_runs("live", 1_000, |count| (live_values(count, "new int[zero + 1]", ".Length", ""), count));
}

/// The struct is copied into an old object, directly and through a `ref`, and through a `ref` to a local.
fn wide_struct(count: usize) -> (String, usize) {
    let fields = repeat(count, |n| format!("public int[] F{n};\n"));
    let last = format!("F{}", count - 1);
    let source = format!(
        "var old = new Holder();
         GC.Collect();
         GC.Collect();
         Holder.Make(out old.A);
         old.B = Holder.Made();
         Holder.Make(out Wide local);
         GC.Collect(0);
         Console.WriteLine(old.A.{last}.Length + old.B.{last}.Length + local.{last}.Length);
         struct Wide {{ {fields} }}
         class Holder {{
             public Wide A, B;
             public static Wide Made() => new Wide {{ {last} = new int[7] }};
             public static void Make(out Wide wide) => wide = Made();
         }}"
    );
    (source, 21)
}

#[test]
fn a_struct_of_2_000_references() {
    assert_runs("wide", 2_000, wide_struct);
}

#[test]
fn a_wide_struct_is_copied_with_its_barriers() {
    let path = save("wide-verified", &wide_struct(100).0);
    for collector in ["boehm", "clr", "fast"] {
        for flags in [&["--gc-verify"][..], &["--gc-verify", "--no-opt"], &["--gc-verify", "--gc-stress"]] {
            let finished = finish(mini(["run", "--gc", collector]).args(flags).arg(&path));
            assert_eq!(finished.stdout, "21\n", "{collector} {flags:?}: {}", finished.stderr);
        }
    }
}

#[test]
fn a_method_of_1_000_try_statements() {
    assert_runs("tries", 1_000, |count| {
        let statement = |_| {
            "try { sum += 1 / zero; } catch (DivideByZeroException) { sum++; } finally { sum++; }\n"
                .to_owned()
        };
        (format!("int sum = 0;\n{}Console.WriteLine(sum);", repeat(count, statement)), 2 * count)
    });
}

#[test]
fn an_iterator_that_resumes_in_2_000_places_of_one_loop() {
    assert_runs("yields", 2_000, |count| {
        let yields = repeat(count, |_| "if (i > 0) yield return i;\n".to_owned());
        let items = format!(
            "IEnumerable<int> Items() {{ for (int i = 0; i < 3; i++) try {{ {yields} }} finally {{ zero++; }} }}"
        );
        let sum = "int sum = 0; try { foreach (int item in Items()) sum += item; } catch { } Console.WriteLine(sum);";
        (format!("{items}\n{sum}"), 3 * count)
    });
}

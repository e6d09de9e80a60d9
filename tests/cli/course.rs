//! The course, its answers and the READMEs: their commands work as they are written, and print what is shown.

use std::fs;
use std::path::Path;

use crate::Folder;

const COURSE: &str = include_str!("../../docs/course.md");
const ANSWERS: &str = include_str!("../../docs/answers.md");
const READMES: [&str; 2] = [include_str!("../../README.md"), include_str!("../../README.ko.md")];

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder with the programs that the lessons use, where they are in a checkout.
fn classroom() -> Folder {
    let folder = Folder::with(&[]);
    for part in ["programs", "docs/course", "docs/course/answers"] {
        fs::create_dir_all(folder.path(part)).unwrap();
        for entry in fs::read_dir(checkout().join(part)).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                fs::copy(entry.path(), folder.path(part).join(entry.file_name())).unwrap();
            }
        }
    }
    folder
}

/// A `mini` command of a page.
struct Example<'a> {
    words: &'a str,
    /// The `text` block that follows its own, if it is the last command there.
    shown: Option<&'a str>,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    // Prose and code take turns.
    let parts = Vec::from_iter(page.split("```"));
    let mut examples = Vec::new();
    for (index, part) in parts.iter().enumerate().skip(1).step_by(2) {
        let Some(commands) = part.strip_prefix("sh") else { continue };
        let next_block = parts.get(index + 2).filter(|_| parts[index + 1].trim().is_empty());
        let shown = next_block.and_then(|block| block.strip_prefix("text"));
        for line in commands.lines() {
            let shown = shown.filter(|_| commands.trim_end().ends_with(line));
            examples.extend(line.strip_prefix("mini ").map(|words| Example { words, shown }));
        }
    }
    examples
}

/// In `shown`, `...` stands for any text. The amount of white space does not matter.
fn shows(output: &str, shown: &str) -> bool {
    let squeezed = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let output = squeezed(output);
    let after = |rest, piece| str::split_once(rest, &squeezed(piece)).map(|(_, after)| after);
    shown.split("...").try_fold(&*output, after).is_some()
}

#[test]
fn what_is_shown_must_be_printed_in_that_order() {
    assert!(shows("a  b\nc d", "a b ... d"));
    assert!(!shows("a b c d", "a c") && !shows("a b c d", "d ... a"));
}

/// Gives how many of the examples show their output.
fn follow<'a>(examples: impl IntoIterator<Item = Example<'a>>) -> usize {
    let folder = classroom();
    let mut compared = 0;
    for Example { words, shown } in examples {
        // Comparisons and probes are measurements, which take too long on a busy machine.
        if words.starts_with("compare") || words.contains("--probe") {
            continue;
        }
        println!("mini {words}");
        let finished = folder.mini(words);
        let finished = match words {
            _ if words.contains("boehm --sabotage safepoint") => finished.exits(2).tells("no safe points"),
            _ if words.contains("--sabotage") => finished.exits(70).tells("The heap is damaged"),
            _ => finished.exits(0),
        };
        if let Some(shown) = shown {
            let output = finished.stdout + &finished.stderr;
            assert!(shows(&output, shown), "the page shows:{shown}but it prints:\n{output}");
            compared += 1;
        }
    }
    compared
}

#[test]
fn the_commands_of_the_course_print_what_it_shows() {
    assert!(follow(examples(COURSE)) >= 7);
}

#[test]
fn the_answers_print_what_they_show() {
    assert!(follow(examples(ANSWERS)) >= 14);
}

#[test]
fn each_readme_opens_with_a_real_answer() {
    for readme in READMES {
        assert_eq!(follow(examples(readme).into_iter().take(1)), 1);
    }
}

#[test]
fn each_exercise_has_an_answer() {
    let mut exercises = Vec::new();
    for (lesson, text) in COURSE.split("\n## ").enumerate().skip(1) {
        let (_, list) = text.split_once("**Exercises**").expect("each lesson has some");
        let numbers = list.lines().filter_map(|line| line.split_once(". ")?.0.parse::<u32>().ok());
        exercises.extend(numbers.map(|number| format!("{lesson}.{number}")));
    }
    let answered = ANSWERS.lines().filter_map(|line| Some(line.strip_prefix("**")?.split_once("**")?.0));
    assert_eq!(exercises, Vec::from_iter(answered));
}

/// What an answer says is missing cannot be shown on its page.
#[test]
fn the_answers_that_allocate_nothing_have_no_heap_type() {
    let folder = classroom();
    let has_heap_type = |program: &str| {
        let layout = folder.mini(&format!("dump layout docs/course/{program}.mini")).exits(0).stdout;
        layout.contains("type descriptor")
    };
    assert!(has_heap_type("closures") && !has_heap_type("answers/no_closure"));
    assert!(has_heap_type("iterator") && !has_heap_type("answers/by_hand"));
}

#[test]
fn an_exception_that_no_filter_takes_is_reported_before_the_finally() {
    let program = include_str!("../../docs/course/unwinding.mini")
        .replace("return true", "return false")
        .replace("Console.WriteLine", "Console.Error.WriteLine");
    let told = Folder::with(&[("a.mini", &program)]).mini("run a.mini").exits(70).stderr;
    assert!(shows(&told, "filter ... too far ... finally"), "{told}");
}

/// For each hunk of a patch, the file that it changes and the lines that it expects there.
fn hunks(patch: &str) -> Vec<(&str, String)> {
    let mut hunks = Vec::new();
    for change in patch.split("\ndiff --git ").skip(1) {
        // A new file has no old name.
        let Some(file) = change.lines().find_map(|line| line.strip_prefix("--- a/")) else { continue };
        for hunk in change.split("\n@@ ").skip(1) {
            let old_lines = hunk.lines().skip(1).filter_map(|line| line.strip_prefix([' ', '-']));
            hunks.push((file, old_lines.map(|line| format!("{line}\n")).collect()));
        }
    }
    hunks
}

/// After a change to one of those lines, make the same change in the patch.
#[test]
fn the_patches_among_the_answers_still_apply() {
    let patches = Vec::from_iter(ANSWERS.split(['`', ' ', '\n']).filter(|word| word.ends_with(".patch")));
    assert_eq!(patches.len(), 5);
    for name in patches {
        let patch = fs::read_to_string(checkout().join(name)).unwrap();
        assert!(!hunks(&patch).is_empty(), "{name}");
        for (file, expected) in hunks(&patch) {
            let text = fs::read_to_string(checkout().join(file)).unwrap();
            assert!(text.contains(&expected), "{name} expects {file} to have:\n{expected}");
        }
    }
}

#[test]
fn a_sabotage_that_does_no_damage_says_so_once() {
    let folder = Folder::with(&[("a.mini", crate::HELLO)]);
    let finished = folder.mini("run --sabotage roots a.mini").exits(0).prints("hello");
    assert_eq!(finished.stderr.matches("did no damage").count(), 1, "{}", finished.stderr);
}

#[test]
fn a_sabotage_advises_stress_only_if_there_is_none() {
    let folder = Folder::with(&[("a.mini", crate::HELLO)]);
    let run = |stress| folder.mini(&format!("run --sabotage barrier {stress} a.mini")).exits(0);
    run("").tells("--gc-stress gives it more chances");
    run("--gc-stress=5").tells("A smaller period");
    assert!(!run("--gc-stress").tells("did no damage").stderr.contains("stress"));
}

/// An optimisation that copies a loop, or moves a poll, would make the lessons' questions wrong.
#[test]
fn the_list_program_compiles_to_what_the_lessons_describe() {
    let folder = Folder::with(&[("a.mini", include_str!("../../programs/linked_list.mini"))]);
    let ir = folder.mini("dump ir a.mini --gc clr").exits(0).stdout;
    assert_eq!(["= new Node\n", "┌ poll\n"].map(|part| ir.matches(part).count()), [3, 1], "{ir}");
    let maps = folder.mini("dump stackmaps a.mini --gc clr").exits(0).stdout;
    let at_collect = maps.lines().skip_while(|line| !line.contains("runtime.Collect")).nth(1).unwrap();
    assert!(at_collect.contains("head in") && !at_collect.contains("tail"), "{maps}");
}

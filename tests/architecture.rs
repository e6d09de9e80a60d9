//! Holds the source to `docs/architecture.md`: its table of folders, and the paths that it names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const MAP: &str = include_str!("../docs/architecture.md");
const COURSE: &str = include_str!("../docs/course.md");
const ANSWERS: &str = include_str!("../docs/answers.md");

struct Rule {
    folder: &'static str,
    imports: Vec<&'static str>,
    allows_unsafe: bool,
}

/// From the top of the table down.
fn rules() -> Vec<Rule> {
    let table = MAP.lines().skip_while(|line| !line.starts_with("| Folder |")).skip(2);
    let rule = |line: &'static str| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let imports = quoted(cells[3]).collect();
        Rule { folder: cells[1].trim_matches('`'), imports, allows_unsafe: cells[4] == "yes" }
    };
    table.take_while(|line| line.starts_with('|')).map(rule).collect()
}

/// What stands between backquotes.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Each Rust file of a folder of `src`, by its path from `src`, and its code without comment lines.
fn files_of(folder: &str) -> Vec<(PathBuf, String)> {
    let (src, mut files) = (root().join("src"), Vec::new());
    let mut pending = vec![src.join(folder)];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(entries(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            files.push((path.strip_prefix(&src).unwrap().to_owned(), code.join("\n")));
        }
    }
    files
}

/// The first names of the paths that start at the crate's root, for a module `depth` levels below it.
fn imports(code: &str, depth: usize) -> BTreeSet<&str> {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut names = BTreeSet::new();
    for start in ["crate::".to_owned(), "super::".repeat(depth)] {
        for path in code.split(&start).skip(1) {
            let Some(group) = path.strip_prefix('{') else {
                names.extend(path.split(|letter| !is_name(letter)).next());
                continue;
            };
            let (mut level, mut starts_item) = (1, true);
            for piece in group.split_inclusive(['{', '}', ',']) {
                if starts_item {
                    names.extend(piece.trim_start().split(|letter| !is_name(letter)).next());
                }
                level += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
                starts_item = level == 1 && piece.ends_with(',');
                if level == 0 {
                    break;
                }
            }
        }
    }
    names
}

#[test]
fn imports_are_found_however_they_are_written() {
    let code =
        "use crate::gc::Heap; use crate::{ir::{self, passes}, vm}; super::super::jit::plan(super::own)";
    assert_eq!(Vec::from_iter(imports(code, 2)), ["gc", "ir", "jit", "vm"]);
}

#[test]
fn the_table_has_every_folder_and_runs_one_way() {
    let rules = rules();
    let folders = entries(&root().join("src")).filter(|path| path.is_dir());
    let folders: BTreeSet<_> =
        folders.map(|path| path.file_name().unwrap().to_str().unwrap().to_owned()).collect();
    assert_eq!(folders, rules.iter().map(|rule| rule.folder.to_owned()).collect());
    for (row, rule) in rules.iter().enumerate() {
        for import in &rule.imports {
            let is_below = rules[row + 1..].iter().any(|lower| lower.folder == *import);
            assert!(is_below, "`{}` may import `{import}`, which is not below it", rule.folder);
        }
    }
}

#[test]
fn each_folder_imports_only_what_the_table_allows() {
    let (rules, mut breaches) = (rules(), Vec::new());
    for rule in &rules {
        for (path, code) in files_of(rule.folder) {
            if path.iter().any(|part| part == "tests" || part == "tests.rs") {
                continue;
            }
            let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
            let is_other_folder =
                |name: &&str| *name != rule.folder && rules.iter().any(|it| it.folder == *name);
            for import in imports(&code, depth).into_iter().filter(is_other_folder) {
                if !rule.imports.contains(&import) {
                    breaches.push(format!("src/{} imports `{import}`", path.display()));
                }
            }
        }
    }
    assert!(breaches.is_empty(), "docs/architecture.md does not allow that: {breaches:#?}");
}

#[test]
fn unsafe_code_stays_in_the_folders_that_allow_it() {
    for rule in rules().iter().filter(|rule| !rule.allows_unsafe) {
        for (path, code) in files_of(rule.folder) {
            let is_unsafe =
                ["unsafe {", "unsafe fn", "unsafe impl", "unsafe extern"].iter().any(|it| code.contains(it));
            assert!(!is_unsafe, "src/{} has unsafe code", path.display());
        }
    }
}

#[test]
fn only_platform_asks_which_system_or_cpu_it_is() {
    let signs =
        ["target_os", "target_arch", "(unix)", "(windows)", "std::os::", "std::arch", "libc::", "asm!"];
    for rule in rules().iter().filter(|rule| rule.folder != "platform") {
        for (path, code) in files_of(rule.folder) {
            let found = signs.iter().find(|sign| code.contains(**sign));
            assert_eq!(found, None, "in src/{}", path.display());
        }
    }
}

#[test]
fn the_files_that_the_map_and_the_course_name_exist() {
    let is_path = |text: &&str| {
        ["src/", "tests/", "grammar/", "programs/", "docs/"].iter().any(|it| text.starts_with(it))
    };
    let paths: Vec<_> =
        [MAP, COURSE, ANSWERS].into_iter().flat_map(str::lines).flat_map(quoted).filter(is_path).collect();
    assert!(paths.len() > 20);
    let missing: Vec<_> = paths.into_iter().filter(|path| !root().join(path).exists()).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

/// The folders whose modules must import each other in a circle. The syntax tree is as recursive as the language: a
/// statement holds expressions, and a lambda holds statements.
const HAVE_CIRCLES: &[&str] = &["syntax/tree"];

/// The names and the punctuation of paths. Any other character is a token of its own.
fn tokens(code: &str) -> Vec<&str> {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match rest.find(|letter| !is_name(letter)).unwrap_or(rest.len()) {
            0 if rest.starts_with("::") => 2,
            0 => first.len_utf8(),
            name => name,
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Adds the paths that `tokens` start with, such as `a::b` and `a::c` for `a::{b, c}`. Gives what follows them.
fn read_paths<'a, 'b>(
    mut tokens: &'b [&'a str],
    mut path: Vec<&'a str>,
    paths: &mut Vec<Vec<&'a str>>,
) -> &'b [&'a str] {
    while let [name, "::", rest @ ..] = tokens {
        path.push(name);
        tokens = rest;
    }
    match tokens {
        ["{", rest @ ..] => {
            tokens = rest;
            while !matches!(tokens, [] | ["}", ..]) {
                tokens = read_paths(tokens, path.clone(), paths);
            }
        }
        [",", ..] | [] => {}
        [last, ..] => paths.push([&path[..], &[last]].concat()),
    }
    tokens.get(1..).unwrap_or_default()
}

/// Every path that follows one of the words `after`, or that starts with `crate` or `super`.
fn paths_in<'a>(code: &'a str, after: &[&str]) -> Vec<Vec<&'a str>> {
    let tokens = tokens(code);
    let mut rest = &tokens[..];
    let mut paths = Vec::new();
    while let [first, following @ ..] = rest {
        rest = match rest {
            ["crate" | "super", "::", ..] => read_paths(rest, Vec::new(), &mut paths),
            _ if after.contains(first) => read_paths(following, Vec::new(), &mut paths),
            _ => following,
        };
    }
    paths
}

/// The code of each module, by its path from the crate's root.
type Modules = BTreeMap<Vec<String>, String>;

/// The child of `folder` that is called `name`, or from which its `mod.rs` takes that name.
fn child_with(modules: &Modules, folder: &[String], name: &str) -> Option<String> {
    let code_of = |child: &str| modules.get(&[folder, &[child.to_owned()]].concat());
    if code_of(name).is_some() {
        return Some(name.to_owned());
    }
    let declares = |code: &String| {
        let keywords = ["struct", "enum", "type", "trait", "fn", "const", "static"];
        tokens(code).windows(2).any(|pair| keywords.contains(&pair[0]) && pair[1] == name)
    };
    paths_in(modules.get(folder)?, &["use"]).into_iter().find_map(|path| {
        let path = path.strip_prefix(&["self"]).unwrap_or(&path);
        let code = code_of(path[0])?;
        let gives_name = path.last() == Some(&name) || (path.last() == Some(&"*") && declares(code));
        gives_name.then(|| path[0].to_owned())
    })
}

/// For each folder that has a circle, the children that are in one. A subfolder counts as one child. What a
/// `mod.rs` itself declares is open to all its children, since that is how one type's methods span several files.
fn circles(modules: &Modules) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::<&[String], BTreeSet<(String, String)>>::new();
    for (module, code) in modules {
        for path in paths_in(code, &[]) {
            let supers = path.iter().take_while(|&&part| part == "super").count();
            let start = if supers == 0 { &[] } else { &module[..module.len().saturating_sub(supers)] };
            let target: Vec<&str> =
                start.iter().map(String::as_str).chain(path[supers.max(1)..].iter().copied()).collect();
            let shared = module.iter().zip(&target).take_while(|(ours, theirs)| ours == theirs).count();
            let folder = &module[..shared];
            if let (Some(importer), Some(name)) = (module.get(shared), target.get(shared))
                && let Some(imported) = child_with(modules, folder, name)
                && imported != *importer
            {
                imports.entry(folder).or_default().insert((importer.clone(), imported));
            }
        }
    }
    let mut circles = BTreeMap::new();
    for (folder, mut edges) in imports {
        // An import is in no circle if nothing leads to it, or nothing leads on from it.
        let is_loose = |(from, to): &(String, String), edges: &BTreeSet<(String, String)>| {
            !edges.iter().any(|(_, end)| end == from) || !edges.iter().any(|(start, _)| start == to)
        };
        while let Some(loose) = edges.iter().find(|edge| is_loose(edge, &edges)).cloned() {
            edges.remove(&loose);
        }
        if !edges.is_empty() {
            circles.insert(folder.join("/"), edges.into_iter().map(|(from, _)| from).collect());
        }
    }
    circles
}

fn module_of(file: &Path) -> Vec<String> {
    let path = file.with_extension("");
    path.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect()
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let circles_with = |last: &str| {
        let files = [
            ("top/mod.rs", "pub use self::a::A; pub use b::*; pub struct Shared;"),
            ("top/a.rs", "use super::{B, Shared};"),
            ("top/b.rs", "pub struct B(crate::top::c::inner::C);"),
            ("top/c/mod.rs", ""),
            ("top/c/inner.rs", last),
            ("top/d.rs", "use super::a::A;"),
        ];
        circles(
            &files.into_iter().map(|(file, code)| (module_of(Path::new(file)), code.to_owned())).collect(),
        )
    };
    assert!(circles_with("use crate::top::Shared;").is_empty());
    for import in ["use super::super::A;", "use crate::{other, top::{Shared, a::{self, A}}};"] {
        assert_eq!(Vec::from_iter(&circles_with(import)["top"]), ["a", "b", "c"], "{import}");
    }
}

#[test]
fn imports_run_one_way_inside_a_folder_too() {
    let mut modules = Modules::new();
    for (file, code) in rules().iter().flat_map(|rule| files_of(rule.folder)) {
        let module = module_of(&file);
        if !module.iter().any(|part| part == "tests") {
            let before_tests = code.split("mod tests {").next().unwrap();
            modules.insert(module, before_tests.to_owned());
        }
    }
    let mut circles = circles(&modules);
    circles.retain(|folder, _| !HAVE_CIRCLES.contains(&folder.as_str()));
    assert!(circles.is_empty(), "these modules import each other in a circle: {circles:?}");
}

//! Holds the source to `docs/architecture.md`: its table of folders, and the paths that it names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

const MAP: &str = include_str!("../docs/architecture.md");
const COURSE: &str = include_str!("../docs/course.md");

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
fn the_files_that_the_map_and_the_course_name_exist() {
    let is_path =
        |text: &&str| ["src/", "tests/", "grammar/", "programs/"].iter().any(|it| text.starts_with(it));
    let paths: Vec<_> = MAP.lines().chain(COURSE.lines()).flat_map(quoted).filter(is_path).collect();
    assert!(paths.len() > 20);
    let missing: Vec<_> = paths.into_iter().filter(|path| !root().join(path).exists()).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

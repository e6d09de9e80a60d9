//! Holds the bytes that common idioms allocate against .NET 10, and with `--like unity` against Mono 6.12.
//!
//! Each `NAME.mini` in `tests/allocations` prints an idiom and its bytes on each line, and `NAME.tsv` has what the
//! same file printed on .NET: first with no argument, and then with `hot`, when .NET's optimiser has removed what it
//! can. Either figure counts as right. The column `mono` is from the C# 9 compiler and Mono with SGen, which counts bytes.

mod support;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use support::{finish, mini};

struct Idiom {
    name: String,
    ours: u64,
    real: Vec<u64>,
}

impl Idiom {
    /// The real figures that are zero if ours is, and not if not.
    fn alike(&self) -> impl Iterator<Item = u64> {
        self.real.iter().copied().filter(|&real| (real == 0) == (self.ours == 0))
    }

    /// Within a quarter, or within one word.
    fn is_near(&self) -> bool {
        self.alike().any(|real| self.ours.abs_diff(real) <= (real / 4).max(8))
    }
}

fn rows(table: &str) -> impl Iterator<Item = (&str, Vec<u64>)> {
    table.lines().map(|line| {
        let (name, figures) = line.split_once('\t').unwrap();
        (name, figures.split('\t').map(|figure| figure.parse().unwrap()).collect())
    })
}

/// Runs a program `like` one runtime, and gives its idioms with the real figures in the columns that start with `title`.
fn measure(name: &str, like: &str, title: &str) -> Vec<Idiom> {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/allocations").join(name);
    let finished = finish(mini(["run", "--like", like]).arg(&program));
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
    let measured: HashMap<_, _> = rows(&finished.stdout).collect();

    let table = fs::read_to_string(program.with_extension("tsv")).unwrap();
    let (titles, recorded) = table.split_once('\n').unwrap();
    assert_eq!(measured.len(), rows(recorded).count(), "each idiom needs a row of real figures");
    let wanted = |figures: Vec<u64>| {
        let columns = titles.split('\t').skip(1).zip(figures);
        columns.filter(|column| column.0.starts_with(title)).map(|column| column.1).collect()
    };
    rows(recorded)
        .map(|(name, figures)| Idiom {
            name: name.to_owned(),
            ours: measured[name][0],
            real: wanted(figures),
        })
        .collect()
}

fn list(idioms: &[&Idiom]) -> String {
    idioms.iter().map(|idiom| format!("\n{}: {}, real {:?}", idiom.name, idiom.ours, idiom.real)).collect()
}

fn assert_free_on_both_sides_or_neither(idioms: &[Idiom]) {
    let one_sided: Vec<_> = idioms.iter().filter(|idiom| idiom.alike().next().is_none()).collect();
    assert!(one_sided.is_empty(), "free on one side only:{}", list(&one_sided));
}

/// Nine idioms in ten must also be near.
fn assert_like_dotnet(name: &str) {
    let idioms = measure(name, "dotnet", "dotnet");
    assert_free_on_both_sides_or_neither(&idioms);
    let far: Vec<_> = idioms.iter().filter(|idiom| !idiom.is_near()).collect();
    assert!(far.len() * 10 <= idioms.len(), "too many of {} are not near:{}", idioms.len(), list(&far));
}

#[test]
fn collections_and_linq_allocate_as_on_dotnet() {
    assert_like_dotnet("collections.mini");
}

#[test]
fn text_and_threads_allocate_as_on_dotnet() {
    assert_like_dotnet("text_and_threads.mini");
}

#[test]
fn common_idioms_allocate_as_on_dotnet() {
    assert_like_dotnet("idioms.mini");
}

/// Sizes are not held against Mono's, whose objects have another layout.
#[test]
fn like_unity_the_same_idioms_are_free_as_on_mono() {
    for name in ["unity_idioms.mini", "unity_rarer.mini"] {
        assert_free_on_both_sides_or_neither(&measure(name, "unity", "mono"));
    }
}

#[test]
fn like_dotnet_the_idioms_that_mono_differs_in_allocate_as_on_dotnet() {
    assert_like_dotnet("unity_idioms.mini");
}

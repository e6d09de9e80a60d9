//! Damages the programs in `tests/cases`, and checks that the compiler either takes each one or explains why not.
//!
//! The damage is seeded, so a failure repeats. `MINI_MUTANTS=5000` tries more than the quick batch.

mod support;

use std::fs;
use std::path::Path;

use fastrand::Rng;
use support::{Finished, finish, mini};

const QUICK_BATCH: u64 = 150;

/// Pieces that open or close something, or that few programs contain.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "\"", "'", "$\"{", "@\"", "\"\"\"", "/*", "//", "\\", "\\u", "#", "\n#", "\r", "\0", "\u{feff}", "\u{2028}", "한", "😀",
    "(", ")", "{", "}", "[", "]", "<", ">", "[]", "=>", "?.", "?", "!", ":", ";", ",", ".", "_", "@",
    "0x", "1e", "1e999", "2147483648", "99999999999999999999", "-1", "0",
    "null", "default", "this", "base", "new()", "void", "var", "ref", "out", "in", "static", "const", "struct", "object",
];

#[test]
fn damaged_bytes_never_crash_the_compiler() {
    try_mutants("bytes", |dice, source| {
        let mut bytes = source.as_bytes().to_vec();
        let start = dice.usize(..bytes.len());
        let run = start..(start + dice.usize(1..40)).min(bytes.len());
        match dice.u32(..6) {
            0 => bytes[start] ^= 1 << dice.u32(..8),
            1 => bytes.truncate(start),
            2 => drop(bytes.drain(run)),
            3 => drop(bytes.splice(start..start, source.as_bytes()[run].repeat(dice.usize(1..50)))),
            _ => drop(bytes.splice(start..start, dice.choice(AWKWARD).unwrap().bytes())),
        }
        bytes
    });
}

#[test]
fn damaged_tokens_never_crash_the_compiler() {
    try_mutants("tokens", |dice, source| {
        let mut tokens = tokens(source);
        for _ in 0..dice.u32(1..=3) {
            let (here, there) = (dice.usize(..tokens.len()), dice.usize(..tokens.len()));
            match dice.u32(..5) {
                0 => tokens[here] = "",
                1 => tokens.swap(here, there),
                2 => tokens.insert(here, tokens[there]),
                3 => tokens.insert(here, dice.choice(AWKWARD).unwrap()),
                _ => tokens[here] = dice.choice(AWKWARD).unwrap(),
            }
        }
        tokens.concat().into_bytes()
    });
}

/// These mutants mostly still parse, so they reach the checker, and many reach the JIT.
#[test]
fn exchanged_words_never_crash_the_compiler() {
    try_mutants("words", |dice, source| {
        let mut tokens = tokens(source);
        let words: Vec<_> = (0..tokens.len()).filter(|&index| tokens[index].starts_with(is_word)).collect();
        let here = *dice.choice(&words).unwrap();
        let is_alike = |&&other: &&usize| class(tokens[other]) == class(tokens[here]);
        let there = *dice.choice(words.iter().filter(is_alike).collect::<Vec<_>>()).unwrap();
        tokens[here] = tokens[there];
        tokens.concat().into_bytes()
    });
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Tells numbers, capitalised names and other words apart.
fn class(word: &str) -> (bool, bool) {
    (word.starts_with(char::is_numeric), word.starts_with(char::is_uppercase))
}

/// Words and single symbols, each with the spaces after it. Comments are dropped: damage there tests nothing.
fn tokens(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            continue;
        }
        let after = if is_word(first) { rest.trim_start_matches(is_word) } else { &rest[first.len_utf8()..] };
        let (token, after) = rest.split_at(rest.len() - after.trim_start().len());
        tokens.push(token);
        rest = after;
    }
    tokens
}

fn try_mutants(name: &str, mutate: impl Fn(&mut Rng, &str) -> Vec<u8>) {
    let count = std::env::var("MINI_MUTANTS").map_or(QUICK_BATCH, |count| count.parse().unwrap());
    let programs = programs();
    let mut failures = Vec::new();
    for seed in 0..count {
        let mut dice = Rng::with_seed(seed);
        let program = dice.choice(&programs).unwrap();
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant-{name}-{seed}.mini"));
        let mutant = mutate(&mut dice, program);
        fs::write(&path, &mutant).unwrap();
        // This goes through every stage but does not run the mutant, which might well loop for ever.
        let finished = finish(mini(["dump", "asm"]).arg(&path));
        if is_proper_answer(&finished, &mutant) {
            fs::remove_file(path).unwrap();
        } else {
            failures.push(format!(
                "{} ended with {:?}: {:.300}",
                path.display(),
                finished.status,
                finished.stderr
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn is_proper_answer(finished: &Finished, mutant: &[u8]) -> bool {
    match finished.status {
        Some(0) => !finished.stdout.is_empty(),
        Some(65) => finished.stderr.starts_with("error"),
        Some(66) => str::from_utf8(mutant).is_err(),
        _ => false,
    }
}

fn programs() -> Vec<String> {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let files =
        ["core", "full", "faults"].iter().flat_map(|folder| fs::read_dir(cases.join(folder)).unwrap());
    let mut paths: Vec<_> = files.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension() == Some("mini".as_ref()));
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

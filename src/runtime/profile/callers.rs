//! Through which calls the program reaches one place that allocates.
//!
//! Walking a whole stack for every object would take too long. So it is walked for each of the first
//! objects, and then ever more rarely. The objects in between are charged to the latest path.

use rustc_hash::FxHashMap;

use super::dice::Dice;
use crate::code::SourcePosition;
use crate::events::{Amount, Call, CallPath, Location};

/// The stack is walked for each of this many objects. Later, a walk stands for at most this fraction of them.
const EXACT_OBJECTS: usize = 256;
/// An object of this size always gets a walk, since it may outweigh all the others.
const WORTH_A_WALK: usize = 16 << 10;
/// Frames further out than this are not looked at.
const DEEPEST: usize = 2000;

/// The program's calls, outermost first.
type Path = Vec<PathStep>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PathStep {
    method: &'static str,
    file: &'static str,
    line: u32,
}

#[derive(Default)]
pub struct Callers {
    /// Indexes `amounts`.
    paths: FxHashMap<Path, usize>,
    amounts: Vec<Amount>,
    latest: usize,
    objects: usize,
    /// The value of `objects` at which the next walk is due.
    next_walk: usize,
}

impl Callers {
    /// Counts one object. `stack` is innermost first, and is read only if a walk is due.
    pub fn count(
        &mut self,
        bytes: usize,
        dice: &mut Dice,
        stack: impl Iterator<Item = &'static SourcePosition>,
    ) {
        let index = if self.objects >= self.next_walk {
            self.next_walk = self.objects + dice.roll(self.objects / EXACT_OBJECTS + 1);
            self.latest = self.index_of(path_of(stack));
            self.latest
        } else if bytes >= WORTH_A_WALK {
            self.index_of(path_of(stack))
        } else {
            self.latest
        };
        self.objects += 1;
        self.amounts[index] += Amount::one(bytes);
    }

    fn index_of(&mut self, path: Path) -> usize {
        *self.paths.entry(path).or_insert_with(|| {
            self.amounts.push(Amount::default());
            self.amounts.len() - 1
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = CallPath> {
        let call = |step: &PathStep| Call {
            method: step.method.to_owned(),
            location: Location::new(step.file, step.line),
        };
        self.paths.iter().map(move |(path, &index)| CallPath {
            calls: path.iter().map(call).collect(),
            objects: self.amounts[index].objects,
            bytes: self.amounts[index].bytes,
        })
    }
}

/// Adds together the paths that have the same calls, and puts them in order.
pub fn merge(paths: &mut Vec<CallPath>) {
    paths.sort_by(|a, b| a.calls.cmp(&b.calls));
    paths.dedup_by(|later, earlier| {
        let is_same = later.calls == earlier.calls;
        if is_same {
            earlier.objects += later.objects;
            earlier.bytes += later.bytes;
        }
        is_same
    });
}

/// Recursion is cut out: a method appears once, with the line of its innermost call.
fn path_of(stack: impl Iterator<Item = &'static SourcePosition>) -> Path {
    let mut path = Path::new();
    for position in stack.take(DEEPEST).filter(|position| !position.is_library) {
        let step = PathStep { method: &position.method, file: &position.file, line: position.line };
        // All lambdas of a method have one name, and one that calls another is not recursion.
        let is_same = |inner: &PathStep| {
            inner.method == step.method && (inner.line == step.line || !step.method.ends_with(".lambda"))
        };
        match path.iter().position(is_same) {
            Some(inner) => path.truncate(inner + 1),
            None => path.push(step),
        }
    }
    path.reverse();
    path
}

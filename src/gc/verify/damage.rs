//! What the verifier found, and how to say it in the program's terms.

use super::Moment;
use crate::events::ThreadId;
use crate::object::TypeDescriptor;
use crate::threads::{RootSource, World};

/// Plain data, because it is made where nothing may be allocated.
#[derive(Clone, Copy, Debug)]
pub enum Damage {
    /// A reference to a real object breaks a rule of the collector.
    Reference {
        holder: Holder,
        target: &'static TypeDescriptor,
        age: &'static str,
        complaint: &'static str,
    },
    /// A reference leads to no object.
    Dangling {
        holder: Holder,
        moment: Moment,
    },
    StillRunning(ThreadId),
    /// Not damage, but the end of the run all the same: the verifier has no room for its tables.
    NoMemory,
}

/// Where a reference is kept.
#[derive(Clone, Copy, Debug)]
pub enum Holder {
    Field { descriptor: &'static TypeDescriptor, offset: usize, age: &'static str },
    Root(RootSource),
    Weak,
    Finalizable,
}

impl Damage {
    pub fn explain(&self, world: &World) -> String {
        match *self {
            Damage::Reference { holder, target, age, complaint } => {
                let target = with_age(age, format!("`{}`", target.name));
                let is_vowel = |letter: char| "aeiouAEIOU".contains(letter);
                let article = if target.trim_start_matches('`').starts_with(is_vowel) { "an" } else { "a" };
                format!("{} points at {article} {target}, but {complaint}", holder.describe(world))
            }
            Damage::Dangling { holder, moment: Moment::Before } => {
                format!("before a collection, {} points at memory where no object is", holder.describe(world))
            }
            Damage::Dangling { holder, moment: Moment::After } => format!(
                "{} still points at an object that the collection has just freed or moved",
                holder.describe(world)
            ),
            Damage::StillRunning(thread) => format!(
                "thread {thread} is still running managed code as a collection starts, \
                 so its references can be neither found nor updated"
            ),
            Damage::NoMemory => "there is not enough memory to check a heap of this size".into(),
        }
    }
}

impl Holder {
    pub fn describe(self, world: &World) -> String {
        match self {
            Holder::Field { descriptor, offset, age } => describe_field(descriptor, offset, age),
            Holder::Root(RootSource::Frame { return_address }) => {
                let positions =
                    world.program().map_or(&[][..], |program| program.code.positions_at(return_address - 1));
                match positions.iter().find(|position| !position.is_library).or(positions.first()) {
                    Some(at) => format!("a variable of `{}` ({}:{})", at.method, at.file, at.line),
                    None => "a local variable".into(),
                }
            }
            Holder::Root(RootSource::StackWord(thread)) => format!("a word on the stack of thread {thread}"),
            Holder::Root(RootSource::Static) => "a static field".into(),
            Holder::Root(RootSource::ThreadStatic(thread)) => {
                format!("a thread-static field of thread {thread}")
            }
            Holder::Root(RootSource::Handle) => "a root of the runtime".into(),
            Holder::Root(RootSource::FinalizationQueue) => "the finalization queue".into(),
            Holder::Finalizable => "the list of objects with finalizers".into(),
            Holder::Weak => "a weak reference".into(),
        }
    }
}

fn describe_field(descriptor: &TypeDescriptor, offset: usize, age: &str) -> String {
    let array = || with_age(age, format!("`{}`", descriptor.name));
    match descriptor.reference_at(offset) {
        (field, None) => with_age(age, format!("`{field}`")),
        ("", Some(element)) => format!("element {element} of {}", array()),
        (field, Some(element)) => format!("`{field}` in element {element} of {}", array()),
    }
}

fn with_age(age: &str, what: String) -> String {
    if age.is_empty() { what } else { format!("{age} {what}") }
}

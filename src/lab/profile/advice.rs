//! What to call each cause of allocation, and how to be rid of it.

use crate::events::{AllocationCause, AllocationSite};

/// An object this small, header included, is cheap to copy as a struct.
const SMALL_OBJECT_BYTES: usize = 48;

pub fn name_of(cause: AllocationCause) -> &'static str {
    match cause {
        AllocationCause::New => "new",
        AllocationCause::Array => "array",
        AllocationCause::Box => "box",
        AllocationCause::Closure => "closure",
        AllocationCause::String => "string",
        AllocationCause::CollectionGrowth => "collection growth",
        AllocationCause::Enumerator => "enumerator or LINQ",
        AllocationCause::Task => "task or thread",
    }
}

pub fn fix_for(site: &AllocationSite) -> &'static str {
    const REUSE: &str = "Pool it: make one for each thread, outside the loop, and reuse it.";
    match site.cause {
        AllocationCause::New if site.type_name.starts_with("System.") => REUSE,
        // What a constructor allocates is part of its object: `new List<int>(100)` already has a capacity.
        AllocationCause::Array | AllocationCause::CollectionGrowth
            if site.via.as_ref().is_some_and(|method| method.ends_with("..ctor")) =>
        {
            REUSE
        }
        AllocationCause::New if site.bytes <= SMALL_OBJECT_BYTES * site.objects => {
            "Make it a struct, which lives in its variable or array. If it must be shared or refer to its own \
             type, pool it, with one pool for each thread."
        }
        AllocationCause::New => "Pool it: keep the ones that you are done with in a list for each thread.",
        AllocationCause::Array => {
            "Pool it: allocate one buffer for each thread, outside the loop, and pass it in. A call of a \
             `params` method makes an array too."
        }
        AllocationCause::Box => {
            "Keep the value in its own type: take a generic T or the struct itself, not object or an interface."
        }
        AllocationCause::Closure => {
            "Hoist the lambda out of the loop, or pass what it captures as an argument. Captured variables are \
             allocated where their scope begins."
        }
        AllocationCause::String => {
            "Build the text only when it changes, or append to one StringBuilder that you clear and reuse."
        }
        AllocationCause::CollectionGrowth => "Give the collection a capacity, or Clear and reuse it.",
        AllocationCause::Enumerator => {
            "Write a plain loop, over the array or List<T> itself: through IEnumerable<T>, every foreach and \
             every LINQ operator allocates."
        }
        AllocationCause::Task => "Start fewer, larger pieces of work: every task or parallel loop allocates.",
    }
}

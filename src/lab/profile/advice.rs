//! What to call each cause of allocation, and how to be rid of what one line costs.

use super::engine_twins;
use super::lines::{Line, Site};
use crate::events::finding::Cause;
use crate::events::{AllocationCause, AllocationSite};
use crate::vm::Like;

/// An object this small, header included, is cheap to copy as a struct.
const SMALL_OBJECT_BYTES: usize = 48;
/// A line is advised on each thing that makes up this share of its cost.
const WORTH_ADVICE: f64 = 0.15;

const REUSE: &str = "Pool it: make one for each thread, outside the loop, and reuse it.";
const MULTICAST: &str = "Each `+=` or `-=` on a delegate that has other handlers copies their list, and makes a new \
    delegate. Subscribe once and test a flag, or keep the handlers in a List<T>.";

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

/// All that has to change for the line to stop costing, the most valuable first. `writes` is the trouble
/// that stores make in this program.
pub fn fix_for(line: &Line, writes: Cause, like: Like) -> String {
    let for_stores = line.has_costly_stores().then(|| (writes.advice().to_owned(), line.storing_ms));
    let mut fixes: Vec<(String, f64)> = Vec::new();
    let for_sites = line.sites.iter().map(|site| (fix_for_site(site, line, like), site.cost_ms));
    for (fix, ms) in for_sites.chain(for_stores) {
        match fixes.iter_mut().find(|known| known.0 == fix) {
            Some(known) => known.1 += ms,
            None => fixes.push((fix, ms)),
        }
    }
    fixes.sort_by(|a, b| b.1.total_cmp(&a.1));
    let worthwhile = fixes.iter().take_while(|fix| fix.1 >= line.cost_ms * WORTH_ADVICE).count();
    fixes.into_iter().take(worthwhile.max(1)).map(|fix| fix.0).collect::<Vec<_>>().join(" ")
}

fn fix_for_site(site: &Site, line: &Line, like: Like) -> String {
    let counts = &site.counts;
    if let Some(twin) = engine_twins::fix_for(counts, line, like) {
        twin.to_owned()
    } else if is_of_multicast(counts, line) {
        MULTICAST.to_owned()
    } else if site.large_ms > site.cost_ms / 2.0 {
        Cause::LargeObjects.advice().to_owned()
    } else if site.surviving_ms > site.cost_ms / 2.0 && counts.cause != AllocationCause::CollectionGrowth {
        Cause::Survivors.advice().to_owned()
    } else if counts.cause == AllocationCause::Closure && !counts.captures.is_empty() {
        fix_for_captures(counts)
    } else if like == Like::Unity
        && let Some(fix) = fix_under_mono(counts, line)
    {
        fix.to_owned()
    } else {
        fix_for_cause(counts).to_owned()
    }
}

/// The list of a delegate with several handlers, or the delegate around that list.
fn is_of_multicast(site: &AllocationSite, line: &Line) -> bool {
    let is_list = |site: &AllocationSite| site.type_name == "Mini.Invocation[]";
    let is_plain_delegate = site.is_delegate && site.captures.is_empty();
    is_list(site) || (is_plain_delegate && line.sites.iter().any(|other| is_list(&other.counts)))
}

fn is_via(site: &AllocationSite, name: &str) -> bool {
    site.via.as_ref().is_some_and(|method| method.contains(name))
}

/// For what only Mono's library or C# 9 allocates, and where the usual advice would still allocate there.
fn fix_under_mono(site: &AllocationSite, line: &Line) -> Option<&'static str> {
    let formats = line.sites.iter().any(|other| is_via(&other.counts, "string.Format"));
    Some(match site.cause {
        AllocationCause::Box if is_via(site, "Contains") => {
            "In Unity, Contains boxes each element of an array, and each struct that is not an IEquatable<T>. \
             Use Array.IndexOf, and give the struct that interface."
        }
        AllocationCause::Box if formats => {
            "In Unity, $\"..\" is a call of string.Format, which boxes each value. Call ToString() in the hole, or \
             better, build the text only when it changes."
        }
        AllocationCause::Closure if is_via(site, ".Sort") => {
            "In Unity, Sort makes a delegate each time, unless it is given one. Pass a lambda that captures \
             nothing, as in Sort((a, b) => a.CompareTo(b))."
        }
        AllocationCause::Closure => {
            "In Unity, making a delegate of a method allocates, even of a static one. Make it once, and keep it \
             in a field."
        }
        AllocationCause::String => {
            "Build the text only when it changes, or keep the strings that recur in a table. A StringBuilder that \
             you reuse helps less in Unity, where Append of a number makes a string."
        }
        _ => return None,
    })
}

fn fix_for_captures(site: &AllocationSite) -> String {
    let captures = site.captures.join("; ");
    if site.is_delegate {
        format!(
            "A new delegate is made each time, because {captures}. Write its work in line, or call a static method \
             that takes what it captures as arguments."
        )
    } else {
        format!(
            "A scope begins here, and gets an object each time because {captures}. That goes only when nothing \
             in it is captured: write the capturing code in line, or as a static method that takes arguments."
        )
    }
}

fn fix_for_cause(site: &AllocationSite) -> &'static str {
    let is_via = |name| is_via(site, name);
    let is_enumerator = site.type_name.starts_with("Mini.") || site.type_name.contains("Enumerator");
    match site.cause {
        AllocationCause::New if site.type_name.starts_with("System.") => REUSE,
        // What a constructor allocates is part of its object: `new List<int>(100)` already has a capacity.
        AllocationCause::Array | AllocationCause::CollectionGrowth if is_via("..ctor") => REUSE,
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
            "Making a delegate of an object's method allocates. Make it once, and keep it in a field."
        }
        AllocationCause::String => {
            "Build the text only when it changes, or append to one StringBuilder that you clear and reuse."
        }
        AllocationCause::CollectionGrowth => {
            "Keep one collection for each thread, and Clear it instead of making another: it keeps its room. \
             A capacity helps only a collection that is made once."
        }
        AllocationCause::Enumerator if is_via("Enumerable.To") && !is_enumerator => {
            "This makes a new collection each time, as a loop into a new one would too. Use each \
             element as it comes, or fill one collection for each thread that you Clear and reuse."
        }
        AllocationCause::Enumerator if site.via.is_none() && !is_enumerator => {
            "Each call of a method with `yield` allocates its iterator. Fill a list that the caller reuses, or \
             return a struct with its own GetEnumerator, MoveNext and Current."
        }
        AllocationCause::Enumerator if is_via("GetEnumerator") || site.via.is_none() => {
            "A foreach through an interface allocates its enumerator. Loop over the array or List<T> by its own \
             type: change the variable, or the result of the method, from IEnumerable<T>."
        }
        AllocationCause::Enumerator => {
            "Every LINQ operator allocates, when it is called and when it runs. Replace the whole query with one \
             loop."
        }
        AllocationCause::Task => "Start fewer, larger pieces of work: every task or parallel loop allocates.",
    }
}

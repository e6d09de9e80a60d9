//! The engine's calls that allocate, each with what to call in its place.

use super::lines::Line;
use crate::events::{AllocationCause, AllocationSite};
use crate::vm::Like;

const OWNERS: &str = "Object GameObject Component MonoBehaviour ScriptableObject Transform Debug UnityEvent";

/// By the method of one of the [`OWNERS`] that the line called. Names are separated by spaces.
#[rustfmt::skip]
const CALLS: &[(&str, &str)] = &[
    ("name", "Each read of `name` makes a new string. Read it once and keep it, or compare the objects themselves."),
    ("tag", "Each read of `tag` makes a new string. `CompareTag` makes none."),
    ("GetComponents GetComponentsInChildren GetComponentsInParent FindGameObjectsWithTag",
     "This returns a new array each time. Keep a List<T>, and pass it to the overload that fills one."),
    ("FindObjectsOfType FindObjectsByType",
     "This returns a new array each time. Keep a list that each object joins in OnEnable and leaves in OnDisable."),
    ("GetEnumerator", "A foreach over a Transform allocates its enumerator. Loop by index, with `childCount` and `GetChild`."),
    ("StartCoroutine", STARTS_COROUTINE),
    ("Instantiate AddComponent CreateInstance", MAKES_OBJECTS),
    ("Log LogWarning LogError LogFormat LogWarningFormat LogErrorFormat",
     "Logging makes text. Compile it out, with `#if` or a `[Conditional]` method."),
    ("AddListener RemoveListener", "Each change of listeners allocates, and `Invoke` does not. Subscribe once, and test a flag."),
];

/// By the class of what the line made with `new`.
#[rustfmt::skip]
const CLASSES: &[(&str, &str)] = &[
    ("WaitForSeconds WaitForEndOfFrame WaitForFixedUpdate", "Make this wait once, keep it in a field, and yield that each time."),
    ("WaitForSecondsRealtime", "Make this wait once for each coroutine, before its loop, and yield that each time."),
    ("WaitUntil WaitWhile", "Test the condition in a loop instead: `while (!done) yield return null;`."),
    ("GameObject", MAKES_OBJECTS),
];

const MAKES_OBJECTS: &str =
    "Pool the objects: take them from an `ObjectPool<T>`, and call `SetActive(false)` in place of `Destroy`.";

const STARTS_COROUTINE: &str = "Each start allocates the coroutine's state and a Coroutine. Keep one running in a \
    loop, or count down a timer in Update.";
const NESTS_COROUTINE: &str =
    "Each call of a coroutine allocates its state, also when it is only yielded. Write its loop in this one.";
const YIELDS_VALUE: &str = "A coroutine boxes a value that it yields. `yield return null` waits a frame too.";

/// `None` if the engine did not make these objects, or has nothing better.
pub fn fix_for(site: &AllocationSite, line: &Line, like: Like) -> Option<&'static str> {
    match (&site.via, site.type_name.strip_prefix("UnityEngine.")) {
        (Some(method), _) => fix_for_call(method),
        (None, Some(class)) if site.cause == AllocationCause::New => find(CLASSES, class),
        (None, _) if like == Like::Unity => fix_for_coroutine(site, line),
        (None, _) => None,
    }
}

/// A coroutine is an iterator like any other. Only what the line does with it tells the two apart.
fn fix_for_coroutine(site: &AllocationSite, line: &Line) -> Option<&'static str> {
    let yields = line.source.contains("yield return");
    let is_number = site.type_name == "System.Int32" || site.type_name == "System.Single";
    match site.cause {
        AllocationCause::Enumerator if line.source.contains("StartCoroutine") => Some(STARTS_COROUTINE),
        AllocationCause::Enumerator if yields && !line.source.contains("foreach") => Some(NESTS_COROUTINE),
        AllocationCause::Box if yields && is_number && line.sites.len() == 1 => Some(YIELDS_VALUE),
        _ => None,
    }
}

/// `method` is such as `Object.get_name` or `UnityEvent<int>.AddListener`.
fn fix_for_call(method: &str) -> Option<&'static str> {
    let mut depth = 0;
    let is_outside_brackets = |&letter: &char| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter != '>'
    };
    let plain: String = method.chars().filter(is_outside_brackets).collect();
    let (class, name) = plain.split_once('.').filter(|(class, _)| lists(OWNERS, class))?;
    if name == ".ctor" { find(CLASSES, class) } else { find(CALLS, name.trim_start_matches("get_")) }
}

fn find(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(names, _)| lists(names, name)).map(|&(_, fix)| fix)
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

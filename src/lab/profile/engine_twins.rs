//! The engine's calls that allocate, each with what to call in its place.

use crate::events::AllocationSite;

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
    ("StartCoroutine", "Each start allocates a Coroutine. Keep one running in a loop, or count down a timer in Update."),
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

/// `None` if the engine did not make these objects, or has nothing better.
pub fn fix_for(site: &AllocationSite) -> Option<&'static str> {
    match &site.via {
        Some(method) => fix_for_call(method),
        None => find(CLASSES, site.type_name.strip_prefix("UnityEngine.")?),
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

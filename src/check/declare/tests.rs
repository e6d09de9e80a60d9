//! A run opens only what it needs of the library, so this is what sees to the rest.

use bumpalo::Bump;

use crate::check::check;
use crate::library;
use crate::syntax::{Origin, Sources, parse_lazily, render};

#[test]
fn the_whole_library_parses_and_checks() {
    let (mut sources, arena) = (Sources::default(), Bump::new());
    for &(name, text) in library::FILES {
        sources.add(name, text, Origin::Library);
    }
    sources.add("main.mini", "return;", Origin::User);
    let (units, errors): (Vec<_>, Vec<_>) =
        sources.files().iter().map(|file| parse_lazily(&arena, file)).unzip();
    assert_eq!(render(&sources, &errors.concat()), "");

    let errors = check(&sources, &units).and_then(|mut checked| checked.checker.check_library()).err();
    assert_eq!(render(&sources, &errors.unwrap_or_default()), "");
}

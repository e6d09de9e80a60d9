use bumpalo::Bump;

use super::declare;
use crate::library;
use crate::syntax::{Origin, Sources, parse};

#[test]
fn the_library_declares_without_errors() {
    let (mut sources, arena) = (Sources::default(), Bump::new());
    for &(name, text) in library::FILES {
        sources.add(name, text, Origin::Library);
    }
    let units: Vec<_> = sources.files().iter().map(|file| parse(&arena, file).0).collect();
    let errors: Vec<_> = (declare(&sources, &units).diagnostics.iter())
        .map(|error| {
            format!(
                "{}:{}: {}",
                sources.file(error.span.file).name(),
                sources.line(error.span),
                error.message
            )
        })
        .collect();
    assert_eq!(errors, [""; 0]);
}

use bumpalo::Bump;

use super::declare;
use crate::library;
use crate::syntax::{Origin, Sources, parse_lazily};

#[test]
fn the_library_parses_and_declares_without_errors() {
    let (mut sources, arena) = (Sources::default(), Bump::new());
    for &(name, text) in library::FILES {
        sources.add(name, text, Origin::Library);
    }
    let units: Vec<_> = sources
        .files()
        .iter()
        .map(|file| parse_lazily(&arena, file))
        .inspect(|(_, errors)| assert_eq!(errors, &[]))
        .map(|(unit, _)| unit)
        .collect();
    let mut declared = declare(&sources, &units);
    declared.open_library();
    let errors: Vec<_> = (declared.diagnostics.iter())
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
    for (id, method) in &declared.symbols.methods {
        assert_eq!(declared.code(id).is_none(), method.is_abstract || method.is_extern, "{}", method.name);
    }
}

//! The names from .NET and Unity that people bring with them and Mini lacks, each with the way round it.

/// Names, separated by spaces, and what to do without them.
type Entry = (&'static str, &'static str);

const NAMES: &[Entry] = &[
    ("dynamic", "use `object` and casts, or an interface"),
    ("Debug", "print with `Console.WriteLine`"),
    ("Mathf", "use `MathF` or `Math`"),
];

/// The way round a type or namespace that Mini lacks.
pub(super) fn name(name: &str) -> Option<&'static str> {
    NAMES
        .iter()
        .find(|(names, _)| names.split(' ').any(|known| known == name))
        .map(|&(_, way_round)| way_round)
}

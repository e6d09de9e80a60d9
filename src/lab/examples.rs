//! The files of `programs/`, built in so that an installed `mini` needs no checkout.

use crate::vm::Source;

pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:ident),* $(,)?) => {
        &[$(Example {
            name: stringify!($name),
            text: include_str!(concat!("../../programs/", stringify!($name), ".mini")),
        }),*]
    };
}

/// In the order of `mini examples`: the tour, workloads, benchmarks, then troubles.
pub const EXAMPLES: &[Example] = examples![
    tour,
    linked_list,
    finalizers,
    allocate,
    allocate_rarely,
    allocate_no_gc,
    compute,
    pause_probe,
    shatter,
    binary_trees,
    gcbench,
    parallel_hidden,
    parallel_pooled,
    parallel_burst,
    siege,
    frame_stutter,
    write_storm,
    listener_leak,
    fragmentation,
    stale_stack,
    huge_old_array,
    large_object_churn,
    midlife_crisis,
];

impl Example {
    /// The name may end in `.mini`.
    pub fn named(name: &str) -> Option<&'static Example> {
        EXAMPLES.iter().find(|example| example.name == name.strip_suffix(".mini").unwrap_or(name))
    }

    /// The first line of its opening comment.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("// ")
    }

    pub fn program(&self) -> Source {
        Source::file(&format!("{}.mini", self.name), self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_is_bundled_and_says_what_it_is() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/programs")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let example = Example::named(&name).unwrap_or_else(|| panic!("{name} is not in EXAMPLES"));
            assert!(example.text.starts_with("// ") && example.summary().ends_with('.'), "{name}");
        }
    }
}

//! A flag whose value is one of a few names.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Parses one of a few names, which help, errors and completions then list.
pub fn one_of<T: Copy + Send + Sync>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0))
        .map(|name| choices.iter().find(|choice| choice.0 == name).expect("clap has checked the name").1)
}

//! A program as text: its files, the symbols that `#if` tests, and what it allocates like.

use serde::{Deserialize, Serialize};

use crate::check;
use crate::code::LineNumbers;
use crate::syntax::Like;

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// The file or the folder that the user named.
    pub name: String,
    pub files: Vec<SourceText>,
    pub symbols: Vec<String>,
    /// `None` leaves the choice to [`Source::like`].
    pub chosen_like: Option<Like>,
}

/// One file's text, and the name that errors and stack traces give it.
#[derive(Clone, Serialize, Deserialize)]
pub struct SourceText {
    pub name: String,
    pub text: String,
}

impl Source {
    /// A program of one file.
    pub fn file(name: &str, text: impl Into<String>) -> Source {
        let file = SourceText { name: name.to_owned(), text: text.into() };
        Source { name: name.to_owned(), files: vec![file], symbols: Vec::new(), chosen_like: None }
    }

    /// Unless the user has chosen, a program allocates like Unity if its code names the engine.
    pub fn like(&self) -> Like {
        self.chosen_like.unwrap_or_else(|| if self.names_engine() { Like::Unity } else { Like::Dotnet })
    }

    pub fn names_engine(&self) -> bool {
        self.files.iter().any(|file| check::names_engine(&file.text, &self.symbols))
    }

    pub fn line_numbers(&self) -> LineNumbers {
        LineNumbers::new(self.files.iter().map(|file| (&*file.name, file.lines().count())))
    }
}

impl SourceText {
    /// As the compiler counts them: a carriage return by itself ends a line too.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'))
    }
}

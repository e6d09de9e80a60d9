//! How reports for people refer to a line of the program.

use crate::events::Location;
use crate::vm::Source;

#[derive(Clone, Copy)]
pub enum Citation {
    /// The program is one file, which the report's title names.
    ByLine,
    /// All the files' names start with a folder of this length, which is left out.
    ByFileAndLine { shared_length: usize },
}

impl Citation {
    pub fn of(program: &Source) -> Citation {
        let [first, others @ ..] = &program.files[..] else { return Citation::ByLine };
        if others.is_empty() {
            return Citation::ByLine;
        }
        let mut folders = first.name.rmatch_indices('/').map(|(slash, _)| &first.name[..=slash]);
        let shared = folders.find(|folder| others.iter().all(|other| other.name.starts_with(folder)));
        Citation::ByFileAndLine { shared_length: shared.map_or(0, str::len) }
    }

    /// For a column of lines: `23`, or `Hero.cs:23`.
    pub fn short(self, location: &Location) -> String {
        match self {
            Citation::ByLine => location.line.to_string(),
            Citation::ByFileAndLine { shared_length } => {
                format!("{}:{}", &location.file[shared_length..], location.line)
            }
        }
    }

    /// The same, where no line means that the library did it for itself.
    pub fn short_or_library(self, location: &Option<Location>) -> String {
        location.as_ref().map_or("library".to_owned(), |location| self.short(location))
    }

    /// Within a sentence: `line 23`, or `Hero.cs:23`.
    pub fn phrase(self, location: &Location) -> String {
        self.after_word("line", location)
    }

    /// At the start of a sentence.
    pub fn opening(self, location: &Location) -> String {
        self.after_word("Line", location)
    }

    fn after_word(self, word: &str, location: &Location) -> String {
        match self {
            Citation::ByLine => format!("{word} {}", location.line),
            Citation::ByFileAndLine { .. } => self.short(location),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vm::SourceText;

    fn cited(names: &[&str]) -> String {
        let file = |name: &&str| SourceText { name: name.to_string(), text: String::new() };
        let program = Source { files: names.iter().map(file).collect(), ..Source::file("", "") };
        Citation::of(&program).phrase(&Location::new(names[0], 7))
    }

    #[test]
    fn a_line_is_cited_with_no_more_than_tells_it_apart() {
        assert_eq!(cited(&["game/Hero.cs"]), "line 7");
        assert_eq!(cited(&["/my/game/ai/Hero.cs", "/my/game/aim.cs"]), "ai/Hero.cs:7");
        assert_eq!(cited(&["game/Hero.cs", "games/Hero.cs"]), "game/Hero.cs:7");
    }
}

//! A line of the program, as reports name it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    /// Counts from 1.
    pub line: u32,
}

impl Location {
    pub fn new(file: &str, line: u32) -> Location {
        Location { file: file.to_owned(), line }
    }
}

/// For `#[serde(flatten, with = "file_and_line")]`: JSON has both fields, and with no location both are null.
pub mod file_and_line {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Location;

    #[derive(Serialize, Deserialize)]
    struct Fields<Text> {
        file: Option<Text>,
        line: Option<u32>,
    }

    pub fn serialize<S: Serializer>(location: &Option<Location>, to: S) -> Result<S::Ok, S::Error> {
        let location = location.as_ref();
        Fields { file: location.map(|it| &it.file), line: location.map(|it| it.line) }.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Location>, D::Error> {
        let Fields { file, line } = Fields::deserialize(from)?;
        Ok(file.zip(line).map(|(file, line)| Location { file, line }))
    }
}

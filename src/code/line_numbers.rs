//! One number for a file and a line, for where there is no room for both.

use rustc_hash::FxHashMap;

/// Numbers the lines of a program from 1, through one file after another.
pub struct LineNumbers {
    /// In order.
    files: Vec<NumberedFile>,
    by_name: FxHashMap<String, usize>,
}

struct NumberedFile {
    name: String,
    lines_before: u32,
    lines: u32,
}

impl LineNumbers {
    /// Takes each file's name and how many lines it has.
    pub fn new<'a>(files: impl Iterator<Item = (&'a str, usize)>) -> LineNumbers {
        let mut numbers = LineNumbers { files: Vec::new(), by_name: FxHashMap::default() };
        for (name, lines) in files {
            let file =
                NumberedFile { name: name.to_owned(), lines_before: numbers.last(), lines: lines as u32 };
            numbers.by_name.insert(name.to_owned(), numbers.files.len());
            numbers.files.push(file);
        }
        numbers
    }

    pub fn last(&self) -> u32 {
        self.files.last().map_or(0, |file| file.lines_before + file.lines)
    }

    pub fn has_several_files(&self) -> bool {
        self.files.len() > 1
    }

    /// `None` if the program has no such line.
    pub fn number_of(&self, file: &str, line: u32) -> Option<u32> {
        let file = &self.files[*self.by_name.get(file)?];
        (1..=file.lines).contains(&line).then_some(file.lines_before + line)
    }

    /// The file and the line that have this number.
    pub fn line_at(&self, number: u32) -> Option<(&str, u32)> {
        let index = self.files.partition_point(|file| file.lines_before + file.lines < number);
        let file = self.files.get(index).filter(|_| number > 0)?;
        Some((&file.name, number - file.lines_before))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_run_on_from_file_to_file() {
        let numbers = LineNumbers::new([("a", 2), ("empty", 0), ("b", 1)].into_iter());
        let lines = [0, 1, 2, 3, 4].map(|number| numbers.line_at(number));
        assert_eq!(lines, [None, Some(("a", 1)), Some(("a", 2)), Some(("b", 1)), None]);
        let found =
            [("b", 1), ("a", 3), ("a", 0), ("c", 1)].map(|(file, line)| numbers.number_of(file, line));
        assert_eq!(found, [Some(3), None, None, None]);
    }
}

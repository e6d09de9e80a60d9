//! Source files, and spans that point into them.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::like::Like;

/// Names one file of a [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// Who wrote a file. The library may use a few things that programs may not, such as `extern`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    User,
    Library,
}

/// A place as an editor shows it. Both numbers count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// The name and text of one file.
#[derive(Debug)]
pub struct SourceFile {
    id: FileId,
    name: String,
    text: Cow<'static, str>,
    origin: Origin,
    /// What is defined for `#if` before the file's own `#define`s.
    symbols: Vec<String>,
    /// Found on first use: most library files never need a line number.
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    pub fn id(&self) -> FileId {
        self.id
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text without its byte order mark. Spans are offsets into this.
    pub fn text(&self) -> &str {
        self.text.strip_prefix('\u{feff}').unwrap_or(&self.text)
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn symbols(&self) -> &[String] {
        &self.symbols
    }

    /// The line that holds a byte offset, counting from 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset as usize) as u32
    }

    /// The text of a line, counting from 1, without its line ending.
    pub fn line_text(&self, line: u32) -> &str {
        self.text()[self.line_start(line)..].split(['\r', '\n']).next().unwrap_or("")
    }

    /// The byte offset at which a line starts, counting lines from 1.
    pub fn line_start(&self, line: u32) -> usize {
        self.line_starts()[line as usize - 1]
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text().as_bytes();
            let mut starts = vec![0];
            for (offset, &byte) in bytes.iter().enumerate() {
                if byte == b'\n' || byte == b'\r' && bytes.get(offset + 1) != Some(&b'\n') {
                    starts.push(offset + 1);
                }
            }
            starts
        })
    }
}

/// Every file of one compilation: the program's and the library's.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    symbols: Vec<String>,
    pub like: Like,
}

impl Sources {
    pub fn add(
        &mut self,
        name: impl Into<String>,
        text: impl Into<Cow<'static, str>>,
        origin: Origin,
    ) -> FileId {
        let id = FileId(self.files.len() as u32);
        let symbols = if origin == Origin::User { self.symbols.clone() } else { Vec::new() };
        let line_starts = OnceLock::new();
        self.files.push(SourceFile {
            id,
            name: name.into(),
            text: text.into(),
            origin,
            symbols,
            line_starts,
        });
        id
    }

    /// Defines a symbol for `#if` in each of the program's files, whenever they are added.
    pub fn define(&mut self, symbol: &str) {
        self.symbols.push(symbol.to_owned());
        for file in self.files.iter_mut().filter(|file| file.origin == Origin::User) {
            file.symbols.push(symbol.to_owned());
        }
    }

    /// Whether the code at a span allocates as the C# 9 compiler has it do. The library's never does: it says for
    /// itself where it differs.
    pub fn is_csharp_9(&self, span: Span) -> bool {
        self.like == Like::Unity && self.file(span.file).origin == Origin::User
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The source text that a span covers.
    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text()[span.start as usize..span.end as usize]
    }

    /// The line on which a span starts, counting from 1.
    pub fn line(&self, span: Span) -> u32 {
        self.file(span.file).line_of(span.start)
    }

    /// Where a span starts. This reads the line up to the span, so prefer [`Self::line`] in bulk.
    pub fn position(&self, span: Span) -> Position {
        let (file, line) = (self.file(span.file), self.line(span));
        let before = &file.text()[file.line_start(line)..span.start as usize];
        Position { line, column: before.chars().count() as u32 + 1 }
    }
}

//! Where each type and member of the library lies in its file, so that one can be parsed without the rest.
//!
//! As text, the index is a title and then a row for each declaration of an outermost type, sorted by name.
//! Its columns are the fields of [`TypeEntry`] and then those of [`Layout`].

use std::ops::Range;

/// Stands for the name of a member that is read together with its type, such as a field or a constructor.
pub const ALWAYS: &str = "*";

pub struct Index {
    pub types: Vec<TypeEntry>,
}

/// One declaration of an outermost type. A `partial` class has several.
pub struct TypeEntry {
    pub name: &'static str,
    pub arity: usize,
    pub namespace: &'static str,
    /// A position in [`FILES`](super::FILES).
    pub file: usize,
    pub has_extensions: bool,
    /// The other columns, which are decoded only if the type is used.
    layout: &'static str,
}

/// The pieces of a declaration, as ranges of bytes in its file.
#[derive(Clone)]
pub struct Layout {
    /// The `using` directives at the top of the file.
    pub usings: Range<u32>,
    /// From the type's attributes to its opening brace. For an enum or a delegate, the whole declaration.
    pub head: Range<u32>,
    /// The `class List` in that.
    pub keyword_and_name: Range<u32>,
    /// Empty for an enum or a delegate.
    pub closing_brace: Range<u32>,
    pub members: Vec<MemberEntry>,
}

/// `const int A = 1, B = 2;` has two entries with the same range.
#[derive(Clone)]
pub struct MemberEntry {
    pub name: &'static str,
    pub range: Range<u32>,
}

pub(super) fn title(fingerprint: u64) -> String {
    format!(
        "# Written by `cargo test --lib library`, for the library whose fingerprint is {fingerprint:x}.\n"
    )
}

impl Index {
    /// `None` if the text was written for a library with another fingerprint.
    pub(super) fn read(text: &'static str, fingerprint: u64) -> Option<Index> {
        let rows = text.strip_prefix(&title(fingerprint))?;
        Some(Index { types: rows.lines().map(TypeEntry::read).collect() })
    }

    /// The declarations that have this name, in any namespace and of any arity.
    pub fn named(&self, name: &str) -> &[TypeEntry] {
        let rest = &self.types[self.types.partition_point(|entry| entry.name < name)..];
        let count = rest.iter().take_while(|entry| entry.name == name).count();
        &rest[..count]
    }
}

impl TypeEntry {
    fn read(mut row: &'static str) -> TypeEntry {
        TypeEntry {
            name: take_until(b'\t', &mut row),
            arity: number(take_until(b'\t', &mut row)) as usize,
            namespace: take_until(b'\t', &mut row),
            file: number(take_until(b'\t', &mut row)) as usize,
            has_extensions: take_until(b'\t', &mut row) == "extends",
            layout: row,
        }
    }

    pub fn layout(&self) -> Layout {
        let mut rest = self.layout;
        let mut layout = Layout {
            usings: take_range(&mut rest),
            head: take_range(&mut rest),
            keyword_and_name: take_range(&mut rest),
            closing_brace: take_range(&mut rest),
            members: Vec::new(),
        };
        while !rest.is_empty() {
            let name = take_until(b' ', &mut rest);
            layout.members.push(MemberEntry { name, range: take_range(&mut rest) });
        }
        layout
    }
}

/// Takes a range, such as `120-164`, that is all or the rest of a column.
fn take_range(text: &mut &'static str) -> Range<u32> {
    number(take_until(b'-', text))..number(take_until(b'\t', text))
}

/// Takes what stands before the separator, or all if there is none, off the front of `text`.
fn take_until(separator: u8, text: &mut &'static str) -> &'static str {
    let length = text.bytes().position(|byte| byte == separator).unwrap_or(text.len());
    let taken = &text[..length];
    *text = text.get(length + 1..).unwrap_or("");
    taken
}

/// A test holds the index to what the indexer writes, so its digits need no checking.
fn number(digits: &str) -> u32 {
    digits.bytes().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'))
}

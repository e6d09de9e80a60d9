//! What the grammar's actions call: allocates the tree, and reports what a rule lets through but C# or Mini
//! does not. A rule is often wider than the language, since an error from here can say exactly what is wrong.

mod accessors;
mod classes;
mod errors;
mod expressions;
mod file;
mod headers;
mod initializers;
mod members;
mod patterns;
mod statements;
mod types;

use std::cell::{Cell, RefCell};

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

pub use classes::{Base, ClassKeyword};
pub use expressions::Suffix;
pub use file::Item;
pub use headers::{Header, Marker};
pub use initializers::Element;
pub use statements::{Handler, Head, SwitchItem};

use super::limits::MAX_TREE_HEIGHT;
use super::report::Report;
use super::token::Token;
use super::tree::Name;
use super::{FileId, SourceFile, Span};

pub struct Builder<'a> {
    pub tokens: Vec<Token>,
    arena: &'a Bump,
    file: &'a SourceFile,
    file_id: FileId,
    source: &'a str,
    report: RefCell<Report<'a>>,
    /// The finished nodes that have no parent yet, in source order.
    orphans: RefCell<Vec<Orphan>>,
    lost_names: RefCell<Vec<&'a str>>,
    /// The index of the token at the last syntax error, unless that was only a missing `;`.
    last_stumble: Cell<Option<usize>>,
    /// The offset after the last broken statement or member.
    resumed_at: Cell<Option<u32>>,
}

struct Orphan {
    start: u32,
    height: u32,
}

impl<'a> Builder<'a> {
    pub fn new(arena: &'a Bump, tokens: Vec<Token>, report: Report<'a>) -> Self {
        Self {
            tokens,
            arena,
            file: report.file,
            file_id: report.file.id(),
            source: report.file.text(),
            report: RefCell::new(report),
            orphans: RefCell::default(),
            lost_names: RefCell::default(),
            last_stumble: Cell::default(),
            resumed_at: Cell::default(),
        }
    }

    pub fn into_report(self) -> Report<'a> {
        self.report.into_inner()
    }

    pub fn alloc<T>(&self, node: T) -> &'a T {
        self.arena.alloc(node)
    }

    pub fn list<T>(&self) -> ArenaVec<'a, T> {
        ArenaVec::new_in(self.arena)
    }

    pub fn push<T>(&self, mut list: ArenaVec<'a, T>, item: T) -> ArenaVec<'a, T> {
        list.push(item);
        list
    }

    /// Large nodes travel through the parser by reference, which keeps the entries of its stack small.
    pub fn copied<T: Copy>(&self, nodes: &[&T]) -> &'a [T] {
        self.arena.alloc_slice_fill_iter(nodes.iter().map(|&&node| node))
    }

    fn collect<T>(&self, nodes: impl Iterator<Item = T>) -> &'a [T] {
        ArenaVec::from_iter_in(nodes, self.arena).into_bump_slice()
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file_id, start, end }
    }

    pub fn text(&self, start: u32, end: u32) -> &'a str {
        &self.source[start as usize..end as usize]
    }

    pub fn name(&self, Token { start, end, .. }: Token) -> Name<'a> {
        let text = self.text(start, end);
        Name { text: text.strip_prefix('@').unwrap_or(text), span: self.span(start, end) }
    }

    /// Notes a new node, and says whether the tree under it is within the limit. An LR parser finishes
    /// children before their parent, so they are the last orphans, those that start within its span.
    fn fits_height(&self, span: Span) -> bool {
        let mut orphans = self.orphans.borrow_mut();
        let mut height = 1;
        while let Some(child) = orphans.pop_if(|orphan| orphan.start >= span.start) {
            height = height.max(child.height + 1);
        }
        orphans.push(Orphan { start: span.start, height });
        if height == MAX_TREE_HEIGHT + 1 {
            let message = format!("this code is nested or chained more than {MAX_TREE_HEIGHT} levels deep");
            self.error(span, message, "split it into several statements");
        }
        height <= MAX_TREE_HEIGHT
    }
}

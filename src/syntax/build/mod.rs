//! What the grammar's actions call: allocates the tree, and reports what a rule lets through but C# or Mini
//! does not. A rule is often wider than the language, since an error from here can say exactly what is wrong.

mod expressions;
mod file;
mod initializers;
mod members;
mod statements;

use std::cell::RefCell;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;

pub use file::Item;
pub use initializers::Element;
pub use members::Header;
pub use statements::SwitchItem;

use super::limits::MAX_TREE_HEIGHT;
use super::report::{Report, not_in_mini};
use super::tree::{Name, Type, TypeKind};
use super::{Diagnostic, FileId, Span};

pub struct Builder<'a> {
    arena: &'a Bump,
    file: FileId,
    source: &'a str,
    report: RefCell<Report<'a>>,
    /// The finished nodes that have no parent yet, in source order.
    orphans: RefCell<Vec<Orphan>>,
}

struct Orphan {
    start: u32,
    height: u32,
}

impl<'a> Builder<'a> {
    pub fn new(arena: &'a Bump, report: Report<'a>) -> Self {
        let (file, source) = (report.file.id(), report.file.text());
        Self { arena, file, source, report: RefCell::new(report), orphans: RefCell::default() }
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

    pub fn concatenated<T: Copy>(&self, lists: &[&[T]]) -> &'a [T] {
        self.arena.alloc_slice_copy(&lists.concat())
    }

    fn collect<T>(&self, nodes: impl Iterator<Item = T>) -> &'a [T] {
        ArenaVec::from_iter_in(nodes, self.arena).into_bump_slice()
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file, start, end }
    }

    pub fn text(&self, start: u32, end: u32) -> &'a str {
        &self.source[start as usize..end as usize]
    }

    pub fn name(&self, start: u32, end: u32) -> Name<'a> {
        let text = self.text(start, end);
        Name { text: text.strip_prefix('@').unwrap_or(text), span: self.span(start, end) }
    }

    pub fn ty(&self, start: u32, end: u32, kind: TypeKind<'a>) -> &'a Type<'a> {
        let span = self.span(start, end);
        self.alloc(Type { kind: if self.fits_height(span) { kind } else { TypeKind::Error }, span })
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

    fn report(&self, diagnostic: Diagnostic) {
        self.report.borrow_mut().add(diagnostic);
    }

    fn error(&self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.report(Diagnostic::error(span, message).with_hint(hint));
    }

    fn refuse(&self, span: Span, feature: &str, way_round: &str) {
        self.report(not_in_mini(span, feature, way_round));
    }
}

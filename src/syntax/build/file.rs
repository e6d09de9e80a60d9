//! Builds files and namespaces, and checks that their parts come in C#'s order.

use bumpalo::collections::Vec as ArenaVec;

use super::{Builder, Header};
use crate::syntax::tree::{
    CompilationUnit, Modifier, Name, Namespace, Statement, StatementKind, Type, TypeDeclaration, Using,
    UsingKind,
};

/// The grammar reads a file, and the body of a namespace, as a flat list of these.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Using(&'a Using<'a>),
    Statement(&'a Statement<'a>),
    /// `namespace A.B;`
    NamespaceHeader(&'a [Name<'a>]),
    Namespace(&'a Namespace<'a>),
    Type(&'a TypeDeclaration<'a>),
    Error,
}

impl<'a> Builder<'a> {
    /// Puts a declaration together with what stands before it.
    pub fn item(&self, start: u32, header: Header<'a>, item: Item<'a>, end: u32) -> Item<'a> {
        let span = self.span(start, end);
        if let Item::Type(declaration) = item {
            return self.finish_type(header, declaration, span).map_or(Item::Error, Item::Type);
        }
        let (item, modifiers) = match item {
            Item::Using(&using) if header.modifiers.has(Modifier::Global) => {
                let global = self.alloc(Using { is_global: true, ..using });
                (Item::Using(global), header.modifiers.without(Modifier::Global))
            }
            _ => (item, header.modifiers),
        };
        // An attribute with a target, such as `[assembly: Note]`, is not for the item after it.
        if header.attributes.iter().any(|attribute| !attribute.has_target) || modifiers != Default::default()
        {
            self.error(span, "a `using` or a `namespace` takes no modifier and no attribute", "remove it");
        }
        self.take_damage_and_names(span);
        item
    }

    pub fn using(&self, kind: UsingKind<'a>, &target: &Type<'a>) -> Item<'a> {
        Item::Using(self.alloc(Using { kind, is_global: false, target }))
    }

    pub fn namespace_block(&self, path: &'a [Name<'a>], items: ArenaVec<Item<'a>>) -> Item<'a> {
        Item::Namespace(self.namespace(path, &items))
    }

    pub fn compilation_unit(&self, items: &[Item<'a>]) -> CompilationUnit<'a> {
        let header = items.iter().enumerate().find_map(|(index, item)| match item {
            Item::NamespaceHeader(path) => Some((index, *path)),
            _ => None,
        });
        let (mut root, statements) = self.sort(&[], &items[..header.map_or(items.len(), |(index, _)| index)]);
        if let Some((index, path)) = header {
            if !root.types.is_empty() || !root.namespaces.is_empty() || statements.iter().any(is_code) {
                self.misplaced_header(path);
            }
            root.namespaces = std::slice::from_ref(self.namespace(path, &items[index + 1..]));
        }
        let span = self.span(0, self.source.len() as u32);
        // The damage that is left belongs to the top-level statements, which are emptied like any other body.
        let is_damaged = self.take_damage_and_names(self.span(0, u32::MAX));
        let statements = if is_damaged { self.error_statements(span) } else { statements };
        let mut lost_names = self.lost_names.take();
        lost_names.sort_unstable();
        CompilationUnit {
            root,
            statements,
            is_checkable: true,
            symbols: self.collect(self.report.borrow().symbols.iter().copied()),
            lost_names: self.arena.alloc_slice_copy(&lost_names),
            span,
            arena: self.arena,
        }
    }

    fn namespace(&self, path: &'a [Name<'a>], items: &[Item<'a>]) -> &'a Namespace<'a> {
        let (namespace, statements) = self.sort(path, items);
        if let Some(statement) = statements.iter().find(|statement| is_code(statement)) {
            let hint = "move this into a class; top-level statements stand before any `namespace`";
            self.error(statement.span, "a namespace can hold only types", hint);
        }
        self.alloc(namespace)
    }

    fn sort(&self, path: &'a [Name<'a>], items: &[Item<'a>]) -> (Namespace<'a>, &'a [Statement<'a>]) {
        let (mut usings, mut statements, mut namespaces, mut types) =
            (self.list(), self.list(), self.list(), self.list());
        let (mut has_code, mut has_late_code) = (false, false);
        for item in items {
            let has_declarations = !namespaces.is_empty() || !types.is_empty();
            match *item {
                Item::Using(using) if has_code || has_declarations => {
                    self.error(
                        using.target.span,
                        "a `using` directive must come first",
                        "move it to the top",
                    );
                    usings.push(*using);
                }
                Item::Using(using) => usings.push(*using),
                Item::Error => {}
                Item::NamespaceHeader(path) => self.misplaced_header(path),
                Item::Namespace(namespace) => namespaces.push(*namespace),
                Item::Type(declaration) => types.push(*declaration),
                // The `;` that may follow a type.
                Item::Statement(Statement { kind: StatementKind::Empty, .. }) if has_declarations => {}
                Item::Statement(statement) => {
                    if is_code(statement) && has_declarations && path.is_empty() && !has_late_code {
                        let message = "top-level statements must come before types and namespaces";
                        self.error(statement.span, message, "move the types to the end of the file");
                        has_late_code = true;
                    }
                    has_code |= is_code(statement);
                    statements.push(*statement);
                }
            }
        }
        let (usings, namespaces, types) =
            (usings.into_bump_slice(), namespaces.into_bump_slice(), types.into_bump_slice());
        (Namespace { path, usings, namespaces, types }, statements.into_bump_slice())
    }

    fn misplaced_header(&self, path: &[Name]) {
        let message = "a `namespace` line must come before everything but `using` directives";
        self.error(path[0].span, message, "use braces: `namespace Name { .. }`");
    }
}

/// False for what was refused, which need not have been a statement at all.
fn is_code(statement: &Statement) -> bool {
    !matches!(statement.kind, StatementKind::Error)
}

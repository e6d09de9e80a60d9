//! Builds files and namespaces, and checks that their parts come in C#'s order.

use super::Builder;
use crate::syntax::tree::{
    CompilationUnit, Name, Namespace, Statement, StatementKind, TypeDeclaration, Using,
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
}

impl<'a> Builder<'a> {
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
        let statements = self.top_level_statements(statements);
        let span = self.span(0, self.source.len() as u32);
        CompilationUnit {
            root,
            statements,
            is_checkable: !self.report.borrow().has_damage(),
            span,
            arena: self.arena,
        }
    }

    /// Like any other body, they are dropped if there is an error in them. The damage of a statement that
    /// was skipped whole stays on record, since it may have been the declaration of a type.
    fn top_level_statements(&self, statements: &'a [Statement<'a>]) -> &'a [Statement<'a>] {
        let code = statements.iter().filter(|statement| is_code(statement));
        match code.filter(|statement| self.report.borrow_mut().remove_damage(statement.span)).last() {
            Some(damaged) => self.error_statements(damaged.span),
            None => statements,
        }
    }

    pub fn namespace(&self, path: &'a [Name<'a>], items: &[Item<'a>]) -> &'a Namespace<'a> {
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
                }
                Item::Using(using) => usings.push(*using),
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

/// False for what recovery skipped, which need not have been a statement at all.
fn is_code(statement: &Statement) -> bool {
    !matches!(statement.kind, StatementKind::Error)
}

//! Where the program starts: its top-level statements, or else its one `Main`.

use std::rc::Rc;

use super::bases::Progress;
use super::methods::blank_method;
use super::{Code, Declarations, Scope};
use crate::check::model::{Access, Definition, Method, MethodId, MethodKind, Mode, Parameter, Type};
use crate::syntax::tree::{self, StatementKind};
use crate::syntax::{Diagnostic, Span};

impl<'a> Declarations<'a> {
    pub(super) fn find_entry(
        &mut self,
        scope: Scope,
        unit: &'a tree::CompilationUnit<'a>,
    ) -> Option<MethodId> {
        // What did not parse may have been statements, or the class with `Main`.
        if let [tree::Statement { kind: StatementKind::Error, .. }] = unit.statements {
            return None;
        }
        if let Some(first) = unit.statements.first() {
            if unit.statements.iter().all(|statement| matches!(statement.kind, StatementKind::Empty)) {
                self.error(first.span, "this `;` stands alone, outside any type", "remove it");
            }
            return Some(self.declare_top_level(scope, unit.statements, first.span));
        }
        let types = self.symbols.definitions.iter().filter(|(_, definition)| !definition.is_library);
        let named: Vec<_> = types.flat_map(|(id, _)| self.symbols.methods_named(id, "Main")).collect();
        let fitting: Vec<_> = named.iter().copied().filter(|&id| self.can_start(&self.symbols[id])).collect();
        let shape =
            "write `static void Main()` or `static int Main(string[] args)`, in a class that is not generic";
        match (&fitting[..], named.first()) {
            (&[only], _) => return Some(only),
            (&[first, second, ..], _) => {
                let error =
                    Diagnostic::error(self.symbols[second].span, "the program has more than one `Main`");
                self.report(
                    error
                        .with_hint("rename all but one")
                        .with_note(self.symbols[first].span, "another is here"),
                );
            }
            _ if !self.lost_names.is_empty()
                || self.written.values().any(|written| written.lacks_members()) => {}
            (_, Some(&unfit)) => {
                self.error(self.symbols[unfit].span, "this `Main` cannot start a program", shape)
            }
            (_, None) => {
                let start = Span { end: unit.span.start, ..unit.span };
                if unit.root.types.is_empty() && unit.root.namespaces.is_empty() {
                    self.error(
                        start,
                        "the program is empty",
                        "start with a statement, such as `Console.WriteLine(\"Hello\");`",
                    );
                } else {
                    self.error(start, "the program has no `Main` and no top-level statements", shape);
                }
            }
        }
        None
    }

    fn can_start(&self, method: &Method) -> bool {
        let arguments = [self.symbols.array_of(Type::STRING), Type::ERROR];
        method.is_static
            && method.type_parameters.is_empty()
            && self.symbols[method.owner].type_parameters.is_empty()
            && [Type::VOID, Type::INT, Type::ERROR].contains(&method.result)
            && method.parameters.len() <= 1
            && method.parameters.iter().all(|only| only.mode == Mode::Value && arguments.contains(&only.ty))
    }

    /// Wraps the statements in `class Program { static void Main(string[] args) { .. } }`.
    fn declare_top_level(
        &mut self,
        around: Scope,
        statements: &'a [tree::Statement<'a>],
        first: Span,
    ) -> MethodId {
        let span = Span { end: first.start, ..first };
        if let Some(&taken) = self.types_in(&around, "", "Program").iter().find(|&&id| self.arity(id) == 0) {
            let message = "top-level statements already make a class called `Program`";
            let error =
                Diagnostic::error(self.symbols[taken].span, message).with_note(first, "they start here");
            self.report(error.with_hint("rename this type, or move the statements into its `Main`"));
        }
        let (name, access, base) = ("Program".into(), Access::Internal, Some(Type::OBJECT));
        let owner =
            self.symbols.definitions.push(Definition { name, span, access, base, ..Definition::default() });
        self.written[owner].bases = Progress::Done;
        let (name, ty) = ("args".into(), self.symbols.array_of(Type::STRING));
        let main = Method {
            is_static: true,
            parameters: Rc::new([Parameter {
                name,
                ty,
                mode: Mode::Value,
                is_optional: false,
                is_params: false,
                span,
            }]),
            result: if statements.iter().any(returns_value) { Type::INT } else { Type::VOID },
            ..blank_method("Main", owner, MethodKind::Ordinary, span)
        };
        self.add_method(&Scope { owner: Some(owner), ..around }, main, Some(Code::TopLevel(statements)))
    }
}

/// Whether a statement holds a `return value;`, other than in a lambda or a local function.
fn returns_value(statement: &tree::Statement) -> bool {
    use StatementKind::*;
    match statement.kind {
        Return(value) => value.is_some(),
        Block(block) | Unchecked(block) => block.statements.iter().any(returns_value),
        If { then, otherwise, .. } => returns_value(then) || otherwise.is_some_and(returns_value),
        While { body, .. } | DoWhile { body, .. } | Lock { body, .. } => returns_value(body),
        For(&tree::For { body, .. }) | Foreach(&tree::Foreach { body, .. }) => returns_value(body),
        Switch { sections, .. } => sections.iter().flat_map(|section| section.statements).any(returns_value),
        Empty | Expression(_) | Locals(_) | LocalFunction(_) | Break | Continue | Throw(_) | Error => false,
    }
}

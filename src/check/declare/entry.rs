//! Where the program starts: its top-level statements, or else its one `Main`, or else in its [`Host`](super::Host).

use std::rc::Rc;

use super::methods::blank_method;
use super::{Code, Declarations, Scope};
use crate::check::model::{DefinitionId, Method, MethodId, MethodKind, Mode, Parameter, Type};
use crate::syntax::tree::{self, StatementKind};
use crate::syntax::{Diagnostic, Span};

impl<'a> Declarations<'a> {
    /// `scopes` has the scope at the top of each file.
    pub(super) fn find_entry(&mut self, scopes: &[Scope]) -> Option<MethodId> {
        let mut scripts = self.units.iter().zip(scopes).filter(|(unit, _)| !unit.statements.is_empty());
        // What did not parse may have been statements, or the class with `Main`.
        if scripts
            .clone()
            .any(|(unit, _)| matches!(unit.statements, [tree::Statement { kind: StatementKind::Error, .. }]))
        {
            return None;
        }
        let Some((script, scope)) = scripts.next() else { return self.find_main() };
        let first = script.statements[0].span;
        if script.statements.iter().all(|statement| matches!(statement.kind, StatementKind::Empty)) {
            self.error(first, "this `;` stands alone, outside any type", "remove it");
        } else if let Some((other, _)) = scripts.next() {
            let error =
                Diagnostic::error(other.statements[0].span, "only one file can have top-level statements");
            self.report(
                error.with_hint("move these into a method").with_note(first, "this one has them too"),
            );
        }
        Some(self.declare_top_level(scope.clone(), script.statements, first))
    }

    fn find_main(&mut self) -> Option<MethodId> {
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
            _ if let Some(entry) = (self.host.entry)(self) => return Some(entry),
            _ if self.may_have_lost_members() => {}
            (_, Some(&unfit)) => {
                self.error(self.symbols[unfit].span, "this `Main` cannot start a program", shape)
            }
            (_, None) => {
                let start = Span { end: 0, ..self.units[0].span };
                if self.units.iter().all(|unit| unit.root.types.is_empty() && unit.root.namespaces.is_empty())
                {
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
        let owner = self.top_level_class(&around, span, first);
        let main = Method {
            is_static: true,
            parameters: Rc::new([Parameter::plain("args", self.symbols.array_of(Type::STRING), span)]),
            result: if statements.iter().any(returns_value) { Type::INT } else { Type::VOID },
            ..blank_method("Main", owner, MethodKind::Ordinary, span)
        };
        self.add_method(&Scope { owner: Some(owner), ..around }, main, Some(Code::TopLevel(statements)))
    }

    /// The program may add members to the class, with `partial class Program`.
    fn top_level_class(&mut self, around: &Scope, span: Span, first: Span) -> DefinitionId {
        if let Some(&taken) = self.types_in(around, "", "Program").iter().find(|&&id| self.arity(id) == 0) {
            if self.written[taken].parts.iter().all(|(_, part)| part.modifiers.has(tree::Modifier::Partial)) {
                return taken;
            }
            let message = "top-level statements already make a class called `Program`";
            let error =
                Diagnostic::error(self.symbols[taken].span, message).with_note(first, "they start here");
            self.report(error.with_hint("rename this type, or move the statements into its `Main`"));
        }
        self.make_up_class("Program", None, &[], span)
    }
}

fn returns_value(statement: &tree::Statement) -> bool {
    statement.any(&|kind| matches!(kind, StatementKind::Return(Some(_))))
}

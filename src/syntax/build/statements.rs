//! Builds statements.

use super::{Builder, Header};
use crate::syntax::token::Token;
use crate::syntax::tree::{
    Block, Case, Catch, Expression, ExpressionKind, Field, For, Foreach, Locals, LocalsKind, Method,
    Modifier, Name, Statement, StatementKind, SwitchLabel, SwitchSection, Try, Type,
};

/// What stands before the body of a statement.
#[derive(Clone, Copy)]
pub enum Head<'a> {
    While(&'a Expression<'a>),
    Lock(&'a Expression<'a>),
    For {
        initializers: &'a [Statement<'a>],
        condition: Option<&'a Expression<'a>>,
        steps: &'a [&'a Expression<'a>],
    },
    Foreach {
        variable: &'a Expression<'a>,
        collection: &'a Expression<'a>,
    },
    Using(&'a Statement<'a>),
    Error,
}

/// The grammar reads any run of these after a `try`.
#[derive(Clone, Copy)]
pub enum Handler<'a> {
    Catch(&'a Catch<'a>),
    Finally(Block<'a>),
}

/// The grammar reads the body of a `switch` as a flat list of these.
#[derive(Clone, Copy)]
pub enum SwitchItem<'a> {
    Label(&'a SwitchLabel<'a>),
    Statement(&'a Statement<'a>),
}

impl<'a> SwitchItem<'a> {
    fn label(&self) -> Option<SwitchLabel<'a>> {
        if let Self::Label(label) = self { Some(**label) } else { None }
    }

    fn statement(&self) -> Option<Statement<'a>> {
        if let Self::Statement(statement) = self { Some(**statement) } else { None }
    }
}

impl<'a> Builder<'a> {
    pub fn statement(&self, start: u32, end: u32, kind: StatementKind<'a>) -> &'a Statement<'a> {
        match kind {
            StatementKind::If { then, otherwise, .. } => {
                std::iter::once(then).chain(otherwise).for_each(|branch| self.check_embedded(branch));
            }
            StatementKind::DoWhile { body, .. } => self.check_embedded(body),
            _ => {}
        }
        let span = self.span(start, end);
        self.alloc(Statement { kind: if self.fits_height(span) { kind } else { StatementKind::Error }, span })
    }

    pub fn headed(&self, head: Head<'a>, body: &'a Statement<'a>) -> StatementKind<'a> {
        self.check_embedded(body);
        match head {
            Head::While(condition) => StatementKind::While { condition, body },
            Head::Lock(object) => StatementKind::Lock { object, body },
            Head::For { initializers, condition, steps } => {
                StatementKind::For(self.alloc(For { initializers, condition, steps, body }))
            }
            Head::Foreach { variable, collection } => {
                StatementKind::Foreach(self.alloc(Foreach { variable, collection, body }))
            }
            Head::Using(resource) => StatementKind::Using { resource, body },
            Head::Error => StatementKind::Error,
        }
    }

    /// `for (var x : items)`
    pub fn for_over_collection(&self, sign: Token) -> Head<'a> {
        self.error(
            sign,
            "a `for` loop has three parts",
            "to visit each element, write `foreach (var x in items)`",
        );
        Head::Error
    }

    /// `foreach (var (x, y) in points)`
    pub fn foreach_with_parts(
        &self,
        written: &'a Expression<'a>,
        collection: &'a Expression<'a>,
    ) -> Head<'a> {
        let variable = self.assigned(written);
        if let ExpressionKind::Tuple(_) = variable.kind {
            return Head::Foreach { variable, collection };
        }
        self.error(
            variable.span,
            "the variable of a `foreach` needs a type",
            "write `foreach (var x in items)`",
        );
        Head::Error
    }

    pub fn foreach(
        &self,
        header: Option<Header>,
        ty: &'a Type<'a>,
        name: Name<'a>,
        collection: &'a Expression<'a>,
    ) -> Head<'a> {
        if header.is_some() {
            self.error(
                name.span,
                "the variable of a `foreach` takes no modifier and no attribute",
                "remove it",
            );
        }
        let variable =
            self.expression(ty.span.start, name.span.end, ExpressionKind::Declaration { ty, name });
        Head::Foreach { variable, collection }
    }

    fn check_embedded(&self, body: &Statement) {
        if let StatementKind::Locals(_) | StatementKind::LocalFunction(_) | StatementKind::Label(_) =
            body.kind
        {
            self.error(
                body.span,
                "a declaration cannot be the whole body of a statement",
                "put braces around it",
            );
        }
    }

    pub fn expression_statement(&self, expression: &'a Expression<'a>) -> StatementKind<'a> {
        match expression.kind {
            ExpressionKind::Throw(exception) => StatementKind::Throw(exception),
            _ => StatementKind::Expression(expression),
        }
    }

    pub fn expression_statements(&self, expressions: &[&'a Expression<'a>]) -> &'a [Statement<'a>] {
        let statement = |&value: &&'a Expression<'a>| Statement {
            kind: StatementKind::Expression(value),
            span: value.span,
        };
        self.collect(expressions.iter().map(statement))
    }

    pub fn locals(
        &self,
        Header { attributes, modifiers }: Header<'a>,
        variables: &Field<'a>,
    ) -> StatementKind<'a> {
        let Field { ty, declarators, .. } = *variables;
        let hint = "to make it a field, declare it inside a class";
        if let Some(modifier) = modifiers.iter().find(|&modifier| modifier != Modifier::Const) {
            self.error(
                declarators[0].name.span,
                format!("a local variable cannot be `{}`", modifier.keyword()),
                hint,
            );
        } else if let Some(attribute) = attributes.first() {
            self.error(attribute.name.span, "a local variable cannot have an attribute", hint);
        }
        let kind = if modifiers.has(Modifier::Const) { LocalsKind::Constants } else { LocalsKind::Variables };
        StatementKind::Locals(self.alloc(Locals { kind, ty, declarators }))
    }

    /// The variables after a `using`.
    pub fn resources(&self, &Field { ty, declarators, .. }: &Field<'a>) -> StatementKind<'a> {
        StatementKind::Locals(self.alloc(Locals { kind: LocalsKind::Resources, ty, declarators }))
    }

    pub fn goto(&self, has_case: bool, target: &'a Expression<'a>) -> StatementKind<'a> {
        match target.kind {
            _ if has_case => StatementKind::GotoCase(Some(target)),
            ExpressionKind::Default(None) => StatementKind::GotoCase(None),
            ExpressionKind::Name { name, type_arguments: [] } => StatementKind::Goto(name),
            _ => {
                self.error(
                    target.span,
                    "expected a label",
                    "write `goto name`, `goto case value` or `goto default`",
                );
                StatementKind::Error
            }
        }
    }

    pub fn yielding(&self, word: Token, jump: StatementKind<'a>) -> StatementKind<'a> {
        match jump {
            StatementKind::Break => StatementKind::Yield(None),
            StatementKind::Return(Some(value)) => StatementKind::Yield(Some(value)),
            _ => {
                self.error(
                    word,
                    "this `yield` has no value",
                    "write `yield return value;` or `yield break;`",
                );
                StatementKind::Error
            }
        }
    }

    pub fn catch(
        &self,
        word: Token,
        caught: Option<(&'a Type<'a>, Option<Name<'a>>)>,
        filter: Option<&'a Expression<'a>>,
        block: Block<'a>,
    ) -> Handler<'a> {
        let (ty, name) = caught.unzip();
        Handler::Catch(self.alloc(Catch {
            ty,
            name: name.flatten(),
            filter,
            block,
            span: self.span(word.start, word.end),
        }))
    }

    pub fn try_statement(
        &self,
        word: Token,
        block: Block<'a>,
        handlers: &[Handler<'a>],
    ) -> StatementKind<'a> {
        if handlers.is_empty() {
            self.error(word, "this `try` has no `catch` and no `finally`", "add one after its block");
        }
        let mut catches = self.list();
        let mut finally: Option<Block> = None;
        for handler in handlers {
            match (*handler, finally) {
                (_, Some(early)) => {
                    self.error(early.span, "a `finally` must come last", "move it to the end")
                }
                (Handler::Catch(catch), None) => catches.push(*catch),
                (Handler::Finally(cleanup), None) => finally = Some(cleanup),
            }
        }
        StatementKind::Try(self.alloc(Try { block, catches: catches.into_bump_slice(), finally }))
    }

    pub fn local_function(&self, header: Option<Header<'a>>, function: &Method<'a>) -> StatementKind<'a> {
        if let Some(interface) = function.interface {
            self.error(
                interface.span,
                "the name of a local function cannot have a `.`",
                "is a `;` or an `=` missing before it?",
            );
        }
        let Header { attributes, modifiers } = header.unwrap_or_default();
        StatementKind::LocalFunction(self.alloc(Method { attributes, modifiers, ..*function }))
    }

    pub fn switch_label(&self, start: u32, end: u32, case: Option<Case<'a>>) -> SwitchItem<'a> {
        SwitchItem::Label(self.alloc(SwitchLabel { case, span: self.span(start, end) }))
    }

    pub fn switch_sections(&self, items: &[SwitchItem<'a>]) -> &'a [SwitchSection<'a>] {
        if let Some(SwitchItem::Statement(first)) = items.first()
            && !matches!(first.kind, StatementKind::Error)
        {
            self.error(
                first.span,
                "expected `case` or `default`",
                "every statement of a `switch` stands under a label",
            );
        }
        let sections =
            items.chunk_by(|a, b| !matches!((a, b), (SwitchItem::Statement(_), SwitchItem::Label(_))));
        self.collect(sections.map(|items| SwitchSection {
            labels: self.collect(items.iter().filter_map(SwitchItem::label)),
            statements: self.collect(items.iter().filter_map(SwitchItem::statement)),
        }))
    }
}

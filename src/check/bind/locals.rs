//! The names that a method's own code declares, and the scopes that they live in.

use rustc_hash::FxHashMap;

use super::Binder;
use crate::check::build;
use crate::check::model::{
    Block, Expression, ExpressionKind, FunctionId, LabelId, Local, LocalId, LocalKind, MethodRef, Mode, Name,
    Statement, Type,
};
use crate::syntax::{Diagnostic, Span, tree as syntax};

#[derive(Clone)]
pub enum LocalName {
    /// Declared further down. A local's scope is its whole block, so it already hides fields.
    Pending,
    Variable(LocalId),
    Constant(Expression),
    Function(FunctionId, MethodRef),
    /// Its name ends with a colon, which keeps it apart from the others. `cleanups` counts the `finally`s around it.
    Label {
        id: LabelId,
        function: FunctionId,
        cleanups: usize,
    },
}

/// The names of a scope that has been closed, and can be opened again.
#[derive(Clone, Default)]
pub struct InnerScope(Vec<(Name, Binding)>);

#[derive(Clone)]
struct Binding {
    meaning: LocalName,
    function: FunctionId,
    span: Span,
}

#[derive(Default)]
pub struct LocalNames {
    /// For each name, its declarations in the open scopes, innermost last.
    bindings: FxHashMap<Name, Vec<Binding>>,
    scopes: Vec<OpenScope>,
    /// For each name, its last declaration, open or closed, after the number of scopes opened by then.
    latest: FxHashMap<Name, (usize, FunctionId, Span)>,
    opened: usize,
}

#[derive(Default)]
struct OpenScope {
    /// How many scopes were opened before it.
    number: usize,
    names: Vec<Name>,
    variables: Vec<LocalId>,
}

impl LocalNames {
    pub fn find(&self, name: &str) -> Option<&LocalName> {
        Some(&self.bindings.get(name)?.last()?.meaning)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.scopes
            .iter()
            .flat_map(|scope| &scope.names)
            .map(|name| &**name)
            .filter(|name| !name.ends_with(':'))
    }

    pub fn depth(&self) -> usize {
        self.scopes.len()
    }

    pub fn open(&mut self) {
        self.scopes.push(OpenScope { number: self.opened, ..OpenScope::default() });
        self.opened += 1;
    }

    /// Gives the variables that the scope declared.
    pub fn close(&mut self) -> Vec<LocalId> {
        let scope = self.scopes.pop().expect("a scope is open");
        for name in &scope.names {
            self.bindings.get_mut(name).and_then(Vec::pop);
        }
        scope.variables
    }

    pub fn innermost_variables(&mut self) -> &mut Vec<LocalId> {
        &mut self.innermost().variables
    }

    fn innermost(&mut self) -> &mut OpenScope {
        self.scopes.last_mut().expect("a scope is open")
    }
}

impl Binder<'_, '_> {
    /// Binds statements in a scope of their own.
    pub(super) fn scoped(&mut self, bind: impl FnOnce(&mut Self) -> Vec<Statement>) -> Block {
        self.names.open();
        let statements = bind(self);
        Block { locals: self.names.close(), statements }
    }

    /// Binds with the names of `known`, in a scope whose variables live in the block around it. Such are the
    /// variables of a pattern, which only one section or arm can name.
    pub(super) fn in_inner_scope<T>(
        &mut self,
        known: &InnerScope,
        bind: impl FnOnce(&mut Self) -> T,
    ) -> (T, InnerScope) {
        self.names.open();
        for (name, binding) in known.0.iter().cloned() {
            self.names.bindings.entry(name.clone()).or_default().push(binding);
            self.names.innermost().names.push(name);
        }
        let bound = bind(self);
        let declared = self.names.innermost().names.clone().into_iter();
        let declared =
            declared.filter_map(|name| Some((name.clone(), self.names.bindings[&name].last()?.clone())));
        let scope = InnerScope(declared.collect());
        let variables = self.names.close();
        self.names.innermost_variables().extend(variables);
        (bound, scope)
    }

    /// A lambda or a local function may reuse a name from outside it; a block may not.
    pub(super) fn declare_name(&mut self, name: syntax::Name, meaning: LocalName) {
        let function = self.frame().id;
        if function == FunctionId::ROOT
            && self.program.type_parameter_named(&self.scope.type_parameters, name.text).is_some()
        {
            let message = format!("`{}` is already the name of a type parameter", name.text);
            self.error_with_hint(name.span, message, "rename one of them");
        }
        let bindings = self.names.bindings.entry(name.text.into()).or_default();
        let pending = |earlier: &&mut Binding| {
            earlier.span == name.span && matches!(earlier.meaning, LocalName::Pending)
        };
        if let Some(announced) = bindings.iter_mut().rev().find(pending) {
            announced.meaning = meaning;
            return;
        }
        if let Some(other) = bindings.last().filter(|other| other.function == function) {
            self.program.diagnostics.push(name_in_use(name, other.span));
        }
        bindings.push(Binding { meaning, function, span: name.span });
        self.names.innermost().names.push(name.text.into());
        self.names.latest.insert(name.text.into(), (self.names.opened, function, name.span));
    }

    pub(super) fn new_local(&mut self, name: syntax::Name, ty: Type, kind: LocalKind, mode: Mode) -> LocalId {
        let (function, span) = (self.frame().id, name.span);
        self.body.locals.push(Local {
            name: name.text.into(),
            ty,
            kind,
            mode,
            function,
            is_captured: false,
            span,
        })
    }

    pub(super) fn declare_variable(&mut self, name: syntax::Name, ty: Type, kind: LocalKind) -> LocalId {
        let local = self.new_local(name, ty, kind, Mode::Value);
        self.declare_name(name, LocalName::Variable(local));
        self.names.innermost_variables().push(local);
        local
    }

    /// The variable of `out T x` or `is T x`, where `_` declares nothing.
    pub(super) fn declare_or_discard(&mut self, name: syntax::Name, ty: Type) -> LocalId {
        if name.text == "_" {
            return self.new_temporary(ty, name.span);
        }
        // Its scope is its whole block, so it also clashes with what an earlier block inside that declared.
        if let Some(&(opened, function, inner)) = self.names.latest.get(name.text)
            && opened > self.names.innermost().number
            && function == self.frame().id
            && self.names.find(name.text).is_none()
        {
            self.report(name_in_use(syntax::Name { span: inner, ..name }, name.span));
        }
        self.declare_variable(name, ty, LocalKind::Variable)
    }

    pub(super) fn new_temporary(&mut self, ty: Type, span: Span) -> LocalId {
        self.temporary(ty, span).as_local().expect("a temporary is a local")
    }

    pub(super) fn temporary(&mut self, ty: Type, span: Span) -> Expression {
        let function = self.frame().id;
        build::temporary(&mut self.body, function, ty, span)
    }

    pub(super) fn local(&self, local: LocalId, span: Span) -> Expression {
        build::local(&self.body, local, span)
    }

    /// Gives the assignment of `value` to a new temporary, and the temporary.
    pub(super) fn store(&mut self, value: Expression) -> (Expression, Expression) {
        let span = value.span;
        let temporary = self.temporary(value.ty, span);
        (build::assign(temporary.clone(), value, span), temporary)
    }

    /// Evaluates `value` once, among `effects`, and gives an expression that may be repeated.
    pub(super) fn remember(&mut self, value: Expression, effects: &mut Vec<Expression>) -> Expression {
        if value.constant().is_some() || (self.is_this(&value) && self.symbols().is_reference(value.ty)) {
            return value;
        }
        let (assignment, temporary) = self.store(value);
        effects.push(assignment);
        temporary
    }

    /// A use of a variable that the source names, perhaps from inside a lambda or a local function.
    pub(super) fn use_local(&mut self, id: LocalId, span: Span) -> Expression {
        let local = &self.body.locals[id];
        if local.function == self.frame().id || self.is_in_nameof {
            return self.local(id, span);
        }
        let name = &local.name;
        if local.mode != Mode::Value {
            let what = match local.kind {
                LocalKind::This => "the `this` of a struct".to_owned(),
                _ => format!("the `{}` parameter `{name}`", local.mode.prefix().trim_end()),
            };
            if self.frame().is_filter {
                return self.refuse(
                    span,
                    &format!("a `when` that uses {what}"),
                    "copy it to a local before the `try`",
                );
            }
            let message = format!("a lambda or local function cannot capture {what}");
            return self.error_with_hint(span, message, "copy it to a local, and capture that");
        }
        let mut crossed = self.frames.iter().rev().take_while(|frame| frame.id != local.function);
        if crossed.any(|frame| frame.is_static) {
            let message = format!("a `static` lambda or local function cannot capture `{name}`");
            return self.error_with_hint(span, message, "pass it as an argument, or remove `static`");
        }
        self.local(id, span)
    }

    pub(super) fn this(&mut self, span: Span) -> Expression {
        match self.body.this {
            Some(this) if self.has_this => self.use_local(this, span),
            Some(_) => self.error(span, "`this` cannot be used before the object is constructed"),
            None => self.error(span, "there is no `this` in static code"),
        }
    }

    pub(super) fn is_this(&self, value: &Expression) -> bool {
        matches!(value.kind, ExpressionKind::Local(id) if Some(id) == self.body.this)
    }
}

fn name_in_use(name: syntax::Name, other: Span) -> Diagnostic {
    Diagnostic::error(name.span, format!("the name `{}` is already in use", name.text))
        .with_note(other, "it is also declared here, for all of its block")
        .with_hint("give one of them another name")
}

//! Writing a method that has no source. Its spans lie in the library, so that stack traces leave it out, and
//! profiles charge what it allocates to its caller.

use super::annotations::Annotation;
use super::library;
use crate::check::bind::Constants;
use crate::check::build;
use crate::check::declare::{Declarations, blank_method};
use crate::check::model::{
    Block, Body, Callee, Constant, Expression, ExpressionKind, Function, FunctionId, LibraryName, Local,
    LocalKind, Method, MethodId, MethodKind, MethodRef, Mode, Statement, Symbols, Type,
};
use crate::syntax::Span;

pub struct Writer<'w, 'a> {
    pub program: &'w mut Declarations<'a>,
    pub constants: &'w mut Constants,
    pub bodies: Vec<(MethodId, Body)>,
}

/// A body that is being written.
pub struct Draft {
    pub span: Span,
    method: MethodId,
    body: Body,
}

impl<'a> Writer<'_, 'a> {
    pub fn symbols(&self) -> &Symbols {
        &self.program.symbols
    }

    /// Begins a class's override of the member of `UnityEngine.Object` that has this name.
    pub fn overriding(&mut self, class: Type, name: &str) -> Draft {
        let slot = self.program.library_method(library::OBJECT, name).id;
        let symbols = &mut self.program.symbols;
        let owner = symbols.definition_of(class).expect("a class is declared");
        let inherited = &symbols[slot];
        let method = Method {
            slot: Some(slot),
            parameters: inherited.parameters.clone(),
            result: inherited.result,
            ..blank_method(name, owner, MethodKind::Ordinary, inherited.span)
        };
        let id = symbols.methods.push(method);
        symbols[owner].overrides.insert(slot, id);
        Draft::new(symbols, id)
    }

    pub fn finish(&mut self, mut draft: Draft, statements: Vec<Statement>) {
        draft.body.functions[FunctionId::ROOT].block.statements = statements;
        self.bodies.push((draft.method, draft.body));
    }

    /// A call that is not virtual.
    pub fn call(
        &self,
        receiver: Option<Expression>,
        method: MethodRef,
        arguments: Vec<Expression>,
        span: Span,
    ) -> Expression {
        let result = self.symbols().result_type(&method);
        let callee = Box::new(Callee::Method { receiver, method, is_virtual: false });
        build::node(ExpressionKind::Call { callee, arguments }, result, span)
    }

    /// A call of one of the engine's static methods.
    pub fn call_library(
        &mut self,
        (class, name): (LibraryName, &str),
        type_arguments: &[Type],
        arguments: Vec<Expression>,
        span: Span,
    ) -> Expression {
        let generic = self.program.library_method(class, name);
        self.call(None, MethodRef { type_arguments: type_arguments.into(), ..generic }, arguments, span)
    }

    /// An attribute's first argument, which must be a constant of an integer or enum type. Zero if there is none.
    pub fn number_in(&mut self, annotation: &Annotation<'a>, ty: Type) -> i128 {
        let Some(argument) = annotation.arguments.first() else { return 0 };
        match self.constants.of_expression(self.program, annotation.scope.clone(), argument.value, ty) {
            Some(Constant::Integer(number)) => number,
            _ => 0,
        }
    }
}

impl Draft {
    pub fn new(symbols: &Symbols, method: MethodId) -> Self {
        let Method { owner, result, span, is_static, ref parameters, .. } = symbols[method];
        let mut body = Body::default();
        let mut add_local = |name, ty, kind| {
            let function = FunctionId::ROOT;
            body.locals.push(Local { name, ty, kind, mode: Mode::Value, function, is_captured: false, span })
        };
        let this = (!is_static).then(|| add_local("this".into(), symbols.own_type(owner), LocalKind::This));
        let parameters =
            parameters.iter().map(|it| add_local(it.name.clone(), it.ty, LocalKind::Parameter)).collect();
        body.this = this;
        body.functions.push(Function {
            parent: None,
            symbol: Some(method),
            parameters,
            result,
            block: Block::default(),
            span,
            captures: Vec::new(),
            is_delegate: false,
            yields: None,
        });
        Self { span, method, body }
    }

    pub fn this(&self) -> Expression {
        build::local(&self.body, self.body.this.expect("the method is not static"), self.span)
    }

    pub fn parameter(&self, position: usize) -> Expression {
        build::local(&self.body, self.body.functions[FunctionId::ROOT].parameters[position], self.span)
    }

    pub fn result(&self) -> Type {
        self.body.functions[FunctionId::ROOT].result
    }

    pub fn temporary(&mut self, ty: Type) -> Expression {
        build::temporary(&mut self.body, FunctionId::ROOT, ty, self.span)
    }

    /// Adds the statement that puts a value in a new temporary, and gives that.
    pub fn keep(&mut self, value: Expression, code: &mut Vec<Statement>) -> Expression {
        let temporary = self.temporary(value.ty);
        code.push(build::assign(temporary.clone(), value, self.span).into_statement());
        temporary
    }
}

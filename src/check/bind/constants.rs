//! The values of constants, enum members and optional parameters. Each may use the others, in any order.

use rustc_hash::FxHashMap;

use super::Binder;
use super::frame::Frame;
use crate::check::build;
use crate::check::declare::{Declarations, Scope};
use crate::check::model::{
    Constant, DefinitionKind, Expression, ExpressionKind, FieldId, MethodId, Parameter, Type,
};
use crate::syntax::{Diagnostic, tree as syntax};

#[derive(Default)]
pub struct Constants(FxHashMap<FieldId, Progress>);

enum Progress {
    Started,
    /// `None` after a mistake.
    Finished(Option<Constant>),
}

impl Constants {
    /// The value of a `const` field or an enum member.
    pub fn value(&mut self, program: &mut Declarations, field: FieldId) -> Option<Constant> {
        match self.0.get(&field) {
            Some(Progress::Finished(value)) => value.clone(),
            Some(Progress::Started) => {
                let field = &program.symbols[field];
                let message = format!("the value of `{}` depends on itself", field.name);
                program.diagnostics.push(Diagnostic::error(field.span, message));
                None
            }
            None => {
                self.0.insert(field, Progress::Started);
                let value = self.evaluate(program, field);
                self.0.insert(field, Progress::Finished(value.clone()));
                value
            }
        }
    }

    fn evaluate(&mut self, program: &mut Declarations, field: FieldId) -> Option<Constant> {
        let (symbols, symbol) = (&program.symbols, &program.symbols[field]);
        let is_in_enum = symbols[symbol.owner].kind == DefinitionKind::Enum;
        let ty = if is_in_enum { symbols.underlying(symbol.ty) } else { symbol.ty };
        let Some((scope, written)) = program.initializer(field) else {
            return if is_in_enum { self.successor(program, field, ty) } else { None };
        };
        let value = self.alone(program, scope, written, |binder| {
            binder.is_in_enum = is_in_enum;
            binder.constant_of_type(written, ty)
        });
        value.constant().cloned()
    }

    /// An enum member without a value has the one after its predecessor's.
    fn successor(&mut self, program: &mut Declarations, field: FieldId, ty: Type) -> Option<Constant> {
        let members = &program.symbols[program.symbols[field].owner].fields;
        let Some(&previous) = members[..members.partition_point(|&member| member < field)].last() else {
            return Some(Constant::Integer(0));
        };
        let Constant::Integer(value) = self.value(program, previous)? else { return None };
        if value == ty.range()?.1 {
            let (field, ty) = (&program.symbols[field], program.symbols.display(ty));
            let message = format!("the value of `{}` is too large for `{ty}`", field.name);
            program.diagnostics.push(Diagnostic::error(field.span, message));
            return None;
        }
        Some(Constant::Integer(value + 1))
    }

    /// The value of an expression that stands outside any method, and must be a constant.
    pub fn of_expression<'a>(
        &mut self,
        program: &mut Declarations<'a>,
        scope: Scope,
        written: &'a syntax::Expression<'a>,
        ty: Type,
    ) -> Option<Constant> {
        self.alone(program, scope, written, |binder| binder.constant_of_type(written, ty)).constant().cloned()
    }

    pub fn check_defaults(&mut self, program: &mut Declarations, method: MethodId) {
        for parameter in program.symbols[method].parameters.clone().iter() {
            self.default_of(program, parameter);
        }
    }

    /// What an optional parameter gets when its argument is left out: a constant, or a struct of zeros.
    pub fn default_of(&mut self, program: &mut Declarations, parameter: &Parameter) -> Option<Expression> {
        let (scope, written) = program.default_value(parameter.span).filter(|_| parameter.is_optional)?;
        Some(self.alone(program, scope, written, |binder| binder.default_value(written, parameter.ty)))
    }

    /// Binds an expression that stands outside any method.
    fn alone<'a>(
        &mut self,
        program: &mut Declarations<'a>,
        scope: Scope,
        written: &syntax::Expression,
        bind: impl FnOnce(&mut Binder<'a, '_>) -> Expression,
    ) -> Expression {
        let mut binder = Binder::new(program, self, scope);
        let root = binder.new_function(None, Type::VOID, written.span);
        binder.frames.push(Frame::new(root, false));
        binder.names.open();
        bind(&mut binder)
    }
}

impl<'a> Binder<'a, '_> {
    fn default_value(&mut self, written: &'a syntax::Expression<'a>, ty: Type) -> Expression {
        let was_in_default = std::mem::replace(&mut self.is_in_default, true);
        let value = self.converted(written, ty);
        self.is_in_default = was_in_default;
        let is_fixed =
            matches!(value.kind, ExpressionKind::Default) || self.unwrapped(&value).constant().is_some();
        if is_fixed { value } else { self.require_constant(value) }
    }

    /// A local function's default may name the local constants around it, so it is bound in place.
    pub(super) fn local_default(&mut self, parameter: &Parameter) -> Option<Expression> {
        let (scope, written) =
            self.program.default_value(parameter.span).filter(|_| parameter.is_optional)?;
        let outer = std::mem::replace(&mut self.scope, scope);
        let value = self.default_value(written, parameter.ty);
        self.scope = outer;
        Some(value)
    }

    pub(super) fn constant_of_type(&mut self, written: &'a syntax::Expression<'a>, ty: Type) -> Expression {
        let value = self.converted(written, ty);
        self.require_constant(value)
    }

    pub(super) fn require_constant(&mut self, value: Expression) -> Expression {
        let mut has_error = false;
        value.walk(&mut |part| has_error |= part.is_error());
        match value.constant() {
            Some(_) => value,
            None if has_error => build::error(value.span),
            None => self.error_with_hint(
                value.span,
                "this must be a constant",
                "a constant is a number, `bool`, `char`, enum member, string or `null`, known at compile time",
            ),
        }
    }
}

//! Lists of parameters, and the rules for `this`, `params` and default values.

use std::rc::Rc;

use super::attributes::Target;
use super::{Declarations, Scope};
use crate::check::model::{Mode, Parameter, Type};
use crate::syntax::tree::{self, Passing};

pub fn mode(passing: Passing) -> Mode {
    match passing {
        Passing::Value => Mode::Value,
        Passing::Ref => Mode::Ref,
        Passing::Out => Mode::Out,
        Passing::In => Mode::In,
    }
}

impl<'a> Declarations<'a> {
    /// `can_extend` says whether the first may be marked `this`.
    pub(super) fn declare_parameters(
        &mut self,
        scope: &Scope,
        written: &[tree::Parameter<'a>],
        can_extend: bool,
    ) -> Rc<[Parameter]> {
        let parameters: Rc<[_]> =
            written.iter().map(|parameter| self.declare_parameter(scope, parameter)).collect();
        self.check_distinct("parameter", written.iter().map(|parameter| parameter.name));
        for (position, parameter) in parameters.iter().enumerate() {
            self.check_parameter(written, position, parameter.ty, can_extend);
        }
        parameters
    }

    fn declare_parameter(&mut self, scope: &Scope, written: &tree::Parameter<'a>) -> Parameter {
        let (ty, span) = (self.resolve_type(scope, &written.ty), written.name.span);
        if let Some(quoted) = self.attributes(scope, written.attributes, Target::Parameter).quoted_parameter {
            self.quoted_parameters.insert(span, quoted);
        }
        if let Some(value) = written.default {
            self.default_values.insert(span, (scope.clone(), value));
        }
        let is_array = self.symbols.element_of(ty).is_some();
        Parameter {
            name: written.name.text.into(),
            ty: if written.is_params && !is_array { self.refuse_params(ty, written) } else { ty },
            mode: mode(written.passing),
            is_optional: written.default.is_some(),
            is_params: written.is_params && is_array,
            span,
        }
    }

    /// The parameter whose argument's text is this one's default, by `[CallerArgumentExpression]`.
    pub fn quoted_by(&self, parameter: &Parameter) -> Option<&str> {
        self.quoted_parameters.get(&parameter.span).map(String::as_str)
    }

    fn refuse_params(&mut self, ty: Type, written: &tree::Parameter) -> Type {
        if ty != Type::ERROR {
            self.refuse(written.name.span, "`params` on anything but an array", "write `params T[]`");
        }
        Type::ERROR
    }

    fn check_parameter(&mut self, all: &[tree::Parameter], position: usize, ty: Type, can_extend: bool) {
        let tree::Parameter { passing, is_this, is_params, name, default, .. } = all[position];
        let follows_optional = position > 0 && all[position - 1].default.is_some();
        let is_written_to = matches!(passing, Passing::Ref | Passing::Out);
        let (message, hint) = if is_this && position > 0 {
            ("only the first parameter can be marked `this`", "move it to the front")
        } else if is_this && !can_extend {
            (
                "an extension method must be in a static class that is neither nested nor generic",
                "move it to one",
            )
        } else if is_this
            && passing != Passing::Value
            && (passing == Passing::Out || !self.symbols.is_value(ty))
        {
            (
                "a `this` parameter is passed by value, or by `ref` or `in` if it is a struct",
                "remove the keyword",
            )
        } else if is_params && position + 1 < all.len() {
            ("a `params` parameter must be the last", "move it to the end")
        } else if is_params && (passing != Passing::Value || is_this) {
            ("a `params` parameter cannot be `ref`, `out`, `in` or `this`", "remove one of the keywords")
        } else if default.is_some() && (is_written_to || is_params || is_this) {
            ("a `ref`, `out`, `params` or `this` parameter cannot have a default value", "remove the value")
        } else if follows_optional && default.is_none() && !is_params {
            ("a required parameter cannot follow an optional one", "move the optional ones to the end")
        } else {
            return;
        };
        self.error(name.span, message, hint);
    }
}

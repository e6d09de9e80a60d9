//! Primary constructors: the parameters after the name of a class, a struct or a record.
//!
//! The initialisers of fields see them as parameters. One that a member uses is *captured*: it gets a hidden field,
//! and all code uses that in its place. Which ones those are shows only as the members are bound.

use super::fields::blank_field;
use super::methods::blank_method;
use super::{Code, Declarations, Scope};
use crate::check::model::{
    Access, DefinitionId, Field, FieldId, Method, MethodId, MethodKind, Mode, Parameter,
};
use crate::syntax::tree;

impl<'a> Declarations<'a> {
    pub(super) fn declare_primary_constructor(
        &mut self,
        scope: &Scope,
        owner: DefinitionId,
        written: &tree::PrimaryConstructor<'a>,
    ) {
        let definition = &self.symbols[owner];
        let span = definition.span;
        if definition.is_static || self.written[owner].primary.is_some() {
            let message = "only one part of a type that is not `static` can have parameters";
            return self.error(span, message, "remove them");
        }
        let constructor = Method {
            access: if definition.is_abstract { Access::Protected } else { Access::Public },
            parameters: self.declare_parameters(scope, written.parameters, false),
            ..blank_method(".ctor", owner, MethodKind::Constructor, span)
        };
        let code = Code::Constructor { initializer: written.base_call, body: None, is_primary: true };
        self.written[owner].primary = Some(self.add_named_method(scope, constructor, Some(code)));
    }

    pub fn is_primary(&self, method: MethodId) -> bool {
        self.written[self.symbols[method].owner].primary == Some(method)
    }

    pub fn primary_parameter(&self, owner: DefinitionId, name: &str) -> Option<Parameter> {
        let parameters = &self.symbols[self.written[owner].primary?].parameters;
        parameters.iter().find(|parameter| *parameter.name == *name).cloned()
    }

    /// The hidden field of a parameter, if it has been captured.
    pub fn captured(&self, owner: DefinitionId, parameter: &Parameter) -> Option<FieldId> {
        let mut fields = self.symbols[owner].fields.iter().copied();
        fields.find(|&id| *self.symbols[id].name == hidden_name(parameter))
    }

    pub fn capture(&mut self, scope: &Scope, owner: DefinitionId, parameter: &Parameter) -> FieldId {
        if let Some(field) = self.captured(owner, parameter) {
            return field;
        }
        if parameter.mode != Mode::Value {
            let message = "a member cannot use a `ref`, `out` or `in` parameter of the constructor";
            self.error(parameter.span, message, "copy it to a field");
        }
        let name = tree::Name { text: &hidden_name(parameter), span: parameter.span };
        let field =
            Field { is_readonly: self.symbols[owner].is_readonly, ..blank_field(name, owner, parameter.ty) };
        let id = self.add_field(scope, field, None);
        self.check_containment(&[owner]);
        id
    }
}

/// As in .NET. No program can write it.
fn hidden_name(parameter: &Parameter) -> String {
    format!("<{}>P", parameter.name)
}

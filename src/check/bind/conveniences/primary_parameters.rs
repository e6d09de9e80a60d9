//! A parameter of a primary constructor that a member uses becomes a hidden field: see `declare::primary`.

use crate::check::bind::Binder;
use crate::check::build;
use crate::check::model::{Expression, FieldRef, MethodId, Statement};
use crate::syntax::tree as syntax;

impl Binder<'_, '_> {
    /// `None` if the primary constructor has no parameter of this name.
    pub fn primary_parameter(&mut self, name: syntax::Name) -> Option<Expression> {
        let owner = self.scope.owner?;
        let parameter = self.program.primary_parameter(owner, name.text)?;
        if self.is_in_nameof {
            return Some(build::zero(self.symbols(), parameter.ty, name.span));
        }
        // The constructor itself has stored the field before it runs anything else.
        let method = self.frames.first().and_then(|root| self.body.functions[root.id].symbol);
        let this = match self.body.this {
            Some(this) if method.is_some_and(|it| self.program.is_primary(it)) => {
                self.use_local(this, name.span)
            }
            _ => self.this(name.span),
        };
        if this.is_error() {
            return Some(this);
        }
        let field = FieldRef { id: self.program.capture(&self.scope, owner, &parameter), owner: this.ty };
        Some(build::field(self.symbols(), Some(this), field, name.span))
    }

    /// Declares the constructor's parameters, and stores the captured ones. Their names then mean the fields.
    pub fn declare_primary_parameters(&mut self, constructor: MethodId) -> Vec<Statement> {
        let owner = self.symbols()[constructor].owner;
        let parameters = self.symbols()[constructor].parameters.clone();
        let fields = Vec::from_iter(parameters.iter().map(|it| self.program.captured(owner, it)));
        self.declare_parameters_but(constructor, |position| fields[position].is_some());
        let stores = fields.iter().enumerate().filter_map(|(position, &field)| {
            let span = parameters[position].span;
            Some(
                build::assign(self.own_field(field?, span), self.parameter(position, span), span)
                    .into_statement(),
            )
        });
        stores.collect()
    }
}

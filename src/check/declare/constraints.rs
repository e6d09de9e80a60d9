//! `where` clauses: declaring them, and holding type arguments to them.

use super::{Declarations, Scope};
use crate::check::model::{
    Access, DefinitionKind, MethodId, MethodRef, Substitution, Type, TypeKind, TypeParameterId,
};
use crate::syntax::tree::{self, Constraint};
use crate::syntax::{Diagnostic, Span};

impl<'a> Declarations<'a> {
    /// `parameters` are the type parameters that `generics` declares.
    pub(super) fn declare_constraints(
        &mut self,
        scope: &Scope,
        parameters: &[Type],
        generics: &tree::Generics<'a>,
    ) {
        for (index, clause) in generics.clauses.iter().enumerate() {
            let tree::Name { text, span } = clause.parameter;
            let parameter = self.type_parameter_named(parameters, text).map(|ty| self.symbols.kind(ty));
            let Some(TypeKind::Parameter(id)) = parameter else {
                let message = format!("`{text}` is not a type parameter of this declaration");
                self.error(span, message, "a `where` clause constrains a name declared between `<` and `>`");
                continue;
            };
            if generics.clauses[..index].iter().any(|earlier| earlier.parameter.text == text) {
                self.error(
                    span,
                    format!("`{text}` has two `where` clauses"),
                    "list all its constraints in one",
                );
            }
            for (position, constraint) in clause.constraints.iter().enumerate() {
                let constraints = &mut self.symbols[id].constraints;
                let is_in_order = match constraint {
                    Constraint::Class | Constraint::Struct if position > 0 => false,
                    Constraint::Class => !std::mem::replace(&mut constraints.is_class, true),
                    Constraint::Struct => !std::mem::replace(&mut constraints.is_struct, true),
                    Constraint::Constructor => {
                        constraints.has_new = true;
                        position + 1 == clause.constraints.len() && !constraints.is_struct
                    }
                    // It only matters to C#'s warnings.
                    Constraint::Type(written)
                        if written.simple_name().is_some_and(|it| it.text == "notnull") =>
                    {
                        position == 0
                    }
                    Constraint::Type(written) => {
                        let bound = self.add_bound(scope, id, written);
                        let is_class = self.symbols.definition_kind(bound) == Some(DefinitionKind::Class);
                        position == 0 || !is_class || bound == Type::ENUM
                    }
                };
                if !is_in_order {
                    let hint = "write one of `class`, `struct` or a base class first, then interfaces, \
                                then `new()`, which `struct` implies";
                    self.error(
                        span,
                        format!("the constraints on `{text}` do not go together in this order"),
                        hint,
                    );
                }
            }
        }
    }

    /// An override or an explicit implementation has the constraints of `original`, which has been given its type
    /// parameters as arguments.
    pub(super) fn inherit_constraints(&mut self, method: MethodId, original: &MethodRef) {
        let with = self.symbols.substitution_for(original);
        let own = self.symbols[method].type_parameters.clone();
        for (&own, &theirs) in own.iter().zip(self.symbols[original.id].type_parameters.clone().iter()) {
            if let (TypeKind::Parameter(own), TypeKind::Parameter(theirs)) =
                (self.symbols.kind(own), self.symbols.kind(theirs))
            {
                let mut constraints = self.symbols[theirs].constraints.clone();
                constraints.bounds = self.symbols.substitute_all(&constraints.bounds, &with).to_vec();
                self.symbols[own].constraints = constraints;
            }
        }
    }

    fn add_bound(&mut self, scope: &Scope, id: TypeParameterId, written: &tree::Type<'a>) -> Type {
        let bound = self.resolve_type(scope, written);
        let can_be_derived_from = match self.symbols.kind(bound) {
            TypeKind::Named(class, _) => {
                !self.symbols[class].is_sealed
                    && ![Type::OBJECT, Type::ARRAY, Type::VALUE_TYPE].contains(&bound)
            }
            TypeKind::Array(_) => false,
            _ => true,
        };
        if !can_be_derived_from {
            let hint = "a constraint is an interface, a class that is not sealed, or a type parameter";
            self.error(written.span, format!("{} cannot be a constraint", self.quote(bound)), hint);
        } else if self.is_bounded_by(bound, id) {
            let message = format!("the constraints on `{}` go round in a circle", self.symbols[id].name);
            self.error(written.span, message, "remove one of them");
        } else if self.symbols[id].constraints.bounds.contains(&bound) {
            self.error(written.span, format!("{} is listed twice", self.quote(bound)), "remove one");
        } else if bound != Type::ERROR {
            self.symbols[id].constraints.bounds.push(bound);
            return bound;
        }
        self.unknown_bounds.push(id);
        Type::ERROR
    }

    /// The classes, interfaces and type parameters that the constraints of `parameters` name.
    pub(super) fn bounds_of(&self, parameters: &[Type]) -> Vec<Type> {
        let bounds = |&ty: &Type| match self.symbols.kind(ty) {
            TypeKind::Parameter(id) => &self.symbols[id].constraints.bounds[..],
            _ => &[],
        };
        parameters.iter().flat_map(bounds).copied().collect()
    }

    fn is_bounded_by(&self, ty: Type, target: TypeParameterId) -> bool {
        let TypeKind::Parameter(id) = self.symbols.kind(ty) else { return false };
        id == target
            || self.symbols[id].constraints.bounds.iter().any(|&bound| self.is_bounded_by(bound, target))
    }

    /// Holds the arguments of a generic type to its constraints, now or as soon as all of those are known.
    pub(super) fn check_arguments(&mut self, ty: Type, span: Span) {
        if let Some(postponed) = &mut self.postponed {
            return postponed.push((ty, span));
        }
        let TypeKind::Named(id, arguments) = self.symbols.kind(ty) else { return };
        let parameters = self.own_type_parameters(id);
        let with = Substitution { of_type: arguments.clone(), ..Substitution::default() };
        let own_arguments = &arguments[arguments.len() - parameters.len()..];
        if let Some(message) = self.broken_constraint(parameters, own_arguments, &with) {
            self.report(Diagnostic::error(span, message));
        }
    }

    /// The message if `arguments` break a constraint of `parameters`, whose bounds are read through `with`.
    pub fn broken_constraint(
        &self,
        parameters: &[Type],
        arguments: &[Type],
        with: &Substitution,
    ) -> Option<String> {
        parameters.iter().zip(arguments).find_map(|(&parameter, &argument)| {
            let TypeKind::Parameter(id) = self.symbols.kind(parameter) else { return None };
            let demand = self.unmet_demand(id, argument, with).filter(|_| !self.is_incomplete(argument))?;
            let (argument, name) = (self.quote(argument), &self.symbols[id].name);
            Some(format!("{argument} does not meet the constraint on `{name}`, which must {demand}"))
        })
    }

    fn unmet_demand(&self, id: TypeParameterId, argument: Type, with: &Substitution) -> Option<String> {
        let (symbols, constraints) = (&self.symbols, &self.symbols[id].constraints);
        let mut bounds = constraints.bounds.iter().map(|&bound| symbols.substitute(bound, with));
        if constraints.is_class && !symbols.is_reference(argument) {
            Some("be a reference type".into())
        } else if constraints.is_struct && !symbols.is_never_null(argument) {
            Some("be a value type".into())
        } else if constraints.has_new && !self.can_be_made(argument) {
            Some("have a public constructor without parameters, and not be abstract".into())
        } else {
            let bound = bounds.find(|&bound| bound != Type::ERROR && !symbols.is_subtype(argument, bound))?;
            let verb = if symbols.is_interface(bound) { "implement" } else { "derive from" };
            Some(format!("{verb} {}", self.quote(bound)))
        }
    }

    /// Whether `new T()` works for this `T`.
    fn can_be_made(&self, ty: Type) -> bool {
        let symbols = &self.symbols;
        symbols.is_value(ty)
            || match symbols.kind(ty) {
                TypeKind::Parameter(id) => symbols[id].constraints.has_new,
                TypeKind::Named(id, _) if !symbols[id].is_abstract => symbols
                    .default_constructor(ty)
                    .is_some_and(|made| symbols[made.id].access == Access::Public),
                _ => false,
            }
    }
}

//! From a type or namespace as it is written to what it means.

use smallvec::SmallVec;

use super::bases::Progress;
use super::{Container, Declarations, Scope};
use crate::check::model::{DefinitionId, Member, Type, TypeKind};
use crate::syntax::tree::{self, PredefinedType};

pub fn predefined(ty: PredefinedType) -> Type {
    match ty {
        PredefinedType::Void => Type::VOID,
        PredefinedType::Bool => Type::BOOL,
        PredefinedType::Char => Type::CHAR,
        PredefinedType::SByte => Type::SBYTE,
        PredefinedType::Byte => Type::BYTE,
        PredefinedType::Short => Type::SHORT,
        PredefinedType::UShort => Type::USHORT,
        PredefinedType::Int => Type::INT,
        PredefinedType::UInt => Type::UINT,
        PredefinedType::Long => Type::LONG,
        PredefinedType::ULong => Type::ULONG,
        PredefinedType::Float => Type::FLOAT,
        PredefinedType::Double => Type::DOUBLE,
        PredefinedType::String => Type::STRING,
        PredefinedType::Object => Type::OBJECT,
    }
}

/// A definition, and the type that it was found in if it is nested.
type Candidate = (DefinitionId, Option<Type>);

impl<'a> Declarations<'a> {
    /// The type of a value. A mistake is reported, and gives [`Type::ERROR`].
    pub fn resolve_type(&mut self, scope: &Scope, written: &tree::Type<'a>) -> Type {
        let ty = self.resolve_result(scope, written);
        if ty != Type::VOID {
            return ty;
        }
        self.error(
            written.span,
            "`void` is not the type of any value",
            "only a method's result can be `void`",
        );
        Type::ERROR
    }

    /// The type of a value, or `void`.
    pub fn resolve_result(&mut self, scope: &Scope, written: &tree::Type<'a>) -> Type {
        let ty = self.resolve_any_type(scope, written);
        if !self.symbols.definition_of(ty).is_some_and(|id| self.symbols[id].is_static) {
            return ty;
        }
        let message = format!("{} is a static class, so it has no instances", self.quote(ty));
        self.error(written.span, message, "use its members through its name");
        Type::ERROR
    }

    /// Any type, even `void` or a static class.
    pub fn resolve_any_type(&mut self, scope: &Scope, written: &tree::Type<'a>) -> Type {
        match self.resolve_container(scope, written) {
            Container::Type(ty) => ty,
            Container::Namespace(name) => {
                self.error(
                    written.span,
                    format!("`{name}` is a namespace, not a type"),
                    "name a type inside it",
                );
                Type::ERROR
            }
        }
    }

    /// A type or a namespace. A mistake is reported, and gives [`Type::ERROR`].
    pub fn resolve_container(&mut self, scope: &Scope, written: &tree::Type<'a>) -> Container {
        Container::Type(match written.kind {
            tree::TypeKind::Predefined(keyword) => predefined(keyword),
            tree::TypeKind::Array { .. } => self.resolve_array(scope, written),
            tree::TypeKind::Tuple(elements) => self.resolve_tuple(scope, elements),
            tree::TypeKind::Nullable(inner) => {
                let inner = self.resolve_type(scope, inner);
                self.nullable_type(inner)
            }
            tree::TypeKind::Variant(..) => {
                self.error(
                    written.span,
                    "`in` and `out` go where a type parameter is declared",
                    "remove the keyword",
                );
                Type::ERROR
            }
            tree::TypeKind::Named { qualifier, name, arguments } => {
                let outer = qualifier.map(|qualifier| self.resolve_container(scope, qualifier));
                let arguments: SmallVec<[_; 4]> =
                    arguments.iter().map(|ty| self.resolve_type(scope, ty)).collect();
                let found = match &outer {
                    Some(outer) => self.find_inside(scope, outer, name, &arguments),
                    None => self.find_container(scope, name, &arguments),
                };
                if let Some(found) = found {
                    return found;
                }
                self.report_unknown_type(scope, outer.as_ref(), name);
                Type::ERROR
            }
            tree::TypeKind::Error => Type::ERROR,
        })
    }

    /// A simple name as a type parameter, a nested type, a type or a namespace, searching outwards. Says
    /// nothing if there is none.
    pub fn find_container(
        &mut self,
        scope: &Scope,
        name: tree::Name<'a>,
        arguments: &[Type],
    ) -> Option<Container> {
        if name.text == tree::GLOBAL_NAMESPACE {
            return Some(Container::Namespace("".into()));
        }
        let is_plain = arguments.is_empty();
        if is_plain && let Some(parameter) = self.type_parameter_named(&scope.type_parameters, name.text) {
            return Some(Container::Type(parameter));
        }
        let mut around = scope.owner;
        while let Some(id) = around {
            if is_plain
                && let Some(parameter) = self.type_parameter_named(self.own_type_parameters(id), name.text)
            {
                return Some(Container::Type(parameter));
            }
            // A type's list of bases stands outside its braces.
            let is_outside = around == scope.owner && self.written[id].bases == Progress::Started;
            if !is_outside
                && let Some(nested) =
                    self.nested_type(scope, self.symbols.own_type(id), name.text, arguments.len())
                && self.can_name(scope, nested.0)
            {
                return Some(self.instantiate(nested, name, arguments));
            }
            around = self.symbols[id].outer;
        }
        let mut level = Some(scope.level);
        while let Some(id) = level {
            let namespace = Container::Namespace(self.levels[id].namespace.clone());
            let found = self.find_inside(scope, &namespace, name, arguments);
            if let Some(found) =
                found.or_else(|| self.find_imported(&Scope { level: id, ..scope.clone() }, name, arguments))
            {
                return Some(found);
            }
            level = self.levels[id].outer;
        }
        None
    }

    /// A type that the directives of the scope's own level bring in.
    fn find_imported(
        &mut self,
        scope: &Scope,
        name: tree::Name<'a>,
        arguments: &[Type],
    ) -> Option<Container> {
        let level = &self.levels[scope.level];
        if let Some(target) = level.imports.aliases.get(name.text).filter(|_| arguments.is_empty()) {
            return Some(target.clone());
        }
        let namespaces = level.imports.namespaces.clone();
        self.read_types_named(&namespaces, name.text, arguments.len());
        let outranked = &self.levels[scope.level].imports.outranked;
        let mut found: SmallVec<[Candidate; 2]> = (namespaces.iter())
            .filter_map(|namespace| self.outermost_type(scope, namespace, name.text, arguments.len()))
            .collect();
        let is_written = |&(id, _): &Candidate| !outranked.contains(&self.symbols[id].namespace);
        if found.iter().any(is_written) {
            found.retain(|candidate| is_written(candidate));
        }
        for ty in self.levels[scope.level].imports.types.clone() {
            let nested = self.nested_type(scope, ty, name.text, arguments.len());
            found.extend(nested.filter(|&(id, owner)| owner == Some(ty) && self.can_name(scope, id)));
        }
        if let [(first, _), (second, _), ..] = found[..] {
            let (first, second) = (self.full_name(first), self.full_name(second));
            let message = format!("`{}` is ambiguous between `{first}` and `{second}`", name.text);
            self.error(name.span, message, "write the name in full");
            return Some(Container::Type(Type::ERROR));
        }
        Some(self.instantiate(*found.first()?, name, arguments))
    }

    /// `outer.name` as a type or a namespace. Says nothing if there is none.
    pub fn find_inside(
        &mut self,
        scope: &Scope,
        outer: &Container,
        name: tree::Name<'a>,
        arguments: &[Type],
    ) -> Option<Container> {
        let found = match outer {
            Container::Type(Type::ERROR) => return Some(outer.clone()),
            Container::Type(ty) => self.nested_type(scope, *ty, name.text, arguments.len())?,
            Container::Namespace(namespace) => {
                self.read_types_named(std::slice::from_ref(namespace), name.text, arguments.len());
                match self.outermost_type(scope, namespace, name.text, arguments.len()) {
                    Some(found) => found,
                    None if arguments.is_empty() => {
                        return self.namespace_in(scope, namespace, name.text).map(Container::Namespace);
                    }
                    None => return None,
                }
            }
        };
        if !self.can_name(scope, found.0) {
            let (full_name, access) = (self.full_name(found.0), self.symbols[found.0].access);
            let message = format!("the type `{full_name}` is {}", super::modifiers::keywords(access));
            self.error(name.span, message, "mark it `public` to use it from here");
        }
        Some(self.instantiate(found, name, arguments))
    }

    /// The innermost of `parameters` that has this name.
    pub fn type_parameter_named(&self, parameters: &[Type], name: &str) -> Option<Type> {
        let has_name = |&ty: &Type| match self.symbols.kind(ty) {
            TypeKind::Parameter(id) => *self.symbols[id].name == *name,
            _ => false,
        };
        parameters.iter().copied().rfind(has_name)
    }

    fn outermost_type(&self, scope: &Scope, namespace: &str, name: &str, arity: usize) -> Option<Candidate> {
        let found = self.types_in(scope, namespace, name).into_iter().find(|&id| self.arity(id) == arity)?;
        Some((found, None))
    }

    /// A type nested in `outer` or in a base class. An accessible one wins over a nearer one that is not.
    fn nested_type(&mut self, scope: &Scope, outer: Type, name: &str, arity: usize) -> Option<Candidate> {
        let (mut ancestor, mut inaccessible) = (Some(outer), None);
        while let Some(definition) = ancestor.and_then(|ty| self.symbols.definition_of(ty)) {
            self.read_members_named(definition, name);
            for &member in self.symbols.members_named(definition, name) {
                if let Member::Type(id) = member
                    && self.arity(id) == arity
                    && !self.is_library_secret(scope, member)
                {
                    if self.can_name(scope, id) {
                        return Some((id, ancestor));
                    }
                    inaccessible = inaccessible.or(Some((id, ancestor)));
                }
            }
            self.resolve_bases(definition);
            ancestor = ancestor.and_then(|ty| self.symbols.base_of(ty));
        }
        inaccessible
    }

    fn can_name(&self, scope: &Scope, id: DefinitionId) -> bool {
        let definition = &self.symbols[id];
        definition.outer.is_none_or(|outer| self.is_accessible(scope, outer, definition.access, None))
    }

    fn instantiate(&mut self, (id, outer): Candidate, name: tree::Name, arguments: &[Type]) -> Container {
        if arguments.contains(&Type::ERROR) {
            return Container::Type(Type::ERROR);
        }
        let ty = match outer {
            Some(outer) => self.symbols.named(id, &[&self.symbols.arguments_of(outer), arguments].concat()),
            None => self.symbols.named(id, arguments),
        };
        if !arguments.is_empty() {
            self.check_arguments(ty, name.span);
        }
        Container::Type(ty)
    }

    pub(super) fn full_name(&self, id: DefinitionId) -> String {
        let (namespace, name) =
            (&self.symbols[id].namespace, self.symbols.display(self.symbols.own_type(id)));
        if namespace.is_empty() { name } else { format!("{namespace}.{name}") }
    }
}

//! The first pass: gives every namespace and type its name, so that the later passes can find them.

use super::bases::Progress;
use super::scope::{Imports, Level, LevelId};
use super::{Declarations, Scope, attributes};
use crate::check::model::{
    Access, Constraints, Definition, DefinitionId, DefinitionKind, Member, Name, Type, TypeKind, TypeList,
    TypeParameter, Variance,
};
use crate::library::INDEX;
use crate::syntax::Span;
use crate::syntax::tree::{self, Modifier, TypeDeclarationKind};

/// The members of a class, struct or interface.
pub fn members_of<'a>(declaration: &tree::TypeDeclaration<'a>) -> &'a [tree::Member<'a>] {
    use TypeDeclarationKind::*;
    match declaration.kind {
        Class(members) | Struct(members) | Interface(members) => members,
        Enum(_) | Delegate { .. } => &[],
    }
}

pub(super) fn kind_of(declaration: &tree::TypeDeclaration) -> DefinitionKind {
    match declaration.kind {
        TypeDeclarationKind::Class(_) => DefinitionKind::Class,
        TypeDeclarationKind::Struct(_) => DefinitionKind::Struct,
        TypeDeclarationKind::Interface(_) => DefinitionKind::Interface,
        TypeDeclarationKind::Enum(_) => DefinitionKind::Enum,
        TypeDeclarationKind::Delegate { .. } => DefinitionKind::Delegate,
    }
}

impl<'a> Declarations<'a> {
    /// Returns the scope at the top of each of the program's files.
    pub(super) fn collect_program(&mut self) -> Vec<Scope> {
        let global = Name::from("");
        self.namespaces.entry(global.clone()).or_default();
        for namespace in INDEX.types.iter().map(|entry| entry.namespace).chain(attributes::namespaces()) {
            if !self.namespaces.contains_key(namespace) {
                namespace
                    .split('.')
                    .fold(global.clone(), |outer, name| self.add_namespace(&outer, name, true));
            }
        }
        let units = self.units;
        let collect_file = |unit: &'a tree::CompilationUnit<'a>| {
            let level = self.add_level(global.clone(), None, false);
            let scope = Scope { owner: None, type_parameters: TypeList::default(), is_library: false, level };
            self.collect_namespace(scope.clone(), &unit.root);
            scope
        };
        units.iter().map(collect_file).collect()
    }

    /// The scope inside a namespace, in a file of the library that starts with these directives.
    pub(super) fn library_scope(&mut self, namespace: &str, directives: &'a [tree::Using<'a>]) -> Scope {
        let mut level = self.add_level(Name::from(""), None, true);
        self.levels[level].directives = directives;
        self.resolve_usings(level);
        for name in namespace.split('.') {
            let dotted = self.namespaces[&self.levels[level].namespace].children[name].clone();
            level = self.add_level(dotted, Some(level), true);
        }
        Scope { owner: None, type_parameters: TypeList::default(), is_library: true, level }
    }

    fn add_level(&mut self, namespace: Name, outer: Option<LevelId>, is_library: bool) -> LevelId {
        self.levels.push(Level { namespace, outer, is_library, directives: &[], imports: Imports::default() })
    }

    fn add_namespace(&mut self, outer: &Name, name: &'a str, is_library: bool) -> Name {
        let children = &mut self.namespaces.entry(outer.clone()).or_default().children;
        let join = || if outer.is_empty() { name.into() } else { format!("{outer}.{name}").into() };
        let dotted = children.entry(name).or_insert_with(join).clone();
        let namespace = self.namespaces.entry(dotted.clone()).or_default();
        namespace.is_for_library |= is_library;
        namespace.is_for_program |= !is_library || &*dotted != "Mini";
        dotted
    }

    fn collect_namespace(&mut self, mut scope: Scope, namespace: &'a tree::Namespace<'a>) {
        for name in namespace.path {
            let outer = self.levels[scope.level].namespace.clone();
            let dotted = self.add_namespace(&outer, name.text, scope.is_library);
            scope.level = self.add_level(dotted, Some(scope.level), scope.is_library);
        }
        self.levels[scope.level].directives = namespace.usings;
        for inner in namespace.namespaces {
            self.collect_namespace(scope.clone(), inner);
        }
        for declaration in namespace.types {
            let id = self.definition_for(&scope, declaration);
            self.collect_type(&scope, id, declaration);
        }
    }

    /// Adds a declaration to the definition `id`, and returns the scope inside it.
    pub(super) fn collect_type(
        &mut self,
        around: &Scope,
        id: DefinitionId,
        declaration: &'a tree::TypeDeclaration<'a>,
    ) -> Scope {
        if self.written[id].parts.is_empty() {
            self.symbols[id] = self.define(around, declaration);
            self.queue.push(id);
            match around.owner {
                Some(outer) => self.add_member(outer, self.symbols[id].name.clone(), Member::Type(id)),
                None => self.add_outermost(around, declaration.name.text, id),
            }
        } else {
            self.add_modifiers_of_part(id, declaration);
        }
        let scope = Scope { owner: Some(id), ..around.clone() };
        self.written[id].parts.push((scope.clone(), declaration));
        self.collect_nested(&scope, declaration);
        scope
    }

    pub(super) fn collect_nested(&mut self, scope: &Scope, declaration: &tree::TypeDeclaration<'a>) {
        for member in members_of(declaration) {
            if let tree::Member::Type(nested) = member {
                let id = self.definition_for(scope, nested);
                self.collect_type(scope, id, nested);
            }
        }
    }

    fn define(&mut self, around: &Scope, declaration: &tree::TypeDeclaration) -> Definition {
        let kind = kind_of(declaration);
        let modifiers = self.type_modifiers(around.owner, kind, declaration);
        let inherited =
            around.owner.map(|outer| self.symbols[outer].type_parameters.clone()).unwrap_or_default();
        let is_open = matches!(kind, DefinitionKind::Class | DefinitionKind::Interface);
        // In the library, the classes behind `T[,]` are covariant, as arrays are.
        if !matches!(kind, DefinitionKind::Interface | DefinitionKind::Delegate) && !around.is_library {
            self.refuse_variance(declaration.generics.parameters);
        }
        Definition {
            name: declaration.name.text.into(),
            namespace: self.levels[around.level].namespace.clone(),
            kind,
            outer: around.owner,
            span: declaration.name.span,
            access: match around.owner {
                Some(outer) => self.member_access(outer, modifiers),
                None if modifiers.has(Modifier::Public) => Access::Public,
                None => Access::Internal,
            },
            is_library: around.is_library,
            is_abstract: modifiers.has(Modifier::Abstract) || kind == DefinitionKind::Interface,
            is_sealed: modifiers.has(Modifier::Sealed) || !is_open,
            is_static: modifiers.has(Modifier::Static),
            is_readonly: modifiers.has(Modifier::Readonly),
            is_record: declaration.is_record,
            type_parameters: self.add_type_parameters(&inherited, declaration.generics.parameters, false),
            ..Definition::default()
        }
    }

    /// `inherited`, followed by a new type parameter for each that is written.
    pub(super) fn add_type_parameters(
        &mut self,
        inherited: &TypeList,
        written: &[tree::TypeParameter],
        of_method: bool,
    ) -> TypeList {
        if written.is_empty() {
            return inherited.clone();
        }
        self.check_distinct("type parameter", written.iter().map(|parameter| parameter.name));
        let mut all = inherited.to_vec();
        for &tree::TypeParameter { name, variance } in written {
            let constraints = Constraints::default();
            let parameter = TypeParameter {
                name: name.text.into(),
                of_method,
                position: all.len(),
                variance,
                constraints,
            };
            all.push(self.new_type_parameter(parameter));
        }
        all.into()
    }

    fn new_type_parameter(&mut self, parameter: TypeParameter) -> Type {
        let id = self.symbols.type_parameters.push(parameter);
        self.symbols.intern(TypeKind::Parameter(id))
    }

    /// Adds a sealed class that no source declares, inside `outer` if there is one. It has no members yet.
    pub fn make_up_class(
        &mut self,
        name: &str,
        outer: Option<DefinitionId>,
        parameters: &[&str],
        span: Span,
    ) -> DefinitionId {
        let inherited = outer.map(|outer| self.symbols[outer].type_parameters.clone()).unwrap_or_default();
        let as_written =
            |&text| tree::TypeParameter { name: tree::Name { text, span }, variance: Variance::None };
        let mut type_parameters = inherited;
        // One at a time, because the names need not differ.
        for parameter in parameters.iter().map(as_written) {
            type_parameters = self.add_type_parameters(&type_parameters, &[parameter], false);
        }
        let id = self.symbols.definitions.push(Definition {
            name: name.into(),
            namespace: outer.map(|outer| self.symbols[outer].namespace.clone()).unwrap_or_default(),
            outer,
            span,
            access: Access::Public,
            is_library: outer.is_some_and(|outer| self.symbols[outer].is_library),
            is_sealed: true,
            type_parameters,
            base: Some(Type::OBJECT),
            ..Definition::default()
        });
        self.written[id].bases = Progress::Done;
        id
    }

    /// A type's type parameters, without those of the types around it.
    pub(super) fn own_type_parameters(&self, id: DefinitionId) -> &[Type] {
        let inherited = self.symbols[id].outer.map_or(0, |outer| self.symbols[outer].type_parameters.len());
        &self.symbols[id].type_parameters[inherited..]
    }

    pub(super) fn arity(&self, id: DefinitionId) -> usize {
        self.own_type_parameters(id).len()
    }

    fn add_outermost(&mut self, around: &Scope, name: &'a str, id: DefinitionId) {
        let namespace = self.symbols[id].namespace.clone();
        if !around.is_library
            && self.arity(id) == 0
            && self
                .namespace_in(around, &namespace, name)
                .is_some_and(|twin| !self.namespaces[&twin].is_for_library)
        {
            self.error(
                self.symbols[id].span,
                format!("`{name}` is also the name of a namespace"),
                "rename one of them",
            );
        }
        let earlier = self.types_in(around, &namespace, name).into_iter().find(|&other| {
            self.symbols[other].is_library == around.is_library && self.arity(other) == self.arity(id)
        });
        match earlier {
            // A syntax error may have cost one of them its `partial`.
            Some(earlier) if self.is_lost(name) => self.written[earlier].is_incomplete = true,
            Some(earlier) => {
                self.report_duplicate(
                    &format!("the type `{name}`"),
                    self.symbols[id].span,
                    self.symbols[earlier].span,
                );
                self.written[earlier].is_incomplete = true;
            }
            None => self.namespaces.entry(namespace).or_default().types.entry(name).or_default().push(id),
        }
    }
}

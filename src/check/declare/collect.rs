//! The first pass: gives every namespace and type its name, so that the later passes can find them.

use super::scope::{Level, LevelId};
use super::{Declarations, Scope, attributes};
use crate::check::model::{
    Access, Constraints, Definition, DefinitionId, DefinitionKind, Member, Name, Type, TypeKind, TypeList,
    TypeParameter,
};
use crate::syntax::Origin;
use crate::syntax::tree::{self, Modifier, TypeDeclarationKind};

/// The members of a class, struct or interface.
pub(super) fn members_of<'a>(declaration: &tree::TypeDeclaration<'a>) -> &'a [tree::Member<'a>] {
    use TypeDeclarationKind::*;
    match declaration.kind {
        Class(members) | Struct(members) | Interface(members) => members,
        Enum(_) | Delegate { .. } => &[],
    }
}

impl<'a> Declarations<'a> {
    /// Returns the program's file, and the scope at its top.
    pub(super) fn collect_files(
        &mut self,
        units: &'a [tree::CompilationUnit<'a>],
    ) -> Option<(Scope, &'a tree::CompilationUnit<'a>)> {
        let global = Name::from("");
        self.namespaces.entry(global.clone()).or_default();
        for namespace in attributes::namespaces() {
            namespace.split('.').fold(global.clone(), |outer, name| self.add_namespace(&outer, name, true));
        }
        let mut program = None;
        for unit in units {
            let is_library = self.sources.file(unit.span.file).origin() == Origin::Library;
            let level = self.add_level(global.clone(), None, is_library);
            let scope = Scope { owner: None, type_parameters: TypeList::default(), is_library, level };
            self.collect_namespace(scope.clone(), &unit.root);
            if !is_library {
                program = Some((scope, unit));
            }
        }
        program
    }

    fn add_level(&mut self, namespace: Name, outer: Option<LevelId>, is_library: bool) -> LevelId {
        let (usings, static_usings) = (Vec::new(), Vec::new());
        self.levels.push(Level { namespace, outer, is_library, directives: &[], usings, static_usings })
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
            self.collect_type(&scope, declaration);
        }
    }

    fn collect_type(&mut self, around: &Scope, declaration: &'a tree::TypeDeclaration<'a>) {
        let id = self.definition_for(around, declaration);
        if self.written[id].parts.is_empty() {
            self.symbols[id] = self.define(around, declaration);
            self.written[id].is_closed = around.is_library && around.owner.is_none();
            if !self.written[id].is_closed {
                self.queue.push(id);
            }
            match around.owner {
                Some(outer) => self.add_member(outer, self.symbols[id].name.clone(), Member::Type(id)),
                None => self.add_outermost(around, declaration.name.text, id),
            }
        }
        let scope = Scope { owner: Some(id), ..around.clone() };
        self.written[id].parts.push((scope.clone(), declaration));
        self.collect_nested(&scope, declaration);
    }

    pub(super) fn collect_nested(&mut self, scope: &Scope, declaration: &tree::TypeDeclaration<'a>) {
        for member in members_of(declaration) {
            if let tree::Member::Type(nested) = member {
                self.collect_type(scope, nested);
            }
        }
    }

    /// A new definition, unless this is a built-in type or a further part of a `partial` one.
    fn definition_for(&mut self, around: &Scope, declaration: &tree::TypeDeclaration) -> DefinitionId {
        let mut add = || self.symbols.definitions.push(Definition::default());
        if !around.is_library || around.owner.is_some() {
            return add();
        }
        let (namespace, name) = (&self.levels[around.level].namespace, declaration.name.text);
        let full_name = match declaration.generics.parameters.len() {
            0 => format!("{namespace}.{name}"),
            arity => format!("{namespace}.{name}`{arity}"),
        };
        *self.symbols.library.entry(full_name).or_insert_with(add)
    }

    fn define(&mut self, around: &Scope, declaration: &tree::TypeDeclaration) -> Definition {
        let kind = match declaration.kind {
            TypeDeclarationKind::Class(_) => DefinitionKind::Class,
            TypeDeclarationKind::Struct(_) => DefinitionKind::Struct,
            TypeDeclarationKind::Interface(_) => DefinitionKind::Interface,
            TypeDeclarationKind::Enum(_) => DefinitionKind::Enum,
            TypeDeclarationKind::Delegate { .. } => DefinitionKind::Delegate,
        };
        let modifiers = self.type_modifiers(around.owner, kind, declaration);
        let inherited =
            around.owner.map(|outer| self.symbols[outer].type_parameters.clone()).unwrap_or_default();
        let is_open = matches!(kind, DefinitionKind::Class | DefinitionKind::Interface);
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
            type_parameters: self.add_type_parameters(&inherited, declaration.generics.parameters, false),
            ..Definition::default()
        }
    }

    /// `inherited`, followed by a new type parameter for each name.
    pub(super) fn add_type_parameters(
        &mut self,
        inherited: &TypeList,
        names: &[tree::Name],
        of_method: bool,
    ) -> TypeList {
        if names.is_empty() {
            return inherited.clone();
        }
        self.check_distinct("type parameter", names.iter().copied());
        let mut all = inherited.to_vec();
        for name in names {
            let (name, position, constraints) = (name.text.into(), all.len(), Constraints::default());
            let id =
                self.symbols.type_parameters.push(TypeParameter { name, of_method, position, constraints });
            all.push(self.symbols.intern(TypeKind::Parameter(id)));
        }
        all.into()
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

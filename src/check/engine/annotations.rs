//! The attributes on a type and on its members, which symbols do not keep. They are told apart by their last
//! names: `declare` has already seen that each one names a class.

use rustc_hash::FxHashMap;

use crate::check::declare::{Declarations, Scope, members_of};
use crate::check::model::DefinitionId;
use crate::syntax::Span;
use crate::syntax::tree::{self, Member};

/// One attribute, where it is written.
#[derive(Clone)]
pub struct Annotation<'a> {
    pub scope: Scope,
    pub arguments: &'a [tree::Argument<'a>],
}

fn is_called(attribute: &tree::Attribute, wanted: &str) -> bool {
    let tree::TypeKind::Named { name, .. } = attribute.name.kind else { return false };
    name.text.strip_suffix("Attribute").unwrap_or(name.text) == wanted
}

pub fn on_type<'a>(program: &Declarations<'a>, id: DefinitionId, name: &str) -> Vec<Annotation<'a>> {
    let mut found = Vec::new();
    for (scope, declaration) in program.parts_of(id) {
        let named = declaration.attributes.iter().filter(|attribute| is_called(attribute, name));
        found.extend(named.map(|it| Annotation { scope: scope.clone(), arguments: it.arguments }));
    }
    found
}

/// The methods and fields of a type that have the attribute, by the spans of their names. The field behind a
/// property gets one by `[field: ..]`.
pub fn on_members<'a>(
    program: &Declarations<'a>,
    id: DefinitionId,
    name: &str,
) -> FxHashMap<Span, Annotation<'a>> {
    let mut found = FxHashMap::default();
    for (scope, declaration) in program.parts_of(id) {
        for member in members_of(declaration) {
            let (attributes, names) = match member {
                Member::Method(method) => (method.attributes, vec![method.name]),
                Member::Property(property) => (property.attributes, vec![property.name]),
                Member::Field(field) => {
                    (field.attributes, field.declarators.iter().map(|it| it.name).collect())
                }
                _ => continue,
            };
            let needs_target = matches!(member, Member::Property(_));
            let is_wanted = |it: &&tree::Attribute| is_called(it, name) && (it.has_target || !needs_target);
            if let Some(attribute) = attributes.iter().find(is_wanted) {
                let annotation = Annotation { scope: scope.clone(), arguments: attribute.arguments };
                found.extend(names.iter().map(|name| (name.span, annotation.clone())));
            }
        }
    }
    found
}

//! Refuses a struct that holds itself, which would have no size.

use rustc_hash::FxHashMap;

use super::Declarations;
use crate::check::model::{DefinitionId, DefinitionKind, Type, TypeKind};

/// For each struct seen, the positions of the type parameters whose values it holds inline. `None` while
/// its fields are being visited.
type Inline = FxHashMap<DefinitionId, Option<Vec<usize>>>;

impl Declarations<'_> {
    pub(super) fn check_containment(&mut self, types: &[DefinitionId]) {
        let mut inline = Inline::default();
        for &id in types {
            if self.symbols[id].kind == DefinitionKind::Struct {
                self.inline_parameters(id, &mut inline);
            }
        }
    }

    /// `None` if the struct is reached from one of its own fields.
    fn inline_parameters(&mut self, id: DefinitionId, inline: &mut Inline) -> Option<Vec<usize>> {
        if let Some(known) = inline.get(&id) {
            return known.clone();
        }
        inline.insert(id, None);
        let mut positions = Vec::new();
        for (field, ty) in self.symbols.instance_fields(self.symbols.own_type(id)).collect::<Vec<_>>() {
            if self.visit_inline(ty, &mut positions, inline).is_none() {
                let (name, span) = (&self.symbols[field].name, self.symbols[field].span);
                let message = format!("`{name}` makes the struct `{}` contain itself", self.symbols[id].name);
                self.error(
                    span,
                    message,
                    "a struct is stored inline; make it a class, which is held by reference",
                );
                self.symbols[field].ty = Type::ERROR;
            }
        }
        positions.sort_unstable();
        positions.dedup();
        inline.insert(id, Some(positions.clone()));
        Some(positions)
    }

    fn visit_inline(&mut self, ty: Type, positions: &mut Vec<usize>, inline: &mut Inline) -> Option<()> {
        match self.symbols.kind(ty) {
            TypeKind::Parameter(id) => positions.push(self.symbols[id].position),
            TypeKind::Named(id, arguments) if self.symbols[id].kind == DefinitionKind::Struct => {
                for position in self.inline_parameters(id, inline)? {
                    self.visit_inline(arguments[position], positions, inline)?;
                }
            }
            _ => {}
        }
        Some(())
    }
}

//! The variables whose assignment is followed, and the fields within them.
//!
//! A struct can be filled one field at a time, so `p` and `p.X` each have a slot. Assigning `p` assigns
//! `p.X`, and assigning the last of its fields assigns `p`. Only the fields that the code names get a slot.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::state::{Slot, State};
use crate::check::model::{
    Body, DefinitionId, DefinitionKind, Expression, ExpressionKind, FieldId, LocalId, LocalKind, Mode,
    Symbols, Type,
};

struct SlotData {
    local: LocalId,
    /// The struct that this is a field of.
    parent: Option<(Slot, FieldId)>,
    children: Vec<Slot>,
    /// How many children make the whole assigned. `None` if this is no struct.
    field_count: Option<usize>,
}

pub struct Variables<'a> {
    symbols: &'a Symbols,
    body: &'a Body,
    slots: PrimaryMap<Slot, SlotData>,
    of_local: FxHashMap<LocalId, Slot>,
    of_field: FxHashMap<(Slot, FieldId), Slot>,
    /// For each struct seen so far, how many of its fields hold anything.
    field_counts: FxHashMap<DefinitionId, usize>,
}

impl<'a> Variables<'a> {
    pub fn new(symbols: &'a Symbols, body: &'a Body) -> Self {
        Self {
            symbols,
            body,
            slots: PrimaryMap::new(),
            of_local: FxHashMap::default(),
            of_field: FxHashMap::default(),
            field_counts: FxHashMap::default(),
        }
    }

    /// Gives a slot to each variable that starts without a value, and to each of its fields that the code names.
    pub fn follow_all(&mut self) {
        let body = self.body;
        for (id, local) in &body.locals {
            if (local.kind == LocalKind::Variable || local.mode == Mode::Out) && local.ty != Type::ERROR {
                let slot = self.add(id, None, local.ty);
                self.of_local.insert(id, slot);
            }
        }
        for statement in body.functions.values().flat_map(|function| &function.block.statements) {
            statement.walk(&mut |expression| _ = self.slot_of(expression));
        }
    }

    fn add(&mut self, local: LocalId, parent: Option<(Slot, FieldId)>, ty: Type) -> Slot {
        let field_count = self.field_count(ty);
        self.slots.push(SlotData { local, parent, children: Vec::new(), field_count })
    }

    /// Leaves out the fields that are empty structs, which need no assignment.
    fn field_count(&mut self, ty: Type) -> Option<usize> {
        let symbols = self.symbols;
        let is_struct = |&id: &DefinitionId| symbols[id].kind == DefinitionKind::Struct;
        let definition = symbols.definition_of(ty).filter(is_struct).filter(|_| ty.primitive().is_none())?;
        if let Some(&count) = self.field_counts.get(&definition) {
            return Some(count);
        }
        // This entry ends the recursion if the struct contains itself, which is an error already.
        self.field_counts.insert(definition, 0);
        let fields = symbols[definition].fields.iter().map(|&id| &symbols[id]);
        let count = fields.filter(|field| !field.is_static && self.field_count(field.ty) != Some(0)).count();
        self.field_counts.insert(definition, count);
        Some(count)
    }

    pub fn slot_of_local(&self, local: LocalId) -> Option<Slot> {
        self.of_local.get(&local).copied()
    }

    /// The slot of a followed variable, or of a field within one.
    pub fn slot_of(&mut self, place: &Expression) -> Option<Slot> {
        match &place.kind {
            ExpressionKind::Local(local) => self.slot_of_local(*local),
            ExpressionKind::Field { receiver: Some(receiver), field } => {
                self.field_count(receiver.ty)?;
                let whole = self.slot_of(receiver)?;
                let key = (whole, field.id);
                if !self.of_field.contains_key(&key) {
                    let child = self.add(self.local(whole), Some(key), place.ty);
                    self.slots[whole].children.push(child);
                    self.of_field.insert(key, child);
                }
                Some(self.of_field[&key])
            }
            _ => None,
        }
    }

    /// The variable that a slot is, or is part of.
    pub fn local(&self, slot: Slot) -> LocalId {
        self.slots[slot].local
    }

    /// As the source spells it: `line.From.X`.
    pub fn name(&self, slot: Slot) -> String {
        match self.slots[slot].parent {
            Some((parent, field)) => format!("{}.{}", self.name(parent), self.symbols[field].name),
            None => self.body.locals[self.local(slot)].name.to_string(),
        }
    }

    pub fn is_struct(&self, slot: Slot) -> bool {
        self.slots[slot].field_count.is_some()
    }

    fn is_empty(&self, slot: Slot) -> bool {
        self.slots[slot].field_count == Some(0)
    }

    pub fn is_assigned(&self, slot: Slot, state: &State) -> bool {
        state.has(slot) || self.is_empty(slot)
    }

    pub fn assign(&self, slot: Slot, state: &mut State) {
        if state.has(slot) {
            return;
        }
        self.assign_with_fields(slot, state);
        if let Some((parent, _)) = self.slots[slot].parent {
            let SlotData { children, field_count, .. } = &self.slots[parent];
            let assigned = children.iter().filter(|&&child| state.has(child) && !self.is_empty(child));
            if Some(assigned.count()) == *field_count {
                self.assign(parent, state);
            }
        }
    }

    fn assign_with_fields(&self, slot: Slot, state: &mut State) {
        state.insert(slot);
        self.slots[slot].children.iter().for_each(|&child| self.assign_with_fields(child, state));
    }
}

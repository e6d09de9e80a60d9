//! Where fields lie in structs, objects and closures. They are packed as .NET packs them, so that a program
//! allocates as many bytes here as there.

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::World;
use crate::check::model::{Body, FieldId, FieldRef, KnownType, MethodRef, Name, Primitive, Type};
use crate::ir::lower::scopes::{ScopeId, Scopes};
use crate::ir::{FieldLayout, Kind, Layout, Scalar};

/// Each scalar of a struct takes a variable in every function that handles one, so structs have limits.
const MAX_STRUCT_BYTES: u32 = 16 * 1024;
const MAX_STRUCT_DEPTH: usize = 100;

const WORD: u32 = 8;

/// A value or a group of fields, flattened to scalars.
#[derive(Default)]
pub struct Shape {
    pub size: u32,
    pub alignment: u32,
    /// In the order of the source, whatever their offsets.
    pub pieces: Vec<Piece>,
    /// One for each field or variable that was packed, in the order of the source.
    pub members: Vec<Member>,
}

pub struct Piece {
    pub offset: u32,
    pub scalar: Scalar,
    /// The way down to this scalar, such as `.Position.X`. Empty if the whole value is one scalar.
    pub path: String,
}

#[derive(Clone)]
pub struct Member {
    pub offset: u32,
    /// Which of the shape's pieces are this member's.
    pub pieces: Range<usize>,
}

/// Names the captured variables of one scope, in one instance of a method.
pub type EnvironmentKey = (MethodRef, ScopeId);

#[derive(Default)]
pub(super) struct Layouts {
    values: FxHashMap<Type, Rc<Shape>>,
    classes: FxHashMap<Type, Rc<Shape>>,
    environments: FxHashMap<EnvironmentKey, Rc<Shape>>,
    /// Each field's position among the instance fields of its type.
    positions: FxHashMap<FieldId, usize>,
    /// How many structs are being laid out, each inside the last.
    depth: usize,
}

impl Shape {
    fn scalar(scalar: Scalar) -> Shape {
        let pieces = vec![Piece { offset: 0, scalar, path: String::new() }];
        Shape { size: scalar.size(), alignment: scalar.size(), pieces, members: Vec::new() }
    }

    /// What stands in for a struct that was refused.
    fn empty() -> Shape {
        Shape { size: 1, alignment: 1, ..Shape::default() }
    }

    pub fn has_references(&self) -> bool {
        self.pieces.iter().any(|piece| piece.scalar == Scalar::Ref)
    }
}

impl World<'_> {
    /// How a value of a primitive, enum or reference type is stored.
    pub fn scalar(&self, ty: Type) -> Scalar {
        match self.symbols.scalar(ty) {
            Some(Primitive::SByte) => Scalar::I8,
            Some(Primitive::Bool | Primitive::Byte) => Scalar::U8,
            Some(Primitive::Short) => Scalar::I16,
            Some(Primitive::Char | Primitive::UShort) => Scalar::U16,
            Some(Primitive::Int) => Scalar::I32,
            Some(Primitive::UInt) => Scalar::U32,
            Some(Primitive::Long) => Scalar::I64,
            Some(Primitive::ULong) => Scalar::U64,
            Some(Primitive::Float) => Scalar::F32,
            Some(Primitive::Double) => Scalar::F64,
            None => Scalar::Ref,
        }
    }

    /// The variables that it takes to hold a value.
    pub fn kinds(&mut self, ty: Type) -> Vec<Kind> {
        self.shape(ty).pieces.iter().map(|piece| piece.scalar.kind()).collect()
    }

    /// The shape of a variable of type `ty`. For a class, that is one reference.
    pub fn shape(&mut self, ty: Type) -> Rc<Shape> {
        if let Some(shape) = self.tables.layouts.values.get(&ty) {
            return shape.clone();
        }
        let shape = Rc::new(match ty {
            Type::VOID => Shape::empty(),
            _ if self.is_struct(ty) => self.struct_shape(ty),
            _ => Shape::scalar(self.scalar(ty)),
        });
        self.tables.layouts.values.insert(ty, shape.clone());
        shape
    }

    fn struct_shape(&mut self, ty: Type) -> Shape {
        if self.tables.layouts.depth == MAX_STRUCT_DEPTH {
            return self.refuse_struct(ty, format!("lies more than {MAX_STRUCT_DEPTH} structs deep"));
        }
        if self.tables.refusal.is_some() {
            return Shape::empty();
        }
        let fields = self.fields_of(ty);
        self.tables.layouts.depth += 1;
        // .NET keeps the order of the source, unless the struct holds a reference.
        let may_reorder = fields.iter().any(|&(_, ty)| self.shape(ty).has_references());
        let shape = self.pack(0, &fields, may_reorder);
        self.tables.layouts.depth -= 1;

        // An empty struct takes a byte, but a set's entries must be no larger than .NET's, which have no value.
        let least = if self.symbols.is_known(ty, KnownType::NoValue) { 0 } else { 1 };
        let size = shape.size.max(least).next_multiple_of(shape.alignment);
        if size > MAX_STRUCT_BYTES {
            return self.refuse_struct(ty, format!("is larger than {MAX_STRUCT_BYTES} bytes"));
        }
        Shape { size, ..shape }
    }

    fn refuse_struct(&mut self, ty: Type, problem: String) -> Shape {
        let name = self.symbols.definition_of(ty).map_or("", |definition| &self.symbols[definition].name);
        self.tables.refuse(format!("the struct `{name}` {problem}"), "make it a class, or use an array");
        Shape::empty()
    }

    /// The fields that a class itself declares. They start where those of its base class end.
    pub(super) fn class_shape(&mut self, ty: Type) -> Rc<Shape> {
        if let Some(shape) = self.tables.layouts.classes.get(&ty) {
            return shape.clone();
        }
        let start = self.symbols.base_of(ty).map_or(0, |base| self.class_shape(base).size);
        let fields = self.fields_of(ty);
        let shape = Rc::new(self.pack(start, &fields, true));
        self.tables.layouts.classes.insert(ty, shape.clone());
        shape
    }

    /// The layout of an environment in one instance of `method`: its links, then its variables.
    pub fn environment_shape(
        &mut self,
        scopes: &Scopes,
        body: &Body,
        method: &MethodRef,
        id: ScopeId,
    ) -> Rc<Shape> {
        let key = (method.clone(), id);
        if let Some(shape) = self.tables.layouts.environments.get(&key) {
            return shape.clone();
        }
        let scope = &scopes.all[id];
        let with = self.symbols.substitution_for(method);
        let mut fields: Vec<(Name, Type)> = Vec::new();
        for &link in &scope.links {
            fields.push((scopes.link_name(link).into(), Type::OBJECT));
        }
        for local in scope.variables.iter().map(|&local| &body.locals[local]) {
            fields.push((local.name.clone(), self.symbols.substitute(local.ty, &with)));
        }
        let shape = Rc::new(self.pack(0, &fields, true));
        self.tables.layouts.environments.insert(key, shape.clone());
        shape
    }

    /// Where an instance field lies in its struct or object.
    pub fn member(&mut self, field: FieldRef) -> Member {
        let shape =
            if self.is_struct(field.owner) { self.shape(field.owner) } else { self.class_shape(field.owner) };
        shape.members[self.tables.layouts.positions[&field.id]].clone()
    }

    fn fields_of(&mut self, ty: Type) -> Vec<(Name, Type)> {
        let fields = self.symbols.instance_fields(ty).enumerate().map(|(position, (id, ty))| {
            self.tables.layouts.positions.insert(id, position);
            (self.symbols[id].name.clone(), ty)
        });
        fields.collect()
    }

    /// Gives each field an offset, from `start` on. The size is where the last one ends, with no padding.
    fn pack(&mut self, start: u32, fields: &[(Name, Type)], may_reorder: bool) -> Shape {
        let shapes: Vec<Rc<Shape>> = fields.iter().map(|&(_, ty)| self.shape(ty)).collect();
        let mut order: Vec<usize> = (0..fields.len()).collect();
        if may_reorder {
            // References, then numbers from the widest down, then structs.
            order.sort_by_key(|&index| {
                let is_struct = self.is_struct(fields[index].1);
                let scalar = (!is_struct).then(|| (shapes[index].size, shapes[index].has_references()));
                Reverse(scalar)
            });
            fill_gap(start, &mut order, &shapes);
        }

        let mut packed = Shape { size: start, alignment: 1, ..Shape::default() };
        let mut offsets = vec![0; fields.len()];
        for index in order {
            offsets[index] = packed.size.next_multiple_of(shapes[index].alignment);
            packed.size = offsets[index] + shapes[index].size;
            packed.alignment = packed.alignment.max(shapes[index].alignment);
        }
        for (((name, _), shape), offset) in fields.iter().zip(&shapes).zip(offsets) {
            let first = packed.pieces.len();
            packed.pieces.extend(shape.pieces.iter().map(|piece| Piece {
                offset: offset + piece.offset,
                scalar: piece.scalar,
                path: format!(".{name}{}", piece.path),
            }));
            packed.members.push(Member { offset, pieces: first..packed.pieces.len() });
        }
        packed
    }

    /// A shape in the IR's terms, with each scalar labelled `name` and its path.
    pub fn layout(&mut self, shape: &Shape, name: &str) -> Layout {
        let mut fields = Vec::with_capacity(shape.pieces.len());
        for &Piece { offset, scalar, ref path } in &shape.pieces {
            fields.push(FieldLayout { label: self.label(format!("{name}{path}")), offset, scalar });
        }
        Layout { size: shape.size.next_multiple_of(shape.alignment), fields }
    }

    /// The fields of an object of a class, the inherited ones first.
    pub(super) fn class_layout(&mut self, ty: Type) -> Layout {
        let mut fields = Vec::new();
        let ancestry: Vec<Type> = self.symbols.ancestry(ty).collect();
        for class in ancestry.into_iter().rev() {
            let shape = self.class_shape(class);
            fields.extend(self.layout(&shape, &self.symbols.display(class)).fields);
        }
        fields.sort_by_key(|field| field.offset);
        Layout { size: self.class_shape(ty).size.next_multiple_of(WORD), fields }
    }
}

/// Moves small fields to the front of `order`, to use up the word in which a base class's fields end.
fn fill_gap(mut end: u32, order: &mut [usize], shapes: &[Rc<Shape>]) {
    let mut placed = 0;
    while !end.is_multiple_of(WORD) {
        let fits =
            |&index: &usize| end.is_multiple_of(shapes[index].size) && shapes[index].members.is_empty();
        match order[placed..].iter().position(fits) {
            Some(position) => {
                order[placed..=placed + position].rotate_right(1);
                end += shapes[order[placed]].size;
                placed += 1;
            }
            None => end += 1,
        }
    }
}

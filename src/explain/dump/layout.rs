//! The `layout` stage: where each field of each heap type lies, and which words a collector must trace.

use super::outline::Outline;
use crate::events::table::{Column, Table};
use crate::explain::as_in_source;
use crate::ir::{Function, HeapType, Layout, Op, Program, Role, Scalar, TypeId};
use crate::object::layout::{
    DESCRIPTOR_OFFSET, ELEMENTS_OFFSET, HASH_OFFSET, HEADER_SIZE, LENGTH_OFFSET, MIN_OBJECT_SIZE,
    MONITOR_OFFSET, WORD, align_to_word,
};

const COLUMNS: [Column; 4] =
    [Column::Figure("offset"), Column::Figure("size"), Column::Text("field"), Column::Text("holds")];

/// Without `library`, shows the types that the program's own code allocates.
pub fn dump(program: &Program, library: bool) -> String {
    let functions = program.functions.values().filter(|function| !function.source.is_library);
    let mut shown: Vec<TypeId> =
        if library { program.types.keys().collect() } else { functions.flat_map(allocated).collect() };
    shown.sort_by_key(|&id| (&program.types[id].name, id));
    shown.dedup();

    let mut outline = Outline::default();
    shown.into_iter().for_each(|id| heap_type(&mut outline, program, &program.types[id]));
    for (name, layout) in [("static fields", &program.statics), ("thread statics", &program.thread_statics)] {
        if !layout.fields.is_empty() {
            outline.heading(&format!("{name}: {} bytes, outside the heap", layout.size));
            fields(&mut outline, program, Vec::new(), layout, 0);
        }
    }
    Some(outline.finish())
        .filter(|text| !text.is_empty())
        .unwrap_or("The program allocates nothing itself.\n".into())
}

fn allocated(function: &Function) -> impl Iterator<Item = TypeId> {
    function.instructions().filter_map(|instruction| match instruction.op {
        Op::New(id) | Op::NewArray(id, _) => Some(id),
        _ => None,
    })
}

fn heap_type(outline: &mut Outline, program: &Program, HeapType { name, role, layout, .. }: &HeapType) {
    let name = as_in_source(name);
    let mut header = vec![
        row(DESCRIPTOR_OFFSET, WORD, "(header)", "type descriptor"),
        row(HASH_OFFSET, 4, "(header)", "hash code"),
        row(MONITOR_OFFSET, 4, "(header)", "monitor"),
    ];
    let kind = match role {
        Role::Class => "class",
        Role::Array => "array",
        Role::String => "string",
        Role::Box => "box",
        Role::Closure => "closure",
        Role::Delegate => "delegate",
    };
    if role.has_elements() {
        outline.heading(&format!("{name}: {kind}, {ELEMENTS_OFFSET} bytes + {} per element", layout.size));
        header.push(row(LENGTH_OFFSET, 4, "(length)", "int"));
        fields(outline, program, header, layout, ELEMENTS_OFFSET);
    } else {
        let size = align_to_word(HEADER_SIZE + layout.size as usize).max(MIN_OBJECT_SIZE);
        outline.heading(&format!("{name}: {kind}, {size} bytes"));
        fields(outline, program, header, layout, HEADER_SIZE);
    }
}

fn fields(
    outline: &mut Outline,
    program: &Program,
    mut rows: Vec<[String; 4]>,
    layout: &Layout,
    start: usize,
) {
    let mut fields = layout.fields.clone();
    fields.sort_by_key(|field| field.offset);
    let mut references = Vec::new();
    for field in fields {
        let offset = start + field.offset as usize;
        rows.push(row(
            offset,
            field.scalar.size() as usize,
            &program.labels[field.label],
            holds(field.scalar),
        ));
        references.extend((field.scalar == Scalar::Ref).then(|| offset.to_string()));
    }
    outline.line(Table::new(COLUMNS, rows).to_string().trim_end());
    outline.line(match (&references[..], start) {
        ([], _) => " reference map: empty, so a collector never looks inside".to_owned(),
        (_, ELEMENTS_OFFSET) => {
            format!(" reference map: {}, and again every {}", references.join(", "), layout.size)
        }
        _ => format!(" reference map: {}", references.join(", ")),
    });
}

fn row(offset: usize, size: usize, field: &str, holds: &str) -> [String; 4] {
    [offset.to_string(), size.to_string(), field.to_owned(), holds.to_owned()]
}

fn holds(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I8 => "sbyte",
        Scalar::U8 => "byte or bool",
        Scalar::I16 => "short",
        Scalar::U16 => "ushort or char",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
        Scalar::Ref => "reference",
    }
}

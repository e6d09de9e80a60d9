//! The table against the library's declarations. A mismatch would pass arguments in the wrong registers.

use std::collections::BTreeMap;

use crate::runtime::ValueType;

const DECLARATIONS: &str = include_str!("../../library/internal/native.mini");

type Signature = (Vec<ValueType>, Option<ValueType>);

/// How a parameter or a result is passed, from `type name`.
fn passed_as(declared: &str) -> Option<ValueType> {
    match declared.split_whitespace().next()? {
        "void" => None,
        "bool" | "char" | "int" => Some(ValueType::I32),
        "long" | "ulong" => Some(ValueType::I64),
        "float" => Some(ValueType::F32),
        "double" => Some(ValueType::F64),
        "object" | "string" | "Array" | "Thread" => Some(ValueType::Reference),
        other => panic!("no native takes a `{other}`"),
    }
}

fn declared_on(line: &str) -> Option<(&str, Signature)> {
    let (head, parameters) = line.split_once("static extern ")?.1.strip_suffix(");")?.split_once('(')?;
    Some((head.split_once(' ')?.1, (parameters.split(',').filter_map(passed_as).collect(), passed_as(head))))
}

#[test]
fn the_library_cuts_work_into_the_pieces_that_the_natives_expect() {
    let constant = format!("const int Length = {};", super::views::PIECE);
    assert!(include_str!("../../library/internal/piece.mini").contains(&constant));
}

#[test]
fn the_library_declares_exactly_the_natives_of_the_table() {
    let mut declared: BTreeMap<_, _> = DECLARATIONS.lines().filter_map(declared_on).collect();
    for native in super::all() {
        let signature = (native.parameters.to_vec(), native.result);
        assert_eq!(declared.remove(native.name), Some(signature), "{}", native.name);
    }
    assert_eq!(declared, BTreeMap::new(), "these are not in the table");
}

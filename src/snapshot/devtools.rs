//! Writes every object and reference as a `.heapsnapshot`, which the Memory panel of Chrome's DevTools loads.
//!
//! The format is JSON with three long lists. `nodes` and `edges` are flat rows of numbers, whose columns
//! `meta` names; a node's edges follow those of the node before. Every name is an index into `strings`.
//! The lists are written straight from the heap, so the export takes no memory of its own.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::json;

use super::dominators::Node;
use super::graph::Graph;
use super::sites::Sites;
use crate::code::LineNumbers;
use crate::events::Location;
use crate::object::{ObjectRef, Role};

const NODE_FIELDS: [&str; 7] =
    ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"];
const NODE_TYPES: [&str; 10] =
    ["hidden", "array", "string", "object", "code", "closure", "regexp", "number", "native", "synthetic"];
const STRING: usize = 2;
const OBJECT: usize = 3;
const SYNTHETIC: usize = 9;

const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];
const ELEMENT: usize = 1;
const PROPERTY: usize = 2;

/// DevTools names a string by its text. This many UTF-16 units of each are kept.
const LONGEST_TEXT: usize = 100;

pub fn write(graph: &Graph, sites: &Sites, lines: &LineNumbers, out: &mut impl Write) -> io::Result<()> {
    let mut names = Names::default();
    let root_name = names.index_of("(roots)".to_owned());
    let site_names = sites.all.iter().map(|site| match &site.location {
        Some(Location { file, line }) if lines.has_several_files() => {
            format!("{} ({file}:{line})", site.type_name)
        }
        Some(Location { line, .. }) => format!("{} (line {line})", site.type_name),
        None => site.type_name.clone(),
    });
    let site_names: Vec<_> = site_names.map(|name| names.index_of(name)).collect();
    let is_string = |node: &Node| graph.object(*node).descriptor().role == Role::String;
    let edge_count = |node| graph.references(node).count();
    // The texts of the strings come after all the names, so those must be known first.
    let root_names: Vec<_> =
        graph.starts.iter().map(|start| names.index_of(start.label.to_string())).collect();
    let field_names = field_names(graph, &mut names);

    // DevTools takes the first node's children for what a page can reach, and measures distance from them.
    // So between it and the objects stands one more node, with an edge for each root.
    let header = json!({
        "meta": meta(),
        "node_count": 2 + graph.nodes().len(),
        "edge_count": 1 + graph.starts.len() + graph.nodes().map(edge_count).sum::<usize>(),
        "trace_function_count": 0,
    });
    let row_of = |node: Node| node as usize + 1;
    write!(out, "{{\"snapshot\":{header},\n\"nodes\":[{SYNTHETIC},{root_name},1,0,1,0,0")?;
    write!(out, "\n,{OBJECT},{root_name},3,0,{},0,0", graph.starts.len())?;
    let mut texts = names.list.len()..;
    for node in graph.nodes() {
        let (kind, name) = match is_string(&node) {
            true => (STRING, texts.next().expect("the range has no end")),
            false => (OBJECT, site_names[sites.index_of(node)]),
        };
        // As in V8, the objects of the heap have odd ids.
        let id = 2 * row_of(node) + 1;
        write!(out, "\n,{kind},{name},{id},{},{},0,0", graph.object(node).size(), edge_count(node))?;
    }

    write!(out, "],\n\"edges\":[{ELEMENT},1,{}", NODE_FIELDS.len())?;
    for (start, name) in graph.starts.iter().zip(root_names) {
        write!(out, "\n,{PROPERTY},{name},{}", row_of(start.node) * NODE_FIELDS.len())?;
    }
    for node in graph.nodes() {
        for reference in graph.references(node) {
            let (kind, name) = match graph.object(node).descriptor().reference_at(reference.offset) {
                (_, Some(index)) => (ELEMENT, index),
                (field, None) => (PROPERTY, field_names[field]),
            };
            write!(out, "\n,{kind},{name},{}", row_of(reference.target) * NODE_FIELDS.len())?;
        }
    }

    write!(
        out,
        "],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[],\n"
    )?;
    write!(out, "\"strings\":[\"<dummy>\"")?;
    let texts = graph.nodes().filter(is_string).map(|node| text_of(graph.object(node)));
    for text in names.list.into_iter().skip(1).chain(texts) {
        out.write_all(b",\n")?;
        serde_json::to_writer(&mut *out, &text)?;
    }
    out.write_all(b"]}\n")
}

fn meta() -> serde_json::Value {
    json!({
        "node_fields": NODE_FIELDS,
        "node_types": [NODE_TYPES, "string", "number", "number", "number", "number", "number"],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [EDGE_TYPES, "string_or_number", "node"],
        "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
        "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
        "sample_fields": ["timestamp_us", "last_assigned_id"],
        "location_fields": ["object_index", "script_id", "line", "column"],
    })
}

/// The first entries of `strings`, each once.
struct Names {
    list: Vec<String>,
    indices: FxHashMap<String, usize>,
}

impl Default for Names {
    /// As in V8, index 0 is not used.
    fn default() -> Names {
        Names { list: vec![String::new()], indices: FxHashMap::default() }
    }
}

impl Names {
    fn index_of(&mut self, name: String) -> usize {
        *self.indices.entry(name).or_insert_with_key(|name| {
            self.list.push(name.clone());
            self.list.len() - 1
        })
    }
}

/// For a field such as `Node.Next`, the index of `Next`: DevTools shows the type beside it.
fn field_names(graph: &Graph, names: &mut Names) -> FxHashMap<&'static str, usize> {
    let descriptors = graph.nodes().map(|node| graph.object(node).descriptor());
    let mut types = FxHashMap::default();
    descriptors.for_each(|descriptor| _ = types.insert(descriptor.id, descriptor));
    let fields = types.into_values().flat_map(|descriptor| descriptor.reference_names);
    fields
        .map(|&field| (field, names.index_of(field.rsplit('.').next().unwrap_or(field).to_owned())))
        .collect()
}

fn text_of(string: ObjectRef) -> String {
    assert_eq!(string.descriptor().role, Role::String);
    let length = LONGEST_TEXT.min(string.length() as usize);
    // SAFETY: a string has that many UTF-16 units, and the world is stopped, so nothing writes them.
    String::from_utf16_lossy(unsafe { std::slice::from_raw_parts(string.elements().as_ptr(), length) })
}

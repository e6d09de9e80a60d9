//! One frame as the page gets it. `frames.js` has the same types.

use std::ops::Not;

use serde::Serialize;

use super::reach::Reach;
use crate::gc::Stage;
use crate::snapshot::RootKind;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Frame {
    pub collection: u64,
    pub kind: &'static str,
    pub cause: &'static str,
    /// The lines that are collecting, innermost first.
    pub calls: Vec<Line>,
    pub stage: Stage,
    pub title: &'static str,
    /// What the collector says that it has done.
    pub text: &'static str,
    /// What can be counted in the picture.
    pub caption: String,
    pub why_in_place: &'static str,
    /// With a summary, these four have only what its examples need.
    pub areas: Vec<Area>,
    pub buffers: Vec<Span>,
    pub objects: Vec<Object>,
    pub roots: Vec<Root>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
}

#[derive(Serialize)]
pub struct Line {
    /// Such as "line 12".
    pub place: String,
    pub source: String,
}

#[derive(Serialize)]
pub struct Span {
    pub start: usize,
    pub size: usize,
}

#[derive(Serialize)]
pub struct Area {
    pub name: &'static str,
    pub note: &'static str,
    pub start: usize,
    pub size: usize,
    pub cell: usize,
    pub generation: u8,
    pub exempt: bool,
    pub unswept: bool,
}

/// A flag that is false is left out.
#[derive(Serialize)]
pub struct Object {
    /// Counts from 1, in order of first appearance in the film.
    pub id: usize,
    pub name: String,
    pub area: usize,
    /// From the start of its area.
    pub offset: usize,
    pub size: usize,
    pub reach: Reach,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<Held>,
    #[serde(skip_serializing_if = "Not::not")]
    pub marked: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub exempt: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub finalizer: bool,
    /// The collector's word for the dirty card or page that it lies on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirty: Option<&'static str>,
}

/// The last link of a path to an object, with indices into the frame's lists.
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Held {
    /// A summary leaves out the start of a long path: `skipped` objects lie between the root and this one.
    Root {
        root: usize,
        skipped: usize,
    },
    Field {
        holder: usize,
        field: String,
    },
}

#[derive(Serialize)]
pub struct Root {
    pub kind: RootKind,
    pub name: String,
    pub place: Option<String>,
    pub object: usize,
    /// For a stale word: how many objects it is the first to lead to.
    pub holds: usize,
}

/// A heap that has too many objects to draw one by one.
#[derive(Serialize)]
pub struct Summary {
    pub bands: Vec<Band>,
    pub groups: Vec<Group>,
}

/// All the areas that are alike. The figures are bytes.
#[derive(Default, Serialize)]
pub struct Band {
    pub name: &'static str,
    pub cell: usize,
    pub size: usize,
    /// What is left of `size` is free.
    pub parts: Vec<(Reach, usize)>,
    pub marked: usize,
    pub dirty: usize,
}

/// All the objects of one type that are reached in one way.
#[derive(Serialize)]
pub struct Group {
    pub reach: Reach,
    pub count: usize,
    pub bytes: usize,
    /// The one nearest to a root.
    pub example: usize,
}

//! What grew from one snapshot to another.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

use crate::events::{Location, file_and_line};
use crate::snapshot::{Site, Snapshot};

/// How much more of one site is alive.
#[derive(Serialize)]
pub struct Growth<'a> {
    #[serde(rename = "type")]
    pub type_name: &'a str,
    #[serde(flatten, with = "file_and_line")]
    pub location: &'a Option<Location>,
    /// It is negative if a few large objects have taken the place of many small ones.
    pub objects: isize,
    pub bytes: usize,
    pub path: Option<&'a str>,
}

/// The sites that have more live bytes in `after`, the greatest growth first.
pub fn between<'a>(before: &Snapshot, after: &'a Snapshot) -> Vec<Growth<'a>> {
    let earlier: HashMap<_, _> =
        before.sites.iter().map(|site| ((&*site.type_name, &site.location), site)).collect();
    let nothing = Site::default();
    let growth = |site: &'a Site| {
        let earlier = earlier.get(&(&*site.type_name, &site.location)).copied().unwrap_or(&nothing);
        (site.live_bytes > earlier.live_bytes).then(|| Growth {
            type_name: &site.type_name,
            location: &site.location,
            objects: site.live_objects.cast_signed() - earlier.live_objects.cast_signed(),
            bytes: site.live_bytes - earlier.live_bytes,
            path: site.path.as_deref(),
        })
    };
    let mut grown: Vec<_> = after.sites.iter().filter_map(growth).collect();
    grown.sort_by_key(|growth| Reverse(growth.bytes));
    grown
}

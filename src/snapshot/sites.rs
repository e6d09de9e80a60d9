//! Adds the objects up by *site*: their type, and the line that allocated them.

use rustc_hash::FxHashMap;

use super::dominators::Node;
use super::graph::Graph;
use super::record::Site;
use super::stamp::Stamps;

/// Turns the runtime's name for a type into the one that people are shown.
pub type TypeNamer = fn(&str) -> String;

pub struct Sites {
    pub all: Vec<Site>,
    /// By node, an index into `all`.
    indices: Vec<u32>,
}

impl Sites {
    pub fn of(graph: &Graph, stamps: &Stamps, name_type: TypeNamer) -> Sites {
        let mut sites = Sites { all: Vec::new(), indices: vec![0; graph.end() as usize] };
        // Each method of a delegate type has a descriptor of its own, so several ids may have one name.
        let mut by_id = FxHashMap::default();
        let mut by_name = FxHashMap::default();
        for node in graph.nodes() {
            let object = graph.object(node);
            let descriptor = object.descriptor();
            let line = stamps.number_in(graph.hash_code(node));
            let index = *by_id.entry((descriptor.id, line)).or_insert_with(|| {
                *by_name.entry((descriptor.name, line)).or_insert_with(|| {
                    sites.all.push(Site {
                        type_name: name_type(descriptor.name),
                        location: stamps.location_of(line),
                        ..Site::default()
                    });
                    sites.all.len() - 1
                })
            });
            sites.indices[node as usize] = index as u32;
            let site = &mut sites.all[index];
            if graph.is_live(node) {
                site.live_objects += 1;
                site.live_bytes += object.size();
            } else {
                site.falsely_retained_bytes += object.size();
            }
        }
        sites
    }

    #[inline]
    pub fn index_of(&self, node: Node) -> usize {
        self.indices[node as usize] as usize
    }

    pub fn site_of(&self, node: Node) -> &Site {
        &self.all[self.index_of(node)]
    }
}

//! The paths of calls that lead to allocations: as a flame graph, and in speedscope's file format.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::lines::Site;
use super::{Order, Profile};
use crate::events::units::{counted, share, size, time};
use crate::events::{Call, CallPath, Location};
use crate::explain::as_in_source;
use crate::lab::citation::Citation;
use crate::lab::report::Block;
use crate::lab::report::flame::{self, Flame};

/// One level of a path: a line of the program, a library method, or the type that is allocated.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Frame {
    location: Option<Location>,
    name: String,
}

impl Profile {
    pub(super) fn flame_graph(&self) -> Option<Block> {
        let order = self.plan.order;
        let (measure, describe): (_, fn(f64) -> String) = match order {
            Order::Cost => ("cost", time),
            Order::Bytes => ("bytes", |bytes| size(bytes as usize)),
            Order::Objects => ("objects", |objects| counted(objects as usize, "object")),
        };
        let mut root = Flame::new("all allocations");
        for (frames, weight) in self.stacks(order) {
            root.add(frames.into_iter().map(|frame| frame.name), weight);
        }
        let caption =
            format!("Each call is above what it calls, and as wide as the {measure} of what it allocates.");
        (self.objects > 0).then(|| Block::Chart { svg: flame::draw(&root, describe), caption })
    }

    /// Has a profile for each way of ranking, of which the plan's opens first.
    pub fn speedscope(&self) -> Value {
        let kinds = [
            (Order::Cost, "cost", "milliseconds"),
            (Order::Bytes, "bytes", "bytes"),
            (Order::Objects, "objects", "none"),
        ];
        let mut frames = Vec::new();
        let mut indices = HashMap::new();
        let mut index_of = |frame: Frame| {
            *indices.entry(frame).or_insert_with_key(|Frame { name, location }| {
                frames.push(match location {
                    Some(Location { file, line }) => json!({ "name": name, "file": file, "line": line }),
                    None => json!({ "name": name }),
                });
                frames.len() - 1
            })
        };
        let profiles = kinds.map(|(order, name, unit)| {
            let (stacks, weights): (Vec<_>, Vec<_>) = self.stacks(order).into_iter().unzip();
            let samples: Vec<Vec<_>> =
                stacks.into_iter().map(|stack| stack.into_iter().map(&mut index_of).collect()).collect();
            json!({
                "type": "sampled",
                "name": name,
                "unit": unit,
                "startValue": 0,
                "endValue": weights.iter().sum::<f64>(),
                "samples": samples,
                "weights": weights,
            })
        });
        json!({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "name": self.plan.program.name,
            "exporter": concat!("mini ", env!("CARGO_PKG_VERSION")),
            "activeProfileIndex": kinds.iter().position(|kind| kind.0 == self.plan.order),
            "shared": { "frames": frames },
            "profiles": profiles,
        })
    }

    /// The weight of each path, whose frames are outermost first.
    fn stacks(&self, order: Order) -> BTreeMap<Vec<Frame>, f64> {
        let mut stacks = BTreeMap::new();
        for site in self.lines.iter().flat_map(|line| &line.sites) {
            for path in &site.counts.callers {
                let cost_ms = site.cost_ms * share(path.bytes as f64, site.counts.bytes as f64);
                *stacks.entry(frames_of(site, path, self.cite)).or_default() +=
                    order.choose(cost_ms, path.bytes, path.objects);
            }
        }
        stacks
    }
}

fn frames_of(site: &Site, path: &CallPath, cite: Citation) -> Vec<Frame> {
    let calls = path.calls.iter().map(|Call { method, location }| {
        let name = match cite {
            Citation::ByLine => format!("{method}:{}", location.line),
            Citation::ByFileAndLine { .. } => format!("{method} in {}", cite.short(location)),
        };
        Frame { name, location: Some(location.clone()) }
    });
    let made = format!("new {}", as_in_source(&site.counts.type_name));
    let inside = site.counts.via.clone().into_iter().chain([made]);
    calls.chain(inside.map(|name| Frame { name, location: None })).collect()
}

//! Flame graphs: a tree of calls, each drawn below its caller and as wide as its weight.

use std::collections::BTreeMap;

use askama::filters::{Html, escape};

use super::chart::Svg;
use crate::events::table::printable;
use crate::events::units::{percent, share};

const ROW_HEIGHT: usize = 22;
const CHARACTER_WIDTH: f64 = 7.3;
const PADDING: f64 = 4.0;
/// A narrower call could not be seen or pointed at.
const LEAST_WIDTH: f64 = 1.0;
const COLOURS: [&str; 4] = ["#f6b26b", "#f9cb9c", "#f4a582", "#ffd966"];

/// A call, with the weight of itself and all that it calls.
#[derive(Default)]
pub struct Flame {
    name: String,
    weight: f64,
    callees: BTreeMap<String, Flame>,
}

impl Flame {
    pub fn new(name: &str) -> Flame {
        Flame { name: name.to_owned(), ..Flame::default() }
    }

    /// Adds `weight` to this call, and to each on the `path` down from it.
    pub fn add(&mut self, path: impl Iterator<Item = String>, weight: f64) {
        self.weight += weight;
        let mut call = self;
        for name in path {
            call = call.callees.entry(name).or_insert_with_key(|name| Flame::new(name));
            call.weight += weight;
        }
    }
}

/// `describe` words a weight, for the text that shows when a call is pointed at.
pub fn draw(root: &Flame, describe: fn(f64) -> String) -> Svg {
    Svg::at_both_widths(|width| draw_at(f64::from(width as u32), root, describe))
}

fn draw_at(width: f64, root: &Flame, describe: fn(f64) -> String) -> String {
    let width_of = |call: &Flame| width * share(call.weight, root.weight);
    let mut shapes = String::new();
    let mut rows = 0;
    let mut pending = vec![(root, 0.0, 0)];
    while let Some((call, left, row)) = pending.pop() {
        let tip =
            format!("{}: {}, {}", call.name, describe(call.weight), percent(share(call.weight, root.weight)));
        shapes += &bar(&call.name, &tip, left, width_of(call), row);
        rows = rows.max(row + 1);

        let mut callees: Vec<_> =
            call.callees.values().filter(|callee| width_of(callee) >= LEAST_WIDTH).collect();
        callees.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut left = left;
        for callee in callees {
            pending.push((callee, left, row + 1));
            left += width_of(callee);
        }
    }
    let height = rows * ROW_HEIGHT;
    format!(r#"<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">{shapes}</svg>"#)
}

fn bar(name: &str, tip: &str, left: f64, width: f64, row: usize) -> String {
    let top = row * ROW_HEIGHT;
    let colour = COLOURS[name.bytes().map(usize::from).sum::<usize>() % COLOURS.len()];
    let room = ((width - 2.0 * PADDING) / CHARACTER_WIDTH) as usize;
    format!(
        r#"<g><title>{}</title><rect x="{left:.1}" y="{top}" width="{:.1}" height="{}" rx="2" fill="{colour}"/><text x="{:.1}" y="{}" style="fill:#222;font:12px monospace">{}</text></g>"#,
        as_text(tip),
        width - 0.5,
        ROW_HEIGHT - 1,
        left + PADDING,
        top + 15,
        as_text(&fit(name, room)),
    )
}

/// Cuts a name down to `room` characters. Its end is kept, which has the method and the line.
fn fit(name: &str, room: usize) -> String {
    let length = name.chars().count();
    match room {
        _ if length <= room => name.to_owned(),
        ..3 => String::new(),
        _ => ['…'].into_iter().chain(name.chars().skip(length - room + 1)).collect(),
    }
}

fn as_text(text: &str) -> String {
    let Ok(escaped) = escape(printable(text), Html);
    escaped.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn callees_share_their_callers_width_and_names_stay_text() {
        let mut root = Flame::new("all");
        root.add(["Main", "<script>"].map(String::from).into_iter(), 3.0);
        root.add(["Main", "Load"].map(String::from).into_iter(), 1.0);
        let svg = draw(&root, |weight| weight.to_string()).to_string();
        assert!(svg.contains(r#"<title>Load: 1, 25%</title><rect x="660.0" y="44" width="219.5""#), "{svg}");
        assert!(!svg.contains("<script"), "{svg}");
    }
}

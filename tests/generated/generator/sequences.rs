//! Other ways to make a sequence than `new`: slices and collection expressions. Also rectangular arrays.

use super::Generator;
use super::scope::{ALLOCATION_COST, Access};
use super::types::Type;

impl Generator {
    /// A slice of a string, an array or a list. It faults rather than be empty.
    pub fn slice(&mut self, ty: Type, depth: u32) -> Option<String> {
        self.spend(ALLOCATION_COST)?;
        let place = self.place(ty, Access::Read);
        Some(if self.drops_guard() {
            format!("{place}[{}]", self.pick(&["..2", "^2..", "1..3", "^3..^1"]))
        } else if self.one_in(2) {
            format!("{place}[Next({})..]", self.length(&place, ty))
        } else {
            format!("{}[{}]", self.expression(ty, depth), self.pick(&["..", "..1", "^1..", "0..^0"]))
        })
    }

    /// One with spreads is cut down again, or it would double on each turn of a loop.
    pub fn collection_expression(&mut self, ty: Type, item: Type, depth: u32) -> Option<String> {
        self.spend(3 * ALLOCATION_COST)?;
        let has_spreads = self.one_in(2);
        let element = |_| match has_spreads && self.one_in(2) {
            true if self.one_in(3) => {
                format!(".. (IEnumerable<{}>){}", self.name(item), self.expression(ty, 0))
            }
            true => format!(".. {}", self.expression(ty, 0)),
            false => self.expression(item, depth.min(1)),
        };
        let elements: Vec<_> = (0..3).map(element).collect();
        let range = if has_spreads { self.pick(&["[..3]", "[^3..]"]) } else { "" };
        Some(format!("(({})[{}]){range}", self.name(ty), elements.join(", ")))
    }

    pub fn new_grid(&mut self, ty: Type, item: Type, depth: u32) -> String {
        let (rows, columns) = self.pick(&[(1, 3), (2, 2), (3, 1)]);
        let row = |_| {
            let items: Vec<_> = (0..columns).map(|_| self.expression(item, depth.min(1))).collect();
            format!("{{ {} }}", items.join(", "))
        };
        let rows: Vec<_> = (0..rows).map(row).collect();
        format!("(new {} {{ {} }})", self.name(ty), rows.join(", "))
    }
}

//! Making a Rust value of a string of any length, without holding up a collection.
//!
//! It takes two steps, because the first needs the reference and the second may pass safe points.

use super::views::{PIECE, Text};
use crate::runtime::{Blocking, Leaf};
use crate::threads::Root;

pub enum Export<Value, Convert> {
    Converted(Value),
    /// The string is more than a piece.
    Pending(Root, Convert),
}

impl<Value, Convert: FnOnce(&[u16]) -> Value> Export<Value, Convert> {
    /// Null counts as the empty text.
    #[inline]
    pub fn begin(thread: &Leaf, text: Option<Text>, convert: Convert) -> Self {
        match text {
            Some(text) if text.units().len() > PIECE => Export::Pending(thread.root(text.object()), convert),
            _ => Export::Converted(convert(text.map_or(&[], Text::units))),
        }
    }

    #[inline]
    pub fn finish(self, thread: &mut Blocking) -> Value {
        match self {
            Export::Converted(value) => value,
            Export::Pending(root, convert) => {
                let units = copy_in_pieces(thread, &root);
                thread.in_native_mode(move || convert(&units))
            }
        }
    }
}

#[cold]
fn copy_in_pieces(thread: &mut Blocking, root: &Root) -> Vec<u16> {
    let mut copy = Vec::new();
    loop {
        let text = thread.follow(root).and_then(Text::of).expect("`begin` rooted a string");
        let rest = &text.units()[copy.len()..];
        if rest.is_empty() {
            return copy;
        }
        copy.reserve_exact(rest.len());
        copy.extend_from_slice(&rest[..rest.len().min(PIECE)]);
        thread.poll();
    }
}

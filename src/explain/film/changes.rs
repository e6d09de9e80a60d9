//! What has happened to the objects between two pictures of one collection.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::gc::Picture;

pub struct Changes {
    /// For each object, its index in the picture before. `None` if it is new.
    pub origin: Vec<Option<usize>>,
    pub freed: usize,
    pub freed_bytes: usize,
    pub moved: usize,
    /// How many have gone from one generation to an older one, by the names of the two.
    pub promoted: BTreeMap<(&'static str, &'static str), usize>,
}

impl Changes {
    pub fn between(before: &Picture, after: &Picture) -> Changes {
        let origin = origins(before, after);
        let (mut freed, mut freed_bytes) =
            (before.objects.len(), before.objects.iter().map(|it| it.size).sum());
        let (mut moved, mut promoted) = (0, BTreeMap::new());
        for (object, &earlier) in origin.iter().enumerate() {
            let Some(earlier) = earlier else { continue };
            freed -= 1;
            freed_bytes -= before.objects[earlier].size;
            moved += usize::from(after.objects[object].start != before.objects[earlier].start);
            let (from, to) = (before.area_of(earlier), after.area_of(object));
            if to.generation > from.generation {
                *promoted.entry((from.name, to.name)).or_default() += 1;
            }
        }
        Changes { origin, freed, freed_bytes, moved, promoted }
    }
}

/// Most objects have not moved, so the two lists are first walked side by side. Only the rest are looked up.
fn origins(before: &Picture, after: &Picture) -> Vec<Option<usize>> {
    let mut origin = vec![None; after.objects.len()];
    let mut displaced = FxHashMap::default();
    let mut next = 0;
    for (index, earlier) in before.objects.iter().enumerate() {
        while after.objects.get(next).is_some_and(|object| object.start < earlier.start) {
            next += 1;
        }
        match after.objects.get(next) {
            Some(it) if (it.start, it.identity) == (earlier.start, earlier.identity) => {
                origin[next] = Some(index)
            }
            _ => _ = displaced.insert(earlier.identity, index),
        }
    }
    for (object, origin) in after.objects.iter().zip(&mut origin) {
        *origin = origin.or_else(|| displaced.remove(&object.identity));
    }
    origin
}

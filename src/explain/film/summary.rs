//! Adds up a heap that has too many objects to draw one by one: by the kind of area, and by type.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::frame::{Band, Group};
use super::reach::Reach;
use super::scene::Scene;
use crate::gc::PatchKind;

/// The smaller groups are left out.
const MOST_GROUPS: usize = 12;

/// Younger generations and smaller cells come first.
pub fn bands(scene: &Scene) -> Vec<Band> {
    let picture = &scene.view.picture;
    let key_of =
        |area: usize| (picture.areas[area].generation, picture.areas[area].name, picture.areas[area].cell);
    let mut keys = Vec::from_iter((0..picture.areas.len()).map(key_of));
    keys.sort();
    keys.dedup();
    let band_of =
        Vec::from_iter((0..picture.areas.len()).map(|area| keys.partition_point(|&key| key < key_of(area))));
    let mut bands =
        Vec::from_iter(keys.iter().map(|&(_, name, cell)| Band { name, cell, ..Band::default() }));

    for (area, &band) in picture.areas.iter().zip(&band_of) {
        bands[band].size += area.size;
    }
    for (index, object) in picture.objects.iter().enumerate() {
        let reach = scene.reach_of(index);
        let band = &mut bands[band_of[picture.area_index(index)]];
        let room = object.size.max(band.cell);
        band.marked += if object.is_marked { room } else { 0 };
        match band.parts.iter_mut().find(|part| part.0 == reach) {
            Some((_, bytes)) => *bytes += room,
            None => band.parts.push((reach, room)),
        }
    }
    for patch in picture.patches.iter().filter(|patch| patch.kind != PatchKind::Buffer) {
        let area = picture.areas.partition_point(|area| area.start <= patch.start) - 1;
        bands[band_of[area]].dirty += patch.size;
    }
    bands.retain(|band| band.size > 0);
    bands.iter_mut().for_each(|band| band.parts.sort_by_key(|&(reach, _)| reach as u8));
    bands
}

/// The largest come first. Each example is an index into the picture's objects.
pub fn groups(scene: &Scene) -> Vec<Group> {
    let garbage = scene.objects().filter(|&object| scene.reach_of(object) == Reach::Garbage);
    let mut groups = FxHashMap::default();
    for example in scene.reaches.order.iter().copied().chain(garbage) {
        let (object, reach) = (&scene.view.picture.objects[example], scene.reach_of(example));
        let group = groups.entry((object.descriptor.id, reach)).or_insert(Group {
            reach,
            count: 0,
            bytes: 0,
            example,
        });
        group.count += 1;
        group.bytes += object.size;
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| (Reverse(group.bytes), group.example));
    groups.truncate(MOST_GROUPS);
    groups
}

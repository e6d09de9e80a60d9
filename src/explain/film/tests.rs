//! Scenes made by hand. `tests/cli/explain.rs` films real runs.

use super::caption::caption;
use super::reach::{Link, Reach};
use super::scene::{Scene, View};
use crate::gc::{Area, DrawnObject, DrawnReference, Picture, Step};
use crate::object::{Address, Role, TypeDescriptor};
use crate::snapshot::{NamedRoot, RootKind};

static NODE: TypeDescriptor = TypeDescriptor::fixed(0, "Node", Role::Class, 32, &[16], &["Node.Next"]);
const STOPPED: Step = Step::stopped("", "");
const ENDED: Step = Step::ended("", "", "");

/// An object's identity, its address, and the address that it refers to or 0.
type Node = (u32, usize, usize);

/// Gen0 has the addresses from 100, and gen1, which is not collected, those from 1000. Both have cells of 48 bytes.
fn view(step: &'static Step, nodes: &[Node], roots: &[(RootKind, usize)]) -> View {
    let area = |name, start| Area { cell: 48, ..Area::new(name, Address(start)..Address(start + 900)) };
    let areas = vec![area("gen0", 100), Area { generation: 1, is_exempt: true, ..area("gen1", 1000) }];
    let (mut objects, mut references) = (Vec::new(), Vec::new());
    for (first_reference, &(identity, start, target)) in nodes.iter().enumerate() {
        let (descriptor, start, size) = (&NODE, Address(start), 32);
        let object = DrawnObject {
            descriptor,
            start,
            size,
            first_reference,
            reference_count: 1,
            identity,
            is_marked: false,
        };
        objects.push(object);
        references.push(DrawnReference { offset: 16, target: Address(target) });
    }
    let picture = Picture::new(areas, objects, references);
    let root =
        |&(kind, target)| NamedRoot { kind, name: String::new(), place: None, target: Address(target) };
    View { step, picture, roots: roots.iter().map(root).collect(), calls: Vec::new() }
}

#[test]
fn an_object_is_put_down_to_a_stale_word_only_if_nothing_better_reaches_it() {
    let nodes = [(1, 100, 200), (2, 200, 100), (3, 300, 500), (4, 400, 300), (5, 500, 0)];
    // The third points into the padding of a cell, and the fourth just past a cell.
    let roots =
        [(RootKind::Needed, 100), (RootKind::Stale, 200), (RootKind::Stale, 340), (RootKind::Stale, 448)];
    let scene = Scene::new(view(&STOPPED, &nodes, &roots), None);
    assert_eq!(scene.reaches.reach, [Reach::Live, Reach::Live, Reach::Stale, Reach::Garbage, Reach::Stale]);
    assert_eq!(scene.reaches.link[1], Some(Link::Field { holder: 0, reference: 0 }));
    assert_eq!(scene.reaches.held, [0, 0, 2, 0]);
    assert!(caption(&scene).ends_with("Only a stale word leads to 2 objects (64 B)."));
}

#[test]
fn a_caption_counts_what_was_freed_moved_promoted_and_kept_by_old_garbage() {
    let nodes = [(1, 100, 0), (2, 200, 0), (3, 300, 0), (4, 1000, 300)];
    let before = Scene::new(view(&STOPPED, &nodes, &[(RootKind::Needed, 100)]), None);
    let nodes = [(4, 1000, 1200), (1, 1100, 0), (3, 1200, 0)];
    let after = Scene::new(view(&ENDED, &nodes, &[(RootKind::Needed, 1100)]), Some(&before));
    assert_eq!(after.reaches.reach, [Reach::Exempt, Reach::Live, Reach::HeldByGarbage]);
    assert_eq!(
        caption(&after),
        "1 object (32 B) was freed, and 2 moved. 2 were promoted from gen0 to gen1. \
         1 older dead object was not judged. That garbage kept 1 younger dead object alive."
    );
}

#[test]
fn a_step_that_changes_nothing_says_so() {
    let (nodes, roots) = ([(1, 100, 0)], [(RootKind::Needed, 100)]);
    let before = Scene::new(view(&STOPPED, &nodes, &roots), None);
    let after = Scene::new(view(&ENDED, &nodes, &roots), Some(&before));
    assert_eq!(caption(&after), "Nothing was freed, and nothing moved.");
}

#[test]
fn half_a_frame_is_dropped() {
    assert_eq!(super::read("{\"a\":1}\n{\"a\":").0, ["{\"a\":1}"]);
}

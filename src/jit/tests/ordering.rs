//! The fences that a CPU which reorders stores needs. No emulator would miss one, so they are pinned down here.

use super::*;
use crate::platform::cpu::{self, KEEPS_STORES_IN_ORDER};

const STORES: &str = "void Subject(Node node, Node[] all, ref Node place)
    {
        node.Value = 1;
        node.Next = node;
        node.Next = null;
        all[0] = node;
        place = node;
        shared = node;
        own = node;
        flag = 0.5f;
        Interlocked.Increment(ref node.Value);
        shared = new Node { Next = node };
    }
    static Node shared;
    [ThreadStatic] static Node own;
    static volatile float flag;";

fn stores(collector: &str) -> Fixture {
    let call = "var node = Make(); Subject(node, new Node[1], ref node.Next); \
                if (shared == own && flag > 0) Make()";
    Fixture::new(collector, call, STORES)
}

/// Each line of `Subject` that writes memory, and how. Barriers and allocation are left out.
fn writes(fixture: &Fixture, reorders_stores: bool) -> Vec<String> {
    let job = Job { reorders_stores, ..fixture.job() };
    let own = job.clif_listing(fixture.subject).into_iter();
    let own = own.filter(|line| line.site.is_some_and(|site| site.purpose == Purpose::Program));
    let opcode = |line: ClifLine| {
        let mut words = line.text.split([' ', '.']);
        words.find(|word| ["store", "atomic_store", "atomic_rmw", "fence"].contains(word)).map(str::to_owned)
    };
    own.filter_map(opcode).collect()
}

#[test]
fn a_store_that_may_publish_is_a_release_and_an_atomic_has_a_fence() {
    let expected = [
        ("a number", "store"),
        ("a field", "atomic_store"),
        ("null", "store"),
        ("an element", "atomic_store"),
        ("through a `ref`", "atomic_store"),
        ("a static", "atomic_store"),
        ("a thread's static", "store"),
        ("a volatile", "atomic_store"),
        ("an increment", "atomic_rmw"),
        ("after it", "fence"),
        ("into a new object", "atomic_store"),
        ("of a new object", "atomic_store"),
    ];
    for collector in ["boehm", "clr", "fast"] {
        assert_eq!(writes(&stores(collector), true), expected.map(|(_, opcode)| opcode), "{collector}");
    }
}

#[test]
fn a_cpu_that_keeps_stores_in_order_pays_for_neither() {
    let mut writes = writes(&stores("fast"), false);
    writes.dedup();
    assert_eq!(writes, ["store", "atomic_rmw", "store"]);
}

#[test]
fn cranelift_turns_them_into_this_cpu_s_instructions() {
    let code = stores("fast").machine_code().code;
    let instructions = cpu::decode(&code, |_| unreachable!("there is no `switch`"));
    let count =
        |mnemonics: &[&str]| instructions.iter().filter(|it| mnemonics.contains(&&*it.mnemonic)).count();
    let releases_and_fences = (count(&["stlr"]), count(&["dmb", "mfence"]));
    assert_eq!(releases_and_fences, if KEEPS_STORES_IN_ORDER { (0, 0) } else { (7, 1) });
}

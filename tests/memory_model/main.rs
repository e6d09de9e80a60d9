//! The protocols between threads, under the model checker loom. It runs a few steps in every order, and lets each
//! load see every value that a weakly ordered CPU could give it. An emulator on x86-64 shows none of those.
//!
//! The handshake at safe points is Mini's own source. What compiled code does is written out as small models, and
//! `src/jit/tests` holds the JIT to the orderings that they need. `docs/platforms.md` has each argument in words.

// The answers do not depend on the machine, and under Wine a panic cannot leave the stacks that loom makes.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

#[path = "../../src/threads/countdown.rs"]
mod countdown;
mod handshake;
mod marking;
mod publication;
#[path = "../../src/threads/safe_points.rs"]
mod safe_points;
mod sync;

/// The bound keeps each test to seconds. Faults of this kind seldom need more than two switches between threads.
fn check(model: impl Fn() + Send + Sync + 'static) {
    let mut checker = loom::model::Builder::new();
    checker.preemption_bound = Some(3);
    checker.check(model);
}

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{self, yield_now};
use std::time::Duration;

use super::*;
use crate::code::{CodeTable, CompiledMethod};
use crate::events::{Activity, Event, Events, Listener, ThreadRole};
use crate::object::Address;

fn world() -> Arc<World> {
    World::new(Events::new(Vec::new()), None)
}

/// Runs `test` while `count` attached threads each call `step` over and over, counting their steps.
fn beside_threads(
    world: &Arc<World>,
    count: usize,
    step: impl Fn(&Mutator, &AtomicUsize) + Sync,
    test: impl FnOnce(&[AtomicUsize]),
) {
    struct Finish<'a>(&'a AtomicBool);
    impl Drop for Finish<'_> {
        fn drop(&mut self) {
            self.0.store(true, SeqCst);
        }
    }
    let (steps, is_done): (Vec<_>, _) =
        ((0..count).map(|_| AtomicUsize::new(0)).collect(), AtomicBool::new(false));
    thread::scope(|scope| {
        let _finish = Finish(&is_done);
        for steps in &steps {
            scope.spawn(|| {
                let thread = Mutator::new(world, ThreadRole::Worker);
                thread.attached(|| {
                    while !is_done.load(SeqCst) {
                        step(&thread, steps);
                    }
                });
            });
        }
        while steps.iter().any(|steps| steps.load(SeqCst) == 0) {
            yield_now();
        }
        test(&steps);
    });
}

fn managed_step(thread: &Mutator, steps: &AtomicUsize) {
    steps.fetch_add(1, SeqCst);
    thread.safe_point();
}

fn native_step(thread: &Mutator, steps: &AtomicUsize) {
    thread.in_native_mode(|| steps.fetch_add(1, SeqCst));
}

fn total(steps: &[AtomicUsize]) -> usize {
    steps.iter().map(|steps| steps.load(SeqCst)).sum()
}

fn stand_still(steps: &[AtomicUsize]) -> bool {
    let before = total(steps);
    (0..5).for_each(|_| yield_now());
    total(steps) == before
}

#[test]
fn no_thread_runs_managed_code_in_a_stopped_world() {
    let world = world();
    let step = |thread: &Mutator, steps: &AtomicUsize| match steps.fetch_add(1, SeqCst) % 3 {
        0 => thread.in_native_mode(yield_now),
        _ => thread.safe_point(),
    };
    beside_threads(&world, 8, step, |steps| {
        assert!((0..100).all(|_| world.stop_at_safe_points(None, |_| stand_still(steps)).0));
    });
}

#[test]
fn a_native_thread_runs_on_through_a_stop_at_safe_points() {
    let (world, is_inside, may_return) = (world(), AtomicBool::new(false), AtomicBool::new(false));
    let stay_native = |thread: &Mutator, steps: &AtomicUsize| {
        thread.in_native_mode(|| {
            while !may_return.load(SeqCst) {
                steps.fetch_add(1, SeqCst);
                yield_now();
            }
        });
        is_inside.store(true, SeqCst);
    };
    beside_threads(&world, 1, stay_native, |steps| {
        let (came_back, _) = world.stop_at_safe_points(None, |_| {
            while stand_still(steps) {}
            may_return.store(true, SeqCst);
            (0..50).for_each(|_| yield_now());
            is_inside.load(SeqCst)
        });
        assert!(!came_back, "it must wait at the door until the world resumes");
    });
}

#[test]
fn a_signal_stops_native_threads_too() {
    let world = world();
    beside_threads(&world, 4, native_step, |steps| {
        assert!((0..50).all(|_| world.stop_by_signals(None, |_| stand_still(steps)).0));
    });
}

#[test]
fn stops_in_a_row_starve_no_thread() {
    let world = world();
    beside_threads(&world, 3, managed_step, |steps| {
        let read = || world.stop_at_safe_points(None, |_| total(steps)).0;
        let totals: Vec<usize> = (0..50).map(|_| read()).collect();
        assert!(totals.windows(2).all(|pair| pair[1] >= pair[0] + 3));
    });
}

#[test]
fn threads_may_race_to_stop_the_world_while_others_come_and_go() {
    let (world, stoppers) = (&world(), &AtomicUsize::new(0));
    let alone =
        |_: &StoppedWorld| (stoppers.fetch_add(1, SeqCst), yield_now(), stoppers.fetch_sub(1, SeqCst)).0 == 0;
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..40 {
                    let thread = Mutator::new(world, ThreadRole::Worker);
                    assert!(thread.attached(|| world.stop_at_safe_points(Some(&thread), alone).0));
                    assert!(thread.attached(|| world.stop_by_signals(Some(&thread), alone).0));
                }
            });
        }
    });
    assert_eq!(world.stop_by_signals(None, |stopped| stopped.threads().count()).0, 0);
}

#[test]
fn a_conservative_scan_sees_the_stacks_of_the_caller_and_of_others() {
    const MINE: Address = Address(0x1234_5678_9ab0);
    const THEIRS: Address = Address(0x4321_8765_cba0);
    let (world, is_scanned) = (world(), AtomicBool::new(false));
    let hold = |_: &Mutator, steps: &AtomicUsize| {
        let word = black_box(THEIRS);
        while !is_scanned.load(SeqCst) {
            steps.fetch_add(1, SeqCst);
        }
        black_box(word);
    };
    beside_threads(&world, 1, hold, |_| {
        let (thread, mut found) = (Mutator::new(&world, ThreadRole::Main), [false; 2]);
        thread.attached(|| {
            let word = black_box(MINE);
            world.stop_by_signals(Some(&thread), |stopped| {
                stopped.for_each_possible_root(|word, source| {
                    let is_mine = source == RootSource::StackWord(thread.id());
                    found[usize::from(is_mine)] |= word == if is_mine { MINE } else { THEIRS };
                });
            });
            black_box(word);
        });
        is_scanned.store(true, SeqCst);
        assert_eq!(found, [true, true]);
    });
}

#[test]
fn precise_roots_are_stack_maps_statics_thread_statics_and_handles() {
    let code = CodeTable::new(1, Vec::new());
    code.add(CompiledMethod {
        addresses: 1000..2000,
        stack_maps: vec![(10, Box::new([-8]))],
        ..Default::default()
    });
    let (world, statics) = (world(), [0usize; 2]);
    world.load(ProgramLayout {
        code: Arc::new(code),
        statics_start: Address::of(&statics),
        statics: StaticLayout { size: 16, references: vec![8], ..StaticLayout::default() },
        thread_statics: StaticLayout { size: 8, references: vec![0], ..StaticLayout::default() },
        ..Default::default()
    });
    // A stub's frame, then three managed ones. The middle one has no live references.
    let stack: [AtomicUsize; 12] = Default::default();
    let at = |index: usize| Address::of(&stack[index]);
    for (frame, return_address) in [(0, 1010), (3, 1500), (6, 1010), (9, 5000)] {
        stack[frame].store(at(frame).0 + 24, SeqCst);
        stack[frame + 1].store(return_address, SeqCst);
    }

    let (thread, mut roots) = (Mutator::new(&world, ThreadRole::Main), Vec::new());
    thread.context.exit_frame.store(at(0).0, SeqCst);
    thread.attached(|| {
        let _handle = thread.root(None);
        world.stop_at_safe_points(Some(&thread), |stopped| {
            stopped.for_each_root(|slot, source| roots.push((slot.address(), source)));
        });
    });
    let frame = RootSource::Frame { return_address: 1010 };
    let thread_static = (Address::of(thread.thread_statics.as_ptr()), RootSource::ThreadStatic(1));
    assert_eq!(
        roots[..4],
        [(at(2), frame), (at(8), frame), thread_static, (Address::of(&statics[1]), RootSource::Static)]
    );
    assert!(matches!(roots[4..], [(_, RootSource::Handle)]));
}

#[test]
fn a_thread_s_times_add_up_to_its_life_and_agree_with_its_spans() {
    struct WantsSpans;
    impl Listener for WantsSpans {
        fn on_event(&mut self, _: &Event) {}
        fn wants_spans(&self) -> bool {
            true
        }
    }
    let (world, may_go_on) =
        (World::new(Events::new(vec![Box::new(WantsSpans)]), None), AtomicBool::new(false));
    let wait_for_lock = |thread: &Mutator, steps: &AtomicUsize| {
        thread.during(Activity::LockWait, || {
            while !may_go_on.load(SeqCst) {
                native_step(thread, steps);
            }
        });
    };
    let mut reports = Vec::new();
    beside_threads(&world, 1, wait_for_lock, |_| {
        (0..3).for_each(|_| world.stop_at_safe_points(None, |_| yield_now()).0);
        reports = world.report_remaining_threads();
        may_go_on.store(true, SeqCst);
    });

    let [report] = &reports[..] else { panic!("there is one thread") };
    let in_spans = |activity| -> Duration {
        report.spans.iter().filter(|span| span.activity == activity).map(|span| span.end - span.start).sum()
    };
    let times = report.times;
    assert_eq!(times.running + times.lock_wait + times.stopped, report.end - report.start);
    assert_eq!((times.stopped, report.lock_waits), (world.total_pause(), 1));
    assert_eq!((in_spans(Activity::Stopped), in_spans(Activity::LockWait)), (times.stopped, times.lock_wait));
}

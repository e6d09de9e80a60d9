//! Whole runs with no compiler: the "managed" functions here are written in Rust.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::yield_now;

use super::fault::Fault;
use super::spawn::MAX_THREADS;
use super::*;
use crate::events::{Event, ThreadReport, ThreadRole};
use crate::gc::COLLECTORS;
use crate::object::{Object, ObjectRef, Role, TypeDescriptor};
use crate::threads::{ProgramLayout, ThreadContext};

/// The second parameter is for what only compiled code and the runtime itself could do.
type Function = fn(&mut Blocking, &ManagedThread) -> i32;

static THREAD: TypeDescriptor = TypeDescriptor::fixed(0, "Thread", Role::Class, 32, &[], &[]);

unsafe extern "C" fn enter(context: *const ThreadContext, function: usize, _: Option<ObjectRef>) -> i32 {
    // SAFETY: the runtime passes the context at the start of the calling thread.
    let thread = unsafe { &*context.cast::<ManagedThread>() };
    // SAFETY: `run` puts only `Function`s in the image. The thread has no managed frames, and they
    // keep no reference while they allocate.
    unsafe { std::mem::transmute::<usize, Function>(function)(&mut Blocking::new(thread), thread) }
}

/// The exit status and the events of a run under each collector.
fn run(
    main: Function,
    worker: Function,
    adjust: impl Fn(&mut Options),
) -> impl Iterator<Item = (i32, Vec<Event>)> {
    COLLECTORS.iter().map(move |collector| {
        let events = Arc::new(Mutex::new(Vec::new()));
        let mut options = Options::new(collector.name.parse().unwrap());
        options.max_heap = Some(64 << 20);
        options.listeners.push(Box::new(Arc::clone(&events)));
        adjust(&mut options);
        let (entry, thread_entry) = (main as usize, Some(worker as usize));
        let image = Image { layout: ProgramLayout::default(), enter, entry, thread_entry, raise_fault: None };
        // SAFETY: the functions of these tests keep no reference across a safe point.
        let status = unsafe { Runtime::new(options).unwrap().run(image) };
        let events = events.lock().unwrap().clone();
        assert!(matches!(events[..], [Event::RunStarted(_), .., Event::RunEnded(ref end)] if end.exit_status == status));
        (status, events)
    })
}

fn allocate<'h>(_exclusive: &'h mut Blocking, raw: &ManagedThread) -> Object<'h> {
    // SAFETY: the result borrows the thread, which ends before the next safe point.
    unsafe { Object::new(entries::allocate(raw, &THREAD, 0)) }
}

fn start_worker(thread: &Blocking, raw: &ManagedThread, is_background: bool) {
    // SAFETY: the new object is rooted before any safe point, and `enter` ignores it.
    let started =
        unsafe { thread.start_thread(Object::new(entries::allocate(raw, &THREAD, 0)), is_background) };
    started.unwrap_or_else(|refusal| thread.fail(Fault::new("System.OutOfMemoryException", refusal), None));
}

fn reports(events: &[Event]) -> impl Iterator<Item = &ThreadReport> {
    events.iter().filter_map(|event| if let Event::ThreadEnded(report) = event { Some(report) } else { None })
}

#[test]
fn the_program_waits_for_foreground_threads_and_keeps_the_status_of_main() {
    let main: Function = |thread, raw| {
        (0..50).for_each(|_| start_worker(thread, raw, false));
        3
    };
    let worker: Function = |thread, raw| {
        (0..1000).for_each(|_| _ = allocate(thread, raw));
        0
    };
    for (status, events) in run(main, worker, |_| ()) {
        assert_eq!(
            (status, reports(&events).filter(|report| report.bytes_allocated == 32_000).count()),
            (3, 50)
        );
    }
}

#[test]
fn a_background_thread_is_not_waited_for_but_is_reported() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    let main: Function = |thread, raw| {
        let before = RUNNING.load(SeqCst);
        start_worker(thread, raw, true);
        while RUNNING.load(SeqCst) == before {
            thread.in_native_mode(yield_now);
        }
        0
    };
    let worker: Function = |thread, _| {
        RUNNING.fetch_add(1, SeqCst);
        thread.in_native_mode(|| super::thread::sleep_forever())
    };
    for (status, events) in run(main, worker, |_| ()) {
        assert_eq!(
            (status, reports(&events).filter(|report| report.role == ThreadRole::Worker).count()),
            (0, 1)
        );
    }
}

#[test]
fn an_exit_on_a_worker_ends_the_program() {
    let main: Function = |thread, raw| {
        start_worker(thread, raw, true);
        thread.in_native_mode(|| super::thread::sleep_forever())
    };
    assert!(run(main, |thread, _| thread.exit(9), |_| ()).all(|(status, _)| status == 9));
}

#[test]
fn ballast_stays_alive_and_is_not_charged_to_the_program() {
    let megabytes_alive: Function = |thread, _| {
        thread.collect(thread.max_generation());
        (thread.bytes_in_use() >> 20) as i32
    };
    for (megabytes, events) in run(megabytes_alive, |_, _| 0, |options| options.ballast = 8 << 20) {
        assert!((8..12).contains(&megabytes), "{megabytes}");
        assert_eq!(events.iter().filter(|event| matches!(event, Event::Collection(_))).count(), 1);
        assert!(matches!(events.last(), Some(Event::RunEnded(end)) if end.bytes_allocated == 0));
    }
}

#[test]
fn the_limit_counts_the_threads_that_run_and_not_those_that_have_ended() {
    fn leave_room_for_one(thread: &ManagedThread) {
        thread.runtime.running_threads.store(MAX_THREADS - 1, SeqCst);
    }
    let one_at_a_time: Function = |thread, raw| {
        leave_room_for_one(raw);
        for _ in 0..10 {
            start_worker(thread, raw, false);
            while raw.runtime.running_threads.load(SeqCst) == MAX_THREADS {
                thread.in_native_mode(yield_now);
            }
        }
        0
    };
    assert!(run(one_at_a_time, |_, _| 0, |_| ()).all(|(status, _)| status == 0));

    let two_at_once: Function = |thread, raw| {
        leave_room_for_one(raw);
        (0..2).for_each(|_| start_worker(thread, raw, true));
        0
    };
    let endless: Function = |thread, _| thread.in_native_mode(|| super::thread::sleep_forever());
    assert!(run(two_at_once, endless, |_| ()).all(|(status, _)| status == 70));
}

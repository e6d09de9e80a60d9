//! The search for a `catch`, stack traces, and the end of a program that has none.

use std::cell::RefCell;
use std::sync::atomic::AtomicU64;

use super::export::Export;
use super::table::natives;
use super::text::leave;
use super::views::{Array, Text};
use crate::object::Object;
use crate::platform::shared::SharedInteger;
use crate::runtime::Candidate;
use crate::runtime::fault::Fault;

/// What `NextCatch` gives in place of the number of a filter. The library has the same two.
const NO_FILTER: i32 = -1;
const NO_CATCH: i32 = -2;

natives! {
    BeginSearch(thread: Blocking, exception: Object) = {
        let rest = Box::new(thread.catch_candidates(exception));
        SEARCHES.with_borrow_mut(|searches| searches.push(Search { rest, current: None }))
    };
    NextCatch(_: Leaf) -> i32 = SEARCHES.with_borrow_mut(next_catch);
    FilterEnvironments(_: Leaf) -> u64 = SEARCHES.with_borrow(|searches| environments(searches)).unwrap_or(0) as u64;
    EndSearch(_: Leaf) -> u64 = SEARCHES.with_borrow_mut(|searches| Some(searches.pop()?.current?.route)).unwrap_or(0) as u64;

    CaptureTrace(thread: Blocking) -> u32 = TRACE.with_borrow_mut(|trace| {
        trace.clear();
        trace.extend(thread.trace());
        trace.len() as u32
    });
    TakeTrace(_: Leaf, target: Array) = TRACE.with_borrow(|trace| {
        calls_in(target).iter().zip(trace).for_each(|(place, &call)| place.set(call as u64));
    });
    DescribeTrace(thread: Blocking, trace: Array) -> i32 = leave(&thread.describe_trace(&read_trace(trace)));
    DefaultMessage(_: Leaf, exception: Object) -> i32 =
        leave(&format!("Exception of type '{}' was thrown.", exception.descriptor().name));

    Fail(thread: Blocking, type_name: Option<Text>, message: Option<Text>) = {
        let exports = [type_name, message].map(|text| Export::begin(thread, text, String::from_utf16_lossy));
        let [type_name, message] = exports.map(|export| export.finish(thread));
        thread.fail(Fault::new(type_name, message), None)
    };
    ReportUnhandled(thread: Blocking, type_name: Option<Text>, message: Option<Text>, trace: Option<Array>) -> u64 = {
        let trace = trace.map(read_trace);
        let exports = [type_name, message].map(|text| Export::begin(thread, text, String::from_utf16_lossy));
        let [type_name, message] = exports.map(|export| export.finish(thread));
        thread.report_unhandled(Fault::new(type_name, message), trace) as u64
    };
    ReportOutOfMemory(thread: Blocking) -> u64 = {
        let fault = thread.out_of_memory();
        thread.report_unhandled(fault, None) as u64
    };
    NoteFailure(thread: Leaf) = thread.note_failure();
}

struct Search {
    rest: Box<dyn Iterator<Item = Candidate>>,
    current: Option<Candidate>,
}

thread_local! {
    /// A filter may throw, and so start a search within a search.
    static SEARCHES: RefCell<Vec<Search>> = const { RefCell::new(Vec::new()) };
    /// The calls that `CaptureTrace` has found, until the library has an array for them.
    static TRACE: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Moves the innermost search on. One that finds nothing is over.
fn next_catch(searches: &mut Vec<Search>) -> i32 {
    let Some(search) = searches.last_mut() else { return NO_CATCH };
    search.current = search.rest.next();
    let Some(candidate) = search.current else {
        searches.pop();
        return NO_CATCH;
    };
    candidate.filter.map_or(NO_FILTER, |filter| filter.number as i32)
}

/// The address of what the current filter needs of its method's frame.
fn environments(searches: &[Search]) -> Option<usize> {
    let candidate = searches.last()?.current?;
    candidate.frame.checked_add_signed(candidate.filter?.environments as isize)
}

fn calls_in(trace: Array<'_>) -> &[AtomicU64] {
    trace.integers(0, trace.length()).unwrap_or_default()
}

fn read_trace(trace: Array) -> Vec<usize> {
    calls_in(trace).iter().map(|call| call.get() as usize).collect()
}

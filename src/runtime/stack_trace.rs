//! The stack trace of a fault, in the program's own terms.

use std::iter;
use std::ops::Range;

use crate::code::{CodeTable, SourcePosition};
use crate::object::layout::WORD;
use crate::platform::stack::Frame;

/// The longest cycle of calls that is recognised as recursion.
const LONGEST_CYCLE: usize = 32;
/// A cycle is folded if it repeats at least this often.
const FOLD_FROM: usize = 4;
/// Of recursion too irregular to fold, this many lines are kept at each end.
const LINES_AT_EACH_END: usize = 50;
/// An exception records no more frames than this, so that a throw costs the same at any depth.
pub(super) const MOST_RECORDED: usize = 64;

/// Where a stack walk starts.
#[derive(Clone, Copy)]
pub(super) enum WalkStart {
    /// At a managed instruction that trapped.
    Trap(Frame),
    /// At the caller of the stub with this frame pointer.
    Stub(usize),
    /// At the first managed frame above this address: Rust code keeps no chain of frames to follow.
    Above(usize),
}

/// The source positions of a thread's frames, innermost first, inlined calls included.
///
/// # Safety
/// `stack` is the stack of the calling thread, or of one that will never run again.
pub(super) unsafe fn positions(
    code: &CodeTable,
    start: WalkStart,
    stack: Range<usize>,
) -> impl Iterator<Item = &SourcePosition> {
    // SAFETY: by this function's contract.
    unsafe { frames(code, start, stack) }.flat_map(|frame| code.positions_at(frame.instruction))
}

/// A thread's managed frames, innermost first. The instruction of each is within the call that it is making.
///
/// # Safety
/// As for [`positions`].
pub(super) unsafe fn frames(
    code: &CodeTable,
    start: WalkStart,
    stack: Range<usize>,
) -> impl Iterator<Item = Frame> {
    let Range { start: lowest, end } = stack;
    let caller_of = move |pointer: usize| {
        // An overflow may have struck half way through making a frame, so check each pointer.
        let is_in_stack =
            pointer.is_multiple_of(WORD) && (lowest..end.saturating_sub(WORD)).contains(&pointer);
        // SAFETY: both words are within the stack, which stays mapped by this function's contract.
        let caller = is_in_stack.then(|| unsafe { Frame::caller_of(pointer) })?;
        // The call is the instruction before the one that it returns to.
        let call = Frame { instruction: caller.instruction.wrapping_sub(1), ..caller };
        (call.pointer > pointer && code.method_at(call.instruction).is_some()).then_some(call)
    };
    let first = match start {
        WalkStart::Trap(frame) => Some(frame),
        WalkStart::Stub(pointer) => caller_of(pointer),
        WalkStart::Above(address) => (address..end).step_by(WORD).find_map(caller_of),
    };
    iter::successors(first, move |frame| caller_of(frame.pointer))
}

/// As [`describe`], for the calls that an exception has recorded.
pub(super) fn describe_recorded(code: &CodeTable, calls: &[usize]) -> Vec<String> {
    let mut lines = describe(&Vec::from_iter(calls.iter().flat_map(|&call| code.positions_at(call))));
    if calls.len() == MOST_RECORDED {
        lines.push("   ... any further frames were not recorded ...".to_owned());
    }
    lines
}

/// One line for each call that the user would recognise, with recursion folded.
pub(super) fn describe(positions: &[&SourcePosition]) -> Vec<String> {
    let mut lines = fold(&without_plumbing(positions));
    if lines.len() > 3 * LINES_AT_EACH_END {
        let middle = LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END;
        let notice = format!("   ... {} more lines ...", middle.len());
        lines.splice(middle, [notice]);
    }
    lines
}

/// Of the library's frames, keeps only the public members that user code called.
fn without_plumbing<'a>(positions: &[&'a SourcePosition]) -> Vec<&'a SourcePosition> {
    let is_shown = |index: usize| {
        let is_called_by_user = positions.get(index + 1).is_some_and(|caller| !caller.is_library);
        !positions[index].is_library || (is_called_by_user && !positions[index].is_internal)
    };
    (0..positions.len()).filter(|&index| is_shown(index)).map(|index| positions[index]).collect()
}

fn fold(mut positions: &[&SourcePosition]) -> Vec<String> {
    let mut lines = Vec::new();
    while !positions.is_empty() {
        let repeats = |length: usize| {
            positions.chunks(length).take_while(|cycle| **cycle == positions[..length]).count()
        };
        let cycles = (1..=LONGEST_CYCLE.min(positions.len())).map(|length| (length, repeats(length)));
        let longest = cycles
            .rev()
            .filter(|&(_, count)| count >= FOLD_FROM)
            .max_by_key(|(length, count)| length * count);
        let (length, count) = longest.unwrap_or((1, 1));

        lines.extend(positions[..length].iter().map(|position| line_of(position)));
        match (length, count - 1) {
            (_, 0) => {}
            (1, more) => lines.push(format!("   ... the frame above repeats {more} more times ...")),
            (_, more) => lines.push(format!("   ... the {length} frames above repeat {more} more times ...")),
        }
        positions = &positions[length * count..];
    }
    lines
}

fn line_of(position: &SourcePosition) -> String {
    let SourcePosition { method, file, line, is_library, .. } = position;
    if *is_library { format!("   at {method}") } else { format!("   at {method} in {file}:{line}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A name with a dot in it is the library's.
    fn trace<'a>(methods: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let position = |method: &str| SourcePosition {
            method: method.into(),
            file: "a.mini".into(),
            line: 3,
            is_library: method.contains('.'),
            is_internal: false,
            allocates_for: crate::code::AllocatesFor::Result,
        };
        let positions: Vec<_> = methods.into_iter().map(position).collect();
        describe(&positions.iter().collect::<Vec<_>>())
    }

    #[test]
    fn only_the_library_member_that_was_called_is_shown() {
        let lines = trace(["Throw.Format", "Number.Read", "Int32.Parse", "Load", "Thread.RunBody"]);
        assert_eq!(lines, ["   at Int32.Parse", "   at Load in a.mini:3"]);
    }

    #[test]
    fn mutual_recursion_is_folded() {
        let lines = trace(["Even", "Odd"].repeat(5000).into_iter().chain(["Main"]));
        let folded = "   ... the 2 frames above repeat 4999 more times ...";
        assert_eq!(
            lines,
            ["   at Even in a.mini:3", "   at Odd in a.mini:3", folded, "   at Main in a.mini:3"]
        );
    }

    #[test]
    fn irregular_recursion_keeps_both_ends() {
        let calls = (0..10_000u32).map(|depth| if depth.count_ones() % 2 == 0 { "Left" } else { "Right" });
        let lines = trace(calls.chain(["Main"]));
        assert_eq!((lines.len(), lines[100].as_str()), (101, "   at Main in a.mini:3"));
    }
}

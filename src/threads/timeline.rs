//! Turning a thread's changes of state, and the world's pauses, into spans for a trace.

use std::ops::Range;
use std::time::Duration;

use super::pause_clock::HISTORY_LIMIT;
use crate::events::{Activity, Span};

/// The most stretches that a thread keeps, and the most spans that it reports.
const LIMIT: usize = 40_000;

/// What a thread is doing during a stretch of its life.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct State {
    pub activity: Activity,
    /// Whether a pause costs the thread anything. It does not if the thread is idle or is its cause.
    pub is_held_by_pauses: bool,
}

impl State {
    pub const STOPPING_THE_WORLD: State =
        State { activity: Activity::CollectorWork, is_held_by_pauses: false };
}

impl From<Activity> for State {
    fn from(activity: Activity) -> State {
        State { activity, is_held_by_pauses: activity != Activity::Native }
    }
}

/// The first stretches of a thread's life, end to end.
#[derive(Default)]
pub(super) struct Timeline {
    stretches: Vec<(State, Range<Duration>)>,
    cut_at: Option<Duration>,
}

impl Timeline {
    pub fn add(&mut self, state: State, stretch: Range<Duration>) {
        if self.stretches.len() < LIMIT {
            self.stretches.push((state, stretch));
        } else {
            self.cut_at.get_or_insert(stretch.start);
        }
    }

    /// Cuts `pauses` out of the stretches that they held up. Also says where the record ends, if
    /// that is before the thread did.
    pub fn into_spans(self, pauses: &[Range<Duration>]) -> (Vec<Span>, Option<Duration>) {
        let mut spans = Vec::new();
        for (state, stretch) in &self.stretches {
            let mut start = stretch.start;
            if state.is_held_by_pauses {
                let first = pauses.partition_point(|pause| pause.end <= stretch.start);
                for pause in pauses[first..].iter().take_while(|pause| pause.start < stretch.end) {
                    let stopped = pause.start.max(start)..pause.end.min(stretch.end);
                    append(&mut spans, state.activity, start..stopped.start);
                    start = stopped.end;
                    append(&mut spans, Activity::Stopped, stopped);
                }
            }
            append(&mut spans, state.activity, start..stretch.end);
        }

        let end = self.stretches.last().map(|(_, stretch)| stretch.end);
        let pauses_known_until =
            pauses.get(HISTORY_LIMIT - 1).map(|pause| pause.end).filter(|&at| Some(at) < end);
        let limits = [self.cut_at, pauses_known_until, spans.get(LIMIT).map(|span| span.start)];
        let cut_at = limits.into_iter().flatten().min();
        spans.retain(|span| cut_at.is_none_or(|cut_at| span.end <= cut_at));
        (spans, cut_at)
    }
}

fn append(spans: &mut Vec<Span>, activity: Activity, Range { start, end }: Range<Duration>) {
    match spans.last_mut() {
        _ if activity == Activity::Running || start >= end => {}
        Some(last) if last.activity == activity && last.end == start => last.end = end,
        _ => spans.push(Span { activity, start, end }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_cut_out_of_a_lock_wait_but_not_out_of_a_sleep() {
        let between = |start, end| Duration::from_secs(start)..Duration::from_secs(end);
        let mut timeline = Timeline::default();
        timeline.add(Activity::Running.into(), between(0, 10));
        timeline.add(Activity::LockWait.into(), between(10, 20));
        timeline.add(Activity::Native.into(), between(20, 30));

        let (spans, cut_at) = timeline.into_spans(&[between(8, 12), between(15, 16), between(22, 25)]);
        let spans: Vec<_> =
            spans.iter().map(|span| (span.activity, span.start.as_secs(), span.end.as_secs())).collect();
        use Activity::*;
        assert_eq!(
            spans,
            [(Stopped, 8, 12), (LockWait, 12, 15), (Stopped, 15, 16), (LockWait, 16, 20), (Native, 20, 30)]
        );
        assert_eq!(cut_at, None);
    }
}

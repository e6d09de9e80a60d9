//! Frames. The compiler brackets each call of the frame method with [`Frames::begin`] and [`Frames::end`].
//!
//! One frame is under way at a time. A call that begins meanwhile, by recursion or on another thread, is part of it.
//! Nothing sleeps until the deadline: the next frame follows as soon as the collector has no use for the spare time.

use std::time::Duration;

use parking_lot::Mutex;

use super::profile::Profiler;
use crate::events::frames::{Frame, FrameParts, FramePlan};
use crate::events::{Event, ThreadId, ThreadTimes};
use crate::gc::Heap;
use crate::platform;
use crate::threads::Mutator;

/// The collector starts no step of its work this close to the deadline.
const MARGIN: Duration = Duration::from_millis(1);

pub(super) struct Frames {
    pub plan: FramePlan,
    /// It is never held across a safe point.
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    ended: usize,
    current: Option<OpenFrame>,
}

#[derive(Clone, Copy)]
struct OpenFrame {
    number: usize,
    thread: ThreadId,
    start: Reading,
    overlapping_calls: usize,
}

/// What a call of the frame method turns out to be.
pub(super) enum Call {
    NewFrame,
    PartOfFrame,
    /// All the frames that were asked for have run.
    OneTooMany,
}

impl Frames {
    pub fn new(plan: FramePlan) -> Frames {
        Frames { plan, progress: Mutex::default() }
    }

    pub fn is_last_done(&self) -> bool {
        Some(self.progress.lock().ended) == self.plan.limit
    }

    pub fn begin(&self, thread: &Mutator, profiler: Option<&Profiler>) -> Call {
        let mut progress = self.progress.lock();
        if let Some(current) = &mut progress.current {
            current.overlapping_calls += usize::from(current.thread != thread.id());
            return Call::PartOfFrame;
        }
        if Some(progress.ended) == self.plan.limit {
            return Call::OneTooMany;
        }
        let number = progress.ended + 1;
        if let Some(profiler) = profiler.filter(|_| self.plan.measures(number)) {
            profiler.begin_frame(number);
        }
        let start = Reading::of(thread);
        progress.current = Some(OpenFrame { number, thread: thread.id(), start, overlapping_calls: 0 });
        Call::NewFrame
    }

    /// Ends the frame that this thread began. With a `heap`, its collector gets the spare time, so this is a safe point.
    pub fn end(&self, thread: &Mutator, profiler: Option<&Profiler>, heap: Option<&Heap>) {
        let returned = Reading::of(thread);
        if let Some(profiler) = profiler {
            profiler.end_frame();
        }
        let OpenFrame { number, start, .. } = self.current();
        let deadline = start.now + self.plan.deadline();
        let until = deadline.saturating_sub(MARGIN);
        let is_spent = returned.now < until && heap.is_some_and(|heap| heap.spend_spare_time(thread, until));
        let resumed = if is_spent { Reading::of(thread) } else { returned };

        // A sleep that wakes late is no fault of the collector's.
        let excess = resumed.now.saturating_sub(deadline);
        let is_overrun = !excess.is_zero() && resumed.since(&returned).collector() >= excess;
        let end = if is_overrun { resumed } else { returned };
        thread.world().events.emit(Event::Frame(Frame {
            number,
            start: start.now,
            returned: returned.now,
            spare_time: resumed.now - returned.now,
            is_overrun,
            parts: end.since(&start),
            bytes_allocated: returned.bytes_allocated - start.bytes_allocated,
            overlapping_calls: self.current().overlapping_calls,
        }));
        *self.progress.lock() = Progress { ended: number, current: None };
    }

    fn current(&self) -> OpenFrame {
        self.progress.lock().current.expect("the calling thread has begun a frame")
    }
}

/// The clocks and counts at one instant.
#[derive(Clone, Copy)]
struct Reading {
    now: Duration,
    paused: Duration,
    times: ThreadTimes,
    bytes_allocated: usize,
}

impl Reading {
    fn of(thread: &Mutator) -> Reading {
        // Asking for the thread's own count adds its current buffer to the total.
        thread.bytes_allocated();
        Reading {
            bytes_allocated: thread.world().bytes_allocated(),
            times: thread.times(),
            paused: thread.world().total_pause(),
            now: platform::now(),
        }
    }

    fn since(&self, earlier: &Reading) -> FrameParts {
        let spent =
            |part: fn(&ThreadTimes) -> Duration| part(&self.times).saturating_sub(part(&earlier.times));
        let pause = self.paused.saturating_sub(earlier.paused);
        // The thread's own pauses are in its collector work, and the others' in its stopped time, unless it was idle.
        let collecting = spent(|times| times.collector_work + times.stopped);
        FrameParts {
            pause,
            collector_work: collecting.saturating_sub(pause),
            lock_wait: spent(|times| times.lock_wait),
            waiting: spent(|times| times.native).saturating_sub(pause.saturating_sub(collecting)),
        }
    }
}

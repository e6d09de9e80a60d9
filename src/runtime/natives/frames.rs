//! Frames, for the compiler's bracket around the frame method and for an engine's loop.

use std::time::Duration;

use super::table::natives;
use crate::platform;

natives! {
    BeginFrame(thread: Blocking) -> bool = thread.begin_frame();
    EndFrame(thread: Blocking) = thread.end_frame();
    FramesPerSecond(thread: Leaf) -> f64 = thread.frames().plan.per_second;
    HasLastFrame(thread: Leaf) -> bool = thread.frames().plan.limit.is_some();
    IsLastFrameDone(thread: Leaf) -> bool = thread.frames().is_last_done();

    CollectIncrementally(thread: Blocking, nanoseconds: u64) -> bool = {
        let until = platform::now() + Duration::from_nanos(nanoseconds);
        thread.with_collector(|heap, thread| heap.collect_in_steps(thread, until))
    };
    TimeSliceNanoseconds(thread: Leaf) -> u64 = thread.time_slice().unwrap_or_default().as_nanos() as u64;
}

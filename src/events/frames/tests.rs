//! Made-up frames, whose figures can be checked by eye.

use std::time::Duration;

use super::log::{MOST_FIRST, MOST_LATE, MOST_SAMPLED};
use super::*;

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

fn frame(number: usize, duration: Duration) -> Frame {
    Frame { number, returned: duration, ..Frame::default() }
}

fn log_of(warm_up: usize, frames: impl IntoIterator<Item = Frame>) -> FrameLog {
    let mut log =
        FrameLog::new(FramePlan { method: Some("Game.Tick".to_owned()), warm_up, ..FramePlan::default() });
    frames.into_iter().for_each(|frame| log.add(frame));
    log
}

fn stats_of(log: &FrameLog) -> FrameStats {
    FrameStats::of(log, Duration::ZERO).unwrap()
}

#[test]
fn the_collector_is_blamed_only_if_the_frame_would_have_been_on_time_without_it() {
    let cause = |duration, [pause, collector_work, lock_wait, waiting]: [u64; 4]| {
        let parts = FrameParts {
            pause: ms(pause),
            collector_work: ms(collector_work),
            lock_wait: ms(lock_wait),
            waiting: ms(waiting),
        };
        Frame { parts, ..frame(1, ms(duration)) }.late_cause(ms(16))
    };
    assert_eq!(cause(16, [15, 0, 0, 0]), None);
    assert_eq!(cause(20, [3, 1, 1, 0]), Some(LateCause::Pause));
    assert_eq!(cause(20, [1, 3, 1, 0]), Some(LateCause::CollectorWork));
    assert_eq!(cause(20, [1, 1, 3, 0]), Some(LateCause::LockWait));
    assert_eq!(cause(50, [30, 0, 0, 5]), Some(LateCause::Running));
    assert_eq!(cause(50, [30, 0, 0, 15]), Some(LateCause::Waiting));
}

#[test]
fn spare_time_is_part_of_a_frame_only_if_it_overruns() {
    let within = Frame { spare_time: ms(10), ..frame(1, ms(2)) };
    assert_eq!((within.duration(), within.late_cause(ms(16))), (ms(2), None));
    let beyond = Frame { spare_time: ms(20), is_overrun: true, ..within };
    assert_eq!((beyond.duration(), beyond.late_cause(ms(16))), (ms(22), Some(LateCause::SpareTime)));
}

#[test]
fn percentiles_leave_the_warm_up_out_and_are_within_a_hundredth() {
    let warm_up = (1..=5).map(|number| frame(number, ms(500)));
    let measured = (1..=1000).map(|index| frame(5 + index, Duration::from_micros(10 * index as u64)));
    let stats = stats_of(&log_of(5, warm_up.chain(measured)));
    for (shown, exact) in stats.percentiles.unwrap().all().into_iter().zip([5.0, 9.0, 9.9, 9.99]) {
        assert!((exact..exact * 1.01).contains(&shown), "{shown} for {exact}");
    }
    assert_eq!((stats.ended, stats.measured, stats.late), (1005, 1000, 0));
    assert_eq!(stats.worst.unwrap().number, 1005);
    assert_eq!((stats.sample.len(), stats.sample_stride), (1000, 1));
}

#[test]
fn a_long_run_keeps_its_counts_and_its_slowest_frames_in_bounded_lists() {
    const FRAMES: usize = 100_000;
    const WORST: usize = 54_321;
    let duration = |number| match number {
        WORST => ms(900),
        _ if number % 10 == 0 => ms(20),
        _ => ms(1),
    };
    let log = log_of(0, (1..=FRAMES).map(|number| frame(number, duration(number))));
    let stats = stats_of(&log);
    assert_eq!((stats.measured, stats.late), (FRAMES, FRAMES / 10 + 1));
    assert_eq!((stats.late_frames.len(), stats.late_frames[0].number), (MOST_LATE, WORST));
    assert!(stats.sample.len() <= MOST_SAMPLED);
    assert_eq!(stats.sample.len(), FRAMES.div_ceil(stats.sample_stride));
    assert_eq!(stats.sample[(WORST - 1) / stats.sample_stride].number, WORST);
    let traced = log.traced();
    assert!(traced.len() <= MOST_FIRST + MOST_LATE && traced.iter().any(|frame| frame.number == WORST));
}

#[test]
fn the_summary_gives_each_late_frame_its_cause() {
    let paused = FrameParts { pause: ms(22), ..FrameParts::default() };
    let frames =
        [frame(1, ms(90)), frame(2, ms(2)), Frame { parts: paused, ..frame(3, ms(25)) }, frame(4, ms(18))];
    let text = stats_of(&log_of(1, frames)).to_string();
    for part in [
        "3 calls of Game.Tick, after a warm-up of 1",
        "25.0 ms in frame 3, of which the collector took 22.0 ms",
        "2 over 16.7 ms, at 60 a second",
        "1 because of a pause",
        "1 because of the program's own work",
    ] {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

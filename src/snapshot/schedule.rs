//! When to take snapshots. Only a run that has ended knows its length, so a rehearsal comes first.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::record::{Progress, Trigger};

/// The default takes no snapshot, as in a rehearsal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// At these calls of `GC.Collect`, which count from 1. Ascending.
    pub(super) collect_calls: Vec<usize>,
    /// When this much has been allocated. Ascending.
    pub(super) allocated_bytes: Vec<usize>,
    pub(super) at_out_of_memory: bool,
    /// What brings the last snapshot, which is never left out.
    last: Option<Trigger>,
    /// How much longer the snapshots before the last may take, if there is a limit.
    pub time_left: Option<Duration>,
    /// For a program that might run for ever: end it after the last snapshot.
    pub ends_the_run: bool,
}

impl Schedule {
    /// At most `most` snapshots of a run like `rehearsal`. The program's own collections come first, because
    /// it makes them at like points of its work. Others fill what room is left.
    pub fn spread_over(rehearsal: Progress, most: usize) -> Schedule {
        let room = most.saturating_sub(usize::from(rehearsal.ran_out_of_memory));
        let calls = room.min(rehearsal.collect_calls);
        let call = |index: usize| match calls {
            1 => rehearsal.collect_calls,
            _ => 1 + (rehearsal.collect_calls - 1) * index / (calls - 1),
        };

        let marks = room - calls;
        // By its very last allocations a program is printing its result, and has let go of its data.
        let span = rehearsal.allocated_bytes - rehearsal.allocated_bytes / 1000;
        // A late collection of the program's own, or its running out of memory, shows the end better.
        let parts = marks + usize::from(marks < most);
        let mut allocated_bytes: Vec<_> = (1..=marks).map(|index| span * index / parts).collect();
        allocated_bytes.retain(|&bytes| bytes > 0);
        allocated_bytes.dedup();

        let last = match allocated_bytes.last() {
            _ if rehearsal.ran_out_of_memory => Trigger::OutOfMemory,
            Some(&mark) if mark > rehearsal.allocated_at_last_call => Trigger::Allocation,
            _ => Trigger::Collect,
        };
        Schedule {
            collect_calls: (0..calls).map(call).collect(),
            allocated_bytes,
            at_out_of_memory: rehearsal.ran_out_of_memory,
            last: Some(last),
            time_left: None,
            ends_the_run: false,
        }
    }

    /// A snapshot took this long. Leaves out those that there is now no time for, and gives their number.
    pub(super) fn spend(&mut self, time: Duration) -> usize {
        let Some(time_left) = &mut self.time_left else { return 0 };
        *time_left = time_left.saturating_sub(time);
        let mut affordable = time_left.div_duration_f64(time) as usize;
        let mut left_out = 0;
        let lists =
            [(Trigger::Collect, &mut self.collect_calls), (Trigger::Allocation, &mut self.allocated_bytes)];
        for (trigger, marks) in lists {
            let last = marks.pop_if(|_| self.last == Some(trigger));
            let kept = affordable.min(marks.len());
            affordable -= kept;
            left_out += marks.len() - kept;
            *marks = evenly(marks, kept).chain(last).collect();
        }
        left_out
    }

    pub fn is_empty(&self) -> bool {
        self.collect_calls.is_empty() && self.allocated_bytes.is_empty() && !self.at_out_of_memory
    }
}

/// The middle one of each of `count` equal stretches.
fn evenly(marks: &[usize], count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |stretch| marks[(2 * stretch + 1) * marks.len() / (2 * count)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spread(collect_calls: usize, ran_out_of_memory: bool, most: usize) -> (Vec<usize>, Vec<usize>) {
        let rehearsal =
            Progress { allocated_bytes: 600, collect_calls, ran_out_of_memory, ..Progress::default() };
        let schedule = Schedule::spread_over(rehearsal, most);
        (schedule.collect_calls, schedule.allocated_bytes)
    }

    #[test]
    fn the_programs_own_collections_come_first_and_include_its_last() {
        assert_eq!(spread(40, false, 4), (vec![1, 14, 27, 40], vec![]));
        assert_eq!(spread(40, false, 1), (vec![40], vec![]));
        assert_eq!(spread(2, false, 4), (vec![1, 2], vec![200, 400]));
        assert_eq!(spread(0, false, 4), (vec![], vec![150, 300, 450, 600]));
    }

    #[test]
    fn running_out_of_memory_takes_one_of_the_places() {
        assert_eq!(spread(0, true, 3), (vec![], vec![200, 400]));
        assert_eq!(spread(9, true, 1), (vec![], vec![]));
    }

    #[test]
    fn slow_snapshots_thin_out_the_rest_but_never_the_last() {
        let after = |seconds, allocated_at_last_call| {
            let rehearsal = Progress {
                allocated_bytes: 700,
                collect_calls: 2,
                allocated_at_last_call,
                ..Progress::default()
            };
            let mut schedule = Schedule::spread_over(rehearsal, 8);
            schedule.time_left = Some(Duration::from_secs(10));
            let left_out = schedule.spend(Duration::from_secs(seconds));
            (schedule.collect_calls, schedule.allocated_bytes, left_out)
        };
        assert_eq!(after(1, 700), (vec![1, 2], vec![100, 200, 300, 400, 500, 600], 0));
        assert_eq!(after(2, 700), (vec![1, 2], vec![200, 400, 600], 3));
        assert_eq!(after(20, 700), (vec![2], vec![], 7));
        assert_eq!(after(20, 50), (vec![], vec![600], 7));
    }

    #[test]
    fn a_run_that_does_nothing_has_no_snapshots() {
        assert!(Schedule::spread_over(Progress::default(), 8).is_empty());
    }
}

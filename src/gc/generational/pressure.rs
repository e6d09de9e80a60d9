//! `GC.AddMemoryPressure`: collecting gen2 because objects hold memory outside the heap, by CoreCLR's rule.
//!
//! Pressure is counted in *periods*, each from one gen2 collection to the next.

use std::time::Duration;

const LEAST_BUDGET: u64 = 4 << 20;
/// The budget grows by up to this factor, if collections have not led the program to remove its pressure.
const MOST_GROWTH: u64 = 10;
const EARLIER_PERIODS: usize = 3;
/// Such collections take no more than one part in this many of the time.
const DUTY_CYCLE: u32 = 5;

#[derive(Clone, Copy, Default)]
struct Period {
    added: u64,
    removed: u64,
}

#[derive(Default)]
pub struct Pressure {
    current: Period,
    earlier: [Period; EARLIER_PERIODS],
    periods_ended: usize,
    /// How many gen2 collections there had been when the current period began.
    collections: u64,
    not_before: Duration,
}

impl Pressure {
    /// Adds `bytes`, or removes them if they are negative. There have been so many gen2 `collections`.
    pub fn change(&mut self, bytes: i64, collections: u64) {
        if collections != self.collections {
            self.collections = collections;
            self.earlier[self.periods_ended % EARLIER_PERIODS] = std::mem::take(&mut self.current);
            self.periods_ended += 1;
        }
        let count = if bytes > 0 { &mut self.current.added } else { &mut self.current.removed };
        *count = count.saturating_add(bytes.unsigned_abs());
    }

    /// Whether it is time to collect a heap whose objects take `heap_bytes`.
    pub fn is_due(&self, heap_bytes: usize, now: Duration) -> bool {
        self.current.added >= self.budget().max(heap_bytes as u64 / 3) && now >= self.not_before
    }

    pub fn note_collection(&mut self, start: Duration, end: Duration) {
        self.not_before = start + (end - start) * DUTY_CYCLE;
    }

    fn budget(&self) -> u64 {
        if self.periods_ended <= EARLIER_PERIODS {
            return LEAST_BUDGET;
        }
        let added: f64 = self.earlier.iter().map(|period| period.added as f64).sum();
        let removed: f64 = self.earlier.iter().map(|period| period.removed as f64).sum();
        let growth = (added / removed.max(1.0)).clamp(1.0, MOST_GROWTH as f64);
        (LEAST_BUDGET as f64 * growth) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The megabytes added before each of six collections, by a program that removes one in so many of them.
    fn megabytes_between_collections(removes_one_in: usize, heap_bytes: usize) -> Vec<usize> {
        let mut pressure = Pressure::default();
        let mut period = |collections: u64| {
            (1..).find(|count| {
                pressure.change(1 << 20, collections);
                if count % removes_one_in == 0 {
                    pressure.change(-1 << 20, collections);
                }
                pressure.is_due(heap_bytes, Duration::ZERO)
            })
        };
        (0..6).filter_map(&mut period).collect()
    }

    #[test]
    fn the_budget_grows_with_the_heap_and_when_collections_do_not_help() {
        assert_eq!(megabytes_between_collections(1, 0), [4; 6]);
        assert_eq!(megabytes_between_collections(1, 60 << 20), [20; 6]);
        assert_eq!(megabytes_between_collections(2, 0), [4, 4, 4, 4, 8, 8]);
        assert_eq!(megabytes_between_collections(usize::MAX, 0), [4, 4, 4, 4, 40, 40]);
    }

    #[test]
    fn collections_take_at_most_a_fifth_of_the_time() {
        let mut pressure = Pressure::default();
        pressure.change(i64::MAX, 0);
        pressure.note_collection(Duration::from_secs(10), Duration::from_secs(12));
        assert_eq!([19, 20].map(|now| pressure.is_due(0, Duration::from_secs(now))), [false, true]);
    }
}

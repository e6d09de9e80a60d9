//! What each measured frame allocates, on all threads together. Its memory goes with the lines, not with the frames.

use std::cmp::Reverse;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Line, location_of};
use crate::events::{Amount, FrameAllocations, HeaviestFrame, LineAmount, LineInFrames};

/// Frames count from 1.
const NO_FRAME: usize = 0;

type Amounts = FxHashMap<Option<Line>, Amount>;

/// One thread's part of the frame that is under way.
pub type Share = Arc<Mutex<Amounts>>;

#[derive(Default)]
pub struct PerFrame {
    budget: Option<usize>,
    /// The number of the measured frame that is under way.
    current: AtomicUsize,
    /// The shares that are not empty, so that ending a frame does not visit every thread that there has been.
    shares: Mutex<Vec<Share>>,
    totals: Mutex<Totals>,
}

#[derive(Default)]
struct Totals {
    frames: FrameAllocations,
    lines: FxHashMap<Option<Line>, LineInFrames>,
}

impl PerFrame {
    pub fn new(budget: Option<usize>) -> PerFrame {
        PerFrame { budget, ..PerFrame::default() }
    }

    pub fn is_in_frame(&self) -> bool {
        self.current.load(SeqCst) != NO_FRAME
    }

    pub fn begin(&self, number: usize) {
        self.current.store(number, SeqCst);
    }

    pub fn count(&self, share: &Share, line: Option<Line>, bytes: usize) {
        let mut amounts = share.lock();
        if amounts.is_empty() {
            self.shares.lock().push(Arc::clone(share));
        }
        *amounts.entry(line).or_default() += Amount::one(bytes);
    }

    /// Ends the measured frame, if one is under way.
    pub fn end(&self) {
        let mut totals = self.totals.lock();
        let number = self.current.swap(NO_FRAME, SeqCst);
        if number == NO_FRAME {
            return;
        }
        let shares = mem::take(&mut *self.shares.lock());
        let mut amounts = Amounts::default();
        for share in shares {
            for (line, amount) in share.lock().drain() {
                *amounts.entry(line).or_default() += amount;
            }
        }
        totals.add(number, &amounts, self.budget);
    }

    /// A frame in which the program ended counts too, so that it cannot slip past the budget.
    pub fn finish(&self, outside: Amount) -> FrameAllocations {
        self.end();
        let totals = self.totals.lock();
        FrameAllocations { outside, lines: totals.lines.values().cloned().collect(), ..totals.frames.clone() }
    }
}

impl Totals {
    fn add(&mut self, number: usize, amounts: &Amounts, budget: Option<usize>) {
        let mut whole = Amount::default();
        for (&line, &amount) in amounts {
            whole += amount;
            let blank = || LineInFrames { location: line.map(location_of), frames: 0, most_bytes: 0 };
            let line = self.lines.entry(line).or_insert_with(blank);
            line.frames += 1;
            line.most_bytes = line.most_bytes.max(amount.bytes);
        }

        let frames = &mut self.frames;
        frames.measured += 1;
        frames.allocating += usize::from(whole.objects > 0);
        if budget.is_some_and(|budget| whole.bytes > budget) {
            frames.over_budget += 1;
            frames.first_over_budget.get_or_insert(number);
        }
        if whole.bytes > frames.heaviest.as_ref().map_or(0, |heaviest| heaviest.amount.bytes) {
            let of_line =
                |(line, &amount): (&Option<Line>, _)| LineAmount { location: line.map(location_of), amount };
            let mut lines: Vec<_> = amounts.iter().map(of_line).collect();
            lines.sort_by_cached_key(|line| (Reverse(line.amount.bytes), line.location.clone()));
            frames.heaviest = Some(HeaviestFrame { number, amount: whole, lines });
        }
    }
}

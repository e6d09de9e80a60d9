//! `gen0=adaptive`: Mini's own policy for the size of the nursery. .NET has nothing like it.
//!
//! A small nursery stays in the cache. A large one gives objects longer to die, so less is moved.
//! So it starts small, doubles while much survives, and halves again when little does.
//!
//! Growing does not help with what the old heap holds on to: twice the nursery means twice the
//! cards, and twice the pause. So that part of the pause is kept under a target, in gen1 too.

use std::time::Duration;

use crate::gc::generational::cards::CARD_SIZE;
use crate::gc::generational::survival::YoungWork;

/// The nursery doubles above the first share of survivors, and halves below the second.
const MANY_SURVIVE: f64 = 0.02;
const FEW_SURVIVE: f64 = 0.002;
/// How much the latest collection counts in the running survival rate.
const LATEST_WEIGHT: f64 = 0.5;
/// The most of a pause that should go on cards.
const CARD_PAUSE: Duration = Duration::from_micros(500);

pub struct Adaptive {
    least: usize,
    most: usize,
    gen0: usize,
    survival_rate: f64,
    /// What the cards that lead to gen1 took when they led to gen0. They will take as long again.
    gen1_card_time: Duration,
}

impl Adaptive {
    /// `cache` is the size of the last-level cache.
    pub fn new(cache: usize) -> Adaptive {
        let least = (cache / 32).clamp(256 << 10, 2 << 20);
        let most = cache.clamp(16 << 20, 64 << 20);
        Adaptive { least, most, gen0: least, survival_rate: 0.0, gen1_card_time: Duration::ZERO }
    }

    pub fn gen0(&self) -> usize {
        self.gen0
    }

    pub fn is_gen1_due(&self) -> bool {
        self.gen1_card_time > CARD_PAUSE
    }

    /// A program calls `GC.Collect` between two of its phases, so the past says little of what follows.
    pub fn start_over(&mut self) {
        self.gen0 = self.least;
        self.survival_rate = 0.0;
    }

    /// Learns from a collection of the generations up to `oldest` that took `pause`.
    pub fn observe(&mut self, oldest: u8, work: &YoungWork, pause: Duration) {
        let [gen0, gen1] = work.survival;
        self.survival_rate += (gen0.rate() - self.survival_rate) * LATEST_WEIGHT;

        let card_bytes = (work.cards * CARD_SIZE) as f64;
        let all_bytes = card_bytes + (gen0.survived + gen1.survived) as f64;
        let card_time = pause.mul_f64(card_bytes / all_bytes.max(1.0));
        // A gen1 collection also scans the cards that earlier ones left.
        let own_card_time =
            if oldest == 0 { card_time } else { card_time.saturating_sub(self.gen1_card_time) };
        self.gen1_card_time = if oldest == 0 { self.gen1_card_time + card_time } else { own_card_time };

        if own_card_time > CARD_PAUSE || self.survival_rate < FEW_SURVIVE {
            self.gen0 = (self.gen0 / 2).max(self.least);
        } else if own_card_time * 2 < CARD_PAUSE && self.survival_rate > MANY_SURVIVE {
            self.gen0 = (self.gen0 * 2).min(self.most);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gc::generational::survival::Survival;

    const MB: usize = 1 << 20;

    /// The nursery's size after many collections, given what survives and how many cards are
    /// marked in a nursery of each size. Each byte of either takes a quarter of a nanosecond.
    fn settle(adaptive: &mut Adaptive, work: impl Fn(usize) -> (usize, usize)) -> usize {
        for _ in 0..40 {
            let (survived, cards) = work(adaptive.gen0());
            let survival = [Survival { before: adaptive.gen0(), survived }, Survival::default()];
            let result = YoungWork { survival, cards };
            adaptive.observe(0, &result, Duration::from_nanos((survived + cards * CARD_SIZE) as u64 / 4));
        }
        adaptive.gen0()
    }

    #[test]
    fn the_nursery_grows_while_much_survives_and_shrinks_when_little_does() {
        let mut adaptive = Adaptive::new(32 * MB);
        assert_eq!(settle(&mut adaptive, |size| (size.min(8 * MB), 0)), 32 * MB);
        assert_eq!(settle(&mut adaptive, |_| (100, 0)), MB);
    }

    #[test]
    fn cards_keep_the_nursery_small_and_bring_gen1_forward() {
        let mut adaptive = Adaptive::new(32 * MB);
        assert!(!adaptive.is_gen1_due());
        assert_eq!(settle(&mut adaptive, |size| (size / 20, size / 1024)), 4 * MB);
        assert!(adaptive.is_gen1_due());
    }
}

//! The size of the nursery.
//!
//! A small nursery stays in the cache. A large one gives objects longer to die, so less is traced in all. So
//! it starts small, grows while much survives and the pauses leave room for that, and shrinks when little does.
//!
//! The time box bounds a pause whatever the size. But a collection that is rushed promotes garbage, so then the
//! nursery shrinks too. Growing is no help with what the old heap holds on to: twice the nursery means twice
//! the cards.

use crate::gc::generational::region::REGION_SIZE;
use crate::gc::generational::survival::Survival;

/// The nursery grows above the first share of survivors, and shrinks below the second.
const MANY_SURVIVE: f64 = 0.02;
const FEW_SURVIVE: f64 = 0.002;
/// How much the latest collection counts in the running survival rate.
const LATEST_WEIGHT: f64 = 0.5;
/// With a pause under the first share of the goal it may double, and under the second grow by a quarter.
const MAY_DOUBLE: f64 = 0.3;
const MAY_GROW: f64 = 0.6;
/// The share of the goal that cards may take.
const CARD_SHARE: f64 = 0.25;

/// How the collection of a full nursery went.
pub struct Report {
    pub gen0: Survival,
    /// As shares of the pause goal: the time that gen0 took, and the part of it for cards.
    pub time: f64,
    pub card_time: f64,
    pub was_rushed: bool,
}

pub struct NurserySize {
    /// It is never smaller than the first unless the goal calls for that, and never smaller than the second.
    usual: usize,
    least: usize,
    most: usize,
    bytes: usize,
    survival_rate: f64,
}

impl NurserySize {
    /// `cache` is the size of the last-level cache. About a 32nd of it is a core's own.
    pub fn for_cache(cache: usize) -> NurserySize {
        let usual = (cache / 32).clamp(256 << 10, 2 << 20);
        NurserySize {
            least: REGION_SIZE / 2,
            ..NurserySize::between(usual, (cache / 2).clamp(8 << 20, 32 << 20))
        }
    }

    pub fn between(least: usize, most: usize) -> NurserySize {
        NurserySize { usual: least, least, most, bytes: least, survival_rate: 0.0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_adaptive(&self) -> bool {
        self.least < self.most
    }

    pub fn start_over(&mut self) {
        self.bytes = self.usual;
        self.survival_rate = 0.0;
    }

    /// Returns whether it has grown.
    pub fn observe(&mut self, Report { gen0, time, card_time, was_rushed }: Report) -> bool {
        self.survival_rate += (gen0.rate() - self.survival_rate) * LATEST_WEIGHT;
        let wants_more = self.survival_rate > MANY_SURVIVE || self.bytes < self.usual;
        let may_grow = wants_more && card_time < CARD_SHARE / 2.0;
        let before = self.bytes;
        let bytes = if was_rushed {
            before / 2
        } else if time > 1.0 || card_time > CARD_SHARE {
            before / 4 * 3
        } else if may_grow && time < MAY_DOUBLE {
            before * 2
        } else if may_grow && time < MAY_GROW {
            before / 4 * 5
        } else if self.survival_rate < FEW_SURVIVE && before > self.usual {
            self.usual.max(before / 2)
        } else {
            before
        };
        self.bytes = bytes.clamp(self.least, self.most);
        self.bytes > before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MB: usize = 1 << 20;

    /// The size after many collections, given what survives a nursery of each size and what share of that is
    /// found on cards. Tracing `traceable` bytes takes the whole goal.
    fn settle(
        nursery: &mut NurserySize,
        traceable: usize,
        on_cards: f64,
        survivors: impl Fn(usize) -> usize,
    ) -> usize {
        for _ in 0..40 {
            let gen0 = Survival { before: nursery.bytes(), survived: survivors(nursery.bytes()) };
            let time = gen0.survived as f64 / traceable as f64;
            nursery.observe(Report { gen0, time, card_time: time * on_cards, was_rushed: time > 1.0 });
        }
        nursery.bytes()
    }

    #[test]
    fn it_grows_while_much_survives_and_shrinks_when_little_does() {
        let mut nursery = NurserySize::for_cache(32 * MB);
        assert_eq!(settle(&mut nursery, 10 * MB, 0.0, |size| size.min(2 * MB)), 16 * MB);
        assert_eq!(settle(&mut nursery, 10 * MB, 0.0, |_| 100), MB);
    }

    #[test]
    fn it_follows_the_goal_when_all_survives() {
        let mut nursery = NurserySize::for_cache(32 * MB);
        for traceable in [10 * MB, 2 * MB, MB / 4] {
            let size = settle(&mut nursery, traceable, 0.0, |size| size);
            assert!((traceable / 2..=traceable).contains(&size), "{size} for {traceable}");
        }
    }

    #[test]
    fn cards_keep_it_small() {
        let size = settle(&mut NurserySize::for_cache(32 * MB), MB, 0.5, |size| size / 16);
        assert_eq!(size, 4 * MB);
    }
}

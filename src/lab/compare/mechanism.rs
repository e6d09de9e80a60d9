//! The mechanisms that may make one side slower than another, and the setting that takes each out of the gap.

use serde::Serialize;

use crate::events::ThreadRole;
use crate::gc::{CollectorSpec, format_size};
use crate::lab::measurement::Run;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mechanism {
    Counter,
    Lock,
    Barrier,
    Frequency,
    Background,
    AllocationCall,
    /// No setting takes this away. The threads' clocks measure it.
    Collecting,
    Unexplained,
}

/// The slower side, then the faster.
pub type Pair<T> = [T; 2];

impl Mechanism {
    /// The orders of switching. Mechanisms overlap: threads that wait for a collection are not waiting for
    /// the lock. So the lock goes once before the collections and once after, and each share is a mean.
    /// Without the lock, threads would queue at the counter, so that always goes first.
    pub const ORDERS: [[Mechanism; 6]; 2] = {
        use Mechanism::*;
        [
            [Counter, Lock, Barrier, Frequency, Background, AllocationCall],
            [Counter, Barrier, Frequency, Lock, Background, AllocationCall],
        ]
    };

    pub fn phrase(self) -> &'static str {
        match self {
            Mechanism::Counter => "the shared count of objects",
            Mechanism::Lock => "the allocation lock",
            Mechanism::Barrier => "the barrier and incremental mode",
            Mechanism::Frequency => "collecting more often",
            Mechanism::Background => "marking in the background",
            Mechanism::AllocationCall => "a call for every allocation",
            Mechanism::Collecting => "marking and sweeping",
            Mechanism::Unexplained => "unexplained",
        }
    }

    /// The setting that leaves two sides alike in this mechanism, and the collectors with it.
    /// `None` if the slower side does not have the mechanism.
    pub fn switch(
        self,
        collectors: &Pair<CollectorSpec>,
        runs: Pair<&Run>,
    ) -> Option<(String, Pair<CollectorSpec>)> {
        let [slower, faster] = collectors;
        let on_both = |key: &str, value: &str| {
            let changed = slower.with(key, value).filter(|_| slower.setting(key) != Some(value))?;
            Some((
                format!("{key}={value}"),
                [changed, faster.with(key, value).unwrap_or_else(|| faster.clone())],
            ))
        };
        match self {
            Mechanism::Counter => on_both("count-objects", "off"),
            Mechanism::Lock => on_both("thread-local", "on"),
            Mechanism::Barrier => on_both("incremental", "off"),
            Mechanism::Frequency => {
                let budget = format_size(budget_to_match(runs)?);
                let with_budget =
                    |key| Some((format!("{key}={budget}"), [slower.with(key, &budget)?, faster.clone()]));
                ["min-trigger", "gen0", "space"].into_iter().find_map(with_budget)
            }
            Mechanism::Background => {
                let threads = &runs[0].stats.as_ref()?.threads;
                threads
                    .iter()
                    .find(|thread| thread.role == ThreadRole::Collector)
                    .and(on_both("background", "off"))
            }
            // Free lists are reached only by a call, so here it is the faster side that changes.
            Mechanism::AllocationCall => {
                slower
                    .setting("thread-local")
                    .and(faster.setting("compiled-new").filter(|&it| it == "on"))?;
                Some(("compiled-new=off".to_owned(), [slower.clone(), faster.with("compiled-new", "off")?]))
            }
            Mechanism::Collecting | Mechanism::Unexplained => None,
        }
    }
}

/// The bytes that the faster side allocates between collections, if the slower one collects far sooner.
fn budget_to_match(runs: Pair<&Run>) -> Option<usize> {
    const FAR_SOONER: usize = 2;
    // Beyond this, touching fresh memory costs more than the collections that are saved.
    const LARGEST: usize = 64 << 20;
    let [slower, faster] = runs.map(|run| run.bytes_allocated / (run.collections + 1));
    let unit = if faster >= 1 << 20 { 1 << 20 } else { 1 << 10 };
    let budget = faster.min(LARGEST).next_multiple_of(unit);
    (runs[0].collections > 0 && budget >= FAR_SOONER * slower).then_some(budget)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both sides allocate 128 MB.
    fn settings(collectors: Pair<&str>, collections: Pair<usize>) -> (Vec<String>, Pair<String>) {
        let runs = collections.map(|collections| Run {
            collections,
            bytes_allocated: 128 << 20,
            ..Run::taking(1.0)
        });
        let mut collectors = collectors.map(|text| text.parse().unwrap());
        let mut settings = Vec::new();
        for mechanism in Mechanism::ORDERS[0] {
            if let Some((setting, switched)) = mechanism.switch(&collectors, runs.each_ref()) {
                settings.push(setting);
                collectors = switched;
            }
        }
        (settings, collectors.map(|collector| collector.to_string()))
    }

    #[test]
    fn switches_add_up_on_the_side_that_has_them() {
        let (_, [slower, faster]) = settings(["boehm", "clr"], [700, 7]);
        assert_eq!(slower, "boehm:count-objects=off,thread-local=on,incremental=off,min-trigger=16M");
        assert_eq!(faster, "clr:compiled-new=off");
    }

    #[test]
    fn only_what_the_slower_side_has_is_switched() {
        assert_eq!(settings(["clr", "boehm"], [7, 700]).0, [""; 0]);
        assert_eq!(settings(["clr:gen0=1M", "fast"], [127, 15]).1, ["clr:gen0=8M", "fast"]);
        let (switched, _) = settings(["boehm:thread-local=on,count-objects=off", "boehm"], [700, 700]);
        assert_eq!(switched, ["incremental=off"]);
    }
}

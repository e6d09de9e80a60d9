//! `--why`: switches one mechanism at a time, to see what it costs by doing without it.

use super::plan::{ComparisonPlan, Side};
use crate::gc::CollectorSpec;
use crate::lab::bench::Job;
use crate::lab::measurement::Measurement;
use crate::lab::{Bench, Error};

/// A setting, and what it changes. Each is tried on every collector that has such a setting.
const SWITCHES: &[(&str, &str, &str)] = &[
    ("thread-local", "on", "thread-local free lists"),
    ("incremental", "off", "no barrier or increments"),
    ("gen0", "adaptive", "a nursery that sizes itself"),
    ("background", "off", "no background marking"),
    ("collect", "off", "collector off"),
];

pub struct WhatIf {
    /// The side that it differs from.
    pub side: usize,
    pub label: String,
    /// As `--gc` spells it.
    pub collector: String,
    pub change: &'static str,
    pub job: Job,
    /// Why it cannot be measured: with the collector off, a program may run out of memory.
    pub failure: Option<String>,
    pub measurement: Option<Measurement>,
}

pub fn plan(plan: &ComparisonPlan, sides: &[Side], threads: Option<usize>) -> Vec<WhatIf> {
    let mut what_ifs = Vec::new();
    for (index, side) in sides.iter().enumerate() {
        for &(key, value, change) in SWITCHES {
            let Some(collector) = side.collector.as_ref().and_then(|spec| switched(spec, key, value)) else {
                continue;
            };
            let changed = plan.under(side, &collector);
            let job = plan.job(&changed, threads);
            what_ifs.push(WhatIf {
                side: index,
                label: changed.label,
                collector: collector.to_string(),
                change,
                job,
                failure: None,
                measurement: None,
            });
        }
    }
    what_ifs
}

/// Changes a setting, unless the user has chosen it, it has that value already, or the collector lacks it.
fn switched(collector: &CollectorSpec, key: &str, value: &str) -> Option<CollectorSpec> {
    let is_chosen = collector.to_string().contains(&format!("{key}="));
    collector.with(key, value).filter(|_| !is_chosen && collector.setting(key) != Some(value))
}

impl WhatIf {
    pub fn warm_up(&mut self, bench: &Bench) -> Result<(), Error> {
        self.failure = bench.attempt(&self.job)?.err();
        Ok(())
    }

    pub fn is_possible(&self) -> bool {
        self.failure.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_applies_only_where_it_exists_and_is_not_yet_set() {
        let switched =
            |spec: &str, key, value| switched(&spec.parse().unwrap(), key, value).map(|it| it.to_string());
        assert_eq!(switched("fast", "gen0", "adaptive"), None);
        assert_eq!(switched("boehm", "collect", "off").unwrap(), "boehm:collect=off");
        assert_eq!(switched("boehm:markers=2", "collect", "off").unwrap(), "boehm:markers=2,collect=off");
        assert_eq!(switched("clr", "thread-local", "on"), None);
        assert_eq!(switched("clr:gen0=1M", "gen0", "adaptive"), None);
    }
}

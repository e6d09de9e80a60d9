//! `mini profile`: which lines allocate, and what that costs. The runtime does the counting.

mod advice;
mod presentation;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use super::bench::{Job, Runtime};
use super::machine::Machine;
use super::{Bench, Error};
use crate::events::stats::Stats;
use crate::events::{AllocationSite, ThreadId};
use crate::vm::Source;

pub struct Plan {
    pub program: Source,
    /// As `--gc` spells it.
    pub collector: String,
    pub arguments: Vec<String>,
    pub order: Order,
    /// How many lines the table lists.
    pub top: usize,
    /// The most bytes that the program should allocate.
    pub budget: Option<usize>,
}

/// What ranks a line.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Order {
    Bytes,
    Objects,
}

pub struct Profile {
    plan: Plan,
    machine: Machine,
    stats: Stats,
    objects: usize,
    bytes: usize,
    /// The worst first.
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    line: Option<u32>,
    source: String,
    objects: usize,
    bytes: usize,
    lock_wait_ms: f64,
    threads: BTreeSet<ThreadId>,
    /// For the worst of `sites`.
    fix: &'static str,
    /// The worst first, and never none.
    sites: Vec<AllocationSite>,
}

pub fn run(bench: &Bench, plan: Plan) -> Result<Profile, Error> {
    let job = Job {
        label: plan.program.name.clone(),
        task: plan.program.name.clone(),
        runtime: Runtime::Mini(vec![format!("--gc={}", plan.collector), "--count-allocations".to_owned()]),
        file: bench.stage(&plan.program)?,
        arguments: plan.arguments.clone(),
    };
    bench.expect(1);
    let mut stats = bench.run(&job, &[])?.0.stats.expect("a run of Mini has statistics");
    let lines = rank(stats.allocation_sites.take().unwrap_or_default(), &plan);
    let (objects, bytes) =
        (lines.iter().map(|line| line.objects).sum(), lines.iter().map(|line| line.bytes).sum());
    Ok(Profile { plan, machine: Machine::this(), stats, objects, bytes, lines })
}

fn rank(mut sites: Vec<AllocationSite>, plan: &Plan) -> Vec<Line> {
    sites.sort_by_key(|site| Reverse(plan.order.weight(site.objects, site.bytes)));
    let mut by_line = BTreeMap::<_, Vec<_>>::new();
    for site in sites {
        by_line.entry(site.line).or_default().push(site);
    }
    let source: Vec<_> = plan.source_lines().collect();
    let line = |(line, sites): (Option<u32>, Vec<AllocationSite>)| Line {
        line,
        source: line.and_then(|line| source.get(line as usize - 1)).map_or("", |text| text.trim()).to_owned(),
        objects: sites.iter().map(|site| site.objects).sum(),
        bytes: sites.iter().map(|site| site.bytes).sum(),
        lock_wait_ms: sites.iter().map(|site| site.lock_wait_ms).sum(),
        threads: sites.iter().flat_map(|site| site.threads.iter().copied()).collect(),
        fix: advice::fix_for(&sites[0]),
        sites,
    };
    let mut lines: Vec<_> = by_line.into_iter().map(line).collect();
    lines.sort_by_key(|line| Reverse(plan.order.weight(line.objects, line.bytes)));
    lines
}

impl Plan {
    fn source_lines(&self) -> impl Iterator<Item = &str> {
        self.program.text.trim_start_matches('\u{feff}').lines()
    }
}

impl Order {
    fn weight(self, objects: usize, bytes: usize) -> usize {
        match self {
            Order::Bytes => bytes,
            Order::Objects => objects,
        }
    }
}

impl Profile {
    pub fn is_over_budget(&self) -> bool {
        self.plan.budget.is_some_and(|budget| self.bytes > budget)
    }

    pub fn json(&self) -> Value {
        json!({
            "version": 1,
            "machine": self.machine,
            "file": self.plan.program.name,
            "arguments": self.plan.arguments,
            "gc": self.stats.spec(),
            "objects": self.objects,
            "bytes": self.bytes,
            "budget_bytes": self.plan.budget,
            "over_budget": self.is_over_budget(),
            "lines": self.lines,
        })
    }
}

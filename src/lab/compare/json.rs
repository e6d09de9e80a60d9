//! A comparison for other programs to read. `docs/commands.md` describes each field.

use serde_json::{Value, json};

use super::{Comparison, Heat, Work, frames};

impl Comparison {
    pub fn json(&self) -> Value {
        let featured = &self.heats[self.featured];
        let what_ifs = self.what_ifs.iter().map(|what_if| {
            let measurement = what_if.measurement.as_ref();
            json!({
                "side": self.sides[what_if.side].label,
                "gc": what_if.collector,
                "change": what_if.change,
                "threads": featured.threads,
                "measurement": measurement.map(|measurement| measurement.json()),
                "speedup": measurement.map(|changed| featured.measurements[what_if.side].time_against(changed)),
                "failure": what_if.failure,
            })
        });
        let heats = self.heats.iter().map(|heat| {
            let sides: Vec<_> = (0..self.sides.len()).map(|side| self.side_json(heat, side)).collect();
            json!({ "threads": heat.threads, "sides": sides, "gaps": self.gaps(heat) })
        });
        json!({
            "version": 1,
            "machine": self.machine,
            "arguments": self.plan.arguments,
            "ballast_bytes": self.plan.ballast,
            "max_heap_bytes": self.plan.max_heap,
            "runs": self.plan.runs,
            "work": self.work,
            "outputs_agree": self.disagreement.is_none(),
            "results": heats.collect::<Vec<_>>(),
            "what_ifs": what_ifs.collect::<Vec<_>>(),
            "findings": self.findings(),
            "warnings": self.warnings(),
        })
    }

    fn side_json(&self, heat: &Heat, index: usize) -> Value {
        let side = &self.sides[index];
        let scaling = self.scaling(heat, index, self.work.unwrap_or(Work::PerThread));
        json!({
            "label": side.label,
            "file": self.plan.programs[side.program].name,
            "gc": side.collector.as_ref().map(ToString::to_string),
            "like": side.collector.as_ref().map(|_| self.plan.programs[side.program].like()),
            "measurement": heat.measurements[index].json(),
            "diagnosis": heat.measurements[index].typical().stats.as_ref().map(|stats| &stats.diagnosis),
            "frames": frames::json(&heat.measurements[index]),
            "ratio": heat.ratio(index, heat.fastest()),
            "throughput": scaling.map(|scaling| scaling.ratio),
            "throughput_is_possible": scaling.map(|scaling| scaling.result().is_some()),
        })
    }
}

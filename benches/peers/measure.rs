//! Runs processes and reads their figures.

use std::io::{self, Read, Seek};
use std::process::{Child, Command, ExitStatus};
use std::time::Instant;

use crate::rows::Row;

#[derive(Clone, Copy)]
pub enum Figure {
    /// The time that the program measures around its own work, which leaves start-up out.
    Time,
    WholeProcess,
    /// Peak resident memory.
    Memory,
    Collections,
    Gen2Collections,
    WorstFrame,
}

impl Figure {
    pub fn display(self, value: f64) -> String {
        match self {
            Figure::Time | Figure::WholeProcess | Figure::WorstFrame => {
                format!("{:.1} ms", value / 1000.0)
            }
            Figure::Memory => format!("{:.0} MB", value / 1024.0),
            Figure::Collections | Figure::Gen2Collections => format!("{value:.0}"),
        }
    }
}

/// The medians of both sides, and of their ratio pair by pair.
pub struct Comparison {
    pub a: f64,
    pub b: f64,
    pub ratio: f64,
    pub least_ratio: f64,
    pub greatest_ratio: f64,
}

impl Comparison {
    pub fn run(row: &Row, [mut a, mut b]: [Command; 2], rounds: u32) -> Result<Self, String> {
        let mut pairs = Vec::new();
        for _ in 0..rounds {
            let [a, b] = [Run::of(&mut a)?, Run::of(&mut b)?];
            if row.a.work == row.b.work && a.result() != b.result() {
                return Err(format!("{}: the two sides print different results", row.title));
            }
            pairs.push((a.figure(row.figure)?, b.figure(row.figure)?));
        }
        let sorted = |pick: fn(&(f64, f64)) -> f64| {
            let mut values: Vec<f64> = pairs.iter().map(pick).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let ratios = sorted(|(a, b)| a / b);
        Ok(Comparison {
            a: median(&sorted(|pair| pair.0)),
            b: median(&sorted(|pair| pair.1)),
            ratio: median(&ratios),
            least_ratio: ratios[0],
            greatest_ratio: ratios[ratios.len() - 1],
        })
    }
}

fn median(sorted: &[f64]) -> f64 {
    f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
}

/// One finished process.
struct Run {
    status: ExitStatus,
    output: String,
    errors: String,
    microseconds: f64,
    peak_kilobytes: Option<f64>,
}

impl Run {
    fn of(command: &mut Command) -> Result<Run, String> {
        match Run::capture(command) {
            Ok(run) if run.status.success() => Ok(run),
            Ok(run) => Err(format!("{command:?} failed ({}): {}", run.status, run.errors.trim())),
            Err(error) => Err(format!("cannot run {command:?}: {error}")),
        }
    }

    /// Output goes to files, so that no reader of a pipe competes with the process for a core.
    fn capture(command: &mut Command) -> io::Result<Run> {
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdout(output.try_clone()?).stderr(errors.try_clone()?);
        let start = Instant::now();
        let (status, peak_kilobytes) = wait_with_peak(command.spawn()?)?;
        Ok(Run {
            status,
            microseconds: start.elapsed().as_secs_f64() * 1e6,
            peak_kilobytes,
            output: read_back(output)?,
            errors: read_back(errors)?,
        })
    }

    /// What must agree between two runtimes: the checksum, or else all of standard output.
    fn result(&self) -> &str {
        self.printed("check").unwrap_or(&self.output)
    }

    fn figure(&self, figure: Figure) -> Result<f64, String> {
        let name = match figure {
            Figure::WholeProcess => return Ok(self.microseconds),
            Figure::Memory => {
                return self.peak_kilobytes.ok_or("peak memory is measured only on Linux".into());
            }
            Figure::Time => "us",
            Figure::Collections => "gcs",
            Figure::Gen2Collections => "g2",
            Figure::WorstFrame => "max",
        };
        let value = self.printed(name).and_then(|text| text.parse().ok());
        value.ok_or_else(|| format!("no {name}=NUMBER in {:?} or {:?}", self.output, self.errors))
    }

    /// The value of a `name=value` word that the program printed.
    fn printed(&self, name: &str) -> Option<&str> {
        let mut words = self.output.split_whitespace().chain(self.errors.split_whitespace());
        words.find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }
}

fn read_back(mut file: impl Read + Seek) -> io::Result<String> {
    file.rewind()?;
    io::read_to_string(file)
}

/// `Child::wait` does not tell a child's peak memory.
#[cfg(target_os = "linux")]
fn wait_with_peak(child: Child) -> io::Result<(ExitStatus, Option<f64>)> {
    use std::os::unix::process::ExitStatusExt;

    let mut status = 0;
    // SAFETY: `rusage` is all integers, so zero is a valid value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals of the types that `wait4` fills.
    if unsafe { libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((ExitStatus::from_raw(status), Some(usage.ru_maxrss as f64)))
}

#[cfg(not(target_os = "linux"))]
fn wait_with_peak(mut child: Child) -> io::Result<(ExitStatus, Option<f64>)> {
    Ok((child.wait()?, None))
}

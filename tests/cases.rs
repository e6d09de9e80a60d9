//! Runs every program in the folders of `tests/cases`. To add a test, add a file.
//!
//! A case is `NAME.mini`, or a folder `NAME` of `.mini` and `.cs` files. It says itself what must happen:
//!
//! | The case has | It must |
//! |---|---|
//! | `NAME.out` beside it | print exactly that and exit with 0 |
//! | `NAME.small.out` too | print that when its argument is `small` |
//! | `// fault: TYPE` on a line | print `NAME.out`, exit with 70, and name `TYPE` and that line |
//! | `// error: TEXT` on a line | be refused, with the first error on that line and `TEXT` in its message |
//! | `// unsupported: TEXT` on a line | the same, for valid C# that Mini lacks |
//!
//! Tests are named `FOLDER::NAME::COLLECTOR::MODE`, so `cargo test --test cases -- ::clr::stress` picks some.
//! `cargo test --test cases -- --ignored races` runs each threaded stress case 100 times under each collector.
//! With `MINI_ONE_WAY` set, each case runs under just one collector and in one mode.

mod support;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use support::{finish, mini};

const COLLECTORS: &[&str] = &["boehm", "clr", "fast"];

/// Each of these switches on code that the defaults never reach. They run on `stress-core`.
const SETTINGS: &[&str] = &[
    "boehm:incremental=off",
    "boehm:slice=50us",
    "boehm:thread-local=on,markers=2",
    "clr:gen0=256K",
    "clr:background=off",
    "clr:helpers=call",
    "fast:gen0=256K,background=off,compiled-new=off",
];

/// The cases that also run at full size under each setting: those whose heap is large enough to be marked
/// in steps or in the background.
const FULL_SIZE_WITH_SETTINGS: &[&str] =
    &["hide_in_heap", "midlife_crisis", "old_to_young", "racy_publication"];

/// This case checks that the heap stays small. `clr`, like .NET, makes no allocator wait for the background marker,
/// so with so small a nursery that depends on how busy the machine is.
const LEFT_TO_THE_SCHEDULER: (&str, &str) = ("midlife_crisis", "clr:gen0=256K");

/// With a collection at every allocation, each of these would take many seconds.
const LIGHTLY_STRESSED: &[&str] = &[
    "app_allocation_workers",
    "app_bullet_pool",
    "app_mesh_cutter",
    "churn",
    "many_threads",
    "parallel_and_tasks",
    "spin_loop",
];

/// One way to run a case.
#[derive(Clone, Copy)]
struct Mode {
    name: &'static str,
    flags: &'static [&'static str],
    /// Whether to ask for the `small` size, if the case has one.
    small: bool,
}

const PLAIN: Mode = Mode { name: "plain", flags: &[], small: false };
const STRESS: Mode = Mode { name: "stress", flags: &["--gc-stress", "--gc-verify"], small: true };
const LIGHT_STRESS: Mode = Mode { flags: &["--gc-stress=31", "--gc-verify"], ..STRESS };
const UNOPTIMISED: Mode = Mode { name: "no-opt", flags: &["--no-opt"], small: true };

/// With `--widen-races`, threads yield at the instants where a race with the collector would do harm.
const RACES: [Mode; 4] = [
    Mode { name: "widened", flags: &["--widen-races", "--gc-stress=7", "--gc-verify"], small: true },
    Mode { name: "widened", flags: &["--widen-races", "--gc-stress=101", "--gc-verify"], small: true },
    Mode { name: "widened", flags: &["--widen-races", "--gc-stress=23"], small: true },
    Mode { name: "widened", flags: &["--widen-races"], small: true },
];
const RACE_RUNS: usize = 100;

#[derive(Clone)]
enum Expectation {
    Success,
    Fault { exception: String, at: MarkedLine },
    Rejection { text: String, at: MarkedLine },
}

#[derive(Clone)]
struct MarkedLine {
    file: PathBuf,
    line: usize,
}

impl MarkedLine {
    /// As Mini names the file, on any system.
    fn name(&self) -> String {
        self.file.to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

fn main() -> ExitCode {
    let mut trials_by_case = Vec::new();
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")) {
        if folder.is_dir() {
            let is_case = |path: &PathBuf| path.is_dir() || path.extension() == Some("mini".as_ref());
            let cases = entries(&folder).into_iter().filter(is_case);
            trials_by_case.extend(cases.map(|case| trials_of(&stem(&folder), case)));
        }
    }
    let trials = if env::var_os("MINI_ONE_WAY").is_some() {
        trials_by_case.into_iter().enumerate().map(take_turn).collect()
    } else {
        trials_by_case.into_iter().flatten().collect()
    };
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Picks one of a case's trials, so that neighbouring cases run in different ways.
fn take_turn((turn, mut trials): (usize, Vec<Trial>)) -> Trial {
    trials.retain(|trial| !trial.has_ignored_flag());
    trials.swap_remove(turn % trials.len())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn files_of(case: &Path) -> Vec<PathBuf> {
    if case.is_dir() {
        entries(case).iter().flat_map(|entry| files_of(entry)).collect()
    } else {
        vec![case.to_owned()]
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_str().unwrap().to_owned()
}

fn trials_of(folder: &str, case: PathBuf) -> Vec<Trial> {
    let name = format!("{folder}::{}", stem(&case));
    let expectation = expectation_of(&case);
    if let Expectation::Rejection { text, at } = expectation {
        return vec![trial(name, move || assert_rejected(&case, &text, &at))];
    }
    let run = |(collector, mode): (&'static str, Mode)| {
        let (case, expectation) = (case.clone(), expectation.clone());
        trial(format!("{name}::{collector}::{}", mode.name), move || {
            assert_runs(&case, collector, mode, &expectation)
        })
    };
    let mut trials: Vec<_> = ways_to_run(folder, &stem(&case)).into_iter().map(run).collect();
    if folder.starts_with("stress-") && starts_threads(&case) {
        for &collector in COLLECTORS {
            trials.push(run((collector, RACES[1])));
            trials.push(race(format!("races::{name}::{collector}"), case.clone(), collector));
        }
    }
    trials
}

fn starts_threads(case: &Path) -> bool {
    let source: String = files_of(case).iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    ["new Thread(", "Task.Run(", "Parallel."].iter().any(|call| source.contains(call))
}

fn race(name: String, case: PathBuf, collector: &'static str) -> Trial {
    let modes = RACES.into_iter().cycle().take(RACE_RUNS);
    let runs = move || modes.for_each(|mode| assert_runs(&case, collector, mode, &Expectation::Success));
    trial(name, runs).with_ignored_flag(true)
}

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn ways_to_run(folder: &str, case: &str) -> Vec<(&'static str, Mode)> {
    let each = |collectors: &'static [&str], mode| collectors.iter().map(move |&collector| (collector, mode));
    let mut ways: Vec<_> = each(COLLECTORS, PLAIN).collect();
    // A benchmark, or a whole game, allocates far too often to be stressed.
    if folder == "bench" || case.starts_with("tower_defence") {
        return ways;
    }
    let stress = if LIGHTLY_STRESSED.contains(&case) { LIGHT_STRESS } else { STRESS };
    ways.extend(each(COLLECTORS, stress).chain(each(COLLECTORS, UNOPTIMISED)));
    // It moves every object at every collection, so no stale reference goes unnoticed.
    ways.push(("semispace", stress));
    if folder == "stress-core" {
        ways.extend(each(SETTINGS, stress));
        if FULL_SIZE_WITH_SETTINGS.contains(&case) {
            ways.extend(each(SETTINGS, PLAIN).filter(|&(spec, _)| (case, spec) != LEFT_TO_THE_SCHEDULER));
        }
    }
    ways
}

fn expectation_of(case: &Path) -> Expectation {
    files_of(case).iter().find_map(|file| mark_in(file)).unwrap_or(Expectation::Success)
}

fn mark_in(file: &Path) -> Option<Expectation> {
    let source = fs::read_to_string(file).unwrap();
    source.lines().zip(1..).find_map(|(text, line)| {
        let (_, comment) = text.rsplit_once("// ")?;
        let (mark, text) = comment.split_once(": ").unwrap_or((comment.trim_end(), ""));
        let text = text.trim().to_owned();
        let at = MarkedLine { file: file.to_owned(), line };
        match mark {
            "fault" => Some(Expectation::Fault { exception: text, at }),
            "error" | "unsupported" => Some(Expectation::Rejection { text, at }),
            _ => None,
        }
    })
}

fn assert_rejected(case: &Path, text: &str, at: &MarkedLine) {
    assert!(!text.is_empty(), "the case must quote its message: `// error: TEXT`");
    let finished = finish(mini(["check", "--format", "json"]).arg(case));
    assert_eq!(finished.status, Some(65), "{}", finished.stderr);
    let report: serde_json::Value = serde_json::from_str(&finished.stdout).unwrap();
    let first = &report["diagnostics"][0];
    assert_eq!(first["file"], at.name(), "{first}");
    assert_eq!(first["line"], at.line, "{first}");
    assert!(first["message"].as_str().unwrap().contains(text), "no \"{text}\" in {first}");
}

fn assert_runs(case: &Path, collector: &str, mode: Mode, expectation: &Expectation) {
    let mut command = mini(["run", "--gc", collector]);
    command.args(mode.flags).arg(case);
    let mut expected_output = case.with_extension("out");
    if mode.small && case.with_extension("small.out").exists() {
        command.args(["--", "small"]);
        expected_output = case.with_extension("small.out");
    }

    let finished = finish(&mut command);
    let errors = &finished.stderr;
    if let Expectation::Fault { exception, at } = expectation {
        assert_eq!(finished.status, Some(70), "{errors}");
        assert!(errors.contains(&format!("Unhandled exception. {exception}:")), "{errors}");
        let place = format!("{}:{}", at.name(), at.line);
        let mut after_place = errors.split(&place).skip(1);
        assert!(after_place.any(|rest| !rest.starts_with(char::is_numeric)), "no {place} in {errors}");
    } else {
        assert_eq!(finished.status, Some(0), "{errors}");
    }
    assert_eq!(finished.stdout, fs::read_to_string(expected_output).unwrap());
}

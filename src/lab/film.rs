//! Films a program for `mini explain`, in a fresh process like any other experiment.

use std::fs;
use std::process::Command;
use std::time::Duration;

use super::bench::short_name;
use super::{Bench, Error};
use crate::explain::film::Film;
use crate::vm::Source;

/// How much of a failed run's message the page quotes.
const LONGEST_MESSAGE: usize = 500;

/// A program that faults or runs out of time is no error here: its film ends with a notice.
pub fn film(
    bench: &Bench,
    program: &Source,
    (collector, arguments): (&str, &[String]),
    budget: usize,
    timeout: Duration,
) -> Result<Film, Error> {
    let (source, recording) = (bench.stage(program)?, bench.folder()?.join("film"));
    fs::write(&recording, "")?;
    let mut command = Command::new(std::env::current_exe()?);
    command.current_dir(source.parent().unwrap_or(&source)).args(["explain", "--gc", collector]);
    command.arg("--film").arg(&recording).args([
        "--film-size",
        &budget.to_string(),
        "--",
        short_name(program),
    ]);
    let ending = match bench.execute(collector, command.args(arguments), timeout) {
        Ok(_) => None,
        Err(Error::TimedOut { .. }) => {
            Some(format!("The run was stopped after {timeout:?}; --timeout allows it longer."))
        }
        Err(Error::Failed { status, message, .. }) => {
            Some(format!("The run ended ({status}). {message:.LONGEST_MESSAGE$}"))
        }
        Err(error) => return Err(error),
    };
    let film = Film::read(&String::from_utf8_lossy(&fs::read(&recording)?));
    Ok(Film { notice: film.notice.or(ending), ..film })
}

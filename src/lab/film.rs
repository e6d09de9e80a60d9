//! Films a program for `mini explain`, in a fresh process like any other experiment.

use std::fs;

use super::bench::mini_on;
use super::{Bench, Error};
use crate::explain::film::Film;
use crate::vm::Source;

/// How much of a failed run's message the page quotes.
const LONGEST_MESSAGE: usize = 500;

/// A program that faults or runs out of time is no error here: its film ends with a notice.
pub fn film(
    bench: &Bench,
    program: &Source,
    collector: &str,
    arguments: &[String],
    budget: usize,
) -> Result<Film, Error> {
    let (source, recording) = (bench.stage(program)?, bench.folder()?.join("film"));
    fs::write(&recording, "")?;
    let mut command = mini_on("explain", &source);
    command.arg("--film").arg(&recording).args(["--film-size", &budget.to_string(), "--gc", collector, "--"]);
    let ending = match bench.execute(collector, command.args(arguments), bench.timeout) {
        Ok(_) => None,
        Err(Error::TimedOut { limit, .. }) => {
            Some(format!("The run was stopped after {limit:?}; --timeout allows it longer."))
        }
        Err(Error::Failed { status, message, .. }) => {
            Some(format!("The run ended ({status}). {message:.LONGEST_MESSAGE$}"))
        }
        Err(error) => return Err(error),
    };
    let film = Film::read(&String::from_utf8_lossy(&fs::read(&recording)?));
    Ok(Film { notice: film.notice.or(ending), ..film })
}

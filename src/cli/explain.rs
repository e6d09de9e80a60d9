//! `mini explain`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, ValueHint};

use super::input::{Program, ProgramFlags};
use super::reports::parse_timeout;
use super::{Failure, Outcome, output};
use crate::events::table::printable;
use crate::explain::page::{self, Side};
use crate::explain::{Selection, film};
use crate::gc::CollectorSpec;
use crate::lab::{self, Bench};

const EXAMPLES: &str = "\
Examples:
  mini explain linked_list.mini --html list.html
  mini explain game.mini --html game.html --gc clr:gen0=16K --gc semispace --method Spawn -- 100";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// The program: a file, a folder, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    #[command(flatten)]
    program: ProgramFlags,
    /// The program's arguments
    #[arg(value_name = "ARGS")]
    pub arguments: Vec<String>,

    /// Where to write the page
    #[arg(long, value_name = "FILE", required_unless_present = "film")]
    html: Option<PathBuf>,
    /// A collector to show; repeat it for each. A small program is filmed on a tiny heap
    #[arg(long, value_name = "NAME[:KEY=VALUE,...]", default_values = ["boehm", "clr"])]
    gc: Vec<CollectorSpec>,
    /// Show only this method's code
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// Show the code with Mini's own optimisation passes off
    #[arg(long)]
    no_opt: bool,
    /// Stop each run after this long, and show what it did until then
    #[arg(long, value_name = "TIME", default_value = "20s", value_parser = parse_timeout)]
    timeout: Duration,

    /// How this command asks a process of its own to run the program, and film its heap
    #[arg(long, hide = true)]
    film: Option<PathBuf>,
    #[arg(long, hide = true, default_value_t = 0)]
    film_size: usize,
    #[arg(long, hide = true, default_value = "[]", value_parser = parse_shots)]
    shots: Shots,
}

#[derive(Clone)]
struct Shots(Vec<film::Shot>);

fn parse_shots(json: &str) -> serde_json::Result<Shots> {
    serde_json::from_str(json).map(Shots)
}

impl Explain {
    pub fn execute(self) -> Outcome {
        if let Some(film) = &self.film {
            return self.record(film);
        }
        let Program { source, paths } = self.program.read(&self.file)?;
        let [html] = output::destinations([&self.html], &paths)?;
        let selection = Selection { method: self.method.clone(), library: false };
        let bench = Bench::new(self.timeout)?;
        let mut sides = Vec::new();
        for given in &self.gc {
            let code = page::Code::of(&source, given, &selection, !self.no_opt, self.gc.len())?;
            let budget = page::FILM_BYTES / self.gc.len();
            let film = lab::film(&bench, &source, given, &self.arguments, budget)?;
            for notice in &film.notices {
                output::tell(&format!("note: {given}: {}\n", printable(notice)));
            }
            sides.push(Side { label: given.to_string(), code, film });
        }
        html.map_or(Ok(()), |html| html.write(&page::render(&source, &sides)))?;
        Ok(ExitCode::SUCCESS)
    }

    fn record(&self, path: &Path) -> Outcome {
        let unwritable = |error| Failure::Unwritable { name: path.display().to_string(), error };
        let film = (File::options().append(true).open(path).map_err(unwritable)?, self.film_size);
        let status = film::record(
            self.program.read(&self.file)?.source,
            self.gc[0].clone(),
            self.arguments.clone(),
            self.shots.0.clone(),
            film,
        )?;
        Ok(ExitCode::from(status as u8))
    }
}

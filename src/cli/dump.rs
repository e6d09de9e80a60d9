//! `mini dump`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};

use super::input::ProgramFlags;
use super::{Outcome, output};
use crate::explain::Selection;
use crate::explain::dump::{Pass, Request, Stage, dump};
use crate::gc::CollectorSpec;

const EXAMPLES: &str = "\
Examples:
  mini dump ast game.mini --method Update
  mini dump asm game.mini --gc boehm --method Enemy.Spawn
  mini dump ir game.mini --no-opt --method List.Add
  mini dump ir game.mini --after inline";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Dump {
    #[arg(value_enum)]
    stage: Stage,
    /// The program: a file, a folder, or - for standard input
    #[arg(value_hint = ValueHint::AnyPath)]
    file: PathBuf,
    #[command(flatten)]
    program: ProgramFlags,

    /// The collector to compile for. It changes ir and the stages after it
    #[arg(long, value_name = "NAME[:KEY=VALUE,...]", default_value = "clr")]
    gc: CollectorSpec,
    /// Show only this method, the program's or the library's; if it is always inlined, show its callers
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// Show the library too
    #[arg(long)]
    library: bool,
    /// Turn Mini's own optimisation passes off
    #[arg(long)]
    no_opt: bool,
    /// For ir: show it as it is after this pass has first run
    #[arg(long, value_name = "PASS", value_parser = pass_parser())]
    after: Option<Pass>,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    let named = |name: String| Pass::all().into_iter().find(|pass| pass.name() == name);
    let names = PossibleValuesParser::new(Pass::all().into_iter().map(Pass::name));
    names.map(move |name| named(name).expect("clap accepts only these names"))
}

impl Dump {
    pub fn execute(self) -> Outcome {
        let selection = Selection { method: self.method, library: self.library };
        let request = Request {
            stage: self.stage,
            collector: self.gc,
            selection,
            optimize: !self.no_opt,
            after: self.after,
        };
        output::print_styled(&dump(self.program.read(&self.file)?.source, &request)?)?;
        Ok(ExitCode::SUCCESS)
    }
}

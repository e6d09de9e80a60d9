//! `mini dump`: one stage of the compiler, as text for people to read.

mod code;
mod declarations;
mod layout;
mod outline;
mod syntax;
mod tokens;
mod typed;

use super::listing::{Form, Prepared};
use super::{Error, Selection};
use crate::gc::CollectorSpec;
pub use crate::ir::passes::Pass;
use crate::syntax::{Diagnostic, Origin, SourceFile, Sources};
use crate::vm::{self, Source};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Stage {
    /// The words and signs of each line
    Tokens,
    /// The syntax tree
    Ast,
    /// The typed tree: names resolved, conversions written out
    Types,
    /// Each heap type's size, field offsets and references
    Layout,
    /// Mini's intermediate representation, after its passes
    Ir,
    /// What Mini hands to Cranelift
    Clif,
    /// The machine code
    Asm,
    /// Where each call's frame holds references
    Stackmaps,
}

pub struct Request {
    pub stage: Stage,
    pub collector: CollectorSpec,
    pub selection: Selection,
    pub optimize: bool,
    /// For the stage `ir`: shows it after this pass instead of after the last.
    pub after: Option<Pass>,
}

/// The text has ANSI styles. A stage needs only those before it, so `ast` works despite a type error.
pub fn dump(source: Source, request: &Request) -> Result<String, Error> {
    let selection = &request.selection;
    if request.after.is_some() && request.stage != Stage::Ir {
        return Err(Error::Usage("only the stage `ir` has passes, so this one takes no --after".into()));
    }
    match request.stage {
        Stage::Tokens | Stage::Layout if selection.method.is_some() => {
            Err(Error::Usage("this stage is not divided into methods, so it takes no --method".into()))
        }
        Stage::Tokens => Ok(vm::with_sources(source, |sources| tokens::dump(files(sources, selection)))?),
        Stage::Ast => vm::with_sources(source, |sources| declarations::dump(sources, selection))?,
        Stage::Types => vm::with_sources(source, |sources| typed::dump(sources, selection))?,
        Stage::Layout => Ok(layout::dump(&vm::lower(source)?, selection.library)),
        Stage::Ir => code::listings(source, request, Form::Ir),
        Stage::Clif => code::listings(source, request, Form::Clif),
        Stage::Asm => code::listings(source, request, Form::Assembly),
        Stage::Stackmaps => code::stack_maps(source, request),
    }
}

/// A stage of the front end fails with the program's errors, or else with the request's.
type FrontEndDump = Result<Result<String, Error>, Vec<Diagnostic>>;

fn files<'a>(sources: &'a Sources, selection: &Selection) -> impl Iterator<Item = &'a SourceFile> {
    sources.files().iter().filter(|file| selection.library || file.origin() == Origin::User)
}

impl Request {
    fn prepare(&self, source: Source) -> Result<Prepared, vm::Error> {
        Prepared::after(self.after, source, &self.collector, self.optimize)
    }
}

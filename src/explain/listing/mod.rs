//! A method's IR, CLIF or assembly as rows, grouped into runs that share a source line and a purpose.

mod assembly;
mod ir;
mod labels;
mod names;

use std::sync::Arc;

use rustc_hash::FxHashSet;

pub use labels::{Label, STACK_MAP, traits};

use self::names::Names;
use super::selection::Candidate;
use super::{Error, Selection, as_in_source};
use crate::code::SourcePosition;
use crate::gc::{CollectorSpec, FastPaths};
use crate::ir::passes::{self, Pass, PassOptions};
use crate::ir::{Callee, Function, FunctionId, Program, SourceMethod};
use crate::jit::{self, Job, Purpose, Site, Subject};
use crate::runtime::{self, Runtime};
use crate::vm::{self, Source};

/// The card barrier has the heap's size in it. Fixing that makes a listing the same on every machine.
const MAX_HEAP: usize = 8 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Ir,
    Clif,
    Assembly,
}

pub struct Listing {
    pub method: String,
    pub runs: Vec<Run>,
}

/// Neighbouring rows with one origin and one purpose.
pub struct Run {
    /// `None` for code that no line asked for, such as a prologue.
    pub line: Option<Line>,
    pub label: Option<Label>,
    pub rows: Vec<Row>,
}

impl Run {
    /// Its line, unless that is in the library.
    pub fn own_line(&self) -> Option<&Line> {
        self.line.as_ref().filter(|line| !line.is_library)
    }

    pub fn inlined(&self) -> Option<&str> {
        self.line.as_ref()?.inlined.as_deref()
    }
}

/// A line of the program's own if the code has one, so inlined library code counts as its caller's.
#[derive(Clone, PartialEq, Eq)]
pub struct Line {
    pub file: Arc<str>,
    pub number: u32,
    pub is_library: bool,
    /// The method that the code was written in, if it was inlined.
    pub inlined: Option<Arc<str>>,
}

#[derive(Default)]
pub struct Row {
    pub text: String,
    /// Whether this is the name of a block, and not an instruction.
    pub is_header: bool,
    pub note: Option<String>,
    /// For a call under a collector that uses stack maps: each live reference, and where it is.
    pub stack_map: Option<Vec<String>>,
}

#[derive(Clone, Copy)]
pub struct Chosen {
    id: FunctionId,
    /// It is the library's, and is listed only for the program's code that has been inlined into it.
    hides_library: bool,
}

/// A program, taken through the passes for one collector.
pub struct Prepared {
    pub program: Program,
    pub fast_paths: FastPaths,
    /// Whether it has been through every pass, so that its safe points and barriers are settled.
    is_finished: bool,
}

impl Prepared {
    pub fn new(source: Source, collector: &CollectorSpec, optimize: bool) -> Result<Prepared, vm::Error> {
        Prepared::after(None, source, collector, optimize)
    }

    /// With a pass, the program is left as it was after that one, and can be listed only as IR.
    pub fn after(
        pass: Option<Pass>,
        source: Source,
        collector: &CollectorSpec,
        optimize: bool,
    ) -> Result<Prepared, vm::Error> {
        let mut program = vm::lower(source)?;
        let options =
            runtime::Options { max_heap: Some(MAX_HEAP), ..runtime::Options::new(collector.clone()) };
        let fast_paths = Runtime::new(options)?.fast_paths();
        let options = PassOptions { verify: true, ..jit::pass_options(fast_paths, optimize) };
        match pass {
            Some(pass) => passes::show_after(pass, &mut program, options),
            None => passes::prepare(&mut program, options),
        }
        // This copy of the program is only ever listed, so it can do without the names that .NET would print.
        program.types.values_mut().for_each(|it| it.name = as_in_source(&it.name));
        program.type_sets.values_mut().for_each(|it| it.name = as_in_source(&it.name));
        let is_finished = pass.is_none() || pass == Pass::all().pop();
        Ok(Prepared { program, fast_paths, is_finished })
    }

    /// The chosen functions that are compiled: the program's own first, in source order. One that has been
    /// inlined wherever it is called is not compiled by itself, and its callers stand for it.
    pub fn choose(&self, selection: &Selection) -> Result<Vec<Chosen>, Error> {
        let functions = &self.program.functions;
        let mut compiled = passes::reachable(&self.program);
        compiled.sort_by_cached_key(|&id| {
            let source = &functions[id].source;
            (source.is_library, (!source.is_library).then_some(&source.file), first_line(&functions[id]), id)
        });
        let is_compiled: FxHashSet<_> = compiled.iter().copied().collect();
        let mut candidates = Vec::new();
        for id in compiled {
            let inlined = functions[id].inlined.values().map(|call| call.callee);
            for named in [id].into_iter().chain(inlined.filter(|callee| !is_compiled.contains(callee))) {
                let SourceMethod { ref name, is_library, .. } = functions[named].source;
                let item = Chosen { id, hides_library: !is_library && functions[id].source.is_library };
                candidates.push(Candidate { item, name: name.clone(), is_library });
            }
        }
        let mut chosen = selection.choose(candidates)?;
        chosen.dedup_by_key(|it| it.id);
        Ok(chosen)
    }

    pub fn lister(&self) -> Result<Lister<'_>, vm::Error> {
        let job = Job::new(&self.program, self.fast_paths, false)?.naming_roots(true);
        Ok(Lister { names: Names::new(job.address_names()), job, prepared: self })
    }
}

fn first_line(function: &Function) -> Option<u32> {
    let origins = function.instructions().map(|instruction| instruction.origin);
    origins.filter(|origin| origin.inlined.is_none() && origin.line > 0).map(|origin| origin.line).min()
}

pub struct Lister<'a> {
    prepared: &'a Prepared,
    job: Job<'a>,
    names: Names,
}

/// A row, and its site unless it is a header.
type SitedRow = (Row, Option<Site>);

impl Lister<'_> {
    pub fn list(&self, Chosen { id, hides_library }: Chosen, form: Form) -> Result<Listing, vm::Error> {
        let function = &self.prepared.program.functions[id];
        let rows = match form {
            Form::Ir => self.ir_rows(function),
            Form::Clif => self.clif_rows(id),
            Form::Assembly => self.assembly_rows(&self.job.machine_code(id)?),
        };
        let mut method = function.source.name.clone();
        let mut runs = self.group(function, rows);
        if hides_library {
            method = format!("The program's code inlined in {method}");
            runs.retain(|run| run.own_line().is_some());
        }
        Ok(Listing { method, runs })
    }

    fn clif_rows(&self, id: FunctionId) -> Vec<SitedRow> {
        let mut contexts = FxHashSet::default();
        let row = |line: jit::ClifLine| {
            if line.text.contains("get_pinned_reg") {
                contexts.extend(line.text.split(' ').next().map(String::from));
            }
            let is_access = line.text.contains("load") || line.text.contains("store");
            let address = line.text.rsplit(' ').next().filter(|_| is_access);
            let note = address.and_then(|address| {
                let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
                let in_context = offset.parse().ok().filter(|_| contexts.contains(base));
                in_context.and_then(names::context_field).or_else(|| self.field_of(line.site?))
            });
            let call = line.site.filter(|_| line.is_call);
            let row = Row {
                text: self.names.substitute(line.text.trim_end()),
                is_header: line.site.is_none(),
                note: note.or_else(|| self.callee_of(call?)),
                stack_map: call.is_some_and(|call| self.has_stack_map(call)).then_some(line.stack_map),
            };
            (row, line.site)
        };
        self.job.clif_listing(id).into_iter().map(row).collect()
    }

    /// The field that a load or store with this site is for.
    fn field_of(&self, site: Site) -> Option<String> {
        match (site.purpose, site.subject?) {
            (Purpose::Program, Subject::Field(field)) => Some(self.prepared.program.labels[field].clone()),
            _ => None,
        }
    }

    /// What a call with this site goes to, if the call does not name it.
    fn callee_of(&self, site: Site) -> Option<String> {
        let program = &self.prepared.program;
        match site.subject? {
            Subject::Call(Callee::Virtual(id)) => Some(format!("virtual {}", program.selectors[id].name)),
            Subject::Call(Callee::Native(id)) if !self.job.may_collect(site) => {
                Some(format!("runtime.{}, which never collects", program.natives[id].name))
            }
            _ => None,
        }
    }

    fn has_stack_map(&self, call: Site) -> bool {
        self.prepared.fast_paths.has_safe_points() && self.job.may_collect(call)
    }

    fn group(&self, function: &Function, rows: Vec<SitedRow>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        let mut headers = Vec::new();
        for (row, site) in rows {
            // A header goes with the instruction after it.
            let Some(site) = site else {
                headers.push(row);
                continue;
            };
            let line = line_of(&jit::inline_chain(&self.prepared.program, function, site.origin));
            let label = Label::of(site.purpose, self.prepared.fast_paths);
            let rows = headers.drain(..).chain([row]);
            match runs.last_mut() {
                Some(run) if run.line == line && run.label == label => run.rows.extend(rows),
                _ => runs.push(Run { line, label, rows: rows.collect() }),
            }
        }
        runs
    }
}

fn line_of(chain: &[SourcePosition]) -> Option<Line> {
    let written = || chain.iter().filter(|position| position.line > 0);
    let shown = written().find(|position| !position.is_library).or(written().next_back())?;
    let inlined = (chain.len() > 1).then(|| chain[0].method.clone());
    Some(Line { file: shown.file.clone(), number: shown.line, is_library: shown.is_library, inlined })
}

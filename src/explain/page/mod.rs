//! The explorer: one offline page with each collector's code and heap side by side.
//!
//! The code is written out as HTML, which askama escapes. The films go in as JSON, for the scripts to
//! draw. [`whole_run`] sums up a run that was not filmed. Each part has a share of the page's size, and says so if
//! it has been cut.

mod whole_run;

use askama::Template;

use self::whole_run::WholeRun;
use super::film::Film;
use super::listing::{self, Chosen, Form, Label, Lister, Listing, Prepared, Run, STACK_MAP};
use super::{Error, Selection};
use crate::code::LineNumbers;
use crate::gc::CollectorSpec;
use crate::vm::Source;

// Together, under 10 MB.
const SOURCE_BYTES: usize = 1_000_000;
const CODE_BYTES: usize = 4_000_000;
pub const FILM_BYTES: usize = 4_500_000;

// The most markup that the template puts around a row or a note, and around anything else.
const ROW_MARKUP: usize = "<p></p>".len();
const ELEMENT_MARKUP: usize = 110;

/// Each imports only from those before it.
const SCRIPTS: [&str; 7] = [
    include_str!("dom.js"),
    include_str!("address.js"),
    include_str!("code.js"),
    include_str!("frames.js"),
    include_str!("drawing.js"),
    include_str!("answer.js"),
    include_str!("heap.js"),
];

const FORMS: [(Form, &str); 3] = [(Form::Ir, "IR"), (Form::Clif, "CLIF"), (Form::Assembly, "Assembly")];

/// All that the page shows of one collector.
pub struct Side {
    /// The collector as the user spelt it.
    pub label: String,
    pub code: Code,
    pub film: Film,
}

pub struct Code {
    traits: [(&'static str, &'static str); 4],
    panes: Vec<Pane>,
}

/// The program in one form.
struct Pane {
    form: &'static str,
    listings: Vec<Listing>,
    is_cut: bool,
}

impl Code {
    /// `sides` is how many collectors share the page.
    pub fn of(
        source: &Source,
        collector: &CollectorSpec,
        selection: &Selection,
        optimize: bool,
        sides: usize,
    ) -> Result<Code, Error> {
        let prepared = Prepared::new(source.clone(), collector, optimize)?;
        let (lister, chosen) = (prepared.lister()?, prepared.choose(selection)?);
        let pane = |&form| Pane::of(&lister, &chosen, form, Budget(CODE_BYTES / sides / FORMS.len()));
        let panes = FORMS.iter().map(pane).collect::<Result<_, _>>()?;
        Ok(Code { traits: listing::traits(prepared.fast_paths), panes })
    }

    /// Each label that the code has, once.
    fn labels(&self) -> Vec<Label> {
        let runs = self.panes.iter().flat_map(|pane| &pane.listings).flat_map(|listing| &listing.runs);
        let mut labels: Vec<_> = runs.filter_map(|run| run.label).chain([STACK_MAP]).collect();
        labels.sort_by_key(|label| label.title);
        labels.dedup();
        labels
    }
}

impl Pane {
    fn of(
        lister: &Lister,
        chosen: &[Chosen],
        form: (Form, &'static str),
        mut budget: Budget,
    ) -> Result<Pane, Error> {
        let mut pane = Pane { form: form.1, listings: Vec::new(), is_cut: false };
        for &function in chosen {
            let mut listing = lister.list(function, form.0)?;
            let has_room = budget.admits(&listing.method, ELEMENT_MARKUP);
            let fitting = listing.runs.iter().take_while(|run| has_room && budget.admits_run(run)).count();
            pane.is_cut = fitting < listing.runs.len();
            listing.runs.truncate(fitting);
            pane.listings.extend((fitting > 0).then_some(listing));
            if pane.is_cut {
                break;
            }
        }
        Ok(pane)
    }
}

/// How many more bytes a part of the page may take.
struct Budget(usize);

impl Budget {
    fn admits(&mut self, text: &str, markup: usize) -> bool {
        let escapes = text.matches(['<', '>', '&', '"', '\'']).count() * "&#60;".len();
        self.0 = self.0.saturating_sub(markup + text.len() + escapes);
        self.0 > 0
    }

    fn admits_run(&mut self, run: &Run) -> bool {
        self.admits(run.inlined().unwrap_or_default(), ELEMENT_MARKUP)
            && run.rows.iter().all(|row| {
                self.admits(&row.text, ROW_MARKUP)
                    && row.note.iter().all(|note| self.admits(note, ROW_MARKUP))
                    && row.stack_map.iter().all(|slots| self.admits(&slots.join(", "), ELEMENT_MARKUP))
            })
    }
}

#[derive(Template)]
#[template(path = "explain/page/page.html")]
struct Page<'a> {
    name: &'a str,
    like: &'a str,
    files: Vec<ShownFile<'a>>,
    /// The page's script knows a line by this number.
    numbers: LineNumbers,
    is_source_cut: bool,
    sides: &'a [Side],
}

struct ShownFile<'a> {
    name: &'a str,
    lines: Vec<&'a str>,
}

impl Page<'_> {
    /// It is 0 for code that comes from no line of the program.
    fn number_of_run(&self, run: &Run) -> u32 {
        run.own_line().map_or(0, |line| self.number_of(&line.file, line.number as usize))
    }

    fn whole_run(&self, side: &Side) -> Option<WholeRun> {
        let all = Vec::from_iter(self.sides.iter().filter_map(|side| side.film.whole_run.as_ref()));
        side.film.whole_run.as_ref().map(|run| WholeRun::of(run, &all))
    }

    fn number_of(&self, file: &str, line: usize) -> u32 {
        self.numbers.number_of(file, line as u32).unwrap_or(0)
    }
}

/// A script within a page cannot import another, so they are joined into one. Each import is one line.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|script| script.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}

pub fn render(source: &Source, sides: &[Side]) -> String {
    let mut budget = Budget(SOURCE_BYTES);
    let mut files = Vec::new();
    for file in &source.files {
        // The name is written twice: for the eye, and for a screen reader.
        if budget.admits(&file.name.repeat(2), ELEMENT_MARKUP) {
            let lines = file.lines().take_while(|line| budget.admits(line, ELEMENT_MARKUP)).collect();
            files.push(ShownFile { name: &file.name, lines });
        }
    }
    let is_source_cut = budget.0 == 0;
    let like = source.like().description();
    Page { name: &source.name, like, files, numbers: source.line_numbers(), is_source_cut, sides }.to_string()
}

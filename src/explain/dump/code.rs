//! The `ir`, `clif`, `asm` and `stackmaps` stages.

use rustc_hash::FxHashMap;

use super::Request;
use super::outline::{LABEL, Outline, place};
use crate::events::table::printable;
use crate::explain::Error;
use crate::explain::listing::{Form, Line, Listing, Run, STACK_MAP};
use crate::library;
use crate::vm::Source;

const NOTE_COLUMN: usize = 52;

pub fn listings(source: Source, request: &Request, form: Form) -> Result<String, Error> {
    write_each(source, request, form, |writer, run| {
        writer.quote(run);
        writer.run(run);
    })
}

pub fn stack_maps(source: Source, request: &Request) -> Result<String, Error> {
    if !request.prepare(source.clone())?.fast_paths.has_safe_points() {
        return Ok(format!(
            "`{}` has no stack maps. It takes any word on a stack that looks like a reference for one.\n",
            request.collector
        ));
    }
    write_each(source, request, Form::Assembly, |writer, run| {
        for row in &run.rows {
            let Some(slots) = &row.stack_map else { continue };
            writer.quote(run);
            let call = format!("        {}", printable(&row.text));
            writer.outline.noted(
                &call,
                NOTE_COLUMN,
                row.note.as_deref().or(run.label.map(|label| label.title)),
            );
            writer.stack_map("      ", slots);
        }
    })
}

fn write_each(
    source: Source,
    request: &Request,
    form: Form,
    write: impl Fn(&mut Writer, &Run),
) -> Result<String, Error> {
    let prepared = request.prepare(source.clone())?;
    let lister = prepared.lister()?;
    let library = library::FILES.iter().map(|&(name, text)| ((name, true), text.lines().collect()));
    let own = source.files.iter().map(|file| ((&*file.name, false), file.lines().collect()));
    let mut writer = Writer {
        outline: Outline::default(),
        files: library.chain(own).collect(),
        has_several_files: source.files.len() > 1,
        quoted: None,
    };
    for function in prepared.choose(&request.selection)? {
        let Listing { method, runs } = lister.list(function, form)?;
        writer.outline.heading(&format!("{method}, under {}", request.collector));
        writer.quoted = None;
        runs.iter().for_each(|run| write(&mut writer, run));
    }
    Ok(writer.outline.finish())
}

struct Writer<'a> {
    outline: Outline,
    /// The lines of each file, by its name and whether it is the library's.
    files: FxHashMap<(&'a str, bool), Vec<&'a str>>,
    has_several_files: bool,
    quoted: Option<Line>,
}

impl Writer<'_> {
    fn quote(&mut self, run: &Run) {
        if run.line == self.quoted {
            return;
        }
        self.quoted.clone_from(&run.line);
        let Some(Line { file, number, is_library, inlined }) = &run.line else {
            return self.outline.line("   -");
        };
        let text = self.files.get(&(&**file, *is_library)).and_then(|lines| lines.get(*number as usize - 1));
        let remark = inlined.as_ref().map(|method| format!("(inlined {method})"));
        self.outline.quote(
            place(file, *number, self.has_several_files),
            text.unwrap_or(&""),
            &remark.unwrap_or_default(),
        );
    }

    /// A labelled run has a bar down its side.
    fn run(&mut self, run: &Run) {
        let margin = run.label.map_or("      ".into(), |label| {
            self.outline.line(format_args!("    {LABEL}┌ {}{LABEL:#}", label.title));
            format!("    {LABEL}│{LABEL:#} ")
        });
        for row in &run.rows {
            let indent = if row.is_header { "" } else { "  " };
            let text = format!("{margin}{indent}{}", printable(&row.text));
            self.outline.noted(&text, NOTE_COLUMN, row.note.as_deref());
            if let Some(slots) = &row.stack_map {
                self.stack_map(&margin, slots);
            }
        }
    }

    fn stack_map(&mut self, margin: &str, slots: &[String]) {
        let slots = if slots.is_empty() { "no references".to_owned() } else { slots.join(", ") };
        self.outline.line(format_args!("{margin}    {LABEL}└ {}: {slots}{LABEL:#}", STACK_MAP.title));
    }
}

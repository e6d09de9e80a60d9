//! A program without a `Main` starts in the engine's player loop, which first calls each of its methods that is
//! marked `[RuntimeInitializeOnLoadMethod]`.

use super::annotations::{self, Annotation};
use super::draft::{Draft, Writer};
use super::library;
use crate::check::build;
use crate::check::declare::Declarations;
use crate::check::model::{Catch, KnownType, MethodId, MethodRef, Statement, StatementKind, Type};
use crate::syntax::Diagnostic;

/// The values of `RuntimeInitializeLoadType`, in the order in which Unity calls their methods.
const LOAD_ORDER: [i128; 5] = [4, 2, 3, 1, 0];

/// Where a program without a `Main` starts, if it is one for the engine.
pub fn entry(program: &mut Declarations) -> Option<MethodId> {
    if initializers(program).is_empty() {
        let script = *library::descendants(&program.symbols, library::MONO_BEHAVIOUR).first()?;
        report_empty_scene(program, script);
    }
    Some(program.library_method(library::PLAYER_LOOP, "Run").id)
}

fn report_empty_scene(program: &mut Declarations, script: Type) {
    // A syntax error may have cost the program its method.
    if program.may_have_lost_members() {
        return;
    }
    let class = &program.symbols[program.symbols.definition_of(script).expect("a class is declared")];
    let message = "nothing puts this script in the scene: there is no `[RuntimeInitializeOnLoadMethod]`";
    let hint = format!(
        "add `[RuntimeInitializeOnLoadMethod] static void Boot() => new GameObject().AddComponent<{}>();`",
        class.name
    );
    program.diagnostics.push(Diagnostic::error(class.span, message).with_hint(hint));
}

/// In source order.
fn initializers<'a>(program: &Declarations<'a>) -> Vec<(MethodId, Annotation<'a>)> {
    let symbols = &program.symbols;
    let mut found = Vec::new();
    for (id, definition) in symbols.definitions.iter().filter(|(_, it)| !it.is_library) {
        let mut marked = annotations::on_members(program, id, "RuntimeInitializeOnLoadMethod");
        let methods = definition.methods.iter();
        found.extend(methods.filter_map(|&method| Some((method, marked.remove(&symbols[method].span)?))));
    }
    found.sort_by_key(|&(method, _)| symbols[method].span);
    found
}

/// Writes `PlayerLoop.Load`, if the program starts there.
pub fn write(writer: &mut Writer) {
    let symbols = writer.symbols();
    if !writer.program.entry.is_some_and(|entry| symbols[symbols[entry].owner].is_library) {
        return;
    }
    let load = writer.program.library_method(library::PLAYER_LOOP, "Load").id;
    let mut draft = Draft::new(writer.symbols(), load);
    let load_type = writer.program.library_type(library::LOAD_TYPE);
    let mut calls = Vec::new();
    for (id, annotation) in initializers(writer.program) {
        check_shape(writer.program, id);
        let stage = writer.number_in(&annotation, load_type);
        let turn = LOAD_ORDER.iter().take_while(|&&earlier| earlier != stage).count();
        let method = MethodRef::new(id, writer.symbols().own_type(writer.symbols()[id].owner));
        let call = writer.call(None, method, Vec::new(), draft.span).into_statement();
        calls.push((turn, logging_escapes(writer, &mut draft, call)));
    }
    calls.sort_by_key(|&(turn, _)| turn);
    writer.finish(draft, calls.into_iter().map(|(_, call)| call).collect());
}

/// `try { call } catch (Exception exception) { Escapes.Log(exception); }`
fn logging_escapes(writer: &mut Writer, draft: &mut Draft, call: Statement) -> Statement {
    let ty = writer.program.known_type(KnownType::Exception).expect("the library has it");
    let caught = draft.temporary(ty);
    let exception = caught.as_local().expect("a temporary is a local");
    let log = writer.call_library((library::ESCAPES, "Log"), &[], vec![caught], draft.span);
    let catches = vec![Catch { ty, exception, filter: None, body: log.into_statement() }];
    build::statement(StatementKind::Try { body: Box::new(call), catches }, draft.span)
}

fn check_shape(program: &mut Declarations, id: MethodId) {
    let method = &program.symbols[id];
    let is_generic =
        !method.type_parameters.is_empty() || !program.symbols[method.owner].type_parameters.is_empty();
    if !method.is_static || !method.parameters.is_empty() || is_generic {
        let message = "the engine cannot call this `[RuntimeInitializeOnLoadMethod]`";
        let hint = "it must be static and have no parameters, and neither it nor its class may be generic";
        program.diagnostics.push(Diagnostic::error(method.span, message).with_hint(hint));
    }
}

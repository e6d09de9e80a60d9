//! Lets the engine call a script's methods by their names, private and inherited ones too, and read the
//! attributes on its class.

use super::annotations;
use super::draft::{Draft, Writer};
use super::library;
use crate::check::build;
use crate::check::model::{
    BinaryOperator, Constant, Conversion, Expression, KnownType, MethodKind, MethodRef, Mode, Statement,
    StatementKind, Symbols, Type,
};
use crate::syntax::{Diagnostic, tree};

/// For each of these, the engine's class has a `Receive..` method.
const EVENTS: [&str; 5] = ["Awake", "OnEnable", "OnApplicationQuit", "OnDisable", "OnDestroy"];
/// For each of these, it has a `Has..` too.
const PHASES: [&str; 4] = ["Start", "FixedUpdate", "Update", "LateUpdate"];

pub fn write(writer: &mut Writer, class: Type) {
    write_requirements(writer, class);
    let scripts = [library::MONO_BEHAVIOUR, library::SCRIPTABLE_OBJECT];
    if !scripts.into_iter().any(|script| library::is_a(writer.symbols(), class, script)) {
        return;
    }
    write_execution_order(writer, class);
    let plain = methods(writer.symbols(), class, 0);
    for name in EVENTS.into_iter().chain(PHASES) {
        if let Some(method) = plain.iter().find(|method| *writer.symbols()[method.id].name == *name) {
            write_receiver(writer, class, name, method);
        }
    }
    write_switchboard(writer, class, "CallByName", &plain);
    write_switchboard(writer, class, "CallWithArgument", &methods(writer.symbols(), class, 1));
}

/// The instance methods that the program gives a class and that have this many parameters, the most derived first.
fn methods(symbols: &Symbols, class: Type, parameters: usize) -> Vec<MethodRef> {
    let mut found = Vec::new();
    for owner in symbols.ancestry(class) {
        let Some(definition) = symbols.definition_of(owner).filter(|&id| !symbols[id].is_library) else {
            break;
        };
        let callable = symbols[definition].methods.iter().filter(|&&id| {
            let method = &symbols[id];
            method.kind == MethodKind::Ordinary
                && !method.is_static
                && !method.is_abstract
                && method.type_parameters.is_empty()
                && method.parameters.len() == parameters
                && method.parameters.iter().all(|parameter| parameter.mode == Mode::Value)
                // One that implements an interface explicitly has no name of its own.
                && symbols.methods_named(definition, &method.name).any(|named| named == id)
        });
        found.extend(callable.map(|&id| MethodRef::new(id, owner)));
    }
    found
}

fn write_receiver(writer: &mut Writer, class: Type, name: &str, method: &MethodRef) {
    let draft = writer.overriding(class, &format!("Receive{name}"));
    let code = forward(writer, &draft, method, Vec::new());
    writer.finish(draft, code);
    if PHASES.contains(&name) {
        let draft = writer.overriding(class, &format!("Has{name}"));
        let code = vec![build::returning(build::boolean(true, draft.span))];
        writer.finish(draft, code);
    }
}

/// Calls the script's method. Where the engine takes a result, it gets a coroutine or else null.
fn forward(writer: &Writer, draft: &Draft, method: &MethodRef, arguments: Vec<Expression>) -> Vec<Statement> {
    let symbols = writer.symbols();
    let call = writer.call(Some(draft.this()), method.clone(), arguments, draft.span);
    let enumerator = symbols.known_type(KnownType::UntypedEnumerator).map(|id| symbols.own_type(id));
    if draft.result() == Type::VOID {
        vec![call.into_statement()]
    } else if enumerator.is_some_and(|enumerator| symbols.is_subtype(call.ty, enumerator)) {
        vec![build::returning(call.converted(Conversion::Up, draft.result()))]
    } else {
        vec![call.into_statement(), build::returning(build::zero(symbols, draft.result(), draft.span))]
    }
}

/// `if (name == "Hit" && argument is int damage) return Hit(damage);` for each method, and then what the engine's
/// own class does.
fn write_switchboard(writer: &mut Writer, class: Type, slot: &str, methods: &[MethodRef]) {
    let draft = writer.overriding(class, slot);
    let span = draft.span;
    let mut code = Vec::new();
    for method in methods {
        let symbols = writer.symbols();
        let name = build::constant(Constant::text(&symbols[method.id].name), Type::STRING, span);
        let mut condition = build::binary(BinaryOperator::Equal, draft.parameter(0), name, span);
        let mut arguments = Vec::new();
        if let Some(&ty) = symbols.parameter_types(method).first() {
            let argument = draft.parameter(1);
            condition =
                build::both(condition, argument.clone().type_test(symbols.without_nullable(ty), None));
            arguments.push(argument.converted(Conversion::Down, ty));
        }
        let then = Box::new(build::group(forward(writer, &draft, method, arguments), span));
        code.push(build::statement(StatementKind::If { condition, then, otherwise: None }, span));
    }
    let inherited = writer.program.library_method(library::OBJECT, slot);
    let arguments =
        (0..writer.symbols()[inherited.id].parameters.len()).map(|it| draft.parameter(it)).collect();
    code.push(build::returning(writer.call(Some(draft.this()), inherited, arguments, span)));
    writer.finish(draft, code);
}

/// The attributes of this name on a class and on its bases, the nearest first.
fn inherited<'a>(writer: &Writer<'_, 'a>, class: Type, name: &str) -> Vec<annotations::Annotation<'a>> {
    let symbols = writer.symbols();
    let definitions = symbols.ancestry(class).filter_map(|ty| symbols.definition_of(ty));
    definitions.flat_map(|id| annotations::on_type(writer.program, id, name)).collect()
}

fn write_execution_order(writer: &mut Writer, class: Type) {
    let Some(annotation) = inherited(writer, class, "DefaultExecutionOrder").into_iter().next() else {
        return;
    };
    let order = writer.number_in(&annotation, Type::INT);
    let draft = writer.overriding(class, "ExecutionOrder");
    let code = vec![build::returning(build::int(order, draft.span))];
    writer.finish(draft, code);
}

fn write_requirements(writer: &mut Writer, class: Type) {
    let mut required = Vec::new();
    for annotation in inherited(writer, class, "RequireComponent") {
        for argument in annotation.arguments {
            let tree::ExpressionKind::TypeOf(written) = argument.value.kind else {
                let error = Diagnostic::error(argument.value.span, "`[RequireComponent]` takes `typeof(..)`");
                writer.program.diagnostics.push(error);
                continue;
            };
            required.push(writer.program.resolve_type(&annotation.scope, written));
        }
    }
    // Unity cannot add an interface, say, either.
    let symbols = writer.symbols();
    let is_open = |ty| symbols.mentions(ty, &|part| symbols.is_parameter(part));
    required.retain(|&ty| library::is_a(symbols, ty, library::COMPONENT) && !is_open(ty));
    if required.is_empty() {
        return;
    }
    let draft = writer.overriding(class, "AddRequiredTo");
    let require = |ty| {
        let host = vec![draft.parameter(0)];
        writer.call_library((library::MESSAGES, "Require"), &[ty], host, draft.span).into_statement()
    };
    let code = required.into_iter().map(require).collect();
    writer.finish(draft, code);
}

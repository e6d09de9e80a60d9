//! Where threads enter the program, and when static initialisers run.
//!
//! As in .NET, a class is initialised at its first use. But if no program could tell the difference, it is
//! initialised before `Main`, and its checks are removed. [`rehearsal`](super::rehearsal) decides.

use std::mem::take;

use super::emit::{Emitter, one};
use super::rehearsal::Rehearsals;
use super::world::{Instance, World};
use crate::check::model::{Body, ExpressionKind, FunctionId as Source, MethodRef, Support, Type};
use crate::ir::{Callee, Function, Inlining, Kind, Op, Signature, Vars};

fn start_entry<'a>(world: World<'a>, name: &str) -> Emitter<'a> {
    let signature = Signature { parameters: vec![Kind::Ref], results: vec![Kind::I32] };
    Emitter::adapter(world, name.to_owned(), &signature)
}

pub fn entry(mut world: World, main: &MethodRef, body: &Body) -> Function {
    // Literals are strings that no instruction allocates.
    world.heap_type(Type::STRING);
    let mut out = start_entry(world, "program entry");
    out.prepare_to_catch();
    out.call_instance(Instance::EarlyInitializers, &[], &[]);
    let arguments = match body.functions[Source::ROOT].parameters[..] {
        [] => Vars::new(),
        _ if uses_arguments(body) => one(out.support(Support::Arguments, &[], &[])),
        _ => out.zero(Type::OBJECT),
    };
    let status = out.call(main, &arguments).pop().unwrap_or_else(|| out.int(0));
    out.finish_returning(one(status))
}

/// Few programs name `args`, and the others start sooner without the code that makes it.
fn uses_arguments(main: &Body) -> bool {
    let args = main.functions[Source::ROOT].parameters[0];
    let mut is_used = false;
    for function in main.functions.values() {
        function.walk(&mut |it| is_used |= matches!(it.kind, ExpressionKind::Local(id) if id == args));
    }
    is_used
}

pub fn thread_entry(world: World, run_body: &MethodRef) -> Function {
    let mut out = start_entry(world, "thread entry");
    out.call(run_body, &out.parameters());
    let unused = out.int(0);
    out.finish_returning(one(unused))
}

/// Decides when to initialise each class that has been met since the last call, and says whether there was one.
/// All that has been asked for must have been made.
pub fn schedule_classes(mut world: World, rehearsals: &mut Rehearsals) -> bool {
    let undecided = take(&mut world.tables.statics.undecided);
    if undecided.is_empty() {
        return false;
    }
    let lazy = Vec::from_iter(undecided.into_iter().filter(|&class| !rehearsals.passes(&world, class)));
    lazy.into_iter().for_each(|class| world.initialize_lazily(class));
    world.tables.statics.early.extend(rehearsals.take_passed());
    world.make_again(Instance::EarlyInitializers);
    true
}

pub fn early_initializers(world: World) -> Function {
    let mut out = Emitter::adapter(world, "static initialisers".to_owned(), &Signature::default());
    for class in &out.world.tables.statics.early {
        out.code.effect(Op::Call(Callee::Direct(class.initializer), Vars::new()));
    }
    out.finish_returning(Vars::new())
}

/// It is empty unless the class has been found to need it.
pub fn class_check(mut world: World, class: Type) -> Function {
    let id = world.function(Instance::ClassCheck(class));
    let name = format!("initialise {}", world.symbols.display(class));
    let mut out = Emitter::adapter(world, name, &Signature::default());
    if let Some(flag) = out.world.tables.flag_of(id) {
        let mut arguments = out.make_ref(flag.place);
        arguments.push(out.literal(&out.world.name_in_failure(class)));
        out.call_instance(Instance::Support(Support::Initialize, [class].into()), &[], &arguments);
    }
    Function { inlining: Inlining::Never, ..out.finish_returning(Vars::new()) }
}

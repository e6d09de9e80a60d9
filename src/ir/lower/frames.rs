//! The bracket around the frame method, which tells the runtime where each frame begins and ends.
//!
//! The bracket takes the method's place, so every way of calling it leads there. Other programs have none of this.

use super::emit::Emitter;
use super::world::{Instance, SourceFunction, World};
use crate::check::model::Support;
use crate::ir::{Function, Inlining, Signature, Var};

/// `bool began = BeginFrame(); try { return Body(..); } finally { EndFrame(began); }`
pub fn bracket(world: World, source: &SourceFunction, signature: &Signature) -> Function {
    let mut out = Emitter::adapter(world, "frame".to_owned(), signature);
    let began = out.support(Support::BeginFrame, &[], &[]);
    let handler = out.world.tables.exceptions.can_catch.then(|| {
        let region = out.code.new_region(Vec::new());
        let handler = out.code.new_block();
        out.enter_region(region, handler);
        handler
    });
    let results =
        out.call_instance(Instance::FrameBody(source.clone()), &signature.results, &out.parameters());
    out.code.region = None;
    end_frame(&mut out, began);

    if let Some(handler) = handler {
        let done = out.code.new_block();
        out.jump(done);
        out.enter(handler);
        let [exception, route] = out.caught();
        end_frame(&mut out, began);
        out.unwind(exception, route);
        out.enter(done);
    }
    Function { inlining: Inlining::Never, ..out.finish_returning(results) }
}

fn end_frame(out: &mut Emitter, began: Var) {
    out.call_instance(Instance::Support(Support::EndFrame, [].into()), &[], &[began]);
}

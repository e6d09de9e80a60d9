//! Entering try regions, and calling filters.

use super::{Emitter, one, switch_case};
use crate::check::model::{Support, Type};
use crate::ir::lower::world::{Instance, World};
use crate::ir::{
    Access, Base, BlockId, Callee, Constant, Exit, FieldLayout, Filter, Function, FunctionId, Kind, Layout,
    Op, Place, RegionId, Scalar, Signature, Var, Vars,
};

impl Emitter<'_> {
    /// The first thing that a program does.
    pub fn prepare_to_catch(&mut self) {
        if self.world.tables.exceptions.can_catch {
            self.world.function(Instance::Support(Support::Fault, [].into()));
            self.call_instance(Instance::Support(Support::PrepareToCatch, [].into()), &[], &[]);
        }
    }

    /// What is written next is in the region.
    pub fn enter_region(&mut self, region: RegionId, handler: BlockId) {
        let body = self.code.new_block();
        self.exit(Exit::Try(region, [body.into(), handler.into()]));
        self.enter(body);
        self.code.region = Some(region);
    }

    /// Starts a handler's code. Gives the exception and its route.
    pub fn caught(&mut self) -> [Var; 2] {
        let values = self.code.values(&[Kind::Ref, Kind::I64], Op::Caught);
        [values[0], values[1]]
    }

    pub fn unwind(&mut self, exception: Var, route: Var) {
        self.code.effect(Op::Unwind { exception, route });
        self.exit(Exit::Unreachable);
    }

    /// Throws a new `ty`, one of the library's exceptions. If nothing could catch it, no object is needed.
    pub(super) fn throw_new(&mut self, ty: Type, message: Var) {
        if self.world.tables.exceptions.can_catch {
            self.call_instance(Instance::Support(Support::ThrowNew, [ty].into()), &[], &[message]);
            self.exit(Exit::Unreachable);
        } else {
            let name = self.literal(&self.world.dotnet_name(ty));
            self.fault(Support::Fail, &[name, message]);
        }
    }

    /// Puts a filter's environments in a slot, where [`run_filter`] can find them from frames away.
    pub fn prepare_filter(&mut self, function: FunctionId, environments: &[Var]) -> Filter {
        let kinds = Vec::from_iter(environments.iter().map(|&var| self.code.kind_of(var)));
        let label = self.world.label("filter's environment".to_owned());
        let fields =
            Vec::from_iter(words(&kinds).map(|(offset, scalar)| FieldLayout { label, offset, scalar }));
        let slot =
            self.code.new_slot(Layout { size: fields.iter().map(|field| field.scalar.size()).sum(), fields });
        for (access, &value) in accesses(Base::Slot(slot), &kinds).zip(environments) {
            self.code.effect(Op::Store(access, value));
        }
        self.world.tables.exceptions.filters.push((function, kinds));
        Filter { function, environments: slot }
    }
}

/// The offset of each part of some environments, all of which are objects or offsets.
fn words(kinds: &[Kind]) -> impl Iterator<Item = (u32, Scalar)> {
    let scalars = kinds.iter().map(|&kind| if kind == Kind::Ref { Scalar::Ref } else { Scalar::I64 });
    scalars.zip(0..).map(|(scalar, index)| (index * scalar.size(), scalar))
}

fn accesses(base: Base, kinds: &[Kind]) -> impl Iterator<Item = Access> {
    words(kinds).map(move |(offset, scalar)| Access {
        place: Place { base, offset },
        scalar,
        volatile: false,
        label: None,
    })
}

/// `Intrinsic.RunFilter`: takes a filter's number, the address of its environments and the exception. It knows
/// the filters that have been lowered so far.
pub fn run_filter(world: World) -> Function {
    let mut filters = world.tables.exceptions.filters.clone();
    filters.sort_by_key(|&(function, _)| function);
    filters.dedup();
    let signature = Signature { parameters: vec![Kind::I32, Kind::I64, Kind::Ref], results: vec![Kind::I32] };
    let mut out = Emitter::adapter(world, "filters".to_owned(), &signature);
    let [number, address, exception] = out.parameters()[..] else { unreachable!("the signature has three") };

    let blocks = Vec::from_iter(filters.iter().map(|_| out.code.new_block()));
    let unknown = out.code.new_block();
    let case = |(&(function, _), &block): (&(FunctionId, _), &BlockId)| {
        (switch_case(function.as_u32().into(), Kind::I32), block.into())
    };
    let cases = filters.iter().zip(&blocks).map(case).collect();
    out.exit(Exit::Switch { value: number, cases, default: unknown.into() });
    for ((function, kinds), block) in filters.into_iter().zip(blocks) {
        out.enter(block);
        let slot = Base::Ref { object: out.code.constant(Constant::Null), offset: address };
        let load = |access: Access| out.code.value(access.scalar.kind(), Op::Load(access));
        let arguments: Vars = accesses(slot, &kinds).map(load).chain([exception]).collect();
        let accepts = out.code.value(Kind::I32, Op::Call(Callee::Direct(function), arguments));
        out.exit(Exit::Return(one(accepts)));
    }
    out.enter(unknown);
    let refuses = out.int(0);
    out.finish_returning(one(refuses))
}

//! The small functions that have no source: they fit one way of calling to another, or are derived from a
//! type's declaration.

use rustc_hash::FxHashSet;

use super::emit::{Emitter, Location, Memory, one, switch_case};
use super::scopes::MethodCode;
use super::world::{BoundMethod, Instance, SourceFunction, World};
use crate::check::model::{FieldRef, KnownMethod, MethodRef, Name, Support, Type};
use crate::ir::{
    Access, Base, Callee, Comparison, Constant, Exit, FieldLayout, Function, Kind, Op, Place, Signature, Var,
    Vars,
};

/// Takes a box where `method` takes a value. A method that changes its struct changes the one in the box.
pub fn unboxing(mut world: World, ty: Type, method: &MethodRef) -> Function {
    let target = world.implementation(ty, method);
    let name = format!("boxed {}.{}", world.symbols.display(ty), world.symbols[method.id].name);
    let signature = world.virtual_signature(method);
    let mut out = Emitter::adapter(world, name, &signature);

    let parameters = out.parameters();
    let inside = Location::Memory(out.inside_box(parameters[0], ty));
    let mut arguments =
        if out.world.takes_this_by_ref(&target) { out.reference(&inside, ty) } else { out.read(&inside, ty) };
    arguments.extend_from_slice(&parameters[1..]);
    let results = out.call(&target, &arguments);
    out.finish_returning(results)
}

/// Starts the `Invoke` of one kind of delegate.
fn start_invoke(mut world: World, delegate: Type) -> (Emitter, MethodRef) {
    let invoke = world.symbols.delegate_signature(delegate).expect("a delegate type has an Invoke");
    let name = world.symbols.display_method(&invoke);
    let signature = world.virtual_signature(&invoke);
    (Emitter::adapter(world, name, &signature), invoke)
}

/// The `Invoke` of a delegate that was made from a method group.
pub fn invoke_method(world: World, delegate: Type, bound: &BoundMethod) -> Function {
    let (mut out, invoke) = start_invoke(world, delegate);
    let method = &bound.method;
    out.world.note_call_of(&invoke, method);
    let mut arguments = out.parameters();
    let delegate = arguments.remove(0);
    if bound.has_receiver {
        arguments.insert_many(0, out.load(&Memory::delegate_target(delegate), Type::OBJECT));
    }
    let results = if bound.has_receiver && out.world.is_value(method.owner) {
        let unboxing = out.world.function(Instance::Unboxing { ty: method.owner, method: method.clone() });
        out.call_as(&invoke, Callee::Direct(unboxing), &arguments)
    } else if let Some(receiver) = bound.dispatches_on {
        out.call_virtual(receiver, method, &arguments)
    } else {
        out.call(method, &arguments)
    };
    out.finish_returning(results)
}

/// The `Invoke` of a delegate that was made from a lambda or a local function. It fetches the environments.
pub fn invoke_nested(world: World, delegate: Type, source: &SourceFunction, code: &MethodCode) -> Function {
    let (mut out, invoke) = start_invoke(world, delegate);
    let symbols = out.world.symbols;
    let function = &code.body.functions[source.function];
    let with = symbols.substitution_for(&source.method);
    let types = function.parameters.iter().map(|&id| symbols.substitute(code.body.locals[id].ty, &with));
    out.world.note_call(&invoke, &Vec::from_iter(types), symbols.substitute(function.result, &with));

    let parameters = out.parameters();
    let scopes = &code.scopes;
    let mut arguments = Vars::new();
    if let Some((&innermost, outer)) = scopes.needs[source.function].split_last() {
        let closure = out.load(&Memory::delegate_target(parameters[0]), Type::OBJECT)[0];
        for &scope in outer {
            let shape = out.world.environment_shape(scopes, &code.body, &source.method, innermost);
            let link = scopes.all[innermost].links.iter().position(|&link| link == scope);
            let offset = shape.members[link.expect("a closure links to what its delegates need")].offset;
            let name = format!("closure.{}", scopes.link_name(scope));
            let link = Memory::at(Place { base: Base::Object(closure), offset }, name);
            arguments.extend(out.load(&link, Type::OBJECT));
        }
        arguments.push(closure);
    }
    arguments.extend_from_slice(&parameters[1..]);
    let callee = Callee::Direct(out.world.function(Instance::Source(source.clone())));
    let results = out.call_as(&invoke, callee, &arguments);
    out.finish_returning(results)
}

/// Answers [`Message::Identity`](super::world::Message::Identity).
pub fn identity(world: World, identity: i64) -> Function {
    let signature = Signature { parameters: vec![Kind::Ref], results: vec![Kind::I64] };
    let mut out = Emitter::adapter(world, "identity of a delegate".to_owned(), &signature);
    let identity = out.code.constant(Constant::I64(identity));
    out.finish_returning(one(identity))
}

/// A function that does nothing, and returns zeros.
pub fn idle(world: World, name: &str, signature: &Signature) -> Function {
    let mut out = Emitter::adapter(world, name.to_owned(), signature);
    let zeros = signature.results.iter().map(|&kind| out.code.constant(Constant::zero(kind))).collect();
    out.finish_returning(zeros)
}

pub fn clone(world: World, ty: Type) -> Function {
    let name = format!("{}.MemberwiseClone", world.symbols.display(ty));
    let signature = Signature { parameters: vec![Kind::Ref], results: vec![Kind::Ref] };
    let mut out = Emitter::adapter(world, name, &signature);
    let original = out.parameters()[0];
    let heap_type = out.world.heap_type(ty);
    let copy = out.new_instance(ty);
    for FieldLayout { label, offset, scalar } in out.world.tables.layout_of(heap_type).fields.clone() {
        let field_of = |object| {
            let place = Place { base: Base::Object(object), offset };
            Access { place, scalar, volatile: false, label: Some(label) }
        };
        let value = out.code.value(scalar.kind(), Op::Load(field_of(original)));
        out.code.effect(Op::Store(field_of(copy), value));
    }
    out.finish_returning(one(copy))
}

/// Starts a function of `operands` values of one type.
fn start_derived<'a>(
    mut world: World<'a>,
    ty: Type,
    name: &str,
    operands: usize,
    result: Kind,
) -> Emitter<'a> {
    let signature = Signature { parameters: world.kinds(ty).repeat(operands), results: vec![result] };
    let name = format!("{}.{name}", world.symbols.display(ty));
    Emitter::adapter(world, name, &signature)
}

/// Of several names for one value, the first counts.
pub fn enum_name(world: World, ty: Type, members: &[(Name, i128)]) -> Function {
    let mut out = start_derived(world, ty, "EnumName", 1, Kind::Ref);
    let value = out.parameters()[0];
    let kind = out.world.scalar(ty).kind();
    let mut seen = FxHashSet::default();
    let named: Vec<_> = (members.iter().filter(|(_, value)| seen.insert(*value)))
        .map(|(name, value)| (name, switch_case(*value, kind), out.code.new_block()))
        .collect();
    let unnamed = out.code.new_block();
    let cases = named.iter().map(|&(_, value, block)| (value, block.into())).collect();
    out.exit(Exit::Switch { value, cases, default: unnamed.into() });
    for (name, _, block) in named {
        out.enter(block);
        let name = out.literal(name);
        out.exit(Exit::Return(one(name)));
    }
    out.enter(unnamed);
    let null = out.zero(Type::STRING);
    out.finish_returning(null)
}

/// .NET numbers the members in the order of their bits, which puts the negative ones last.
pub fn enum_member(world: World, ty: Type, mut members: Vec<(Name, i128)>) -> Function {
    members.sort_by_key(|&(_, value)| value as u64);
    let kind = world.scalar(ty).kind();
    let signature = Signature { parameters: vec![Kind::I32], results: vec![Kind::Ref, kind] };
    let name = format!("{}.EnumMember", world.symbols.display(ty));
    let mut out = Emitter::adapter(world, name, &signature);
    let blocks = Vec::from_iter(members.iter().map(|_| out.code.new_block()));
    let past_the_last = out.code.new_block();
    let cases = (0..).zip(blocks.iter().map(|&block| block.into())).collect();
    out.exit(Exit::Switch { value: out.parameters()[0], cases, default: past_the_last.into() });
    for ((name, value), block) in members.into_iter().zip(blocks) {
        out.enter(block);
        let value = if kind == Kind::I32 { Constant::I32(value as i32) } else { Constant::I64(value as i64) };
        let member = [out.literal(&name), out.code.constant(value)];
        out.exit(Exit::Return(Vars::from_slice(&member)));
    }
    out.enter(past_the_last);
    let nothing = [out.zero(Type::STRING), out.zero(ty)].concat();
    out.finish_returning(nothing.into())
}

/// The type and the scalars of each field of a struct.
fn split<'v>(world: &mut World, ty: Type, value: &'v [Var]) -> Vec<(Type, &'v [Var])> {
    let fields = world.symbols.instance_fields(ty);
    fields.map(|(id, field)| (field, &value[world.member(FieldRef { id, owner: ty }).pieces])).collect()
}

/// The `Equals` that a struct inherits. Unless it can compare the bits, .NET uses reflection: it makes an array of
/// the fields, and boxes each pair that it compares. So does this, since that garbage is what people come to see.
pub fn fields_equal(world: World, ty: Type) -> Function {
    let mut out = start_derived(world, ty, "FieldsEqual", 2, Kind::I32);
    let parameters = out.parameters();
    let (left, right) = parameters.split_at(parameters.len() / 2);
    let [same, different] = out.new_blocks();
    if out.world.equals_by_bits(ty) {
        for (&left, &right) in left.iter().zip(right) {
            let equal = out.compare(Comparison::Equal, left, right);
            out.require(equal, different);
        }
    } else {
        let left = split(&mut out.world, ty, left);
        let right = split(&mut out.world, ty, right);
        let count = out.int(left.len() as i32);
        out.new_array(out.world.symbols.array_of(Type::OBJECT), count);
        for ((field, left), (_, right)) in left.into_iter().zip(right) {
            let equal = boxes_equal(&mut out, field, left, right);
            out.require(equal, different);
        }
    }
    let result = out.truth_of(same, different);
    out.finish_returning(one(result))
}

/// `left.Equals(right)` with both in boxes. The call makes one for its argument, and one for its receiver only
/// if the method is inherited.
fn boxes_equal(out: &mut Emitter, ty: Type, left: &[Var], right: &[Var]) -> Var {
    let equals = out.world.symbols.known_method(KnownMethod::ObjectEquals);
    if out.world.is_value(ty) && out.world.implementation(ty, &equals).owner == ty {
        out.upcast(left.into(), ty, Type::OBJECT);
    }
    out.support(Support::ObjectsEqual, &[ty], &[left, right].concat())
}

pub fn fields_hash(world: World, ty: Type) -> Function {
    let mut out = start_derived(world, ty, "FieldsHash", 1, Kind::I32);
    let parameters = out.parameters();
    let mut hash = out.int(0);
    for (field, value) in split(&mut out.world, ty, &parameters) {
        hash = if out.world.inherits(field, KnownMethod::ObjectHashCode) {
            // Calling its `GetHashCode` would box it, which .NET does not do for a field.
            let inner = out.call_instance(Instance::FieldsHash(field), &[Kind::I32], value)[0];
            out.support(Support::MixHash, &[Type::INT], &[hash, inner])
        } else {
            out.support(Support::MixHash, &[field], &[&[hash], value].concat())
        };
    }
    out.finish_returning(one(hash))
}

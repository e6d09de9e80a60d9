//! Writes instructions as text, with fields, types and callees named.

use super::{
    Access, AtomicOp, Base, BinaryOp, BlockId, Callee, CatchClause, Comparison, Constant, Edge, Exit,
    Function, Instruction, Kind, Op, Place, Program, RegionId, Run, Var, VectorOp,
};

/// Prints the parts of one function.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
}

impl Printer<'_> {
    pub fn block_header(self, id: BlockId) -> String {
        match &self.function.blocks[id].parameters[..] {
            [] => format!("{id}:"),
            parameters => format!("{id}({}):", self.declared(parameters)),
        }
    }

    pub fn instruction(self, instruction: &Instruction) -> String {
        let text = match &instruction.results[..] {
            [] => self.op(&instruction.op),
            results => format!("{} = {}", self.declared(results), self.op(&instruction.op)),
        };
        match instruction.origin.region.filter(|_| instruction.may_throw(&self.function.vars)) {
            Some(region) => format!("{text} in {region}"),
            None => text,
        }
    }

    pub fn exit(self, exit: &Exit) -> String {
        match exit {
            Exit::Jump(to) => format!("jump {}", edge(to)),
            Exit::Branch(condition, [then, otherwise]) => {
                format!("if {condition} then {} else {}", edge(then), edge(otherwise))
            }
            Exit::Switch { value, cases, default } => {
                let cases = join(cases, |(case, to)| format!("{case}: {}", edge(to)));
                format!("switch {value} [{cases}] else {}", edge(default))
            }
            Exit::Return(values) => format!("return {}", list(values)).trim_end().to_owned(),
            Exit::Try(region, [body, handler]) => {
                format!("try {region} {} {} {}", edge(body), self.clauses(*region), edge(handler))
            }
            Exit::Invoke([next, handler]) => format!("jump {} or on a throw {}", edge(next), edge(handler)),
            Exit::Unreachable => "unreachable".to_owned(),
        }
    }

    fn clauses(self, region: RegionId) -> String {
        let clause = |clause: &CatchClause| {
            let when = if clause.filter.is_some() { " when" } else { "" };
            format!("{}{when}", self.program.type_sets[clause.types].name)
        };
        match &self.function.regions[region].catches[..] {
            [] => "finally".to_owned(),
            clauses => format!("catch [{}]", join(clauses, clause)),
        }
    }

    fn declared(self, vars: &[Var]) -> String {
        join(vars, |&var| format!("{var}: {}", kind(self.function.vars[var])))
    }

    fn op(self, op: &Op) -> String {
        let types = &self.program.types;
        match op {
            Op::Constant(constant) => self.constant(*constant),
            Op::Copy(value) => value.to_string(),
            Op::Unary(op, value) => format!("{} {value}", word(op)),
            Op::Binary(op, left, right) => format!("{left} {} {right}", operator(*op)),
            Op::Compare(how, left, right) => format!("{left} {} {right}", comparison(*how)),
            Op::Convert { from, to, value } => format!("convert {value} from {} to {}", word(from), word(to)),
            Op::Select { condition, if_true, if_false } => format!("{condition} ? {if_true} : {if_false}"),
            Op::Bits(value) => format!("bits {value}"),
            Op::Load(access) => format!("load {}", self.access(access)),
            Op::Store(access, value) => format!("store {}, {value}", self.access(access)),
            Op::StoreYoung(access, value) => format!("store_young {}, {value}", self.access(access)),
            Op::Atomic(AtomicOp::CompareExchange { expected }, access, value) => {
                format!("atomic_exchange {}, {value} if {expected}", self.access(access))
            }
            Op::Atomic(op, access, value) => format!("atomic_{} {}, {value}", word(op), self.access(access)),
            Op::MakeRef(target) => format!("make_ref {}", place(target)),
            Op::Length(array) => format!("length {array}"),
            Op::CheckNull(object) => format!("check_null {object}"),
            Op::CheckBounds { index, length } => format!("check_bounds {index} < {length}"),
            Op::IsType(object, set) => format!("{object} is {}", self.program.type_sets[*set].name),
            Op::Narrow(object, set) => format!("narrow {object} to {}", self.program.type_sets[*set].name),
            Op::New(id) => format!("new {}", types[*id].name),
            Op::NewArray(id, length) => format!("new {} of length {length}", types[*id].name),
            Op::Reserve(ids) => format!("reserve {}", join(ids, |&id| types[id].name.clone())),
            Op::NewReserved(id) => format!("new_reserved {}", types[*id].name),
            Op::Call(callee, arguments) => format!("{}({})", self.callee(*callee), list(arguments)),
            Op::KeepAlive(object) => format!("keep_alive {object}"),
            Op::Vector(op) => self.vector_op(op),
            Op::Poll => "poll".to_owned(),
            Op::Caught => "caught".to_owned(),
            Op::Unwind { exception, route } => format!("unwind {exception} along {route}"),
            Op::Save(slot, value) => format!("save {slot}, {value}"),
            Op::Restore(slot) => format!("restore {slot}"),
        }
    }

    fn vector_op(self, op: &VectorOp) -> String {
        let sign = |is_signed: bool| if is_signed { "" } else { " unsigned" };
        match *op {
            VectorOp::Splat(value) => format!("splat {value}"),
            VectorOp::Pack(ref values) => format!("pack {}", list(values)),
            VectorOp::Sequence { first, step } => format!("sequence from {first} by {step}"),
            VectorOp::Extract(value, lane) => format!("lane {lane} of {value}"),
            VectorOp::Any(mask) => format!("any {mask}"),
            VectorOp::Unary(op, value) => self.op(&Op::Unary(op, value)),
            VectorOp::Binary(op, left, right) => self.op(&Op::Binary(op, left, right)),
            VectorOp::Compare(how, left, right) => self.op(&Op::Compare(how, left, right)),
            VectorOp::Select { mask, if_true, if_false } => format!("{mask} ? {if_true} : {if_false}"),
            VectorOp::Widen { value, is_high_half, is_signed } => {
                format!(
                    "widen{} {} half of {value}",
                    sign(is_signed),
                    if is_high_half { "high" } else { "low" }
                )
            }
            VectorOp::Narrow(low, high) => format!("narrow {low}, {high}"),
            VectorOp::Convert { value, is_signed } => format!("convert{} {value}", sign(is_signed)),
            VectorOp::Bits(value) => format!("bits {value}"),
            VectorOp::Load(run) => format!("load {}", self.run(run)),
            VectorOp::Store { run, value, mask: None } => format!("store {}, {value}", self.run(run)),
            VectorOp::Store { run, value, mask: Some(mask) } => {
                format!("store {}, {value} where {mask}", self.run(run))
            }
        }
    }

    fn run(self, Run { first, done, pitch, skip, spacing }: Run) -> String {
        let skip = if skip == 0 { String::new() } else { format!(" + {skip}") };
        format!("{} + {done} * {pitch}{skip} every {spacing}", self.access(&first))
    }

    fn constant(self, constant: Constant) -> String {
        match constant {
            Constant::I32(value) => value.to_string(),
            Constant::I64(value) => value.to_string(),
            Constant::F32(bits) => format!("{:?}", f32::from_bits(bits)),
            Constant::F64(bits) => format!("{:?}", f64::from_bits(bits)),
            Constant::Null => "null".to_owned(),
            Constant::String(id) => format!("{:?}", String::from_utf16_lossy(&self.program.strings[id])),
        }
    }

    fn callee(self, callee: Callee) -> String {
        match callee {
            Callee::Direct(id) => format!("call {}", self.program.functions[id].source.name),
            Callee::Virtual(id) => format!("call_virtual {}", self.program.selectors[id].name),
            Callee::Native(id) => format!("call_native {}", self.program.natives[id].name),
        }
    }

    fn access(self, access: &Access) -> String {
        let volatile = if access.volatile { "volatile " } else { "" };
        let name =
            access.label.map_or_else(|| word(access.scalar), |label| self.program.labels[label].clone());
        format!("{volatile}{name} at {}", place(&access.place))
    }
}

fn kind(kind: Kind) -> String {
    match kind {
        Kind::Vector(lane) => format!("{}x{}", word(lane), lane.per_vector()),
        _ => word(kind),
    }
}

fn place(place: &Place) -> String {
    let base = match place.base {
        Base::Object(object) => object.to_string(),
        Base::Element { array, index, .. } => format!("{array}[{index}]"),
        Base::Native { address, index, .. } => format!("native({address})[{index}]"),
        Base::Statics => "statics".to_owned(),
        Base::ThreadStatics => "thread_statics".to_owned(),
        Base::Slot(slot) => slot.to_string(),
        Base::Ref { object, offset } => format!("ref({object}, {offset})"),
    };
    if place.offset == 0 { base } else { format!("{base}+{}", place.offset) }
}

fn operator(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::DivideUnsigned => "/u",
        BinaryOp::Remainder => "%",
        BinaryOp::RemainderUnsigned => "%u",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
        BinaryOp::ShiftRightUnsigned => ">>>",
    }
}

fn comparison(how: Comparison) -> &'static str {
    match how {
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::LessUnsigned => "<u",
        Comparison::LessOrEqualUnsigned => "<=u",
    }
}

fn edge(edge: &Edge) -> String {
    if edge.arguments.is_empty() {
        edge.target.to_string()
    } else {
        format!("{}({})", edge.target, list(&edge.arguments))
    }
}

/// The name of a one-word enum variant, in lower case.
fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn list(vars: &[Var]) -> String {
    join(vars, Var::to_string)
}

fn join<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(", ")
}

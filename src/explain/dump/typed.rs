//! The `types` stage: each method's typed tree, with the type of every expression beside it.

use std::iter::successors;

use super::FrontEndDump;
use super::outline::Outline;
use crate::check::Checker;
use crate::check::model::{
    BinaryOperator, Body, Callee, Constant, Conversion, Expression, ExpressionKind as Kind, FunctionId,
    Label, LocalId, LocalKind, Loop, MethodId, MethodRef, Section, Statement, StatementKind, Symbols, Type,
    UnaryOperator,
};
use crate::explain::Selection;
use crate::explain::selection::Candidate;
use crate::syntax::{Diagnostic, Sources};
use crate::vm;

/// A method, and the function in its body that is shown with all those inside it.
type Part = (MethodRef, FunctionId);

pub fn dump(sources: &Sources, selection: &Selection) -> FrontEndDump {
    vm::with_checked(sources, |checked| {
        let checker = &mut checked.checker;
        checker.open_library();
        let mut candidates = methods(checker.symbols());
        if selection.method.is_some() {
            candidates.extend(local_functions(checker, &candidates)?);
        }
        match selection.choose(candidates) {
            Ok(parts) => write(checker, sources, &parts).map(Ok),
            Err(error) => Ok(Err(error)),
        }
    })
}

/// Those that have a body, in source order.
fn methods(symbols: &Symbols) -> Vec<Candidate<Part>> {
    let has_body = |&id: &MethodId| !symbols[id].is_abstract && !symbols[id].is_extern;
    let definitions = symbols.definitions.values();
    let mut ids: Vec<_> = definitions
        .flat_map(|it| it.methods.iter().copied().chain(it.static_initializer))
        .filter(has_body)
        .collect();
    ids.sort_by_key(|&id| (symbols[id].span, id));
    ids.dedup();
    let candidate = |id: MethodId| {
        let owner = symbols[id].owner;
        let type_arguments = symbols[id].type_parameters.clone();
        let method = MethodRef { id, owner: symbols.own_type(owner), type_arguments };
        Candidate {
            name: symbols.display_method(&method),
            item: (method, FunctionId::ROOT),
            is_library: symbols[owner].is_library,
        }
    };
    ids.into_iter().map(candidate).collect()
}

/// Those of the program's own methods.
fn local_functions(
    checker: &mut Checker,
    methods: &[Candidate<Part>],
) -> Result<Vec<Candidate<Part>>, Vec<Diagnostic>> {
    let mut found = Vec::new();
    for Candidate { item: (method, _), name, .. } in methods.iter().filter(|it| !it.is_library) {
        for (id, function) in checker.body(method.id)?.functions.iter() {
            let Some(symbol) = function.parent.and(function.symbol) else { continue };
            let name = format!("{name}.{}", checker.symbols()[symbol].name);
            found.push(Candidate { item: (method.clone(), id), name, is_library: false });
        }
    }
    Ok(found)
}

fn write(checker: &mut Checker, sources: &Sources, parts: &[Part]) -> Result<String, Vec<Diagnostic>> {
    let mut out = Outline::default();
    for (method, outermost) in parts {
        let body = checker.body(method.id)?;
        let tree = Typed { symbols: checker.symbols(), sources, body: &body };
        let is_inside = |id| successors(Some(id), |&id| body.functions[id].parent).any(|id| id == *outermost);
        for (id, function) in body.functions.iter().filter(|&(id, _)| is_inside(id)) {
            let name =
                if id == FunctionId::ROOT { tree.symbols.display_method(method) } else { tree.function(id) };
            let parameters = tree.declared(&function.parameters);
            out.heading(&format!("{name}({parameters}): {}", tree.symbols.display(function.result)));
            if !function.captures.is_empty() {
                out.leaf(&format!("captures {}", tree.declared(&function.captures)));
            }
            tree.statements(&mut out, &function.block.statements);
        }
    }
    Ok(out.finish())
}

#[derive(Clone, Copy)]
struct Typed<'a> {
    symbols: &'a Symbols,
    sources: &'a Sources,
    body: &'a Body,
}

impl Typed<'_> {
    fn function(self, id: FunctionId) -> String {
        match self.body.functions[id].symbol {
            Some(symbol) => format!("local function {}", self.symbols[symbol].name),
            None => format!("lambda {}", id.as_u32()),
        }
    }

    fn local(self, id: LocalId) -> String {
        match self.body.locals[id].kind {
            LocalKind::This => "this".to_owned(),
            LocalKind::Temporary => format!("${}", id.as_u32()),
            _ => self.body.locals[id].name.to_string(),
        }
    }

    fn declared(self, locals: &[LocalId]) -> String {
        let declare = |&id: &LocalId| {
            let local = &self.body.locals[id];
            format!("{}{}: {}", local.mode.prefix(), self.local(id), self.symbols.display(local.ty))
        };
        locals.iter().map(declare).collect::<Vec<_>>().join(", ")
    }

    fn statements(self, out: &mut Outline, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(out, statement));
    }

    fn statement(self, out: &mut Outline, statement: &Statement) {
        if !matches!(statement.kind, StatementKind::Block(_)) {
            out.quote_start_of(self.sources, statement.span);
        }
        match &statement.kind {
            StatementKind::Block(block) => self.statements(out, &block.statements),
            StatementKind::Expression(value) => self.expression(out, value),
            StatementKind::If { condition, then, otherwise } => out.node("if", "", |out| {
                self.expression(out, condition);
                out.node("then", "", |out| self.statement(out, then));
                otherwise.iter().for_each(|it| out.node("else", "", |out| self.statement(out, it)));
            }),
            StatementKind::Loop(repeated) => {
                let Loop { tests_first, condition, body, step, .. } = &**repeated;
                out.node(if *tests_first { "loop" } else { "loop, at least once" }, "", |out| {
                    self.over(out, "while", [condition]);
                    step.iter().for_each(|step| self.over(out, "step", [step]));
                    self.statement(out, body);
                });
            }
            StatementKind::Switch { value, sections } => out.node("switch", "", |out| {
                self.expression(out, value);
                sections.iter().for_each(|section| out.node("section", "", |out| self.section(out, section)));
            }),
            StatementKind::Finally { body, cleanup, .. } => {
                out.node("guarded", "", |out| self.statement(out, body));
                out.node("finally", "", |out| self.statement(out, cleanup));
            }
            StatementKind::Try { body, catches } => {
                out.node("try", "", |out| self.statement(out, body));
                for catch in catches {
                    let filter =
                        catch.filter.map(|id| format!(", when {}", self.function(id))).unwrap_or_default();
                    let title = format!("catch {}{filter}", self.declared(&[catch.exception]));
                    out.node(&title, "", |out| self.statement(out, &catch.body));
                }
            }
            StatementKind::Rethrow(exception) => out.leaf(&format!("throw {} again", self.local(*exception))),
            StatementKind::Label(label) => out.leaf(&format!("label {}", self.body.labels[*label])),
            StatementKind::Goto(label) => out.leaf(&format!("goto {}", self.body.labels[*label])),
            StatementKind::Yield(value) => self.over(out, "yield", [value]),
            StatementKind::Return(value) => self.over(out, "return", value),
            StatementKind::Break => out.leaf("break"),
            StatementKind::Continue => out.leaf("continue"),
        }
    }

    fn section(self, out: &mut Outline, section: &Section) {
        for label in &section.labels {
            match label {
                Label::Constant(value) => out.leaf(&format!("case {value}")),
                Label::Test(test) => self.over(out, "case", [test]),
                Label::Default => out.leaf("default"),
            }
        }
        self.statements(out, &section.statements);
    }

    fn over<'e>(self, out: &mut Outline, title: &str, operands: impl IntoIterator<Item = &'e Expression>) {
        out.node(title, "", |out| operands.into_iter().for_each(|operand| self.expression(out, operand)));
    }

    fn expression(self, out: &mut Outline, expression: &Expression) {
        out.node(&self.title(expression), &format!(": {}", self.symbols.display(expression.ty)), |out| {
            if let Kind::Statement(statement) = &expression.kind {
                self.statement(out, statement);
            }
            expression.for_each_operand(&mut |operand| self.expression(out, operand));
        });
    }

    fn title(self, expression: &Expression) -> String {
        let symbols = self.symbols;
        match &expression.kind {
            Kind::Constant(value) => constant(value, expression.ty),
            Kind::Local(id) => self.local(*id),
            Kind::Field { field, .. } => {
                format!("field {}.{}", symbols.display(field.owner), symbols[field.id].name)
            }
            Kind::Reference { mode, .. } => format!("{}reference to", mode.prefix()),
            Kind::Call { callee, .. } => format!("call {}", self.callee(callee)),
            Kind::New { constructor, .. } => format!("new {}", symbols.display_signature(constructor)),
            Kind::NewDelegate { callee, .. } => format!("new delegate of {}", self.callee(callee)),
            Kind::Binary { operator, .. } => format!("binary {}", symbol(*operator)),
            Kind::Is { target, binding, .. } => {
                let binding = binding.map(|id| format!(", as {}", self.local(id))).unwrap_or_default();
                format!("is {}{binding}", symbols.display(*target))
            }
            Kind::Convert { conversion: Conversion::Numeric, .. } => "convert".into(),
            Kind::Convert { conversion: Conversion::Up, operand } if symbols.is_value(operand.ty) => {
                "box".into()
            }
            Kind::Convert { conversion: Conversion::Up, .. } => "to supertype".into(),
            Kind::Convert { conversion: Conversion::Down, .. } => "checked cast".into(),
            Kind::Convert { conversion: Conversion::As, .. } => "cast or null".into(),
            Kind::Unary { operator: UnaryOperator::Negate, .. } => "unary -".into(),
            Kind::Unary { operator: UnaryOperator::Not, .. } => "unary !".into(),
            Kind::Unary { operator: UnaryOperator::Complement, .. } => "unary ~".into(),
            Kind::Logical { is_and: true, .. } => "&&".into(),
            Kind::Logical { is_and: false, .. } => "||".into(),
            Kind::Default => "default".into(),
            Kind::Element { .. } => "element".into(),
            Kind::Length(_) => "length".into(),
            Kind::Assign { .. } => "assign".into(),
            Kind::Environment(id) => format!("closure that holds {}", self.local(*id)),
            Kind::Statement(_) => "statement".into(),
            Kind::Allocate => "new".into(),
            Kind::NewArray(_) => "new array of length".into(),
            Kind::ArrayOf(_) => "new array of".into(),
            Kind::Conditional { .. } => "conditional".into(),
            Kind::IsNull(_) => "is null".into(),
            Kind::Concatenate(_) => "concatenate".into(),
            Kind::Interpolate(_) => "interpolate".into(),
            Kind::Sequence { .. } => "sequence".into(),
            Kind::Throw(_) => "throw".into(),
            Kind::Error => "error".into(),
        }
    }

    fn callee(self, callee: &Callee) -> String {
        match callee {
            Callee::Method { method, is_virtual: true, .. } => {
                format!("virtual {}", self.symbols.display_method(method))
            }
            Callee::Method { method, .. } => self.symbols.display_method(method),
            Callee::Function { function, .. } => self.function(*function),
            Callee::Delegate(_) => "delegate".to_owned(),
        }
    }
}

fn constant(value: &Constant, ty: Type) -> String {
    match value {
        Constant::Null => "null".to_owned(),
        Constant::Bool(value) => value.to_string(),
        Constant::Integer(code) if ty == Type::CHAR => {
            format!("{:?}", char::from_u32(*code as u32).unwrap_or(char::REPLACEMENT_CHARACTER))
        }
        Constant::Integer(value) => value.to_string(),
        Constant::Real(value) if ty == Type::FLOAT => format!("{:?}", *value as f32),
        Constant::Real(value) => format!("{value:?}"),
        Constant::String(text) => format!("{:?}", String::from_utf16_lossy(text)),
    }
}

fn symbol(operator: BinaryOperator) -> &'static str {
    match operator {
        BinaryOperator::Add => "+",
        BinaryOperator::Subtract => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Remainder => "%",
        BinaryOperator::And => "&",
        BinaryOperator::Or => "|",
        BinaryOperator::Xor => "^",
        BinaryOperator::ShiftLeft => "<<",
        BinaryOperator::ShiftRight => ">>",
        BinaryOperator::ShiftRightUnsigned => ">>>",
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::LessOrEqual => "<=",
        BinaryOperator::Greater => ">",
        BinaryOperator::GreaterOrEqual => ">=",
    }
}

//! Writes the code by which `Instantiate` copies an object: what Unity would get by serializing it and reading it
//! back. `library/unity/engine/cloning.mini` has the methods that it calls.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::draft::{Draft, Writer};
use super::{annotations, library};
use crate::check::build;
use crate::check::declare::{Declarations, blank_method};
use crate::check::model::{
    Access, BinaryOperator, Conversion, DefinitionKind, Expression, ExpressionKind, FieldRef, KnownType,
    Loop, Method, MethodKind, MethodRef, Parameter, Statement, StatementKind, Type,
};
use crate::syntax::Diagnostic;

/// Unity serializes data no deeper than this, which is also how it ends a cycle.
const DEEPEST: usize = 10;
/// Only generic classes that hold ever larger instances of themselves get here.
const MOST_COPIERS: usize = 10_000;

/// How one value is copied.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A number, an enum, or one of the engine's structs.
    Plain,
    Text,
    /// To a `UnityEngine.Object`.
    Reference,
    /// A `[Serializable]` class or struct, field by field. It is copied as its declared type.
    Inline,
}

/// `None` for a type that is not serialized.
fn form_of(program: &Declarations, ty: Type) -> Option<Form> {
    let symbols = &program.symbols;
    if library::is_a(symbols, ty, library::OBJECT) {
        return Some(Form::Reference);
    }
    let id = symbols.definition_of(ty)?;
    let definition = &symbols[id];
    let is_of_engine = definition.is_library && *definition.namespace == *library::NAMESPACE;
    match definition.kind {
        _ if ty == Type::STRING => Some(Form::Text),
        _ if symbols.scalar(ty).is_some() => Some(Form::Plain),
        DefinitionKind::Struct if is_of_engine => Some(Form::Plain),
        DefinitionKind::Class | DefinitionKind::Struct
            if !definition.is_abstract
                && !annotations::on_type(program, id, "Serializable").is_empty()
                && !symbols.mentions(ty, &|part| symbols.is_parameter(part)) =>
        {
            Some(Form::Inline)
        }
        _ => None,
    }
}

/// The fields that are serialized if their types can be, inherited ones too.
fn serialized_fields(program: &Declarations, ty: Type) -> Vec<FieldRef> {
    let symbols = &program.symbols;
    let mut found = Vec::new();
    for owner in symbols.ancestry(ty) {
        let Some(definition) = symbols.definition_of(owner) else { continue };
        let included = annotations::on_members(program, definition, "SerializeField");
        let excluded = annotations::on_members(program, definition, "NonSerialized");
        for (id, _) in symbols.instance_fields(owner) {
            let field = &symbols[id];
            let is_offered = field.access == Access::Public || included.contains_key(&field.span);
            if is_offered && !field.is_readonly && !excluded.contains_key(&field.span) {
                found.push(FieldRef { id, owner });
            }
        }
    }
    found
}

/// The method that copies each [`Form::Inline`] type at each depth.
#[derive(Default)]
pub struct Copiers(FxHashMap<(Type, usize), MethodRef>);

impl Copiers {
    /// Overrides `CopyFieldsOf`.
    pub fn write(&mut self, writer: &mut Writer, class: Type) {
        let mut draft = writer.overriding(class, "CopyFieldsOf");
        let mut code = Vec::new();
        let original = draft.keep(draft.parameter(0).converted(Conversion::Down, class), &mut code);
        let copy = draft.this();
        code.extend(self.copy_fields(writer, &mut draft, &original, &copy, 0));
        writer.finish(draft, code);
    }

    fn copy_fields(
        &mut self,
        writer: &mut Writer,
        draft: &mut Draft,
        original: &Expression,
        copy: &Expression,
        depth: usize,
    ) -> Vec<Statement> {
        let mut code = Vec::new();
        for field in serialized_fields(writer.program, original.ty) {
            let from = build::field(writer.symbols(), Some(original.clone()), field, draft.span);
            let value = match self.copy_collection(writer, draft, &from, depth, &mut code) {
                Some(collection) => Some(collection),
                None => self.copy_value(writer, from, depth),
            };
            let to = build::field(writer.symbols(), Some(copy.clone()), field, draft.span);
            code.extend(value.map(|value| build::assign(to, value, draft.span).into_statement()));
        }
        code
    }

    /// Adds the code that copies an array or a list, and gives the copy. One of arrays or lists is not serialized.
    fn copy_collection(
        &mut self,
        writer: &mut Writer,
        draft: &mut Draft,
        from: &Expression,
        depth: usize,
        code: &mut Vec<Statement>,
    ) -> Option<Expression> {
        let symbols = writer.symbols();
        let span = draft.span;
        let is_list = symbols.is_known(from.ty, KnownType::List);
        let element = if is_list { symbols.arguments_of(from.ty)[0] } else { symbols.element_of(from.ty)? };
        let items = draft.temporary(symbols.array_of(element));
        let index = draft.temporary(Type::INT);
        let item = build::element(items.clone(), index.clone(), element, span);
        let copied_item = self.copy_value(writer, item.clone(), depth)?;

        let shallow =
            helper(writer, if is_list { "ShallowList" } else { "ShallowArray" }, element, from.clone());
        let copy = draft.keep(shallow, code);
        if form_of(writer.program, element) != Some(Form::Plain) {
            let array = if is_list { helper(writer, "ItemsOf", element, copy.clone()) } else { copy.clone() };
            code.push(build::assign(items.clone(), array, span).into_statement());
            code.extend(for_each(items, index, build::assign(item, copied_item, span)));
        }
        Some(copy)
    }

    /// `None` if the value is not serialized.
    fn copy_value(&mut self, writer: &mut Writer, value: Expression, depth: usize) -> Option<Expression> {
        let Expression { ty, span, .. } = value;
        Some(match form_of(writer.program, ty)? {
            Form::Plain => value,
            Form::Text => writer.call_library((library::COPIER, "NonNull"), &[], vec![value], span),
            Form::Reference => helper(writer, "Reference", ty, value),
            Form::Inline => {
                let copier = self.copier(writer, ty, depth + 1)?;
                writer.call(None, copier, vec![value], span)
            }
        })
    }

    /// `static T Copy(T original)`
    fn copier(&mut self, writer: &mut Writer, ty: Type, depth: usize) -> Option<MethodRef> {
        if depth > DEEPEST || !self.has_room(writer.program, ty) {
            return None;
        }
        if let Some(known) = self.0.get(&(ty, depth)) {
            return Some(known.clone());
        }
        let method = declare_copier(writer.program, ty);
        self.0.insert((ty, depth), method.clone());

        let mut draft = Draft::new(writer.symbols(), method.id);
        let mut code = Vec::new();
        let source = helper(writer, "Source", ty, draft.parameter(0));
        let original = draft.keep(source, &mut code);
        let target = writer.call_library((library::COPIER, "Target"), &[ty], Vec::new(), draft.span);
        let copy = draft.keep(target, &mut code);
        code.extend(self.copy_fields(writer, &mut draft, &original, &copy, depth));
        code.push(build::returning(helper(writer, "Filled", ty, copy)));
        writer.finish(draft, code);
        Some(method)
    }

    fn has_room(&self, program: &mut Declarations, ty: Type) -> bool {
        let has_room = self.0.len() < MOST_COPIERS;
        if !has_room && program.diagnostics.is_empty() {
            let class = &program.symbols[program.symbols.definition_of(ty).expect("it has fields")];
            let message = format!("serializing `{}` takes more than {MOST_COPIERS} types", class.name);
            let hint = "mark the fields that hold larger instances of it `[NonSerialized]`";
            program.diagnostics.push(Diagnostic::error(class.span, message).with_hint(hint));
        }
        has_room
    }
}

fn declare_copier(program: &mut Declarations, ty: Type) -> MethodRef {
    let class = program.library_type(library::COPIER);
    let symbols = &mut program.symbols;
    let owner = symbols.definition_of(class).expect("a class is declared");
    let span = symbols[owner].span;
    let method = Method {
        is_static: true,
        parameters: Rc::new([Parameter::plain("original", ty, span)]),
        result: ty,
        ..blank_method(&format!("Copy<{}>", symbols.display(ty)), owner, MethodKind::Ordinary, span)
    };
    MethodRef::new(symbols.methods.push(method), class)
}

/// Calls a generic method of `Copier`.
fn helper(writer: &mut Writer, name: &str, type_argument: Type, argument: Expression) -> Expression {
    let span = argument.span;
    writer.call_library((library::COPIER, name), &[type_argument], vec![argument], span)
}

/// `for (index = 0; index < array.Length; index++) effect;`
fn for_each(array: Expression, index: Expression, effect: Expression) -> [Statement; 2] {
    let span = array.span;
    let length = build::node(ExpressionKind::Length(Box::new(array)), Type::INT, span);
    let repeated = Loop {
        locals: Vec::new(),
        tests_first: true,
        condition: build::binary(BinaryOperator::Less, index.clone(), length, span),
        body: effect.into_statement(),
        step: vec![build::increment(index.clone())],
    };
    let start = build::assign(index, build::int(0, span), span);
    [start.into_statement(), build::statement(StatementKind::Loop(Box::new(repeated)), span)]
}

//! The `ast` stage, from a file down to its members. `syntax` goes on from their bodies.

use bumpalo::Bump;

use super::FrontEndDump;
use super::outline::Outline;
use super::syntax::{Syntax, passing};
use crate::explain::Selection;
use crate::explain::selection::Candidate;
use crate::syntax::tree::{
    Attribute, Body, CompilationUnit, Event, Generics, Member, Method, Modifiers, Namespace, Parameter,
    Property, Statement, StatementKind, TypeDeclaration, TypeDeclarationKind, UsingKind,
};
use crate::syntax::{self, Origin, Sources, Span};

/// The name that `--method` has for the top-level statements.
const TOP_LEVEL: &str = "Program.Main";

pub fn dump(sources: &Sources, selection: &Selection) -> FrontEndDump {
    let (arena, tree, mut outline) = (Bump::new(), Syntax { sources }, Outline::default());
    let mut candidates = Vec::new();
    for file in sources.files() {
        let (unit, errors) = syntax::parse(&arena, file);
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut offer = |name, item| {
            candidates.push(Candidate { item, name, is_library: file.origin() == Origin::Library })
        };
        if selection.method.is_none() {
            offer(file.name().to_owned(), Part::File(unit));
            continue;
        }
        if !unit.statements.is_empty() {
            offer(TOP_LEVEL.to_owned(), Part::File(CompilationUnit { root: Namespace::default(), ..unit }));
        }
        let mut offer_member = |name, member| offer(name, Part::Member(member));
        each_local_function(TOP_LEVEL, unit.statements, &mut offer_member);
        each_member(&unit.root, &mut offer_member);
    }
    Ok(selection.choose(candidates).map(|parts| {
        for part in parts {
            match part {
                Part::Member(member) => tree.member(&mut outline, &member),
                Part::File(unit) => {
                    outline.heading(sources.file(unit.span.file).name());
                    unit.statements.iter().for_each(|statement| tree.statement(&mut outline, statement));
                    tree.namespace(&mut outline, &unit.root);
                }
            }
        }
        outline.finish()
    }))
}

enum Part<'a> {
    File(CompilationUnit<'a>),
    Member(Member<'a>),
}

fn each_member<'a>(namespace: &Namespace<'a>, visit: &mut impl FnMut(String, Member<'a>)) {
    fn of_type<'a>(ty: &TypeDeclaration<'a>, visit: &mut impl FnMut(String, Member<'a>)) {
        for &member in members(ty) {
            match member {
                Member::Method(method) => with_local_functions(ty.name.text, method, visit),
                Member::Property(it) => visit(format!("{}.{}", ty.name.text, it.name.text), member),
                Member::Constructor(_) => visit(format!("{}..ctor", ty.name.text), member),
                Member::Finalizer(_) => visit(format!("{}.Finalize", ty.name.text), member),
                Member::Type(inner) => of_type(inner, visit),
                Member::Field(_) | Member::Event(_) | Member::Operator(_) | Member::Error => {}
            }
        }
    }
    namespace.types.iter().for_each(|ty| of_type(ty, visit));
    namespace.namespaces.iter().for_each(|inner| each_member(inner, visit));
}

fn with_local_functions<'a>(owner: &str, method: &'a Method<'a>, visit: &mut impl FnMut(String, Member<'a>)) {
    let name = format!("{owner}.{}", method.name.text);
    visit(name.clone(), Member::Method(method));
    if let Some(Body::Block(block)) = method.body {
        each_local_function(&name, block.statements, visit);
    }
}

/// Those among a function's own statements. One in an inner block is seen only in the function around it.
fn each_local_function<'a>(
    owner: &str,
    statements: &[Statement<'a>],
    visit: &mut impl FnMut(String, Member<'a>),
) {
    for statement in statements {
        if let StatementKind::LocalFunction(method) = statement.kind {
            with_local_functions(owner, method, visit);
        }
    }
}

fn members<'a>(ty: &TypeDeclaration<'a>) -> &'a [Member<'a>] {
    use TypeDeclarationKind::{Class, Interface, Struct};
    if let Class(members) | Struct(members) | Interface(members) = ty.kind { members } else { &[] }
}

/// What any declaration starts with.
struct Head<'a> {
    title: String,
    span: Span,
    modifiers: Modifiers,
    attributes: &'a [Attribute<'a>],
    parameters: &'a [Parameter<'a>],
}

impl Syntax<'_> {
    fn namespace(self, out: &mut Outline, namespace: &Namespace) {
        for using in namespace.usings {
            out.quote_start_of(self.sources, using.target.span);
            let prefix = match using.kind {
                UsingKind::Namespace => String::new(),
                UsingKind::Static => "static ".to_owned(),
                UsingKind::Alias(alias) => format!("{} = ", alias.text),
            };
            out.leaf(&format!("using {prefix}{}", self.ty(&using.target)));
        }
        namespace.types.iter().for_each(|ty| self.type_declaration(out, ty));
        for inner in namespace.namespaces {
            let path: Vec<_> = inner.path.iter().map(|name| name.text).collect();
            out.node(&format!("namespace {}", path.join(".")), "", |out| self.namespace(out, inner));
        }
    }

    fn type_declaration(self, out: &mut Outline, ty: &TypeDeclaration) {
        let name = format!("{}{}", ty.name.text, generic_parameters(&ty.generics));
        let primary = ty.primary.map_or(&[][..], |primary| primary.parameters);
        let (title, parameters) = match ty.kind {
            _ if ty.is_record => (format!("record {name}"), primary),
            TypeDeclarationKind::Class(_) => (format!("class {name}"), primary),
            TypeDeclarationKind::Struct(_) => (format!("struct {name}"), primary),
            TypeDeclarationKind::Interface(_) => (format!("interface {name}"), &[][..]),
            TypeDeclarationKind::Enum(_) => (format!("enum {name}"), &[][..]),
            TypeDeclarationKind::Delegate { result, parameters } => {
                (format!("delegate {name}: {}", self.ty(result)), parameters)
            }
        };
        let head = Head {
            title,
            span: ty.name.span,
            modifiers: ty.modifiers,
            attributes: ty.attributes,
            parameters,
        };
        self.declaration(out, head, |out| {
            ty.bases.iter().for_each(|base| out.leaf(&format!("base {}", self.ty(base))));
            members(ty).iter().for_each(|member| self.member(out, member));
            if let TypeDeclarationKind::Enum(values) = ty.kind {
                values.iter().for_each(|it| self.over(out, &format!("member {}", it.name.text), it.value));
            }
        });
    }

    fn member(self, out: &mut Outline, member: &Member) {
        match *member {
            Member::Type(ty) => self.type_declaration(out, ty),
            Member::Method(method) => self.method(out, method),
            Member::Property(property) => self.property(out, property),
            Member::Event(event) => self.event(out, event),
            Member::Finalizer(it) => out.node("finalizer", "", |out| self.body(out, it.body)),
            Member::Field(it) => {
                for declarator in it.declarators {
                    let (name, modifiers, attributes) = (declarator.name, it.modifiers, it.attributes);
                    let title = format!("field {}: {}", name.text, self.ty(&it.ty));
                    let head = Head { title, span: name.span, modifiers, attributes, parameters: &[] };
                    self.declaration(out, head, |out| self.each(out, declarator.initializer));
                }
            }
            Member::Constructor(it) => {
                let (modifiers, attributes, parameters) = (it.modifiers, it.attributes, it.parameters);
                let head = Head {
                    title: "constructor".into(),
                    span: it.name.span,
                    modifiers,
                    attributes,
                    parameters,
                };
                self.declaration(out, head, |out| {
                    if let Some(first) = it.initializer {
                        let title = if first.calls_base { "call base" } else { "call this" };
                        out.node(title, "", |out| self.arguments(out, first.arguments));
                    }
                    self.body(out, it.body);
                });
            }
            Member::Operator(it) => {
                let (modifiers, attributes, parameters) = (it.modifiers, it.attributes, it.parameters);
                let title = format!("{}: {}", self.sources.text(it.span), self.ty(&it.result));
                let head = Head { title, span: it.span, modifiers, attributes, parameters };
                self.declaration(out, head, |out| self.body(out, it.body));
            }
            Member::Error => out.leaf("error"),
        }
    }

    pub(super) fn method(self, out: &mut Outline, method: &Method) {
        let Method { name, modifiers, attributes, parameters, .. } = *method;
        let title = format!(
            "method {}{}: {}",
            name.text,
            generic_parameters(&method.generics),
            self.ty(&method.result)
        );
        let head = Head { title, span: name.span, modifiers, attributes, parameters };
        self.declaration(out, head, |out| self.body(out, method.body));
    }

    fn property(self, out: &mut Outline, property: &Property) {
        let Property { name, modifiers, attributes, parameters, .. } = *property;
        let title = format!("property {}: {}", name.text, self.ty(&property.ty));
        self.declaration(out, Head { title, span: name.span, modifiers, attributes, parameters }, |out| {
            for (word, accessor) in [("get", property.getter), ("set", property.setter)] {
                accessor.iter().for_each(|accessor| out.node(word, "", |out| self.body(out, accessor.body)));
            }
            self.each(out, property.initializer);
        });
    }

    fn event(self, out: &mut Outline, event: &Event) {
        let Event { field, accessors, .. } = event;
        for declarator in field.declarators {
            let title = format!("event {}: {}", declarator.name.text, self.ty(&field.ty));
            let span = declarator.name.span;
            let head = Head {
                title,
                span,
                modifiers: field.modifiers,
                attributes: field.attributes,
                parameters: &[],
            };
            self.declaration(out, head, |out| {
                for (word, accessor) in ["add", "remove"].into_iter().zip(accessors.iter().flatten()) {
                    out.node(word, "", |out| self.body(out, accessor.body));
                }
                self.each(out, declarator.initializer);
            });
        }
    }

    fn declaration(self, out: &mut Outline, head: Head, rest: impl FnOnce(&mut Outline)) {
        out.quote_start_of(self.sources, head.span);
        let modifiers: Vec<_> = head.modifiers.iter().map(|modifier| modifier.keyword()).collect();
        out.node(&head.title, &modifiers.join(" "), |out| {
            for Attribute { name, arguments, .. } in head.attributes {
                out.node(&format!("attribute {}", self.ty(name)), "", |out| self.arguments(out, arguments));
            }
            for it in head.parameters {
                let title = format!("parameter {}{}: {}", passing(it.passing), it.name.text, self.ty(&it.ty));
                self.over(out, &title, it.default);
            }
            rest(out);
        });
    }
}

fn generic_parameters(generics: &Generics) -> String {
    let names: Vec<_> = generics.parameters.iter().map(|parameter| parameter.name.text).collect();
    if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) }
}

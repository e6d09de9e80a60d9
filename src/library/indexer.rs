//! Writes the [`index`](super::index), from the tokens and the syntax trees of the whole library.

use std::ops::Range;

use bumpalo::Bump;

use super::index::{self, ALWAYS};
use crate::syntax::tree::{self, Member, Modifier, TypeDeclarationKind};
use crate::syntax::{self, SourceFile, Sources, Span};

/// Panics if the library has a syntax error.
pub fn write(sources: &Sources, fingerprint: u64) -> String {
    let arena = Bump::new();
    let mut rows = Vec::new();
    for (number, file) in sources.files().iter().enumerate() {
        let (unit, errors) = syntax::parse(&arena, file);
        assert!(errors.is_empty(), "{}", syntax::render(sources, &errors));
        let tokens = syntax::tokens(file).expect("the file has been parsed");
        let indexer = Indexer { file, number, tokens: tokens.iter().map(|it| it.start..it.end).collect() };
        for namespace in unit.root.namespaces {
            let is_flat = namespace.namespaces.is_empty() && namespace.usings.is_empty();
            assert!(is_flat, "{}: a namespace of the library holds only types", file.name());
            let path: Vec<_> = namespace.path.iter().map(|name| name.text).collect();
            rows.extend(namespace.types.iter().map(|it| (it.name.text, indexer.row(&path.join("."), it))));
        }
        assert!(unit.root.types.is_empty(), "{}: a type of the library needs a namespace", file.name());
    }
    // The sort is stable, so the parts of a class stay in order.
    rows.sort_by_key(|&(name, _)| name);
    rows.into_iter().fold(index::title(fingerprint), |text, (_, row)| text + &row + "\n")
}

/// The tree says where each name is, and the tokens around a name say how far its declaration reaches.
struct Indexer<'a> {
    file: &'a SourceFile,
    number: usize,
    tokens: Vec<Range<u32>>,
}

impl Indexer<'_> {
    fn row(&self, namespace: &str, declaration: &tree::TypeDeclaration) -> String {
        use TypeDeclarationKind::*;
        let name = self.token_at(declaration.name.span);
        let (head_end, closing_brace, members) = match declaration.kind {
            Class(members) | Struct(members) | Interface(members) => {
                let opening_brace = self.next("{", name);
                let closing_brace = self.partner(opening_brace);
                (opening_brace + 1, closing_brace..closing_brace + 1, members)
            }
            Enum(_) => (self.next("}", name) + 1, 0..0, &[][..]),
            Delegate { .. } => (self.next(";", name) + 1, 0..0, &[][..]),
        };
        let mut columns = vec![
            declaration.name.text.to_owned(),
            declaration.generics.parameters.len().to_string(),
            namespace.to_owned(),
            self.number.to_string(),
            if members.iter().any(is_extension) { "extends" } else { "-" }.to_owned(),
            self.bytes(0..self.next("namespace", 0)),
            self.bytes(self.start_of_declaration(name)..head_end),
            self.bytes(name - 1..name + 1),
            self.bytes(closing_brace.clone()),
        ];

        // Each member ends where the next one starts.
        let start_of = |member| self.start_of_declaration(self.token_at(place_of(member)));
        let ends = members.iter().skip(1).map(start_of).chain([closing_brace.start]);
        for (member, end) in members.iter().zip(ends) {
            let bytes = self.bytes(start_of(member)..end);
            let names = names_of(member, matches!(declaration.kind, Interface(_)));
            columns.extend(names.iter().map(|name| format!("{name} {bytes}")));
        }
        columns.join("\t")
    }

    fn text(&self, token: usize) -> &str {
        let Range { start, end } = self.tokens[token];
        &self.file.text()[start as usize..end as usize]
    }

    fn token_at(&self, span: Span) -> usize {
        self.tokens.partition_point(|token| token.end <= span.start)
    }

    fn next(&self, text: &str, from: usize) -> usize {
        (from..).find(|&token| self.text(token) == text).expect("the search ends at the token")
    }

    fn partner(&self, opening_brace: usize) -> usize {
        let mut depth = 0;
        let closes = |&token: &usize| {
            match self.text(token) {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
            depth == 0
        };
        (opening_brace..).find(closes).expect("the braces balance")
    }

    /// Before a name stand attributes, modifiers and a type, none of which holds a brace or a semicolon.
    fn start_of_declaration(&self, name: usize) -> usize {
        (0..name).rfind(|&token| matches!(self.text(token), "{" | "}" | ";")).map_or(0, |token| token + 1)
    }

    /// The bytes that some tokens cover, as the index spells them.
    fn bytes(&self, tokens: Range<usize>) -> String {
        match &self.tokens[tokens] {
            [] => "0-0".to_owned(),
            all => format!("{}-{}", all[0].start, all[all.len() - 1].end),
        }
    }
}

fn is_extension(member: &Member) -> bool {
    matches!(member, Member::Method(method) if method.parameters.first().is_some_and(|first| first.is_this))
}

/// Where a member's name is written.
fn place_of(member: &Member) -> Span {
    match member {
        Member::Field(field) => field.declarators[0].name.span,
        Member::Method(method) => method.name.span,
        Member::Event(event) => event.field.declarators[0].name.span,
        Member::Constructor(constructor) | Member::Finalizer(constructor) => constructor.name.span,
        Member::Property(property) => property.name.span,
        Member::Operator(operator) => operator.span,
        Member::Type(nested) => nested.name.span,
        Member::Error => unreachable!("the file has no syntax error"),
    }
}

/// The names that ask for a member. No name asks for what gives a type its size or its initial state, nor
/// for an operator.
fn names_of<'a>(member: &Member<'a>, is_in_interface: bool) -> Vec<&'a str> {
    match member {
        Member::Field(field) => {
            let is_initialized = field.declarators.iter().any(|it| it.initializer.is_some());
            if field.modifiers.has(Modifier::Const)
                || field.modifiers.has(Modifier::Static) && !is_initialized
            {
                field.declarators.iter().map(|it| it.name.text).collect()
            } else {
                vec![ALWAYS]
            }
        }
        Member::Property(property) if !property.parameters.is_empty() => vec!["this[]"],
        Member::Property(property) if !is_in_interface && is_automatic(property) => vec![ALWAYS],
        Member::Property(property) => vec![property.name.text],
        Member::Method(method) => vec![property_served_by(method.name.text).unwrap_or(method.name.text)],
        Member::Type(nested) => vec![nested.name.text],
        Member::Constructor(_)
        | Member::Finalizer(_)
        | Member::Event(_)
        | Member::Operator(_)
        | Member::Error => vec![ALWAYS],
    }
}

/// Whether a property may have a field behind it.
fn is_automatic(property: &tree::Property) -> bool {
    !property.modifiers.has(Modifier::Abstract) && property.getter.is_some_and(|getter| getter.body.is_none())
}

/// A method such as `get_Count` stands in for an accessor of every array, so it is read with the property.
fn property_served_by(method: &str) -> Option<&str> {
    let stem = method.strip_prefix("get_").or_else(|| method.strip_prefix("set_"))?;
    Some(if stem == "Item" { "this[]" } else { stem })
}

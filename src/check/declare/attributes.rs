//! Attributes. A few are words to the compiler, as are those by which the library describes itself. Any other
//! must name a class, and changes nothing, since there is no reflection to read it.

use super::{Container, Declarations, Scope};
use crate::check::model::{AllocatesFor, KnownType, MethodAttributes, Type};
use crate::syntax::tree::{self, BinaryOperator, ExpressionKind, Literal};

/// What an attribute is written on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Type,
    Field,
    /// An event too.
    Property,
    Parameter,
    /// A constructor, accessor, operator or local function too.
    Method,
}

/// Each one's name and namespace, and what it goes on.
const KNOWN: [(&str, &str, Target, &str); 7] = [
    ("Flags", "System", Target::Type, "an enum"),
    ("Conditional", "System.Diagnostics", Target::Method, "a method"),
    ("ThreadStatic", "System", Target::Field, "a field"),
    ("Serializable", "System", Target::Type, "a type"),
    ("MethodImpl", "System.Runtime.CompilerServices", Target::Method, "a method"),
    ("CallerArgumentExpression", "System.Runtime.CompilerServices", Target::Parameter, "a parameter"),
    ("BurstCompile", "Unity.Burst", Target::Method, "a method or a type"),
];

/// The namespaces that exist for the attributes' sake.
pub(super) fn namespaces() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().map(|&(_, namespace, ..)| namespace)
}

#[derive(Default)]
pub(super) struct Attributes {
    pub of_method: MethodAttributes,
    pub is_thread_static: bool,
    pub is_flags: bool,
    /// The symbol of each `[Conditional]`.
    pub conditions: Vec<String>,
    /// The parameter that a `[CallerArgumentExpression]` names.
    pub quoted_parameter: Option<String>,
}

impl<'a> Declarations<'a> {
    pub(super) fn attributes(
        &mut self,
        scope: &Scope,
        written: &[tree::Attribute<'a>],
        target: Target,
    ) -> Attributes {
        let (mut all, mut seen) = (Attributes::default(), Vec::new());
        for attribute in written {
            if scope.is_library && read_library_attribute(attribute, &mut all.of_method).is_some() {
                continue;
            }
            let Some(name) = self.attribute_name(scope, attribute, target) else { continue };
            let span = attribute.name.span;
            if seen.contains(&name) && name != "Conditional" {
                self.error(span, format!("`[{name}]` is written twice"), "remove one");
            }
            seen.push(name);
            match (name, attribute.arguments) {
                ("MethodImpl", [options]) => self.method_options(options.value, &mut all.of_method),
                ("MethodImpl", []) | ("Serializable", []) => {}
                ("Flags", []) => all.is_flags = true,
                ("Conditional", [symbol])
                    if let ExpressionKind::Literal(Literal::String(text)) = symbol.value.kind =>
                {
                    all.conditions.push(String::from_utf16_lossy(text));
                }
                ("CallerArgumentExpression", [quoted]) if let Some(text) = name_in(quoted.value) => {
                    all.quoted_parameter = Some(text);
                }
                ("ThreadStatic", []) => all.is_thread_static = true,
                // Its arguments only tune the code that Burst makes.
                ("BurstCompile", _) => all.of_method.burst = true,
                _ => self.refuse(span, &format!("`[{name}]` with these arguments"), "remove them"),
            }
        }
        all
    }

    /// The short name of a known attribute that is in scope and in its place.
    fn attribute_name(
        &mut self,
        scope: &Scope,
        attribute: &tree::Attribute<'a>,
        target: Target,
    ) -> Option<&'static str> {
        let written = &attribute.name;
        let tree::TypeKind::Named { qualifier, name, .. } = written.kind else { return None };
        let short = name.text.strip_suffix("Attribute").unwrap_or(name.text);
        let Some(&(name, namespace, place, noun)) = KNOWN.iter().find(|(known, ..)| *known == short) else {
            self.check_attribute_class(scope, written, short);
            return None;
        };
        if attribute.has_target {
            self.refuse(
                written.span,
                &format!("`[{name}]` with a target"),
                &format!("write it directly on {noun}"),
            );
            return None;
        }
        let is_in_scope = match qualifier.map(|qualifier| self.resolve_container(scope, qualifier)) {
            Some(outer) => matches!(outer, Container::Namespace(outer) if *outer == *namespace),
            None => self.is_imported(scope, namespace),
        };
        let fits = place == target || (name, target) == ("BurstCompile", Target::Type);
        if !is_in_scope {
            self.report_missing_using(written.span, name, namespace);
        } else if !fits {
            self.error(written.span, format!("`[{name}]` goes only on {noun}"), "move it or remove it");
        }
        fits.then_some(name)
    }

    /// `[Note]` means the class `NoteAttribute`, or else `Note`.
    fn check_attribute_class(&mut self, scope: &Scope, written: &tree::Type<'a>, short: &'a str) {
        let tree::TypeKind::Named { qualifier, name, .. } = written.kind else { return };
        let outer = qualifier.map(|qualifier| self.resolve_container(scope, qualifier));
        let candidates = [self.keep_text(&format!("{short}Attribute")), name.text];
        let is_declared = candidates.into_iter().any(|text| {
            let name = tree::Name { text, ..name };
            let found = match &outer {
                Some(outer) => self.find_inside(scope, outer, name, &[]),
                None => self.find_container(scope, name, &[]),
            };
            self.is_lost(text)
                || matches!(found, Some(Container::Type(class)) if self.is_attribute_class(class))
        });
        if !is_declared {
            let way_round = format!("remove it, or declare `class {short}Attribute : Attribute {{ }}`");
            self.refuse(written.span, &format!("the attribute `[{short}]`"), &way_round);
        }
    }

    fn is_attribute_class(&mut self, mut class: Type) -> bool {
        // A class of the library may have been read just now, and not have its base yet.
        while let Some(id) =
            self.symbols.definition_of(class).filter(|_| !self.symbols.is_known(class, KnownType::Attribute))
        {
            self.resolve_bases(id);
            let Some(base) = self.symbols.base_of(class) else { return false };
            class = base;
        }
        true
    }

    fn method_options(&mut self, options: &tree::Expression, all: &mut MethodAttributes) {
        let option = match options.kind {
            ExpressionKind::Binary { operator: BinaryOperator::BitOr, left, right } => {
                self.method_options(left, all);
                return self.method_options(right, all);
            }
            ExpressionKind::Member { target, name, .. }
                if self.sources.text(target.span).ends_with("MethodImplOptions") =>
            {
                name.text
            }
            _ => "",
        };
        match option {
            "NoInlining" => all.no_inlining = true,
            "AggressiveInlining" => all.aggressive_inlining = true,
            _ => {
                let feature = format!("the option `{}`", self.sources.text(options.span));
                let way_round =
                    "Mini has `MethodImplOptions.NoInlining` and `MethodImplOptions.AggressiveInlining`";
                self.refuse(options.span, &feature, way_round);
            }
        }
    }
}

/// The `x` of `"x"` or `nameof(x)`.
fn name_in(written: &tree::Expression) -> Option<String> {
    match written.kind {
        ExpressionKind::Literal(Literal::String(text)) => Some(String::from_utf16_lossy(text)),
        ExpressionKind::Call { arguments: [only], .. }
            if let ExpressionKind::Name { name, .. } = only.value.kind =>
        {
            Some(name.text.to_owned())
        }
        _ => None,
    }
}

/// `None` if it is not one of the library's own, which [`MethodAttributes`] explains.
fn read_library_attribute(attribute: &tree::Attribute, all: &mut MethodAttributes) -> Option<()> {
    let tree::TypeKind::Named { name, .. } = attribute.name.kind else { return None };
    match (name.text, attribute.arguments) {
        ("Pure", []) => all.is_pure = true,
        ("DoesNotReturn", []) => all.does_not_return = true,
        ("Frame", []) => all.is_frame = true,
        ("StartsThread", []) => all.starts_thread = true,
        ("LongSearch", []) => all.is_long_search = true,
        ("AlsoForDecimal", []) => all.is_also_for_decimal = true,
        ("AllocatesFor", [purpose]) => all.allocates_for = Some(read_purpose(purpose.value)?),
        _ => return None,
    }
    Some(())
}

fn read_purpose(written: &tree::Expression) -> Option<AllocatesFor> {
    let ExpressionKind::Name { name, .. } = written.kind else { return None };
    match name.text {
        "Result" => Some(AllocatesFor::Result),
        "Growth" => Some(AllocatesFor::Growth),
        "Text" => Some(AllocatesFor::Text),
        "Enumeration" => Some(AllocatesFor::Enumeration),
        "Threading" => Some(AllocatesFor::Threading),
        "Engine" => Some(AllocatesFor::Engine),
        _ => None,
    }
}

//! Which modifiers fit where. Each check returns the set that the declaration probably meant, so that one
//! wrong word gives one error.

use std::fmt::Display;

use super::Declarations;
use crate::check::model::{Access, DefinitionId, DefinitionKind};
use crate::syntax::Span;
use crate::syntax::tree::Modifier::{self, *};
use crate::syntax::tree::{self, Modifiers};

pub(super) const ACCESS: [Modifier; 4] = [Public, Private, Protected, Internal];

/// The second of each pair cannot stand beside the first.
#[rustfmt::skip]
const CONFLICTS: [(Modifier, Modifier); 14] = [
    (Public, Private), (Public, Protected), (Public, Internal), (Internal, Private),
    (Const, Static), (Const, Readonly), (Const, Volatile), (Readonly, Volatile),
    (Static, Abstract), (Static, Virtual), (Static, Override),
    (Abstract, Virtual), (Override, Virtual), (Override, New),
];

pub(super) fn keywords(access: Access) -> &'static str {
    match access {
        Access::Private => "private",
        Access::PrivateProtected => "private protected",
        Access::Protected => "protected",
        Access::Internal => "internal",
        Access::ProtectedInternal => "protected internal",
        Access::Public => "public",
    }
}

pub(super) fn written_access(modifiers: Modifiers) -> Option<Access> {
    Some(match ACCESS.map(|modifier| modifiers.has(modifier)) {
        [true, ..] => Access::Public,
        [_, true, true, _] => Access::PrivateProtected,
        [_, _, true, true] => Access::ProtectedInternal,
        [_, true, ..] => Access::Private,
        [_, _, true, _] => Access::Protected,
        [.., true] => Access::Internal,
        _ => return None,
    })
}

pub(super) fn is_virtual(modifiers: Modifiers) -> bool {
    modifiers.has(Virtual) || modifiers.has(Abstract) || modifiers.has(Override)
}

/// What decides the modifiers of a member, beside those that are written.
#[derive(Clone, Copy)]
pub(super) struct Form {
    /// It names an interface, as `IShape.Area` does.
    pub is_explicit: bool,
    pub has_body: bool,
}

impl Declarations<'_> {
    pub(super) fn member_access(&self, owner: DefinitionId, modifiers: Modifiers) -> Access {
        let is_interface = self.symbols[owner].kind == DefinitionKind::Interface;
        written_access(modifiers).unwrap_or(if is_interface { Access::Public } else { Access::Private })
    }

    /// Keeps the modifiers that are in one of the `allowed` lists, and that agree with each other.
    pub(super) fn allow(
        &mut self,
        mut modifiers: Modifiers,
        allowed: &[&[Modifier]],
        noun: impl Display,
        span: Span,
    ) -> Modifiers {
        for modifier in modifiers.iter() {
            if !allowed.iter().any(|list| list.contains(&modifier)) {
                let word = modifier.keyword();
                self.error(span, format!("{noun} cannot be `{word}`"), format!("remove `{word}`"));
                modifiers = modifiers.without(modifier);
            }
        }
        for (kept, dropped) in CONFLICTS {
            modifiers = self.exclude(modifiers, kept, dropped, span);
        }
        self.exclude(modifiers, Abstract, Sealed, span)
    }

    fn exclude(&mut self, modifiers: Modifiers, kept: Modifier, dropped: Modifier, span: Span) -> Modifiers {
        if !modifiers.has(kept) || !modifiers.has(dropped) {
            return modifiers;
        }
        let message = format!("`{}` and `{}` cannot go together", kept.keyword(), dropped.keyword());
        self.error(span, message, format!("remove `{}`", dropped.keyword()));
        modifiers.without(dropped)
    }

    pub(super) fn type_modifiers(
        &mut self,
        outer: Option<DefinitionId>,
        kind: DefinitionKind,
        declaration: &tree::TypeDeclaration,
    ) -> Modifiers {
        let (noun, own): (_, &[_]) = match kind {
            DefinitionKind::Class => ("a class", &[Static, Abstract, Sealed, Partial]),
            DefinitionKind::Struct => ("a struct", &[Readonly, Partial]),
            DefinitionKind::Interface => ("an interface", &[Partial]),
            DefinitionKind::Enum => ("an enum", &[]),
            DefinitionKind::Delegate => ("a delegate", &[]),
        };
        let span = declaration.name.span;
        let mut modifiers = self.allow(declaration.modifiers, &[&ACCESS, &[New], own], noun, span);
        modifiers = self.exclude(modifiers, Static, Sealed, span);
        match outer {
            Some(outer) => self.check_protected(outer, modifiers, span),
            None => self.allow(modifiers, &[&[Public, Internal], own], "a type that is not nested", span),
        }
    }

    /// The modifiers of a field, method, property, operator or constructor of `owner`.
    pub(super) fn member_modifiers(
        &mut self,
        owner: DefinitionId,
        mut modifiers: Modifiers,
        allowed: &[Modifier],
        noun: impl Display,
        span: Span,
    ) -> Modifiers {
        if modifiers.has(Static)
            && modifiers.has(Abstract)
            && self.symbols[owner].kind == DefinitionKind::Interface
        {
            self.refuse(
                span,
                "a `static abstract` member",
                "make it a member of an object, such as a comparer",
            );
            modifiers = modifiers.without(Static);
        }
        let is_static = modifiers.has(Static) || modifiers.has(Const);
        let mut modifiers = self.allow(modifiers, &[&ACCESS, allowed], noun, span);
        let name = &self.symbols[owner].name;
        if self.symbols[owner].is_static && !is_static {
            let hint = if allowed.contains(&Static) {
                "mark this `static`"
            } else {
                "remove this, or the class's `static`"
            };
            self.error(span, format!("the static class `{name}` can have only static members"), hint);
            modifiers = if allowed.contains(&Static) { modifiers.with(Static) } else { modifiers };
        }
        self.check_protected(owner, modifiers, span)
    }

    fn check_protected(&mut self, owner: DefinitionId, modifiers: Modifiers, span: Span) -> Modifiers {
        let definition = &self.symbols[owner];
        if modifiers.has(Protected) && (definition.is_static || definition.kind == DefinitionKind::Struct) {
            let message =
                format!("nothing derives from `{}`, so its members cannot be `protected`", definition.name);
            self.error(span, message, "make this `private`");
        }
        modifiers
    }

    /// The modifiers of a method, property or indexer, which may take part in virtual dispatch.
    pub(super) fn dispatch_modifiers(
        &mut self,
        owner: DefinitionId,
        modifiers: Modifiers,
        form: Form,
        noun: &str,
        span: Span,
    ) -> Modifiers {
        let kind = self.symbols[owner].kind;
        if form.is_explicit {
            let allowed: &[_] = if kind == DefinitionKind::Struct { &[Readonly] } else { &[] };
            return self.allow(modifiers, &[allowed], "an explicit implementation", span);
        }
        let (allowed, place): (&[_], _) = match kind {
            DefinitionKind::Struct => (&[Static, New, Extern, Override, Readonly], "a struct"),
            DefinitionKind::Interface => (&[Static, New, Abstract, Virtual, Sealed], "an interface"),
            _ => (&[Static, New, Extern, Override, Virtual, Abstract, Sealed], "a class"),
        };
        let modifiers =
            self.member_modifiers(owner, modifiers, allowed, format_args!("{noun} of {place}"), span);
        let modifiers = self.exclude(modifiers, Static, Readonly, span);
        let (class, access) = (&self.symbols[owner], self.member_access(owner, modifiers));
        if kind == DefinitionKind::Interface {
            // A member that a class can implement is virtual, with its body as the default.
            return if modifiers.has(Static) || modifiers.has(Sealed) || access == Access::Private {
                modifiers
            } else {
                modifiers.with(if form.has_body { Virtual } else { Abstract })
            };
        }
        if modifiers.has(Abstract) && !class.is_abstract {
            let message = format!("this is abstract, but the class `{}` is not", class.name);
            self.error(span, message, "mark the class `abstract`");
        } else if modifiers.has(Virtual) && class.is_sealed {
            let message = format!("this is virtual, but the class `{}` is sealed", class.name);
            self.error(span, message, "remove `virtual`");
        } else if modifiers.has(Sealed) && !modifiers.has(Override) {
            self.error(span, "only an `override` can be `sealed`", "remove `sealed`");
        } else if is_virtual(modifiers) && !modifiers.has(Override) && access == Access::Private {
            self.error(
                span,
                "a virtual or abstract member cannot be private",
                "mark it `public` or `protected`",
            );
            return modifiers.without(Private).with(Public);
        }
        modifiers
    }
}

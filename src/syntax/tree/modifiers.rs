//! The keywords that may stand before a declaration.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Public,
    Private,
    Protected,
    Internal,
    Static,
    Abstract,
    Sealed,
    Virtual,
    Override,
    New,
    Readonly,
    Const,
    Volatile,
    /// In the library only: the body is an intrinsic or a function of the runtime.
    Extern,
    Partial,
    /// The parser takes these two for modifiers, and then builds an event or a `global using`.
    Event,
    Global,
}

impl Modifier {
    pub const ALL: [Modifier; 17] = {
        use Modifier::*;
        [
            Public, Private, Protected, Internal, Static, Abstract, Sealed, Virtual, Override, New, Readonly,
            Const, Volatile, Extern, Partial, Event, Global,
        ]
    };

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Protected => "protected",
            Self::Internal => "internal",
            Self::Static => "static",
            Self::Abstract => "abstract",
            Self::Sealed => "sealed",
            Self::Virtual => "virtual",
            Self::Override => "override",
            Self::New => "new",
            Self::Readonly => "readonly",
            Self::Const => "const",
            Self::Volatile => "volatile",
            Self::Extern => "extern",
            Self::Partial => "partial",
            Self::Event => "event",
            Self::Global => "global",
        }
    }
}

/// A set of modifiers. The parser refuses a repeated one; the checker decides which fit where.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers(u32);

impl Modifiers {
    pub fn has(self, modifier: Modifier) -> bool {
        self.0 & (1 << modifier as u32) != 0
    }

    pub fn with(self, modifier: Modifier) -> Self {
        Self(self.0 | 1 << modifier as u32)
    }

    pub fn without(self, modifier: Modifier) -> Self {
        Self(self.0 & !(1 << modifier as u32))
    }

    pub fn iter(self) -> impl Iterator<Item = Modifier> {
        Modifier::ALL.into_iter().filter(move |&modifier| self.has(modifier))
    }
}

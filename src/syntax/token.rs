//! The words and signs of the language.

use logos::Logos;

use super::tree::{BinaryOperator as Binary, Modifier, PredefinedType as Predefined};

/// A token, and the bytes of the file that it covers. One that `brackets` made up covers none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn empty(kind: TokenKind, offset: u32) -> Self {
        Self { kind, start: offset, end: offset }
    }
}

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[\s\u{feff}]+")]
pub enum TokenKind {
    /// Any run of non-ASCII characters matches, which keeps the automaton small; the lexer then checks it.
    #[regex(r"@?([A-Za-z_]|[^\x00-\x7F\s\u{feff}])([A-Za-z0-9_]|[^\x00-\x7F\s\u{feff}])*")]
    Name,
    /// Generous too, so that `0b12` or `9.99m` is one token and gets one error.
    #[regex(r"([0-9][0-9_]*(\.[0-9][0-9_]*)?|\.[0-9][0-9_]*)([eE][+-][0-9])?[A-Za-z0-9_]*")]
    Number,

    // These patterns match only the opening. The lexer finds the end.
    #[token("//")]
    LineComment,
    #[token("/*")]
    BlockComment,
    #[token("#")]
    Directive,
    #[token("'")]
    Character,
    #[regex(r#"@?""#)]
    String,
    #[regex(r#"\$*"""+"#)]
    RawString,
    #[regex(r#"(\$|\$@|@\$)""#)]
    OpenInterpolation,

    // The other pieces of an interpolated string, which the lexer makes.
    Text,
    VerbatimText,
    /// Of a raw string: it has no escapes.
    RawText,
    OpenHole,
    Format,
    VerbatimFormat,
    CloseHole,
    CloseInterpolation,

    #[token("void", |_| Predefined::Void)]
    #[token("bool", |_| Predefined::Bool)]
    #[token("char", |_| Predefined::Char)]
    #[token("sbyte", |_| Predefined::SByte)]
    #[token("byte", |_| Predefined::Byte)]
    #[token("short", |_| Predefined::Short)]
    #[token("ushort", |_| Predefined::UShort)]
    #[token("int", |_| Predefined::Int)]
    #[token("uint", |_| Predefined::UInt)]
    #[token("long", |_| Predefined::Long)]
    #[token("ulong", |_| Predefined::ULong)]
    #[token("float", |_| Predefined::Float)]
    #[token("double", |_| Predefined::Double)]
    #[token("string", |_| Predefined::String)]
    #[token("object", |_| Predefined::Object)]
    Predefined(Predefined),

    #[token("public", |_| Modifier::Public)]
    #[token("private", |_| Modifier::Private)]
    #[token("protected", |_| Modifier::Protected)]
    #[token("internal", |_| Modifier::Internal)]
    #[token("abstract", |_| Modifier::Abstract)]
    #[token("sealed", |_| Modifier::Sealed)]
    #[token("virtual", |_| Modifier::Virtual)]
    #[token("override", |_| Modifier::Override)]
    #[token("readonly", |_| Modifier::Readonly)]
    #[token("const", |_| Modifier::Const)]
    #[token("volatile", |_| Modifier::Volatile)]
    #[token("extern", |_| Modifier::Extern)]
    #[token("event", |_| Modifier::Event)]
    Modifier(Modifier),

    // The keywords and signs that the grammar knows only to refuse them.
    #[token("unsafe")]
    RefusedModifier,
    #[token("decimal")]
    Decimal,
    #[token("fixed")]
    Fixed,
    #[token("stackalloc")]
    Stackalloc,
    #[token("->")]
    PointerArrow,

    #[regex("typeof|sizeof")]
    TypeOperator,
    #[regex("implicit|explicit")]
    Conversion,
    #[token("as")]
    As,
    #[token("base")]
    Base,
    #[token("break")]
    Break,
    #[token("case")]
    Case,
    #[token("catch")]
    Catch,
    #[token("checked")]
    Checked,
    #[token("class")]
    Class,
    #[token("continue")]
    Continue,
    #[token("default")]
    Default,
    #[token("delegate")]
    Delegate,
    #[token("do")]
    Do,
    #[token("else")]
    Else,
    #[token("enum")]
    Enum,
    #[token("false")]
    False,
    #[token("finally")]
    Finally,
    #[token("for")]
    For,
    #[token("foreach")]
    Foreach,
    #[token("goto")]
    Goto,
    #[token("if")]
    If,
    #[token("in")]
    In,
    #[token("interface")]
    Interface,
    #[token("is")]
    Is,
    #[token("lock")]
    Lock,
    #[token("namespace")]
    Namespace,
    #[token("new")]
    New,
    #[token("null")]
    Null,
    #[token("operator")]
    Operator,
    #[token("out")]
    Out,
    #[token("params")]
    Params,
    #[token("ref")]
    Ref,
    #[token("return")]
    Return,
    #[token("static")]
    Static,
    #[token("struct")]
    Struct,
    #[token("switch")]
    Switch,
    #[token("this")]
    This,
    #[token("throw")]
    Throw,
    #[token("true")]
    True,
    #[token("try")]
    Try,
    #[token("unchecked")]
    Unchecked,
    #[token("using")]
    Using,
    #[token("while")]
    While,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token(".")]
    Dot,
    #[token("..")]
    DotDot,
    #[token("::")]
    ColonColon,
    #[token(":")]
    Colon,
    #[token("?")]
    Question,
    #[token("=>")]
    Arrow,
    #[token("=")]
    Assign,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("&")]
    Ampersand,
    #[token("|")]
    Bar,
    #[token("^")]
    Caret,
    #[token("!")]
    Bang,
    #[token("~")]
    Tilde,
    #[token("++")]
    PlusPlus,
    #[token("--")]
    MinusMinus,
    #[token("&&")]
    AndAnd,
    #[token("||")]
    OrOr,
    #[token("??")]
    Coalesce,
    #[token("==")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,
    #[token("<<")]
    ShiftLeft,
    #[token("+=", |_| Binary::Add)]
    #[token("-=", |_| Binary::Subtract)]
    #[token("*=", |_| Binary::Multiply)]
    #[token("/=", |_| Binary::Divide)]
    #[token("%=", |_| Binary::Remainder)]
    #[token("&=", |_| Binary::BitAnd)]
    #[token("|=", |_| Binary::BitOr)]
    #[token("^=", |_| Binary::BitXor)]
    #[token("<<=", |_| Binary::ShiftLeft)]
    #[token("??=", |_| Binary::Coalesce)]
    CompoundAssign(Binary),
    /// The `[]` or `[,]` of an array type.
    #[regex(r"\[[ \t\r\n,]*\]")]
    Rank,

    // What `classify` makes of the tokens above, once it has seen their neighbours.
    OpenAngle,
    CloseAngle,
    /// The `(` of a cast or of a tuple type.
    OpenType,
    CloseType,
    OpenPattern,
    /// The `switch` of `x switch { .. }`.
    SwitchExpression,
    /// The `?` of `T?`.
    Nullable,
    /// The `?` of `a?.b` and `a?[i]`.
    NullConditional,
    ShiftRight,
    UnsignedShiftRight,
    And,
    Await,
    From,
    Not,
    Or,
    Record,
    When,
    Where,
    With,
    Yield,

    /// Stands for a piece of an expression whose error has been reported.
    Error,
    /// What lies before the first token and after the last.
    Edge,
}

impl TokenKind {
    /// The token that closes this one, if this is an opening bracket.
    pub fn closer(self) -> Option<TokenKind> {
        match self {
            Self::OpenParen => Some(Self::CloseParen),
            Self::OpenBracket => Some(Self::CloseBracket),
            Self::OpenBrace => Some(Self::CloseBrace),
            Self::OpenHole => Some(Self::CloseHole),
            _ => None,
        }
    }

    pub fn is_opener(self) -> bool {
        self.closer().is_some()
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseParen | Self::CloseBracket | Self::CloseBrace | Self::CloseHole)
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Self::Number | Self::Character | Self::String | Self::True | Self::False | Self::Null)
    }

    /// Whether an operand can start here, with no sign or bracket before it.
    pub fn starts_operand(self) -> bool {
        use TokenKind::*;
        self.is_literal()
            || matches!(self, Name | Predefined(_) | This | Base | New | Default | Delegate | Unchecked)
            || matches!(
                self,
                OpenInterpolation | Decimal | TypeOperator | Checked | Stackalloc | Await | Error
            )
    }

    pub fn starts_expression(self) -> bool {
        use TokenKind::*;
        self.starts_operand()
            || matches!(self, OpenParen | OpenBracket | Plus | Minus | Bang | Tilde | PlusPlus | MinusMinus)
            || matches!(self, Throw | Static | RefusedModifier | Ref | Caret)
    }

    pub fn starts_pattern(self) -> bool {
        use TokenKind::*;
        self.starts_expression()
            || matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | OpenBrace | Rank)
    }

    pub fn ends_type(self) -> bool {
        use TokenKind::*;
        matches!(self, Name | Predefined(_) | Decimal | Rank | CloseAngle | Nullable)
    }

    /// Before they are classified, a `>` and a `?` may be the end of a type.
    pub fn ends_operand(self) -> bool {
        use TokenKind::*;
        self.is_literal() || self.ends_type() || self.is_closer() || matches!(self, This | Greater | Question)
    }
}

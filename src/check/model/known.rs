//! The types and members of the library that the compiler knows. No other stage spells their names.

use super::{LibraryName, Notation};

/// Declares an enum whose variants have the names of a class's methods.
macro_rules! methods {
    ($(#[$doc:meta])* $class:ident { $($method:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $class {
            $($method,)*
        }

        impl $class {
            #[allow(dead_code, reason = "for some classes, only the test that the library has each one needs it")]
            pub const ALL: &[$class] = &[$($class::$method,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($class::$method => stringify!($method),)*
                }
            }
        }
    };
}

methods! {
    /// What lowering turns straight into IR. `library/compiler/intrinsic.mini` explains each.
    Intrinsic {
        Length, CharAt, NewString, SetChar,
        IsLikeUnity,
        HasReferences, IsValueType, IsInteger, IsEnum, IsFlags, IsAppendable, SizeOf, NameOf, Widens, Cast, New,
        AreEqual, Compare, Less, HasOrder, FitsInteger, TextOf, Append,
        FieldsEqual, FieldsHash, EnumName, EnumNameAt, EnumValueAt, DelegateTarget, DelegateIdentity,
        FullNameOf, SimpleNameOf, NamespaceOf, CategoryOf, RunInitializer, NewObject,
        IsExactly, Accepts, Covers, GetReference, SetReference, CopyIfCovariant,
        Abs, Sqrt, Floor, Ceiling, Round, Truncate, Bits,
        AtomicAdd, AtomicExchange, AtomicCompareExchange, VolatileRead, VolatileWrite, Load, Store, KeepAlive,
        CanCatch, Throw, Blank, RunFilter, Unwind,
    }
}

methods! {
    /// What lowering calls, for the parts of the language that are written in `library/compiler/support.mini`.
    Support {
        Arguments,
        PrepareToCatch, Throw, Rethrow, ThrowNew, Fail, Fault, FailCast, FailDelegate,
        RegisterFinalizer,
        Initialize, TypeOfObject, CheckStore, CheckReference, Accepts, Covers, CopyBetweenTypes,
        BeginFrame, EndFrame,
        StringsEqual, DelegatesEqual, SwitchHash,
        Concat, ConcatAll, MeasureText, MeasureInteger, NewText, WriteText, WriteCharacter, WriteInteger,
        OpenText, CloseText, AppendHole, AppendText, AppendValue, AppendObject,
        TextOf, FormatValue, FormatObject,
        EquatablesEqual, ObjectsEqual, NullablesEqual, MixHash, HasFlag,
        CompareComparables, CompareObjects, CompareNullables,
    }
}

methods! {
    /// What the checker calls when it rewrites a convenience, from `library/compiler/helper.mini`.
    Helper {
        CheckedAdd, CheckedSubtract, CheckedMultiply, CheckRange,
        And, Or, Unmatched, TypeOf, New, Slice, AppendPart,
        Combine, Remove, TryReplace,
        SameType, Same, Mix, OpenRecord, PrintMember, CloseRecord,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownType {
    Object,
    String,
    Array,
    Exception,
    Attribute,
    Index,
    Range,
    StringBuilder,
    Notation(Notation),
    /// By its number of type parameters. The library has only the first few.
    Action(usize),
    Func(usize),
    Disposable,
    Equatable,
    Comparable,
    Formattable,
    /// What can write its text straight into a `StringBuilder`.
    Appendable,
    /// `IEnumerable<T>`.
    Sequence,
    /// `IEnumerable`.
    UntypedSequence,
    /// `IEnumerator<T>`.
    Enumerator,
    /// `IEnumerator`.
    UntypedEnumerator,
    /// `ICollection<T>`, `IList<T>` and their read-only twins.
    CollectionInterface,
    ListInterface,
    ReadOnlyCollectionInterface,
    ReadOnlyListInterface,
    List,
    /// What a set has where a dictionary has its values.
    NoValue,
    /// The base classes of iterators that are enumerators only, and of those that are sequences too.
    Iterator,
    IteratorSequence,
    /// An entry in the list of a multicast delegate.
    Invocation,
    /// The class of `typeof(T)`.
    TypeObject,
    /// `GC`.
    Collector,
    Stopwatch,
    Helper,
    Monitor,
    Thread,
    Intrinsic,
    Support,
    // These hold the members that each struct, enum, delegate and array has without declaring them.
    StructMembers,
    EnumMembers,
    DelegateMembers,
    ArrayMembers,
}

/// A method, with its overloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KnownMethod {
    Intrinsic(Intrinsic),
    Support(Support),
    ObjectEquals,
    ObjectHashCode,
    GetType,
    MemberwiseClone,
    TypeOf,
    /// Finds an element of the rectangular array of this rank.
    RectangularOffset(usize),
    IteratorMoveNext,
    IteratorCopy,
    /// What stands for the constructors of `string`.
    StringCreate,
    ArrayEmpty,
    Dispose,
    MonitorEnter,
    MonitorExit,
    ThreadRunBody,
}

impl KnownType {
    /// The generic interfaces of `T[]`.
    pub const OF_ARRAYS: [KnownType; 5] = [
        Self::Sequence,
        Self::CollectionInterface,
        Self::ListInterface,
        Self::ReadOnlyCollectionInterface,
        Self::ReadOnlyListInterface,
    ];

    pub fn full_name(self) -> LibraryName {
        let (namespace, name, arity) = match self {
            Self::Object => ("System", "Object", 0),
            Self::String => ("System", "String", 0),
            Self::Array => ("System", "Array", 0),
            Self::Exception => ("System", "Exception", 0),
            Self::Attribute => ("System", "Attribute", 0),
            Self::Index => ("System", "Index", 0),
            Self::Range => ("System", "Range", 0),
            Self::StringBuilder => ("System.Text", "StringBuilder", 0),
            Self::Notation(notation) => return notation.full_name(),
            Self::Action(arity) => ("System", "Action", arity),
            Self::Func(arity) => ("System", "Func", arity),
            Self::Disposable => ("System", "IDisposable", 0),
            Self::Equatable => ("System", "IEquatable", 1),
            Self::Comparable => ("System", "IComparable", 1),
            Self::Formattable => ("System", "IFormattable", 0),
            Self::Appendable => ("Mini", "IAppendable", 0),
            Self::Sequence => ("System.Collections.Generic", "IEnumerable", 1),
            Self::UntypedSequence => ("System.Collections", "IEnumerable", 0),
            Self::Enumerator => ("System.Collections.Generic", "IEnumerator", 1),
            Self::UntypedEnumerator => ("System.Collections", "IEnumerator", 0),
            Self::CollectionInterface => ("System.Collections.Generic", "ICollection", 1),
            Self::ListInterface => ("System.Collections.Generic", "IList", 1),
            Self::ReadOnlyCollectionInterface => ("System.Collections.Generic", "IReadOnlyCollection", 1),
            Self::ReadOnlyListInterface => ("System.Collections.Generic", "IReadOnlyList", 1),
            Self::Iterator => ("Mini", "Iterator", 1),
            Self::IteratorSequence => ("Mini", "IteratorSequence", 1),
            Self::Invocation => ("Mini", "Invocation", 0),
            Self::TypeObject => ("Mini", "TypeObject", 1),
            Self::Collector => ("System", "GC", 0),
            Self::Stopwatch => ("System.Diagnostics", "Stopwatch", 0),
            Self::Helper => ("Mini", "Helper", 0),
            Self::List => ("System.Collections.Generic", "List", 1),
            Self::NoValue => ("Mini", "NoValue", 0),
            Self::Monitor => ("System.Threading", "Monitor", 0),
            Self::Thread => ("System.Threading", "Thread", 0),
            Self::Intrinsic => ("Mini", "Intrinsic", 0),
            Self::Support => ("Mini", "Support", 0),
            Self::StructMembers => ("Mini", "StructMembers", 1),
            Self::EnumMembers => ("Mini", "EnumMembers", 2),
            Self::DelegateMembers => ("Mini", "DelegateMembers", 0),
            Self::ArrayMembers => ("Mini", "ArrayMembers", 1),
        };
        LibraryName { namespace, name, arity }
    }
}

impl KnownMethod {
    pub fn owner(self) -> KnownType {
        self.path().0
    }

    pub fn name(self) -> &'static str {
        self.path().1
    }

    fn path(self) -> (KnownType, &'static str) {
        match self {
            Self::Intrinsic(method) => (KnownType::Intrinsic, method.name()),
            Self::Support(method) => (KnownType::Support, method.name()),
            Self::ObjectEquals => (KnownType::Object, "Equals"),
            Self::ObjectHashCode => (KnownType::Object, "GetHashCode"),
            Self::GetType => (KnownType::Object, "GetType"),
            Self::MemberwiseClone => (KnownType::Object, "MemberwiseClone"),
            Self::TypeOf => (KnownType::Helper, Helper::TypeOf.name()),
            Self::RectangularOffset(rank) => (KnownType::Notation(Notation::Rectangular(rank)), "Offset"),
            Self::IteratorMoveNext => (KnownType::Iterator, "MoveNext"),
            Self::IteratorCopy => (KnownType::IteratorSequence, "Copy"),
            Self::StringCreate => (KnownType::String, "Create"),
            Self::ArrayEmpty => (KnownType::Array, "Empty"),
            Self::Dispose => (KnownType::Disposable, "Dispose"),
            Self::MonitorEnter => (KnownType::Monitor, "Enter"),
            Self::MonitorExit => (KnownType::Monitor, "Exit"),
            Self::ThreadRunBody => (KnownType::Thread, "RunBody"),
        }
    }
}

//! What lowering asks of the parts of the library that it knows.

use super::World;
use crate::check::model::{KnownMethod, KnownType, MethodRef, Support, Type};
use crate::ir::Kind;

/// What a support method returns. A call of one is written before the method has been read.
pub fn support_results(method: Support) -> &'static [Kind] {
    use Support::*;
    match method {
        PrepareToCatch | Throw | Rethrow | ThrowNew | Fail | Fault | FailCast | FailDelegate => &[],
        RegisterFinalizer => &[],
        Initialize | CheckStore | CheckReference => &[],
        Accepts | Covers | CopyBetweenTypes => &[Kind::I32],
        TypeOfObject => &[Kind::Ref],
        AppendHole | AppendText | AppendValue | AppendObject => &[],
        Arguments | NewText | TextOf | FormatValue | FormatObject => &[Kind::Ref],
        Concat | ConcatAll | OpenText | CloseText => &[Kind::Ref],
        BeginFrame => &[Kind::I32],
        EndFrame => &[],
        MeasureText | MeasureInteger => &[Kind::I64],
        StringsEqual | DelegatesEqual | EquatablesEqual | ObjectsEqual | NullablesEqual => &[Kind::I32],
        HasFlag => &[Kind::I32],
        SwitchHash | MixHash | CompareComparables | CompareObjects | CompareNullables => &[Kind::I32],
        WriteText | WriteCharacter | WriteInteger => &[Kind::I32],
    }
}

impl World<'_> {
    /// Whether `ty` implements a library interface that has these type arguments.
    pub fn implements(&self, ty: Type, interface: KnownType, arguments: &[Type]) -> bool {
        let symbols = self.symbols;
        symbols.known_type(interface).is_some_and(|id| symbols.is_subtype(ty, symbols.named(id, arguments)))
    }

    /// A string's size is fixed when it is allocated, so each of its constructors is really the static
    /// method `Create` that has the same parameters.
    pub fn string_factory(&self, constructor: &MethodRef) -> MethodRef {
        let wanted = self.symbols.parameter_types(constructor);
        (self.symbols.known_overloads(KnownMethod::StringCreate))
            .find(|factory| self.symbols.parameter_types(factory) == wanted)
            .expect("each constructor of String has its Create")
    }
}

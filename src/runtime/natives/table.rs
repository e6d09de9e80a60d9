//! How a native is declared, so that its signature is written once.

use crate::object::{Address, Object};
use crate::runtime::{Leaf, ValueType};

/// A type that compiled code passes to a native. A reference is good for `'h`.
pub trait Parameter<'h>: Sized {
    const TYPE: ValueType;

    /// Shortens the lifetime of a reference to a borrow of the caller, which a safe point must end.
    #[inline]
    fn borrowing(self, _caller: &'h Leaf) -> Self {
        self
    }
}

/// A type that a native returns to compiled code.
pub trait Answer {
    const TYPE: ValueType;
    /// Compiled code reads all 32 bits of a `bool` or a `char`, where the C convention would let the
    /// upper ones be anything.
    type Widened;

    fn widen(self) -> Self::Widened;
}

macro_rules! numbers {
    ($($rust:ty: $passed_as:ident, $widened:ty;)*) => {$(
        impl Parameter<'_> for $rust {
            const TYPE: ValueType = ValueType::$passed_as;
        }

        impl Answer for $rust {
            const TYPE: ValueType = ValueType::$passed_as;
            type Widened = $widened;

            #[inline]
            fn widen(self) -> $widened {
                self.into()
            }
        }
    )*};
}

numbers! {
    bool: I32, u32;
    u16: I32, u32;
    i32: I32, i32;
    u32: I32, u32;
    i64: I64, i64;
    u64: I64, u64;
    f32: F32, f32;
    f64: F64, f64;
}

/// Makes parameters of [`Object`] or a transparent wrapper of it, and of its `Option`, which may be null.
macro_rules! references {
    ($($name:ident),*) => {$(
        impl<'h> $crate::runtime::natives::table::Parameter<'h> for $name<'h> {
            const TYPE: $crate::runtime::ValueType = $crate::runtime::ValueType::Reference;
        }

        impl<'h> $crate::runtime::natives::table::Parameter<'h> for Option<$name<'h>> {
            const TYPE: $crate::runtime::ValueType = $crate::runtime::ValueType::Reference;
        }
    )*};
}

references!(Object);

impl Answer for Option<Object<'_>> {
    const TYPE: ValueType = ValueType::Reference;
    type Widened = Address;

    #[inline]
    fn widen(self) -> Address {
        self.map_or(Address::NULL, Object::address)
    }
}

/// Defines a module's `NATIVES`. Each entry is `Name(thread: Caller, parameters) -> result = body;` and
/// becomes an `extern "C"` function and its description. `Caller` is `Leaf` or `Blocking`. That one type
/// decides both what the body can do and how compiled code calls it.
macro_rules! natives {
    ($(
        $name:ident($thread:tt: $caller:ident $(, $parameter:ident: $type:ty)*) $(-> $result:ty)? = $body:expr;
    )*) => {
        pub const NATIVES: &[$crate::runtime::Native] = &[$({
            /// # Safety
            /// Compiled code calls it, in the way that its `Native` describes.
            unsafe extern "C" fn native(thread: &$crate::runtime::ManagedThread $(, $parameter: $type)*)
                $(-> <$result as super::table::Answer>::Widened)?
            {
                // SAFETY: compiled code runs in managed mode and passes its own thread. It calls through a
                // stub that sets the exit frame if `KIND`, below, says so.
                #[allow(unused_mut, unused_variables)]
                let mut caller = unsafe { $crate::runtime::$caller::new(thread) };
                natives!(@run caller, $thread, [$($parameter),*], $body $(, $result)?)
            }

            $crate::runtime::Native {
                name: stringify!($name),
                kind: $crate::runtime::$caller::KIND,
                function: native as *const (),
                parameters: &[$(<$type as super::table::Parameter>::TYPE),*],
                result: natives!(@type $($result)?),
            }
        }),*];
    };
    (@run $caller:ident, _, $($rest:tt)*) => { natives!(@run $caller, unnamed, $($rest)*) };
    (@run $caller:ident, $thread:ident, [$($parameter:ident),*], $body:expr $(, $result:ty)?) => {{
        #[allow(unused_variables)]
        let $thread = &mut $caller;
        $(let $parameter = super::table::Parameter::borrowing($parameter, &*$thread);)*
        natives!(@widen $body $(, $result)?)
    }};
    (@widen $body:expr) => { $body };
    (@widen $body:expr, $result:ty) => { <$result as super::table::Answer>::widen($body) };
    (@type) => { None };
    (@type $result:ty) => { Some(<$result as super::table::Answer>::TYPE) };
}

pub(super) use {natives, references};

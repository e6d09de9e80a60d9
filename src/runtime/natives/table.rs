//! How a native is declared, so that its signature is written once.

use crate::object::ObjectRef;
use crate::runtime::ValueType;

/// A type that passes between compiled code and Rust.
pub trait Value: Sized {
    const TYPE: ValueType;
    /// The type as a result. Compiled code reads all 32 bits of a `bool` or a `char`, where the C
    /// convention would let the upper ones be anything.
    type Widened: From<Self>;
}

macro_rules! values {
    ($($rust:ty: $passed_as:ident, $widened:ty;)*) => {
        $(impl Value for $rust {
            const TYPE: ValueType = ValueType::$passed_as;
            type Widened = $widened;
        })*
    };
}

values! {
    bool: I32, u32;
    u16: I32, u32;
    i32: I32, i32;
    u32: I32, u32;
    i64: I64, i64;
    u64: I64, u64;
    f32: F32, f32;
    f64: F64, f64;
    ObjectRef: Reference, ObjectRef;
    Option<ObjectRef>: Reference, Option<ObjectRef>;
}

/// Defines a module's `NATIVES`. Each entry is `Kind Name(thread, parameters) -> result = body;` and
/// becomes an `extern "C"` function and its description.
macro_rules! natives {
    ($($kind:ident $name:ident($thread:pat $(, $parameter:ident: $type:ty)*) $(-> $result:ty)? = $body:expr;)*) => {
        pub const NATIVES: &[$crate::runtime::Native] = &[$({
            use $crate::runtime::{ManagedThread, Native, NativeKind};

            extern "C" fn native($thread: &ManagedThread $(, $parameter: $type)*)
                $(-> <$result as super::table::Value>::Widened)?
            {
                natives!(@widen $body $(, $result)?)
            }

            Native {
                name: stringify!($name),
                kind: NativeKind::$kind,
                function: native as *const (),
                parameters: &[$(<$type as super::table::Value>::TYPE),*],
                result: natives!(@type $($result)?),
            }
        }),*];
    };
    (@widen $body:expr) => { $body };
    (@widen $body:expr, $result:ty) => { <<$result as super::table::Value>::Widened as From<$result>>::from($body) };
    (@type) => { None };
    (@type $result:ty) => { Some(<$result as super::table::Value>::TYPE) };
}

pub(super) use natives;

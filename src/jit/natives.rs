//! Finds the Rust function behind each `extern` method of the library.

use super::JitError;
use crate::ir::{self, Kind};
use crate::runtime::{self, NativeKind, ValueType};

pub struct LinkedNative {
    address: usize,
    /// It neither collects nor walks the stack, so a call needs no stub and no stack map.
    pub is_leaf: bool,
}

impl LinkedNative {
    pub fn function(&self) -> *const () {
        std::ptr::without_provenance(self.address)
    }
}

/// The two sides are written in different languages, so their signatures are compared here.
pub fn resolve(declared: &ir::Native) -> Result<LinkedNative, JitError> {
    let agrees = |native: &&runtime::Native| {
        native.parameters.iter().map(kind_of).eq(declared.signature.parameters.iter().copied())
            && native.result.iter().map(kind_of).eq(declared.signature.results.iter().copied())
    };
    let native = runtime::natives::find(&declared.name).filter(agrees);
    let native = native.ok_or_else(|| JitError::UnknownNative(declared.name.clone()))?;
    Ok(LinkedNative { address: native.function.addr(), is_leaf: native.kind == NativeKind::Leaf })
}

fn kind_of(value: &ValueType) -> Kind {
    match value {
        ValueType::I32 => Kind::I32,
        ValueType::I64 => Kind::I64,
        ValueType::F32 => Kind::F32,
        ValueType::F64 => Kind::F64,
        ValueType::Reference => Kind::Ref,
    }
}

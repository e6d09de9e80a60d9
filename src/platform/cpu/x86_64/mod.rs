//! x86-64, on Linux and on Windows.

mod calls;
mod decode;
mod registers;

use cranelift_codegen::isa;

pub use self::calls::*;
pub use self::decode::*;
pub use self::registers::*;

/// Other cores see a core's stores in the order in which it made them.
pub const KEEPS_STORES_IN_ORDER: bool = true;

/// What compiled code needs and this processor lacks.
pub fn missing_feature() -> Option<&'static str> {
    // Without it, Cranelift would call the C library to round.
    (!is_x86_feature_detected!("sse4.1")).then_some("SSE4.1")
}

/// Describes this processor to Cranelift.
pub fn description() -> isa::Builder {
    cranelift_native::builder().expect("Cranelift supports x86-64")
}

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: a prefetch never faults, and every x86-64 CPU has the instruction.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) }
}

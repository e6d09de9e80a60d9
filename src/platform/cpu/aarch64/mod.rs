//! 64-bit Arm, on Linux and on macOS. Apple reserves `x18`, which neither Cranelift nor this folder touches.

mod calls;
mod decode;
mod registers;

use std::arch::asm;

use cranelift_codegen::isa;
use cranelift_codegen::settings::Configurable;

pub use self::calls::*;
pub use self::decode::*;
pub use self::registers::*;

/// Other cores may see a core's stores in any order, unless an instruction says otherwise.
pub const KEEPS_STORES_IN_ORDER: bool = false;

/// Every such processor has all that compiled code needs.
pub fn missing_feature() -> Option<&'static str> {
    None
}

/// Describes this processor to Cranelift.
pub fn description() -> isa::Builder {
    let mut builder = cranelift_native::builder().expect("Cranelift supports 64-bit Arm");
    // On macOS it would sign each return address, and a stack walk could then not look them up.
    builder.set("sign_return_address", "false").expect("Cranelift has this setting");
    builder
}

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults.
    unsafe { asm!("prfm pldl1keep, [{}]", in(reg) address, options(nomem, nostack, preserves_flags)) }
}

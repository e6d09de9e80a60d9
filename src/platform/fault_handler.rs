//! What Mini is asked when the CPU refuses an instruction: an illegal one, a failed division or a bad access.

use super::cpu::Registers;

/// The thread is to go on as if the instruction had called `function(argument)`, by the managed convention.
pub struct Diversion {
    pub function: usize,
    pub argument: usize,
}

/// # Safety
/// The function of a diversion takes that argument and never returns. The stack has room for it, and nothing in
/// use below its pointer.
pub unsafe trait FaultHandler {
    /// Runs on the thread that faulted. `None` says that the fault is none of Mini's, and has its usual effect.
    fn handle(registers: &Registers) -> Option<Diversion>;
}

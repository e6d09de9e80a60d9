//! How a trap of the CPU becomes a fault.

use std::cell::Cell;
use std::ptr;
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;

use super::ManagedThread;
use super::ending::{Ending, Trace};
use super::fault::Fault;
use super::stack_trace::WalkStart;
use crate::platform::cpu::Registers;
use crate::platform::{Diversion, FaultHandler, faults};

/// A bad access with the stack pointer this near the end of the stack is an overflow.
const OVERFLOW_REACH: usize = 64 << 10;

thread_local! {
    static RUNNING: Cell<*const ManagedThread> = const { Cell::new(ptr::null()) };
}

/// Runs `body` so that a trap in it throws an exception, or ends the program if that has no `catch`.
pub(super) fn catch_traps_of(thread: &ManagedThread, body: impl FnOnce()) {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(faults::handle_with::<Traps>);
    RUNNING.set(thread);
    body();
    RUNNING.set(ptr::null());
}

struct Traps;

// SAFETY: `raise_fault` takes a trap's number and throws. The stack is not nearly full then, and compiled code
// uses no red zone.
unsafe impl FaultHandler for Traps {
    /// Does as little as it can: the thread that waits in `Runtime::run` walks the stack and reports.
    fn handle(registers: &Registers) -> Option<Diversion> {
        // SAFETY: `RUNNING` is set only while `catch_traps_of` borrows the thread.
        let thread = unsafe { RUNNING.get().as_ref() }?;
        let program = thread.world().program()?;
        let (frame, stack) = (registers.frame, thread.stack());
        let is_managed = program.code.method_at(frame.instruction).is_some();

        let is_stack_full = registers.stack_start < stack.start + OVERFLOW_REACH;

        let trap = program.code.trap_at(frame.instruction);
        if let Some((trap, raise_fault)) = trap.zip(thread.runtime.code().raise_fault)
            && !is_stack_full
        {
            // The frame has no stack map here. It needs none: a check that has a handler in it is no trap.
            return Some(Diversion { function: raise_fault, argument: trap as usize });
        }
        let fault = match trap {
            Some(trap) => Fault::of_trap(trap),
            None if is_stack_full => Fault::STACK_OVERFLOW,
            // Once the verifier has found damage, a crash must not get ahead of its explanation.
            None if is_managed || thread.runtime.endings.is_claimed() => Fault::BAD_ACCESS,
            None => return None,
        };
        let start = if is_managed { WalkStart::Trap(frame) } else { WalkStart::Above(registers.stack_start) };
        // This is no safe point, but the thread will never need its references again.
        thread.context.exit_frame.store(0, Relaxed);
        faults::unblock();
        thread.end(Ending::Fault { fault, trace: Trace::OnStack { start, stack } })
    }
}

//! Faults: the exceptions that the VM itself raises, and how a CPU trap becomes one.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, io, ptr};

use super::ManagedThread;
use super::ending::Ending;
use super::stack_trace::Origin;
use crate::code::Trap;
use crate::events::units::size;
use crate::gc::{GcContext, format_size};
use crate::platform::signals::{self, Handler, Interrupted};

/// A bad access with the stack pointer this near the end of the stack is an overflow.
const OVERFLOW_REACH: usize = 64 << 10;

/// An unhandled exception, named and worded as in .NET.
pub(super) struct Fault {
    type_name: Cow<'static, str>,
    message: Cow<'static, str>,
}

impl Fault {
    pub const STACK_OVERFLOW: Fault =
        Fault::fixed("System.StackOverflowException", "The operation caused a stack overflow.");
    const BAD_ACCESS: Fault = Fault::fixed(
        "System.AccessViolationException",
        "Attempted to read or write protected memory. This is a bug in Mini; --gc-verify may say more.",
    );

    pub fn new(type_name: impl Into<Cow<'static, str>>, message: String) -> Fault {
        Fault { type_name: type_name.into(), message: message.into() }
    }

    pub fn out_of_memory(bytes: usize, heap: &GcContext) -> Fault {
        let limit = format_size(heap.max_heap);
        let mut message =
            format!("Insufficient memory to allocate {bytes} bytes. The heap's limit is {limit}.");
        if let Some(live) = heap.live_bytes() {
            let peak = size(heap.peak_heap_size());
            message +=
                &format!(" It has grown to {peak}, and the last full collection found {} alive.", size(live));
        }
        Fault::new("System.OutOfMemoryException", message)
    }

    pub fn no_thread(error: io::Error) -> Fault {
        let message = format!(
            "The system refused to start another thread: {error}. \
             Each takes 8 MB of address space (`ulimit -v`) and one process (`ulimit -u`)."
        );
        Fault::new("System.OutOfMemoryException", message)
    }

    pub fn too_many_threads(limit: usize) -> Fault {
        let message =
            format!("Too many threads: at most {limit} may run at once. Join some, or use Task.Run.");
        Fault::new("System.OutOfMemoryException", message)
    }

    const fn fixed(type_name: &'static str, message: &'static str) -> Fault {
        Fault { type_name: Cow::Borrowed(type_name), message: Cow::Borrowed(message) }
    }

    fn of_trap(trap: Trap) -> Fault {
        let (type_name, message) = match trap {
            Trap::NullReference => {
                ("System.NullReferenceException", "Object reference not set to an instance of an object.")
            }
            Trap::IndexOutOfRange => {
                ("System.IndexOutOfRangeException", "Index was outside the bounds of the array.")
            }
            Trap::DivideByZero => ("System.DivideByZeroException", "Attempted to divide by zero."),
            Trap::Overflow | Trap::NegativeSize => {
                ("System.OverflowException", "Arithmetic operation resulted in an overflow.")
            }
        };
        Fault::fixed(type_name, message)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Unhandled exception. {}: {}", self.type_name, self.message)
    }
}

thread_local! {
    static RUNNING: Cell<*const ManagedThread> = const { Cell::new(ptr::null()) };
}

/// Runs `body` so that a trap in it ends the program with a fault.
pub(super) fn catch_traps_of(thread: &ManagedThread, body: impl FnOnce()) {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(signals::handle_faults::<Traps>);
    RUNNING.set(thread);
    body();
    RUNNING.set(ptr::null());
}

struct Traps;

impl Handler for Traps {
    /// Does as little as it can: the thread that waits in `Runtime::run` walks the stack and reports.
    fn handle(interrupted: &Interrupted) -> bool {
        // SAFETY: `RUNNING` is set only while `catch_traps_of` borrows the thread.
        let Some(thread) = (unsafe { RUNNING.get().as_ref() }) else { return false };
        let Some(program) = thread.world().program() else { return false };
        let (frame, stack) = (interrupted.frame(), thread.stack());
        let is_managed = program.code.method_at(frame.instruction).is_some();

        let fault = match program.code.trap_at(frame.instruction) {
            Some(trap) => Fault::of_trap(trap),
            None if interrupted.stack_start() < stack.start + OVERFLOW_REACH => Fault::STACK_OVERFLOW,
            // Once the verifier has found damage, a crash must not get ahead of its explanation.
            None if is_managed || thread.runtime.endings.is_claimed() => Fault::BAD_ACCESS,
            None => return false,
        };
        let origin = if is_managed { Origin::Trap(frame) } else { Origin::Above(interrupted.stack_start()) };
        // This is no safe point, but the thread will never need its references again.
        thread.context.exit_frame.store(0, Relaxed);
        thread.end(Ending::Fault { fault, origin, stack })
    }
}

//! Faults: the exceptions that the VM itself raises.

use std::borrow::Cow;
use std::{fmt, io};

use crate::code::Trap;
use crate::events::units::size;
use crate::gc::{GcContext, format_size};

/// An unhandled exception, named and worded as in .NET.
pub(super) struct Fault {
    type_name: Cow<'static, str>,
    message: Cow<'static, str>,
}

impl Fault {
    pub const STACK_OVERFLOW: Fault =
        Fault::fixed("System.StackOverflowException", "The operation caused a stack overflow.");
    pub const BAD_ACCESS: Fault = Fault::fixed(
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

    /// What the user is told, above the lines of a stack trace.
    pub fn report(&self, trace: &[String]) -> String {
        [&[self.to_string()], trace].concat().join("\n")
    }

    pub fn into_message(self) -> String {
        self.message.into_owned()
    }

    const fn fixed(type_name: &'static str, message: &'static str) -> Fault {
        Fault { type_name: Cow::Borrowed(type_name), message: Cow::Borrowed(message) }
    }

    pub fn of_trap(trap: Trap) -> Fault {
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

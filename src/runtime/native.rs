//! How a Rust function is offered to the library as an `extern` method.

/// A function `extern "C" fn(&ManagedThread, parameters..) -> result`.
#[derive(Clone, Copy, Debug)]
pub struct Native {
    pub name: &'static str,
    pub kind: NativeKind,
    pub function: *const (),
    /// Without the thread.
    pub parameters: &'static [ValueType],
    pub result: Option<ValueType>,
}

/// Which of the two types in [`super::caller`] the native has for its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeKind {
    /// Called directly. It never reaches a safe point, and never fails or exits.
    Leaf,
    /// Called through a stub that records where the stack walk starts. The call is a safe point.
    Blocking,
}

/// How a value is passed. `bool`, `char` and the small integers travel as `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    I32,
    I64,
    F32,
    F64,
    Reference,
}

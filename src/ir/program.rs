//! A whole program: its functions, the types that it can put on the heap, and its dispatch tables.
//!
//! The program is closed. Every type that can exist at run time is listed, so a virtual call or a cast
//! is described by simply naming the types that it can meet.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{
    Access, Callee, Function, FunctionId, Label, Layout, NativeId, Op, SelectorId, Signature, SourceLine,
    SourceMethod, StringId, TypeId, TypeSetId,
};
use crate::syntax::FileId;

/// Everything that the JIT needs to compile a program.
#[derive(Debug)]
pub struct Program {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub types: PrimaryMap<TypeId, HeapType>,
    pub selectors: PrimaryMap<SelectorId, Selector>,
    pub type_sets: PrimaryMap<TypeSetId, TypeSet>,
    pub natives: PrimaryMap<NativeId, Native>,
    /// The string literals, in UTF-16, each text once.
    pub strings: PrimaryMap<StringId, Vec<u16>>,
    pub labels: PrimaryMap<Label, String>,
    /// The names of the user's files.
    pub files: FxHashMap<FileId, Arc<str>>,
    /// All static fields, as one block of memory.
    pub statics: Layout,
    /// All `[ThreadStatic]` fields. Each thread has such a block.
    pub thread_statics: Layout,
    /// For each class that is initialised at its first use, the function that sees to that, and a flag. While
    /// the flag is set, and on a thread where a call has returned, calling the function does nothing.
    pub class_checks: BTreeMap<FunctionId, Access>,
    /// The type of the string literals.
    pub string_type: TypeId,
    /// Runs the early static initialisers and `Main`. Takes an unused reference, returns the exit status.
    pub entry: FunctionId,
    /// Runs a started thread, if the program starts any. Takes the `Thread`, returns an unused `i32`.
    pub thread_entry: Option<FunctionId>,
    /// Throws the exception for a failed check or allocation, given an `i32` that says which. A program with no
    /// handlers has none, because a fault simply ends it.
    pub raise_fault: Option<FunctionId>,
    /// Whether a `finally` may run the program's own code, and so must run even if nothing catches the exception.
    pub has_own_cleanup: bool,
    /// The name of the method whose calls are frames, if the program can reach one.
    pub frame_method: Option<String>,
    /// Whether it may time itself.
    pub uses_stopwatch: bool,
}

impl Program {
    /// The functions that the runtime calls.
    pub fn entry_points(&self) -> impl Iterator<Item = FunctionId> {
        self.raise_fault.into_iter().chain(self.thread_entry).chain([self.entry])
    }

    /// The class check that an instruction calls, if it is such a call.
    pub fn class_check(&self, op: &Op) -> Option<FunctionId> {
        let Op::Call(Callee::Direct(callee), _) = op else { return None };
        self.class_checks.contains_key(callee).then_some(*callee)
    }

    /// The method in which a line of `function` was written. It is another one if the line was inlined.
    pub fn source_of<'a>(&'a self, function: &'a Function, origin: SourceLine) -> &'a SourceMethod {
        &origin.inlined.map_or(function, |call| &self.functions[function.inlined[call].callee]).source
    }

    /// The file of a line. It is the method's own, except that a constructor of a partial class also runs the
    /// field initialisers of the other parts.
    pub fn file_of<'a>(&'a self, function: &'a Function, origin: SourceLine) -> &'a Arc<str> {
        self.files.get(&origin.file).unwrap_or(&self.source_of(function, origin).file)
    }
}

/// A type that objects can have at run time. Abstract classes and interfaces are not among them.
#[derive(Debug)]
pub struct HeapType {
    /// The name that `ToString` and fault messages use, such as `System.Int32[]`.
    pub name: String,
    pub role: Role,
    /// The fields of an object, or one element of an array or string.
    pub layout: Layout,
    /// For a closure or a delegate of the user's: why it exists, as in "the lambda on line 9 captures `x`".
    pub captures: Vec<String>,
}

/// Why an object exists, in the programmer's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Class,
    Array,
    String,
    /// A value converted to `object` or an interface.
    Box,
    /// The variables that a lambda or local function captures.
    Closure,
    Delegate,
}

impl Role {
    /// Whether an object is a length followed by elements.
    pub fn has_elements(self) -> bool {
        matches!(self, Role::Array | Role::String)
    }
}

/// A method that is chosen by the receiver's type: a virtual or interface method, or a delegate's `Invoke`.
#[derive(Debug)]
pub struct Selector {
    pub name: String,
    /// Shared by every target. The first parameter is the receiver.
    pub signature: Signature,
    /// What the method is for each type that can receive it.
    pub targets: Vec<(TypeId, FunctionId)>,
}

impl Selector {
    pub fn target(&self, receiver: TypeId) -> Option<FunctionId> {
        self.targets.iter().find(|&&(ty, _)| ty == receiver).map(|&(_, target)| target)
    }
}

/// The heap types that pass one `is` test or cast.
#[derive(Debug)]
pub struct TypeSet {
    /// The type that the program tests for.
    pub name: String,
    pub members: Vec<TypeId>,
}

/// A function of the runtime, which the JIT finds by name.
#[derive(Debug)]
pub struct Native {
    pub name: String,
    pub signature: Signature,
    /// It writes no memory that the program can see.
    pub is_pure: bool,
}

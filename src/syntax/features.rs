//! The syntax of C# that Mini lacks, each piece with the way round it. The grammar says how they are written.

#[derive(Clone, Copy)]
pub struct Feature {
    /// Completes "... is not part of Mini".
    pub name: &'static str,
    pub way_round: &'static str,
}

const fn feature(name: &'static str, way_round: &'static str) -> Feature {
    Feature { name, way_round }
}

const NO_ASYNC: &str = "start the work with `Task.Run`, and wait for it with `Wait()` or `Result`";
const NO_POINTERS: &str = "use arrays, and `ref` parameters";
const REMOVE: &str = "remove it";

// Types
pub const DECIMAL: Feature = feature("`decimal`", "use `double`, or count cents in a `long`");
pub const POINTER: Feature = feature("an `unsafe` pointer", NO_POINTERS);
pub const ALIASED_NAME: Feature =
    feature("an alias before `::`", "write a `.`; only `global` goes before `::`");
pub const UNBOUND_GENERIC: Feature =
    feature("a generic type without its arguments", "give it any arguments: `nameof(List<int>)`");

// Declarations
pub const REF_STRUCT: Feature = feature("a `ref struct`", "use a plain `struct`");
pub const ALLOWS_REF_STRUCT: Feature = feature("`allows ref struct`", REMOVE);
pub const EXTERN: Feature =
    feature("`extern`", "a program cannot call native code; write the method in Mini");
pub const CHECKED_OPERATOR: Feature = feature("a `checked` operator", REMOVE);
pub const COMPOUND_OPERATOR: Feature =
    feature("a compound assignment operator", "declare the plain operator; `+=` uses it");
pub const EXTENSION_BLOCK: Feature =
    feature("an `extension` block", "write static methods whose first parameter is marked `this`");
pub const REF_LOCAL: Feature = feature(
    "a ref local or ref return",
    "index the array each time, or pass the element to a method that takes `ref`",
);
pub const REF_READONLY: Feature = feature("a `ref readonly` parameter", "use `in`");

// Statements and patterns
pub const FIXED: Feature = feature("`fixed`", NO_POINTERS);
pub const LIST_PATTERN: Feature = feature("a list pattern", "test `Length` and the elements");

// Expressions
pub const AWAIT: Feature = feature("`await`", NO_ASYNC);
pub const STACKALLOC: Feature = feature("`stackalloc`", "allocate an array once and reuse it");
pub const POINTER_ARROW: Feature =
    feature("the pointer operator `->`", "use `.` for a member, and `=>` for a lambda");
pub const QUERY: Feature =
    feature("query syntax", "call the methods: `items.Where(x => ..).Select(x => ..)`");
pub const LAMBDA_ATTRIBUTE: Feature = feature("an attribute on a lambda", REMOVE);
pub const LAMBDA_RETURN_TYPE: Feature =
    feature("a return type on a lambda", "remove it; the delegate's type gives it");
pub const LAMBDA_DEFAULT: Feature =
    feature("a default value for a lambda's parameter", "use a local function");
pub const LAMBDA_PARAMS: Feature = feature("`params` on a lambda's parameter", "use a local function");

/// For the words that share the token `RefusedModifier`.
pub fn of_word(word: &str) -> Feature {
    match word {
        "async" => feature("`async`", NO_ASYNC),
        "required" => feature("`required`", "take the value as a parameter of the constructor"),
        "file" => feature("a `file` type", REMOVE),
        "scoped" => feature("`scoped`", REMOVE),
        "unsafe" => feature("`unsafe`", NO_POINTERS),
        _ => unreachable!("`{word}` is not refused"),
    }
}

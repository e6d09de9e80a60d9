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

const NO_CATCH: &str =
    "an exception ends the program, so test first: `int.TryParse`, `TryGetValue`, a null check";
const NO_ASYNC: &str = "start the work with `Task.Run`, and wait for it with `Wait()` or `Result`";
const NO_POINTERS: &str = "use arrays, and `ref` parameters";
const NO_TUPLES: &str =
    "use separate variables, `out` parameters or a small struct; swap through a temporary";
const NO_DISPOSE: &str = "call `Dispose()` yourself when you are done";
const NO_GOTO: &str = "use `break`, `continue` or a flag, or move the loop into a method and `return`";
const USE_IF: &str = "use `if` with `==`, `<`, `&&` and `||`; `is` takes only a type or `null`";
const REMOVE: &str = "remove it";

// Types
pub const DECIMAL: Feature = feature("`decimal`", "use `double`, or count cents in a `long`");
pub const TUPLE: Feature = feature("a tuple", NO_TUPLES);
pub const RECTANGULAR_ARRAY: Feature = feature(
    "a multidimensional array",
    "use an array of arrays, `T[][]`, or one array indexed by `y * width + x`",
);
pub const POINTER: Feature = feature("an `unsafe` pointer", NO_POINTERS);
pub const ALIASED_NAME: Feature =
    feature("a name qualified with `::`", "write the name from its namespace on: `System.Console`");
pub const UNBOUND_GENERIC: Feature =
    feature("a generic type without its arguments", "give it any arguments: `nameof(List<int>)`");

// Declarations
pub const USING_ALIAS: Feature = feature("a `using` alias", "write the full name where you need it");
pub const RECORD: Feature = feature("a `record`", "write a class or struct with fields and a constructor");
pub const PARTIAL: Feature = feature("`partial`", "put all the members in one declaration");
pub const REF_STRUCT: Feature = feature("a `ref struct`", "use a plain `struct`");
pub const PRIMARY_CONSTRUCTOR: Feature =
    feature("a primary constructor", "declare fields, and a constructor that sets them");
pub const VARIANCE: Feature = feature("generic variance", "remove the `in` or `out`");
pub const ALLOWS_REF_STRUCT: Feature = feature("`allows ref struct`", REMOVE);
pub const EXTERN: Feature =
    feature("`extern`", "a program cannot call native code; write the method in Mini");
pub const STATIC_CONSTRUCTOR: Feature = feature(
    "a static constructor",
    "initialise each static field where it is declared: `static int[] table = MakeTable();`",
);
pub const FINALIZER: Feature = feature(
    "a finalizer",
    "release things in a `Dispose` method; a `WeakReference` shows when an object dies",
);
pub const INIT: Feature = feature("`init`", "use `set`, or assign the property in a constructor");
pub const CONVERSION_OPERATOR: Feature =
    feature("a conversion operator", "write a method such as `ToFloat()`, or a constructor");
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
pub const ATTRIBUTE_TARGET: Feature = feature("an attribute with a target", REMOVE);
pub const PARAMETER_ATTRIBUTE: Feature = feature("an attribute on a parameter", REMOVE);
pub const ENUM_MEMBER_ATTRIBUTE: Feature = feature("an attribute on an enum member", REMOVE);

// Statements
pub const TRY: Feature = feature("`try`", NO_CATCH);
pub const RETHROW: Feature = feature("rethrowing with `throw;`", NO_CATCH);
pub const GOTO: Feature = feature("`goto`", NO_GOTO);
pub const LABEL: Feature = feature("a label for `goto`", NO_GOTO);
pub const YIELD: Feature =
    feature("`yield`", "fill a `List<T>` and return it, or write a class with `MoveNext` and `Current`");
pub const CHECKED: Feature =
    feature("`checked`", "arithmetic always wraps; compute in `long` and compare with the limit");
pub const USING_STATEMENT: Feature = feature("the `using` statement", NO_DISPOSE);
pub const USING_DECLARATION: Feature = feature("a `using` declaration", NO_DISPOSE);
pub const FIXED: Feature = feature("`fixed`", NO_POINTERS);

// Patterns
pub const SWITCH_EXPRESSION: Feature = feature("a `switch` expression", "use a `switch` statement, or `? :`");
pub const GUARD: Feature = feature("a `when` guard", "test the condition with `if` inside the `case`");
pub const COMBINED_PATTERN: Feature = feature("a pattern with `and` or `or`", USE_IF);
pub const NEGATED_CASE: Feature = feature("a `not` pattern in a `case`", "use `default`, or `if`");
pub const DOUBLE_NEGATION: Feature = feature("`not not`", "remove both");
pub const NAMELESS_CASE: Feature =
    feature("a type pattern without a name", "add a name or a discard: `case int _:`");
pub const RELATIONAL_PATTERN: Feature = feature("a relational pattern", USE_IF);
pub const CONSTANT_PATTERN: Feature = feature("a constant pattern", "compare with `==` or `!=`");
pub const PROPERTY_PATTERN: Feature = feature("a property pattern", USE_IF);
pub const LIST_PATTERN: Feature = feature("a list pattern", "test `Length` and the elements");
pub const PARENTHESIZED_PATTERN: Feature = feature("a pattern in parentheses", USE_IF);
pub const POSITIONAL_PATTERN: Feature =
    feature("a positional pattern", "match `T x`, then test the members of `x`");

// Expressions
pub const AWAIT: Feature = feature("`await`", NO_ASYNC);
pub const STACKALLOC: Feature = feature("`stackalloc`", "allocate an array once and reuse it");
pub const POINTER_ARROW: Feature =
    feature("the pointer operator `->`", "use `.` for a member, and `=>` for a lambda");
pub const DECONSTRUCTION: Feature = feature("tuple deconstruction", NO_TUPLES);
pub const NAMED_ARGUMENT: Feature =
    feature("a named argument", "pass the arguments in the order of the parameters");
pub const RANGE: Feature = feature("a range", "use `Substring`, `Array.Copy` or a loop");
pub const INDEX_FROM_END: Feature =
    feature("an index from the end (`^`, as in ranges)", "write `items[items.Length - 1]`");
pub const WITH: Feature = feature("a `with` expression", "copy the value, then assign to the copy");
pub const ANONYMOUS_TYPE: Feature = feature("an anonymous type", "declare a small class or struct");
pub const QUERY: Feature =
    feature("query syntax", "call the methods: `items.Where(x => ..).Select(x => ..)`");
pub const COLLECTION: Feature =
    feature("a collection expression", "write `new[] { 1, 2 }`, `new int[0]` or `new List<int> { 1, 2 }`");
pub const LAMBDA_ATTRIBUTE: Feature = feature("an attribute on a lambda", REMOVE);
pub const LAMBDA_RETURN_TYPE: Feature =
    feature("a return type on a lambda", "remove it; the delegate's type gives it");
pub const LAMBDA_DEFAULT: Feature =
    feature("a default value for a lambda's parameter", "use a local function");
pub const LAMBDA_PARAMS: Feature = feature("`params` on a lambda's parameter", "use a local function");

/// For the words that share a token: `RefusedModifier` and `TypeOperator`.
pub fn of_word(word: &str) -> Feature {
    match word {
        "async" => feature("`async`", NO_ASYNC),
        "event" => feature("an `event`", "keep a `List<Action>`, and call each in a loop"),
        "required" => feature("`required`", "take the value as a parameter of the constructor"),
        "file" => feature("a `file` type", REMOVE),
        "scoped" => feature("`scoped`", REMOVE),
        "global" => feature("`global using`", "a program is one file, so a plain `using` does the same"),
        "typeof" => feature("`typeof`", "there is no reflection; test with `is`, or use `nameof` for a name"),
        "sizeof" => feature("`sizeof`", "write the size as a constant"),
        "unsafe" => feature("`unsafe`", NO_POINTERS),
        _ => unreachable!("`{word}` is not refused"),
    }
}

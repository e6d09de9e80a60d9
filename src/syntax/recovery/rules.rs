//! The C# that Mini lacks, and the slips that people make, each with its name and the way round it.
//!
//! The grammar knows none of this. A rule is tried only where the parser has stopped, so its pattern can be
//! loose, and it can never refuse a valid program. The first rule that matches wins.

pub struct Rule {
    /// In the language of `pattern`.
    pub pattern: &'static str,
    pub complaint: Complaint,
    pub hint: &'static str,
    pub repair: Repair,
}

pub enum Complaint {
    /// Completes "... is not part of Mini".
    Feature(&'static str),
    /// A whole message.
    Slip(&'static str),
    /// A whole message, for the second half of something whose first half has usually been refused.
    Sequel(&'static str),
}

pub enum Repair {
    /// What is left parses once the tokens to blame are gone.
    Drop,
    /// Give up on the bracket or statement around them.
    Blank,
}

const fn feature(pattern: &'static str, name: &'static str, way_round: &'static str) -> Rule {
    Rule { pattern, complaint: Complaint::Feature(name), hint: way_round, repair: Repair::Blank }
}

const fn slip(pattern: &'static str, message: &'static str, hint: &'static str) -> Rule {
    Rule { pattern, complaint: Complaint::Slip(message), hint, repair: Repair::Blank }
}

const fn handler(pattern: &'static str) -> Rule {
    let complaint = Complaint::Sequel("this belongs to a `try`, which is not part of Mini");
    Rule { pattern, complaint, hint: NO_CATCH, repair: Repair::Drop }
}

impl Rule {
    const fn dropped(self) -> Rule {
        Rule { repair: Repair::Drop, ..self }
    }
}

const NO_CATCH: &str =
    "an exception ends the program, so test first: `int.TryParse`, `TryGetValue`, a null check";
const NO_ASYNC: &str = "start the work with `Task.Run`, and wait for it with `Wait()` or `Result`";
const NO_POINTERS: &str = "use arrays, and `ref` parameters";
const NO_TUPLES: &str =
    "use separate variables, `out` parameters or a small struct; swap through a temporary";
const NO_DECIMAL: &str = "use `double`, or count cents in a `long`";
const NO_ALIAS: &str = "write the name from its namespace on: `System.Console`";
const NO_DISPOSE: &str = "call `Dispose()` yourself when you are done";
const NO_GOTO: &str = "use `break`, `continue` or a flag, or move the loop into a method and `return`";
const NO_RANGES: &str = "use `Substring`, `Array.Copy` or a loop";
const NO_RECTANGLES: &str = "use an array of arrays, `T[][]`, or one array indexed by `y * width + x`";
const NO_REF_LOCALS: &str = "index the array each time, or pass the element to a method that takes `ref`";
const NO_COLLECTIONS: &str = "write `new[] { 1, 2 }`, `new int[0]` or `new List<int> { 1, 2 }`";
const USE_IF: &str = "use `if` with `==`, `<`, `&&` and `||`; `is` takes only a type or `null`";
const REMOVE: &str = "remove it";

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    // Statements
    feature("«try»", "`try`", NO_CATCH).dropped(),
    handler("«catch (..) when (..)»"),
    handler("«catch (..)»"),
    handler("«catch when (..)»"),
    handler("«catch|finally»"),
    feature("«throw» ;", "rethrowing with `throw;`", NO_CATCH),
    feature("«goto»", "`goto`", NO_GOTO),
    feature("START «NAME :»", "a label for `goto`", NO_GOTO).dropped(),
    feature("case ANY : «NAME :»", "a label for `goto`", NO_GOTO).dropped(),
    feature("default : «NAME :»", "a label for `goto`", NO_GOTO).dropped(),
    feature("«yield» return|break", "`yield`",
        "fill a `List<T>` and return it, or write a class with `MoveNext` and `Current`"),
    feature("«checked»", "`checked`", "arithmetic always wraps; compute in `long` and compare with the limit").dropped(),
    feature("«using (..)»", "the `using` statement", NO_DISPOSE).dropped(),
    feature("«using» TYPE NAME =", "a `using` declaration", NO_DISPOSE).dropped(),
    feature("«using NAME =»", "a `using` alias", "write the full name where you need it"),
    feature("«global» using", "`global using`", "a program is one file, so a plain `using` does the same").dropped(),
    feature("«NAME ::»", "a name qualified with `::`", NO_ALIAS).dropped(),

    feature("TYPE <.. «::»", "a name qualified with `::`", NO_ALIAS),
    // Asynchrony and unsafe code
    feature("«await» ANY", "`await`", NO_ASYNC).dropped(),
    feature("«async» TYPE ANY", "`async`", NO_ASYNC).dropped(),
    feature("«async» static|public|private|protected|internal|override|virtual|delegate", "`async`", NO_ASYNC).dropped(),
    feature("«async» (..) =>", "`async`", NO_ASYNC).dropped(),
    feature("«unsafe»", "`unsafe`", NO_POINTERS).dropped(),
    feature("«fixed»", "`fixed`", NO_POINTERS),
    feature("«stackalloc»", "`stackalloc`", "allocate an array once and reuse it"),
    feature("«sizeof»", "`sizeof`", "write the size as a constant"),
    feature("«->»", "the pointer operator `->`", "use `.` for a member, and `=>` for a lambda"),
    feature("«extern»", "`extern`", "a program cannot call native code; write the method in Mini"),

    // Types
    feature("«decimal»", "`decimal`", NO_DECIMAL),
    feature("TYPE <.. «decimal»", "`decimal`", NO_DECIMAL),
    feature("TYPE <.. «TUPLE» >|,|[]|?", "a tuple", NO_TUPLES),
    feature("«typeof»", "`typeof`", "there is no reflection; test with `is`, or use `nameof` for a name"),
    feature("«[ ,»", "a multidimensional array", NO_RECTANGLES),
    feature("TYPE «[ ,»", "a multidimensional array", NO_RECTANGLES),
    feature("TYPE <.. «[ ,»", "a multidimensional array", NO_RECTANGLES),
    feature("nameof ( NAME «< >|,»", "a generic type without its arguments", "give it any arguments: `nameof(List<int>)`"),
    feature("«record» NAME|class|struct", "a `record`", "write a class or struct with fields and a constructor"),
    feature("«partial» class|struct|interface|record", "`partial`", "put all the members in one declaration").dropped(),
    feature("«partial» TYPE NAME", "`partial`", "put all the members in one declaration").dropped(),
    feature("«file» class|struct|interface|enum|static|sealed|abstract", "a `file` type", REMOVE).dropped(),
    feature("«ref» struct|partial", "a `ref struct`", "use a plain `struct`").dropped(),
    feature("class|struct TYPE «(..)»", "a primary constructor", "declare fields, and a constructor that sets them"),
    feature("NAME <.. «in|out» NAME", "generic variance", "remove the `in` or `out`").dropped(),
    feature("NAME <.. «[..]» NAME >|,", "an attribute on a type parameter", REMOVE).dropped(),
    feature("«allows» ref struct", "`allows ref struct`", REMOVE),

    // Members
    feature("«implicit|explicit» operator", "a conversion operator", "write a method such as `ToFloat()`, or a constructor"),
    feature("«operator checked»", "a `checked` operator", REMOVE),
    feature("«operator +=|-=|*=|/=|%=»", "a compound assignment operator", "declare the plain operator; `+=` uses it"),
    feature("«event»", "an `event`", "keep a `List<Action>`, and call each in a loop").dropped(),
    feature("START «~ NAME» (", "a finalizer", "release things in a `Dispose` method; a `WeakReference` shows when an object dies"),
    feature("«required» TYPE NAME", "`required`", "take the value as a parameter of the constructor").dropped(),
    feature("«required» public|internal", "`required`", "take the value as a parameter of the constructor").dropped(),
    feature("«extension» (..) {", "an `extension` block", "write static methods whose first parameter is marked `this`"),
    feature("«scoped» ANY NAME", "`scoped`", REMOVE).dropped(),
    feature("(|, «ref readonly»", "a `ref readonly` parameter", "use `in`"),
    feature("«ref» readonly", "a ref local or ref return", NO_REF_LOCALS),
    feature("«ref» TYPE NAME|this", "a ref local or ref return", NO_REF_LOCALS),
    feature("=|=>|return|?|: «ref»", "a ref local or ref return", NO_REF_LOCALS),
    feature("«[ assembly|module|field|return|method|property|param|type :»", "an attribute with a target", REMOVE),
    feature("(|, «[..]» TYPE|ref|out|in|this|params NAME|TYPE", "an attribute on a parameter", REMOVE).dropped(),
    feature("{|, «[..]» NAME ,|=|}", "an attribute on an enum member", REMOVE).dropped(),

    // Patterns
    feature("«switch» {", "a `switch` expression", "use a `switch` statement, or `? :`"),
    feature("«when» ANY", "a `when` guard", "test the condition with `if` inside the `case`"),
    feature("ANY «and|or» ANY", "a pattern with `and` or `or`", USE_IF),
    feature("case «not» ANY", "a `not` pattern in a `case`", "use `default`, or `if`"),
    feature("is|not|case «<|<=|>|>=»", "a relational pattern", USE_IF),
    feature("is|not «LITERAL|-|+|~»", "a constant pattern", "compare with `==` or `!=`"),
    feature("is|not|case «{..}»", "a property pattern", USE_IF),
    feature("is|not|case TYPE «{..}»", "a property pattern", "match `T x`, then test the members of `x`"),
    feature("is|not|case «[..]|[]»", "a list pattern", "test `Length` and the elements"),
    feature("is|not «(..)»", "a pattern in parentheses", USE_IF),
    feature("is|not|case TYPE «(..)»", "a positional pattern", "match `T x`, then test the members of `x`"),
    feature("case «TYPE» :", "a type pattern without a name", "add a name or a discard: `case int _:`"),

    // Expressions
    feature("«var (..)»", "tuple deconstruction", NO_TUPLES),
    feature("«TUPLE»", "a tuple", NO_TUPLES),
    feature("new «(..)» [..]|[]", "a tuple", NO_TUPLES),
    feature("delegate «(..)» NAME|[]", "a tuple", NO_TUPLES),
    feature("(|,|[ «NAME :»", "a named argument", "pass the arguments in the order of the parameters").dropped(),
    feature("«..»", "a range", NO_RANGES),
    feature("[|(|,|= «^»", "an index from the end (`^`, as in ranges)", "write `items[items.Length - 1]`"),
    feature("«with» {", "a `with` expression", "copy the value, then assign to the copy"),
    feature("«new {..}»", "an anonymous type", "declare a small class or struct"),
    feature("«from» NAME in", "query syntax", "call the methods: `items.Where(x => ..).Select(x => ..)`"),
    feature("«from» TYPE NAME in", "query syntax", "call the methods: `items.Where(x => ..).Select(x => ..)`"),
    feature("LITERAL «u8»", "a UTF-8 string", "use a `byte[]`"),
    feature("=|(|, «[..]» (..)|NAME =>", "an attribute on a lambda", REMOVE).dropped(),
    feature("=|(|,|=>|return|in|?|:|?? «[..]|[]»", "a collection expression", NO_COLLECTIONS),
    feature("{|, «[..]» }|,", "a collection expression", NO_COLLECTIONS),
    feature("=|(|, «TYPE» (..) =>", "a return type on a lambda", "remove it; the delegate's type gives it"),
    feature("( TYPE NAME «= ANY» ) =>", "a default value for a lambda's parameter", "use a local function"),
    feature("«params» TYPE NAME ) =>", "`params` on a lambda's parameter", "use a local function").dropped(),
    feature("«__arglist»", "`__arglist`", "use `params object[]`"),
    feature("=|(|,|return «&|*» NAME", "an `unsafe` pointer", NO_POINTERS),
    feature("void|byte|char|int|uint|long|float|double «*»", "an `unsafe` pointer", NO_POINTERS),

    // Slips, many of them habits from other languages
    slip("«elif|elseif» (..) ANY", "expected `else if`", "write it as two words"),
    slip("for ( TYPE NAME «:|in»", "a `for` loop has three parts", "to visit each element, write `foreach (var x in items)`"),
    slip("foreach ( «NAME» in", "the variable of a `foreach` needs a type", "write `foreach (var x in items)`"),
    slip("class TYPE «extends|implements» ANY", "expected `:`", "write `class Circle : Shape, IDrawable`"),
    slip("START «import» TYPE .|;", "expected `using`", "write `using System.Text;`"),
    slip("TYPE NAME «[]|[..]» ;|=|,|)", "an array's brackets go after the type", "write `int[] a = new int[10];`"),
    slip("START TYPE «[..]» NAME", "an array's length is not part of its type", "write `int[] a = new int[10];`"),
    slip("new «TYPE» ;|,|)", "`new` needs `()`, `[length]` or `{ .. }` after the type", "write `new Node()`"),
    slip("«== =»", "there is no `===`", "write `==`"),
    slip("«* *»", "there is no `**`", "call `Math.Pow`"),
    slip("«else»", "this `else` follows no `if`",
        "put braces around the statements of the `if`, and no `;` after its condition or its `}`").dropped(),
    slip("(..)|else|do «TYPE NAME» =|;", "a declaration cannot be the whole body of a statement", "put braces around it"),
];

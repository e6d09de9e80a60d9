//! The lexer, the classifier and the parser, with no checker behind them.

use bumpalo::Bump;

use super::tree::{
    Argument, Body, CompilationUnit, Expression, ExpressionKind, Literal, PatternKind, Statement,
    StatementKind, Type, TypeKind,
};
use super::{Origin, Sources, TokenKind};

/// Parses a text, and gives `look` its tree and its errors, each as "line: message".
fn parsed<T>(text: &str, look: impl FnOnce(&CompilationUnit, Vec<String>) -> T) -> T {
    let mut sources = Sources::default();
    let file = sources.add("test.mini", text.to_owned(), Origin::User);
    let arena = Bump::new();
    let (unit, errors) = super::parse(&arena, sources.file(file));
    look(
        &unit,
        errors.iter().map(|error| format!("{}: {}", sources.line(error.span), error.message)).collect(),
    )
}

fn errors(text: &str) -> Vec<String> {
    parsed(text, |_, errors| errors)
}

/// The tree of a text's first statement, with every node in parentheses.
fn shape(text: &str) -> String {
    parsed(text, |unit, errors| {
        assert!(errors.is_empty(), "{text}: {errors:?}");
        statement(&unit.statements[0])
    })
}

fn statement(node: &Statement) -> String {
    match node.kind {
        StatementKind::Expression(value) | StatementKind::Return(Some(value)) => expression(value),
        StatementKind::Locals(locals) => {
            format!("(local {} {})", ty(&locals.ty), locals.declarators[0].name.text)
        }
        StatementKind::LocalFunction(function) => {
            let parameters = list(function.parameters, |parameter| ty(&parameter.ty));
            format!("(function {} {} [{parameters}])", ty(&function.result), function.name.text)
        }
        StatementKind::If { condition, then, otherwise } => {
            let otherwise = otherwise.map_or("-".to_owned(), statement);
            format!("(if {} {} {otherwise})", expression(condition), statement(then))
        }
        other => panic!("no shape for {other:?}"),
    }
}

fn expression(node: &Expression) -> String {
    use ExpressionKind::*;
    let values = |arguments: &[Argument]| list(arguments, |argument| expression(argument.value));
    match node.kind {
        Name { name, type_arguments } => generic(name.text, type_arguments),
        Member { target, name, type_arguments } => {
            format!("(. {} {})", expression(target), generic(name.text, type_arguments))
        }
        Parenthesized(inner) => expression(inner),
        Call { callee, arguments } => format!("(call {} [{}])", expression(callee), values(arguments)),
        Index { target, arguments } => format!("(index {} [{}])", expression(target), values(arguments)),
        Unary { operator, operand } => format!("({} {})", operator.symbol(), expression(operand)),
        Binary { operator, left, right } => {
            format!("({} {} {})", operator.symbol(), expression(left), expression(right))
        }
        Assign { target, value, .. } => format!("(= {} {})", expression(target), expression(value)),
        Conditional { condition, then, otherwise } => {
            format!("(? {} {} {})", expression(condition), expression(then), expression(otherwise))
        }
        ConditionalAccess { target, access } => format!("(?. {} {})", expression(target), expression(access)),
        ConditionalReceiver => "_".to_owned(),
        Cast { ty: target, operand } => format!("(cast {} {})", ty(target), expression(operand)),
        As { operand, ty: target } => format!("(as {} {})", expression(operand), ty(target)),
        Is { operand, pattern } => {
            let is_negated = matches!(pattern.kind, PatternKind::Not(_));
            format!("(is{} {})", if is_negated { "-not" } else { "" }, expression(operand))
        }
        Declaration { ty: declared, name } => format!("(declare {} {})", ty(declared), name.text),
        Lambda(&super::tree::Lambda {
            parameters: Some(parameters), body: Body::Expression(body), ..
        }) => {
            format!(
                "(lambda [{}] {})",
                list(parameters, |parameter| parameter.name.text.to_owned()),
                expression(body)
            )
        }
        other => panic!("no shape for {other:?}"),
    }
}

fn ty(node: &Type) -> String {
    match node.kind {
        TypeKind::Predefined(keyword) => format!("{keyword:?}").to_lowercase(),
        TypeKind::Named { qualifier: None, name, arguments } => generic(name.text, arguments),
        TypeKind::Named { qualifier: Some(outer), name, arguments } => {
            format!("{}.{}", ty(outer), generic(name.text, arguments))
        }
        TypeKind::Array { inner, rank } => format!("{}[{}]", ty(inner), ",".repeat(rank - 1)),
        TypeKind::Tuple(elements) => format!("({})", list(elements, |element| ty(&element.ty))),
        TypeKind::Nullable(inner) => format!("{}?", ty(inner)),
        TypeKind::Variant(_, parameter) => ty(parameter),
        TypeKind::Error => "error".to_owned(),
    }
}

fn generic(name: &str, arguments: &[Type]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name}<{}>", list(arguments, ty)) }
}

fn list<T>(nodes: &[T], show: impl Fn(&T) -> String) -> String {
    nodes.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_shapes(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(shape(text), *expected, "{text}");
    }
}

#[test]
fn operators_bind_as_in_c_sharp() {
    assert_shapes(&[
        ("return a - b - c * d;", "(- (- a b) (* c d))"),
        ("return a || b && c | d ^ e & f == g;", "(|| a (&& b (| c (^ d (& e (== f g))))))"),
        ("return a + b << c < d;", "(< (<< (+ a b) c) d)"),
        ("return a ?? b ?? c;", "(?? a (?? b c))"),
        ("a = b = c ? d : e ? f : g;", "(= a (= b (? c d (? e f g))))"),
        ("return -a.b[c];", "(- (index (. a b) [c]))"),
        ("return a is not B && c as D == e;", "(&& (is-not a) (== (as c D) e))"),
        ("a?.b.c(d);", "(?. a (call (. (. _ b) c) [d]))"),
    ]);
}

#[test]
fn an_else_belongs_to_the_nearest_if() {
    assert_eq!(shape("if (a) if (b) c = d; else e = f;"), "(if a (if b (= c d) (= e f)) -)");
}

#[test]
fn angles_are_type_arguments_or_comparisons() {
    assert_shapes(&[
        ("F(a < b, c > d);", "(call F [(< a b) (> c d)])"),
        ("F(a < b, c > (d));", "(call F [(call a<b c> [d])])"),
        ("F(out A<B, C> d);", "(call F [(declare A<B C> d)])"),
        ("F(a is B<C, D> e);", "(call F [(is a)])"),
        ("void F(A<B, C> d) { }", "(function void F [A<B C>])"),
        ("void F<T>(A<B, T> d);", "(function void F [A<B T>])"),
        ("A<B<C>>.D[] e;", "(local A<B<C>>.D[] e)"),
        ("return a < b ? c > (d) : e;", "(? (< a b) (> c d) e)"),
        ("return a < b >> c;", "(< a (>> b c))"),
        ("return a >>> b;", "(>>> a b)"),
    ]);
}

#[test]
fn parentheses_are_a_cast_a_lambda_or_a_group() {
    assert_shapes(&[
        ("return (a) - b;", "(- a b)"),
        ("return (int) - b;", "(cast int (- b))"),
        ("return (A)(B)c;", "(cast A (cast B c))"),
        ("return (A.B<C>[])d;", "(cast A.B<C>[] d)"),
        ("return (A)!b;", "(cast A (! b))"),
        ("return (a)!.b;", "(. a b)"),
        ("return a[b](c, d) ? e : f;", "(? (call (index a [b]) [c d]) e f)"),
        ("return F(a)(b);", "(call (call F [a]) [b])"),
        ("return (a, b) => c => a;", "(lambda [a b] (lambda [c] a))"),
        ("return (A<B, C> a, ref int b) => a;", "(lambda [a b] a)"),
        ("if (a) b = c;", "(if a (= b c) -)"),
    ]);
}

#[test]
fn a_question_mark_is_a_conditional_or_part_of_a_type() {
    assert_shapes(&[
        ("A? b = c ? d : e;", "(local A? b)"),
        ("A?[]? b;", "(local A?[]? b)"),
        ("A? F(B? c) => c;", "(function A? F [B?])"),
        ("F(a ? b = c : d);", "(call F [(? a (= b c) d)])"),
        ("F(a ? b(c) : d);", "(call F [(? a (call b [c]) d)])"),
        ("return a is B ? c : d;", "(? (is a) c d)"),
        ("return a as B? ?? c;", "(?? (as a B?) c)"),
    ]);
}

#[test]
fn parentheses_may_be_the_type_of_a_tuple() {
    assert_shapes(&[
        ("(A, B b) c = d;", "(local (A B) c)"),
        ("(A, (B, C))[,] d;", "(local (A (B C))[,] d)"),
        ("A<(B, C)>? d;", "(local A<(B C)>? d)"),
        ("(A, B) F((C, D) e) => e;", "(function (A B) F [(C D)])"),
        ("return ((A, B))c;", "(cast (A B) c)"),
    ]);
}

#[test]
fn contextual_keywords_are_names_elsewhere() {
    let words =
        "where not and or when with record partial async await yield file required scoped global from";
    for word in words.split(' ') {
        assert_eq!(shape(&format!("int {word} = a;")), format!("(local int {word})"));
        assert_eq!(shape(&format!("int {word}(int a) => a;")), format!("(function int {word} [int])"));
        assert_eq!(shape(&format!("if (a is B) {word}(c);")), format!("(if (is a) (call {word} [c]) -)"));
        assert_eq!(shape(&format!("return (A){word} - b;")), format!("(- (cast A {word}) b)"));
    }
}

#[test]
fn literals_have_their_values() {
    let units = |text: &str| text.encode_utf16().collect::<Vec<_>>();
    let (escaped, verbatim) = (units("a\n😀"), units("\\\""));
    let cases = [
        ("0x_FFul", Literal::Integer { value: 255, is_unsigned: true, is_long: true }),
        ("0b1_01", Literal::Integer { value: 5, is_unsigned: false, is_long: false }),
        ("2.5e-1f", Literal::Float(0.25)),
        (".5", Literal::Double(0.5)),
        (r"'\x41'", Literal::Char(65)),
        (r#""\u0061\n\U0001F600""#, Literal::String(&escaped)),
        (r#"@"\""""#, Literal::String(&verbatim)),
    ];
    for (text, expected) in cases {
        parsed(&format!("return {text};"), |unit, _| match unit.statements[0].kind {
            StatementKind::Return(Some(&Expression { kind: ExpressionKind::Literal(value), .. })) => {
                assert_eq!(value, expected, "{text}");
            }
            other => panic!("{text} gave {other:?}"),
        });
    }
}

#[test]
fn an_interpolated_string_is_cut_into_pieces() {
    use TokenKind::*;
    let mut sources = Sources::default();
    let file = sources.add("test.mini", r#"$"{{a{b /* } */:F2}""#, Origin::User);
    let kinds: Vec<_> = super::tokens(sources.file(file)).unwrap().iter().map(|token| token.kind).collect();
    assert_eq!(kinds, [OpenInterpolation, Text, OpenHole, Name, Format, CloseHole, CloseInterpolation]);
}

#[test]
fn each_broken_statement_gets_one_error() {
    assert_eq!(
        errors("int a = 1\nint b = ;\nF(a;\nif (a +) {\nc = - ;\n}\nelse { }\nF();"),
        [
            "1: expected `;`",
            "2: expected an expression, found `;`",
            "3: this `(` is never closed",
            "4: expected an expression, found `)`",
            "5: expected an expression, found `;`",
        ]
    );
}

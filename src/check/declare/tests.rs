//! A run reads only what it needs of the library, so these see to the rest, and to how little that is.

use bumpalo::Bump;

use crate::check::model::{Helper, Intrinsic, KnownMethod, KnownType, Support, Symbols};
use crate::check::{Checker, check};
use crate::library::{self, INDEX};
use crate::syntax::{Origin, Sources, parse, render};

fn with_checker(program: &'static str, test: impl FnOnce(&mut Checker, &Sources)) {
    let mut sources = library::sources();
    let file = sources.add("main.mini", program, Origin::User);
    let arena = Bump::new();
    let (unit, errors) = parse(&arena, sources.file(file));
    assert_eq!(render(&sources, &errors), "");
    let units = [unit];
    let mut checked =
        check(&sources, &units).unwrap_or_else(|errors| panic!("{}", render(&sources, &errors)));
    test(&mut checked.checker, &sources);
}

/// Such as `Console.WriteLine`, once for each overload.
fn declared_methods(symbols: &Symbols) -> Vec<String> {
    symbols.methods.values().map(|method| format!("{}.{}", symbols[method.owner].name, method.name)).collect()
}

#[test]
fn the_whole_library_parses_and_checks() {
    with_checker("return;", |checker, sources| {
        assert_eq!(render(sources, &checker.check_library().err().unwrap_or_default()), "");
    });
}

/// Reading everything at once would hide a member that needs another to have been read with it.
#[test]
fn each_member_of_the_library_can_be_read_by_itself() {
    with_checker("return;", |checker, sources| {
        for entry in &INDEX.types {
            checker.program.read_types_named(&[entry.namespace.into()], entry.name, entry.arity);
        }
        for (name, id) in checker.symbols().library.clone() {
            for member in INDEX.named(name.name).iter().flat_map(|entry| entry.layout().members) {
                checker.program.read_members_named(id, member.name);
            }
        }
        assert_eq!(render(sources, &checker.program.take_errors()), "");
        let count = checker.symbols().methods.len();
        checker.open_library();
        assert_eq!(checker.symbols().methods.len(), count);
    });
}

#[test]
fn a_program_reads_only_the_members_that_it_names() {
    with_checker("Console.WriteLine(Math.Sqrt(2));", |checker, _| {
        let mut methods = declared_methods(checker.symbols());
        methods.retain(|name| !name.ends_with(".ctor"));
        methods.dedup();
        assert_eq!(methods, ["Program.Main", "Console.WriteLine", "Math.Sqrt"]);
    });
}

#[test]
fn a_program_without_the_engine_reads_none_of_it() {
    let program = "Object seed = new Random(1).Next(); new[] { Range.All }.First(); Console.WriteLine(seed);";
    with_checker(program, |checker, sources| {
        let files = checker.symbols().definitions.values().map(|it| sources.file(it.span.file).name());
        assert_eq!(Vec::from_iter(files.filter(|name| name.contains("unity"))), [""; 0]);
    });
}

#[test]
fn naming_a_virtual_method_reads_its_overrides_in_types_read_before_and_after() {
    with_checker("new object().ToString(); TimeSpan later;", |checker, _| {
        let methods = declared_methods(checker.symbols());
        for wanted in ["Int32.ToString", "TimeSpan.ToString", "EnumMembers.ToString"] {
            assert!(methods.contains(&wanted.to_owned()), "{wanted} is missing");
        }
        assert!(!methods.contains(&"Int32.GetHashCode".to_owned()));
    });
}

#[test]
fn the_library_has_each_known_method() {
    use KnownMethod::{
        ArrayEmpty, Dispose, MonitorEnter, MonitorExit, ObjectEquals, StringCreate, ThreadRunBody,
    };
    let intrinsics = Intrinsic::ALL.iter().copied().map(KnownMethod::Intrinsic);
    let support = Support::ALL.iter().copied().map(KnownMethod::Support);
    let others = [ObjectEquals, StringCreate, ArrayEmpty, Dispose, MonitorEnter, MonitorExit, ThreadRunBody];
    with_checker("return;", |checker, _| {
        for known in intrinsics.chain(support).chain(others) {
            let method = checker.known_method(known);
            assert_eq!(&*checker.symbols()[method.id].name, known.name());
        }
    });
}

#[test]
fn the_library_has_each_helper() {
    with_checker("return;", |checker, _| {
        checker.open_library();
        let symbols = checker.symbols();
        let class = symbols.known_type(KnownType::Helper).expect("the library is open");
        for helper in Helper::ALL {
            assert!(symbols.methods_named(class, helper.name()).next().is_some(), "{helper:?} is missing");
        }
    });
}

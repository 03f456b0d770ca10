//! Modules must do on wasmi what the interpreter does with their source.

mod operators;

use altitude_backend_wasm::{compile, run};
use altitude_base::Sources;
use altitude_lir as lir;
use altitude_tests::{Behaviour, Ending, for_each_seed, random_graph, random_tree};

const FUEL: u64 = 1 << 28;

fn check(module: &lir::Module) {
    let expected = Behaviour::of(FUEL, |host| lir::run(module, host));
    assert!(matches!(expected.ending, Ending::Exit(_)), "{expected:?}");
    let module = module.map(|_, function| altitude_ssa::construct(function));
    let binary = compile(&module, &Sources::new()).unwrap();
    let found = Behaviour::of(FUEL, |host| run(&binary, host));
    for (found, expected) in found.output.lines().zip(expected.output.lines()) {
        assert_eq!(found, expected);
    }
    assert_eq!(found, expected);
}

#[test]
fn trees_behave_alike() {
    for_each_seed(12, |seed| check(&lir::lower(&random_tree(seed)).unwrap()));
}

#[test]
fn graphs_behave_alike() {
    for_each_seed(30, |seed| check(&random_graph(seed)));
}

#[test]
fn a_function_is_shown_alone_whatever_its_name() {
    let text = "function memory() {\nreturn\n}\nfunction `a\\n  (func b`(x: i8) -> i8 {\ny: i8 = x + 1i8\nreturn y\n}";
    let module = altitude_ssa::parse(text).unwrap();
    let binary = compile(&module, &Sources::new()).unwrap();
    assert!(binary.text().contains(r#"(export "memory.1" (func $memory))"#));
    let texts: String = module.bodies().filter_map(|(id, _)| binary.function_text(id)).collect();
    expect_test::expect![[""]].assert_eq(&texts);
}

#[test]
fn too_many_parameters_are_refused() {
    let params: Vec<_> = (0..1001).map(|number| format!("x{number}: i32")).collect();
    let module = altitude_ssa::parse(&format!("function f({}) {{\nreturn\n}}", params.join(", ")));
    let error = compile(&module.unwrap(), &Sources::new()).unwrap_err();
    assert_eq!(error.to_string(), "unsupported: more than 1000 parameters in WebAssembly");
}

//! What is computed from a DAG is what the trees compute.

use altitude_hir::dag::{Operands, dags, share};
use altitude_hir::{self as hir, Module};
use altitude_tests::{Behaviour, for_each_seed, random_tree};
use fastrand::Rng;

const FUEL: u64 = 10_000_000;

fn behaviour(module: &Module) -> Behaviour {
    Behaviour::of(FUEL, |host| hir::run(module, host))
}

fn shared(mut module: Module) -> Module {
    let (types, _, bodies) = module.split_mut();
    bodies.into_iter().for_each(|(_, function)| share(function, types, Operands::Commutative));
    module
}

/// So few names that values repeat, and pointers that may reach most of them.
fn expression(random: &mut Rng, depth: u32) -> String {
    const PLACES: [&str; 9] = ["a", "b", "c", "g", "*p", "v[0]", "v[a & 1]", "w[1]", "w[b & 1]"];
    let place = PLACES[random.usize(..PLACES.len())];
    let kind = if depth == 0 { 0 } else { random.u32(..16) };
    let mut operand = || expression(random, depth - 1);
    match kind {
        0..4 => place.into(),
        4..8 => format!("({} + {})", operand(), operand()),
        8..10 => format!("({} * {})", operand(), operand()),
        10 => format!("({place} = {})", operand()),
        11 => format!("({place} += {})", operand()),
        12 => format!("({place})++"),
        13 => format!("poke(p, {})", operand()),
        14 => format!("({} < {} ? {place} + a : 1)", operand(), operand()),
        _ => "1".into(),
    }
}

fn program(seed: u64, block: &str) -> Module {
    let target = ["&g", "&c", "&v[0]"][seed as usize % 3];
    let text = format!(
        "int g = 2; int poke(int *q, int x) {{ *q += x; g += 3; return g; }}
        function main() {{
            int a = 3, b = 4, c = 5, v[2] = {{6, 7}}, w[2] = {{8, 9}}, *p = {target};
            if (true) {{\n{block}\n}}
            print(a, b, c, g, v[0], v[1], w[0], w[1]);
        }}"
    );
    altitude_frontend::compile(&text, None)
        .unwrap_or_else(|errors| panic!("{text}{errors:?}"))
        .into_parts()
        .0
}

fn random_block(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    (0..8)
        .map(|_| format!("{} = {};\n", expression(&mut random, 0), expression(&mut random, 2)))
        .collect()
}

#[test]
fn sharing_changes_no_result() {
    for_each_seed(300, |seed| {
        for module in [program(seed, &random_block(seed)), random_tree(seed)] {
            assert_eq!(behaviour(&module), behaviour(&shared(shared(module.clone()))));
        }
    });
}

#[test]
fn the_regenerated_code_does_what_the_block_does() {
    for_each_seed(300, |seed| {
        let module = program(seed, &random_block(seed));
        let main = module.declarations().find_function("main").unwrap();
        let code =
            dags(&module, main, Operands::Ordered)[1].code().join(";\n").replace("call ", "");
        assert_eq!(behaviour(&module), behaviour(&program(seed, &code)), "{code}");
    });
}

#[test]
fn a_value_is_computed_again_only_after_what_may_change_it() {
    let multiplications = |between: &str| {
        let module = shared(program(2, &format!("a = v[1] * w[1]; {between}; b = w[1] * v[1];")));
        hir::print(&module).to_string().matches("* : int").count()
    };
    for harmless in ["c = 1", "a = 0", "g = 1", "print(a)"] {
        assert_eq!(multiplications(harmless), 1, "{harmless}");
    }
    for harmful in ["v[0] = 1", "w[c] = 1", "*p = 1", "poke(p, 1)"] {
        assert_eq!(multiplications(harmful), 2, "{harmful}");
    }
}

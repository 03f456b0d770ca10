//! A program behaves alike after a trip through each encoding, and after any accepted reordering.

use altitude_base::Id;
use altitude_lir::encodings::{IndirectTriples, Position, Quadruples, ReorderError, Triples};
use altitude_lir::{self as lir, Function};
use altitude_tests::{Behaviour, Ending, for_each_seed, random_graph, random_tree};

fn indirect(function: &Function) -> IndirectTriples {
    IndirectTriples::new(Triples::new(&Quadruples::new(function)))
}

/// Tries exchanges of nearby triples, and counts those that were accepted.
fn shuffle(code: &mut IndirectTriples, random: &mut fastrand::Rng) -> usize {
    let mut exchange = |_: &usize| {
        let mut order = code.order().to_vec();
        let first = random.usize(..order.len());
        let second = (first + random.usize(1..4)).min(order.len() - 1);
        order.swap(first, second);
        first != second && code.reorder(order).is_ok()
    };
    (0..60).filter(&mut exchange).count()
}

/// Returns how many exchanges were accepted.
fn check_round_trips(module: &lir::Module, seed: u64) -> usize {
    let run = |module: &lir::Module| Behaviour::of(20_000_000, |host| lir::run(module, host));
    let expected = run(module);
    assert_ne!(expected.ending, Ending::OutOfFuel);
    assert_eq!(run(&module.map(|_, body| Quadruples::new(body).to_function())), expected);

    let decode = |code: &IndirectTriples| code.to_triples().to_quadruples().to_function();
    assert_eq!(run(&module.map(|_, body| decode(&indirect(body)))), expected);

    let (mut random, mut accepted) = (fastrand::Rng::with_seed(seed), 0);
    let shuffled = module.map(|_, body| {
        let mut code = indirect(body);
        accepted += shuffle(&mut code, &mut random);
        assert_eq!(code.rows(), indirect(body).rows());
        decode(&code)
    });
    assert_eq!(run(&shuffled), expected);
    accepted
}

#[test]
fn random_programs_survive_every_encoding() {
    let mut accepted = 0;
    for_each_seed(15, |seed| {
        accepted += check_round_trips(&lir::lower(&random_tree(seed)).unwrap(), seed);
    });
    for_each_seed(100, |seed| accepted += check_round_trips(&random_graph(seed), seed));
    assert!(accepted > 0);
}

const EVERY_KIND: &str = r#"
    function twice(n: i32) -> i32 {
        n = n + n
        return n
    }
    function main() -> i32 {
        slot a size 16 align 4
        var t1, t2, t3, i, x: i32
        var t4: bool
        var t5, t6: ptr
        var t7: i64
        goto define
    use:
        a[i * 4] = t1
        t5 = &a + i * 4
        x = *t5 volatile
        t2 = x
        x = -x
        *t5 = x
        t3 = a[i * 4]
        t4 = t2 < t3
        x = select(t4, t3, t2)
        t6 = &twice
        param x
        x = call t6, 1 as (i32) -> i32
        t7 = (i64) x
        print("{decimal} {decimal}\n", t7, t3)
        if t4 goto bad
        switch x (1: bad, 14: good) else bad
    define:
        i = 2
        t1 = i + 5
        goto use
    bad:
        trap "wrong way"
    good:
        return x
    }
    entry main() print decimal
"#;

#[test]
fn every_kind_of_instruction_survives() {
    let module = lir::parse(EVERY_KIND).unwrap();
    assert_eq!(Behaviour::of(100, |host| lir::run(&module, host)).output, "14 -7\n14\n");
    for_each_seed(50, |seed| _ = check_round_trips(&module, seed));
}

/// What comes of running the triples of `body` in `order`.
fn reorder(body: &str, order: &[usize]) -> Result<(), String> {
    let text = format!("function f(a: i32, p: ptr) {{\nvar t1, t2: i32\n{body}\n}}");
    let module = lir::parse(&text.replace("; ", "\n")).unwrap();
    let mut code = indirect(module.bodies().next().unwrap().1);
    let (before, order) = (code.order().to_vec(), order.iter().map(|&n| Position::new(n)));
    let outcome = code.reorder(order.clone().collect());
    assert_eq!(code.order(), if outcome.is_ok() { order.collect() } else { before });
    outcome.map_err(|error: ReorderError| error.to_string())
}

#[test]
fn independent_triples_may_be_exchanged() {
    for body in ["t1 = a + 1; t2 = a + 2", "t1 = *p; t2 = *p", "*p = a; t1 = a + 1"] {
        assert_eq!(reorder(&format!("{body}; return"), &[1, 0, 2]), Ok(()), "{body}");
    }
}

#[test]
fn dependent_triples_may_not() {
    for body in [
        "t1 = a + 1; t2 = t1 + 2",
        "t1 = a + 1; a = 2",
        "a = 1; a = 2",
        "*p = a; t1 = *p",
        "t1 = *p; *p = a",
        "t1 = *p volatile; t2 = *p volatile",
        "print(\"x\"); t1 = 1 / a checked",
    ] {
        let refusal = Err("(1) must stay after (0)".into());
        assert_eq!(reorder(&format!("{body}; return"), &[1, 0, 2]), refusal, "{body}");
    }
}

#[test]
fn an_index_lasts_until_its_store() {
    let refusal = Err("(2) must stay after (1)".into());
    assert_eq!(reorder("p[a * 4] = 1; a = 2; return", &[0, 2, 1, 3]), refusal);
}

#[test]
fn an_order_is_a_permutation_within_blocks() {
    let body = "t1 = a + 1; again:; t2 = a + 2; goto again";
    for order in [&[0, 1][..], &[0, 0, 2], &[0, 1, 3], &[0, 1, 2, 3]] {
        assert_eq!(
            reorder(body, order),
            Err("the order must list each triple exactly once".into())
        );
    }
    for (order, stray) in [([1, 0, 2], 0), ([0, 2, 1], 1)] {
        let refusal = format!("({stray}) must stay in its basic block, whose jumps come last");
        assert_eq!(reorder(body, &order), Err(refusal));
    }
}

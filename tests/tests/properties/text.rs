//! IR text reads back as what was written, and no text makes a parser panic.

use std::fmt::{self, Display};

use altitude_lir::common::write_module;
use altitude_tests::{Behaviour, for_each_seed, random_graph, random_tree};
use fastrand::Rng;
use {altitude_lir as lir, altitude_ssa as ssa};

use crate::{after, construct};

const FUEL: u64 = 10_000_000;
const REFERENCE: &str = include_str!("../../../docs/reference/ir-text.md");

fn tac(module: &lir::Module) -> String {
    lir::print(module).to_string()
}

fn cfg(module: &lir::Module) -> String {
    let printer = |id| lir::Printer::new(module, id).unwrap();
    fmt::from_fn(|f| write_module(f, module, |f, id| printer(id).cfg().fmt(f))).to_string()
}

fn lir_reads_back(module: &lir::Module) {
    let expected = Behaviour::of(FUEL, |host| lir::run(module, host));
    for print in [tac, cfg] {
        let text = print(module);
        let read = lir::parse(&text).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
        assert_eq!(print(&read), text);
        assert_eq!(Behaviour::of(FUEL, |host| lir::run(&read, host)), expected);
    }
}

fn ssa_reads_back(module: &ssa::Module) {
    let text = ssa::print(module).to_string();
    let read = ssa::parse(&text).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    assert_eq!(ssa::print(&read).to_string(), text);
    let [found, expected] =
        [&read, module].map(|one| Behaviour::of(FUEL, |host| ssa::run(one, host)));
    assert_eq!(found, expected);
}

fn every_stage_reads_back(module: &lir::Module) {
    let built = construct(module);
    let tidied = after(&after(&built, ssa::eliminate_dead_code), ssa::clean_cfg);
    lir_reads_back(module);
    ssa_reads_back(&built);
    ssa_reads_back(&tidied);
    lir_reads_back(&tidied.map(|_, function| ssa::destruct(function)));
}

#[test]
fn lowered_trees_read_back() {
    for_each_seed(5, |seed| every_stage_reads_back(&lir::lower(&random_tree(seed)).unwrap()));
}

#[test]
fn graphs_read_back() {
    for_each_seed(50, |seed| every_stage_reads_back(&random_graph(seed)));
}

/// The fenced blocks of the reference that are marked `language`.
fn examples(language: &str) -> Vec<&'static str> {
    let fenced = REFERENCE.split("```").skip(1).step_by(2);
    let found: Vec<_> = fenced.filter_map(|block| block.strip_prefix(language)).collect();
    assert!(!found.is_empty());
    found
}

#[test]
fn the_examples_of_the_reference_read_back() {
    examples("lir").iter().for_each(|text| every_stage_reads_back(&lir::parse(text).unwrap()));
    examples("ssa").iter().for_each(|text| ssa_reads_back(&ssa::parse(text).unwrap()));
}

/// `text` with a few of its lines, words or characters dropped, repeated or replaced.
fn mutate(random: &mut Rng, text: &str) -> String {
    const STRANGERS: &[&str] = &[
        "\n",
        "}",
        "{",
        "(",
        ")",
        "`",
        "\"",
        "\\",
        "é",
        "-",
        "&",
        "*",
        ":",
        "0 ",
        "0x",
        "1e999 ",
        "18446744073709551615 ",
        "-9223372036854775808i64 ",
        "... ",
        "undef(ptr) ",
        "null ",
        "B0\n",
    ];
    let mut text = text.to_string();
    for _ in 0..random.u8(1..3) {
        let mut parts: Vec<_> = match random.u8(..4) {
            0 => text.split_inclusive('\n').collect(),
            1 => text.split_inclusive(|_| true).collect(),
            _ => text.split_inclusive([' ', '\n']).collect(),
        };
        let [here, there] = [(); 2].map(|()| random.usize(..parts.len()));
        match random.u8(..9) {
            0..2 => parts[here] = "",
            2..4 => parts[here] = STRANGERS[random.usize(..STRANGERS.len())],
            4..6 => parts[here] = parts[there],
            6..8 => parts.swap(here, there),
            _ => parts.truncate(here),
        }
        text = parts.concat() + "\n";
    }
    text
}

#[test]
fn mutated_text_is_refused_at_a_place_or_else_compiles() {
    let mut originals: Vec<_> = examples("ssa").into_iter().map(String::from).collect();
    for module in examples("lir").iter().map(|text| lir::parse(text).unwrap()) {
        originals.extend([tac(&module), ssa::print(&construct(&module)).to_string()]);
    }
    for_each_seed(1500, |seed| {
        let mut random = Rng::with_seed(seed);
        let original = &originals[random.usize(..originals.len())];
        let text = mutate(&mut random, original);
        let from_lir = lir::parse(&text).map(|module| construct(&module));
        for result in [from_lir, ssa::parse(&text)] {
            match result {
                Ok(module) => compiles(&module),
                Err(error) => {
                    let place = text.get(error.span().start()..error.span().end());
                    assert!(place.is_some(), "{error:?}\n{text}");
                }
            }
        }
    });
}

fn compiles(module: &ssa::Module) {
    let tidied = after(&after(module, ssa::clean_cfg), ssa::eliminate_dead_code);
    for module in [module, &tidied] {
        ssa::parse(&ssa::print(module).to_string()).unwrap();
        lir::verify(&module.map(|_, function| ssa::destruct(function))).unwrap();
    }
}

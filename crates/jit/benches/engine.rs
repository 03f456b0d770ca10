//! What `cargo xtask bench jit` shows: how soon code can be called, what checks cost, and that memory
//! stays flat.

#![allow(unsafe_code, reason = "it calls generated code")]

use std::hint::black_box;
use std::time::Instant;

use altitude_jit::base::{BinOp, Comparison, Mode, Span, Type};
use altitude_jit::hir::{Builder, Module};
use altitude_jit::{Engine, Level, catch};

const TWENTY_LINES: &str = "
function f(long n):
    best = 0
    total = 0
    start = 1L
    while start < n:
        x = start
        steps = 0
        while x != 1:
            if x % 2 == 0:
                x = x / 2
            else:
                x = 3 * x + 1
            steps = steps + 1
        if steps > best:
            best = steps
        total = total + steps
        start = start + 1
    if total < 0:
        return -1
    return best * 1000 + total / n
";

fn call(engine: &Engine, name: &str, argument: i64) -> i64 {
    let address = engine.address(name).expect("it has been added");
    // SAFETY: every function here has this type.
    let function: extern "C-unwind" fn(i64) -> i64 = unsafe { std::mem::transmute(address) };
    catch(|| function(argument)).expect("nothing traps")
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn resident_megabytes() -> f64 {
    let pages = std::fs::read_to_string("/proc/self/statm").expect("this is Linux");
    pages.split(' ').nth(1).and_then(|pages| pages.parse::<f64>().ok()).expect("it has that field")
        * 4096e-6
}

/// From the tree to code that can be called, in microseconds.
fn latency(level: Level) -> f64 {
    let program = altitude_frontend::compile(TWENTY_LINES, None).expect("it is valid");
    let mut engine = Engine::new(level);
    let round = |_| {
        let (module, mut unit) = (program.module().clone(), None);
        let time = seconds(|| unit = engine.add(module).ok());
        assert_eq!(call(&engine, "f", 10), 19_006);
        engine.free(unit).expect("nothing imports it");
        time * 1e6
    };
    median((0..2000).map(round).collect())
}

/// `name(n)`, which goes through `x = (3 * x + i - salt) >> 2` for each `i` below `n`.
fn recurrence(name: &str, mode: Mode, salt: i64) -> Module {
    let mut b = Builder::new();
    let int = b.types().plain(Type::I64);
    let ty = b.types_mut().function([int], int);
    let id = b.declare_function(name, ty);
    let n = b.begin(id, [("n", Span::NONE)])[0];
    let [zero, one, two, three, salt] = [0, 1, 2, 3, salt].map(|value| b.int(value, int));
    let [(x, first), (i, second)] = ["x", "i"].map(|name| b.declare(name, zero));
    let [n, x, i] = [n, x, i].map(|variable| b.var(variable));
    let terms = [(BinOp::Mul, three), (BinOp::Add, i), (BinOp::Sub, salt)];
    let sum = terms.into_iter().fold(x, |sum, (op, term)| b.binary_in(mode, op, sum, term));
    let (quarter, next) = (b.binary(BinOp::Shr, sum, two), b.binary_in(mode, BinOp::Add, i, one));
    let steps = [(x, quarter), (i, next)].map(|(target, value)| {
        let assignment = b.assign(target, value);
        b.evaluate(assignment)
    });
    let (test, steps) = (b.compare(Comparison::Lt, i, n), b.block(steps));
    let (all, result) = (b.while_loop(test, steps), b.return_value(x));
    let body = b.block([first, second, all, result]);
    b.end(body);
    b.finish()
}

/// The time of a loop of checked arithmetic, over that of the same loop when it wraps.
fn cost_of_checks() -> f64 {
    let mut engine = Engine::new(Level::O2);
    for (name, mode) in [("checked", Mode::Checked), ("wrapping", Mode::Plain)] {
        engine.add(recurrence(name, mode, 7)).expect("it is valid");
    }
    assert_eq!(call(&engine, "checked", 1000), call(&engine, "wrapping", 1000));
    let time = |name| seconds(|| _ = black_box(call(&engine, name, 20_000_000)));
    median((0..21).map(|_| time("checked") / time("wrapping")).collect())
}

/// The resident memory after the first thousand rounds of compile, call and free, and after a million.
fn memory_over_rounds() -> [f64; 2] {
    let mut engine = Engine::new(Level::O0);
    [0..1000, 1000..1_000_000].map(|rounds| {
        for round in rounds {
            let name = format!("f{round}");
            let unit =
                engine.add(recurrence(&name, Mode::Checked, -4 * round)).expect("it is valid");
            assert_eq!(call(&engine, &name, 1), round);
            engine.free([unit]).expect("nothing imports it");
        }
        resident_megabytes()
    })
}

/// The memory that 100,000 functions take, each in a module of its own.
fn memory_of_many() -> f64 {
    let (mut engine, before) = (Engine::new(Level::O0), resident_megabytes());
    for number in 0..100_000 {
        engine
            .add(recurrence(&format!("f{number}"), Mode::Checked, -4 * number))
            .expect("it is valid");
    }
    assert!((0..100_000).all(|number| call(&engine, &format!("f{number}"), 1) == number));
    resident_megabytes() - before
}

fn main() {
    println!("| figure | measured |\n| --- | ---: |");
    for level in [Level::O0, Level::O2] {
        println!(
            "| 20 lines, from the tree to callable code at -{level:?} | {:.0} µs |",
            latency(level)
        );
    }
    println!("| a loop of checked arithmetic ÷ the same loop wrapping | {:.2} |", cost_of_checks());
    let [early, late] = memory_over_rounds();
    println!("| memory after 1,000 rounds of compile, call and free | {early:.1} MB |");
    println!("| memory after 1,000,000 rounds | {late:.1} MB |");
    println!("| memory for 100,000 functions at once | {:.0} MB |\n", memory_of_many());
}

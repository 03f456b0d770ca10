//! From source to SSA form without dead code, beside C compilers, on inputs that grow tenfold.

use std::path::Path;
use std::process::Command;

use super::Bench;
use super::measure::{self, Cost, TIME_LIMIT};
use super::shapes::SHAPES;
use super::table::{Table, megabytes, milliseconds, ratio};
use crate::Result;

const LINES: [usize; 3] = [2_000, 20_000, 200_000];

/// The flags for SSA form without dead code.
pub(super) const TO_SSA: &[&str] = &["--passes", "dce"];

pub(super) fn run(bench: &Bench) -> Result<()> {
    let gcc = measure::installed(&["gcc"]);
    let llvm =
        measure::installed(&["clang-19", "clang"]).zip(measure::installed(&["opt-19", "opt"]));
    let mut times =
        Table::new(["shape", "lines", "altitude", "growth", "gcc", "÷ gcc", "LLVM", "÷ LLVM"]);
    let mut memory = Table::new(["shape", "lines", "source", "altitude", "growth", "÷ source"]);

    for shape in SHAPES {
        let mut smaller: Option<Cost> = None;
        let (mut gcc_overran, mut llvm_overran) = (false, false);
        for lines in LINES {
            eprintln!("measuring {} at {lines} lines", shape.name);
            let source = shape.save(&bench.scratch, lines, "src")?;
            let size = source.metadata()?.len() as f64;

            let own = compiling(bench, &source, TO_SSA)?;
            let [gcc, to_gcc] =
                beside(own, gcc.map(|gcc| checking(gcc, &source)), &mut gcc_overran)?;
            let [llvm, to_llvm] =
                beside(own, llvm.map(|llvm| optimizing(llvm, &source)), &mut llvm_overran)?;

            let growth = |figure: fn(Cost) -> f64| {
                smaller.map_or(String::new(), |smaller| ratio(figure(own), figure(smaller)))
            };
            times.row([
                shape.name.into(),
                lines.to_string(),
                milliseconds(own.seconds),
                growth(|cost| cost.seconds),
                gcc,
                to_gcc,
                llvm,
                to_llvm,
            ]);
            memory.row([
                shape.name.into(),
                lines.to_string(),
                megabytes(size),
                megabytes(own.bytes),
                growth(|cost| cost.bytes),
                ratio(own.bytes, size),
            ]);
            smaller = Some(own);
        }
    }
    println!("CPU time\n\n{times}\nPeak memory\n\n{memory}");
    Ok(())
}

/// Prints how the cost of the passes that `flags` ask for grows with each shape.
pub(super) fn growth(bench: &Bench, extension: &str, flags: &[&str]) -> Result<()> {
    let mut table = Table::new(["shape", "lines", "CPU time", "growth", "peak memory", "growth"]);
    for shape in SHAPES {
        let mut smaller: Option<Cost> = None;
        for lines in LINES {
            eprintln!("measuring {} at {lines} lines", shape.name);
            let own = compiling(bench, &shape.save(&bench.scratch, lines, extension)?, flags)?;
            let growth = |figure: fn(Cost) -> f64| {
                smaller.map_or(String::new(), |smaller| ratio(figure(own), figure(smaller)))
            };
            table.row([
                shape.name.into(),
                lines.to_string(),
                milliseconds(own.seconds),
                growth(|cost| cost.seconds),
                megabytes(own.bytes),
                growth(|cost| cost.bytes),
            ]);
            smaller = Some(own);
        }
    }
    println!("{table}");
    Ok(())
}

/// What it costs to take `source` through the passes that `flags` ask for.
pub(super) fn compiling(bench: &Bench, source: &Path, flags: &[&str]) -> Result<Cost> {
    let mut pipeline = bench.altitude("pipeline");
    pipeline.arg(source).args(flags).args(["--emit", "none"]);
    measure::own(pipeline)
}

/// The cells for a peer's time and for ours as a multiple of it. A peer that once overran the
/// time limit is not tried again.
pub(super) fn beside(
    own: Cost,
    peer: Option<Vec<Command>>,
    overran: &mut bool,
) -> Result<[String; 2]> {
    let absent = |why: &str| Ok([why.to_owned(), String::new()]);
    match peer {
        None => absent("not installed"),
        Some(_) if *overran => absent("skipped"),
        Some(steps) => match measure::best(&steps)? {
            Some(peer) => Ok([milliseconds(peer.seconds), ratio(own.seconds, peer.seconds)]),
            None => {
                *overran = true;
                absent(&format!("> {TIME_LIMIT} s"))
            }
        },
    }
}

/// GCC's front end alone.
fn checking(gcc: &str, source: &Path) -> Vec<Command> {
    let mut check = Command::new(gcc);
    check.args(["-fsyntax-only", "-xc"]).arg(source);
    vec![check]
}

/// The same work as ours, done by LLVM.
fn optimizing((clang, opt): (&str, &str), source: &Path) -> Vec<Command> {
    let bitcode = source.with_file_name("peer.bc");
    let mut lower = Command::new(clang);
    // Otherwise `-O0` marks every function `optnone`, and `opt` leaves it alone.
    lower.args(["-c", "-emit-llvm", "-Xclang", "-disable-O0-optnone", "-xc"]);
    lower.arg(source).arg("-o").arg(&bitcode);
    let mut optimize = Command::new(opt);
    optimize.args(["-passes=mem2reg,adce", "-disable-output", "-disable-verify"]).arg(bitcode);
    vec![lower, optimize]
}

//! From C to SSA form without dead code, preprocessing included: SQLite, and the scaling shapes.

use std::process::Command;

use super::Bench;
use super::measure::{self, Cost};
use super::scaling::{LINES, beside, to_ssa};
use super::shapes::SHAPES;
use super::table::{Table, megabytes, milliseconds, ratio};
use crate::{Result, sources};

pub(super) fn run(bench: &Bench) -> Result<()> {
    sqlite(bench)?;
    shapes(bench)
}

fn sqlite(bench: &Bench) -> Result<()> {
    eprintln!("measuring sqlite3.c");
    let source = sources::sqlite()?;
    let own = to_ssa(bench, &source)?;
    let compile = measure::installed(&["gcc"]).map(|gcc| {
        let mut compile = Command::new(gcc);
        compile.args(["-O0", "-c"]).arg(&source).arg("-o").arg(bench.scratch.join("peer.o"));
        vec![compile]
    });
    let [gcc, to_gcc] = beside(own, compile, &mut false)?;
    let mut table = Table::new(["input", "CPU time", "gcc -O0 -c", "÷ gcc", "peak memory"]);
    table.row(["sqlite3.c".into(), milliseconds(own.seconds), gcc, to_gcc, megabytes(own.bytes)]);
    println!("{table}");
    Ok(())
}

fn shapes(bench: &Bench) -> Result<()> {
    let mut table = Table::new(["shape", "lines", "CPU time", "growth", "peak memory", "growth"]);
    for shape in SHAPES {
        let mut smaller: Option<Cost> = None;
        for lines in LINES {
            eprintln!("measuring {} at {lines} lines", shape.name);
            let own = to_ssa(bench, &shape.save(&bench.scratch, lines, "c")?)?;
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

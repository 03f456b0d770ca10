//! From C to SSA form without dead code, preprocessing included: SQLite, and the scaling shapes.

use std::process::Command;

use super::Bench;
use super::measure;
use super::scaling::{TO_SSA, beside, compiling, growth};
use super::table::{Table, megabytes, milliseconds};
use crate::{Result, sources};

pub(super) fn run(bench: &Bench) -> Result<()> {
    sqlite(bench)?;
    growth(bench, "c", TO_SSA)
}

fn sqlite(bench: &Bench) -> Result<()> {
    eprintln!("measuring sqlite3.c");
    let source = sources::sqlite()?;
    let own = compiling(bench, &source, TO_SSA)?;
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

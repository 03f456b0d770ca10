//! From C to an object file, in the time that someone waits for it.

use std::process::Command;

use super::table::{Table, megabytes, milliseconds, ratio};
use super::{Bench, measure};
use crate::{Result, sources};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let source = sources::sqlite()?;
    let compile = |mut compiler: Command, level: &str| {
        eprintln!("measuring {} {level}", compiler.get_program().display());
        compiler.args([level, "-c"]).arg(&source).arg("-o").arg(bench.scratch.join("sqlite3.o"));
        compiler
    };
    let gcc = measure::best(&[compile(Command::new("gcc"), "-O0")])?;
    let gcc = gcc.ok_or("gcc exceeded the time limit")?;
    let mut costs = vec![("gcc -O0".to_owned(), gcc)];
    for level in ["-O0", "-O1"] {
        let cost = measure::own(compile(bench.altitude("build"), level))?;
        costs.push((format!("altitude build {level}"), cost));
    }

    let mut table =
        Table::new(["-c sqlite3.c", "wall time", "÷ gcc", "CPU time", "÷ gcc", "peak memory"]);
    for (name, cost) in costs {
        table.row([
            name,
            milliseconds(cost.elapsed),
            ratio(cost.elapsed, gcc.elapsed),
            milliseconds(cost.seconds),
            ratio(cost.seconds, gcc.seconds),
            megabytes(cost.bytes),
        ]);
    }
    println!("{table}");
    Ok(())
}

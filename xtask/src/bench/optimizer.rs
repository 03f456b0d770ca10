//! What `-O2` costs, and what it gains, beside gcc and clang.

use super::kernels::Race;
use super::table::{Table, megabytes, milliseconds, ratio};
use super::{Bench, measure, scaling};
use crate::programs::{Compiler, LUA, SQLITE, running};
use crate::{Result, sources};

/// The time to compile SQLite, and to optimize the scaling shapes.
pub(super) fn cost(bench: &Bench) -> Result<()> {
    let source = sources::sqlite()?;
    let mut table =
        Table::new(["-c sqlite3.c", "wall time", "÷ gcc", "CPU time", "÷ gcc", "peak memory"]);
    let mut gcc = None;
    for compiler in compilers(bench)? {
        eprintln!("measuring {compiler}");
        let mut compile = compiler.command();
        compile.arg("-c").arg(&source).arg("-o").arg(bench.scratch.join("sqlite3.o"));
        let cost =
            if compiler.is_peer() { measure::single(&compile) } else { measure::own(compile) }?;
        let gcc = *gcc.get_or_insert(cost);
        table.row([
            compiler.to_string(),
            milliseconds(cost.elapsed),
            ratio(cost.elapsed, gcc.elapsed),
            milliseconds(cost.seconds),
            ratio(cost.seconds, gcc.seconds),
            megabytes(cost.bytes),
        ]);
    }
    println!("{table}");
    scaling::growth(bench, "src", &["-O2"])
}

/// The run times of Lua and SQLite.
pub(super) fn real(bench: &Bench) -> Result<()> {
    let compilers = compilers(bench)?;
    let mut race = Race::new(&compilers);
    for program in [LUA, SQLITE] {
        race.enter(program.name, |by| Ok(running(&by.build(&program)?, program.workload)))?;
    }
    println!("{}", race.table());
    Ok(())
}

/// The run times of small programs.
pub(super) fn kernels(bench: &Bench) -> Result<()> {
    let compilers = compilers(bench)?;
    let mut race = Race::new(&compilers);
    race.enter_folder("kernels")?;
    println!("{}", race.table());
    Ok(())
}

/// gcc, Altitude, and clang if it is installed, all at `-O2`.
fn compilers(bench: &Bench) -> Result<Vec<Compiler>> {
    let mut compilers = vec![Compiler::peer("gcc", "2")?, Compiler::altitude(&bench.altitude, "2")];
    if let Some(clang) = measure::installed(&["clang-19", "clang"]) {
        compilers.push(Compiler::peer(clang, "2")?);
    }
    Ok(compilers)
}

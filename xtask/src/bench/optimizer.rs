//! What `-O2` costs, and what it gains, beside gcc and clang.

use super::kernels::Race;
use super::{Bench, measure, native, scaling};
use crate::Result;
use crate::programs::{Compiler, LUA, SQLITE, running};

/// The time to compile SQLite, and to optimize the scaling shapes.
pub(super) fn cost(bench: &Bench) -> Result<()> {
    native::compile_sqlite(bench, &compilers(bench)?)?;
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

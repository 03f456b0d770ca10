//! From C to an object file, in the time that someone waits for it.

use super::table::{Table, megabytes, milliseconds, ratio};
use super::{Bench, measure};
use crate::programs::Compiler;
use crate::{Result, sources};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let [unoptimized, cheap] = ["0", "1"].map(|level| Compiler::altitude(&bench.altitude, level));
    compile_sqlite(bench, &[Compiler::peer("gcc", "0")?, unoptimized, cheap])
}

/// Prints what SQLite costs each of `compilers`, of which gcc is the first.
pub(super) fn compile_sqlite(bench: &Bench, compilers: &[Compiler]) -> Result<()> {
    let source = sources::sqlite()?;
    let mut table =
        Table::new(["-c sqlite3.c", "wall time", "÷ gcc", "CPU time", "÷ gcc", "peak memory"]);
    let mut gcc = None;
    for compiler in compilers {
        eprintln!("measuring {compiler}");
        let mut compile = compiler.command();
        compile.arg("-c").arg(&source).arg("-o").arg(bench.scratch.join("sqlite3.o"));
        let cost = if compiler.is_peer() { measure::slow(compile) } else { measure::own(compile) }?;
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
    Ok(())
}

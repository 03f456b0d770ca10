//! From C to an object file, in the time that someone waits for it.

use super::shapes::{BACK_END_SHAPES, SHAPES};
use super::table::{Table, megabytes, milliseconds, ratio};
use super::{Bench, measure};
use crate::compilers::Compiler;
use crate::{Result, sources};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let [unoptimized, cheap] = ["0", "1"].map(|level| Compiler::altitude(&bench.altitude, level));
    compile_sqlite(bench, &[Compiler::peer("gcc", "0")?, unoptimized, cheap])?;
    growth(bench)
}

/// Prints how much longer ten times the input takes, for each shape and level.
fn growth(bench: &Bench) -> Result<()> {
    let mut table = Table::new(["shape", "size", "-O0 -c", "growth", "-O2 -c", "growth"]);
    let of_lines = SHAPES.iter().map(|shape| (shape, 200_000));
    for (shape, size) in of_lines.chain(BACK_END_SHAPES.iter().map(|(shape, size)| (shape, *size)))
    {
        eprintln!("measuring {}", shape.name);
        let mut row = vec![shape.name.into(), size.to_string()];
        for level in ["0", "2"] {
            let seconds = |size| -> Result<f64> {
                let mut compile = Compiler::altitude(&bench.altitude, level).command();
                compile.arg("-c").arg(shape.save(&bench.scratch, size, "c")?);
                compile.arg("-o").arg(bench.scratch.join("shape.o"));
                Ok(measure::own(compile)?.seconds)
            };
            let (tenth, whole) = (seconds(size / 10)?, seconds(size)?);
            row.extend([milliseconds(whole), ratio(whole, tenth)]);
        }
        table.row(row);
    }
    println!("{table}");
    Ok(())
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

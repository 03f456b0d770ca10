//! How many Bril instructions a second the SSA interpreter gets through.

use std::path::Path;
use std::process::Command;

use super::table::{Table, milliseconds, ratio};
use super::{Bench, measure};
use crate::Result;

/// Each program in `programs/`, its argument, and what it then prints.
const PROGRAMS: &[(&str, &str, &str)] = &[
    ("collatz", "100000", "77031 350"),
    ("fibonacci", "33", "3524578"),
    ("sieve", "5000000", "348513"),
    ("matrices", "200", "-2.66660000000000000e+10"),
];

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new(["program", "instructions", "ssa", "million/s", "lir", "÷ lir"]);
    for &(name, argument, answer) in PROGRAMS {
        eprintln!("measuring {name}");
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("programs/{name}.bril"));
        let run = |altitude: &str| {
            let mut run = bench.altitude("run");
            run.arg(&file).args(["--at", altitude, "-O0", "--count", "--", argument]);
            run
        };
        // SSA construction folds copies away, so only LIR counts the program's own instructions.
        let instructions = count(run("lir"), answer)?;
        count(run("ssa"), answer)?;
        let (ssa, lir) = (measure::own(run("ssa"))?.seconds, measure::own(run("lir"))?.seconds);
        table.row([
            name.into(),
            instructions.to_string(),
            milliseconds(ssa),
            format!("{:.0}", instructions as f64 / ssa / 1e6),
            milliseconds(lir),
            ratio(ssa, lir),
        ]);
    }
    println!("{table}");
    Ok(())
}

/// The count that `run` reports, provided that it prints `answer`.
fn count(mut run: Command, answer: &str) -> Result<u64> {
    match measure::steps(&mut run)? {
        (count, printed) if printed.trim_end() == answer => Ok(count),
        (_, printed) => Err(format!("{run:?} should print {answer}, but gave\n{printed}").into()),
    }
}

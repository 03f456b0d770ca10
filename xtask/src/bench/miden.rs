//! The cycles that scheduling saves on the Miden VM, against keeping every value in a local.

use std::process::Command;

use super::table::{Table, geometric_mean, ratio};
use super::{Bench, measure};
use crate::{Result, cargo_on_driver, root, target_directory};

/// The examples that compute with integers alone, and their arguments.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("clamp", &["205"]),
    ("count-up", &["3"]),
    ("divide", &["100", "7"]),
    ("fib", &["15"]),
    ("matmul", &[]),
    ("short-circuit", &[]),
    ("stencil", &[]),
    ("tour", &["10", "3"]),
    ("unused", &["2", "3"]),
    ("wavefront", &[]),
];

pub(super) fn run(_: &Bench) -> Result<()> {
    // Cycles are the same in any build, and the VM takes long to optimize.
    eprintln!("building the Miden VM");
    let mut build = cargo_on_driver("build");
    if !build.args(["--no-default-features", "--features", "miden-vm"]).status()?.success() {
        return Err("the build with the Miden VM failed".into());
    }
    let altitude = target_directory()?.join("debug").join("altitude");

    let mut table = Table::new(["program", "cycles", "all in locals", "÷ locals"]);
    let mut ratios = Vec::new();
    for &(name, arguments) in EXAMPLES {
        eprintln!("measuring {name}");
        let count = |flags: &[&str]| {
            let mut run = Command::new(&altitude);
            run.arg("run").arg(root().join(format!("examples/{name}.src")));
            measure::steps(run.args(["--at", "miden", "--count", "-w"]).args(flags).args(arguments))
        };
        let ((cycles, output), (naive, naive_output)) = (count(&[])?, count(&["--all-in-locals"])?);
        if output != naive_output {
            return Err(format!("{name} prints something else with `--all-in-locals`").into());
        }
        let saving = cycles as f64 / naive as f64;
        let call = [&[name], arguments].concat().join(" ");
        table.row([call, cycles.to_string(), naive.to_string(), ratio(saving, 1.0)]);
        ratios.push(saving);
    }
    let mean = ratio(geometric_mean(ratios), 1.0);
    table.row(["geometric mean".into(), String::new(), String::new(), mean]);
    println!("{table}");
    Ok(())
}

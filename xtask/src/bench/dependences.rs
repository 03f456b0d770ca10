//! The views of the typed tree that could be quadratic, on functions that grow tenfold.

use std::fs;

use super::table::{Table, megabytes, milliseconds, ratio};
use super::{Bench, measure};
use crate::Result;

struct Case {
    view: &'static str,
    name: &'static str,
    sizes: [usize; 2],
    /// The body of `f(int n, int a[n][n], int b[n][n], int x, int y)`, of so many parts.
    body: fn(usize) -> String,
}

const CASES: &[Case] = &[
    Case { view: "ddg", name: "loops", sizes: [1_000, 10_000], body: loops },
    Case { view: "ddg", name: "loops in one loop", sizes: [1_000, 10_000], body: time_steps },
    Case { view: "dag", name: "statements", sizes: [10_000, 100_000], body: statements },
];

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut table =
        Table::new(["view", "one function of", "count", "CPU time", "growth", "memory"]);
    for (number, Case { view, name, sizes, body }) in CASES.iter().enumerate() {
        let mut smaller = None;
        for &size in sizes {
            eprintln!("measuring {view} on {size} {name}");
            let source = bench.scratch.join(format!("{view}{number}-{size}.src"));
            let head = "void f(int n, int a[n][n], int b[n][n], int x, int y)";
            fs::write(&source, format!("{head} {{\n{}}}\n", body(size)))?;

            let mut pipeline = bench.altitude("pipeline");
            pipeline.arg(&source).args(["--emit", view]);
            let cost = measure::own(pipeline)?;
            table.row([
                view.to_string(),
                name.to_string(),
                size.to_string(),
                milliseconds(cost.seconds),
                smaller.map_or(String::new(), |smaller| ratio(cost.seconds, smaller)),
                megabytes(cost.bytes),
            ]);
            smaller = Some(cost.seconds);
        }
    }
    println!("{table}");
    Ok(())
}

/// Nests of two loops, all on the same arrays, so that each depends on all before it.
fn loops(count: usize) -> String {
    let nest = |number: usize| {
        let body = match number % 3 {
            0 => "a[i][j] = a[i - 1][j + 1] + b[i][j];",
            1 => "x += a[i][j] * b[j][i];",
            _ => "{ y = b[i][j]; b[i][j] = b[j][i]; b[j][i] = y; }",
        };
        format!("for (int i = 1; i < n; i++)\n  for (int j = 0; j < i; j++) {body}\n")
    };
    (0..count / 2).map(nest).collect()
}

fn time_steps(count: usize) -> String {
    format!("for (int t = 0; t < n; t++) {{\n{}}}\n", loops(count))
}

/// One basic block, with common subexpressions and with stores that kill loads.
fn statements(count: usize) -> String {
    let pair = |number| format!("x = (x + y) * (x + y) - a[y][{number}];\na[x][y] = x + y;\n");
    (0..count / 2).map(pair).collect()
}

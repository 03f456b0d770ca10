//! Development commands. Each `cargo xtask` on a clean clone builds this first, so it stays light.

mod bench;

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The exit status for wrong usage, as in `altitude`.
const WRONG_USAGE: u8 = 2;

fn main() -> ExitCode {
    let args: Vec<OsString> = env::args_os().skip(1).collect();
    let outcome = match args.split_first() {
        Some((task, rest)) if task == "pipeline" => pipeline(rest),
        Some((task, rest)) if task == "bench" => match bench::select(rest) {
            Ok(groups) => bench::run(&groups).map(|()| ExitCode::SUCCESS),
            Err(name) => Ok(wrong_usage(&format!("there is no group `{}`", name.display()))),
        },
        Some((task, _)) if task == "help" || task == "--help" || task == "-h" => {
            print!("{}", usage());
            Ok(ExitCode::SUCCESS)
        }
        Some((task, _)) => Ok(wrong_usage(&format!("there is no task `{}`", task.display()))),
        None => Ok(wrong_usage("name a task")),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn usage() -> String {
    let groups: Vec<_> = bench::GROUPS.iter().map(|group| group.name).collect();
    format!(
        "Usage:\n  \
         cargo xtask pipeline FILE …   show a program at every altitude (`altitude pipeline`)\n  \
         cargo xtask bench [GROUP…]    measure the release build: {}\n",
        groups.join(", ")
    )
}

fn wrong_usage(message: &str) -> ExitCode {
    eprint!("error: {message}\n\n{}", usage());
    ExitCode::from(WRONG_USAGE)
}

/// `altitude pipeline`, built without the back ends and run in the caller's directory.
fn pipeline(args: &[OsString]) -> Result<ExitCode> {
    let mut run = cargo_on_driver("run");
    let status = run.args(["--no-default-features", "--", "pipeline"]).args(args).status()?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.ok_or_else(|| format!("altitude ended with {status}"))?.into())
}

/// A quiet cargo `subcommand` on the driver's package.
fn cargo_on_driver(subcommand: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args([subcommand, "--quiet", "--package", "altitude-driver", "--manifest-path"]);
    cargo.arg(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("Cargo.toml"));
    cargo
}

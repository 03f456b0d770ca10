//! Development commands. Each `cargo xtask` on a clean clone builds this first, so it stays light.

mod bench;
mod compilers;
mod cross;
mod fuzz;
mod playground;
mod programs;
mod projects;
mod real_programs;
mod sources;
mod standalone;

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The exit status for wrong usage, as in `altitude`.
const WRONG_USAGE: u8 = 2;

/// Each view that a back end provides, and that back end's feature of the driver.
const BACK_ENDS: &[(&str, &str)] = &[
    ("rtl", "native"),
    ("allocation", "native"),
    ("asm", "native"),
    ("llvm", "llvm"),
    ("wasm", "wasm"),
    ("wat", "wasm"),
];

fn main() -> ExitCode {
    let args: Vec<OsString> = env::args_os().skip(1).collect();
    let outcome = match args.split_first() {
        Some((task, rest)) if task == "pipeline" => pipeline(rest),
        Some((task, rest)) if task == "bench" => match bench::select(rest) {
            Ok(groups) => bench::run(&groups).map(|()| ExitCode::SUCCESS),
            Err(name) => Ok(wrong_usage(&format!("there is no group `{}`", name.display()))),
        },
        Some((task, rest)) if task == "real-programs" => match real_programs::level(rest) {
            Some(level) => real_programs::run(level).map(|()| ExitCode::SUCCESS),
            None => Ok(wrong_usage("`real-programs` takes only `-O0`, `-O1` or `-O2`")),
        },
        Some((task, rest)) if task == "projects" => match projects::Request::parse(rest) {
            Ok(request) => projects::run(&request).map(|()| ExitCode::SUCCESS),
            Err(message) => Ok(wrong_usage(&message)),
        },
        Some((task, rest)) if task == "fuzz" => match fuzz::Request::parse(rest) {
            Ok(request) => fuzz::run(&request).map(|()| ExitCode::SUCCESS),
            Err(message) => Ok(wrong_usage(&message)),
        },
        Some((task, rest)) if task == "playground" => match playground::folder(rest) {
            Some(folder) => playground::run(folder).map(|()| ExitCode::SUCCESS),
            None => Ok(wrong_usage("`playground` takes `-o` and a folder")),
        },
        Some((task, [])) if task == "portable" => cross::check().map(|()| ExitCode::SUCCESS),
        Some((task, [])) if task == "standalone" => standalone::run().map(|()| ExitCode::SUCCESS),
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
         cargo xtask pipeline FILE …            show a program at every altitude (`altitude pipeline`)\n  \
         cargo xtask playground -o DIR          write the playground, a static site\n  \
         cargo xtask bench [GROUP…]             measure the release build: {}\n  \
         cargo xtask fuzz [CAMPAIGN…]           search for faults: random, csmith, aliasing, pressure,\n    \
           [--seeds A..B] [--seconds N]           setjmp, native[/KIND], parsers[/EXTENSION]\n    \
           [--release]\n  \
         cargo xtask real-programs [-O LEVEL]   build eight real programs, and compare their runs with gcc's\n  \
         cargo xtask projects [NAME…]           build Debian's source packages with `altitude-cc`, and\n    \
           [--quick] [--cc PATH] [--jobs N]       run their tests\n  \
         cargo xtask portable                   check that it builds for macOS and Windows\n  \
         cargo xtask standalone                 use each crate alone, from outside the workspace\n",
        groups.join(", ")
    )
}

fn wrong_usage(message: &str) -> ExitCode {
    eprint!("error: {message}\n\n{}", usage());
    ExitCode::from(WRONG_USAGE)
}

/// `altitude pipeline`, built with only the back ends that it needs and run in the caller's directory.
fn pipeline(args: &[OsString]) -> Result<ExitCode> {
    let mut run = cargo_on_driver("run");
    run.args(["--no-default-features", "--features", &features(args).join(",")]);
    let status = run.args(["--", "pipeline"]).args(args).status()?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.ok_or_else(|| format!("altitude ended with {status}"))?.into())
}

/// The features of the driver that the views among `args` need.
fn features(args: &[OsString]) -> Vec<&'static str> {
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let words: Vec<_> = words.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let lists = words.windows(2).filter(|pair| pair[0] == "--emit").map(|pair| pair[1]);
    let views: Vec<_> = lists.flat_map(|list| list.split(',')).collect();
    let needed = BACK_ENDS.iter().filter(|(view, _)| views.contains(view));
    needed.map(|&(_, feature)| feature).collect()
}

/// Builds `altitude` for release, and says where it is.
fn release_binary() -> Result<PathBuf> {
    eprintln!("building the release binary");
    if !cargo_on_driver("build").arg("--release").status()?.success() {
        return Err("the release build failed".into());
    }
    Ok(target_directory()?.join("release").join("altitude"))
}

/// The folder of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the workspace")
}

/// Replaces the terminal's last line.
fn show_progress(line: &str) {
    if io::stderr().is_terminal() {
        eprint!("\r\x1b[K{line}");
    }
}

fn target_directory() -> Result<PathBuf> {
    // This program is `debug/xtask` in the target directory, wherever that is configured to be.
    let own = env::current_exe()?;
    Ok(own.ancestors().nth(2).ok_or("xtask is not in a target directory")?.into())
}

/// A quiet cargo `subcommand`.
fn cargo(subcommand: &str) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args([subcommand, "--quiet"]);
    cargo
}

fn cargo_on_driver(subcommand: &str) -> Command {
    let mut cargo = cargo(subcommand);
    cargo.args(["--package", "altitude-driver", "--manifest-path"]);
    cargo.arg(root().join("Cargo.toml"));
    cargo
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_requested_view_brings_in_its_back_end() {
        let features =
            |line: &str| super::features(&line.split(' ').map(Into::into).collect::<Vec<_>>());
        assert_eq!(features("a.c --emit tac,asm"), ["native"]);
        assert_eq!(features("--emit=llvm a.c --emit asm"), ["native", "llvm"]);
        assert_eq!(features("a.c --emit stack,wat"), ["wasm"]);
        assert!(features("asm --function asm --emit ssa").is_empty());
    }
}

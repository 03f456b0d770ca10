//! `altitude build` under a name of one word, for the build systems that cannot take two as `CC`.
//!
//! It starts the `altitude` that lies beside it, so the compiler is linked and installed only once.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> ExitCode {
    build().unwrap_or_else(|why| {
        eprintln!("error: cannot start the `altitude` that belongs beside `altitude-cc`: {why}");
        ExitCode::FAILURE
    })
}

fn build() -> io::Result<ExitCode> {
    let mut altitude = Command::new(env::current_exe()?.with_file_name("altitude"));
    hand_over(altitude.arg("build").args(env::args_os().skip(1)))
}

/// Replaces this process, so that signals reach the compiler itself.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

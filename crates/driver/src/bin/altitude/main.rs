//! The `altitude` command.

mod args;
#[cfg(feature = "native")]
mod build;
mod cli;
mod console;
mod explore;
mod outputs;
mod passes;
mod pipeline;
mod run;
mod session;
mod validate;
mod watch;

use std::io;
use std::process::ExitCode;

use altitude_base::Sources;
use altitude_driver::Error;
use altitude_machine::Cause;
use clap::Parser;

use crate::cli::{Cli, Command};
use crate::console::{INTERNAL_ERROR, report};

/// With the system's allocator, much of a compilation goes on page faults, and on freeing in one
/// thread what another allocated.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let command = Cli::parse_from(cli::words()).command;
    std::panic::set_hook(Box::new(|crash| eprintln!("internal error: {crash}")));
    ExitCode::from(std::panic::catch_unwind(|| execute(&command)).unwrap_or(INTERNAL_ERROR))
}

fn execute(command: &Command) -> u8 {
    // A program that is run in this process has the signals to itself.
    #[cfg(unix)]
    if !matches!(command, Command::Run(_)) {
        // If this fails, the worst that can come of it is a temporary folder.
        _ = altitude_driver::scratch::clean_up_on_signals();
    }
    let mut sources = Sources::new();
    let outcome = match command {
        Command::Pipeline(args) => pipeline::pipeline(args, &mut sources),
        Command::Run(args) => run::run(args, &mut sources),
        #[cfg(feature = "native")]
        Command::Build { words } => build::build(words),
        #[cfg(not(feature = "native"))]
        Command::Build { .. } => Err(Error::without_feature("native", "`build`")),
        Command::Validate(args) => validate::validate(args, &mut sources),
        Command::Explore(args) => explore::explore(args, &mut sources),
        Command::Passes => passes::passes(),
        Command::Completions { shell } => cli::completions(*shell),
    };
    match outcome {
        Ok(status) => status,
        Err(Error::Stopped(stop)) if stop.cause() == Cause::Output(io::ErrorKind::BrokenPipe) => 0,
        Err(error) => report(&error, &sources),
    }
}

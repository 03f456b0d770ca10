//! `altitude run`: a program, at one altitude.

use std::io::{self, BufWriter, IsTerminal, Write};

use altitude_base::{Sources, counted};
use altitude_driver::{Altitude, Compilation, Error, Target};
use altitude_machine::{Exit, Host};
use clap::{Args, ValueEnum};

use crate::args::{InputArgs, PassArgs};
use crate::session::compile;

#[derive(Debug, Args)]
pub(crate) struct RunArgs {
    /// The altitude to run at, as the passes leave the program there
    #[arg(long, value_enum, default_value = "ssa")]
    at: At,
    /// Print how many steps the run took
    #[arg(long)]
    count: bool,
    /// Trap after this many steps
    #[arg(long, value_name = "STEPS")]
    fuel: Option<u64>,
    /// On Miden: keep every value in a local, to see what the scheduler saves
    #[arg(long)]
    all_in_locals: bool,
    #[command(flatten)]
    input: InputArgs,
    /// The program's arguments, by position or as name=value
    #[arg(allow_negative_numbers = true)]
    args: Vec<String>,
    #[command(flatten)]
    passes: PassArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum At {
    /// The typed tree
    Hir,
    /// Three-address code
    Lir,
    /// SSA form
    Ssa,
    /// One-address code, on an interpreted stack machine
    Stack,
    /// Machine code, with the system's C library
    Native,
    /// WebAssembly, on wasmi
    Wasm,
    /// Miden Assembly, on the Miden VM
    Miden,
}

pub(crate) fn run(args: &RunArgs, sources: &mut Sources) -> Result<u8, Error> {
    if args.all_in_locals && args.at != At::Miden {
        return Err(Error::Usage("only `--at miden` takes `--all-in-locals`".into()));
    }
    let interpret = |altitude| {
        move |compilation: &mut Compilation<'_>, _: &Sources, host: Host<'_>| {
            compilation.advance(compilation.stage_at(altitude))?.run(host)
        }
    };
    let (machine, stack) = (Target::Machine, Target::Stack);
    match args.at {
        At::Hir => run_hosted(args, sources, machine, "node", interpret(Altitude::Hir)),
        At::Lir => run_hosted(args, sources, machine, "instruction", interpret(Altitude::Lir)),
        At::Ssa => run_hosted(args, sources, machine, "instruction", interpret(Altitude::Ssa)),
        At::Stack => run_hosted(args, sources, stack, "instruction", interpret(Altitude::Stack)),
        At::Native => run_native(args, sources),
        #[cfg(feature = "wasmi")]
        At::Wasm => run_hosted(args, sources, stack, "step", |work, sources, host| {
            work.run_wasm(sources, host)
        }),
        #[cfg(not(feature = "wasmi"))]
        At::Wasm => Err(Error::without_feature("wasmi", "`run --at wasm`")),
        At::Miden => run_miden(args, sources),
    }
}

/// Compiles for `target`, and has `run` run the program on this process's streams. `unit` is what
/// it counts in.
fn run_hosted(
    args: &RunArgs,
    sources: &mut Sources,
    target: Target,
    unit: &str,
    run: impl FnOnce(&mut Compilation<'_>, &Sources, Host<'_>) -> Result<Exit, Error>,
) -> Result<u8, Error> {
    let (input, flags) = (&args.input, &args.passes);
    let exit = compile(target, input, flags, None, sources, |compilation, sources| {
        let stdout = io::stdout().lock();
        let mut output: Box<dyn Write> =
            if stdout.is_terminal() { Box::new(stdout) } else { Box::new(BufWriter::new(stdout)) };
        let host = Host::new(&mut output)
            .with_input(io::stdin())
            .with_errors(io::stderr())
            .with_name(input.file.to_string_lossy())
            .with_args(&args.args)
            .with_fuel(args.fuel.unwrap_or(u64::MAX));
        run(compilation, sources, host)
    })?;
    if args.count {
        _ = writeln!(io::stderr(), "{}", counted(exit.steps() as usize, unit));
    }
    Ok(exit.status())
}

#[cfg(feature = "native")]
fn run_native(args: &RunArgs, sources: &mut Sources) -> Result<u8, Error> {
    if args.count || args.fuel.is_some() {
        return Err(Error::Usage("only the interpreters take `--count` and `--fuel`".into()));
    }
    let name = args.input.file.to_string_lossy();
    // The code runs here, so the passes may count on all that this processor has.
    let (input, mut flags) = (&args.input, args.passes.clone());
    flags.march.get_or_insert_with(|| "native".into());
    let loaded = compile(Target::Machine, input, &flags, None, sources, |compilation, sources| {
        compilation.load(sources, &name, &args.args)
    })?;
    loaded.run()
}

#[cfg(not(feature = "native"))]
fn run_native(_: &RunArgs, _: &mut Sources) -> Result<u8, Error> {
    Err(Error::without_feature("native", "`run --at native`"))
}

#[cfg(feature = "miden-vm")]
fn run_miden(args: &RunArgs, sources: &mut Sources) -> Result<u8, Error> {
    use altitude_driver::{Cycles, Placement};

    let placement = if args.all_in_locals { Placement::Locals } else { Placement::Stack };
    let cycles = if args.count || args.fuel.is_some() { Cycles::Counted } else { Cycles::Ignored };
    run_hosted(args, sources, Target::Miden, "cycle", |compilation, _, host| {
        compilation.run_miden(placement, cycles, host)
    })
}

#[cfg(not(feature = "miden-vm"))]
fn run_miden(_: &RunArgs, _: &mut Sources) -> Result<u8, Error> {
    Err(Error::without_feature("miden-vm", "`run --at miden`"))
}

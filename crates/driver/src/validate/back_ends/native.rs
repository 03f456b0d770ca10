//! The guard's way to run machine code: linked by the system's `cc`, in a process of its own.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use altitude_backend_native::Options;
use altitude_base::{Diagnostic, Sources, Span};
use altitude_machine::{Cause, Stop};
use altitude_ssa::Module;

use super::{BackEnd, Behaviour, Bench, Effort, Limits, Optimized};
use crate::Error;
use crate::parallel::whole_module;
use crate::scratch::{Folder, Process};

/// How often the process is held to its limits.
const POLL: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub(in crate::validate) struct Native;

impl BackEnd for Native {
    fn name(&self) -> &'static str {
        "native"
    }

    fn run(
        &self,
        module: &Module,
        effort: &Effort,
        bench: &Bench<'_>,
        limits: Limits,
    ) -> Result<Behaviour, Error> {
        if let Some((name, _)) = bench.functions.first() {
            return Err(Error::Usage(format!("another process cannot call the host's `{name}`")));
        }
        let options = match &effort.optimized {
            Optimized::None => Options::new(),
            Optimized::AllBut(spared) => {
                Options::new().with_optimization(true).with_unoptimized(spared.iter().copied())
            }
        };
        let options = options
            .with_verification(true)
            .with_registers(effort.registers.unwrap_or(usize::MAX))
            .with_features(effort.features);
        let object = whole_module(self.name(), || {
            let (mut module, sources) = (module.clone(), Sources::new());
            altitude_expand::expand(&mut module, &sources)?;
            altitude_backend_native::object(&module, &sources, &options)
        })??;
        let run = Folder::new().and_then(|folder| {
            link(&object, folder.path())?;
            execute(folder.path(), bench, limits)
        });
        run.map_err(|error| Diagnostic::error(Span::NONE, error.to_string()).into())
    }

    /// The interpreters' library has its own approximations, and always flushes the output.
    fn deviant_imports(&self) -> &'static [&'static str] {
        &[
            "acosh", "acoshf", "asinh", "asinhf", "atanh", "atanhf", "cbrt", "cbrtf", "erf",
            "erff", "erfc", "erfcf", "lgamma", "lgammaf", "tgamma", "tgammaf", "_exit", "_Exit",
        ]
    }
}

/// Makes `object` the executable `program` in `folder`.
fn link(object: &[u8], folder: &Path) -> io::Result<()> {
    fs::write(folder.join("program.o"), object)?;
    let mut cc = Command::new("cc");
    cc.args(["program.o", "-lm", "-o", "program"]).current_dir(folder).env("TMPDIR", ".");
    cc.stdin(Stdio::null()).stderr(File::create(folder.join("complaints"))?);
    let mut cc = Process::spawn(&mut cc)
        .map_err(|error| io::Error::other(format!("`cc` does not start: {error}")))?;
    if cc.wait()?.success() {
        return Ok(());
    }
    let complaints = fs::read(folder.join("complaints"))?;
    Err(io::Error::other(format!(
        "`cc` cannot link it: {}",
        String::from_utf8_lossy(&complaints).trim()
    )))
}

/// Runs the `program` in `folder`. Its streams are files there, so it never waits for this process.
fn execute(folder: &Path, bench: &Bench<'_>, limits: Limits) -> io::Result<Behaviour> {
    let [input, output, errors] = ["input", "output", "errors"].map(|name| folder.join(name));
    fs::write(&input, &*bench.recorded_input())?;
    let mut command = Command::new(folder.join("program"));
    #[cfg(unix)]
    std::os::unix::process::CommandExt::arg0(&mut command, &bench.name);
    command.args(&bench.args).stdin(File::open(input)?);
    command.stdout(File::create(&output)?).stderr(File::create(&errors)?);

    let (mut process, start) = (Process::spawn(&mut command)?, Instant::now());
    let ending = loop {
        let status = process.try_wait()?;
        if fs::metadata(&output)?.len() + fs::metadata(&errors)?.len() > limits.output as u64 {
            break Err(io::Error::other("there is too much of it").into());
        } else if let Some(status) = status {
            break ending(status);
        } else if start.elapsed() > limits.time {
            let message = format!("still running after {:.1} s", limits.time.as_secs_f64());
            break Err(Stop::new(Cause::OutOfFuel, message));
        }
        thread::sleep(POLL);
    };
    let time = start.elapsed();
    drop(process);

    let written = |path| -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(limits.output as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    Ok(Behaviour::of_process(written(output)?, &written(errors)?, ending, time))
}

fn ending(status: ExitStatus) -> Result<u8, Stop> {
    let cause = match status.code() {
        Some(code) => return Ok(code as u8),
        None if is_from_processor(status) => Cause::Undefined,
        None => Cause::Abort,
    };
    Err(Stop::new(cause, status.to_string()))
}

/// Whether the process died of an instruction that could not be carried out. An illegal one is
/// no accident, but how `__builtin_trap` aborts.
#[cfg(unix)]
fn is_from_processor(status: ExitStatus) -> bool {
    use signal_hook::consts::{SIGBUS, SIGFPE, SIGSEGV};

    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    matches!(signal, Some(SIGSEGV | SIGBUS | SIGFPE))
}

#[cfg(not(unix))]
fn is_from_processor(_: ExitStatus) -> bool {
    true
}

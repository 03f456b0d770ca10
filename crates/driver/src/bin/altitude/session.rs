//! What the commands that compile have in common: reading the input, and the flags on passes.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use altitude_base::Sources;
use altitude_driver::{
    Compilation, Error, Language, Level, Pipeline, Program, ReadOptions, Registry, Target, Trace,
};

use crate::args::{InputArgs, PassArgs};
use crate::console::warn;
use crate::outputs::protect;

/// Reads the program and hands its compilation for `target` to `work`. `only` limits `--print-after`.
pub(crate) fn compile<R>(
    target: Target,
    input: &InputArgs,
    flags: &PassArgs,
    only: Option<String>,
    sources: &mut Sources,
    work: impl FnOnce(&mut Compilation<'_>, &Sources) -> Result<R, Error>,
) -> Result<R, Error> {
    let session = Session { is_quiet: input.is_quiet, ..Session::new(flags, target)? };
    let (path, (language, options)) = (&input.file, how_to_read(input)?);
    session.compile(|sources| open(sources, path, language, &options), only, sources, work)
}

pub(crate) fn how_to_read(input: &InputArgs) -> Result<(Language, ReadOptions), Error> {
    let language = input.lang.as_deref().map_or_else(|| Language::of(&input.file), str::parse)?;
    let options = ReadOptions::new().with_entry(input.entry.clone());
    Ok((language, input.c.flags().fold(options, ReadOptions::with_c_flag)))
}

/// The flags on passes, checked and ready for any number of programs.
pub(crate) struct Session<'a> {
    flags: &'a PassArgs,
    pipeline: Pipeline,
    trace: Option<Trace>,
    /// Whether warnings are held back.
    pub(crate) is_quiet: bool,
    /// Whether more than one program is compiled.
    pub(crate) is_reused: bool,
}

impl<'a> Session<'a> {
    /// Starts the process's threads too, so there can be only one.
    pub(crate) fn new(flags: &'a PassArgs, target: Target) -> Result<Self, Error> {
        let registry = Registry::new();
        let processor = flags.features().unwrap_or_default().description();
        let target = if target == Target::Machine { processor } else { target.description() };
        let pipeline = match (&flags.passes, &flags.level) {
            (Some(names), _) => {
                let names = names.iter().filter(|name| !name.is_empty());
                registry.pipeline(names)?.with_target(processor)
            }
            (None, Some(level)) => registry.preset_on(level.parse()?, target),
            (None, None) => registry.preset_on(Level::O1, target),
        };
        let trace = trace(&flags.print_after, &registry)?;
        #[cfg(feature = "native")]
        check_registers(flags.registers)?;
        if let Some(jobs) = flags.jobs {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global();
            pool.map_err(|error| Error::Usage(format!("cannot start {jobs} threads: {error}")))?;
        }
        Ok(Self { flags, pipeline, trace, is_quiet: false, is_reused: false })
    }

    /// As [`compile`], for the program that `read` gives.
    pub(crate) fn compile<R>(
        &self,
        read: impl FnOnce(&mut Sources) -> Result<Program, Error>,
        only: Option<String>,
        sources: &mut Sources,
        work: impl FnOnce(&mut Compilation<'_>, &Sources) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let start = Instant::now();
        let program = read(sources)?;
        let reading = ("read", start.elapsed());
        if !self.is_quiet {
            let advice = program.advice(sources);
            program.warnings().iter().chain(&advice).for_each(|warning| warn(warning, sources));
        }

        let mut log = io::stderr();
        let mut compilation = Compilation::new(program, self.pipeline.clone())
            .with_verification(self.flags.verify_each)
            .with_registers(self.flags.registers)
            .with_features(self.flags.features())
            .with_remarks(self.flags.remarks)
            .with_remarks_about(only.clone());
        if let Some(trace) = self.trace.clone() {
            compilation = compilation.with_trace(trace, only, &mut log);
        }
        let result = work(&mut compilation, sources)?;
        for remark in compilation.remarks().iter().filter(|_| self.flags.remarks) {
            let place = sources.locate(remark.span()).map_or(String::new(), |at| format!("{at}: "));
            _ = writeln!(io::stderr(), "{place}remark: {} [{}]", remark.text(), remark.pass());
        }
        if self.flags.time_passes {
            _ = print_timings([reading].into_iter().chain(compilation.timings()));
        }
        if !self.is_reused {
            // The process is about to end, which frees the program faster than dropping it would.
            std::mem::forget(compilation);
        }
        Ok(result)
    }
}

#[cfg(feature = "native")]
fn check_registers(count: Option<usize>) -> Result<(), Error> {
    const FEWEST: usize = altitude_backend_native::Options::FEWEST_REGISTERS;
    if count.is_some_and(|count| count < FEWEST) {
        return Err(Error::Usage(format!(
            "`--registers` must be at least {FEWEST}: some instructions need that many"
        )));
    }
    Ok(())
}

fn trace(names: &[String], registry: &Registry) -> Result<Option<Trace>, Error> {
    Ok(match names {
        [] => None,
        [name] if name == "all" => Some(Trace::All),
        [name] if name == "changed" => Some(Trace::Changed),
        _ => {
            names.iter().try_for_each(|name| registry.check_step(name))?;
            Some(Trace::Named(names.to_vec()))
        }
    })
}

/// Reads the file `path`, or standard input if that is `-`.
pub(crate) fn open(
    sources: &mut Sources,
    path: &Path,
    language: Language,
    options: &ReadOptions,
) -> Result<Program, Error> {
    let program = if path == "-" {
        // One byte beyond the limit is enough to have the input refused.
        let (mut input, mut bytes) = (io::stdin().take(Program::LARGEST_INPUT + 1), Vec::new());
        input.read_to_end(&mut bytes).map_err(|error| Error::file("read", path, &error))?;
        Program::read(sources, "<stdin>", bytes, language, options)?
    } else {
        protect([path]);
        Program::open(sources, path, language, options)?
    };
    protect(program.headers());
    Ok(program)
}

fn print_timings<'a>(timings: impl Iterator<Item = (&'a str, Duration)> + Clone) -> io::Result<()> {
    let total = ("total", timings.clone().map(|(_, time)| time).sum::<Duration>());
    let mut log = io::stderr().lock();
    let mut line = |(name, time): (&str, Duration)| {
        let share = 100.0 * time.div_duration_f64(total.1);
        writeln!(log, "{:10.3} ms {share:5.1}%  {name}", time.as_secs_f64() * 1e3)
    };
    timings.into_iter().try_for_each(&mut line)?;
    line(total)
}

//! What the commands that compile have in common: reading the input, and the flags on passes.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use altitude_base::Sources;
use altitude_driver::{Compilation, Error, Language, Level, Program, ReadOptions, Registry, Trace};

use crate::args::{InputArgs, PassArgs};

/// Reads the program and hands its compilation to `work`. `only` limits `--print-after`.
pub(crate) fn compile<R>(
    input: &InputArgs,
    flags: &PassArgs,
    only: Option<String>,
    sources: &mut Sources,
    work: impl FnOnce(&mut Compilation<'_>, &Sources) -> Result<R, Error>,
) -> Result<R, Error> {
    let registry = Registry::new();
    let pipeline = match (&flags.passes, &flags.level) {
        (Some(names), _) => registry.pipeline(names.iter().filter(|name| !name.is_empty()))?,
        (None, Some(level)) => registry.preset(level.parse()?),
        (None, None) => registry.preset(Level::O1),
    };
    let trace = trace(&flags.print_after, &registry)?;
    if let Some(jobs) = flags.jobs {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global();
        pool.map_err(|error| Error::Usage(format!("cannot start {jobs} threads: {error}")))?;
    }

    let start = Instant::now();
    let program = read(input, sources)?;
    let reading = ("read".to_owned(), start.elapsed());

    let mut log = io::stderr();
    let mut compilation = Compilation::new(program, pipeline)
        .verifying_each(flags.verify_each)
        .remarking(flags.remarks);
    if let Some(trace) = trace {
        compilation = compilation.tracing(trace, only, &mut log);
    }
    let result = work(&mut compilation, sources)?;
    for (pass, span, text) in compilation.remarks() {
        let place = sources.locate(*span).map_or(String::new(), |at| format!("{at}: "));
        _ = writeln!(io::stderr(), "{place}remark: {text} [{pass}]");
    }
    if flags.time_passes {
        _ = print_timings([&reading].into_iter().chain(compilation.timings()));
    }
    // The process is about to end, which frees the program faster than dropping it would.
    std::mem::forget(compilation);
    Ok(result)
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

fn read(input: &InputArgs, sources: &mut Sources) -> Result<Program, Error> {
    let path = &input.file;
    let language = input.lang.as_deref().map_or_else(|| Language::of(path), str::parse)?;
    let options = input
        .c
        .flags()
        .fold(ReadOptions::new().with_entry(input.entry.clone()), ReadOptions::with_c_flag);
    let program = if path == Path::new("-") {
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).map_err(|error| Error::file("read", path, &error))?;
        Program::read(sources, "<stdin>", bytes, language, &options)
    } else {
        Program::open(sources, path, language, &options)
    }?;
    for warning in program.warnings() {
        _ = crate::reporter(sources).diagnostic(warning, &mut io::stderr().lock());
    }
    Ok(program)
}

fn print_timings<'a>(
    timings: impl Iterator<Item = &'a (String, Duration)> + Clone,
) -> io::Result<()> {
    let total = ("total".to_owned(), timings.clone().map(|(_, time)| *time).sum::<Duration>());
    let mut log = io::stderr().lock();
    let mut line = |(name, time): &(String, Duration)| {
        let share = 100.0 * time.div_duration_f64(total.1);
        writeln!(log, "{:10.3} ms {share:5.1}%  {name}", time.as_secs_f64() * 1e3)
    };
    timings.into_iter().try_for_each(&mut line)?;
    line(&total)
}

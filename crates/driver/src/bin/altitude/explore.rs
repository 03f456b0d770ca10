//! `altitude explore`: the web page of a compilation.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use altitude_base::{Diagnostic, Sources, Span};
use altitude_driver::{Error, Exploration, Explorer, Target};
use clap::Args;

use crate::args::{InputArgs, PassArgs};
use crate::console::warn;
use crate::outputs::deliver;
use crate::session::compile;

/// For a page of more bytes, `--function` is suggested.
const LARGE_PAGE: usize = 5_000_000;

#[derive(Debug, Args)]
#[command(after_help = "Examples:
  altitude explore examples/clamp.src -o report.html
  altitude explore examples/tour.src -O2 -o report.html -- 10 3
  altitude explore program.c --watch
  altitude explore program.c --function parse -o report.html -- < input.txt")]
pub(crate) struct ExploreArgs {
    /// Write the page to this file, not to standard output
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Serve a page that follows the file as it is saved, until interrupted
    #[arg(long, conflicts_with_all = ["output", "fuel"])]
    watch: bool,
    /// Let the views show the working of their algorithms too
    #[arg(long)]
    steps: bool,
    /// Show only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Count only this many steps of each run
    #[arg(long, value_name = "STEPS", default_value_t = Explorer::DEFAULT_FUEL)]
    fuel: u64,
    #[command(flatten)]
    input: InputArgs,
    /// Run the program with these arguments, or none, and show how often each block ran
    #[arg(last = true)]
    args: Vec<String>,
    #[command(flatten)]
    passes: PassArgs,
}

pub(crate) fn explore(args: &ExploreArgs, sources: &mut Sources) -> Result<u8, Error> {
    // To clap, a `--` with nothing after it is as good as none.
    let run = std::env::args_os().any(|word| word == "--").then_some(&args.args[..]);
    if args.watch {
        return crate::watch::serve(&args.input, &args.passes, args.function.as_deref(), run);
    }
    if args.output.is_none() && io::stdout().is_terminal() {
        return Err(Error::Usage("a web page needs a file: give `-o report.html`".into()));
    }
    let mut explorer = Explorer::new(args.input.file.to_string_lossy())
        .with_function(args.function.clone())
        .with_input(io::stdin())
        .with_steps(args.steps)
        .with_fuel(args.fuel);
    if let Some(args) = run {
        explorer = explorer.with_run(args);
    }
    let only = args.function.clone();
    let (input, flags) = (&args.input, &args.passes);
    let page = compile(Target::Machine, input, flags, only, sources, |compilation, sources| {
        explorer.explore(compilation, sources)
    })?;
    deliver(page.html().as_bytes(), args.output.as_deref())?;
    for warning in warnings(&page, args.function.is_some()) {
        warn(&warning, sources);
    }
    Ok(0)
}

fn warnings(page: &Exploration, is_narrowed: bool) -> impl Iterator<Item = Diagnostic> {
    let stopped = page.stop().map(|stop| {
        Diagnostic::warning(stop.span(), format!("the counts end where the run did: {stop}"))
    });
    let size = page.html().len();
    let excess = match page.omitted() {
        0 => (size > LARGE_PAGE).then(|| format!("the page has {:.1} MB", size as f64 / 1e6)),
        omitted => Some(format!("{omitted} of the pictures and listings did not fit the page")),
    };
    let excess = excess.map(|message| match Diagnostic::warning(Span::NONE, message) {
        warning if is_narrowed => warning,
        warning => warning.with_help("`--function NAME` shows one function alone"),
    });
    stopped.into_iter().chain(excess)
}

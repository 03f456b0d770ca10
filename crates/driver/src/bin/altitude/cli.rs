//! The command line as a whole.

use std::ffi::OsString;

use altitude_driver::{Error, Registry, View};
use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::console::print;
use crate::explore::ExploreArgs;
use crate::pipeline::PipelineArgs;
use crate::run::RunArgs;
use crate::validate::ValidateArgs;

/// A compiler middle end that you can see through: every intermediate representation can be
/// printed, verified and run.
#[derive(Debug, Parser)]
#[command(name = "altitude", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Show a program at each altitude
    #[command(after_help = "Examples:
  altitude pipeline examples/clamp.src
  altitude pipeline examples/matmul.src --emit cfg,opt --function multiply
  altitude pipeline examples/clamp.src --emit cfg --format svg -o clamp.svg
  altitude pipeline examples/gcd.tac --emit liveness --steps
  altitude pipeline examples/unused.src --passes dce --print-after changed --emit none")]
    Pipeline(PipelineArgs),
    /// Run a program at one altitude
    #[command(after_help = "Examples:
  altitude run examples/clamp.src -- 205
  altitude run examples/count-up.src --at hir --count -- x=3")]
    Run(RunArgs),
    /// Compile and link, in the place of `cc`
    #[command(override_usage = "altitude build FILE… [-c] [-o OUT] [FLAGS…]", after_help = BUILD_HELP)]
    Build {
        #[arg(allow_hyphen_values = true, hide = true)]
        words: Vec<OsString>,
    },
    /// Run a program after every pass and on the back ends, and name the first step that changes what it does
    Validate(ValidateArgs),
    /// Write a web page that shows a program at every altitude and after every pass
    Explore(ExploreArgs),
    /// List the passes, and the order that each level runs them in
    #[command(after_help = "Examples:
  altitude passes
  altitude pipeline examples/tour.src --passes sroa,gvn,dce --emit opt")]
    Passes,
    /// Print the script that completes these commands in a shell
    #[command(after_help = "Examples:
  source <(altitude completions bash)
  altitude completions fish > ~/.config/fish/completions/altitude.fish")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

const BUILD_HELP: &str =
    "Files: .c .src .tac .bril .json .lir .ssa .i to compile; .s .S to assemble; others to link

Flags, as for cc:
  -c  -S  -E  -shared  -r  -o OUT         what to make, and where
  -O0 -O1 -O2  -g  -fPIC -fwrapv -march=  how to compile [default: -O0]
  -I -D -U -isystem -include -std=        for the preprocessor
  -MD -MMD -MF -MT -MP                    rules for make
  -l -L -Wl,… -static -rdynamic -pthread  for the linker
  -w -Wall -Werror -Werror=… -Wno-…       warnings
  -v --version -dumpmachine -print-…      about the compiler
  @FILE                                   more words, from a file
Flags, as for `altitude run`:
  --entry --passes --print-after --verify-each --registers --time-passes --remarks -j

Examples:
  altitude build -O2 main.c parser.c -lm -o program
  altitude build examples/clamp.src -o clamp
  make CC=\"altitude build\"
  CC=altitude-cc ./configure";

/// The words of the command line, with `cc`'s `-std=` spelt as a long option for clap.
pub(crate) fn words() -> impl Iterator<Item = OsString> {
    let mut is_ours = std::env::args_os().nth(1).is_some_and(|command| command != "build");
    std::env::args_os().map(move |word| {
        is_ours &= word != "--";
        let respelt = word
            .to_str()
            .filter(|word| is_ours && word.starts_with("-std="))
            .map(|word| format!("-{word}"));
        respelt.map_or(word, OsString::from)
    })
}

pub(crate) fn completions(shell: Shell) -> Result<u8, Error> {
    // Clap takes any word for these, so that a mistake gets our own suggestion.
    let registry = Registry::new();
    let offer = |arg: Arg| {
        let names: Vec<String> = match arg.get_long() {
            Some("emit") => View::all().map(|view| view.name().into()).collect(),
            Some("passes" | "print-after") => {
                registry.passes().iter().map(|pass| pass.name().into()).collect()
            }
            _ => return arg,
        };
        arg.value_parser(PossibleValuesParser::new(names))
    };
    let mut command = Cli::command().mut_subcommands(|command| command.mut_args(offer));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "altitude", &mut script);
    print(&script)?;
    Ok(0)
}

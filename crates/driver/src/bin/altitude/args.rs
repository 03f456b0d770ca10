//! The arguments that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use altitude_base::target::FeatureLevel;
use clap::Args;

#[derive(Debug, Args)]
pub(crate) struct InputArgs {
    /// The program: .src, .c, .tac, .bril, .json (Bril), .lir or .ssa; or - for standard input
    pub(crate) file: PathBuf,
    /// The language, if the extension does not tell it
    #[arg(long, value_name = "EXTENSION")]
    pub(crate) lang: Option<String>,
    /// Start in this function, and print its result
    #[arg(long, value_name = "NAME")]
    pub(crate) entry: Option<String>,
    /// Give no warnings
    #[arg(short = 'w')]
    pub(crate) is_quiet: bool,
    #[command(flatten)]
    pub(crate) c: CArgs,
}

#[derive(Debug, Args)]
pub(crate) struct CArgs {
    /// For C: look for headers here too
    #[arg(short = 'I', value_name = "DIRECTORY")]
    include: Vec<String>,
    /// For C: define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// For C: undefine a macro, after all are defined
    #[arg(short = 'U', value_name = "NAME")]
    undefine: Vec<String>,
    /// For C: the dialect, also written -std=c11
    #[arg(long, value_name = "DIALECT")]
    std: Option<String>,
}

impl CArgs {
    /// The same, as `cc` takes them.
    pub(crate) fn flags(&self) -> impl Iterator<Item = String> {
        let lists = [
            ("-I", &self.include[..]),
            ("-D", &self.define),
            ("-U", &self.undefine),
            ("-std=", self.std.as_slice()),
        ];
        lists
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |value| format!("{flag}{value}")))
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Passes")]
pub(crate) struct PassArgs {
    /// How hard to optimize: 0, 1 or 2 [default: 1]
    #[arg(short = 'O', value_name = "LEVEL", overrides_with = "level")]
    pub(crate) level: Option<String>,
    /// Run just these passes, in this order
    #[arg(long, value_name = "PASS,…", value_delimiter = ',', conflicts_with = "level")]
    pub(crate) passes: Option<Vec<String>>,
    /// Print the program to standard error after these passes, `all`, or those that `changed` it
    #[arg(long, value_name = "PASS,…", value_delimiter = ',')]
    pub(crate) print_after: Vec<String>,
    /// Run the verifier after every pass, and check each allocation of registers
    #[arg(long)]
    pub(crate) verify_each: bool,
    /// Let machine code, or the interference graph, have only this many registers, to see it spill
    #[arg(long, value_name = "K")]
    pub(crate) registers: Option<usize>,
    /// The instructions that machine code may use [default: x86-64, or in memory native]
    #[arg(long, value_name = "LEVEL", value_parser = ["x86-64", "x86-64-v2", "x86-64-v3", "native"])]
    pub(crate) march: Option<String>,
    /// Print how long each pass took
    #[arg(long)]
    pub(crate) time_passes: bool,
    /// Print what the passes did to each source line, and what they did not and why
    #[arg(long)]
    pub(crate) remarks: bool,
    /// How many functions to work on at once [default: one for each core]
    #[arg(short = 'j', value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
}

impl PassArgs {
    /// The level that `--march` names, if it names one.
    pub(crate) fn features(&self) -> Option<FeatureLevel> {
        self.march.as_deref().and_then(FeatureLevel::named)
    }
}

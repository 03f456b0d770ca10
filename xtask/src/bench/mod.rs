//! Benchmarks of the release binary. Each group prints Markdown tables.
//!
//! Machines differ and drift, so a figure is set against a peer measured in the same run.

mod arrays;
mod c;
mod dependences;
mod interpreter;
mod kernels;
mod loops;
mod measure;
mod miden;
mod native;
mod optimizer;
mod scaling;
mod shapes;
mod table;

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{Result, cargo, release_binary, root, target_directory};

pub(crate) struct Group {
    pub(crate) name: &'static str,
    run: fn(&Bench) -> Result<()>,
}

pub(crate) const GROUPS: &[Group] = &[
    Group { name: "scaling", run: scaling::run },
    Group { name: "c", run: c::run },
    Group { name: "native", run: native::run },
    Group { name: "optimizer", run: optimizer::cost },
    Group { name: "real", run: optimizer::real },
    Group { name: "kernels", run: optimizer::kernels },
    Group { name: "loops", run: loops::run },
    Group { name: "arrays", run: arrays::run },
    Group { name: "wide-arrays", run: arrays::on_this_processor },
    Group { name: "jit", run: jit },
    Group { name: "interpreter", run: interpreter::run },
    Group { name: "dependences", run: dependences::run },
    Group { name: "miden", run: miden::run },
];

/// What every group works with.
struct Bench {
    altitude: PathBuf,
    /// Where generated inputs go. They stay there, to be profiled.
    scratch: PathBuf,
}

/// The groups called `names`, or all if there are no names; else the name that is unknown.
pub(crate) fn select(names: &[OsString]) -> std::result::Result<Vec<&'static Group>, &OsString> {
    if names.is_empty() {
        return Ok(GROUPS.iter().collect());
    }
    names.iter().map(|name| GROUPS.iter().find(|group| name == group.name).ok_or(name)).collect()
}

pub(crate) fn run(groups: &[&Group]) -> Result<()> {
    let bench = Bench::build()?;
    groups.iter().try_for_each(|group| {
        println!("## {}\n", group.name);
        (group.run)(&bench)
    })
}

/// The engine is a library, so its benchmark is a program of its own.
fn jit(_: &Bench) -> Result<()> {
    let status = cargo("bench")
        .current_dir(root())
        .args(["--package=altitude-jit", "--bench=engine"])
        .status()?;
    if status.success() { Ok(()) } else { Err("the benchmark of the JIT failed".into()) }
}

impl Bench {
    fn build() -> Result<Self> {
        let scratch = target_directory()?.join("bench");
        fs::create_dir_all(&scratch)?;
        Ok(Self { altitude: release_binary()?, scratch })
    }

    fn altitude(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.altitude);
        command.arg(subcommand);
        command
    }
}

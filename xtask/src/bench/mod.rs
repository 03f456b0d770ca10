//! Benchmarks of the release binary. Each group prints Markdown tables.
//!
//! Machines differ and drift, so a figure is set against a peer measured in the same run.

mod interpreter;
mod measure;
mod scaling;
mod shapes;
mod table;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::{Result, cargo_on_driver};

pub(crate) struct Group {
    pub(crate) name: &'static str,
    run: fn(&Bench) -> Result<()>,
}

pub(crate) const GROUPS: &[Group] = &[
    Group { name: "scaling", run: scaling::run },
    Group { name: "interpreter", run: interpreter::run },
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

impl Bench {
    fn build() -> Result<Self> {
        eprintln!("building the release binary");
        if !cargo_on_driver("build").arg("--release").status()?.success() {
            return Err("the release build failed".into());
        }
        // This program is `debug/xtask` in the target directory, wherever that is configured to be.
        let own = env::current_exe()?;
        let target = own.ancestors().nth(2).ok_or("xtask is not in a target directory")?;
        let scratch = target.join("bench");
        fs::create_dir_all(&scratch)?;
        Ok(Self { altitude: target.join("release").join("altitude"), scratch })
    }

    fn altitude(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.altitude);
        command.arg(subcommand);
        command
    }
}

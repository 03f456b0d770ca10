//! Lua and SQLite, compiled with no flags of their own and verified after every step.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, release_binary, sources};

pub(crate) fn run() -> Result<()> {
    let altitude = release_binary()?;
    verify(&altitude, "Lua", &sources::lua()?)?;
    verify(&altitude, "SQLite", &[sources::sqlite()?])
}

fn verify(altitude: &Path, program: &str, files: &[PathBuf]) -> Result<()> {
    for file in files {
        let mut pipeline = Command::new(altitude);
        pipeline.arg("pipeline").arg(file).args(["--verify-each", "--emit", "none"]);
        let status = pipeline.status()?;
        if !status.success() {
            return Err(format!("{pipeline:?} ended with {status}").into());
        }
    }
    println!("{program}: every step verified");
    Ok(())
}

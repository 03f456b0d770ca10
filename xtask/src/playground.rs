//! Builds the playground: a static site with the explorer, an editor and the compiler.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cross::cargo_for;
use crate::{Result, root, target_directory};

const TARGET: &str = "wasm32-unknown-unknown";

/// The folder that `args` name with `-o`.
pub(crate) fn folder(args: &[OsString]) -> Option<&Path> {
    match args {
        [flag, folder] if flag == "-o" => Some(Path::new(folder)),
        _ => None,
    }
}

pub(crate) fn run(folder: &Path) -> Result<()> {
    let folder = std::path::absolute(folder)?;
    fs::create_dir_all(&folder)
        .map_err(|error| format!("cannot make `{}`: {error}", folder.display()))?;
    if !root().join("node_modules/esbuild").is_dir() {
        succeed(Command::new("npm").arg("ci"), "it needs Node.js 20 and npm")?;
    }
    fs::copy(compiler()?, folder.join("altitude.wasm"))?;
    succeed(Command::new("node").arg("crates/playground/bundle.mjs").arg(&folder), "try `npm ci`")?;
    println!("The playground is in {}. Serve it with any static file server.", folder.display());
    Ok(())
}

/// Builds the compiler as WebAssembly, and says where it is.
fn compiler() -> Result<PathBuf> {
    eprintln!("building the compiler for {TARGET}");
    let mut build = cargo_for("build", TARGET)?;
    succeed(
        build.args(["--package=altitude-playground", "--profile=playground"]),
        "see its messages",
    )?;
    Ok(target_directory()?.join("cross").join(TARGET).join("playground/altitude_playground.wasm"))
}

fn succeed(command: &mut Command, advice: &str) -> Result<()> {
    match command.current_dir(root()).status() {
        Ok(status) if status.success() => Ok(()),
        _ => Err(format!("`{}` failed: {advice}", command.get_program().display()).into()),
    }
}

//! Building for other targets, and the check that the portable parts build for macOS and Windows.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::compilers::printed;
use crate::{Result, cargo, root, target_directory};

const HOSTS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];
/// The version of Rust for which conda-forge has the standard libraries of all the targets.
const CONDA_RUST: &str = "1.96.0";

/// A cargo `subcommand` for `target`. If the toolchain lacks its standard library, rustup is asked for
/// it, and failing that micromamba installs a toolchain under the target directory.
pub(crate) fn cargo_for(subcommand: &str, target: &str) -> Result<Command> {
    let (mut cargo, directory) = (cargo(subcommand), target_directory()?.join("cross"));
    cargo
        .current_dir(root())
        .args(["--locked", "--target", target, "--target-dir"])
        .arg(&directory);
    let prefix = directory.join("toolchain");
    let conda_rustc = prefix.join("bin/rustc");
    if has_library(Path::new("rustc"), target) {
        return Ok(cargo);
    } else if !has_library(&conda_rustc, target) {
        eprintln!("fetching Rust's standard library for {target}");
        if succeeds(Command::new("rustup").args(["target", "add", target])) {
            return Ok(cargo);
        }
        let mut micromamba = Command::new("micromamba");
        micromamba.arg(if prefix.is_dir() { "install" } else { "create" });
        micromamba.args(["--yes", "--channel=conda-forge", "--prefix"]).arg(&prefix);
        if !succeeds(micromamba.args(
            ["rust".into(), format!("rust-std-{target}")].map(|name| name + "=" + CONDA_RUST),
        )) {
            return Err(
                format!("`rustup target add {target}` failed, and so did micromamba").into()
            );
        }
    }
    cargo.env("RUSTC", conda_rustc);
    Ok(cargo)
}

fn has_library(rustc: &Path, target: &str) -> bool {
    let mut rustc = Command::new(rustc);
    let folder =
        printed(rustc.current_dir(root()).args(["--print=target-libdir", "--target", target]));
    folder.is_ok_and(|folder| Path::new(String::from_utf8_lossy(&folder).trim_end()).is_dir())
}

fn succeeds(command: &mut Command) -> bool {
    let quiet = command.current_dir(root()).stdout(Stdio::null()).stderr(Stdio::null());
    quiet.status().is_ok_and(|status| status.success())
}

/// `cargo check` of the command and the engine, with their default features, for each of the other hosts.
pub(crate) fn check() -> Result<()> {
    for target in HOSTS {
        let mut check = cargo_for("check", target)?;
        check.args(["--package=altitude-driver", "--package=altitude-jit"]);
        // A check links nothing, so the C and the assembly of dependencies need not really be compiled.
        let script = root().join("xtask/no-compiler");
        check.envs(
            ["CC", "AR"].map(|tool| (format!("{tool}_{}", target.replace('-', "_")), &script)),
        );
        if !check.status()?.success() {
            return Err(format!("Altitude does not build for {target}").into());
        }
        println!("{target}: builds");
    }
    Ok(())
}

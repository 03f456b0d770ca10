//! Each crate must serve a project that depends on it alone, and bring in no more than it needs.

use std::path::Path;
use std::process::Command;
use std::{env, fs, process};

use crate::compilers::printed;
use crate::{Result, cargo, root, target_directory};

/// Each crate but the driver, which has them all, and those of Altitude that may come with it beside `base` and `machine`.
const CRATES: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("machine", &[]),
    ("hir", &[]),
    ("frontend", &["hir"]),
    ("frontend-c", &["hir"]),
    ("loops", &["hir"]),
    ("lir", &["hir"]),
    ("bril", &["lir"]),
    ("ssa", &["lir"]),
    ("opt", &["lir", "ssa"]),
    ("stack", &["lir", "ssa"]),
    ("abi", &[]),
    ("expand", &["lir", "ssa", "abi"]),
    ("rtl", &[]),
    ("backend-llvm", &["lir", "ssa", "abi"]),
    ("backend-miden", &["lir", "ssa", "stack"]),
    ("backend-native", &["lir", "ssa", "abi", "rtl"]),
    ("backend-wasm", &["lir", "ssa", "abi", "expand", "stack"]),
    ("render", &[]),
    ("passes", &["hir", "loops", "lir", "ssa", "opt"]),
    (
        "jit",
        &["hir", "loops", "lir", "ssa", "opt", "passes", "abi", "expand", "rtl", "backend-native"],
    ),
];

/// The most packages that the light way in may bring, with those that only build scripts need.
const MOST_FOR_THE_JIT: usize = 45;

/// The large libraries of others, each with the starts of the names of the crates that may bring it.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("ariadne", &["driver"]),
    ("clap", &["driver"]),
    ("chumsky", &["frontend"]),
    ("iced-x86", &["backend-native", "jit"]),
    ("miden-processor", &["driver"]),
    ("wasmi", &["driver"]),
];

pub(crate) fn run() -> Result<()> {
    let folder = env::temp_dir().join(format!("altitude-standalone-{}", process::id()));
    for &(name, companions) in CRATES {
        let client = format!("tests/tests/released/clients/{}.rs", name.replace('-', "_"));
        let project = Project::new(&folder, name, &client, true)?;
        let tree = project.dependencies()?;
        if let Some(stranger) = tree.iter().find(|package| !may_bring(name, companions, package)) {
            return Err(format!("altitude-{name} brings in {stranger}").into());
        }
        if name == "jit" && tree.len() > MOST_FOR_THE_JIT {
            return Err(format!("altitude-jit brings in {} packages: {tree:?}", tree.len()).into());
        }
        printed(&mut project.cargo("run")?)?;
        println!("altitude-{name}: runs alone, with {} crates in all", tree.len());
    }
    // A pass needs none of the back ends that the driver has by default.
    let own_pass = Project::new(&folder, "driver", "crates/driver/examples/own_pass.rs", false)?;
    printed(&mut own_pass.cargo("run")?)?;
    println!("the pass of docs/guide/own-pass.md: runs outside the workspace");
    Ok(fs::remove_dir_all(folder)?)
}

fn may_bring(name: &str, companions: &[&str], dependency: &str) -> bool {
    match dependency.strip_prefix("altitude-") {
        Some(own) => [name, "base", "machine"].contains(&own) || companions.contains(&own),
        None => LIBRARIES.iter().all(|&(library, users)| {
            library != dependency || users.iter().any(|user| name.starts_with(user))
        }),
    }
}

/// A package outside the workspace, whose program is a client of one crate.
struct Project<'a>(&'a Path);

impl<'a> Project<'a> {
    fn new(folder: &'a Path, name: &str, client: &str, default_features: bool) -> Result<Self> {
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("src/main.rs"), fs::read(root().join(client))?)?;
        // The same versions, so that nothing is fetched.
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let path = root().join("crates").join(name);
        let manifest = format!(
            "workspace = {{}}
package = {{ name = \"client\", edition = \"2024\" }}
dependencies.altitude-{name} = {{ path = {path:?}, default-features = {default_features} }}
profile.dev = {{ debug = false, incremental = false }}
"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(Self(folder))
    }

    fn cargo(&self, subcommand: &str) -> Result<Command> {
        let mut command = cargo(subcommand);
        command.current_dir(self.0).env("CARGO_TARGET_DIR", target_directory()?.join("standalone"));
        Ok(command)
    }

    /// The name of each package that it is built from.
    fn dependencies(&self) -> Result<Vec<String>> {
        let mut tree = self.cargo("tree")?;
        let tree =
            String::from_utf8(printed(tree.args(["--edges=normal,build", "--prefix=none"]))?)?;
        // Two versions of one library are two packages.
        let mut packages =
            Vec::from_iter(tree.lines().skip(1).map(|line| line.trim_end_matches(" (*)")));
        packages.sort();
        packages.dedup();
        Ok(packages.iter().filter_map(|line| line.split(' ').next()).map(String::from).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::may_bring;

    #[test]
    fn ssa_may_bring_neither_a_front_end_nor_a_command_line() {
        let verdicts = ["altitude-lir", "logos", "altitude-frontend", "chumsky", "clap"]
            .map(|dependency| may_bring("ssa", &["lir"], dependency));
        assert_eq!(verdicts, [true, true, false, false, false]);
    }
}

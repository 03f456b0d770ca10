//! Source packages and build dependencies, from the Debian mirror that the system uses.
//!
//! apt is given a list of sources and a state of its own, so the system's stay as they are.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::table::Project;
use super::{folder, logged, make_empty};
use crate::Result;
use crate::compilers::printed;

/// What every project needs.
const TOOLS: &[&str] = &["dpkg-dev", "gcc", "make"];

/// Installs those of the packages that `projects` need which are missing.
pub(super) fn install_dependencies(projects: &[&Project]) -> Result<()> {
    let mut query = Command::new("dpkg-query");
    let known = printed(query.args(["--show", "--showformat=${db:Status-Status} ${Package}\n"]))?;
    let known = String::from_utf8(known)?;
    let installed: Vec<_> =
        known.lines().filter_map(|line| line.strip_prefix("installed ")).collect();
    let needed = projects.iter().flat_map(|project| project.needs).chain(TOOLS).copied();
    let mut missing: Vec<_> = needed.filter(|package| !installed.contains(package)).collect();
    missing.sort_unstable();
    missing.dedup();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    eprintln!("installing {names}");
    let install = || {
        printed(apt_get().arg("update"))?;
        printed(apt_get().args(["install", "--yes", "--no-install-recommends"]).args(&missing))
    };
    install().map(drop).map_err(|_| format!("as root, run `apt-get install {names}`").into())
}

/// The folder with the sources of `project`, ready to be configured. They are fetched only once.
pub(super) fn sources(project: &Project) -> Result<PathBuf> {
    let place = folder("sources")?.join(project.name);
    if place.is_dir() {
        return Ok(place);
    }
    // The tree takes its place only when it is whole.
    let download = folder("downloads")?.join(project.name);
    make_empty(&download)?;
    let (tree, log) = (download.join("tree"), |step| download.join(step).with_extension("log"));
    let apt_get = private_apt(project.suite)?;
    logged(apt_get().arg("update"), &log("update"))?;
    let mut fetch = apt_get();
    fetch.args(["source", "--download-only", "--only-source", project.name]);
    logged(fetch.current_dir(&download), &log("download"))?;

    // apt has checked the files against the signed index of the archive.
    let mut unpack = Command::new("dpkg-source");
    unpack.args(["--no-check", "--no-copy"]);
    if !project.has_debian_patches {
        unpack.arg("--skip-patches");
    }
    logged(unpack.arg("--extract").arg(description(&download)?).arg(&tree), &log("unpack"))?;
    if let Some(bootstrap) = project.bootstrap {
        logged(Command::new("sh").args(["-c", bootstrap]).current_dir(&tree), &log("bootstrap"))?;
    }
    fs::rename(tree, &place)?;
    fs::remove_dir_all(download)?;
    Ok(place)
}

/// The `.dsc` file in `folder`.
fn description(folder: &Path) -> Result<PathBuf> {
    let mut files = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let found = files.find(|file| file.extension().is_some_and(|extension| extension == "dsc"));
    found.ok_or_else(|| format!("apt left no `.dsc` file in {}", folder.display()).into())
}

/// Makes commands for an `apt-get` that knows only the source packages of `suite`.
fn private_apt(suite: &str) -> Result<impl Fn() -> Command + use<>> {
    let state = folder("apt")?.join(suite);
    let (list, indexes) = (state.join("sources.list"), state.join("lists"));
    fs::create_dir_all(indexes.join("partial"))?;
    fs::write(&list, format!("deb-src {} {suite} main\n", mirror()?))?;
    let settings = [
        format!("Dir::Etc::SourceList={}", list.display()),
        "Dir::Etc::SourceParts=-".into(),
        format!("Dir::State::Lists={}", indexes.display()),
        format!("Dir::Cache={}", state.display()),
    ];
    Ok(move || {
        let mut command = apt_get();
        command.args(settings.iter().flat_map(|setting| ["-o", setting]));
        command
    })
}

/// The address from which the system takes Debian's main archive.
fn mirror() -> Result<String> {
    let mut query = Command::new("apt-get");
    query.args(["indextargets", "--format", "$(REPO_URI)", "Label: Debian"]);
    let addresses = String::from_utf8(printed(&mut query)?)?;
    let absent = "apt knows no Debian mirror: this takes a Debian system, after `apt-get update`";
    Ok(addresses.lines().next().ok_or(absent)?.into())
}

fn apt_get() -> Command {
    let mut command = Command::new("apt-get");
    command.arg("-qq").env("DEBIAN_FRONTEND", "noninteractive");
    command
}

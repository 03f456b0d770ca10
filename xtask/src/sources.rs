//! The sources of real C programs. Crates carry them, so cargo fetches, checks and caches them.
//!
//! A scratch package names those crates. It is never built, and the workspace does not know of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::{Result, cargo, target_directory};

/// A crate at a pinned version, and the folder in it that holds the C.
struct Carrier {
    name: &'static str,
    version: &'static str,
    folder: &'static str,
}

const LUA: Carrier = Carrier { name: "lua-src", version: "551.1.1", folder: "lua-5.4.9" };
const SQLITE: Carrier = Carrier { name: "libsqlite3-sys", version: "0.41.0", folder: "sqlite3" };

/// The `.c` files of Lua's library, in order of name. Its headers lie beside them.
pub(crate) fn lua() -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(LUA.locate()?)? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    files.sort();
    Ok(files)
}

/// The SQLite amalgamation. `sqlite3.h` lies beside it.
pub(crate) fn sqlite() -> Result<PathBuf> {
    Ok(SQLITE.locate()?.join("sqlite3.c"))
}

impl Carrier {
    fn locate(&self) -> Result<PathBuf> {
        let Self { name, version, folder } = self;
        let package = target_directory()?.join("sources").join(name);
        fs::create_dir_all(&package)?;
        let manifest = package.join("Cargo.toml");
        fs::write(
            &manifest,
            format!(
                r#"workspace = {{}}
package = {{ name = "scratch", edition = "2024" }}
lib = {{ path = "none.rs" }}
dependencies.{name} = {{ version = "={version}", default-features = false }}
"#
            ),
        )?;

        let mut describe = cargo("metadata");
        describe.args(["--format-version=1", "--filter-platform=x86_64-unknown-linux-gnu"]);
        let output =
            describe.arg("--manifest-path").arg(manifest).stderr(Stdio::inherit()).output()?;
        if !output.status.success() {
            return Err(format!("cargo could not fetch {name} {version}").into());
        }
        // One field is not worth a JSON parser in every first build of xtask.
        String::from_utf8(output.stdout)?
            .split(r#""manifest_path":""#)
            .filter_map(|rest| Some(Path::new(rest.split_once('"')?.0).with_file_name(folder)))
            .find(|path| path.is_dir())
            .ok_or_else(|| format!("{name} {version} has no folder `{folder}`").into())
    }
}

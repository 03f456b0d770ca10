//! The sources of real C programs. Crates carry them, so cargo fetches, checks and caches them.
//!
//! A scratch package names those crates. It is never built, and the workspace does not know of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::{Result, cargo, target_directory};

/// The C library in a crate of a pinned version.
pub(crate) struct Carrier {
    name: &'static str,
    version: &'static str,
    /// The folders of the crate that hold the `.c` files, and the one with the public headers.
    folders: &'static [&'static str],
    headers: &'static str,
    /// The `.c` files that are no part of the library, or that others include.
    left_out: &'static [&'static str],
}

pub(crate) const LUA: Carrier = Carrier::of("lua-src", "551.1.1", &["lua-5.4.9"]);
pub(crate) const SQLITE: Carrier = Carrier {
    left_out: &["wasm32-wasi-vfs"],
    ..Carrier::of("libsqlite3-sys", "0.41.0", &["sqlite3"])
};
pub(crate) const ZLIB: Carrier = Carrier {
    left_out: &["gzclose", "gzlib", "gzread", "gzwrite"],
    ..Carrier::of("libz-sys", "1.1.33", &["src/zlib"])
};
pub(crate) const BZIP2: Carrier = Carrier {
    left_out: &["bzip2", "bzip2recover", "dlltest", "mk251", "spewG", "unzcrash"],
    ..Carrier::of("bzip2-sys", "0.1.13", &["bzip2-1.0.8"])
};
pub(crate) const LZ4: Carrier = Carrier::of("lz4-sys", "1.11.1", &["liblz4/lib"]);
pub(crate) const PCRE2: Carrier = Carrier {
    headers: "upstream/include",
    left_out: &["pcre2_jit_match", "pcre2_jit_misc", "pcre2_ucptables"],
    ..Carrier::of("pcre2-sys", "0.2.10", &["upstream/src"])
};
pub(crate) const ZSTD: Carrier = Carrier {
    headers: "zstd/lib",
    ..Carrier::of(
        "zstd-sys",
        "2.2.1",
        &["zstd/lib/common", "zstd/lib/compress", "zstd/lib/decompress"],
    )
};
pub(crate) const QUICKJS: Carrier = Carrier {
    left_out: &[
        "api-test",
        "ctest",
        "fuzz",
        "lre-test",
        "qjs",
        "qjs-wasi-reactor",
        "qjsc",
        "quickjs-libc",
        "run-test262",
        "unicode_gen",
    ],
    ..Carrier::of("rquickjs-sys", "0.15.0", &["quickjs"])
};

/// The SQLite amalgamation.
pub(crate) fn sqlite() -> Result<PathBuf> {
    Ok(SQLITE.locate()?.join(SQLITE.folders[0]).join("sqlite3.c"))
}

impl Carrier {
    const fn of(
        name: &'static str,
        version: &'static str,
        folders: &'static [&'static str],
    ) -> Self {
        Self { name, version, folders, headers: folders[0], left_out: &[] }
    }

    /// The folder of the library's headers, and its `.c` files.
    pub(crate) fn fetch(&self) -> Result<(PathBuf, Vec<PathBuf>)> {
        let root = self.locate()?;
        let mut files = Vec::new();
        for folder in self.folders {
            files.extend(c_files(&root.join(folder))?);
        }
        files.retain(|file| {
            !self.left_out.iter().any(|&name| file.file_stem() == Some(name.as_ref()))
        });
        Ok((root.join(self.headers), files))
    }

    /// The folder of the crate.
    fn locate(&self) -> Result<PathBuf> {
        let (name, version, folder) = (self.name, self.version, self.folders[0]);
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
            .filter_map(|rest| Some(Path::new(rest.split_once('"')?.0).parent()?.to_owned()))
            .find(|root| root.join(folder).is_dir())
            .ok_or_else(|| format!("{name} {version} has no folder `{folder}`").into())
    }
}

/// The `.c` files in `folder`, in order of name.
pub(crate) fn c_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
    files.sort();
    Ok(files)
}

//! Real programs: libraries that others wrote, each with a `main` and a workload of ours.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::compilers::Compiler;
use crate::sources::{self, Carrier};

pub(crate) struct Program {
    /// Its `main` is in `NAME-main.c`, and takes the name of one file.
    pub(crate) name: &'static str,
    library: Carrier,
    macros: &'static [&'static str],
    /// Files that are run to check it, beside the workload.
    pub(crate) scripts: &'static [&'static str],
    /// The file that is timed. Without one, it is the text of `sqlite3.c`.
    workload: Option<&'static str>,
}

pub(crate) const LUA: Program = Program {
    name: "lua",
    library: sources::LUA,
    macros: &["-DLUA_USE_POSIX"],
    scripts: &["control.lua", "data.lua"],
    workload: Some("work.lua"),
};

pub(crate) const PROGRAMS: &[Program] = &[
    LUA,
    Program {
        scripts: &["shop.sql"],
        workload: Some("work.sql"),
        ..Program::on_text("sqlite", sources::SQLITE)
    },
    Program::on_text("zlib", sources::ZLIB),
    Program::on_text("bzip2", sources::BZIP2),
    Program::on_text("lz4", sources::LZ4),
    Program {
        macros: &[
            "-DHAVE_CONFIG_H",
            "-DHAVE_MEMMOVE",
            "-DPCRE2_CODE_UNIT_WIDTH=8",
            "-DSUPPORT_UNICODE",
        ],
        ..Program::on_text("pcre2", sources::PCRE2)
    },
    // Every compiler gets the portable C: no assembly, no intrinsics, no choice by the processor.
    Program {
        macros: &["-DZSTD_DISABLE_ASM", "-DZSTD_NO_INTRINSICS", "-DDYNAMIC_BMI2=0"],
        ..Program::on_text("zstd", sources::ZSTD)
    },
    Program {
        macros: &["-D_GNU_SOURCE", "-DNDEBUG"],
        workload: Some("work.js"),
        ..Program::on_text("quickjs", sources::QUICKJS)
    },
];

impl Program {
    const fn on_text(name: &'static str, library: Carrier) -> Self {
        Self { name, library, macros: &[], scripts: &[], workload: None }
    }

    /// Builds it under the target directory, and says where it is.
    pub(crate) fn build(&self, compiler: &Compiler) -> Result<PathBuf> {
        let (headers, mut files) = self.library.fetch()?;
        files.insert(0, folder().join(format!("{}-main.c", self.name)));
        let mut flags = vec!["-I".into(), headers.into()];
        flags.extend(self.macros.iter().map(Into::into));
        compiler.build(self.name, &files, &flags)
    }

    pub(crate) fn workload(&self) -> Result<PathBuf> {
        self.workload.map_or_else(sources::sqlite, |script| Ok(folder().join(script)))
    }
}

/// Where the scripts and each `main` are.
pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/real")
}

/// The command that has `executable` work on `input`.
pub(crate) fn running(executable: &Path, input: &Path) -> Command {
    let mut command = Command::new(executable);
    command.arg(input);
    command
}

//! Lua and SQLite as executables, built by any compiler that takes `cc`'s flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

use crate::{Result, sources, target_directory};

/// A library of someone else's, a `main` of ours, and scripts for the two to run.
pub(crate) struct Program {
    pub(crate) name: &'static str,
    library: fn() -> Result<Vec<PathBuf>>,
    flags: &'static [&'static str],
    main: &'static str,
    pub(crate) scripts: &'static [&'static str],
    /// The script that is timed.
    pub(crate) workload: &'static str,
}

pub(crate) const LUA: Program = Program {
    name: "lua",
    library: sources::lua,
    flags: &["-DLUA_USE_POSIX", "-lm"],
    main: "lua-main.c",
    scripts: &["control.lua", "data.lua"],
    workload: "work.lua",
};

pub(crate) const SQLITE: Program = Program {
    name: "sqlite",
    library: || Ok(vec![sources::sqlite()?]),
    flags: &["-pthread", "-ldl", "-lm"],
    main: "sqlite-main.c",
    scripts: &["shop.sql"],
    workload: "work.sql",
};

/// A compiler with its flags.
pub(crate) struct Compiler {
    /// Heads its column, and names the folder that its executables go to.
    name: String,
    program: PathBuf,
    args: Vec<OsString>,
    /// What tells it from every other version, if anything does. Its work is then kept.
    version: Option<String>,
}

impl Compiler {
    pub(crate) fn altitude(binary: &Path, level: &str) -> Self {
        let args = vec!["build".into(), format!("-O{level}").into()];
        Self { name: format!("altitude -O{level}"), program: binary.into(), args, version: None }
    }

    pub(crate) fn peer(program: &str, level: &str) -> Result<Self> {
        let version = Some(String::from_utf8(printed(Command::new(program).arg("--version"))?)?);
        let args = vec![format!("-O{level}").into()];
        Ok(Self { name: format!("{program} -O{level}"), program: program.into(), args, version })
    }

    pub(crate) fn with_flags(mut self, flags: &[&str]) -> Self {
        self.args.extend(flags.iter().map(OsString::from));
        self
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn is_peer(&self) -> bool {
        self.version.is_some()
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        command
    }

    /// Builds one C file under the target directory, and says where the executable is.
    pub(crate) fn build_file(&self, source: &Path) -> Result<PathBuf> {
        let executable = self.place()?.join(source.file_stem().ok_or("the file has no name")?);
        printed(self.command().arg(source).args(["-lm", "-o"]).arg(&executable))?;
        Ok(executable)
    }

    /// Builds `program` under the target directory, and says where it is.
    pub(crate) fn build(&self, program: &Program) -> Result<PathBuf> {
        let place = self.place()?;
        let (executable, stamp) =
            (place.join(program.name), place.join(program.name).with_extension("stamp"));
        let (library, main) = ((program.library)()?, folder().join(program.main));
        let headers =
            library.first().and_then(|file| file.parent()).ok_or("there are no sources")?;
        let mut compile = self.command();
        compile.arg("-I").arg(headers).arg(&main).args(&library);
        compile.args(program.flags).arg("-o").arg(&executable);

        // The library's version is in its path, and so in the command.
        let main = fs::read_to_string(main)?;
        let recipe = self.version.as_ref().map(|version| format!("{version}{compile:?}\n{main}"));
        if recipe.is_none() || recipe != fs::read_to_string(&stamp).ok() || !executable.exists() {
            eprintln!("building {} with {}", program.name, self.name);
            printed(&mut compile)?;
            recipe.map_or(Ok(()), |recipe| fs::write(stamp, recipe))?;
        }
        Ok(executable)
    }

    fn place(&self) -> Result<PathBuf> {
        let place = target_directory()?.join("programs").join(self.name.replace(' ', ""));
        fs::create_dir_all(&place)?;
        Ok(place)
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Where the scripts and each `main` are.
pub(crate) fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/real")
}

/// The command that has `executable` run one of its program's scripts.
pub(crate) fn running(executable: &Path, script: &str) -> Command {
    let mut command = Command::new(executable);
    command.arg(folder().join(script));
    command
}

/// What `command` prints, if it succeeds.
pub(crate) fn printed(command: &mut Command) -> Result<Vec<u8>> {
    let name = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| format!("cannot run {name}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} ended with {}", output.status).into());
    }
    Ok(output.stdout)
}

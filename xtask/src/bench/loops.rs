//! Single loops of many kinds, among them some that no vector helps.

use std::path::Path;
use std::process::Command;

use super::kernels::Race;
use super::{Bench, measure};
use crate::compilers::{Compiler, printed};
use crate::{Result, sources};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut compilers = vec![
        Compiler::peer("gcc", "2")?,
        Compiler::altitude(&bench.altitude, "2"),
        Compiler::peer("gcc", "3")?,
    ];
    if let Some(clang) = measure::installed(&["clang-19", "clang"]) {
        compilers.push(Compiler::peer(clang, "2")?);
    }
    let files = sources::c_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("programs/loops"))?;
    let executables: Vec<_> = compilers
        .iter()
        .map(|compiler| compiler.build("loops", &files, &[]))
        .collect::<Result<_>>()?;
    let listing = String::from_utf8(printed(&mut Command::new(&executables[0]))?)?;
    let mut names = Vec::from_iter(listing.lines());
    names.sort_unstable();

    let mut race = Race::new(&compilers);
    for name in names {
        let running = |executable| {
            let mut command = Command::new(executable);
            command.arg(name);
            command
        };
        race.time(name, executables.iter().map(running).collect())?;
    }
    println!("{}", race.table());
    Ok(())
}

//! How fast the same C programs run when different compilers have built them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::measure;
use super::table::{Table, geometric_mean, milliseconds, ratio};
use crate::Result;
use crate::programs::{Compiler, printed};

/// How often each executable runs. The compilers take turns, so that drift falls on all alike.
const ROUNDS: usize = 5;

/// Run times under several compilers, as multiples of the time under the first.
pub(super) struct Race<'a> {
    compilers: &'a [Compiler],
    rows: Vec<(String, Vec<f64>)>,
}

impl<'a> Race<'a> {
    pub(super) fn new(compilers: &'a [Compiler]) -> Self {
        Self { compilers, rows: Vec::new() }
    }

    /// Times every `.c` file in `programs/FOLDER`.
    pub(super) fn enter_folder(&mut self, folder: &str) -> Result<()> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(folder);
        let sources = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut sources: Vec<PathBuf> = sources.collect::<Result<_>>()?;
        sources.retain(|file| file.extension().is_some_and(|extension| extension == "c"));
        sources.sort();
        sources.iter().try_for_each(|source| {
            let name = source.file_stem().unwrap_or_default().display().to_string();
            self.enter(&name, |compiler| Ok(Command::new(compiler.build_file(source)?)))
        })
    }

    /// Times the command that `build` gives for each compiler. All must print the same.
    pub(super) fn enter(
        &mut self,
        name: &str,
        build: impl Fn(&Compiler) -> Result<Command>,
    ) -> Result<()> {
        eprintln!("measuring {name}");
        let mut commands: Vec<_> = self.compilers.iter().map(build).collect::<Result<_>>()?;
        let outputs: Vec<_> = commands.iter_mut().map(printed).collect::<Result<_>>()?;
        if let Some(odd) = outputs.iter().position(|output| *output != outputs[0]) {
            let (odd, first) = (&self.compilers[odd], &self.compilers[0]);
            return Err(
                format!("{name} prints one thing under {odd}, another under {first}").into()
            );
        }
        let mut best = vec![f64::INFINITY; commands.len()];
        for _ in 0..ROUNDS {
            for (best, command) in best.iter_mut().zip(&commands) {
                *best = best.min(measure::single(command)?.seconds);
            }
        }
        self.rows.push((name.into(), best));
        Ok(())
    }

    pub(super) fn table(&self) -> Table {
        let names = self.compilers.iter().map(Compiler::to_string);
        let mut table = Table::new(["program".to_owned()].into_iter().chain(names));
        for (name, times) in &self.rows {
            let ratios = times[1..].iter().map(|&time| ratio(time, times[0]));
            table.row([name.clone(), milliseconds(times[0])].into_iter().chain(ratios));
        }
        let means = (1..self.compilers.len()).map(|column| {
            let ratios = self.rows.iter().map(|(_, times)| times[column] / times[0]);
            ratio(geometric_mean(ratios.collect()), 1.0)
        });
        table.row(["geometric mean".into(), String::new()].into_iter().chain(means));
        table
    }
}

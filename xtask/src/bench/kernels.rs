//! How fast the same C programs run when different compilers have built them.

use std::path::Path;
use std::process::Command;

use super::measure;
use super::table::{Table, geometric_mean, milliseconds, ratio};
use crate::compilers::{Compiler, printed};
use crate::{Result, sources};

/// How often each executable runs. The compilers take turns, so that drift falls on all alike.
const ROUNDS: usize = 9;

/// Run times under several compilers, as multiples of the time under the first.
pub(super) struct Race<'a> {
    compilers: &'a [Compiler],
    rows: Vec<(String, Vec<f64>)>,
    /// A last column has the second compiler's time as a multiple of the best among these.
    rivals: (&'static str, Vec<usize>),
}

impl<'a> Race<'a> {
    pub(super) fn new(compilers: &'a [Compiler]) -> Self {
        let llc = Vec::from_iter(compilers.iter().position(Compiler::is_llc));
        Self { compilers, rows: Vec::new(), rivals: ("llc", llc) }
    }

    /// Sets the second compiler against whichever peer is faster on each program.
    pub(super) fn against_faster_peer(self) -> Self {
        let peers = (0..self.compilers.len()).filter(|&column| self.compilers[column].is_peer());
        Self { rivals: ("faster", peers.collect()), ..self }
    }

    /// Times every `.c` file in `programs/FOLDER`.
    pub(super) fn enter_folder(&mut self, folder: &str) -> Result<()> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(folder);
        sources::c_files(&folder)?.into_iter().try_for_each(|source| {
            let name = source.file_stem().unwrap_or_default().display().to_string();
            let files = [source];
            self.enter(&name, |compiler| Ok(Command::new(compiler.build(&name, &files, &[])?)))
        })
    }

    /// Times the command that `build` gives for each compiler. All must print the same.
    pub(super) fn enter(
        &mut self,
        name: &str,
        build: impl FnMut(&Compiler) -> Result<Command>,
    ) -> Result<()> {
        self.time(name, self.compilers.iter().map(build).collect::<Result<_>>()?)
    }

    /// The same, for `commands` that are ready: one for each compiler.
    pub(super) fn time(&mut self, name: &str, mut commands: Vec<Command>) -> Result<()> {
        eprintln!("measuring {name}");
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
        let (rival, rivals) = &self.rivals;
        let quotients = |times: &[f64]| {
            let best = rivals.iter().map(|&column| times[column]).reduce(f64::min);
            Vec::from_iter(
                times[1..]
                    .iter()
                    .map(|time| time / times[0])
                    .chain(best.map(|best| times[1] / best)),
            )
        };
        let names = self.compilers.iter().map(Compiler::to_string);
        let names = names.chain(rivals.first().map(|_| format!("altitude ÷ {rival}")));
        let mut table = Table::new(["program".to_owned()].into_iter().chain(names));
        let rows = Vec::from_iter(self.rows.iter().map(|(_, times)| quotients(times)));
        for ((name, times), row) in self.rows.iter().zip(&rows) {
            let ratios = row.iter().map(|&quotient| ratio(quotient, 1.0));
            table.row([name.clone(), milliseconds(times[0])].into_iter().chain(ratios));
        }
        let mean = |column| {
            ratio(geometric_mean(rows.iter().map(|row: &Vec<f64>| row[column]).collect()), 1.0)
        };
        let means = (0..rows.first().map_or(0, Vec::len)).map(mean);
        table.row(["geometric mean".into(), String::new()].into_iter().chain(means));
        table
    }
}

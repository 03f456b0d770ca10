//! Output files that appear whole, and only once everything has gone well.

use std::path::{Path, PathBuf};
use std::{env, fs};

use altitude_driver::Error;
use tempfile::TempDir;

/// Files that have been made, and are not yet in their places. Dropping it removes them.
pub(super) struct Outputs {
    /// The files that must survive, by their canonical paths.
    inputs: Vec<PathBuf>,
    drafts: Vec<Draft>,
}

struct Draft {
    path: PathBuf,
    destination: PathBuf,
    /// A device, a pipe or a link is written to. Anything else is replaced.
    is_written_through: bool,
    /// Holds nothing but the draft, which can so be created as any file is, under its final name.
    _folder: TempDir,
}

impl Outputs {
    pub(super) fn new<'a>(inputs: impl Iterator<Item = &'a Path>) -> Self {
        let inputs = inputs.filter(|path| path.is_file()).flat_map(fs::canonicalize).collect();
        Self { inputs, drafts: Vec::new() }
    }

    /// Where to write what is to become `destination`.
    pub(super) fn draft(&mut self, destination: &Path) -> Result<&Path, Error> {
        let refuse = |why| Err(Error::Usage(format!("`{}` {why}", destination.display())));
        if fs::canonicalize(destination).is_ok_and(|path| self.inputs.contains(&path)) {
            return refuse("is an input, and would be overwritten");
        }
        if self.drafts.iter().any(|draft| draft.destination == destination) {
            return refuse("would be written twice");
        }
        let Some(name) = destination.file_name().filter(|_| !destination.is_dir()) else {
            return refuse("is a directory");
        };

        let is_written_through = destination.symlink_metadata().is_ok_and(|file| !file.is_file());
        // A file can be renamed only within its file system.
        let place =
            if is_written_through { env::temp_dir() } else { destination.with_file_name(".") };
        let folder = fs::metadata(&place)
            .and_then(|_| TempDir::with_prefix_in(".altitude-", &place))
            .map_err(|error| Error::file("write", destination, &error))?;
        let (path, destination) = (folder.path().join(name), destination.to_owned());
        let draft = Draft { path, destination, is_written_through, _folder: folder };
        Ok(&self.drafts.push_mut(draft).path)
    }

    pub(super) fn write(&mut self, destination: &Path, bytes: &[u8]) -> Result<(), Error> {
        fs::write(self.draft(destination)?, bytes)
            .map_err(|error| Error::file("write", destination, &error))
    }

    /// Puts every file in its place.
    pub(super) fn commit(self) -> Result<(), Error> {
        self.drafts.iter().try_for_each(
            |Draft { path, destination, is_written_through, .. }| {
                let outcome = if *is_written_through {
                    fs::copy(path, destination).map(drop)
                } else {
                    fs::rename(path, destination)
                };
                outcome.map_err(|error| Error::file("write", destination, &error))
            },
        )
    }
}

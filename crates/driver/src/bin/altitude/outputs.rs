//! The one way in which a command writes a file. An output appears whole, only once everything has
//! gone well, and never in the place of an input.
//!
//! Each is first made as a draft beside its destination, and then renamed, which is atomic.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use altitude_driver::Error;
use altitude_driver::scratch::Folder;
use same_file::{Handle, is_same_file};

use crate::console::print;

/// The files that this command reads.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Notes that this command reads `inputs`, so that no output may take their place.
pub(crate) fn protect(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) {
    INPUTS.lock().expect("nothing panics with the lock").extend(inputs.into_iter().map(Into::into));
}

/// Whether the regular file `path` is an input, under whatever name, or is on standard input.
fn is_input(path: &Path) -> bool {
    // Comparing opens both files, which on a pipe would wait for a writer.
    let is_same = |input: &PathBuf| input.is_file() && is_same_file(input, path).unwrap_or(false);
    INPUTS.lock().expect("nothing panics with the lock").iter().any(is_same)
        || Handle::from_path(path)
            .is_ok_and(|file| Handle::stdin().is_ok_and(|stdin| stdin == file))
}

/// Writes a command's only result to `output`, or to standard output if that is absent or `-`.
pub(crate) fn deliver(bytes: &[u8], output: Option<&Path>) -> Result<(), Error> {
    let Some(path) = output.filter(|&path| path != "-") else { return Ok(print(bytes)?) };
    let mut outputs = Outputs::default();
    outputs.write(path, Permissions::Kept, bytes)?;
    outputs.commit()
}

/// What becomes of the permissions of a file that is replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Permissions {
    /// They stay, and must allow writing, as with a shell's `>`.
    Kept,
    /// They are those of a new file, as with what `cc` builds.
    #[cfg(feature = "native")]
    Fresh,
}

/// Files that have been made, and are not yet in their places. Dropping it removes them.
#[derive(Default)]
pub(crate) struct Outputs(Vec<Draft>);

struct Draft {
    path: PathBuf,
    /// What the user calls the output.
    name: PathBuf,
    destination: Destination,
    /// Holds nothing but the draft, which can so be created as any file is, under its final name.
    _folder: Folder,
}

#[derive(PartialEq)]
enum Destination {
    /// The canonical path of a regular file, which need not exist. It is replaced.
    File(PathBuf),
    /// A regular file in a folder that may not be written. It can only be overwritten.
    FixedFile(PathBuf),
    /// A device, a pipe, or a file that the shell has opened. It is appended to.
    Stream,
    StandardOutput,
}

impl Outputs {
    /// Makes `bytes` the future contents of the file `name`.
    pub(crate) fn write(
        &mut self,
        name: &Path,
        permissions: Permissions,
        bytes: &[u8],
    ) -> Result<(), Error> {
        self.make(name, permissions, |draft| fs::write(draft, bytes).map_err(unwritable(name)))
    }

    /// Has `create` make the future file `name`, at the path that it is given. If it succeeds
    /// without making one, as a linker does that is asked for its version, `name` is left alone.
    pub(crate) fn make(
        &mut self,
        name: &Path,
        permissions: Permissions,
        create: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let refuse = |why| Err(Error::Usage(format!("`{}` {why}", name.display())));
        let ends_in_slash = name.as_os_str().as_encoded_bytes().ends_with(b"/");
        let Some(file_name) = name.file_name().filter(|_| !name.is_dir() && !ends_in_slash) else {
            return refuse("is a directory");
        };
        if name.is_file() && is_input(name) {
            return refuse("is an input, and would be overwritten");
        }
        let (destination, folder) =
            Destination::of(name).and_then(Destination::with_folder).map_err(unwritable(name))?;
        let is_file = matches!(destination, Destination::File(_) | Destination::FixedFile(_));
        if is_file && self.0.iter().any(|draft| draft.destination == destination) {
            return refuse("would be written twice");
        }

        let path = folder.path().join(file_name);
        create(&path)?;
        if !path.exists() {
            return Ok(());
        }
        if permissions == Permissions::Kept && is_file && name.exists() {
            inherit_permissions(name, &path).map_err(unwritable(name))?;
        }
        self.0.push(Draft { path, name: name.to_owned(), destination, _folder: folder });
        Ok(())
    }

    /// Puts every file in its place, in the order in which they were made.
    pub(crate) fn commit(self) -> Result<(), Error> {
        for Draft { path, name, destination, .. } in &self.0 {
            let contents = || fs::read(path).map_err(unwritable(name));
            let outcome = match destination {
                Destination::File(file) => fs::rename(path, file),
                Destination::FixedFile(file) => fs::write(file, contents()?),
                Destination::Stream => append(name, &contents()?),
                Destination::StandardOutput => Ok(print(&contents()?)?),
            };
            outcome.map_err(unwritable(name))?;
        }
        Ok(())
    }
}

impl Destination {
    /// What `name` leads to. A symbolic link is followed, even to a file that is not there yet.
    fn of(name: &Path) -> io::Result<Self> {
        // This also fails on a cycle of links, so the loop below ends.
        let is_special = name.try_exists()? && !name.is_file();
        // `/dev/stdout` and its kin are links into this folder, which has the open descriptors.
        let descriptors = fs::canonicalize("/dev/fd").ok();
        let mut path = Path::new(".").join(name);
        loop {
            let (Some(parent), Some(file_name)) = (path.parent(), path.file_name()) else {
                return Err(io::ErrorKind::IsADirectory.into());
            };
            let folder = fs::canonicalize(parent)?;
            if descriptors.as_ref() == Some(&folder) {
                return Ok(if file_name == "1" { Self::StandardOutput } else { Self::Stream });
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) if is_special => return Ok(Self::Stream),
                Err(_) => return Ok(Self::File(folder.join(file_name))),
            }
        }
    }

    /// Adds a folder for the draft. A file can be renamed only within its file system.
    fn with_folder(self) -> io::Result<(Self, Folder)> {
        let Self::File(file) = self else { return Ok((self, Folder::new()?)) };
        match Folder::new_in(file.parent().expect("the path is canonical")) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && file.exists() => {
                Ok((Self::FixedFile(file), Folder::new()?))
            }
            folder => Ok((Self::File(file), folder?)),
        }
    }
}

/// Gives `draft` the permissions of `old`, provided that they let this process write it.
fn inherit_permissions(old: &Path, draft: &Path) -> io::Result<()> {
    let old = File::options().write(true).open(old)?;
    fs::set_permissions(draft, old.metadata()?.permissions())
}

fn append(stream: &Path, bytes: &[u8]) -> io::Result<()> {
    File::options().append(true).open(stream)?.write_all(bytes)
}

fn unwritable(name: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::file("write", name, &error)
}

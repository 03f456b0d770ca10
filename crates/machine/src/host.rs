//! The world outside an interpreted program.

use std::io::Write;

/// Where a program's output goes, what it is given, and how long it may run.
pub struct Host<'a> {
    pub(crate) output: &'a mut dyn Write,
    pub(crate) args: Vec<String>,
    pub(crate) fuel: u64,
}

impl<'a> Host<'a> {
    /// A host that gives no arguments and sets no limit.
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { output, args: Vec::new(), fuel: u64::MAX }
    }

    /// Sets the words of the command line, after the program's name.
    pub fn with_args(self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { args: args.into_iter().map(|arg| arg.as_ref().into()).collect(), ..self }
    }

    /// Stops the program after about `steps` steps: instructions, or nodes of a tree.
    pub fn with_fuel(self, steps: u64) -> Self {
        Self { fuel: steps, ..self }
    }
}

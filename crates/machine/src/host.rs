//! The world outside an interpreted program.

use std::io::{self, Read, Write};

use altitude_base::{FuncId, Scalar};

use crate::Stop;
use crate::host_call::{HostCall, HostFunctions};

/// Is told of a function, and of how often each of its blocks was entered.
pub(crate) type Profiler<'a> = Box<dyn FnMut(FuncId, Vec<u64>) + 'a>;

/// Where a program's output goes, what it is given, and how long it may run.
pub struct Host<'a> {
    pub(crate) output: &'a mut dyn Write,
    pub(crate) input: Box<dyn Read + 'a>,
    pub(crate) errors: Box<dyn Write + 'a>,
    pub(crate) name: String,
    pub(crate) args: Vec<String>,
    pub(crate) fuel: u64,
    pub(crate) traps_on_overflow: bool,
    pub(crate) filler: u8,
    pub(crate) profiler: Option<Profiler<'a>>,
    pub(crate) functions: HostFunctions<'a>,
}

impl<'a> Host<'a> {
    /// A host that gives no arguments and no input, discards standard error, and sets no limit.
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self {
            output,
            input: Box::new(io::empty()),
            errors: Box::new(io::sink()),
            name: "a.out".into(),
            args: Vec::new(),
            fuel: u64::MAX,
            traps_on_overflow: false,
            filler: 0,
            profiler: None,
            functions: HostFunctions::default(),
        }
    }

    /// Sets standard input. The output is flushed before each read, so that a prompt is seen.
    pub fn with_input(self, input: impl Read + 'a) -> Self {
        Self { input: Box::new(input), ..self }
    }

    /// Sets standard error. The output is flushed before each write, so the two keep their order.
    pub fn with_errors(self, errors: impl Write + 'a) -> Self {
        Self { errors: Box::new(errors), ..self }
    }

    /// Has a call of the import `name` run `function`, and not the C library's. That gives a value of the
    /// import's result type, or `None` if it has none.
    pub fn with_function(
        mut self,
        name: &str,
        function: impl FnMut(&mut HostCall<'_>) -> Result<Option<Scalar>, Stop> + 'a,
    ) -> Self {
        self.functions.insert(name.into(), Box::new(function));
        self
    }

    /// Sets the program's name, C's `argv[0]`, which is otherwise `a.out`.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets the words of the command line, after the program's name.
    pub fn with_args(self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { args: args.into_iter().map(|arg| arg.as_ref().into()).collect(), ..self }
    }

    /// Stops the program after about `steps` steps: instructions, or nodes of a tree.
    pub fn with_fuel(self, steps: u64) -> Self {
        Self { fuel: steps, ..self }
    }

    /// Sets what is told, however the run ends, of each function that was called and of how often
    /// each of its blocks was entered. A tree has no blocks, so its interpreter tells nothing.
    pub fn with_profiler(self, profiler: impl FnMut(FuncId, Vec<u64>) + 'a) -> Self {
        Self { profiler: Some(Box::new(profiler)), ..self }
    }

    /// Sets whether arithmetic that is marked as never overflowing traps when it does. Otherwise it
    /// wraps.
    pub fn with_overflow_traps(self, traps_on_overflow: bool) -> Self {
        Self { traps_on_overflow, ..self }
    }

    /// Sets the byte that fills undefined values and uninitialized memory, which is otherwise zero.
    /// Each filler also gives objects other addresses. A program whose behaviour changes with the
    /// filler depends on what it must not.
    pub fn with_filler(self, filler: u8) -> Self {
        Self { filler, ..self }
    }
}

//! The choices that a caller has.

use altitude_base::FuncId;
use altitude_base::target::FeatureLevel;

/// How to generate code. By default: unoptimized, without line tables, for an executable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    optimize: bool,
    unoptimized: Vec<FuncId>,
    pub(crate) line_tables: bool,
    debug_prefixes: Vec<(String, String)>,
    pub(crate) shared_library: bool,
    pub(crate) jit: bool,
    pub(crate) frame_pointer: bool,
    pub(crate) keeps_callers: bool,
    pub(crate) registers: Option<usize>,
    pub(crate) verify: bool,
    pub(crate) function_sections: bool,
    pub(crate) data_sections: bool,
    features: Option<FeatureLevel>,
    pub(crate) tells_debugger: bool,
    pub(crate) tells_profiler: bool,
    /// The address of the function that stack exhaustion leads to, if it is looked for.
    pub(crate) on_exhaustion: Option<usize>,
}

impl Options {
    /// The fewest registers of a class that every instruction can do with.
    pub const FEWEST_REGISTERS: usize = 4;

    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether registers are allocated across blocks and calls, and blocks are laid out by how
    /// often they run. Without that, code comes sooner and runs slower.
    pub fn with_optimization(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }

    /// Leaves `functions` unoptimized in any case: to find, by bisection, one that comes out wrong.
    pub fn with_unoptimized(self, functions: impl IntoIterator<Item = FuncId>) -> Self {
        Self { unoptimized: functions.into_iter().collect(), ..self }
    }

    /// Sets whether optimized functions keep a frame pointer too, as some profilers need.
    pub fn with_frame_pointer(self, frame_pointer: bool) -> Self {
        Self { frame_pointer, ..self }
    }

    /// Sets whether an optimized function may end by a jump to its last callee, as it does by default.
    /// A backtrace from that callee then lacks it.
    pub fn with_sibling_calls(self, sibling_calls: bool) -> Self {
        Self { keeps_callers: !sibling_calls, ..self }
    }

    /// Lets the allocator use only `count` registers of each class, but no fewer than
    /// [`FEWEST_REGISTERS`](Self::FEWEST_REGISTERS), so that a small program spills.
    pub fn with_registers(self, count: usize) -> Self {
        Self { registers: Some(count.max(Self::FEWEST_REGISTERS)), ..self }
    }

    /// Sets whether each allocation is proved right by the symbolic checker, which panics if it is not.
    pub fn with_verification(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// Sets which instructions may be used. Without a level, an object runs on any x86-64 processor,
    /// and the JIT uses what the host has.
    pub fn with_features(self, level: Option<FeatureLevel>) -> Self {
        Self { features: level, ..self }
    }

    pub(crate) fn features(&self) -> FeatureLevel {
        self.features.or(self.jit.then(FeatureLevel::of_host)).unwrap_or_default()
    }

    pub(crate) fn optimizes(&self, function: FuncId) -> bool {
        self.optimize && !self.unoptimized.contains(&function)
    }

    /// Sets whether an object tells debuggers the function and source line of each instruction, and
    /// all that has been [described](altitude_base::debug) of the module's types and variables.
    pub fn with_line_tables(self, line_tables: bool) -> Self {
        Self { line_tables, ..self }
    }

    /// Sets whether each function, and whether each global, has a section of its own, which a linker
    /// can leave out if nothing uses it.
    pub fn with_own_sections(self, for_functions: bool, for_data: bool) -> Self {
        Self { function_sections: for_functions, data_sections: for_data, ..self }
    }

    /// Has the paths that debuggers are told start with `new` where they start with `old`. Of several
    /// prefixes that fit, the last counts.
    pub fn with_debug_prefix(mut self, old: impl Into<String>, new: impl Into<String>) -> Self {
        self.debug_prefixes.push((old.into(), new.into()));
        self
    }

    /// `path` as debuggers are told it.
    pub(crate) fn debug_path(&self, path: &str) -> String {
        let map = |(old, new): &(String, String)| Some(format!("{new}{}", path.strip_prefix(old)?));
        self.debug_prefixes.iter().rev().find_map(map).unwrap_or_else(|| path.into())
    }

    /// Sets whether [`MachineCode`](crate::MachineCode) is for this process, and not for an object.
    pub fn with_jit(self, jit: bool) -> Self {
        Self { jit, ..self }
    }

    /// Sets whether the JIT names its functions to gdb, and whether to perf. The second writes to the
    /// file in which perf looks, `/tmp/perf-PID.map`.
    pub fn with_jit_names(self, for_gdb: bool, for_perf: bool) -> Self {
        Self { tells_debugger: for_gdb, tells_profiler: for_perf, ..self }
    }

    /// Has code for the JIT hold its frames to the [`StackLimit`](crate::StackLimit). A function whose
    /// frame does not fit calls `handler` with the bits of its span.
    #[doc(hidden)]
    pub fn with_stack_checks(self, handler: extern "C-unwind" fn(u64) -> !) -> Self {
        Self { on_exhaustion: Some(handler as usize), ..self }
    }

    /// Sets whether an object may go into a shared library, where another definition can take the
    /// place of an exported one.
    pub fn with_shared_library(self, shared_library: bool) -> Self {
        Self { shared_library, ..self }
    }
}

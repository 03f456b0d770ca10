//! The guard: runs a program after every step of its compilation, and names the first step that
//! changes what it does.

mod back_ends;
mod behaviour;
mod bench;
mod blame;
#[cfg(feature = "native")]
mod builds;
mod coverage;
mod descent;
mod fault;
mod reduce;
mod shrink;
mod uninitialized;

use std::io::Read;
use std::sync::Arc;

use altitude_base::Scalar;
use altitude_machine::{Cause, HostCall, Stop};

use self::back_ends::{BackEnd, Generator};
pub use self::behaviour::Behaviour;
pub(crate) use self::bench::Bench;
pub use self::coverage::Coverage;
use self::descent::{Descent, Failure};
pub use self::fault::Fault;
use self::fault::Symptom;
pub use self::reduce::Progress;
use crate::lowering::to_ssa;
use crate::{Compilation, Error, Ir, Stage};

/// Checks that passes and lowerings keep a program's output, its exit status and its termination.
///
/// ```
/// use altitude_base::Sources;
/// use altitude_driver::{Compilation, Guard, Language, Pass, Program, ReadOptions, Registry, Verdict};
/// use altitude_ssa::Op;
///
/// let mut registry = Registry::new();
/// registry.register(Pass::on_ssa("commute", |function, _| {
///     for inst in function.insts(function.entry()).to_vec() {
///         if let Some(Op::Binary(_, _, left, right)) = function.op_mut(inst) {
///             std::mem::swap(left, right);
///         }
///     }
/// }))?;
///
/// let text = "function previous(x): return x - 1";
/// let program = Program::read(&mut Sources::new(), "a.src", text.into(), Language::Src, &ReadOptions::new())?;
/// let mut compilation = Compilation::new(program, registry.pipeline(["dce", "commute"])?);
/// let Verdict::Fault(fault) = Guard::new().with_args(["7"]).validate(&mut compilation)? else {
///     panic!("subtraction does not commute");
/// };
/// assert_eq!((fault.pass(), fault.function()), ("commute", Some("previous")));
/// # Ok::<(), altitude_driver::Error>(())
/// ```
pub struct Guard<'a> {
    bench: Bench<'a>,
    fuel: u64,
    back_ends: Vec<Arc<dyn BackEnd>>,
}

/// What a [`Guard`] found.
#[derive(Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// No step changed what the program does.
    #[non_exhaustive]
    Sound {
        /// What the unoptimized program does.
        behaviour: Behaviour,
        /// How many passes and lowerings it went through.
        steps: usize,
        /// How many of those changed it.
        runs: usize,
        /// Which back ends were checked too.
        coverage: Coverage,
    },
    /// The program has undefined behaviour of its own, so no pass can be wrong about it.
    Undefined(Stop),
    /// A step is wrong.
    Fault(Box<Fault>),
}

impl<'a> Guard<'a> {
    /// How many steps the unoptimized program may take, unless [`with_fuel`](Self::with_fuel) says.
    pub const DEFAULT_FUEL: u64 = 1_000_000_000;

    /// A guard that gives the program no arguments and no input.
    pub fn new() -> Self {
        Self { bench: Bench::new(), fuel: Self::DEFAULT_FUEL, back_ends: Vec::new() }
    }

    /// Sets the program's name, C's `argv[0]`.
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.bench.name = name.into();
        self
    }

    /// Sets the words of the command line, after the program's name.
    pub fn with_args(mut self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.bench.args = args.into_iter().map(|arg| arg.as_ref().into()).collect();
        self
    }

    /// Sets standard input. It is read once, only as far as the program asks, and then replayed.
    pub fn with_input(mut self, input: impl Read + 'a) -> Self {
        self.bench.set_input(input);
        self
    }

    /// Supplies the import `name`, as [`Host::with_function`](altitude_machine::Host::with_function) does.
    /// The program runs many times, so `function` must give the same results in each run. Its calls
    /// count as lines of the output.
    pub fn with_function(
        mut self,
        name: &str,
        function: impl Fn(&mut HostCall<'_>) -> Result<Option<Scalar>, Stop> + 'a,
    ) -> Self {
        self.bench.functions.push((name.into(), Box::new(function)));
        self
    }

    /// Stops the unoptimized program after about `steps` steps. If it has not ended by then, only
    /// its output so far is compared.
    pub fn with_fuel(self, steps: u64) -> Self {
        Self { fuel: steps, ..self }
    }

    /// Has the guard go on through the back ends that this build can run: machine code, which
    /// the system's `cc` links and a child process runs, and WebAssembly.
    ///
    /// A program that needs more than the interpreters' library is then checked by comparing native
    /// builds. It runs several times, with all the rights of this process.
    pub fn with_back_ends(self) -> Self {
        Self { back_ends: back_ends::all(), ..self }
    }

    /// Takes `compilation`, which must not have been advanced, through its passes, back out of
    /// SSA form and on to the stack altitude, as far as its first fault. It is an error if the
    /// program cannot be run at all.
    pub fn validate(&self, compilation: &mut Compilation<'_>) -> Result<Verdict, Error> {
        if compilation.stage().is_some() {
            return Err(Error::Usage("the guard needs the program as it was read".into()));
        }
        match self.bench.reference(compilation.ir(), self.fuel) {
            Ok(reference) => self.compare_steps(compilation, reference),
            Err(Error::Stopped(stop)) if stop.cause() == Cause::Undefined => {
                Ok(Verdict::Undefined(stop))
            }
            #[cfg(feature = "native")]
            Err(Error::Stopped(stop))
                if stop.cause() == Cause::Unsupported && !self.back_ends.is_empty() =>
            {
                self.compare_builds(compilation, stop)
            }
            Err(error) => Err(error),
        }
    }

    /// Holds the result of each step, and then the code of each back end, to `reference`.
    fn compare_steps(
        &self,
        compilation: &mut Compilation<'_>,
        reference: Behaviour,
    ) -> Result<Verdict, Error> {
        let original = compilation.ir().clone();
        let mut descent = Descent::new(original.clone());
        let check = |ir: &Ir| self.bench.symptom(ir, &reference);
        if let Some(failure) = descent.advance(compilation, Stage::Optimized, check)? {
            return Ok(self.judge(&original, descent, failure, reference));
        }
        let optimized = to_ssa(compilation.ir().clone())?;
        match descent.advance(compilation, Stage::Stack, check) {
            Ok(Some(failure)) => return Ok(self.judge(&original, descent, failure, reference)),
            // Vectors stop short of the stack altitude.
            Err(Error::Input(_)) if compilation.stage() == Some(Stage::OptimizedTac) => {}
            outcome => _ = outcome?,
        }

        let mut coverage = Coverage::default();
        for back_end in &self.back_ends {
            let generator = Generator::new(back_end.clone(), compilation);
            match generator.symptom(&optimized, &self.bench, &reference) {
                Ok(None) => coverage.ran.push(back_end.name()),
                Err(refusal) => coverage.skipped.push((back_end.name(), refusal)),
                Ok(Some(symptom)) => {
                    return Ok(self.excuse(&original, &symptom, &reference).unwrap_or_else(|| {
                        Fault::of_back_end(generator, optimized, symptom, &self.bench, reference)
                            .into()
                    }));
                }
            }
        }
        Ok(descent.into_sound(reference, coverage))
    }

    /// Whose fault `failure` is: the step's, or that of the program `original`.
    fn judge(
        &self,
        original: &Ir,
        descent: Descent,
        failure: Failure,
        reference: Behaviour,
    ) -> Verdict {
        // The search for an excuse needs the lowerings, so it can excuse only what comes after them.
        if let Ir::Ssa(_) = descent.sound
            && let Some(verdict) = self.excuse(original, &failure.symptom, &reference)
        {
            return verdict;
        }
        let fails =
            |mixture: &Ir, reference: &Behaviour| self.bench.symptom(mixture, reference).is_some();
        descent.into_fault(failure, reference, fails).into()
    }

    /// A step may change what a program does that computes with an unassigned variable.
    fn excuse(&self, original: &Ir, symptom: &Symptom, reference: &Behaviour) -> Option<Verdict> {
        let Symptom::Changed(..) = symptom else { return None };
        uninitialized::first_use(&self.bench, original, reference).map(Verdict::Undefined)
    }
}

impl From<Fault> for Verdict {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}

impl Default for Guard<'_> {
    fn default() -> Self {
        Self::new()
    }
}

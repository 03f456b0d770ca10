//! The guard: runs a program after every step of its compilation, and names the first step that
//! changes what it does.

mod behaviour;
mod bench;
mod blame;
mod fault;
mod reduce;
mod shrink;
mod uninitialized;

use std::io::Read;

use altitude_machine::{Cause, Stop};

pub use self::behaviour::Behaviour;
use self::bench::Bench;
pub use self::fault::Fault;
use self::fault::Symptom;
pub use self::reduce::Progress;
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
        /// How many of those changed it, so that it was run again.
        runs: usize,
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
        Self { bench: Bench::new(), fuel: Self::DEFAULT_FUEL }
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

    /// Stops the unoptimized program after about `steps` steps. If it has not ended by then, only
    /// its output so far is compared.
    pub fn with_fuel(self, steps: u64) -> Self {
        Self { fuel: steps, ..self }
    }

    /// Takes `compilation`, which must not have been advanced, through its passes, back out of
    /// SSA form and on to the stack altitude, as far as its first fault. It is an error if the
    /// program cannot be run at all.
    pub fn validate(&self, compilation: &mut Compilation<'_>) -> Result<Verdict, Error> {
        if compilation.stage().is_some() {
            return Err(Error::Usage("the guard needs the program as it was read".into()));
        }
        let reference = match self.bench.reference(compilation.ir(), self.fuel) {
            Ok(reference) => reference,
            Err(Error::Stopped(stop)) if stop.cause() == Cause::Undefined => {
                return Ok(Verdict::Undefined(stop));
            }
            Err(error) => return Err(error),
        };

        let original = compilation.ir().clone();
        let mut before = original.clone();
        let mut text = text_of(&before);
        let (mut passed, mut runs, mut found) = (Vec::<String>::new(), 0, None);
        let outcome = compilation.advance_watched(Stage::Stack, &mut |name, after| {
            // The printers need a sound module.
            let fresh = after.verify().is_ok().then(|| text_of(after));
            if fresh.as_ref() != Some(&text) {
                if let Some(symptom) = self.bench.symptom(after, &reference) {
                    let fault = symptom.diagnostic();
                    found = Some((symptom, Some(after.clone())));
                    return Err(Error::Internal { pass: name.into(), fault });
                }
                (before, text) = (after.clone(), fresh.unwrap_or_default());
                runs += 1;
            }
            passed.push(name.into());
            Ok(())
        });

        let (name, crash) = match outcome {
            // Vectors stop short of the stack altitude.
            Err(Error::Input(_)) if compilation.stage() == Some(Stage::OptimizedTac) => {
                return Ok(Verdict::Sound { behaviour: reference, steps: passed.len(), runs });
            }
            Ok(()) => {
                return Ok(Verdict::Sound { behaviour: reference, steps: passed.len(), runs });
            }
            Err(Error::Internal { pass, fault }) => (pass, fault),
            Err(error) => return Err(error),
        };
        let (symptom, after) = found.unwrap_or((Symptom::Broken(crash), None));
        // The search needs the lowerings, so it can excuse only what comes after them.
        if let (Symptom::Changed(..), Ir::Ssa(_)) = (&symptom, &before)
            && let Some(stop) = uninitialized::first_use(&self.bench, &original, &reference)
        {
            return Ok(Verdict::Undefined(stop));
        }
        let culprit = blame::culprit(&self.bench, &reference, &before, after.as_ref(), &symptom);
        Ok(Verdict::Fault(Box::new(Fault {
            pass: compilation.pipeline().passes().iter().find(|pass| pass.name() == name).cloned(),
            earlier_runs: passed.iter().filter(|&earlier| *earlier == name).count(),
            name,
            culprit,
            symptom,
            reference,
            before,
            after,
        })))
    }
}

impl Default for Guard<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// All of `ir`, and its altitude: two with the same text behave alike.
fn text_of(ir: &Ir) -> String {
    match ir {
        Ir::Hir(module) => format!("hir\n{}", altitude_hir::print(module)),
        Ir::Lir(module) => format!("lir\n{}", altitude_lir::print(module)),
        Ir::Ssa(module) => format!("ssa\n{}", altitude_ssa::print(module)),
        Ir::Stack(module) => format!("stack\n{}", altitude_stack::print(module)),
    }
}

//! Running one program many times in the same surroundings.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::mpsc;
use std::time::Duration;

use altitude_base::{FuncId, Purity, Scalar, Type};
use altitude_machine::{Cause, Exit, Host, HostCall, Stop};

use super::uninitialized::first_use;
use super::{Behaviour, Symptom};
use crate::clock::Instant;
use crate::{Error, Ir};

/// A changed program does not end if it takes this many times the steps or the time of the reference…
const SLOWDOWN: u32 = 16;
/// …and this much more.
const SPARE_STEPS: u64 = 100_000;
const SPARE_TIME: Duration = Duration::from_secs(2);
/// A step becomes up to this many on a stack machine, with its operands and the flags it tests.
const STACK_SLOWDOWN: u32 = 64;
/// About how long an interpreter takes for a step, which makes fuel a time limit for a process.
const NANOSECONDS_PER_STEP: u64 = 10;
/// A run is cut short when it has written this many bytes…
const MOST_OUTPUT: usize = 64 << 20;
/// …or this many more than the reference.
const SPARE_OUTPUT: usize = 4 << 10;
/// A process is given no more than this many bytes.
#[cfg(feature = "native")]
const MOST_INPUT: u64 = 1 << 30;
/// With zero, these make an undefined value negative and positive, odd and even.
const FILLERS: [u8; 2] = [0xa5, 0x42];

/// Where a run is cut short.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// For an interpreter.
    pub(super) steps: u64,
    /// For a process.
    pub(super) time: Duration,
    /// In bytes.
    pub(super) output: usize,
    pub(super) is_expected_to_end: bool,
}

impl Limits {
    /// Those of a first run.
    pub(super) fn of_fuel(steps: u64) -> Self {
        let time = Duration::from_nanos(steps.saturating_mul(NANOSECONDS_PER_STEP));
        Self { steps, time: time.max(SPARE_TIME), output: MOST_OUTPUT, is_expected_to_end: true }
    }

    /// Those of a run that should behave as `reference`. One that does not end need go no further.
    pub(super) fn after(reference: &Behaviour) -> Self {
        let (steps, time) = (reference.steps.unwrap_or(0), reference.time);
        let output = reference.output.len() + SPARE_OUTPUT;
        let spent = Self { steps, time, output, is_expected_to_end: false };
        if reference.cause() == Some(Cause::OutOfFuel) {
            return spent;
        }
        let Self { steps, time, .. } = spent.times(SLOWDOWN);
        let (steps, time) = (steps.saturating_add(SPARE_STEPS), time + SPARE_TIME);
        Self { steps, time, output, is_expected_to_end: true }
    }

    pub(super) fn on_stack_machine(self) -> Self {
        if self.is_expected_to_end { self.times(STACK_SLOWDOWN) } else { self }
    }

    pub(super) fn times(self, factor: u32) -> Self {
        let steps = self.steps.saturating_mul(factor.into());
        Self { steps, time: self.time.saturating_mul(factor), ..self }
    }
}

/// The surroundings.
pub(crate) struct Bench<'a> {
    pub(crate) name: String,
    pub(crate) args: Vec<String>,
    input: RefCell<Recording<'a>>,
    pub(super) functions: Vec<(String, HostFunction<'a>)>,
}

type HostFunction<'a> = Box<dyn Fn(&mut HostCall<'_>) -> Result<Option<Scalar>, Stop> + 'a>;

impl<'a> Bench<'a> {
    pub(crate) fn new() -> Self {
        let input = Recording::new(io::empty()).into();
        Self { name: "a.out".into(), args: Vec::new(), input, functions: Vec::new() }
    }

    pub(crate) fn set_input(&mut self, input: impl Read + 'a) {
        self.input = Recording::new(input).into();
    }

    /// Reads standard input to its end.
    #[cfg(feature = "native")]
    pub(super) fn record_all_input(&self) -> io::Result<()> {
        let replay = Replay { recording: &self.input, position: 0 };
        io::copy(&mut replay.take(MOST_INPUT), &mut io::sink()).map(drop)
    }

    /// Standard input, as far as it has been read.
    #[cfg(feature = "native")]
    pub(super) fn recorded_input(&self) -> std::cell::Ref<'_, [u8]> {
        std::cell::Ref::map(self.input.borrow(), |recording| &recording.bytes[..])
    }

    /// The behaviour that all later forms of `ir` are held to. Undefined behaviour is an error.
    pub(super) fn reference(&self, ir: &Ir, fuel: u64) -> Result<Behaviour, Error> {
        let reference = self.run_strictly(ir, fuel)?;
        // Of the two findings, only a use has a place.
        self.check_determined(ir, &reference)
            .map_err(|stop| first_use(self, ir, &reference).unwrap_or(stop))?;
        Ok(reference)
    }

    /// Runs `ir`. The undefined behaviour that one run can show is an error.
    pub(super) fn run_strictly(&self, ir: &Ir, fuel: u64) -> Result<Behaviour, Error> {
        let run =
            self.host(Limits::of_fuel(fuel), |host| ir.interpret(host.with_overflow_traps(true)));
        match run.cause() {
            Some(Cause::Undefined | Cause::Unsupported | Cause::Arguments | Cause::Invalid) => {
                Err(run.into_error())
            }
            _ => Ok(run),
        }
    }

    /// Runs `ir`, and tells of each function that it called how often each block was entered.
    pub(crate) fn profile(&self, ir: &Ir, fuel: u64) -> (Behaviour, BTreeMap<FuncId, Vec<u64>>) {
        let (sender, counts) = mpsc::channel();
        let profiler = move |function, blocks| _ = sender.send((function, blocks));
        let run =
            self.host(Limits::of_fuel(fuel), |host| ir.interpret(host.with_profiler(profiler)));
        (run, counts.try_iter().collect())
    }

    /// Checks that `reference`, a run of `ir`, owes nothing to what the machine may choose freely.
    pub(super) fn check_determined(&self, ir: &Ir, reference: &Behaviour) -> Result<(), Stop> {
        FILLERS.into_iter().try_for_each(|filler| {
            let run = self.rerun(ir, reference, |host| host.with_filler(filler));
            if reference.allows(&run) && run.cause() == reference.cause() {
                return Ok(());
            }
            let subject = reference.difference(&run).subject;
            let message = format!("{subject} depends on an uninitialized value or an address");
            Err(match run.ending {
                Ok(_) => Stop::undefined(message),
                Err(stop) => Stop::undefined(message).at(stop.span()),
            })
        })
    }

    /// What is wrong with `ir`, which should behave as `reference`.
    pub(super) fn symptom(&self, ir: &Ir, reference: &Behaviour) -> Option<Symptom> {
        if let Err(fault) = ir.verify() {
            return Some(Symptom::Broken(fault));
        }
        let run = self.rerun(ir, reference, |host| host);
        (!reference.allows(&run)).then(|| Symptom::Changed(reference.difference(&run), run))
    }

    /// Runs `ir` within limits that suit `reference`.
    pub(super) fn rerun(
        &self,
        ir: &Ir,
        reference: &Behaviour,
        adjust: impl FnOnce(Host<'_>) -> Host<'_>,
    ) -> Behaviour {
        let limits = Limits::after(reference);
        let limits = if let Ir::Stack(_) = ir { limits.on_stack_machine() } else { limits };
        self.host(limits, |host| ir.interpret(adjust(host)))
    }

    /// What the program does that `run` runs on a host in these surroundings.
    pub(super) fn host(
        &self,
        limits: Limits,
        run: impl FnOnce(Host<'_>) -> Result<Exit, Stop>,
    ) -> Behaviour {
        let (written, start) = (RefCell::default(), Instant::now());
        let mut output = Capture { written: &written, limit: limits.output, is_for_errors: false };
        let errors = Capture { is_for_errors: true, ..output };
        let log = Capture { ..output };
        let mut host = Host::new(&mut output);
        for (name, function) in &self.functions {
            let mut log = Capture { ..log };
            host = host.with_function(name, move |call| {
                log_call(call, &mut log)?;
                function(call)
            });
        }
        let ending = run(host
            .with_errors(errors)
            .with_input(Replay { recording: &self.input, position: 0 })
            .with_name(&self.name)
            .with_args(&self.args)
            .with_fuel(limits.steps));
        let steps = ending.as_ref().map_or_else(Stop::steps, |exit| exit.steps());
        let (ending, steps) = (ending.map(Exit::status), Some(steps.min(limits.steps)));
        let (output, errors) = written.into_inner();
        Behaviour { output, errors, ending, steps, time: start.elapsed() }
    }
}

/// A call of the host is something that a program does, as printing is, unless it is declared to have no
/// effect. A pass may change where objects lie, so pointers are left out.
fn log_call(call: &HostCall<'_>, log: &mut impl Write) -> io::Result<()> {
    if call.prototype().signature().purity() != Purity::default() {
        return Ok(());
    }
    let shown = |arg: &Scalar| if arg.ty() == Type::Ptr { "ptr".into() } else { arg.to_string() };
    let args = Vec::from_iter(call.args().iter().map(shown)).join(", ");
    writeln!(log, "{}({args})", call.prototype().name())
}

/// Collects one of a program's streams.
struct Capture<'a> {
    /// The bytes of both, and the stretches that are standard error's.
    written: &'a RefCell<(Vec<u8>, Vec<Range<usize>>)>,
    limit: usize,
    is_for_errors: bool,
}

impl Write for Capture<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (output, errors) = &mut *self.written.borrow_mut();
        let room = bytes.len().min(self.limit - output.len());
        if room == 0 && !bytes.is_empty() {
            return Err(io::Error::other("there is too much of it"));
        }
        if self.is_for_errors {
            errors.push(output.len()..output.len() + room);
        }
        output.write(&bytes[..room])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Standard input, as far as any run has read it.
struct Recording<'a> {
    bytes: Vec<u8>,
    /// Dropped at its end, since a terminal could go on after that.
    source: Option<Box<dyn Read + 'a>>,
}

impl<'a> Recording<'a> {
    fn new(source: impl Read + 'a) -> Self {
        Self { bytes: Vec::new(), source: Some(Box::new(source)) }
    }
}

/// One run's way through a [`Recording`].
struct Replay<'r, 'a> {
    recording: &'r RefCell<Recording<'a>>,
    position: usize,
}

impl Read for Replay<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Recording { bytes, source } = &mut *self.recording.borrow_mut();
        if let Some(reader) = source.as_mut().filter(|_| self.position == bytes.len()) {
            match reader.read(buffer)? {
                0 if !buffer.is_empty() => *source = None,
                count => bytes.extend(&buffer[..count]),
            }
        }
        let count = (&bytes[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

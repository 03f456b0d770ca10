//! Running one program many times in the same surroundings.

use std::cell::RefCell;
use std::io::{self, Read, Write};

use altitude_machine::{Cause, Host, Stop};

use super::uninitialized::first_use;
use super::{Behaviour, Symptom};
use crate::{Error, Ir};

/// A changed program does not end if it takes this many times the steps of the reference…
const SLOWDOWN: u64 = 16;
/// …and this many more.
const SPARE_STEPS: u64 = 100_000;
/// A step becomes up to this many on a stack machine, with its operands and the flags it tests.
const STACK_SLOWDOWN: u64 = 64;
/// A run is cut short when it has written this many bytes…
const MOST_OUTPUT: usize = 64 << 20;
/// …or this many more than the reference.
const SPARE_OUTPUT: usize = 4 << 10;
/// With zero, these make an undefined value negative and positive, odd and even.
const FILLERS: [u8; 2] = [0xa5, 0x42];

/// The surroundings.
pub(super) struct Bench<'a> {
    pub(super) name: String,
    pub(super) args: Vec<String>,
    input: RefCell<Recording<'a>>,
}

impl<'a> Bench<'a> {
    pub(super) fn new() -> Self {
        Self { name: "a.out".into(), args: Vec::new(), input: Recording::new(io::empty()).into() }
    }

    pub(super) fn set_input(&mut self, input: impl Read + 'a) {
        self.input = Recording::new(input).into();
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
        let run = self.run(ir, fuel, MOST_OUTPUT, |host| host.with_overflow_traps(true));
        match run.cause() {
            Some(Cause::Undefined | Cause::Unsupported | Cause::Arguments | Cause::Invalid) => {
                Err(run.ending.expect_err("it has a cause").into())
            }
            _ => Ok(run),
        }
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
        let slowdown = SLOWDOWN * if let Ir::Stack(_) = ir { STACK_SLOWDOWN } else { 1 };
        let fuel = match reference.cause() {
            Some(Cause::OutOfFuel) => reference.steps,
            _ => reference.steps.saturating_mul(slowdown).saturating_add(SPARE_STEPS),
        };
        self.run(ir, fuel, reference.output.len() + SPARE_OUTPUT, adjust)
    }

    fn run(
        &self,
        ir: &Ir,
        fuel: u64,
        most_output: usize,
        adjust: impl FnOnce(Host<'_>) -> Host<'_>,
    ) -> Behaviour {
        let output = RefCell::new(Vec::new());
        let mut capture = Capture { output: &output, limit: most_output };
        let errors = capture;
        let host = Host::new(&mut capture)
            .with_errors(errors)
            .with_input(Replay { recording: &self.input, position: 0 })
            .with_name(&self.name)
            .with_args(&self.args)
            .with_fuel(fuel);
        let ending = ir.interpret(adjust(host));
        let steps = ending.as_ref().map_or_else(Stop::steps, |exit| exit.steps());
        Behaviour { output: output.into_inner(), ending, steps: steps.min(fuel) }
    }
}

/// Collects both of a program's streams.
#[derive(Clone, Copy)]
struct Capture<'a> {
    output: &'a RefCell<Vec<u8>>,
    limit: usize,
}

impl Write for Capture<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut output = self.output.borrow_mut();
        match bytes.len().min(self.limit - output.len()) {
            0 if !bytes.is_empty() => Err(io::Error::other("there is too much of it")),
            room => output.write(&bytes[..room]),
        }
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

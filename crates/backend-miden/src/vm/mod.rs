//! Running assembly on the Miden VM.

mod host;

use std::{panic, thread};

use altitude_base::{FuncId, Scalar, Span};
use altitude_machine::{Cause, Exit, Host, Interpreter, MAX_CALL_DEPTH, Machine, Stop, start};
use miden_assembly::Assembler;
use miden_processor::advice::AdviceInputs;
use miden_processor::{ExecutionOptions, FastProcessor, Felt, Program, StackInputs};

use self::host::Events;
use crate::Assembly;
use crate::builtins::cells;
use crate::program::REACH;

/// A call in progress takes a few continuations, and some of the stack.
const MOST_CONTINUATIONS: usize = 2 * MAX_CALL_DEPTH;
const DEEPEST_STACK: usize = 16 * MAX_CALL_DEPTH;

/// Whether a run counts the VM's cycles, which makes it several times slower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cycles {
    /// They are the run's steps, and are taken from the host's fuel.
    Counted,
    /// The run takes no steps, and needs no fuel.
    Ignored,
}

/// Runs `assembly` on the Miden VM.
pub fn run(assembly: &Assembly, host: Host<'_>, cycles: Cycles) -> Result<Exit, Stop> {
    start(&mut Vm { assembly, machine: Machine::new(assembly.declarations(), host)?, cycles })
}

/// The [`Machine`] reads the arguments and writes the output. Its memory is not used.
struct Vm<'a> {
    assembly: &'a Assembly,
    machine: Machine<'a>,
    cycles: Cycles,
}

impl<'a> Interpreter<'a> for Vm<'a> {
    fn machine(&mut self) -> &mut Machine<'a> {
        &mut self.machine
    }

    fn call(&mut self, entry: FuncId, args: &[Scalar], _: Span) -> Result<u64, Stop> {
        let program = assemble(self.assembly.text())?;
        let signature = self.assembly.declarations().function(entry).signature();
        let processor = processor(&args[..signature.params().len()])?;
        let [low, high] = self.execute(processor, &program)?.map(|cell| cell.as_canonical_u64());
        Ok(signature.result_type().map_or(0, |ty| ty.wrap(high << 32 | low)))
    }
}

impl Vm<'_> {
    /// Gives the two cells that end on top.
    fn execute(
        &mut self,
        mut processor: FastProcessor,
        program: &Program,
    ) -> Result<[Felt; 2], Stop> {
        let mut events = Events::new(self.assembly, &mut self.machine);
        if self.cycles == Cycles::Ignored {
            let output = processor.execute_sync(program, &mut events);
            let stack = output.map_err(|error| events.stop(error))?.stack;
            return Ok([stack[0], stack[1]]);
        }
        let first = processor.get_initial_resume_context(program);
        let (mut next, mut spent) = (Some(first.map_err(|error| events.stop(error))?), 0);
        while let Some(context) = next {
            next = processor.step_sync(&mut events, context).map_err(|error| events.stop(error))?;
            let clock = u64::from(processor.state().clock().as_u32());
            events.machine.spend(clock - std::mem::replace(&mut spent, clock))?;
        }
        Ok([0, 1].map(|depth| processor.stack_get(depth)))
    }
}

fn assemble(text: &str) -> Result<Program, Stop> {
    // The assembler recurses into nested blocks, with large frames.
    const STACK_BYTES: usize = 256 << 20;
    let work = || Assembler::default().assemble_program(text).map_err(invalid);
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker.map_err(invalid)?.join().unwrap_or_else(|crash| panic::resume_unwind(crash))
    })
}

/// A processor that has `args` on its stack, or as advice if they do not fit there.
fn processor(args: &[Scalar]) -> Result<FastProcessor, Stop> {
    let mut inputs: Vec<_> = args
        .iter()
        .flat_map(|arg| halves(arg.unsigned()).into_iter().skip(2 - cells(arg.ty())))
        .collect();
    let mut advice = AdviceInputs::default();
    if inputs.len() > REACH {
        advice = advice.with_stack(inputs.drain(..));
    }
    inputs.reverse();
    let options = ExecutionOptions::default().with_max_num_continuations(MOST_CONTINUATIONS);
    let options = options.with_max_stack_depth(DEEPEST_STACK).map_err(invalid)?;
    FastProcessor::new_with_options(StackInputs::new(&inputs).map_err(invalid)?, advice, options)
        .map_err(invalid)
}

/// The high and the low half of `number`.
fn halves(number: u64) -> [Felt; 2] {
    [(number >> 32) as u32, number as u32].map(Felt::from_u32)
}

fn invalid(error: impl std::fmt::Display) -> Stop {
    Stop::new(Cause::Invalid, format!("the Miden VM: {error}"))
}

//! The VM's host: it answers events, and puts the VM's faults in the program's terms.

use std::cell::Cell;
use std::sync::Arc;

use altitude_base::{Format, Intrinsic, Piece, Scalar, Span, Type};
use altitude_machine::{Cause, Machine, Stop};
use miden_assembly::debuginfo::{Location, SourceFile, SourceSpan};
use miden_processor::advice::AdviceMutation;
use miden_processor::event::{EventError, EventId};
use miden_processor::mast::MastForest;
use miden_processor::operation::OperationError;
use miden_processor::{BaseHost, ExecutionError, MemoryError, ProcessorState, SyncHost, Word};

use super::{halves, invalid};
use crate::Assembly;
use crate::operation::{Event, reason};

pub(super) struct Events<'a, 'm> {
    assembly: &'a Assembly,
    pub(super) machine: &'a mut Machine<'m>,
    known: [(EventId, Event); 5],
    /// Where the VM last asked about, which it does only for a fault.
    place: Cell<Span>,
    /// Why an event could not be answered.
    failure: Option<Stop>,
}

impl<'a, 'm> Events<'a, 'm> {
    pub(super) fn new(assembly: &'a Assembly, machine: &'a mut Machine<'m>) -> Self {
        use Event::*;
        let all = [PrintText, PrintCharacter, PrintI32, PrintI64, Divide];
        let known = all.map(|event| (EventId::from_name(event.name()), event));
        Self { assembly, machine, known, place: Cell::default(), failure: None }
    }

    /// What `error` means for the program.
    pub(super) fn stop(&mut self, error: ExecutionError) -> Stop {
        self.failure.take().unwrap_or_else(|| explain(error)).at(self.place.get())
    }

    fn answer(&mut self, state: &ProcessorState<'_>) -> Result<Vec<AdviceMutation>, Stop> {
        let id = EventId::from_felt(state.get_stack_item(0));
        let cell = |depth| state.get_stack_item(depth).as_canonical_u64();
        let wide = |depth| cell(depth + 1) << 32 | cell(depth);
        let found = self.known.iter().find(|&&(known, _)| known == id);
        match found.ok_or_else(|| invalid(format!("there is no event {id}")))?.1 {
            Event::PrintText => {
                let length = cell(1).checked_ilog(256).unwrap_or(0) as usize;
                for &byte in &cell(1).to_le_bytes()[..length] {
                    self.print(Format::Char, Type::I8, byte.into())?;
                }
            }
            Event::PrintCharacter => self.print(Format::Char, Type::I32, cell(1))?,
            Event::PrintI32 => self.print(Format::Decimal, Type::I32, cell(1))?,
            Event::PrintI64 => self.print(Format::Decimal, Type::I64, wide(1))?,
            Event::Divide => {
                let (dividend, divisor) = (wide(3), wide(1));
                let quotient = dividend.checked_div(divisor).ok_or_else(unchecked_division)?;
                let advice = [quotient, dividend % divisor].into_iter().flat_map(halves);
                return Ok(vec![AdviceMutation::extend_stack(advice)]);
            }
        }
        Ok(Vec::new())
    }

    fn print(&mut self, format: Format, ty: Type, bits: u64) -> Result<(), Stop> {
        let print = Intrinsic::Print([Piece::Value(format)].into());
        self.machine.intrinsic(&print, &[Scalar::from_bits(ty, bits)]).map(drop)
    }
}

impl BaseHost for Events<'_, '_> {
    fn get_label_and_source_file(&self, at: &Location) -> (SourceSpan, Option<Arc<SourceFile>>) {
        self.place.set(self.assembly.span_at(at.start.to_usize()));
        (SourceSpan::UNKNOWN, None)
    }
}

impl SyncHost for Events<'_, '_> {
    fn get_mast_forest(&self, _: &Word) -> Option<Arc<MastForest>> {
        None
    }

    fn on_event(&mut self, state: &ProcessorState<'_>) -> Result<Vec<AdviceMutation>, EventError> {
        self.answer(state).map_err(|stop| self.failure.insert(stop).to_string().into())
    }
}

fn explain(error: ExecutionError) -> Stop {
    use OperationError::{DivideByZero, FailedAssertion};
    match error {
        ExecutionError::OperationError {
            err: FailedAssertion { err_msg: Some(text), .. }, ..
        } => {
            let cause = match &*text {
                reason::DIVISION_BY_ZERO | reason::NEGATIVE_COUNT => Cause::Trap,
                reason::NO_CHARACTER => Cause::Trap,
                reason::OUT_OF_MEMORY | reason::STACK_OVERFLOW => Cause::Exhausted,
                _ => Cause::Abort,
            };
            Stop::new(cause, &*text)
        }
        ExecutionError::OperationError { err: DivideByZero, .. } => unchecked_division(),
        ExecutionError::MemoryError { err: MemoryError::AddressOutOfBounds { .. }, .. } => {
            Stop::new(Cause::Unsupported, "an access that is not aligned to 4 bytes, on Miden")
        }
        ExecutionError::CycleLimitExceeded(most) => {
            Stop::new(Cause::OutOfFuel, format!("the Miden VM runs at most {most} cycles"))
        }
        ExecutionError::StackDepthLimitExceeded { .. } => overflow(),
        ExecutionError::Internal(text) if text.starts_with("continuation stack") => overflow(),
        // Only an invalid access can bring the VM a value that an instruction does not take.
        _ => Stop::undefined(format!("the Miden VM: {error}")),
    }
}

fn overflow() -> Stop {
    Stop::new(Cause::Exhausted, reason::STACK_OVERFLOW)
}

fn unchecked_division() -> Stop {
    Stop::undefined(reason::DIVISION_BY_ZERO)
}

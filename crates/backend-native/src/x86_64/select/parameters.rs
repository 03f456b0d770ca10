//! The callee's side of the convention: parameters, results, and `va_start` (psABI, 3.2.3 and 3.5.7).

use altitude_abi::{Convention, FLOAT_REGISTERS, INTEGER_REGISTERS, Place};
use altitude_base::{Diagnostic, Type};
use altitude_ssa::Value;

use super::Selector;
use super::calls::{Sequence, aggregate};
use crate::x86_64::instruction::{Base, Memory};
use crate::x86_64::opcodes::{Opcode, Size};
use crate::x86_64::registers::{ARGUMENTS, RAX, xmm};

/// Where the vector registers start in the register save area of a variadic function.
const SAVED_FLOATS: usize = INTEGER_REGISTERS * 8;

fn on_stack(offset: u64) -> Memory {
    Memory::at(Base::Arguments).plus(offset as i32)
}

impl Selector<'_> {
    /// Settles where in the frame each aggregate parameter lies, and the saved registers.
    pub(super) fn house_parameters(&mut self) -> Result<(), Diagnostic> {
        let signature = self.prototype.signature();
        let convention = self.convention(signature)?;
        for ((param, &value), place) in
            signature.params().iter().zip(self.body.params()).zip(convention.places())
        {
            let home = match (place, aggregate(param)) {
                (Place::Register | Place::ResultPointer, _) | (Place::Stack(_), None) => continue,
                // There is room for the whole of its last eightbyte.
                (
                    Place::Pieces(_) | Place::ResultPieces(_) | Place::ResultExtended(_),
                    Some(aggregate),
                ) => self.new_slot(aggregate.size().next_multiple_of(8), aggregate.align()),
                (&Place::Stack(offset), Some(_)) => on_stack(offset),
                _ => return Err(self.unsupported("this way of passing a parameter")),
            };
            let is_variable = self.body.name(value).is_some() && matches!(place, Place::Pieces(_));
            if let (Base::Slot(slot), false) = (home.base, is_variable) {
                self.in_transit.push(slot);
            }
            self.homes.insert(value, home);
        }
        if signature.fixed().is_some() {
            self.save_area = Some(self.new_slot((SAVED_FLOATS + FLOAT_REGISTERS * 16) as u64, 16));
        }
        Ok(())
    }

    pub(super) fn new_slot(&mut self, size: u64, align: u32) -> Memory {
        Memory::at(Base::Slot(self.function.add_slot(size, align)))
    }

    /// Gives the parameters that have been asked for their values.
    pub(super) fn receive_parameters(&mut self) {
        let signature = self.prototype.signature();
        let (convention, mut sequence) = (Convention::of(signature), Sequence::of_arguments());
        let mut from_stack = Vec::new();
        for ((param, &value), place) in
            signature.params().iter().zip(self.body.params()).zip(convention.places())
        {
            match (place, self.registers[value]) {
                (Place::Register | Place::ResultPointer, wanted) => {
                    let register = sequence.next(param.ty());
                    if let Some(observer) = &mut self.observer {
                        observer.receive(self.body, value, register);
                    }
                    if let Some(wanted) = wanted {
                        self.copy(wanted, register);
                    }
                }
                (Place::Pieces(pieces), _) => {
                    for piece in pieces {
                        self.store(
                            piece.ty(),
                            self.homes[&value].plus(piece.offset() as i32),
                            sequence.next(piece.ty()),
                        );
                    }
                }
                (&Place::Stack(offset), Some(wanted)) => {
                    from_stack.push((wanted, param.ty(), offset))
                }
                _ => {}
            }
        }
        if let Some(area) = self.save_area {
            for (number, &register) in
                ARGUMENTS.iter().enumerate().skip(convention.integer_registers())
            {
                self.store(Type::I64, area.plus(8 * number as i32), register);
            }
            for number in convention.float_registers()..FLOAT_REGISTERS {
                self.store(
                    Type::I64x2,
                    area.plus((SAVED_FLOATS + 16 * number) as i32),
                    xmm(number),
                );
            }
        }
        // These come last, when the fixed registers are free.
        for (wanted, ty, offset) in from_stack {
            let loaded = self.load(ty, on_stack(offset));
            self.copy(wanted, loaded);
        }
    }

    /// Fills in the `va_list` at `list`.
    pub(super) fn start_variadic(&mut self, list: Value) -> Result<(), Diagnostic> {
        let Some(area) = self.save_area else {
            return Err(self.unsupported("`va_start` in a function that is not variadic"));
        };
        let (fixed, list) = (Convention::of(self.prototype.signature()), self.pointee(list));
        self.store(Type::I32, list, 8 * fixed.integer_registers() as i64);
        self.store(Type::I32, list.plus(4), (SAVED_FLOATS + 16 * fixed.float_registers()) as i64);
        for (offset, pointee) in [(8, on_stack(fixed.stack_bytes())), (16, area)] {
            let pointer = self.address_in_register(pointee);
            self.store(Type::Ptr, list.plus(offset), pointer);
        }
        Ok(())
    }

    /// Returns `result`, or the aggregate that the first parameter points to.
    pub(super) fn leave(&mut self, result: Option<Value>) {
        let (signature, mut sequence) = (self.prototype.signature(), Sequence::of_results());
        let results =
            match (Convention::of(signature).places().first(), signature.result().zip(result)) {
                (Some(Place::ResultPointer), _) => {
                    vec![(RAX, self.register(self.body.params()[0]).into())]
                }
                (Some(Place::ResultPieces(pieces)), _) => {
                    self.load_pieces(self.homes[&self.body.params()[0]], pieces, &mut sequence)
                }
                (Some(&Place::ResultExtended(count)), _) => {
                    let home = self.homes[&self.body.params()[0]];
                    for part in (0..count as i32).rev() {
                        self.x87(Opcode::FldExtended, home.plus(16 * part));
                    }
                    Vec::new()
                }
                (_, Some((param, value))) => {
                    vec![(sequence.next(param.ty()), self.passed(param, value))]
                }
                _ => Vec::new(),
            };
        let read = self.fill(&results);
        self.emit(Opcode::Ret, Size::Quad, (read,));
    }
}

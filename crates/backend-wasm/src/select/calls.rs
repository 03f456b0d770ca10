//! Calls: of the module's functions, of imports, and through the table.

use altitude_base::{Diagnostic, Param, Passing, Type};
use altitude_stack::{Address, Operation, Operator, Value};
use wasm_encoder::Instruction;

use super::{Emitter, Selector};
use crate::frame::{Outgoing, size_of_copies};
use crate::layout::Shape;
use crate::operation::Opcode;

impl Selector<'_> {
    pub(super) fn call(
        &self,
        code: &mut Emitter<'_>,
        operator: &Operator,
        outgoing: &Outgoing,
        operands: &[Value],
    ) -> Result<Option<Value>, Diagnostic> {
        let (Operator::Call(_, given) | Operator::CallIndirect(given)) = operator else {
            unreachable!("only a call has outgoing arguments")
        };
        let callee = if let Operator::Call(callee, _) = *operator { Some(callee) } else { None };
        if self.declarations.returns_twice(given, callee) {
            return Err(code.unsupported("a function that returns twice, as `setjmp` does,"));
        }
        // An import cannot continue a chain of tail calls, so one frame more does no harm.
        let is_tail_call =
            given.is_tail_call() && callee.is_none_or(|id| self.layout.definition(id).is_some());
        if is_tail_call {
            let own = callee.map_or(given, |id| self.declarations.function(id).signature());
            let declared = &own.params()[..own.fixed().unwrap_or(own.params().len())];
            if declared.len() < given.params().len() {
                return Err(code.unsupported("a tail call with variadic arguments"));
            } else if own.result_type() != given.result_type()
                || size_of_copies(own).size != size_of_copies(given).size
            {
                return Err(code.unsupported("a tail call that does not fit its callee"));
            }
        }
        let place = |code: &mut Emitter<'_>, offset| match (self.depot, self.frame.moving) {
            (Some(depot), _) if is_tail_call => code.number(Type::Ptr, i64::from(depot + offset)),
            (_, Some(_)) => code.above_stack_pointer(offset),
            (_, None) => code.in_frame(offset),
        };
        let mut args = code.arguments(given.params(), outgoing, operands, place);
        let wanted = given.result_type();
        let (instruction, returned, is_trusted) = match *operator {
            Operator::Call(callee, _) => match self.layout.definition(callee) {
                Some(number) => {
                    let own = self.declarations.function(callee).signature();
                    (Instruction::Call(number), own.result_type(), true)
                }
                None => {
                    let number = self.layout.import(callee, Shape::of_all(given));
                    (Instruction::Call(number), wanted, false)
                }
            },
            _ => {
                args.push(code.low_half(operands[operands.len() - 1]));
                let type_index = self.layout.type_number(&Shape::of_fixed(given));
                (Instruction::CallIndirect { type_index, table_index: 0 }, wanted, true)
            }
        };
        let opcode = match instruction {
            Instruction::Call(number) if is_tail_call => {
                Opcode::TailCall(Instruction::ReturnCall(number))
            }
            Instruction::CallIndirect { type_index, table_index } if is_tail_call => {
                Opcode::TailCall(Instruction::ReturnCallIndirect { type_index, table_index })
            }
            _ => Opcode::Plain(instruction),
        };
        let result = code.add(opcode, returned, operator.effect(), &args);
        Ok(wanted.map(|wanted| match result.zip(returned) {
            Some((value, _)) if !is_trusted => code.sign_filled(wanted, value),
            result => code.fitted(result, wanted),
        }))
    }
}

impl Emitter<'_> {
    /// Puts what goes in memory where `at_offset` says, and gives the callee's parameters.
    fn arguments(
        &mut self,
        given: &[Param],
        outgoing: &Outgoing,
        operands: &[Value],
        at_offset: impl Fn(&mut Self, u32) -> Value,
    ) -> Vec<Value> {
        let mut args: Vec<_> = operands.iter().copied().zip(given.iter().map(Param::ty)).collect();
        for (position, &offset) in outgoing.offsets.iter().enumerate() {
            let Some(offset) = offset else { continue };
            let param = outgoing.fixed.get(position).unwrap_or(&given[position]);
            let (place, (value, ty)) = (at_offset(self, offset), args[position]);
            if let Passing::ByValue(aggregate) = param.passing() {
                let from = self.fitted(Some((value, ty)), Type::Ptr);
                let size = self.number(Type::I64, aggregate.size() as i64);
                self.copy_bytes(place, from, size);
                args[position] = (at_offset(self, offset), Type::Ptr);
            } else {
                let stored = if ty.is_float() { ty } else { Type::I64 };
                let value = self.fitted(Some((value, ty)), stored);
                self.store(stored, Address::at((place, Type::Ptr)), value);
            }
        }
        let fixed = outgoing.fixed.iter().enumerate();
        fixed
            .map(|(position, param)| self.fitted(args.get(position).copied(), param.ty()))
            .collect()
    }

    /// What arrives as a `wanted` when `given` is passed or returned, perhaps by old-style C.
    fn fitted(&mut self, given: Option<(Value, Type)>, wanted: Type) -> Value {
        match given {
            Some((value, ty)) if ty == wanted => value,
            Some((value, ty)) if !ty.is_float() && !wanted.is_float() => {
                self.resize(ty, wanted, true, value)
            }
            _ => self.number(wanted, 0),
        }
    }
}

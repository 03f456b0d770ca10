//! 80-bit floats. Each operation loads its operands onto the x87's stack, and leaves that empty.

use altitude_base::{Diagnostic, Extended, Type};
use altitude_rtl::Virtual;
use altitude_ssa::Value;

use super::Selector;
use crate::x86_64::instruction::Memory;
use crate::x86_64::opcodes::{Condition, Opcode, Size};

/// The bits of the control word that have the x87 round towards zero.
const TRUNCATE: i64 = 0xc00;

impl Selector<'_> {
    pub(super) fn extended_operation(
        &mut self,
        op: Extended,
        operands: &[Value],
    ) -> Result<Option<Virtual>, Diagnostic> {
        Ok(match (op, operands) {
            (Extended::Add, &[to, a, b]) => self.x87_arithmetic(Opcode::Faddp, [to, a, b]),
            (Extended::Sub, &[to, a, b]) => self.x87_arithmetic(Opcode::Fsubp, [to, a, b]),
            (Extended::Mul, &[to, a, b]) => self.x87_arithmetic(Opcode::Fmulp, [to, a, b]),
            (Extended::Div, &[to, a, b]) => self.x87_arithmetic(Opcode::Fdivp, [to, a, b]),
            (Extended::FromInteger, &[to, value]) => self.x87_widen(Opcode::FldInteger, to, value),
            (Extended::FromDouble, &[to, value]) => self.x87_widen(Opcode::FldDouble, to, value),
            (Extended::Less, &[a, b]) => Some(self.x87_comparison(&[Condition::Above], a, b)),
            (Extended::LessOrEqual, &[a, b]) => {
                Some(self.x87_comparison(&[Condition::AboveOrEqual], a, b))
            }
            (Extended::Equal, &[a, b]) => {
                Some(self.x87_comparison(&[Condition::Equal, Condition::Ordered], a, b))
            }
            (Extended::ToSingle, &[a]) => Some(self.x87_narrow(Opcode::FstpSingle, Type::F32, a)),
            (Extended::ToDouble, &[a]) => Some(self.x87_narrow(Opcode::FstpDouble, Type::F64, a)),
            (Extended::ToInteger, &[a]) => Some(self.x87_truncate(a)),
            _ => return Err(self.unsupported("this operation on 80-bit floats")),
        })
    }

    pub(super) fn x87(&mut self, opcode: Opcode, operand: Memory) {
        self.emit(opcode, Size::Quad, (operand,));
    }

    /// The 16 bytes through which values pass between the x87 and the other registers.
    fn transfer_slot(&mut self) -> Memory {
        self.transfer_slot.unwrap_or_else(|| {
            let slot = self.new_slot(16, 8);
            *self.transfer_slot.insert(slot)
        })
    }

    fn x87_arithmetic(&mut self, opcode: Opcode, pointers: [Value; 3]) -> Option<Virtual> {
        let [to, a, b] = pointers.map(|pointer| self.pointee(pointer));
        self.x87(Opcode::FldExtended, a);
        self.x87(Opcode::FldExtended, b);
        self.emit(opcode, Size::Quad, ());
        self.x87(Opcode::FstpExtended, to);
        None
    }

    /// Whether all of `conditions` hold when `b` is compared with `a`. Unordered operands set the
    /// flags as a smaller `b` does.
    fn x87_comparison(&mut self, conditions: &[Condition], a: Value, b: Value) -> Virtual {
        for operand in [a, b].map(|pointer| self.pointee(pointer)) {
            self.x87(Opcode::FldExtended, operand);
        }
        self.emit(Opcode::Fucomip, Size::Quad, ());
        self.emit(Opcode::FstpTop, Size::Quad, ());
        let flags: Vec<_> = conditions.iter().map(|&condition| self.flag(condition)).collect();
        for &other in &flags[1..] {
            self.emit(Opcode::And, Size::Byte, (flags[0], other));
        }
        self.extend(flags[0].into(), Size::Byte, false, Size::Long)
    }

    fn x87_widen(&mut self, load: Opcode, to: Value, value: Value) -> Option<Virtual> {
        let (slot, to) = (self.transfer_slot(), self.pointee(to));
        self.store_value(slot, value);
        self.x87(load, slot);
        self.x87(Opcode::FstpExtended, to);
        None
    }

    fn x87_narrow(&mut self, store: Opcode, ty: Type, a: Value) -> Virtual {
        let (slot, a) = (self.transfer_slot(), self.pointee(a));
        self.x87(Opcode::FldExtended, a);
        self.x87(store, slot);
        self.load(ty, slot)
    }

    /// Before SSE3, the x87 converts to an integer only as its control word says to round.
    fn x87_truncate(&mut self, a: Value) -> Virtual {
        let slot = self.transfer_slot();
        let (saved, changed) = (slot.plus(8), slot.plus(12));
        self.x87(Opcode::Fnstcw, saved);
        let word = self.load(Type::I16, saved);
        let word = self.arithmetic(Opcode::Or, Size::Long, word, TRUNCATE);
        self.store(Type::I16, changed, word);
        self.x87(Opcode::Fldcw, changed);
        let result = self.x87_narrow(Opcode::FstpInteger, Type::I64, a);
        self.x87(Opcode::Fldcw, saved);
        result
    }
}

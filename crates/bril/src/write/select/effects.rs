//! Memory, calls and intrinsics.

use altitude_base::{BinOp, Format, Intrinsic, Piece};
use altitude_lir::{Address, Op, Operand, Var};

use super::arithmetic::known;
use super::{Selected, Selector, variable};
use crate::opcode::Opcode;
use crate::types::Type;
use crate::write::code::{Instruction, Variable};
use crate::write::typing::direct_callee;

impl Selector<'_> {
    pub(super) fn address(&mut self, dest: Var, at: Address<Operand>) -> Selected {
        let base = self.read(at.base(), self.code.ty(variable(dest)))?;
        match self.offset(at)? {
            Some(offset) => self.compute_into(variable(dest), Opcode::PtrAdd, [base, offset]),
            None => self.copy(variable(dest), at.base())?,
        }
        Ok(())
    }

    pub(super) fn load(&mut self, dest: Var, at: Address<Operand>) -> Selected {
        let pointer = self.pointer(at, self.code.ty(variable(dest)))?;
        self.assign(variable(dest), Opcode::Load, [pointer]);
        Ok(())
    }

    pub(super) fn store(&mut self, at: Address<Operand>, value: Operand) -> Selected {
        let element = at.base().var().and_then(|base| self.type_of(base.into()).pointee());
        let element = element.unwrap_or(self.type_of(value));
        let args = [self.pointer(at, element)?, self.read(value, element)?];
        self.emit(Instruction::new(None, Opcode::Store, args));
        Ok(())
    }

    fn pointer(&mut self, at: Address<Operand>, element: Type) -> Selected<Variable> {
        let base = self.read(at.base(), element.pointer())?;
        Ok(self.offset(at)?.map_or(base, |offset| self.compute(Opcode::PtrAdd, [base, offset])))
    }

    /// How many elements `at` lies beyond its base, unless that is none.
    fn offset(&mut self, at: Address<Operand>) -> Selected<Option<Variable>> {
        match (at.base(), at.index()) {
            (Operand::Var(base), Some((index, width))) if known(index) != Some(0) => {
                self.elements(base, index, width.into()).map(Some)
            }
            // The only constant pointer that can be read is undefined, and so stays.
            _ => Ok(None),
        }
    }

    /// `count * width` bytes, as a number of the elements that `pointer` points to.
    fn elements(&mut self, pointer: Var, count: Operand, width: i64) -> Selected<Variable> {
        let size = i64::from(self.typing.element_size(self.id, pointer));
        if width == size {
            return self.read(count, Type::INT);
        }
        match known(count).and_then(|count| count.checked_mul(width)) {
            Some(bytes) if bytes % size == 0 => Ok(self.int(bytes / size)),
            None if width % size == 0 => {
                let args = [self.read(count, Type::INT)?, self.int(width / size)];
                Ok(self.compute(Opcode::Binary(BinOp::Mul, Type::INT), args))
            }
            _ => Err("an offset that is no whole number of elements".into()),
        }
    }

    pub(super) fn call(
        &mut self,
        dest: Option<Var>,
        op: &Op<Operand>,
        args: &[Operand],
    ) -> Selected {
        let (callee, body) = direct_callee(self.module, op)
            .ok_or("a call that is indirect, external, variadic or passes a record")?;
        let typing = self.typing;
        let args = args.iter().zip(body.params());
        let args = args.map(|(&arg, &param)| self.read(arg, typing.var(callee, param)));
        let args = args.collect::<Selected<_>>()?;
        // A result cannot be dropped.
        let dest =
            dest.map(variable).or_else(|| typing.result(callee).map(|ty| self.temporary(ty)));
        self.emit(Instruction::call(dest, callee, args));
        Ok(())
    }

    pub(super) fn intrinsic(
        &mut self,
        dest: Option<Var>,
        what: &Intrinsic,
        operands: &[Operand],
    ) -> Selected {
        match (what, dest) {
            (Intrinsic::Print(pieces), _) => self.print(pieces, operands)?,
            (
                Intrinsic::Unlikely | Intrinsic::Prefetch | Intrinsic::Barrier | Intrinsic::Fault,
                _,
            ) => {}
            (Intrinsic::Opaque(_), None) => {}
            (Intrinsic::Opaque(_), Some(dest)) => self.copy(variable(dest), operands[0])?,
            // Nothing could free it, and Bril takes a leak for an error.
            (Intrinsic::Alloc, None) => {}
            (Intrinsic::Alloc, Some(dest)) => {
                let width = known(operands[1]).ok_or("allocating elements of a varying size")?;
                let count = self.elements(dest, operands[0], width)?;
                self.assign(variable(dest), Opcode::Alloc, [count]);
            }
            (Intrinsic::Free, _) => {
                let pointer = self.read(operands[0], self.type_of(operands[0]))?;
                self.emit(Instruction::new(None, Opcode::Free, [pointer]));
            }
            (Intrinsic::CodePoint, _) => {
                let number = self.read(operands[0], Type::INT)?;
                let dest = dest.map_or_else(|| self.temporary(Type::CHAR), variable);
                self.assign(dest, Opcode::IntToChar, [number]);
            }
            _ => return Err(format!("`{}`", what.name())),
        }
        Ok(())
    }

    fn print(&mut self, pieces: &[Piece], operands: &[Operand]) -> Selected {
        let formats = pieces.iter().filter_map(Piece::format);
        let line = Intrinsic::print_line(formats.clone().map(Piece::Value));
        if line != Intrinsic::print(pieces.iter().cloned()) {
            return Err("printing text".into());
        }
        let mut args = Vec::new();
        for (format, &operand) in formats.zip(operands) {
            let ty = match format {
                Format::Decimal => Type::INT,
                Format::Bool => Type::BOOL,
                Format::Precise => Type::FLOAT,
                Format::Char if self.function.ty(operand) == Type::CHAR.scalar() => Type::CHAR,
                _ => return Err(format!("printing in the format `{}`", format.name())),
            };
            args.push(self.read(operand, ty)?);
        }
        self.emit(Instruction::new(None, Opcode::Print, args));
        Ok(())
    }
}

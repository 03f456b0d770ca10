//! Calls, by the System V convention (psABI, section 3.2.3). `altitude_abi` says where things go.

use altitude_abi::{Convention, Piece, Place, is_sse};
use altitude_base::{Aggregate, Diagnostic, Param, Passing, Signature, Symbol, Type};
use altitude_rtl::{Physical, RegisterSet, Role, Virtual};
use altitude_ssa::{Call, Constant, Value};

use super::Selector;
use super::emit::{Kind, implied};
use crate::code::FixupKind;
use crate::symbols::Referent;
use crate::x86_64::instruction::{Memory, Operand};
use crate::x86_64::opcodes::{Opcode, Size};
use crate::x86_64::registers::{ARGUMENTS, RAX, RESULTS, RSP, xmm};

/// The most bytes of arguments that may go on the stack.
const STACK_ARGUMENT_LIMIT: u64 = 64 << 20;

/// Hands out the registers of arguments, or of results, in their order.
pub(super) struct Sequence {
    integers: std::slice::Iter<'static, Physical>,
    floats: usize,
}

impl Sequence {
    pub(super) fn of_arguments() -> Self {
        Self { integers: ARGUMENTS.iter(), floats: 0 }
    }

    pub(super) fn of_results() -> Self {
        Self { integers: RESULTS.iter(), floats: 0 }
    }

    pub(super) fn next(&mut self, ty: Type) -> Physical {
        if is_sse(ty) {
            self.floats += 1;
            return xmm(self.floats - 1);
        }
        *self.integers.next().expect("the convention has counted the registers")
    }
}

/// The arguments of a call, ready to be passed.
#[derive(Default)]
pub(super) struct Arguments {
    pub(super) in_registers: Vec<(Physical, Operand)>,
    /// Each with its offset among those on the stack.
    pub(super) on_stack: Vec<(Param, Value, i32)>,
}

pub(super) fn aggregate(param: &Param) -> Option<&Aggregate> {
    match param.passing() {
        Passing::ByValue(aggregate) | Passing::Result(aggregate) => Some(aggregate),
        _ => None,
    }
}

impl Selector<'_> {
    pub(super) fn convention(&self, signature: &Signature) -> Result<Convention, Diagnostic> {
        let convention = Convention::of(signature);
        if convention.stack_bytes() > STACK_ARGUMENT_LIMIT {
            return Err(self.unsupported(format!(
                "more than {} MiB of arguments",
                STACK_ARGUMENT_LIMIT >> 20
            )));
        }
        Ok(convention)
    }

    /// Reads the arguments of `call` that go in registers, and lists the others.
    pub(super) fn gather_arguments(&mut self, call: &Call<Value>) -> Result<Arguments, Diagnostic> {
        let (signature, convention) = (call.signature(), self.convention(call.signature())?);
        let (mut sequence, mut all) = (Sequence::of_arguments(), Arguments::default());
        let arguments = &mut all.in_registers;
        for ((param, &arg), place) in
            signature.params().iter().zip(call.args()).zip(convention.places())
        {
            if let (Some(_), Some(Constant::Slot(slot))) =
                (aggregate(param), self.body.as_constant(arg))
                && self.body.slots()[slot].name().is_none()
            {
                self.in_transit.push(self.slots[slot]);
            }
            match place {
                Place::Register | Place::ResultPointer => {
                    arguments.push((sequence.next(param.ty()), self.passed(param, arg)))
                }
                Place::Pieces(pieces) => {
                    let home = self.pointee(arg);
                    arguments.extend(self.load_pieces(home, pieces, &mut sequence));
                }
                Place::ResultPieces(_) | Place::ResultExtended(_) => {}
                &Place::Stack(offset) => all.on_stack.push((param.clone(), arg, offset as i32)),
                _ => return Err(self.unsupported("this way of passing an argument")),
            }
        }
        // A variadic function saves only as many vector registers as `al` says.
        if signature.fixed().is_some() {
            arguments.push((RAX, (convention.float_registers() as i64).into()));
        }
        Ok(all)
    }

    pub(super) fn direct_callee(&mut self, call: &Call<Value>) -> Option<Operand> {
        let Constant::Symbol(symbol @ Symbol::Function(_)) =
            self.body.as_constant(call.callee())?
        else {
            return None;
        };
        Some(Operand::Callee(self.reference(Referent::Symbol(symbol), FixupKind::Call)))
    }

    /// Makes `call`, and gives its result if that is a scalar.
    pub(super) fn call(&mut self, call: &Call<Value>) -> Result<Option<Virtual>, Diagnostic> {
        let (signature, convention) = (call.signature(), self.convention(call.signature())?);
        self.frame.outgoing = self.frame.outgoing.max(convention.stack_bytes());
        let arguments = self.gather_arguments(call)?;
        for (param, arg, offset) in arguments.on_stack {
            self.pass_on_stack(&param, arg, Memory::through(RSP).plus(offset));
        }
        let callee =
            self.direct_callee(call).unwrap_or_else(|| self.register_or_memory(call.callee()));

        let pieces = if let Some(Place::ResultPieces(pieces)) = convention.places().first() {
            &pieces[..]
        } else {
            &[]
        };
        let types: Vec<_> =
            pieces.iter().map(|piece| piece.ty()).chain(signature.result_type()).collect();
        let mut sequence = Sequence::of_results();
        let registers: Vec<_> = types.iter().map(|&ty| sequence.next(ty)).collect();
        let read = self.fill(&arguments.in_registers);
        self.emit(Opcode::Call, Size::Quad, (callee, read, implied(&registers, Role::Write)));
        let results: Vec<_> = types
            .iter()
            .zip(registers)
            .map(|(&ty, register)| self.duplicate(Kind::of(ty), register))
            .collect();
        if !pieces.is_empty() {
            let home = self.after_call(|this| this.pointee(call.args()[0]));
            for (piece, &result) in pieces.iter().zip(&results) {
                self.store_part(piece.ty(), home.plus(piece.offset() as i32), piece.size(), result);
            }
        }
        if let Some(&Place::ResultExtended(count)) = convention.places().first() {
            let home = self.after_call(|this| this.pointee(call.args()[0]));
            (0..count as i32).for_each(|part| self.x87(Opcode::FstpExtended, home.plus(16 * part)));
        }
        Ok(signature.result().map(|_| results[0]))
    }

    /// What `select` gives where the call may have changed memory, so that no load can move there.
    pub(super) fn after_call<T>(&mut self, select: impl FnOnce(&mut Self) -> T) -> T {
        self.epoch = u32::MAX;
        select(self)
    }

    /// Calls a function of the C library that takes three integers or pointers.
    pub(super) fn call_library(&mut self, name: &'static str, args: [Virtual; 3]) {
        let callee = Operand::Callee(self.reference(Referent::Library(name), FixupKind::Call));
        let read =
            self.fill(&[0, 1, 2].map(|position| (ARGUMENTS[position], args[position].into())));
        self.emit(Opcode::Call, Size::Quad, (callee, read));
    }

    /// Puts registers and immediates into the fixed registers that the next instruction reads.
    pub(super) fn fill(&mut self, contents: &[(Physical, Operand)]) -> Operand {
        // Constants come last. They wait for nothing, and their registers are free until then.
        for &(register, operand) in contents {
            if let Operand::Register(source) = operand {
                self.copy(register, source);
            }
        }
        for &(register, operand) in contents {
            match operand {
                Operand::Immediate(_) => self.emit(Opcode::Mov, Size::Quad, (register, operand)),
                Operand::Memory(_) => self.emit(Opcode::Lea, Size::Quad, (register, operand)),
                _ => {}
            }
        }
        Operand::Implied(
            RegisterSet::from_iter(contents.iter().map(|&(register, _)| register)),
            Role::Read,
        )
    }

    /// The scalar `value` as `param` says that it travels: in a register, as an immediate, or as
    /// the memory whose address it is.
    pub(super) fn passed(&mut self, param: &Param, value: Value) -> Operand {
        let is_signed = match param.passing() {
            Passing::SignExtended => Some(true),
            Passing::ZeroExtended => Some(false),
            _ => (param.ty() == Type::Bool).then_some(false),
        };
        match (self.body.as_constant(value), is_signed) {
            (Some(Constant::Scalar(scalar)), None | Some(false)) if !scalar.ty().is_float() => {
                (scalar.unsigned() as i64).into()
            }
            (_, Some(is_signed)) => self.extended(value, is_signed, Size::Quad).into(),
            (Some(Constant::Slot(_) | Constant::Symbol(_)), _) => self.pointee(value).into(),
            _ => self.register(value).into(),
        }
    }

    fn pass_on_stack(&mut self, param: &Param, value: Value, to: Memory) {
        if let Some(aggregate) = aggregate(param) {
            self.frame.align = self.frame.align.max(aggregate.align());
            let from = self.pointee(value);
            return self.copy_known(to, from, aggregate.size());
        }
        let (ty, word) = self.stack_word(param, value);
        self.store(ty, to, word);
    }

    /// The register with the scalar `value` as it goes on the stack, and the type to store that as.
    pub(super) fn stack_word(&mut self, param: &Param, value: Value) -> (Type, Operand) {
        let register = match self.passed(param, value) {
            Operand::Immediate(constant) => self.integer(constant).into(),
            Operand::Memory(memory) => self.address_in_register(memory).into(),
            register => register,
        };
        (if param.ty().is_float() { param.ty() } else { Type::I64 }, register)
    }

    /// The `pieces` of the aggregate at `home`, each with its register from `sequence`.
    pub(super) fn load_pieces(
        &mut self,
        home: Memory,
        pieces: &[Piece],
        sequence: &mut Sequence,
    ) -> Vec<(Physical, Operand)> {
        let load = |piece: &Piece| {
            let loaded = self.load_part(piece.ty(), home.plus(piece.offset() as i32), piece.size());
            (sequence.next(piece.ty()), loaded.into())
        };
        pieces.iter().map(load).collect()
    }
}

//! Addresses, and accesses to memory.

use altitude_base::{Access, BinOp, Diagnostic, Mode, Type};
use altitude_rtl::{Role, Virtual};
use altitude_ssa::{Address, Constant, Op, Value};

use super::Selector;
use super::emit::{Kind, implied};
use super::integers::opcode_for;
use crate::x86_64::instruction::{Base, Memory, Operand};
use crate::x86_64::opcodes::{Opcode, Size};
use crate::x86_64::registers::RAX;

/// Up to this many bytes are copied or zeroed without a call.
const LARGEST_INLINE: u64 = 128;
/// The largest constant that is folded into an address. The frame's own offset is added to it, and
/// for a symbol the sum must still be within reach of the code.
const LARGEST_DISPLACEMENT: i64 = 1 << 24;
/// How many additions are followed back from an address.
const LONGEST_CHAIN: usize = 6;

const WORD_BYTES: u32 = 8;
const VECTOR_BYTES: u32 = 16;

impl Selector<'_> {
    /// The memory that `pointer` points to.
    pub(super) fn pointee(&mut self, pointer: Value) -> Memory {
        self.address(Address::at(pointer))
    }

    /// The memory at `at`. It takes in any constants, and one variable index, from the additions
    /// that the address is made of.
    pub(super) fn address(&mut self, mut at: Address<Value>) -> Memory {
        let (mut displacement, mut variable) = (0, None);
        let mut take_in = |this: &Self, at: Address<Value>, may_have_variable: bool| {
            let Some((index, width)) = at.index() else { return true };
            let (part, constant) = this.split_index(index, width, displacement);
            if part.is_some() && (variable.is_some() || !may_have_variable) {
                return false;
            }
            (variable, displacement) =
                (part.map(|part| (part, width)).or(variable), displacement + constant);
            true
        };
        take_in(self, at, true);
        for _ in 0..LONGEST_CHAIN {
            let base = self.original(at.base());
            match self.body.op(base) {
                Some(&Op::Address(inner))
                    if !self.is_step(base, inner.base())
                        && take_in(self, inner, self.is_worth_indexing(base, inner)) =>
                {
                    at = inner
                }
                _ => break,
            }
        }

        let base = self.original(at.base());
        let mut memory = match (self.body.as_constant(base), self.homes.get(&base)) {
            (Some(Constant::Slot(slot)), _) => Memory::at(Base::Slot(self.slots[slot])),
            (Some(Constant::Symbol(symbol)), _) => self.symbol(symbol),
            (_, Some(&home)) => home,
            _ => Memory::through(self.register(base)),
        };
        if let Some((index, width)) = variable {
            if let Base::Reference(_) = memory.base {
                memory = Memory::through(self.address_in_register(memory));
            }
            let (index, scale) = self.scaled(index, width);
            memory = memory.indexed(index, scale);
        }
        memory.plus(displacement as i32)
    }

    /// Whether `next` is what the phi `pointer` becomes in the next iteration. The two can share a
    /// register only if nothing reads the phi once `next` is there.
    fn is_step(&self, next: Value, pointer: Value) -> bool {
        matches!(self.body.incoming(pointer), [first, second] if first.1 == next || second.1 == next)
    }

    /// Whether an access should take in the variable index of `pointer`, which is the address `at`.
    ///
    /// An index from another block would keep one more register busy, perhaps for a whole loop. One
    /// that must be multiplied or loaded would be so again for each user of the pointer.
    fn is_worth_indexing(&self, pointer: Value, at: Address<Value>) -> bool {
        let is_free =
            |(index, width)| matches!(width, 1 | 2 | 4 | 8) && self.movable_load(index).is_none();
        self.survey.is_in(pointer, self.block)
            && (self.survey.has_one_use(pointer) || at.index().is_none_or(is_free))
    }

    /// `index * width` as a variable index, if there is one, and bytes that can be added to `displacement`.
    fn split_index(&self, index: Value, width: u32, displacement: i64) -> (Option<Value>, i64) {
        let bytes = |constant| {
            let bytes = self.integer_constant(constant)?.checked_mul(width.into())?;
            (bytes.checked_add(displacement)?.unsigned_abs() <= LARGEST_DISPLACEMENT as u64)
                .then_some(bytes)
        };
        if let Some(bytes) = bytes(index) {
            return (None, bytes);
        }
        // A narrower sum that wraps is not the sum of its extended operands.
        if let Some(&Op::Binary(BinOp::Add, mode, variable, constant)) = self.covered(index)
            && (mode == Mode::NoOverflow || self.ty(index) == Type::I64)
            && let Some(bytes) = bytes(constant)
        {
            return (Some(variable), bytes);
        }
        (Some(index), 0)
    }

    /// A register and a scale whose product is `index * width`.
    fn scaled(&mut self, index: Value, width: u32) -> (Virtual, u8) {
        if let Some(&Op::Binary(BinOp::Shl, _, shifted, count)) = self.covered(index)
            && let (Type::I64, Some(count @ 1..=3)) = (self.ty(index), self.immediate(count))
            && matches!(u64::from(width) << count, 2 | 4 | 8)
        {
            return (self.register(shifted), (width << count) as u8);
        }
        let index = self.extended(index, true, Size::Quad);
        let scale = 1 << width.trailing_zeros().min(3);
        (self.times(Size::Quad, index, i64::from(width / scale)), scale as u8)
    }

    /// What `from` holds. A narrow integer comes extended with zeros.
    pub(super) fn load(&mut self, ty: Type, from: Memory) -> Virtual {
        let (kind, size) = (Kind::of(ty), Size::of(ty));
        let opcode = match (kind, size) {
            (Kind::Integer, Size::Byte) => Opcode::ZeroExtendByte,
            (Kind::Integer, Size::Word) => Opcode::ZeroExtendWord,
            _ => move_of(kind),
        };
        self.compute(kind, opcode, size.widened(), from)
    }

    pub(super) fn store(&mut self, ty: Type, to: Memory, value: impl Into<Operand>) {
        self.emit(move_of(Kind::of(ty)), Size::of(ty), (to, value));
    }

    /// Stores `value`. A constant float goes as its bits, which need no register.
    pub(super) fn store_value(&mut self, to: Memory, value: Value) {
        let ty = self.ty(value);
        let bits = self.body.as_scalar(value).map(|scalar| match ty {
            Type::F32 => i64::from(scalar.word() as i32),
            _ => scalar.word() as i64,
        });
        match bits.filter(|&bits| i32::try_from(bits).is_ok()) {
            Some(bits) => self.emit(Opcode::Mov, Size::of(ty), (to, bits)),
            None => {
                let register = self.register(value);
                self.store(ty, to, register);
            }
        }
    }

    pub(super) fn write(
        &mut self,
        access: Access,
        at: Address<Value>,
        value: Value,
    ) -> Result<(), Diagnostic> {
        let (to, size) = (self.address(at), Size::of(self.ty(value)));
        match (access, self.update(at, value)) {
            (Access::Plain, Some((opcode, operand))) => {
                let operand = self
                    .immediate(operand)
                    .map_or_else(|| self.register(operand).into(), Operand::from);
                self.emit(opcode, size, (to, operand));
            }
            (Access::Plain | Access::Volatile, _) => self.store_value(to, value),
            (Access::Atomic, _) => {
                self.store_value(to, value);
                self.emit(Opcode::Mfence, Size::Quad, ());
            }
            _ => return Err(self.unsupported("this kind of store")),
        }
        Ok(())
    }

    /// What `pointer` pointed to before an atomic instruction that takes `first` in `rax`, and
    /// perhaps a `second` operand.
    pub(super) fn exchange(
        &mut self,
        opcode: Opcode,
        pointer: Value,
        first: Value,
        second: Option<Value>,
    ) -> Virtual {
        let (at, size, first) =
            (self.pointee(pointer), Size::of(self.ty(first)), self.register(first));
        let operands = match second {
            Some(second) => {
                (at, Operand::from(self.register(second)), implied(&[RAX], Role::Modify))
            }
            None => (at, RAX.into(), implied(&[RAX], Role::Write)),
        };
        self.copy(RAX, first);
        self.emit(opcode, size, operands);
        self.duplicate(Kind::Integer, RAX)
    }

    /// The instruction and its other operand, if `value` is made from what `at` holds by one that
    /// can read, modify and write memory.
    fn update(&self, at: Address<Value>, value: Value) -> Option<(Opcode, Value)> {
        let &Op::Binary(op, _, left, right) = self.covered(value)? else { return None };
        let opcode = opcode_for(op).filter(|_| self.ty(value).is_integer())?;
        if self.movable_load(left) == Some(at) {
            Some((opcode, right))
        } else {
            (op.is_commutative() && self.movable_load(right) == Some(at)).then_some((opcode, left))
        }
    }

    /// A value of type `ty`, which has 64 bits or more, whose low bytes are the `size` at `from`.
    /// Reads no others.
    pub(super) fn load_part(&mut self, ty: Type, from: Memory, size: u32) -> Virtual {
        if size >= 8 || (size, ty) == (4, Type::F64) {
            return self.load(if size >= 8 { ty } else { Type::F32 }, from);
        }
        let mut word = None;
        for (offset, chunk) in chunks(size, WORD_BYTES) {
            let bits = self.load(chunk, from.plus(offset));
            word = Some(word.map_or(bits, |low| {
                let high = self.arithmetic(Opcode::Shl, Size::Quad, bits, i64::from(offset * 8));
                self.arithmetic(Opcode::Or, Size::Quad, high, low)
            }));
        }
        let word = word.expect("a piece has bytes");
        if ty.is_float() {
            self.compute(Kind::Float, Opcode::MovToVector, Size::Quad, word)
        } else {
            word
        }
    }

    /// Stores the low `size` bytes of `value`, whose type `ty` has 64 bits or more, and no others.
    pub(super) fn store_part(&mut self, ty: Type, to: Memory, size: u32, mut value: Virtual) {
        if size >= 8 {
            return self.store(ty, to, value);
        }
        if ty.is_float() {
            value = self.compute(Kind::Integer, Opcode::MovFromVector, Size::Quad, value);
        }
        for (offset, chunk) in chunks(size, WORD_BYTES) {
            let bits = if offset == 0 {
                value
            } else {
                self.arithmetic(Opcode::Shr, Size::Quad, value, i64::from(offset * 8))
            };
            self.store(chunk, to.plus(offset), bits);
        }
    }

    pub(super) fn copy_bytes(&mut self, to: Value, from: Value, size: Value) {
        if let Some(size) = self.body.as_scalar(size) {
            let (to, from) = (self.pointee(to), self.pointee(from));
            return self.copy_known(to, from, size.unsigned());
        }
        let args = [to, from, size].map(|value| self.register(value));
        self.call_library("memmove", args);
    }

    pub(super) fn copy_known(&mut self, to: Memory, from: Memory, size: u64) {
        if size > LARGEST_INLINE {
            let args = [
                self.address_in_register(to),
                self.address_in_register(from),
                self.integer(size as i64),
            ];
            return self.call_library("memmove", args);
        }
        // The two may overlap, so all is read before anything is written.
        let load = |(offset, chunk)| (offset, chunk, self.load(chunk, from.plus(offset)));
        let widest = if to.base.is_in_frame() || from.base.is_in_frame() {
            widest_in_frame(size)
        } else {
            VECTOR_BYTES
        };
        for (offset, chunk, bits) in Vec::from_iter(chunks(size as u32, widest).map(load)) {
            self.store(chunk, to.plus(offset), bits);
        }
    }

    pub(super) fn zero_bytes(&mut self, to: Value, size: Value) {
        let Some(known @ ..=LARGEST_INLINE) = self.body.as_scalar(size).map(|size| size.unsigned())
        else {
            let args = [self.register(to), self.integer(0), self.register(size)];
            return self.call_library("memset", args);
        };
        let (to, mut zeros) = (self.pointee(to), None);
        for (offset, chunk) in chunks(known as u32, widest_in_frame(known)) {
            if chunk.is_vector() {
                let zeros = *zeros.get_or_insert_with(|| self.zeros(chunk));
                self.store(chunk, to.plus(offset), zeros);
            } else {
                self.store(chunk, to.plus(offset), 0);
            }
        }
    }
}

fn move_of(kind: Kind) -> Opcode {
    match kind {
        Kind::Integer => Opcode::Mov,
        Kind::Float => Opcode::MovFloat,
        Kind::Vector | Kind::WideVector => Opcode::Movups,
    }
}

/// The widest access to an aggregate of `size` bytes in the frame. A small one travels in registers,
/// and so has often just been written by words.
fn widest_in_frame(size: u64) -> u32 {
    if size <= VECTOR_BYTES.into() { WORD_BYTES } else { VECTOR_BYTES }
}

/// The offsets and types of accesses that cover exactly `size` bytes, from the `widest` down.
///
/// None overlaps another, so a later load of the same shape can take its value from one store.
fn chunks(size: u32, widest: u32) -> impl Iterator<Item = (i32, Type)> {
    const BY_WIDTH: [Type; 5] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::I64x2];
    let (mut done, widest) = (0, widest.ilog2());
    std::iter::from_fn(move || {
        let chunk = BY_WIDTH[(size - done).checked_ilog2()?.min(widest) as usize];
        done += chunk.size();
        Some(((done - chunk.size()) as i32, chunk))
    })
}

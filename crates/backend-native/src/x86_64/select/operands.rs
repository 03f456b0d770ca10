//! Values as operands: in a register, as an immediate, or in memory.

use altitude_base::eval::vector::Vector;
use altitude_base::target::FeatureLevel;
use altitude_base::{Access, Conversion, Scalar, Symbol, Type};
use altitude_rtl::{Role, Virtual};
use altitude_ssa::{Address, Block, Constant, Op, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use super::emit::{Kind, implied};
use crate::code::FixupKind;
use crate::symbols::{Destination, Referent};
use crate::x86_64::instruction::{Base, Instruction, Memory, Operand};
use crate::x86_64::opcodes::{Opcode, Size};
use crate::x86_64::registers::RAX;

/// How many constants one loop keeps in registers.
const MOST_HOISTED: usize = 12;

#[derive(Default)]
pub(super) struct Constants {
    literals: FxHashMap<(Vector, u32), u32>,
    references: FxHashMap<Referent, u32>,
    /// The instructions that make the constants of the loops after each block, with their registers.
    hoisted: FxHashMap<Block, Vec<(Instruction, Virtual)>>,
}

impl Constants {
    /// The instructions that `block` has been given by the loops after it.
    pub(super) fn take_hoisted(&mut self, block: Block) -> Vec<Instruction> {
        let hoisted = self.hoisted.remove(&block).unwrap_or_default();
        hoisted.into_iter().map(|(instruction, _)| instruction).collect()
    }
}

impl<'a> Selector<'a> {
    /// `value` in a register, which must not be modified.
    pub(super) fn register(&mut self, value: Value) -> Virtual {
        let value = self.original(value);
        let ty = self.ty(value);
        match self.body.as_constant(value) {
            Some(Constant::Scalar(scalar)) => self.scalar(scalar),
            Some(Constant::Undef(_)) if ty.is_vector() => self.zeros(ty),
            Some(Constant::Undef(_)) => self.scalar(Scalar::zero(ty)),
            None if !self.homes.contains_key(&value) => self.own_register(value),
            _ => {
                let memory = self.pointee(value);
                self.address_in_register(memory)
            }
        }
    }

    /// Asks the definition of `value` for a register.
    pub(super) fn own_register(&mut self, value: Value) -> Virtual {
        self.registers[value].unwrap_or_else(|| {
            let register = self.temporary(Kind::of(self.ty(value)));
            self.function.set_name(register, self.body.name(value).cloned());
            *self.registers[value].insert(register)
        })
    }

    /// The value whose register serves for `value` too. Cutting an integer short takes no
    /// instruction, since the bits above a value may hold anything. Nor does extending it with
    /// zeros that are there already.
    pub(super) fn original(&self, mut value: Value) -> Value {
        loop {
            value = match self.body.op(value) {
                Some(&Op::Copy(source)) => source,
                Some(&Op::Convert(how, to, source)) if keeps_bits(how, self.ty(source), to) => {
                    source
                }
                Some(&Op::Convert(Conversion::Unsigned, to, source))
                    if to.is_integer() && self.comes_extended_with_zeros(source) =>
                {
                    source
                }
                _ => return value,
            };
        }
    }

    /// `value` as an operand of its own size, in whichever form is cheapest.
    pub(super) fn operand(&mut self, value: Value) -> Operand {
        match (self.immediate(value), self.body.as_scalar(value)) {
            (Some(immediate), _) => immediate.into(),
            (None, Some(scalar)) if scalar.ty().is_float() => {
                self.literal(scalar.word().into(), 8).into()
            }
            _ => self.register_or_memory(value),
        }
    }

    pub(super) fn register_or_memory(&mut self, value: Value) -> Operand {
        match self.movable_load(value) {
            Some(at) => self.address(at).into(),
            None => self.register(value).into(),
        }
    }

    /// The constant `value`, if an instruction can hold it.
    pub(super) fn immediate(&self, value: Value) -> Option<i64> {
        self.integer_constant(value).filter(|&constant| i32::try_from(constant).is_ok())
    }

    pub(super) fn integer_constant(&self, value: Value) -> Option<i64> {
        self.body.as_scalar(value).filter(|scalar| !scalar.ty().is_float()).map(Scalar::signed)
    }

    /// The address of `value`, if that is a load which can become a part of its user. Before AVX, an
    /// instruction on vectors would need the address to be aligned.
    pub(super) fn movable_load(&self, value: Value) -> Option<Address<Value>> {
        let &Op::Load(ty, Access::Plain, at) = self.covered(value)? else { return None };
        let can_be_operand = !ty.is_vector() || self.features >= FeatureLevel::V3;
        (self.survey.epoch(value) == self.epoch && can_be_operand).then_some(at)
    }

    /// The operation of `value`, if a pattern that takes it in leaves nothing to be done twice.
    pub(super) fn covered(&self, value: Value) -> Option<&'a Op<Value>> {
        let is_private = self.survey.has_one_use(value) && self.survey.is_in(value, self.block);
        self.body.op(value).filter(|_| is_private)
    }

    fn scalar(&mut self, scalar: Scalar) -> Virtual {
        match scalar.ty() {
            ty if !ty.is_float() => {
                self.integer(if ty.size() < 8 { scalar.unsigned() as i64 } else { scalar.signed() })
            }
            _ if scalar.word() == 0 => self.constant(Kind::Float, Opcode::Clear, Operand::None),
            ty => {
                let literal = self.literal(ty.unsigned(scalar.word()).into(), 8);
                self.constant(Kind::Float, Opcode::MovFloat, literal.into())
            }
        }
    }

    pub(super) fn integer(&mut self, value: i64) -> Virtual {
        self.constant(Kind::Integer, Opcode::Mov, value.into())
    }

    pub(super) fn zeros(&mut self, ty: Type) -> Virtual {
        self.constant(Kind::of(ty), Opcode::Clear, Operand::None)
    }

    pub(super) fn vector(&mut self, ty: Type, bits: Vector) -> Virtual {
        if bits == Vector::default() {
            return self.zeros(ty);
        }
        // No literal is aligned to more than 16 bytes.
        let (kind, literal) = (Kind::of(ty), self.pooled(bits, ty.size()));
        let opcode = if kind == Kind::WideVector { Opcode::Movups } else { Opcode::Movaps };
        self.constant(kind, opcode, literal.into())
    }

    /// A register that `opcode` fills from `source`, which never changes. For a tight loop, that is
    /// done once before it. Anywhere else it is done afresh, so that no register is held for long.
    fn constant(&mut self, kind: Kind, opcode: Opcode, source: Operand) -> Virtual {
        let Some(preheader) = self.survey.before_tight_loop(self.block) else {
            return self.compute(kind, opcode, Size::Quad, source);
        };
        let hoisted = self.constants.hoisted.entry(preheader).or_default();
        let is_same =
            |earlier: &Instruction| (earlier.opcode, earlier.operands[1]) == (opcode, source);
        if let Some(&(_, register)) = hoisted.iter().find(|(earlier, _)| is_same(earlier)) {
            return register;
        }
        // Clearing a register takes the processor no time.
        let has_room = hoisted.len() < MOST_HOISTED && opcode != Opcode::Clear;
        let register = self.compute(kind, opcode, Size::Quad, source);
        if has_room {
            let instruction = self.code.pop().expect("it has just been emitted");
            self.constants.hoisted.entry(preheader).or_default().push((instruction, register));
        }
        register
    }

    /// The low `size` bytes of `bits`, in memory that is aligned to that.
    pub(super) fn literal(&mut self, bits: u128, size: u32) -> Memory {
        self.pooled((bits & u128::MAX >> (128 - 8 * size)).into(), size)
    }

    /// In memory, the vector of type `ty` with the low bits of `word` for the number of each lane.
    pub(super) fn lanes_in_memory(&mut self, ty: Type, word: impl Fn(u32) -> u64) -> Memory {
        self.pooled(Vector::from_lanes(ty, word), ty.size().max(16))
    }

    fn pooled(&mut self, bits: Vector, size: u32) -> Memory {
        let add = || {
            self.pool.literals.push((bits, size));
            self.pool.literals.len() as u32 - 1
        };
        Memory::at(Base::Literal(*self.constants.literals.entry((bits, size)).or_insert_with(add)))
    }

    /// The number in the pool of `referent`, as reached by `kind`.
    pub(super) fn reference(&mut self, referent: Referent, kind: FixupKind) -> u32 {
        match self.constants.references.get(&referent) {
            Some(&number) if self.pool.references[number as usize].1 == kind => number,
            _ => {
                let number = self.pool.references.len() as u32;
                self.pool.references.push((referent, kind));
                self.constants.references.insert(referent, number);
                number
            }
        }
    }

    pub(super) fn address_in_register(&mut self, memory: Memory) -> Virtual {
        match memory {
            Memory {
                base: Base::Register(altitude_rtl::Register::Virtual(base)),
                index: None,
                displacement: 0,
            } => base,
            Memory { base: Base::Register(_), .. } | Memory { index: Some(_), .. } => {
                self.compute(Kind::Integer, Opcode::Lea, Size::Quad, memory)
            }
            _ => self.constant(Kind::Integer, Opcode::Lea, memory.into()),
        }
    }

    /// The memory that `symbol` names.
    pub(super) fn symbol(&mut self, symbol: Symbol) -> Memory {
        let (compiler, referent) = (self.compiler, Referent::Symbol(symbol));
        let is_thread_local = referent.is_thread_local(compiler.declarations());
        let mut through = |kind| Memory::at(Base::Reference(self.reference(referent, kind)));
        Memory::through(match compiler.destination {
            Destination::SharedLibrary if is_thread_local => {
                let variable =
                    Operand::Callee(self.reference(referent, FixupKind::ThreadLocalDynamic));
                self.emit(
                    Opcode::CallForThreadLocal,
                    Size::Quad,
                    (variable, implied(&[RAX], Role::Write)),
                );
                self.duplicate(Kind::Integer, RAX)
            }
            // The initial-exec model, which the linker relaxes if the variable is the program's own.
            Destination::Executable if is_thread_local => {
                let entry = through(FixupKind::ThreadLocalGot);
                let offset = self.compute(Kind::Integer, Opcode::Mov, Size::Quad, entry);
                self.arithmetic(Opcode::Add, Size::Quad, offset, Memory::at(Base::Thread))
            }
            _ if compiler.binds_locally(referent) => return through(FixupKind::Relative),
            _ => {
                let entry = through(FixupKind::Got);
                self.constant(Kind::Integer, Opcode::Mov, entry.into())
            }
        })
    }
}

/// Whether the conversion leaves a register as it is.
fn keeps_bits(how: Conversion, from: Type, to: Type) -> bool {
    match how {
        Conversion::Bits => Kind::of(from) == Kind::of(to),
        Conversion::Signed | Conversion::Unsigned => {
            from == to || (from.is_integer() && to.is_integer() && to.size() < from.size())
        }
        _ => false,
    }
}

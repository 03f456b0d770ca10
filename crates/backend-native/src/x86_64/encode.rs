//! From instructions to bytes. `iced-x86` encodes each instruction; this module places them.
//!
//! The body of each block is encoded once. The jumps at its end start short, and are lengthened
//! until all reach their targets (Szymanski, 1978). Constants and jump tables follow the code.

use altitude_base::{GlobalId, IdVec, Span, Type};
use altitude_rtl::{Block, Physical, Register};
use iced_x86::{self as iced, Encoder, MemoryOperand};

use super::avx::Avx;
use super::instruction::{Base, Instruction, Label, Memory, Operand};
use super::jumps::{Jump, jumps};
use super::opcodes::{Opcode, Size};
use super::registers::FIRST_VECTOR;
use super::{Routine, linking};
use crate::code::{Code, Fixup, FixupKind};
use crate::symbols::Referent;

/// Functions and hot loops start at a multiple of this.
pub(super) const FETCH: u32 = 16;
/// After this many rounds of lengthening, every jump is made long.
const MOST_ROUNDS: usize = 12;
/// The no-operations of each length that Intel recommends, as one instruction each.
const NOPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/// What makes a no-operation of any four bytes after it.
pub(super) const LONG_NOP: [u8; 3] = [0x0f, 0x1f, 0x80];

/// Likewise, in a form that no padding has: `nopl …(%rdx,%rdi,8)`. After a call, the four bytes say
/// how much room for arguments that has made.
pub(super) const ROOM_NOP: [u8; 4] = [0x0f, 0x1f, 0x84, 0xfa];

/// Something that is noted of a place in the code.
enum Note {
    /// Four bytes that are to hold the distance to `Base`, plus an addend.
    Distance(Base, i64),
    Fixup(Referent, FixupKind),
    /// Four bytes that are to hold the distance to the code that reports an exhausted stack.
    Exhaustion,
    /// A call returns here.
    Return,
    Label(GlobalId),
    Position(usize),
    Unwind(usize),
    DebugMark,
}

/// A block whose body has been encoded.
struct Piece {
    /// Where its body ends among all the bodies, and its notes among all the notes.
    ends: (usize, usize),
    length: u32,
    is_aligned: bool,
    /// Each with whether it is long.
    jumps: Vec<(Jump, bool)>,
    address: u32,
}

struct Bodies<'a> {
    routine: &'a Routine,
    encoder: Encoder,
    length: usize,
    notes: Vec<(usize, Note)>,
    mark: usize,
    /// The source that the last instruction came from, if lines are wanted.
    span: Option<Span>,
}

pub(super) fn encode(routine: &Routine, has_lines: bool) -> Code {
    let function = &routine.function;
    let span = has_lines.then_some(Span::NONE);
    let mut bodies =
        Bodies { routine, encoder: Encoder::new(64), length: 0, notes: Vec::new(), mark: 0, span };
    let mut pieces = IdVec::<Block, Piece>::new();
    for block in function.blocks() {
        let start = bodies.length;
        function.block(block).instructions().iter().for_each(|instruction| bodies.add(instruction));
        pieces.push(Piece {
            ends: (bodies.length, bodies.notes.len()),
            length: (bodies.length - start) as u32,
            is_aligned: function.block(block).is_aligned(),
            jumps: jumps(function, block).into_iter().map(|jump| (jump, false)).collect(),
            address: 0,
        });
    }
    let end = place(&mut pieces);
    assemble(routine, &bodies.encoder.take_buffer(), &bodies.notes, &pieces, end)
}

/// Gives each piece its address and each jump its length. Returns where the code ends.
fn place(pieces: &mut IdVec<Block, Piece>) -> u32 {
    for round in 0.. {
        let mut end = 0u32;
        for piece in pieces.values_mut() {
            piece.address = if piece.is_aligned { end.next_multiple_of(FETCH) } else { end };
            let jumps = piece.jumps.iter().map(|&(jump, is_long)| jump.length(is_long));
            end = piece.address + piece.length + jumps.sum::<u32>();
        }
        let mut has_grown = false;
        for block in pieces.ids() {
            let mut after = pieces[block].address + pieces[block].length;
            for position in 0..pieces[block].jumps.len() {
                let (jump, is_long) = pieces[block].jumps[position];
                after += jump.length(is_long);
                let distance = i64::from(pieces[jump.target].address) - i64::from(after);
                if !is_long && (i8::try_from(distance).is_err() || round == MOST_ROUNDS) {
                    (pieces[block].jumps[position].1, has_grown) = (true, true);
                }
            }
        }
        if !has_grown {
            return end;
        }
    }
    unreachable!("once every jump is long, none grows")
}

fn assemble(
    routine: &Routine,
    bodies: &[u8],
    notes: &[(usize, Note)],
    pieces: &IdVec<Block, Piece>,
    end: u32,
) -> Code {
    let (mut data, literals, tables) = lay_out_data(routine, pieces, end);
    let exhaustion = end + data.len() as u32;
    if let Some((handler, argument)) = routine.frame.on_exhaustion
        && notes.iter().any(|(_, note)| matches!(note, Note::Exhaustion))
    {
        data.extend(linking::jump_with_argument(handler, argument));
    }
    let mut code = Code { align: FETCH, ..Code::default() };
    let (mut encoder, mut starts) = (Encoder::new(64), (0, 0));
    for piece in pieces.values() {
        while let gap @ 1.. = piece.address as usize - code.bytes.len() {
            code.bytes.extend(NOPS[gap.min(NOPS.len() - 1)]);
        }
        code.bytes.extend(&bodies[starts.0..piece.ends.0]);
        for (place, note) in &notes[starts.1..piece.ends.1] {
            let offset = piece.address + (place - starts.0) as u32;
            let (target, addend) = match *note {
                Note::Distance(Base::Literal(number), addend) => {
                    (literals[number as usize], addend)
                }
                Note::Distance(Base::Table(number), addend) => (tables[number as usize], addend),
                Note::Exhaustion => (exhaustion, -4),
                _ => {
                    record(&mut code, routine, offset, note);
                    continue;
                }
            };
            let distance = (i64::from(target) + addend - i64::from(offset)) as i32;
            code.bytes[offset as usize..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        starts = piece.ends;

        encoder.set_buffer(std::mem::take(&mut code.bytes));
        let mut address = piece.address + piece.length;
        for &(jump, is_long) in &piece.jumps {
            let jump = iced::Instruction::with_branch(
                jump.code(is_long),
                pieces[jump.target].address.into(),
            );
            address += jump
                .and_then(|jump| encoder.encode(&jump, address.into()))
                .expect("it reaches") as u32;
        }
        code.bytes = encoder.take_buffer();
    }
    // The addends are in the relocations. Yet some linkers, such as tcc's, add what the field holds.
    for fixup in &code.fixups {
        code.bytes[fixup.offset as usize..][..4].fill(0);
    }
    code.bytes.extend(data);
    code
}

/// Hands on a note that only the linker or a debugger can make use of.
fn record(code: &mut Code, routine: &Routine, offset: u32, note: &Note) {
    match *note {
        Note::Distance(Base::Reference(number), addend) => {
            let (referent, kind) = routine.pool.references[number as usize];
            code.fixups.push(Fixup { offset, kind, referent, addend });
        }
        Note::Fixup(referent, kind) => {
            code.fixups.push(Fixup { offset, kind, referent, addend: -4 })
        }
        Note::Label(global) => code.labels.push((global, offset)),
        Note::Position(position) => {
            code.positions.pop_if(|&mut (earlier, _)| earlier == offset);
            code.positions.push((offset, position));
        }
        Note::Unwind(number) => {
            code.frame.push((offset, routine.pool.unwind_rules[number].clone()))
        }
        Note::DebugMark => code.marks.push(offset),
        Note::Return => code.returns.push(offset),
        Note::Distance(..) | Note::Exhaustion => {
            unreachable!("the rest of the pool is in the function's own bytes")
        }
    }
}

/// The bytes that follow code which ends at `end`, and the address of each literal and each table.
fn lay_out_data(
    routine: &Routine,
    pieces: &IdVec<Block, Piece>,
    end: u32,
) -> (Vec<u8>, Vec<u32>, Vec<u32>) {
    const TRAP: u8 = 0xcc;
    let mut data = Vec::new();
    let align = |data: &mut Vec<u8>, size: u32| {
        let address = (end + data.len() as u32).next_multiple_of(size);
        data.resize((address - end) as usize, TRAP);
        address
    };
    let (mut literals, mut tables) = (Vec::new(), Vec::new());
    for &(bits, size) in &routine.pool.literals {
        literals.push(align(&mut data, size.min(FETCH)));
        let bytes = (0..size).map(|at| bits.lane(Type::I8x32, at) as u8);
        data.extend(bytes);
    }
    for targets in routine.table_targets() {
        let table = *tables.push_mut(align(&mut data, 4));
        data.extend(
            targets
                .iter()
                .flat_map(|&target| pieces[target].address.wrapping_sub(table).to_le_bytes()),
        );
    }
    (data, literals, tables)
}

impl Bodies<'_> {
    fn add(&mut self, instruction: &Instruction) {
        let span = instruction.span;
        if self.span.is_some_and(|last| last != span) && span != Span::NONE {
            self.span = Some(span);
            self.notes.push((self.length, Note::Position(span.start())));
        }
        match (instruction.opcode, instruction.operands[0]) {
            (Opcode::Jump | Opcode::Branch | Opcode::BranchUnlessEqualFloats, _) => {}
            (Opcode::Unwind, Operand::Immediate(rule)) => {
                self.notes.push((self.length, Note::Unwind(rule as usize)))
            }
            (Opcode::Assembly, _) => {}
            (Opcode::DebugMark, _) => self.notes.push((self.length, Note::DebugMark)),
            (Opcode::Mark, _) => self.mark = self.length,
            (Opcode::BackToMark, _) => self.write(iced::Instruction::with_branch(
                instruction.condition.encodings().jumps[0],
                self.mark as u64,
            )),
            (Opcode::JumpIfExhausted, _) => self.report_exhaustion(iced::Code::Jl_rel32_64),
            (Opcode::CallIfExhausted, _) => {
                const JUMP_AND_CALL: u64 = 2 + 5;
                let after = self.length as u64 + JUMP_AND_CALL;
                self.write(iced::Instruction::with_branch(iced::Code::Jge_rel8_64, after));
                self.report_exhaustion(iced::Code::Call_rel32_64);
            }
            (Opcode::Label, Operand::Immediate(position)) => {
                let Label { global, number, .. } = self.routine.pool.labels[position as usize];
                self.write(iced::Instruction::with_declare_byte(&LONG_NOP));
                self.notes.push((self.length, Note::Label(global)));
                self.write(iced::Instruction::with_declare_byte(&number.to_le_bytes()));
            }
            (Opcode::Call, Operand::Callee(number)) => self
                .call(iced::Code::Call_rel32_64, self.routine.pool.references[number as usize].0),
            (Opcode::TailCall, Operand::Callee(number)) => {
                self.call(iced::Code::Jmp_rel32_64, self.routine.pool.references[number as usize].0)
            }
            (Opcode::CallForThreadLocal, Operand::Callee(number)) => {
                // The linker knows the sequence by these very bytes, padding included (Drepper,
                // "ELF Handling For Thread-Local Storage", 4.1.6): `lea rdi`, and then the call.
                let (variable, kind) = self.routine.pool.references[number as usize];
                self.write(iced::Instruction::with_declare_byte(&[
                    0x66, 0x48, 0x8d, 0x3d, 0, 0, 0, 0, 0x66, 0x66, 0x48,
                ]));
                self.notes.push((self.length - 7, Note::Fixup(variable, kind)));
                self.call(iced::Code::Call_rel32_64, Referent::Library("__tls_get_addr"));
            }
            _ => self.ordinary(instruction),
        }
        if matches!(instruction.opcode, Opcode::Call | Opcode::CallIfExhausted) {
            self.notes.push((self.length, Note::Return));
        }
        if instruction.room > 0 {
            let nop = [ROOM_NOP, instruction.room.to_le_bytes()];
            self.write(iced::Instruction::with_declare_byte(nop.as_flattened()));
        }
    }

    fn call(&mut self, code: iced::Code, callee: Referent) {
        self.write(iced::Instruction::with_branch(code, 0));
        self.notes.push((self.length - 4, Note::Fixup(callee, FixupKind::Call)));
    }

    fn report_exhaustion(&mut self, code: iced::Code) {
        self.write(iced::Instruction::with_branch(code, 0));
        self.notes.push((self.length - 4, Note::Exhaustion));
    }

    fn ordinary(&mut self, instruction: &Instruction) {
        let start = self.length;
        self.write(match self.routine.avx_form(instruction) {
            Some(avx) => translate_avx(&avx, instruction.size),
            None => translate(instruction),
        });
        for operand in instruction.operands {
            if let Operand::Memory(Memory {
                base: base @ (Base::Reference(_) | Base::Literal(_) | Base::Table(_)),
                displacement,
                ..
            }) = operand
            {
                // The processor counts from the end of the instruction.
                let place = start + self.encoder.get_constant_offsets().displacement_offset();
                let addend = i64::from(displacement) - (self.length - place) as i64;
                self.notes.push((place, Note::Distance(base, addend)));
            }
        }
    }

    fn write(&mut self, instruction: Result<iced::Instruction, iced::IcedError>) {
        let length = instruction
            .and_then(|instruction| self.encoder.encode(&instruction, self.length as u64));
        self.length += length.expect("selection makes only instructions that exist");
    }
}

/// `instruction` in the terms of `iced-x86`.
fn translate(instruction: &Instruction) -> Result<iced::Instruction, iced::IcedError> {
    use Operand::{Immediate, Memory as InMemory, Register as In};
    use iced::Instruction as Iced;

    let Instruction { opcode, size, condition, operands, .. } = *instruction;
    let first = |register| sized(register, size);
    let second = |register| sized(register, opcode.source_size().unwrap_or(size));
    if let (Opcode::Mov, [In(to), Immediate(value), _]) = (opcode, operands) {
        if size < Size::Quad || u32::try_from(value).is_ok() {
            return Iced::with2(iced::Code::Mov_r32_imm32, sized(to, Size::Long), value as u32);
        } else if i32::try_from(value).is_err() {
            return Iced::with2(iced::Code::Mov_r64_imm64, first(to), value);
        }
    }
    let code = match opcode {
        Opcode::Set => condition.encodings().set,
        Opcode::Cmov => condition.encodings().moves[usize::from(size == Size::Quad)],
        _ => instruction.code().unwrap_or_else(|| panic!("{instruction:?} has no encoding")),
    };
    match operands {
        [In(a), ..] if opcode == Opcode::Clear => Iced::with2(code, first(a), first(a)),
        [In(a), In(b), Immediate(c)] => Iced::with3(code, first(a), second(b), c as i32),
        [In(a), InMemory(b), Immediate(c)] => Iced::with3(code, first(a), memory(b), c as i32),
        [In(a), In(b), In(c)] => Iced::with3(code, first(a), first(b), first(c)),
        [In(a), In(b), InMemory(c)] => Iced::with3(code, first(a), first(b), memory(c)),
        [In(a), InMemory(b), In(c)] => Iced::with3(code, first(a), memory(b), first(c)),
        [In(a), In(b), _] => Iced::with2(code, first(a), second(b)),
        [In(a), InMemory(b), _] => Iced::with2(code, first(a), memory(b)),
        [In(a), Immediate(b), _] => Iced::with2(code, first(a), b as i32),
        [InMemory(a), In(b), _] => Iced::with2(code, memory(a), second(b)).map(|mut whole| {
            whole.set_has_lock_prefix(matches!(opcode, Opcode::Xadd | Opcode::Cmpxchg));
            whole
        }),
        [InMemory(a), Immediate(b), _] => Iced::with2(code, memory(a), b as i32),
        [In(a), ..] => Iced::with1(code, first(a)),
        [InMemory(a), ..] => Iced::with1(code, memory(a)),
        _ => match *opcode.stack_operands() {
            [a, b] => Iced::with2(code, iced::Register::ST0 + a, iced::Register::ST0 + b),
            [a] => Iced::with1(code, iced::Register::ST0 + a),
            _ => Ok(Iced::with(code)),
        },
    }
}

fn translate_avx(avx: &Avx, size: Size) -> Result<iced::Instruction, iced::IcedError> {
    use Operand::{Immediate, Memory as InMemory, Register as In};
    use iced::Instruction as Iced;

    let code = avx.code;
    let register = |position: usize| match avx.operands[position] {
        (In(own), true) => {
            iced::Register::YMM0 + (sized(own, size) as u32 - iced::Register::XMM0 as u32)
        }
        (In(own), false) => sized(own, size),
        _ => iced::Register::None,
    };
    let [a, b, c, d] = [0, 1, 2, 3].map(register);
    match avx.operands.map(|(operand, _)| operand) {
        [InMemory(to), ..] => Iced::with2(code, memory(to), b),
        [_, In(_), In(_), In(_)] => Iced::with4(code, a, b, c, d),
        [_, In(_), InMemory(c), In(_)] => Iced::with4(code, a, b, memory(c), d),
        [_, In(_), In(_), Immediate(d)] => Iced::with4(code, a, b, c, d as i32),
        [_, In(_), InMemory(c), Immediate(d)] => Iced::with4(code, a, b, memory(c), d as i32),
        [_, In(_), In(_), _] => Iced::with3(code, a, b, c),
        [_, In(_), InMemory(c), _] => Iced::with3(code, a, b, memory(c)),
        [_, In(_), Immediate(c), _] => Iced::with3(code, a, b, c as i32),
        [_, InMemory(b), Immediate(c), _] => Iced::with3(code, a, memory(b), c as i32),
        [_, InMemory(b), ..] => Iced::with2(code, a, memory(b)),
        _ => Iced::with2(code, a, b),
    }
}

fn memory(Memory { base, index, displacement }: Memory) -> MemoryOperand {
    let none = iced::Register::None;
    let (index, scale) =
        index.map_or((none, 1), |(index, scale)| (sized(index, Size::Quad), scale));
    let (base, segment, displacement, width) = match base {
        // A width of 1 asks for the shortest that will do.
        Base::Register(base) => {
            (sized(base, Size::Quad), none, displacement, u32::from(displacement != 0))
        }
        Base::None => (none, none, displacement, 8),
        Base::Thread => (none, iced::Register::FS, displacement, 8),
        Base::Reference(_) | Base::Literal(_) | Base::Table(_) => (iced::Register::RIP, none, 0, 8),
        Base::Slot(_) | Base::Arguments | Base::Growth | Base::Canary => {
            unreachable!("the frame has been laid out")
        }
    };
    MemoryOperand::new(base, index, scale.into(), displacement.into(), width, false, segment)
}

/// The part of `register` that has `size`, or all of a vector register.
pub(super) fn sized(register: Register, size: Size) -> iced::Register {
    let Register::Physical(register) = register else {
        unreachable!("registers have been allocated")
    };
    let number = Physical::index(register) as u32;
    match size {
        _ if register.index() >= FIRST_VECTOR => {
            iced::Register::XMM0 + (number - FIRST_VECTOR as u32)
        }
        // After the first four come `ah` and its kin.
        Size::Byte => iced::Register::AL + if number < 4 { number } else { number + 4 },
        Size::Word => iced::Register::AX + number,
        Size::Long => iced::Register::EAX + number,
        Size::Quad => iced::Register::RAX + number,
    }
}

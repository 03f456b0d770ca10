//! Instructions as text, in the AT&T syntax of the GNU assembler.

use std::fmt::Write;

use altitude_base::{Id, Lines, Span, Symbol, Type};
use altitude_rtl::{self as rtl, Block, Register};

use super::Routine;
use super::avx::Avx;
use super::encode::{FETCH, LONG_NOP, ROOM_NOP, sized};
use super::instruction::{Base, Instruction, Label, Memory, Operand};
use super::jumps::jumps;
use super::opcodes::{Opcode, Size};
use crate::assembly::syntax::{self, InFile};
use crate::code::FixupKind;
use crate::compile::Compiler;
use crate::dwarf;
use crate::symbols::Referent;

pub(super) struct Listing<'a> {
    pub(super) routine: &'a Routine,
    pub(super) compiler: &'a Compiler<'a>,
    pub(super) in_file: Option<InFile<'a>>,
}

impl Listing<'_> {
    /// The blocks of a routine that is still on virtual registers.
    pub(super) fn blocks(&self) -> Lines {
        let function = &self.routine.function;
        let text = rtl::print(function, |_, instruction| self.instruction(instruction)).to_string();
        // After the slots, each block has a heading, its instructions and its edges.
        let mut spans = vec![Span::NONE; function.slots().len()];
        for block in function.blocks().map(|block| function.block(block)) {
            spans.push(Span::NONE);
            spans.extend(block.instructions().iter().map(|instruction| instruction.span));
            spans.extend(block.edges().iter().map(|_| Span::NONE));
        }
        Lines::new(text, spans)
    }

    /// The code of a finished routine, and then its constants and jump tables.
    pub(super) fn assembly(&self) -> Lines {
        let mut lines = Lines::default();
        self.write_code(&mut lines);
        self.write_pool(&mut lines);
        lines
    }

    fn write_code(&self, text: &mut Lines) {
        let (function, mut last_line) = (&self.routine.function, None);
        for block in function.blocks() {
            if function.block(block).is_aligned() {
                _ = writeln!(text, "    .p2align 4");
            }
            _ = writeln!(text, "{}:", self.block_label(block));
            let mut position = 0;
            for instruction in function.block(block).instructions() {
                text.at(instruction.span);
                if let Some(line) = self.in_file.and_then(|file| file.line(instruction.span))
                    && last_line.as_ref() != Some(&line)
                {
                    _ = writeln!(text, "    {}", last_line.insert(line));
                }
                if let Some(statement) = self.statement(instruction, (block, position)) {
                    _ = writeln!(text, "    {statement}");
                }
                // Inline assembly can see its position, so that must be the same without marks.
                position += usize::from(instruction.opcode != Opcode::DebugMark);
            }
            for jump in jumps(function, block) {
                let suffix = jump.condition.map_or("mp", |condition| condition.encodings().suffix);
                _ = writeln!(text, "    j{suffix:<6} {}", self.block_label(jump.target));
            }
            text.at(Span::NONE);
        }
    }

    fn write_pool(&self, text: &mut Lines) {
        for (number, &(bits, size)) in self.routine.pool.literals.iter().enumerate() {
            let (align, label) = (size.min(FETCH).ilog2(), self.label("C", number));
            _ = writeln!(text, "    .p2align {align}\n{label}:");
            let directive = [".byte", ".word", ".long", ".quad", ".octa"][align as usize];
            let (halves, _) = bits.words(Type::I64x4).as_chunks();
            for &[low, high] in &halves[..size.div_ceil(16) as usize] {
                let bits = u128::from(high) << 64 | u128::from(low);
                _ = writeln!(text, "    {directive}   {bits:#x}");
            }
        }
        for (number, targets) in self.routine.table_targets().iter().enumerate() {
            let table = self.label("T", number);
            _ = writeln!(text, "    .p2align 2\n{table}:");
            for &target in targets {
                _ = writeln!(text, "    .long   {}-{table}", self.block_label(target));
            }
        }
    }

    /// What stands for `instruction` in finished code. The jumps that end a block depend on the
    /// next one, and the rules for unwinding would only be in a reader's way.
    fn statement(&self, instruction: &Instruction, place: (Block, usize)) -> Option<String> {
        match (instruction.opcode, instruction.operands[0]) {
            (Opcode::Jump | Opcode::Branch | Opcode::BranchUnlessEqualFloats, _) => None,
            (Opcode::Unwind, Operand::Immediate(rule)) => {
                let rule = &self.routine.pool.unwind_rules[rule as usize];
                self.in_file.map(|_| syntax::unwind_rule(rule))
            }
            (Opcode::DebugMark, Operand::Immediate(mark)) => {
                self.in_file.map(|file| dwarf::mark_label(file.position, mark as u32) + ":")
            }
            (Opcode::Label, Operand::Immediate(position)) => {
                let Label { global, number, .. } = self.routine.pool.labels[position as usize];
                let nop = LONG_NOP.map(|byte| format!("{byte:#x}")).join(", ");
                let name = self.symbol(Referent::Symbol(Symbol::Global(global)));
                Some(format!(".byte   {nop}; {name}: .long {number}  # nopl"))
            }
            (Opcode::Assembly, Operand::Immediate(number)) => {
                // Layout may have copied the instruction, so its place is what makes it unique.
                let function = self.in_file.map_or(0, |file| file.position);
                let unique = format!("{}{:06}{:06}", function + 1, place.0.index(), place.1);
                let text = self.inline(&self.routine.pool.assemblies[number as usize], &unique);
                let origin =
                    self.in_file.and_then(|file| syntax::origin(instruction.span, file.files));
                Some(syntax::verbatim(&text, origin))
            }
            (Opcode::Call, _) if instruction.room > 0 => {
                let nop = ROOM_NOP.map(|byte| format!("{byte:#x}")).join(", ");
                let (call, room) = (self.instruction(instruction), instruction.room);
                Some(format!("{call}; .byte {nop}; .long {room}  # nopl"))
            }
            _ => Some(self.instruction(instruction)),
        }
    }

    pub(super) fn instruction(&self, instruction: &Instruction) -> String {
        let instruction = as_encoded(*instruction);
        let Instruction { opcode, size, condition, operands, .. } = instruction;
        let suffix = |letters: &'static str| &letters[size as usize..][..1];
        let mnemonic =
            opcode.description().mnemonic.replace('%', suffix("bwlq")).replace('#', suffix("bwdq"));
        let mnemonic =
            mnemonic.replace('@', suffix("sssd")).replace('?', condition.encodings().suffix);
        if let Some(avx) = self.routine.avx_form(&instruction) {
            return format!("v{mnemonic:<6} {}", self.avx_operands(&avx, size));
        }
        let sizes = [size, opcode.source_size().unwrap_or(size), size];
        let named = operands
            .into_iter()
            .zip(sizes)
            .filter_map(|(operand, size)| self.operand(operand, size));
        let mut named: Vec<_> = named.rev().collect();
        named.extend(opcode.stack_operands().iter().rev().map(|depth| format!("%st({depth})")));
        match (opcode, operands[0]) {
            (Opcode::Assembly, Operand::Immediate(number)) => {
                return self
                    .inline(&self.routine.pool.assemblies[number as usize], "")
                    .replace('\n', "; ");
            }
            (Opcode::Clear, _) => named.push(named[0].clone()),
            (
                Opcode::Call | Opcode::TailCall | Opcode::JumpIndirect | Opcode::JumpToLabel,
                Operand::Register(_) | Operand::Memory(_),
            ) => {
                named = Vec::from_iter(named.pop().map(|target| format!("*{target}")));
            }
            (Opcode::CallForThreadLocal, _) => {
                return format!(
                    "data16 leaq {}(%rip), %rdi; .value 0x6666; rex64 call __tls_get_addr@PLT",
                    named[0]
                );
            }
            _ => {}
        }
        format!("{mnemonic:<7} {}", named.join(", ")).trim_end().into()
    }

    fn avx_operands(&self, avx: &Avx, size: Size) -> String {
        let named = avx.operands.iter().rev().filter_map(|&(operand, is_wide)| {
            let text = self.operand(operand, size)?;
            Some(if is_wide { text.replace("%xmm", "%ymm") } else { text })
        });
        Vec::from_iter(named).join(", ")
    }

    pub(super) fn operand(&self, operand: Operand, size: Size) -> Option<String> {
        Some(match operand {
            Operand::Register(own) => self.register(own, size),
            Operand::Immediate(value) => format!("${value}"),
            Operand::Memory(memory) => self.memory(memory),
            Operand::Callee(number) => self.reference(number),
            Operand::None | Operand::Table(_) | Operand::Implied(..) => return None,
        })
    }

    fn memory(&self, Memory { base, index, displacement }: Memory) -> String {
        let (symbol, register) = match base {
            Base::None | Base::Thread => (String::new(), String::new()),
            Base::Register(base) => (String::new(), self.register(base, Size::Quad)),
            Base::Slot(slot) => (slot.to_string(), String::new()),
            Base::Arguments => ("arguments".into(), String::new()),
            Base::Canary => ("canary".into(), String::new()),
            Base::Growth => ("growth".into(), String::new()),
            Base::Reference(number) => (self.reference(number), "%rip".into()),
            Base::Literal(number) => (self.label("C", number as usize), "%rip".into()),
            Base::Table(number) => (self.label("T", number as usize), "%rip".into()),
        };
        let offset = match displacement {
            0 if !symbol.is_empty() || !register.is_empty() => symbol,
            _ if symbol.is_empty() => displacement.to_string(),
            _ => format!("{symbol}{displacement:+}"),
        };
        let offset = if base == Base::Thread { format!("%fs:{offset}") } else { offset };
        match index {
            Some((index, scale)) => {
                format!("{offset}({register},{},{scale})", self.register(index, Size::Quad))
            }
            None if register.is_empty() => offset,
            None => format!("{offset}({register})"),
        }
    }

    /// A virtual register is shown with the variable that it holds.
    pub(super) fn register(&self, register: Register, size: Size) -> String {
        match register {
            Register::Virtual(own) => match self.routine.function.name(own) {
                Some(name) => format!("%{own}.{name}"),
                None => format!("%{own}"),
            },
            Register::Physical(_) => {
                let name = format!("%{:?}", sized(register, size)).to_lowercase();
                // Intel's `r8l` is the assembler's `r8b`.
                if size == Size::Byte && name.starts_with("%r") {
                    name.replace('l', "b")
                } else {
                    name
                }
            }
        }
    }

    fn reference(&self, number: u32) -> String {
        let (referent, kind) = self.routine.pool.references[number as usize];
        let relocation = match kind {
            FixupKind::Call if !self.compiler.binds_locally(referent) => "@PLT",
            FixupKind::Call | FixupKind::Relative => "",
            FixupKind::Got => "@GOTPCREL",
            FixupKind::ThreadLocalDynamic => "@tlsgd",
            FixupKind::ThreadLocalGot => "@gottpoff",
        };
        self.symbol(referent) + relocation
    }

    /// A file with a name that has no spelling is refused, but a reader can make do.
    pub(super) fn symbol(&self, referent: Referent) -> String {
        let declarations = self.compiler.declarations();
        syntax::symbol(referent, declarations)
            .unwrap_or_else(|| syntax::string(referent.name(declarations).as_bytes()))
    }

    fn block_label(&self, block: Block) -> String {
        self.label("", block.index())
    }

    fn label(&self, kind: &str, number: usize) -> String {
        match self.in_file {
            Some(file) => format!(".L{kind}{}_{number}", file.position),
            None => format!(".L{kind}{number}"),
        }
    }
}

/// `instruction` with the size and the constants that its encoding has.
fn as_encoded(mut instruction: Instruction) -> Instruction {
    let Instruction { opcode, size, operands, .. } = &mut instruction;
    match (*opcode, operands) {
        // Writing 32 bits clears the rest, and is the shortest way to load such a constant.
        (Opcode::Mov, [Operand::Register(_), Operand::Immediate(value), _])
            if *size < Size::Quad || u32::try_from(*value).is_ok() =>
        {
            *size = Size::Long;
        }
        // The order of the lanes is a pattern of bits, and has no sign.
        (Opcode::Pshufd, [_, _, Operand::Immediate(order)]) => *order &= 0xff,
        _ => {}
    }
    instruction
}

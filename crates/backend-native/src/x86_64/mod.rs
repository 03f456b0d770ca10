//! All that is particular to x86-64 Linux: from SSA form to the bytes of a function.
//!
//! | step | module |
//! | --- | --- |
//! | select instructions on virtual registers, and follow the calling convention | [`select`] |
//! | allocate registers | `altitude_rtl` |
//! | leave by a jump to the last callee, and set up the frame late | [`sibling_calls`], [`shrink_wrap`] |
//! | lay out the blocks, and copy short ones over the jumps to them | `altitude_rtl`, [`tails`] |
//! | improve neighbouring instructions | [`peephole`] |
//! | keep the upper halves of vector registers where they are needed, and only there | [`avx`] |
//! | add the prologue and the epilogues | [`frame`] |
//! | say where a debugger finds the variables | [`debug`] |
//! | encode, or list | [`encode`], [`listing`] |

mod avx;
mod debug;
mod encode;
mod frame;
mod homes;
mod instruction;
mod jumps;
pub(crate) mod linking;
mod listing;
mod opcodes;
mod peephole;
mod registers;
mod select;
mod shrink_wrap;
mod sibling_calls;
mod tails;
mod template;

use altitude_base::target::FeatureLevel;
use altitude_base::{Diagnostic, FuncId, Lines, Span};
use altitude_rtl::{self as rtl, Block, Strategy};

use self::debug::Observer;
use self::instruction::{Instruction, Operand, Pool};
use self::listing::Listing;
use self::opcodes::{Opcode, Size};
use crate::Allocation;
use crate::assembly::syntax::InFile;
use crate::code::{Code, StandingFrame};
use crate::compile::Compiler;
use crate::dwarf::trail::Trail;

/// What the stack pointer is a multiple of at a call.
const STACK_ALIGN: u32 = 16;
/// The size of a page.
pub(crate) const PAGE: u64 = 4096;
/// Where a thread's own block has the lowest address that its frames may reach. The C library keeps
/// this word for GCC's split stacks, and it starts as zero.
pub(crate) const STACK_LIMIT: i32 = 0x70;
/// The most bytes of slots in a frame: 32-bit displacements must reach them, and the arguments too.
const FRAME_LIMIT: u64 = 1 << 30;
/// The most bytes of globals in a module: 32-bit displacements must span them, and the code too.
pub(crate) const DATA_LIMIT: u64 = 7 << 28;

/// A function as machine instructions.
pub(crate) struct Routine {
    function: rtl::Function<Instruction>,
    pool: Pool,
    frame: frame::Needs,
    strategy: Strategy,
    features: FeatureLevel,
    has_wide_vectors: bool,
    standing: StandingFrame,
    /// For a debugger: first the observer, and in the end what that has found.
    observer: Option<Box<Observer>>,
    trail: Option<Box<Trail>>,
}

impl Routine {
    /// The instructions of the function `id`, on virtual registers.
    pub(crate) fn select(compiler: &Compiler<'_>, id: FuncId) -> Result<Self, Diagnostic> {
        let mut routine = select::select(compiler, id)?;
        rtl::remove_unreachable_blocks(&mut routine.function);
        if routine.strategy == Strategy::Thorough {
            peephole::share_address_arithmetic(&mut routine.function);
            rtl::estimate_frequencies(&mut routine.function);
        }
        Ok(routine)
    }

    /// The function `id`, ready to be encoded.
    pub(crate) fn compile(compiler: &Compiler<'_>, id: FuncId) -> Result<Self, Diagnostic> {
        let mut routine = Self::select(compiler, id)?;
        let (prototype, options) = (compiler.declarations().function(id), compiler.options);
        let allocation = routine.allocate(compiler);
        if options.verify || cfg!(debug_assertions) {
            let checked =
                rtl::verify(&routine.function).and_then(|()| allocation.check(&routine.function));
            // This is a fault of the back end, and no refusal of the program.
            checked
                .unwrap_or_else(|fault| panic!("in `{}`: {}", prototype.name(), fault.message()));
        }
        let body = compiler.module.body(id).expect("it has been selected");
        let mut observer = routine.observer.take();
        routine.function = match &mut observer {
            Some(observer) => {
                allocation.apply_watched(routine.function, |original, new, places| {
                    new.moment =
                        original.moment.map(|moment| observer.allocate(body, moment, places));
                })
            }
            None => allocation.apply(routine.function),
        };
        if routine.strategy == Strategy::Thorough {
            if !options.keeps_callers {
                sibling_calls::make_jumps(&mut routine);
                rtl::remove_unreachable_blocks(&mut routine.function);
            }
            let file = routine.registers(compiler);
            let general = file.registers(registers::GENERAL);
            shrink_wrap::shrink_wrap(&mut routine, general, observer.as_deref_mut());
            rtl::lay_out_blocks(&mut routine.function);
            tails::duplicate(&mut routine.function);
        }
        peephole::improve(&mut routine.function, routine.features, observer.as_deref_mut());
        if routine.has_wide_vectors {
            avx::mind_upper_halves(&mut routine.function);
        }
        routine.place_labels();
        let layout = frame::add(&mut routine, FRAME_LIMIT).ok_or_else(|| {
            let construct =
                format!("a frame of more than {} MiB in native code", FRAME_LIMIT >> 20);
            Diagnostic::unsupported(prototype.span(), construct)
        })?;
        routine.standing = layout.standing();
        routine.trail = observer.map(|observer| {
            observer.into_trail(body, &mut routine.function, &layout, routine.strategy).into()
        });
        Ok(routine)
    }

    /// The registers that may be allocated.
    fn registers(&self, compiler: &Compiler<'_>) -> rtl::RegisterFile {
        registers::file(self.frame.reserved(), compiler.options.registers.unwrap_or(usize::MAX))
    }

    fn allocate(&self, compiler: &Compiler<'_>) -> rtl::Allocation {
        rtl::allocate(&self.function, &self.registers(compiler), self.strategy)
    }

    /// Where the allocator puts the values of a selected routine.
    pub(crate) fn allocation(&self, compiler: &Compiler<'_>) -> Allocation {
        homes::describe(
            &Listing { routine: self, compiler, in_file: None },
            &self.allocate(compiler),
        )
    }

    /// The bytes of a compiled routine, and if it `has_lines` where in the source they come from.
    pub(crate) fn encode(mut self, has_lines: bool) -> Code {
        let (trail, standing) = (self.trail.take(), std::mem::take(&mut self.standing));
        Code { trail, standing, ..encode::encode(&self, has_lines) }
    }

    /// Where its first piece of inline assembly is, if it has any.
    pub(crate) fn inline_assembly(&self) -> Option<Span> {
        if self.pool.assemblies.is_empty() {
            return None;
        }
        let blocks = self.function.blocks().map(|block| self.function.block(block));
        let mut instructions = blocks.flat_map(|block| block.instructions());
        instructions.find(|one| one.opcode == Opcode::Assembly).map(|found| found.span)
    }

    /// The text of a selected routine.
    pub(crate) fn blocks(&self, compiler: &Compiler<'_>) -> Lines {
        Listing { routine: self, compiler, in_file: None }.blocks()
    }

    /// The text of a compiled routine: for a reader, or for the assembler if it is `in_file`.
    pub(crate) fn assembly(&self, compiler: &Compiler<'_>, in_file: Option<InFile<'_>>) -> Lines {
        Listing { routine: self, compiler, in_file }.assembly()
    }

    /// Starts the code of each label with its global, whose end is then the place to jump to.
    fn place_labels(&mut self) {
        let Self { function, pool, .. } = self;
        // Layout may have copied the jump, but then all the copies have the same edges.
        let is_dispatch = |&block: &Block| {
            function
                .block(block)
                .instructions()
                .last()
                .is_some_and(|last| last.opcode == Opcode::JumpToLabel)
        };
        let Some(dispatch) = function.blocks().find(is_dispatch) else { return };
        for (position, label) in (0i64..).zip(&pool.labels) {
            let target = function.block(dispatch).edges()[label.edge].target();
            let global = Instruction::new(Opcode::Label, Size::Quad, (position,), Span::NONE);
            function.block_mut(target).instructions_mut().insert(0, global);
        }
    }

    /// The block that each entry of each jump table leads to.
    fn table_targets(&self) -> Vec<Vec<Block>> {
        let mut targets = vec![Vec::new(); self.pool.tables.len()];
        for block in self.function.blocks().map(|block| self.function.block(block)) {
            // Layout may have copied the jump, but then all the copies have the same edges.
            if let Some(Instruction { operands: [_, Operand::Table(table), _], .. }) =
                block.instructions().last()
                && targets[*table as usize].is_empty()
            {
                let entries = self.pool.tables[*table as usize].iter();
                targets[*table as usize] =
                    entries.map(|&edge| block.edges()[edge as usize].target()).collect();
            }
        }
        targets
    }
}

//! Instruction selection, by maximal munch.
//!
//! Blocks are taken in postorder and each from its end, so every user of a value is selected before
//! its definition. A user either asks for the value in a register, or covers the definition with
//! its own pattern, as an address covers an addition. A definition that has no effect, and whose
//! register nobody has asked for, gets no code.
//!
//! | in SSA form | in the code |
//! | --- | --- |
//! | an address | base, scaled index and displacement, taken from the sums that make it |
//! | a load with one user | an operand of that user, if no store or call comes between; with a store back, one instruction |
//! | a comparison | flags, which a branch or a `cmov` reads directly |
//! | an integer of 8 or 16 bits | computed in 32; the bits above a value may hold anything |
//! | a division by a constant | a multiplication by the reciprocal |
//! | a constant | an immediate, or made where it is used; for a small loop without calls, once before it |
//! | a switch | a binary search over ranges of cases and jump tables |
//! | `copy_bytes`, `zero_bytes` | moves, for a constant size up to 128 bytes; else `memmove` and `memset` |
//! | an aggregate that travels in registers | a slot, unless its words are stored and loaded within a block, as after `unbox` |
//! | trailing zeros, without `tzcnt` | `rep bsf`, on a register that holds the result for zero |
//! | `prefetch` | `prefetcht0` |
//! | a volatile access | one `mov`, never a part of another instruction |
//! | an atomic access | one `mov`, with `mfence` after a store |
//! | an atomic update | `xchg`, `lock xadd` or `lock cmpxchg` |
//! | an operation on 80-bit floats | loads onto the x87's stack, one instruction, and a store: the stack is empty between operations |
//! | inline assembly | one instruction on fixed registers, which selection chooses as it does those of a call |
//! | `guarded` | a canary from `%fs:40` between the slots and the saved registers, which is checked before each return |
//! | a slot aligned to more than 16 bytes | a realigned stack pointer |
//! | a frame larger than a page, `stack_alloc` | the stack pointer goes down with a probe of each page |
//! | a thread-local | the initial-exec model; in a shared library, the general dynamic one |
//! | a trap | `ud2` |
//!
//! The second return of `setjmp` comes along an edge that no allocator sees. A function that calls
//! anything marked `returns_twice` is therefore left unoptimized, where each value that lives
//! across a call has a slot of its own.
//!
//! A label is a global that holds a number, and `goto *p` is a switch on the number before `p`. The
//! back end makes each global the tail of a `nop` at the start of its label's code. So `p` is the
//! address of that code, and the switch is `jmp *p`, which layout copies into each handler. The
//! number can still be read, so a copy of the function that some pass has made is right too, with
//! an ordinary switch.
//!
//! Each call follows its own signature, whatever the callee's declaration says.
//!
//! - No byte past the end of an aggregate is read or written, whether it travels in registers or on
//!   the stack.
//! - A variadic definition saves the registers that may hold arguments, so its `va_list` can be
//!   passed to C.

mod assembly;
mod calls;
mod conditions;
mod control;
mod conversions;
mod division;
mod emit;
mod extended;
mod guard;
mod integers;
mod labels;
mod mathematics;
mod memory;
mod operands;
mod overflow;
mod parameters;
mod shuffles;
mod survey;
mod switches;
mod tail_calls;
mod transit;
mod vectors;

use altitude_base::target::FeatureLevel;
use altitude_base::{
    BinOp, BitSet, Diagnostic, FuncId, IdVec, Intrinsic, Mode, Prototype, Span, Type,
};
use altitude_rtl::{self as rtl, Register, RegisterSet, Role, SlotId, Strategy, Virtual};
use altitude_ssa::tools::Likelihood;
use altitude_ssa::{self as ssa, Op, User, Value};
use rustc_hash::FxHashMap;

use self::emit::Kind;
use self::operands::Constants;
use self::survey::Survey;
use super::debug::{Counterparts, Observer};
use super::instruction::{Base, Instruction, Memory, Operand, Pool};
use super::opcodes::{Opcode, Size};
use super::registers::RSP;
use super::{Routine, STACK_ALIGN, frame};
use crate::compile::Compiler;

/// A selection under way.
struct Selector<'a> {
    compiler: &'a Compiler<'a>,
    prototype: &'a Prototype,
    body: &'a ssa::Function,
    survey: Survey,
    likelihood: Likelihood<'a>,
    function: rtl::Function<Instruction>,
    pool: Pool,
    frame: frame::Needs,
    features: FeatureLevel,
    has_wide_vectors: bool,
    /// The block whose switch becomes a jump to the address of a label.
    dispatch: Option<ssa::Block>,
    /// The counterpart of each block and of each slot.
    blocks: IdVec<ssa::Block, rtl::Block>,
    slots: IdVec<ssa::SlotId, SlotId>,
    /// The register of each value that has been asked for.
    registers: IdVec<Value, Option<Virtual>>,
    /// The phis of narrow integers whose registers have zeros above them.
    zero_extended_phis: BitSet<Value>,
    /// What the parameters that stand for aggregates point to.
    homes: FxHashMap<Value, Memory>,
    /// The slots that aggregates pass through, and which hold no variable.
    in_transit: Vec<SlotId>,
    /// In a variadic function, where the registers that may hold arguments are kept.
    save_area: Option<Memory>,
    /// Where values pass to and from the x87, if any do.
    transfer_slot: Option<Memory>,
    /// The registers of each piece of inline assembly, and its place.
    taken_by_assembly: Vec<(RegisterSet, Span)>,
    constants: Constants,
    /// The block, the place in the source and the [epoch](Survey) of what is being selected.
    block: ssa::Block,
    span: Span,
    epoch: u32,
    /// The instruction of the block that its terminator has taken in: a tail call, or a checked sum.
    done_by_terminator: Option<Value>,
    /// Its instructions so far, in their order.
    code: Vec<Instruction>,
    observer: Option<Box<Observer>>,
}

pub(super) fn select(compiler: &Compiler<'_>, id: FuncId) -> Result<Routine, Diagnostic> {
    let prototype = compiler.declarations().function(id);
    let Some(body) = compiler.module.body(id) else {
        let message = format!("`{}` has no body to compile", prototype.name());
        return Err(Diagnostic::error(prototype.span(), message));
    };
    // The second return of `setjmp` comes along an edge that no allocator sees. Only the quick one
    // gives each value that lives across a call a slot which nothing else is ever put in.
    let is_optimizing =
        compiler.options.optimizes(id) && !body.is_reentered(compiler.declarations());
    let wants_frame_pointer = !is_optimizing || compiler.options.frame_pointer;
    let mut function = rtl::Function::new();
    let mut selector = Selector {
        compiler,
        prototype,
        body,
        survey: Survey::of(body, is_optimizing),
        likelihood: Likelihood::of(body, compiler.declarations()),
        blocks: body.blocks().map(|_| function.add_block()).collect(),
        slots: body
            .slots()
            .values()
            .map(|slot| function.add_slot(slot.size(), slot.align()))
            .collect(),
        function,
        pool: Pool::default(),
        frame: frame::Needs {
            outgoing: 0,
            align: STACK_ALIGN,
            grows: false,
            wants_frame_pointer,
            is_guarded: guard::is_guarded(prototype, body),
            on_exhaustion: (compiler.options.on_exhaustion)
                .map(|handler| (handler as u64, prototype.span().to_bits())),
        },
        features: compiler.options.features(),
        has_wide_vectors: false,
        dispatch: None,
        registers: IdVec::filled(None, body.value_count()),
        zero_extended_phis: BitSet::new(body.value_count()),
        homes: FxHashMap::default(),
        in_transit: Vec::new(),
        save_area: None,
        transfer_slot: None,
        taken_by_assembly: Vec::new(),
        constants: Constants::default(),
        block: body.entry(),
        span: prototype.span(),
        epoch: 0,
        done_by_terminator: None,
        code: Vec::new(),
        observer: compiler.options.line_tables.then(|| Observer::new(body)).flatten(),
    };
    selector.house_parameters()?;
    selector.find_dispatch(id);
    if is_optimizing {
        selector.find_zero_extended_phis();
    }
    for &block in body.graph().reverse_postorder().iter().rev() {
        selector.block(block)?;
    }

    if is_optimizing {
        selector.bypass_slots_in_transit();
    }
    let aligns = selector.function.slots().values().map(|slot| slot.align());
    selector.frame.align = aligns.fold(selector.frame.align, u32::max);
    selector.check_frame_registers()?;
    let Selector { features, has_wide_vectors, .. } = selector;
    if has_wide_vectors && features < FeatureLevel::V3 {
        let refusal = selector.unsupported("a vector of 256 bits");
        return Err(refusal.with_help("it needs `-march=x86-64-v3`"));
    }
    let Selector { function, pool, frame, mut observer, registers, slots, homes, .. } = selector;
    if let Some(observer) = &mut observer {
        observer.finish_selection(Counterparts { registers, slots, homes });
    }
    let strategy = if is_optimizing { Strategy::Thorough } else { Strategy::Quick };
    Ok(Routine {
        function,
        pool,
        frame,
        strategy,
        features,
        has_wide_vectors,
        standing: Default::default(),
        observer,
        trail: None,
    })
}

impl Selector<'_> {
    fn block(&mut self, block: ssa::Block) -> Result<(), Diagnostic> {
        let (body, mut reversed) = (self.body, Vec::new());
        self.block = block;
        self.locate(body.terminator_span(block), self.survey.last_epoch(block));
        self.code = self.constants.take_hoisted(block);
        self.terminate()?;
        self.observe(User::Terminator(block), None);
        reversed.extend(self.code.drain(..).rev());

        let (last_epoch, insts) = (self.survey.last_epoch(block), body.insts(block).iter().rev());
        let mut order: Vec<_> = insts.map(|&inst| (self.is_put_off(inst), inst)).collect();
        order.sort_by_key(|&(is_put_off, _)| !is_put_off);
        // To a debugger, what is put off is part of the last instruction that is not.
        let last = order.iter().find(|&&(is_put_off, _)| !is_put_off).map(|&(_, inst)| inst);
        for (is_put_off, inst) in order {
            let op = body.op(inst).expect("a block's instructions are operations");
            let wanted = self.registers[inst];
            if self.done_by_terminator != Some(inst)
                && (wanted.is_some() || op.has_effect() || op.is_tail_call())
            {
                self.locate(
                    body.span(inst),
                    if is_put_off { last_epoch } else { self.survey.epoch(inst) },
                );
                if let Some((wanted, result)) = wanted.zip(self.operation(inst, op)?) {
                    self.deliver(wanted, result);
                }
                let place = User::Value(last.filter(|_| is_put_off).unwrap_or(inst));
                self.observe(place, self.registers[inst].map(|register| (inst, register)));
                reversed.extend(self.code.drain(..).rev());
            }
        }
        if block == body.entry() {
            self.span = Span::NONE;
            self.receive_parameters();
            if self.frame.is_guarded {
                self.set_canary();
            }
            reversed.extend(self.code.drain(..).rev());
        }
        reversed.reverse();
        *self.function.block_mut(self.blocks[block]).instructions_mut() = reversed;
        Ok(())
    }

    /// Whether `inst` is a step such as the `p + 1` of `*p++`, which nothing in its block needs. At
    /// the end of the block its operand has died, and the two can share a register.
    fn is_put_off(&self, inst: Value) -> bool {
        let amount = match self.body.op(inst) {
            Some(&Op::Binary(BinOp::Add | BinOp::Sub, _, _, amount)) => Some(amount),
            Some(Op::Address(at)) => at.index().map(|(amount, _)| amount),
            _ => None,
        };
        amount.is_some_and(|amount| self.immediate(amount).is_some())
            && !self.survey.is_used_at_home(inst)
    }

    /// Emits `op`, the operation of `inst`, and gives the register with its result.
    fn operation(&mut self, inst: Value, op: &Op<Value>) -> Result<Option<Virtual>, Diagnostic> {
        let is_vector = |value| self.ty(value).is_vector();
        Ok(Some(match *op {
            Op::Copy(a) => self.register(a),
            Op::Unary(op, a) if is_vector(a) || self.ty(a).is_float() => {
                self.vector_unary(op, a)?
            }
            Op::Unary(op, a) => self.unary(op, a)?,
            Op::Binary(op, mode, ..) if !matches!(mode, Mode::Plain | Mode::NoOverflow) => {
                return Err(self.unsupported(format!("an unexpanded checked `{}`", op.symbol())));
            }
            Op::Binary(op, _, a, b) if op.shuffles() => self.rearrange(op, a, b),
            Op::Binary(op, _, a, b) if self.ty(a).lane().is_float() => {
                self.float_binary(inst, op, a, b)?
            }
            Op::Binary(op, _, a, b) if is_vector(a) => self.vector_binary(inst, op, a, b)?,
            Op::Binary(op, mode, a, b) if op.divides() => self.divide(op, mode, a, b),
            Op::Binary(op, _, a, b) if BinOp::EXCESSES.contains(&op) => self.excess(op, a, b),
            Op::Binary(op, _, a, b) => self.binary(inst, op, a, b)?,
            Op::Compare(test, a, b) if is_vector(a) => self.vector_compare(test, a, b),
            Op::Compare(test, a, b) => self.truth_of(test, a, b),
            Op::Convert(how, to, a) if to.is_vector() || is_vector(a) => {
                self.vector_convert(how, to, a)?
            }
            Op::Convert(how, to, a) => self.convert(how, to, a)?,
            Op::Select(test, a, b) if is_vector(a) => self.blend(test, a, b),
            Op::Select(test, a, b) => self.choose(test, a, b),
            Op::Address(at) => {
                let memory = self.address(at);
                self.address_in_register(memory)
            }
            Op::Load(ty, _, at) => {
                let from = self.address(at);
                self.load(ty, from)
            }
            Op::Store(access, at, value) => return self.write(access, at, value).map(|()| None),
            Op::Call(_) if op.is_tail_call() => {
                return Err(self.unsupported("a tail call that is not just before a return"));
            }
            Op::Call(ref call) => return self.call(call),
            Op::Intrinsic(ref what, ref operands) => return self.intrinsic(what, operands),
            _ => return Err(self.unsupported("this operation")),
        }))
    }

    fn intrinsic(
        &mut self,
        what: &Intrinsic,
        operands: &[Value],
    ) -> Result<Option<Virtual>, Diagnostic> {
        match (what, operands) {
            (Intrinsic::CopyBytes, &[to, from, size]) => self.copy_bytes(to, from, size),
            (Intrinsic::ZeroBytes, &[to, size]) => self.zero_bytes(to, size),
            (Intrinsic::VaStart, &[list]) => self.start_variadic(list)?,
            (Intrinsic::Prefetch, &[at]) => {
                let at = self.pointee(at);
                self.emit(Opcode::Prefetch, Size::Quad, (at,));
            }
            (Intrinsic::Fence, []) => self.emit(Opcode::Mfence, Size::Quad, ()),
            (Intrinsic::StackAlloc, &[size]) => return Ok(Some(self.grow_stack(size))),
            (Intrinsic::StackSave, []) => {
                return Ok(Some(self.compute(Kind::Integer, Opcode::Mov, Size::Quad, RSP)));
            }
            (Intrinsic::StackRestore, &[mark]) => {
                let mark = self.register(mark);
                self.emit(Opcode::Mov, Size::Quad, (RSP, mark));
            }
            (Intrinsic::Unlikely | Intrinsic::Barrier, _) => {}
            (Intrinsic::Opaque(_), &[value]) => return Ok(Some(self.register(value))),
            (Intrinsic::AtomicExchange(_), &[at, value]) => {
                return Ok(Some(self.exchange(Opcode::Xchg, at, value, None)));
            }
            (Intrinsic::AtomicAdd(_), &[at, amount]) => {
                return Ok(Some(self.exchange(Opcode::Xadd, at, amount, None)));
            }
            (Intrinsic::CompareExchange(_), &[at, expected, value]) => {
                return Ok(Some(self.exchange(Opcode::Cmpxchg, at, expected, Some(value))));
            }
            (&Intrinsic::Extended(op), _) => return self.extended_operation(op, operands),
            (Intrinsic::Assembly(code), _) => return self.assembly(code, operands),
            (Intrinsic::FrameAddress, []) => {
                // It points just below the return address, which lies just below the arguments.
                self.frame.wants_frame_pointer = true;
                return Ok(Some(self.address_in_register(Memory::at(Base::Arguments).plus(-16))));
            }
            (Intrinsic::Fault, []) => self.emit(Opcode::Ud2, Size::Quad, ()),
            _ => return Err(self.unsupported(format!("an unexpanded `{}`", what.name()))),
        }
        Ok(None)
    }

    /// A pointer to `size` new bytes of the frame.
    fn grow_stack(&mut self, size: Value) -> Virtual {
        self.frame.grows = true;
        let size = self.register(size);
        self.arithmetic(Opcode::GrowStack, Size::Quad, size, Operand::None);
        self.compute(Kind::Integer, Opcode::Lea, Size::Quad, Memory::at(Base::Growth))
    }

    /// Has `result` end up in the register `wanted`. If the pattern has just made it, that takes no copy.
    fn deliver(&mut self, wanted: Virtual, result: Virtual) {
        let is_result = |register: &Register| *register == result.into();
        let mut is_fresh = false;
        for instruction in &mut self.code {
            instruction.for_each_named(|register, role| {
                is_fresh |= role == Role::Write && is_result(register);
                if is_fresh && is_result(register) {
                    *register = wanted.into();
                }
            });
        }
        if !is_fresh && wanted != result {
            self.copy(wanted, result);
        }
    }

    /// Tells the observer that the instructions so far run where `place` stands, and compute `result`.
    fn observe(&mut self, place: User, result: Option<(Value, Virtual)>) {
        if let Some(observer) = &mut self.observer {
            observer.select((self.block, place), result, &mut self.code, &mut self.function);
        }
    }

    fn locate(&mut self, span: Span, epoch: u32) {
        (self.span, self.epoch) = (span, epoch);
    }

    fn ty(&self, operand: Value) -> Type {
        self.body.ty(operand).expect("an operand has a type")
    }

    fn unsupported(&self, construct: impl Into<String>) -> Diagnostic {
        let span = if self.span == Span::NONE { self.prototype.span() } else { self.span };
        Diagnostic::unsupported(span, construct.into() + " in native code")
    }
}

//! The interpreter's loop. Calls push frames on a stack of words, never on the host's stack.

#![deny(clippy::wildcard_enum_match_arm)]

use std::cell::OnceCell;

use altitude_base::{FuncId, Mode, Module, Param, Scalar, Span, eval};
use altitude_machine::{Exit, Host, Interpreter, Machine, Stop, call_import, start};
use slotmap::SecondaryMap;

use super::routine::{Register, Routine, Step};
use super::{Body, EdgeCopy, vectors};
use crate::{Address, Call, Op, Terminator};

/// Runs `module`, which must have been verified, from its entry. `copies` gives what happens on
/// the edges of a function.
pub fn execute<B: Body>(
    module: &Module<B>,
    host: Host<'_>,
    copies: impl Fn(&B) -> Vec<EdgeCopy<B::Operand>>,
) -> Result<Exit, Stop> {
    let routines: SecondaryMap<_, _> =
        module.bodies().map(|(id, _)| (id, OnceCell::new())).collect();
    let prepare = |id, machine: &Machine<'_>| {
        let body = module.body(id).expect("only bodies have routines");
        Routine::new(body, copies(body), machine)
    };
    let mut executor = Executor {
        machine: Machine::new(module.declarations(), host)?,
        routines: &routines,
        prepare: &prepare,
        registers: Vec::new(),
        callers: Vec::new(),
        words: Vec::new(),
    };
    let ending = start(&mut executor);
    for (id, body) in module.bodies() {
        if let Some(routine) = routines[id].get() {
            executor.machine.profile(id, || routine.block_counts(body.node_count()));
        }
    }
    ending
}

struct Executor<'a> {
    machine: Machine<'a>,
    /// Each function is prepared when it is first called.
    routines: &'a SecondaryMap<FuncId, OnceCell<Routine>>,
    prepare: &'a dyn Fn(FuncId, &Machine<'_>) -> Routine,
    /// The frames of all calls in progress.
    registers: Vec<u64>,
    callers: Vec<Frame<'a>>,
    /// Arguments on their way to a callee, or the copies of an edge on their way.
    words: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    routine: &'a Routine,
    /// Where its registers start.
    base: usize,
    /// The step that is running.
    step: usize,
}

/// Why a frame stops running.
enum Transfer<'a> {
    Call(&'a Call<Register>),
    Return(u64),
}

impl<'a> Interpreter<'a> for Executor<'a> {
    fn machine(&mut self) -> &mut Machine<'a> {
        &mut self.machine
    }

    fn call(&mut self, function: FuncId, args: &[Scalar], site: Span) -> Result<u64, Stop> {
        let Some(routine) = self.routine(function) else {
            return call_import(self, function, args, site);
        };
        self.words.clear();
        self.words.extend(args.iter().map(|arg| arg.word()));
        let mut frame = self.enter(function, routine, &[], site)?;
        self.finish(&mut frame).map_err(|stop| stop.at(frame.routine.spans[frame.step]))
    }
}

impl<'a> Executor<'a> {
    #[inline]
    fn routine(&self, function: FuncId) -> Option<&'a Routine> {
        Some(self.routines.get(function)?.get_or_init(|| (self.prepare)(function, &self.machine)))
    }

    /// Makes the frame of a call whose arguments are in `words`.
    #[inline]
    fn enter(
        &mut self,
        function: FuncId,
        routine: &'a Routine,
        passed: &[Param],
        site: Span,
    ) -> Result<Frame<'a>, Stop> {
        self.machine.enter(function, &mut self.words, passed, routine.template.len(), site)?;
        self.push_frame(routine)
    }

    #[inline]
    fn push_frame(&mut self, routine: &'a Routine) -> Result<Frame<'a>, Stop> {
        self.machine.spend(routine.edges[Routine::ENTRY as usize].take())?;
        let base = self.registers.len();
        self.registers.extend_from_slice(&routine.template);
        let registers = &mut self.registers[base..];
        for (&param, &word) in routine.params.iter().zip(&self.words) {
            registers[param as usize] = word;
        }
        for &(register, size) in &routine.slots {
            registers[register as usize] = self.machine.local(size)?;
        }
        Ok(Frame { routine, base, step: 0 })
    }

    /// Runs until the call in `frame` returns. After a stop, `frame` is where it happened.
    fn finish(&mut self, frame: &mut Frame<'a>) -> Result<u64, Stop> {
        let depth = self.callers.len();
        loop {
            let result = match self.advance(frame)? {
                Transfer::Call(call) => {
                    let registers = &self.registers[frame.base..];
                    let callee =
                        self.machine.memory().function(registers[call.callee() as usize])?;
                    let site = frame.routine.spans[frame.step];
                    if let Some(routine) = self.routine(callee) {
                        self.words.clear();
                        self.words.extend(call.args().iter().map(|&arg| registers[arg as usize]));
                        let (passed, size) = (call.signature().params(), routine.template.len());
                        if call.signature().is_tail_call() {
                            self.machine.enter_instead(callee, &mut self.words, passed, size)?;
                            self.registers.truncate(frame.base);
                            *frame = self.push_frame(routine)?;
                        } else {
                            let callee = self.enter(callee, routine, passed, site)?;
                            self.callers.push(std::mem::replace(frame, callee));
                        }
                        continue;
                    }
                    let args = scalars(frame.routine, registers, call.args());
                    call_import(self, callee, &args, site)?
                }
                Transfer::Return(word) => {
                    self.machine.leave();
                    self.registers.truncate(frame.base);
                    if self.callers.len() == depth {
                        return Ok(word);
                    }
                    *frame = self.callers.pop().expect("it is deeper than at the start");
                    word
                }
            };
            if let Step::Op(_, dest, _) = frame.routine.code[frame.step] {
                // Through a pointer of the wrong type, the callee may return another than expected.
                self.registers[frame.base + dest as usize] =
                    frame.routine.types[dest as usize].wrap(result);
            }
            frame.step += 1;
        }
    }

    /// Runs `frame` up to its next call or return.
    #[inline(always)]
    fn advance(&mut self, frame: &mut Frame<'a>) -> Result<Transfer<'a>, Stop> {
        let Self { machine, words, .. } = self;
        let (routine, registers) = (frame.routine, &mut self.registers[frame.base..]);
        loop {
            let read = |register: Register| registers[register as usize];
            let locate = |at| locate(registers, at);
            let edge = match routine.code[frame.step] {
                Step::Op(ref op, dest, ty) => {
                    registers[dest as usize] = match *op {
                        Op::Copy(a) => read(a),
                        Op::Unary(op, a) => eval::unary(op, ty, read(a)),
                        Op::Binary(op, mode, a, b) => eval::binary(op, ty, read(a), read(b))
                            .ok_or_else(|| Stop::division_by_zero(mode))?,
                        Op::Compare(test, a, b) => eval::compare(test, ty, read(a), read(b)).into(),
                        Op::Convert(how, to, a) => eval::convert(how, ty, to, read(a)),
                        Op::Select(test, a, b) => read(if read(test) != 0 { a } else { b }),
                        Op::Address(at) => locate(at),
                        Op::Load(ty, _, at) => machine.memory().load(locate(at), ty)?,
                        Op::Store(_, at, value) => {
                            machine.memory().store(
                                locate(at),
                                routine.types[value as usize],
                                read(value),
                            )?;
                            0
                        }
                        Op::Call(ref call) => return Ok(Transfer::Call(call)),
                        Op::Intrinsic(ref what, ref operands) => {
                            machine.intrinsic(what, &scalars(routine, registers, operands))?
                        }
                    };
                    frame.step += 1;
                    continue;
                }
                Step::Vector(ref op, dest) => {
                    vectors::execute(op, dest, &routine.types, registers, machine.memory())?;
                    frame.step += 1;
                    continue;
                }
                Step::Watched(op, [a, b], dest) => {
                    let (ty, left, right) = (routine.types[a as usize], read(a), read(b));
                    if eval::overflows(op, ty, left, right) {
                        return Err(Stop::overflow(op, ty, left, right));
                    }
                    registers[dest as usize] = eval::binary(op, ty, left, right)
                        .ok_or_else(|| Stop::division_by_zero(Mode::NoOverflow))?;
                    frame.step += 1;
                    continue;
                }
                Step::End(ref terminator, ty) => match *terminator {
                    Terminator::Jump(edge) => edge,
                    Terminator::Branch { test, left, right, then, otherwise } => {
                        if eval::compare(test, ty, read(left), read(right)) {
                            then
                        } else {
                            otherwise
                        }
                    }
                    Terminator::Switch(value, ref switch) => switch.target(read(value) as i64),
                    Terminator::Return(value) => {
                        return Ok(Transfer::Return(value.map_or(0, read)));
                    }
                    Terminator::Trap(ref reason) => return Err(Stop::abort(&**reason)),
                },
            };

            let edge = &routine.edges[edge as usize];
            machine.spend(edge.take())?;
            frame.step = edge.steps.start as usize;
            match routine.copies[edge.copies.start as usize..edge.copies.end as usize] {
                [] => {}
                [(dest, source)] => registers[dest as usize] = read(source),
                ref copies => {
                    words.clear();
                    words.extend(copies.iter().map(|&(_, source)| read(source)));
                    for (&(dest, _), &word) in copies.iter().zip(words.iter()) {
                        registers[dest as usize] = word;
                    }
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn locate(registers: &[u64], at: Address<Register>) -> u64 {
    let base = registers[at.base() as usize];
    match at.index() {
        Some((index, width)) => eval::element(base, registers[index as usize], width.into()),
        None => base,
    }
}

fn scalars(routine: &Routine, registers: &[u64], operands: &[Register]) -> Vec<Scalar> {
    let scalar =
        |&at: &Register| Scalar::from_bits(routine.types[at as usize], registers[at as usize]);
    operands.iter().map(scalar).collect()
}

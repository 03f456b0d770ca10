//! Executes one-address code, so a run tests the scheduler too. Calls push frames of their own,
//! never the host's.

#![deny(clippy::wildcard_enum_match_arm)]

use std::cell::OnceCell;

use altitude_base::{FuncId, Id, Mode, Param, Scalar, Signature, Span, Type, eval};
use altitude_machine::{Cause, Exit, Host, Interpreter, Machine, Stop, call_import, start};
use slotmap::SecondaryMap;

use crate::{Address, Code, Constant, Instruction, Module, Op, Operator, Target, schedule, verify};

/// Verifies `module`, schedules it for `target` and runs it from its entry.
pub fn run(module: &Module, target: Target, host: Host<'_>) -> Result<Exit, Stop> {
    verify(module)?;
    let routines = module.bodies().map(|(id, _)| (id, OnceCell::new())).collect();
    start(&mut Executor {
        machine: Machine::new(module.declarations(), host)?,
        module,
        target,
        routines: &routines,
        stack: Vec::new(),
        locals: Vec::new(),
        callers: Vec::new(),
        args: Vec::new(),
    })
}

struct Executor<'a> {
    machine: Machine<'a>,
    module: &'a Module,
    target: Target,
    /// Each function is scheduled when it is first called.
    routines: &'a SecondaryMap<FuncId, OnceCell<Routine>>,
    stack: Vec<u64>,
    /// For each call in progress, its locals and then the addresses of its slots.
    locals: Vec<u64>,
    /// Each with the signature of the call that it waits for.
    callers: Vec<(Frame<'a>, &'a Signature)>,
    /// Arguments on their way to a callee.
    args: Vec<u64>,
}

struct Routine {
    code: Code,
    /// For each `If`, `Else` and `While`, the instruction after which it may go on.
    jumps: Vec<usize>,
    has_result: bool,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    routine: &'a Routine,
    /// Where its locals start.
    base: usize,
    /// The height of the stack below its arguments.
    floor: usize,
    /// The instruction that is running.
    position: usize,
}

impl Routine {
    fn new(code: Code, has_result: bool) -> Self {
        let (mut jumps, mut open) = (vec![0; code.instructions().len()], Vec::new());
        for (position, instruction) in code.instructions().iter().enumerate() {
            if matches!(instruction, Instruction::Else | Instruction::End) {
                jumps[open.pop().expect("an `If` came before")] = position;
            } else if matches!(instruction, Instruction::While) {
                jumps[position] = open.pop().expect("a `Do` came before");
            }
            if matches!(instruction, Instruction::If | Instruction::Else | Instruction::Do) {
                open.push(position);
            }
        }
        Self { code, jumps, has_result }
    }

    /// How many words its frame takes.
    fn size(&self) -> usize {
        self.code.locals().len() + self.code.slots().len()
    }
}

impl Frame<'_> {
    fn span(&self) -> Span {
        self.routine.code.spans().get(self.position).copied().unwrap_or(Span::NONE)
    }
}

impl<'a> Interpreter<'a> for Executor<'a> {
    fn machine(&mut self) -> &mut Machine<'a> {
        &mut self.machine
    }

    fn call(&mut self, function: FuncId, args: &[Scalar], site: Span) -> Result<u64, Stop> {
        let Some(routine) = self.routine(function) else {
            return call_import(self, function, args, site);
        };
        self.args.clear();
        self.args.extend(args.iter().map(|arg| arg.word()));
        let mut frame = self.enter(function, routine, &[], site)?;
        self.finish(&mut frame).map_err(|stop| stop.at(frame.span()))
    }
}

impl<'a> Executor<'a> {
    fn routine(&self, function: FuncId) -> Option<&'a Routine> {
        Some(self.routines.get(function)?.get_or_init(|| {
            let graph = self.module.body(function).expect("only bodies have routines");
            Routine::new(schedule(graph, self.target), graph.results().len() == 1)
        }))
    }

    /// Makes the frame of a call whose arguments are in `args`.
    fn enter(
        &mut self,
        function: FuncId,
        routine: &'a Routine,
        passed: &[Param],
        site: Span,
    ) -> Result<Frame<'a>, Stop> {
        self.machine.enter(function, &mut self.args, passed, routine.size(), site)?;
        self.push_frame(routine)
    }

    fn push_frame(&mut self, routine: &'a Routine) -> Result<Frame<'a>, Stop> {
        let (code, base, floor) = (&routine.code, self.locals.len(), self.stack.len());
        self.locals.extend(code.locals().values().map(|&ty| self.machine.undefined(ty)));
        for slot in code.slots().values() {
            self.locals.push(self.machine.local(slot.size())?);
        }
        match self.target.has_arguments_in_locals {
            true => self.locals[base..][..self.args.len()].copy_from_slice(&self.args),
            false => self.stack.extend(&self.args),
        }
        Ok(Frame { routine, base, floor, position: 0 })
    }

    /// Runs until the call in `frame` returns. After a stop, `frame` is where it happened.
    fn finish(&mut self, frame: &mut Frame<'a>) -> Result<u64, Stop> {
        let depth = self.callers.len();
        loop {
            let (result, signature) = match self.advance(frame)? {
                Some((callee, signature)) => {
                    let (params, site) = (signature.params(), frame.span());
                    if let Some(routine) = self.routine(callee) {
                        self.args.clear();
                        self.args.extend(self.stack.drain(self.stack.len() - params.len()..));
                        if signature.is_tail_call() {
                            self.machine.enter_instead(
                                callee,
                                &mut self.args,
                                params,
                                routine.size(),
                            )?;
                            self.locals.truncate(frame.base);
                            self.stack.truncate(frame.floor);
                            *frame = self.push_frame(routine)?;
                        } else {
                            let callee = self.enter(callee, routine, params, site)?;
                            self.callers.push((std::mem::replace(frame, callee), signature));
                        }
                        continue;
                    }
                    let args = self.scalars(params.iter().map(Param::ty));
                    (call_import(self, callee, &args, site)?, signature)
                }
                None => {
                    let result = if frame.routine.has_result { self.pop() } else { 0 };
                    self.machine.leave();
                    self.locals.truncate(frame.base);
                    if self.callers.len() == depth {
                        return Ok(result);
                    }
                    let (caller, signature) =
                        self.callers.pop().expect("it is deeper than at first");
                    *frame = caller;
                    (result, signature)
                }
            };
            // Through a pointer of the wrong type, the callee may return another than expected.
            self.stack.extend(signature.result_type().map(|ty| ty.wrap(result)));
            frame.position += 1;
        }
    }

    /// Runs `frame` up to its next call, or to its end.
    #[inline(always)]
    fn advance(&mut self, frame: &mut Frame<'a>) -> Result<Option<(FuncId, &'a Signature)>, Stop> {
        let (Routine { code, jumps, .. }, base) = (frame.routine, frame.base);
        while let Some(instruction) = code.instructions().get(frame.position) {
            self.machine.spend(1)?;
            let height = self.stack.len();
            match *instruction {
                Instruction::Push(constant) => self.stack.push(match constant {
                    Constant::Scalar(value) => value.word(),
                    Constant::Symbol(symbol) => self.machine.address(symbol),
                    Constant::Slot(slot) => self.locals[base + code.locals().len() + slot.index()],
                    Constant::Undef(ty) => self.machine.undefined(ty),
                    _ => return Err(Stop::new(Cause::Unsupported, "this kind of constant")),
                }),
                Instruction::Apply(Operator::Op(ref op)) => self.op(op)?,
                Instruction::Apply(Operator::Call(callee, ref signature)) => {
                    return Ok(Some((callee, signature)));
                }
                Instruction::Apply(Operator::CallIndirect(ref signature)) => {
                    let pointer = self.pop();
                    return Ok(Some((self.machine.memory().function(pointer)?, signature)));
                }
                Instruction::Apply(Operator::Trap(ref reason)) => {
                    return Err(Stop::abort(&**reason));
                }
                Instruction::Copy(depth) => {
                    self.stack.push(self.stack[height - 1 - depth as usize])
                }
                Instruction::Move(depth) => {
                    self.stack[height - 1 - depth as usize..].rotate_left(1)
                }
                Instruction::Drop => _ = self.pop(),
                Instruction::Get(local) => self.stack.push(self.locals[base + local.index()]),
                Instruction::Set(local) => self.locals[base + local.index()] = self.pop(),
                Instruction::Tee(local) => {
                    self.locals[base + local.index()] = self.stack[height - 1]
                }
                Instruction::If | Instruction::While => {
                    if (self.pop() != 0) == matches!(instruction, Instruction::While) {
                        frame.position = jumps[frame.position];
                    }
                }
                Instruction::Else => frame.position = jumps[frame.position],
                Instruction::End | Instruction::Do => {}
            }
            frame.position += 1;
        }
        Ok(None)
    }

    #[inline(always)]
    fn op(&mut self, op: &Op<Type>) -> Result<(), Stop> {
        let result = match *op {
            Op::Unary(op, ty) => eval::unary(op, ty, self.pop()),
            Op::Binary(op, mode, ty, _) => {
                let (right, left) = (self.pop(), self.pop());
                let is_watched = mode == Mode::NoOverflow && self.machine.traps_on_overflow();
                if is_watched && eval::overflows(op, ty, left, right) {
                    return Err(Stop::overflow(op, ty, left, right));
                }
                eval::binary(op, ty, left, right).ok_or_else(|| Stop::division_by_zero(mode))?
            }
            Op::Compare(test, ty, _) => {
                let (right, left) = (self.pop(), self.pop());
                eval::compare(test, ty, left, right).into()
            }
            Op::Convert(how, to, from) => eval::convert(how, from, to, self.pop()),
            Op::Select(..) => {
                let (otherwise, then) = (self.pop(), self.pop());
                if self.pop() != 0 { then } else { otherwise }
            }
            Op::Address(at) => self.locate(at),
            Op::Load(ty, _, at) => {
                let address = self.locate(at);
                self.machine.memory().load(address, ty)?
            }
            Op::Store(_, at, ty) => {
                let (value, address) = (self.pop(), self.locate(at));
                return self.machine.memory().store(address, ty, value);
            }
            Op::Intrinsic(ref what, ref types) => {
                let operands = self.scalars(types.iter().copied());
                let result = self.machine.intrinsic(what, &operands)?;
                self.stack.extend(what.result_type().map(|_| result));
                return Ok(());
            }
            Op::Copy(_) | Op::Call(_) => unreachable!("the builder refuses them"),
            _ => return Err(Stop::new(Cause::Unsupported, "this operation on a stack machine")),
        };
        self.stack.push(result);
        Ok(())
    }

    #[inline(always)]
    fn locate(&mut self, at: Address<Type>) -> u64 {
        let top = self.pop();
        at.index().map_or(top, |(_, width)| eval::element(self.pop(), top, width.into()))
    }

    #[inline(always)]
    fn pop(&mut self) -> u64 {
        self.stack.pop().expect("the scheduler has put the operands there")
    }

    fn scalars(&mut self, types: impl ExactSizeIterator<Item = Type>) -> Vec<Scalar> {
        let words = self.stack.drain(self.stack.len() - types.len()..);
        types.zip(words).map(|(ty, word)| Scalar::from_bits(ty, word)).collect()
    }
}

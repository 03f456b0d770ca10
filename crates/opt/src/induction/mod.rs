//! Induction variables as recurrences.
//!
//! A value is an induction variable if it is `start + k * step` in iteration `k`, where neither
//! `start` nor `step` changes in the loop. That is the affine case `{start, +, step}` of the chains
//! of recurrences of Bachmann, Wang and Zima (1994). The *counters*, or basic induction variables,
//! are phis of the header, and every other is derived from one of them.

mod sum;
mod trip_count;

use altitude_base::graph::Loop;
use altitude_base::{BinOp, Conversion, Mode, Type};
use altitude_ssa::tools::Loops;
use altitude_ssa::{Address, Function, Op, Value};
use rustc_hash::FxHashMap;

pub(crate) use self::sum::{Expander, Sum};
pub(crate) use self::trip_count::ExitTest;
use crate::support::loop_body::Body;
use crate::support::op;

/// A phi of the header, to which each iteration adds the same amount.
#[derive(Clone, Debug)]
pub(crate) struct Counter {
    pub(crate) phi: Value,
    /// Its value in the next iteration.
    pub(crate) next: Value,
    pub(crate) start: Sum,
    pub(crate) step: Sum,
    /// Whether it is a pointer, or an integer whose signed value the program promises to fit.
    pub(crate) never_wraps: bool,
}

impl Counter {
    /// Its value after so many `iterations`.
    pub(crate) fn after(&self, iterations: &Sum) -> Option<Sum> {
        Some(self.step.times(iterations)?.plus(&self.start, 1))
    }
}

/// `start + k * step` in iteration `k`, counting from 0.
#[derive(Clone, Debug)]
pub(crate) struct Recurrence {
    pub(crate) start: Sum,
    pub(crate) step: Sum,
    /// The phi that it is derived from. An invariant has none.
    pub(crate) counter: Option<Value>,
    /// Whether it also gives the value extended to 64 bits, and not just the bits of its own type.
    pub(crate) is_exact: bool,
}

impl Recurrence {
    /// `self + other * factor`, if they are of one counter.
    fn plus(self, other: &Self, factor: i64) -> Option<Self> {
        if self.counter.zip(other.counter).is_some_and(|(a, b)| a != b) {
            return None;
        }
        Some(Self {
            start: self.start.plus(&other.start, factor),
            step: self.step.plus(&other.step, factor),
            counter: self.counter.or(other.counter),
            is_exact: self.is_exact && other.is_exact,
        })
    }

    fn times(self, factor: &Sum) -> Option<Self> {
        Some(Self { start: self.start.times(factor)?, step: self.step.times(factor)?, ..self })
    }
}

/// The induction variables of one innermost loop.
pub(crate) struct Induction<'l> {
    loops: &'l Loops,
    id: Loop,
    pub(crate) counters: Vec<Counter>,
    recurrences: FxHashMap<Value, Recurrence>,
}

impl<'l> Induction<'l> {
    /// Finds the counters of `body`, and in one walk what is derived from them.
    pub(crate) fn new(function: &Function, loops: &'l Loops, body: &Body) -> Self {
        let mut this =
            Self { loops, id: body.id, counters: Vec::new(), recurrences: FxHashMap::default() };
        for &phi in function.phis(body.header) {
            let Some(counter) = this.recognize(function, body, phi) else { continue };
            let is_exact = counter.never_wraps || function.type_of(phi) == Type::I64;
            let (start, step) = (counter.start.clone(), counter.step.clone());
            this.recurrences.insert(phi, Recurrence { start, step, counter: Some(phi), is_exact });
            this.counters.push(counter);
        }
        for (_, inst) in body.insts(function) {
            let mut is_derived = false;
            function.for_each_operand(inst, |operand| is_derived |= this.get(operand).is_some());
            if is_derived && let Some(recurrence) = this.derive(function, inst) {
                this.recurrences.insert(inst, recurrence);
            }
        }
        this
    }

    /// The recurrence of `value`, if it is an induction variable.
    pub(crate) fn get(&self, value: Value) -> Option<&Recurrence> {
        self.recurrences.get(&value)
    }

    pub(crate) fn is_invariant(&self, value: Value) -> bool {
        self.loops.is_invariant(self.id, value)
    }

    pub(crate) fn counter(&self, phi: Value) -> Option<&Counter> {
        self.counters.iter().find(|counter| counter.phi == phi)
    }

    /// The recurrence of the address `at`.
    pub(crate) fn address(&self, function: &Function, at: Address<Value>) -> Option<Recurrence> {
        let base = self.operand(function, at.base())?;
        let Some((index, width)) = at.index() else { return Some(base) };
        base.plus(&self.operand(function, index).filter(|index| index.is_exact)?, width.into())
    }

    /// The recurrence of an induction variable or an invariant.
    fn operand(&self, function: &Function, value: Value) -> Option<Recurrence> {
        if !self.is_invariant(value) {
            return self.get(value).cloned();
        }
        let start = Sum::of(function, value);
        Some(Recurrence { start, step: Sum::default(), counter: None, is_exact: true })
    }

    /// Follows the operand that comes round the loop back to `phi`, through additions of invariants.
    fn recognize(&self, function: &Function, body: &Body, phi: Value) -> Option<Counter> {
        let (ty, next) = (function.type_of(phi), function.operand_from(phi, body.latch));
        if !ty.is_integer() && ty != Type::Ptr {
            return None;
        }
        let is_invariant = |value| self.is_invariant(value);
        let (mut value, mut step, mut never_wraps) = (next, Sum::default(), true);
        while value != phi {
            let (rest, addend, factor, mode) = match *function.op(value)? {
                Op::Binary(BinOp::Add, mode, a, b) if is_invariant(a) => (b, a, 1, mode),
                Op::Binary(BinOp::Add, mode, a, b) => (a, b, 1, mode),
                Op::Binary(BinOp::Sub, mode, a, b) => (a, b, -1, mode),
                Op::Address(at) => {
                    let (index, width) = at.index()?;
                    (at.base(), index, width.into(), Mode::NoOverflow)
                }
                _ => return None,
            };
            if is_invariant(rest) || !is_invariant(addend) {
                return None;
            }
            (value, step) = (rest, step.plus(&Sum::of(function, addend), factor));
            never_wraps &= mode == Mode::NoOverflow;
        }
        let start = Sum::of(function, function.operand_from(phi, body.preheader));
        Some(Counter { phi, next, start, step, never_wraps })
    }

    fn derive(&self, function: &Function, inst: Value) -> Option<Recurrence> {
        let ty = function.ty(inst).filter(|&ty| ty.is_integer() || ty == Type::Ptr)?;
        match *op(function, inst) {
            Op::Address(at) => self.address(function, at),
            Op::Convert(how @ (Conversion::Signed | Conversion::Unsigned), _, from) => {
                let operand = self.get(from)?.clone();
                if ty.bits() < function.type_of(from).bits() {
                    return Some(Recurrence { is_exact: false, ..operand });
                }
                (how == Conversion::Signed && operand.is_exact).then_some(operand)
            }
            Op::Binary(operator, mode, a, b) => {
                let (a, b) = (self.operand(function, a)?, self.operand(function, b)?);
                let mut result = match operator {
                    BinOp::Add => a.plus(&b, 1)?,
                    BinOp::Sub => a.plus(&b, -1)?,
                    BinOp::Mul if b.counter.is_none() => a.times(&b.start)?,
                    BinOp::Mul if a.counter.is_none() => b.times(&a.start)?,
                    BinOp::Shl if b.counter.is_none() && ty == Type::I64 => {
                        a.times(&1_i64.wrapping_shl(b.start.as_constant()? as u32).into())?
                    }
                    _ => return None,
                };
                result.is_exact &= mode == Mode::NoOverflow || ty == Type::I64;
                Some(result)
            }
            _ => None,
        }
    }
}

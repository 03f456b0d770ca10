//! Conversions, and the choice of a width for each integer.
//!
//! C computes with `int`s, but the narrower the lanes, the fewer vectors they fill. An operation
//! moves to narrower lanes for either of two reasons: its result is known to fit in them, or only its
//! low bits are used, and those of a sum, a product or a mask come from the low bits of the operands.

use std::ops::Range;

use altitude_base::target::{Cost, Operation};
use altitude_base::{BinOp, Comparison, Conversion, Scalar, Type, UnOp, eval, recurse};
use altitude_hir::Expr;

use super::lanes::MISSING;
use super::{Result, Value, Walker};
use crate::analysis::Interval;
use crate::vectorize::plan::{Linear, StepId, Work, integer};

impl Walker<'_, '_> {
    /// The values of the integer step `id`, read as signed.
    pub(super) fn range(&self, id: StepId) -> Interval {
        if let Some(constant) = self.uniform(id) {
            return Interval { low: constant.signed().into(), high: constant.signed().into() };
        } else if let Work::Spread(Linear { first, stride: 0 }) = self.plan.steps[id].work
            && let Expr::Convert(how, narrow) = *self.function().expr(first)
            && self.repr(narrow).is_integer()
            && self.repr(narrow).size() < self.lane(id).size()
        {
            return Interval::of_type(self.repr(narrow).bits(), how == Conversion::Signed);
        }
        self.ranges.get(&id).copied().unwrap_or(Interval::of_type(self.lane(id).bits(), true))
    }

    /// The values of `a op b`, if it did not wrap around.
    pub(super) fn range_of(&self, op: BinOp, a: StepId, b: StepId) -> Option<Interval> {
        let (x, y, count) = (self.range(a), self.range(b), self.shift_count(b, self.lane(a)));
        // These operations are monotonic in each operand, so their extremes lie at the corners.
        let corners = |apply: fn(i128, i128) -> i128| {
            let results = [x.low, x.high].map(|a| [y.low, y.high].map(|b| apply(a, b)));
            Some(Interval {
                low: *results.as_flattened().iter().min()?,
                high: *results.as_flattened().iter().max()?,
            })
        };
        match op {
            BinOp::Add => corners(|a, b| a + b),
            BinOp::Sub => corners(|a, b| a - b),
            BinOp::Mul => corners(|a, b| a * b),
            BinOp::Shl if count.is_some() => corners(|a, b| a << b),
            BinOp::Shr if count.is_some() => corners(|a, b| a >> b),
            BinOp::ShrUnsigned if x.low >= 0 && count.is_some() => corners(|a, b| a >> b),
            BinOp::ShrUnsigned => Some(Interval {
                low: 0,
                high: Interval::of_type(self.lane(a).bits(), false).high >> count?,
            }),
            BinOp::And if x.low >= 0 || y.low >= 0 => Some(Interval {
                low: 0,
                high: [x, y].iter().filter(|one| one.low >= 0).map(|one| one.high).min()?,
            }),
            BinOp::And | BinOp::Or | BinOp::Xor => {
                let (lane, how) = self.fitting(x.hull(y), 1..self.lane(a).size())?;
                Some(Interval::of_type(lane.bits(), how == Conversion::Signed))
            }
            _ => None,
        }
    }

    /// The constant `count`, if lanes of type `lane` can be shifted so far.
    fn shift_count(&self, count: StepId, lane: Type) -> Option<u64> {
        self.uniform(count).map(Scalar::word).filter(|&count| count < lane.bits().into())
    }

    /// The narrowest integer of one of these `sizes` that holds `range`, and how it is extended.
    pub(super) fn fitting(&self, range: Interval, sizes: Range<u32>) -> Option<(Type, Conversion)> {
        let lanes = [Type::I8, Type::I16, Type::I32]
            .into_iter()
            .filter(|lane| sizes.contains(&lane.size()));
        let mut ways =
            lanes.flat_map(|lane| [(lane, Conversion::Unsigned), (lane, Conversion::Signed)]);
        ways.find(|&(lane, how)| {
            Interval::of_type(lane.bits(), how == Conversion::Signed).contains(range)
        })
    }

    /// What `whole` gives, which lies in `range` unless it wraps around. It is computed in the narrowest
    /// lanes that hold it and have at least `size` bytes.
    pub(super) fn in_fewest_bits(
        &mut self,
        whole: StepId,
        range: Option<Interval>,
        size: u32,
    ) -> StepId {
        let ty = self.lane(whole);
        let Some(range) = range.filter(|&range| Interval::of_type(ty.bits(), true).contains(range))
        else {
            return whole;
        };
        self.ranges.insert(whole, range);
        let Some((lane, how)) = self.fitting(range, size..ty.size()) else { return whole };
        let narrow = self.low_bits(whole, lane);
        // To truncate it and extend it again would be work for nothing.
        let narrow = match self.plan.steps[narrow].work {
            Work::Convert(_, wider) if self.lane(wider) == ty => return whole,
            Work::Convert(_, wider)
                if self.lane(wider).is_integer() && self.lane(wider).size() > lane.size() =>
            {
                wider
            }
            _ => narrow,
        };
        let extended = self.extended(how, narrow, ty);
        self.ranges.insert(extended, range);
        extended
    }

    fn extended(&mut self, how: Conversion, narrow: StepId, to: Type) -> StepId {
        let (from, range) = (self.lane(narrow), self.range(narrow));
        let how = if range.low >= 0 { Conversion::Unsigned } else { how };
        let work = match self.plan.steps[narrow].work {
            Work::Convert(first, narrower)
                if self.lane(narrower).is_integer()
                    && self.lane(narrower).size() < from.size()
                    && first == how =>
            {
                Work::Convert(how, narrower)
            }
            _ => Work::Convert(how, narrow),
        };
        let wide = self.step(work, to);
        let keeps_range = how == Conversion::Signed || range.low >= 0;
        self.ranges.entry(wide).or_insert(if keeps_range {
            range
        } else {
            Interval::of_type(from.bits(), false)
        });
        wide
    }

    /// The integer step `id`, truncated to the type `to`.
    pub(super) fn low_bits(&mut self, id: StepId, to: Type) -> StepId {
        if self.lane(id) == to {
            return id;
        } else if let Some(&known) = self.narrowed.get(&(id, to)) {
            return known;
        }
        let narrow = recurse(|| self.narrow_operation(id, to)).unwrap_or_else(|| {
            let twice = self.low_bits(id, integer(2 * to.size()));
            self.step(Work::Convert(Conversion::Unsigned, twice), to)
        });
        if Interval::of_type(to.bits(), true).contains(self.range(id)) {
            self.ranges.insert(narrow, self.range(id));
        }
        self.narrowed.insert((id, to), narrow);
        narrow
    }

    /// The work of the step `id` in the narrower type `to`, if that gives its low bits.
    fn narrow_operation(&mut self, id: StepId, to: Type) -> Option<StepId> {
        let target = &self.editor.context.target;
        let exists = |op| {
            to.vector()
                .is_some_and(|vector| target.cost(Operation::Binary(op), vector) != Cost::Emulated)
        };
        let work = match self.plan.steps[id].work {
            _ if let Some(constant) = self.uniform(id) => {
                return Some(self.everywhere(Scalar::int(to, constant.signed())));
            }
            Work::Spread(Linear { first, stride }) => {
                let first =
                    self.hoist(Expr::Convert(Conversion::Unsigned, first), self.types.plain(to));
                Work::Spread(Linear { first, stride })
            }
            Work::Convert(how, a) if self.lane(a).is_integer() => {
                let is_narrower = self.lane(a).size() < to.size();
                return Some(if is_narrower {
                    self.extended(how, a, to)
                } else {
                    self.low_bits(a, to)
                });
            }
            Work::Resize(_) | Work::Compare(..) => return Some(self.resized(id, to)),
            Work::Unary(op, a) => Work::Unary(op, self.low_bits(a, to)),
            Work::Binary(mut op, a, b) if exists(op) => {
                if op.shifts() {
                    self.shift_count(b, to)?;
                }
                // The bits that come in from the left must be those that were dropped.
                if matches!(op, BinOp::Shr | BinOp::ShrUnsigned) {
                    op = match self.fitting(self.range(a), to.size()..to.size() + 1)? {
                        (_, Conversion::Unsigned) => BinOp::ShrUnsigned,
                        _ => Some(op).filter(|&op| op == BinOp::Shr)?,
                    };
                }
                Work::Binary(op, self.low_bits(a, to), self.low_bits(b, to))
            }
            Work::Select(mask, a, b) => {
                let (a, b) = (self.low_bits(a, to), self.low_bits(b, to));
                return Some(self.blend(mask, a, b));
            }
            _ => return None,
        };
        Some(self.step(work, to))
    }

    pub(super) fn convert_lanes(
        &mut self,
        how: Conversion,
        value: Value,
        from: Type,
        to: Type,
    ) -> Result<StepId> {
        to.vector().ok_or(MISSING)?;
        let mut step = self.lanes(value, from)?;
        if from == Type::Bool {
            step = self.step(Work::Unary(UnOp::Neg, step), self.lane(step));
            self.ranges.insert(step, Interval { low: 0, high: 1 });
        }
        self.plan.scalar_cost += u32::from(from.is_float() || to.is_float());
        match (from.is_float(), to.is_float()) {
            (false, false) => Ok(self.converted_to_integer(how, step, to)),
            _ if how == Conversion::Bits => Ok(self.step(Work::Convert(how, step), to)),
            (true, true) => Ok(self.step(Work::Convert(Conversion::Signed, step), to)),
            (false, true) => self.converted_to_float(how, step, to),
            (true, false) => self.saturated(how, step, to),
        }
    }

    fn converted_to_integer(&mut self, how: Conversion, id: StepId, to: Type) -> StepId {
        if self.lane(id).size() < to.size() {
            self.extended(how, id, to)
        } else {
            self.low_bits(id, to)
        }
    }

    /// Vectors convert only signed integers, and only those of 32 bits quickly.
    fn converted_to_float(&mut self, how: Conversion, id: StepId, to: Type) -> Result<StepId> {
        let (from, range) = (self.lane(id), self.range(id));
        let is_signed = how == Conversion::Signed || range.low >= 0;
        let number = match from {
            Type::I8 | Type::I16 => self.extended(how, id, Type::I32),
            _ if is_signed && Interval::of_type(32, true).contains(range) => {
                self.low_bits(id, Type::I32)
            }
            Type::I64 if is_signed && to == Type::F64 => id,
            _ => return Err(MISSING),
        };
        Ok(self.step(Work::Convert(Conversion::Signed, number), to))
    }

    /// A float becomes a small integer by way of an `i32`, which is then clamped.
    fn saturated(&mut self, how: Conversion, id: StepId, to: Type) -> Result<StepId> {
        let mut number = self.step(Work::Convert(Conversion::Signed, id), Type::I32);
        match to {
            Type::I32 if how == Conversion::Signed => return Ok(number),
            Type::I8 | Type::I16 => {}
            _ => return Err(MISSING),
        }
        for (within, end) in [(Comparison::Gt, f64::NEG_INFINITY), (Comparison::Lt, f64::INFINITY)]
        {
            let limit =
                eval::convert(how, to, Type::I32, eval::convert(how, Type::F64, to, end.to_bits()));
            let limit = self.everywhere(Scalar::from_bits(Type::I32, limit));
            let mask = self.step(Work::Compare(within, number, limit), Type::I32);
            number = self.blend(mask, number, limit);
        }
        Ok(self.step(Work::Convert(Conversion::Unsigned, number), to))
    }
}

//! How many iterations the vector loop may do, and whether it may start. All arithmetic here is on
//! unsigned numbers that wrap around, so a distance that is negative is very large.

use altitude_base::{BinOp, Comparison, Conversion, Type};
use altitude_hir::{Expr, ExprId};

use super::Emitter;
use crate::vectorize::legality::Lead;
use crate::vectorize::plan::{Bound, Stream};

/// Fewer iterations than this do not repay the work before and after the vector loop.
const FEWEST_ITERATIONS: u32 = 8;

impl Emitter<'_, '_> {
    /// A variable with the number of iterations that are within every bound and before every stop.
    /// The loop's test has held. A number that does not fit becomes zero.
    pub(super) fn count(&mut self) -> ExprId {
        let (plan, conditions) = (&self.decision.plan, &self.decision.conditions);
        let mut counts: Vec<_> = plan.bounds.iter().map(|&bound| self.within(bound)).collect();
        counts.extend(conditions.stops.iter().map(|&(stream, place)| self.before(stream, place)));
        let least = counts.into_iter().reduce(|a, b| self.winner(Comparison::LtUnsigned, a, b));
        self.define(least.expect("the test is a bound"))
    }

    fn within(&mut self, Bound { moving, end, is_strict }: Bound) -> ExprId {
        let (first, end) = (self.value(moving.first), self.value(end));
        let (low, high) = if moving.stride > 0 { (first, end) } else { (end, first) };
        let room = self.code.binary(BinOp::Sub, high, low);
        let room = self.code.convert(Conversion::Unsigned, room, Type::I64);
        let room = self.by(BinOp::Sub, room, is_strict.into());
        let moves = self.by(BinOp::DivUnsigned, room, moving.stride.wrapping_abs());
        self.by(BinOp::Add, moves, 1)
    }

    /// How many elements `stream` has before it reaches `place`, if its first is apart from that.
    fn before(&mut self, stream: Stream, place: ExprId) -> ExprId {
        let ((start, width), (target, size)) = (self.first_element(stream), self.cell(place));
        let distance = self.ahead(target, start);
        let gap = self.by(
            BinOp::Add,
            distance,
            if self.decision.plan.descends { width - size } else { 0 },
        );
        self.by(BinOp::DivUnsigned, gap, width)
    }

    /// Whether the vector loop may run, if it must leave `kept` of the `count` iterations.
    pub(super) fn guard(&mut self, count: ExprId, kept: i64) -> ExprId {
        let (plan, conditions) = (&self.decision.plan, &self.decision.conditions);
        let fewest = i64::from(plan.lanes().max(FEWEST_ITERATIONS)) + kept;
        let mut tests = vec![self.at_least(count, fewest)];
        tests.extend(conditions.leads.iter().map(|lead| self.is_clear(lead)));
        for &(stream, place) in &conditions.stops {
            let (a, b) = (self.first_element(stream), self.cell(place));
            tests.push(self.apart(a, b));
        }
        for &(a, b) in &conditions.apart {
            let (a, b) = (self.cell(a), self.cell(b));
            tests.push(self.apart(a, b));
        }
        for &float in &plan.commuted {
            let float = self.value(float);
            tests.push(self.code.compare(Comparison::Eq, float, float));
        }
        let both = |a, b| self.code.expr(Expr::And(a, b), self.code.types().plain(Type::Bool));
        tests.into_iter().reduce(both).expect("the count is tested")
    }

    /// Whether none of the streams of `lead` is from 1 to 15 bytes ahead.
    fn is_clear(&mut self, &Lead { source, sink, least, most }: &Lead) -> ExprId {
        let ((source, width), (sink, _)) = (self.cell(source), self.cell(sink));
        let distance = self.ahead(source, sink);
        let foremost = if self.decision.plan.descends { -least } else { most };
        let lead = self.by(BinOp::Add, distance, foremost * width - 1);
        self.at_least(lead, (most - least) * width + i64::from(Type::I8x16.size()) - 1)
    }

    /// Whether two stretches of memory, each a start and a size, have no byte in common.
    fn apart(&mut self, (a, a_size): (ExprId, i64), (b, b_size): (ExprId, i64)) -> ExprId {
        let distance = self.code.binary(BinOp::Sub, a, b);
        let distance = self.by(BinOp::Add, distance, a_size - 1);
        self.at_least(distance, a_size + b_size - 1)
    }

    /// How many bytes `a` is ahead of `b`, in the direction that the loop goes.
    fn ahead(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let (a, b) = if self.decision.plan.descends { (b, a) } else { (a, b) };
        self.code.binary(BinOp::Sub, a, b)
    }

    fn first_element(&mut self, stream: Stream) -> (ExprId, i64) {
        let (anchor, width) = self.cell(stream.anchor);
        (self.by(BinOp::Add, anchor, stream.offset * width), width)
    }

    /// The address of the hoisted `place` as a number, and its size.
    fn cell(&mut self, place: ExprId) -> (ExprId, i64) {
        let address = self.address(place);
        let address = self.code.convert(Conversion::Bits, address, Type::I64);
        (address, self.code.repr(place).size().into())
    }

    fn at_least(&mut self, value: ExprId, least: i64) -> ExprId {
        let least = self.code.long(least);
        self.code.compare(Comparison::GeUnsigned, value, least)
    }

    /// `value op constant`.
    pub(super) fn by(&mut self, op: BinOp, value: ExprId, constant: i64) -> ExprId {
        if matches!((op, constant), (BinOp::Add | BinOp::Sub, 0) | (BinOp::DivUnsigned, 1)) {
            return value;
        }
        let constant = self.int(constant, self.code.repr(value));
        self.code.binary(op, value, constant)
    }

    /// `a test b ? a : b`.
    pub(super) fn winner(&mut self, test: Comparison, a: ExprId, b: ExprId) -> ExprId {
        let [a, b] = [a, b].map(|value| self.define(value));
        self.code.extreme(test, a, b)
    }
}

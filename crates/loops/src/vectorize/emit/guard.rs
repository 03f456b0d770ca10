//! How many iterations the vector loop may do, and whether it may start. All arithmetic here is on
//! unsigned numbers that wrap around, so a distance that is negative is very large.

use altitude_base::{BinOp, Comparison, Conversion, Type};
use altitude_hir::{Expr, ExprId};

use super::Emitter;
use crate::nests::Extent;
use crate::vectorize::legality::{Band, Lead};
use crate::vectorize::plan::{Bound, Enclosure, Stream};

/// Fewer iterations than this do not repay the work before and after the vector loop.
const FEWEST_ITERATIONS: u32 = 8;
/// With no more than this, the length of a stream in bytes cannot overflow.
const MOST_ITERATIONS: i64 = 1 << 40;

impl Emitter<'_, '_> {
    /// A variable with the number of iterations that are within every bound and before every stop.
    /// The loop's test has held. A number that does not fit becomes zero.
    pub(super) fn count(&mut self) -> ExprId {
        let (plan, conditions) = (self.plan, &self.decision.choice.conditions);
        let mut counts: Vec<_> = plan.bounds.iter().map(|&bound| self.within(bound)).collect();
        counts.extend(conditions.stops.iter().map(|&(stream, place)| self.before(stream, place)));
        counts.extend(plan.enclosures.iter().map(|&(stream, object)| self.inside(stream, object)));
        let least = counts.into_iter().reduce(|a, b| self.extremum(Comparison::LtUnsigned, a, b));
        self.define(least.expect("the test is a bound"))
    }

    fn within(&mut self, Bound { moving, end, is_strict }: Bound) -> ExprId {
        let (first, end) = (self.value(moving.first), self.value(end));
        let (low, high) = if moving.stride > 0 { (first, end) } else { (end, first) };
        let room = self.editor.binary(BinOp::Sub, high, low);
        let room = self.editor.cast(Conversion::Unsigned, room, Type::I64);
        let room = self.by(BinOp::Sub, room, is_strict.into());
        let moves = self.by(BinOp::DivUnsigned, room, moving.stride.wrapping_abs());
        self.by(BinOp::Add, moves, 1)
    }

    /// How many elements `stream` has before it reaches `place`, if its first is apart from that.
    fn before(&mut self, stream: Stream, place: ExprId) -> ExprId {
        let (start, stop) = (self.start_of(stream), self.address_as_integer(place));
        let (low, size, high) = match stream.stride {
            0.. => (start, stream.width, stop),
            _ => (stop, self.editor.repr(place).size().into(), start),
        };
        let distance = self.editor.binary(BinOp::Sub, high, low);
        let reach = self.by(BinOp::Add, distance, stream.pitch().abs() - size);
        self.by(BinOp::DivUnsigned, reach, stream.pitch().abs())
    }

    /// How many elements `stream` has before it leaves an object: none, if it starts outside.
    fn inside(&mut self, stream: Stream, Enclosure { object, size }: Enclosure) -> ExprId {
        let (start, ty) = (self.start_of(stream), self.editor.types().plain(Type::Ptr));
        let origin = self.editor.expr(Expr::AddressOf(object), ty);
        let origin = self.editor.cast(Conversion::Bits, origin, Type::I64);
        let offset = self.editor.binary(BinOp::Sub, start, origin);
        let (offset, last) = (self.define(offset), self.editor.long(size - stream.width));
        let room =
            if stream.stride > 0 { self.editor.binary(BinOp::Sub, last, offset) } else { offset };
        let moves = self.by(BinOp::DivUnsigned, room, stream.pitch().abs());
        let (count, none) = (self.by(BinOp::Add, moves, 1), self.editor.long(0));
        let starts_inside = self.editor.compare(Comparison::LeUnsigned, offset, last);
        self.editor.conditional(starts_inside, count, none)
    }

    /// Whether the vector loop may run, if it must leave `kept` of the `count` iterations.
    pub(super) fn guard(&mut self, count: ExprId, kept: i64) -> ExprId {
        let (plan, conditions) = (self.plan, &self.decision.choice.conditions);
        let fewest = i64::from(self.shape.lanes.max(FEWEST_ITERATIONS)) + kept;
        let fewest = self.editor.long(fewest);
        let mut tests = vec![self.editor.compare(Comparison::GeUnsigned, count, fewest)];
        tests.extend(conditions.leads.iter().map(|lead| self.is_clear(lead)));
        if !conditions.disjoint.is_empty() {
            let most = self.editor.long(MOST_ITERATIONS);
            tests.push(self.editor.compare(Comparison::LeUnsigned, count, most));
        }
        for &(a, b) in &conditions.disjoint {
            let (a, b) = (self.footprint(a, count), self.footprint(b, count));
            tests.push(self.editor.are_apart(a, b));
        }
        let stops =
            conditions.stops.iter().map(|&(stream, place)| (stream.anchor, stream.offset, place));
        for (anchor, offset, place) in stops.chain(conditions.apart.iter().map(|&(a, b)| (a, 0, b)))
        {
            let (a, b) = (self.element(anchor, offset), self.element(place, 0));
            tests.push(self.editor.are_apart(b, a));
        }
        for &float in &plan.commuted {
            let float = self.value(float);
            tests.push(self.editor.compare(Comparison::Eq, float, float));
        }
        self.editor.all(tests)
    }

    /// Whether no stream of the source meets an element that one of the sink accesses later in the same
    /// vector iteration.
    fn is_clear(&mut self, &Lead { source: stream, sink, least, most }: &Lead) -> ExprId {
        let (width, pitch) = (stream.width, stream.pitch());
        let [source, sink] = [stream.anchor, sink].map(|anchor| self.address_as_integer(anchor));
        let [next, last] =
            [1, i64::from(self.shape.lanes) - 1].map(|iterations| iterations * pitch);
        let accessed = self.editor.extent(source, least * width..=(most + 1) * width - 1);
        let later = self.editor.extent(sink, next.min(last)..=next.max(last) + width - 1);
        self.editor.are_apart(later, accessed)
    }

    /// All the bytes from the first to the last that `band` accesses in `count` iterations.
    fn footprint(&mut self, Band { lowest, spread }: Band, count: ExprId) -> Extent {
        let (start, moves) = (self.start_of(lowest), self.by(BinOp::Sub, count, 1));
        let distance = self.by(BinOp::Mul, moves, lowest.pitch());
        let end = self.editor.binary(BinOp::Add, start, distance);
        let (first, last) = if lowest.stride > 0 { (start, end) } else { (end, start) };
        let last = self.by(BinOp::Add, last, (spread + 1) * lowest.width - 1);
        self.editor.extent_between(first, last)
    }

    fn start_of(&mut self, stream: Stream) -> ExprId {
        let anchor = self.address_as_integer(stream.anchor);
        self.by(BinOp::Add, anchor, stream.offset * stream.width)
    }

    /// The bytes of the element that is `offset` places after the hoisted `place`.
    fn element(&mut self, place: ExprId, offset: i64) -> Extent {
        let (address, size) =
            (self.address_as_integer(place), i64::from(self.editor.repr(place).size()));
        self.editor.extent(address, offset * size..=(offset + 1) * size - 1)
    }

    fn address_as_integer(&mut self, place: ExprId) -> ExprId {
        let address = self.address(place);
        self.editor.cast(Conversion::Bits, address, Type::I64)
    }

    /// `value op constant`.
    pub(super) fn by(&mut self, op: BinOp, value: ExprId, constant: i64) -> ExprId {
        if matches!(
            (op, constant),
            (BinOp::Add | BinOp::Sub, 0) | (BinOp::Mul | BinOp::DivUnsigned, 1)
        ) {
            return value;
        }
        let constant = self.int(constant, self.editor.repr(value));
        self.editor.binary(op, value, constant)
    }

    /// `a test b ? a : b`.
    pub(super) fn extremum(&mut self, test: Comparison, a: ExprId, b: ExprId) -> ExprId {
        let [a, b] = [a, b].map(|value| self.define(value));
        self.editor.extremum(test, a, b)
    }
}

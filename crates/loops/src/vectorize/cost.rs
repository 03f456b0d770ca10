//! The cost model. Its unit is about one instruction.

use altitude_base::target::{Cost, Operation, TargetDescription};
use altitude_base::{BinOp, Conversion, Type, UnOp};

use super::plan::{Plan, Step, Work};
use super::recurrences::{Carry, Kind};
use super::shape::{Demands, Method, Shape, is_replicated};

/// A division or a square root, of a scalar or of a vector.
pub(super) const DIVISION: u32 = 8;
/// A branch of the scalar loop, with its share of the mispredictions.
pub(super) const BRANCH: u32 = 4;
/// One whose arms only compute integers, and so becomes a conditional move.
pub(super) const CHOICE: u32 = 2;
/// Moving one lane out of a vector, or into one.
const LANE: u32 = 1;
/// Each lane of an operation that the target has no instruction for.
const EMULATION: u32 = 4;

/// What one iteration of the vector loop costs.
pub(super) fn of_iteration(
    plan: &Plan,
    carries: &[Carry],
    (demands, shape): (&Demands, &Shape),
    target: &TargetDescription,
) -> u32 {
    let (model, mut total) = (Model { plan, shape, target }, 0);
    for (id, &step) in plan.steps.iter() {
        if demands.vectors.contains(id) {
            total += model.of_step(step);
        }
        if demands.scalars.contains(id) {
            total += shape.lanes * if is_replicated(plan, id) { 1 } else { 2 * LANE };
        }
    }
    let of_carry = |carry: &Carry| {
        let lane = plan.steps[carry.last].lane;
        match carry.kind {
            Kind::Reduction(_) => 0,
            Kind::WideSum(_) => 6 * shape.parts(lane),
            Kind::Previous => 2 * model.shuffle(lane) * shape.parts(lane),
        }
    };
    total + carries.iter().map(of_carry).sum::<u32>()
}

struct Model<'a> {
    plan: &'a Plan,
    shape: &'a Shape,
    target: &'a TargetDescription,
}

impl Model<'_> {
    fn of_step(&self, Step { work, lane, .. }: Step) -> u32 {
        let (parts, lane_of) = (self.shape.parts(lane), |id| self.plan.steps[id].lane);
        let is_invariant =
            |id| matches!(self.plan.steps[id].work, Work::Spread(value) if value.stride == 0);
        let each = match work {
            Work::Spread(value) => u32::from(value.stride != 0),
            Work::Carried(_) | Work::Nothing => 0,
            Work::Load { mask, .. } | Work::Store { mask, .. } => {
                self.access(work, lane, mask.is_some())
            }
            Work::StoreGroup { to, .. } => {
                to.stride as u32 * (1 + to.stride.ilog2() * self.shuffle(lane))
            }
            Work::Unary(UnOp::SquareRoot, _) | Work::Binary(BinOp::Div, ..) => DIVISION,
            Work::Unary(op, _) => self.operation(Operation::Unary(op), lane),
            Work::Binary(op, _, count) if op.shifts() && !is_invariant(count) => {
                self.operation(Operation::ShiftByLane, lane)
            }
            Work::Binary(op, ..) => self.operation(Operation::Binary(op), lane),
            Work::Compare(_, a, _) => self.operation(Operation::Compare, lane_of(a)),
            Work::Convert(Conversion::Bits, _) => 0,
            Work::Convert(_, a) | Work::Resize(a) => return self.conversion(lane_of(a), lane),
            Work::Select(..) | Work::Exit(_) => 2,
        };
        parts * each
    }

    /// One vector of a load or a store.
    fn access(&self, work: Work, lane: Type, is_masked: bool) -> u32 {
        let lanes = self.shape.vector(lane).lanes();
        match self.shape.method(self.plan, work) {
            // One test does if all lanes agree. Otherwise each chooses its address, and is moved alone.
            Method::Contiguous if is_masked => 3 + 4 * lanes,
            Method::Contiguous => 1,
            Method::Reversed => 1 + self.shuffle(lane) * (4 / lane.size()).max(1),
            Method::Interleaved { leader } => leader.stride as u32 / 2 * (1 + self.narrowing(lane)),
            Method::ByLane => lanes * (1 + LANE * self.shuffle(lane) + 2 * u32::from(is_masked)),
        }
    }

    /// All the parts of a conversion.
    fn conversion(&self, from: Type, to: Type) -> u32 {
        let (before, after) = (self.shape.parts(from), self.shape.parts(to));
        // The parts are doubled or halved until there are enough, with one shuffle for each new one.
        let shuffles = match after.cmp(&before) {
            std::cmp::Ordering::Less => (before - after) * self.narrowing(to),
            _ => 2 * (after - before) * self.shuffle(to),
        };
        let each = match (from, to) {
            _ if from.is_integer() && to.is_integer() => 0,
            (Type::I64, _) => EMULATION * self.shape.vector(from).lanes(),
            // It saturates, where the instructions of most processors do not.
            _ if to.is_integer() => 4,
            _ => 1,
        };
        shuffles + each * before.max(after)
    }

    fn operation(&self, operation: Operation, lane: Type) -> u32 {
        let vector = self.shape.vector(lane);
        match self.target.cost(operation, vector) {
            Cost::Emulated => EMULATION * vector.lanes(),
            // An operation on floats is slow on scalars too.
            Cost::Slow if lane.is_integer() => 3,
            _ => 1,
        }
    }

    fn shuffle(&self, lane: Type) -> u32 {
        self.operation(
            Operation::Binary(BinOp::InterleaveLow),
            self.shape.vector(lane).truth().lane(),
        )
    }

    /// Taking every other lane of two vectors. Small lanes must be masked first.
    fn narrowing(&self, lane: Type) -> u32 {
        self.shuffle(lane) + if lane.size() < 4 { 3 } else { 0 }
    }
}

//! Strength reduction, and the elimination of induction variables.
//!
//! Each innermost loop is to be left with as few counters as it can do with, and with addresses
//! that the target computes for nothing:
//!
//! 1. Of two counters that stay a constant apart, one is computed from the other.
//! 2. Each address that is a recurrence is [rebuilt](addresses) on one index, or gets a pointer.
//! 3. A product of a counter becomes a counter of its own.
//! 4. If a counter is left only to end the loop, another takes over its test. This is *linear
//!    function test replacement* (Cooper, Simpson and Vick, "Operator Strength Reduction", 2001).

mod addresses;

use altitude_base::target::{Cost, Operation};
use altitude_base::{BinOp, BitSet, Comparison, Scalar, Type};
use altitude_ssa::tools::Loops;
use altitude_ssa::{Address, Block, Function, Op, Replacements, Terminator, User, Value};
use rustc_hash::FxHashSet;

pub(crate) use self::addresses::separate_offsets;
use crate::Context;
use crate::induction::{Counter, ExitTest, Expander, Induction, Sum};
use crate::support::loop_body::Body;
use crate::support::op;

const LARGEST_BODY: usize = 400;
/// Each new counter takes a register for the whole loop, so a loop gains one for this many.
const REGISTERS_PER_NEW_COUNTER: usize = 4;
/// With a step up to this, a counter of 64 bits repeats no value in any loop that ever ends.
const LONGEST_STEP: u64 = 1 << 12;

/// In innermost loops, replaces multiplications by additions, fits addresses to the target's address
/// modes, and removes the counters that others can stand in for.
pub fn reduce_strength(function: &mut Function, context: &Context<'_>) {
    let Some(loops) = Loops::prepare(function) else { return };
    let (mut replacements, mut live_out) = (Replacements::new(), None);
    for body in Body::all(function, &loops, LARGEST_BODY) {
        let induction = Induction::new(function, &loops, &body);
        if !induction.counters.is_empty() {
            let mut reducer = Reducer {
                live_out: live_out
                    .get_or_insert_with(|| used_outside_their_loops(function, &loops)),
                test: ExitTest::of(function, &induction, &body),
                function,
                context,
                loops: &loops,
                body: &body,
                induction: &induction,
                replacements: &mut replacements,
                kept: Vec::new(),
                new_counters: 0,
            };
            reducer.run();
        }
    }
    for id in loops.forest().loops().filter(|&id| loops.is_innermost(id)) {
        loops.forest().own_nodes(id).iter().for_each(|&block| separate_offsets(function, block));
    }
    function.replace(replacements);
}

fn used_outside_their_loops(function: &Function, loops: &Loops) -> BitSet<Value> {
    let (mut used, forest) = (BitSet::new(function.value_count()), loops.forest());
    let loop_of = |value| loops.home(value).and_then(|home| forest.innermost(home));
    function.for_each_use(|value, user, block| {
        // A phi at an exit uses its operand on the way out.
        let block =
            if let User::Value(user) = user { loops.home(user).unwrap_or(block) } else { block };
        if loop_of(value).is_some_and(|id| !forest.contains(id, block)) {
            used.insert(value);
        }
    });
    used
}

struct Reducer<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    loops: &'a Loops,
    body: &'a Body,
    induction: &'a Induction<'a>,
    test: Option<ExitTest>,
    live_out: &'a BitSet<Value>,
    replacements: &'a mut Replacements,
    /// The counters, old and new, that stay whatever becomes of the exit test.
    kept: Vec<Counter>,
    new_counters: usize,
}

impl Reducer<'_> {
    fn run(&mut self) {
        // Around a call few registers are left, and the call outweighs what could be saved.
        let calls = |(_, inst)| matches!(op(self.function, inst), Op::Call(_));
        let has_calls = self.body.insts(self.function).any(calls);
        if has_calls || self.context.target().counts_instructions() {
            return;
        }
        let groups = self.address_groups();
        let products = self.find_counters_in_use(&groups);
        self.reduce_addresses(&groups);
        for product in products {
            self.reduce_product(product);
        }
        self.merge_counters();
        self.replace_test();
    }

    /// Keeps each counter that is needed for more than addresses, products and the exit test. Gives
    /// the costly products that are needed.
    fn find_counters_in_use(&mut self, groups: &[addresses::Group]) -> Vec<Value> {
        let (function, induction) = (&*self.function, self.induction);
        let mut used = Vec::new();
        for &block in &self.body.blocks {
            for value in function.values(block) {
                if induction.get(value).is_some() {
                    used.extend(self.live_out.contains(value).then_some(value));
                } else if !groups.iter().any(|group| group.has(value)) {
                    function.for_each_operand(value, |operand| used.push(operand));
                } else if let Op::Store(_, _, stored) = *op(function, value) {
                    used.push(stored);
                }
            }
            if block != self.body.latch || self.test.is_none() {
                used.extend(function.terminator(block).operands());
            }
        }
        let (mut seen, mut products) = (FxHashSet::default(), Vec::new());
        while let Some(value) = used.pop() {
            if induction.get(value).is_none() || !seen.insert(value) {
                continue;
            }
            match induction.counter(value) {
                Some(counter) => self.kept.push(counter.clone()),
                None if self.is_costly_product(value) => products.push(value),
                None => function.for_each_operand(value, |operand| used.push(operand)),
            }
        }
        products
    }

    fn is_costly_product(&self, inst: Value) -> bool {
        let Op::Binary(BinOp::Mul, _, _, factor) = *op(self.function, inst) else { return false };
        let is_shift = self.function.as_scalar(factor).is_some_and(|c| c.word().is_power_of_two());
        let ty = self.function.type_of(inst);
        !is_shift
            && self.context.target().cost(Operation::Binary(BinOp::Mul), ty) != Cost::Cheap
            && self.loops.home(inst).is_some_and(|block| self.is_frequent(block))
    }

    fn is_frequent(&self, block: Block) -> bool {
        self.loops.dominators().dominates(block, self.body.latch)
    }

    fn reduce_product(&mut self, product: Value) {
        let recurrence = self.induction.get(product).expect("it is an induction variable");
        let ty = self.function.type_of(product);
        let Some(phi) = self.add_counter(&recurrence.start, &recurrence.step, ty) else {
            return self.keep(recurrence.counter);
        };
        self.replacements.insert(product, phi);
        let text = "replaced a multiplication by an addition in each iteration";
        self.context.remark(self.function.span(product), text);
    }

    fn keep(&mut self, phi: Option<Value>) {
        if !self.kept.iter().any(|counter| Some(counter.phi) == phi) {
            self.kept.extend(phi.and_then(|phi| self.induction.counter(phi)).cloned());
        }
    }

    fn before_loop(&mut self) -> Expander<'_> {
        Expander::new(self.function, self.context, self.body.preheader)
    }

    /// The phi of a new counter, if there is a register for it.
    fn add_counter(&mut self, start: &Sum, step: &Sum, ty: Type) -> Option<Value> {
        if self.new_counters >= self.context.target().registers() / REGISTERS_PER_NEW_COUNTER {
            return None;
        }
        self.new_counters += 1;
        let first = self.before_loop().expand(start, ty);
        let stride = self.before_loop().expand(step, if ty == Type::Ptr { Type::I64 } else { ty });
        let (function, body) = (&mut *self.function, self.body);
        let span = function.terminator_span(body.latch);
        let phi = function.add_phi(body.header, ty, span);
        let advance = match ty {
            Type::Ptr => Op::Address(Address::element(phi, stride, 1)),
            _ => Op::binary(BinOp::Add, phi, stride),
        };
        let next = function.append(body.latch, advance, span);
        function.add_incoming(phi, body.preheader, first);
        function.add_incoming(phi, body.latch, next);
        let (start, step) = (start.clone(), step.clone());
        self.kept.push(Counter { phi, next, start, step, never_wraps: false });
        Some(phi)
    }

    /// Computes a counter from an earlier one, if the two are always the same constant apart.
    fn merge_counters(&mut self) {
        let mut leaders = Vec::<Counter>::new();
        for counter in std::mem::take(&mut self.kept) {
            let ty = self.function.type_of(counter.phi);
            let found = leaders.iter().find_map(|leader| {
                let is_alike =
                    leader.step == counter.step && self.function.type_of(leader.phi) == ty;
                let distance = counter.start.clone().plus(&leader.start, -1).as_constant()?;
                is_alike.then_some((leader.phi, distance))
            });
            let Some((leader, distance)) = found else {
                leaders.push(counter);
                continue;
            };
            let derived = if ty == Type::Ptr {
                Op::Address(Address::element(leader, self.function.constant(distance), 1))
            } else {
                Op::binary(BinOp::Add, leader, self.function.constant(Scalar::int(ty, distance)))
            };
            let span = self.function.span(counter.phi);
            let derived = self.function.add_inst(derived, span);
            self.function.insts_mut(self.body.header).insert(0, derived);
            self.replacements.insert(counter.phi, derived);
            self.context.remark(span, "computed this counter from another");
        }
        self.kept = leaders;
    }

    /// Has a counter that stays end the loop, by reaching the value that it will have then.
    fn replace_test(&mut self) {
        let Some(test) = self.test.take() else { return };
        let is_needed = self.kept.iter().any(|counter| counter.phi == test.counter);
        if is_needed || self.replacements.contains(test.counter) {
            return;
        }
        // A loop with another way out may have a bound that is so far off that the limit wraps around.
        let runs_to_bound =
            self.loops.exits(self.body.id).count() == 1 && self.body.is_plain(self.function);
        let never_repeats = |counter: &&Counter| {
            let stride = counter.step.as_constant().map(i64::unsigned_abs);
            self.function.type_of(counter.phi).bits() == 64
                && stride.is_some_and(|stride| (1..=LONGEST_STEP).contains(&stride))
        };
        let Some(heir) = self.kept.iter().find(never_repeats).cloned() else { return };
        if !runs_to_bound && !test.has_small_count(self.function) {
            return;
        }
        let trip_count = Sum::from(1).plus(&test.back_edges(&mut self.before_loop()), 1);
        let limit = heir.after(&trip_count).expect("the step is a constant");
        let ty = self.function.type_of(heir.phi);
        let (left, right) = (heir.next, self.before_loop().expand(&limit, ty));
        let (then, otherwise) = (self.body.header, test.exit);
        let branch = Terminator::Branch { test: Comparison::Ne, left, right, then, otherwise };
        self.function.replace_terminator(self.body.latch, branch);
        let text = "removed the counter of this loop: another one now ends it";
        self.context.remark(self.function.terminator_span(self.body.latch), text);
    }
}

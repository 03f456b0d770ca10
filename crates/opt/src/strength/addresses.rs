//! Fitting the addresses in a loop to the target's address modes.
//!
//! Accesses that stay a constant apart form a *group*, which needs one register. If the target can
//! scale the loop's index to the group's stride, that register is an invariant base. Otherwise it is
//! a pointer that each iteration advances.

use altitude_base::target::{Cost, Operation};
use altitude_base::{BinOp, Type};
use altitude_ssa::{Address, Block, Function, Op, Value};

use super::Reducer;
use crate::induction::{Counter, Sum};
use crate::support::{insert_before, op};

/// Accesses whose addresses are `start + k * step`, and a constant of their own.
pub(super) struct Group {
    start: Sum,
    step: Sum,
    accesses: Vec<Access>,
}

struct Access {
    inst: Value,
    block: Block,
    offset: i64,
    /// The counter that its address is derived from.
    counter: Value,
}

impl Group {
    pub(super) fn has(&self, inst: Value) -> bool {
        self.accesses.iter().any(|access| access.inst == inst)
    }
}

impl Reducer<'_> {
    /// The groups of the loop, or none if their registers would not fit.
    pub(super) fn address_groups(&self) -> Vec<Group> {
        let mut groups = Vec::<Group>::new();
        for (block, inst) in self.body.insts(self.function) {
            let (Op::Load(_, _, at) | Op::Store(_, at, _)) = *op(self.function, inst) else {
                continue;
            };
            let Some(address) = self.induction.address(self.function, at) else { continue };
            let Some(counter) = address.counter else { continue };
            let ((start, offset), step) = (address.start.split(), address.step);
            let access = Access { inst, block, offset, counter };
            match groups.iter_mut().find(|group| group.start == start && group.step == step) {
                Some(group) => group.accesses.push(access),
                None => groups.push(Group { start, step, accesses: vec![access] }),
            }
            if groups.len() > self.context.target().registers() * 3 / 4 {
                return Vec::new();
            }
        }
        groups
    }

    pub(super) fn reduce_addresses(&mut self, groups: &[Group]) {
        // What a pointer of the program reaches is at a constant offset from it already.
        let (pointed, indexed): (Vec<_>, Vec<_>) =
            groups.iter().partition(|group| self.own_pointer(group).is_some());
        for group in pointed {
            self.keep_counters_of(group);
        }
        let index = self.choose_index(&indexed);
        for group in indexed {
            let scaled = index.as_ref().and_then(|index| Some((index, self.scale(group, index)?)));
            if let Some((index, scale)) = scaled {
                let base = group.start.clone().plus(&index.start, -i64::from(scale));
                let (base, bias) = base.split();
                let base = self.before_loop().expand(&base, Type::Ptr);
                self.keep(Some(index.phi));
                self.rebase(group, Address::element(base, index.phi, scale), bias);
            } else if group.accesses.iter().any(|access| self.is_frequent(access.block))
                && let Some(pointer) = self.add_counter(&group.start, &group.step, Type::Ptr)
            {
                self.rebase(group, Address::at(pointer), 0);
                let text = "replaced a subscript by a pointer that each iteration advances";
                self.context.remark(self.function.span(group.accesses[0].inst), text);
            } else {
                self.keep_counters_of(group);
            }
        }
    }

    /// The counter of the program that is a constant away from the addresses of `group`.
    fn own_pointer(&self, group: &Group) -> Option<&Counter> {
        let counter = self.induction.counter(group.accesses[0].counter)?;
        (counter.step == group.step && counter.start.clone().split().0 == group.start)
            .then_some(counter)
    }

    fn keep_counters_of(&mut self, group: &Group) {
        for access in &group.accesses {
            self.keep(Some(access.counter));
        }
    }

    /// The counter that can index the most groups. Among equals, one that stays in any case is best,
    /// and then the one that ends the loop.
    fn choose_index(&self, groups: &[&Group]) -> Option<Counter> {
        let merit = |counter: &&Counter| {
            let served = groups.iter().filter(|group| self.scale(group, counter).is_some()).count();
            let stays = self.kept.iter().any(|kept| kept.phi == counter.phi);
            (served, stays, self.test.as_ref().is_some_and(|test| test.counter == counter.phi))
        };
        self.induction.counters.iter().max_by_key(merit).cloned()
    }

    /// What `index` must be multiplied by to keep pace with `group`, if an address mode does that.
    fn scale(&self, group: &Group, index: &Counter) -> Option<u32> {
        let is_free = |&scale: &u32| {
            self.context.target().cost(Operation::Scale(scale), Type::I64) == Cost::Cheap
                && index.step.scaled(scale.into()) == group.step
        };
        if self.function.type_of(index.phi) != Type::I64 {
            return None;
        }
        (0..=4).map(|power| 1 << power).find(is_free)
    }

    /// Has each access of `group` go to `origin`, plus `bias` and its own offset.
    fn rebase(&mut self, group: &Group, origin: Address<Value>, bias: i64) {
        for access in &group.accesses {
            let at = match bias.wrapping_add(access.offset) {
                0 => origin,
                offset => {
                    let offset = self.function.constant(offset);
                    let base = pointer_before(self.function, access.block, access.inst, origin);
                    Address::element(base, offset, 1)
                }
            };
            set_address(self.function, access.inst, at);
        }
    }
}

/// The address `at` as one value, computed just before `inst` if need be. Each access gets its own,
/// which instruction selection then folds into it.
fn pointer_before(function: &mut Function, block: Block, inst: Value, at: Address<Value>) -> Value {
    if at.index().is_none() {
        return at.base();
    }
    let pointer = function.add_inst(Op::Address(at), function.span(inst));
    insert_before(function, block, inst, pointer);
    pointer
}

fn set_address(function: &mut Function, inst: Value, new: Address<Value>) {
    if let Some(Op::Load(_, _, at) | Op::Store(_, at, _) | Op::Address(at)) = function.op_mut(inst)
    {
        *at = new;
    }
}

/// Moves the constant in `a[i + 1]` out of the index, where an address mode takes it for nothing.
pub(crate) fn separate_offsets(function: &mut Function, block: Block) {
    for inst in std::mem::take(function.insts_mut(block)) {
        if let Op::Load(_, _, at) | Op::Store(_, at, _) | Op::Address(at) = *op(function, inst)
            && let Some((index, width)) = at.index()
            && let Some(&Op::Binary(BinOp::Add, _, variable, constant)) = function.op(index)
            && function.as_scalar(constant).is_some_and(|constant| constant.ty() == Type::I64)
        {
            let row = Op::Address(Address::element(at.base(), variable, width));
            let row = function.append(block, row, function.span(inst));
            set_address(function, inst, Address::element(row, constant, width));
        }
        function.insts_mut(block).push(inst);
    }
}

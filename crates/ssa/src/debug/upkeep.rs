//! Keeping states true while values are replaced, copied and removed.

use altitude_base::{BinOp, Conversion, IdVec, Type, recurse};
use rustc_hash::FxHashMap;

use super::{Binding, Point, Source, State, StateId, Table};
use crate::{Block, Constant, Function, Op, SlotId, User, Value};

/// How many removed instructions in a row a binding is followed through.
const LONGEST_SALVAGE: usize = 8;

impl Function {
    /// `binding` in terms of an operand of its source, for as long as that `is_missing` and only
    /// narrows the operand or adds a constant to it.
    #[doc(hidden)]
    pub fn salvage(&self, mut binding: Binding, is_missing: impl Fn(Value) -> bool) -> Binding {
        for _ in 0..LONGEST_SALVAGE {
            let Source::Value(value) = binding.source else { break };
            let missing = Some(value).filter(|&value| is_missing(value));
            let Some((operand, addend)) = missing.and_then(|value| self.as_sum(value)) else {
                break;
            };
            binding.source = Source::of(self, operand);
            binding.addend = binding.addend.wrapping_add(addend);
        }
        binding
    }

    /// An operand and a constant, the low bytes of whose sum are `value`.
    fn as_sum(&self, value: Value) -> Option<(Value, i64)> {
        let word = |value| self.ty(value).filter(|&ty| ty.is_integer() || ty == Type::Ptr);
        let (ty, number) = (word(value)?, |value| Some(self.as_scalar(value)?.signed()));
        match *self.op(value)? {
            Op::Copy(operand) => Some((operand, 0)),
            Op::Convert(
                Conversion::Signed | Conversion::Unsigned | Conversion::Bits,
                _,
                operand,
            ) => (word(operand)?.size() >= ty.size()).then_some((operand, 0)),
            Op::Binary(BinOp::Add, _, operand, amount) => Some((operand, number(amount)?)),
            Op::Binary(BinOp::Sub, _, operand, amount) => {
                Some((operand, number(amount)?.wrapping_neg()))
            }
            Op::Address(at) => {
                let (index, width) = at.index()?;
                Some((at.base(), number(index)?.wrapping_mul(width.into())))
            }
            _ => None,
        }
    }

    /// Makes every binding what `change` gives for it.
    pub(crate) fn change_bindings(&mut self, mut change: impl FnMut(&Self, Binding) -> Binding) {
        let Some(mut table) = self.debug.take() else { return };
        let of_states = table.states.values_mut().flat_map(|state| &mut state.bindings);
        for binding in of_states.chain(table.frames.values_mut().flat_map(|frame| &mut frame.homes))
        {
            *binding = change(self, *binding);
        }
        self.debug = Some(table);
    }

    /// Follows the renumbering of the slots. What lay in one that is gone is optimized out.
    pub(crate) fn renumber_bound_slots(&mut self, new: &IdVec<SlotId, Option<Constant>>) {
        self.change_bindings(|_, binding| match binding.source {
            Source::Constant(Constant::Slot(slot)) => {
                let address = new[slot].unwrap_or(Constant::Undef(Type::Ptr));
                Binding { source: Source::Constant(address), ..binding }
            }
            _ => binding,
        });
    }

    /// In the states of `blocks` alone, has each value give way to the one that `version` gives, or
    /// to none.
    pub(crate) fn rebind_in(&mut self, blocks: &[Block], version: impl Fn(Value) -> Option<Value>) {
        if self.debug.is_none() {
            return;
        }
        let steps = Vec::from_iter(blocks.iter().flat_map(|&block| self.steps(block)));
        self.restate(&steps, |this, state| {
            let rebind = |binding: &Binding| match binding.source {
                Source::Value(old) => {
                    Some(Binding { source: Source::of(this, version(old)?), ..*binding })
                }
                Source::Constant(_) => Some(*binding),
            };
            state.bindings.iter().filter_map(rebind).collect()
        });
    }

    /// For `steps` alone, gives their states and those of their callers the bindings that `change` does.
    pub(super) fn restate(
        &mut self,
        steps: &[User],
        change: impl Fn(&Self, &State) -> Box<[Binding]>,
    ) {
        let mut done = FxHashMap::default();
        for &step in steps {
            let Some(point) = self.point(step) else { continue };
            let mut table = self.debug.take().expect("a function with points has a table");
            let state = table.changed(point.state, &|state| change(self, state), &mut done);
            self.debug = Some(table);
            self.set_point(step, Some(Point { state, ..point }));
        }
    }
}

impl Table {
    /// The state `id` after `change`. Other points may share it, so one that changes is copied.
    fn changed(
        &mut self,
        id: StateId,
        change: &impl Fn(&State) -> Box<[Binding]>,
        done: &mut FxHashMap<StateId, StateId>,
    ) -> StateId {
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let caller = self.states[id].caller;
        let caller = caller.map(|caller| recurse(|| self.changed(caller, change, done)));
        let old = &self.states[id];
        let new = State { frame: old.frame, caller, bindings: change(old) };
        let new = if new == *old { id } else { self.states.push(new) };
        done.insert(id, new);
        new
    }
}

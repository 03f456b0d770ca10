//! Variables in memory, which a debugger reads from there, and which are wrong once a store to them
//! has been removed or put off.
//!
//! A pass that knows where the store is missed says so. Any other loss is found afterwards, since a
//! removed instruction keeps its definition, and hides the variable in the whole function.

use std::collections::BTreeSet;

use altitude_base::{GlobalId, Intrinsic, Symbol};
use rustc_hash::FxHashSet;

use super::{Binding, Point, Source, StateId, Table};
use crate::{Constant, Def, Function, Op, User, Value};

/// How many steps from an address to its object are followed.
const LONGEST_PATH: usize = 32;

/// The objects that have lost a store, for all that anyone has said.
#[derive(Debug, Default)]
pub struct Losses {
    /// The globals among them.
    pub globals: BTreeSet<GlobalId>,
    /// The slots among them, and the parameters that point to others.
    objects: FxHashSet<Value>,
    /// Whether one went through a pointer that might lead anywhere.
    is_anywhere: bool,
}

impl Losses {
    /// Whether the object of `function` that `address` is bound to may have lost a store.
    pub fn affect(&self, function: &Function, address: &Binding) -> bool {
        let object = match address.source {
            Source::Value(value) => Some(value),
            Source::Constant(constant) => function.constants.get(&constant).copied(),
        };
        self.is_anywhere || object.is_some_and(|object| self.objects.contains(&object))
    }
}

impl Table {
    /// Says that `globals` may lack a store in the frames of `states`, and in their callers.
    pub(super) fn unsettle(
        &mut self,
        states: impl IntoIterator<Item = StateId>,
        globals: &BTreeSet<GlobalId>,
    ) {
        let mut done = FxHashSet::default();
        for state in states.into_iter().filter(|_| !globals.is_empty()) {
            let mut next = Some(self.states[state].frame);
            while let Some(id) = next.filter(|&id| done.insert(id)) {
                self.frames[id].unsettled.extend(globals);
                next = self.frames[id].call.map(|(caller, _)| caller);
            }
        }
    }
}

#[doc(hidden)]
impl Function {
    /// Says that others do the work of `store` in its place, so that memory is none the worse.
    pub fn excuse_store(&mut self, store: Value) {
        if self.debug.is_some()
            && self.written_object(store).is_some()
            && let Some(table) = &mut self.debug
        {
            table.excused.insert(store);
        }
    }

    /// Says that `stores`, which are about to be removed, are missed only when `steps` are about to run.
    pub fn put_off_stores(&mut self, stores: &[Value], steps: &[User]) {
        let global = |&store: &Value| self.as_global(self.written_object(store)?);
        let globals = stores.iter().filter_map(global).collect();
        stores.iter().for_each(|&store| self.excuse_store(store));
        let mut states = Vec::new();
        for &step in steps {
            let Some(Point { state, .. }) = self.point(step) else { continue };
            self.set_point(step, Some(Point { state, memory_lags: true }));
            states.push(state);
        }
        if let Some(table) = &mut self.debug {
            table.unsettle(states, &globals);
        }
    }

    /// What the stores wrote that have been removed without a word.
    pub fn losses(&self) -> Losses {
        let Some(table) = self.debug() else { return Losses::default() };
        let mut losses = Losses { globals: table.lost_globals.clone(), ..Losses::default() };
        for (inst, home) in self.definitions().iter() {
            let is_lost = home.is_none() && !table.excused.contains(&inst);
            let Some(object) = self.written_object(inst).filter(|_| is_lost) else { continue };
            losses.globals.extend(self.as_global(object));
            losses.objects.insert(object);
            losses.is_anywhere |= !matches!(self.def(object), Def::Const(_) | Def::Param);
        }
        losses
    }

    /// The pointer that `inst` writes at some offset from, if it is a store, a copy or a clearing.
    fn written_object(&self, inst: Value) -> Option<Value> {
        let address = match self.op(inst)? {
            Op::Store(_, at, _) => at.base(),
            Op::Intrinsic(what, operands)
                if matches!(**what, Intrinsic::CopyBytes | Intrinsic::ZeroBytes) =>
            {
                *operands.first()?
            }
            _ => return None,
        };
        let base = |&pointer: &Value| match *self.op(pointer)? {
            Op::Address(at) => Some(at.base()),
            Op::Copy(original) => Some(original),
            _ => None,
        };
        std::iter::successors(Some(address), base).take(LONGEST_PATH).last()
    }

    fn as_global(&self, object: Value) -> Option<GlobalId> {
        let Constant::Symbol(Symbol::Global(id)) = self.as_constant(object)? else { return None };
        Some(id)
    }
}

//! Variables in memory, which a debugger reads from there, and which are wrong once a store to them
//! has been removed or put off.
//!
//! A pass that knows where the store is missed says so. Any other loss is found afterwards, since a
//! removed instruction keeps its definition, and hides the variable in the whole function.

use altitude_base::{GlobalId, Intrinsic, Symbol};
use rustc_hash::FxHashSet;

use super::{Binding, Point, Source};
use crate::{Constant, Def, Function, Op, User, Value};

/// How many steps from an address to its object are followed.
const LONGEST_PATH: usize = 32;

/// The objects that have lost a store, for all that anyone has said.
#[derive(Debug, Default)]
pub struct Losses {
    /// The globals among them, in increasing order.
    pub globals: Vec<GlobalId>,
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

    /// Says that `store`, which is about to be removed, is missed only where the pass [says](Self::let_memory_lag).
    pub fn put_off_store(&mut self, store: Value) {
        self.excuse_store(store);
        let global = self.written_object(store).and_then(|object| self.as_global(object));
        if let Some(table) = &mut self.debug {
            table.unsettled.extend(global);
        }
    }

    /// Says that memory is not what the source says when `user` is about to run.
    pub fn let_memory_lag(&mut self, user: User) {
        self.set_point(user, self.point(user).map(|point| Point { memory_lags: true, ..point }));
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
        losses.globals.sort_unstable();
        losses.globals.dedup();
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

//! Alias analysis: which accesses may touch the same bytes.
//!
//! An address is taken apart into an object, a few scaled indices and a constant offset. Two
//! accesses are apart if their objects must differ, or if only their offsets do. Types play no
//! part, so a program may reinterpret memory as it likes.
//!
//! Every answer errs on the safe side, and a later release may give a sharper one.

pub(crate) mod calls;
mod location;
mod pointers;

use altitude_base::{GlobalId, Intrinsic, Passing, Symbol};
use altitude_ssa::{Constant, Def, Function, Op, Value};

use self::calls::Action;
pub use self::location::{Location, Touch, plain_access, reads, writes};
use self::pointers::{Pointers, object};
use crate::Context;
use crate::support::library::Role;

/// How far along the parameters one is looked for.
const MOST_PARAMS: usize = 32;

/// Where a root comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A slot, or the copy of an argument: it dies with the call.
    Frame,
    /// An allocation, or a parameter that nothing else points into.
    Exclusive,
    /// A variable that no pointer from elsewhere leads to.
    Hidden(GlobalId),
    Global(GlobalId),
    Constant,
    Param,
    /// A pointer from memory or from a call. It can lead only to what has escaped.
    Unknown,
    /// A pointer that a pass has made since the analysis, perhaps from any other.
    New,
}

/// Answers alias queries about one function. It stays right while a pass moves, copies and removes
/// accesses, but not once the pass lets a pointer escape, as by storing it or passing it to a call.
#[derive(Debug)]
pub struct Aliases<'a> {
    context: Context<'a>,
    pointers: Pointers,
    /// Whether the address of a hidden global has escaped after all, into a phi that a pass has made.
    exposes_global: bool,
    is_reentered: bool,
}

impl<'a> Aliases<'a> {
    /// Finds the objects of `function` whose address escapes, in linear time.
    pub fn new(function: &Function, context: &Context<'a>) -> Self {
        let (pointers, hidden) =
            (Pointers::new(function, context), &context.declarations.effects().hidden);
        let exposes_global = globals(function)
            .any(|(id, address)| pointers.escapes(address) && hidden.contains(&id));
        let is_reentered = function.is_reentered(context.declarations);
        Self { context: *context, pointers, exposes_global, is_reentered }
    }

    /// The value that `pointer` is derived from, by arithmetic and round loops.
    pub(crate) fn root(&self, function: &Function, pointer: Value) -> Value {
        self.pointers.root(object(function, pointer))
    }

    /// Whether a pointer to `root` may be found in memory, or in another function after it has returned.
    pub(crate) fn escapes(&self, root: Value) -> bool {
        self.is_reentered || self.pointers.escapes(root)
    }

    /// Whether a pointer to `root` is known anywhere but in this function.
    pub(crate) fn is_given_away(&self, root: Value) -> bool {
        self.pointers.escapes(root) || self.pointers.is_lent(root)
    }

    pub(crate) fn origin(&self, function: &Function, root: Value) -> Origin {
        let declarations = self.context.declarations;
        match *function.def(root) {
            Def::Const(Constant::Slot(_)) => Origin::Frame,
            Def::Const(Constant::Symbol(Symbol::Global(id))) => match () {
                () if declarations.global(id).is_read_only() => Origin::Constant,
                () if self.is_hidden(id) => Origin::Hidden(id),
                () => Origin::Global(id),
            },
            Def::Const(Constant::Symbol(Symbol::Function(_))) => Origin::Constant,
            _ if self.pointers.is_new(root) => Origin::New,
            Def::Op(Op::Intrinsic(ref what, _))
                if matches!(**what, Intrinsic::Alloc | Intrinsic::StackAlloc) =>
            {
                Origin::Exclusive
            }
            Def::Op(ref op) if self.context.library_call(function, op) == Some(Role::Allocates) => {
                Origin::Exclusive
            }
            Def::Param => {
                let mut params = function.params().iter().zip(self.context.signature().params());
                let declared = params.by_ref().take(MOST_PARAMS).find(|&(&param, _)| param == root);
                match declared.map(|(_, declared)| declared.passing()) {
                    Some(Passing::ByValue(_)) => Origin::Frame,
                    Some(Passing::Restrict) => Origin::Exclusive,
                    _ => Origin::Param,
                }
            }
            _ => Origin::Unknown,
        }
    }

    fn is_hidden(&self, id: GlobalId) -> bool {
        !self.exposes_global && self.context.declarations.effects().hidden.contains(&id)
    }

    /// Whether `object` is a slot or the copy of an argument, and so dies with the call.
    pub fn is_in_frame(&self, function: &Function, object: Value) -> bool {
        self.origin(function, self.pointers.root(object)) == Origin::Frame
    }

    /// Whether `object` is reached only by accesses that are seen to be to it, so that no call
    /// reads or writes it.
    ///
    /// A reentered function has no such object. Its own accesses may run between the start of
    /// `setjmp` and its return, and after any call that ends in `longjmp`, so to the rest of the
    /// function those calls seem to make them.
    pub fn is_private(&self, function: &Function, object: Value) -> bool {
        self.is_confined(self.origin(function, object), object)
            && !self.pointers.is_lent(object)
            && !self.pointers.is_merged(object)
    }

    /// Whether `root` is reached only by the pointers that are derived from it.
    pub(crate) fn is_confined(&self, origin: Origin, root: Value) -> bool {
        matches!(origin, Origin::Frame | Origin::Exclusive) && !self.escapes(root)
    }

    /// Whether an escaped pointer may lead to `root`.
    fn is_exposed(&self, origin: Origin, root: Value) -> bool {
        !matches!(origin, Origin::Hidden(_)) && !self.is_confined(origin, root)
    }

    /// Whether `touch` and `location` may have a byte in common. A value that both mention is
    /// taken to be the same in both, so they must not be of different iterations of its loop.
    pub fn may_overlap(&self, function: &Function, touch: &Touch, location: &Location) -> bool {
        let root = self.pointers.root(location.object());
        match touch {
            Touch::At(other) if other.object() == location.object() => other.may_meet(location),
            Touch::At(other) => self.may_be_one(function, self.pointers.root(other.object()), root),
            Touch::Shared => {
                !self.is_confined(self.origin(function, root), root) || self.pointers.is_lent(root)
            }
        }
    }

    /// Whether the roots `a` and `b` may point into one object.
    fn may_be_one(&self, function: &Function, a: Value, b: Value) -> bool {
        use Origin::*;
        match (self.origin(function, a), self.origin(function, b)) {
            _ if a == b => true,
            (New, _) | (_, New) => true,
            (Unknown, origin) => self.is_exposed(origin, b),
            (origin, Unknown) => self.is_exposed(origin, a),
            (Param, Param | Global(_) | Constant) | (Global(_) | Constant, Param) => true,
            _ => false,
        }
    }

    /// Whether a write of `touch` may change what `location` holds.
    pub fn may_change(&self, function: &Function, touch: &Touch, location: &Location) -> bool {
        self.may_overlap(function, touch, location) && !self.is_constant(function, location)
    }

    pub(crate) fn is_constant(&self, function: &Function, location: &Location) -> bool {
        self.origin(function, self.pointers.root(location.object())) == Origin::Constant
    }

    /// As [`may_overlap`](Self::may_overlap), where `touch` is what `op` does `action` to. Of a call
    /// it asks what the callee does, and which arguments it gets.
    pub(crate) fn may_touch(
        &self,
        function: &Function,
        (op, action, touch): (&Op<Value>, Action, &Touch),
        location: &Location,
    ) -> bool {
        let Op::Call(call) = op else { return self.may_overlap(function, touch, location) };
        let root = self.pointers.root(location.object());
        let (origin, summary) =
            (self.origin(function, root), calls::summary(function, &self.context, op));
        let is_reached_anyway = match summary.map(|summary| action.reach(summary)) {
            _ if self.is_reentered => true,
            _ if self.is_confined(origin, root) => false,
            Some(reach) if !reach.everything => {
                let is_one_of_its_globals = match origin {
                    Origin::Hidden(id) | Origin::Global(id) => reach.globals.contains(&id),
                    Origin::Param | Origin::Unknown => {
                        reach.globals.iter().any(|&id| !self.is_hidden(id))
                    }
                    Origin::New => true,
                    Origin::Frame | Origin::Exclusive | Origin::Constant => false,
                };
                is_one_of_its_globals || (reach.escaped && self.is_exposed(origin, root))
            }
            _ => true,
        };
        is_reached_anyway
            || calls::arguments(call, summary, action)
                .any(|arg| self.may_be_one(function, self.root(function, arg), root))
    }

    /// Whether `location` can be read at any time.
    pub fn is_always_valid(&self, function: &Function, location: &Location) -> bool {
        match function.as_constant(location.object()) {
            Some(Constant::Slot(slot)) => location.is_within(function.slots()[slot].size()),
            // A weak global may be missing, or give way to a smaller one.
            Some(Constant::Symbol(symbol @ Symbol::Global(id))) => {
                !self.context.declarations.binding(symbol).is_weak()
                    && location.is_within(self.context.declarations.global(id).size())
            }
            _ => false,
        }
    }
}

/// The globals that `function` has a value for, each with that value.
pub(crate) fn globals(function: &Function) -> impl Iterator<Item = (GlobalId, Value)> {
    function.constants().filter_map(|(constant, value)| match constant {
        Constant::Symbol(Symbol::Global(id)) => Some((id, value)),
        _ => None,
    })
}

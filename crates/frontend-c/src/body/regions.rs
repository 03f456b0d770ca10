//! The stretches of a function that control can enter only at their top, or leave only after some
//! work: the release of a variable-length array, or the call that `cleanup` asks for.
//!
//! An array marks the height of the stack before it grows it, and every way out of its region
//! restores that mark. Where a `goto` leads, and whether `alloca` is called further down, is known
//! only at the end of the function. So each way out is an empty statement until then.

use altitude_base::{IdVec, Intrinsic, Span, Type, define_id};
use altitude_hir::{Builder, ExprId, Stmt, StmtId, VarId};
use rustc_hash::FxHashSet;

use crate::report::{Checked, fail};

/// What the stack aligns an array to.
pub(crate) const STACK_ALIGNMENT: u32 = 16;

define_id! {
    pub(crate) struct RegionId = "region";
}

/// The innermost region at some place, if there is one.
pub(crate) type Region = Option<RegionId>;

/// What begins a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Barrier {
    VariableType,
    Expression,
    /// A variable with this call as its cleanup. Control may enter it anywhere.
    Cleanup(ExprId),
}

impl Barrier {
    fn cleanup(self) -> Option<ExprId> {
        if let Self::Cleanup(call) = self { Some(call) } else { None }
    }
}

struct Stretch {
    barrier: Barrier,
    outer: Region,
    depth: usize,
    /// Holds the height of the stack before the array that begins it, if one does.
    mark: Option<VarId>,
    /// What `alloca` gives lasts until the function returns, and so must all that lies under it.
    has_alloca: bool,
}

#[derive(Default)]
pub(crate) struct Regions {
    all: IdVec<RegionId, Stretch>,
    current: Region,
    /// Whether leaving any of them takes work.
    has_work: bool,
}

/// A statement that is to do the work of the regions that control leaves after it.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub(crate) stmt: StmtId,
    from: Region,
}

impl Regions {
    pub(crate) fn current(&self) -> Region {
        self.current
    }

    /// Begins a region that lasts to the end of the scope.
    pub(crate) fn raise(&mut self, barrier: Barrier) {
        let (outer, depth) = (self.current, self.depth(self.current) + 1);
        let stretch = Stretch { barrier, outer, depth, mark: None, has_alloca: false };
        self.current = Some(self.all.push(stretch));
        self.has_work |= barrier.cleanup().is_some();
    }

    pub(crate) fn return_to(&mut self, region: Region) {
        self.current = region;
    }

    fn depth(&self, region: Region) -> usize {
        region.map_or(0, |id| self.all[id].depth)
    }

    /// `region` and those around it.
    fn enclosing(&self, region: Region) -> impl Iterator<Item = RegionId> {
        std::iter::successors(region, |&inner| self.all[inner].outer)
    }

    /// The innermost region that has both `a` and `b`.
    fn around_both(&self, mut a: Region, mut b: Region) -> Region {
        while a != b {
            let deeper = if self.depth(a) > self.depth(b) { &mut a } else { &mut b };
            *deeper = deeper.and_then(|id| self.all[id].outer);
        }
        a
    }

    pub(super) fn is_in_expression(&self, region: Region) -> bool {
        self.enclosing(region).any(|around| self.all[around].barrier == Barrier::Expression)
    }

    /// Checks that a jump enters no region.
    pub(super) fn check(&self, from: Region, to: Region, span: Span) -> Checked<()> {
        let shared = self.around_both(from, to);
        let entered = self.enclosing(to).take_while(|&id| Some(id) != shared);
        match entered.map(|id| self.all[id].barrier).find(|barrier| barrier.cleanup().is_none()) {
            Some(Barrier::VariableType) => {
                fail!(span, "this jumps into the scope of an array of variable length")
            }
            Some(Barrier::Expression) => fail!(span, "this jumps into an expression"),
            Some(Barrier::Cleanup(_)) | None => Ok(()),
        }
    }

    /// Statements that point `array`, which has just begun the current region, at `size` bytes.
    pub(crate) fn allocate_array(
        &mut self,
        array: VarId,
        size: ExprId,
        b: &mut Builder,
    ) -> [StmtId; 2] {
        let mark = b.temporary(b.types().plain(Type::Ptr));
        self.all[self.current.expect("the array's type has begun one")].mark = Some(mark);
        self.has_work = true;
        let (height, fresh) =
            (b.intrinsic(Intrinsic::StackSave, []), b.intrinsic(Intrinsic::StackAlloc, [size]));
        [b.implicit(Stmt::Declare(mark, Some(height))), b.stmt(Stmt::Declare(array, Some(fresh)))]
    }

    /// A pointer to `size` bytes that last until the function returns.
    pub(crate) fn alloca(&mut self, size: ExprId, b: &mut Builder) -> ExprId {
        for id in Vec::from_iter(self.enclosing(self.current)) {
            self.all[id].has_alloca = true;
        }
        b.intrinsic(Intrinsic::StackAlloc, [size])
    }

    /// Whether a variable in scope has a cleanup.
    pub(super) fn has_cleanup(&self) -> bool {
        self.has_work
            && self.enclosing(self.current).any(|id| self.all[id].barrier.cleanup().is_some())
    }

    /// A way out from here, unless nothing in scope takes work.
    pub(super) fn exit(&self, b: &mut Builder) -> Option<Exit> {
        let from = self.current;
        let holds_array =
            self.has_work && self.enclosing(from).any(|id| self.all[id].mark.is_some());
        (holds_array || self.has_cleanup())
            .then(|| Exit { stmt: b.implicit(Stmt::Block(Vec::new())), from })
    }

    /// The innermost region that `exit` does not leave if it leads to one of `targets`.
    pub(super) fn innermost_with_any(&self, exit: Exit, targets: &FxHashSet<Region>) -> Region {
        let kept = targets.iter().map(|&target| self.around_both(exit.from, target));
        kept.max_by_key(|&region| self.depth(region)).flatten()
    }

    /// Fills in `exit`, which leads `to` that region, with the cleanups if it `cleans_up`, the
    /// innermost first. For the arrays, the outermost mark serves for all.
    pub(super) fn release(&self, exit: Exit, to: Region, cleans_up: bool, b: &mut Builder) {
        let kept = self.around_both(exit.from, to);
        let left =
            || self.enclosing(exit.from).take_while(|&id| Some(id) != kept).map(|id| &self.all[id]);
        let mut work: Vec<_> =
            left().filter(|_| cleans_up).filter_map(|stretch| stretch.barrier.cleanup()).collect();
        b.at(b.function().span(exit.stmt));
        if let Some(mark) = left()
            .take_while(|stretch| !stretch.has_alloca)
            .filter_map(|stretch| stretch.mark)
            .last()
        {
            let mark = b.var(mark);
            work.push(b.intrinsic(Intrinsic::StackRestore, [mark]));
        }
        let stmt = match work[..] {
            [only] => Stmt::Expr(only),
            _ => Stmt::Block(work.into_iter().map(|step| b.implicit(Stmt::Expr(step))).collect()),
        };
        b.function_mut().replace_stmt(exit.stmt, stmt);
    }
}

//! A nest with its analysis, as a pass sees it.

use altitude_base::IdVec;
use altitude_hir::{Function, Node, Stmt, StmtId, VarId};
use rustc_hash::FxHashMap;

use super::{Counted, Editor};
use crate::analysis::{
    AccessId, Affine, Dependence, Graph, Location, LoopId, Meaning, Opaque, Pair, Scan, Step,
    Symbol,
};
use crate::syntax::Syntax;

/// How many systems may be solved for any nest, however small.
const FUEL: usize = 10_000;

/// Some loops with only assignments and choices in them, whose arrays do not overlap.
///
/// It describes the statements as they were. A pass may rewrite several loops with it, as long as
/// none of them is inside another.
pub(crate) struct Nest {
    pub(crate) graph: Graph,
    scan: Scan,
    counted: IdVec<LoopId, Option<Counted>>,
    assigned: IdVec<LoopId, Vec<VarId>>,
}

impl Nest {
    pub(super) fn new(editor: &Editor<'_>, root: StmtId, mut scan: Scan) -> Self {
        let (function, graph) = (editor.function(), Graph::of(&mut scan, FUEL));
        let previous = predecessors(function, root);
        let mut nest = Self { graph, scan, counted: IdVec::new(), assigned: IdVec::new() };
        for id in nest.graph.loops.ids() {
            let stmt = nest.graph[id].stmt;
            let mut assigned: Vec<_> = nest.assignments(id).collect();
            for inner in function.stmts(stmt) {
                if let Stmt::Declare(variable, _) = *inner {
                    assigned.push(variable);
                }
            }
            assigned.sort_unstable();
            assigned.dedup();
            let previous = previous.get(&stmt).copied();
            nest.counted.push(Counted::new(editor, &nest.graph, id, previous, &assigned));
            nest.assigned.push(assigned);
        }
        nest
    }

    /// The loops that have none inside them.
    pub(crate) fn innermost(&self) -> impl Iterator<Item = LoopId> {
        self.graph.loops.ids().filter(|&id| self.is_innermost(id))
    }

    pub(super) fn is_innermost(&self, id: LoopId) -> bool {
        self.children(id).next().is_none()
    }

    /// The loops that lie in `id`, with none between.
    pub(crate) fn children(&self, id: LoopId) -> impl Iterator<Item = LoopId> {
        self.graph.loops.ids().filter(move |&child| self.graph[child].parent == Some(id))
    }

    /// The loop `id`, if it has the form that can be rewritten.
    pub(super) fn counted(&self, id: LoopId) -> Option<&Counted> {
        self.counted[id].as_ref()
    }

    /// The accesses in the loop `id`, at any depth and in order.
    pub(crate) fn accesses(&self, id: LoopId) -> impl Iterator<Item = AccessId> {
        let points = &self.scan.spaces[id].points;
        self.scan.sites.ids().filter(|&access| points.contains(&self.scan.sites[access].point))
    }

    pub(crate) fn memory_accesses(&self, id: LoopId) -> impl Iterator<Item = AccessId> {
        self.accesses(id).filter(|&access| self.graph[access].is_in_memory())
    }

    /// The target of each assignment to a scalar in the loop `id`.
    pub(super) fn assignments(&self, id: LoopId) -> impl Iterator<Item = VarId> {
        let writes = self.accesses(id).filter(|&access| self.graph[access].writes);
        writes.filter_map(|access| self.graph[access].scalar)
    }

    /// The scalars that the loop `id` assigns or declares, its counter included.
    pub(crate) fn assigned(&self, id: LoopId) -> &[VarId] {
        &self.assigned[id]
    }

    /// The same, without the counter.
    pub(super) fn assigned_in_body(&self, counted: &Counted) -> Vec<VarId> {
        self.assigned[counted.id].iter().copied().filter(|&id| id != counted.counter).collect()
    }

    /// Whether what the loop `id` leaves in `variable` may be read.
    pub(crate) fn is_used_after(&self, id: LoopId, variable: VarId) -> bool {
        self.scan.is_used_after(id, variable)
    }

    /// Whether each iteration of the innermost loop around `access` makes it.
    pub(crate) fn is_certain(&self, access: AccessId) -> bool {
        self.scan.sites[access].is_certain
    }

    /// Whether two accesses of one iteration always have the same address and the same type.
    pub(crate) fn is_same_place(&self, a: AccessId, b: AccessId) -> bool {
        let (a, b) = (&self.scan.sites[a], &self.scan.sites[b]);
        a.ty == b.ty && a.location == b.location
    }

    /// Whether `later` has the address and the type that `earlier` had in the iteration before, of the
    /// loop `id`.
    pub(crate) fn trails(&self, later: AccessId, earlier: AccessId, id: LoopId) -> bool {
        let (a, b) = (&self.scan.sites[later], &self.scan.sites[earlier]);
        let (Location::Memory(behind), Location::Memory(ahead)) = (&a.location, &b.location) else {
            return false;
        };
        let gap = |steps: (&Step, &Step)| match steps {
            (a, b) if a == b => Some(0),
            (Step::Element { offset: a, width }, Step::Element { offset: b, width: other })
                if width == other
                    && width.extents.is_empty()
                    && [a, b].iter().all(|one| one.exact || one.bits == 64) =>
            {
                b.affine.minus(&a.affine)?.as_constant()?.checked_mul(width.bytes.into())
            }
            _ => None,
        };
        let bytes: Option<i128> = behind.steps.iter().zip(&ahead.steps).map(gap).sum();
        (a.ty, behind.base, behind.steps.len()) == (b.ty, ahead.base, ahead.steps.len())
            && self
                .stride(later, id)
                .is_some_and(|stride| stride != 0 && bytes == Some(stride.into()))
    }

    /// How many bytes `access` touches.
    pub(crate) fn size(&self, access: AccessId) -> u64 {
        self.scan.sites[access].size.unwrap_or(0)
    }

    /// How many iterations the loop `id` has, if that is a constant.
    pub(crate) fn trip_count(&self, id: LoopId) -> Option<u64> {
        let ((low, high), step) = (self.range(id)?, self.scan.spaces[id].step);
        (high.minus(low)?.as_constant()?.div_euclid(step.abs()) + 1).max(0).try_into().ok()
    }

    /// Whether the loop `inner` counts up to a bound that rises with each iteration of `outer`.
    pub(crate) fn bound_rises_with(&self, inner: LoopId, outer: LoopId) -> bool {
        let rise = self.range(inner).and_then(|(_, high)| self.slope(high, outer));
        self.scan.spaces[inner].step > 0 && rise.is_some_and(|rise| rise > 0)
    }

    /// Whether the sink of `edge`, which `outer` carries, is in an iteration of `inner` beyond
    /// all those that `inner` had when the source ran.
    pub(super) fn ends_beyond(&self, edge: &Dependence, outer: LoopId, inner: LoopId) -> bool {
        self.scan.sites[edge.sink].scope == Some(inner)
            && self.range(inner).is_some_and(|(_, high)| {
                let pair = Pair::new(&self.scan, edge.source, edge.sink, Some(outer));
                !pair.is_some_and(|pair| pair.may_end_within(inner, high))
            })
    }

    /// The least and the greatest value that the counter of the loop `id` can have in its body.
    fn range(&self, id: LoopId) -> Option<(&Affine, &Affine)> {
        match self.scan.symbols.meanings.get(&self.scan.spaces[id].position)? {
            Meaning::Counter { low, high } => Some((low, high)),
            _ => None,
        }
    }

    /// How many bytes the address of `access` moves in each iteration of the loop `id`, if that is
    /// a constant. The counters of the loops inside `id` are held still.
    pub(crate) fn stride(&self, access: AccessId, id: LoopId) -> Option<i64> {
        let Location::Memory(address) = &self.scan.sites[access].location else { return None };
        if !self.graph[access].is_fixed_in(id) {
            return None;
        }
        let mut bytes = 0i128;
        for step in &address.steps {
            let Step::Element { offset, width } = step else { continue };
            let slope = self.slope(&offset.affine, id)?;
            let has_fixed_width =
                width.extents.iter().all(|extent| self.slope(extent, id) == Some(0));
            let moves_by_constant = width.extents.is_empty() && (offset.exact || offset.bits == 64);
            if !has_fixed_width || (slope != 0 && !moves_by_constant) {
                return None;
            }
            bytes = bytes.checked_add(slope.checked_mul(width.bytes.into())?)?;
        }
        bytes.try_into().ok()
    }

    /// What each iteration of the loop `id` adds to `value`, if that is a constant.
    fn slope(&self, value: &Affine, id: LoopId) -> Option<i128> {
        value.terms().iter().try_fold(0i128, |sum, &(symbol, coefficient)| {
            sum.checked_add(coefficient.checked_mul(self.slope_of(symbol, id)?)?)
        })
    }

    fn slope_of(&self, symbol: Symbol, id: LoopId) -> Option<i128> {
        let (space, symbols) = (&self.scan.spaces[id], &self.scan.symbols);
        let is_invariant = |value: &Affine| {
            value
                .symbols()
                .all(|part| symbols.scope_of(part) < Some(id) || self.counts_another(part, id))
        };
        match symbols.meanings.get(&symbol) {
            _ if symbol == space.position => Some(space.step),
            _ if symbol == space.iteration => Some(1),
            _ if is_invariant(&symbol.into()) => Some(0),
            Some(Meaning::Opaque(Opaque::Binary(_, a, b))) => {
                (is_invariant(&a.affine) && is_invariant(&b.affine)).then_some(0)
            }
            Some(Meaning::Opaque(Opaque::Reading { of, .. })) => {
                is_invariant(&of.affine).then_some(0)
            }
            _ => None,
        }
    }

    fn counts_another(&self, symbol: Symbol, id: LoopId) -> bool {
        let symbols = &self.scan.symbols;
        symbols.scope_of(symbol) != Some(id)
            && matches!(symbols.meanings.get(&symbol), Some(Meaning::Counter { .. }))
    }
}

/// For each statement under `root`, the one just before it, with all blocks opened.
fn predecessors(function: &Function, root: StmtId) -> FxHashMap<StmtId, StmtId> {
    let (mut previous, mut pending) = (FxHashMap::default(), vec![root]);
    while let Some(list) = pending.pop() {
        let list: Vec<_> = function.flatten(list).collect();
        previous.extend(list.array_windows().map(|&[first, second]| (second, first)));
        for id in list {
            function.for_each_child(id, |child| {
                if let Node::Stmt(inner) = child {
                    pending.push(inner);
                }
            });
        }
    }
    previous
}

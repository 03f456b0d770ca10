//! Which orders of a nest's loops and statements keep every dependence.

use std::ops::Range;

use altitude_base::{Id, IdVec};
use altitude_hir::VarId;

use crate::verdict::distinct_arrays;
use crate::{AccessId, Dependence, DependenceId, Direction, Graph, Kind, LoopId};

/// Whether the dependences allow a transformation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Legality {
    /// They do, if the arrays of each of these pairs of accesses do not overlap.
    Legal(Vec<(AccessId, AccessId)>),
    /// It might reverse this one.
    Illegal(DependenceId),
    /// The loops are not those of a [perfect nest](Graph::perfect_nest).
    NotPerfect,
}

/// What lies directly in a loop.
#[derive(Clone, Default)]
struct Contents {
    statements: usize,
    /// The scalar that each write is to, if it is to one.
    written: Vec<Option<VarId>>,
    children: Vec<LoopId>,
}

impl Graph {
    /// The longest perfect nest that starts with `outermost`. Its loops are counted and end only by
    /// their tests, and each but the last does nothing but count and run the next.
    pub fn perfect_nest(&self, outermost: LoopId) -> Vec<LoopId> {
        let first = Some(outermost).filter(|&id| self[id].is_regular);
        std::iter::successors(first, |&id| self[id].only_child).collect()
    }

    /// Whether `outer` and `inner` can change places, with the loops between them left as they are.
    pub fn interchange(&self, outer: LoopId, inner: LoopId) -> Legality {
        let mut order = self.perfect_nest(outer);
        let Some(last) = order.iter().position(|&id| id == inner) else {
            return Legality::NotPerfect;
        };
        order.truncate(last + 1);
        order.swap(0, last);
        self.permutation(&order)
    }

    /// Whether the first loops of a perfect nest can be nested in `order`, from the outermost.
    ///
    /// This speaks of the order of iterations alone. It is left to the transformation to find the
    /// new bounds, and to leave in the counters what the old loops would have.
    pub fn permutation(&self, order: &[LoopId]) -> Legality {
        let mut nest = order.to_vec();
        nest.sort_unstable();
        let (Some(&outermost), Some(&innermost)) = (nest.first(), nest.last()) else {
            return Legality::Legal(Vec::new());
        };
        if !self.perfect_nest(outermost).starts_with(&nest) {
            return Legality::NotPerfect;
        }
        let is_harmless = |dependence: &Dependence| {
            let Some(variable) = self[dependence.source].scalar else { return false };
            let is_scratch = self[innermost].scratch.contains(&variable)
                || nest.iter().any(|&id| self.counts(id, variable));
            (dependence.carriers().filter(|id| nest.contains(id))).all(|id| {
                self.counts(id, variable) || (is_scratch && self[id].privates.contains(&variable))
            })
        };
        let (assumed, binding): (Vec<_>, Vec<_>) = (self[outermost].dependences.iter().copied())
            .filter(|&id| !is_harmless(&self[id]) && may_reverse(&self[id], &nest, order))
            .partition(|&id| {
                let Dependence { source, sink, needs_overlap, .. } = self[id];
                needs_overlap && [source, sink].iter().all(|&end| self[end].is_fixed_in(outermost))
            });
        match binding.into_iter().min_by_key(|&id| self[id].kind) {
            Some(id) => Legality::Illegal(id),
            None => Legality::Legal(distinct_arrays(
                &self.accesses,
                assumed.iter().map(|&id| &self[id]),
            )),
        }
    }

    /// A dependence on memory that the loop `id` would reverse, if it had only the loops `inner` in
    /// it and went inside them.
    pub(crate) fn against_sinking(&self, id: LoopId, inner: &[LoopId]) -> Option<DependenceId> {
        self.first_of(id, |it| {
            self[it.source].is_in_memory()
                && it.vector.last().map(|it| it.id) == inner.last().copied()
                && it.is_carried_by(id)
                && inner_direction(it, id).admits(Direction::Greater)
        })
    }

    /// A dependence that forbids giving a loop each to these `statements` of the loop `id`, to
    /// those before them, and to those after them.
    pub(crate) fn against_splitting(
        &self,
        id: LoopId,
        statements: &Range<usize>,
    ) -> Option<DependenceId> {
        self.first_of(id, |it| {
            let [from, to] = self.parts(it, &[statements.start, statements.end]);
            match self[it.source].scalar {
                Some(variable) if self.counts(id, variable) => false,
                // A scalar cannot hold a value for each iteration.
                Some(_) if it.kind == Kind::Raw => from != to,
                Some(variable) => from > to && !self[id].scratch.contains(&variable),
                None => from > to,
            }
        })
    }

    /// A dependence that forbids running some iterations of the loop `id` side by side, each with
    /// its own private variables: in step through each of the `inner` loops, which come with their
    /// statements, and one after another through what lies between those. A sink that
    /// `is_late` is known to wait for all of the earlier iterations.
    pub(crate) fn against_jamming(
        &self,
        id: LoopId,
        inner: &[(LoopId, Range<usize>)],
        is_late: impl Fn(&Dependence) -> bool,
    ) -> Option<DependenceId> {
        let cuts = Vec::from_iter(inner.iter().flat_map(|(_, it)| [it.start, it.end]));
        self.first_of(id, |it| {
            let [from, to] = self.parts(it, &cuts);
            it.is_carried_by(id)
                && match self[it.source].scalar {
                    Some(variable) => {
                        !self.counts(id, variable) && !self[id].privates.contains(&variable)
                    }
                    None => {
                        (from > to || inner_direction(it, id).admits(Direction::Greater))
                            && !is_late(it)
                    }
                }
        })
    }

    /// Of the dependences in the loop `id` that `blocks` accepts, the most telling.
    fn first_of(&self, id: LoopId, blocks: impl Fn(&Dependence) -> bool) -> Option<DependenceId> {
        let blocking = self[id].dependences.iter().copied().filter(|&it| blocks(&self[it]));
        blocking.min_by_key(|&it| self[it].kind)
    }

    /// For each end of `dependence`, how many of the sorted `cuts` its statement has reached.
    fn parts(&self, dependence: &Dependence, cuts: &[usize]) -> [usize; 2] {
        [dependence.source, dependence.sink]
            .map(|end| cuts.partition_point(|&cut| cut <= self[end].statement.index()))
    }

    fn counts(&self, id: LoopId, variable: VarId) -> bool {
        self[id].counter.is_some_and(|it| it.variable == variable)
    }

    /// Finds the loops that [`perfect_nest`](Self::perfect_nest) may pass through.
    pub(crate) fn link_perfect_nests(&mut self) {
        let mut contents: IdVec<LoopId, _> = IdVec::filled(Contents::default(), self.loops.len());
        for id in self.statements.values().filter_map(|it| it.within) {
            contents[id].statements += 1;
        }
        for access in self.accesses.values().filter(|it| it.writes) {
            if let Some(id) = self.statements[access.statement].within {
                contents[id].written.push(access.scalar);
            }
        }
        for (id, it) in self.loops.iter() {
            it.parent.into_iter().for_each(|parent| contents[parent].children.push(id));
        }
        for (id, Contents { statements, written, children }) in contents.iter() {
            // The three statements are its test, its step, and the start of the inner counter.
            if let (3, &[inner]) = (statements, &children[..])
                && self[inner].is_regular
                && let (Some(a), Some(b)) = (self[id].counter, self[inner].counter)
                && written[..] == [Some(b.variable), Some(a.variable)]
            {
                self.loops[id].only_child = Some(inner);
            }
        }
    }
}

/// The first direction of `dependence` that is not `=`, among the loops inside `id`.
fn inner_direction(dependence: &Dependence, id: LoopId) -> Direction {
    let mut inner = dependence.vector.iter().filter(|it| it.id > id).map(|it| it.direction);
    inner.find(|&it| it != Direction::Equal).unwrap_or(Direction::Equal)
}

/// Whether the sink of `dependence` might come first, with the loops of `nest` put in `order`.
fn may_reverse(dependence: &Dependence, nest: &[LoopId], order: &[LoopId]) -> bool {
    let direction = |id: LoopId| Some(dependence.vector.iter().find(|it| it.id == id)?.direction);
    // One end is in the header of a loop, which the new order runs at other times.
    if nest.iter().any(|&id| direction(id).is_none()) {
        return true;
    }
    dependence.carriers().filter(|id| nest.contains(id)).any(|carrier| {
        let ahead = order.iter().take_while(|&&id| id != carrier).filter(|&&id| id > carrier);
        let first = ahead.filter_map(|&id| direction(id)).find(|&it| it != Direction::Equal);
        first.is_some_and(|it| it.admits(Direction::Greater))
    })
}

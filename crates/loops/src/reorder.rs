//! Which orders of a nest's loops keep every dependence.

use altitude_base::IdVec;
use altitude_hir::VarId;

use crate::verdict::distinct_arrays;
use crate::{AccessId, Dependence, DependenceId, Direction, Graph, LoopId};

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
        let counts =
            |id: LoopId, variable| self[id].counter.is_some_and(|it| it.variable == variable);
        let is_harmless = |dependence: &Dependence| {
            let Some(variable) = self[dependence.source].scalar else { return false };
            let is_scratch = self[innermost].scratch.contains(&variable)
                || nest.iter().any(|&id| counts(id, variable));
            (dependence.carriers().filter(|id| nest.contains(id))).all(|id| {
                counts(id, variable) || (is_scratch && self[id].privates.contains(&variable))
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

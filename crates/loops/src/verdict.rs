//! What the dependences of a loop allow.

use altitude_base::IdVec;
use altitude_hir::VarId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Event;
use crate::pair::Pair;
use crate::scan::Scan;
use crate::{
    Access, AccessId, Dependence, DependenceId, Direction, Kind, LoopId, Obstacle, Verdict,
};

/// How many points are searched for a use of a variable, before it is taken to have one.
const FARTHEST_USE: usize = 2048;

/// Gives each analysed loop its dependences, its private variables and its verdict.
pub(crate) fn judge(scan: &mut Scan, dependences: &IdVec<DependenceId, Dependence>) {
    for (id, dependence) in dependences.iter() {
        // Those that an outer loop must carry relate no two iterations of one run of this one.
        for component in &dependence.vector {
            scan.loops[component.id].dependences.push(id);
            if !component.direction.admits(Direction::Equal) {
                break;
            }
        }
    }
    for id in scan.loops.ids() {
        if scan.loops[id].is_analysed() {
            let judge = Judge { scan, dependences, id };
            let privates = judge.privates();
            let (verdict, disjoint) = judge.verdict(&privates);
            let scratch =
                privates.iter().copied().filter(|&it| !scan.is_used_after(id, it)).collect();
            let it = &mut scan.loops[id];
            it.is_regular = it.verdict == Verdict::Parallel;
            (it.verdict, it.disjoint, it.privates, it.scratch) =
                (verdict, disjoint, privates, scratch);
        }
    }
}

struct Judge<'a> {
    scan: &'a Scan,
    dependences: &'a IdVec<DependenceId, Dependence>,
    id: LoopId,
}

impl<'a> Judge<'a> {
    fn inside(&self) -> impl Iterator<Item = (DependenceId, &'a Dependence)> + use<'a> {
        let dependences = self.dependences;
        self.scan.loops[self.id].dependences.iter().map(move |&id| (id, &dependences[id]))
    }

    fn carried(&self) -> impl Iterator<Item = (DependenceId, &'a Dependence)> + use<'a> {
        let id = self.id;
        self.inside().filter(move |(_, it)| it.is_carried_by(id))
    }

    /// The scalars of which each iteration could have its own: no value flows from one iteration
    /// to another, and what is used after the loop is what the last iteration assigned.
    fn privates(&self) -> Vec<VarId> {
        let mut flows = FxHashMap::default();
        for (_, dependence) in self.carried() {
            if let Some(variable) = self.scan.accesses[dependence.source].scalar {
                *flows.entry(variable).or_insert(false) |= dependence.kind == Kind::Raw;
            }
        }
        let is_private = |&(variable, flows): &(VarId, bool)| {
            !flows
                && (self.is_always_assigned(variable)
                    || !self.scan.is_used_after(self.id, variable))
        };
        let mut privates: Vec<_> = flows.into_iter().filter(is_private).map(|it| it.0).collect();
        privates.sort_unstable();
        privates
    }

    fn is_always_assigned(&self, variable: VarId) -> bool {
        let (points, mut always) = (&self.scan.spaces[self.id].points, true);
        self.scan.flow.search(points.start, points, (), |event, ()| {
            always &= !matches!(event, Event::Repeat(id) if id == self.id);
            (self.scan.writes(event, variable) != Some(true)).then_some(())
        });
        always
    }

    /// The verdict, and the arrays that it needs to be disjoint.
    fn verdict(&self, privates: &[VarId]) -> (Verdict, Vec<(AccessId, AccessId)>) {
        let (scan, this) = (self.scan, &self.scan.loops[self.id]);
        let harmless = |variable: VarId| {
            privates.contains(&variable) || this.inductions.iter().any(|it| it.variable == variable)
        };
        let (assumed, binding): (Vec<_>, Vec<_>) = (self.carried())
            .filter(|(_, it)| !scan.accesses[it.source].scalar.is_some_and(harmless))
            .partition(|(_, it)| self.is_avoidable(it));

        let mixed = self.mixed_accumulations();
        let reduces = |it: &Dependence| {
            [it.source, it.sink].iter().all(|end| !mixed.contains(end)) && self.accumulates(it)
        };
        let blocking = binding.iter().filter(|(_, it)| !reduces(it)).min_by_key(|(_, it)| {
            (it.vector.iter().filter(|it| it.distance.is_none()).count(), it.kind)
        });
        let verdict = match (&this.verdict, blocking) {
            (Verdict::Parallel | Verdict::Serial(Obstacle::Uncounted), Some(&(id, it))) => {
                let pair = Pair::new(scan, it.source, it.sink, Some(self.id));
                let pair = pair.filter(|_| !scan.is_tangled(it.source));
                Verdict::Serial(Obstacle::Dependence(
                    id,
                    pair.and_then(|pair| pair.collision(&it.vector)),
                ))
            }
            (Verdict::Parallel, None) if !binding.is_empty() => {
                let ends = binding.iter().flat_map(|(_, it)| [it.source, it.sink]);
                let mut writes: Vec<_> = ends.filter(|&end| scan.accesses[end].writes).collect();
                writes.sort_unstable();
                writes.dedup();
                let with_operator = |id: AccessId| Some((id, scan.sites[id].accumulates?));
                Verdict::Reduction(writes.into_iter().filter_map(with_operator).collect())
            }
            (verdict, _) => verdict.clone(),
        };
        match verdict {
            Verdict::Serial(_) => (verdict, Vec::new()),
            _ => (verdict, distinct_arrays(&scan.accesses, assumed.iter().map(|it| it.1))),
        }
    }

    /// Whether a test for overlap before the loop could rule `dependence` out.
    fn is_avoidable(&self, dependence: &Dependence) -> bool {
        let fixed = |access: AccessId| self.scan.accesses[access].is_fixed_in(self.id);
        dependence.needs_overlap && fixed(dependence.source) && fixed(dependence.sink)
    }

    /// Whether both ends accumulate, by one operator and in one type.
    fn accumulates(&self, dependence: &Dependence) -> bool {
        let (a, b) = (&self.scan.sites[dependence.source], &self.scan.sites[dependence.sink]);
        a.accumulates.is_some() && (a.accumulates, a.ty) == (b.accumulates, b.ty)
    }

    /// The accesses that meet one of another sort, which would see or spoil a partial result.
    fn mixed_accumulations(&self) -> FxHashSet<AccessId> {
        let mixed = self.inside().filter(|(_, it)| !self.is_avoidable(it) && !self.accumulates(it));
        mixed.flat_map(|(_, it)| [it.source, it.sink]).collect()
    }
}

impl Scan {
    /// Whether `event` writes `variable` or reads it, if it does either.
    fn writes(&self, event: Event, variable: VarId) -> Option<bool> {
        let Event::Access(id) = event else { return None };
        let access = &self.accesses[id];
        (access.scalar == Some(variable)).then_some(access.writes)
    }

    /// Whether what the loop `id` leaves in `variable` may be read.
    pub(crate) fn is_used_after(&self, id: LoopId, variable: VarId) -> bool {
        let declared = self.declared.get(&variable).copied().flatten();
        if declared.is_some_and(|inner| self.encloses(id, inner)) {
            return false;
        }
        let (mut used, mut searched) = (false, 0);
        self.flow.search(self.spaces[id].points.end, &self.flow.all(), (), |event, ()| {
            let writes = self.writes(event, variable);
            searched += 1;
            used |= writes == Some(false) || searched > FARTHEST_USE;
            used |= matches!(event, Event::End) && self.outliving.contains(&variable);
            (!used && writes.is_none()).then_some(())
        });
        used
    }
}

/// For each two arrays that `dependences` are between, a write to one and an access to the other.
pub(crate) fn distinct_arrays<'a>(
    accesses: &IdVec<AccessId, Access>,
    dependences: impl Iterator<Item = &'a Dependence>,
) -> Vec<(AccessId, AccessId)> {
    let mut seen = FxHashSet::default();
    let ends = dependences.map(|it| match it.kind {
        Kind::War => (it.sink, it.source),
        Kind::Raw | Kind::Waw => (it.source, it.sink),
    });
    ends.filter(|&(a, b)| {
        let (a, b) = (accesses[a].base, accesses[b].base);
        !seen.contains(&(b, a)) && seen.insert((a, b))
    })
    .collect()
}

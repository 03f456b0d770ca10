//! Switches: a binary search over ranges of cases and jump tables.

use std::ops::RangeInclusive;

use altitude_rtl::{self as rtl, Edge, Virtual};
use altitude_ssa::tools::KnownBits;
use altitude_ssa::{Block, Switch, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use super::emit::Kind;
use crate::x86_64::instruction::{Base, Memory, Operand};
use crate::x86_64::opcodes::{Condition, Opcode, Size};

/// A table replaces at least this many tests.
const FEWEST_IN_TABLE: usize = 5;
/// A table has at most this many entries for each test that it replaces.
const MOST_ENTRIES_PER_TEST: u64 = 8;
/// To do without its test, a table may be padded to this many entries for each run.
const MOST_PADDING: u64 = 3;
/// Up to this many clusters are tested one after another.
const LONGEST_CHAIN: usize = 3;

/// Consecutive cases with one target.
#[derive(Clone, Copy)]
struct Run {
    first: i64,
    last: i64,
    target: Block,
}

/// Runs that one test serves: a single one, or those of a table.
type Cluster<'r> = &'r [Run];

/// The switch that is being selected.
struct Search {
    value: Virtual,
    size: Size,
    /// Whether the bits of the register above `size` are zeros.
    is_extended: bool,
    default: Block,
    /// For each target, the block that gives its phis their operands.
    landings: FxHashMap<Block, rtl::Block>,
}

impl Selector<'_> {
    pub(super) fn switch(&mut self, value: Value, switch: &Switch) -> Vec<Edge> {
        let (ty, mut runs) = (self.ty(value), Vec::<Run>::new());
        let can_match = |&&(case, target): &&(i64, Block)| {
            ty.wrap(case as u64) == case as u64 && target != switch.default()
        };
        for &(case, target) in switch.cases().iter().filter(can_match) {
            match runs.last_mut() {
                Some(run) if run.target == target && run.last + 1 == case => run.last = case,
                _ => runs.push(Run { first: case, last: case, target }),
            }
        }
        let mut clusters = Vec::new();
        cluster(&runs, &mut clusters);
        let size = Size::of(ty).widened();
        let known = KnownBits::of(self.body, value);
        let is_extended =
            size == Size::Quad || self.comes_extended_with_zeros(value) && Size::of(ty) == size;
        let value = self.extended(value, ty.is_integer(), size);
        let (default, landings) = (switch.default(), FxHashMap::default());
        let search = &mut Search { value, size, is_extended, default, landings };
        match clusters[..] {
            // A table with an entry for every value that can occur needs no test before it.
            [table @ [Run { first: 0.., .. }, .., last]]
                if (last.last as u64..MOST_PADDING * table.len() as u64)
                    .contains(&known.possible())
                    && known.is_never_negative() =>
            {
                self.dispatch(search, table, 0..=known.possible() as i64, value)
            }
            _ => self.search(search, &clusters),
        }
    }

    /// Emits the first test among `clusters`, and gives the edges from it.
    fn search(&mut self, search: &mut Search, clusters: &[Cluster<'_>]) -> Vec<Edge> {
        let weight = |clusters: &[Cluster<'_>]| {
            clusters.iter().map(|cluster| cluster.len()).sum::<usize>() as f32
        };
        let onward = |this: &mut Self, search: &mut Search, clusters: &[Cluster<'_>]| match clusters
        {
            [] => this.case_edge(search, search.default),
            _ => Edge::to(this.side_block(|this| this.search(search, clusters)))
                .with_weight(weight(clusters)),
        };
        match clusters {
            [] => {
                self.emit(Opcode::Jump, Size::Quad, ());
                vec![onward(self, search, &[])]
            }
            [cluster, rest @ ..] if clusters.len() <= LONGEST_CHAIN => {
                vec![self.test_cluster(search, cluster), onward(self, search, rest)]
            }
            _ => {
                let (lower, upper) = clusters.split_at(clusters.len() / 2);
                self.branch_on(search.value, search.size, Condition::Less, upper[0][0].first);
                vec![onward(self, search, lower), onward(self, search, upper)]
            }
        }
    }

    /// Emits the test for `cluster`, and gives the edge on which that holds.
    fn test_cluster(&mut self, search: &mut Search, cluster: Cluster<'_>) -> Edge {
        let (Search { value, size, .. }, Run { mut first, target, .. }) = (&*search, cluster[0]);
        let (value, size, last) = (*value, *size, cluster[cluster.len() - 1].last);
        if first == last {
            self.branch_on(value, size, Condition::Equal, first);
            return self.case_edge(search, target);
        }
        // A few more entries are cheaper than a subtraction.
        if cluster.len() > 1 && (1..=4).contains(&first) {
            first = 0;
        }
        // Taken without its sign, the distance from the first case checks both ends at once.
        let offset = if first == 0 {
            value
        } else {
            let first = self.wide_constant(first);
            self.arithmetic(Opcode::Sub, size, value, first)
        };
        let extent = last.wrapping_sub(first);
        self.branch_on(offset, size, Condition::BelowOrEqual, extent);
        if cluster.len() == 1 {
            return self.case_edge(search, target);
        }
        let dispatch = self.side_block(|this| this.dispatch(search, cluster, first..=last, offset));
        Edge::to(dispatch).with_weight(cluster.len() as f32)
    }

    /// Jumps through a table for `cluster`, which has an entry for each of `values`. The entry is
    /// `offset` from the first.
    fn dispatch(
        &mut self,
        search: &mut Search,
        cluster: Cluster<'_>,
        values: RangeInclusive<i64>,
        offset: Virtual,
    ) -> Vec<Edge> {
        let (mut edges, mut positions, mut entries) =
            (Vec::new(), FxHashMap::default(), Vec::new());
        let (first, default) = (*values.start(), search.default);
        let stretches = cluster
            .iter()
            .flat_map(|run| [(run.first - first, default), (run.last - first + 1, run.target)]);
        for (end, target) in stretches.chain([(values.end() - first + 1, default)]) {
            if end as usize > entries.len() {
                let position = *positions.entry(target).or_insert_with(|| {
                    edges.push(self.case_edge(search, target));
                    edges.len() as u32 - 1
                });
                entries.resize(end as usize, position);
            }
        }
        let number = self.pool.tables.len() as u32;
        self.pool.tables.push(entries);

        // An entry is the distance from the table to its block, so it needs no relocation.
        let index = if search.is_extended || offset != search.value {
            offset
        } else {
            self.extend(offset.into(), Size::Long, false, Size::Quad)
        };
        let table =
            self.compute(Kind::Integer, Opcode::Lea, Size::Quad, Memory::at(Base::Table(number)));
        let target = self.extend(
            Memory::through(table).indexed(index, 4).into(),
            Size::Long,
            true,
            Size::Quad,
        );
        self.emit(Opcode::Add, Size::Quad, (target, table));
        self.emit(Opcode::JumpIndirect, Size::Quad, (target, Operand::Table(number)));
        edges
    }

    fn case_edge(&mut self, search: &mut Search, target: Block) -> Edge {
        let block = if self.body.phis(target).is_empty() {
            self.blocks[target]
        } else {
            *search.landings.entry(target).or_insert_with(|| self.landing(target))
        };
        Edge::to(block).with_weight(self.likelihood.of_edge(target, 1.0))
    }

    fn branch_on(&mut self, value: Virtual, size: Size, condition: Condition, constant: i64) {
        let constant = self.wide_constant(if size == Size::Long {
            i64::from(constant as i32)
        } else {
            constant
        });
        self.emit(Opcode::Cmp, size, (value, constant));
        self.emit_if(condition, Opcode::Branch, Size::Quad, ());
    }

    fn wide_constant(&mut self, constant: i64) -> Operand {
        if i32::try_from(constant).is_ok() {
            constant.into()
        } else {
            self.integer(constant).into()
        }
    }
}

/// Cuts `runs` at their widest gap, again and again, until each part is dense or a single run. Of
/// equal gaps it takes the most central, and none from the outer eighths, so the cuts nest shallowly.
fn cluster<'r>(runs: &'r [Run], clusters: &mut Vec<Cluster<'r>>) {
    let [first, .., last] = runs else { return clusters.extend(runs.chunks(1)) };
    if runs.len() < FEWEST_IN_TABLE {
        clusters.extend(runs.chunks(1));
    } else if last.last.abs_diff(first.first) < MOST_ENTRIES_PER_TEST * runs.len() as u64 {
        clusters.push(runs);
    } else {
        let margin = if runs.len() > 1024 { runs.len() / 8 } else { 1 };
        let merit = |&cut: &usize| {
            (runs[cut].first.abs_diff(runs[cut - 1].last), cut.min(runs.len() - cut))
        };
        let cut = (margin..=runs.len() - margin).max_by_key(merit).expect("there are several runs");
        cluster(&runs[..cut], clusters);
        cluster(&runs[cut..], clusters);
    }
}

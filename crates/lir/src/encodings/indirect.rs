//! Indirect triples: a list of references to triples, which can be reordered.

use std::fmt;

use altitude_base::{Access, BitSet, Id, IdVec};
use rustc_hash::FxHashMap;

use super::{Field, Operator, Position, Triple, Triples};
use crate::Var;

/// Triples, and the order in which they run.
///
/// An argument `(n)` refers to the table of triples, and the target of a jump to the list. A block
/// keeps its places in the list, so neither changes when the list does.
#[derive(Clone, Debug)]
pub struct IndirectTriples {
    triples: Triples,
    order: Vec<Position>,
}

/// Why an order was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReorderError {
    /// It does not list each triple exactly once.
    NotAPermutation,
    /// This triple would leave its basic block.
    LeavesBlock(Position),
    /// The second triple depends on the first, and would run before it.
    Dependence(Position, Position),
}

impl fmt::Display for ReorderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAPermutation => write!(f, "the order must list each triple exactly once"),
            Self::LeavesBlock(triple) => {
                write!(f, "({triple}) must stay in its basic block, whose jumps come last")
            }
            Self::Dependence(first, second) => write!(f, "({second}) must stay after ({first})"),
        }
    }
}

impl std::error::Error for ReorderError {}

impl IndirectTriples {
    /// Lists `triples` in the order that they have.
    pub fn new(triples: Triples) -> Self {
        Self { order: triples.rows.ids().collect(), triples }
    }

    /// The table of triples, which never changes.
    pub fn rows(&self) -> &IdVec<Position, Triple> {
        &self.triples.rows
    }

    /// The list: the positions of the triples, in the order that they run.
    pub fn order(&self) -> &[Position] {
        &self.order
    }

    /// Replaces the list by `order`, unless that might change what the function does.
    ///
    /// Each triple must stay in its block, with the jumps at the end. Two triples must keep their
    /// order if one writes what the other reads or writes. All memory counts as one place.
    pub fn reorder(&mut self, order: Vec<Position>) -> Result<(), ReorderError> {
        let places = places(&order)
            .filter(|places| places.len() == self.order.len())
            .ok_or(ReorderError::NotAPermutation)?;
        self.check_blocks(&places)?;
        self.check_dependences(&places)?;
        self.order = order;
        Ok(())
    }

    /// Plain triples in the order of the list, with every reference renumbered.
    pub fn to_triples(&self) -> Triples {
        let places = places(&self.order).expect("the list is a permutation");
        let mut rows: IdVec<_, _> = self.order.iter().map(|&at| self.rows()[at].clone()).collect();
        for field in rows.values_mut().flat_map(|row| &mut row.args).flatten() {
            if let Field::Triple(position) = field {
                *position = places[*position];
            }
        }
        Triples { symbols: self.triples.symbols.clone(), rows }
    }

    /// Each row of a jump counts as a block of its own here, which pins it to its place.
    fn check_blocks(&self, places: &IdVec<Position, Position>) -> Result<(), ReorderError> {
        let rows = self.rows();
        let mut leaders = BitSet::new(rows.len() + 1);
        for (position, row) in rows.iter().filter(|(_, row)| row.operator.transfers_control()) {
            let targets = row.args.into_iter().flatten().filter_map(Field::target);
            let next = Position::new(position.index() + 1);
            targets.chain([position, next]).for_each(|leader| _ = leaders.insert(leader));
        }
        let mut count = 0;
        let number = |position| {
            count += u32::from(leaders.contains(position));
            count
        };
        let blocks: IdVec<Position, _> = rows.ids().map(number).collect();
        let stray = rows.ids().find(|&position| blocks[places[position]] != blocks[position]);
        stray.map_or(Ok(()), |position| Err(ReorderError::LeavesBlock(position)))
    }

    /// A read must follow the last write, and a write both that and the reads since. All other
    /// dependences follow from these, so the check is linear.
    fn check_dependences(&self, places: &IdVec<Position, Position>) -> Result<(), ReorderError> {
        let mut histories = FxHashMap::<Resource, (Option<Position>, Vec<Position>)>::default();
        let mut params = Vec::new();
        for (position, row) in self.rows().iter() {
            let follow = |earlier: Position| match places[earlier] <= places[position] {
                true => Ok(()),
                false => Err(ReorderError::Dependence(earlier, position)),
            };

            // A `param` or a `[]=` only names operands: they must last until the row that acts.
            let mut parts = vec![row];
            parts.extend(self.triples.element_assigned(row));
            if row.operator.takes_params() {
                parts.append(&mut params);
            } else if row.operator == Operator::Param {
                params.push(row);
            }

            for resource in parts.into_iter().flat_map(reads) {
                let (writer, readers) = histories.entry(resource).or_default();
                writer.map_or(Ok(()), follow)?;
                readers.push(position);
            }
            for resource in writes(position, row) {
                let (writer, readers) = histories.entry(resource).or_default();
                writer
                    .replace(position)
                    .into_iter()
                    .chain(readers.drain(..))
                    .try_for_each(follow)?;
            }
        }
        Ok(())
    }
}

/// The inverse of `order`, if it is a permutation.
fn places(order: &[Position]) -> Option<IdVec<Position, Position>> {
    let mut places = IdVec::filled(None, order.len());
    for (place, &position) in order.iter().enumerate() {
        *places.get_mut(position)? = Some(Position::new(place));
    }
    places.into_iter().collect()
}

/// What triples can depend on each other through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Var(Var),
    Value(Position),
    /// The arguments of the next call.
    Params,
    /// Memory and output. What may trap reads it, so that the same is printed before the trap.
    World,
}

/// What `row` reads. The variable that it assigns is among them, which adds no constraint.
fn reads(row: &Triple) -> impl Iterator<Item = Resource> {
    let observes = match row.operator {
        Operator::Load(..) | Operator::IndexedLoad(..) => true,
        Operator::Binary(op, _) => op.divides(),
        _ => false,
    };
    let args = row.args.into_iter().flatten().filter_map(|field| match field {
        Field::Triple(position) => Some(Resource::Value(position)),
        other => other.var().map(Resource::Var),
    });
    args.chain(observes.then_some(Resource::World))
}

fn writes(position: Position, row: &Triple) -> impl Iterator<Item = Resource> {
    let changed = match row.operator {
        Operator::Assign => {
            Some(row.args[0].and_then(Field::var).map_or(Resource::World, Resource::Var))
        }
        Operator::Store(_) | Operator::Call(_) | Operator::Intrinsic(_) => Some(Resource::World),
        Operator::Load(_, access) | Operator::IndexedLoad(_, access, _) => {
            (access != Access::Plain).then_some(Resource::World)
        }
        _ => None,
    };
    let passes = row.operator == Operator::Param || row.operator.takes_params();
    [Some(Resource::Value(position)), changed, passes.then_some(Resource::Params)]
        .into_iter()
        .flatten()
}

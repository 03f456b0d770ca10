//! Sets of dense ids.

use std::fmt;
use std::marker::PhantomData;

use crate::Id;

/// A set of the ids below a bound that is fixed when the set is made.
#[derive(Clone, PartialEq, Eq)]
pub struct BitSet<I> {
    words: Vec<u64>,
    id: PhantomData<fn(I)>,
}

impl<I: Id> BitSet<I> {
    /// The empty set, with room for the first `bound` ids.
    pub fn new(bound: usize) -> Self {
        Self { words: vec![0; bound.div_ceil(64)], id: PhantomData }
    }

    /// The set of the first `bound` ids.
    pub fn full(bound: usize) -> Self {
        let word = |start: usize| u64::MAX >> 64usize.saturating_sub(bound - start);
        Self { words: (0..bound).step_by(64).map(word).collect(), id: PhantomData }
    }

    /// Whether `id` is a member.
    #[inline]
    pub fn contains(&self, id: I) -> bool {
        self.words.get(id.index() / 64).is_some_and(|word| word & mask(id) != 0)
    }

    /// Adds `id`, and tells whether it is new.
    #[inline]
    pub fn insert(&mut self, id: I) -> bool {
        let word = &mut self.words[id.index() / 64];
        let absent = *word & mask(id) == 0;
        *word |= mask(id);
        absent
    }

    /// Takes `id` out.
    #[inline]
    pub fn remove(&mut self, id: I) {
        self.words[id.index() / 64] &= !mask(id);
    }

    /// Adds the members of `other`, and tells whether any was new.
    pub fn union(&mut self, other: &Self) -> bool {
        self.combine(other, |ours, theirs| ours | theirs)
    }

    /// Keeps only the members of `other`, and tells whether any was lost.
    pub fn intersect(&mut self, other: &Self) -> bool {
        self.combine(other, |ours, theirs| ours & theirs)
    }

    /// Takes the members of `other` out, and tells whether any was here.
    pub fn subtract(&mut self, other: &Self) -> bool {
        self.combine(other, |ours, theirs| ours & !theirs)
    }

    /// The members, in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = I> {
        self.words.iter().enumerate().flat_map(|(position, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| I::new(position * 64 + rest.trailing_zeros() as usize))
        })
    }

    fn combine(&mut self, other: &Self, operator: impl Fn(u64, u64) -> u64) -> bool {
        let mut changed = false;
        for (ours, &theirs) in self.words.iter_mut().zip(&other.words) {
            let word = operator(*ours, theirs);
            changed |= word != *ours;
            *ours = word;
        }
        changed
    }
}

#[inline]
fn mask(id: impl Id) -> u64 {
    1 << (id.index() % 64)
}

impl<I: Id> fmt::Debug for BitSet<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_set_ends_at_its_bound() {
        for bound in [0, 1, 63, 64, 65, 130] {
            assert!(BitSet::<usize>::full(bound).iter().eq(0..bound));
        }
    }

    #[test]
    fn set_operations_report_change() {
        let mut set = BitSet::<usize>::new(100);
        assert!(set.insert(3) && set.insert(70) && !set.insert(3));
        let mut all = BitSet::full(100);
        assert!(!all.union(&set) && !set.intersect(&all));
        assert!(all.subtract(&set) && !all.contains(70));
        assert!(set.intersect(&all) && set.iter().next().is_none());
    }
}

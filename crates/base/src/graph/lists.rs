//! A list for each id, all in one allocation.

use std::ops::{Index, IndexMut};

use crate::{Id, IdVec};

/// A list of `T` for each id of type `I`. Their lengths are fixed.
#[derive(Clone, Debug)]
pub struct Lists<I: Id, T> {
    /// Where each list starts in `items`, and at last where the final one ends.
    starts: IdVec<I, u32>,
    items: Vec<T>,
}

impl<I: Id, T: Copy> Lists<I, T> {
    /// Sorts `pairs` into the lists of the first `count` ids, keeping their order, in linear time.
    pub fn group(count: usize, pairs: impl Iterator<Item = (I, T)> + Clone) -> Self {
        let mut starts = IdVec::filled(0, count + 1);
        let mut filler = None;
        for (id, item) in pairs.clone() {
            starts[id] += 1;
            filler = Some(item);
        }
        let mut total = 0;
        for start in starts.values_mut() {
            total += std::mem::replace(start, total);
        }
        let mut items = filler.map_or(Vec::new(), |item| vec![item; total as usize]);
        let mut next = starts.clone();
        for (id, item) in pairs {
            items[next[id] as usize] = item;
            next[id] += 1;
        }
        Self { starts, items }
    }

    /// How many items all the lists hold together.
    pub fn total(&self) -> usize {
        self.items.len()
    }
}

impl<I: Id, T> Index<I> for Lists<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, id: I) -> &[T] {
        &self.items[self.starts[id] as usize..self.starts[I::new(id.index() + 1)] as usize]
    }
}

impl<I: Id, T> IndexMut<I> for Lists<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut [T] {
        &mut self.items[self.starts[id] as usize..self.starts[I::new(id.index() + 1)] as usize]
    }
}

//! Memory that is one stretch of bytes and belongs to another engine, as WebAssembly's does. The
//! library then works on that, and allocates from its end.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use altitude_base::FuncId;
use rustc_hash::FxHashMap;

/// Every allocation starts at a multiple of this, and takes one.
const GRAIN: u64 = 16;
/// An address has 32 bits.
const CAPACITY: u64 = 1 << 32;

/// The memory of a program that something else executes. An address is a position in it.
pub trait Linear: Any {
    /// All of it.
    fn bytes(&self) -> &[u8];

    /// All of it.
    fn bytes_mut(&mut self) -> &mut [u8];

    /// Makes it at least `size` bytes long, if it can.
    fn grow(&mut self, size: u64) -> bool;

    /// The function that `address` stands for.
    fn function(&self, address: u64) -> Option<FuncId>;
}

/// A [`Linear`] memory with a best-fit allocator, which joins free neighbours.
pub(crate) struct Heap {
    pub(crate) linear: Box<dyn Linear>,
    /// All from here on is free.
    top: u64,
    /// The size that was asked for, by address.
    live: FxHashMap<u64, u64>,
    /// The free stretches below the top: their lengths by start, and sorted by length.
    holes: BTreeMap<u64, u64>,
    holes_by_length: BTreeSet<(u64, u64)>,
}

impl Heap {
    /// The heap that has all of `linear` from `start` on.
    pub(crate) fn new(linear: Box<dyn Linear>, start: u64) -> Self {
        let (live, holes, holes_by_length) = Default::default();
        let top = start.clamp(1, CAPACITY).next_multiple_of(GRAIN);
        Self { linear, top, live, holes, holes_by_length }
    }

    /// The `size` bytes at `address`, if they exist and it is not null.
    pub(crate) fn range(&self, address: u64, size: u64) -> Option<Range<usize>> {
        let end =
            address.checked_add(size).filter(|&end| end <= self.linear.bytes().len() as u64)?;
        (address != 0).then_some(address as usize..end as usize)
    }

    /// A new object of `size` zero bytes. `align` is a power of two.
    pub(crate) fn allocate(&mut self, size: u64, align: u64) -> Option<u64> {
        if size >= CAPACITY / 2 || align >= CAPACITY / 2 {
            return None;
        }
        let room = length(size) + align.saturating_sub(GRAIN);
        let stretch = match self.holes_by_length.range((room, 0)..).next() {
            Some(&(_, start)) => start..start + self.take_hole(start)?,
            None if self.top + room <= CAPACITY && self.linear.grow(self.top + room) => {
                self.top += room;
                self.top - room..self.top
            }
            None => return None,
        };
        let address = stretch.start.next_multiple_of(align);
        self.give_back(stretch.start..address);
        self.give_back(address + length(size)..stretch.end);
        self.live.insert(address, size);
        let range = self.range(address, size)?;
        self.linear.bytes_mut()[range].fill(0);
        Some(address)
    }

    /// The size of the object that starts at `address`.
    pub(crate) fn size(&self, address: u64) -> Option<u64> {
        self.live.get(&address).copied()
    }

    pub(crate) fn release(&mut self, address: u64) {
        if let Some(size) = self.live.remove(&address) {
            self.give_back(address..address + length(size));
        }
    }

    fn give_back(&mut self, Range { mut start, mut end }: Range<u64>) {
        if start == end {
            return;
        }
        end += self.take_hole(end).unwrap_or(0);
        if let Some((&before, &length)) = self.holes.range(..start).next_back()
            && before + length == start
        {
            self.take_hole(before);
            start = before;
        }
        if end == self.top {
            self.top = start;
        } else {
            self.holes.insert(start, end - start);
            self.holes_by_length.insert((end - start, start));
        }
    }

    /// Removes the hole at `start`, and gives its length.
    fn take_hole(&mut self, start: u64) -> Option<u64> {
        let length = self.holes.remove(&start)?;
        self.holes_by_length.remove(&(length, start));
        Some(length)
    }
}

fn length(size: u64) -> u64 {
    size.max(1).next_multiple_of(GRAIN)
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Heap").field("top", &self.top).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Linear for Vec<u8> {
        fn bytes(&self) -> &[u8] {
            self
        }

        fn bytes_mut(&mut self) -> &mut [u8] {
            self
        }

        fn grow(&mut self, size: u64) -> bool {
            self.resize(self.len().max(size as usize), 0xff);
            true
        }

        fn function(&self, _: u64) -> Option<FuncId> {
            None
        }
    }

    #[test]
    fn objects_never_overlap_and_all_that_is_freed_comes_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut heap, mut objects) = (Heap::new(Box::new(Vec::new()), 64), Vec::new());
        for round in 0..4000 {
            if objects.len() < 20 {
                let (size, align) = (random.u64(..300), 1 << random.u32(..8));
                let address = heap.allocate(size, align).unwrap();
                let bytes = &mut heap.linear.bytes_mut()[address as usize..][..size as usize];
                assert!(address.is_multiple_of(align) && bytes.iter().all(|&byte| byte == 0));
                bytes.fill(round as u8);
                objects.push((address, round as u8));
            } else {
                let (address, mark) = objects.swap_remove(random.usize(..objects.len()));
                let range = heap.range(address, heap.size(address).unwrap()).unwrap();
                assert!(heap.linear.bytes()[range].iter().all(|&byte| byte == mark));
                heap.release(address);
            }
        }
        assert!(heap.linear.bytes().len() < 10_000);
        objects.into_iter().for_each(|(address, _)| heap.release(address));
        assert_eq!((heap.top, heap.holes.len()), (64, 0));
    }
}

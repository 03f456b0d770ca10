//! Memory for generated code and its data, packed so that a small module takes no page of its own.
//!
//! A *chunk* is one mapping with three zones, and a module has a *region* of each zone of one chunk:
//!
//! | zone | holds | may be |
//! | --- | --- | --- |
//! | code | the functions, and the ways to their imports | read and executed |
//! | constants | the read-only globals | read |
//! | variables | the other globals | read and written |
//!
//! A chunk is under 2 GiB, so a 32-bit displacement reaches any part of it from any other. After the
//! zones comes the [table for unwinding](super::unwinding). A page of code is writable only while a
//! module is copied to it, and it stays executable meanwhile for the modules that share it.

#![allow(unsafe_code, reason = "here the JIT writes generated code")]

use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use memmap2::{MmapMut, MmapRaw};
use range_alloc::RangeAllocator;

use super::system;
use super::unwinding::{self, Registration};
use crate::x86_64::PAGE;

/// The size of a zone, unless one module needs more. Only the pages that are written take memory.
const ZONE_SIZE: usize = 4 << 20;

static CHUNKS: Mutex<Vec<Chunk>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    Code,
    Constants,
    Variables,
}

const ZONES: [Zone; 3] = [Zone::Code, Zone::Constants, Zone::Variables];

/// What may be done with a page, besides reading it.
#[derive(Clone, Copy)]
pub(super) struct Protection {
    pub(super) is_writable: bool,
    pub(super) is_executable: bool,
}

/// What a module needs of one zone. The alignment is at most a page.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Need {
    pub(super) size: usize,
    pub(super) align: usize,
}

/// A part of each zone of a chunk, which goes back to that when it is dropped.
#[derive(Debug)]
pub(super) struct Region {
    /// Where the chunk starts.
    chunk: usize,
    parts: [Range<usize>; 3],
}

struct Chunk {
    /// It is dropped before the memory that it describes.
    _registration: Registration,
    memory: MmapRaw,
    /// The free addresses of each zone.
    zones: [RangeAllocator<usize>; 3],
    /// The address of the table for unwinding.
    table: usize,
}

impl Zone {
    fn protection(self) -> Protection {
        Protection { is_writable: self == Self::Variables, is_executable: self == Self::Code }
    }
}

/// No update of the list panics half-way.
fn chunks() -> MutexGuard<'static, Vec<Chunk>> {
    CHUNKS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn pages_around(addresses: &Range<usize>) -> Range<usize> {
    let page = PAGE as usize;
    addresses.start - addresses.start % page..addresses.end.next_multiple_of(page)
}

impl Chunk {
    fn new(needs: [Need; 3]) -> io::Result<Self> {
        let sizes = needs.map(|need| need.size.max(ZONE_SIZE).next_multiple_of(PAGE as usize));
        let size = sizes.iter().sum::<usize>();
        if i32::try_from(size).is_err() {
            return Err(io::Error::other("a module takes more than 2 GiB"));
        }
        let memory = MmapRaw::from(MmapMut::map_anon(size + unwinding::table_size(sizes[0]))?);
        let mut end = memory.as_mut_ptr().expose_provenance();
        let zones = sizes.map(|size| {
            end += size;
            end - size..end
        });
        for (zone, pages) in ZONES.into_iter().zip(&zones) {
            // SAFETY: nothing is in these pages yet.
            unsafe { system::protect(pages.clone(), zone.protection()) }?;
        }
        let _registration = Registration::new(zones[0].clone(), end)?;
        Ok(Self { _registration, memory, zones: zones.map(RangeAllocator::new), table: end })
    }

    fn start(&self) -> usize {
        self.memory.as_ptr().addr()
    }

    fn allocate(&mut self, needs: [Need; 3]) -> Option<Region> {
        let mut parts = [0..0, 0..0, 0..0];
        for (zone, Need { size, align }) in
            needs.into_iter().enumerate().filter(|(_, need)| need.size > 0)
        {
            // No two modules may share an entry of the table for unwinding.
            let (size, align) =
                (size.next_multiple_of(unwinding::GRAIN), align.max(unwinding::GRAIN));
            let Ok(part) = self.zones[zone].allocate_range_aligned(size, align) else {
                self.release(&parts);
                return None;
            };
            parts[zone] = part;
        }
        Some(Region { chunk: self.start(), parts })
    }

    fn release(&mut self, parts: &[Range<usize>; 3]) {
        for (zone, part) in self.zones.iter_mut().zip(parts).filter(|(_, part)| !part.is_empty()) {
            zone.free_range(part.clone());
        }
    }

    /// Where the table for unwinding has the entries for `code`.
    fn entries(&self, code: &Range<usize>) -> Range<usize> {
        let entry = |address| self.table + unwinding::table_size(address - self.start());
        if code.is_empty() { 0..0 } else { entry(code.start)..entry(code.end) }
    }
}

impl Region {
    /// Room for `needs`, in the order of the zones. Its variables are all zeros.
    pub(super) fn new(needs: [Need; 3]) -> io::Result<Self> {
        let mut chunks = chunks();
        if let Some(region) = chunks.iter_mut().find_map(|chunk| chunk.allocate(needs)) {
            return Ok(region);
        }
        Ok(chunks.push_mut(Chunk::new(needs)?).allocate(needs).expect("the chunk was made to fit"))
    }

    pub(super) fn start(&self, zone: Zone) -> usize {
        self.parts[zone as usize].start
    }

    /// Lets `fill` write its part of `zone`. Nothing else may use that yet.
    pub(super) fn write<R>(
        &mut self,
        zone: Zone,
        fill: impl FnOnce(&mut [u8]) -> R,
    ) -> io::Result<R> {
        let part = &self.parts[zone as usize];
        let (pages, usual) = (pages_around(part), zone.protection());
        // Two threads must not open and close one page at once.
        let _lock = chunks();
        // SAFETY: the part belongs to this region, and its neighbours lose no right to their pages.
        unsafe {
            if part.is_empty() || usual.is_writable {
                return Ok(fill(bytes(part)));
            }
            system::protect(pages.clone(), Protection { is_writable: true, ..usual })?;
            let result = fill(bytes(part));
            system::protect(pages, usual).map(|()| result)
        }
    }

    /// Lets `fill` write the entries for its code in the table for unwinding, which are all zeros.
    pub(super) fn describe_frames(&mut self, fill: impl FnOnce(&mut [u8])) {
        let chunks = chunks();
        let entries = chunks[self.position(&chunks)].entries(&self.parts[Zone::Code as usize]);
        // SAFETY: they are writable, and only read for code that is running.
        fill(unsafe { bytes(&entries) });
    }

    fn position(&self, chunks: &[Chunk]) -> usize {
        chunks
            .iter()
            .position(|chunk| chunk.start() == self.chunk)
            .expect("a chunk outlives its regions")
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        let mut chunks = chunks();
        let position = self.position(&chunks);
        let chunk = &mut chunks[position];
        chunk.release(&self.parts);
        // One empty chunk is kept, or a loop that loads and frees would map one each time.
        let is_spare = position == 0 && chunk.table - chunk.start() == ZONES.len() * ZONE_SIZE;
        if chunk.zones.iter().all(RangeAllocator::is_empty) && !is_spare {
            chunks.remove(position);
            return;
        }
        let [code, _, variables] = &self.parts;
        for addresses in [&chunk.entries(code), variables] {
            // SAFETY: both are writable, and the lock keeps them from being given out yet.
            unsafe { bytes(addresses) }.fill(0);
        }
    }
}

/// # Safety
///
/// The `addresses` must be in a chunk, writable, and used by nothing else.
unsafe fn bytes<'a>(addresses: &Range<usize>) -> &'a mut [u8] {
    if addresses.is_empty() {
        return &mut [];
    }
    let start = std::ptr::with_exposed_provenance_mut(addresses.start);
    // SAFETY: the caller vouches for it.
    unsafe { std::slice::from_raw_parts_mut(start, addresses.len()) }
}

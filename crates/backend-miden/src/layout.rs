//! Where everything lies in the VM's memory, which starts as all zeros.
//!
//! The program's 2³² bytes take the first 2³⁰ cells. The VM keeps the locals of procedures far
//! above them.

use std::ops::Range;

use altitude_base::{Declarations, Diagnostic, GlobalId, Linkage, Span, Symbol};
use rustc_hash::FxHashMap;

pub(crate) const BYTES_PER_CELL: u64 = 4;

/// The cell with the address of the innermost frame.
pub(crate) const FRAME: u64 = 2;
/// The cell with the number of bytes that the heap has given out.
pub(crate) const HEAP_USED: u64 = 3;
/// The first of the 32 cells that head the lists of free blocks.
pub(crate) const FREE_LISTS: u64 = 4;

/// The addresses of globals, and of the variables of functions that recursion cannot reach.
pub(crate) const STATICS: Range<u64> = 256..1 << 30;
pub(crate) const HEAP: Range<u64> = STATICS.end..3 << 30;
pub(crate) const FRAMES: Range<u64> = HEAP.end..1 << 32;

/// A range of addresses, given out from its start.
#[derive(Debug)]
pub(crate) struct Area(Range<u64>);

impl Area {
    pub(crate) fn new(range: Range<u64>) -> Self {
        Self(range)
    }

    /// The first address that is still free.
    pub(crate) fn next(&self) -> u64 {
        self.0.start
    }

    /// The address of a new object, declared at `span`, which has its cells to itself.
    pub(crate) fn reserve(&mut self, size: u64, align: u32, span: Span) -> Result<u64, Diagnostic> {
        let start = self.0.start.next_multiple_of(align.into());
        let end = start.saturating_add(size.max(1));
        if end > self.0.end {
            return Err(Diagnostic::unsupported(span, "more than 1 GiB of variables, on Miden"));
        }
        self.0.start = end.next_multiple_of(BYTES_PER_CELL);
        Ok(start)
    }
}

/// What has one address for the whole run. A global gets its own when it is first mentioned.
#[derive(Debug)]
pub(crate) struct Statics<'a> {
    declarations: &'a Declarations,
    pub(crate) area: Area,
    addresses: FxHashMap<GlobalId, u64>,
    globals: Vec<GlobalId>,
}

impl<'a> Statics<'a> {
    pub(crate) fn new(declarations: &'a Declarations) -> Self {
        let (addresses, globals) = Default::default();
        Self { declarations, area: Area::new(STATICS), addresses, globals }
    }

    /// The address of `symbol`, which is mentioned at `span`.
    pub(crate) fn address(&mut self, symbol: Symbol, span: Span) -> Result<u64, Diagnostic> {
        let refusal = |what| {
            let name = self.declarations.name(symbol);
            Diagnostic::unsupported(span, format!("{what} `{name}`, on Miden"))
        };
        let Symbol::Global(id) = symbol else { return Err(refusal("the address of the function")) };
        let global = self.declarations.global(id);
        if global.linkage() == Linkage::Import {
            return Err(refusal("the external variable"));
        }
        if !self.addresses.contains_key(&id) {
            let address = self.area.reserve(global.size(), global.align(), global.span())?;
            self.addresses.insert(id, address);
            self.globals.push(id);
        }
        Ok(self.addresses[&id])
    }

    /// Each cell of a global that does not start as zero, with its value.
    pub(crate) fn contents(&mut self) -> Result<Vec<(u64, u32)>, Diagnostic> {
        let (mut contents, mut done) = (Vec::new(), 0);
        // A global that only another points to joins the list on the way.
        while let Some(&id) = self.globals.get(done) {
            let global = self.declarations.global(id);
            let mut bytes = global.bytes().to_vec();
            for relocation in global.relocations() {
                let target = self.address(relocation.target(), global.span())?;
                let pointer = target.wrapping_add_signed(relocation.addend()).to_le_bytes();
                let at = relocation.offset() as usize;
                bytes.resize(bytes.len().max(at + pointer.len()), 0);
                bytes[at..at + pointer.len()].copy_from_slice(&pointer);
            }
            let value = |four: &[u8]| four.iter().rev().fold(0, |sum, &b| sum << 8 | u32::from(b));
            let values = bytes.chunks(BYTES_PER_CELL as usize).map(value);
            let cells = (self.addresses[&id] / BYTES_PER_CELL..).zip(values);
            contents.extend(cells.filter(|&(_, value)| value != 0));
            done += 1;
        }
        Ok(contents)
    }
}

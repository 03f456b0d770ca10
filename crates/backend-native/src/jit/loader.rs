//! Links a module in memory: gives everything a place in a [`Region`], and fills in the addresses.
//!
//! An import may be anywhere, so it is reached through a word after the code: its entry in the global
//! offset table. A call goes to a jump through that word.

use std::io;

use altitude_base::{Declarations, Global, Linkage, Symbol};
use rustc_hash::FxHashMap;

use super::arena::{Need, Region, Zone};
use super::unwinding;
use crate::code::{Code, Fixup, FixupKind};
use crate::compile::Compiled;
use crate::symbols::{self, Referent};
use crate::x86_64::linking;

const POINTER_SIZE: usize = size_of::<usize>();

/// Where things are in this process.
pub(super) type Addresses = FxHashMap<Referent, usize>;

/// Loads `compiled`, given the `addresses` of its imports. Adds to them those of its definitions.
pub(super) fn load(
    declarations: &Declarations,
    compiled: &Compiled,
    addresses: &mut Addresses,
) -> io::Result<Region> {
    let layout = Layout::new(declarations, compiled);
    let mut region = Region::new(layout.needs)?;
    for (&symbol, &(zone, offset)) in &layout.definitions {
        addresses.insert(Referent::Symbol(symbol), region.start(zone) + offset);
    }
    let linker = Linker { layout: &layout, addresses, start: region.start(Zone::Code) };
    let functions = || {
        let offset = |id| layout.definitions[&Symbol::Function(id)].1;
        compiled.functions.iter().map(move |&(id, ref code)| (offset(id), code))
    };
    region.describe_frames(|table| {
        functions().for_each(|(offset, code)| unwinding::describe(code, offset, table));
    });
    region.write(Zone::Code, |bytes| {
        linker.write_table(bytes);
        functions().try_for_each(|(offset, code)| linker.write_code(code, offset, bytes))
    })??;
    for zone in [Zone::Constants, Zone::Variables] {
        region.write(zone, |bytes| {
            // Variables come as zeros, and a page of them takes no memory until it is written to.
            if zone == Zone::Constants {
                bytes.fill(0);
            }
            for (id, global) in symbols::globals(declarations, &compiled.symbols) {
                let (home, offset) = layout.definitions[&Symbol::Global(id)];
                if home == zone && !symbols::is_zero(global) {
                    linker.write_global(global, &mut bytes[offset..]);
                }
            }
        })?;
    }
    Ok(region)
}

/// The offset of everything in its zone.
#[derive(Default)]
struct Layout {
    definitions: FxHashMap<Symbol, (Zone, usize)>,
    /// The entries of the global offset table, and the jumps through them.
    table: FxHashMap<Referent, usize>,
    jumps: FxHashMap<Referent, usize>,
    needs: [Need; 3],
}

impl Layout {
    fn new(declarations: &Declarations, Compiled { symbols, functions, .. }: &Compiled) -> Self {
        let mut layout = Self::default();
        for (id, code) in functions {
            let offset = layout.reserve(Zone::Code, code.bytes.len(), code.align as usize);
            layout.definitions.insert(Symbol::Function(*id), (Zone::Code, offset));
            for &(label, within) in &code.labels {
                layout
                    .definitions
                    .insert(Symbol::Global(label), (Zone::Code, offset + within as usize));
            }
        }
        for &Fixup { kind, referent, .. } in functions.iter().flat_map(|(_, code)| &code.fixups) {
            let calls_import =
                kind == FixupKind::Call && referent.linkage(declarations) == Linkage::Import;
            if calls_import && !layout.jumps.contains_key(&referent) {
                let offset = layout.reserve(Zone::Code, linking::JUMP_LENGTH, POINTER_SIZE);
                layout.jumps.insert(referent, offset);
            }
            if (calls_import || kind == FixupKind::Got) && !layout.table.contains_key(&referent) {
                let offset = layout.reserve(Zone::Code, POINTER_SIZE, POINTER_SIZE);
                layout.table.insert(referent, offset);
            }
        }
        for (id, global) in symbols::globals(declarations, symbols) {
            let zone = if global.is_read_only() { Zone::Constants } else { Zone::Variables };
            let offset =
                layout.reserve(zone, symbols::storage(global) as usize, global.align() as usize);
            layout.definitions.insert(Symbol::Global(id), (zone, offset));
        }
        for (symbol, alias) in declarations.aliases() {
            layout.definitions.insert(symbol, layout.definitions[&alias.target()]);
        }
        layout
    }

    fn reserve(&mut self, zone: Zone, size: usize, align: usize) -> usize {
        let need = &mut self.needs[zone as usize];
        let offset = need.size.next_multiple_of(align);
        *need = Need { size: offset + size, align: need.align.max(align) };
        offset
    }
}

struct Linker<'a> {
    layout: &'a Layout,
    addresses: &'a Addresses,
    /// The address of the code.
    start: usize,
}

fn put(bytes: &[u8], offset: usize, into: &mut [u8]) {
    into[offset..][..bytes.len()].copy_from_slice(bytes);
}

impl Linker<'_> {
    fn write_code(&self, code: &Code, offset: usize, zone: &mut [u8]) -> io::Result<()> {
        put(&code.bytes, offset, zone);
        for fixup in &code.fixups {
            let field = offset + fixup.offset as usize;
            let distance = self.target(fixup) as i64 + fixup.addend - (self.start + field) as i64;
            let Ok(distance) = i32::try_from(distance) else {
                return Err(io::Error::other(
                    "an address is out of reach of a 32-bit displacement",
                ));
            };
            put(&distance.to_le_bytes(), field, zone);
        }
        Ok(())
    }

    /// The address that `fixup` measures the distance to.
    fn target(&self, Fixup { kind, referent, .. }: &Fixup) -> usize {
        match kind {
            FixupKind::Call if let Some(jump) = self.layout.jumps.get(referent) => {
                self.start + jump
            }
            FixupKind::Call | FixupKind::Relative => self.addresses[referent],
            FixupKind::Got => self.start + self.layout.table[referent],
            FixupKind::ThreadLocalDynamic | FixupKind::ThreadLocalGot => {
                unreachable!("in the JIT, a thread-local is an ordinary global")
            }
        }
    }

    fn write_table(&self, zone: &mut [u8]) {
        for (referent, &entry) in &self.layout.table {
            put(&self.addresses[referent].to_le_bytes(), entry, zone);
            if let Some(&jump) = self.layout.jumps.get(referent) {
                put(&linking::jump_through(entry as i32 - jump as i32), jump, zone);
            }
        }
    }

    fn write_global(&self, global: &Global, home: &mut [u8]) {
        put(global.bytes(), 0, home);
        for relocation in global.relocations() {
            let target = self.addresses[&Referent::Symbol(relocation.target())];
            let address = target.wrapping_add_signed(relocation.addend() as isize);
            put(&address.to_le_bytes(), relocation.offset() as usize, home);
        }
    }
}

//! Links a module in memory: gives everything a place in one mapping, and fills in the addresses.
//!
//! The mapping has three segments, each of whole pages:
//!
//! | segment | holds | may be |
//! | --- | --- | --- |
//! | code | the functions, and a jump stub for each import that is called | read and executed |
//! | constants | the global offset table, and the read-only globals | read |
//! | variables | the other globals | read and written |
//!
//! It is under 2 GiB, so a 32-bit displacement reaches any part from any other. An import may be
//! anywhere, and is reached through the table.

use std::ops::Range;

use altitude_base::{Declarations, Diagnostic, Global, GlobalId, Linkage, Span, Symbol};
use memmap2::MmapMut;
use rustc_hash::FxHashMap;

use super::memory;
use crate::code::{Code, Fixup, FixupKind};
use crate::compile::Compiled;
use crate::failure;
use crate::symbols::{self, Referent};
use crate::x86_64::{PAGE, linking};

const POINTER_SIZE: usize = size_of::<usize>();

/// Where things are in this process.
pub(super) type Addresses = FxHashMap<Referent, usize>;

/// Loads `compiled`, given the addresses of its `imports`. Adds to them those of its definitions.
pub(super) fn load(
    declarations: &Declarations,
    compiled: &Compiled,
    imports: Addresses,
) -> Result<Addresses, Diagnostic> {
    let layout = Layout::new(declarations, compiled);
    if i32::try_from(layout.size).is_err() {
        return Err(Diagnostic::unsupported(Span::NONE, "a program this large in the JIT"));
    }
    let mut memory = MmapMut::map_anon(layout.size).map_err(failure)?;
    let base = memory.as_mut_ptr().expose_provenance();
    let mut addresses = imports;
    for (&symbol, offset) in &layout.definitions {
        addresses.insert(Referent::Symbol(symbol), base + offset);
    }

    let mut image = Image { memory, base, layout: &layout, addresses: &addresses };
    for (id, code) in &compiled.functions {
        image.write_code(layout.definitions[&Symbol::Function(*id)], code)?;
    }
    for (offset, stub) in layout.stubs.values() {
        image.write_code(*offset, stub)?;
    }
    for (referent, &offset) in &layout.table {
        image.write(offset, &addresses[referent].to_le_bytes());
    }
    for (id, global) in symbols::globals(declarations, &compiled.symbols) {
        image.write_global(layout.definitions[&Symbol::Global(id)], global);
    }
    memory::seal(image.memory, layout.code, layout.constants).map_err(failure)?;
    Ok(addresses)
}

/// The offset of everything in the mapping.
#[derive(Default)]
struct Layout {
    definitions: FxHashMap<Symbol, usize>,
    stubs: FxHashMap<Referent, (usize, Code)>,
    /// The entries of the global offset table.
    table: FxHashMap<Referent, usize>,
    code: Range<usize>,
    constants: Range<usize>,
    size: usize,
}

impl Layout {
    fn new(declarations: &Declarations, Compiled { symbols, functions, .. }: &Compiled) -> Self {
        let fixups = || functions.iter().flat_map(|(_, code)| &code.fixups);
        let calls_import = |fixup: &Fixup| {
            fixup.kind == FixupKind::Call && fixup.referent.linkage(declarations) == Linkage::Import
        };
        let (constants, variables): (Vec<_>, Vec<_>) =
            symbols::globals(declarations, symbols).partition(|(_, global)| global.is_read_only());

        let mut layout = Self::default();
        for (id, code) in functions {
            let offset = layout.reserve(code.bytes.len(), code.align as usize);
            layout.definitions.insert(Symbol::Function(*id), offset);
            for &(label, within) in &code.labels {
                layout.definitions.insert(Symbol::Global(label), offset + within as usize);
            }
        }
        for fixup in fixups().filter(|fixup| calls_import(fixup)) {
            layout.add_stub(fixup.referent);
        }
        layout.code = 0..layout.end_segment();

        for fixup in fixups().filter(|fixup| fixup.kind == FixupKind::Got || calls_import(fixup)) {
            layout.add_table_entry(fixup.referent);
        }
        layout.add_globals(&constants);
        layout.constants = layout.code.end..layout.end_segment();

        layout.add_globals(&variables);
        for (symbol, alias) in declarations.aliases() {
            layout.definitions.insert(symbol, layout.definitions[&alias.target()]);
        }
        layout
    }

    fn add_stub(&mut self, callee: Referent) {
        if !self.stubs.contains_key(&callee) {
            let stub = linking::jump_stub(callee);
            let offset = self.reserve(stub.bytes.len(), stub.align as usize);
            self.stubs.insert(callee, (offset, stub));
        }
    }

    fn add_table_entry(&mut self, referent: Referent) {
        if !self.table.contains_key(&referent) {
            let offset = self.reserve(POINTER_SIZE, POINTER_SIZE);
            self.table.insert(referent, offset);
        }
    }

    fn add_globals(&mut self, globals: &[(GlobalId, &Global)]) {
        for &(id, global) in globals {
            let offset = self.reserve(symbols::storage(global) as usize, global.align() as usize);
            self.definitions.insert(Symbol::Global(id), offset);
        }
    }

    fn reserve(&mut self, size: usize, align: usize) -> usize {
        let offset = self.size.next_multiple_of(align);
        self.size = offset + size;
        offset
    }

    fn end_segment(&mut self) -> usize {
        self.reserve(0, PAGE as usize)
    }
}

/// The mapping, while all of it can be written and none of it executed.
struct Image<'a> {
    memory: MmapMut,
    base: usize,
    layout: &'a Layout,
    addresses: &'a Addresses,
}

impl Image<'_> {
    fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.memory[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    fn write_code(&mut self, offset: usize, code: &Code) -> Result<(), Diagnostic> {
        self.write(offset, &code.bytes);
        for fixup in &code.fixups {
            let field = offset + fixup.offset as usize;
            let distance = self.target(fixup) as i64 + fixup.addend - (self.base + field) as i64;
            let distance = i32::try_from(distance)
                .map_err(|_| failure("an address is out of reach of a 32-bit displacement"))?;
            self.write(field, &distance.to_le_bytes());
        }
        Ok(())
    }

    /// The address that `fixup` measures the distance to.
    fn target(&self, Fixup { kind, referent, .. }: &Fixup) -> usize {
        match kind {
            FixupKind::Relative => self.addresses[referent],
            FixupKind::Call => match self.layout.stubs.get(referent) {
                Some((stub, _)) => self.base + stub,
                None => self.addresses[referent],
            },
            FixupKind::Got => self.base + self.layout.table[referent],
            FixupKind::ThreadLocalDynamic | FixupKind::ThreadLocalGot => {
                unreachable!("in the JIT, a thread-local is an ordinary global")
            }
        }
    }

    /// A fresh mapping is all zeros, and a page of it takes no memory until it is written to.
    fn write_global(&mut self, offset: usize, global: &Global) {
        if !symbols::is_zero(global) {
            self.write(offset, global.bytes());
        }
        for relocation in global.relocations() {
            let target = self.addresses[&Referent::Symbol(relocation.target())];
            let address = target.wrapping_add_signed(relocation.addend() as isize);
            self.write(offset + relocation.offset() as usize, &address.to_le_bytes());
        }
    }
}

//! Which section of an object each definition goes in.
//!
//! | section | holds |
//! | --- | --- |
//! | `.text` | functions, each with its constants and jump tables |
//! | `.rodata`, `.data.rel.ro` | read-only globals, without and with addresses in them |
//! | `.data`, `.tdata` | other globals, and thread-locals |
//! | `.bss`, `.tbss` | those that start as zeros, read-only or not; they take no room in the file |
//! | any other | what the module puts there, with the flags that its contents need |

use altitude_base::{Global, Symbol};
use object::elf::{
    SHF_ALLOC, SHF_EXECINSTR, SHF_TLS, SHF_WRITE, SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOBITS,
    SHT_NOTE, SHT_PREINIT_ARRAY, SHT_PROGBITS,
};
use rustc_hash::FxHashMap;

use crate::compile::Compiler;
use crate::symbols;

/// What ELF says of a section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Section {
    pub(crate) name: String,
    /// One of the `SHT_` constants.
    pub(crate) ty: u32,
    /// A sum of `SHF_` constants.
    pub(crate) flags: u32,
}

/// The families of sections that a linker knows by name: the name, the type, and the flags besides
/// `SHF_ALLOC`. A family has its name, and those that go on after a dot.
const FAMILIES: &[(&str, u32, u32)] = &[
    (".text", SHT_PROGBITS, SHF_EXECINSTR),
    (".rodata", SHT_PROGBITS, 0),
    (".data", SHT_PROGBITS, SHF_WRITE),
    (".bss", SHT_NOBITS, SHF_WRITE),
    (".tdata", SHT_PROGBITS, SHF_WRITE | SHF_TLS),
    (".tbss", SHT_NOBITS, SHF_WRITE | SHF_TLS),
    (".init_array", SHT_INIT_ARRAY, SHF_WRITE),
    (".fini_array", SHT_FINI_ARRAY, SHF_WRITE),
    (".preinit_array", SHT_PREINIT_ARRAY, SHF_WRITE),
    (".note", SHT_NOTE, 0),
];

/// The section of each definition of a module.
pub(crate) struct Sections<'a> {
    compiler: &'a Compiler<'a>,
    /// The flags that each section which the program names must have, for all that is in it.
    flags: FxHashMap<&'a str, u32>,
}

impl<'a> Sections<'a> {
    pub(crate) fn new(compiler: &'a Compiler<'a>, symbols: &[Symbol]) -> Self {
        let mut sections = Self { compiler, flags: FxHashMap::default() };
        for &symbol in symbols {
            if let Some(name) = compiler.declarations().section(symbol) {
                let (_, needed) = family(sections.usual(symbol));
                *sections.flags.entry(name).or_default() |= needed;
            }
        }
        sections
    }

    pub(crate) fn of(&self, symbol: Symbol) -> Section {
        let (declarations, options) = (self.compiler.declarations(), self.compiler.options);
        let (usual, has_own) = match symbol {
            Symbol::Function(_) => (self.usual(symbol), options.function_sections),
            Symbol::Global(_) => (self.usual(symbol), options.data_sections),
        };
        let (name, (ty, flags)) = match declarations.section(symbol) {
            Some(name) => {
                let (ty, flags) = family(name);
                (name.to_string(), (ty, flags | self.flags[&**name]))
            }
            None if has_own => (format!("{usual}.{}", declarations.name(symbol)), family(usual)),
            None => (usual.into(), family(usual)),
        };
        Section { name, ty, flags: flags | SHF_ALLOC }
    }

    /// Where `symbol` goes if nothing else is said.
    fn usual(&self, symbol: Symbol) -> &'static str {
        match symbol {
            Symbol::Function(_) => ".text",
            Symbol::Global(id) => for_data(self.compiler.declarations().global(id)),
        }
    }
}

fn for_data(global: &Global) -> &'static str {
    match (global.is_thread_local(), symbols::is_zero(global)) {
        (true, true) => ".tbss",
        (true, false) => ".tdata",
        (false, true) => ".bss",
        _ if !global.is_read_only() => ".data",
        _ if global.relocations().is_empty() => ".rodata",
        // The loader writes the addresses, and only then protects the section.
        _ => ".data.rel.ro",
    }
}

/// The type and the flags that go with the `name` of a section.
fn family(name: &str) -> (u32, u32) {
    let is_of = |family| {
        name.strip_prefix(family).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with('.'))
    };
    let found = FAMILIES.iter().find(|&&(family, ..)| is_of(family));
    found.map_or((SHT_PROGBITS, 0), |&(_, ty, flags)| (ty, flags))
}

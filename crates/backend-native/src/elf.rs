//! A module as a relocatable ELF object.

use altitude_base::{
    Binding, Declarations, Diagnostic, FuncId, GlobalId, Linkage, Sources, Span, Symbol, Visibility,
};
use altitude_ssa::Module;
use object::write::{
    self, Object, Relocation, SectionId, StandardSection, SymbolId, SymbolSection,
};
use object::{
    BinaryFormat, Endianness, RelocationFlags, SectionFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};
use rustc_hash::FxHashMap;

use crate::code::Code;
use crate::compile::{Compiled, Compiler, check_host};
use crate::dwarf::{self, Medium, Placed, Target};
use crate::sections::{Section, Sections};
use crate::symbols::{self, Referent};
use crate::x86_64::linking;
use crate::{Options, failure};

/// The functions that generated code calls by name, whatever the module means by those names.
const LIBRARY: &[&str] = &["memmove", "memset", "__tls_get_addr", "__stack_chk_fail"];

/// Compiles `module` to the bytes of a position-independent ELF object.
///
/// The bytes do not depend on the number of threads. `sources` are what the module's spans point
/// into.
pub fn object(
    module: &Module,
    sources: &Sources,
    options: &Options,
) -> Result<Vec<u8>, Diagnostic> {
    let options = options.clone().with_jit(false);
    let compiler = Compiler::new(module, &options)?;
    write(&compiler, &compiler.compile_module()?, sources)
}

pub(crate) fn write(
    compiler: &Compiler<'_>,
    compiled @ Compiled { symbols, functions, .. }: &Compiled,
    sources: &Sources,
) -> Result<Vec<u8>, Diagnostic> {
    check_host()?;
    compiled.check_encoded("an object that no assembler makes", "assemble its `assembly_file`")?;
    let name = compiler.options.debug_path(module_name(sources));
    let mut writer = Writer::new(&name, compiler.declarations(), Sections::new(compiler, symbols));
    let placed = functions.iter().map(|(id, code)| writer.define_function(*id, code));
    let placed = placed.collect::<Result<Vec<_>, _>>()?;
    placed.iter().try_for_each(|function| writer.relocate(function))?;
    for &symbol in symbols {
        if let Symbol::Global(id) = symbol {
            writer.define_global(id)?;
        }
    }
    for (symbol, alias) in compiler.declarations().aliases() {
        writer.define_alias(symbol, alias.target())?;
    }

    if compiler.options.line_tables {
        let debugging = dwarf::describe(compiler, compiled, sources, Medium::Object)?;
        let places = debugging.targets.iter().map(|&target| match target {
            Target::Code(position, _) => Ok(placed[position].place(&mut writer.object)),
            Target::Symbol(symbol) => Ok((writer.entry(Referent::Symbol(symbol))?, 0)),
            Target::ThreadLocal(id) => Ok((writer.entry(Referent::Symbol(Symbol::Global(id)))?, 0)),
        });
        let places = places.collect::<Result<Vec<_>, Diagnostic>>()?;
        debugging.add_to(&mut writer.object, &places)?;
    }

    let mut object = writer.object;
    // Without this section, a linker assumes that the stack must be executable.
    object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Linker);
    if !placed.is_empty() {
        dwarf::add_call_frames(&mut object, &placed)?;
    }
    object.write().map_err(failure)
}

/// An object in the making.
struct Writer<'a> {
    declarations: &'a Declarations,
    object: Object<'static>,
    sections: Sections<'a>,
    /// The sections that have been made, by name.
    made: FxHashMap<String, SectionId>,
    entries: FxHashMap<Referent, SymbolId>,
    /// The section of each label, and its offset there. They get no symbols, which debuggers would take for functions.
    labels: FxHashMap<Referent, (SectionId, u64)>,
}

impl<'a> Writer<'a> {
    fn new(file: &str, declarations: &'a Declarations, sections: Sections<'a>) -> Self {
        let mut object = Object::new(BinaryFormat::Elf, linking::ARCHITECTURE, Endianness::Little);
        object.add_file_symbol(dwarf::without_nulls(file));
        let (made, entries, labels) = Default::default();
        Self { declarations, object, sections, made, entries, labels }
    }

    /// The section of the definition `symbol`, which is made when it is first needed.
    fn section(&mut self, symbol: Symbol) -> SectionId {
        let Section { name, ty, flags } = self.sections.of(symbol);
        *self.made.entry(name).or_insert_with_key(|name| {
            if name == ".text" {
                return self.object.section_id(StandardSection::Text);
            }
            let kind = if ty == elf::SHT_NOBITS {
                SectionKind::UninitializedData
            } else {
                SectionKind::Elf(ty)
            };
            let section = self.object.add_section(Vec::new(), dwarf::without_nulls(name), kind);
            self.object.section_mut(section).flags = SectionFlags::Elf { sh_flags: flags.into() };
            section
        })
    }

    fn define_alias(&mut self, symbol: Symbol, target: Symbol) -> Result<(), Diagnostic> {
        let (entry, target) =
            (self.entry(Referent::Symbol(symbol))?, self.entry(Referent::Symbol(target))?);
        let &write::Symbol { section, value, size, .. } = self.object.symbol(target);
        let entry = self.object.symbol_mut(entry);
        (entry.section, entry.value, entry.size) = (section, value, size);
        Ok(())
    }

    fn define_function(&mut self, id: FuncId, code: &'a Code) -> Result<Placed<'a>, Diagnostic> {
        let entry = self.entry(Referent::Symbol(Symbol::Function(id)))?;
        let section = self.section(Symbol::Function(id));
        if self.object.section(section).is_bss() {
            return Err(only_zeros(self.declarations.function(id).span()));
        }
        let offset = self.object.add_symbol_data(entry, section, &code.bytes, code.align.into());
        for &(label, within) in &code.labels {
            self.labels.insert(
                Referent::Symbol(Symbol::Global(label)),
                (section, offset + u64::from(within)),
            );
        }
        Ok(Placed { code, section, offset })
    }

    fn relocate(&mut self, function: &Placed<'_>) -> Result<(), Diagnostic> {
        function.code.fixups.iter().try_for_each(|fixup| {
            let place = (function.section, function.offset + u64::from(fixup.offset));
            self.refer(place, fixup.referent, fixup.addend, linking::relocation(fixup.kind))
        })
    }

    /// Asks the linker to fill in the field at `offset` in `section`.
    fn refer(
        &mut self,
        (section, offset): (SectionId, u64),
        referent: Referent,
        addend: i64,
        flags: RelocationFlags,
    ) -> Result<(), Diagnostic> {
        let (symbol, addend) = match self.labels.get(&referent) {
            Some(&(home, label)) => {
                (self.object.section_symbol(home), addend.wrapping_add_unsigned(label))
            }
            None => (self.entry(referent)?, addend),
        };
        self.object
            .add_relocation(section, Relocation { offset, symbol, addend, flags })
            .map_err(failure)
    }

    fn define_global(&mut self, id: GlobalId) -> Result<(), Diagnostic> {
        let global = self.declarations.global(id);
        let entry = self.entry(Referent::Symbol(Symbol::Global(id)))?;
        let (size, align) = (symbols::storage(global), global.align().into());
        if is_common(id, self.declarations) {
            // The linker finds the storage. Until then, the symbol's value is its alignment.
            let entry = self.object.symbol_mut(entry);
            (entry.section, entry.value, entry.size) = (SymbolSection::Common, align, size);
            return Ok(());
        }

        let section = self.section(Symbol::Global(id));
        if self.object.section(section).is_bss() {
            if !symbols::is_zero(global) {
                return Err(only_zeros(global.span()));
            }
            self.object.add_symbol_bss(entry, section, size, align);
            return Ok(());
        }

        let mut bytes = global.bytes().to_vec();
        bytes.resize(size as usize, 0);
        let offset = self.object.add_symbol_data(entry, section, &bytes, align);
        global.relocations().iter().try_for_each(|pointer| {
            let (place, target) = ((section, offset + pointer.offset()), pointer.target());
            self.refer(place, Referent::Symbol(target), pointer.addend(), linking::POINTER)
        })
    }

    /// The entry for `referent` in the symbol table. It is made when it is first needed, so that no
    /// unused import reaches the object.
    fn entry(&mut self, referent: Referent) -> Result<SymbolId, Diagnostic> {
        let declarations = self.declarations;
        // A name that the linker sees has one entry, so the library shares it with the module.
        if let Referent::Library(name) = referent
            && let Some(symbol) = declarations.find(name)
            && declarations.linkage(symbol) != Linkage::Internal
        {
            return self.entry(Referent::Symbol(symbol));
        }
        if let Some(&entry) = self.entries.get(&referent) {
            return Ok(entry);
        }
        let entry = self.object.add_symbol(describe(referent, declarations)?);
        self.entries.insert(referent, entry);
        Ok(entry)
    }
}

fn only_zeros(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this section can hold only zeros")
}

pub(crate) fn module_name(sources: &Sources) -> &str {
    sources.files().first().map_or("module", |file| file.name())
}

/// Whether the linker finds the storage of the global `id`.
pub(crate) fn is_common(id: GlobalId, declarations: &Declarations) -> bool {
    declarations.global(id).linkage() == Linkage::Export
        && declarations.binding(Symbol::Global(id)).is_common()
}

/// The name of `referent` in the symbol table. An internal one makes way for the library's.
pub(crate) fn symbol_name(referent: Referent, declarations: &Declarations) -> String {
    let name = referent.name(declarations);
    let is_internal = referent.linkage(declarations) == Linkage::Internal;
    if is_internal && LIBRARY.contains(&name.as_str()) { name + ".local" } else { name }
}

/// All that the symbol table says of `referent`, except where it is.
fn describe(referent: Referent, declarations: &Declarations) -> Result<write::Symbol, Diagnostic> {
    let (name, linkage) = (symbol_name(referent, declarations), referent.linkage(declarations));
    if name.contains('\0') {
        return Err(failure(format_args!("the name {name:?} holds a null byte")));
    }
    let binding = match referent {
        Referent::Symbol(symbol) if linkage != Linkage::Internal => declarations.binding(symbol),
        _ => Binding::default(),
    };
    let (scope, st_bind) = match linkage {
        Linkage::Internal => (SymbolScope::Compilation, elf::STB_LOCAL),
        _ if binding.is_weak() && !binding.is_common() => (SymbolScope::Dynamic, elf::STB_WEAK),
        Linkage::Export | Linkage::Import => (SymbolScope::Dynamic, elf::STB_GLOBAL),
        _ => return Err(Diagnostic::unsupported(referent.span(declarations), "this linkage")),
    };
    let (kind, st_type) = match referent {
        _ if referent.is_thread_local(declarations) => (SymbolKind::Tls, elf::STT_TLS),
        _ if linkage == Linkage::Import => (SymbolKind::Unknown, elf::STT_NOTYPE),
        Referent::Symbol(Symbol::Global(_)) => (SymbolKind::Data, elf::STT_OBJECT),
        _ => (SymbolKind::Text, elf::STT_FUNC),
    };
    let st_other = match binding.visibility() {
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
        _ => elf::STV_DEFAULT,
    };
    Ok(write::Symbol {
        name: name.into(),
        value: 0,
        size: 0,
        kind,
        scope,
        weak: st_bind == elf::STB_WEAK,
        section: SymbolSection::Undefined,
        flags: SymbolFlags::Elf { st_info: st_bind << 4 | st_type, st_other },
    })
}

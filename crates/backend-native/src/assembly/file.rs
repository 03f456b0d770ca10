//! A module as a file for the GNU assembler. It knows no processor, and says in directives what
//! [`elf`] decides for an object.

use std::fmt::Write;

use altitude_base::{
    Diagnostic, FuncId, GlobalId, Linkage, Sources, Symbol, Visibility, map_in_parallel,
};
use object::elf::{
    SHF_ALLOC, SHF_EXECINSTR, SHF_TLS, SHF_WRITE, SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOBITS,
    SHT_NOTE, SHT_PREINIT_ARRAY,
};
use rustc_hash::FxHashSet;

use super::syntax::{self, InFile};
use crate::code::Code;
use crate::compile::{Compiled, Compiler};
use crate::sections::{Section, Sections};
use crate::symbols::{self, Referent};
use crate::x86_64::Routine;
use crate::{dwarf, elf};

/// The most bytes of data on one line.
const BYTES_PER_LINE: usize = 64;
/// So many zeros in a row are counted, and not spelt out.
const MANY_ZEROS: usize = 8;

/// Adds an indented line to `$text`.
macro_rules! directive {
    ($text:expr, $($format:tt)*) => {
        _ = writeln!($text, "    {}", format_args!($($format)*))
    };
}

pub(crate) fn write(
    compiler: &Compiler<'_>,
    compiled: &Compiled,
    sources: &Sources,
) -> Result<String, Diagnostic> {
    let sections = Sections::new(compiler, &compiled.symbols);
    let (writer, mut text) = (Writer { compiler, sources, sections }, String::new());
    writer.name_files(&mut text);
    for (code, span) in compiler.declarations().assembly() {
        directive!(text, "{}", syntax::verbatim(code, syntax::origin(*span, sources)));
    }
    for import in writer.imports(compiled) {
        writer.bind(import, &mut text)?;
    }
    let functions = compiled.functions.iter().enumerate();
    for function in
        map_in_parallel(functions, |(position, (id, code))| writer.function(position, *id, code))
    {
        text += &function?;
    }
    for (id, _) in symbols::globals(compiler.declarations(), &compiled.symbols) {
        writer.global(id, &mut text)?;
    }
    for (symbol, alias) in compiler.declarations().aliases() {
        let name = writer.bind(symbol, &mut text)?;
        directive!(text, ".set    {name}, {}", writer.name(alias.target())?);
    }
    if compiler.options.line_tables {
        let debugging = dwarf::describe(compiler, compiled, sources, dwarf::Medium::Assembly)?;
        debugging.print(&mut text, |symbol| writer.name(symbol))?;
    }
    // Without this section, a linker assumes that the stack must be executable.
    Ok(text + "\n    .section .note.GNU-stack,\"\",@progbits\n")
}

struct Writer<'a> {
    compiler: &'a Compiler<'a>,
    sources: &'a Sources,
    sections: Sections<'a>,
}

impl Writer<'_> {
    /// Names the module, and numbers the files that [`InFile::line`] refers to.
    fn name_files(&self, text: &mut String) {
        let quoted =
            |path| syntax::string(&dwarf::without_nulls(&self.compiler.options.debug_path(path)));
        directive!(text, ".file   {}", quoted(elf::module_name(self.sources)));
        if self.compiler.options.line_tables {
            for (number, file) in (1..).zip(self.sources.files()) {
                directive!(text, ".file   {number} {}", quoted(file.name()));
            }
        }
    }

    /// The imports that code or data refers to, in the order declared. No other may reach the object.
    fn imports(&self, Compiled { symbols, functions, .. }: &Compiled) -> Vec<Symbol> {
        let declarations = self.compiler.declarations();
        let fixups = functions.iter().flat_map(|(_, code)| &code.fixups);
        let from_code = fixups.filter_map(|fixup| match fixup.referent {
            Referent::Symbol(symbol) => Some(symbol),
            Referent::Library(name) => declarations.find(name),
        });
        let pointers =
            symbols::globals(declarations, symbols).flat_map(|(_, global)| global.relocations());
        let used: FxHashSet<_> =
            from_code.chain(pointers.map(|pointer| pointer.target())).collect();
        let is_import = |&symbol: &Symbol| declarations.linker_linkage(symbol) == Linkage::Import;
        declarations.symbols().filter(|symbol| used.contains(symbol)).filter(is_import).collect()
    }

    fn name(&self, symbol: Symbol) -> Result<String, Diagnostic> {
        let declarations = self.compiler.declarations();
        syntax::symbol(Referent::Symbol(symbol), declarations).ok_or_else(|| {
            let construct = format!("the name {:?} in assembly", declarations.name(symbol));
            Diagnostic::unsupported(declarations.span(symbol), construct)
                .with_help("an object file can hold it")
        })
    }

    /// Tells the linker who may see and replace `symbol`, and gives its name.
    fn bind(&self, symbol: Symbol, text: &mut String) -> Result<String, Diagnostic> {
        let (declarations, name) = (self.compiler.declarations(), self.name(symbol)?);
        let (linkage, binding) =
            (declarations.linker_linkage(symbol), declarations.binding(symbol));
        if linkage == Linkage::Internal {
            return Ok(name);
        }
        if binding.is_weak() && !binding.is_common() {
            directive!(text, ".weak   {name}");
        } else if linkage == Linkage::Export {
            directive!(text, ".globl  {name}");
        }
        match binding.visibility() {
            Visibility::Hidden => directive!(text, ".hidden {name}"),
            Visibility::Protected => directive!(text, ".protected {name}"),
            _ => {}
        }
        Ok(name)
    }

    fn function(&self, position: usize, id: FuncId, code: &Code) -> Result<String, Diagnostic> {
        let mut text = String::from('\n');
        directive!(text, "{}", section_directive(self.sections.of(Symbol::Function(id))));
        let name = self.bind(Symbol::Function(id), &mut text)?;
        directive!(text, ".type   {name}, @function");
        directive!(text, ".p2align {}\n{name}:", code.align.ilog2());
        directive!(text, ".cfi_startproc");
        self.mark(position, 0, &mut text);
        let sources = self.compiler.options.line_tables.then_some(self.sources);
        let in_file = InFile { position, sources, files: self.sources };
        if let Some(line) = in_file.line(self.compiler.declarations().function(id).span()) {
            directive!(text, "{line}");
        }
        text += Routine::compile(self.compiler, id)?.assembly(self.compiler, Some(in_file)).text();
        self.mark(position, code.last_mark(), &mut text);
        directive!(text, ".cfi_endproc");
        directive!(text, ".size   {name}, .-{name}");
        Ok(text)
    }

    /// Gives a label to the start or the end of the function at `position`, if a debugger needs one.
    fn mark(&self, position: usize, mark: u32, text: &mut String) {
        if self.compiler.options.line_tables {
            _ = writeln!(text, "{}:", dwarf::mark_label(position, mark));
        }
    }

    fn global(&self, id: GlobalId, text: &mut String) -> Result<(), Diagnostic> {
        let declarations = self.compiler.declarations();
        let global = declarations.global(id);
        let (size, align) = (symbols::storage(global), global.align());
        text.push('\n');
        let name = self.bind(Symbol::Global(id), text)?;
        if elf::is_common(id, declarations) {
            let kind = if global.is_thread_local() { ".tls_common" } else { ".comm  " };
            directive!(text, "{kind} {name}, {size}, {align}");
            return Ok(());
        }
        directive!(text, "{}", section_directive(self.sections.of(Symbol::Global(id))));
        directive!(text, ".type   {name}, @object");
        directive!(text, ".size   {name}, {size}");
        directive!(text, ".p2align {}\n{name}:", align.ilog2());

        let mut pointers = global.relocations().to_vec();
        pointers.sort_by_key(|pointer| pointer.offset());
        let mut start = 0;
        for pointer in pointers {
            data(global.bytes(), start, pointer.offset(), text);
            let target = self.name(pointer.target())?;
            match pointer.addend() {
                0 => directive!(text, ".quad   {target}"),
                addend => directive!(text, ".quad   {target}{addend:+}"),
            }
            start = pointer.offset() + size_of::<u64>() as u64;
        }
        data(global.bytes(), start, size, text);
        Ok(())
    }
}

fn section_directive(Section { name, ty, flags }: Section) -> String {
    if matches!(&*name, ".text" | ".data" | ".bss") {
        return name;
    }
    let letters = [(SHF_ALLOC, 'a'), (SHF_WRITE, 'w'), (SHF_EXECINSTR, 'x'), (SHF_TLS, 'T')];
    let letters: String = letters
        .into_iter()
        .filter(|(flag, _)| flags & flag != 0)
        .map(|(_, letter)| letter)
        .collect();
    let ty = match ty {
        SHT_NOBITS => "nobits",
        SHT_INIT_ARRAY => "init_array",
        SHT_FINI_ARRAY => "fini_array",
        SHT_PREINIT_ARRAY => "preinit_array",
        SHT_NOTE => "note",
        _ => "progbits",
    };
    format!(".section {},\"{letters}\",@{ty}", syntax::string(name.as_bytes()))
}

/// Writes the bytes from `start` up to `end` of a global that has `contents`, and then zeros.
fn data(contents: &[u8], start: u64, end: u64, text: &mut String) {
    let clamped = |offset: u64| contents.len().min(offset as usize);
    let mut stored = &contents[clamped(start)..clamped(end)];
    let mut zeros = end - start - stored.len() as u64;
    // Zeros at the end join those that are not stored.
    while let [rest @ .., 0] = stored {
        (stored, zeros) = (rest, zeros + 1);
    }
    while !stored.is_empty() {
        let mut length = stored.iter().take_while(|&&byte| byte == 0).count();
        if length >= MANY_ZEROS {
            directive!(text, ".zero   {length}");
        } else {
            length = stored.len().min(BYTES_PER_LINE);
            directive!(text, ".ascii  {}", syntax::string(&stored[..length]));
        }
        stored = &stored[length..];
    }
    if zeros > 0 {
        directive!(text, ".zero   {zeros}");
    }
}

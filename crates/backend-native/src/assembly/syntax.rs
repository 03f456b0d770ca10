//! How the GNU assembler spells symbols, strings, lines and unwind rules, on any processor.

use std::fmt::Write;

use altitude_base::{Declarations, Linkage, Sources, Span, Symbol};
use gimli::write::CallFrameInstruction as Rule;

use crate::symbols::Referent;
use crate::{dwarf, elf};

/// What the code of a function needs in order to stand in a file with others.
#[derive(Clone, Copy)]
pub(crate) struct InFile<'a> {
    /// Its position among the functions, which makes its labels unique.
    pub(crate) position: usize,
    /// Present if line tables are wanted.
    pub(crate) sources: Option<&'a Sources>,
    /// Always present, for the assembler's messages about inline assembly.
    pub(crate) files: &'a Sources,
}

impl InFile<'_> {
    /// The directive that ties the following code to the line of `span`. Files count from 1.
    pub(crate) fn line(self, span: Span) -> Option<String> {
        let sources = self.sources?;
        let location = sources.locate(span)?;
        let file = dwarf::file_number(sources, location);
        Some(format!(".loc    {file} {}", location.line()))
    }
}

/// The marker that has the assembler's messages name the line of `span`.
pub(crate) fn origin(span: Span, sources: &Sources) -> Option<String> {
    let location = sources.locate(span)?;
    Some(format!("# {} {} 1", location.line(), string(location.file().name().as_bytes())))
}

/// The program's own assembly `text`, after the marker of its `origin` if there is one.
pub(crate) fn verbatim(text: &str, origin: Option<String>) -> String {
    match origin {
        Some(origin) => format!("# inline assembly\n{origin}\n    {text}\n# 0 \"\" 2"),
        None => text.into(),
    }
}

/// `referent` as an operand, unless the linker must see a name that the assembler would misread.
pub(crate) fn symbol(referent: Referent, declarations: &Declarations) -> Option<String> {
    let name = elf::symbol_name(referent, declarations);
    let Referent::Symbol(symbol) = referent else { return spelling(&name) };
    if referent.linkage(declarations) != Linkage::Internal {
        return spelling(&name);
    }
    // Nobody outside the file knows an internal symbol, so it can have its name in hexadecimal.
    let is_taken = declarations.find(&name).is_some_and(|owner| owner != symbol);
    let spelt = spelling(&name).filter(|_| !is_taken).and_then(|spelt| match symbol {
        // The assembler keeps a name that starts with `.L` out of the object.
        Symbol::Global(id) if declarations.global(id).as_label().is_some() => {
            (spelt == name).then(|| format!(".L.{name}"))
        }
        _ => Some(spelt),
    });
    Some(spelt.unwrap_or_else(|| {
        let digits = declarations.name(symbol).bytes().map(|byte| format!("{byte:02x}"));
        format!(".LS{}", digits.collect::<String>())
    }))
}

/// Quotes protect only so much. Even inside them the assembler finds registers after `%`,
/// relocations after `@`, and the ends of operands and statements, and it has no escapes that work
/// everywhere. Names that start with a dot are those of its sections and our labels.
fn spelling(name: &str) -> Option<String> {
    let consists_of = |marks: &str| {
        name.chars().all(|character| character.is_alphanumeric() || marks.contains(character))
    };
    let first = name.chars().next()?;
    if first == '.' || name == "_GLOBAL_OFFSET_TABLE_" {
        None
    } else if name.is_ascii() && !first.is_ascii_digit() && consists_of("_.") {
        Some(name.into())
    } else {
        consists_of("_.$ +-*/:<>=!?&|~^").then(|| format!("\"{name}\""))
    }
}

/// `bytes` as a string literal.
pub(crate) fn string(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b'\n' => text += "\\n",
            b' '..=b'~' => text.push(byte.into()),
            // An octal escape ends after three digits, where a hexadecimal one would go on.
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text + "\""
}

/// The directive for `rule`. Registers go by their numbers in DWARF.
pub(crate) fn unwind_rule(rule: &Rule) -> String {
    match rule {
        Rule::Cfa(register, offset) => format!(".cfi_def_cfa {}, {offset}", register.0),
        Rule::CfaRegister(register) => format!(".cfi_def_cfa_register {}", register.0),
        Rule::CfaOffset(offset) => format!(".cfi_def_cfa_offset {offset}"),
        Rule::Offset(register, offset) => format!(".cfi_offset {}, {offset}", register.0),
        Rule::Restore(register) => format!(".cfi_restore {}", register.0),
        Rule::RememberState => ".cfi_remember_state".into(),
        Rule::RestoreState => ".cfi_restore_state".into(),
        _ => unreachable!("no frame needs {rule:?}"),
    }
}

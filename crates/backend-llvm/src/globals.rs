//! Globals, as packed records of bytes, zeros and addresses.

use std::ops::Range;

use altitude_base::{Diagnostic, Global, GlobalId, Linkage, Relocation, Symbol};

use crate::names::Symbols;
use crate::syntax::{bytes, quoted};

/// More zeros than this at the end of a stretch of bytes are not written out.
const MOST_ZEROS: u64 = 16;

/// A type, and a constant of it.
type Field = (String, String);

/// The line that defines or declares the global `id`.
pub(crate) fn print(symbols: &Symbols<'_>, id: GlobalId) -> Result<String, Diagnostic> {
    let (global, symbol) = (symbols.declarations.global(id), Symbol::Global(id));
    if let Some(line) = symbols.alias(symbol) {
        return Ok(line);
    }
    let contents = match (global.linkage(), fields(symbols, global)?.as_slice()) {
        (Linkage::Import, _) => bytes(global.size()),
        (_, [(ty, value)]) => format!("{ty} {value}"),
        (_, fields) => {
            let types: Vec<_> = fields.iter().map(|(ty, _)| ty.as_str()).collect();
            let values: Vec<_> = fields.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
            format!("<{{ {} }}> <{{ {} }}>", types.join(", "), values.join(", "))
        }
    };
    let (name, linkage, align) = (symbols.get(symbol), symbols.linkage(symbol), global.align());
    let storage = if global.is_thread_local() { "thread_local " } else { "" };
    let kind = if global.is_read_only() { "constant" } else { "global" };
    let section = symbols.section(symbol).map_or(String::new(), |section| format!(", {section}"));
    Ok(format!("{name} = {linkage}{storage}{kind} {contents}{section}, align {align}\n"))
}

fn fields(symbols: &Symbols<'_>, global: &Global) -> Result<Vec<Field>, Diagnostic> {
    let refuse = |what| Err(Diagnostic::unsupported(global.span(), format!("{what} in LLVM IR")));
    let mut relocations = global.relocations().to_vec();
    relocations.sort_by_key(|relocation| relocation.offset());
    let (mut fields, mut done) = (Vec::new(), 0);
    for relocation in relocations {
        if relocation.offset() < done {
            return refuse("a global that starts with overlapping addresses");
        }
        if let Symbol::Global(target) = relocation.target()
            && symbols.declarations.global(target).is_thread_local()
        {
            return refuse("a global that starts with the address of a thread-local");
        }
        fields.extend(data(global, done..relocation.offset()));
        fields.push(address(symbols, relocation));
        done = relocation.offset() + 8;
    }
    fields.extend(data(global, done..global.size()));
    Ok(fields)
}

/// The fields for a stretch of `global` that holds no address: its bytes, then its zeros.
fn data(global: &Global, stretch: Range<u64>) -> impl Iterator<Item = Field> {
    let clamp = |offset: u64| offset.min(global.bytes().len() as u64) as usize;
    let given = &global.bytes()[clamp(stretch.start)..clamp(stretch.end)];
    let used = given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let mut written = given[..used].to_vec();
    let mut zeros = stretch.end - stretch.start - used as u64;
    if used > 0 && zeros <= MOST_ZEROS {
        written.resize(used + std::mem::take(&mut zeros) as usize, 0);
    }
    let head = (used > 0).then(|| (bytes(written.len() as u64), format!("c{}", quoted(&written))));
    head.into_iter().chain((zeros > 0).then(|| (bytes(zeros), "zeroinitializer".into())))
}

fn address(symbols: &Symbols<'_>, relocation: Relocation) -> Field {
    let target = symbols.get(relocation.target());
    let value = match relocation.addend() {
        0 => target.into(),
        addend => format!("getelementptr (i8, ptr {target}, i64 {addend})"),
    };
    ("ptr".into(), value)
}

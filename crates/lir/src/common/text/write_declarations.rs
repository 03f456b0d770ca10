//! Writing globals, signatures and the entry.

use std::fmt::{self, Display, Formatter};

use altitude_base::{
    Aggregate, Arguments, Binding, Declarations, Entry, Format, FuncId, Global, Linkage, Module,
    Outcome, Param, Passing, Prototype, Signature,
};

use super::names::spell;
use super::{GUARDS, INLININGS, LINKAGES, PURITIES, VISIBILITIES, word_for};

/// Writes the declarations of `module` and, by `function`, each function that has a body.
pub fn write_module<B>(
    f: &mut Formatter<'_>,
    module: &Module<B>,
    mut function: impl FnMut(&mut Formatter<'_>, FuncId) -> fmt::Result,
) -> fmt::Result {
    let declarations = module.declarations();
    // A blank line sets each body off from its neighbours.
    let mut after_body = None;
    let mut begin = |f: &mut Formatter<'_>, is_body: bool| match after_body.replace(is_body) {
        Some(was_body) if was_body || is_body => writeln!(f),
        _ => Ok(()),
    };
    for (_, global) in declarations.globals() {
        begin(f, false)?;
        write_global(f, declarations, global)?;
    }
    for (id, prototype) in declarations.functions() {
        begin(f, module.body(id).is_some())?;
        match module.body(id) {
            Some(_) => function(f, id)?,
            None => writeln!(f, "{}", heading(prototype, &[]))?,
        }
    }
    for line in linking(declarations) {
        begin(f, false)?;
        writeln!(f, "{line}")?;
    }
    declarations.entry().map_or(Ok(()), |entry| {
        begin(f, false)?;
        write_entry(f, declarations, entry)
    })
}

/// A line for each section, alias and piece of assembly.
fn linking(declarations: &Declarations) -> impl Iterator<Item = String> {
    let name = |symbol| spell(declarations.name(symbol));
    let sections = declarations.symbols().filter_map(move |symbol| {
        Some(format!("section {} in {:?}", name(symbol), declarations.section(symbol)?))
    });
    let aliases = declarations.aliases().map(move |(symbol, alias)| {
        let scope = if alias.is_internal() { " internal" } else { "" };
        format!("alias {} = {}{scope}", name(symbol), name(alias.target()))
    });
    let assembly = declarations.assembly().iter().map(|(text, _)| format!("asm {text:?}"));
    sections.chain(aliases).chain(assembly)
}

/// The words before `function` or `global`, each with a space after it.
fn linkage(linkage: Linkage, binding: Binding) -> String {
    let words = [
        word_for(LINKAGES, linkage),
        binding.is_weak().then_some("weak"),
        binding.is_common().then_some("common"),
        word_for(VISIBILITIES, binding.visibility()),
        binding.is_used().then_some("used"),
        binding.is_foreign().then_some("foreign"),
    ];
    words.into_iter().flatten().flat_map(|word| [word, " "]).collect()
}

fn write_global(
    f: &mut Formatter<'_>,
    declarations: &Declarations,
    global: &Global,
) -> fmt::Result {
    if let Some((function, number)) = global.as_label() {
        let function = spell(declarations.function(function).name());
        return writeln!(f, "internal label {} = {number} in {function}", spell(global.name()));
    }
    write!(f, "{}global {}", linkage(global.linkage(), global.binding()), spell(global.name()))?;
    write!(f, " size {} align {}", global.size(), global.align())?;
    for (flag, word) in
        [(global.is_read_only(), " constant"), (global.is_thread_local(), " thread_local")]
    {
        f.write_str(if flag { word } else { "" })?;
    }
    if !global.bytes().is_empty() {
        f.write_str(" = \"")?;
        global.bytes().iter().try_for_each(|byte| match byte {
            0 => f.write_str("\\0"),
            _ => byte.escape_ascii().fmt(f),
        })?;
        f.write_str("\"")?;
    }
    for relocation in global.relocations() {
        write!(f, ", {}: &{}", relocation.offset(), spell(declarations.name(relocation.target())))?;
        if relocation.addend() != 0 {
            write!(f, " + {}", relocation.addend())?;
        }
    }
    writeln!(f)
}

fn write_entry(f: &mut Formatter<'_>, declarations: &Declarations, entry: &Entry) -> fmt::Result {
    write!(f, "entry {}", spell(declarations.function(entry.function()).name()))?;
    if let Arguments::Named(params) = entry.arguments() {
        let param = |(name, format): &(_, Option<Format>)| {
            format!("{}: {}", spell(AsRef::as_ref(name)), format.map_or("none", Format::name))
        };
        write!(f, "({})", params.iter().map(param).collect::<Vec<_>>().join(", "))?;
    } else {
        f.write_str(" argv")?;
    }
    match entry.outcome() {
        Outcome::Print(format) => writeln!(f, " print {}", format.name()),
        Outcome::Exit => writeln!(f, " exit"),
        _ => writeln!(f),
    }
}

/// `function name(x: i32) -> i32`, with as many of the parameters named as `names` reaches.
pub(super) fn heading(prototype: &Prototype, names: &[&str]) -> String {
    let (linkage, name) =
        (linkage(prototype.linkage(), prototype.binding()), spell(prototype.name()));
    let align = match prototype.align() {
        1 => String::new(),
        align => format!(" align {align}"),
    };
    let words =
        [word_for(INLININGS, prototype.inlining()), word_for(GUARDS, prototype.stack_guard())];
    let words: String = words.into_iter().flatten().flat_map(|word| [" ", word]).collect();
    format!("{linkage}function {name}{}{align}{words}", signature(prototype.signature(), names))
}

pub(super) fn signature(signature: &Signature, names: &[&str]) -> impl Display {
    let named = |(position, one)| match names.get(position) {
        Some(name) => format!("{name}: {}", param(one)),
        None => param(one),
    };
    let mut params: Vec<_> = signature.params().iter().enumerate().map(named).collect();
    if let Some(fixed) = signature.fixed() {
        params.insert(fixed, "...".into());
    }
    let result =
        signature.result().map_or(String::new(), |result| format!(" -> {}", param(result)));
    let never = if signature.never_returns() { " never_returns" } else { "" };
    let twice = if signature.returns_twice() { " returns_twice" } else { "" };
    let purity =
        word_for(PURITIES, signature.purity()).map_or(String::new(), |word| format!(" {word}"));
    format!("({}){result}{purity}{never}{twice}", params.join(", "))
}

pub(super) fn param(param: &Param) -> String {
    let ty = param.ty();
    match param.passing() {
        Passing::SignExtended => format!("{ty} signed"),
        Passing::ZeroExtended => format!("{ty} unsigned"),
        Passing::Restrict => format!("{ty} restrict"),
        Passing::ByValue(layout) => format!("{ty} by_value({})", aggregate(layout)),
        Passing::Result(layout) => format!("{ty} result({})", aggregate(layout)),
        _ => ty.to_string(),
    }
}

fn aggregate(aggregate: &Aggregate) -> String {
    let fields = aggregate.fields().iter().map(|(offset, ty)| format!(", {offset}: {ty}"));
    let extended = aggregate.extended().iter().map(|offset| format!(", {offset}: f80"));
    let (fields, kind): (String, _) =
        (fields.chain(extended).collect(), if aggregate.is_complex() { " complex" } else { "" });
    format!("size {} align {}{kind}{fields}", aggregate.size(), aggregate.align())
}

#![doc = include_str!("../README.md")]

mod assembly;
mod calls;
mod convention;
mod extended;
mod function;
mod globals;
mod instructions;
mod names;
mod syntax;
mod tail_calls;
mod vectors;

pub use {altitude_base as base, altitude_ssa as ssa};

use std::collections::BTreeSet;

use altitude_base::{Diagnostic, FuncId, Span};
use altitude_ssa::Module;

use crate::function::Writer;
use crate::names::Symbols;

const TARGET: &str = r#"target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
"#;

/// What every function is marked with, so that LLVM assumes nothing of one because of its name.
const ATTRIBUTES: &str = "attributes #0 = { nobuiltin \"no-builtins\" }\n";

/// The text of `module`, as LLVM 19 reads it.
///
/// # Errors
///
/// If the module is not expanded, or has a symbol that LLVM cannot express.
pub fn print(module: &Module) -> Result<String, Diagnostic> {
    let declarations = module.declarations();
    let symbols = Symbols::new(module)?;
    let mut intrinsics = BTreeSet::new();
    let globals = declarations.globals().map(|(id, _)| globals::print(&symbols, id));
    let mut sections = vec![
        TARGET.into(),
        assembly::of_module(declarations),
        globals.collect::<Result<String, _>>()?,
    ];
    let mut imports = String::new();
    for (id, _) in declarations.functions() {
        match module.body(id) {
            Some(body) => {
                sections.push(Writer::new(&symbols, &mut intrinsics, id, body).write()?);
                let entrance =
                    |twin| Writer::new(&symbols, &mut intrinsics, id, body).write_entrance(twin);
                sections.extend(symbols.twin(id).map(entrance));
            }
            None => imports += &symbols.import(id),
        }
    }
    imports.extend(intrinsics);
    sections.extend([imports, symbols.used(), ATTRIBUTES.into()]);
    sections.retain(|section| !section.is_empty());
    Ok(sections.join("\n"))
}

/// The function `id` alone, as it stands in what [`print`](fn@print) gives. The errors are the same.
pub fn print_function(module: &Module, id: FuncId) -> Result<String, Diagnostic> {
    let symbols = Symbols::new(module)?;
    match module.body(id) {
        Some(body) => Writer::new(&symbols, &mut BTreeSet::new(), id, body).write(),
        None => Ok(symbols.import(id)),
    }
}

/// The lines of [`print_function`], each with the source that it comes from. An import has none.
pub fn function_lines(module: &Module, id: FuncId) -> Result<Vec<(String, Span)>, Diagnostic> {
    let Some(body) = module.body(id) else { return Ok(Vec::new()) };
    let (symbols, mut spans) = (Symbols::new(module)?, Vec::new());
    let text = Writer::new(&symbols, &mut BTreeSet::new(), id, body)
        .write_located(|piece, span| spans.extend(piece.lines().map(|_| span)))?;
    let above = std::iter::repeat_n(Span::NONE, text.lines().count() - spans.len() - 1);
    Ok(text.lines().map(String::from).zip(above.chain(spans).chain([Span::NONE])).collect())
}

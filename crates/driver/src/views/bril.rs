//! The `bril` view: the optimized program as Bril, for Bril's own tools to read.

use altitude_base::{Diagnostic, FuncId};
use altitude_lir::Module;
use serde_json::Value;

use super::Subject;
use crate::Error;
use crate::parallel::whole_module;

type Printer = fn(&Module, Option<FuncId>) -> Result<String, Diagnostic>;

pub(super) fn text(subject: &Subject<'_>) -> Result<String, Error> {
    write(subject, altitude_bril::print)
}

pub(super) fn json(subject: &Subject<'_>) -> Result<Value, Error> {
    let text = write(subject, altitude_bril::print_json)?;
    Ok(serde_json::from_str(&text).expect("the writer gives JSON that its reader can nest"))
}

fn write(subject: &Subject<'_>, print: Printer) -> Result<String, Error> {
    let module = subject.lir();
    let mut shown = module.declarations().functions().filter(|&(id, _)| subject.shows(id));
    let only = shown.next().filter(|_| !subject.shows_globals()).map(|(id, _)| id);
    Ok(whole_module("bril", || print(module, only))??)
}

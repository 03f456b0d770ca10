//! The views `rtl` and `asm`: each function's machine instructions, before and after register
//! allocation.

use altitude_backend_native::MachineCode;
use altitude_base::{Diagnostic, FuncId, Lines};
use serde_json::{Value, json};

use super::Subject;
use crate::parallel::each_function;
use crate::{Error, Ir};

pub(super) fn rtl(subject: &Subject<'_>) -> Result<String, Error> {
    of_each_function(subject, MachineCode::selection).map(text)
}

pub(super) fn rtl_json(subject: &Subject<'_>) -> Result<Value, Error> {
    of_each_function(subject, MachineCode::selection).map(json)
}

pub(super) fn asm(subject: &Subject<'_>) -> Result<String, Error> {
    of_each_function(subject, MachineCode::assembly).map(text)
}

pub(super) fn asm_json(subject: &Subject<'_>) -> Result<Value, Error> {
    of_each_function(subject, MachineCode::assembly).map(json)
}

/// The name of each of the program's own functions that is shown, and what `show` makes of it.
pub(super) fn of_each_function<'a, T: Send>(
    subject: &Subject<'a>,
    show: fn(&MachineCode, FuncId) -> Result<T, Diagnostic>,
) -> Result<Vec<(&'a str, T)>, Error> {
    let Some(Ir::Native(code)) = subject.lowered else { unreachable!("the view asks for it") };
    let ids = subject.functions(subject.ssa()).map(|(id, _)| (id, ())).collect();
    let shown = each_function("native", subject.ir.declarations(), ids, |id, ()| show(code, id))?;
    Ok(shown.into_iter().map(|(id, shown)| (subject.name(id), shown)).collect())
}

pub(super) fn text(listings: Vec<(&str, String)>) -> String {
    let functions = listings.into_iter().map(|(name, code)| format!("{name}:\n{code}"));
    functions.collect::<Vec<_>>().join("\n")
}

fn json(listings: Vec<(&str, String)>) -> Value {
    let functions = listings.into_iter().map(|(name, code)| {
        json!({ "name": name, "lines": code.lines().map(str::trim).collect::<Value>() })
    });
    json!({ "functions": functions.collect::<Value>() })
}

/// What `show` makes of the function `id`, under its name.
pub(super) fn lines(
    subject: &Subject<'_>,
    id: FuncId,
    show: fn(&MachineCode, FuncId) -> Result<Lines, Diagnostic>,
) -> Result<Lines, Error> {
    let Some(Ir::Native(code)) = subject.lowered else { unreachable!("the view asks for it") };
    let heading = subject.ir.declarations().function(id).span();
    let mut lines = Lines::new(format!("{}:\n", subject.name(id)), [heading]);
    lines.append(&show(code, id)?);
    Ok(lines)
}

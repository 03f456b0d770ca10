//! The `asm` view: each function's machine instructions, after register allocation.

use serde_json::{Value, json};

use super::Subject;
use crate::Error;

pub(super) fn text(subject: &Subject<'_>) -> Result<String, Error> {
    let functions = listings(subject)?.into_iter().map(|(name, code)| format!("{name}:\n{code}"));
    Ok(functions.collect::<Vec<_>>().join("\n"))
}

pub(super) fn json(subject: &Subject<'_>) -> Result<Value, Error> {
    let functions = listings(subject)?.into_iter().map(|(name, code)| {
        json!({ "name": name, "lines": code.lines().map(str::trim).collect::<Value>() })
    });
    Ok(json!({ "functions": functions.collect::<Value>() }))
}

/// The name and the code of each of the program's own functions that is shown.
#[cfg(feature = "native")]
fn listings<'a>(subject: &Subject<'a>) -> Result<Vec<(&'a str, String)>, Error> {
    use altitude_backend_native::{Options, assembly};

    use crate::parallel::each_function;

    let (original, module) = subject.expanded()?;
    let options = Options::new().with_optimization(subject.is_optimizing);
    let shown = subject.functions(original).map(|(id, _)| (id, ())).collect();
    let code = each_function("native", original.declarations(), shown, |id, ()| {
        assembly(&module, id, &options)
    })?;
    Ok(code.into_iter().map(|(id, code)| (subject.name(id), code)).collect())
}

#[cfg(not(feature = "native"))]
fn listings<'a>(_: &Subject<'a>) -> Result<Vec<(&'a str, String)>, Error> {
    Err(Error::without_feature("native", "the `asm` view"))
}

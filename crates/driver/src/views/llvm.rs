//! The `llvm` view: the optimized program as LLVM IR.

use serde_json::{Value, json};

use super::Subject;
use crate::Error;

#[cfg(feature = "llvm")]
pub(super) fn text(subject: &Subject<'_>) -> Result<String, Error> {
    use altitude_backend_llvm::{print, print_function};

    use crate::parallel::whole_module;

    let (original, module) = subject.expanded()?;
    Ok(whole_module("llvm", || {
        if subject.shows_globals() {
            return print(&module);
        }
        subject.functions(original).map(|(id, _)| print_function(&module, id)).collect()
    })??)
}

#[cfg(not(feature = "llvm"))]
pub(super) fn text(_: &Subject<'_>) -> Result<String, Error> {
    Err(Error::without_feature("llvm", "the `llvm` view"))
}

pub(super) fn json(subject: &Subject<'_>) -> Result<Value, Error> {
    Ok(json!({ "lines": text(subject)?.lines().collect::<Value>() }))
}

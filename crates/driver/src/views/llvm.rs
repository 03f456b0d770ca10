//! The `llvm` view: the optimized program as LLVM IR.

use serde_json::{Value, json};

use super::Subject;
use crate::Error;

#[cfg(feature = "llvm")]
pub(super) fn text(subject: &Subject<'_>) -> Result<String, Error> {
    use altitude_backend_llvm::{print, print_function};

    use crate::parallel::whole_module;

    let crate::Ir::Ssa(original) = subject.ir else { unreachable!("the view's stage is SSA form") };
    // Other views may follow, which must not see the expansion.
    let mut module = original.clone();
    whole_module("expand", || altitude_expand::expand(&mut module, subject.sources))??;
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

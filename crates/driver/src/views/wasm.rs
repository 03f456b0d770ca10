//! The `wat` and `wasm` views: the optimized program as a WebAssembly module.

use serde_json::{Value, json};

use super::Subject;
use crate::Error;

/// How many bytes are on a line of a dump.
const ROW: usize = 32;

#[cfg(feature = "wasm")]
fn compile(subject: &Subject<'_>) -> Result<altitude_backend_wasm::Binary, Error> {
    let compile = || altitude_backend_wasm::compile(subject.ssa(), subject.sources);
    Ok(crate::parallel::whole_module("wasm", compile)??)
}

#[cfg(feature = "wasm")]
pub(super) fn text(subject: &Subject<'_>) -> Result<String, Error> {
    let (module, binary) = (subject.ssa(), compile(subject)?);
    Ok(match subject.shows_globals() {
        true => binary.text(),
        false => subject.functions(module).filter_map(|(id, _)| binary.function_text(id)).collect(),
    })
}

/// The text of each of the functions `ids`.
#[cfg(feature = "wasm")]
pub(super) fn lines(
    subject: &Subject<'_>,
    ids: &[altitude_base::FuncId],
) -> Result<Vec<altitude_base::Lines>, Error> {
    Ok(compile(subject)?.function_lines(ids).into_iter().map(Option::unwrap_or_default).collect())
}

/// The whole module, since a function alone is none.
#[cfg(feature = "wasm")]
pub(super) fn binary(subject: &Subject<'_>) -> Result<Vec<u8>, Error> {
    Ok(compile(subject)?.bytes().into())
}

#[cfg(not(feature = "wasm"))]
pub(super) fn text(_: &Subject<'_>) -> Result<String, Error> {
    Err(Error::without_feature("wasm", "the `wat` view"))
}

#[cfg(not(feature = "wasm"))]
pub(super) fn binary(_: &Subject<'_>) -> Result<Vec<u8>, Error> {
    Err(Error::without_feature("wasm", "the `wasm` view"))
}

pub(super) fn json(subject: &Subject<'_>) -> Result<Value, Error> {
    Ok(json!({ "lines": text(subject)?.lines().collect::<Value>() }))
}

/// The bytes in hexadecimal, to stand among other views.
pub(super) fn dump(subject: &Subject<'_>) -> Result<String, Error> {
    Ok(binary(subject)?.chunks(ROW).map(|row| hexadecimal(row) + "\n").collect())
}

pub(super) fn dump_json(subject: &Subject<'_>) -> Result<Value, Error> {
    Ok(json!({ "hexadecimal": hexadecimal(&binary(subject)?) }))
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

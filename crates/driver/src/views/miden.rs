//! The `miden` view: the optimized program as Miden Assembly.

use altitude_backend_miden::{Assembly, Placement, compile};
use altitude_base::{FuncId, Lines};
use serde_json::{Value, json};

use super::Subject;
use crate::Error;
use crate::parallel::whole_module;

pub(super) fn text(subject: &Subject<'_>) -> Result<String, Error> {
    if subject.shows_globals() {
        return Ok(assemble(subject)?.text().into());
    }
    let procedures = lines(subject, &Vec::from_iter(subject.shown()))?;
    Ok(procedures.iter().map(Lines::text).collect())
}

/// The procedure of each of the functions `ids`.
pub(super) fn lines(subject: &Subject<'_>, ids: &[FuncId]) -> Result<Vec<Lines>, Error> {
    let (assembly, uncalled) = (assemble(subject)?, || Lines::new("# It is never called.\n", []));
    Ok(ids.iter().map(|&id| assembly.function_lines(id).unwrap_or_else(uncalled)).collect())
}

fn assemble(subject: &Subject<'_>) -> Result<Assembly, Error> {
    Ok(whole_module("miden", || compile(subject.stack(), Placement::Stack))??)
}

pub(super) fn json(subject: &Subject<'_>) -> Result<Value, Error> {
    Ok(json!({ "lines": text(subject)?.lines().collect::<Value>() }))
}

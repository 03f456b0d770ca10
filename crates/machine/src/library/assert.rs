//! `<assert.h>`.

use super::{Call, Function, string};
use crate::Stop;

pub(super) fn find(name: &str) -> Option<Function> {
    (name == "__assert_fail").then_some(assert_fail)
}

/// The trap has a place and a call stack, so the other arguments add nothing.
fn assert_fail(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [condition] = call.words()?;
    let condition = String::from_utf8_lossy(string::read(call.memory(), condition)?);
    Err(Stop::abort(format!("assertion failed: {condition}")))
}

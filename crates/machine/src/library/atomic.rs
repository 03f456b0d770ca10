//! What libatomic does for objects that no instruction can access whole. There is one thread.

use super::{Call, Function};
use crate::Stop;

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name.strip_prefix("__atomic_")? {
        "load" => |call| {
            let [size, object, to] = call.words()?;
            call.memory().copy(to, object, size).map(|()| 0)
        },
        "store" => |call| {
            let [size, object, from] = call.words()?;
            call.memory().copy(object, from, size).map(|()| 0)
        },
        "exchange" => |call| {
            let [size, object, from, to] = call.words()?;
            let old = call.memory().bytes(object, size)?.to_vec();
            call.memory().copy(object, from, size)?;
            call.memory().write(to, &old).map(|()| 0)
        },
        "compare_exchange" => compare_exchange,
        _ => return None,
    })
}

fn compare_exchange(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [size, object, expected, desired] = call.words()?;
    let memory = call.memory();
    let is_expected = memory.bytes(object, size)? == memory.bytes(expected, size)?;
    let (to, from) = if is_expected { (object, desired) } else { (expected, object) };
    memory.copy(to, from, size).map(|()| is_expected.into())
}

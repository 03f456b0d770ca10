//! `<stdlib.h>`.

mod numbers;
mod random;
mod sort;

use altitude_base::{Span, Type};

pub(super) use self::numbers::nan;
use self::numbers::{Signedness, parse_float, parse_integer};
use self::random::Random;
use super::{Call, Errno, Function, NULL, call_back};
use crate::memory::Kind;
use crate::{Cause, Interpreter, Memory, Stop};

#[derive(Default)]
pub(super) struct State {
    /// What `atexit` was given, oldest first.
    pub(super) handlers: Vec<u64>,
    /// Absent until it is seeded or used.
    random: Option<Random>,
}

pub(super) fn find(name: &str) -> Option<Function> {
    use Signedness::{Signed, Unsigned};
    Some(match name {
        "malloc" => |call| malloc(call, call.word(0)?),
        "calloc" => calloc,
        "aligned_alloc" => aligned_alloc,
        "realloc" => realloc,
        "free" => free,

        "atoi" | "atol" | "atoll" => |call| parse_integer(call, NULL, 10, Signed),
        "atof" => |call| parse_float(call, NULL, Type::F64),
        "strtod" => |call| parse_float(call, call.word(1)?, Type::F64),
        "strtof" => |call| parse_float(call, call.word(1)?, Type::F32),
        "strtol" | "strtoll" | "strtoimax" => |call| strtol(call, Signed),
        "strtoul" | "strtoull" | "strtoumax" => |call| strtol(call, Unsigned),
        "abs" => |call| Ok((call.word(0)? as i32).unsigned_abs().into()),
        "labs" | "llabs" | "imaxabs" => |call| Ok((call.word(0)? as i64).unsigned_abs()),

        "qsort" => sort::qsort,
        "bsearch" => sort::bsearch,
        "rand" => |call| Ok(call.library().stdlib.random.get_or_insert_default().draw().into()),
        "srand" => srand,

        "abort" => |_| Err(Stop::abort("the program called `abort`")),
        "atexit" => atexit,
        "exit" => exit,
        "_Exit" | "_exit" => |call| Err(leave(call.word(0)?)),
        _ => return None,
    })
}

/// A new, uninitialized object of `size` bytes, or null.
pub(super) fn malloc(call: &mut Call<'_, '_>, size: u64) -> Result<u64, Stop> {
    let object = call.memory().uninitialized(Kind::Heap, size);
    object.map_or_else(|| call.fail(Errno::NoMemory, NULL), Ok)
}

fn calloc(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [count, size] = call.words()?;
    let object = call.memory().allocate(Kind::Heap, count.saturating_mul(size));
    object.map_or_else(|| call.fail(Errno::NoMemory, NULL), Ok)
}

fn aligned_alloc(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [alignment, size] = call.words()?;
    if !alignment.is_power_of_two() || alignment > Memory::ALIGNMENT {
        return call.fail(Errno::Invalid, NULL);
    }
    let object = call.memory().aligned(size, alignment);
    object.map_or_else(|| call.fail(Errno::NoMemory, NULL), Ok)
}

/// The object always moves, so that a pointer to its old place traps.
fn realloc(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [old, size] = call.words()?;
    if old == NULL {
        return malloc(call, size);
    } else if size == 0 {
        return free(call);
    }
    let kept = size.min(call.memory().heap_size(old)?);
    let new = malloc(call, size)?;
    if new != NULL {
        call.memory().copy(new, old, kept)?;
        call.memory().free(old)?;
    }
    Ok(new)
}

fn free(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [address] = call.words()?;
    call.memory().free(address)?;
    Ok(NULL)
}

fn strtol(call: &mut Call<'_, '_>, signedness: Signedness) -> Result<u64, Stop> {
    let [_, end, base] = call.words()?;
    parse_integer(call, end, base as u32, signedness)
}

fn srand(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    call.library().stdlib.random = Some(Random::new(call.word(0)? as u32));
    Ok(0)
}

fn atexit(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [handler] = call.words()?;
    call.memory().function(handler)?;
    call.library().at_exit(handler);
    Ok(0)
}

/// The handlers run before anything unwinds: they may use the locals of the calls in progress.
fn exit(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [status] = call.words()?;
    run_exit_handlers(call.interpreter, call.site)?;
    Err(leave(status))
}

fn leave(status: u64) -> Stop {
    Stop::new(Cause::Exit(status as u8), "the program called `exit`")
}

/// Calls what `atexit` was given, newest first.
pub(crate) fn run_exit_handlers(
    interpreter: &mut dyn Interpreter<'_>,
    site: Span,
) -> Result<(), Stop> {
    while let Some(handler) = interpreter.machine().library.stdlib.handlers.pop() {
        call_back(interpreter, handler, &[], site)?;
    }
    Ok(())
}

//! `<string.h>`. A function reads no further than it must, so only a real overrun traps.

use std::io;

use altitude_base::Type;
use rustc_hash::FxHashMap;

use super::{Call, Function, NULL, stdlib};
use crate::memory::Kind;
use crate::{Memory, Stop};

/// The limit of a function that has none.
const ALL: u64 = u64::MAX;

#[derive(Default)]
pub(super) struct State {
    /// Where `strtok` goes on.
    rest: u64,
    /// What `strerror` has given.
    messages: FxHashMap<i32, u64>,
}

pub(super) fn find(name: &str) -> Option<Function> {
    Some(match name {
        "memccpy" => |call| with(call, memccpy),
        "memchr" => |call| with(call, memchr),
        "memcmp" => |call| with(call, memcmp),
        "memcpy" | "memmove" => {
            |call| with(call, |m, [to, from, n]| m.copy(to, from, n).map(|()| to))
        }
        "memset" => |call| with(call, |m, [to, byte, n]| m.fill(to, byte as u8, n).map(|()| to)),
        "stpcpy" => |call| with(call, |m, [to, from]| copy(m, to, from, ALL)),
        "strcasecmp" => |call| with(call, |m, [a, b]| compare(m, [a, b, ALL], lowercase)),
        "strcat" => |call| with(call, |m, [to, from]| strncat(m, [to, from, ALL])),
        "strchr" => |call| with(call, strchr),
        "strcmp" | "strcoll" => |call| with(call, |m, [a, b]| compare(m, [a, b, ALL], |byte| byte)),
        "strcpy" => |call| with(call, |m, [to, from]| copy(m, to, from, ALL).map(|_| to)),
        "strcspn" => |call| with(call, |m, [string, set]| span(m, string, set, false)),
        "strdup" => |call| duplicate(call, ALL),
        "strerror" => strerror,
        "strlen" => |call| with(call, |m, [string]| length(m, string, ALL)),
        "strncasecmp" => |call| with(call, |m, args| compare(m, args, lowercase)),
        "strncat" => |call| with(call, strncat),
        "strncmp" => |call| with(call, |m, args| compare(m, args, |byte| byte)),
        "strncpy" => |call| with(call, strncpy),
        "strndup" => |call| duplicate(call, call.word(1)?),
        "strnlen" => |call| with(call, |m, [string, limit]| length(m, string, limit)),
        "strpbrk" => |call| with(call, strpbrk),
        "strrchr" => |call| with(call, strrchr),
        "strsep" => |call| with(call, strsep),
        "strspn" => |call| with(call, |m, [string, set]| span(m, string, set, true)),
        "strstr" => |call| with(call, strstr),
        "strtok" => strtok,
        "strtok_r" => |call| with(call, strtok_r),
        "strxfrm" => |call| with(call, strxfrm),
        _ => return None,
    })
}

/// Calls a function that needs only memory and its arguments.
fn with<const N: usize>(
    call: &mut Call<'_, '_>,
    function: fn(&mut Memory, [u64; N]) -> Result<u64, Stop>,
) -> Result<u64, Stop> {
    let args = call.words()?;
    function(call.memory(), args)
}

/// The string at `address`, without its terminator.
pub(super) fn read(memory: &Memory, address: u64) -> Result<&[u8], Stop> {
    read_up_to(memory, address, ALL)
}

/// At most `limit` bytes of the string at `address`, which need not end if it has as many.
pub(super) fn read_up_to(memory: &Memory, address: u64, limit: u64) -> Result<&[u8], Stop> {
    scan(memory, address, limit, |byte| byte == 0)
}

/// The bytes from `address` up to the first that `stops`, or else `limit` of them.
fn scan(
    memory: &Memory,
    address: u64,
    limit: u64,
    stops: impl Fn(u8) -> bool,
) -> Result<&[u8], Stop> {
    if limit == 0 {
        return Ok(&[]);
    }
    let rest = memory.rest(address)?;
    match rest.iter().take(limit as usize).position(|&byte| stops(byte)) {
        Some(length) => Ok(&rest[..length]),
        None => memory.bytes(address, limit.min(rest.len() as u64 + 1)),
    }
}

fn byte_at(memory: &Memory, address: u64) -> Result<u8, Stop> {
    Ok(memory.load(address, Type::I8)? as u8)
}

fn lowercase(byte: u8) -> u8 {
    byte.to_ascii_lowercase()
}

fn length(memory: &Memory, string: u64, limit: u64) -> Result<u64, Stop> {
    Ok(read_up_to(memory, string, limit)?.len() as u64)
}

/// Copies at most `limit` bytes of a string and terminates them. Gives the terminator's address.
fn copy(memory: &mut Memory, to: u64, from: u64, limit: u64) -> Result<u64, Stop> {
    let bytes = [read_up_to(memory, from, limit)?, &[0]].concat();
    memory.write(to, &bytes)?;
    Ok(to + bytes.len() as u64 - 1)
}

/// How many bytes at the start of `string` are `inside` the `set`, or else outside it.
fn span(memory: &Memory, string: u64, set: u64, inside: bool) -> Result<u64, Stop> {
    let set = read(memory, set)?;
    Ok(scan(memory, string, ALL, |byte| byte == 0 || set.contains(&byte) != inside)?.len() as u64)
}

fn difference(a: u8, b: u8) -> u64 {
    u64::from(a).wrapping_sub(b.into())
}

fn compare(memory: &Memory, [a, b, limit]: [u64; 3], fold: impl Fn(u8) -> u8) -> Result<u64, Stop> {
    for offset in 0..limit {
        let (a, b) = (fold(byte_at(memory, a + offset)?), fold(byte_at(memory, b + offset)?));
        if a != b || a == 0 {
            return Ok(difference(a, b));
        }
    }
    Ok(0)
}

fn memcmp(memory: &mut Memory, [a, b, size]: [u64; 3]) -> Result<u64, Stop> {
    if size == 0 {
        return Ok(0);
    }
    let mut pairs = memory.bytes(a, size)?.iter().zip(memory.bytes(b, size)?);
    Ok(pairs.find(|(a, b)| a != b).map_or(0, |(&a, &b)| difference(a, b)))
}

fn memchr(memory: &mut Memory, [start, wanted, size]: [u64; 3]) -> Result<u64, Stop> {
    let before = scan(memory, start, size, |byte| byte == wanted as u8)?.len() as u64;
    Ok(if before < size { start + before } else { NULL })
}

fn memccpy(memory: &mut Memory, [to, from, last, size]: [u64; 4]) -> Result<u64, Stop> {
    match memchr(memory, [from, last, size])? {
        NULL => memory.copy(to, from, size).map(|()| NULL),
        last => memory.copy(to, from, last - from + 1).map(|()| to + (last - from + 1)),
    }
}

fn strncpy(memory: &mut Memory, [to, from, size]: [u64; 3]) -> Result<u64, Stop> {
    let length = length(memory, from, size)?;
    memory.copy(to, from, length)?;
    memory.fill(to + length, 0, size - length)?;
    Ok(to)
}

fn strncat(memory: &mut Memory, [to, from, limit]: [u64; 3]) -> Result<u64, Stop> {
    copy(memory, to + length(memory, to, ALL)?, from, limit)?;
    Ok(to)
}

fn strxfrm(memory: &mut Memory, [to, from, size]: [u64; 3]) -> Result<u64, Stop> {
    let length = length(memory, from, ALL)?;
    memory.copy(to, from, size.min(length + 1))?;
    Ok(length)
}

fn strchr(memory: &mut Memory, [string, wanted]: [u64; 2]) -> Result<u64, Stop> {
    let wanted = wanted as u8;
    let end = string + scan(memory, string, ALL, |byte| byte == 0 || byte == wanted)?.len() as u64;
    Ok(if byte_at(memory, end)? == wanted { end } else { NULL })
}

fn strrchr(memory: &mut Memory, [string, wanted]: [u64; 2]) -> Result<u64, Stop> {
    let bytes = memory.bytes(string, length(memory, string, ALL)? + 1)?;
    Ok(bytes.iter().rposition(|&byte| byte == wanted as u8).map_or(NULL, |at| string + at as u64))
}

fn strpbrk(memory: &mut Memory, [string, set]: [u64; 2]) -> Result<u64, Stop> {
    let end = string + span(memory, string, set, false)?;
    Ok(if byte_at(memory, end)? == 0 { NULL } else { end })
}

fn strstr(memory: &mut Memory, [haystack, needle]: [u64; 2]) -> Result<u64, Stop> {
    let needle = read(memory, needle)?;
    let mut rest = memory.rest(haystack)?;
    let mut at = haystack;
    while !rest.starts_with(needle) {
        if byte_at(memory, at)? == 0 {
            return Ok(NULL);
        }
        (rest, at) = (&rest[1..], at + 1);
    }
    Ok(at)
}

/// Ends `string` at its first byte of `set`, and gives what follows that, if there is such a byte.
fn cut(memory: &mut Memory, string: u64, set: u64) -> Result<u64, Stop> {
    match strpbrk(memory, [string, set])? {
        NULL => Ok(NULL),
        end => memory.write(end, &[0]).map(|()| end + 1),
    }
}

fn strsep(memory: &mut Memory, [cursor, set]: [u64; 2]) -> Result<u64, Stop> {
    let token = memory.load(cursor, Type::Ptr)?;
    if token != NULL {
        let rest = cut(memory, token, set)?;
        memory.store(cursor, Type::Ptr, rest)?;
    }
    Ok(token)
}

/// The first token of `string`, or null, and where the search for the next begins.
fn token(memory: &mut Memory, string: u64, set: u64) -> Result<(u64, u64), Stop> {
    let start = string + span(memory, string, set, true)?;
    let rest = match cut(memory, start, set)? {
        NULL => start + length(memory, start, ALL)?,
        rest => rest,
    };
    Ok((if rest == start { NULL } else { start }, rest))
}

fn strtok(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [string, set] = call.words()?;
    let string = if string == NULL { call.library().string.rest } else { string };
    let (token, rest) = token(call.memory(), string, set)?;
    call.library().string.rest = rest;
    Ok(token)
}

fn strtok_r(memory: &mut Memory, [string, set, cursor]: [u64; 3]) -> Result<u64, Stop> {
    let string = if string == NULL { memory.load(cursor, Type::Ptr)? } else { string };
    let (token, rest) = token(memory, string, set)?;
    memory.store(cursor, Type::Ptr, rest)?;
    Ok(token)
}

fn duplicate(call: &mut Call<'_, '_>, limit: u64) -> Result<u64, Stop> {
    let [string] = call.words()?;
    let length = length(call.memory(), string, limit)?;
    let duplicate = stdlib::malloc(call, length + 1)?;
    if duplicate != NULL {
        copy(call.memory(), duplicate, string, length)?;
    }
    Ok(duplicate)
}

/// The messages are the host's.
fn strerror(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let number = call.word(0)? as i32;
    if let Some(&message) = call.library().string.messages.get(&number) {
        return Ok(message);
    }
    let text = io::Error::from_raw_os_error(number).to_string();
    let text = text.strip_suffix(&format!(" (os error {number})")).unwrap_or(&text);
    let message = call.memory().intern(Kind::Constant, format!("{text}\0").as_bytes())?;
    call.library().string.messages.insert(number, message);
    Ok(message)
}

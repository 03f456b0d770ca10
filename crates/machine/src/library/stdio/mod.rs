//! `<stdio.h>`, on the three standard streams. Wide characters and files are absent.

mod field;
mod printf;

use std::io::{self, BufRead, BufReader, Read, Write};

use self::printf::{Arguments, Sink};
use super::{Call, Errno, Function, NULL, string};
use crate::memory::Kind;
use crate::{Machine, Memory, Stop};

const EOF: u64 = -1i64 as u64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    In,
    Out,
    Err,
}

const STREAMS: [(Stream, &str); 3] =
    [(Stream::In, "stdin"), (Stream::Out, "stdout"), (Stream::Err, "stderr")];

pub(super) struct State<'a> {
    files: [File; 3],
    input: BufReader<Box<dyn Read + 'a>>,
    errors: Box<dyn Write + 'a>,
    /// What `ungetc` has put back, to be read from the end.
    unread: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct File {
    /// The `FILE *`, which points to an empty object.
    handle: u64,
    /// The address of the variable that starts as `handle`.
    variable: u64,
    at_end: bool,
    failed: bool,
}

impl<'a> State<'a> {
    pub(super) fn new(
        memory: &mut Memory,
        input: Box<dyn Read + 'a>,
        errors: Box<dyn Write + 'a>,
    ) -> Result<Self, Stop> {
        let mut files = [File::default(); 3];
        for file in &mut files {
            file.handle = memory.intern(Kind::Constant, &[])?;
            file.variable = memory.intern(Kind::Global, &file.handle.to_le_bytes())?;
        }
        Ok(Self { files, input: BufReader::new(input), errors, unread: Vec::new() })
    }

    pub(super) fn object(&self, name: &str) -> Option<u64> {
        let &(stream, _) = STREAMS.iter().find(|&&(_, known)| known == name)?;
        Some(self.files[stream as usize].variable)
    }
}

pub(super) fn find(name: &str) -> Option<Function> {
    use Arguments::{Direct, List};
    Some(match name {
        "printf" => |call| print(call, Stream::Out, 0, Direct(1)),
        "vprintf" => |call| print(call, Stream::Out, 0, List(call.word(1)?)),
        "fprintf" => |call| on(call, 0, |call, stream| print(call, stream, 1, Direct(2))),
        "vfprintf" => {
            |call| on(call, 0, |call, stream| print(call, stream, 1, List(call.word(2)?)))
        }
        "sprintf" => |call| print_to_string(call, u64::MAX, 1, Direct(2)),
        "vsprintf" => |call| print_to_string(call, u64::MAX, 1, List(call.word(2)?)),
        "snprintf" => |call| print_to_string(call, call.word(1)?, 2, Direct(3)),
        "vsnprintf" => |call| print_to_string(call, call.word(1)?, 2, List(call.word(3)?)),

        "putchar" => |call| fputc(call, Stream::Out),
        "fputc" | "putc" => |call| on(call, 1, fputc),
        "puts" => puts,
        "fputs" => |call| on(call, 1, fputs),
        "fwrite" => |call| on(call, 3, fwrite),
        "fflush" => fflush,

        "getchar" => |call| fgetc(call, Stream::In),
        "fgetc" | "getc" => |call| on(call, 0, fgetc),
        "ungetc" => |call| on(call, 1, ungetc),
        "fgets" => |call| on(call, 2, fgets),
        "fread" => |call| on(call, 3, fread),

        "feof" => |call| on(call, 0, |call, stream| Ok(file(call, stream).at_end.into())),
        "ferror" => |call| on(call, 0, |call, stream| Ok(file(call, stream).failed.into())),
        "clearerr" => |call| on(call, 0, clearerr),
        // Buffering is the host's affair.
        "setbuf" | "setvbuf" => |call| on(call, 0, |_, _| Ok(0)),
        _ => return None,
    })
}

/// Calls `function` on the stream that is the argument at `position`.
fn on(
    call: &mut Call<'_, '_>,
    position: usize,
    function: fn(&mut Call<'_, '_>, Stream) -> Result<u64, Stop>,
) -> Result<u64, Stop> {
    let handle = call.word(position)?;
    match STREAMS.into_iter().find(|&(stream, _)| file(call, stream).handle == handle) {
        Some((stream, _)) => function(call, stream),
        None => Err(Stop::undefined(format!(
            "argument {} of `{}` is no stream",
            position + 1,
            call.name
        ))),
    }
}

fn file<'f>(call: &'f mut Call<'_, '_>, stream: Stream) -> &'f mut File {
    &mut call.library().stdio.files[stream as usize]
}

/// Fails with `result`, because `stream` goes the other way.
fn refuse(call: &mut Call<'_, '_>, stream: Stream, result: u64) -> Result<u64, Stop> {
    file(call, stream).failed = true;
    call.fail(Errno::BadStream, result)
}

fn clearerr(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    let file = file(call, stream);
    (file.at_end, file.failed) = (false, false);
    Ok(0)
}

/// Writes `bytes` to `stream`, and tells whether it is one that takes them.
fn write(call: &mut Call<'_, '_>, stream: Stream, bytes: &[u8]) -> Result<bool, Stop> {
    let Machine { output, library, .. } = call.machine();
    match stream {
        Stream::In => _ = refuse(call, stream, EOF)?,
        Stream::Out => output.write_all(bytes)?,
        Stream::Err => {
            output.flush()?;
            library.stdio.errors.write_all(bytes)?;
            library.stdio.errors.flush()?;
        }
    }
    Ok(stream != Stream::In)
}

fn print(
    call: &mut Call<'_, '_>,
    stream: Stream,
    format: usize,
    arguments: Arguments,
) -> Result<u64, Stop> {
    if stream == Stream::In {
        return refuse(call, stream, EOF);
    }
    printf::print(call, Sink::Stream(stream), call.word(format)?, arguments)
}

fn print_to_string(
    call: &mut Call<'_, '_>,
    size: u64,
    format: usize,
    arguments: Arguments,
) -> Result<u64, Stop> {
    printf::print(call, Sink::String { start: call.word(0)?, size }, call.word(format)?, arguments)
}

fn fputc(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    let byte = call.word(0)? as u8;
    Ok(if write(call, stream, &[byte])? { byte.into() } else { EOF })
}

fn puts(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    let [string] = call.words()?;
    let line = [string::read(call.memory(), string)?, b"\n"].concat();
    write(call, Stream::Out, &line)?;
    Ok(line.len() as u64)
}

fn fputs(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    let [string] = call.words()?;
    let bytes = string::read(call.memory(), string)?.to_vec();
    Ok(if write(call, stream, &bytes)? { 1 } else { EOF })
}

fn fwrite(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    let [start, size, count] = call.words()?;
    if size == 0 || count == 0 {
        return Ok(0);
    }
    let bytes = call.memory().bytes(start, size.saturating_mul(count))?.to_vec();
    Ok(if write(call, stream, &bytes)? { count } else { 0 })
}

/// Only standard output can have anything waiting.
fn fflush(call: &mut Call<'_, '_>) -> Result<u64, Stop> {
    call.machine().output.flush()?;
    if call.word(0)? == NULL { Ok(0) } else { on(call, 0, |_, _| Ok(0)) }
}

fn fgetc(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    if stream != Stream::In {
        return refuse(call, stream, EOF);
    }
    let Machine { output, library, .. } = call.machine();
    let State { files, input, unread, .. } = &mut library.stdio;
    let file = &mut files[stream as usize];
    if let Some(byte) = unread.pop() {
        return Ok(byte.into());
    }
    while !file.at_end {
        if input.buffer().is_empty() {
            output.flush()?;
        }
        match input.fill_buf() {
            Ok(&[byte, ..]) => {
                input.consume(1);
                return Ok(byte.into());
            }
            Ok([]) => file.at_end = true,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(_) => {
                file.failed = true;
                break;
            }
        }
    }
    Ok(EOF)
}

fn ungetc(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    let character = call.word(0)? as i32;
    if character == EOF as i32 || stream != Stream::In {
        return Ok(EOF);
    }
    file(call, stream).at_end = false;
    call.library().stdio.unread.push(character as u8);
    Ok((character as u8).into())
}

/// Reads at most `limit` bytes into memory, ending after `last` if that comes. Gives their number.
fn read(
    call: &mut Call<'_, '_>,
    stream: Stream,
    to: u64,
    limit: u64,
    last: Option<u8>,
) -> Result<u64, Stop> {
    for count in 0..limit {
        let Ok(byte) = u8::try_from(fgetc(call, stream)?) else { return Ok(count) };
        call.memory().write(to + count, &[byte])?;
        if Some(byte) == last {
            return Ok(count + 1);
        }
    }
    Ok(limit)
}

fn fgets(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    let [to, size] = call.words()?;
    let Ok(limit) = u64::try_from(i64::from(size as i32) - 1) else { return Ok(NULL) };
    match read(call, stream, to, limit, Some(b'\n'))? {
        0 if limit > 0 => Ok(NULL),
        length => call.memory().write(to + length, &[0]).map(|()| to),
    }
}

fn fread(call: &mut Call<'_, '_>, stream: Stream) -> Result<u64, Stop> {
    let [to, size, count] = call.words()?;
    Ok(read(call, stream, to, size.saturating_mul(count), None)?.checked_div(size).unwrap_or(0))
}

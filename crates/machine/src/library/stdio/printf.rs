//! The formats of `printf`: reading each directive, taking its arguments, and writing its field.

use altitude_base::{Aggregate, Passing, Scalar, Type};

use super::field::{Field, Real, Style};
use super::{EOF, Stream, write};
use crate::library::{Call, Errno, NULL, string};
use crate::{Cause, Stop, extended, variadic};

/// The count of bytes is an `int`, and so are widths and precisions.
const INT_MAX: u64 = i32::MAX as u64;

/// Where the text goes.
#[derive(Clone, Copy)]
pub(super) enum Sink {
    Stream(Stream),
    /// To memory, cut short to take at most `size` bytes with its terminator.
    String {
        start: u64,
        size: u64,
    },
}

/// Where the next argument is.
pub(super) enum Arguments {
    /// At this position in the call.
    Direct(usize),
    /// In the `va_list` at this address.
    List(u64),
}

/// Why printing ends early.
enum Failure {
    /// The call fails, and the program goes on.
    Errno(Errno),
    Stop(Stop),
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// Prints the string at `format`, and gives the length of the whole text.
pub(super) fn print(
    call: &mut Call<'_, '_>,
    sink: Sink,
    format: u64,
    arguments: Arguments,
) -> Result<u64, Stop> {
    let format = string::read(call.memory(), format)?.to_vec();
    let mut printer = Printer { call, sink, arguments, format: &format, count: 0 };
    let (outcome, count) = (printer.run(), printer.count);
    let result = match outcome {
        Ok(()) => count,
        Err(Failure::Errno(errno)) => call.fail(errno, EOF)?,
        Err(Failure::Stop(stop)) => return Err(stop),
    };
    if let Sink::String { start, size: size @ 1.. } = sink {
        call.memory().write(start + count.min(size - 1), &[0])?;
    }
    Ok(result)
}

struct Printer<'p, 'c, 'a> {
    call: &'p mut Call<'c, 'a>,
    sink: Sink,
    arguments: Arguments,
    /// What remains of the format.
    format: &'p [u8],
    /// The length of the text so far, with what a string had no room for.
    count: u64,
}

impl Printer<'_, '_, '_> {
    fn run(&mut self) -> Result<(), Failure> {
        loop {
            let literal;
            let length = self.format.iter().take_while(|&&byte| byte != b'%').count();
            (literal, self.format) = self.format.split_at(length);
            self.put(literal)?;
            if self.count > INT_MAX {
                return Err(Failure::Errno(Errno::Overflow));
            } else if self.format.is_empty() {
                return Ok(());
            }
            self.directive()?;
        }
    }

    /// `%` flags width? (`.` precision)? length? conversion
    fn directive(&mut self) -> Result<(), Failure> {
        let start = self.format;
        self.eat("%");
        let style = self.style()?;
        let long_double = self.format.starts_with(b"L") || self.format.starts_with(b"ll");
        let ty = self.length();
        let &conversion = self.format.split_off_first().ok_or(Failure::Errno(Errno::Invalid))?;
        let field = match conversion {
            b'%' => return Ok(self.put(b"%")?),
            b'n' => {
                let address = self.word()?;
                return Ok(self.call.memory().store(address, ty, self.count)?);
            }
            b'd' | b'i' => {
                let value = ty.wrap(self.word()?) as i64;
                style.integer(conversion, value < 0, value.unsigned_abs())
            }
            b'u' | b'o' | b'x' | b'X' => {
                style.integer(conversion, false, ty.unsigned(self.word()?))
            }
            b'p' => match self.word()? {
                NULL => Field::text("(nil)"),
                address => style.integer(conversion, false, address),
            },
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                style.float(conversion, self.real(long_double)?)
            }
            b'c' if ty == Type::I64 => Field::text([narrow(self.word()?)?]),
            b'c' => Field::text([self.word()? as u8]),
            b's' => self.string(style.precision.unwrap_or(u64::MAX), ty == Type::I64)?,
            _ => {
                let directive = start[..start.len() - self.format.len()].escape_ascii();
                let message =
                    format!("the conversion `{directive}` in a call of `{}`", self.call.name);
                return Err(Stop::new(Cause::Unsupported, message).into());
            }
        };
        Ok(self.put_field(&field, style)?)
    }

    fn style(&mut self) -> Result<Style, Failure> {
        let mut style = Style::default();
        while let [flag, rest @ ..] = self.format {
            match flag {
                b'-' => style.left = true,
                b'+' => style.plus = true,
                b' ' => style.space = true,
                b'#' => style.alternate = true,
                b'0' => style.zero = true,
                // The C locale does not group digits.
                b'\'' => {}
                _ => break,
            }
            self.format = rest;
        }
        let width = self.amount()?;
        style.left |= width < 0;
        style.width = width.unsigned_abs().into();
        if self.eat(".") {
            style.precision = self.amount()?.try_into().ok();
        }
        Ok(style)
    }

    /// A width or a precision: `*`, or any number of digits.
    fn amount(&mut self) -> Result<i32, Failure> {
        if self.eat("*") {
            return Ok(self.word()? as i32);
        }
        let mut amount = 0;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.format {
            let longer = i64::from(amount) * 10 + i64::from(digit - b'0');
            amount = i32::try_from(longer).map_err(|_| Failure::Errno(Errno::Overflow))?;
            self.format = rest;
        }
        Ok(amount)
    }

    /// The type of integer that the length modifier stands for.
    fn length(&mut self) -> Type {
        if self.eat("hh") {
            Type::I8
        } else if self.eat("h") {
            Type::I16
        } else if ["ll", "l", "j", "z", "t", "L", "q"].into_iter().any(|long| self.eat(long)) {
            Type::I64
        } else {
            Type::I32
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        self.format.strip_prefix(text.as_bytes()).map(|rest| self.format = rest).is_some()
    }

    fn next(&mut self, ty: Type) -> Result<Scalar, Stop> {
        match &mut self.arguments {
            Arguments::Direct(position) => {
                *position += 1;
                self.call.argument(*position - 1, ty)
            }
            Arguments::List(list) => {
                let memory = self.call.memory();
                let slot = variadic::next(memory, *list, &Passing::Plain)?;
                Ok(Scalar::from_bits(ty, memory.load(slot, ty)?))
            }
        }
    }

    fn real(&mut self, is_long: bool) -> Result<Real, Stop> {
        let address = match self.arguments {
            _ if !is_long => return Ok(Real::Double(self.next(Type::F64)?.to_f64())),
            Arguments::Direct(_) => self.word()?,
            Arguments::List(list) => {
                let passing = Passing::ByValue(Aggregate::new(16, 16, Vec::new()).into());
                variadic::next(self.call.memory(), list, &passing)?
            }
        };
        extended::load(self.call.memory(), address).map(Real::Extended)
    }

    fn word(&mut self) -> Result<u64, Stop> {
        Ok(self.next(Type::I64)?.word())
    }

    fn string(&mut self, limit: u64, wide: bool) -> Result<Field, Failure> {
        const NO_STRING: &str = "(null)";
        let address = self.word()?;
        let memory = self.call.memory();
        if address == NULL {
            return Ok(Field::text(if limit < NO_STRING.len() as u64 { "" } else { NO_STRING }));
        } else if !wide {
            return Ok(Field::text(string::read_up_to(memory, address, limit)?));
        }
        let mut bytes = Vec::new();
        for position in 0..limit {
            match memory.load(address + 4 * position, Type::I32)? {
                0 => break,
                character => bytes.push(narrow(character)?),
            }
        }
        Ok(Field::text(bytes))
    }

    fn put_field(&mut self, field: &Field, style: Style) -> Result<(), Stop> {
        let padding = style.width.saturating_sub(field.len());
        let (before, after) = if style.left { (0, padding) } else { (padding, 0) };
        self.repeat(b' ', before)?;
        self.put(field.prefix.as_bytes())?;
        self.repeat(b'0', field.leading_zeros)?;
        self.put(&field.body)?;
        self.repeat(b'0', field.trailing_zeros)?;
        self.put(field.exponent.as_bytes())?;
        self.repeat(b' ', after)
    }

    fn repeat(&mut self, byte: u8, times: u64) -> Result<(), Stop> {
        const CHUNK: u64 = 1 << 12;
        let end = self.count + times;
        while self.count < end && self.room() > 0 {
            self.put(&[byte; CHUNK as usize][..CHUNK.min(end - self.count) as usize])?;
        }
        self.count = end;
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        let kept = &bytes[..self.room().min(bytes.len() as u64) as usize];
        match self.sink {
            _ if kept.is_empty() => {}
            Sink::Stream(stream) => _ = write(self.call, stream, kept)?,
            Sink::String { start, .. } => self.call.memory().write(start + self.count, kept)?,
        }
        self.count += bytes.len() as u64;
        Ok(())
    }

    /// How many more bytes the sink takes.
    fn room(&self) -> u64 {
        match self.sink {
            Sink::Stream(_) => u64::MAX,
            Sink::String { size, .. } => size.saturating_sub(self.count + 1),
        }
    }
}

/// A wide character as a byte. The C locale has only ASCII.
fn narrow(character: u64) -> Result<u8, Failure> {
    let byte = u8::try_from(character as u32).ok().filter(u8::is_ascii);
    byte.ok_or(Failure::Errno(Errno::IllegalSequence))
}

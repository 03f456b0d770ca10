//! The C library, by the names that glibc's headers leave on x86-64 after preprocessing.
//!
//! Each header is a module whose `find` maps a name to a [`Function`]. All work on the program's
//! own memory, so a bad pointer traps here as it would there. None depends on how [`Memory`]
//! encodes an address: they read and write stretches of bytes, allocate, and free.

mod assert;
mod atomic;
mod complex;
mod ctype;
mod errno;
mod math;
mod soft_float;
mod stdio;
mod stdlib;
mod string;

use std::io::{Read, Write};

use altitude_base::{FuncId, Scalar, Span, Symbol, Type, recurse};
use rustc_apfloat::Float;
use slotmap::SecondaryMap;

use self::errno::Errno;
pub(crate) use self::stdlib::run_exit_handlers;
use crate::memory::Kind;
use crate::{Cause, Interpreter, Machine, Memory, Stop, extended};

/// How many calls from the library back into the program may be in progress at once. Unlike other
/// calls, they take the host's stack.
const MAX_CALLBACK_DEPTH: usize = 10_000;

const NULL: u64 = 0;

/// A function of the library. Its result is a word, which the caller wraps into the type it expects.
type Function = fn(&mut Call<'_, '_>) -> Result<u64, Stop>;

const HEADERS: [fn(&str) -> Option<Function>; 10] = [
    assert::find,
    atomic::find,
    complex::find,
    ctype::find,
    errno::find,
    math::find,
    soft_float::find,
    stdio::find,
    stdlib::find,
    string::find,
];

/// What the library remembers between calls.
pub(crate) struct Library<'a> {
    /// The imports that have been called.
    resolved: SecondaryMap<FuncId, Function>,
    callback_depth: usize,
    /// The address of `errno`.
    errno: u64,
    ctype: ctype::State,
    stdio: stdio::State<'a>,
    stdlib: stdlib::State,
    string: string::State,
}

impl<'a> Library<'a> {
    pub(crate) fn new(
        memory: &mut Memory,
        input: Box<dyn Read + 'a>,
        errors: Box<dyn Write + 'a>,
    ) -> Result<Self, Stop> {
        Ok(Self {
            resolved: SecondaryMap::new(),
            callback_depth: 0,
            errno: memory.intern(Kind::Global, &0i32.to_le_bytes())?,
            ctype: ctype::State::default(),
            stdio: stdio::State::new(memory, input, errors)?,
            stdlib: stdlib::State::default(),
            string: string::State::default(),
        })
    }

    /// Has the function at `handler` called when the program exits, before those named earlier.
    pub(crate) fn at_exit(&mut self, handler: u64) {
        self.stdlib.handlers.push(handler);
    }

    /// The address of the object called `name`, if the library has one.
    pub(crate) fn object(&self, name: &str) -> Option<u64> {
        self.stdio.object(name)
    }
}

/// Calls, from `site`, a function that has no body in the module: one of the host or of the C library.
pub fn call_import(
    interpreter: &mut dyn Interpreter<'_>,
    function: FuncId,
    args: &[Scalar],
    site: Span,
) -> Result<u64, Stop> {
    let machine = interpreter.machine();
    if let Some(alias) = machine.declarations.alias(Symbol::Function(function)) {
        let target = machine.address(alias.target());
        return call_back(interpreter, target, args, site);
    }
    if let Some(result) = machine.call_host(function, args) {
        return result;
    }
    let name = machine.declarations.function(function).name();
    let resolved = &mut machine.library.resolved;
    if !resolved.contains_key(function) {
        let found = HEADERS.iter().find_map(|find| find(name)).ok_or_else(|| {
            Stop::new(Cause::Unsupported, format!("a call of the external function `{name}`"))
        })?;
        resolved.insert(function, found);
    }
    resolved[function](&mut Call { interpreter, name, args, site })
}

/// Calls the function that `pointer` points to, on behalf of the library call at `site`.
fn call_back(
    interpreter: &mut dyn Interpreter<'_>,
    pointer: u64,
    args: &[Scalar],
    site: Span,
) -> Result<u64, Stop> {
    let machine = interpreter.machine();
    let function = machine.memory.function(pointer)?;
    if machine.library.callback_depth == MAX_CALLBACK_DEPTH {
        let message =
            format!("stack overflow: calls from the library nest {MAX_CALLBACK_DEPTH} deep");
        return Err(Stop::exhausted(message));
    }
    machine.library.callback_depth += 1;
    let result = recurse(|| interpreter.call(function, args, site));
    interpreter.machine().library.callback_depth -= 1;
    result
}

/// A call of the library, in progress.
struct Call<'c, 'a> {
    interpreter: &'c mut dyn Interpreter<'a>,
    name: &'c str,
    /// Under an old-style declaration, these need not be what the function takes.
    args: &'c [Scalar],
    site: Span,
}

impl<'a> Call<'_, 'a> {
    fn machine(&mut self) -> &mut Machine<'a> {
        self.interpreter.machine()
    }

    fn memory(&mut self) -> &mut Memory {
        &mut self.machine().memory
    }

    fn library(&mut self) -> &mut Library<'a> {
        &mut self.machine().library
    }

    /// The first `N` arguments, all integers or pointers.
    fn words<const N: usize>(&self) -> Result<[u64; N], Stop> {
        let mut words = [0; N];
        for (position, word) in words.iter_mut().enumerate() {
            *word = self.word(position)?;
        }
        Ok(words)
    }

    fn word(&self, position: usize) -> Result<u64, Stop> {
        Ok(self.argument(position, Type::I64)?.word())
    }

    fn float(&self, position: usize, ty: Type) -> Result<f64, Stop> {
        Ok(self.argument(position, ty)?.to_f64())
    }

    /// A floating argument. One of more than 64 bits comes as a pointer to it.
    fn real<F: Float>(&mut self, position: usize) -> Result<F, Stop> {
        let ty = match F::BITS {
            32 => Type::F32,
            64 => Type::F64,
            _ => return self.word(position).and_then(|at| extended::load(self.memory(), at)),
        };
        Ok(F::from_bits(self.argument(position, ty)?.word().into()))
    }

    /// Gives `result`. One of more than 64 bits goes where the first argument points.
    fn give<F: Float>(&mut self, result: F) -> Result<u64, Stop> {
        if F::BITS <= 64 {
            return Ok(result.to_bits() as u64);
        }
        let to = self.word(0)?;
        extended::store(self.memory(), to, result).map(|()| 0)
    }

    /// An argument that native code would find where it looks for one of type `ty`.
    fn argument(&self, position: usize, ty: Type) -> Result<Scalar, Stop> {
        let (name, number) = (self.name, position + 1);
        match self.args.get(position) {
            Some(&arg) if arg.ty() == ty || !(arg.ty().is_float() || ty.is_float()) => Ok(arg),
            Some(arg) => {
                let wanted = if ty.is_float() { ty.name() } else { "an integer or a pointer" };
                let given = arg.ty();
                Err(Stop::undefined(format!(
                    "argument {number} of `{name}` must be {wanted}, not {given}"
                )))
            }
            None => Err(Stop::undefined(format!("the call of `{name}` lacks argument {number}"))),
        }
    }

    /// Sets `errno`, and gives `result`.
    fn fail(&mut self, errno: Errno, result: u64) -> Result<u64, Stop> {
        let address = self.library().errno;
        self.memory().store(address, Type::I32, errno as u64)?;
        Ok(result)
    }
}

//! Running a program from its entry to its end.

use altitude_base::{Arguments, FuncId, Outcome, Piece, Scalar, Span, Symbol, Type};

use crate::library::run_exit_handlers;
use crate::memory::Kind;
use crate::{Cause, Machine, Stop, read_arguments};

/// What the machine needs of an interpreter.
pub trait Interpreter<'a> {
    /// The machine it runs on.
    fn machine(&mut self) -> &mut Machine<'a>;

    /// Calls `function` from `site`, and runs until it returns. The result is a word, or zero if
    /// there is none. The library calls this too, in the midst of [`call_import`](crate::call_import).
    fn call(&mut self, function: FuncId, args: &[Scalar], site: Span) -> Result<u64, Stop>;
}

/// How a program ended by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit {
    status: u8,
    steps: u64,
}

impl Exit {
    /// The exit status.
    pub fn status(self) -> u8 {
        self.status
    }

    /// How many steps it took: instructions, or nodes of a tree.
    pub fn steps(self) -> u64 {
        self.steps
    }
}

/// Runs the program, as its module's entry describes.
pub fn start(interpreter: &mut dyn Interpreter<'_>) -> Result<Exit, Stop> {
    let result = run_entry(interpreter).or_else(|stop| match stop.cause() {
        Cause::Exit(status) => Ok(status),
        _ => Err(stop),
    });
    let machine = interpreter.machine();
    let flushed = machine.output.flush();
    let status = result.map_err(|stop| stop.within(machine.backtrace(), machine.steps))?;
    flushed?;
    Ok(Exit { status, steps: machine.steps })
}

fn run_entry(interpreter: &mut dyn Interpreter<'_>) -> Result<u8, Stop> {
    let machine = interpreter.machine();
    let entry = machine.declarations.entry().ok_or_else(Stop::no_entry)?;
    let function = machine.declarations.function(entry.function());
    let signature = function.signature();
    let args = match entry.arguments() {
        Arguments::Named(params) => read_arguments(params, signature, &machine.args)?,
        _ => argument_vector(machine)?,
    };

    // The handlers that the program registers come later in the list, and so run sooner.
    let declarations = machine.declarations;
    for destructor in declarations.destructors().into_iter().rev() {
        let address = machine.address(Symbol::Function(destructor));
        machine.library.at_exit(address);
    }
    for constructor in declarations.constructors() {
        let params = declarations.function(constructor).signature().params().len();
        interpreter.call(constructor, &args[..params.min(args.len())], Span::NONE)?;
    }
    let word = interpreter.call(entry.function(), &args, Span::NONE)?;
    run_exit_handlers(interpreter, Span::NONE)?;
    match (entry.outcome(), signature.result_type()) {
        (Outcome::Exit, _) => return Ok(word as u8),
        (Outcome::Print(format), Some(ty)) => {
            let line = [Piece::Value(format), Piece::Text("\n".into())];
            interpreter.machine().print(&line, &[Scalar::from_bits(ty, word)])?;
        }
        _ => {}
    }
    Ok(0)
}

/// `argc`, `argv`, and an `envp` with nothing in it.
fn argument_vector(machine: &mut Machine<'_>) -> Result<Vec<Scalar>, Stop> {
    let words: Vec<_> = [machine.name.clone()].into_iter().chain(machine.args.clone()).collect();
    let vector = machine.allocate(Kind::Global, 8 * (words.len() as u64 + 1))?;
    let mut cell = vector;
    for word in &words {
        let string = machine.memory.intern(Kind::Global, format!("{word}\0").as_bytes())?;
        machine.memory.store(cell, Type::Ptr, string)?;
        cell += 8;
    }
    let pointer = |address| Scalar::from_bits(Type::Ptr, address);
    Ok(vec![(words.len() as i32).into(), pointer(vector), pointer(cell)])
}

//! The engine, through its public API.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![allow(unsafe_code, reason = "the tests call generated code")]

mod growing;
mod language;
mod tools;
mod traps;

use altitude_jit::{Engine, Level, Trap, Unit, catch, ssa};

const LEVELS: [Level; 3] = [Level::O0, Level::O1, Level::O2];

/// The module of `text`, with `;` between its lines.
fn module(text: &str) -> ssa::Module {
    let code = altitude_jit::ssa::lir::parse(&text.replace(';', "\n")).unwrap();
    code.map(|_, function| ssa::construct(function))
}

fn add(engine: &mut Engine, text: &str) -> Unit {
    engine.add_ssa(module(text)).unwrap()
}

/// Calls the function `name`, which takes and gives an `i64`.
fn call(engine: &Engine, name: &str, argument: i64) -> Result<i64, Trap> {
    // SAFETY: the tests define only such functions under the names that they call.
    let function: extern "C-unwind" fn(i64) -> i64 =
        unsafe { std::mem::transmute(engine.address(name).unwrap()) };
    catch(|| function(argument))
}

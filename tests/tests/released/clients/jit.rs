//! An engine adds, calls, replaces and frees functions, and traps come back.

#![allow(unsafe_code)]

use altitude_jit::base::{BinOp, Linkage, Span, Type};
use altitude_jit::{Engine, Level, Trap, catch, hir};

extern "C-unwind" fn refuse_zero(n: i64) -> i64 {
    if n == 0 { Trap::new("zero", Span::NONE).raise() } else { n }
}

/// `f(x)` is `host(x op x)`.
fn module(op: BinOp) -> hir::Module {
    let mut b = hir::Builder::new();
    let int = b.types().plain(Type::I64);
    let ty = b.types_mut().function([int], int);
    let [f, host] = ["f", "host"].map(|name| b.declare_function(name, ty));
    b.declarations_mut().function_mut(host).set_linkage(Linkage::Import);
    let x = b.begin(f, [("x", Span::NONE)])[0];
    let x = b.var(x);
    let result = b.at(Span::new(1, 2)).checked(op, x, x);
    let call = b.tail_call(host, [result]);
    let body = b.evaluate(call);
    b.end(body);
    b.finish()
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut engine = Engine::new(Level::O2).with_names(false, false);
    engine.define("host", refuse_zero as *const u8)?;
    let first = engine.add(module(BinOp::Mul))?;
    // SAFETY: that is its type.
    let f: extern "C-unwind" fn(i64) -> i64 =
        unsafe { std::mem::transmute(engine.address("f").unwrap()) };
    assert_eq!(catch(|| f(5)), Ok(25));
    let trap = catch(|| f(1 << 40)).unwrap_err();
    assert_eq!((trap.reason(), trap.span()), ("integer overflow", Span::new(1, 2)));

    let second = engine.replace(module(BinOp::Sub))?;
    engine.free([first])?;
    assert_eq!(catch(|| f(5)).unwrap_err().reason(), "zero");
    Ok(engine.free([second])?)
}

//! Traps, exhausted stacks and panics, which all come back to the host.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

use altitude_jit::base::Span;
use altitude_jit::{Engine, Trap, catch};

use crate::{LEVELS, add, call};

/// The reason and the place of the trap that `f` of `text` comes to on `argument`, at every level.
#[track_caller]
fn check(text: &str, argument: i64, expected: (&str, &str)) {
    for level in LEVELS {
        let mut engine = Engine::new(level);
        add(&mut engine, text);
        // The engine is as good after a trap as before.
        for trap in [(); 2].map(|()| call(&engine, "f", argument).unwrap_err()) {
            assert_eq!((trap.reason(), &text[trap.span().start()..trap.span().end()]), expected);
        }
    }
}

#[test]
fn each_kind_of_trap_has_its_reason_and_its_place() {
    let function = |body| format!("function f(n: i64) -> i64 {{; var p: ptr; {body}; return n; }}");
    check(&function("n = 1i64 / n checked"), 0, ("division by zero", "n = 1i64 / n checked"));
    check(&function("trap \"100%s wrong\"; never:"), 0, ("100%s wrong", "trap \"100%s wrong\""));
    check(
        &function("p = alloc(n, 8i64)"),
        -3,
        ("cannot allocate -3 elements", "p = alloc(n, 8i64)"),
    );
}

#[test]
fn an_exhausted_stack_names_the_function() {
    let recursion = "n = n + 1i64; n = call f(n); n = n / 3i64; return n";
    for frame in [
        "",
        "slot big size 100000 align 64; call fill(&big)",
        "var p: ptr; p = stack_alloc(50000i64); call fill(p)",
    ] {
        let text = format!(
            "function f(n: i64) -> i64 {{; {frame}; {recursion}; }}
            weak function fill(p: ptr) {{; *p = 1; return; }}"
        );
        check(&text, 0, ("stack overflow", "f"));
    }
}

#[test]
fn what_was_stored_before_a_trap_is_there_after_it() {
    for level in LEVELS {
        let mut engine = Engine::new(level);
        add(
            &mut engine,
            "global count size 8 align 8
            function f(n: i64) -> i64 {; var c: i64
            again:; c = count; c = c + 1i64; count = c; if c == 5i64 goto stop
                n = n - 1i64; if n != 0i64 goto again; count = 0i64; return n
            stop:; trap \"five\"; }",
        );
        assert!(call(&engine, "f", 9).is_err());
        // SAFETY: it is a global of eight bytes.
        assert_eq!(unsafe { *engine.address("count").unwrap().cast::<i64>() }, 5);
    }
}

extern "C-unwind" fn host(n: i64) -> i64 {
    match n {
        0 => panic!("in the host"),
        1 => Trap::new("refused", Span::new(3, 4)).raise(),
        _ => n,
    }
}

/// It keeps a value in each register that a callee must save.
const PRESSED: &str = "import function host(i64) -> i64
    function f(n: i64) -> i64 {; var a, b, c, d, e, g, h: i64
        a = call host(2i64); b = call host(3i64); c = call host(4i64); d = call host(5i64)
        e = call host(6i64); g = call host(7i64); h = call host(n)
        h = h / a; h = h ^ b; h = h * c; h = h - d; h = h | e; h = h + g; return h; }";

#[test]
fn a_panic_or_a_trap_of_the_host_unwinds_through_generated_frames() {
    for level in LEVELS {
        let mut engine = Engine::new(level);
        engine.define("host", host as *const u8).unwrap();
        add(&mut engine, PRESSED);
        let panic = catch_unwind(AssertUnwindSafe(|| call(&engine, "f", 0))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"in the host"));
        assert_eq!(call(&engine, "f", 1), Err(Trap::new("refused", Span::new(3, 4))));
        assert_eq!(call(&engine, "f", 20), Ok(38));
    }
}

extern "C-unwind" fn shield(function: extern "C-unwind" fn(i64) -> i64) -> i64 {
    catch(|| black_box(function)(1)).unwrap_or(100)
}

/// The outer function's values lie in the registers that the inner one has saved and overwritten.
#[test]
fn unwinding_restores_the_saved_registers() {
    for level in LEVELS {
        let mut engine = Engine::new(level);
        engine.define("host", host as *const u8).unwrap();
        engine.define("shield", shield as *const u8).unwrap();
        add(&mut engine, PRESSED);
        let outer =
            PRESSED.replace("function f(", "function outer(").replace("host(n)", "shield(&f)");
        add(
            &mut engine,
            &format!("import function f(i64) -> i64; import function shield(ptr) -> i64; {outer}"),
        );
        assert_eq!(call(&engine, "outer", 0), Ok(((((100 / 2) ^ 3) * 4 - 5) | 6) + 7));
    }
}

#[test]
#[should_panic = "trap: stop, outside of `altitude_jit::catch`"]
fn a_trap_that_nothing_catches_is_a_panic() {
    let mut engine = Engine::new(LEVELS[0]);
    add(&mut engine, "function f() {; trap \"stop\"; }");
    // SAFETY: that is its type.
    let function: extern "C-unwind" fn() =
        unsafe { std::mem::transmute(engine.address("f").unwrap()) };
    function();
}

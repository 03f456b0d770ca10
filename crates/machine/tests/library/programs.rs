//! What takes a whole program: variadic definitions, calls back, imported objects and exits.

use altitude_base::Span;
use altitude_machine::Host;
use expect_test::{Expect, expect};

const PRELUDE: &str = r#"
    import function atexit(ptr) -> i32
    import function exit(i32)
    import function fputs(ptr, ptr) -> i32
    import function free(ptr)
    import function puts(ptr) -> i32
    import function qsort(ptr, i64, i64, ptr)
    import function strdup(ptr) -> ptr
    import function vprintf(ptr, ptr) -> i32
    import function __ctype_b_loc() -> ptr
    import global stderr size 8 align 8
    import global environ size 8 align 8
    global text size 9 align 1 = "b1a2b3a4"
    entry main argv
"#;

/// Checks the output of `program`, its standard error, and how it ends.
#[track_caller]
fn check(program: &str, expected: Expect) {
    let source = format!("{PRELUDE}{program}");
    let module = altitude_lir::parse(&source).unwrap();
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let host = Host::new(&mut output).with_errors(&mut errors).with_name("prog");
    let at =
        |span: Span| if span == Span::NONE { "start" } else { &source[span.start()..span.end()] };
    let ending = match altitude_lir::run(&module, host) {
        Ok(exit) => format!("status {}", exit.status()),
        Err(stop) => {
            let calls = stop.calls().iter().take(2);
            let calls = calls.map(|(name, site)| format!("\n  in {name}, from {}", at(*site)));
            format!("{stop} @ {}{}", at(stop.span()), calls.collect::<String>())
        }
    };
    let [output, errors] = [output, errors].map(|bytes| String::from_utf8(bytes).unwrap());
    let errors = if errors.is_empty() { errors } else { format!("stderr: {errors}\n") };
    expected.assert_eq(&format!("{output}{errors}{ending}"));
}

#[test]
fn a_list_is_read_copied_and_passed_on() {
    let program = r#"
        global format size 8 align 1 = "%g %s\n"
        function show(fixed: i32, ...) {
            slot list size 24 align 8
            slot copy size 24 align 8
            slot record size 16 align 16
            var n: i32
            var c: i8
            va_start(&list)
            n = va_arg(&list) as i32
            va_arg(&list, &record) as ptr by_value(size 9 align 16)
            c = record[2]
            print("{decimal} {char}\n", n, c)
            copy_bytes(&copy, &list, 24i64)
            call vprintf(&format, &copy)
            call vprintf(&format, &list)
            n = va_arg(&list) as i32
        }
        function main() {
            call show(0, -1, &text, 2.5, &text) as (i32, ..., i32, ptr by_value(size 9 align 16), f64, ptr)
        }"#;
    check(
        program,
        expect![[r#"
        -1 a
        2.5 b1a2b3a4
        2.5 b1a2b3a4
        trap: read past the last argument of a variadic call @ n = va_arg(&list) as i32
          in show, from call show(0, -1, &text, 2.5, &text) as (i32, ..., i32, ptr by_value(size 9 align 16), f64, ptr)
          in main, from start"#]],
    );
}

#[test]
fn qsort_is_stable_and_survives_a_liar() {
    let program = "
        function by_letter(a: ptr, b: ptr) -> i32 {
            var x, y: i8
            var order: i32
            x = *a
            y = *b
            x = x - y
            order = (i32) x
            return order
        }
        function liar() -> i32 {
            return 1
        }
        function main() {
            call qsort(&text, 4i64, 2i64, &by_letter)
            call puts(&text)
            call qsort(&text, 4i64, 2i64, &liar)
            call puts(&text)
        }";
    check(
        program,
        expect![[r#"
        a2a4b1b3
        b3b1a4a2
        status 0"#]],
    );
}

#[test]
fn calls_back_nest_only_so_deep() {
    check(
        "function main() {\n call qsort(&text, 2i64, 1i64, &main) \n}",
        expect![[r#"
        trap: stack overflow: calls from the library nest 10000 deep @ call qsort(&text, 2i64, 1i64, &main)
          in main, from call qsort(&text, 2i64, 1i64, &main)
          in main, from call qsort(&text, 2i64, 1i64, &main)"#]],
    );
}

#[test]
fn exit_runs_its_handlers_and_unwinds() {
    let program = r#"
        function first() {
            print("first\n")
        }
        function second() {
            print("second\n")
        }
        function quit() {
            call exit(259)
        }
        function main() {
            call atexit(&first)
            call atexit(&second)
            call qsort(&text, 2i64, 1i64, &quit)
            print("unreached\n")
        }"#;
    check(
        program,
        expect![[r#"
        second
        first
        status 3"#]],
    );
}

#[test]
fn returning_from_main_runs_the_handlers() {
    let program = "
        function last() {
            call puts(&text)
        }
        function main() {
            call atexit(&last)
        }";
    check(
        program,
        expect![[r#"
        b1a2b3a4
        status 0"#]],
    );
}

#[test]
fn a_fault_in_the_library_has_its_callers() {
    let program = "
        function show(p: ptr) {
            call puts(p)
        }
        function main() {
            var p: ptr
            p = call strdup(&text)
            call free(p)
            call show(p)
        }";
    check(
        program,
        expect![[r#"
        trap: use after free: read of memory that was freed @ call puts(p)
          in show, from call show(p)
          in main, from start"#]],
    );
}

#[test]
fn only_an_access_needs_an_imported_object() {
    let program = r#"
        global alias size 8 align 8, 0: &environ
        function main(argc: i32, argv: ptr) {
            var name, p: ptr
            var classes: i16
            name = *argv
            p = stderr
            call fputs(name, p)
            p = call __ctype_b_loc()
            p = *p
            classes = p[55 * 2]
            print("{decimal}\n", classes)
            p = alias
            p = *p
        }"#;
    check(
        program,
        expect![[r#"
        -10232
        stderr: prog
        unsupported: the external object `environ` @ p = *p
          in main, from start"#]],
    );
}

//! The interpreter is the oracle: it performs the intrinsics of a module, and then runs the
//! expansion on its C library.

use altitude_base::{Intrinsic, Sources};
use altitude_machine::{Cause, Host};
use altitude_ssa::{Module, Op};
use expect_test::expect;

fn parse(text: &str) -> Module {
    altitude_lir::parse(text).unwrap().map(|_, function| altitude_ssa::construct(function))
}

fn expanded(text: &str) -> Module {
    let (mut module, mut sources) = (parse(text), Sources::new());
    sources.add("test.lir", text);
    altitude_expand::expand(&mut module, &sources).unwrap();
    altitude_ssa::verify(&module).unwrap();
    for (_, function) in module.bodies() {
        for &inst in function.blocks().flat_map(|block| function.insts(block)) {
            if let Some(Op::Intrinsic(what, _)) = function.op(inst) {
                use Intrinsic::{CopyBytes, VaStart, ZeroBytes};
                assert!(matches!(**what, CopyBytes | ZeroBytes | VaStart), "{what:?}");
            }
        }
    }
    module
}

/// The status, the output and the errors of a run.
fn run(module: &Module, args: &[&str]) -> (u8, Vec<u8>, String) {
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let host = Host::new(&mut output).with_errors(&mut errors).with_args(args);
    match altitude_ssa::run(module, host) {
        Ok(exit) => (exit.status(), output, String::from_utf8_lossy(&errors).into()),
        Err(stop) if matches!(stop.cause(), Cause::Trap | Cause::Abort | Cause::Exhausted) => {
            (4, output, stop.to_string())
        }
        Err(stop) if stop.cause() == Cause::Arguments => (2, output, stop.to_string()),
        Err(stop) => (1, output, stop.to_string()),
    }
}

/// Runs `text` before and after expansion on each line of words, which `|` separates.
fn check(text: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) {
    let (before, after) = (parse(text), expanded(text));
    for line in lines {
        let args: Vec<_> = line.as_ref().split_terminator('|').collect();
        let (expected, (status, output, errors)) = (run(&before, &args), run(&after, &args));
        let message = errors.lines().next().unwrap_or_default().to_owned();
        assert_eq!((status, output, message), expected, "{args:?}");
        assert!(errors.is_empty() || errors.ends_with('\n'), "the interpreter stopped: {errors}");
    }
}

fn echo(ty: &str, read: &str, print: &str) -> String {
    format!("function f(x: {ty}) -> {ty} {{\nreturn x\n}}\nentry f(x: {read}) print {print}")
}

#[test]
fn words_are_matched_to_inputs() {
    let text = r#"
        function f(first: i32, c: i8, b: bool) {
            print("{decimal} {char} {bool} 100%d\0!\n", first, c, b)
        }
        entry f(first: decimal, c: char, b: bool)"#;
    let lines = [
        "1|=|true",
        "b=false|c==|-5",
        "x|first=7|true",
        "1|x",
        "",
        "c=x|c=y|1",
        "fi=1|x|true",
        "1|x|True",
        "1|c=|true",
        "=1|x|true",
    ];
    check(text, lines);
    check("function f() {\n}\nentry f()", ["", "1"]);
    check("function f(p: ptr) {\n}\nentry f(p: none)", ["1"]);
}

#[test]
fn integers_are_read_within_their_range() {
    let edges = [7, 15, 31, 63, 64].into_iter().flat_map(|power| {
        [-1, 0, 1].into_iter().flat_map(move |step| [1, -1].map(|s| s * ((1i128 << power) + step)))
    });
    let odd = ["|", "-", "+", "+5", "-0", "007", " 1", "1 ", "0x1", "--1", "1.0", "1:", "/"];
    let words: Vec<_> = edges.map(|it| it.to_string()).chain(odd.map(String::from)).collect();
    for ty in ["i8", "i16", "i32", "i64"] {
        check(&echo(ty, "decimal", "decimal"), &words);
    }
}

#[test]
fn characters_are_read_and_written_in_utf8() {
    let edges = ['\x7f', '\u{80}', '\u{7ff}', '\u{800}', '\u{d7ff}', '\u{ffff}', '\u{10000}'];
    let words = edges.map(String::from).into_iter();
    let words = words.chain(["\u{10ffff}", "|", "ab", "é!"].map(String::from));
    check(&echo("i8", "char", "char"), words.clone());
    check(&echo("i32", "char", "char"), words);
    check(&echo("i8", "decimal", "char"), ["0", "-1"]);
    check(&echo("i32", "decimal", "char"), ["0", "-1", "55296", "57343", "57344", "1114112"]);
}

#[test]
fn floats_are_read_and_written_to_the_last_digit() {
    let odd = "0 -0 1. .5 . 1e 1e+2 +1 e5 inf -Infinity infin nan -NaN nan(1) 0x10 1e999 1_0 |";
    let mut words: Vec<_> = odd.split(' ').chain([" 1"]).map(String::from).collect();
    for boundary in [1e10f64, -1e10, 1e-10, -1e-10] {
        let near = |step| f64::from_bits(boundary.to_bits().wrapping_add_signed(step));
        words.extend((-30..30).map(|step| format!("{:e}", near(step))));
    }
    let mut random = fastrand::Rng::with_seed(1);
    words.extend((0..30).map(|_| format!("{:e}", f64::from_bits(random.u64(..)))));
    check(&echo("f64", "general", "general"), &words);
    check(&echo("f64", "precise", "precise"), &words);
}

#[test]
fn division_wraps_and_traps() {
    let numbers = [-128, -7, -1, 0, 1, 2, 127];
    let lines: Vec<_> = numbers.iter().flat_map(|a| numbers.map(|b| format!("{a}|{b}"))).collect();
    for operator in ["/", "%"] {
        for right in ["b", "b unsigned", "-1i8", "0i8", "3i8"] {
            let text = format!(
                "function f(a: i8, b: i8) -> i8 {{
                    var n: i32
                    n = 0
                again:
                    a = a {operator} {right} checked
                    print(\"{{decimal}} \", a)
                    n = n + 1
                    if n < 2 goto again
                    return a
                }}
                entry f(a: decimal, b: decimal) exit"
            );
            check(&text, &lines);
        }
    }
}

#[test]
fn only_what_can_fault_is_guarded() {
    let module = expanded(
        "function f(a: i32, b: i32) -> i32 {
            a = a / 3 checked
            a = a / b nowrap
            a = a / b unsigned
            a = a % b
            return a
        }",
    );
    expect![[r#"
        version 1

        function f(a.0: i32, b: i32) -> i32 {  # 1 block, 0 edges
        B0:  # entry
            a.1: i32 = a.0 / 3 nowrap
            a.2: i32 = a.1 / b nowrap
            a.3: i32 = a.2 / b unsigned
            t1: bool = b == -1
            t2: i32 = select(t1, 1, b)
            a.4: i32 = a.3 % t2 nowrap
            return a.4
        }
    "#]]
    .assert_eq(&altitude_ssa::print(&module).to_string());
}

#[test]
fn allocation_and_code_points_trap() {
    let text = "
        function f(n: i64, width: i64) -> i32 {
            var p: ptr
            var c: i32
            p = alloc(n, width)
            free(p)
            c = code_point(n)
            return c
        }
        entry f(n: decimal, width: decimal) print decimal";
    check(text, ["3|8", "0|-1", "-1|0", "4|4611686018427387904", "1|1099511627776", "55296|0"]);
}

#[test]
fn a_trap_names_its_place() {
    let module = expanded("function f() {\n    trap \"100%s wrong\"\n}\nentry f()");
    assert_eq!(run(&module, &[]), (4, vec![], "trap: 100%s wrong\n  at test.lir:2:5\n".into()));
}

#[test]
fn extra_arguments_are_taken_in_turn() {
    let text = r#"
        function f(n: i32, ...) {
            slot list size 24 align 8
            slot pair size 16 align 16
            slot big size 24 align 8
            var a: i32
            var b: f64
            var c: i64
            va_start(&list)
            a = va_arg(&list) as i32
            va_arg(&list, &pair) as ptr by_value(size 16 align 16, 0: i64, 8: f64)
            va_arg(&list, &big) as ptr by_value(size 24 align 8)
            c = big[2 * 8]
            b = pair[1 * 8]
            print("{decimal} {general} {decimal} ", a, b, c)
            b = va_arg(&list) as f64
            print("{general}\n", b)
        }
        function main() {
            slot s size 24 align 16
            s[0 * 8] = 1i64
            s[1 * 8] = 2.5
            s[2 * 8] = 3i64
            call f(0, 7, &s, &s, 0.5) as (i32, ..., i32, ptr by_value(size 16 align 16, 0: i64, 8: f64), ptr by_value(size 24 align 8), f64)
        }
        entry main argv"#;
    check(text, [""]);
}

#[test]
fn a_program_keeps_out_of_the_way_of_the_library() {
    let text = r#"
        global stderr size 4 align 4
        function memmove() {
        }
        function printf(x: i32) {
            print("{decimal}\n", x)
        }
        function main(x: i32) {
            call printf(x)
        }
        entry main(x: decimal)"#;
    check(text, ["1", "x"]);
    let module = expanded(text);
    let declarations = module.declarations();
    let functions = declarations.functions().map(|(_, it)| (it.name(), it.linkage()));
    let globals = declarations.globals().map(|(_, it)| (it.name(), it.linkage()));
    let own = functions.take(4).chain(globals.take(1));
    let listed: Vec<_> = own.map(|(name, linkage)| format!("{linkage:?} {name}")).collect();
    expect![
        "Internal memmove.1, Internal printf.1, Internal main.1, Export main, Internal stderr.1"
    ]
    .assert_eq(&listed.join(", "));
}

#[test]
fn an_import_may_differ_from_the_library_but_an_export_may_not() {
    let main = "function main() -> i32 {\nprint(\"hi\")\nreturn 3\n}\nentry main argv exit\n";
    check(&format!("{main}import function printf()"), [""]);
    check(&format!("{main}internal function printf() {{\n}}"), [""]);
    let mut module = parse(&format!("{main}function printf() {{\n}}"));
    let fault = altitude_expand::expand(&mut module, &Sources::new()).unwrap_err();
    assert_eq!(fault.message(), "`printf` is exported, but this code needs the C library's");
}

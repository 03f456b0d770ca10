//! Three-address code written as Bril, and read back.

use std::fmt::Write as _;

use altitude_bril::{parse, parse_json, print, print_json};
use altitude_lir::Module;
use expect_test::{Expect, expect};

use crate::outcome;

/// The text form of `module`, once both forms have been seen to do what it does.
#[track_caller]
fn round_trip(module: &Module, args: &[&str]) -> String {
    altitude_lir::verify(module).unwrap();
    let text = match print(module, None) {
        Ok(text) => text,
        Err(error) => return format!("{error}\n"),
    };
    let expected = outcome("", Ok(module.clone()), args);
    assert_eq!(outcome(&text, parse(&text, None), args), expected, "{text}");
    let json = print_json(module, None).unwrap();
    assert_eq!(outcome(&json, parse_json(&json, None), args), expected, "{json}");
    text
}

#[track_caller]
fn check(bril: &str, args: &[&str], expected: Expect) {
    expected.assert_eq(&round_trip(&parse(bril, None).unwrap(), args));
}

#[track_caller]
fn check_lir(lir: &str, args: &[&str], expected: Expect) {
    expected.assert_eq(&round_trip(&altitude_lir::parse(lir).unwrap(), args));
}

#[test]
fn pointer_types_are_inferred_across_calls() {
    check(
        "@first(rows: ptr<ptr<char>>): ptr<char> { row: ptr<char> = load rows; ret row; }
         @main(n: int, c: char) {
           rows: ptr<ptr<char>> = alloc n; row: ptr<char> = alloc n; idle: ptr<bool> = alloc n;
           store rows row; store row c; again: ptr<char> = call @first rows;
           free idle; free again; free rows;
         }",
        &["1", "x"],
        expect![[r#"
            @first(rows: ptr<ptr<char>>): ptr<char> {
              row: ptr<char> = load rows;
              ret row;
            }

            @main(n: int, c: char) {
              rows: ptr<ptr<char>> = alloc n;
              row: ptr<char> = alloc n;
              idle: ptr<bool> = alloc n;
              store rows row;
              store row c;
              again: ptr<char> = call @first rows;
              free idle;
              free again;
              free rows;
            }
        "#]],
    );
}

#[test]
fn constants_leave_loops_but_spare_the_base_case() {
    check_lir(
        "function f(n: i64) -> i64 {
             if n < 1i64 goto done
         again:
             n = n - 7i64
             if n > 7i64 goto again
         done:
             return n
         }
         entry f(n: decimal) print decimal",
        &["30"],
        expect![[r#"
            @f(n: int): int {
              c1: int = const 1;
              t: bool = lt n c1;
              br t .b1 .b2;
            .b1:
              ret n;
            .b2:
              c7: int = const 7;
            .b3:
              n: int = sub n c7;
              t.1: bool = gt n c7;
              br t.1 .b3 .b1;
            }

            @main(n: int) {
              result: int = call @f n;
              print result;
            }
        "#]],
    );
}

#[test]
fn a_loop_needs_no_jump_and_main_no_ret() {
    check(
        "@main(n: int) {
           .test: more: bool = gt n n; br more .body .done;
           .done: print n; ret;
           .body: n: int = sub n n; jmp .test;
         }",
        &["3"],
        expect![[r#"
            @main(n: int) {
              more: bool = gt n n;
              br more .b1 .b2;
            .b1:
              n: int = sub n n;
              more: bool = gt n n;
              br more .b1 .b2;
            .b2:
              print n;
            }
        "#]],
    );
}

#[test]
fn a_comparison_is_reused_until_an_operand_changes() {
    let program = |between: &str| {
        format!(
            "function f(a: i64, b: i64) -> bool {{
                 var same: bool
                 same = a == b
                 {between}
                 if a != b goto out
                 same = !same
             out:
                 return same
             }}
             entry f(a: decimal, b: decimal) print bool"
        )
    };
    for (between, count) in [("", 1), ("a = b", 2), ("same = false", 2)] {
        let text = round_trip(&altitude_lir::parse(&program(between)).unwrap(), &["1", "2"]);
        assert_eq!(text.matches("= eq").count(), count, "{text}");
    }
}

#[test]
fn constants_without_an_exact_literal_are_computed() {
    check(
        r"@main {
           least: int = const -9223372036854775808; most: int = const 9223372036854775807;
           zero: float = const -0.0; huge: float = const -1e999; line: char = const '\n';
           quote: char = const '''; print least most zero huge line quote;
           p: ptr<int> = undef;
         }",
        &[],
        expect![[r#"
            @main {
              t: int = const 9223372032559808512;
              t.1: int = const 4294967295;
              c9223372036854775807: int = add t t.1;
              t.2: float = const -1.0;
              t.3: float = const 0.0;
              c: float = fdiv t.2 t.3;
              t.4: int = const 1;
              c.1: ptr<int> = alloc t.4;
              free c.1;
              least: int = const -9223372036854775808;
              most: int = id c9223372036854775807;
              zero: float = const -0.0;
              huge: float = id c;
              line: char = const '\n';
              quote: char = const ''';
              print least most zero huge line quote;
              p: ptr<int> = id c.1;
            }
        "#]],
    );
}

#[test]
fn a_negative_addend_shares_the_positive_constant() {
    check_lir(
        "function f(n: i64) -> i64 {
             n = n + -3i64
             n = n * 3i64
             return n
         }
         entry f(n: decimal) print decimal",
        &["5"],
        expect![[r#"
            @f(n: int): int {
              c3: int = const 3;
              n: int = sub n c3;
              n: int = mul n c3;
              ret n;
            }

            @main(n: int) {
              result: int = call @f n;
              print result;
            }
        "#]],
    );
}

#[test]
fn what_bril_lacks_is_made_of_what_it_has() {
    let module = altitude_lir::parse(
        r#"function main(n: i64) {
             var p, q: ptr
             var early, wide: i64
             var narrow: i8
             var below: bool
             var nan: f64
             p = alloc(2i64, 16i64)
             q = p + 16i64
             q[1i64 * 8] = n
             below = n < 2i64 unsigned
             wide = (i64) below unsigned
             q = p + wide * 16
             *q = early
             wide = p[3i64 * 8]
             free(p)
             wide = wide << 67i64
             wide = ~wide
             narrow = (i8) wide
             nan = -f64(0x7ff8000000000001)
             early = (i64) nan bits
             wide = select(below, early, wide)
             switch n (1: out, -100: out) else shown
         shown:
             print("{decimal} {precise}\n", narrow, nan)
         out:
             print("{decimal} {bool}\n", wide, below)
         }
         entry main(n: decimal)"#,
    )
    .unwrap();
    for n in ["0", "1", "-100", "100"] {
        assert!(round_trip(&module, &[n]).starts_with("@main"));
    }
}

#[test]
fn a_main_with_a_result_is_called_by_another() {
    check(
        "@main(n: int): int { print n; ret n; }",
        &["1"],
        expect![[r#"
        @main.1(n: int): int {
          print n;
          ret n;
        }

        @main(n: int) {
          result: int = call @main.1 n;
        }
    "#]],
    );
}

#[test]
fn a_trap_divides_by_zero() {
    let module = parse("@f: int { } @main { x: int = call @f; }", None).unwrap();
    let text = print(&module, None).unwrap();
    expect![[r#"
        @f: int {
        .b1:
          c0: int = const 0;
          trap: int = div c0 c0;
          jmp .b1;
        }

        @main {
          x: int = call @f;
        }
        4:3: trap: division by zero
    "#]]
    .assert_eq(&(text.clone() + &outcome(&text, parse(&text, None), &[])));
}

#[test]
fn what_bril_cannot_do_is_refused() {
    let refusal = |params: &str, body: &str| {
        let lir = format!("function f({params}) {{\n{body}\nreturn\n}}");
        print(&altitude_lir::parse(&lir).unwrap(), None).unwrap_err().to_string() + "\n"
    };
    let refusals = [
        refusal("a: i64", "a = a & 1i64"),
        refusal("a: f32", ""),
        refusal("p: ptr", "*p = p"),
        refusal("p: ptr", "*p = 1i64\n*p = 1.0"),
        refusal("p: ptr", "p[3i64] = 1i64"),
        refusal("p: ptr, q: ptr", "var b: bool\nb = p == q"),
    ];
    expect![[r#"
        unsupported: `&` on integers in Bril
        unsupported: a float of 32 bits in Bril
        unsupported: a recursive pointer type in Bril
        unsupported: memory that holds values of different types in Bril
        unsupported: an offset that is no whole number of elements in Bril
        unsupported: comparing pointers in Bril
    "#]]
    .assert_eq(&refusals.concat());
}

#[test]
fn operators_agree_with_the_interpreter() {
    const TESTS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];
    let arithmetic = [TESTS, &["+", "-", "*", "/", "%"]].concat();
    let kinds: [(_, _, &[_], &[_]); 5] = [
        ("i64", "decimal", &arithmetic, &["-9223372036854775808", "-1", "7", "4294967297"]),
        ("i32", "decimal", &arithmetic, &["-2147483648", "-1", "7", "2147483647"]),
        ("i8", "decimal", &arithmetic, &["-128", "-1", "100"]),
        ("f64", "precise", &arithmetic[..10], &["0.0", "-0.0", "1.5"]),
        ("bool", "bool", &["==", "!=", "^", "&", "|"], &["true", "false"]),
    ];
    for (ty, format, operators, values) in kinds {
        for operator in operators {
            let (result, shown) =
                if TESTS.contains(operator) { ("bool", "bool") } else { (ty, format) };
            let negate = if ty == "bool" { '!' } else { '-' };
            let lir = format!(
                "function f(a: {ty}, b: {ty}) -> {result} {{
                     var c: {result}
                     a = {negate}a
                     c = a {operator} b
                     return c
                 }}
                 entry f(a: {format}, b: {format}) print {shown}"
            );
            let module = altitude_lir::parse(&lir).unwrap();
            for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                assert!(round_trip(&module, &[a, b]).starts_with('@'), "{lir}");
            }
        }
    }
}

/// Tangled and irreducible graphs try the placement of constants and the order of blocks.
#[test]
fn random_control_flow_keeps_its_behaviour() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..300 {
        let blocks = random.usize(2..9);
        let mut lir = "function f(x: i64, fuel: i64) -> i64 {\nvar r: i64\n".to_owned();
        for block in 0..blocks {
            let (constant, anywhere) = (random.i64(1..5), random.usize(..blocks));
            let statement = match random.u8(..5) {
                0 => format!("x = x * 3i64\nx = x + {constant}i64"),
                1 => format!("goto L{}", random.usize(block + 1..=blocks)),
                2 => format!("fuel = fuel - 1i64\nif fuel > {constant}i64 goto L{anywhere}"),
                3 => format!("fuel = fuel - 1i64\nif fuel < 0i64 goto L{blocks}\ngoto L{anywhere}"),
                _ => format!(
                    "r = x % 3i64\nif r != {constant}i64 goto L{}",
                    random.usize(block + 1..=blocks)
                ),
            };
            writeln!(lir, "L{block}:\n{statement}").unwrap();
        }
        writeln!(lir, "L{blocks}:\nx = x + fuel\nreturn x\n}}").unwrap();
        lir += "entry f(x: decimal, fuel: decimal) print decimal";
        assert!(round_trip(&altitude_lir::parse(&lir).unwrap(), &["1", "20"]).starts_with('@'));
    }
}

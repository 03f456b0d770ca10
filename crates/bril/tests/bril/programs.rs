//! The meaning of each operation, and how a program starts.

use altitude_bril::parse;
use expect_test::expect;

use crate::{check, outcome};

#[test]
fn integers_wrap_and_division_truncates() {
    check(
        "@main {
           min: int = const -9223372036854775808; minus: int = const -1;
           seven: int = const +007; two: int = const -2;
           a: int = div min minus; b: int = add min minus; c: int = div seven two;
           less: bool = lt min two; more: bool = not less; either: bool = or less more;
           print a b c less more either; nop; print;
           zero: int = sub two two;
           d: int = div seven zero;
         }",
        expect![[r#"
            -9223372036854775808 9223372036854775807 -3 true false true

            8:12: trap: division by zero
        "#]],
    );
}

#[test]
fn floats() {
    check(
        "@main {
           a: float = const +.11e12; b: float = const 3; c: float = const -0.; d: float = const 1E-3;
           huge: float = const 100000000000000000000;
           infinite: float = fdiv b c; nan: float = fdiv c c; same: bool = feq nan nan;
           bits: int = float2bits b; back: float = bits2float bits;
           print a b c d huge;
           print infinite nan same bits back;
         }",
        expect![[r#"
            1.10000000000000000e+11 3.00000000000000000 -0.00000000000000000 0.00100000000000000 1.00000000000000000e+20
            -Infinity NaN false 4613937818241073152 3.00000000000000000
        "#]],
    );
}

#[test]
fn characters() {
    check(
        r"@main {
           quote: char = const '''; slash: char = const '\'; hash: char = const '#';
           wide: char = const '語'; bell: char = const '\a';
           code: int = char2int bell; before: bool = clt quote wide;
           print quote slash hash wide code before;
           surrogate: int = const 55296;
           bad: char = int2char surrogate;
         }",
        expect![[r#"
            ' \ # 語 7 true
            7:12: trap: 55296 is not the number of a character
        "#]],
    );
}

#[test]
fn memory_is_counted_in_elements() {
    check(
        "@main {
           one: int = const 1; two: int = const 2; yes: bool = const true;
           rows: ptr<ptr<bool>> = alloc two; row: ptr<bool> = alloc two;
           last: ptr<ptr<bool>> = ptradd rows one; store last row;
           cell: ptr<bool> = ptradd row one; store cell yes;
           again: ptr<bool> = load last; again: ptr<bool> = ptradd again one;
           seen: bool = load again; print seen;
           free rows;
           past: ptr<bool> = ptradd row two;
           store past yes;
         }",
        expect![[r#"
            true
            10:12: trap: out of bounds: write of 1 byte at offset 2 in an object of 2 bytes
        "#]],
    );
}

#[test]
fn shadows_are_apart_from_variables() {
    check(
        "@main {
           a: int = const 1; b: int = const 2; hole: int = undef; again: bool = const true;
           set a b; set b a; set spare hole; print a b;
         .swap:
           a: int = get; b: int = get; spare: int = get; print a b;
           set a b; set b a;
           go: bool = id again; again: bool = const false;
           br go .swap .done;
         .done:
         }",
        expect![[r#"
            1 2
            2 1
            1 2
        "#]],
    );
}

#[test]
fn no_word_is_reserved() {
    check(
        "@main { const: int = const 1; true: int = id const; %a.b: int = call true @%f.1; print %a.b; }
         @%f.1(print: int): int { jmp .ret; .ret: ret print; }",
        expect![[r#"
            1
        "#]],
    );
}

#[test]
fn falling_off_the_end_traps() {
    check(
        "@main { call @f; }\n@f: int {\n}",
        expect![[r#"
            3:1: trap: `@f` ends without returning a value
        "#]],
    );
}

#[test]
fn main_takes_arguments_and_may_be_called() {
    let text = "@main(n: int, go: bool, x: float, c: char): int {
                  print n go x c;
                  br go .again .done;
                .again: no: bool = const false; call @main n no x c;
                .done: ret n;
                }";
    expect![[r#"
        -10 true 2.50000000000000000 é
        -10 false 2.50000000000000000 é
    "#]]
    .assert_eq(&outcome(text, parse(text, None), &["-010", "true", "2.5", "é"]));
}

#[test]
fn another_entry_prints_its_result() {
    let text = "@square(n: int): int { n: int = mul n n; ret n; }";
    let run = |entry| outcome(text, parse(text, Some(entry)), &["12"]);
    expect![[r#"
        144
        error: there is no function `@sqare` (did you mean `square`?)
    "#]]
    .assert_eq(&(run("square") + &run("sqare")));
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    check(
        "\u{feff}@main {\r\n\tx: int = const 1; # one\r\n\tprint x;\r\n}\r\n# end",
        expect![[r#"
            1
        "#]],
    );
}

use altitude_machine::Host;
use expect_test::{Expect, expect};

const NEIGHBOURS: &str = "
    function depth(n: i32) -> i32 {
        if n == 0 goto done
        n = n - 1
        n = call depth(n)
        n = n + 1
    done:
        return n
    }
    function local() -> ptr {
        slot s size 4 align 4
        return &s
    }
    global fixed size 4 align 4 constant
    import function outside()
";

/// Checks the result of each of `bodies`, which leave it in `x`.
#[track_caller]
fn check(bodies: &[&str], expected: Expect) {
    let outcome = |body: &&str| {
        let main =
            format!("function main() -> i32 {{\nvar x: i32\nvar p: ptr\n{body}\nreturn x\n}}");
        let text = format!("{NEIGHBOURS}{main}\nentry main() print decimal");
        let (module, mut output) = (altitude_lir::parse(&text).unwrap(), Vec::new());
        match altitude_lir::run(&module, Host::new(&mut output).with_fuel(6_000_000)) {
            Ok(_) => String::from_utf8(output).unwrap(),
            Err(stop) => crate::located(&stop, stop.span(), &text) + "\n",
        }
    };
    expected.assert_eq(&bodies.iter().map(outcome).collect::<String>());
}

#[test]
fn arithmetic_at_its_edges() {
    let bodies = [
        "x = -2147483648 / -1",
        "x = -1 / 2 unsigned",
        "x = 1 << 33",
        "x = (i32) 1e30",
        "x = (i32) -1i8 unsigned",
        "x = select(false, 1, 2)",
    ];
    check(
        &bodies,
        expect![[r#"
        -2147483648
        2147483647
        2
        2147483647
        255
        2
    "#]],
    );
}

#[test]
fn memory_is_little_endian() {
    check(
        &["slot s size 4 align 4 \n s = 0 \n s[1] = 1i8 \n x = s"],
        expect![[r#"
        256
    "#]],
    );
}

#[test]
fn traps_name_their_place() {
    let bodies = [
        "x = 1 % 0 checked",
        "x = *null",
        "slot s size 8 align 4 \n x = s[2 * 4]",
        "p = call local() \n x = *p",
        "p = alloc(1i64, 4i64) \n free(p) \n free(p)",
        "fixed = 1",
        "call null() as ()",
        "x = code_point(0xd800i64)",
        "trap \"no way\"",
        "call outside()",
        "spin: goto spin",
    ];
    check(
        &bodies,
        expect![[r#"
        trap: division by zero @ x = 1 % 0 checked
        trap: read through a null pointer @ x = *null
        trap: out of bounds: read of 4 bytes at offset 8 in an object of 8 bytes @ x = s[2 * 4]
        trap: read of a local after its function returned @ x = *p
        trap: memory is freed twice @ free(p)
        trap: write to a constant @ fixed = 1
        trap: call through a null pointer @ call null() as ()
        trap: 55296 is not the number of a character @ x = code_point(0xd800i64)
        trap: no way @ trap "no way"
        unsupported: a call of the external function `outside` @ call outside()
        trap: out of fuel after 6000000 steps @ goto spin
    "#]],
    );
}

#[test]
fn recursion_may_be_deep_but_not_endless() {
    check(
        &["x = call depth(100000)", "x = call depth(-1)"],
        expect![[r#"
        100000
        trap: stack overflow: calls nest 1000000 deep @ n = call depth(n)
    "#]],
    );
}

//! Scalars and their operators.

use crate::check;

#[test]
fn literals() {
    check(
        "print(0x1F, 0b101, 017, 1e3, 2., 2.5e-1, 'a', (int) '\\n', true)",
        "31 5 15 1000 2 0.25 a 10 true",
    );
    check("print(sizeof(-2147483648), sizeof(2147483648), sizeof(1L))", "4 8 8");
    check("print(-9223372036854775808, 0xFFFFFFFFFFFFFFFF)", "-9223372036854775808 -1");
    check(r#"print("a\t\"é\""); print(); print(1e-7, 1234567.0)"#, "a\t\"é\"\n\n1e-07 1.23457e+06");
}

#[test]
fn precedence_is_that_of_c() {
    check(
        "print(1 + 2 * 3, 7 - 2 - 1, 1 << 2 + 1, 1 | 6 ^ 3 & 2, -2 * ~1, 1 < 2 == 2 < 3)",
        "7 4 8 5 4 true",
    );
    check("print(true or true and false, false ? 1 : false ? 2 : 3, !0 == true)", "true 3 true");
    check("a = b = 2; a += b *= 3", "a = 8\nb = 6");
}

#[test]
fn not_takes_a_whole_comparison() {
    check("print(not 1 > 2, not true and false, true and not not true)", "true false true");
}

#[test]
fn integers_wrap_and_shifts_keep_the_sign() {
    check(
        "int m = 2147483647; print(m + 1, (m + 1) / -1, m + 1L)",
        "-2147483648 -2147483648 2147483648",
    );
    check("print(-8 >> 1, 1 << 33, 1L << 33, -7 % 3)", "-4 2 8589934592 -1");
    check("z = 0; 1 % z", "stopped: division by zero");
}

#[test]
fn widening_is_implicit_and_narrowing_a_cast() {
    check(
        "long l = 'a'; float f = l; print(f / 2, (int) -2.9, (char) 321, (int) true, (bool) 0.5)",
        "48.5 -2 A 1 true",
    );
    check("char c = 97; c++; c += 1; print(c, c + 1)", "c 100");
    check("print(true ? 1 : 2.5, (false ? 2.5 : 1) / 2)", "1 0.5");
}

#[test]
fn every_compound_assignment() {
    check(
        "x := 7; x += 3; x -= 1; x *= 4; x /= 2; x %= 11; x <<= 3; x >>= 1; x &= 29; x |= 2; x ^= 5",
        "x = 27",
    );
    check("x = 1; f = 0.5; f++; print(x++, x, ++x, x--, --x, f)", "1 2 3 3 1 1.5");
}

#[test]
fn evaluation_is_left_to_right_and_stops_early() {
    check(
        "x = 1; print(x + (x = 5), (x++, x), x > 9 and x++ > 0, x > 0 or x++ > 0, x)",
        "6 6 false true 6",
    );
    check("int a[3]; i = 0; a[i++] += 5; a[i] = i++; print(a[0], a[1], i)", "5 1 2");
}

#[test]
fn numbers_and_pointers_are_conditions() {
    check(
        "int *p; n = 2; while (n) n--; print(!n, !p, n or 0.5, p ? 1 : 2, true ^ true)",
        "true true true 2 false",
    );
}

#[test]
fn variables_start_at_zero_each_time() {
    check(
        "for (int i = 0; i < 2; i++) { int n; float a[2]; bool b; print(n, a[1], b); n = 1; a[1] = 1 }",
        "0 0 false\n0 0 false",
    );
}

#[test]
fn constants() {
    check(
        "const N = 2 * 3; const float H = N / 4; const M = N > 5 ? (int) 2.5 : 1; int a[N + M]; print(H, sizeof a)",
        "1 32",
    );
    check("int a[5]; const n = sizeof(a) / sizeof(a[0]); char b[n]; print(sizeof b)", "5");
    check("x = 0.5; const n = sizeof(true ? x : 1); n", "8");
    check("x = 2; const y = x * 2; print(y)", "4");
}

#[test]
fn an_initializer_sees_the_name_that_it_shadows() {
    check("int x = 1; { int x = x + 1; print(x) } print(x)", "2\n1");
}

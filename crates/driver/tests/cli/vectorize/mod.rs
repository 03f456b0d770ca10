//! The `vectorize` pass: what it says of each loop, and that the loop then does what it did.

mod random;

use std::fmt::Write;

use expect_test::{Expect, expect};

use crate::outcome;

/// A C program with a kernel on each of its first lines. Each is a loop over `n` elements of the
/// arrays `a`, `b` and `c` of `T`, and what it leaves in `i`, `s` and `t` is its result.
fn program(kernels: &[(&str, &str)]) -> String {
    let (mut functions, mut twins, mut table) = (String::new(), String::new(), String::new());
    for (line, (ty, text)) in (1..).zip(kernels) {
        for (all, name, qualifier) in [(&mut functions, "f", ""), (&mut twins, "g", "volatile")] {
            writeln!(
                all,
                "static long long {name}{line}(void *p, void *q, void *r, int n) {{ typedef {ty} T; \
                 {qualifier} T *a = p, *b = q, *c = r; T s = 5, t = 1; int i = 0; {text} \
                 return i ^ (unsigned long long)(long long)s << 8 ^ (unsigned long long)(long long)t << 20; }}"
            )
            .unwrap();
        }
        writeln!(table, "{{{line}, sizeof({ty}), ({ty})0.5 != 0, {{f{line}, g{line}}}}},").unwrap();
    }
    let kernel = "struct kernel { int line, size, is_float; long long (*run[2])(void *, void *, void *, int); }";
    format!(
        "{functions}{twins}{kernel} kernels[] = {{{table} {{0}}}};\n{}",
        include_str!("harness.c")
    )
}

/// Runs the kernels every way, and gives the remarks on each.
#[track_caller]
fn remarks(kernels: &[(&str, &str)]) -> Vec<String> {
    let program = program(kernels);
    for way in [
        "--at hir --passes vectorize",
        #[cfg(not(feature = "native"))]
        "--at ssa -O2",
        #[cfg(feature = "native")]
        "--at native -O2",
    ] {
        let said = outcome(&format!("run a.c --verify-each {way}"), &program);
        assert!(said.is_empty(), "{way}: {said}\n{program}");
    }
    let said = outcome("pipeline a.c --passes vectorize --remarks --emit none", &program);
    let of_line = |line: usize| {
        let own = said.lines().filter(|it| it.starts_with(&format!("a.c:{line}:")));
        let texts = own.filter_map(|it| it.split_once("remark: ")?.1.strip_suffix(" [vectorize]"));
        texts.collect::<Vec<_>>().join("; ")
    };
    (1..=kernels.len()).map(of_line).collect()
}

/// The kernels are the lines `type: loop` of `expected`. The comment under each is its fate.
#[track_caller]
fn check(expected: Expect) {
    let lines = expected.data().lines().map(str::trim);
    let kernels = lines.filter(|it| !it.starts_with("//")).filter_map(|it| it.split_once(": "));
    let kernels: Vec<_> = kernels.collect();
    let shown = kernels.iter().zip(remarks(&kernels));
    let shown = shown.map(|((ty, text), remark)| format!("{ty}: {text}\n    // {remark}\n"));
    expected.assert_eq(&shown.collect::<String>());
}

#[test]
fn elementwise_work() {
    check(expect![[r#"
        double: for (i = 0; i < n; i++) a[i] += 0.3 * b[i];
            // vectorized `i` with 2 lanes, 4 vectors a turn, after 1 test for overlap
        double: T x = -__builtin_nan(""); for (i = 0; i < n; i++) { a[i] = __builtin_nan(""); b[i] = x * a[i]; }
            // vectorized `i` with 2 lanes, 4 vectors a turn, after 1 test for overlap
        float: for (i = 1; i < n - 1; i++) a[i] = (b[i - 1] + b[i] + b[i + 1]) / 3 - c[i] / 4;
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 2 tests for overlap
        float: for (i = 0; i < n; i++) a[i] = -(float)(i * 3 - n);
            // vectorized `i` with 4 lanes, 4 vectors a turn
        unsigned: for (i = 0; i < n; i++) { T x = b[i] * c[i]; x ^= x >> n % 7; a[i] = ~x + i; }
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 2 tests for overlap
        long: for (i = 0; i < n; i++) *(a + i) = b[i] = c[i] & i;
            // vectorized `i` with 2 lanes, 4 vectors a turn, after 3 tests for overlap
        unsigned char: for (i = 0; i < n; i++) a[i] = (b[i] >> 1) + (c[i] << 2) - i;
            // vectorized `i` with 16 lanes, 4 vectors a turn, after 2 tests for overlap
        short: for (i = 0; i < n; i++) a[i] = b[i] * c[i] + (b[i] >> 3);
            // vectorized `i` with 8 lanes, 4 vectors a turn, after 2 tests for overlap
        unsigned char: for (i = 0; i < n; i++) a[i] = (b[i] + c[i]) >> 1;
            // not vectorized: it mixes numbers of different widths
        int: for (i = 0; i < n; i++) a[i] = b[i] / 3;
            // not vectorized: it divides integers
        long: for (i = 0; i < n; i++) a[i] = (unsigned long)b[i] * c[i];
            // not vectorized: it has an operation that is slower on vectors
        float: for (i = 0; i < n; i++) a[i] = b[i] * 0.1;
            // not vectorized: it mixes numbers of different widths
        int: for (i = 0; i < n / 2; i++) a[i] = b[2 * i];
            // not vectorized: b[2 * i] is not accessed one element after another
        int: for (i = 0; i < n; i++) a[i] = b[n - 1 - i];
            // not vectorized: a[i] runs the opposite way to another array
        int: for (i = 0; i < n; i++) a[(unsigned)b[i] % n] ^= 1;
            // not vectorized: a[b[i] % n] is not accessed one element after another
    "#]]);
}

#[test]
fn ways_to_count() {
    check(expect![[r#"
        int: for (i = n - 1; i >= 0; i--) a[i] = b[i] ^ i;
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 1 test for overlap
        double: for (i = 0; i < n; i++) a[n - 1 - i] = b[n - 1 - i] * 2;
            // vectorized `i` with 2 lanes, 4 vectors a turn, after 1 test for overlap
        int: for (i = 0; i != n; i++) a[i] = b[i];
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 1 test for overlap
        int: while (n > i) { a[i] = i; i++; t = b[i - 1]; }
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 1 test for overlap
        int: for (unsigned long k = 0; k < n; k++, i += 3) a[k] = i;
            // vectorized `k` with 4 lanes, 4 vectors a turn
        int: for (int k = 0; k <= 5 * n - 5; k += 5) a[i] = k, i++;
            // vectorized `k` with 4 lanes, 4 vectors a turn
        int: for (int k = 2147483647 - n; k < 2147483647; k++) a[k - (2147483647 - n)] = k;
            // vectorized `k` with 4 lanes, 4 vectors a turn
        int: for (i = -2147483647 - 1 + n; i > -2147483647 - 1; i--) a[i + 2147483647] = i;
            // vectorized `i` with 4 lanes, 4 vectors a turn
        unsigned: for (unsigned k = 4294967295u - n; k < 4294967295u; k++) a[k + n + 1] = k;
            // vectorized `k` with 4 lanes, 4 vectors a turn
        long: for (long k = 9223372036854775807 - n; k < 9223372036854775807; k++, i++) a[i] = k;
            // vectorized `k` with 2 lanes, 4 vectors a turn
        long: unsigned char k = 240; for (i = 0; i < n; i++, k++) a[i] = k;
            // vectorized `i` with 2 lanes, 4 vectors a turn
        long: signed char k = -110; for (i = 0; i < n; i++, k--) a[i] = k;
            // vectorized `i` with 2 lanes, 4 vectors a turn
        int: for (i = 0; i < 4; i++) if (i < n) a[i] = 0;
            // not vectorized: it has too few iterations
        int: for (i = 0; i < n; i++) if (a[i] == 0) break;
            // not vectorized: it has a jump or a label
    "#]]);
}

#[test]
fn choices_add_no_trap_and_no_store() {
    check(expect![[r#"
        double: for (i = 0; i < n; i++) a[i] = b[i] > c[i] ? b[i] : c[i];
            // vectorized `i` with 2 lanes, 4 vectors a turn, after 2 tests for overlap
        int: for (i = 0; i < n; i++) if (b[i] < 0 || i == 9) a[i] = 1; else if (b[i] & 1) a[i] = 2; else a[i] = b[i];
            // vectorized `i` with 4 lanes, 2 vectors a turn, after 1 test for overlap
        float: for (i = 0; i < n; i++) if (a[i] < 0 && a[i] > -2) a[i] = 0;
            // vectorized `i` with 4 lanes, 2 vectors a turn
        unsigned char: for (i = 0; i < n; i++) if (a[i] >= 'a' && a[i] <= 'z') a[i] -= 32;
            // vectorized `i` with 16 lanes
        int: for (i = 0; i < n; i++) a[i] = b[i] < c[i];
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 2 tests for overlap
        int: for (i = 0; i < n + 40; i++) if (i < n) a[i] = i;
            // vectorized `i` with 4 lanes, 4 vectors a turn
        int: static const T zeros[70]; T *z = (T *)zeros; for (i = 0; i < n; i++) if (z[i]) z[i] = 1;
            // vectorized `i` with 4 lanes, 2 vectors a turn
        int: for (i = 0; i < n + 40; i++) if (i < n) a[i] = b[i];
            // not vectorized: b[i] is read only under a condition, and may not exist otherwise
        int: T *z = n > 99 ? p : 0; for (i = 0; i < n; i++) a[i] = z ? *z : 1;
            // not vectorized: *z is read only under a condition, and may not exist otherwise
        int: int d = n & 1; for (i = 0; i < n; i++) a[i] = d ? 7 / d : 1;
            // not vectorized: it divides only under a condition
        int: int d = n; for (i = 0; i < n; i++) a[i] = 700 / d;
            // vectorized `i` with 4 lanes, 4 vectors a turn
    "#]]);
}

#[test]
fn reductions_and_other_recurrences() {
    check(expect![[r#"
        unsigned: for (i = 0; i < n; i++) { s += a[i] * b[i]; t ^= a[i]; }
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing s, reducing t
        unsigned: for (i = 0; i < n; i++) s *= a[i] | 1;
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing s
        short: for (i = 0; i < n; i++) s -= a[i];
            // vectorized `i` with 8 lanes, 4 vectors a turn, reducing s
        int: for (i = 0; i < n; i++) if (a[i] > 0) s++;
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing s
        int: for (i = 0; i < n; i++) { if (a[i] > s) s = a[i]; t = t < b[i] ? t : b[i]; }
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing s, reducing t
        unsigned char: for (i = 0; i < n; i++) if (a[i] >= s) s = a[i];
            // vectorized `i` with 16 lanes, 4 vectors a turn, reducing s
        unsigned: for (i = 0; i < n; i++) a[n / 2] += b[i];
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing a[n / 2], after 1 test for overlap
        unsigned: for (i = 0; i < n; i++) a[1 % n] += b[i] ^ c[0];
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing a[1 % n], after 2 tests for overlap
        double: for (i = 0; i < n; i++) s += a[i];
            // not vectorized: s would round differently in another order; it carries RAW from s to s, direction (<), distance (1)
        signed char: int sum = 9; for (i = 0; i < n; i++) if (b[i] > a[i]) sum += a[i]; return sum;
            // vectorized `i` with 16 lanes, 4 vectors a turn, reducing sum
        unsigned char: long sum = 9; for (i = 0; i < n; i++) sum = a[i] + sum; return sum;
            // vectorized `i` with 16 lanes, 4 vectors a turn, reducing sum
        unsigned char: int count = 0; for (i = 0; i < n; i++) count += a[i] < b[i]; return count;
            // vectorized `i` with 16 lanes, 4 vectors a turn, reducing count
        unsigned: unsigned long sum = 9; for (i = 0; i < n; i++) sum += a[i] * b[i]; return sum;
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing sum
        short: int sum = 9; for (i = 0; i < n; i++) sum = (short)sum + a[i]; return sum;
            // not vectorized: sum passes from one iteration to the next; it carries RAW from sum to sum, direction (<), distance (1)
        short: int sum = 9; for (i = 0; i < n; i++) sum += a[i] + b[i]; return sum;
            // not vectorized: sum is not as wide as the elements; it carries RAW from sum to sum, direction (<), distance (1)
        short: int most = 9; for (i = 0; i < n; i++) if (a[i] > most) most = a[i]; return most;
            // not vectorized: most passes from one iteration to the next; it carries RAW from most to most, direction (<)
        int: long sum = 0; for (i = 0; i < n; i++) sum += a[i]; s = sum >> 20;
            // vectorized `i` with 4 lanes, 4 vectors a turn, reducing sum
        unsigned: for (i = 0; i < n; i++) a[i] = s += b[i];
            // not vectorized: s passes from one iteration to the next; it carries RAW from s to s, direction (<), distance (1)
        unsigned: for (i = 0; i < n; i++) s = s * 31 + a[i];
            // not vectorized: s passes from one iteration to the next; it carries RAW from s to s, direction (<), distance (1)
        unsigned: for (i = 0; i < n; i++) s = a[i] - s;
            // not vectorized: s passes from one iteration to the next; it carries RAW from s to s, direction (<), distance (1)
        int: for (i = 0; i < n; i++) if (a[i] > s) s = a[i], t = i;
            // not vectorized: t passes from one iteration to the next; it carries WAW from t to t, direction (<)
        int: for (i = 0; i < n; i++) if (a[i] > 0) t = i;
            // not vectorized: t passes from one iteration to the next; it carries WAW from t to t, direction (<)
        int: for (i = 0; i < n; i++) { a[i] = t; t = b[i]; }
            // not vectorized: t passes from one iteration to the next; it carries RAW from t to t, direction (<), distance (1)
    "#]]);
}

#[test]
fn dependences_within_one_array() {
    check(expect![[r#"
        int: for (i = 0; i < n - 1; i++) a[i] = a[i + 1];
            // vectorized `i` with 4 lanes, 4 vectors a turn
        int: for (i = n - 1; i > 0; i--) a[i] = a[i - 1];
            // vectorized `i` with 4 lanes, 4 vectors a turn
        float: for (i = 4; i < n; i++) a[i] = a[i - 4] * 0.5f;
            // vectorized `i` with 4 lanes, 4 vectors a turn
        float: for (i = 3; i < n; i++) a[i] = a[i - 3] * 0.5f;
            // not vectorized: a dependence is shorter than a vector; it carries RAW from a[i] to a[i - 3], direction (<), distance (3)
        float: for (i = 5; i < n; i++) a[i] = a[i - 5] * 0.5f;
            // not vectorized: a dependence would make each load wait for two stores; it carries RAW from a[i] to a[i - 5], direction (<), distance (5)
        int: for (i = 0; i < n - 1; i++) { a[i] = 1; t = a[i + 1]; b[i] = t; }
            // not vectorized: a dependence is shorter than a vector; it carries WAR from a[i + 1] to a[i], direction (<), distance (1)
        int: int d = n % 6; for (i = d; i < n; i++) a[i] = ~a[i - d];
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 1 test for overlap
        double: for (i = 0; i < n; i++) a[i] -= a[n / 3] * 0.5;
            // vectorized `i` with 2 lanes, 4 vectors a turn, after 1 test for overlap
        double: for (i = n - 1; i >= 0; i--) a[i] -= a[n / 3] * 0.5;
            // vectorized `i` with 2 lanes, 4 vectors a turn, after 1 test for overlap
        unsigned char: for (i = 0; i < n; i++) a[i] ^= n < 8 ? 1 : 2, b[i] += 1;
            // vectorized `i` with 16 lanes, 4 vectors a turn, after 1 test for overlap
        unsigned char: if (n > 8) for (i = n - 1; i >= 0; i--) a[i] += ((unsigned short *)p)[2] >> 3;
            // vectorized `i` with 16 lanes, 4 vectors a turn, after 1 test for overlap
        int: if (n) for (a[n / 2] = n; i < a[n / 2]; i++) a[i] = 0;
            // vectorized `i` with 4 lanes, 4 vectors a turn, after 1 test for overlap
        unsigned: int m = n / 4; for (int k = 0; k < 4; k++) for (int j = 0; j < 4; j++) for (i = 0; i < m; i++) if (a[j * m + k % m] + a[k * m + i] < a[j * m + i]) a[j * m + i] = a[j * m + k % m] + a[k * m + i];
            // vectorized `i` with 4 lanes, 2 vectors a turn, after 2 tests for overlap
    "#]]);
}

#[test]
fn source_programs_whose_arithmetic_wraps() {
    let program = "function main() {
        int a[100]; int b[100]; int s = 0; int i;
        for (i = 0; i < 100; i++) b[i] = i * 100000000;
        for (i = 1; i < 99; i++) a[i] = b[i - 1] + b[i + 1];
        for (i = 2147483600; i < 2147483647; i++) s += a[i + 2147483647 + 50];
        print(s, i);
    }";
    let expected = outcome("run a.src -O0", program);
    assert_eq!(outcome("run a.src -O2 --verify-each", program), expected);
    let remarks = outcome("pipeline a.src --passes vectorize --remarks --emit none", program);
    expect![[r#"
        a.src:3:9: remark: vectorized `i` with 4 lanes, 4 vectors a turn [vectorize]
        a.src:4:9: remark: vectorized `i` with 4 lanes, 4 vectors a turn [vectorize]
        a.src:5:9: remark: vectorized `i` with 4 lanes, 4 vectors a turn, reducing s [vectorize]
        -2033266688 2147483647
    "#]]
    .assert_eq(&(remarks + &expected));
}

#[test]
fn random_loops() {
    let mut seeds = Vec::new();
    altitude_tests::for_each_seed(60, |seed| seeds.push(seed));
    let mut vectorized = 0;
    for seeds in seeds.chunks(60) {
        let kernels: Vec<_> = seeds.iter().map(|&seed| random::kernel(seed)).collect();
        let kernels: Vec<_> = kernels.iter().map(|(ty, text)| (*ty, text.as_str())).collect();
        vectorized += remarks(&kernels).iter().filter(|it| it.starts_with("vectorized")).count();
    }
    assert!(vectorized >= seeds.len() / 3, "only {vectorized} of {} were vectorized", seeds.len());
}

//! What the nest passes decide, as their remarks tell it. Each program is run after each pass too.

mod support;

use altitude_base::target::TargetDescription;
use altitude_loops::{
    carry_elements, distribute, interchange, replace_scalars, split_recurrences, tile,
    unroll_and_jam, unroll_short_loops, vectorize,
};
use expect_test::{Expect, expect};

use crate::support::{Pass, Program};

const PASSES: &[(&str, Pass)] = &[
    ("unroll-short", unroll_short_loops),
    ("distribute", distribute),
    ("interchange", interchange),
    ("unroll-and-jam", unroll_and_jam),
    ("replace-scalars", replace_scalars),
    ("fission", split_recurrences),
    ("carry-elements", carry_elements),
    ("vectorize", vectorize),
];
const ALL: &str = "distribute,interchange,unroll-and-jam,replace-scalars";

/// Compares the remarks of `passes` on the C function `f`, which takes `n` and then `params`.
///
/// Each parameter is given an array of its own, and then all are given the same one.
#[track_caller]
fn check(passes: &str, params: &[&str], body: &str, expected: Expect) {
    let call = |distance: usize| {
        let arrays =
            (0..params.len()).map(|position| format!(", (void *)pool[{}]", position * distance));
        format!("f(11{});", String::from_iter(arrays))
    };
    let calls = if params.concat().contains("restrict") { call(1) } else { call(1) + &call(0) };
    let program = format!(
        "int size = 11, pool[3][400], g[20][20]; void f(int n{}) {{ {body} }}
         int printf(const char *, ...);
         void each(int *all, int n) {{ if (n) all[n] = n * n % 7, each(all, n - 1); }}
         unsigned hash(int *all, int n) {{ return n ? hash(all, n - 1) * 31 + all[n - 1] : 0; }}
         int main(void) {{ each(*pool, 1199); {calls} printf(\"%u %u\", hash(*pool, 1200), hash(*g, 400)); }}",
        String::from_iter(params.iter().map(|param| format!(", {param}")))
    );
    let mut program = Program::new(&program);
    let (output, mut remarks) = (program.run(), String::new());
    for &(name, pass) in PASSES.iter().filter(|(name, _)| passes.contains(name)) {
        for (line, column, text) in program.transform(pass, TargetDescription::X86_64) {
            remarks += &format!("{line}:{column}: {text} [{name}]\n");
        }
        assert_eq!(program.run(), output, "after {name}");
    }
    expected.assert_eq(&remarks);
}

const MATRICES: &[&str] = &["unsigned a[n][n]", "unsigned b[n][n]", "unsigned c[n][n]"];

#[test]
fn a_product_is_tested_for_overlap_once() {
    let body = "
for (int i = 0; i < n; i++)
  for (int j = 0; j < n; j++) {
    c[i][j] = 0;
    for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
  }";
    check(
        ALL,
        MATRICES,
        body,
        expect![[r#"
        2:1: versioned on a test for overlap of c and a, c and b [distribute]
        3:3: split into 2 loops, so that `k` is alone in one [distribute]
        2:1: not moved inward: its strides are no shorter than those of the innermost loop [interchange]
        3:3: interchanged with `k`, for shorter strides in the innermost loop [interchange]
        5:5: unrolled 4 times, and jammed into `j` [unroll-and-jam]
        3:3: kept in registers: a[i][k] [replace-scalars]
        3:3: kept in registers: c[i][j], a[i][k] [replace-scalars]
    "#]],
    );
}

#[test]
fn restrict_and_distinct_objects_need_no_test() {
    let body = "
for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] = b[i][j] + g[i][j];
for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) g[i][j] = pool[1][i * 20 + j];";
    check(
        "interchange",
        &["int a[restrict n][n]", "int b[n][n]"],
        body,
        expect![[r#"
        2:1: interchanged with `i`, for shorter strides in the innermost loop [interchange]
        3:1: interchanged with `i`, for shorter strides in the innermost loop [interchange]
    "#]],
    );
}

#[test]
fn a_sum_moves_into_its_element_unless_that_is_still_needed() {
    let body = "
for (int j = 0; j < n; j++) { unsigned s = c[0][j]; for (int k = 0; k < n; k++) s += b[k][j]; c[0][j] = s / 2; }
for (int j = 0; j < n; j++) { unsigned s = 0; for (int k = 0; k < n; k++) s += b[k][j]; c[0][j] += s; }";
    check(
        "distribute,interchange",
        MATRICES,
        body,
        expect![[r#"
        2:1: `s` is kept in c[0][j], so that the loop can be split [distribute]
        2:1: split into 3 loops, so that `k` is alone in one [distribute]
        2:1: versioned on a test for overlap of c and b [distribute]
        2:1: interchanged with `k`, for shorter strides in the innermost loop [interchange]
        3:1: not interchanged with `k`: the nest is not perfect, and splitting `j` would break RAW from s to s, direction (=) [interchange]
    "#]],
    );
}

#[test]
fn a_global_size_is_read_once_and_tested_too() {
    let body = "
for (int j = 0; j < size; j++) for (int i = 0; i < size; i++) a[i][j] = 1;";
    check(
        "interchange",
        &["int a[][20]"],
        body,
        expect![[r#"
        2:1: interchanged with `i`, for shorter strides in the innermost loop [interchange]
        2:1: versioned on a test for overlap of size and a [interchange]
    "#]],
    );
}

#[test]
fn triangles_are_interchanged_and_counters_keep_their_last_values() {
    let body = "int i, j;
for (j = 0; j < n; j++) for (i = j + 1; i < n; i++) g[i][j] += i - j;
g[19][0] = i; g[19][1] = j;
for (j = 2; j <= n; j++) for (i = 0; i <= j; i++) g[i][j] *= 3;
g[19][2] = i; g[19][3] = j;
for (j = 0; j < n; j++) for (i = 0; i < j / 2; i++) g[i][j]++;";
    check(
        "interchange",
        &[],
        body,
        expect![[r#"
        2:1: interchanged with `i`, for shorter strides in the innermost loop [interchange]
        4:1: interchanged with `i`, for shorter strides in the innermost loop [interchange]
        6:1: not interchanged with `i`: the bounds of an inner loop depend on it [interchange]
    "#]],
    );
}

#[test]
fn each_refusal_has_its_reason() {
    let body = "
for (int j = 1; j < n; j++) for (int i = 0; i < n; i++) g[i][j] = g[i + 1][j - 1] + 1;
for (int j = 1; j < n; j++) { g[19][j] = g[0][j - 1]; for (int i = 0; i < n; i++) g[i][j] += g[19][j]; }
for (int j = 0; j < 3; j++) for (int i = 0; i < n; i++) g[i][j] = 1;
for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[g[i][j] & 7][j] = 1;
for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) if (g[i][j]++ > 5) break;
for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) ((volatile int *)g[i])[j] = 1;
for (int j = 1; j < n; j *= 2) for (int i = 0; i < n; i++) g[i][j] = 2;
for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) g[i][j]++;";
    check(
        "distribute,interchange",
        &["int a[][20]"],
        body,
        expect![[r#"
        2:1: not interchanged with `i`: it may reverse RAW from g[i][j] to g[i + 1][j - 1], direction (<, >), distance (1, -1) [interchange]
        3:1: not interchanged with `i`: the nest is not perfect, and splitting `j` would break RAW from g[i][j] to g[0][j - 1], direction (<), distance (1) [interchange]
        4:1: not interchanged with `i`: it has too few iterations [interchange]
        5:1: not interchanged: its arrays may overlap, and no test before it could tell [interchange]
        6:1: not interchanged: it has a jump or a label [interchange]
        7:1: not interchanged: it has a volatile or atomic access [interchange]
        8:1: not moved inward: the loop does not simply count up or down to a fixed bound [interchange]
        9:1: not moved inward: its strides are no shorter than those of the innermost loop [interchange]
    "#]],
    );
}

#[test]
fn jamming_keeps_dependences_and_needs_fixed_bounds() {
    let body = "
for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) g[i][j] = g[i][j - 1] ^ g[i - 1][j];
for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) g[i][j] = g[i][j - 1] ^ g[i - 1][j + 1];
for (int i = 1; i < n; i++) for (int j = 0; j < i; j++) g[0][i] += g[i][j];
for (int i = 1; i < n; i++) { for (int j = 0; j < i; j++) g[0][i] ^= g[i][j] & g[0][j]; g[0][i] /= 2; }
for (int i = 1; i < n; i++) { for (int j = 0; j <= i; j++) g[1][i] ^= g[0][j]; g[0][i] /= 2; }
for (int i = 1; i < n; i++) for (int j = i; j < n; j++) g[0][i] ^= g[i][j];";
    check(
        "unroll-and-jam",
        &[],
        body,
        expect![[r#"
        2:1: unrolled 4 times, and jammed into `j` [unroll-and-jam]
        3:1: not unrolled and jammed: it may reverse RAW from g[i][j] to g[i - 1][j + 1], direction (<, >), distance (1, -1) [unroll-and-jam]
        4:1: unrolled 4 times, and jammed into `j` [unroll-and-jam]
        5:1: unrolled 4 times, and jammed into `j` [unroll-and-jam]
        6:1: not unrolled and jammed: it may reverse RAW from g[0][i] to g[0][j], direction (<) [unroll-and-jam]
        7:1: not unrolled and jammed: the bounds of an inner loop depend on it [unroll-and-jam]
    "#]],
    );
}

#[test]
fn an_element_stays_in_memory_if_another_access_may_meet_it() {
    let body = "
for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) g[0][i] += g[0][j];
for (int i = 0; i < n; i++) for (int j = 0; j <= i; j++) g[1][i] ^= g[1][j] + 1;
for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) if (j > 99) g[i + 99][0] += j;";
    check(
        "replace-scalars",
        &[],
        body,
        expect![[r#"
        2:29: kept in registers: g[0][i] [replace-scalars]
    "#]],
    );
}

#[test]
fn a_target_with_fewer_registers_gets_fewer_copies() {
    let text = "int a[50][50], x[50], y[50];
        void f(void) { for (int i = 0; i < 50; i++) for (int j = 0; j < 50; j++) y[i] += a[i][j] * x[j]; }";
    let remarks = |registers| {
        let target = TargetDescription::X86_64.with_registers(registers);
        let remarks = Program::new(text).transform(unroll_and_jam, target);
        remarks.into_iter().map(|(_, _, text)| text).collect::<String>()
    };
    assert_eq!(remarks(8), "unrolled 4 times, and jammed into `j`");
    assert_eq!(remarks(4), "unrolled 2 times, and jammed into `j`");
    assert_eq!(remarks(3), "");
}

const ROWS: &[&str] = &["unsigned *a", "unsigned *b", "unsigned *c"];

#[test]
fn what_the_next_iteration_loads_is_passed_on() {
    let body = "
for (int i = 1; i < n; i++) a[i] = a[i - 1] * 3 + b[i];
for (int i = n; i > 0; i--) { a[i] = b[i + 1] ^ c[i]; b[i] = c[i] * 5; }
for (int i = 2; i < n; i++) a[i] = a[i - 2] + 1;
for (int i = 1; i < n; i++) if (b[i] & 1) a[i] = a[i - 1] + 1;
for (int i = 1; i < n; i++) g[n - 9][i] = g[size - 9][i - 1] + 1;";
    check(
        "carry-elements,vectorize",
        ROWS,
        body,
        expect![[r#"
        2:1: versioned on a test for overlap of a and b [carry-elements]
        2:36: a[i - 1] is passed on in a register by the iteration before [carry-elements]
        3:1: versioned on a test for overlap of b and c, b and a, c and a [carry-elements]
        3:38: b[i + 1] is passed on in a register by the iteration before [carry-elements]
        2:1: not vectorized: previous passes from one iteration to the next; it carries RAW from previous to previous, direction (<), distance (1) [vectorize]
        3:1: vectorized `i` with 4 lanes, 2 vectors at a time, passing on previous [vectorize]
        4:1: not vectorized: a dependence is shorter than a vector; it carries RAW from a[i] to a[i - 2], direction (<), distance (2) [vectorize]
        5:1: not vectorized: a dependence is shorter than a vector; it carries RAW from a[i] to a[i - 1], direction (<), distance (1) [vectorize]
        6:1: not vectorized: a dependence is shorter than a vector; it carries RAW from g[n - 9][i] to g[size - 9][i - 1], direction (<), distance (1) [vectorize]
    "#]],
    );
}

#[test]
fn a_recurrence_is_parted_from_much_other_work() {
    let body = "
for (int i = 1; i < n; i++) { b[i] = b[i - 1] * 3 + c[i]; a[i] = b[i] * c[i] + c[i + 1] * c[i + 2] - c[i + 3] * c[i + 4]; }
for (int i = 1; i < n; i++) { b[i] = a[i - 1] * 3 + c[i]; a[i] = b[i] * c[i] + c[i + 1] * c[i + 2] - c[i + 3] * c[i + 4]; }";
    check(
        "fission,vectorize",
        ROWS,
        body,
        expect![[r#"
        2:1: split into 2 loops, to part a recurrence from the rest [fission]
        2:1: versioned on a test for overlap of b and c, b and a, c and a [fission]
        2:1: not vectorized: a dependence is shorter than a vector; it carries RAW from b[i] to b[i - 1], direction (<), distance (1) [vectorize]
        2:1: vectorized `i` with 4 lanes, 2 vectors at a time [vectorize]
        3:1: not vectorized: a dependence is shorter than a vector; it carries RAW from a[i] to a[i - 1], direction (<), distance (1) [vectorize]
    "#]],
    );
}

#[test]
fn a_filter_runs_on_vectors_once_its_window_is_unrolled() {
    let body = "int dx = 7;
for (int x = 1; x < 3 * n; x++) {
  unsigned sum = 0;
  for (int dy = 0; dy < 3; dy++) for (dx = -1; dx <= 1; dx++) sum += b[dy * n + x + dx];
  a[x] = sum;
}
c[0] = dx;";
    check(
        "unroll-short,vectorize",
        ROWS,
        body,
        expect![[r#"
        4:3: unrolled `dy`, so that the loop around it is innermost [unroll-short]
        4:34: unrolled `dx`, so that the loop around it is innermost [unroll-short]
        2:1: vectorized `x` with 4 lanes, 2 vectors at a time, after 3 tests for overlap [vectorize]
    "#]],
    );
}

#[test]
fn a_nest_is_tiled_if_its_outer_loop_comes_back_to_the_same_memory() {
    let text = "unsigned long a[2][70], b[70][520], c[2][520], d[70][70], e[70][70]; int printf(const char *, ...);
        void f(int n, int m) {
            for (int i = 0; i < 2; i++) for (int k = 0; k < n; k++) for (int j = 0; j < m; j++) c[i][j] = c[i][j] * 3 + a[i][k] * b[k][j];
            for (int i = 0; i < n; i++) for (int j = 1; j < n; j++) d[i][j] = e[j][i];
            for (int i = 1; i < n; i++) for (int j = 1; j < n; j++) d[i][j - 1] = d[i - 1][j] + e[j][i];
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) d[i][j] += e[i][j];
        }
        void fill(unsigned long *all, int n) { while (n--) all[n] = n; }
        unsigned long hash(unsigned long *all, int n) { unsigned long h = 0; while (n--) h = h * 31 + all[n]; return h; }
        int main(void) { fill(*a, 140), fill(*b, 36400), fill(*e, 4900), f(70, 520); printf(\"%lu %lu\", hash(*c, 1040), hash(*d, 4900)); }";
    let mut program = Program::new(text);
    let (output, remarks) = (program.run(), program.transform(tile, TargetDescription::X86_64));
    assert_eq!(program.run(), output);
    let remarks = remarks.iter().map(|(line, _, text)| format!("{line}: {text}\n"));
    expect![[r#"
        3: tiled, with 64 of `k` by 512 of `j` iterations in a tile
        4: tiled, with 32 of `j` iterations in a tile
    "#]]
    .assert_eq(&remarks.collect::<String>());
}

//! Vector loops do what their scalar twins do, all the way down. `altitude-loops` tests which loops
//! become vector loops, and runs them on the tree.

use altitude_tests::{for_each_seed, kernel_program, random_kernel};
use expect_test::expect;

use crate::outcome;

/// Each kernel is a line `type: loop`.
#[track_caller]
fn run(kernels: &str) {
    let level = if cfg!(feature = "native") { "native" } else { "ssa" };
    for processor in ["x86-64", "native"] {
        let line = format!("run a.c -w --verify-each --at {level} -O2 --march {processor}");
        let said = outcome(&line, kernel_program(kernels));
        assert!(said.is_empty(), "{line}\n{said}\n{kernels}");
    }
}

#[test]
fn listed_loops() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../loops/tests/vectorize/kernels");
    for file in std::fs::read_dir(folder).unwrap() {
        run(&std::fs::read_to_string(file.unwrap().path()).unwrap());
    }
}

#[test]
fn random_loops() {
    let mut kernels = Vec::new();
    for_each_seed(60, |seed| kernels.push(random_kernel(seed)));
    for some in kernels.chunks(60) {
        run(&some.join("\n"));
    }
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
        a.src:3:9: remark: vectorized `i` with 4 lanes, 4 vectors at a time [vectorize]
        a.src:4:9: remark: vectorized `i` with 4 lanes, 4 vectors at a time [vectorize]
        a.src:5:9: remark: vectorized `i` with 4 lanes, 4 vectors at a time, reducing s [vectorize]
        -2033266688 2147483647
    "#]]
    .assert_eq(&(remarks + &expected));
}

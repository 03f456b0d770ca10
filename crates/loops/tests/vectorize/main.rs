//! The vectorizer: what it says of each loop, and that the loop then does what it did.

#[path = "../support/mod.rs"]
mod support;

use altitude_base::target::{Cost, FeatureLevel, Operation, TargetDescription};
use altitude_loops::vectorize;
use altitude_tests::{for_each_seed, kernel_program, random_kernel};
use expect_test::{ExpectFile, expect, expect_file};

use crate::support::Program;

/// Vectorizes and runs the `kernels`, and gives the remarks on each.
#[track_caller]
fn remarks(kernels: &[&str], target: TargetDescription) -> Vec<String> {
    let mut program = Program::new(&kernel_program(&kernels.join("\n")));
    let remarks = program.transform(vectorize, target);
    assert_eq!(program.run(), "", "{kernels:#?}");
    let of_line = |line: usize| {
        let own = remarks.iter().filter(|remark| remark.0 == line);
        own.map(|(_, _, text)| text.as_str()).collect::<Vec<_>>().join("; ")
    };
    (1..=kernels.len()).map(of_line).collect()
}

/// The kernels are the lines `type: loop` of `expected`. The comment under each is its fate.
#[track_caller]
fn check(expected: ExpectFile) {
    let table = expected.data();
    let kernels: Vec<_> = table.lines().filter(|line| !line.starts_with(' ')).collect();
    let shown = kernels.iter().zip(remarks(&kernels, TargetDescription::X86_64));
    let shown = shown.map(|(kernel, remark)| format!("{kernel}\n    // {remark}\n"));
    expected.assert_eq(&shown.collect::<String>());
}

#[test]
fn elementwise_work() {
    check(expect_file!["kernels/elementwise_work.txt"]);
}

#[test]
fn ways_to_count() {
    check(expect_file!["kernels/ways_to_count.txt"]);
}

#[test]
fn choices_add_no_trap_and_no_store() {
    check(expect_file!["kernels/choices_add_no_trap_and_no_store.txt"]);
}

#[test]
fn reductions_and_other_recurrences() {
    check(expect_file!["kernels/reductions_and_other_recurrences.txt"]);
}

#[test]
fn dependences_within_one_array() {
    check(expect_file!["kernels/dependences_within_one_array.txt"]);
}

#[test]
fn mixed_widths() {
    check(expect_file!["kernels/mixed_widths.txt"]);
}

#[test]
fn strides_and_subscripts() {
    check(expect_file!["kernels/strides_and_subscripts.txt"]);
}

#[test]
fn irregular_loops() {
    check(expect_file!["kernels/irregular_loops.txt"]);
}

#[test]
fn the_target_says_what_is_worth_doing_on_vectors() {
    let kernels = [
        "int: for (i = 0; i < n; i++) a[i] ^= 3;",
        "unsigned long: for (i = 0; i < n; i++) a[i] *= a[i] >> (a[i] & 7);",
        "long: for (i = 0; i < n; i++) if (a[i] > s) s = a[i];",
        "float: for (i = 0; i < n; i++) a[i] = (int)a[i];",
    ];
    let on = |target| remarks(&kernels, target).join("\n");
    let rich = TargetDescription::X86_64.with_costs(|_, _| Cost::Cheap).with_two_address(false);
    expect![[r#"
        vectorized `i` with 4 lanes, 4 vectors at a time
        vectorized `i` with 2 lanes, 4 vectors at a time
        vectorized `i` with 2 lanes, 4 vectors at a time, reducing s
        vectorized `i` with 4 lanes, 4 vectors at a time"#]]
    .assert_eq(&on(rich));

    let poor = rich.with_costs(|operation, _| match operation {
        Operation::Binary(_) | Operation::Compare => Cost::Emulated,
        _ => Cost::Cheap,
    });
    assert_eq!(
        remarks(&kernels[..3], poor),
        ["not vectorized: it would be no faster on vectors"; 3]
    );
    assert_eq!(on(rich.with_vector_bits(64)).matches("too narrow").count(), kernels.len());
    assert_eq!(on(rich.with_vector_bits(0)).trim(), "");
}

#[test]
fn random_loops() {
    let mut kernels = Vec::new();
    for_each_seed(60, |seed| kernels.push(random_kernel(seed)));
    let kernels: Vec<_> = kernels.iter().map(String::as_str).collect();
    let targets = [FeatureLevel::Baseline, FeatureLevel::V3].into_iter().cycle();
    let remarks = kernels.chunks(30).zip(targets);
    let remarks = remarks.flat_map(|(some, level)| self::remarks(some, level.description()));
    let vectorized = remarks.filter(|remark| remark.starts_with("vectorized")).count();
    assert!(
        vectorized >= kernels.len() / 3,
        "only {vectorized} of {} were vectorized",
        kernels.len()
    );
}

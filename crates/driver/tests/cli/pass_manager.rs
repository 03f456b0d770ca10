//! Passes from outside, through the library.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use altitude_base::Sources;
use altitude_driver::{Compilation, Error, Language, Pass, Program, ReadOptions, Registry, Stage};
use expect_test::expect;

fn compile(pass: Pass, names: &[&str]) -> Result<(), Error> {
    let mut registry = Registry::new();
    registry.register(pass)?;
    let text = "function f(x): return -x * 2\nfunction g(x): return x";
    let program = Program::read(
        &mut Sources::new(),
        "a.src",
        text.into(),
        Language::Src,
        &ReadOptions::new(),
    )?;
    Compilation::new(program, registry.pipeline(names)?)
        .with_verification(true)
        .advance(Stage::Optimized)
        .map(drop)
}

fn failure(pass: Pass, names: &[&str]) -> String {
    let error = compile(pass, names).unwrap_err();
    format!("{error} [{}]", error.status())
}

#[test]
fn a_registered_pass_runs_on_each_function() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    compile(
        Pass::on_lir("count", move |_, _| _ = counter.fetch_add(1, Ordering::Relaxed)),
        &["count", "dce"],
    )
    .unwrap();
    assert_eq!(calls.load(Ordering::Relaxed), 2);
}

#[test]
fn impossible_orders_are_refused() {
    let told = [
        failure(Pass::on_hir("high", |_, _, _| {}), &["dce", "high"]),
        failure(
            Pass::on_ssa("late", |_, _| {}).after("dce", "it counts live code"),
            &["late", "dce"],
        ),
        failure(Pass::on_ssa("dce", |_, _| {}), &[]),
    ];
    expect![[r#"
        error: `high` works on hir, so it must come before `dce`, on ssa [2]
        error: `late` must come after `dce`: it counts live code [2]
        error: there is a pass `dce` already [2]"#]]
    .assert_eq(&told.join("\n"));
}

#[test]
fn a_pass_may_have_the_name_of_a_later_built_in_one() {
    let mut registry = Registry::new();
    registry.register(Pass::on_lir("peel", |_, _| {})).unwrap();
    let altitude_in = |pipeline: altitude_driver::Pipeline| {
        pipeline.passes().iter().find(|pass| pass.name() == "peel").unwrap().altitude().to_string()
    };
    assert_eq!(altitude_in(registry.pipeline(["peel"]).unwrap()), "lir");
    assert_eq!(altitude_in(registry.preset(altitude_driver::Level::O2)), "ssa");
    assert!(registry.register(Pass::on_lir("peel", |_, _| {})).is_err());
}

#[test]
fn a_pass_that_breaks_the_program_is_named() {
    let careless =
        Pass::on_ssa("careless", |function, _| function.insts_mut(function.entry()).reverse());
    expect!["internal error: pass `careless`, in `f`, block B0: v1 is defined in B0, at a point that does not dominate this use [5]"].assert_eq(&failure(careless, &["careless", "dce"]));
}

#[test]
fn a_pass_that_crashes_is_named_with_its_function() {
    let fragile = Pass::on_ssa("fragile", |function, _| {
        assert!(!function.insts(function.entry()).is_empty(), "no code")
    });
    expect!["internal error: pass `fragile`, in `g`: no code [5]"]
        .assert_eq(&failure(fragile, &["fragile"]));
}

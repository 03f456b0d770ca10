//! Each pass on a few lines of SSA text: what it does, and what it must leave alone.
//!
//! That passes keep the behaviour of random programs is tested in the workspace's `tests`.

mod arithmetic;
mod branches;
mod calls;
mod choices;
mod induction;
mod interprocedural;
mod loop_copies;
mod loops;
mod memory;
mod redundancy;
mod scheduling;
mod slp;
mod values;

use altitude_base::Remarks;
use altitude_opt::Context;
use altitude_ssa::{Function, Module};
use expect_test::Expect;

type FunctionPass = fn(&mut Function, &Context<'_>);

/// Checks the functions that `pass` makes of `text`, and its remarks.
#[track_caller]
fn check(pass: FunctionPass, text: &str, expected: Expect) {
    check_module(|module, remarks| on_each(pass, module, remarks), text, expected);
}

/// Checks that `pass` leaves the functions of `text` as they are.
#[track_caller]
fn check_unchanged(pass: FunctionPass, text: &str) {
    let mut module = altitude_ssa::parse(text).unwrap();
    let before = altitude_ssa::print(&module).to_string();
    on_each(pass, &mut module, &Remarks::new(false));
    assert_eq!(altitude_ssa::print(&module).to_string(), before);
}

#[track_caller]
fn check_module(pass: impl Fn(&mut Module, &Remarks), text: &str, expected: Expect) {
    let (mut module, remarks) = (altitude_ssa::parse(text).unwrap(), Remarks::new(true));
    pass(&mut module, &remarks);
    altitude_ssa::verify(&module).unwrap();
    let mut shown = altitude_ssa::print(&module).to_string().replacen("version 1\n\n", "", 1);
    for (span, remark) in remarks.take() {
        shown += &format!("`{}`: {remark}\n", &text[span.start()..span.end()]);
    }
    expected.assert_eq(&shown);
}

fn on_each(pass: FunctionPass, module: &mut Module, remarks: &Remarks) {
    let (declarations, bodies) = module.split_mut();
    for (id, function) in bodies {
        pass(function, &Context::new(declarations, id, remarks));
    }
}

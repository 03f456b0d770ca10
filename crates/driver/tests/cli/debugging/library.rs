//! Debugging information through the library: prefix maps, and passes that know nothing of it.

use std::fs;

use altitude_base::{Access, Scalar, Sources};
use altitude_driver::{Compilation, Language, ObjectOptions, Pass, Program, ReadOptions, Registry};
use altitude_hir::{Expr, Node, Stmt};
use altitude_ssa::Op;
use expect_test::expect;
use tempfile::TempDir;

use super::Debuggee;

const SOURCE: &str = "volatile int sink; int global = 1;
int main(int argc, char **argv) {
    int scalar = 1, array[2] = {1, 1}, untouched = 2;
    scalar = 77;
    array[0] = 77;
    global = 77;
    sink = argc;
    return 0;
}";

fn compilation(sources: &mut Sources, name: &str, pass: Pass) -> Compilation<'static> {
    let reading = ReadOptions::new();
    let program = Program::read(sources, name, SOURCE.into(), Language::C, &reading).unwrap();
    let (mut registry, names) = (Registry::new(), [pass.name().to_owned()]);
    registry.register(pass).unwrap();
    Compilation::new(program, registry.pipeline(names).unwrap())
}

/// What gdb shows at the end of the program, once `pass` has removed some of the assignments of 77.
fn shown_after(pass: Pass) -> String {
    let (mut sources, debuggee) = (Sources::new(), Debuggee(TempDir::new().unwrap()));
    let mut compilation = compilation(&mut sources, "a.c", pass);
    let object = compilation.object(&sources, ObjectOptions::new().with_variables(true));
    fs::write(debuggee.0.path().join("a.o"), object.unwrap()).unwrap();
    assert_eq!(debuggee.tool("cc a.o"), "");
    debuggee.at(7, "print scalar\nprint array\nprint global\nprint untouched")
}

#[test]
fn a_pass_on_ssa_form_that_removes_stores_hides_their_variables() {
    let pass = Pass::on_ssa("forget", |function, _| {
        let old = function.clone();
        function.retain(|inst| {
            !matches!(old.op(inst), Some(&Op::Store(Access::Plain, _, value))
                if old.as_scalar(value) == Some(Scalar::from(77)))
        });
    });
    expect![[r#"
        $1 = 77
        $2 = <optimized out>
        $3 = <optimized out>
        $4 = 2
        7	a.c: No such file or directory.
    "#]]
    .assert_eq(&shown_after(pass));
}

#[test]
fn a_pass_on_the_tree_that_removes_assignments_hides_their_variables() {
    let pass = Pass::on_hir("forget", |function, _, _| {
        for node in Vec::from_iter(function.descendants(function.body())) {
            if let Node::Stmt(id) = node
                && let Stmt::Expr(assignment) = *function.stmt(id)
                && let Expr::Assign { value, .. } = *function.expr(assignment)
                && *function.expr(value) == Expr::Const(77.into())
            {
                function.replace_stmt(id, Stmt::Block(Vec::new()));
            }
        }
    });
    expect![[r#"
        $1 = <optimized out>
        $2 = <optimized out>
        $3 = <optimized out>
        $4 = 2
        7	a.c: No such file or directory.
    "#]]
    .assert_eq(&shown_after(pass));
}

#[test]
fn a_pass_on_three_address_code_hides_all_locals() {
    let pass = Pass::on_lir("forget", |function, _| {
        let assignment = Op::Copy(77.into());
        for block in function.blocks() {
            function.insts_mut(block).retain(|inst| *inst.op() != assignment);
        }
    });
    expect![[r#"
        $1 = <optimized out>
        $2 = <optimized out>
        $3 = 77
        $4 = <optimized out>
        7	a.c: No such file or directory.
    "#]]
    .assert_eq(&shown_after(pass));
}

#[test]
fn prefix_maps_rewrite_every_path_and_the_last_that_fits_counts() {
    let directory = std::env::current_dir().unwrap().to_str().unwrap().to_owned();
    let mut sources = Sources::new();
    let mut compilation = compilation(&mut sources, "secret/a.c", Pass::on_ssa("idle", |_, _| {}));
    compilation.map_debug_prefix("secret", "overruled");
    compilation.map_debug_prefix("secret/", "public/");
    compilation.map_debug_prefix(&directory, "/build");
    let options = ObjectOptions::new().with_variables(true);
    let object = compilation.object(&sources, options).unwrap();
    let object = String::from_utf8_lossy(&object).into_owned();
    for output in [object, compilation.assembly(&sources, options).unwrap()] {
        assert!(output.contains("public/a.c"));
        assert!(["secret", "overruled", &directory].iter().all(|path| !output.contains(path)));
    }
}

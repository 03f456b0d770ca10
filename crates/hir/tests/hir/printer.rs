use altitude_base::{Access, BinOp, Comparison, Mode, Type};
use altitude_hir::{Builder, Dimension, Extent, Order, Stmt};
use expect_test::{Expect, expect};

use crate::{add, block, int, local, number, program, returning};

#[track_caller]
fn check(body: impl FnOnce(&mut Builder) -> Vec<Stmt>, expected: Expect) {
    let module = program(body);
    altitude_hir::verify(&module).unwrap();
    expected.assert_eq(&altitude_hir::print(&module).to_string());
}

#[test]
fn the_parts_of_statements_have_roles() {
    let body = |b: &mut Builder| {
        let (x, ten, out) = (local(b, "x"), number(b, 10), b.label("out"));
        let (test, previous) = (b.compare(Comparison::Lt, x, ten), b.previous(x));
        let more = add(b, 1, previous);
        let [then, otherwise] = [Stmt::Goto(out), Stmt::Continue].map(|stmt| b.stmt(stmt));
        let choice = Stmt::If { test: b.bool(true), then, otherwise: Some(otherwise) };
        let (step, body) = (Some(b.assign_postfix(x, more)), block(b, [choice]));
        vec![Stmt::While { test, step, body }, Stmt::Label(out)]
    };
    check(
        body,
        expect![[r#"
        function main() -> i32
          while
            < : bool
              x : i32
              10 : i32
            do: block
              if
                true : bool
                then: goto out
                else: continue
            step: = postfix : i32
              x : i32
              + : i32
                1 : i32
                previous value : i32
          out:
    "#]],
    );
}

#[test]
fn signs_modes_and_conversions_are_shown() {
    let body = |b: &mut Builder| {
        let byte = b.types_mut().scalar("byte", Type::I8, false);
        let big = b.int(200, byte);
        let quotient = b.binary_in(Mode::Checked, BinOp::DivUnsigned, big, big);
        returning(b.convert(quotient, int(b)))
    };
    check(
        body,
        expect![[r#"
        function main() -> i32
          return
            convert : i32
              / unsigned checked : byte
                200 : byte
                200 : byte
    "#]],
    );
}

#[test]
fn arrays_show_their_bounds_and_order() {
    let body = |b: &mut Builder| {
        let (int, record) = (int(b), b.types_mut().declare_record("Cell"));
        b.types_mut().define_record(record, [("n", int)]);
        let dimensions = [Dimension::new(1, Extent::Fixed(3)), 2.into()];
        let ty = b.types_mut().array(record, dimensions, Order::ColumnMajor);
        let table = b.variable("table", ty);
        let (array, one) = (b.var(table), number(b, 1));
        let element = b.index(array, [one, one]);
        let field = b.field(element, 0);
        let value = b.with_access(field, Access::Volatile);
        vec![Stmt::Declare(table, Some(b.zero(ty))), Stmt::Return(Some(value))]
    };
    check(
        body,
        expect![[r#"
        function main() -> i32
          declare table: column_major Cell[1..3][2]
            zeros : column_major Cell[1..3][2]
          return
            .n volatile : i32
              [] : Cell
                table : column_major Cell[1..3][2]
                1 : i32
                1 : i32
    "#]],
    );
}

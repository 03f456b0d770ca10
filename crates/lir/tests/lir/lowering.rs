use altitude_base::{BinOp, Comparison, Id, Span, Type, UnOp};
use altitude_hir::{Builder, Case, Dimension, ExprId, Extent, Order, Stmt, Switch, VarId};
use expect_test::{Expect, expect};

/// Lowers `f(x, y)`, whose statements `body` makes from its two `int` parameters.
fn lower(body: impl FnOnce(&mut Builder, ExprId, ExprId) -> Vec<Stmt>) -> altitude_lir::Module {
    let mut b = Builder::new();
    let (int, void) = (b.types().plain(Type::I32), b.types().void());
    let ty = b.types_mut().function([int, int], void);
    let f = b.declare_function("f", ty);
    let params = b.begin(f, [("x", Span::NONE), ("y", Span::NONE)]);
    let (x, y) = (b.var(params[0]), b.var(params[1]));
    let statements = body(&mut b, x, y).into_iter().map(|stmt| b.stmt(stmt)).collect();
    let body = b.stmt(Stmt::Block(statements));
    b.end(body);
    let tree = b.finish();
    altitude_hir::verify(&tree).unwrap();
    let module = altitude_lir::lower(&tree).unwrap();
    altitude_lir::verify(&module).unwrap();
    module
}

#[track_caller]
fn check(body: impl FnOnce(&mut Builder, ExprId, ExprId) -> Vec<Stmt>, expected: Expect) {
    let text = altitude_lir::print(&lower(body)).to_string();
    expected.assert_eq(text.strip_prefix("version 1\n\n").unwrap());
}

#[test]
fn conditions_only_pass_labels_around() {
    // if (x < y and not (x == y or x > y)) x = y
    let body = |b: &mut Builder, x, y| {
        let [less, same, more] =
            [Comparison::Lt, Comparison::Eq, Comparison::Gt].map(|test| b.compare(test, x, y));
        let either = b.or(same, more);
        let (neither, copy) = (b.unary(UnOp::Not, either), b.assign(x, y));
        vec![Stmt::If {
            test: b.and(less, neither),
            then: b.stmt(Stmt::Expr(copy)),
            otherwise: None,
        }]
    };
    check(
        body,
        expect![[r#"
        function f(x: i32, y: i32) {
            if x < y goto L1
            goto L4
        L1:
            if x == y goto L4
            goto L2
        L2:
            if x > y goto L4
            goto L3
        L3:
            x = y
        L4:
            return
        }
    "#]],
    );
}

#[test]
fn the_arms_at_the_end_of_a_loop_jump_straight_to_its_test() {
    let body = |b: &mut Builder, x, y| {
        let test = b.compare(Comparison::Lt, x, y);
        let [then, otherwise] =
            [b.assign(x, y), b.assign(y, x)].map(|copy| b.stmt(Stmt::Expr(copy)));
        let body = b.stmt(Stmt::If { test, then, otherwise: Some(otherwise) });
        vec![Stmt::While { test, step: None, body }]
    };
    check(
        body,
        expect![[r#"
        function f(x: i32, y: i32) {
        L1:
            if x < y goto L2
            goto L5
        L2:
            if x < y goto L3
            goto L4
        L3:
            x = y
            goto L1
        L4:
            y = x
            goto L1
        L5:
            return
        }
    "#]],
    );
}

#[test]
fn an_operand_is_copied_only_before_a_later_assignment() {
    // y = x + (x = y); y = (x = y) + x
    let body = |b: &mut Builder, x, y| {
        let change = b.assign(x, y);
        let sums = [b.binary(BinOp::Add, x, change), b.binary(BinOp::Add, change, x)];
        sums.map(|sum| Stmt::Expr(b.assign(y, sum))).into()
    };
    check(
        body,
        expect![[r#"
        function f(x: i32, y: i32) {
            var t1, t2, t3: i32
            t1 = x
            x = y
            t2 = t1 + y
            y = t2
            x = y
            t3 = y + x
            y = t3
            return
        }
    "#]],
    );
}

/// `a[x][y] += x`, for `int a[1..3][5]`.
fn update(order: Order) -> impl FnOnce(&mut Builder, ExprId, ExprId) -> Vec<Stmt> {
    move |b, x, y| {
        let (int, dimensions) = (b.ty(x), [Dimension::new(1, Extent::Fixed(3)), 5.into()]);
        let ty = b.types_mut().array(int, dimensions, order);
        let array = b.variable("a", ty);
        let array = b.var(array);
        let element = b.index(array, [x, y]);
        let previous = b.previous(element);
        let sum = b.binary(BinOp::Add, previous, x);
        vec![Stmt::Expr(b.assign(element, sum))]
    }
}

#[test]
fn an_element_is_found_once_by_its_bounds_and_order() {
    check(
        update(Order::RowMajor),
        expect![[r#"
        function f(x: i32, y: i32) {
            slot a size 60 align 4
            var t1, t3, t4: i32
            var t2: ptr
            t1 = x - 1
            t2 = &a + t1 * 20
            t3 = t2[y * 4]
            t4 = t3 + x
            t2[y * 4] = t4
            return
        }
    "#]],
    );
    check(
        update(Order::ColumnMajor),
        expect![[r#"
        function f(x: i32, y: i32) {
            slot a size 60 align 4
            var t1, t3, t4: i32
            var t2: ptr
            t1 = x - 1
            t2 = &a + t1 * 4
            t3 = t2[y * 12]
            t4 = t3 + x
            t2[y * 12] = t4
            return
        }
    "#]],
    );
}

#[test]
fn an_extent_may_be_known_only_at_run_time() {
    // x = p[y][y], where `p` points to rows of `x` ints
    let body = |b: &mut Builder, x, y| {
        let (int, extent) = (b.ty(x), Extent::Dynamic(VarId::new(0)));
        let row = b.types_mut().array(int, [Dimension::new(0, extent)], Order::RowMajor);
        let pointer = b.types_mut().pointer(row);
        let pointer = b.variable("p", pointer);
        let pointer = b.var(pointer);
        let row = b.index(pointer, [y]);
        let element = b.index(row, [y]);
        vec![Stmt::Expr(b.assign(x, element))]
    };
    check(
        body,
        expect![[r#"
        function f(x: i32, y: i32) {
            var t5: i32
            var t1, t2, t3: i64
            var p, t4: ptr
            t1 = (i64) y
            t2 = (i64) x
            t3 = t1 * t2
            t4 = p + t3 * 4
            t5 = t4[y * 4]
            x = t5
            return
        }
    "#]],
    );
}

#[test]
fn a_parameter_whose_address_is_taken_moves_to_a_slot() {
    let body = |b: &mut Builder, x, y| {
        let address = b.address_of(x);
        let target = b.deref(address);
        vec![Stmt::Expr(b.assign(target, y))]
    };
    check(
        body,
        expect![[r#"
        function f(x.0: i32, y: i32) {
            slot x.1 size 4 align 4
            x.1 = x.0
            x.1 = y
            return
        }
    "#]],
    );
}

#[test]
fn a_wide_case_is_tested_and_a_narrow_one_is_listed() {
    let body = |b: &mut Builder, x, y| {
        let (label, copy) = (b.label("case"), b.assign(x, y));
        let arm = [Stmt::Label(label), Stmt::Expr(copy)].map(|stmt| b.stmt(stmt));
        let cases = vec![Case::new(1, 2, label), Case::new(100, 999, label)];
        vec![Stmt::Switch(Switch::new(x, cases, None, b.stmt(Stmt::Block(arm.into()))).into())]
    };
    check(
        body,
        expect![[r#"
        function f(x: i32, y: i32) {
            var t1: i32
            t1 = x - 100
            if t1 <= 899 unsigned goto L2
            goto L1
        L1:
            switch x (1: L2, 2: L2) else L3
        L2:
            x = y
        L3:
            return
        }
    "#]],
    );
}

#[test]
fn very_deep_trees_are_lowered() {
    const DEPTH: usize = 20_000;
    let module = lower(|b, x, y| {
        let sum = (0..DEPTH).fold(x, |sum, _| b.binary(BinOp::Add, sum, y));
        let (less, store) = (b.compare(Comparison::Lt, x, y), b.assign(x, sum));
        let all = (1..DEPTH).fold(less, |all, _| b.and(all, less));
        let innermost = Stmt::If { test: all, then: b.stmt(Stmt::Expr(store)), otherwise: None };
        let nest = |inner, _| Stmt::While { test: less, step: None, body: b.stmt(inner) };
        vec![(0..DEPTH).fold(innermost, nest)]
    });
    let (_, function) = module.bodies().next().unwrap();
    let instructions = function.blocks().map(|block| function.insts(block).len());
    assert_eq!(instructions.sum::<usize>(), DEPTH + 1);
    assert!(function.blocks().len() > 2 * DEPTH);
}

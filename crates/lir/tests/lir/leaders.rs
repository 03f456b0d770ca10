use expect_test::{Expect, expect};

#[track_caller]
fn check(body: &str, expected: Expect) {
    let module = altitude_lir::parse(&format!("function f(x: i32) {{\n{body}\n}}")).unwrap();
    expected.assert_eq(&crate::cfg(&module));
}

#[test]
fn a_label_that_nothing_jumps_to_is_no_leader() {
    check(
        "x = 1 \n unused: \n x = 2",
        expect![[r#"
        function f(x: i32) {  # 1 block, 0 edges
        B0:  # entry
            x = 1
            x = 2
            return
        }
    "#]],
    );
}

#[test]
fn a_target_is_a_leader_and_is_fallen_into() {
    check(
        "x = 1 \n a: \n b: \n x = 2 \n if x < 0 goto a \n if x < 1 goto b",
        expect![[r#"
        function f(x: i32) {  # 4 blocks, 5 edges
        B0:  # entry
            x = 1
            goto B1
        B1:  # from B0, B1, B2
            x = 2
            if x < 0 goto B1
            goto B2
        B2:  # from B1
            if x < 1 goto B1
            goto B3
        B3:  # from B2
            return
        }
    "#]],
    );
}

#[test]
fn a_branch_and_its_goto_are_one_terminator() {
    check(
        "top: \n if x < 0 goto top \n goto end \n x = 1 \n end:",
        expect![[r#"
        function f(x: i32) {  # 3 blocks, 3 edges
        B0:  # entry; from B0
            if x < 0 goto B0
            goto B2
        B1:  # unreachable
            x = 1
            goto B2
        B2:  # from B0, B1
            return
        }
    "#]],
    );
}

#[test]
fn the_flat_stream_marks_its_leaders() {
    let text = "function f(x: i32) {\n x = 1 \n again: \n x = x + 1 \n if x < 9 goto again \n}";
    let module = altitude_lir::parse(text).unwrap();
    let printer = altitude_lir::Printer::new(&module, module.bodies().next().unwrap().0).unwrap();
    expect![[r#"
        function f(x: i32) {
            x = 1                             # leader of B0
        L1:
            x = x + 1                         # leader of B1
            if x < 9 goto L1
            goto L2
        L2:
            return                            # leader of B2
        }
    "#]]
    .assert_eq(&printer.tac_with_leaders().to_string());
}

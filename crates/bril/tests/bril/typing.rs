//! Programs that only a check at run time would pass.

use expect_test::expect;

use crate::check;

#[test]
fn a_use_reads_the_type_that_reaches_it() {
    check(
        "@main {
           x: int = const 1; jmp .second;
         .third: print x; x: float = const 2; print x; ret;
           x: char = const 'c'; jmp .third;
         .second: print x; x: bool = eq x x; jmp .third;
         }",
        expect![[r#"
            1
            true
            2.00000000000000000
        "#]],
    );
}

#[test]
fn an_operation_chooses_among_the_types_that_reach_it() {
    let program = |last| {
        format!(
            "@main {{ x: bool = const true; br x .set .use;
             .set: x: int = const 4;
             .use: {last} }}"
        )
    };
    check(
        &program("y: int = add x x; print y;"),
        expect![[r#"
            8
        "#]],
    );
    check(
        &program("print x;"),
        expect![[r#"
            3:20: unsupported: dynamic typing: the type of `x` depends on the path taken
        "#]],
    );
}

#[test]
fn untyped_destinations_are_inferred_around_loops() {
    check(
        "@main {
           one = const 1; half = const 0.5; first = const true;
           cell: ptr<float> = alloc one; store cell half;
         .loop: br first .fill .show;
         .show: value = load alias; copy = id value; print copy; free alias; ret;
         .fill: zero = sub one one; alias = ptradd cell zero; first = not first; jmp .loop;
         }",
        expect![[r#"
            0.50000000000000000
        "#]],
    );
}

#[test]
fn an_undefined_variable_traps_only_if_it_is_read() {
    let program = |path| {
        format!(
            "@main {{ bad: bool = const {path}; br bad .bad .good;
             .bad: print nothing;
             .good: print bad; }}"
        )
    };
    check(
        &program(false),
        expect![[r#"
            false
        "#]],
    );
    check(
        &program(true),
        expect![[r#"
            2:20: trap: `nothing` is not defined
        "#]],
    );
}

#[test]
fn long_chains_of_blocks_need_no_stack() {
    let link = |n| format!(".l{n}: x = id x; print_me = id x;");
    let chain: String = (0..50_000).map(link).collect();
    check(
        &format!("@main {{ x = const 'a'; {chain} print print_me; }}"),
        expect![[r#"
            a
        "#]],
    );
}

//! The passes that change how a choice is made: by a branch, a select, a table or not at all.

use altitude_opt::{
    convert_ifs, merge_range_tests, merge_tails, tabulate_switches, thread_state_machines,
};
use expect_test::expect;

use crate::{check, check_module};

#[test]
fn the_two_ends_of_a_range_are_one_test() {
    check(
        merge_range_tests,
        "function f(a: i32) -> i32 {
         B0:
             if a >= 3 goto B1 else B3
         B1:
             if a > 9 goto B3 else B2
         B2:
             return 1
         B3:
             return 0
         }",
        expect![[r#"
            function f(a: i32) -> i32 {  # 4 blocks, 3 edges
            B0:  # entry
                t1: i32 = a + -3
                if t1 <= 6 unsigned goto B1 else B3
            B1:  # from B0
                goto B2
            B2:  # from B1
                return 1
            B3:  # from B0
                return 0
            }
            `if a >= 3 goto B1 else B3`: merged with the next test into one for a range
        "#]],
    );
}

#[test]
fn tests_that_bring_different_values_stay_apart() {
    check(
        merge_range_tests,
        "function f(a: i32) -> i32 {
         B0:
             if a >= 3 goto B1 else B3
         B1:
             if a > 9 goto B3 else B2
         B2:
             return a
         B3:
             limit: i32 = phi(B0: 3, B1: 9)
             return limit
         }",
        expect![[r#"
            function f(a: i32) -> i32 {  # 4 blocks, 4 edges
            B0:  # entry
                if a >= 3 goto B1 else B3
            B1:  # from B0
                if a > 9 goto B3 else B2
            B2:  # from B1
                return a
            B3:  # from B0, B1
                limit: i32 = phi(B0: 3, B1: 9)
                return limit
            }
        "#]],
    );
}

#[test]
fn a_switch_among_constants_is_a_table_or_a_formula() {
    check_module(
        tabulate_switches,
        "function f(a: i32) -> i32 {
         B0:
             switch a (5: B1, 6: B2, 7: B3) else B4
         B1:
             goto B4
         B2:
             goto B4
         B3:
             goto B4
         B4:
             uneven: i32 = phi(B0: a, B1: 65, B2: 90, B3: 66)
             even: i32 = phi(B0: 0, B1: 10, B2: 20, B3: 30)
             sum: i32 = uneven + even
             return sum
         }",
        expect![[r#"
            internal global f.table size 3 align 1 constant = "AZB"

            function f(a: i32) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i32 = a - 5
                if t1 <= 2 unsigned goto B2 else B1
            B1:  # from B0, B2
                uneven: i32 = phi(B0: a, B2: t4)
                even: i32 = phi(B0: 0, B2: t7)
                sum: i32 = uneven + even
                return sum
            B2:  # from B0
                t2: i64 = (i64) t1 unsigned
                t3: i8 = f.table[t2]
                t4: i32 = (i32) t3
                t5: i32 = (i32) t1 unsigned
                t6: i32 = t5 * 10
                t7: i32 = t6 + 10
                goto B1
            }
            `switch a (5: B1, 6: B2, 7: B3) else B4`: this switch becomes a look-up
        "#]],
    );
}

#[test]
fn a_gap_that_gives_no_constant_keeps_the_switch() {
    check_module(
        tabulate_switches,
        "function f(a: i32) -> i32 {
         B0:
             switch a (1: B1, 2: B2, 4: B1) else B3
         B1:
             return 7
         B2:
             return 9
         B3:
             return a
         }",
        expect![[r#"
            function f(a: i32) -> i32 {  # 4 blocks, 3 edges
            B0:  # entry
                switch a (1: B1, 2: B2, 4: B1) else B3
            B1:  # from B0
                return 7
            B2:  # from B0
                return 9
            B3:  # from B0
                return a
            }
        "#]],
    );
}

#[test]
fn a_last_store_moves_into_the_join() {
    check(
        merge_tails,
        "function f(p: ptr, a: i32, b: i32) {
         B0:
             if a < b goto B1 else B2
         B1:
             *p = a
             goto B3
         B2:
             *p = b
             goto B3
         B3:
             return
         }",
        expect![[r#"
            function f(p: ptr, a: i32, b: i32) {  # 4 blocks, 4 edges
            B0:  # entry
                if a < b goto B1 else B2
            B1:  # from B0
                goto B3
            B2:  # from B0
                goto B3
            B3:  # from B1, B2
                t1: i32 = phi(B1: a, B2: b)
                *p = t1
                return
            }
            `*p = a`: every path ends with this, so it is done where they join
        "#]],
    );
}

#[test]
fn identical_blocks_are_merged_unless_they_may_trap() {
    check(
        merge_tails,
        "function f(a: i32, b: i32) -> i32 {
         B0:
             switch a (1: B1, 2: B2, 3: B3) else B4
         B1:
             x: i32 = b * 3
             goto B5
         B2:
             y: i32 = b * 3
             goto B5
         B3:
             z: i32 = a / b checked
             goto B5
         B4:
             w: i32 = a / b checked
             goto B5
         B5:
             result: i32 = phi(B1: x, B2: y, B3: z, B4: w)
             return result
         }",
        expect![[r#"
            function f(a: i32, b: i32) -> i32 {  # 6 blocks, 8 edges
            B0:  # entry
                switch a (1: B1, 2: B2, 3: B3) else B4
            B1:  # from B0, B2
                x: i32 = b * 3
                goto B5
            B2:  # from B0
                goto B1
            B3:  # from B0
                z: i32 = a / b checked
                goto B5
            B4:  # from B0
                w: i32 = a / b checked
                goto B5
            B5:  # from B1, B3, B4
                result: i32 = phi(B1: x, B3: z, B4: w)
                return result
            }
            `y: i32 = b * 3`: merged with the same code on another path
        "#]],
    );
}

#[test]
fn a_search_loads_through_a_select_of_addresses() {
    check(
        convert_ifs,
        "function f(root: ptr, key: i32) {
         B0:
             goto B1
         B1:
             node: ptr = phi(B0: root, B4: next)
             own: i32 = *node
             if key < own goto B2 else B3
         B2:
             left: ptr = node[8]
             goto B4
         B3:
             right: ptr = node[16]
             goto B4
         B4:
             next: ptr = phi(B2: left, B3: right)
             if next != null goto B1 else B5
         B5:
             return
         }",
        expect![[r#"
            function f(root: ptr, key: i32) {  # 4 blocks, 4 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B2
                node: ptr = phi(B0: root, B2: next)
                own: i32 = *node
                t1: ptr = node + 8
                t2: ptr = node + 16
                t3: bool = key < own
                t4: ptr = select(t3, t1, t2)
                t5: ptr = *t4
                goto B2
            B2:  # from B1
                next: ptr = phi(B1: t5)
                if next != null goto B1 else B3
            B3:  # from B2
                return
            }
            `if key < own goto B2 else B3`: this branch becomes straight-line code
        "#]],
    );
}

#[test]
fn a_predictable_test_does_not_delay_a_pointer_chase() {
    check(
        convert_ifs,
        "function f(first: ptr, other: ptr) {
         B0:
             goto B1
         B1:
             node: ptr = phi(B0: first, B3: next)
             link: ptr = node[8]
             tag: i32 = *node
             if tag == 7 goto B2 else B3
         B2:
             goto B3
         B3:
             next: ptr = phi(B1: link, B2: other)
             if next != null goto B1 else B4
         B4:
             return
         }",
        expect![[r#"
            function f(first: ptr, other: ptr) {  # 5 blocks, 6 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B3
                node: ptr = phi(B0: first, B3: next)
                link: ptr = node[8]
                tag: i32 = *node
                if tag == 7 goto B2 else B3
            B2:  # from B1
                goto B3
            B3:  # from B1, B2
                next: ptr = phi(B1: link, B2: other)
                if next != null goto B1 else B4
            B4:  # from B3
                return
            }
        "#]],
    );
}

#[test]
fn a_diamond_in_an_arm_goes_first() {
    check(
        convert_ifs,
        "function f(a: f64, b: f64, x: i32, y: i32) -> i32 {
         B0:
             if a < b goto B1 else B4
         B1:
             if x < y goto B2 else B3
         B2:
             goto B3
         B3:
             least: i32 = phi(B1: y, B2: x)
             goto B4
         B4:
             result: i32 = phi(B0: 0, B3: least)
             minimum: f64 = phi(B0: b, B3: a)
             return result
         }",
        expect![[r#"
            function f(a: f64, b: f64, x: i32, y: i32) -> i32 {  # 2 blocks, 1 edge
            B0:  # entry
                t1: bool = x < y
                least: i32 = select(t1, x, y)
                t2: bool = a < b
                result.0: i32 = select(t2, least, 0)
                minimum.0: f64 = select(t2, a, b)
                goto B1
            B1:  # from B0
                result.1: i32 = phi(B0: result.0)
                minimum.1: f64 = phi(B0: minimum.0)
                return result.1
            }
            `if a < b goto B1 else B4`: this branch becomes straight-line code
            `if x < y goto B2 else B3`: this branch becomes straight-line code
        "#]],
    );
}

#[test]
fn each_state_goes_straight_to_the_next() {
    check(
        thread_state_machines,
        "function f(p: ptr) {
         B0:
             goto B1
         B1:
             state: i32 = phi(B0: 0, B2: 1, B3: next)
             switch state (0: B2, 1: B3) else B4
         B2:
             *p = 5
             goto B1
         B3:
             next: i32 = p[4]
             goto B1
         B4:
             return
         }",
        expect![[r#"
            function f(p: ptr) {  # 6 blocks, 7 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B3
                state.0: i32 = phi(B0: 0, B3: next)
                switch state.0 (0: B2, 1: B3) else B4
            B2:  # from B1
                *p = 5
                goto B5
            B3:  # from B1, B5
                next: i32 = p[4]
                goto B1
            B4:  # from B1
                return
            B5:  # from B2
                state.1: i32 = phi(B2: 1)
                goto B3
            }
            `switch state (0: B2, 1: B3) else B4`: transitions that go straight to their next case: 1
        "#]],
    );
}

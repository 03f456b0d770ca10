//! What the passes on loops learn from the rest of a C program, and from its flags.

use expect_test::expect;

use crate::check;

const CLEAR: &str = "void clear(long *p, int n) { while (n--) *p++ = 0; }
void wipe(char *p, int n) { while (n--) *p++ = 0; }";
const IDIOMS: &str =
    "pipeline a.c --passes sroa,gvn,rotate,gvn,dce,clean-cfg,loop-idioms --remarks --emit none";

#[test]
fn remarks_follow_the_function_that_is_asked_for() {
    check(
        IDIOMS,
        CLEAR,
        expect![[r#"
        a.c:1:37: remark: replaced a loop by `memset` [loop-idioms]
        a.c:2:36: remark: replaced a loop by `memset` [loop-idioms]
    "#]],
    );
    check(
        &format!("{IDIOMS} --function wipe"),
        CLEAR,
        expect![[r#"
        a.c:2:36: remark: replaced a loop by `memset` [loop-idioms]
    "#]],
    );
    check(
        "pipeline a.c --passes inline --remarks --emit none --function second",
        "static int one(void) { return 1; }
         int first(void) { return one(); }
         int second(void) { return one(); }",
        expect![[r#"
            a.c:3:36: remark: inlined `one` [inline]
        "#]],
    );
}

#[test]
fn a_module_that_defines_memset_keeps_its_loops() {
    let program = "void *memset(void *p, int c, unsigned long n) {
        for (char *at = p; n--;) *at++ = 0;
        return p;
    }";
    assert_eq!(crate::outcome(IDIOMS, program), "");
}

#[test]
fn a_call_is_no_obstacle_to_what_its_callee_does_not_touch() {
    check(
        "pipeline a.c --passes sroa,gvn,mod-ref,rotate,gvn,dce,clean-cfg,licm,promote-scalars --remarks --emit none",
        "int step, total, calls;
         void count(void) { calls++; }
         void f(int n) {
             for (int i = 0; i < n; i++) {
                 count();
                 total += step + calls;
             }
         }",
        expect![[r#"
            a.c:6:18: remark: not hoisted: a store in the loop may change it [licm]
            a.c:6:27: remark: hoisted a load out of the loop over `i`, at depth 1 [licm]
            a.c:6:34: remark: not hoisted: a call in the loop may change it [licm]
            a.c:6:18: remark: kept in a register during the loop [promote-scalars]
        "#]],
    );
}

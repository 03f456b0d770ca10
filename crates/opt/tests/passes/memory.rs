//! The passes that remove loads and stores.

use altitude_opt::{forward_loads, promote_slots, remove_dead_stores};
use expect_test::expect;

use crate::check;

#[test]
fn a_record_becomes_its_fields() {
    check(
        promote_slots,
        "function f(a: i32, p: ptr) -> i32 {
             slot pair size 8 align 4
         B0:
             copy_bytes(&pair, p, 8i64)
             if a > 0 goto B1 else B2
         B1:
             pair[1 * 4] = a
             goto B2
         B2:
             x: i32 = pair[0 * 4]
             y: i32 = pair[1 * 4]
             sum: i32 = x + y
             return sum
         }",
        expect![[r#"
            function f(a: i32, p: ptr) -> i32 {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i32 = p[0]
                t2: i32 = p[4]
                if a > 0 goto B1 else B2
            B1:  # from B0
                goto B2
            B2:  # from B0, B1
                pair: i32 = phi(B0: t2, B1: a)
                sum: i32 = t1 + pair
                return sum
            }
        "#]],
    );
}

#[test]
fn a_slot_stays_if_it_escapes_or_has_a_variable_subscript() {
    check(
        promote_slots,
        "import function keep(ptr)
         function f(i: i32) -> i32 {
             slot escapes size 4 align 4
             slot indexed size 8 align 4
             call keep(&escapes)
             x: i32 = escapes
             indexed[i * 4] = x
             y: i32 = indexed[1 * 4]
             return y
         }",
        expect![[r#"
            import function keep(ptr)

            function f(i: i32) -> i32 {  # 1 block, 0 edges
                slot escapes size 4 align 4
                slot indexed size 8 align 4
            B0:  # entry
                call keep(&escapes)
                x: i32 = escapes
                indexed[i * 4] = x
                y: i32 = indexed[1 * 4]
                return y
            }
        "#]],
    );
}

#[test]
fn a_loop_keeps_what_it_stored_even_if_it_must_go_on_storing() {
    check(
        forward_loads,
        "function f(sum: ptr, terms: ptr) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             old: i32 = sum[0]
             term: i32 = terms[i * 4]
             new: i32 = old + term
             sum[0] = new
             next: i32 = i + 1
             if next < 9 goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(sum: ptr, terms: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                t1: i32 = sum[0]
                goto B1
            B1:  # from B0, B1
                i: i32 = phi(B0: 0, B1: next)
                old: i32 = phi(B1: new, B0: t1)
                term: i32 = terms[i * 4]
                new: i32 = old + term
                sum[0] = new
                next: i32 = i + 1
                if next < 9 goto B1 else B2
            B2:  # from B1
                return
            }
            `old: i32 = sum[0]`: moved this load to the one way that lacks its result
        "#]],
    );
}

#[test]
fn a_load_moves_to_the_one_arm_that_lacks_it_if_it_is_certain_to_run() {
    check(
        forward_loads,
        "import function change()
         function f(p: ptr, q: ptr) -> i32 {
         B0:
             a: i32 = p[0]
             b: i32 = q[0]
             if a > b goto B1 else B2
         B1:
             call change()
             goto B2
         B2:
             moved: i32 = p[0]
             if moved > 0 goto B3 else B4
         B3:
             stays: i32 = q[0]
             return stays
         B4:
             return 0
         }",
        expect![[r#"
            import function change()

            function f(p: ptr, q: ptr) -> i32 {  # 5 blocks, 5 edges
            B0:  # entry
                a: i32 = p[0]
                b: i32 = q[0]
                if a > b goto B1 else B2
            B1:  # from B0
                call change()
                t1: i32 = p[0]
                goto B2
            B2:  # from B0, B1
                moved: i32 = phi(B0: a, B1: t1)
                if moved > 0 goto B3 else B4
            B3:  # from B2
                stays: i32 = q[0]
                return stays
            B4:  # from B2
                return 0
            }
            `moved: i32 = p[0]`: moved this load to the one way that lacks its result
        "#]],
    );
}

#[test]
fn a_load_stays_if_its_address_changes_at_the_join() {
    check(
        forward_loads,
        "function f(a: ptr) {
         B0:
             goto B1
         B1:
             i: i32 = phi(B0: 0, B1: next)
             x: i32 = a[i * 4]
             next: i32 = x + i
             a[i * 4] = next
             if next < 9 goto B1 else B2
         B2:
             return
         }",
        expect![[r#"
            function f(a: ptr) {  # 3 blocks, 3 edges
            B0:  # entry
                goto B1
            B1:  # from B0, B1
                i: i32 = phi(B0: 0, B1: next)
                x: i32 = a[i * 4]
                next: i32 = x + i
                a[i * 4] = next
                if next < 9 goto B1 else B2
            B2:  # from B1
                return
            }
        "#]],
    );
}

#[test]
fn a_load_looks_past_the_stores_that_cannot_touch_it() {
    check(
        forward_loads,
        "function f(p: ptr, q: ptr, r: ptr restrict) {
             *p = 1
             p[1 * 4] = 2
             *r = 3
             known: i32 = *p
             *q = 4
             unknown: i32 = *p
             again: i32 = *p
             forced: i32 = *p volatile
             print(\"{decimal} {decimal} {decimal} {decimal}\", known, unknown, again, forced)
             return
         }",
        expect![[r#"
            function f(p: ptr, q: ptr, r: ptr restrict) {  # 1 block, 0 edges
            B0:  # entry
                *p = 1
                p[1 * 4] = 2
                *r = 3
                *q = 4
                unknown: i32 = *p
                forced: i32 = *p volatile
                print("{decimal} {decimal} {decimal} {decimal}", 1, unknown, unknown, forced)
                return
            }
        "#]],
    );
}

#[test]
fn a_store_is_dead_if_it_is_covered_before_any_read() {
    check(
        remove_dead_stores,
        "function f(p: ptr, q: ptr) -> i32 {
             *p = 1
             *p = 2
             x: i32 = *q
             *p = 3
             *p = 4i8
             return x
         }",
        expect![[r#"
            function f(p: ptr, q: ptr) -> i32 {  # 1 block, 0 edges
            B0:  # entry
                *p = 2
                x: i32 = *q
                *p = 3
                *p = 4i8
                return x
            }
            `*p = 1`: removed a store that nothing reads
        "#]],
    );
}

#[test]
fn memory_is_left_alone_in_a_function_that_is_reentered() {
    let text = "import function malloc(i64) -> ptr
        import function setjmp() -> i32 returns_twice
        import function leave()
        function f() -> i32 {
            slot s size 4 align 4
        B0:
            p: ptr = call malloc(4i64)
            *p = 1
            *&s = 1
            again: i32 = call setjmp()
            x: i32 = *p
            y: i32 = *&s
            *p = 2
            call leave()
            *p = 3
            sum: i32 = x + y
            return sum
        }";
    let unchanged = altitude_ssa::parse(text).unwrap();
    for pass in [forward_loads, promote_slots, remove_dead_stores] {
        let mut module = unchanged.clone();
        crate::on_each(pass, &mut module, &altitude_base::Remarks::new(false));
        assert_eq!(
            altitude_ssa::print(&module).to_string(),
            altitude_ssa::print(&unchanged).to_string()
        );
    }
}

const PAIRS: &str = "import function make(ptr result(size 8 align 4, 0: i32, 4: i32))
    import function take(ptr by_value(size 8 align 4, 0: i32, 4: i32))
    import function keep(ptr)";

/// How many slots and copies are left of a `body` with the slots `a` and `b`.
fn after_sharing(body: &str) -> (usize, usize) {
    let slots = "slot a size 8 align 4\nslot b size 8 align 4";
    let text =
        format!("{PAIRS}\nfunction f(c: bool) {{\n{slots}\n{}\n}}", body.replace("; ", "\n"));
    let mut module = altitude_ssa::parse(&text).unwrap();
    crate::on_each(altitude_opt::share_slots, &mut module, &altitude_base::Remarks::new(false));
    altitude_ssa::verify(&module).unwrap();
    let shown = altitude_ssa::print(&module).to_string();
    (shown.matches("slot ").count(), shown.matches("copy_bytes").count())
}

#[test]
fn slots_that_are_never_live_at_once_are_shared() {
    for body in [
        "call make(&a); call take(&a); call make(&b); call take(&b); return",
        "call make(&a); copy_bytes(&b, &a, 8i64); call take(&b); return",
        "goto L; L:; call make(&a); call take(&a); call make(&b); call take(&b); if c goto L else E; E:; return",
    ] {
        assert_eq!(after_sharing(body), (1, 0), "{body}");
    }
}

#[test]
fn a_slot_whose_contents_may_be_needed_keeps_its_memory() {
    for body in [
        "call make(&a); call make(&b); call take(&a); return",
        "call keep(&a); call make(&b); call take(&b); return",
        // `a` is live round the loop.
        "call make(&a); goto L; L:; call take(&a); call make(&b); if c goto L else E; E:; return",
        // Half of `b` comes from the last iteration.
        "goto L; L:; call make(&a); zero_bytes(&b, 4i64); call take(&b); if c goto L else E; E:; return",
        // The pointer is used after the last mention of `a` itself.
        "call make(&a); p: ptr = &a + 4; call make(&b); x: i32 = *p; return",
    ] {
        assert_eq!(after_sharing(body).0, 2, "{body}");
    }
}

#[test]
fn the_members_of_a_union_share_a_piece() {
    check(
        altitude_opt::promote_slots,
        "function f(x: f64, n: i32, to: ptr) -> f32 {
            slot u size 8 align 8
            u = x
            u = n
            copy_bytes(to, &u, 8i64)
            low: f32 = u
            return low
        }",
        expect![[r#"
            function f(x: f64, n: i32, to: ptr) -> f32 {  # 1 block, 0 edges
            B0:  # entry
                t1: i64 = (i64) x bits
                t2: i64 = (i64) n unsigned
                t3: i64 = t1 & -4294967296i64
                t4: i64 = t3 | t2
                t5: f64 = (f64) t4 bits
                to[0] = t5
                t6: i64 = (i64) t5 bits
                t7: i32 = (i32) t6 unsigned
                t8: f32 = (f32) t7 bits
                return t8
            }
        "#]],
    );
}

//! What each part of SSA form becomes.

use expect_test::{Expect, expect};

/// Compares the text of `module`, less the lines that all modules have, or else its error.
fn check(module: &str, expected: Expect) {
    let text = altitude_backend_llvm::print(&altitude_ssa::parse(module).unwrap());
    let text = text.unwrap_or_else(|fault| fault.to_string());
    let is_own = |line: &&str| !line.starts_with("target ") && !line.starts_with("attributes ");
    let own: Vec<_> = text.lines().filter(is_own).collect();
    expected.assert_eq(&format!("{}\n", own.join("\n").trim()));
}

#[test]
fn operators_are_defined_where_eval_is() {
    check(
        "function f(a: i32, x: f64) -> bool {
            b: i32 = a << a
            c: i32 = b >> 33 unsigned
            d: i32 = c + undef(i32)
            e: i32 = d * a nowrap
            g: i32 = leading_zeros(e)
            h: i8 = (i8) x unsigned
            p: ptr = (ptr) x bits
            y: f32 = 0.1f32 + f32(0x7f800001)
            differs: bool = x != 1e100
            k: i8 = (i8) differs unsigned
            return differs
        }",
        expect![[r#"
            define zeroext i1 @f(i32 %a, double %x) #0 {
            B0:
              %t = and i32 %a, 31
              %b = shl i32 %a, %t
              %c = lshr i32 %b, 1
              %d = add i32 %c, 0
              %e = mul nsw i32 %d, %a
              %g = call i32 @llvm.ctlz.i32(i32 %e, i1 false)
              %h = call i8 @llvm.fptoui.sat.i8.f64(double %x)
              %t.1 = bitcast double %x to i64
              %p = inttoptr i64 %t.1 to ptr
              %y = fadd float 0.10000000149011612, 0x7FF0000020000000
              %differs = fcmp une double %x, 1.0e100
              %k = zext i1 %differs to i8
              ret i1 %differs
            }

            declare i32 @llvm.ctlz.i32(i32, i1)
            declare i8 @llvm.fptoui.sat.i8.f64(double)
        "#]],
    );
}

#[test]
fn memory_is_unaligned_bytes() {
    check(
        "function f(p: ptr restrict, i: i8) {
            slot s size 12 align 32
            b: bool = p[i * 12] volatile
            s = b
            x: f64 = *p atomic
            copy_bytes(p, &s, 12i64)
            fence()
            return
        }",
        expect![[r#"
            define void @f(ptr noalias %p, i8 %i) #0 {
            B0:
              %s = alloca [12 x i8], align 32
              %t = getelementptr [12 x i8], ptr %p, i8 %i
              %t.1 = load volatile i8, ptr %t, align 1
              %b = trunc i8 %t.1 to i1
              %t.2 = zext i1 %b to i8
              store i8 %t.2, ptr %s, align 1
              %x = load atomic double, ptr %p seq_cst, align 8
              call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %s, i64 12, i1 false)
              fence seq_cst
              ret void
            }

            declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
        "#]],
    );
}

#[test]
fn a_phi_has_an_entry_for_each_edge() {
    check(
        r#"function f(a: i8) -> i8 {
        B0:
            switch a (-1: B2, 2: B2) else B1
        B1:
            if a < 0i8 goto B2 else B4
        B2:
            b: i8 = phi(B0: 1i8, B1: a, B3: 3i8)
            return b
        B3:
            goto B2
        B4:
            trap "no"
        }"#,
        expect![[r#"
            define i8 @f(i8 %a) #0 {
            B0:
              switch i8 %a, label %B1 [
                i8 -1, label %B2
                i8 2, label %B2
              ]
            B1:
              %t = icmp slt i8 %a, 0
              br i1 %t, label %B2, label %B4
            B2:
              %b = phi i8 [ 1, %B0 ], [ 1, %B0 ], [ %a, %B1 ]
              ret i8 %b
            B4:
              call void @llvm.trap()
              unreachable
            }

            declare void @llvm.trap()
        "#]],
    );
}

#[test]
fn aggregates_travel_as_in_c() {
    check(
        "import function g(ptr result(size 24 align 8), i8 signed, ...)
        function f(r: ptr result(size 12 align 4, 0: i32, 4: i32, 8: f32), a: ptr by_value(size 3 align 1, 0: i8)) {
            call g(r, 1i8, a) as (ptr result(size 24 align 8), i8 signed, ..., ptr by_value(size 17 align 1))
            call f(r, a)
            return
        }",
        expect![[r#"
            define { i64, float } @f(i24 %piece) #0 {
            B0:
              %r = alloca [12 x i8], align 4
              %a = alloca [3 x i8], align 1
              %argument = alloca [17 x i8], align 8
              store i24 %piece, ptr %a, align 1
              call void @llvm.memcpy.p0.p0.i64(ptr %argument, ptr %a, i64 17, i1 false)
              call void (ptr, i8, ...) @g(ptr sret([24 x i8]) %r, i8 signext 1, ptr byval([17 x i8]) align 8 %argument)
              %t = load i24, ptr %a, align 1
              %t.1 = call { i64, float } @f(i24 %t)
              %t.2 = extractvalue { i64, float } %t.1, 0
              store i64 %t.2, ptr %r, align 1
              %t.3 = extractvalue { i64, float } %t.1, 1
              %t.4 = getelementptr i8, ptr %r, i64 8
              store float %t.3, ptr %t.4, align 1
              %t.5 = load i64, ptr %r, align 1
              %t.6 = insertvalue { i64, float } poison, i64 %t.5, 0
              %t.7 = getelementptr i8, ptr %r, i64 8
              %t.8 = load float, ptr %t.7, align 1
              %t.9 = insertvalue { i64, float } %t.6, float %t.8, 1
              ret { i64, float } %t.9
            }

            declare void @g(ptr sret([24 x i8]), i8 signext, ...) #0
            declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        "#]],
    );
}

#[test]
fn variadic_functions_and_setjmp() {
    check(
        "import function setjmp(ptr) -> i32 returns_twice
        internal function f(p: ptr, ...) {
            va_start(p)
            again: i32 = call setjmp(p)
            return
        }",
        expect![[r#"
            define internal void @f(ptr %p, ...) #0 {
            B0:
              call void @llvm.va_start.p0(ptr %p)
              %again = call i32 @setjmp(ptr %p) returns_twice
              ret void
            }

            declare i32 @setjmp(ptr) returns_twice #0
            declare void @llvm.va_start.p0(ptr)
        "#]],
    );
}

#[test]
fn globals_keep_their_zeros_short() {
    check(
        r#"internal global text size 4 align 1 constant = "\"\n\\"
        global table size 1000000 align 8 = "ab", 16: &text + 1, 8: &errno_like
        global empty size 0 align 1
        global mine size 8 align 8 thread_local
        import global errno_like size 4 align 4"#,
        expect![[r#"
            @text = internal constant [4 x i8] c"\22\0A\5C\00", align 1
            @table = global <{ [8 x i8], ptr, ptr, [999976 x i8] }> <{ [8 x i8] c"ab\00\00\00\00\00\00", ptr @errno_like, ptr getelementptr (i8, ptr @text, i64 1), [999976 x i8] zeroinitializer }>, align 8
            @empty = global <{  }> <{  }>, align 1
            @mine = thread_local global [8 x i8] zeroinitializer, align 8
            @errno_like = external global [4 x i8], align 4
        "#]],
    );
}

#[test]
fn names_are_kept_apart_and_quoted() {
    check(
        "internal global llvm.used size 1 align 1
        function `é \"`(B0: i32, `1`: i32) -> ptr {
            return &llvm.used
        }",
        expect![[r#"
            @_llvm.used = internal global [1 x i8] zeroinitializer, align 1

            define ptr @"\C3\A9 \22"(i32 %B0.1, i32 %"1") #0 {
            B0:
              ret ptr @_llvm.used
            }
        "#]],
    );
    check(
        "import function llvm.trap()",
        expect![[r#"
        unsupported: the external name "llvm.trap" in LLVM IR
    "#]],
    );
}

#[test]
fn what_needs_expansion_is_refused() {
    check(
        "function f(a: i32) {\nb: i32 = 1 / a\nreturn\n}",
        expect![[r#"
        unsupported: an operation that is not expanded in LLVM IR
    "#]],
    );
}

#[test]
fn vectors_have_masks_as_wide_as_their_lanes() {
    check(
        "function f(p: ptr, n: i64) -> i32 {
            a: f64x2 = *p
            ramp: i64x2 = (i64x2) n ramp
            shifted: i64x2 = ramp << ramp
            b: f64x2 = (f64x2) shifted
            mask: i64x2 = a < b
            least: f64x2 = select(mask, a, b)
            p[n * 8] = least
            signs: i32 = (i32) mask signs
            return signs
        }",
        expect![[r#"
            define i32 @f(ptr %p, i64 %n) #0 {
            B0:
              %a = load <2 x double>, ptr %p, align 1
              %t = insertelement <2 x i64> poison, i64 %n, i32 0
              %t.1 = shufflevector <2 x i64> %t, <2 x i64> poison, <2 x i32> zeroinitializer
              %ramp = add <2 x i64> %t.1, <i64 0, i64 1>
              %t.2 = and <2 x i64> %ramp, <i64 63, i64 63>
              %shifted = shl <2 x i64> %ramp, %t.2
              %b = sitofp <2 x i64> %shifted to <2 x double>
              %t.3 = fcmp olt <2 x double> %a, %b
              %mask = sext <2 x i1> %t.3 to <2 x i64>
              %t.4 = bitcast <2 x double> %a to <2 x i64>
              %t.5 = bitcast <2 x double> %b to <2 x i64>
              %t.6 = xor <2 x i64> %t.4, %t.5
              %t.7 = and <2 x i64> %mask, %t.6
              %t.8 = xor <2 x i64> %t.5, %t.7
              %least = bitcast <2 x i64> %t.8 to <2 x double>
              %t.9 = getelementptr [8 x i8], ptr %p, i64 %n
              store <2 x double> %least, ptr %t.9, align 1
              %t.10 = icmp slt <2 x i64> %mask, zeroinitializer
              %t.11 = bitcast <2 x i1> %t.10 to i2
              %signs = zext i2 %t.11 to i32
              ret i32 %signs
            }
        "#]],
    );
}

//! Guaranteed tail calls and checked arithmetic, from C down to each back end.

use expect_test::expect;

use super::check;

/// Arguments in registers and on the stack, directly and through a pointer.
const CHAIN: &str = r#"
int printf(const char *, ...), atoi(const char *);
typedef struct closure { long (*code)(struct closure *, long, long, long, long, long, long, long); } closure;
static long go(closure *k, long n) { [[gnu::musttail]] return k->code(k, n, 1, 2, 3, 4, 5, 6); }
static long step(closure *k, long n, long a, long b, long c, long d, long e, long f) {
    if (n == 0) return a + b + c + d + e + f;
    [[gnu::musttail]] return go(k, n - 1);
}
closure it = {step};
int main(int count, char **words) { printf("%ld\n", go(&it, atoi(words[1]))); }"#;

#[test]
fn a_chain_of_tail_calls_takes_constant_stack() {
    check(
        &[("a.c", CHAIN)],
        expect![[r#"
            $ altitude build -O0 a.c && ulimit -s 256 && ./a.out 50000000
            21
            $ altitude build -O2 a.c && ulimit -s 256 && ./a.out 50000000
            21
            $ altitude run a.c --at hir -- 510000
            21
            $ altitude run a.c --at lir -- 510000
            21
            $ altitude run a.c --at ssa -O2 -- 1010000
            21
            $ altitude run a.c --at wasm -O0 -- 510000
            21
        "#]],
    );
}

#[test]
fn a_tail_call_that_cannot_be_kept_is_an_error() {
    let program = |body: &str| {
        format!(
            "long g(int); int h(int), setjmp(void *); void drop(int *);\nint f(int n) {{ {body} }}"
        )
    };
    let bodies = [
        "[[gnu::musttail]] return g(n);",
        "[[gnu::musttail]] return h(n) + 1;",
        "[[gnu::musttail]] h(n); return 0;",
        "__attribute__((cleanup(drop))) int x = 0; [[gnu::musttail]] return h(n);",
        "[[gnu::musttail]] return h(n);",
    ];
    let texts = bodies.map(program);
    let files = Vec::from_iter(
        ["a.c", "b.c", "c.c", "d.c", "e.c"].into_iter().zip(texts.iter().map(String::as_str)),
    );
    check(
        &files,
        expect![[r#"
            $ for file in a b c d; do altitude build -c $file.c 2>&1 | head -1; done
            error: a tail call must give `int`, as its caller does, but this gives `long`
            error: `musttail` needs a call, and nothing else
            error: `musttail` must stand before the `return` of a call
            error: a cleanup must run after this call, so it cannot be a tail call
            $ altitude pipeline e.c --emit bril 2>&1 | head -1
            unsupported: a tail call in Bril
        "#]],
    );
}

const CHECKED: &str = "
_Noreturn void fail(void);
long product(long a, long b) { long c; if (__builtin_mul_overflow(a, b, &c)) fail(); return c; }
unsigned sum(unsigned a, unsigned b) { unsigned c; if (__builtin_add_overflow(a, b, &c)) fail(); return c; }
int small(int a, int b) { int c; if (__builtin_sub_overflow(a & 255, b >> 8, &c)) fail(); return c; }
unsigned long high(unsigned long a, unsigned long b) { return (unsigned __int128)a * b >> 64; }";

#[test]
fn a_check_is_one_jump_or_none() {
    check(
        &[("a.c", CHECKED)],
        expect![[r#"
            $ altitude pipeline a.c -O2 --emit asm
            product:
            .L0:
                imulq   %rsi, %rdi
                jo      .L2
            .L1:
                movq    %rdi, %rax
                ret
            .L2:
                subq    $8, %rsp
            .L3:
                call    fail@PLT
                ud2

            sum:
            .L0:
                addl    %esi, %edi
                jb      .L2
            .L1:
                movq    %rdi, %rax
                ret
            .L2:
                subq    $8, %rsp
            .L3:
                call    fail@PLT
                ud2

            small:
            .L0:
                movzbl  %dil, %eax
                sarl    $8, %esi
                subl    %esi, %eax
                ret

            high:
            .L0:
                movq    %rdi, %rax
                mulq    %rsi
                movq    %rdx, %rax
                ret
        "#]],
    );
}

#[test]
fn recursion_behind_a_choice_or_a_callee_becomes_a_loop() {
    let program = "
        int go(int n) { return n == 0 ? 0 : n == 1 ? 1 : go(n - 2); }
        static int odd(unsigned); int even(unsigned n) { return n == 0 ? 1 : odd(n - 1); }
        static int odd(unsigned n) { return n == 0 ? 0 : even(n - 1); }";
    check(
        &[("a.c", program)],
        expect![[r#"
            $ altitude pipeline a.c -O2 --emit none --remarks 2>&1 | grep tail-recursion
            a.c:2:58: remark: turned this tail call into a loop [tail-recursion]
            a.c:3:78: remark: turned this tail call into a loop [tail-recursion]
        "#]],
    );
}

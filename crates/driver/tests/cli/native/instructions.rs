//! What the instructions are: for `-march`, computed `goto`, unlikely paths and `-O0`.

use expect_test::expect;

use super::check;

const BITS: &str = "
int count(unsigned long x) { return __builtin_popcountl(x); }
long mix(long x, long y, int by) { return (~x & y) << by; }
double twice(double x, double y) { return (x - y) * x + y; }";

#[test]
fn the_level_chooses_instructions_and_never_fuses() {
    let special =
        "altitude build -O2 -S -o - a.c $1 | grep -oE 'popcnt|andn|shlx|v[a-z0-9]+sd' | xargs";
    check(
        &[("a.c", BITS), ("special", special)],
        expect![[r#"
            $ sh special

            $ sh special -march=x86-64-v2
            popcnt
            $ sh special -march=x86-64-v3
            popcnt andn shlx vsubsd vmulsd vaddsd
            $ sh special '-march=x86-64-v3 -march=pentium4'

            $ altitude pipeline a.c --emit asm --march x86-64-v2 | grep -c popcnt
            1
        "#]],
    );
}

const INTERPRETER: &str = "
long run(void **code, void **table) {
    long sum = 0;
    table[0] = &&add, table[1] = &&twice, table[2] = &&end;
    goto **code++;
add: sum += 3; goto **code++;
twice: sum *= 2; goto **code++;
end: return sum;
}";

#[test]
fn each_handler_jumps_to_the_address_of_the_next() {
    check(
        &[("a.c", INTERPRETER)],
        expect![[r#"
            $ altitude pipeline a.c -O2 --emit asm
            run:
            .L0:
                leaq    .L.run.add+4(%rip), %rax
                movq    %rax, (%rsi)
                leaq    .L.run.twice+4(%rip), %rax
                movq    %rax, 8(%rsi)
                leaq    .L.run.end+4(%rip), %rax
                movq    %rax, 16(%rsi)
                movq    (%rdi), %rdx
                leaq    8(%rdi), %rax
                xorl    %ecx, %ecx
                jmp     .L2
                .p2align 4
            .L1:
                .byte   0xf, 0x1f, 0x80; .L.run.add: .long 1  # nopl
                movq    (%rax), %rdx
                addq    $3, %rcx
                leaq    8(%rax), %rax
                jmp     *%rdx
            .L2:
                jmp     *%rdx
            .L3:
                .byte   0xf, 0x1f, 0x80; .L.run.twice: .long 2  # nopl
                shlq    $1, %rcx
                movq    (%rax), %rdx
                leaq    8(%rax), %rax
                jmp     *%rdx
            .L4:
                .byte   0xf, 0x1f, 0x80; .L.run.end: .long 3  # nopl
                movq    %rcx, %rax
                ret
        "#]],
    );
}

const UNLIKELY: &str = "
void first(void), second(void), usual(void), seldom(void) __attribute__((cold));
_Noreturn void fail(void);
void f(int a, int b, int c, int d) {
    if (a) fail();
    if (__builtin_expect(b, 0)) first();
    if (c) seldom();
    if (__builtin_expect(d > 0, 1)) usual(); else second();
}";

#[test]
fn unlikely_paths_come_after_the_return() {
    check(
        &[("a.c", UNLIKELY)],
        expect![[r#"
            $ altitude build -O2 -fno-optimize-sibling-calls -S -o - a.c | grep -oE '\w+@PLT|ret$|ud2' | xargs
            usual@PLT ret first@PLT seldom@PLT second@PLT fail@PLT ud2
        "#]],
    );
}

#[test]
fn unoptimized_code_keeps_each_variable_in_one_slot() {
    check(
        &[("a.c", "int f(void) { int x = 1, y = x; x = 2; return y; }\n")],
        expect![[r#"
            $ altitude build -S -o - a.c | grep '(%rsp)'
                movl    $1, (%rsp)
                movl    (%rsp), %eax
                movl    %eax, 4(%rsp)
                movl    $2, (%rsp)
                movl    4(%rsp), %eax
        "#]],
    );
}

#[test]
fn floats_are_reordered_and_errno_is_dropped_only_on_request() {
    let program = "#include <math.h>
        float sum(float *a, int n) { float s = 0; while (n--) s += *a++; return s; }
        double root(double x) { return sqrt(x); }";
    let special =
        "altitude build -O2 -S -o - a.c $1 | grep -oE 'addps|sqrt[a-z]*' | sort -u | xargs";
    check(
        &[("a.c", program), ("special", special)],
        expect![[r#"
            $ sh special
            sqrt sqrtsd
            $ sh special -fno-math-errno
            sqrtsd
            $ sh special -ffast-math
            addps sqrtsd
            $ sh special '-ffast-math -fno-fast-math'
            sqrt sqrtsd
        "#]],
    );
}

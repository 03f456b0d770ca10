/* Inline assembly, with each kind of operand. */
#include "../check.h"

__asm__(".text; .type plus_one, @function; plus_one: leal 1(%rdi), %eax; ret");
int plus_one(int);

static long write_nothing(void) {
    register long unused __asm__("r10") = 77;
    long result, seen;
    __asm__ volatile("movq %%r10, %1; syscall" : "=a"(result), "=&r"(seen) : "0"(1), "D"(1), "S"(""), "d"(0), "r"(unused) : "rcx", "r11", "memory");
    return result + seen;
}

static int has_bit(unsigned word, int bit) {
    int seen = 0;
    __asm__ goto("movl $1, %0; bt{l %[bit], %2|}; jc %l[set]; testl %2, %2; jz %l5" : "+&r"(seen) : [bit] "Ir"(bit), "r"(word) : "cc" : set, empty);
    return 0;
set:
    return seen;
empty:
    return -seen;
}

static __attribute__((noinline)) long crowded(long a, long b, long c, long d, long e, long f) {
    __asm__("xorl %%ebx, %%ebx; xorl %%r12d, %%r12d; xorl %%r15d, %%r15d; addq %1, %0; addq %2, %0; xorl %%edi, %%edi"
            : "+&r"(a) : "r"(b), "rm"(c) : "rbx", "r12", "r15", "rdi");
    return a + b + c + d + e + f;
}

typedef int ints __attribute__((vector_size(16)));
static int global = 40;
struct fields { unsigned low : 4, high : 12; };

int main(void) {
    CHECK(plus_one(4) == 5 && write_nothing() == 77 && crowded(1, 2, 3, 4, 5, 6) == 26);
    CHECK(has_bit(4, 2) == 1 && has_bit(4, 1) == 0 && has_bit(0, 1) == -1);

    unsigned long low, high, word = 0x1234;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(-1ul), "rm"(16ul) : "cc");
    __asm__("xchgb %h0, %b0; addw $%c1, %w0; addl $%n1, %k0" : "+Q"(word) : "n"(2));
    CHECK(low == -16ul && high == 15 && word == 0x3412);

    int row[3] = {1, 2, 3}, *next = row;
    _Bool is_zero;
    long is_below;
    __asm__("add%z0 %2, %0; subl $42, %0" : "+m"(global), "=@ccz"(is_zero) : "ir"(2));
    __asm__("cmpl %2, %1" : "=@ccb"(is_below) : "m"(row[0]), "r"(row[2]));
    __asm__("negl %0" : "+m"(*++next));
    CHECK(global == 0 && is_zero && is_below == 1 && row[1] == -2 && next == row + 1);

    for (int i = 0; i < 3; i++) __asm__("jmp .Lover%=; ud2; .Lover%=: incl %0" : "+r"(global));
    struct fields fields = {1, 2};
    __asm__("shll $4, %k0" : "+r"(fields.high));
    CHECK(global == 3 && fields.low == 1 && fields.high == 32);

    double root;
    unsigned bits;
    ints sum = {1, 2, 3, 4};
    __asm__("sqrtsd %1, %0" : "=x"(root) : "xm"(6.25));
    __asm__("movl %1, %0" : "=r"(bits) : "r"(1.0f));
    __asm__("paddd %1, %0" : "+x"(sum) : "x"(sum));
    CHECK(root == 2.5 && bits == 0x3f800000 && sum[3] == 8);

    /* Were anything left on the x87's stack, it would overflow. */
    for (int i = 0; i < 20; i++) {
        long double scaled;
        __asm__("fscale" : "=t"(scaled) : "0"(3.0L), "u"(2.0L));
        __asm__("fyl2x" : "=t"(root) : "0"(8.0), "u"(2.0) : "st(1)");
        CHECK(scaled == 12 && root == 6);
    }

    /* The address of a part of a static object is a constant. */
    static int shelf[4];
    int *third;
    __asm__("leaq %c1(%%rip), %0" : "=r"(third) : "i"(&shelf[2]));
    CHECK(third == shelf + 2);

    /* A label inside an expression has an address, as the kernel's `_THIS_IP_` needs. */
    CHECK(({ __label__ here; here: (long)&&here; }) != 0);

    unsigned control = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(control | 0x8000);
    CHECK(__builtin_ia32_stmxcsr() == (control | 0x8000) && *(void **)__builtin_thread_pointer() == __builtin_thread_pointer());

    __builtin_cpu_init();
    __builtin_ia32_pause();
    CHECK(__builtin_cpu_supports("sse2") && !__builtin_cpu_supports("avx5124fmaps") && __builtin_ia32_rdtsc() > 0);
}

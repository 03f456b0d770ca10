//! Altitude's code among the system's: each side calls the other.

use expect_test::expect;

use super::{HELLO, check, session};

/// Builds `caller` and `callee` with each pairing of compilers. All must print what `cc` alone does.
#[track_caller]
fn check_mixed(header: &str, caller: &str, callee: &str, expected: expect_test::Expect) {
    let files = [("both.h", header), ("caller.c", caller), ("callee.c", callee)];
    let outcome = |[first, second]: [&str; 2]| {
        let script = format!(
            "{first} -include both.h -c caller.c && {second} -include both.h -c callee.c && \
             altitude build caller.o callee.o -pthread && ./a.out"
        );
        session(&files, &script).split_once('\n').unwrap().1.to_owned()
    };
    let reference = outcome(["cc -O2"; 2]);
    expected.assert_eq(&reference);
    for own in ["altitude build -O0", "altitude build -O2"] {
        for pair in [[own, "cc -O2"], ["cc -O2", own], [own, own]] {
            assert_eq!(outcome(pair), reference, "{pair:?}");
        }
    }
}

#[test]
fn structs_by_value() {
    check_mixed(
        "#include <stdio.h>
         typedef struct { char c[3]; } Odd;
         typedef struct { float x, y, z; } Floats;
         typedef struct { double d; int i; } Mixed;
         typedef struct { long a, b; } Pair;
         typedef struct { long v[5]; } Large;
         Odd rotate(Odd); Floats scale(Floats, float); Mixed swap(Mixed); Large bump(Large, Pair);
         long spill(int, int, int, int, int, Pair, int, Mixed);",
        r#"int main(void) {
             Odd o = rotate((Odd){"abc"});
             Floats f = scale((Floats){1, 2, 3}, 0.5f);
             Mixed m = swap((Mixed){7, -2});
             Large before = {{1, 2, 3, 4, 5}}, after = bump(before, (Pair){10, 20});
             printf("%.3s %g %g %g %g %d\n", o.c, f.x, f.y, f.z, m.d, m.i);
             printf("%ld %ld %ld\n", before.v[0], after.v[0], after.v[4]);
             printf("%ld\n", spill(0, 0, 0, 0, 1, (Pair){2, 3}, 4, (Mixed){5, 6}));
         }"#,
        "Odd rotate(Odd o) { return (Odd){{o.c[1], o.c[2], o.c[0]}}; }
         Floats scale(Floats f, float k) { return (Floats){f.x * k, f.y * k, f.z * k}; }
         Mixed swap(Mixed m) { return (Mixed){m.i, m.d}; }
         Large bump(Large l, Pair p) { l.v[0] += p.a; l.v[4] += p.b; return l; }
         long spill(int a, int b, int c, int d, int e, Pair p, int f, Mixed m) {
             return e * 100000 + p.a * 10000 + p.b * 1000 + f * 100 + m.d * 10 + m.i;
         }",
        expect![[r#"
            bca 0.5 1 1.5 -2 7
            1 11 25
            123456
        "#]],
    );
}

#[test]
fn variadic_functions() {
    check_mixed(
        "#include <stdarg.h>
         #include <stdio.h>
         typedef struct { double d; long l; } Mixed;
         double sum(const char *, ...); void say(const char *, ...); int second(va_list);",
        r#"static int relay(int n, ...) {
             va_list list; va_start(list, n); n = second(list); va_end(list); return n;
         }
         int main(void) {
             Mixed m = {0.25, 1000};
             say("%g %d %s\n", sum("mididididididididm", m, 1, .5, 2, .5, 3, .5, 4, .5, 5, .5, 6,
                 .5, 7, .5f, (char)8, .5, m), relay(0, 1, 2), "end");
         }"#,
        "double sum(const char *kinds, ...) {
             va_list list; va_start(list, kinds);
             double total = 0;
             for (; *kinds; kinds++) {
                 if (*kinds == 'i') total += va_arg(list, int);
                 else if (*kinds == 'd') total += va_arg(list, double);
                 else { Mixed m = va_arg(list, Mixed); total += m.d + m.l; }
             }
             va_end(list);
             return total;
         }
         void say(const char *format, ...) {
             va_list list; va_start(list, format); vprintf(format, list); va_end(list);
         }
         int second(va_list list) { va_arg(list, int); return va_arg(list, int); }",
        expect![[r#"
            2040.5 2 end
        "#]],
    );
}

#[test]
fn narrow_arguments_and_callbacks() {
    check_mixed(
        "#include <stdio.h>
         #include <stdlib.h>
         typedef signed char Narrow(signed char, unsigned char, short, unsigned short, _Bool,
                                    float, char, short);
         long apply(Narrow *, long); int descending(const void *, const void *);
         void *own_address(void);",
        r#"static signed char show(signed char a, unsigned char b, short c, unsigned short d,
                                 _Bool e, float f, char g, short h) {
             printf("%d %d %d %d %d %g %d %d\n", a, b, c, d, e, f, g, h);
             return c;
         }
         int main(void) {
             int items[] = {2, 3, 1};
             qsort(items, 3, sizeof *items, descending);
             long result = apply(show, 0x1234567887658180);
             printf("%ld %d%d%d %d\n", result, items[0], items[1], items[2], own_address() == apply);
         }"#,
        "long apply(Narrow *f, long x) { return f(x, x, x, x, x, 1.5, x, x); }
         int descending(const void *a, const void *b) { return *(int *)b - *(int *)a; }
         void *own_address(void) { return apply; }",
        expect![[r#"
            -128 128 -32384 33152 1 1.5 -128 -32384
            -128 321 1
        "#]],
    );
}

#[test]
fn long_jumps() {
    check_mixed(
        "#include <setjmp.h>
         #include <stdio.h>
         void fail(jmp_buf, int depth, int code); long opaque(long);",
        r#"int main(void) {
             jmp_buf place;
             long kept = opaque(11), also = opaque(22);
             volatile int tries = 0;
             if (setjmp(place)) printf("back %d %ld %ld\n", tries, kept, also);
             if (tries++ < 2) {
                 long a = opaque(1), b = opaque(2), c = opaque(3), d = opaque(4), e = opaque(5);
                 fail(place, opaque(a) + opaque(b) + opaque(c) + opaque(d) + opaque(e), a + b + c + d + e);
             }
         }"#,
        "long opaque(long x) { return x; }
         void fail(jmp_buf place, int depth, int code) {
             if (depth) fail(place, depth - 1, code); else longjmp(place, code);
         }",
        expect![[r#"
            back 1 11 22
            back 2 11 22
        "#]],
    );
}

#[test]
fn thread_locals() {
    check_mixed(
        "#include <pthread.h>
         #include <stdio.h>
         extern _Thread_local long shared; long count(void);",
        r#"static void *work(void *step) {
             shared += (long)step;
             count();
             return (void *)(shared * 10 + count());
         }
         int main(void) {
             pthread_t threads[2];
             for (long i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, (void *)(i + 1));
             for (int i = 0; i < 2; i++) {
                 void *result;
                 pthread_join(threads[i], &result);
                 printf("%ld ", (long)result);
             }
             printf("%ld %ld\n", shared, count());
         }"#,
        "_Thread_local long shared = 5;
         long count(void) { static __thread long calls; return ++calls; }",
        expect![[r#"
            62 72 5 1
        "#]],
    );
}

#[test]
fn shared_libraries() {
    let library = "
        int total = 1, *where = &total;
        _Thread_local int calls;
        int host(void);
        int add(int n) { *where += n; return total * 100 + ++calls * 10 + host(); }";
    let user = r#"
        #include <stdio.h>
        extern int total;
        int add(int);
        int host(void) { return 7; }
        int main(void) { total = 2; add(1); int sum = add(2); printf("%d %d\n", sum, total); }"#;
    let loader = r#"
        #include <dlfcn.h>
        #include <stdio.h>
        int host(void) { return 8; }
        int main(void) {
            int (*add)(int) = dlsym(dlopen("./libadd.so.1", RTLD_NOW), "add");
            printf("%d\n", add(3));
        }"#;
    check(
        &[("add.c", library), ("user.c", user), ("loader.c", loader)],
        expect![[r#"
            $ altitude build -O2 -fPIC -c add.c && altitude build -shared add.o -o libadd.so
            $ cc user.c -L. -ladd -Wl,-rpath,. && ./a.out
            527 5
            $ altitude build user.c -L . -l add -Wl,-rpath,. && ./a.out
            527 5
            $ altitude build -shared add.c -Wl,-soname,libadd.so.1 -o libadd.so.1
            $ altitude build user.c libadd.so.1 -Xlinker -rpath -Xlinker . && ./a.out
            527 5
            $ altitude build loader.c -rdynamic -ldl && ./a.out
            418
            $ cc -shared -fPIC add.c -o libadd.so && altitude build user.c ./libadd.so && ./a.out
            527 5
        "#]],
    );
}

#[test]
fn the_linker_sees_its_inputs_in_order() {
    let files = [
        ("main.c", "int which(void); int main(void) { return which(); }"),
        ("one.c", "int which(void) { return 1; }"),
        ("two.c", "int which(void) { return 2; }"),
        HELLO,
    ];
    check(
        &files,
        expect![[r#"
            $ altitude build -c one.c two.c && ar rc libone.a one.o && ar rc libtwo.a two.o
            $ altitude build main.c libone.a -L. -ltwo && ./a.out
            [exit 1]
            $ altitude build libone.a main.c -L. -ltwo -lone && ./a.out
            [exit 2]
            $ altitude build -Wl,--whole-archive libone.a -Wl,--no-whole-archive main.c libtwo.a && ./a.out
            [exit 1]
            $ altitude build -static hello.c && ./a.out
            hello
            $ altitude build -no-pie hello.c && ./a.out
            hello
        "#]],
    );
}

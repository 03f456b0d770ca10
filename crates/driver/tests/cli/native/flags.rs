//! The command lines that makefiles write.

use expect_test::expect;

use super::{HELLO, check};

#[test]
fn the_preprocessor_gets_its_flags_in_order() {
    let main = r#"
        #include <stdio.h>
        #include <a.h>
        #include <b.h>
        int main(void) {
        #if defined GONE || !defined _REENTRANT
            return 1;
        #endif
            printf("%d %d %d %s %d %ld\n", A, B, FIRST, TEXT, BACK, __STDC_VERSION__);
        }"#;
    let files = [
        ("main.c", main),
        ("a/a.h", "#define A 1"),
        ("b/b.h", "#define B 2"),
        ("first.h", "#define FIRST 3"),
    ];
    check(
        &files,
        expect![[r#"
            $ altitude build -Ia main.c -isystem b -include first.h -D 'TEXT="a b"' -DGONE -U GONE -UBACK -DBACK=4 -std=c99 -pthread -omain && ./main
            1 2 3 a b 4 199901
            $ echo 'N __LINE__' | altitude build -E -P -DN=5 -
            5 1
            $ altitude build -E -P -include first.h -x c /dev/null -dM -o macros && grep FIRST macros
            #define FIRST 3
        "#]],
    );
}

#[test]
fn flags_that_change_nothing() {
    check(
        &[HELLO],
        expect![[r#"
            $ altitude build -c hello.c -o plain.o
            $ altitude build -O3 -g -Wall -Wextra -Werror=format -pedantic -pipe -m64 -march=native -fPIE -fno-strict-aliasing -fno-common -lm -c hello.c -g0 -O0 && cmp hello.o plain.o
            $ for level in -O -O1 -O2 -O3 -O9 -Os -Og -Ofast; do altitude build $level -c hello.c; done
            $ altitude build -fcf-protection -c hello.c plain.o
            warning: `-fcf-protection` has no effect: Altitude adds no such checks
            warning: `plain.o` is unused, as nothing is linked
        "#]],
    );
}

#[test]
fn flags_that_are_refused() {
    check(
        &[HELLO, ("f.src", "function f(): return 1")],
        expect![[r#"
            $ altitude build hello.c -fshort-enums
            error: `-fshort-enums` changes what is built, and Altitude cannot honour it
            [exit 2]
            $ altitude build hello.c -m32
            error: `-m32` changes what is built, and Altitude cannot honour it
            [exit 2]
            $ altitude build hello.c -fpack-struct=2
            error: `-fpack-struct=2` changes what is built, and Altitude cannot honour it
            [exit 2]
            $ altitude build hello.c -shraed
            error: `build` has no flag `-shraed`; did you mean `-shared`?
            [exit 2]
            $ altitude build hello.c -Ox
            error: there is no level `x`; choose from 0, 1, 2
            [exit 2]
            $ altitude build hello.c -o
            error: `-o` needs a value
            [exit 2]
            $ altitude build hello.c -ffile-prefix-map=old
            error: `-ffile-prefix-map=old` needs `OLD=NEW`
            [exit 2]
            $ altitude build hello.c -MF hello.d
            error: `-MF` needs `-MD` or `-MMD`
            [exit 2]
            $ altitude build -O2 -L. -static
            error: there are no input files
            [exit 2]
            $ altitude build hello.cpp
            error: `hello.cpp` is in a language that Altitude does not compile
            [exit 2]
            $ altitude build -c hello.o
            error: there is nothing to compile: the inputs can only be linked
            [exit 2]
            $ altitude build -c hello.c f.src -o both.o
            error: `-o` names one file, but `-c` makes one for each source
            [exit 2]
            $ altitude build -E f.src
            error: only C and `.S` files can be preprocessed
            [exit 2]
            $ altitude build hello.c f.src --entry f
            error: `--entry` needs exactly one source
            [exit 2]
            $ ls
            f.src
            hello.c
        "#]],
    );
}

#[test]
fn signed_overflow_can_be_defined() {
    check(
        &[("f.c", "int f(int x) { return x + 1; }")],
        expect![[r#"
            $ altitude build -c f.c --print-after lower
            == after lower ==
            function f(x.0: i32) -> i32 {
                slot x.1 size 4 align 4
                var t1, t2: i32
                x.1 = x.0
                t1 = x.1
                t2 = t1 + 1 nowrap
                return t2
            }

            $ altitude build -c f.c --print-after=lower -fwrapv
            == after lower ==
            function f(x.0: i32) -> i32 {
                slot x.1 size 4 align 4
                var t1, t2: i32
                x.1 = x.0
                t1 = x.1
                t2 = t1 + 1
                return t2
            }

        "#]],
    );
}

#[test]
fn flags_on_passes() {
    check(
        &[HELLO],
        expect![[r#"
            $ altitude build -O2 hello.c --passes dce --verify-each --time-passes 2>&1 | sed 's/.*%//'
              read
              lower
              construct
              dce
              expand
              native
              object
              total
            $ altitude build hello.c --passes dec
            error: there is no pass `dec`; did you mean `dce`?
            [exit 2]
        "#]],
    );
}

#[test]
fn macros_follow_the_flags() {
    let probe = "__OPTIMIZE__ __CHAR_UNSIGNED__ __STDC_HOSTED__ __SSP_STRONG__ __AVX2__ __FAST_MATH__ __FILE__";
    check(
        &[("old/f.c", probe)],
        expect![[r#"
            $ altitude build -E -P -O2 -O0 old/f.c
            __OPTIMIZE__ __CHAR_UNSIGNED__ 1 __SSP_STRONG__ __AVX2__ __FAST_MATH__ "old/f.c"
            $ altitude build -E -P -Ofast -funsigned-char -ffreestanding -fstack-protector-strong -march=x86-64-v3 -mavx2 -ffile-prefix-map=old=new old/f.c
            1 1 0 3 __AVX2__ __FAST_MATH__ "new/f.c"
            $ for map in macro debug; do altitude build -E -P -f$map-prefix-map=old=new old/f.c | cut -d '"' -f 2; done
            new/f.c
            old/f.c
        "#]],
    );
}

#[test]
fn make_rules() {
    let files = [("src/f.c", "#include <stddef.h>\n#include \"f.h\"\n"), ("src/f.h", ""), HELLO];
    check(
        &files,
        expect![[r#"
            $ altitude build -MMD -c src/f.c && cat f.d
            f.o: src/f.c src/f.h
            $ mkdir out; altitude build -MMD -MP -c src/f.c -o 'out/$f.o' && cat 'out/$f.d'
            out/$$f.o: src/f.c src/f.h
            src/f.h:
            $ altitude build -MMD -MT one -MTtwo -MF rules -c src/f.c -o other.o && cat rules
            one two: src/f.c src/f.h
            $ altitude build -MMD src/f.c hello.c -o both && cat both.d
            both: src/f.c src/f.h
            both: hello.c
            $ altitude build -MD -c src/f.c && grep -c stddef.h f.d
            1
            $ altitude build -MM src/f.c hello.c
            f.o: src/f.c src/f.h
            hello.o: hello.c
        "#]],
    );
}

#[test]
fn make_rebuilds_what_a_header_changes() {
    let makefile =
        "CFLAGS = -O2 -g -Wall -MMD -MP\nLDLIBS = -lm\nmain: main.o side.o\n-include *.d\n";
    let main = r#"
        #include <math.h>
        #include <stdio.h>
        double side(void);
        int main(void) { printf("%g\n", cbrt(side())); }"#;
    let files = [
        ("Makefile", makefile),
        ("main.c", main),
        ("side.c", "#include \"side.h\"\ndouble side(void) { return SIDE; }"),
        ("side.h", "#define SIDE 27"),
    ];
    check(
        &files,
        expect![[r#"
            $ make -s -j2 CC="altitude build" && ./main
            3
            $ touch -t 200101010000 *; echo '#define SIDE 64' >side.h
            $ make CC="altitude build" && ./main
            altitude build -O2 -g -Wall -MMD -MP   -c -o side.o side.c
            altitude build   main.o side.o  -lm -o main
            4
        "#]],
    );
}

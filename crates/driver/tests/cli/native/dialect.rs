//! The flags and the extensions of GNU C that show only in a linked program.

use expect_test::expect;

use super::{check, session};
use crate::root;

#[test]
fn the_programs_for_machine_code_pass_their_own_checks() {
    let folder = root().join("tests/c/linked");
    let programs = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    assert!(!programs.is_empty());
    for program in programs {
        for flags in ["-O0", "-O2", "-O2 -g -fPIC -ffunction-sections -fdata-sections"] {
            let line = format!(
                "altitude build -w --verify-each {flags} '{}' -lm -latomic -pthread && ./a.out",
                program.display()
            );
            assert_eq!(session(&[], &line), format!("$ {line}\n"));
        }
    }
}

const OVERRUN: (&str, &str) = (
    "overrun.c",
    r#"#include <stdio.h>
    #include <string.h>
    static void copy(const char *text) { char buffer[16]; strcpy(buffer, text); puts(buffer); }
    static void format(const char *text) { char buffer[16]; sprintf(buffer, "<%s>", text); puts(buffer); }
    int main(int count, char **args) { (count > 2 ? format : copy)(args[1]); }"#,
);

#[test]
fn the_stack_protector_stops_a_return_through_a_smashed_frame() {
    check(
        &[OVERRUN],
        expect![[r#"
            $ for level in -O0 -O2; do altitude build $level -fstack-protector overrun.c && ./a.out short && ./a.out $(printf %060d 0) 2>&1 | grep -o 'stack smashing detected'; done 2>log
            short
            stack smashing detected
            short
            stack smashing detected
            $ altitude build -fstack-protector-all -fno-stack-protector -c overrun.c; nm overrun.o | grep -c stack_chk
            0
            [exit 1]
        "#]],
    );
}

#[test]
fn fortified_functions_know_the_size_of_the_buffer() {
    check(
        &[OVERRUN],
        expect![[r#"
            $ altitude build -O2 -D_FORTIFY_SOURCE=2 overrun.c && ./a.out short && ./a.out short formatted
            short
            <short>
            $ for more in '' formatted; do ./a.out $(printf %016d 0) $more 2>&1 | grep -o 'buffer overflow detected'; done 2>log
            buffer overflow detected
            buffer overflow detected
        "#]],
    );
}

#[test]
fn library_functions_are_known_unless_a_flag_says_otherwise() {
    check(
        &[
            (
                "fabs.c",
                "#include <math.h>\nint main(int n, char **a) { return fabs(-2.0 * n) + fabsl(-1.0L * n); }",
            ),
            ("undeclared.c", "int main(void) { return sqrt(49) + strlen(strdup(\"ab\")); }"),
            ("own.c", "double fabs(double); int main(int n, char **a) { return fabs(n); }"),
            ("fabs9.c", "double fabs(double x) { return 9; }"),
        ],
        expect![[r#"
            $ altitude build fabs.c && ./a.out
            [exit 3]
            $ altitude build -w undeclared.c -lm && ./a.out
            [exit 9]
            $ for flag in -fbuiltin -fno-builtin -fno-builtin-fabs -ffreestanding; do altitude build -O2 $flag own.c fabs9.c; ./a.out; echo $?; done | xargs
            1 9 9 9
        "#]],
    );
}

#[test]
fn the_front_end_knows_more_when_it_optimizes() {
    check(
        &[
            (
                "constant.c",
                "int main(void) { int kept = 4, changed = 4; changed++;
                return __builtin_constant_p(kept) + 2 * __builtin_constant_p(changed)
                    + __builtin_choose_expr(__builtin_constant_p(kept), 4, 0); }",
            ),
            ("floor.c", "double floor(double); double f(float x) { return floor(x); }"),
            ("shim.c", "double floor(double); float floorf(float x) { return floor(x); }"),
        ],
        expect![[r#"
            $ for level in -O0 -O2; do altitude build $level constant.c; ./a.out; echo $?; done | xargs
            0 1
            $ altitude build -O2 -c floor.c shim.c; nm -u floor.o shim.o | xargs
            floor.o: shim.o: U floor
        "#]],
    );
}

#[test]
fn an_absolute_value_takes_no_call() {
    check(
        &[("a.c", "#include <stdlib.h>\nlong f(int a, long b) { return abs(a) + labs(b); }")],
        expect![[r#"
            $ for flag in -O2 -fno-builtin; do altitude build $flag -c a.c; nm -u a.o | xargs; done

            U abs U labs
        "#]],
    );
}

#[test]
fn the_fields_that_await_the_linker_hold_zeros() {
    check(
        &[("a.c", "extern int x; void g(void); int f(void) { g(); g(); return x; }")],
        expect![[r#"
            $ altitude build -c a.c; objdump -d a.o | grep -c 'e8 00 00 00 00'
            2
        "#]],
    );
}

#[test]
fn a_trap_is_an_illegal_instruction() {
    check(
        &[("trap.c", "int main(void) { __builtin_trap(); }")],
        expect![[r#"
            $ altitude build -O2 trap.c; { ./a.out; kill -l $?; } 2>log
            ILL
        "#]],
    );
}

#[test]
fn plain_char_and_tentative_definitions_follow_their_flags() {
    check(
        &[
            (
                "char.c",
                "#include <limits.h>\nint main(void) { return ((char)-1 > 0) + ('\\xff' == 255) + !CHAR_MIN; }",
            ),
            ("a.c", "int shared; void set(void); int main(void) { set(); return shared; }"),
            ("b.c", "int shared; void set(void) { shared = 5; }"),
        ],
        expect![[r#"
            $ for flag in -fsigned-char -funsigned-char; do altitude build $flag char.c; ./a.out; echo $?; done | xargs
            0 3
            $ altitude build -O2 -fcommon a.c b.c && ./a.out
            [exit 5]
            $ altitude build a.c b.c 2>&1 | grep -c 'multiple definition'
            1
        "#]],
    );
}

#[test]
fn the_linker_drops_what_is_unused_in_a_section_of_its_own() {
    check(
        &[(
            "a.c",
            "int idle_data = 1, data = 2; int idle(void) { return idle_data; } int main(void) { return data; }",
        )],
        expect![[r#"
            $ altitude build a.c -Wl,--gc-sections; nm a.out | grep -c idle
            2
            $ altitude build a.c -Wl,--gc-sections -ffunction-sections -fdata-sections; nm a.out | grep -c idle; ./a.out
            0
            [exit 2]
        "#]],
    );
}

#[test]
fn a_library_has_versions_of_a_symbol() {
    check(
        &[
            (
                "f.c",
                r#"__attribute__((symver("f@OLD"))) int old(void) { return 1; }
                int new(void) { return 2; }
                __asm__(".symver new, f@@NEW");"#,
            ),
            ("f.map", "OLD { global: f; local: *; }; NEW { global: f; } OLD;"),
            ("main.c", "int f(void); int main(void) { return f(); }"),
        ],
        expect![[r#"
            $ altitude build -O2 -fPIC -shared f.c -Wl,--version-script=f.map -o libf.so; nm -D libf.so | grep -o ' f@.*' | LC_ALL=C sort | xargs
            f@@NEW f@OLD
            $ altitude build main.c ./libf.so && ./a.out
            [exit 2]
        "#]],
    );
}

#[test]
fn feature_tests_answer_for_altitude_and_draw_no_warning() {
    check(
        &[(
            "features.c",
            "#if !__has_builtin(__builtin_clrsb) || !__has_builtin(__atomic_load_n) \\
                || __has_builtin(__builtin_setjmp) || __has_builtin(__builtin_ia32_addps) \\
                || !__has_attribute(cleanup) || !__has_attribute(__weak__) \\
                || __has_attribute(__naked__) || __has_attribute(unheard_of) || defined __SSE2__
            #error untrue
            #endif
            #ifdef __OPTIMIZE__
            int optimized;
            #endif
            int main(void) { return 0; }\n",
        )],
        expect![[r#"
            $ altitude build -std=c89 -pedantic-errors -Wall -Wundef -Werror -MD features.c && cat features.d | head -1 | cut -c 1-22
            features.o: features.c
            $ for level in -O0 -O2; do altitude build -E -Werror $level features.c | grep -c optimized; done | xargs
            0 1
            $ altitude build -E features.c -o features.i && altitude build -Werror features.i
            $ printf '#if defined __has_attribute || defined __SSE2__\n#error untrue\n#endif\n' >a.S; altitude build -c a.S
        "#]],
    );
}

#[test]
fn a_pragma_excuses_a_warning() {
    check(
        &[("a.c", "#pragma GCC diagnostic ignored \"-Wint-conversion\"\nint *p = 8;\n")],
        expect![[r#"
            $ altitude build -Werror -c a.c
            $ tail -1 a.c >b.c; altitude build -Werror -c b.c 2>log
            [exit 1]
        "#]],
    );
}

#[test]
fn each_builtin_that_is_claimed_is_known() {
    check(
        &[(
            "try",
            r#"for name; do echo "void call$name(void) { $name(); }"; done >calls.c
            altitude build -fsyntax-only calls.c 2>&1 | grep -e 'unsupported: the builtin' -e panicked"#,
        )],
        expect![[r#"
            $ sh try __builtin_unheard_of
            unsupported: the builtin `__builtin_unheard_of`
            $ altitude build -E -dM -x c /dev/null | sed -n 's/.*__altitude_has_\([^ ]*\) 1$/\1/p' >names; grep -c -x __builtin_expect names
            1
            $ xargs -n 10 sh try <names | cat
        "#]],
    );
}

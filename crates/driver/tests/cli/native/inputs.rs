//! Inputs other than the sources of programs.

use expect_test::expect;

use super::{HELLO, check};

const MAIN: (&str, &str) = ("main.c", "extern int answer; int main(void) { return answer; }");
const PLAIN: (&str, &str) = ("plain.s", ".data\n.globl answer\nanswer: .long VALUE\n");
const MACROS: (&str, &str) =
    ("macros.S", "#include \"value.h\"\n.data\n.globl answer\nanswer: .long VALUE\n");

#[test]
fn assembly_is_assembled() {
    check(
        &[
            MAIN,
            PLAIN,
            MACROS,
            ("value.h", "#define VALUE (BASE + 1)\n"),
            ("bad.S", "\nnonsense\n"),
        ],
        expect![[r#"
            $ altitude build main.c plain.s -Wa,--noexecstack,--defsym,VALUE=3 && ./a.out
            [exit 3]
            $ altitude build -c -MMD -DBASE=4 macros.S -Xassembler --noexecstack && cat macros.d && altitude build main.c macros.o && ./a.out
            macros.o: macros.S value.h
            [exit 5]
            $ altitude build -x assembler-with-cpp plain.s -x none main.c -DVALUE=6 -Wa,--noexecstack && ./a.out
            [exit 6]
            $ altitude build -S main.c -o - | altitude build -x assembler - -x none macros.o && ./a.out
            [exit 5]
            $ altitude build -E -P -DBASE=1 macros.S | tail -1
            answer: .long (1 + 1)
            $ altitude build -c bad.S 2>log; grep -o '^bad.S:2' log; tail -1 log
            bad.S:2
            error: cannot assemble: `cc` failed (exit status: 1)
            $ altitude build -S plain.s
            error: `-S` has an input that is assembly already
            [exit 2]
            $ altitude build -c -DBASE=1 macros.S -o value.h
            error: `value.h` is an input, and would be overwritten
            [exit 2]
        "#]],
    );
}

#[test]
fn preprocessed_c_is_not_preprocessed_again() {
    check(
        &[HELLO, ("f.i", "int main(void) { int linux = 7; return linux; }\n")],
        expect![[r#"
            $ altitude build -MD f.i && ./a.out
            [exit 7]
            $ altitude build -E hello.c -o text && altitude build -x cpp-output text && ./a.out
            hello
        "#]],
    );
}

#[test]
fn a_header_can_be_checked_but_not_compiled() {
    check(
        &[("f.h", "int f(int N);\n")],
        expect![[r#"
            $ altitude build -fsyntax-only f.h && altitude build -E -P -DN=n f.h
            int f(int n);
            $ altitude build -c f.h
            error: a header cannot be precompiled; `-x c` compiles it as a source
            [exit 2]
        "#]],
    );
}

#[test]
fn any_other_file_is_the_linkers() {
    let files = [
        MAIN,
        ("data.c", "int answer = 8;"),
        ("script.d", "INPUT(data.obj)\n"),
        ("extra.ld", "SECTIONS { marker = 42; } INSERT AFTER .text;\n"),
    ];
    check(
        &files,
        expect![[r#"
            $ altitude build -c data.c -o data.obj && altitude build main.c script.d && ./a.out
            [exit 8]
            $ altitude build main.c data.obj -T extra.ld && nm a.out | grep -o '2a . marker' | cut -c 1,2
            2a
            $ altitude build -r main.c data.c -o both.o && altitude build both.o && ./a.out
            [exit 8]
            $ ar rc libboth.a both.o && altitude build -L. -lboth -o from-library && ./from-library
            [exit 8]
            $ altitude build -shared -u answer -L. -lboth -R /own -o pulled.so && nm -D pulled.so | grep -c answer
            1
        "#]],
    );
}

#[test]
fn a_response_file_stands_for_its_words() {
    let files = [
        ("a b.c", "int puts(const char *); int main(void) { puts(TEXT); }"),
        ("outer", "'a b.c'\n@inner -o program\n"),
        ("inner", r#"-DTEXT=\"one\ two\""#),
        ("circle", "@circle"),
    ];
    check(
        &files,
        expect![[r#"
            $ altitude build @outer && ./program
            one two
            $ altitude build @outer -o inner
            error: `inner` is an input, and would be overwritten
            [exit 2]
            $ altitude build @circle
            error: `@circle` includes itself
            [exit 2]
        "#]],
    );
}

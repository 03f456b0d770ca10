//! The flags that hide warnings, or make errors of them.

use expect_test::expect;

use super::{HELLO, check};

#[test]
fn a_warning_can_be_silenced_or_made_an_error() {
    check(
        &[("f.c", "int f(void) { return g(); }")],
        expect![[r#"
            $ altitude build -fsyntax-only f.c 2>&1 | grep -o '.*being declared'
            warning: `g` is called without being declared
            $ altitude build -c f.c -Werror 2>log; echo $?; grep -o '.*being declared' log; ls
            1
            error: `g` is called without being declared
            f.c
            log
            $ altitude build -fsyntax-only f.c -Werror -Wno-error 2>log
            $ altitude build -fsyntax-only f.c -Werror -w
        "#]],
    );
}

#[test]
fn advice_is_never_an_error() {
    check(
        &[("f.c", "int f(int x) { if (x) return 1; }")],
        expect![[r#"
            $ altitude build -c f.c -Werror
            $ altitude build -c f.c -Wall -Werror 2>log && head -1 log
            warning: `f` has a result, but can reach its end without `return`
        "#]],
    );
}

#[test]
fn the_preprocessor_heeds_them() {
    let files = [
        ("warns.c", "#warning stop\nint x;\n"),
        ("undefined.c", "#if ABSENT\n#endif\nint x;\n"),
        ("extended.c", "#if 1\n#endif label\nint x;\n"),
    ];
    check(
        &files,
        expect![[r#"
            $ for flags in '' -Werror '-Werror -Wno-cpp' '-Werror -Wno-error=cpp' '-Werror -w'; do altitude build -c warns.c $flags 2>log; echo $?; done | xargs
            0 1 0 0 0
            $ for flags in -Werror -Wundef '-Wundef -Werror' -Werror=undef; do altitude build -c undefined.c $flags 2>log; echo $?; done | xargs
            0 0 1 1
            $ for flags in -pedantic -pedantic-errors; do altitude build -c extended.c $flags 2>log; echo $?; done | xargs
            0 1
        "#]],
    );
}

#[test]
fn an_unknown_warning_is_one_that_never_comes() {
    check(
        &[HELLO],
        expect![[r#"
            $ altitude build hello.c -Werror -W -Wunheard-of -Wno-such -Werror=unknown-warning-option -Wformat=2 && ./a.out
            hello
        "#]],
    );
}

//! Which files `build` writes, and which it leaves alone.

use expect_test::expect;

use super::{HELLO, check};

#[test]
fn outputs_are_named_as_by_cc() {
    let files = [HELLO, ("a/x.y.c", "int a;"), ("b/x.y.c", "int b;"), ("@at.c", "int at;")];
    check(
        &files,
        expect![[r#"
            $ altitude build -c hello.c a/x.y.c @at.c && altitude build hello.o @at.o && ls -A
            @at.c
            @at.o
            a
            a.out
            b
            hello.c
            hello.o
            x.y.o
            $ altitude build hello.c a/x.y.c b/x.y.c -o a/all && a/all
            hello
            $ altitude build -c a/x.y.c b/x.y.c
            error: `x.y.o` would be written twice
            [exit 2]
            $ umask 027; altitude build -c hello.c; altitude build hello.o; stat -c %a hello.o a.out
            640
            750
        "#]],
    );
}

#[test]
fn a_failure_leaves_everything_as_it_was() {
    let files = [
        HELLO,
        ("bad.c", "int x = ;"),
        ("worse.c", "int y = z;"),
        ("unlinked.c", "int absent(void); int main(void) { return absent(); }"),
        ("hello.o", "old\n"),
        ("hello.d", "old\n"),
        ("a.out", "old\n"),
    ];
    check(
        &files,
        expect![[r#"
            $ altitude build -MD -c hello.c bad.c worse.c 2>log; echo $?; grep ^error log
            1
            error: expected an expression, found `;`
            error: `z` is not declared
            $ altitude build -MD unlinked.c 2>log; echo $?; grep -c 'undefined.*absent' log; tail -1 log
            1
            1
            error: cannot link: `cc` failed (exit status: 1)
            $ altitude build missing.c
            error: cannot read `missing.c`: No such file or directory (os error 2)
            [exit 1]
            $ altitude build hello.c -o nowhere/hello
            error: cannot write `nowhere/hello`: No such file or directory (os error 2)
            [exit 1]
            $ altitude build hello.c -o .
            error: `.` is a directory
            [exit 2]
            $ cat hello.o hello.d a.out; ls -A
            old
            old
            old
            a.out
            bad.c
            hello.c
            hello.d
            hello.o
            log
            unlinked.c
            worse.c
        "#]],
    );
}

#[test]
fn inputs_are_never_overwritten() {
    check(
        &[HELLO],
        expect![[r#"
            $ altitude build hello.c -o ./hello.c
            error: `./hello.c` is an input, and would be overwritten
            [exit 2]
            $ ln -s hello.c link; altitude build -c hello.c -o link
            error: `link` is an input, and would be overwritten
            [exit 2]
            $ altitude build -c hello.c -MD -MF hello.c
            error: `hello.c` is an input, and would be overwritten
            [exit 2]
            $ altitude build -c hello.c; altitude build hello.o -o hello.o
            error: `hello.o` is an input, and would be overwritten
            [exit 2]
            $ altitude build hello.o hello.c -fsyntax-only -w && altitude build hello.o && ./a.out
            hello
        "#]],
    );
}

#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    check(
        &[HELLO],
        expect![[r#"
            $ mkfifo pipe; timeout 20 cat pipe >copy.o & altitude build -c hello.c -o pipe; wait
            $ test -p pipe && altitude build copy.o && ./a.out
            hello
        "#]],
    );
}

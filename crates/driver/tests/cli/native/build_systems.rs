//! What autoconf, libtool, CMake and Meson ask of a compiler. `cargo xtask projects` runs the real ones.

use expect_test::expect;

use super::{HELLO, check};

#[test]
fn the_name_of_one_word_is_the_same_command() {
    check(
        &[HELLO],
        expect![[r#"
            $ ln -s "$(command -v altitude-cc)" link; ./link hello.c && ./a.out
            hello
            $ altitude-cc -m32 hello.c
            error: `-m32` changes what is built, and Altitude cannot honour it
            [exit 2]
            $ cp "$(command -v altitude-cc)" alone; ./alone hello.c
            error: cannot start the `altitude` that belongs beside `altitude-cc`: No such file or directory (os error 2)
            [exit 1]
        "#]],
    );
}

#[test]
fn the_version_is_altitudes_and_then_that_of_cc() {
    check(
        &[],
        expect![[r#"
            $ altitude-cc --version >text; head -2 text | sed 's/[0-9][0-9.]*/N/'
            altitude N
            It takes gcc's flags, and leaves preprocessing, assembling and linking to the system's cc:
            $ grep -cF "$(cc --version | sed -n 2p)" text
            1
            $ altitude-cc -v 2>text; head -1 text | cut -c 1-8; grep -c '^Target: ' text
            altitude
            1
            $ altitude=$(command -v altitude); PATH= $altitude build --version | wc -l
            1
        "#]],
    );
}

#[test]
fn the_help_names_the_flag_that_makes_overflow_wrap() {
    check(
        &[],
        expect![[r#"
            $ altitude-cc -v --help | grep -o -e -fwrapv
            -fwrapv
        "#]],
    );
}

#[test]
fn questions_on_the_toolchain_get_its_answers() {
    check(
        &[("tools/crt1.o", "")],
        expect![[r#"
            $ for flag in -dumpmachine -dumpversion -dumpfullversion -print-search-dirs -print-prog-name=ld --print-file-name=libc.so -print-multi-os-directory; do cc $flag >expected; altitude-cc -O2 $flag | cmp - expected; done
            $ altitude-cc -B tools/ --print-file-name crt1.o
            tools/crt1.o
            $ altitude-cc --sysroot=/elsewhere -print-sysroot
            /elsewhere
            $ altitude-cc -print-nonsense 2>&1 | tail -1
            error: cannot ask about the toolchain: `cc` failed (exit status: 1)
        "#]],
    );
}

#[test]
fn a_verbose_build_shows_the_search_paths_and_the_link() {
    check(
        &[HELLO, ("headers/a.h", "")],
        expect![[r#"
            $ altitude-cc -v -MD -Iheaders -c hello.c 2>log; grep -A1 '^#include <...> search' log; ls
            #include <...> search starts here:
             headers
            headers
            hello.c
            hello.d
            hello.o
            log
            $ altitude-cc -v hello.o 2>log && ./a.out && grep -c 'crt1.o .* -lc ' log
            hello
            1
        "#]],
    );
}

#[test]
fn the_linker_can_be_asked_for_its_version() {
    check(
        &[("a.out", "old\n")],
        expect![[r#"
            $ altitude-cc -Wl,--version >text 2>/dev/null && ld --version | cmp - text; cat a.out; ls -A
            old
            a.out
            text
        "#]],
    );
}

#[test]
fn a_sysroot_has_the_headers_and_the_libraries() {
    check(
        &[("root/usr/include/only.h", "int only;\n"), ("f.c", "#include <only.h>\n")],
        expect![[r#"
            $ altitude-cc --sysroot root -c f.c && mkdir root/own && ar rc root/own/libonly.a f.o
            $ altitude-cc --sysroot=root -r -u only -L=/own -lonly -o all.o && nm all.o | grep -c 'B only'
            1
        "#]],
    );
}

#[test]
fn debians_hardened_flags_are_taken() {
    check(
        &[HELLO],
        expect![[r#"
            $ altitude-cc -g -O2 -Werror=implicit-function-declaration -ffile-prefix-map=$PWD=. -flto=auto -ffat-lto-objects -fstack-protector-strong -fstack-clash-protection -Wformat -Werror=format-security -Wdate-time -D_FORTIFY_SOURCE=2 -Wl,-z,relro -Wl,-z,now hello.c && ./a.out
            hello
        "#]],
    );
}

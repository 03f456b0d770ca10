//! The limits that are the command's own, or the interpreters'. Each language tests its own.

use expect_test::expect;

use crate::{altitude, check, folder_with, outcome, transcript};

#[test]
fn a_huge_file_is_not_read_to_its_end() {
    let folder = folder_with("a.src", "");
    let file = std::fs::File::create(folder.path().join("a.src")).unwrap();
    file.set_len(1 << 36).unwrap();
    let told = transcript(&altitude(folder.path(), "pipeline a.src"));
    assert_eq!(told, "error: `a.src` is larger than 256 MiB\n[exit 1]\n");
}

#[test]
fn one_object_is_under_two_gibibytes_and_all_under_four() {
    let text = "#include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            for (long i = 0; i < 4; i++) putchar(malloc((1L << 31) - i * 4096) ? '+' : '-');
        }";
    check(
        "run a.c -O0",
        text,
        expect![[r#"
        -++-
    "#]],
    );
}

#[test]
fn the_locals_of_all_calls_are_under_a_gibibyte() {
    let told = outcome("run a.src -O0", "function down() { char a[1 << 28]; down() }; down()");
    assert!(told.contains("the calls in progress need more than 1 GiB"), "{told}");
}

#[test]
fn a_token_may_be_of_any_length() {
    let (name, text) = ("aö".repeat(50_000), "a\\n*ö".repeat(50_000));
    let function = format!("function f() {{\nprint(\"{text}\")\nreturn\n}} # {text}");
    for (file, program) in [
        ("a.c", format!("char *{name} = \"{text}\"; /* {text} */")),
        ("a.src", format!("print(\"{text}\") /* {text} */")),
        ("a.bril", format!("@main {{}} # {text}")),
        ("a.lir", function.clone()),
        ("a.ssa", function),
    ] {
        assert_eq!(outcome(&format!("pipeline {file} --emit none"), program), "", "{file}");
    }
}

//! The attributes, pragmas and `asm` labels that are refused or unknown.

use expect_test::{Expect, expect};

use crate::{altitude, folder_with, transcript};

/// Compiles `source`, which may include the system header `system.h`, and shows each message with
/// its place.
#[track_caller]
fn check(header: &str, source: &str, expected: Expect) {
    let folder = folder_with("a.c", source);
    std::fs::write(folder.path().join("system.h"), header).unwrap();
    let shown = transcript(&altitude(folder.path(), "build -fsyntax-only -isystem . a.c"));
    let is_heading = |line: &&str| {
        line.starts_with(['w', 'u', 'e', '[']) || line.contains(".c:") || line.contains(".h:")
    };
    let lines = shown.lines().filter(is_heading).map(|line| format!("{}\n", line.trim()));
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn unknown_ones_get_a_warning_wherever_they_stand() {
    check(
        "",
        "#pragma GCC diagnostic push
#pragma frobnicate
struct __attribute__((tag)) s { int m __attribute__((member)); };
enum { E __attribute__((enumerator, deprecated)) };
int f(int *__attribute__((pointer)) p __attribute__((parameter, __unused__))) {
  l: __attribute__((label)); [[statement]]; _Pragma(\"GCC inner\")
  int x __asm__(\"y\") = 0;
  return (int __attribute__((type)))x;
}",
        expect![[r#"
            warning: the unknown `#pragma frobnicate` is ignored [-Wunknown-pragmas]
            ╭─[ a.c:2:9 ]
            warning: the unknown `#pragma GCC inner` is ignored [-Wunknown-pragmas]
            ╭─[ a.c:6:45 ]
            warning: the unknown attribute `tag` is ignored [-Wattributes]
            ╭─[ a.c:3:23 ]
            warning: the unknown attribute `member` is ignored [-Wattributes]
            ╭─[ a.c:3:54 ]
            warning: the unknown attribute `enumerator` is ignored [-Wattributes]
            ╭─[ a.c:4:25 ]
            warning: the unknown attribute `pointer` is ignored [-Wattributes]
            ╭─[ a.c:5:27 ]
            warning: the unknown attribute `parameter` is ignored [-Wattributes]
            ╭─[ a.c:5:54 ]
            warning: the unknown attribute `label` is ignored [-Wattributes]
            ╭─[ a.c:6:21 ]
            warning: the unknown attribute `statement` is ignored [-Wattributes]
            ╭─[ a.c:6:32 ]
            warning: the unknown attribute `type` is ignored [-Wattributes]
            ╭─[ a.c:8:30 ]
            warning: an `asm` label on an automatic variable is ignored
            ╭─[ a.c:7:7 ]
        "#]],
    );
}

#[test]
fn what_has_an_effect_is_refused_even_if_unused_in_a_system_header() {
    check(
        "#pragma scalar_storage_order middle-endian
#pragma GCC optimize(\"trapv\")
#pragma weak
typedef void __attribute__((ms_abi)) callback(int);
static inline __attribute__((used, naked)) void bare(void) {}
register long stack __asm__(\"rsp\");",
        "#include <system.h>
void f(void (*p)(int) __attribute__((ms_abi)));
__attribute__((target(\"fpmath=387\"))) void g(void) {}",
        expect![[r#"
            unsupported: this `#pragma scalar_storage_order`
            ╭─[ ./system.h:1:9 ]
            unsupported: the `optimize` option `trapv`
            ╭─[ ./system.h:2:9 ]
            unsupported: this `#pragma weak`
            ╭─[ ./system.h:3:9 ]
            unsupported: the attribute `ms_abi`
            ╭─[ ./system.h:4:29 ]
            unsupported: the attribute `naked`
            ╭─[ ./system.h:5:36 ]
            unsupported: a global register variable
            ╭─[ ./system.h:6:15 ]
            unsupported: the attribute `ms_abi`
            ╭─[ a.c:2:38 ]
            unsupported: the `target` option `fpmath=387`
            ╭─[ a.c:3:16 ]
            [exit 3]
        "#]],
    );
}

#[test]
fn what_has_no_effect_until_it_is_used_may_be_declared() {
    check(
        "void f(void) __attribute__((section(\"s\"), constructor, unheard_of));
static void g(void) __attribute__((weakref, alias(\"h\")));
static inline __attribute__((naked)) void i(void) {}
#pragma scalar_storage_order little-endian
#pragma GCC target(\"avx2\")",
        "#include <system.h>\nint main(void) { return sizeof &f; }",
        expect![""],
    );
}

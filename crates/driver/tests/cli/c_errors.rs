//! C that is invalid, unsupported, too large, or that traps.

use expect_test::{Expect, expect};

use crate::{check, outcome};

/// Checks the place and first line of each message about `program`, and the exit status.
#[track_caller]
fn check_headlines(program: &str, expected: Expect) {
    let shown = outcome("pipeline a.c --emit none", program);
    let (mut headlines, mut waiting) = (String::new(), None);
    for line in shown.lines() {
        if let Some((_, place)) = line.split_once("╭─[ ") {
            headlines +=
                &format!("{} {}\n", place.trim_end_matches(" ]"), waiting.take().unwrap_or(""));
        } else if !line.starts_with([' ', '─']) {
            headlines.extend(waiting.replace(line).map(|line| format!("{line}\n")));
        }
    }
    expected.assert_eq(&(headlines + waiting.unwrap_or("")));
}

#[test]
fn an_error_points_past_headers_and_macros_into_the_line_as_written() {
    check(
        "pipeline a.c",
        "#include <stdio.h>\nint count;\nint f(void) { return   EOF /* -1 */ + cuont; }",
        expect![[r#"
            error: `cuont` is not declared
               ╭─[ a.c:3:39 ]
               │
             3 │ int f(void) { return   EOF /* -1 */ + cuont; }
               │                                       ──┬──
               │                                         ╰──── here
               │
               │ Help: did you mean `count`?
            ───╯
            [exit 1]
        "#]],
    );
}

#[test]
fn the_parser_goes_on_after_an_error() {
    check_headlines(
        "int f(void) { return 1 +; }
int g(void) { int 3; if (1) else; }
int h[2;",
        expect![[r#"
            a.c:1:25 error: expected an expression, found `;`
            a.c:2:19 error: expected a name, found `3`
            a.c:2:29 error: this `else` belongs to no `if`
            a.c:3:8 error: expected `]`, found `;`
            [exit 1]"#]],
    );
}

#[test]
fn the_preprocessor_has_its_say() {
    check_headlines(
        "#error no\n#include \"absent.h\"",
        expect![[r#"
        error: a.c:1:2: #error no
        error: a.c:2:10: absent.h: No such file or directory
        [exit 1]"#]],
    );
}

#[test]
fn declarations() {
    check_headlines(
        "int a; long a;
static int b; int b;
int c = 1, c = 2;
int d = a;
void e[2];
signed float f;
restrict int g;
_Alignas(1) int h;
typedef _Alignas(8) int i;
int j[const 2];
int k = {};
int l[2] = {[2] = 1};
enum { M = 2147483647, N };
struct o { int x, x; };
struct p { int x : 33; };
struct q { int x[]; int y; };
_Static_assert(sizeof(int) == 2, \"small\");",
        expect![[r#"
            a.c:1:13 error: `a` is `long` here, but was `int`
            a.c:2:19 error: `b` is `static` in only one of its declarations
            a.c:3:12 error: `c` is defined twice
            a.c:4:9 error: a static object must be initialized with a constant
            a.c:5:6 error: an array cannot hold `void`, which has no size
            a.c:6:1 error: these words together do not name a type
            a.c:7:1 error: only a pointer can be `restrict`
            a.c:8:17 error: `_Alignas` cannot make an alignment smaller
            a.c:9:25 error: `i` cannot have `_Alignas` with this storage class
            a.c:10:5 error: only a parameter's first brackets can hold qualifiers
            a.c:11:9 error: `int` needs a value between its braces
            a.c:12:14 error: `int [2]` has no such element
            a.c:13:24 error: this enumerator counts past the largest `int`
            a.c:14:19 error: there are two members named `x`
            a.c:15:20 error: this width must be from 1 to 32
            a.c:16:16 error: an array without a length must be the last member of a struct, and not its only one
            a.c:17:16 error: this static assertion fails: "small"
            [exit 1]"#]],
    );
}

#[test]
fn functions() {
    check_headlines(
        "int a(int x) { int x; }
int b() {} int b(int);
int c(int); int c() {}
int d(x) int x; int x; {}
int e(int x[*]) {}
int f(void) { return g(); } double g(void);
int h(void)[2];",
        expect![[r#"
            a.c:1:20 error: `x` is declared twice in one scope
            a.c:2:16 error: the parameters differ from those of this function's definition
            a.c:3:17 error: the parameters differ from those of this function's prototype
            a.c:4:21 error: `x` is declared twice in one scope
            a.c:5:11 error: `[*]` is only for a prototype
            a.c:6:22 warning: `g` is called without being declared [-Wimplicit-function-declaration]
            a.c:6:36 error: `g` is `double (void)` here, but was `int ()`
            a.c:7:5 error: a function cannot return `int [2]`
            [exit 1]"#]],
    );
}

#[test]
fn expressions() {
    check_headlines(
        "struct s { int bits : 1; } s; struct t *t; const int c; void v(int); void f(int *p) {
c = 1;
p * 2;
p = 1.0;
s.bit;
&s.bits;
t + 1;
v();
1 + v(1);
s ? 1 : 2;
(struct s)1;
_Generic(1, long: 1, long: 2, default: 3);
_Generic(1, void: 1, default: 3);
register int r[2]; p = r;
p = 1; }",
        expect![[r#"
            a.c:2:1 error: this cannot be assigned: it is `const`, or has a member that is
            a.c:3:1 error: this operator does not take `int *` and `int`
            a.c:4:5 error: `double` is used where `int *` is needed
            a.c:5:3 error: `struct s` has no member `bit`
            a.c:6:1 error: a bit-field has no address
            a.c:7:1 error: this needs the size of `struct t`, which is not known here
            a.c:8:1 error: this function takes 1 argument, but is given 0
            a.c:9:1 error: this operator does not take `int` and `void`
            a.c:10:1 error: a condition must be a number or a pointer, not `struct s`
            a.c:11:1 error: `int` cannot be cast to `struct s`
            a.c:12:28 error: `_Generic` has two results for one type
            a.c:13:19 error: `_Generic` chooses only among types of a fixed size
            a.c:14:24 error: a `register` variable has no address
            a.c:15:5 warning: `int` is used where `int *` is needed, without a cast [-Wint-conversion]
            [exit 1]"#]],
    );
}

#[test]
fn jumps() {
    check_headlines(
        "void f(int n) {
break;
case 1:;
switch (n) { case 1 ... 5: case 3: continue; }
twice: twice:
{ __label__ own; own:; } goto own;
goto inside; ({ inside: 1; });
goto past; int a[n]; past:; }",
        expect![[r#"
            a.c:2:1 error: `break` is only for loops and switches
            a.c:3:6 error: this label is not in a `switch`
            a.c:4:36 error: `continue` is only for loops
            a.c:4:33 error: this `switch` has two cases for 3
            a.c:5:8 error: this function has two labels of this name
            a.c:6:31 error: this function has no label `own`
            a.c:7:6 error: this jumps into an expression
            a.c:8:6 error: this jumps into the scope of an array of variable length
            [exit 1]"#]],
    );
}

#[test]
fn unsupported_types_are_refused_where_they_are_used() {
    check_headlines(
        "_Float16 h; _Decimal64 d; float __attribute__((vector_size(4))) v, pass(typeof(v));
void f(void) {
h + 1;
-d;
pass(v);
struct { __int128 bits : 1; } s; }",
        expect![[r#"
            a.c:3:1 unsupported: computing with `_Float16`
            a.c:4:2 unsupported: computing with `_Decimal64`
            a.c:5:6 unsupported: passing or returning `vector of 1 float` by value
            a.c:6:19 unsupported: a bit-field of `__int128`
            [exit 3]"#]],
    );
}

#[test]
fn a_big_endian_record_has_only_integers_bytes_and_records() {
    check_headlines(
        "#pragma scalar_storage_order big-endian
struct a { double d; int bits : 3; short row[2]; char fine[2]; };
struct b { int i; } b; int *p = &b.i;",
        expect![[r#"
            a.c:2:19 unsupported: this kind of member in a big-endian record
            a.c:2:26 unsupported: this kind of member in a big-endian record
            a.c:2:42 unsupported: this kind of member in a big-endian record
            a.c:3:33 error: an integer in a big-endian record has no address
            [exit 1]"#]],
    );
}

#[test]
fn other_unsupported_constructs() {
    check_headlines(
        "int kept __attribute__((noinit)) = 1; void f(int n) {
__asm__(\"nop\" ::: \"rsp\");
int inner(void) { return n; }
struct { int a[n]; } s;
__builtin_apply_args();
goto *({ here: &&here; }); }",
        expect![[r#"
            a.c:1:25 unsupported: the attribute `noinit`
            a.c:2:1 unsupported: assembly that clobbers the stack pointer
            a.c:3:1 unsupported: a function inside another
            a.c:4:14 unsupported: a member of variable size
            a.c:5:1 unsupported: the builtin `__builtin_apply_args`
            a.c:6:18 unsupported: `goto *` with the address of a label inside an expression
            [exit 3]"#]],
    );
}

#[test]
fn limits_on_sizes() {
    check_headlines(
        "char a[1L << 62][2];
char b[1L << 32] = {[1L << 31 | 1] = 1};
char c[] = {[0 ... 1L << 31] = 1};
_Alignas(1 << 29) char d;",
        expect![[r#"
            a.c:1:6 error: this array is too large
            a.c:2:38 unsupported: an initializer for more than 2 GiB
            a.c:3:14 unsupported: an initializer for more than 2 GiB
            a.c:4:10 error: an alignment must be a power of two, up to 2²⁸
            [exit 1]"#]],
    );
}

#[test]
fn limit_on_nesting() {
    let nested = |depth| format!("int x = {}1{};", "(".repeat(depth), ")".repeat(depth));
    check_headlines(&nested(10_000), expect![[""]]);
    check_headlines(
        &nested(10_001),
        expect![[r#"
        error: brackets nest more than 10000 deep here
        [exit 1]"#]],
    );
}

#[test]
fn limit_on_errors() {
    let said = outcome("pipeline a.c", format!("void f(void) {{\n{}}}", "1 = 2;\n".repeat(30)));
    assert_eq!(said.matches("error:").count(), 20);
}

#[test]
fn a_use_after_free_traps_with_its_line_and_callers() {
    check(
        "run a.c -O0",
        "#include <stdlib.h>
int first(int *p) { return *p; }
int main(void) { int *p = malloc(4); free(p); return first(p); }",
        expect![[r#"
            trap: use after free: read of memory that was freed
               ╭─[ a.c:2:28 ]
               │
             2 │ int first(int *p) { return *p; }
               │                            ─┬
               │                             ╰── here
            ───╯
              in first, called at a.c:3:54
              in main
            [exit 4]
        "#]],
    );
}

#[test]
fn a_missing_library_function_is_refused_only_when_called() {
    check(
        "run a.c",
        "#include <unistd.h>\nint main(int argc, char **argv) { return argc > 1 ? fork() : getpid(); }",
        expect![[r#"
            unsupported: a call of the external function `getpid`
               ╭─[ a.c:2:62 ]
               │
             2 │ int main(int argc, char **argv) { return argc > 1 ? fork() : getpid(); }
               │                                                              ────┬───
               │                                                                  ╰───── here
            ───╯
              in main
            [exit 3]
        "#]],
    );
}

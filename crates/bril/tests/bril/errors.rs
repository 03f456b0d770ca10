//! What is refused, and in which words.

use expect_test::expect;

use crate::check;

#[test]
fn nothing_to_read() {
    check(
        "",
        expect![[r#"
            1:1: error: the program has no functions
        "#]],
    );
    check(
        "@main { print x",
        expect![[r#"
            1:15: error: expected `;`, but the file ends
        "#]],
    );
}

#[test]
fn syntax_errors_are_recovered_from() {
    check(
        "@main {
           a: int = const;
           b: int = add a 1;
           c: int const 2;
           .label print $;
         }
         main {}
         @f(a int) {}",
        expect![[r#"
            2:26: error: expected a number, a character, `true` or `false`, found `;`
            3:27: error: expected a variable, found `1` (operands are variables: give the number a name with `const` first)
            4:19: error: expected `=`, found `const`
            5:19: error: expected `:` after the label, found `print`
            7:10: error: expected a function, such as `@main`, found `main`
            8:15: error: expected `:` and the parameter's type, found `int`
        "#]],
    );
}

#[test]
fn names_and_shapes() {
    check(
        "@main {
           jmp .dnoe;
           call @helpr;
           call @helper;
           x: int = ad x x;
           x: int = add x;
           x: flaot = const 1;
           x: int = lt x x;
           x: int = print x;
           add x x;
           p: int = alloc x;
           ret x;
         .done:
         }
         @helper(n: int) { .a: .a: }
         @other(n: int, n: int) {}",
        expect![[r#"
            2:12: error: there is no label `.dnoe` in this function (did you mean `done`?)
            3:12: error: there is no function `@helpr` (did you mean `helper`?)
            4:12: error: `@helper` takes 1 argument, not 0
            5:12: error: there is no operation `ad` (did you mean `add`?)
            6:12: error: `add` takes 2 arguments, not 1
            7:12: error: there is no type `flaot` (did you mean `float`?)
            8:12: error: `lt` gives `bool`, not `int`
            9:12: error: `print` gives no result to assign
            10:12: error: `add` needs a variable for its result
            11:12: error: `alloc` needs a pointer type for its result, such as `ptr<int>`
            12:12: error: `ret` takes 0 arguments, not 1
            15:32: error: `.a` is defined twice
            16:25: error: `n` is defined twice
        "#]],
    );
    check(
        "@f {}\n@f {}",
        expect![[r#"
            2:1: error: `@f` is defined twice
        "#]],
    );
}

#[test]
fn types() {
    check(
        "@main(count: int, p: ptr<bool>) {
           a: int = const 9223372036854775808;
           b: bool = const 1;
           c: float = fadd count count;
           store p count;
           free count;
           d: int = ptradd count count;
           print cuont;
         }",
        expect![[r#"
            2:12: error: this value does not fit `int`
            3:12: error: this value does not fit `bool`
            4:12: error: `count` has type `int`, but `float` is needed here
            5:12: error: `count` has type `int`, but `bool` is needed here
            6:12: error: `count` has type `int`, but a pointer is needed here
            7:12: error: `int` is not a pointer type
            8:12: error: `cuont` is not defined (did you mean `count`?)
        "#]],
    );
}

#[test]
fn other_extensions_are_unsupported() {
    check(
        "@main { speculate; x: any = const 1; }",
        expect![[r#"
            1:9: unsupported: speculative execution (`speculate`)
            1:20: unsupported: the dynamic type `any`
        "#]],
    );
    check(
        "@main(p: ptr<int>) { print p; }",
        expect![[r#"
            1:22: unsupported: printing a pointer
        "#]],
    );
    check(
        "from \"lib.bril\" import @f as @g;\n@main { call @g; }",
        expect![[r#"
            1:1: unsupported: importing
        "#]],
    );
}

#[test]
fn deep_types_are_refused() {
    check(
        &format!("@main(p: {}int) {{}}", "ptr<".repeat(1_000_000)),
        expect![[r#"
            1:410: error: pointer types cannot nest more than 100 deep
        "#]],
    );
}

#[test]
fn any_damage_gives_valid_code_or_located_errors() {
    let words: Vec<&str> = "@f ( n : int ) : ptr < int > { p : ptr < int > = alloc n ; .top : \
        q = ptradd p n ; store q n ; v = load q ; set s v ; s = get ; c : bool = lt s n ; \
        br c .top .end ; .end : k = const 'k' ; print k c ; r = call @f s ; free r ; ret q ; }"
        .split(' ')
        .collect();
    assert!(altitude_bril::parse(&words.join(" "), None).is_ok());
    for position in 0..words.len() {
        for replacement in words.iter().chain(&[""]) {
            let mut damaged = words.clone();
            damaged[position] = replacement;
            let text = damaged.join(" ");
            match altitude_bril::parse(&text, None) {
                Ok(module) => assert_eq!(altitude_lir::verify(&module), Ok(()), "{text}"),
                Err(errors) => assert!(errors.iter().all(|e| e.span().end() <= text.len())),
            }
        }
    }
}

//! WebAssembly: on wasmi, and under Node with the host in `examples/`.

use std::process::Command;

use expect_test::expect;

use crate::{altitude, check, folder_with, outcome, root, transcript};

/// Checks that the program does under Node, and on wasmi, what it does in the interpreter.
fn check_hosts(name: &str, program: &str, args: &str) {
    let folder = folder_with(name, program);
    let expected = altitude(folder.path(), &format!("run {name} -- {args}"));
    let built = altitude(folder.path(), &format!("pipeline {name} --emit wasm -o a.wasm"));
    assert_eq!(transcript(&built), "");
    let mut node = Command::new("node");
    node.current_dir(folder.path()).arg(root().join("examples/host.mjs")).arg("a.wasm");
    let under_node = node.args(args.split_whitespace()).output().expect("Node is installed");
    let on_wasmi = altitude(folder.path(), &format!("run {name} --at wasm -- {args}"));
    assert_eq!(transcript(&under_node), transcript(&on_wasmi), "{name} {args}");
    assert_eq!((on_wasmi.stdout, on_wasmi.status), (expected.stdout, expected.status));
}

#[test]
fn the_examples_run_under_node() {
    for (name, args) in
        [("clamp.src", "205"), ("clamp.src", "x=z"), ("matmul.src", ""), ("divide.src", "7 0")]
    {
        let program = std::fs::read_to_string(root().join("examples").join(name)).unwrap();
        check_hosts(name, &program, args);
    }
}

#[test]
fn node_prints_floats_as_c_does() {
    let program = r#"
        function f(x: f64, c: i32) {
            print("{general} {precise} {char}\n", x, x, c)
            return
        }
        entry f(x: general, c: char)"#;
    for x in ["-0", "1234.125", "999999.5", "0.000003814697265625", "1e-320", "-1e100", "inf"] {
        check_hosts("a.lir", program, &format!("{x} é"));
    }
}

#[test]
fn freed_memory_is_reused() {
    let program = r#"
        #include <stdlib.h>
        int main(void) {
            unsigned long highest = 0, first = (unsigned long) malloc(1);
            for (int round = 0; round < 300; round++) {
                char *volatile block = malloc(1000 + round);
                if ((unsigned long) block > highest) highest = (unsigned long) block;
                free(block);
            }
            return highest - first > 4096;
        }"#;
    let folder = folder_with("a.c", program);
    assert_eq!(transcript(&altitude(folder.path(), "run a.c --at wasm")), "");
    altitude(folder.path(), "pipeline a.c --emit wasm -o a.wasm");
    let mut node = Command::new("node");
    node.arg(root().join("examples/host.mjs")).arg(folder.path().join("a.wasm"));
    assert_eq!(transcript(&node.output().unwrap()), "");
}

#[test]
fn the_library_and_the_module_call_each_other() {
    let program = r#"
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int memory = 3;
        int (*say)(FILE *, const char *, ...) = fprintf;
        int (*old)();
        FILE **stream = &stdout;
        int twice(int x) { return 2 * x; }
        int order(const void *a, const void *b) { return strcmp(*(char **) a, *(char **) b); }
        void last(void) { puts("last"); }
        int main(void) {
            char *words[] = { "pear", strdup("apple"), "fig" };
            _Alignas(256) char aligned;
            atexit(last);
            qsort(words, 3, sizeof *words, order);
            old = twice;
            say(*stream, "%s %s %s %d %.1f\n", words[0], words[1], words[2], old(memory), 0.5);
            printf("%d\n", (int) ((size_t) aligned_alloc(4096, 8) % 4096 + (size_t) &aligned % 256));
            exit(7);
        }"#;
    check(
        "run a.c --at wasm -O0",
        program,
        expect![[r#"
        apple fig pear 6 0.5
        0
        last
        [exit 7]
    "#]],
    );
}

#[test]
fn limits_are_traps() {
    let endless = "int f(int n) { volatile char a[4096]; a[0] = n; return f(n + 1) + a[0]; }
                   int main(void) { return f(0); }";
    assert_eq!(outcome("run a.c --at wasm", endless), "trap: stack overflow\n[exit 4]\n");
    let said = outcome("run a.c --at wasm --fuel 1000", "int main(void) { for (;;); }");
    assert_eq!(said, "trap: out of fuel after 1000 steps\n[exit 4]\n");
}

#[test]
fn what_is_lacking_is_named() {
    let programs = [
        ("#include <setjmp.h>\njmp_buf b;\nint main(void) { return setjmp(b); }", "returns twice"),
        ("int fork(void);\n\nint main(void) { return fork(); }", "`fork`"),
        ("\n\nextern int elsewhere; int main(void) { return elsewhere; }", "`elsewhere`"),
        ("\n\nchar vast[1L << 31]; int main(void) { return vast[5]; }", "2 GiB"),
    ];
    for (program, construct) in programs {
        let said = outcome("run a.c --at wasm", program);
        assert!(
            said.contains(construct) && said.contains("a.c:3:") && said.ends_with("[exit 3]\n"),
            "{said}"
        );
    }
}

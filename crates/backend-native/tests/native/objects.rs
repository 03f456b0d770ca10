//! Object files, as the system's linker and tools see them, and listings.

use altitude_backend_native::{Options, assembly, object};
use altitude_base::Sources;
use expect_test::expect;
use tempfile::TempDir;

use crate::run;

/// A directory with `text` compiled to `ours.o`, and with `c` as `main.c`.
pub(crate) fn compile(text: &str, c: &str, options: &Options) -> TempDir {
    let mut sources = Sources::new();
    sources.add("ours.ssa", text);
    let directory = TempDir::new().unwrap();
    let bytes = object(&crate::parse(text), &sources, options).unwrap();
    std::fs::write(directory.path().join("ours.o"), bytes).unwrap();
    std::fs::write(directory.path().join("main.c"), c).unwrap();
    directory
}

const LIBRARY: &str = r#"import function printf(ptr, ...) -> i32
import function nowhere()
import global theirs size 4 align 4 thread_local
global shared size 4 align 4
global mine size 4 align 4 thread_local = "\x05"
internal global format size 16 align 1 constant = "%d %d %d %g\n"
internal global formats size 8 align 8 constant, 0: &format
internal function unused() { call nowhere(); return
}
function report() {
    a: i32 = mine; b: i32 = a + 1; mine = b
    c: i32 = theirs; d: i32 = shared; how: ptr = formats
    call printf(how, b, c, d, 2.5) as (ptr, ..., i32, i32, i32, f64) -> i32
    return
}"#;

#[test]
fn an_object_links_into_an_executable_and_into_a_shared_library() {
    let c = "#include <pthread.h>
        _Thread_local int theirs = 1; extern int shared; void report(void);
        static void *other(void *unused) { report(); return unused; }
        int main(void) {
            pthread_t thread;
            theirs = 2; shared = 3; report(); report();
            return pthread_create(&thread, 0, other, 0) || pthread_join(thread, 0);
        }";
    for shared in [false, true] {
        let options = Options::new().with_shared_library(shared).with_line_tables(true);
        let directory = compile(LIBRARY, c, &options);
        let (at, ours) = (directory.path(), if shared { "./ours.so" } else { "ours.o" });
        if shared {
            run(at, &["cc", "-shared", "-Wl,-z,text", "ours.o", "-o", ours]);
        }
        run(
            at,
            &["cc", "-pie", "-fPIE", "-pthread", "-Wl,-z,text", "main.c", ours, "-o", "program"],
        );
        assert_eq!(run(at, &["program"]), "6 2 3 2.5\n7 2 3 2.5\n6 1 3 2.5\n");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let function = |n: usize| {
        format!("function f{n}() {{ call f{}(); call report(); return \n }}\n", n * 7 % 200)
    };
    let module = crate::parse(&((0..200).map(function).collect::<String>() + LIBRARY));
    let [one, many] = [1, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| object(&module, &Sources::new(), &Options::new()).unwrap())
    });
    assert!(one == many);
}

#[test]
fn an_unwinder_gets_through_our_frames_and_finds_their_lines() {
    let text = "import function trace()
        function inner() {
            call trace()
            return
        }
        function outer() {
            call inner()
            return
        }";
    let c = r#"#include <execinfo.h>
        #include <stdio.h>
        void outer(void);
        void trace(void) {
            void *frames[4];
            if (backtrace(frames, 4) == 4) printf("%p %p", (char *)frames[1] - 1, (char *)frames[2] - 1);
        }
        int main(void) { outer(); }"#;
    let directory = compile(text, c, &Options::new().with_line_tables(true));
    run(directory.path(), &["cc", "-no-pie", "main.c", "ours.o", "-o", "program"]);
    let addresses = run(directory.path(), &["program"]);
    let command: Vec<_> =
        ["addr2line", "-fps", "-e", "program"].into_iter().chain(addresses.split(' ')).collect();
    expect![[r#"
        inner at ours.ssa:3
        outer at ours.ssa:7
    "#]]
    .assert_eq(&run(directory.path(), &command));
}

#[test]
fn a_listing_names_symbols_and_keeps_volatile_accesses() {
    let module = crate::parse(
        "global g size 4 align 4 \n import function h(ptr, ...)
        function f(p: ptr, n: i32) {
            a: i32 = p[4] volatile; b: i32 = p[4] volatile; p[4] = a volatile; p[4] = a volatile
            if n < 0 goto bad else good
        bad:\n trap \"negative\"
        good:\n switch n (1: one, 2: out, 3: one, 4: out, 6: one) else out
        one:\n call h(&g); zero_bytes(p, 1000i64); goto out
        out:\n return
        }",
    );
    let f = module.declarations().find_function("f").unwrap();
    expect![[r#"
        .L0:
            movl    4(%rdi), %eax
            movl    4(%rdi), %ecx
            movl    %eax, 4(%rdi)
            movl    %eax, 4(%rdi)
            testl   %esi, %esi
            js      .L7
        .L1:
            cmpl    $1, %esi
            je      .L5
        .L2:
            cmpl    $3, %esi
            je      .L5
        .L3:
            cmpl    $6, %esi
            je      .L5
        .L4:
            ret
        .L5:
            pushq   %rbx
            movq    %rdi, %rbx
        .L6:
            leaq    g(%rip), %rdi
            xorl    %eax, %eax
            call    h@PLT
            xorl    %esi, %esi
            movl    $1000, %edx
            movq    %rbx, %rdi
            popq    %rbx
            jmp     memset@PLT
        .L7:
            pushq   %rbx
        .L8:
            ud2
    "#]]
    .assert_eq(&assembly(&module, f, &Options::new().with_optimization(true)).unwrap());
}

#[test]
fn zero_extensions_cost_no_instruction() {
    let module = crate::parse(
        "function f(p: ptr, a: i32) -> i64 {
            byte: i8 = *p; wide: i64 = (i64) byte unsigned; p[1] = byte
            index: i32 = a & 255; word: i64 = p[index * 8]
            sum: i64 = wide + word
            return sum
        }",
    );
    let f = module.declarations().find_function("f").unwrap();
    expect![[r#"
        .L0:
            movzbl  (%rdi), %eax
            movb    %al, 1(%rdi)
            movzbl  %sil, %ecx
            addq    (%rdi,%rcx,8), %rax
            ret
    "#]]
    .assert_eq(&assembly(&module, f, &Options::new().with_optimization(true)).unwrap());
}

#[test]
fn each_symbol_has_its_section_type_size_and_binding() {
    let text = r#"import function called()
        import function unused()
        import weak function hook()
        import global theirs size 4 align 4 thread_local
        global variable size 4 align 4 = "\x01"
        global empty size 0 align 1
        global huge size 1000000000 align 8 constant
        weak global text size 4 align 1 constant = "abc"
        hidden global table size 16 align 8 constant, 0: &hook, 8: &memset
        protected global ones size 4 align 4 thread_local = "\x01"
        global zeros size 8 align 8 thread_local
        common global pooled size 24 align 8
        internal global memset size 2 align 2
        function f(p: ptr) { call called(); theirs = 1; zero_bytes(p, 1000i64); return
        }"#;
    let directory = compile(text, "", &Options::new());
    assert!(directory.path().join("ours.o").metadata().unwrap().len() < 4096);
    let table = run(directory.path(), &["objdump", "-t", "ours.o"]);
    // Each line starts with a value of 16 digits. The size of `f` is the code generator's business.
    let entries = table.lines().filter(|line| line.starts_with('0') && !line.contains(".text"));
    let entries = entries.map(|line| line[16..].split_whitespace().collect::<Vec<_>>().join(" "));
    expect![[r#"
        l df *ABS* 0000000000000000 ours.ssa
        l O .bss 0000000000000002 memset.local
        *UND* 0000000000000000 called
        *UND* 0000000000000000 theirs
        *UND* 0000000000000000 memset
        g O .data 0000000000000004 variable
        g O .bss 0000000000000001 empty
        g O .bss 000000003b9aca00 huge
        w O .rodata 0000000000000004 text
        g O .data.rel.ro 0000000000000010 .hidden table
        w *UND* 0000000000000000 hook
        g .tdata 0000000000000004 .protected ones
        g .tbss 0000000000000008 zeros
        O *COM* 0000000000000008 pooled
    "#]]
    .assert_eq(&entries.map(|entry| entry + "\n").collect::<String>());
    assert!(run(directory.path(), &["objdump", "-h", "ours.o"]).contains(".note.GNU-stack"));
}

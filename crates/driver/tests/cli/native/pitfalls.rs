//! The programs of `tests/pitfalls`: each is one way for a compiler to go wrong without a word.

use super::session;
use crate::root;

/// The arguments of `build`, those of the program, and what it prints.
const CASES: &[(&str, &str, &str)] = &[
    ("store-in-loop.c", "", "15\n"),
    ("store-before-load.c", "", "10\n"),
    ("store-in-loop.bril", "3", "1\n2\n0\n"),
    ("setjmp-heap.c", "", "2\n"),
    ("setjmp-restrict.c", "", "2\n"),
    ("setjmp-saved-copy.c", "", "3\n"),
    ("setjmp-tail-call.c", "", "1\n"),
    ("setjmp-vla.c", "", "3\n"),
    ("vla-in-handler.c", "", "500\n"),
    ("vla-longjmp.c", "", "3000 under 50 MB: 1\n"),
    ("unwind-from-signal.c", "", "0\n"),
    ("unwind-early-return.c", "", "0\n"),
    ("overaligned-argument.c overaligned-argument.other.c", "", "1342 0\n3434\n"),
    ("volatile-struct.c", "", "42\n"),
    ("builtin-wrapper.c", "", "2\n"),
    ("own-round.c own-round.other.c -std=c89", "", "5\n"),
    ("inline-address.c inline-address.other.c", "", "1\n"),
    ("enum-mode.c", "", "1 2\n"),
    ("atomic-layout.c", "", "24 16\n"),
    ("c89-scope.c -std=gnu89", "", "7 1\n"),
    ("nan-payload.c", "", "7ff8000000000005\n"),
    ("pragma-byte-order.c", "", "258\n"),
    ("pragma-wrapv.c", "", "-1\n"),
];

/// What `line` shows in a folder with all the programs.
fn among_pitfalls(line: &str) -> String {
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        (entry.file_name().into_string().unwrap(), std::fs::read_to_string(entry.path()).unwrap())
    };
    let files: Vec<_> = root().join("tests/pitfalls").read_dir().unwrap().map(read).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, &**text)).collect();
    session(&files, line).split_once('\n').unwrap().1.into()
}

#[test]
fn each_prints_what_it_should_at_every_level() {
    let mut failures = String::new();
    for (inputs, args, expected) in CASES {
        for level in ["-O0", "-O1", "-O2"] {
            let line =
                format!("altitude build {inputs} {level} -w -lm && timeout 10 ./a.out {args}");
            let shown = among_pitfalls(&line);
            if shown != *expected {
                failures += &format!("$ {line}\n{shown}");
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

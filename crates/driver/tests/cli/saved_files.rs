//! A file as people really save it gives what a clean one gives.

use std::process::Command;

use crate::{altitude, folder_with, root, transcript};

const C: &str = "#include <stdio.h>
#define TWICE(x) \\
    (2 * (x))
int main(void) {
    printf(\"%d\\n\", TWICE(27) + 1);
}
";

/// Each extension, with its sign for a comment and a program that prints 55 when given 10.
fn programs() -> [(&'static str, &'static str, String); 5] {
    let view =
        |name| transcript(&altitude(&root(), &format!("pipeline examples/fib.src --emit {name}")));
    let bril =
        "@main(n: int) {\n    rest: int = const 45;\n    n: int = add n rest;\n    print n;\n}\n";
    [
        ("src", "#", std::fs::read_to_string(root().join("examples/fib.src")).unwrap()),
        ("c", "//", C.into()),
        ("bril", "#", bril.into()),
        ("lir", "#", view("tac")),
        ("ssa", "#", view("ssa")),
    ]
}

#[test]
fn every_language_takes_every_habit() {
    for (extension, comment, clean) in programs() {
        let commented = format!("{comment} déjà vu, 再见\n{clean}");
        let all =
            format!("\u{feff}{}", commented.trim_end().replace('\n', "\r\n").replace("    ", "\t"));
        let variants = [
            ("clean", clean.clone()),
            ("crlf", clean.replace('\n', "\r\n")),
            ("cr", commented.replace('\n', "\r")),
            ("mark", format!("\u{feff}{clean}")),
            ("tabs", clean.replace("    ", "\t")),
            ("unended", clean.trim_end().into()),
            ("commented", commented),
            ("à la \"fois\"", all),
        ];
        for (stem, text) in variants {
            let name = format!("{stem}.{extension}");
            let folder = folder_with(&name, text);
            let mut run = Command::new(env!("CARGO_BIN_EXE_altitude"));
            run.arg("run").arg(folder.path().join(&name)).args(["--", "10"]);
            assert_eq!(transcript(&run.output().unwrap()), "55\n", "{name}");
        }
    }
}

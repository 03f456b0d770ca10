//! The programs in `examples/`.

use crate::run;

pub(crate) fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../examples/{name}.src", env!("CARGO_MANIFEST_DIR")))
        .unwrap()
}

pub(crate) const CASES: &[(&str, &str, &str)] = &[
    ("clamp", "205", "55"),
    ("clamp", "-25", "5"),
    ("clamp", "7", "7"),
    ("coercion", "", "total 7.5 7 1"),
    ("count-up", "x=3", "x = 10"),
    ("count-up", "x=12", "x = 12"),
    ("dag-block", "b=1 c=2 d=4", "a = 3\nb = -1\nc = 1\nd = -1"),
    ("dag-expression", "a=2 b=7 c=3 d=5", "30"),
    ("dag-labels", "a=2 b=3", "p = 5\nq = 5\nr = 25\ns = 25"),
    ("dag-square", "a=2 b=3 c=4", "94"),
    ("dag-sums", "x=2 y=3", "30"),
    ("divide", "-7 2", "-3"),
    ("divide", "1 0", "stopped: division by zero"),
    ("fib", "20", "6765"),
    ("layout", "", "21 12 1.5 9 24"),
    ("matmul", "", "5 2 -1\n8 2 -4\n11 2 -7"),
    ("scopes", "", "2.5\n2\n1"),
    ("short-circuit", "", "true 3\n4"),
    ("stencil", "", "11 14 31"),
    ("unused", "2 3", "5"),
];

#[test]
fn examples_run_as_printed() {
    for &(name, arguments, output) in CASES {
        assert_eq!(run(&example(name), None, arguments), output, "{name}");
    }
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    for &(name, arguments, output) in CASES {
        let text = example(name).replace("\r\n", "\n").replace('\n', "\r\n");
        for count in [1, 3, usize::MAX] {
            let text = format!("\u{FEFF}{}", text.replacen("    ", "\t", count));
            assert_eq!(run(&text, None, arguments), output, "{name} with {count} tabs");
        }
    }
}

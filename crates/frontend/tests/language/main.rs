//! The language from the outside: programs go in, and output, trees or errors come out.

mod errors;
mod functions;
mod inference;
mod limits;
mod memory;
mod programs;
mod robustness;
mod syntax;
mod textbook;
mod trees;
mod values;

use std::fmt::Write;

use altitude_base::{Diagnostic, Span};
use altitude_frontend::{Program, compile};
use altitude_machine::Host;
use expect_test::Expect;

/// The program of a valid `text`, verified.
#[track_caller]
fn program(text: &str, entry: Option<&str>) -> Program {
    let program = compile(text, entry).unwrap_or_else(|errors| panic!("{}", show(text, &errors)));
    altitude_hir::verify(program.module()).unwrap();
    program
}

/// What `text` prints, then its exit status unless that is 0, or why it stopped.
#[track_caller]
fn run(text: &str, entry: Option<&str>, arguments: &str) -> String {
    let (program, mut output) = (program(text, entry), Vec::new());
    let host = Host::new(&mut output).with_args(arguments.split_whitespace()).with_fuel(50_000_000);
    let end = match altitude_hir::run(program.module(), host) {
        Ok(exit) if exit.status() == 0 => String::new(),
        Ok(exit) => format!("exit {}", exit.status()),
        Err(stop) => format!("stopped: {}", stop.message()),
    };
    (String::from_utf8(output).unwrap() + &end).trim_end().into()
}

#[track_caller]
fn check(text: &str, output: &str) {
    check_with(text, "", output);
}

#[track_caller]
fn check_with(text: &str, arguments: &str, output: &str) {
    assert_eq!(run(text, None, arguments), output);
}

#[track_caller]
fn check_errors(text: &str, expected: Expect) {
    let errors = compile(text, None).expect_err("the program is not valid");
    expected.assert_eq(&show(text, &errors));
}

/// Each error with its line and the text that it points at.
fn show(text: &str, errors: &[Diagnostic]) -> String {
    let place = |span: Span| match text.get(span.start()..span.end()) {
        Some(marked) => format!("{} «{marked:.30}» ", text[..span.start()].split('\n').count()),
        None => String::new(),
    };
    let mut shown = String::new();
    for error in errors {
        writeln!(shown, "{}{}", place(error.span()), error.message()).unwrap();
        for (span, label) in error.labels() {
            writeln!(shown, "  {}{label}", place(*span)).unwrap();
        }
        error.help().into_iter().for_each(|help| writeln!(shown, "  help: {help}").unwrap());
    }
    shown
}

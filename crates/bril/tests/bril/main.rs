//! Bril programs, from their text to what they print.

mod errors;
mod json;
mod programs;
mod typing;
mod writing;

use altitude_base::{Diagnostic, Sources, Span};
use altitude_lir::Module;
use altitude_machine::Host;
use expect_test::Expect;

/// Checks what the text form prints, followed by its trap or its errors.
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&outcome(text, altitude_bril::parse(text, None), &[]));
}

fn outcome(text: &str, parsed: Result<Module, Vec<Diagnostic>>, args: &[&str]) -> String {
    let mut sources = Sources::new();
    sources.add("test", text);
    let place = |span: Span| {
        sources.locate(span).map_or(String::new(), |at| format!("{}:{}: ", at.line(), at.column()))
    };
    let describe = |error: &Diagnostic| {
        let help = error.help().map_or(String::new(), |help| format!(" ({help})"));
        format!("{}{error}{help}\n", place(error.span()))
    };
    let module = match parsed {
        Ok(module) => module,
        Err(errors) => return errors.iter().map(describe).collect(),
    };
    altitude_lir::verify(&module).expect("what is accepted is well formed");
    let mut output = Vec::new();
    let stop = altitude_lir::run(&module, Host::new(&mut output).with_args(args)).err();
    let stop = stop.map_or(String::new(), |stop| format!("{}{stop}\n", place(stop.span())));
    String::from_utf8(output).expect("Bril prints UTF-8") + &stop
}

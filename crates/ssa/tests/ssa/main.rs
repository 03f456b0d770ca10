//! Tests of SSA form, through its public API.

mod builder;
mod clean;
mod construct;
mod dead_code;
mod destruct;
mod faults;
mod interpreter;
mod text;

use altitude_ssa::{Function, Module};

/// `body` as the text of a function, with `;` between its lines.
fn function(body: &str) -> String {
    format!("function f(c: bool, n: i32) -> i32 {{\n{}\n}}", body.replace(';', "\n"))
}

fn parse(body: &str) -> Module {
    altitude_ssa::parse(&function(body)).unwrap()
}

/// The lines between the braces of a printed function, without comments.
fn lines(text: impl ToString) -> String {
    let text = text.to_string();
    let inner = text.lines().skip_while(|line| !line.contains('{')).skip(1);
    let inner = inner.take_while(|&line| line != "}");
    inner.map(|line| format!("{}\n", line.split("  #").next().unwrap())).collect()
}

/// The lines of `module`, which must verify.
fn show(module: &Module) -> String {
    altitude_ssa::verify(module).unwrap();
    lines(altitude_ssa::print(module))
}

fn after(body: &str, pass: fn(&mut Function)) -> String {
    let mut module = parse(body);
    module.split_mut().1.into_iter().for_each(|(_, function)| pass(function));
    show(&module)
}

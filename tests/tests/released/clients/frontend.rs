//! A `.src` program, its symbols and its errors.

use altitude_frontend::compile;
use altitude_frontend::hir::{self, machine::Host};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = "function half(x): return x / 2.0";
    let program = compile(text, Some("half")).map_err(|mut errors| errors.remove(0))?;
    let symbols = program.symbols();
    assert!(symbols.symbols(symbols.root()).any(|symbol| &**symbol.name() == "half"));
    let mut output = Vec::new();
    hir::run(program.module(), Host::new(&mut output).with_args(["5"]))?;
    assert_eq!(output, b"2.5\n");

    let errors = compile("int x; int x;", None).err().ok_or("it is declared twice")?;
    assert_eq!(errors[0].span().start(), 11);
    Ok(())
}

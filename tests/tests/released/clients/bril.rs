//! Bril, from text to JSON to text.

use altitude_bril::lir::{self, machine::Host};
use altitude_bril::{parse, parse_json, print, print_json};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let first = |mut errors: Vec<_>| errors.remove(0);
    let module =
        parse("@main(n: int) { square: int = mul n n; print square; }", None).map_err(first)?;
    let module = parse_json(&print_json(&module, None)?, None).map_err(first)?;
    let module = parse(&print(&module, None)?, None).map_err(first)?;
    let mut output = Vec::new();
    lir::run(&module, Host::new(&mut output).with_args(["-9"]))?;
    assert_eq!(output, b"81\n");
    Ok(())
}

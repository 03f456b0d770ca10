//! A module as WebAssembly, in both its formats.

use altitude_backend_wasm::base::Sources;
use altitude_backend_wasm::{compile, ssa};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = ssa::parse("function same(x: f64) -> f64 {\n return x \n}")?;
    let binary = compile(&module, &Sources::new())?;
    assert!(binary.bytes().starts_with(b"\0asm"));
    assert!(binary.text().contains("(export \"same\""));
    Ok(())
}

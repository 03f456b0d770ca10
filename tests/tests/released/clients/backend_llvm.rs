//! A module and one function of it as LLVM IR.

use altitude_backend_llvm::{print, print_function, ssa};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = ssa::parse("function same(x: f64) -> f64 {\n return x \n}")?;
    let id = module.declarations().find_function("same").ok_or("no such function")?;
    let function = print_function(&module, id)?;
    assert!(function.contains("double @same("));
    assert!(print(&module)?.contains(&function));
    Ok(())
}

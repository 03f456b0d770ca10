//! A level folds a constant.

use altitude_passes::base::target::TargetDescription;
use altitude_passes::{Level, Optimizer, hir, ssa};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let optimizer = Optimizer::new(Level::O2, TargetDescription::X86_64);
    assert_eq!(optimizer.lower(hir::Builder::new().finish())?.bodies().count(), 0);
    let mut module = ssa::parse("function f() -> i32 {\n x: i32 = 6 * 7\n return x\n}")?;
    optimizer.optimize(&mut module);
    assert!(ssa::print(&module).to_string().contains("return 42"));
    Ok(())
}

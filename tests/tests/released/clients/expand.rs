//! An expanded program does the same through the C library.

use altitude_expand::base::Sources;
use altitude_expand::ssa::{self, machine::Host};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = ssa::parse(
        "function same(x: i32) -> i32 {\n return x \n}\nentry same(x: decimal) print decimal",
    )?;
    altitude_expand::expand(&mut module, &Sources::new())?;
    let mut output = Vec::new();
    ssa::run(&module, Host::new(&mut output).with_args(["x=-5"]))?;
    assert_eq!(output, b"-5\n");
    Ok(())
}

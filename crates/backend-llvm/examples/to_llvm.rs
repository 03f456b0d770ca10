//! Prints a program as LLVM IR. It calls the C library itself, so it needs no expansion.

use altitude_backend_llvm::ssa;

const PROGRAM: &str = r#"
internal global greeting size 6 align 1 constant = "hello"
import function puts(ptr) -> i32

function main() -> i32 {
    call puts(&greeting)
    return 0
}"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    print!("{}", altitude_backend_llvm::print(&ssa::parse(PROGRAM)?)?);
    Ok(())
}

//! Shows a function's machine code, compiles it into this process, and calls it.

use altitude_backend_native::{Jit, Options, assembly, ssa};

const PROGRAM: &str = "
function larger(a: i64, b: i64) -> i64 {
    is_less: bool = a < b
    result: i64 = select(is_less, b, a)
    return result
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = ssa::parse(PROGRAM)?;
    let id = module.declarations().find_function("larger").ok_or("no such function")?;
    let options = Options::new().with_optimization(true);
    println!("{}", assembly(&module, id, &options)?);

    let address = Jit::new(&module, &options)?.address(id).ok_or("it has no code")?;
    // SAFETY: this is the function's signature, and the JIT never releases its code.
    #[expect(unsafe_code)]
    let larger: extern "C" fn(i64, i64) -> i64 = unsafe { std::mem::transmute(address) };
    println!("larger(-3, 8) = {}", larger(-3, 8));
    Ok(())
}

//! One module as an object file, as assembly, and in memory with a function of the host.

use altitude_backend_native::base::Sources;
use altitude_backend_native::{Jit, Options, assembly, object, ssa};

const PROGRAM: &str = "
import function triple(i32) -> i32

function main(argc: i32) -> i32 {
    result: i32 = call triple(argc)
    return result
}

entry main argv exit";

extern "C" fn triple(x: i32) -> i32 {
    3 * x
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (module, options) = (ssa::parse(PROGRAM)?, Options::new().with_optimization(true));
    let for_library = options.clone().with_line_tables(true).with_shared_library(true);
    assert!(object(&module, &Sources::new(), &for_library)?.starts_with(b"\x7fELF"));
    let main = module.declarations().find_function("main").ok_or("no main")?;
    assert!(assembly(&module, main, &options)?.contains("triple"));
    let jit = Jit::with_host_symbols(&module, &options, &[("triple", triple as *const u8)])?;
    assert!(jit.address(main).is_some());
    assert_eq!(jit.run_main(&["program".into(), "argument".into()])?, 6);
    Ok(())
}

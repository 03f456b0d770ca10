//! Compiles a loop, and prints the module as text.

use altitude_base::{Diagnostic, Sources};

const TRIANGLE: &str = "
    function triangle(n: i32) -> i32 {
    start:
        goto again
    again:
        i: i32 = phi(start: n, again: next)
        sum: i32 = phi(start: 0, again: total)
        total: i32 = sum + i
        next: i32 = i - 1
        if next > 0 goto again else done
    done:
        return total
    }
";

fn main() -> Result<(), Diagnostic> {
    let module = altitude_ssa::parse(TRIANGLE)?;
    print!("{}", altitude_backend_wasm::compile(&module, &Sources::new())?.text());
    Ok(())
}

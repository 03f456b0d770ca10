//! Into SSA form, through dead-code elimination, and out again.

use altitude_ssa::lir;

/// `wasted` feeds only itself, round the loop, and the swap needs a parallel copy on the way out.
const PROGRAM: &str = "
function fibonacci(n: i32) -> i32 {
    var a, b, sum, wasted: i32
    a = 0
    b = 1
    wasted = 1
again:
    if n <= 0 goto done
    sum = a + b
    a = b
    b = sum
    wasted = wasted * 3
    n = n - 1
    goto again
done:
    return a
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = lir::parse(PROGRAM)?.map(|_, function| altitude_ssa::construct(function));
    println!("# As constructed\n{}", altitude_ssa::print(&module));

    for (_, function) in module.split_mut().1 {
        altitude_ssa::eliminate_dead_code(function);
        altitude_ssa::clean_cfg(function);
    }
    altitude_ssa::verify(&module)?;
    println!("# Without dead code\n{}", altitude_ssa::print(&module));

    let module = module.map(|_, function| altitude_ssa::destruct(function));
    println!("# Out of SSA form\n{}", lir::print(&module));
    Ok(())
}

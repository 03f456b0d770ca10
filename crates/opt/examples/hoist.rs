//! A pipeline of one's own, without the pass manager.

use altitude_opt::base::Remarks;
use altitude_opt::{Context, hoist_invariants, number_values, rotate_loops, ssa};

const PROGRAM: &str = "
function scale(p: ptr, n: i32, a: i32, b: i32) {
    var i, factor, element: i32
    i = 0
again:
    if i >= n goto done
    factor = a * b
    element = p[i * 4]
    element = element * factor
    p[i * 4] = element
    i = i + 1
    goto again
done:
    return
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = ssa::lir::parse(PROGRAM)?.map(|_, function| ssa::construct(function));
    let remarks = Remarks::new(true);
    let (declarations, bodies) = module.split_mut();
    for (id, function) in bodies {
        for pass in [rotate_loops, number_values, hoist_invariants] {
            pass(function, &Context::new(declarations, id, &remarks));
            ssa::eliminate_dead_code(function);
            ssa::clean_cfg(function);
        }
    }
    println!("{}", ssa::print(&module));
    for (span, remark) in remarks.take() {
        println!("`{}`: {remark}", &PROGRAM[span.start()..span.end()]);
    }
    Ok(())
}

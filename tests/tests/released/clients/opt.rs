//! Every pass, called by hand.

use altitude_opt::base::Remarks;
use altitude_opt::ssa::{self, machine::Host};
use altitude_opt::{self as opt, Context};

const PROGRAM: &str = "
internal function square(x: i32) -> i32 {
    y: i32 = x * x
    return y
}

function main() -> i32 {
    y: i32 = call square(7)
    return y
}

entry main() exit";

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut module, remarks) = (ssa::parse(PROGRAM)?, Remarks::new(true));
    for pass in [opt::infer_purity, opt::inline, opt::remove_dead_symbols] {
        pass(&mut module, &remarks);
    }
    let passes = [
        opt::simplify,
        opt::promote_slots,
        opt::propagate_constants,
        opt::number_values,
        opt::forward_loads,
        opt::remove_dead_stores,
        opt::remove_tail_recursion,
        opt::thread_jumps,
        opt::rotate_loops,
        opt::unroll_loops,
        opt::widen_counters,
        opt::hoist_invariants,
        opt::promote_scalars,
        opt::reduce_strength,
        opt::convert_ifs,
        opt::split_branches,
        opt::sink,
        opt::lay_out_blocks,
    ];
    let (declarations, bodies) = module.split_mut();
    for (id, function) in bodies {
        passes.iter().for_each(|pass| pass(function, &Context::new(declarations, id, &remarks)));
    }
    ssa::verify(&module)?;
    assert_eq!((module.bodies().count(), remarks.take().is_empty()), (1, false));
    assert_eq!(ssa::run(&module, Host::new(&mut Vec::new()))?.status(), 49);
    Ok(())
}

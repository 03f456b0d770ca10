//! Which functions and globals lead to which.

use std::collections::HashSet;

use altitude_base::{BinOp, Conversion, Symbol};

use crate::{Constant, Function, Module, Op, Value};

/// Visits the symbol of each operand in `function` that is one.
pub fn for_each_symbol(function: &Function, mut visit: impl FnMut(Symbol)) {
    function.for_each_use(|operand, _, _| {
        if let Some(Constant::Symbol(symbol)) = function.as_constant(operand) {
            visit(symbol);
        }
    });
}

/// `roots`, and all that their code and initial data mention, and so on.
pub fn reachable_symbols(
    module: &Module,
    roots: impl IntoIterator<Item = Symbol>,
) -> HashSet<Symbol> {
    let (mut pending, mut reached) = (Vec::from_iter(roots), HashSet::new());
    while let Some(symbol) = pending.pop() {
        match symbol {
            _ if !reached.insert(symbol) => {}
            Symbol::Function(id) if let Some(body) = module.body(id) => {
                for_each_symbol(body, |mentioned| pending.push(mentioned));
            }
            Symbol::Function(_) => {}
            Symbol::Global(id) => {
                let relocations = module.declarations().global(id).relocations();
                pending.extend(relocations.iter().map(|relocation| relocation.target()));
            }
        }
    }
    reached
}

/// The symbol that `value` lies at a constant distance from, and that distance.
#[doc(hidden)]
pub fn symbol_and_offset(function: &Function, mut value: Value) -> Option<(Symbol, i32)> {
    let known = |value| i32::try_from(function.as_scalar(value)?.signed()).ok();
    let mut offset = 0i32;
    while let Some(op) = function.op(value) {
        let step;
        (value, step) = match *op {
            Op::Copy(from) | Op::Convert(Conversion::Bits, _, from) => (from, 0),
            Op::Binary(BinOp::Add, _, from, amount) => (from, known(amount)?),
            Op::Address(at) => {
                let bytes =
                    |(index, width): (_, u32)| known(index)?.checked_mul(width.try_into().ok()?);
                (at.base(), at.index().map_or(Some(0), bytes)?)
            }
            _ => return None,
        };
        offset = offset.checked_add(step)?;
    }
    let Constant::Symbol(symbol) = function.as_constant(value)? else { return None };
    Some((symbol, offset))
}

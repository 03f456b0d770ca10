//! From SSA form to the expression graph.
//!
//! Structuring adds paths that never run, on which a definition no longer dominates its uses. So
//! the function first leaves SSA form, and its variables become values again at the end:
//!
//! 1. `flow` gives every node at most two successors, and the function one exit.
//! 2. `entries` gives every loop one entry.
//! 3. `nesting` arranges the nodes under `if` and `while`. It copies none of them.
//! 4. `values` turns the assignments of that tree into the edges of a graph.
//!
//! | in the flow graph | in the result |
//! | --- | --- |
//! | arms that join, returns from an arm, a loop with one exit | `if` and `while`, and nothing more |
//! | control may want one of two places, as after `a && b` or `break` | a flag, which is often the condition itself |
//! | control may want one of more | a number, which is compared with each in turn |
//! | a `switch` | a binary search |
//! | a loop with several entries | one header, which goes on to the entry whose number it is given |
//! | loops more than 32 deep | one loop with several entries, at that depth |
//! | arms more than 64 deep | a row of `if`s that test the number |
//!
//! So `if` and `while` nest at most 130 deep. There is one structurer, with only those two, since
//! the poorest target has no more. WebAssembly thus gets a flag where it could have had a `br`.

mod entries;
mod excess;
mod flow;
mod nesting;
mod values;

use altitude_base::graph::{Dominators, FlowGraph, LoopForest};
use altitude_base::{Diagnostic, Signature, Span};
use altitude_lir::{Function, Operand, Var};

use self::flow::Flow;
use crate::verifier::check_scalar;
use crate::{Graph, Op};

/// How deep loops nest. Those further in share the innermost.
const LOOP_DEPTH: u32 = 32;

/// The depth from which arms stop taking in what follows them, and stand in a row instead.
const ARM_DEPTH: u32 = 64;

/// The graph of the verified `function`, which has `signature`.
///
/// Its size is linear in that of the function, and `if` and `while` nest at most 130 deep. Vectors
/// are unsupported.
pub fn lower(
    function: &altitude_ssa::Function,
    signature: &Signature,
) -> Result<Graph, Diagnostic> {
    structure(&altitude_ssa::destruct(function), signature)
}

/// As [`lower`], for a verified function that is out of SSA form already.
pub fn structure(function: &Function, signature: &Signature) -> Result<Graph, Diagnostic> {
    for inst in function.blocks().flat_map(|block| function.insts(block)) {
        let mut types = Vec::from_iter(inst.dest().map(|dest| function.ty(dest)));
        inst.op().for_each_operand(|operand| types.push(function.ty(operand)));
        types.into_iter().try_for_each(|ty| check_scalar(ty, inst.span()))?;
    }
    let mut flow = Flow::new(function, signature.result_type());
    let analyse = |flow: &Flow| {
        let graph = FlowGraph::new(flow);
        let dominators = Dominators::new(&graph);
        (LoopForest::new(&graph, &dominators), dominators, graph)
    };
    let (mut loops, mut dominators, mut graph) = analyse(&flow);
    let is_too_deep = loops.loops().any(|id| loops.depth(id) > LOOP_DEPTH);
    if is_too_deep || !loops.irreducible_regions().is_empty() {
        entries::unify(&mut flow, &graph);
        (loops, dominators, graph) = analyse(&flow);
    }
    let temporaries = values::temporaries(&flow, &dominators);
    let tree = nesting::nest(&mut flow, &graph, &loops);
    values::build(function, &flow, temporaries, &tree)
}

/// Structured code that still has variables.
enum Statement {
    Do(Option<Var>, Op<Operand>, Span),
    Trap(Box<str>, Span),
    If(Op<Operand>, [Vec<Statement>; 2], Span),
    DoWhile(Vec<Statement>, Op<Operand>, Span),
}

impl Statement {
    fn assign(var: Var, value: impl Into<Operand>, span: Span) -> Self {
        Self::Do(Some(var), Op::Copy(value.into()), span)
    }
}

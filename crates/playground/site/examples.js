// An example for each topic of docs/guide/teaching.md: a file of `examples/`, and the address to see it at.

/** @type {[topic: string, file: string, state: string][]} */
export const EXAMPLES = [
  ["A tour of the altitudes", "tour.src", "panes=source+cfg+opt&args=10+3"],
  ["scopes, widths and offsets", "scopes.src", "panes=source+symbols"],
  ["the typed tree, Ershov numbers", "dag-block.src", "panes=source+ast&modes=ast:graph"],
  ["the DAG of a basic block", "squares.tac", "panes=source+dag"],
  ["short-circuit code, backpatching", "short-circuit.src", "panes=source+tac+cfg&modes=tac:steps"],
  ["quadruples and triples", "gcd.tac", "panes=source+quads+triples"],
  ["leaders and basic blocks", "gcd.tac", "panes=source+tac+cfg&modes=tac:steps"],
  ["the flow graph", "gcd.tac", "panes=source+cfg"],
  ["live variables", "gcd.tac", "panes=source+cfg+liveness&modes=liveness:steps"],
  ["reaching definitions", "hoist.tac", "panes=source+cfg+reaching&modes=reaching:steps"],
  ["available and very busy expressions", "hoist.tac", "panes=source+available+busy"],
  ["constant propagation", "hoist.tac", "panes=source+cfg+constants&modes=constants:steps"],
  [
    "partial redundancy",
    "hoist.tac",
    "panes=source+tac+cfg&modes=tac:steps&level=passes&passes=lcm",
  ],
  ["dominators and frontiers", "gcd.tac", "panes=source+cfg+dom&modes=dom:steps"],
  ["natural loops", "gcd.tac", "panes=source+cfg+loops"],
  ["SSA construction", "gcd.tac", "panes=source+cfg+ssa&modes=ssa:steps"],
  ["dead code", "unused.src", "panes=source+ssa+opt&modes=opt:steps&level=passes&passes=dce"],
  ["leaving SSA form", "gcd.tac", "panes=source+opt+opt-tac"],
  ["dependences", "stencil-fragment.src", "panes=source+ddg"],
  [
    "graph colouring",
    "hoist.tac",
    "panes=source+interference&modes=interference:graph&registers=2",
  ],
  ["instruction selection, spilling", "spill.src", "panes=source+allocation+asm&registers=4"],
  ["stack machines", "clamp.src", "panes=source+stack+wat"],
  ["C, down to vector instructions", "dot.c", "panes=source+opt+asm&level=2"],
  ["Bril", "sum.bril", "panes=source+cfg+bril&level=2&args=10"],
];

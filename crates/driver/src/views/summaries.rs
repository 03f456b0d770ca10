//! What each view shows, in a line.

const SUMMARIES: &[(&str, &str)] = &[
    ("symbols", "The symbol table of each scope, with types, widths and offsets"),
    ("ast", "The typed syntax tree, with the Ershov number of each expression"),
    ("dag", "The DAG of each basic block, in which equal expressions share a node"),
    ("ddg", "The data dependences, and whether each loop is parallel"),
    ("tac", "Three-address code"),
    ("quads", "Three-address code as quadruples"),
    ("triples", "Three-address code as triples"),
    ("indirect-triples", "Three-address code as a list of references to triples"),
    ("cfg", "The control-flow graph of basic blocks"),
    ("dom", "Dominators, post-dominators and dominance frontiers"),
    ("liveness", "The variables that are live at each block"),
    ("reaching", "The definitions that reach each block"),
    ("available", "The expressions that are available at each block"),
    ("busy", "The expressions that are very busy at each block"),
    ("constants", "The variables that are constant at each block"),
    ("loops", "The natural loops, and how they nest"),
    ("interference", "The interference graph, and a colouring of it"),
    ("ssa", "Static single assignment form, before any pass"),
    ("opt", "SSA form, after the passes"),
    ("opt-tac", "The optimized code, taken back out of SSA form"),
    ("stack", "The expression graph, and its code for a stack machine"),
    ("bril", "The optimized code in Bril, an IR for teaching"),
    ("llvm", "The optimized code as LLVM IR"),
    ("rtl", "The x86-64 instructions that were selected, on virtual registers"),
    ("allocation", "The live range of each value, with its registers and spills"),
    ("asm", "x86-64 assembly, after register allocation"),
    ("wat", "WebAssembly, as text"),
    ("wasm", "WebAssembly, as a binary file"),
    ("miden", "Assembly for the Miden virtual machine"),
    ("none", "Nothing: the passes run, and that is all"),
];

pub(super) fn of(view: &str) -> &'static str {
    SUMMARIES.iter().find(|&&(name, _)| name == view).map_or("", |&(_, summary)| summary)
}

#[test]
fn every_view_has_one() {
    let names = SUMMARIES.iter().map(|&(name, _)| name);
    assert!(names.eq(super::View::all().map(super::View::name)));
}

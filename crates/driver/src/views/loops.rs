//! The view `loops`: natural loops, their nesting, and irreducible regions.

use altitude_base::graph::{Dominators, FlowGraph, Loop, LoopForest};
use altitude_lir::{Block, Function};
use serde_json::{Value, json};

use super::Subject;
use super::table::{json_of_each, limit_sets, names, or_dash, set, table, text_of_each};
use crate::Error;

/// A block is listed once for each loop around it.
pub(super) fn limit(subject: &Subject<'_>) -> Result<(), Error> {
    limit_sets(subject, |function| {
        let forest = forest(function);
        let innermost = function.blocks().filter_map(|block| forest.innermost(block));
        Ok(innermost.map(|id| forest.depth(id) as usize).sum())
    })
}

pub(super) fn text(subject: &Subject<'_>) -> String {
    text_of_each(subject, |function, _| {
        let forest = forest(function);
        let rows = forest.loops().map(|id| {
            let header = forest.header(id);
            let back_edges = forest.latches(id).iter().map(|latch| format!("{latch} -> {header}"));
            [
                id.to_string(),
                header.to_string(),
                forest.depth(id).to_string(),
                or_dash(forest.parent(id)),
                set(back_edges),
                set(blocks(&forest, id)),
            ]
        });
        let mut text = table(["loop", "header", "depth", "inside", "back edges", "blocks"], rows);
        if text.is_empty() {
            text += "    no natural loops\n";
        }
        for region in forest.irreducible_regions() {
            let (blocks, entries) = (set(region.nodes()), set(region.entries()));
            text += &format!("    irreducible region {blocks}, entered at {entries}\n");
        }
        text
    })
}

pub(super) fn json(subject: &Subject<'_>) -> Value {
    json_of_each(subject, |function, _| {
        let forest = forest(function);
        let loops = forest.loops().map(|id| {
            json!({
                "name": id.to_string(),
                "header": forest.header(id).to_string(),
                "depth": forest.depth(id),
                "parent": forest.parent(id).map(|parent| parent.to_string()),
                "latches": names(forest.latches(id)),
                "blocks": names(blocks(&forest, id)),
            })
        });
        let regions = forest.irreducible_regions().iter().map(
            |region| json!({ "blocks": names(region.nodes()), "entries": names(region.entries()) }),
        );
        Value::from_iter([("loops", loops.collect::<Value>()), ("irreducible", regions.collect())])
    })
}

fn forest(function: &Function) -> LoopForest<Block> {
    let graph = FlowGraph::new(function);
    LoopForest::new(&graph, &Dominators::new(&graph))
}

fn blocks(forest: &LoopForest<Block>, id: Loop) -> Vec<Block> {
    let mut blocks: Vec<_> = forest.nodes(id).collect();
    blocks.sort_unstable();
    blocks
}

//! The view `allocation`: the live range of each value, and its registers and slots along it.

use std::fmt::Write;
use std::ops::Range;

use altitude_backend_native::{AllocatedBlock, AllocatedValue, Allocation, Home, MachineCode};
use altitude_base::{Diagnostic, FuncId, Lines, Span};
use altitude_render::{Edge, EdgeKind, Graph, Node, NodeId};
use serde_json::{Value, json};

use super::Subject;
use super::native::{self, of_each_function};
use super::table::{names, or_dash, table};
use crate::Error;

/// The most values that a picture lists for one block.
const MOST_DRAWN: usize = 24;

pub(super) fn text(subject: &Subject<'_>) -> Result<String, Error> {
    of_each_function(subject, |code, id| lines(code, id).map(String::from)).map(native::text)
}

/// The numbered instructions, and then a row for each value.
pub(super) fn lines(code: &MachineCode, id: FuncId) -> Result<Lines, Diagnostic> {
    let (allocation, mut text) = (&code.allocation(id)?, Lines::default());
    for block in allocation.blocks() {
        let successors = Vec::from_iter(successors(allocation, block)).join(", ");
        let arrow = if successors.is_empty() { "" } else { "  # to " };
        _ = writeln!(text, "{}:{arrow}{successors}", block.name());
        for (point, instruction, span) in block.instructions() {
            text.at(span);
            _ = writeln!(text, "{point:6}  {instruction}");
        }
        text.at(Span::NONE);
    }
    let rows = by_variable(allocation).into_iter().map(|value| {
        let ranges =
            value.ranges().iter().map(|(points, home)| format!("{points:?} {}", name(home)));
        let ranges = ranges.collect::<Vec<_>>().join(", ");
        [or_dash(value.variable()), value.name().into(), fate(value).into(), ranges]
    });
    let table = table(["variable", "value", "fate", "live"], rows);
    if !table.is_empty() {
        _ = write!(text, "\n{table}");
    }
    Ok(text)
}

pub(super) fn json(subject: &Subject<'_>) -> Result<Value, Error> {
    let function = |(function, allocation): (&str, Allocation)| {
        let blocks = allocation.blocks().iter().map(|block| {
            let instructions = block.instructions().map(|(point, text, span)| {
                json!({ "point": point, "text": text, "line": subject.line(span) })
            });
            json!({
                "name": block.name(),
                "instructions": instructions.collect::<Value>(),
                "successors": names(successors(&allocation, block)),
            })
        });
        let values = by_variable(&allocation).into_iter().map(|value| {
            json!({
                "name": value.name(),
                "variable": value.variable(),
                "fate": fate(value),
                "ranges": value.ranges().iter().map(range_json).collect::<Value>(),
            })
        });
        json!({
            "name": function,
            "blocks": blocks.collect::<Value>(),
            "values": values.collect::<Value>(),
        })
    };
    let functions = of_each_function(subject, MachineCode::allocation)?.into_iter().map(function);
    Ok(json!({ "functions": functions.collect::<Value>() }))
}

fn range_json((points, home): &(Range<usize>, Home)) -> Value {
    let (register, slot) = match home {
        Home::Register(register) => (Some(register), None),
        Home::Slot(slot) => (None, Some(slot)),
        _ => (None, None),
    };
    json!({ "start": points.start, "end": points.end, "register": register, "slot": slot })
}

/// The control-flow graph, in which each block tells where the values are on their way through it.
pub(super) fn graphs(subject: &Subject<'_>) -> Result<Vec<Graph>, Error> {
    let functions = of_each_function(subject, MachineCode::allocation)?;
    Ok(functions.iter().map(|(function, allocation)| graph(function, allocation)).collect())
}

fn graph(function: &str, allocation: &Allocation) -> Graph {
    let (mut graph, mut values) = (Graph::new(function), by_variable(allocation));
    // A temporary that stays in one register would only crowd the picture.
    values.retain(|value| value.variable().is_some() || fate(value) != KEPT);
    let add_node = |block: &AllocatedBlock| {
        let mut lines = values.iter().filter_map(|value| passage(value, block.points()));
        let node = Node::new(lines.by_ref().take(MOST_DRAWN))
            .with_heading(format!("{}  {:?}", block.name(), block.points()))
            .with_note(if lines.next().is_some() { "and more" } else { "" });
        graph.add_node(node)
    };
    let nodes: Vec<NodeId> = allocation.blocks().iter().map(add_node).collect();
    for (from, block) in allocation.blocks().iter().enumerate() {
        let mut successors = block.successors().to_vec();
        successors.sort_unstable();
        successors.dedup();
        for to in successors {
            let kind = if to <= from { EdgeKind::Back } else { EdgeKind::Plain };
            graph.add_edge(Edge::new(nodes[from], nodes[to]).with_kind(kind));
        }
    }
    graph
}

/// The homes that `value` has in turn among `points`, if it is live there.
fn passage(value: &AllocatedValue, points: Range<usize>) -> Option<String> {
    let ranges = value.ranges();
    let first = ranges.partition_point(|(live, _)| live.end <= points.start);
    let met = ranges[first..].iter().take_while(|(live, _)| live.start < points.end);
    let mut homes: Vec<_> = met.map(|(_, home)| name(home)).collect();
    if homes.is_empty() {
        return None;
    }
    homes.dedup();
    let homes = homes.join(" → ");
    Some(match value.variable() {
        Some(variable) => format!("{variable} ({}): {homes}", value.name()),
        None => format!("{}: {homes}", value.name()),
    })
}

/// The values of each variable together, and then the temporaries.
fn by_variable(allocation: &Allocation) -> Vec<&AllocatedValue> {
    let mut values: Vec<_> = allocation.values().iter().collect();
    values.sort_by_key(|&value| (value.variable().is_none(), value.variable()));
    values
}

fn successors<'a>(
    allocation: &'a Allocation,
    block: &'a AllocatedBlock,
) -> impl Iterator<Item = &'a str> {
    block.successors().iter().map(|&position| allocation.blocks()[position].name())
}

/// The fate of a value that has one register for all its life.
const KEPT: &str = "kept";

/// The worst that befalls `value`.
fn fate(value: &AllocatedValue) -> &'static str {
    let homes = || value.ranges().iter().map(|(_, home)| home);
    if homes().any(|home| matches!(home, Home::Slot(_))) {
        "spilled"
    } else if homes().any(|home| *home == Home::Rematerialized) {
        "rematerialized"
    } else if homes().zip(homes().skip(1)).any(|(earlier, later)| earlier != later) {
        "split"
    } else {
        KEPT
    }
}

fn name(home: &Home) -> &str {
    match home {
        Home::Register(name) | Home::Slot(name) => name,
        _ => "nowhere",
    }
}

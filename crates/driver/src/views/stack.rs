//! The `stack` view: each function's expression graph, and its one-address code.

use altitude_base::{FuncId, counted};
use altitude_stack::{Graph, Printer, schedule};
use serde_json::{Value, json};

use super::Subject;
use crate::ir::STACK_MACHINE;

pub(super) fn text(subject: &Subject<'_>) -> String {
    subject.text_by_function(subject.stack(), |id, graph| {
        let (graph, code, locals) = parts(subject, id, graph);
        let size = format!("{}, {}", counted(code.len(), "instruction"), counted(locals, "local"));
        let code: String = code.iter().map(|line| format!("    {line}\n")).collect();
        format!("{graph}code {{  # {size}\n{code}}}\n")
    })
}

pub(super) fn json(subject: &Subject<'_>) -> Value {
    subject.json_by_function(subject.stack(), |id, graph| {
        let (graph, code, locals) = parts(subject, id, graph);
        json!({ "graph": graph.lines().collect::<Value>(), "code": code, "locals": locals })
    })
}

/// The text of the graph, the lines of its code, and how many locals that takes.
fn parts(subject: &Subject<'_>, id: FuncId, graph: &Graph) -> (String, Vec<String>, usize) {
    let printer = Printer::new(subject.stack(), id).expect("it has a body");
    let code = schedule(graph, STACK_MACHINE);
    (printer.to_string(), printer.code(&code), code.locals().len())
}

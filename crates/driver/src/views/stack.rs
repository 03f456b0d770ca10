//! The `stack` view: each function's expression graph, and its one-address code.

use std::fmt::Write;

use altitude_base::{FuncId, Id, Lines, Span, counted};
use altitude_render::{Edge, EdgeKind, Graph, Node, NodeId};
use altitude_stack::{Code, Printer, schedule};
use serde_json::{Value, json};

use super::Subject;
use super::subject::HAS_BODY;
use crate::ir::STACK_MACHINE;

pub(super) fn text(subject: &Subject<'_>) -> String {
    subject.text_by_function(|id| lines(subject, id).into())
}

pub(super) fn lines(subject: &Subject<'_>, id: FuncId) -> Lines {
    let (printer, code) = parts(subject, id);
    let size = [(code.spans().len(), "instruction"), (code.locals().len(), "local")];
    let mut lines = printer.lines();
    _ = writeln!(lines, "code {{  # {}", size.map(|(count, noun)| counted(count, noun)).join(", "));
    for (line, &span) in printer.code(&code).iter().zip(code.spans()) {
        lines.at(span);
        _ = writeln!(lines, "    {line}");
    }
    lines.at(Span::NONE);
    _ = writeln!(lines, "}}");
    lines
}

pub(super) fn json(subject: &Subject<'_>) -> Value {
    subject.json_by_function(|id| {
        let (printer, code) = parts(subject, id);
        let (graph, locals, code) = (printer.to_string(), code.locals().len(), printer.code(&code));
        json!({ "graph": graph.lines().collect::<Value>(), "code": code, "locals": locals })
    })
}

/// Arrows lead from each expression to its operands, and dashed ones to what runs only for its effect.
pub(super) fn graphs(subject: &Subject<'_>) -> Vec<Graph> {
    let picture = |id| {
        let mut graph = Graph::new(format!("function {}", subject.name(id)));
        for vertex in Printer::new(subject.stack(), id).expect(HAS_BODY).picture() {
            let user = graph.add_node(Node::new([vertex.text]).with_span(vertex.span));
            for (effect, order) in vertex.effects.into_iter().zip(1..) {
                graph.add_edge(
                    Edge::new(user, NodeId::new(effect))
                        .with_kind(EdgeKind::Dashed)
                        .with_label(format!("{order}")),
                );
            }
            for (part, operand) in vertex.operands {
                graph.add_edge(Edge::new(user, NodeId::new(operand)).with_label(part));
            }
        }
        graph
    };
    subject.shown().map(picture).collect()
}

fn parts<'a>(subject: &Subject<'a>, id: FuncId) -> (Printer<'a>, Code) {
    let printer = Printer::new(subject.stack(), id).expect(HAS_BODY);
    (printer, schedule(subject.stack().body(id).expect(HAS_BODY), STACK_MACHINE))
}

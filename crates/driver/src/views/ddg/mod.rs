//! The `ddg` view: the data dependence graph, and what it allows of each loop.

mod nodes;

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::hash::Hash;

use altitude_base::{FuncId, Id, Span};
use altitude_hir::{self as hir, Expr, Function, Stmt, VarId};
use altitude_loops::{
    AccessId, Collision, Combiner, Dependence, DependenceId, Graph, Induction, Legality, Loop,
    LoopId, Obstacle, StatementId, Verdict, equations,
};
use altitude_render::{self as render, Edge, EdgeKind, Node, NodeId};
use serde_json::{Value, json};

use self::nodes::{Nodes, Shown};
use super::Subject;
use super::subject::{HAS_BODY, merged};
use super::table::{list, names, or_dash, table};
use super::working::{Table, Working};
use crate::Error;

pub(super) fn text(subject: &Subject<'_>) -> String {
    subject.text_by_function(|id| Report::new(subject, id).text())
}

pub(super) fn json(subject: &Subject<'_>) -> Value {
    subject.json_by_function(|id| Report::new(subject, id).json())
}

pub(super) fn graphs(subject: &Subject<'_>) -> Vec<render::Graph> {
    subject.shown().map(|id| Report::new(subject, id).picture()).collect()
}

/// For each two accesses to an array, their equations and the test that settled them.
pub(super) const EQUATIONS: Working = Working { before: None, tables: working };

fn working(subject: &Subject<'_>, id: FuncId) -> Result<Vec<Table>, Error> {
    let report = Report::new(subject, id);
    let rows = equations::problems(subject.hir(), report.function, &report.graph).into_iter().map(
        |problem| {
            let [first, second] = problem.accesses.map(|id| {
                format!(
                    "{} {}",
                    report.label(report.graph[id].statement()),
                    report.quote(report.graph[id].span())
                )
            });
            [first, second, problem.equations.join(" and "), problem.test]
        },
    );
    let rows = distinct(rows, Clone::clone).map(|row| row.map(Value::from));
    let title =
        "each two accesses to an array, of which one writes; the second one's counters are primed";
    Ok(vec![Table::new(title, &["first", "second", "equations", "test"], rows)])
}

/// The source of each line of the text of the function `id`.
pub(super) fn spans(subject: &Subject<'_>, id: FuncId) -> Vec<Span> {
    // Two lines stand above each table's rows. That of the edges is there even without any.
    let tables = Report::new(subject, id).tables().into_iter().enumerate();
    let shown = tables.filter(|(table, rows)| *table == 1 || !rows.is_empty());
    shown
        .flat_map(|(_, rows)| {
            [Span::NONE; 2].into_iter().chain(rows.into_iter().map(|(span, _)| span))
        })
        .collect()
}

/// Each loop of the function `id`, with what its dependences allow.
pub(super) fn verdicts(subject: &Subject<'_>, id: FuncId) -> Vec<(Span, String)> {
    let [_, _, loops, interchanges] = Report::new(subject, id).tables();
    let loops = loops
        .into_iter()
        .map(|(span, [name, _, verdict])| (span, format!("loop {name}: {verdict}")));
    let interchanges = (interchanges.into_iter())
        .map(|(span, [names, _, legality])| (span, format!("interchange of {names}: {legality}")));
    loops.chain(interchanges).collect()
}

/// `items`, without those whose `key` an earlier one has.
fn distinct<T, K: Eq + Hash>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = T> {
    let mut seen = HashSet::new();
    items.filter(move |item| seen.insert(key(item)))
}

/// The graph of one function, in the words of its source.
struct Report<'a> {
    subject: &'a Subject<'a>,
    name: &'a str,
    function: &'a Function,
    graph: Graph,
    nodes: Nodes,
    /// The counter of the loop that is written at each place. What the passes make of it goes by that.
    counters: BTreeMap<Span, &'a str>,
}

impl<'a> Report<'a> {
    fn new(subject: &'a Subject<'a>, id: FuncId) -> Self {
        let function = subject.hir().body(id).expect(HAS_BODY);
        let graph = Graph::new(subject.hir(), function);
        let counter = |analysis: &Loop| {
            Some((analysis.span(), &**function.variable(analysis.counter()?.variable()).name()?))
        };
        let counters = graph.loops().filter_map(|(_, analysis)| counter(analysis)).collect();
        let nodes = Nodes::new(function, &graph, subject.options.counters);
        Self { subject, name: subject.name(id), function, graph, nodes, counters }
    }

    /// The rows of the statements, the edges, the loops and the interchanges, each with its source.
    fn tables(&self) -> [Vec<(Span, [String; 3])>; 4] {
        let graph = &self.graph;
        let statements = self.nodes.statements.iter().map(|&(id, _)| {
            (graph[id].span(), [self.label(id), self.line(graph[id].span()), self.statement(id)])
        });
        let edges = self.edges().map(|(_, edge)| (graph[edge.sink()].span(), self.edge_row(edge)));
        let loops = graph.loops().map(|(id, analysis)| {
            (
                analysis.span(),
                [self.loop_name(id), self.line(analysis.span()), self.verdict(analysis)],
            )
        });
        let interchanges = self.interchanges().map(|(outer, inner, legality)| {
            let names = format!("{} and {}", self.loop_name(outer), self.loop_name(inner));
            (graph[outer].span(), [names, self.line(graph[outer].span()), self.legality(&legality)])
        });
        let row = |(_, row): &(Span, [String; 3])| row.clone();
        [
            statements.collect(),
            edges.collect(),
            distinct(loops, row).collect(),
            distinct(interchanges, row).collect(),
        ]
    }

    fn edge_row(&self, edge: &Dependence) -> [String; 3] {
        [self.end(edge.source()), self.end(edge.sink()), self.describe(edge)]
    }

    fn text(&self) -> String {
        let headings = [
            ["statement", "line", "text"],
            ["from", "to", "dependence"],
            ["loop", "line", "verdict"],
            ["loops", "line", "interchange"],
        ];
        let tables = headings.into_iter().zip(self.tables());
        let mut parts = Vec::from_iter(
            tables.map(|(headings, rows)| table(headings, rows.into_iter().map(|(_, row)| row))),
        );
        if parts[1].is_empty() {
            parts[1] = "    no dependences\n".into();
        }
        if let regions @ 2.. = self.graph.region_count() {
            parts.push(format!(
                "    cut into {regions} regions, to stay within the budget: statements of \
                 different regions are taken to depend on each other\n"
            ));
        }
        parts.retain(|part| !part.is_empty());
        format!("function {}\n{}", self.name, parts.join("\n"))
    }

    fn json(&self) -> Value {
        let (graph, line) = (&self.graph, |span| self.subject.line(span));
        let statements = self.nodes.statements.iter().map(|&(id, _)| {
            json!({
                "name": self.label(id),
                "line": line(graph[id].span()),
                "text": self.statement(id),
                "loop": graph[id].within().map(Id::index),
            })
        });
        let loops = graph.loops().map(|(id, analysis)| {
            let common = json!({
                "id": id.index(),
                "line": line(analysis.span()),
                "parent": analysis.parent().map(Id::index),
                "counter": analysis.counter().map(|_| self.loop_name(id)),
                "step": analysis.counter().map(Induction::step),
                "private": names(self.named(analysis.privates().iter().copied())),
                "disjoint": self.disjoint_json(analysis.disjoint()),
                "text": self.verdict(analysis),
            });
            merged(common, self.verdict_json(analysis.verdict()))
        });
        let interchanges = self.interchanges().map(|(outer, inner, legality)| {
            let answer = match &legality {
                Legality::Legal(pairs) => {
                    json!({ "legal": true, "disjoint": self.disjoint_json(pairs) })
                }
                &Legality::Illegal(id) => {
                    json!({ "legal": false, "dependence": self.edge_json(id) })
                }
                _ => json!({ "legal": null }),
            };
            merged(json!({ "outer": outer.index(), "inner": inner.index() }), answer)
        });
        Value::from_iter([
            ("statements", statements.collect::<Value>()),
            ("dependences", self.edges().map(|(id, _)| self.edge_json(id)).collect()),
            ("loops", loops.collect()),
            ("interchanges", interchanges.collect()),
            ("regions", graph.region_count().into()),
        ])
    }

    fn edge_json(&self, id: DependenceId) -> Value {
        let edge = &self.graph[id];
        let end = |id: AccessId| {
            let access = &self.graph[id];
            json!({
                "statement": self.nodes.shown[access.statement()].map(|_| self.label(access.statement())),
                "name": self.object_of(id),
                "text": self.quote(access.span()),
                "line": self.subject.line(access.span()),
            })
        };
        let vector = edge.vector().iter();
        json!({
            "kind": edge.kind().to_string(),
            "from": end(edge.source()),
            "to": end(edge.sink()),
            "loops": vector.clone().map(|component| component.of().index()).collect::<Value>(),
            "direction": names(vector.clone().map(|component| component.direction())),
            "distance": vector.map(|component| component.distance()).collect::<Value>(),
            "carriers": edge.carriers().map(Id::index).collect::<Value>(),
            "needs_overlap": edge.needs_overlap(),
        })
    }

    fn verdict_json(&self, verdict: &Verdict) -> Value {
        match verdict {
            Verdict::Parallel => json!({ "verdict": "parallel" }),
            Verdict::Reduction(_) | Verdict::MinMaxReduction(_) => {
                json!({ "verdict": "reduction" })
            }
            Verdict::Serial(Obstacle::Dependence(id, collision)) => json!({
                "verdict": "serial",
                "dependence": self.edge_json(*id),
                "collision": collision.as_ref().map(|pair| {
                    json!({ "from": pair.source(), "to": pair.sink(), "element": pair.element() })
                }),
            }),
            _ => json!({ "verdict": "serial" }),
        }
    }

    fn disjoint_json(&self, pairs: &[(AccessId, AccessId)]) -> Value {
        pairs.iter().map(|&(a, b)| json!([self.object_of(a), self.object_of(b)])).collect()
    }

    fn picture(&self) -> render::Graph {
        let mut picture = render::Graph::new(format!("function {}", self.name));
        for &(id, _) in &self.nodes.statements {
            let heading = format!("{}, line {}", self.label(id), self.line(self.graph[id].span()));
            let node = Node::new([self.statement(id)]).with_heading(heading);
            picture.add_node(node.with_span(self.graph[id].span()));
        }
        let mut loops = BTreeMap::new();
        for (_, edge) in self.edges() {
            let mut node = |end: AccessId| {
                let statement = self.graph[end].statement();
                self.nodes.shown[statement].map(|shown| match shown {
                    Shown::Statement(position) => NodeId::new(position),
                    Shown::Counting(id) => *loops.entry(id).or_insert_with(|| {
                        picture.add_node(
                            Node::new([self.label(statement)]).with_span(self.graph[id].span()),
                        )
                    }),
                })
            };
            let (Some(from), Some(to)) = (node(edge.source()), node(edge.sink())) else { continue };
            let kind = match edge.carriers().next() {
                _ if edge.needs_overlap() => EdgeKind::Dashed,
                Some(_) => EdgeKind::Back,
                None => EdgeKind::Plain,
            };
            let label = [Some(edge.kind().to_string()), Some(self.object(edge))];
            let label =
                list(label.into_iter().chain([distance(edge).or(direction(edge))]).flatten(), " ");
            picture.add_edge(Edge::new(from, to).with_kind(kind).with_label(label));
        }
        picture
    }

    fn edges(&self) -> impl Iterator<Item = (DependenceId, &Dependence)> {
        let wanted = self
            .graph
            .dependences()
            .filter(|(_, edge)| self.subject.options.counters || !edge.is_counting());
        distinct(wanted, |(_, edge)| self.edge_row(edge))
    }

    /// Each loop with its parent, and with the others around it in a perfect nest.
    fn interchanges(&self) -> impl Iterator<Item = (LoopId, LoopId, Legality)> {
        let graph = &self.graph;
        graph.loops().flat_map(move |(inner, analysis)| {
            let outward = std::iter::successors(analysis.parent(), |&id| graph[id].parent());
            let answers = outward.map(move |outer| (outer, inner, graph.interchange(outer, inner)));
            answers.take_while(move |(outer, _, legality)| {
                Some(*outer) == analysis.parent() || *legality != Legality::NotPerfect
            })
        })
    }

    /// `RAW on A, distance (1, -1), direction (<, >), carried by i`.
    fn describe(&self, edge: &Dependence) -> String {
        let carriers = list(edge.carriers().map(|id| self.loop_name(id)), " or ");
        let parts = [
            Some(format!("{} on {}", edge.kind(), self.object(edge))),
            distance(edge).map(|vector| format!("distance {vector}")),
            direction(edge).map(|vector| format!("direction {vector}")),
            (!carriers.is_empty()).then(|| format!("carried by {carriers}")),
            edge.needs_overlap().then(|| "if they overlap".into()),
        ];
        list(parts.into_iter().flatten(), ", ")
    }

    fn object(&self, edge: &Dependence) -> String {
        let [a, b] = [edge.source(), edge.sink()].map(|id| self.object_of(id));
        // A call may touch anything, so the other end tells what the two have in common.
        match () {
            () if self.is_call(edge.source()) => b,
            () if self.is_call(edge.sink()) || a == b => a,
            () => format!("{a} and {b}"),
        }
    }

    fn is_call(&self, id: AccessId) -> bool {
        matches!(self.graph[id].node(), hir::Node::Expr(id) if matches!(self.function.expr(id), Expr::Call(_)))
    }

    /// What the access `id` is to. If a pass has put a temporary in the place of its name, the source tells.
    fn object_of(&self, id: AccessId) -> String {
        let access = &self.graph[id];
        if self.is_call(id) || !matches!(&**access.name(), "memory" | "temporary") {
            return access.name().to_string();
        } else if let Some(counter) = self.counters.get(&access.span()) {
            return counter.to_string();
        }
        let written = self.quote(access.span());
        match written.split_once('[') {
            Some((array, _)) if access.is_in_memory() => array.into(),
            _ => written,
        }
    }

    fn statement(&self, id: StatementId) -> String {
        let (node, text) = (self.graph[id].node(), self.quote(self.graph[id].span()));
        // A variable that a pass made has the span of the code that it stands for, and not of a name.
        if let hir::Node::Stmt(id) = node
            && let Stmt::Declare(variable, _) = *self.function.stmt(id)
            && self.function.variable(variable).name().is_some_and(|name| text.starts_with(&**name))
        {
            return format!("declare {text}");
        }
        text
    }

    fn verdict(&self, analysis: &Loop) -> String {
        let verdict = match analysis.verdict() {
            Verdict::Parallel => "parallel".into(),
            Verdict::Reduction(all) => {
                self.reduction(all.iter().map(|&(write, op)| (write, Combiner::Operator(op))))
            }
            Verdict::MinMaxReduction(all) => self.reduction(all.iter().copied()),
            Verdict::Serial(obstacle) => return format!("serial: {}", self.obstacle(obstacle)),
            _ => return "serial".into(),
        };
        let others =
            analysis.inductions().iter().filter(|&&other| Some(other) != analysis.counter());
        let notes = [
            ("private", list(self.named(analysis.privates().iter().copied()), ", ")),
            ("induction", list(self.named(others.map(|other| other.variable())), ", ")),
        ];
        let notes = notes.iter().filter(|(_, names)| !names.is_empty());
        let notes = list(notes.map(|(what, names)| format!("; {what}: {names}")), "");
        verdict + &self.proviso(analysis.disjoint()) + &notes
    }

    fn reduction(&self, writes: impl Iterator<Item = (AccessId, Combiner)>) -> String {
        let each = writes.map(|(write, combiner)| {
            format!("{} by {combiner}", self.quote(self.graph[write].span()))
        });
        format!("reduction of {}", list(each, ", "))
    }

    fn obstacle(&self, obstacle: &Obstacle) -> String {
        match *obstacle {
            Obstacle::Dependence(id, ref collision) => {
                let edge = &self.graph[id];
                let example =
                    collision.as_ref().map(|pair| format!("; {}", self.collision(edge, pair)));
                self.cite(edge) + &example.unwrap_or_default()
            }
            Obstacle::Exit(span) => format!("line {} may end it early", self.line(span)),
            Obstacle::Entry(span) => format!("a jump may lead to line {}", self.line(span)),
            Obstacle::Uncounted => "its test does not compare a counter with a fixed bound".into(),
            Obstacle::MayWrap(counter) => format!("{} may wrap around", self.variable(counter)),
            _ => "too large to analyse, so taken to carry every dependence".into(),
        }
    }

    /// `(1, 2) writes A[1][2], (2, 1) reads it`.
    fn collision(&self, edge: &Dependence, collision: &Collision) -> String {
        let (source, sink) = (&self.graph[edge.source()], &self.graph[edge.sink()]);
        let [first, second] =
            [source, sink].map(|end| if end.writes() { "writes" } else { "reads" });
        let element = collision.element().map_or(self.quote(source.span()), |subscripts| {
            self.object_of(edge.source())
                + &list(subscripts.iter().map(|index| format!("[{index}]")), "")
        });
        let (earlier, later) = (tuple(collision.source()), tuple(collision.sink()));
        format!("{earlier} {first} {element}, {later} {second} it")
    }

    fn legality(&self, legality: &Legality) -> String {
        match legality {
            Legality::Legal(disjoint) => format!("legal{}", self.proviso(disjoint)),
            &Legality::Illegal(id) => {
                format!("illegal: it may reverse {}", self.cite(&self.graph[id]))
            }
            _ => "not a perfect nest of counted loops".into(),
        }
    }

    /// ` if c and a do not overlap, nor c and b`.
    fn proviso(&self, pairs: &[(AccessId, AccessId)]) -> String {
        let name = |id: AccessId| self.object_of(id);
        let clauses = pairs.iter().enumerate().map(|(position, &(a, b))| match position {
            0 => format!(" if {} and {} do not overlap", name(a), name(b)),
            _ => format!(", nor {} and {}", name(a), name(b)),
        });
        list(clauses, "")
    }

    /// A dependence and its two ends, in short.
    fn cite(&self, edge: &Dependence) -> String {
        let [from, to] = [edge.source(), edge.sink()].map(|id| self.access(id));
        let vector = direction(edge).map(|vector| format!(", direction {vector}"));
        format!("{} from {from} to {to}{}", edge.kind(), vector.unwrap_or_default())
    }

    fn end(&self, id: AccessId) -> String {
        format!("{} {}", self.label(self.graph[id].statement()), self.access(id))
    }

    fn access(&self, id: AccessId) -> String {
        let span = self.graph[id].span();
        let text =
            if self.graph[id].is_in_memory() { self.quote(span) } else { self.object_of(id) };
        format!("{text} (line {})", self.line(span))
    }

    fn label(&self, id: StatementId) -> String {
        or_dash(self.nodes.shown[id].map(|shown| match shown {
            Shown::Statement(position) => self.nodes.statements[position].1.clone(),
            Shown::Counting(id) => format!("loop {}", self.loop_name(id)),
        }))
    }

    fn loop_name(&self, id: LoopId) -> String {
        let analysis = &self.graph[id];
        let own = self.named(analysis.counter().map(Induction::variable)).next();
        let name = own.or(self.counters.get(&analysis.span()).copied());
        name.map_or_else(|| format!("loop@{}", self.line(analysis.span())), String::from)
    }

    /// The names of those of `variables` that are the program's own.
    fn named(&self, variables: impl IntoIterator<Item = VarId>) -> impl Iterator<Item = &str> {
        variables.into_iter().filter_map(|id| Some(&**self.function.variable(id).name()?))
    }

    fn variable(&self, id: VarId) -> &str {
        self.function.variable(id).name().map_or("its counter", |name| name)
    }

    fn line(&self, span: Span) -> String {
        or_dash(self.subject.line(span))
    }

    fn quote(&self, span: Span) -> String {
        self.subject.quote(span)
    }
}

/// The distance vector, if it says more than the direction vector.
fn distance(edge: &Dependence) -> Option<String> {
    let distances = edge.vector().iter().map(|component| component.distance());
    let tells = distances.clone().flatten().any(|distance| distance != 0);
    tells.then(|| tuple(distances.map(|known| known.map_or("*".into(), |n| n.to_string()))))
}

fn direction(edge: &Dependence) -> Option<String> {
    (!edge.vector().is_empty())
        .then(|| tuple(edge.vector().iter().map(|component| component.direction())))
}

fn tuple(items: impl IntoIterator<Item: Display>) -> String {
    format!("({})", list(items, ", "))
}

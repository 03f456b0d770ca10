//! Laying out the graphs of a page, within a budget.
//!
//! Only a graph's frame is laid out: its edges and the sizes of its nodes. Graphs with one frame
//! share a layout, and the page puts their text into it.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::Function;
use crate::layout::{Layout, Plan, Point};
use crate::svg::GRAPH_BUDGET;
use crate::{Edge, EdgeKind, Graph, Node};

/// The most things that are placed for one page.
const PAGE_BUDGET: usize = 250_000;
/// The page cuts short a line that is wider.
const MOST_COLUMNS: usize = 64;
/// A block has room for its name and its count.
const FEWEST_COLUMNS_OF_A_BLOCK: usize = 12;

pub(super) struct Pictures {
    /// By frame. One that is over the budget has none.
    layouts: Vec<Option<Value>>,
    /// For each function, the frames of each of its listings.
    frames: Vec<Vec<Frames>>,
}

pub(super) struct Frames {
    pub(super) flow: Option<usize>,
    pub(super) graphs: Vec<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Frame {
    is_flow: bool,
    is_ordered: bool,
    boxes: Vec<Room>,
    edges: Vec<Edge>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Room {
    columns: usize,
    lines: usize,
    has_heading: bool,
}

impl Pictures {
    pub(super) fn new(functions: &[Function]) -> Self {
        let (mut distinct, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |frame: Frame| {
            *numbers.entry(frame).or_insert_with_key(|frame| {
                distinct.push(frame.clone());
                distinct.len() - 1
            })
        };
        let frames = functions.iter().map(|function| {
            let listings = function.listings().zip(flows(function));
            let each = listings.map(|(listing, flow)| Frames {
                flow: flow.map(&mut number),
                graphs: listing.graphs.iter().map(|it| number(Frame::new(it, false))).collect(),
            });
            each.collect()
        });
        let frames = frames.collect();
        Self { layouts: lay_out(&distinct), frames }
    }

    /// Those of each listing of the function at `position`.
    pub(super) fn frames(&self, position: usize) -> &[Frames] {
        &self.frames[position]
    }

    pub(super) fn layout(&self, frame: usize) -> Option<&Value> {
        self.layouts[frame].as_ref()
    }

    pub(super) fn undrawn(&self) -> usize {
        let all = self.frames.iter().flatten().flat_map(Frames::all);
        all.filter(|&frame| self.layout(frame).is_none()).count()
    }
}

impl Frames {
    pub(super) fn all(&self) -> impl Iterator<Item = usize> {
        self.flow.iter().chain(&self.graphs).copied()
    }
}

/// The frame of the flow graph of each listing of `function`. Steps that leave the edges alone
/// have one frame that fits them all, so the picture stands still while its code changes.
fn flows(function: &Function) -> Vec<Option<Frame>> {
    let frames = function.listings().map(|it| it.flow.as_ref().map(|flow| Frame::new(flow, true)));
    let mut frames: Vec<_> = frames.collect();
    let is_alike = |a: &Option<Frame>, b: &Option<Frame>| {
        a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| a.has_shape_of(b))
    };
    for run in frames[function.views.len()..].chunk_by_mut(is_alike) {
        let widest = run.iter().flatten().cloned().reduce(Frame::covering);
        run.fill(widest);
    }
    frames
}

/// If they cannot all be laid out, flow graphs come first, and then the small before the large.
fn lay_out(frames: &[Frame]) -> Vec<Option<Value>> {
    let graphs: Vec<_> = frames.par_iter().map(Frame::graph).collect();
    let sizes: Vec<_> = graphs.par_iter().map(|graph| Plan::new(graph).size()).collect();
    let mut order: Vec<_> = (0..frames.len()).filter(|&at| sizes[at] <= GRAPH_BUDGET).collect();
    order.sort_by_key(|&at| (!frames[at].is_flow, sizes[at]));
    let (mut is_drawn, mut spent) = (vec![false; frames.len()], 0);
    for at in order {
        spent += sizes[at];
        is_drawn[at] = spent <= PAGE_BUDGET;
    }
    let draw = |(graph, is_drawn): (&Graph, bool)| {
        is_drawn.then(|| encode(graph, &Plan::new(graph).lay_out()))
    };
    graphs.par_iter().zip(is_drawn).with_max_len(1).map(draw).collect()
}

impl Frame {
    fn new(graph: &Graph, is_flow: bool) -> Self {
        let fewest = if is_flow { FEWEST_COLUMNS_OF_A_BLOCK } else { 0 };
        let room = |node: &Node| Room {
            columns: node.rows().map(str::width).fold(fewest, usize::max).min(MOST_COLUMNS),
            lines: node.lines.len() + node.note.iter().len(),
            has_heading: node.heading.is_some(),
        };
        let boxes = graph.nodes.values().map(room).collect();
        Self { is_flow, is_ordered: graph.is_ordered, boxes, edges: graph.edges.clone() }
    }

    fn has_shape_of(&self, other: &Self) -> bool {
        self.boxes.len() == other.boxes.len() && self.edges == other.edges
    }

    /// The least frame that holds what this does, and `other` of the same shape.
    fn covering(mut self, other: Self) -> Self {
        for (own, other) in self.boxes.iter_mut().zip(other.boxes) {
            (own.columns, own.lines) = (own.columns.max(other.columns), own.lines.max(other.lines));
        }
        self
    }

    /// A graph of blanks with this frame.
    fn graph(&self) -> Graph {
        let blank = |room: &Room| {
            let line = " ".repeat(room.columns);
            let node = Node::new(vec![&line; room.lines]);
            if room.has_heading { node.with_heading(&line) } else { node }
        };
        Graph {
            title: String::new(),
            is_ordered: self.is_ordered,
            nodes: self.boxes.iter().map(blank).collect(),
            edges: self.edges.clone(),
        }
    }
}

/// `Layout` in `page/data.js`: whole pixels, from the top left corner.
fn encode(graph: &Graph, layout: &Layout) -> Value {
    let bounds = layout.bounds();
    let whole = |length: f64| length.round() as i64;
    let point = |at: Point| [whole(at.x - bounds.left()), whole(at.y - bounds.top())];
    let boxes = layout.boxes.iter().map(|area| {
        let [x, y] = point(Point { x: area.left(), y: area.top() });
        json!([x, y, whole(area.width), whole(area.height)])
    });
    let edges = graph.edges.iter().zip(&layout.routes).map(|(edge, route)| {
        let kind = match edge.kind {
            EdgeKind::Plain => "plain",
            EdgeKind::True => "true",
            EdgeKind::False => "false",
            EdgeKind::Back => "back",
            EdgeKind::Dashed => "dashed",
        };
        let label = edge.label().zip(route.label).map(|(text, area)| (text, point(area.centre)));
        let curve: Vec<_> = route.curve.iter().flat_map(|&at| point(at)).collect();
        json!({ "kind": kind, "curve": curve, "label": label })
    });
    Value::from_iter([
        ("width", whole(bounds.width).into()),
        ("height", whole(bounds.height).into()),
        ("boxes", boxes.collect::<Value>()),
        ("edges", edges.collect()),
    ])
}

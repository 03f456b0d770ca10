//! SVG that stands alone: it has no script, style sheet or font to fetch.

use std::fmt::{self, Display, Formatter, Write};

use crate::layout::{Layout, Plan, Point, Rectangle, Route};
use crate::style::{FAINT, FONT_SIZE, INDENT, INK, LINE_HEIGHT, PADDING, text_width};
use crate::{Edge, EdgeKind, Graph, Node};

const MARGIN: f64 = 16.0;
const TITLE_HEIGHT: f64 = 30.0;
const FONTS: &str = "'DejaVu Sans Mono', Menlo, Consolas, monospace";

/// The most things that are placed for one graph, and for one document. A larger picture
/// is of no use to a reader.
pub(crate) const GRAPH_BUDGET: usize = 3_000;
const DOCUMENT_BUDGET: usize = 12_000;

/// The error for graphs that would take too long to lay out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// That of the graph at fault, unless they are only too large together.
    title: Option<String>,
}

/// `graphs` as one SVG picture, each under its title, one below the other.
pub fn svg(graphs: &[Graph]) -> Result<String, TooLarge> {
    let plans: Vec<_> = graphs.iter().map(Plan::new).collect();
    let sizes: Vec<_> = plans.iter().map(Plan::size).collect();
    if let Some(culprit) = sizes.iter().position(|&size| size > GRAPH_BUDGET) {
        return Err(TooLarge { title: Some(graphs[culprit].title.clone()) });
    }
    if sizes.iter().sum::<usize>() > DOCUMENT_BUDGET {
        return Err(TooLarge { title: None });
    }
    let layouts: Vec<_> = plans.iter().map(Plan::lay_out).collect();
    Ok(fmt::from_fn(|f| document(f, graphs, &layouts)).to_string())
}

fn document(f: &mut Formatter<'_>, graphs: &[Graph], layouts: &[Layout]) -> fmt::Result {
    let bounds: Vec<_> = layouts.iter().map(Layout::bounds).collect();
    let titles = graphs.iter().map(|graph| text_width(&graph.title));
    let widest = bounds.iter().map(|bounds| bounds.width).chain(titles).fold(0.0, f64::max);
    let room = |bounds: &Rectangle| (TITLE_HEIGHT + bounds.height + MARGIN).ceil();
    let width = (widest + 2.0 * MARGIN).ceil();
    let height = MARGIN + bounds.iter().map(room).sum::<f64>();
    writeln!(
        f,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="{FONT_SIZE}" fill="{INK}" xml:space="preserve">"#
    )?;
    writeln!(f, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    let mut top = MARGIN;
    for ((graph, layout), bounds) in graphs.iter().zip(layouts).zip(&bounds) {
        text(f, Point { x: MARGIN, y: top }, r#" font-weight="bold""#, &graph.title)?;
        let origin = Point { x: MARGIN - bounds.left(), y: top + TITLE_HEIGHT - bounds.top() };
        writeln!(f, r#"<g transform="translate({origin})">"#)?;
        let edges = graph.edges.iter().zip(&layout.routes);
        edges.clone().try_for_each(|(edge, route)| arrow(f, edge.kind, &route.curve))?;
        edges.clone().try_for_each(|(edge, route)| label(f, edge, route))?;
        graph.nodes.values().zip(&layout.boxes).try_for_each(|(one, area)| node(f, one, area))?;
        writeln!(f, "</g>")?;
        top += room(bounds);
    }
    writeln!(f, "</svg>")
}

fn node(f: &mut Formatter<'_>, node: &Node, area: &Rectangle) -> fmt::Result {
    let radius = if node.heading.is_some() { 2 } else { 8 };
    rectangle(f, area, &format!(r#"rx="{radius}" fill="{}" stroke="{FAINT}""#, node.fill()))?;
    let mut at = Point { x: area.left() + INDENT, y: area.top() + PADDING };
    if let Some(heading) = &node.heading {
        text(f, at, r#" font-weight="bold""#, heading)?;
        at.y += LINE_HEIGHT + 2.0 * PADDING;
    }
    if node.has_rule() {
        let start = Point { x: area.left(), y: at.y - PADDING };
        writeln!(f, r#"<path d="M{start}h{}" stroke="{FAINT}"/>"#, area.width)?;
    }
    for line in &node.lines {
        text(f, at, "", line)?;
        at.y += LINE_HEIGHT;
    }
    node.note.iter().try_for_each(|note| text(f, at, &format!(r#" fill="{FAINT}""#), note))
}

fn arrow(f: &mut Formatter<'_>, kind: EdgeKind, curve: &[Point]) -> fmt::Result {
    const HEAD: f64 = 7.0;
    let [start, middle @ .., outset, control, tip] = curve else { return Ok(()) };
    if kind == EdgeKind::Undirected {
        write!(f, r#"<path d="M{start}C"#)?;
        middle.iter().try_for_each(|point| write!(f, "{point} "))?;
        return writeln!(
            f,
            r#"{outset} {control} {tip}" fill="none" stroke="{}"/>"#,
            kind.colour()
        );
    }
    let length = (tip.x - control.x).hypot(tip.y - control.y);
    let (dx, dy) = ((tip.x - control.x) / length * HEAD, (tip.y - control.y) / length * HEAD);
    // The line stops where the head begins. A segment too short to bend goes straight there.
    let back = |from: &Point| Point { x: from.x - dx, y: from.y - dy };
    let base = back(tip);
    let (outset, control) = if length > HEAD { (*outset, back(control)) } else { (base, base) };
    let barb = |side: f64| Point { x: base.x - side * dy, y: base.y + side * dx };

    let colour = kind.colour();
    let pen = match kind {
        EdgeKind::Back => r#" stroke-width="2" stroke-dasharray="7 3""#,
        EdgeKind::Dashed => r#" stroke-dasharray="3 3""#,
        EdgeKind::Plain | EdgeKind::True | EdgeKind::False | EdgeKind::Undirected => "",
    };
    write!(f, r#"<path d="M{start}C"#)?;
    middle.iter().try_for_each(|point| write!(f, "{point} "))?;
    writeln!(f, r#"{outset} {control} {base}" fill="none" stroke="{colour}"{pen}/>"#)?;
    writeln!(f, r#"<path d="M{tip} {} {}z" fill="{colour}"/>"#, barb(0.45), barb(-0.45))
}

fn label(f: &mut Formatter<'_>, edge: &Edge, route: &Route) -> fmt::Result {
    let (Some(label), Some(area)) = (edge.label(), &route.label) else { return Ok(()) };
    rectangle(f, &Rectangle { height: FONT_SIZE + 1.0, ..*area }, r#"fill="white""#)?;
    let style = format!(r#" text-anchor="middle" fill="{}""#, edge.kind.colour());
    text(f, Point { x: area.centre.x, y: area.top() }, &style, label)
}

fn rectangle(f: &mut Formatter<'_>, area: &Rectangle, style: &str) -> fmt::Result {
    let [x, y, width, height] = [area.left(), area.top(), area.width, area.height].map(rounded);
    writeln!(f, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {style}/>"#)
}

/// Writes a line of text whose top is at `at`.
fn text(f: &mut Formatter<'_>, at: Point, style: &str, text: &str) -> fmt::Result {
    write!(f, r#"<text x="{}" y="{}"{style}>"#, rounded(at.x), rounded(at.y + FONT_SIZE))?;
    text.chars().try_for_each(|character| match character {
        '&' => f.write_str("&amp;"),
        '<' => f.write_str("&lt;"),
        '>' => f.write_str("&gt;"),
        _ => f.write_char(character),
    })?;
    writeln!(f, "</text>")
}

fn rounded(length: f64) -> f64 {
    // Adding zero takes the sign off `-0`.
    (length * 10.0).round() / 10.0 + 0.0
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", rounded(self.x), rounded(self.y))
    }
}

impl Display for TooLarge {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.title {
            Some(title) => write!(f, "the graph `{title}` is too large to lay out"),
            None => f.write_str("the graphs are too large to lay out in one picture"),
        }
    }
}

impl std::error::Error for TooLarge {}

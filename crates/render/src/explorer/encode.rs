//! A page's content as JSON. `page/data.js` reads it, and has the types.

use std::collections::{BTreeMap, BTreeSet};

use altitude_base::{Id, Sources, Span};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::diff::{Diff, compare};
use super::pictures::{Frames, Pictures};
use super::{Function, Listing, Page, Row, Table, View};
use crate::Graph;

/// The index, which the page reads as it opens, and each function, which it reads on demand.
pub(super) fn page(page: &Page<'_>, pictures: &Pictures) -> (String, Vec<String>) {
    let encode = |(position, function): (usize, _)| {
        let mut encoder = Encoder::default();
        let json = encoder.function(page, function, &pictures.frames[position], pictures);
        (json.to_string(), encoder.spans)
    };
    let (functions, spans): (Vec<_>, Vec<_>) =
        page.functions.par_iter().enumerate().map(encode).unzip();
    let lines = spans.iter().flatten().filter_map(|&span| line_of(page.sources, span));
    (index(page, &lines.collect()).to_string(), functions)
}

/// The start of the file that `span` starts in, and the line there.
fn line_of(sources: &Sources, span: Span) -> Option<(usize, usize)> {
    sources.locate(span).map(|at| (at.file().start(), at.line()))
}

/// Of the files and the remarks, it has those that bear on the `lines` that code comes from.
fn index(page: &Page<'_>, lines: &BTreeSet<(usize, usize)>) -> Value {
    let others = page.others.iter().filter_map(|other| extent(other, page.sources));
    let others = others.filter_map(|[first, _]| line_of(page.sources, Span::new(first, first)));
    let starts: BTreeSet<_> = lines.iter().copied().chain(others).map(|(start, _)| start).collect();
    let files = page.sources.files().iter();
    let files = files.filter(|file| starts.contains(&file.start()) || starts.is_empty());
    let files = files
        .map(|file| json!({ "name": file.name(), "start": file.start(), "text": file.text() }));

    let shown = page.functions.iter().flat_map(|function| &function.views);
    let shown: BTreeSet<_> = shown.map(|&(view, _)| view).collect();
    let views = shown.into_iter().map(|id| {
        let View { name, group, summary, has_steps, stage, is_open } = &page.views[id];
        json!({
            "name": name,
            "group": group,
            "summary": summary,
            "hasSteps": has_steps,
            "stage": stage,
            "isOpen": is_open,
        })
    });
    let steps = page.steps.values().map(|step| {
        json!({ "name": step.name, "form": step.form, "summary": step.summary, "executed": step.executed })
    });
    let outline = |function: &Function| {
        let (extent, heat) = (extent(function, page.sources), heat(function, page.sources));
        json!({ "name": function.name, "extent": extent, "heat": heat, "callees": function.callees })
    };
    let general = page.remarks.iter().map(|remark| (None, remark));
    let own = page
        .functions
        .iter()
        .flat_map(|function| function.remarks.iter().map(|remark| (Some(&function.name), remark)));
    let is_shown = |span| line_of(page.sources, span).is_some_and(|line| lines.contains(&line));
    let remarks = general.chain(own).filter(|&(_, &(_, span, _))| is_shown(span));
    let remarks = remarks.map(|(function, (step, span, text))| {
        json!({ "step": step.index(), "function": function, "at": span.start(), "text": text })
    });
    let run =
        page.run.as_ref().map(|(summary, text)| json!({ "summary": summary, "output": text }));
    Value::from_iter([
        ("title", page.title.as_str().into()),
        ("files", files.collect::<Value>()),
        ("views", views.collect()),
        ("steps", steps.collect()),
        ("functions", page.functions.iter().map(outline).collect()),
        ("others", page.others.iter().map(outline).collect()),
        ("remarks", remarks.collect()),
        ("run", run.into()),
    ])
}

/// The first and the last byte that `function`, as it was read, has in the file where it starts.
fn extent(function: &Function, sources: &Sources) -> Option<[usize; 2]> {
    let spans = function.history.first()?.1.rows.iter().map(|row| row.span);
    let (file, _) = spans.clone().find_map(|span| sources.resolve(span))?;
    let bytes = file.start()..=file.start() + file.text().len();
    let whole = spans.filter(|span| bytes.contains(&span.start())).reduce(Span::to)?;
    Some([whole.start(), whole.end().saturating_sub(1).clamp(whole.start(), *bytes.end())])
}

/// For each line of `function` a byte of it, and the count of its busiest block in the first view
/// that has counts.
fn heat(function: &Function, sources: &Sources) -> Vec<(usize, u64)> {
    let counted =
        function.listings().find_map(|listing| Some((&listing.rows, listing.counts.as_ref()?)));
    let Some((rows, counts)) = counted else { return Vec::new() };
    let mut lines = BTreeMap::new();
    for row in rows {
        if let Some((line, block)) = line_of(sources, row.span).zip(row.block) {
            let (_, most) = lines.entry(line).or_insert((row.span.start(), 0));
            *most = counts.get(block).map_or(*most, |&count| count.max(*most));
        }
    }
    lines.into_values().collect()
}

/// Numbers the spans of one function, since most come many times.
#[derive(Default)]
struct Encoder {
    spans: Vec<Span>,
    numbers: FxHashMap<Span, usize>,
}

impl Encoder {
    fn function(
        &mut self,
        page: &Page<'_>,
        function: &Function,
        frames: &[Frames],
        pictures: &Pictures,
    ) -> Value {
        let (of_views, of_history) = frames.split_at(function.views.len());
        let views = function.views.iter().zip(of_views).map(|((view, listing), frames)| {
            (page.views[*view].name.clone(), self.listing(listing, frames))
        });
        let views: Map<_, _> = views.collect();

        let mut previous: Option<(&str, &[Row])> = None;
        let history = function.history.iter().zip(of_history).map(|((step, listing), frames)| {
            let form = &*page.steps[*step].form;
            let earlier = previous.replace((form, &listing.rows)).filter(|&(it, _)| it == form);
            Value::from_iter([
                ("step", step.index().into()),
                ("listing", self.listing(listing, frames)),
                ("diff", earlier.map(|(_, old)| diff(compare(old, &listing.rows))).into()),
            ])
        });
        let history = history.collect();

        let used: BTreeSet<_> = frames.iter().flat_map(Frames::all).collect();
        let layouts = used
            .into_iter()
            .filter_map(|frame| Some((frame.to_string(), pictures.layouts[frame].clone()?)));
        let verdicts = function.verdicts.iter().map(|(span, text)| json!([span.start(), text]));
        let spans = self.spans.iter().map(|span| json!([span.start(), span.end() - span.start()]));
        Value::from_iter([
            ("views", Value::Object(views)),
            ("history", history),
            ("verdicts", verdicts.collect()),
            ("layouts", layouts.collect()),
            ("spans", spans.collect()),
        ])
    }

    /// The rows go column by column, which compresses better.
    fn listing(&mut self, listing: &Listing, frames: &Frames) -> Value {
        let rows = &listing.rows;
        let graphs = listing.graphs.iter().zip(&frames.graphs);
        let table = |table: &Table| json!({ "title": table.title, "headings": table.headings, "rows": table.rows });
        let steps = listing.steps.as_ref().map(|tables| tables.iter().map(table));
        let labels = (0..rows.len()).filter(|&position| rows[position].is_label);
        Value::from_iter([
            ("texts", rows.iter().map(|row| row.text.as_str()).collect::<Value>()),
            ("spans", rows.iter().map(|row| self.span(row.span)).collect()),
            ("blocks", rows.iter().map(|row| row.block).collect()),
            ("labels", labels.collect()),
            ("names", listing.block_names().into()),
            ("counts", listing.counts.clone().into()),
            ("flow", frames.flow.into()),
            ("graphs", graphs.map(|(graph, &frame)| self.graph(graph, frame)).collect()),
            ("excuse", listing.excuse.clone().into()),
            ("links", listing.links.clone().into()),
            ("steps", steps.map(Iterator::collect::<Value>).into()),
        ])
    }

    fn graph(&mut self, graph: &Graph, frame: usize) -> Value {
        let nodes = graph.nodes.values();
        let nodes =
            nodes.map(|node| json!([node.heading, node.lines, node.note, self.span(node.span)]));
        json!({ "title": graph.title, "frame": frame, "nodes": nodes.collect::<Value>() })
    }

    fn span(&mut self, span: Span) -> Option<usize> {
        (span != Span::NONE).then(|| {
            *self.numbers.entry(span).or_insert_with(|| {
                self.spans.push(span);
                self.spans.len() - 1
            })
        })
    }
}

/// A row gives how far it has shifted, which is mostly as far as its neighbour has.
fn diff(Diff { was, moved }: Diff) -> Value {
    let shifts = was.iter().zip(0..).map(|(was, now)| was.map(|was| was as i64 - now));
    json!({ "shifts": shifts.collect::<Value>(), "moved": moved })
}

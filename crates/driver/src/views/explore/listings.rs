//! The text of a view, with each line tied to its source and its block as far as they are known.

use std::iter::{once, repeat};

use altitude_base::{FuncId, Id, Lines, Span};
use altitude_render::explorer::{Listing, Row, Table};
use {altitude_lir as lir, altitude_ssa as ssa};

use crate::parallel::each_function;
use crate::views::code::{Cfg, lir_spans};
use crate::views::subject::HAS_BODY;
use crate::views::table::printed;
use crate::views::{self, Subject, View, ast, dag, ddg, working};
use crate::{Error, Ir};

/// The most bytes of one view of one function among others. Dataflow sets can be far more.
const LONGEST_TEXT: usize = 512 << 10;

/// The views that the page has as text alone. A picture of each for every function would crowd out
/// those of the code.
const UNDRAWN: [&str; 6] = ["liveness", "reaching", "available", "busy", "constants", "stack"];

/// What `view` shows of each of the functions `ids`, unless that is too long to share a page. A view
/// that refuses a function gives its reason.
pub(super) fn view(
    view: View,
    subject: &Subject<'_>,
    ids: &[FuncId],
) -> Result<Vec<Option<Listing>>, Error> {
    let excused = |outcome| match outcome {
        Err(fault @ Error::Internal { .. }) => Err(fault),
        Err(refusal) => Ok(Some(Listing::missing(refusal.to_string()))),
        Ok(listing) => Ok(listing),
    };
    // These back ends compile the whole module, so they are asked once.
    let whole = match view.name {
        #[cfg(feature = "wasm")]
        "wat" => Some(views::wasm::lines(subject, ids)),
        "miden" => Some(views::miden::lines(subject, ids)),
        _ => None,
    };
    match whole {
        Some(Ok(all)) => Ok(all.into_iter().map(|one| Some(located(&one))).collect()),
        Some(Err(refusal)) => Ok(vec![excused(Err(refusal))?; ids.len()]),
        None => {
            let each = ids.iter().map(|&id| (id, ())).collect();
            let one = |id, ()| Ok(excused(of_function(view, subject, id, ids.len() == 1)));
            each_function(view.name, subject.ir.declarations(), each, one)?
                .into_iter()
                .map(|(_, listing)| listing)
                .collect()
        }
    }
}

fn of_function(
    view: View,
    subject: &Subject<'_>,
    id: FuncId,
    is_alone: bool,
) -> Result<Option<Listing>, Error> {
    let options = subject.options.clone().with_function(Some(subject.name(id).into()));
    let subject = &Subject { options: &options, ..*subject };
    (view.limit)(subject)?;
    let text = located_text(view, subject, id)?;
    if text.text().len() > LONGEST_TEXT && !is_alone {
        return Ok(None);
    }
    let mut listing = match view.name {
        "ast" | "cfg" | "ssa" | "opt" => code(subject.ir, id, text.text()),
        "tac" | "opt-tac" => stream(subject.lir(), id, text.text()),
        _ => located(&text),
    };
    if let Some(graphs) =
        view.graphs.filter(|_| !listing.has_flow() && !UNDRAWN.contains(&view.name))
    {
        listing = listing.with_graphs(graphs.of(subject)?);
    }
    Ok(Some(if options.steps { listing.with_steps(steps(view, subject)) } else { listing }))
}

/// The text of `view`. One that is not named here has no places, and the page still finds names in it.
fn located_text(view: View, subject: &Subject<'_>, id: FuncId) -> Result<Lines, Error> {
    let with = |spans: Vec<Span>| Ok(Lines::new(view.text.of(subject)?, spans));
    match view.name {
        "dag" => with(dag::spans(subject, id).into_iter().collect()),
        "ddg" => with(ddg::spans(subject, id)),
        "quads" | "triples" | "indirect-triples" => {
            with(views::encodings::spans(view.name, subject.lir().body(id).expect(HAS_BODY)))
        }
        "stack" => Ok(views::stack::lines(subject, id)),
        "bril" => Ok(altitude_bril::function_lines(subject.lir(), id)?),
        #[cfg(feature = "llvm")]
        "llvm" => {
            let located =
                altitude_backend_llvm::function_lines(views::llvm::expanded(subject), id)?;
            with(located.into_iter().map(|(_, span)| span).collect())
        }
        #[cfg(feature = "native")]
        "rtl" => views::native::lines(subject, id, crate::MachineCode::selection_lines),
        #[cfg(feature = "native")]
        "allocation" => views::native::lines(subject, id, views::allocation::lines),
        #[cfg(feature = "native")]
        "asm" => views::native::lines(subject, id, crate::MachineCode::assembly_lines),
        _ => with(Vec::new()),
    }
}

/// The working of `view`, or a title that says why there is none.
fn steps(view: View, subject: &Subject<'_>) -> Vec<Table> {
    match working::of(view, subject) {
        Ok(functions) => {
            functions.iter().flat_map(|(_, tables)| tables).map(|table| table.for_page()).collect()
        }
        Err(refusal) => vec![Table { title: refusal.to_string(), ..Table::default() }],
    }
}

fn located(text: &Lines) -> Listing {
    lines(text.text(), text.spans().iter().copied())
}

fn lines(text: &str, spans: impl IntoIterator<Item = Span>) -> Listing {
    let spans = spans.into_iter().chain(repeat(Span::NONE));
    Listing::new(text.lines().zip(spans).map(|(line, span)| Row::new(line, span)))
}

/// The function `id` as its altitude has it, and if that has blocks, block by block.
pub(super) fn text(ir: &Ir, id: FuncId) -> Option<String> {
    match ir {
        Ir::Lir(module) => Some(lir::Printer::new(module, id)?.cfg().to_string()),
        _ => ir.function_text(id),
    }
}

/// The listing of what [`text`] gives.
pub(super) fn code(ir: &Ir, id: FuncId, text: &str) -> Listing {
    let heading = ir.declarations().function(id).span();
    if let Ir::Hir(module) = ir {
        lines(text, once(heading).chain(ast::spans(module, id)))
    } else if let Ir::Lir(module) = ir {
        let (printer, function) = printed(module, id);
        let blocks =
            function.blocks().map(|block| (printer.is_labelled(block), printer.block(block).len()));
        flat(module, id, text, &printer, blocks.collect())
    } else if let Ir::Ssa(module) = ir {
        let function = module.body(id).expect(HAS_BODY);
        let length = function.blocks().map(|block| function.values(block).count() + 2).sum();
        let rows = braced(text, heading, length, |next| {
            function.blocks().flat_map(|block| ssa_block(function, block, next)).collect()
        });
        Listing::new(rows).with_flow(Cfg::of_ssa(module, id, false).graph())
    } else {
        lines(text, [heading])
    }
}

fn stream(module: &lir::Module, id: FuncId, text: &str) -> Listing {
    let (printer, _) = printed(module, id);
    let blocks = printer.stream().map(|(label, lines)| (label.is_some(), lines.len()));
    flat(module, id, text, &printer, blocks.collect())
}

/// Three-address code, of whose `blocks` is known whether each has a label, and how many lines.
fn flat(
    module: &lir::Module,
    id: FuncId,
    text: &str,
    printer: &lir::Printer<'_>,
    blocks: Vec<(bool, usize)>,
) -> Listing {
    let function = module.body(id).expect(HAS_BODY);
    let length = blocks.iter().map(|&(has_label, lines)| usize::from(has_label) + lines).sum();
    let rows = braced(text, module.declarations().function(id).span(), length, |next| {
        let mut rows = Vec::new();
        for (block, (has_label, lines)) in function.blocks().zip(blocks) {
            rows.extend(has_label.then(|| Row::label(next(), block.index())));
            let spans = lir_spans(printer, function, block).take(lines);
            rows.extend(spans.map(|span| Row::new(next(), span).with_block(block.index())));
        }
        rows
    });
    Listing::new(rows).with_flow(Cfg::of_lir(module, id, false).graph())
}

/// Gives the lines of a text, one by one.
type Next<'a, 't> = &'a mut dyn FnMut() -> &'t str;

/// A value keeps its id through all passes, though not its name.
fn ssa_block(function: &ssa::Function, block: ssa::Block, next: Next<'_, '_>) -> Vec<Row> {
    let mut rows = vec![Row::label(next(), block.index())];
    let mut row = |span| Row::new(next(), span).with_block(block.index());
    for value in function.values(block) {
        let (from, operands): (Vec<_>, Vec<_>) =
            function.incoming(value).iter().map(|&(from, operand)| (from.index(), operand)).unzip();
        let identity = (value, function.ty(value), function.op(value), operands);
        rows.push(row(function.span(value)).with_identity(identity, from));
    }
    let (terminator, span) = (function.terminator(block), function.terminator_span(block));
    let identity = (span, terminator.map(|operand| operand, |_| ()));
    rows.push(row(span).with_identity(identity, terminator.targets().map(Id::index)));
    rows
}

/// The rows of a function in braces: its heading, its declarations, and then the `length` lines that
/// `body` makes rows of.
fn braced<'t>(
    text: &'t str,
    heading: Span,
    length: usize,
    body: impl FnOnce(Next<'_, 't>) -> Vec<Row>,
) -> Vec<Row> {
    let mut lines = text.lines();
    let declarations = text.lines().count() - length - 2;
    let mut next = || lines.next().expect("the lines have been counted");
    // The names of parameters and the counts in the comment change along with the code.
    let first = next();
    let signature = first.rsplit_once('{').map_or(first, |(signature, _)| signature);
    let identity = (signature.split('(').next(), signature.rsplit(')').next());
    let mut rows = vec![Row::new(first, heading).with_identity(identity, [])];
    rows.extend((0..declarations).map(|_| Row::new(next(), Span::NONE)));
    rows.extend(body(&mut next));
    rows.push(Row::new(next(), Span::NONE));
    rows
}

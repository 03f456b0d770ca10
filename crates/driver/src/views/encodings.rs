//! The views `quads`, `triples` and `indirect-triples`.

use altitude_base::{Id, Span};
use altitude_lir::encodings::{IndirectTriples, Position, Quadruples, Triple, Triples};
use altitude_lir::{Function, Printer};
use serde_json::{Value, json};

use super::Subject;
use super::subject::merged;
use super::table::{json_of_each, table, text_of_each};

pub(super) fn quads(subject: &Subject<'_>) -> String {
    text_of_each(subject, |function, printer| {
        let code = Quadruples::new(function);
        let rows = code.rows().iter().map(|(position, row)| {
            let [op, arg1, arg2, result] = row.spell(printer).map(Option::unwrap_or_default);
            [position.to_string(), op, arg1, arg2, result]
        });
        table(["#", "op", "arg1", "arg2", "result"], rows)
    })
}

pub(super) fn quads_json(subject: &Subject<'_>) -> Value {
    json_of_each(subject, |function, printer| {
        let code = Quadruples::new(function);
        let rows = code.rows().values().map(|row| {
            let ([op, arg1, arg2, result], line) = (row.spell(printer), subject.line(row.span()));
            json!({ "op": op, "arg1": arg1, "arg2": arg2, "result": result, "line": line })
        });
        Value::from_iter([("quads", rows.collect::<Value>())])
    })
}

pub(super) fn triples(subject: &Subject<'_>) -> String {
    text_of_each(subject, |function, printer| triple_table(encode(function).rows().iter(), printer))
}

pub(super) fn triples_json(subject: &Subject<'_>) -> Value {
    json_of_each(subject, |function, printer| {
        triple_list(subject, encode(function).rows().values(), printer)
    })
}

pub(super) fn indirect(subject: &Subject<'_>) -> String {
    text_of_each(subject, |function, printer| {
        let code = IndirectTriples::new(encode(function));
        let list = code.order().iter().enumerate();
        let list = list.map(|(place, triple)| [place.to_string(), format!("({triple})")]);
        table(["#", "instruction"], list) + "\n" + &triple_table(code.rows().iter(), printer)
    })
}

pub(super) fn indirect_json(subject: &Subject<'_>) -> Value {
    json_of_each(subject, |function, printer| {
        let code = IndirectTriples::new(encode(function));
        let order: Vec<_> = code.order().iter().map(|triple| triple.index()).collect();
        merged(json!({ "order": order }), triple_list(subject, code.rows().values(), printer))
    })
}

/// The source of each line of the text of `view`, one of these three, for `function`.
pub(super) fn spans(view: &str, function: &Function) -> Vec<Span> {
    // The function's heading or a blank line stands above each table, and then the table's own heading.
    let table = |rows: Vec<Span>| [vec![Span::NONE; 2], rows].concat();
    if view == "quads" {
        return table(Quadruples::new(function).rows().values().map(|row| row.span()).collect());
    }
    // Indirect triples are listed in the order of their table.
    let triples = table(encode(function).rows().values().map(Triple::span).collect());
    triples.repeat(if view == "triples" { 1 } else { 2 })
}

fn encode(function: &Function) -> Triples {
    Triples::new(&Quadruples::new(function))
}

fn triple_table<'a>(
    rows: impl Iterator<Item = (Position, &'a Triple)>,
    printer: &Printer<'_>,
) -> String {
    let rows = rows.map(|(position, row)| {
        let [op, arg1, arg2] = row.spell(printer).map(Option::unwrap_or_default);
        [format!("({position})"), op, arg1, arg2]
    });
    table(["#", "op", "arg1", "arg2"], rows)
}

fn triple_list<'a>(
    subject: &Subject<'_>,
    rows: impl Iterator<Item = &'a Triple>,
    printer: &Printer<'_>,
) -> Value {
    let rows = rows.map(|row| {
        let [op, arg1, arg2] = row.spell(printer);
        json!({ "op": op, "arg1": arg1, "arg2": arg2, "line": subject.line(row.span()) })
    });
    Value::from_iter([("triples", rows.collect::<Value>())])
}

//! What `--steps` adds to a view: the working of its algorithm, as tables under titles.

use altitude_base::{FuncId, Id};
use altitude_lir::Block;
use altitude_lir::common::Body;
use serde_json::{Value, json};

use super::table::{set, table};
use super::{Subject, View};
use crate::{Error, Ir};

/// The most instructions, or nodes of trees, in all the functions that are shown.
const MOST_INSTRUCTIONS: usize = 2_000;
/// The most blocks in one function. There may be as many rounds, each with a row for each block.
const MOST_BLOCKS: usize = 100;

/// The working of one algorithm.
#[derive(Clone, Copy, Debug)]
pub(super) struct Working {
    /// The pass or the lowering that it explains, if it needs the program as it was before that.
    pub(super) before: Option<&'static str>,
    /// Gives the tables of one function. It is called for each run of that step, on what that was given.
    pub(super) tables: fn(&Subject<'_>, FuncId) -> Result<Vec<Table>, Error>,
}

/// A cell is a string, a number, a set as an array, or null.
pub(super) struct Table {
    title: String,
    headings: Vec<&'static str>,
    rows: Vec<Vec<Value>>,
}

impl Table {
    pub(super) fn new(
        title: impl Into<String>,
        headings: &[&'static str],
        rows: impl IntoIterator<Item: Into<Vec<Value>>>,
    ) -> Self {
        Self {
            title: title.into(),
            headings: headings.to_vec(),
            rows: rows.into_iter().map(Into::into).collect(),
        }
    }

    fn cells(&self) -> impl Iterator<Item = Vec<String>> {
        fn spell(cell: &Value) -> String {
            match cell {
                Value::Null => String::new(),
                Value::String(text) => text.clone(),
                Value::Array(members) => set(members.iter().map(spell)),
                number => number.to_string(),
            }
        }
        self.rows.iter().map(|row| row.iter().map(spell).collect())
    }

    pub(super) fn text(&self) -> String {
        let rows = if self.rows.is_empty() {
            "    none\n".into()
        } else {
            table(&self.headings, self.cells())
        };
        format!("  {}\n{rows}", self.title)
    }

    pub(super) fn for_page(&self) -> altitude_render::explorer::Table {
        let headings = self.headings.iter().copied().map(String::from).collect();
        altitude_render::explorer::Table {
            title: self.title.clone(),
            headings,
            rows: self.cells().collect(),
        }
    }

    pub(super) fn json(&self) -> Value {
        let row = |row: &Vec<Value>| {
            Value::from_iter(self.headings.iter().copied().zip(row.iter().cloned()))
        };
        json!({ "title": self.title, "rows": self.rows.iter().map(row).collect::<Value>() })
    }
}

/// The tables of `view`, for each function that is shown.
pub(super) fn of(view: View, subject: &Subject<'_>) -> Result<Vec<(FuncId, Vec<Table>)>, Error> {
    let mut runs = Vec::new();
    for working in view.working {
        let earlier = subject.earlier.iter().filter(|&&(step, _)| Some(step) == working.before);
        let programs =
            earlier.map(|(_, ir)| ir).chain(working.before.is_none().then_some(subject.ir));
        runs.extend(programs.map(|ir| (working, Subject { ir, ..*subject })));
    }
    runs.iter().try_for_each(|(_, subject)| limit(subject))?;

    let of_function = |id| {
        let mut tables = Vec::new();
        for (working, earlier) in &runs {
            // A pass may have renumbered or removed functions since.
            let twin = earlier.shown().find(|&twin| earlier.name(twin) == subject.name(id));
            tables.extend(twin.map_or(Ok(Vec::new()), |twin| (working.tables)(earlier, twin))?);
        }
        Ok((id, tables))
    };
    subject.shown().map(of_function).collect()
}

/// The working as it stands before the text of its view.
pub(super) fn text(subject: &Subject<'_>, functions: &[(FuncId, Vec<Table>)]) -> String {
    let worked = functions.iter().filter(|(_, tables)| !tables.is_empty());
    let text = |(id, tables): &(FuncId, Vec<Table>)| {
        format!(
            "steps for {}\n{}\n",
            subject.name(*id),
            Vec::from_iter(tables.iter().map(Table::text)).join("\n")
        )
    };
    worked.map(text).collect()
}

fn limit(subject: &Subject<'_>) -> Result<(), Error> {
    fn measure(body: &impl Body) -> (usize, usize) {
        let blocks = (0..body.node_count()).map(Block::new);
        (body.node_count(), blocks.map(|block| body.instructions(block).count() + 1).sum())
    }
    let mut total = 0;
    for id in subject.shown() {
        let size = match subject.ir {
            Ir::Hir(module) => {
                module.body(id).map(|tree| (0, tree.descendants(tree.body()).count()))
            }
            Ir::Lir(module) => module.body(id).map(measure),
            Ir::Ssa(module) => module.body(id).map(measure),
            _ => None,
        };
        let (blocks, instructions) = size.unwrap_or_default();
        total += instructions;
        let reason = match () {
            () if blocks > MOST_BLOCKS => format!("it has more than {MOST_BLOCKS} blocks"),
            () if total > MOST_INSTRUCTIONS => {
                format!("it takes the view past {MOST_INSTRUCTIONS} instructions or nodes")
            }
            () => continue,
        };
        return Err(subject.refusal(
            id,
            format!("the steps of `{}` are too many to show: {reason}", subject.name(id)),
        ));
    }
    Ok(())
}

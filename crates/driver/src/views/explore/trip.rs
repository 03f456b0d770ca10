//! The page so far: the code after each step, and each view as the compilation comes to it.

use std::collections::BTreeMap;

use altitude_base::{FuncId, Id, Sources, counted};
use altitude_render::explorer::{self as page, Listing, Page, Step, StepId, ViewId};

use super::profile::Profiler;
use super::{is_generated, listings};
use crate::compilation;
use crate::lowering::Setting;
use crate::parallel::each_function;
use crate::views::heirs::{Calls, fate};
use crate::views::{Subject, View, ddg};
use crate::{Behaviour, Compilation, Error, Ir, Remark, Stage};

/// The most lines of code that several functions may have together after any step.
const MOST_LINES: usize = 200_000;
/// A back end works on the whole module to show one function. This limits the product of the
/// functions shown and their lines.
const MOST_GENERATED: usize = 20_000_000;
/// How many bytes of the program's output are shown.
const MOST_OUTPUT: usize = 64 << 10;

pub(super) struct Trip<'a, 'b> {
    pub(super) page: Page<'a>,
    only: Option<FuncId>,
    profiler: Option<Profiler<'a, 'b>>,
    functions: BTreeMap<FuncId, page::Function>,
    /// The text of each function that is shown, as the last step left it.
    texts: BTreeMap<FuncId, String>,
    pub(super) omitted: usize,
    /// The functions that are not shown, as they were read.
    others: BTreeMap<FuncId, page::Function>,
    /// Known once the program is in SSA form.
    calls: Option<Calls>,
}

impl<'a, 'b> Trip<'a, 'b> {
    pub(super) fn new(
        page: Page<'a>,
        only: Option<FuncId>,
        profiler: Option<Profiler<'a, 'b>>,
    ) -> Self {
        let (functions, texts, others) = Default::default();
        Self { page, only, profiler, functions, texts, omitted: 0, others, calls: None }
    }

    /// Records each step that succeeds.
    pub(super) fn watch(
        &mut self,
    ) -> impl FnMut(&compilation::Step, Result<&Ir, &Error>) -> Result<(), Error> {
        |step, outcome| outcome.map_or(Ok(()), |ir| self.record(Some(step), ir))
    }

    /// Records the steps to `goal`, on the branch towards machine code. No interpreter runs those.
    pub(super) fn excursion(
        &mut self,
        compilation: &mut Compilation<'_>,
        goal: Stage,
        sources: &Sources,
    ) -> Result<Ir, Error> {
        let (profiler, texts) = (self.profiler.take(), self.texts.clone());
        let lowered = compilation.excursion(goal, Setting::of(sources), Some(&mut self.watch()));
        (self.profiler, self.texts) = (profiler, texts);
        lowered
    }

    /// Adds `step`, or else the reading of the program, which has left it as `ir`.
    pub(super) fn record(
        &mut self,
        step: Option<&compilation::Step>,
        ir: &Ir,
    ) -> Result<(), Error> {
        let name = step.map_or("read", compilation::Step::name);
        let is_pass = matches!(step, Some(compilation::Step::Pass(_)));
        let summary = step.map_or("the program as it was read", compilation::Step::summary);
        // The printers need a sound module.
        ir.verify().map_err(|fault| Error::Internal { pass: name.into(), fault })?;
        let before = std::mem::take(&mut self.texts);
        let ids = ir.declarations().functions().map(|(id, _)| (id, ()));
        // What a lowering adds is no part of the program.
        let is_helper = |id| step.is_some() && !is_pass && !before.contains_key(&id);
        let ids = ids
            .filter(|&(id, ())| self.only.is_none_or(|only| only == id) && !is_helper(id))
            .collect();
        let texts =
            each_function("explore", ir.declarations(), ids, |id, ()| Ok(listings::text(ir, id)))?;
        self.texts = texts.into_iter().filter_map(|(id, text)| Some((id, text?))).collect();
        if self.texts.len() > 1 && self.lines() > MOST_LINES {
            return Err(Error::Usage(format!(
                "the program is too large for one page: it has more than {MOST_LINES} lines of \
                 code after `{name}`; choose one `--function`"
            )));
        }

        // A function that is not shown can change how often one that is gets called.
        let may_have_changed = !is_pass || self.only.is_some() || before != self.texts;
        if let Some(profiler) = self.profiler.as_mut().filter(|_| may_have_changed) {
            profiler.follow(ir)?;
        }
        let is_first = step.is_none();
        let step = Step::new(name, ir.altitude().to_string())
            .with_summary(summary)
            .with_executed(self.profiler.as_ref().and_then(Profiler::executed));
        let step = self.page.add_step(step);

        let changed =
            self.texts.iter().filter(|(id, text)| !is_pass || before.get(id) != Some(text));
        let changed = changed.map(|(&id, text)| (id, text)).collect();
        let changed = each_function("explore", ir.declarations(), changed, |id, text| {
            Ok(listings::code(ir, id, text))
        })?;
        for (id, listing) in changed {
            let (listing, name) =
                (self.counted(id, listing, 0), ir.declarations().function(id).name());
            let function = self.functions.entry(id).or_insert_with(|| page::Function::new(&**name));
            function.record(step, listing);
        }
        if is_first {
            self.mention_others(step, ir);
        }
        if let (None, Ir::Ssa(module)) = (&self.calls, ir) {
            self.calls = Some(self.note_calls(module));
        }
        for (&id, function) in &mut self.functions {
            if before.contains_key(&id) && !self.texts.contains_key(&id) {
                let heirs = self
                    .calls
                    .as_ref()
                    .map_or(Vec::new(), |calls| calls.heirs(id, ir.declarations()));
                let excuse = format!("`{name}` removed this function: {}", fate(&heirs));
                function.record(step, Listing::missing(excuse).with_links(heirs));
            }
        }
        Ok(())
    }

    /// Notes where the functions are that the page does not show.
    fn mention_others(&mut self, reading: StepId, ir: &Ir) {
        for (id, prototype) in
            ir.declarations().functions().filter(|(id, _)| !self.texts.contains_key(id))
        {
            if let Some(text) = listings::text(ir, id) {
                let other =
                    self.others.entry(id).or_insert(page::Function::new(&**prototype.name()));
                other.record(reading, listings::code(ir, id, &text));
            }
        }
    }

    fn note_calls(&mut self, module: &altitude_ssa::Module) -> Calls {
        let calls = Calls::of(module);
        for (&id, function) in self.functions.iter_mut().chain(&mut self.others) {
            let names = calls
                .callees(id)
                .map(|callee| module.declarations().function(callee).name().to_string());
            function.set_callees(names.collect());
        }
        calls
    }

    /// Gives each loop of the trees of `subject` its verdict.
    pub(super) fn judge_loops(&mut self, subject: &Subject<'_>) -> Result<(), Error> {
        let shown = self.texts.keys().map(|&id| (id, ())).collect();
        let judge = |id, ()| Ok(ddg::verdicts(subject, id));
        for (id, verdicts) in each_function("ddg", subject.ir.declarations(), shown, judge)? {
            let function = self.functions.get_mut(&id).expect("each step is recorded");
            verdicts.into_iter().for_each(|(span, text)| function.add_verdict(span, text));
        }
        Ok(())
    }

    pub(super) fn add_remark(&mut self, remark: &Remark) {
        // Reading is the page's first step.
        let (step, span, text) = (StepId::new(remark.step + 1), remark.span(), remark.text());
        match remark.function.map(|id| self.functions.get_mut(&id)) {
            None => self.page.add_remark(step, span, text),
            Some(Some(function)) => function.add_remark(step, span, text),
            Some(None) => {}
        }
    }

    /// Has `pane` show `view` of each function. The program that runs is `ir`.
    pub(super) fn show(
        &mut self,
        view: View,
        pane: ViewId,
        subject: &Subject<'_>,
        ir: &Ir,
    ) -> Result<(), Error> {
        if let Some(profiler) = &mut self.profiler {
            profiler.catch_up(ir)?;
        }

        let shown = Vec::from_iter(self.texts.keys().copied());
        let is_affordable = !is_generated(view) || shown.len() * self.lines() <= MOST_GENERATED;
        let taken = if is_affordable {
            listings::view(view, subject, &shown)?
        } else {
            vec![None; shown.len()]
        };
        for (id, listing) in shown.into_iter().zip(taken) {
            let listing = listing.unwrap_or_else(|| {
                self.omitted += 1;
                let name = subject.name(id);
                Listing::missing(format!("Too large for this page. Give `--function {name}`."))
            });
            // As written, a function lacks a first block that only sets variables to zero.
            let blocks = |ir: &Ir| {
                if let Ir::Lir(module) = ir {
                    module.body(id).map(|body| body.blocks().len())
                } else {
                    None
                }
            };
            let unwritten =
                blocks(ir).zip(blocks(subject.ir)).map_or(0, |(real, written)| real - written);
            let listing = self.counted(id, listing, unwritten);
            self.functions.get_mut(&id).expect("each step is recorded").show(pane, listing);
        }
        Ok(())
    }

    /// Has `pane` say of each function why it has nothing to show.
    pub(super) fn excuse(&mut self, pane: ViewId, excuse: &str) {
        self.functions
            .values_mut()
            .for_each(|function| function.show(pane, Listing::missing(excuse)));
    }

    fn lines(&self) -> usize {
        self.texts.values().map(|text| text.lines().count()).sum()
    }

    /// `listing` with the counts of its blocks, which start after so many `unwritten` ones.
    fn counted(&self, id: FuncId, listing: Listing, unwritten: usize) -> Listing {
        let profiler = self.profiler.as_ref().filter(|_| listing.has_flow());
        let counts = profiler.and_then(|profiler| profiler.counts(id));
        listing.with_counts(counts.map(|counts| counts.into_iter().skip(unwritten).collect()))
    }

    /// The page, and how the program's first run went.
    pub(super) fn finish(mut self, args: &[String]) -> (Page<'a>, Option<Behaviour>) {
        self.others.into_values().for_each(|other| self.page.mention_function(other));
        self.functions.into_values().for_each(|function| self.page.add_function(function));
        let run = self.profiler.and_then(Profiler::into_first_run);
        if let Some(run) = &run {
            let with = match args {
                [] => "no arguments".into(),
                _ => args.join(" "),
            };
            let (output, rest) = run.output().split_at(run.output().len().min(MOST_OUTPUT));
            let mut output = String::from_utf8_lossy(output).into_owned();
            if !rest.is_empty() {
                output += &format!("\n… and {} more", counted(rest.len(), "byte"));
            }
            self.page.set_run(format!("Run with {with}: {run}"), output);
        }
        (self.page, run)
    }
}

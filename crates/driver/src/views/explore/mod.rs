//! The explorer: one trip down, which takes every view and the code after every step.

mod listings;
mod profile;
mod trip;

use std::io::Read;

use altitude_base::{FuncId, Linkage, Sources};
use altitude_machine::Stop;
use altitude_render::explorer::{self as page, Document, Page};

use self::profile::Profiler;
use self::trip::Trip;
use super::{Part, Subject, View, ViewOptions, summaries, written};
use crate::lowering::Setting;
use crate::validate::Bench;
use crate::{Behaviour, Compilation, Error, Guard, Ir, Stage};

/// What stands for a view that has not been asked for.
const NOT_YET: &str = "Compiling…";
/// The views that have nothing to show of one function.
const UNSEEN: [&str; 2] = ["none", "wasm"];

/// Makes the web page of a compilation.
///
/// ```
/// use altitude_base::Sources;
/// use altitude_driver::{Compilation, Explorer, Language, Level, Program, ReadOptions, Registry};
///
/// let (text, mut sources) = ("function square(x): return x * x", Sources::new());
/// let program = Program::read(&mut sources, "square.src", text.into(), Language::Src, &ReadOptions::new())?;
/// let mut compilation = Compilation::new(program, Registry::new().preset(Level::O2));
/// let page = Explorer::new("square.src").with_run(["7"]).explore(&mut compilation, &sources)?;
/// assert!(page.html().starts_with("<!doctype html>"));
/// # Ok::<(), altitude_driver::Error>(())
/// ```
pub struct Explorer<'a> {
    function: Option<String>,
    bench: Bench<'a>,
    is_running: bool,
    fuel: u64,
    has_steps: bool,
    colours: Option<usize>,
}

/// The little that a page which is open already needs at once: some views of one function.
pub(crate) struct Selection<'a> {
    /// If there is no such function, the first in the source is shown.
    pub(crate) function: &'a str,
    pub(crate) views: Vec<&'a str>,
    /// The views whose steps are wanted.
    pub(crate) steps: Vec<&'a str>,
}

/// What an [`Explorer`] made.
#[derive(Debug)]
pub struct Exploration {
    document: Document,
    omitted: usize,
    run: Option<Behaviour>,
}

impl<'a> Explorer<'a> {
    /// How many steps each run may take, unless [`with_fuel`](Self::with_fuel) says otherwise.
    pub const DEFAULT_FUEL: u64 = Guard::DEFAULT_FUEL / 4;

    /// For the program `name`, which is the page's title and C's `argv[0]`.
    pub fn new(name: impl Into<String>) -> Self {
        let mut bench = Bench::new();
        bench.name = name.into();
        Self {
            function: None,
            bench,
            is_running: false,
            fuel: Self::DEFAULT_FUEL,
            has_steps: false,
            colours: None,
        }
    }

    /// Shows only the function `name`.
    pub fn with_function(self, name: Option<String>) -> Self {
        Self { function: name, ..self }
    }

    /// Runs the program with `args`, and shows how often each block ran.
    pub fn with_run(mut self, args: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.bench.args = args.into_iter().map(|arg| arg.as_ref().into()).collect();
        Self { is_running: true, ..self }
    }

    /// Sets standard input, which is read once and given to every run.
    pub fn with_input(mut self, input: impl Read + 'a) -> Self {
        self.bench.set_input(input);
        self
    }

    /// Stops each run after about `steps` steps.
    pub fn with_fuel(self, steps: u64) -> Self {
        Self { fuel: steps, ..self }
    }

    /// Sets whether the views that can show the working of their algorithms do.
    pub fn with_steps(self, has_steps: bool) -> Self {
        Self { has_steps, ..self }
    }

    pub(crate) fn with_colours(self, colours: Option<usize>) -> Self {
        Self { colours, ..self }
    }

    /// Takes `compilation`, which must not have been advanced, all the way down.
    pub fn explore(
        &self,
        compilation: &mut Compilation<'_>,
        sources: &Sources,
    ) -> Result<Exploration, Error> {
        let trip = self.descend(compilation, sources, self.chosen(compilation.ir())?, None)?;
        let (omitted, (page, run)) = (trip.omitted, trip.finish(&self.bench.args));
        Ok(Exploration { document: page.finish(), omitted, run })
    }

    /// The content of a page for `selection`, as JSON, and how the program's run went.
    pub(crate) fn content(
        &self,
        compilation: &mut Compilation<'_>,
        sources: &Sources,
        selection: &Selection<'_>,
    ) -> Result<(String, Option<Behaviour>), Error> {
        let functions = compilation.ir().declarations().functions();
        let defined = functions.filter(|(_, function)| function.linkage() != Linkage::Import);
        let only = defined.min_by_key(|(_, function)| {
            (**function.name() != *selection.function, function.span())
        });
        let trip = self.descend(compilation, sources, only.map(|(id, _)| id), Some(selection))?;
        let (page, run) = trip.finish(&self.bench.args);
        Ok((page.into_content(), run))
    }

    fn descend<'s>(
        &'s self,
        compilation: &mut Compilation<'_>,
        sources: &'s Sources,
        only: Option<FuncId>,
        selection: Option<&Selection<'_>>,
    ) -> Result<Trip<'s, 'a>, Error> {
        if compilation.stage().is_some() {
            return Err(Error::Usage("the explorer needs a compilation from its start".into()));
        }
        let first = compilation.first_stage();
        let profiler = self.is_running.then(|| Profiler::new(&self.bench, self.fuel));
        let mut trip = Trip::new(Page::new(sources, &self.bench.name), only, profiler);
        compilation.keep_remarks();
        trip.record(None, compilation.ir())?;

        let mut views: Vec<_> = View::all()
            .filter(|view| view.stage_in(compilation).is_some() && !UNSEEN.contains(&view.name))
            .collect();
        views.sort_by_key(|view| view.stage);
        let options_for = |view: View| {
            let is_wanted =
                selection.map_or(self.has_steps, |wanted| wanted.steps.contains(&view.name));
            ViewOptions::default()
                .with_colours(self.colours)
                .with_steps(is_wanted && !view.working.is_empty())
        };
        compilation.looked_back_on = views
            .iter()
            .flat_map(|&view| Vec::from_iter(written::looks_back_on(view, &options_for(view))))
            .collect();
        let furthest = views.iter().filter_map(|view| view.excursion).max();
        // Only some targets need what lies below the optimizer, so either branch may refuse.
        let (mut lowered, mut refusal) = (None, None);
        for view in views {
            if refusal.is_none() {
                let outcome = compilation.descend(
                    view.stage.max(first),
                    Setting::default(),
                    Some(&mut trip.watch()),
                );
                refusal = if view.stage > Stage::Optimized {
                    excused(outcome)?.err()
                } else {
                    outcome.map(|()| None)?
                };
            }
            if let (Some(_), Some(goal), None) = (view.excursion, furthest, &lowered) {
                lowered = Some(excused(trip.excursion(compilation, goal, sources))?);
            }
            let pane = trip.page.add_view(pane(view, first));
            let lowered = lowered.as_ref().filter(|_| view.excursion.is_some()).map(Result::as_ref);
            // Other views of three-address code speak of the blocks of `cfg`.
            let is_wanted = selection
                .is_none_or(|wanted| view.name == "cfg" || wanted.views.contains(&view.name));
            match (refusal.as_ref(), lowered.transpose()) {
                (Some(excuse), _) | (_, Err(excuse)) => trip.excuse(pane, excuse),
                _ if !is_wanted && view.name != "ddg" => trip.excuse(pane, NOT_YET),
                (None, Ok(lowered)) => {
                    let options = options_for(view);
                    let written = written::program(view, compilation, &options)?;
                    let subject =
                        Subject::new(compilation, written.as_ref(), sources, &options, lowered);
                    if view.name == "ddg" {
                        trip.judge_loops(&subject)?;
                    }
                    match is_wanted {
                        true => trip.show(view, pane, &subject, compilation.ir())?,
                        false => trip.excuse(pane, NOT_YET),
                    }
                }
            }
        }
        compilation.remarks().iter().for_each(|remark| trip.add_remark(remark));
        Ok(trip)
    }

    fn chosen(&self, ir: &Ir) -> Result<Option<FuncId>, Error> {
        let Some(name) = &self.function else { return Ok(None) };
        let declarations = ir.declarations();
        let defined =
            declarations.functions().filter(|(_, function)| function.linkage() != Linkage::Import);
        let found = declarations.find_function(name).filter(|&id| ir.function_text(id).is_some());
        found.map(Some).ok_or_else(|| {
            Error::unknown("function", name, defined.map(|(_, function)| &**function.name()))
        })
    }
}

impl Exploration {
    /// The page.
    pub fn html(&self) -> &str {
        self.document.html()
    }

    /// How many pictures and listings were left out to make room for the rest.
    pub fn omitted(&self) -> usize {
        self.omitted + self.document.crowded_out()
    }

    /// What stopped the run of the program, if it did not get to its end.
    pub fn stop(&self) -> Option<&Stop> {
        self.run.as_ref()?.ending().err()
    }
}

/// `outcome`, in which a refusal of the program is the excuse that a pane gives, and no error.
fn excused<T>(outcome: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match outcome {
        Err(refusal @ Error::Input(_)) => Ok(Err(refusal.to_string())),
        outcome => outcome.map(Ok),
    }
}

/// The pane for `view` of a program whose earliest stage is `first`.
fn pane(view: View, first: Stage) -> page::View {
    let group = match view.stage {
        stage if is_generated(view) || stage > Stage::OptimizedTac => "target",
        Stage::Tree => "tree",
        Stage::Tac => "three-address",
        Stage::Ssa => "SSA",
        _ => "optimized",
    };
    page::View::new(view.name, group)
        .with_summary(summaries::of(view.name))
        .with_steps(!view.working.is_empty())
        .with_stage(view.stage as usize)
        .with_open(is_open(view, first))
}

fn is_generated(view: View) -> bool {
    matches!(view.text, Part::Generated(_))
}

/// Of the views on the tour, the page opens with the first of each stage that is drawn. SSA form
/// as constructed gives way to the optimized, unless it is what was read.
fn is_open(view: View, first: Stage) -> bool {
    let mut peers = View::all().filter(|peer| peer.stage == view.stage && peer.is_on_tour);
    peers.find(|peer| peer.graphs.is_some()).is_some_and(|peer| peer.name == view.name)
        && (view.stage != Stage::Ssa || first == Stage::Ssa)
}

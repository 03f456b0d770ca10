//! The pass manager: takes a program down the altitudes, and runs the passes of each on the way.

use std::io::Write;
use std::time::Duration;

#[cfg(feature = "native")]
use altitude_backend_native::Options as NativeOptions;
use altitude_base::target::FeatureLevel;
use altitude_base::{FuncId, Module, Remarks, Span};
use altitude_hir::SymbolTable;
use altitude_opt::Inliner;

use crate::clock::Instant;
use crate::lowering::{Lowering, Setting};
use crate::parallel::whole_module;
use crate::trace::Tracer;
use crate::{Altitude, Error, Ir, Pass, Pipeline, Program, Stage, Trace, batch};

/// One thing that is done to a program.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Pass(Pass),
    Lowering(Lowering),
}

impl Step {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Pass(pass) => pass.name(),
            Self::Lowering(lowering) => lowering.name(),
        }
    }

    pub(crate) fn summary(&self) -> &str {
        match self {
            Self::Pass(pass) => pass.summary(),
            Self::Lowering(lowering) => lowering.summary(),
        }
    }
}

/// Is told how each step went, and may stop the compilation.
pub(crate) type Watch<'w> = dyn FnMut(&Step, Result<&Ir, &Error>) -> Result<(), Error> + 'w;

/// What a pass did at one place, or what it did not and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pass: String,
    /// The position of that run of the pass among all steps.
    pub(crate) step: usize,
    /// The function that the pass was working on, if the explorer has asked.
    pub(crate) function: Option<FuncId>,
    span: Span,
    text: String,
}

impl Remark {
    /// The name of the pass.
    pub fn pass(&self) -> &str {
        &self.pass
    }

    /// The place in the source.
    pub fn span(&self) -> Span {
        self.span
    }

    /// What the pass says.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A program on its way through a [`Pipeline`].
pub struct Compilation<'a> {
    ir: Ir,
    symbols: Option<SymbolTable>,
    pub(crate) listing_tree: Option<altitude_hir::Module>,
    /// The steps before which a view wants a copy of the program, and those copies so far.
    pub(crate) looked_back_on: Vec<&'static str>,
    pub(crate) earlier: Vec<(&'static str, Ir)>,
    pipeline: Pipeline,
    first: Stage,
    reached: Option<Stage>,
    verify_each: bool,
    pub(crate) registers: Option<usize>,
    pub(crate) features: Option<FeatureLevel>,
    #[cfg(feature = "native")]
    debug_prefixes: Vec<(String, String)>,
    tracer: Option<Tracer<'a>>,
    timings: Vec<(String, Duration)>,
    remarks: Option<Vec<Remark>>,
    /// The only function that remarks are kept about.
    remarked: Option<String>,
    attributes_remarks: bool,
}

impl<'a> Compilation<'a> {
    /// Prepares to take `program` through `pipeline`.
    pub fn new(Program { ir, symbols, listing_tree, .. }: Program, pipeline: Pipeline) -> Self {
        let first = Stage::first_at(ir.altitude());
        Self {
            ir,
            symbols,
            listing_tree,
            looked_back_on: Vec::new(),
            earlier: Vec::new(),
            pipeline,
            first,
            reached: None,
            verify_each: false,
            registers: None,
            features: None,
            #[cfg(feature = "native")]
            debug_prefixes: Vec::new(),
            tracer: None,
            timings: Vec::new(),
            remarks: None,
            remarked: None,
            attributes_remarks: false,
        }
    }

    /// Sets whether the verifier runs on the input and after every step, and the symbolic
    /// checker on each allocation of registers.
    pub fn with_verification(self, verify_each: bool) -> Self {
        Self { verify_each, ..self }
    }

    /// Lets machine code have only `count` registers of each class, or the fewest that it can do with.
    pub fn with_registers(self, count: Option<usize>) -> Self {
        Self { registers: count, ..self }
    }

    /// Sets which instructions machine code may use. Without a level, an object runs on any x86-64
    /// processor, and code in memory uses what this one has.
    pub fn with_features(self, level: Option<FeatureLevel>) -> Self {
        Self { features: level, ..self }
    }

    /// Has the paths that a debugger is told start with `new` where they start with `old`, as
    /// `-fdebug-prefix-map` does. Of several prefixes that fit, the last counts.
    #[cfg(feature = "native")]
    pub fn map_debug_prefix(&mut self, old: impl Into<String>, new: impl Into<String>) {
        self.debug_prefixes.push((old.into(), new.into()));
    }

    /// Prints the program, or just its function `only`, to `log` after the steps that `trace` names.
    pub fn with_trace(self, trace: Trace, only: Option<String>, log: &'a mut dyn Write) -> Self {
        Self { tracer: Some(Tracer { trace, only, log }), ..self }
    }

    /// Sets whether the remarks of passes are kept.
    pub fn with_remarks(self, keeps_remarks: bool) -> Self {
        Self { remarks: keeps_remarks.then(Vec::new), ..self }
    }

    /// Keeps only the remarks about the function `only`, if there is one.
    pub fn with_remarks_about(self, only: Option<String>) -> Self {
        Self { remarked: only, ..self }
    }

    /// The remarks so far, in the order of their passes.
    pub fn remarks(&self) -> &[Remark] {
        self.remarks.as_deref().unwrap_or_default()
    }

    /// Keeps the remarks of passes from now on, each with the function that it is about.
    pub(crate) fn keep_remarks(&mut self) {
        self.attributes_remarks = true;
        self.remarks.get_or_insert_default();
    }

    /// The program as it is now.
    pub fn ir(&self) -> &Ir {
        &self.ir
    }

    /// The names that the source declares, if the program came through a front end.
    pub fn symbols(&self) -> Option<&SymbolTable> {
        self.symbols.as_ref()
    }

    /// The earliest stage that this program has. One read as SSA form has no tree.
    pub fn first_stage(&self) -> Stage {
        self.first
    }

    /// The stage that it has got to, once it has been advanced.
    pub fn stage(&self) -> Option<Stage> {
        self.reached
    }

    /// The stage at which the program is as the passes leave it at `altitude`.
    pub fn stage_at(&self, altitude: Altitude) -> Stage {
        let is_optimized =
            self.first == Stage::Ssa || self.pipeline.at(Altitude::Ssa).next().is_some();
        match altitude {
            Altitude::Lir if is_optimized => Stage::OptimizedTac,
            Altitude::Ssa => Stage::Optimized,
            _ => Stage::first_at(altitude),
        }
    }

    /// Whether there are any passes, which asks a back end to optimize too.
    pub fn is_optimizing(&self) -> bool {
        !self.pipeline.passes().is_empty()
    }

    /// How long each step so far took.
    pub fn timings(&self) -> impl Iterator<Item = (&str, Duration)> + Clone {
        self.timings.iter().map(|(name, time)| (name.as_str(), *time))
    }

    /// Goes on to `goal`, which the present stage must lead to. After an error the program is in no
    /// state to go on.
    ///
    /// Traps that are expanded on this way name no place, since it has no sources.
    pub fn advance(&mut self, goal: Stage) -> Result<&Ir, Error> {
        self.descend(goal, Setting::default(), None)?;
        Ok(&self.ir)
    }

    #[cfg(feature = "native")]
    pub(crate) fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    /// Without passes, gives each variable of a tree a slot, so that a debugger finds it in one place.
    #[cfg(feature = "native")]
    pub(crate) fn keep_variables_unless_optimizing(&mut self) {
        if let (false, Ir::Hir(module)) = (self.is_optimizing(), &mut self.ir) {
            let (_, _, bodies) = module.split_mut();
            for (_, tree) in bodies {
                tree.keep_variables_in_memory();
            }
        }
    }

    /// Describes a tree for a debugger, unless its front end has, or passes have already changed it.
    #[cfg(feature = "native")]
    pub(crate) fn describe_variables(&mut self) {
        if let (None, Ir::Hir(module), Some(symbols)) = (self.reached, &mut self.ir, &self.symbols)
        {
            module.describe(symbols);
        }
    }

    /// `options`, with all that this compilation asks of the native back end.
    #[cfg(feature = "native")]
    fn native_options(&self, options: NativeOptions) -> NativeOptions {
        // Without this pass, a backtrace is expected to show the calls as written.
        let drops_frames =
            self.pipeline.passes().iter().any(|pass| pass.name() == "tail-recursion");
        let options = if drops_frames { options } else { options.with_sibling_calls(false) };
        (self.debug_prefixes.iter())
            .fold(options, |options, (old, new)| options.with_debug_prefix(old, new))
            .with_optimization(self.is_optimizing())
            .with_verification(self.verify_each)
            .with_registers(self.registers.unwrap_or(usize::MAX))
            .with_features(self.features)
    }

    /// As [`advance`](Self::advance), in `setting` and under the eyes of `watch`.
    pub(crate) fn descend(
        &mut self,
        goal: Stage,
        setting: Setting<'_>,
        mut watch: Option<&mut Watch<'_>>,
    ) -> Result<(), Error> {
        #[cfg(feature = "native")]
        let setting = Setting { native: self.native_options(setting.native), ..setting };
        let way = self.reached.unwrap_or(self.first).way_to(goal);
        let mut way = way.ok_or_else(|| Error::cannot_climb(self.ir.altitude()))?;
        if self.reached.is_none() {
            self.pipeline.admits(self.ir.altitude())?;
            if self.verify_each {
                self.verify("read")?;
            }
            way.insert(0, self.first);
        }
        for stage in way {
            let approach = stage.approach();
            if let Some(lowering) = approach.lowering.filter(|_| stage != self.first) {
                self.step(&Step::Lowering(lowering), watch.as_deref_mut(), |ir, _| {
                    *ir = lowering.run(std::mem::replace(ir, Ir::Lir(Module::new())), &setting)?;
                    Ok(())
                })?;
            }
            let passes =
                approach.passes.into_iter().flat_map(|altitude| self.pipeline.at(altitude));
            self.run_passes(&Vec::from_iter(passes.cloned()), watch.as_deref_mut())?;
            self.reached = Some(stage);
        }
        Ok(())
    }

    /// What the optimized program becomes at `goal`. The compilation stays at the fork, and can
    /// still take the other branch.
    pub(crate) fn excursion(
        &mut self,
        goal: Stage,
        setting: Setting<'_>,
        mut watch: Option<&mut Watch<'_>>,
    ) -> Result<Ir, Error> {
        self.descend(Stage::Optimized, Setting::default(), watch.as_deref_mut())?;
        let optimized = self.ir.clone();
        let outcome = self.descend(goal, setting, watch);
        let lowered = self.return_to_fork(optimized);
        outcome.map(|()| lowered)
    }

    /// Goes back to [`Stage::Optimized`] with the program `optimized`, and gives the one that it had.
    pub(crate) fn return_to_fork(&mut self, optimized: Ir) -> Ir {
        self.reached = Some(Stage::Optimized);
        std::mem::replace(&mut self.ir, optimized)
    }

    /// Whether anyone looks at the program between the steps.
    fn is_observed(&self, watch: &Option<&mut Watch<'_>>) -> bool {
        watch.is_some() || self.verify_each || self.tracer.is_some()
    }

    /// Runs the `passes` of one stage, in [batches](batch) if only the end is of interest.
    fn run_passes(
        &mut self,
        passes: &[Pass],
        mut watch: Option<&mut Watch<'_>>,
    ) -> Result<(), Error> {
        let may_batch =
            !self.is_observed(&watch) && self.remarks.is_none() && self.looked_back_on.is_empty();
        for group in passes.chunk_by(|a, b| may_batch && a.can_be_batched() && b.can_be_batched()) {
            if let [pass] = group {
                self.run_pass(pass, watch.as_deref_mut())?;
            } else {
                let times = batch::run(group, self.ir.ssa_mut())?;
                self.timings.extend(group.iter().map(|pass| pass.name().into()).zip(times));
            }
        }
        self.ir.forget_effects();
        Ok(())
    }

    /// Runs `pass`. If anyone looks between the steps, each pass inside it is a step of its own.
    fn run_pass(&mut self, pass: &Pass, mut watch: Option<&mut Watch<'_>>) -> Result<(), Error> {
        let (step, clean_up) = (Step::Pass(pass.clone()), pass.clean_up());
        if clean_up.is_empty() || !self.is_observed(&watch) {
            return self.step(&step, watch, |ir, remarks| pass.run(ir, remarks));
        }
        let mut inliner = whole_module(pass.name(), || Inliner::new(self.ir.ssa_mut()))?;
        loop {
            let mut callers = Vec::new();
            self.step(&step, watch.as_deref_mut(), |ir, remarks| {
                whole_module(pass.name(), || {
                    while callers.is_empty() && !inliner.is_done() {
                        callers = inliner.next_level(ir.ssa_mut(), remarks, &[]);
                    }
                })
            })?;
            for part in clean_up.iter().filter(|_| !callers.is_empty()) {
                self.step(&Step::Pass(part.clone()), watch.as_deref_mut(), |ir, remarks| {
                    part.run_on(&callers, ir.ssa_mut(), remarks)
                })?;
            }
            if inliner.is_done() {
                return Ok(());
            }
        }
    }

    /// Does `work` as `step`: timed, and watched, verified and traced if that is asked for.
    fn step(
        &mut self,
        step: &Step,
        watch: Option<&mut Watch<'_>>,
        work: impl FnOnce(&mut Ir, &Remarks) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (name, remarks) = (step.name(), self.listener());
        if let Some(&wanted) = self.looked_back_on.iter().find(|&&wanted| wanted == name) {
            self.earlier.push((wanted, self.ir.clone()));
        }
        let tracer = self.tracer.as_ref().filter(|tracer| tracer.wants(name));
        let before = tracer.map(|tracer| tracer.before(&self.ir, name));
        let mut outcome = self.timed(name, |ir| work(ir, &remarks));
        // The printers need a sound module.
        if outcome.is_ok() && (self.verify_each || before.is_some()) {
            outcome = self.verify(name);
        }
        if let (Ok(()), Some(tracer), Some(before)) = (&outcome, &mut self.tracer, &before) {
            tracer.after(name, &self.ir, before);
        }
        if let Some(kept) = &mut self.remarks {
            let position = self.timings.len() - 1;
            let general = remarks.take().into_iter().map(|(span, text)| (None, span, text));
            let own = remarks.take_apart().map(|(id, span, text)| (Some(id), span, text));
            let remark = |(function, span, text)| Remark {
                pass: name.into(),
                step: position,
                function,
                span,
                text,
            };
            kept.extend(general.chain(own).map(remark));
        }
        if let Some(watch) = watch {
            watch(step, outcome.as_ref().map(|()| &self.ir))?;
        }
        outcome
    }

    /// What collects the remarks of the next step.
    fn listener(&self) -> Remarks {
        if self.attributes_remarks && self.remarked.is_none() {
            return Remarks::apart(self.ir.declarations().functions().map(|(id, _)| id));
        }
        let (Some(_), Some(name)) = (&self.remarks, &self.remarked) else {
            return Remarks::new(self.remarks.is_some());
        };
        let function = self.ir.declarations().find_function(name);
        let mut spans =
            Vec::from_iter(function.map(|id| self.ir.declarations().function(id).span()));
        if let (Ir::Ssa(module), Some(id)) = (&self.ir, function)
            && let Some(body) = module.body(id)
        {
            for block in body.blocks() {
                spans.extend(body.values(block).map(|value| body.span(value)));
                spans.push(body.terminator_span(block));
            }
        }
        Remarks::focused(function, spans.into_iter().filter(|&span| span != Span::NONE))
    }

    pub(crate) fn timed<R>(&mut self, name: &str, work: impl FnOnce(&mut Ir) -> R) -> R {
        let start = Instant::now();
        let result = work(&mut self.ir);
        self.timings.push((name.into(), start.elapsed()));
        result
    }

    fn verify(&self, after: &str) -> Result<(), Error> {
        self.ir.verify().map_err(|fault| Error::Internal { pass: after.into(), fault })
    }
}

//! What a pass is: a named function, typed by its altitude and its scope.

use std::fmt;
use std::sync::Arc;

use altitude_base::target::TargetDescription;
use altitude_base::{Declarations, FuncId, Remarks};
use {altitude_hir as hir, altitude_lir as lir, altitude_ssa as ssa};

use altitude_opt::{Context, Inliner};

use crate::parallel::{each_function, whole_module};
use crate::{Altitude, Error, Ir};

/// A transformation that a [`Registry`](crate::Registry) can put in a pipeline.
///
/// One that works on a function runs on all functions in parallel.
#[derive(Clone)]
pub struct Pass {
    name: String,
    summary: String,
    action: Action,
    pub(crate) prerequisites: Vec<(String, String)>,
    /// That of the pipeline which it is in.
    pub(crate) target: TargetDescription,
    /// Whether it is one of Altitude's own, which never make a function do more than it did.
    pub(crate) is_built_in: bool,
}

type OnFunction<F> = Arc<dyn Fn(&mut F, &Context<'_>) + Send + Sync>;
type OnTree = Arc<dyn Fn(&mut hir::Function, &hir::Types, &Context<'_>) + Send + Sync>;
type OnModule<M> = Arc<dyn Fn(&mut M, &Remarks) + Send + Sync>;

#[derive(Clone)]
enum Action {
    HirFunction(OnTree),
    LirFunction(OnFunction<lir::Function>),
    SsaFunction(OnFunction<ssa::Function>),
    HirModule(OnModule<hir::Module>),
    LirModule(OnModule<lir::Module>),
    SsaModule(OnModule<ssa::Module>),
    /// A pass on a module in SSA form that can also be run in [parts](Pass::clean_up).
    Inline,
}

impl Pass {
    /// A pass on each tree.
    pub fn on_hir(
        name: &str,
        run: impl Fn(&mut hir::Function, &hir::Types, &Context<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::HirFunction(Arc::new(run)))
    }

    /// A pass on each function of three-address code.
    pub fn on_lir(
        name: &str,
        run: impl Fn(&mut lir::Function, &Context<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::LirFunction(Arc::new(run)))
    }

    /// A pass on each function in SSA form.
    pub fn on_ssa(
        name: &str,
        run: impl Fn(&mut ssa::Function, &Context<'_>) + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::SsaFunction(Arc::new(run)))
    }

    /// A pass on a whole module of trees.
    pub fn on_hir_module(
        name: &str,
        run: impl Fn(&mut hir::Module, &Remarks) + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::HirModule(Arc::new(run)))
    }

    /// A pass on a whole module of three-address code.
    pub fn on_lir_module(
        name: &str,
        run: impl Fn(&mut lir::Module, &Remarks) + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::LirModule(Arc::new(run)))
    }

    /// A pass on a whole module in SSA form.
    pub fn on_ssa_module(
        name: &str,
        run: impl Fn(&mut ssa::Module, &Remarks) + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, Action::SsaModule(Arc::new(run)))
    }

    pub(crate) fn inliner(name: &str) -> Self {
        Self::new(name, Action::Inline)
    }

    fn new(name: &str, action: Action) -> Self {
        let (summary, prerequisites, target) = Default::default();
        Self { name: name.into(), summary, action, prerequisites, target, is_built_in: false }
    }

    pub(crate) fn into_built_in(self) -> Self {
        Self { is_built_in: true, ..self }
    }

    /// The passes that it runs inside itself, named as `inline/gvn` is.
    pub(crate) fn clean_up(&self) -> Vec<Self> {
        let parts = if let Action::Inline = self.action { Inliner::CLEAN_UP } else { &[] };
        let part = |&(name, run): &(&str, fn(&mut ssa::Function, &Context<'_>))| {
            Self::on_ssa(&format!("{}/{name}", self.name), run).with_summary(&format!(
                "`{name}`, on the functions that have just taken in callees"
            ))
        };
        parts.iter().map(part).collect()
    }

    /// Says in a line what it does.
    pub fn with_summary(self, summary: &str) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// Makes it an error to run this before the pass `other` has run, and says why.
    pub fn after(mut self, other: &str, reason: &str) -> Self {
        self.prerequisites.push((other.into(), reason.into()));
        self
    }

    /// The name that `--passes` knows it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// The altitude it works at.
    pub fn altitude(&self) -> Altitude {
        match self.action {
            Action::HirFunction(_) | Action::HirModule(_) => Altitude::Hir,
            Action::LirFunction(_) | Action::LirModule(_) => Altitude::Lir,
            Action::SsaFunction(_) | Action::SsaModule(_) | Action::Inline => Altitude::Ssa,
        }
    }

    /// Whether it works on a module as a whole, and not on one function at a time.
    pub fn is_on_module(&self) -> bool {
        !matches!(
            self.action,
            Action::HirFunction(_) | Action::LirFunction(_) | Action::SsaFunction(_)
        )
    }

    /// Whether what it makes of a function in SSA form depends on nothing but that and the declarations.
    pub(crate) fn can_be_batched(&self) -> bool {
        self.is_built_in && matches!(self.action, Action::SsaFunction(_))
    }

    /// Runs it on `ir`, which must be at its altitude.
    pub fn run(&self, ir: &mut Ir, remarks: &Remarks) -> Result<(), Error> {
        if !self.is_built_in {
            ir.forget_effects();
        }
        match (&self.action, ir) {
            (Action::HirFunction(run), Ir::Hir(module)) => {
                let (types, declarations, bodies) = module.split_mut();
                self.on_each((declarations, bodies), remarks, |function, context| {
                    run(function, types, context)
                })
            }
            (Action::LirFunction(run), Ir::Lir(module)) => {
                self.on_each(module.split_mut(), remarks, &**run)
            }
            (Action::SsaFunction(run), Ir::Ssa(module)) => {
                self.on_each(module.split_mut(), remarks, &**run)
            }
            (Action::HirModule(run), Ir::Hir(module)) => {
                whole_module(&self.name, || run(module, remarks))
            }
            (Action::LirModule(run), Ir::Lir(module)) => {
                whole_module(&self.name, || run(module, remarks))
            }
            (Action::SsaModule(run), Ir::Ssa(module)) => {
                whole_module(&self.name, || run(module, remarks))
            }
            (Action::Inline, Ir::Ssa(module)) => {
                whole_module(&self.name, || altitude_opt::inline(module, remarks))
            }
            (_, ir) => Err(self.out_of_reach(ir.altitude())),
        }
    }

    /// Runs it, a pass on each function in SSA form, on just the `functions` of `module`.
    pub(crate) fn run_on(
        &self,
        functions: &[FuncId],
        module: &mut ssa::Module,
        remarks: &Remarks,
    ) -> Result<(), Error> {
        let (declarations, mut bodies) = module.split_mut();
        bodies.retain(|(id, _)| functions.contains(id));
        let work = |id, body| {
            self.run_on_function(body, id, declarations, remarks);
            Ok(())
        };
        each_function(&self.name, declarations, bodies, work).map(drop)
    }

    /// Runs it, a pass on each function in SSA form, on `function`, which is the body of `id`.
    pub(crate) fn run_on_function(
        &self,
        function: &mut ssa::Function,
        id: FuncId,
        declarations: &Declarations,
        remarks: &Remarks,
    ) {
        let Action::SsaFunction(run) = &self.action else {
            unreachable!("it works on a function in SSA form")
        };
        run(function, &Context::new(declarations, id, remarks).with_target(self.target));
    }

    fn on_each<F: Send>(
        &self,
        (declarations, bodies): (&Declarations, Vec<(FuncId, &mut F)>),
        remarks: &Remarks,
        run: impl Fn(&mut F, &Context<'_>) + Sync,
    ) -> Result<(), Error> {
        let work = |function, body| {
            run(body, &Context::new(declarations, function, remarks).with_target(self.target));
            Ok(())
        };
        each_function(&self.name, declarations, bodies, work).map(drop)
    }

    pub(crate) fn out_of_reach(&self, altitude: Altitude) -> Error {
        Error::Usage(format!(
            "the pass `{}` works on {}, but the program is at {altitude}",
            self.name,
            self.altitude()
        ))
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pass({})", self.name)
    }
}

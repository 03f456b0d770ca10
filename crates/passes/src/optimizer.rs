//! One level, run from start to end with nobody looking on.

use std::convert::Infallible;

use altitude_base::target::TargetDescription;
use altitude_base::{Diagnostic, Remarks, map_in_parallel};
use altitude_opt::Context;
use {altitude_hir as hir, altitude_lir as lir, altitude_ssa as ssa};

use crate::table::{self, Action, BuiltIn, on_loops};
use crate::{Batch, Level, order};

/// The passes of one level for one target. The modules that it is given must verify.
#[derive(Clone, Debug)]
pub struct Optimizer {
    target: TargetDescription,
    on_trees: Vec<fn(&mut hir::Function, &altitude_loops::Context<'_>)>,
    on_ssa: Vec<Step>,
}

#[derive(Clone, Debug)]
enum Step {
    EachFunction(Batch, Vec<fn(&mut ssa::Function, &Context<'_>)>),
    WholeModule(fn(&mut ssa::Module, &Remarks)),
}

impl Optimizer {
    /// The optimizer of `level` for `target`.
    pub fn new(level: Level, target: TargetDescription) -> Self {
        let passes: Vec<_> = order(level, &target).into_iter().filter_map(table::find).collect();
        let on_function = |pass: &&BuiltIn| match pass.action {
            Action::Function(run) => Some(run),
            _ => None,
        };
        let (mut on_trees, mut on_ssa) = (Vec::new(), Vec::new());
        for group in passes.chunk_by(|a, b| on_function(a).and(on_function(b)).is_some()) {
            match group[0].action {
                Action::Loops(run) => on_trees.push(run),
                Action::Module(run) => on_ssa.push(Step::WholeModule(run)),
                Action::Function(_) => {
                    let batch = Batch::new(&Vec::from_iter(group.iter().map(|pass| pass.name)));
                    on_ssa.push(Step::EachFunction(
                        batch,
                        group.iter().filter_map(on_function).collect(),
                    ));
                }
                Action::Tree(_) | Action::Code(_) => unreachable!("no level has such a pass"),
            }
        }
        Self { target, on_trees, on_ssa }
    }

    /// Runs the passes on trees, and takes `module` down to SSA form.
    pub fn lower(&self, module: hir::Module) -> Result<ssa::Module, Diagnostic> {
        let (types, declarations, bodies) = module.into_parts();
        let remarks = Remarks::new(false);
        let bodies = map_in_parallel(bodies, |(id, mut tree)| {
            let context = Context::new(&declarations, id, &remarks).with_target(self.target);
            self.on_trees.iter().for_each(|run| run(&mut tree, &on_loops(&types, &context)));
            Ok((id, ssa::construct(&lir::lower_function(&types, &tree)?)))
        });
        let bodies = bodies.into_iter().collect::<Result<Vec<_>, Diagnostic>>()?;
        Ok(ssa::Module::from_parts(declarations, bodies))
    }

    /// Runs the passes on SSA form.
    pub fn optimize(&self, module: &mut ssa::Module) {
        let remarks = Remarks::new(false);
        for step in &self.on_ssa {
            match step {
                Step::WholeModule(run) => run(module, &remarks),
                Step::EachFunction(batch, passes) => {
                    let (declarations, bodies) = module.split_mut();
                    map_in_parallel(bodies, |(id, body)| {
                        let context =
                            Context::new(declarations, id, &remarks).with_target(self.target);
                        let Ok(()) = batch.run::<Infallible>(body, |position, body| {
                            passes[position](body, &context);
                            Ok(())
                        });
                    });
                }
            }
        }
        // What `mod-ref` has found need not outlast the next change.
        *module.declarations_mut().effects_mut() = Default::default();
    }
}

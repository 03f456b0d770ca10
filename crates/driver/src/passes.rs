//! Altitude's own passes, as the pass manager runs them.

use altitude_passes::{Action, BuiltIn, PASSES, on_loops};

use crate::Pass;

/// The names that no other pass may have. The list is closed: a program may have given any other name
/// to a pass of its own before Altitude did.
#[rustfmt::skip]
pub(crate) const RESERVED: &[&str] = &[
    "share", "distribute", "interchange", "unroll-and-jam", "replace-scalars", "vectorize", "dce",
    "clean-cfg", "simplify", "sroa", "sccp", "gvn", "forward-loads", "dead-stores", "tail-recursion",
    "purity", "inline", "dead-symbols", "thread-jumps", "rotate", "unroll", "widen", "licm",
    "promote-scalars", "strength", "if-convert", "split-branches", "sink", "layout",
];

pub(crate) fn built_in() -> Vec<Pass> {
    let managed = |&BuiltIn { name, action, summary }: &BuiltIn| {
        let pass = match action {
            Action::Tree(run) => Pass::on_hir(name, run),
            Action::Loops(run) => Pass::on_hir(name, move |function, types, context| {
                run(function, &on_loops(types, context))
            }),
            Action::Code(run) => Pass::on_lir(name, run),
            Action::Function(run) => Pass::on_ssa(name, run),
            Action::Module(_) if name == "inline" => Pass::inliner(name),
            Action::Module(run) => Pass::on_ssa_module(name, run),
        };
        pass.with_summary(summary).into_built_in()
    };
    PASSES.iter().map(managed).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Level, Registry, Target};

    #[test]
    fn every_level_has_a_checked_order_for_every_target() {
        for &target in Target::ALL {
            let count = |level| Registry::new().preset_for(level, target).passes().len();
            let [none, some, all] = [Level::O0, Level::O1, Level::O2].map(count);
            assert!(none == 0 && none < some && some < all, "{target:?}");
        }
    }
}

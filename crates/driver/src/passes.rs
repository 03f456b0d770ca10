//! The table of Altitude's own passes, and the order in which each level runs them.

use altitude_hir::dag::{self, Operands};
use altitude_ssa as ssa;

use crate::{Level, Pass, Target};

pub(crate) fn built_in() -> Vec<Pass> {
    vec![
        Pass::on_hir("share", |function, types, _| {
            dag::share(function, types, Operands::Commutative)
        })
        .described("compute each node of a block's DAG once"),
        Pass::on_ssa("dce", |function, _| ssa::eliminate_dead_code(function))
            .described("remove instructions, phis and branches that nothing depends on"),
        Pass::on_ssa("clean-cfg", |function, _| ssa::clean_cfg(function))
            .described("fold decided branches, bypass empty blocks, join straight lines"),
    ]
}

pub(crate) fn order(level: Level, _: Target) -> &'static [&'static str] {
    match level {
        Level::O0 => &[],
        // Removing a dead branch leaves empty blocks behind.
        Level::O1 | Level::O2 => &["dce", "clean-cfg"],
    }
}

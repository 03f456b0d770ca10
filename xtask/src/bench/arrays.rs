//! What the loop passes gain on array code.

use super::kernels::Race;
use super::{Bench, measure};
use crate::Result;
use crate::compilers::{Compiler, printed};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut compilers = vec![Compiler::peer("gcc", "2")?];
    compilers.extend(with_and_without(bench)?);
    compilers.push(Compiler::peer("gcc", "3")?);
    if let Some(clang) = measure::installed(&["clang-19", "clang"]) {
        compilers.push(Compiler::peer(clang, "2")?);
    }
    let mut race = Race::new(&compilers);
    race.enter_folder("arrays")?;
    println!("{}", race.table());
    Ok(())
}

/// The same kernels, with all the instructions that this processor has. No compiler may fuse a
/// multiplication with an addition, which would round differently.
pub(super) fn on_this_processor(bench: &Bench) -> Result<()> {
    let mut compilers = vec![Compiler::peer("gcc", "3")?, Compiler::altitude(&bench.altitude, "2")];
    if let Some(clang) = measure::installed(&["clang-19", "clang"]) {
        compilers.push(Compiler::peer(clang, "3")?);
    }
    let widen = |compiler: Compiler| {
        let name = format!("{compiler} native");
        compiler.with_flags(&["-march=native", "-ffp-contract=off"]).named(&name)
    };
    let compilers = Vec::from_iter(compilers.into_iter().map(widen));
    let mut race = Race::new(&compilers).against_faster_peer();
    race.enter_folder("arrays")?;
    println!("{}", race.table());
    Ok(())
}

/// Altitude at `-O2`, and the same without the passes on the tree.
fn with_and_without(bench: &Bench) -> Result<[Compiler; 2]> {
    let listing = String::from_utf8(printed(&mut bench.altitude("passes"))?)?;
    let is_on_tree =
        |name: &str| listing.lines().any(|line| line.split_whitespace().take(2).eq([name, "hir"]));
    let order = listing.lines().find_map(|line| line.strip_prefix("-O2: "));
    let order = order.ok_or("`altitude passes` does not list -O2")?.split(',');
    let others = Vec::from_iter(order.filter(|name| !is_on_tree(name))).join(",");
    let altitude = || Compiler::altitude(&bench.altitude, "2");
    Ok([altitude(), altitude().with_flags(&["--passes", &others]).named("no loop passes")])
}

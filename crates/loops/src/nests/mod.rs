//! Nest rewriting: the [`passes`], and the loop that shows them each nest of a function.
//!
//! A pass is given a [`Nest`], which is the analysis of a copy of some loops, and an [`Editor`] to
//! change that copy with. In that analysis two arrays never overlap. If the pass changes the copy,
//! it runs behind a test for [`overlap`], with the original as its fallback. The two versions are
//! [marked](Version), so that the later passes need no second test.
//!
//! A loop of the form `for (i = start; i < bound; i += step)` also comes as a `Counted`, which has
//! those parts and builds new loops from them. The graph's `against_…` queries name a dependence
//! that forbids a transformation.
//!
//! Each nest is analysed alone, and only after a glance at its statements, so a function without
//! such nests costs one walk for each pass.
//!
//! | budget | limit | beyond it |
//! | --- | --- | --- |
//! | a nest | 1,500 nodes, 6 loops deep | the loops inside are tried |
//! | a test for overlap | 40 pairs of arrays | the same |
//! | a jammed inner loop | two accesses to memory for each register of the target: 32 on x86-64 | fewer copies, or none |

mod counted;
mod editor;
mod footprint;
mod liveness;
mod nest;
mod overlap;
mod passes;
mod screen;
mod wording;

use std::cell::OnceCell;
use std::rc::Rc;

use altitude_base::target::TargetDescription;
use altitude_base::{Declarations, Remarks};
use altitude_hir::{Aliases, Function, Node, Stmt, StmtId, Types, VarId, Version};

use self::counted::Counted;
pub(crate) use self::editor::{Editor, Part, Substitution};
use self::footprint::Footprints;
use self::liveness::Liveness;
pub(crate) use self::nest::Nest;
pub(crate) use self::overlap::Extent;
pub use self::passes::{
    carry_elements, distribute, interchange, replace_scalars, split_recurrences, tile,
    unroll_and_jam, unroll_short_loops,
};
use self::screen::{Flaw, screen};
pub(crate) use self::screen::{innermost_loops, is_arithmetic};
use crate::analysis::{Scan, Subject};

/// A loop with fewer iterations has too little to gain.
const FEWEST_ITERATIONS: u64 = 8;

/// What a loop pass may know beyond its function.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    types: &'a Types,
    pub(crate) declarations: &'a Declarations,
    remarks: &'a Remarks,
    pub(crate) target: TargetDescription,
}

impl<'a> Context<'a> {
    /// The context of the functions of a verified module with these types and declarations.
    pub fn new(types: &'a Types, declarations: &'a Declarations, remarks: &'a Remarks) -> Self {
        Self { types, declarations, remarks, target: TargetDescription::default() }
    }

    /// Has the passes aim at `target`, and not at the default.
    pub fn with_target(self, target: TargetDescription) -> Self {
        Self { target, ..self }
    }
}

/// Which nests a pass wants to see.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// The fewest loops, one inside another.
    pub(crate) depth: usize,
    /// How often a nest is analysed and shown again, as long as the pass changes it.
    pub(crate) rounds: usize,
    /// How to start the remark on a loop that the pass never sees, if there is to be one. It is
    /// made for innermost loops if `depth` is 1, and else for the others.
    pub(crate) refusal: Option<&'static str>,
    /// Whether the pass works on the original, and tests for overlap itself where no earlier test has.
    pub(crate) in_place: bool,
    /// A glance at a nest, which spares the analysis of most that the pass would leave alone.
    pub(crate) is_promising: fn(&Function, StmtId) -> bool,
}

impl Goal {
    /// Nests of two loops or more, each shown once, with no remark on those that cannot be.
    const NESTS: Self =
        Self { depth: 2, rounds: 1, refusal: None, in_place: false, is_promising: |_, _| true };
    /// The same, and single loops too.
    pub(crate) const LOOPS: Self = Self { depth: 1, ..Self::NESTS };
}

/// Shows each suitable nest of `function` to `pass`, which says whether it has changed it.
pub(crate) fn rewrite_nests(
    function: &mut Function,
    context: &Context<'_>,
    goal: Goal,
    mut pass: impl FnMut(&mut Editor<'_>, &Nest) -> bool,
) {
    let mut pending = vec![(None, function.body())];
    let editor = Editor::new(function, *context);
    let mut rewriter = Rewriter { editor, goal, pass: &mut pass, analyst: Analyst::default() };
    while let Some((previous, id)) = pending.pop() {
        if rewriter.visit(previous, id) {
            continue;
        }
        let function = rewriter.editor.function();
        let (is_block, mut previous) = (matches!(function.stmt(id), Stmt::Block(_)), None);
        function.for_each_child(id, |child| {
            if let Node::Stmt(child) = child {
                pending.push((previous.replace(child).filter(|_| is_block), child));
            }
        });
    }
}

struct Rewriter<'a> {
    editor: Editor<'a>,
    goal: Goal,
    pass: &'a mut dyn FnMut(&mut Editor<'_>, &Nest) -> bool,
    analyst: Analyst,
}

/// Analyses the nests of one function.
#[derive(Default)]
pub(crate) struct Analyst {
    /// What is known of the function as it came. Most functions never need it.
    whole: OnceCell<(Rc<Aliases>, Liveness)>,
}

impl Rewriter<'_> {
    /// Whether the statement `id`, which follows `previous`, has been dealt with as a whole. If not,
    /// the statements inside it are tried.
    fn visit(&mut self, previous: Option<StmtId>, id: StmtId) -> bool {
        let (function, Goal { depth, refusal, .. }) = (self.editor.function(), self.goal);
        if let Some(version) = function.version(id) {
            if version == Version::Apart
                && screen(function, self.editor.types(), id).is_ok_and(|found| found >= depth)
                && (self.goal.is_promising)(function, id)
            {
                self.transform(id, id, self.scan(id, id).with_arrays_apart(true));
            }
            return true;
        } else if !screen::is_loop(function.stmt(id)) {
            return false;
        }
        let Err(flaw) = self.try_nest(previous, id) else { return true };
        let function = self.editor.function();
        if let Some(refusal) = refusal
            && flaw != Flaw::Versioned
            && self.editor.context.remarks.is_listening()
            && screen::is_innermost(function, id) == (depth == 1)
        {
            self.editor.remark(function.span(id), || format!("{refusal}: {flaw}"));
        }
        false
    }

    /// Tries the pass on the loop `id`, which no pass has rewritten yet.
    fn try_nest(&mut self, previous: Option<StmtId>, id: StmtId) -> Result<(), Flaw> {
        let (function, types) = (self.editor.function(), self.editor.types());
        if screen(function, types, id)? < self.goal.depth || !(self.goal.is_promising)(function, id)
        {
            return Ok(());
        }
        let start = previous.filter(|&previous| screen::starts(function, types, previous, id));
        let (parts, span) = (start.into_iter().chain([id]).collect(), function.span(id));
        if self.goal.in_place {
            let root = self.editor.block(parts);
            self.transform(root, id, self.scan(root, id));
            return Ok(());
        }
        let copy = self.editor.copy_with_globals_read(&parts);
        let copy = self.editor.at(span).block(copy);
        let scan = self.scan(copy, id);
        let footprints = Footprints::new(&scan).ok_or(Flaw::Untestable)?;
        if self.transform(copy, id, scan.with_arrays_apart(true)) {
            let statements = overlap::version(self.editor.at(span), &footprints, copy, &parts);
            self.editor.replace(start, id, statements);
        }
        Ok(())
    }

    /// Runs the pass on `root`, which stands for the function's statement `original`.
    fn transform(&mut self, root: StmtId, original: StmtId, scan: Scan) -> bool {
        let (apart, mut scan) = (scan.apart, Some(scan));
        for round in 0..self.goal.rounds {
            let scan =
                scan.take().unwrap_or_else(|| self.scan(root, original).with_arrays_apart(apart));
            let nest = Nest::new(&self.editor, root, scan);
            if !(self.pass)(&mut self.editor, &nest) {
                return round > 0;
            }
        }
        true
    }

    fn scan(&self, root: StmtId, original: StmtId) -> Scan {
        self.analyst.scan(&self.editor, root, original)
    }
}

impl Analyst {
    /// The analysis of `root`, which stands for the function's statement `original`, if it is a nest.
    /// The variables that are `observed` count as being read after it.
    pub(crate) fn nest(
        &self,
        editor: &Editor<'_>,
        root: StmtId,
        original: StmtId,
        observed: &[VarId],
    ) -> Option<Nest> {
        screen(editor.function(), editor.types(), root).ok()?;
        let mut scan = self.scan(editor, root, original);
        scan.outliving.extend(observed);
        Some(Nest::new(editor, root, scan))
    }

    fn scan(&self, editor: &Editor<'_>, root: StmtId, original: StmtId) -> Scan {
        let (function, Context { types, declarations, .. }) = (editor.function(), editor.context);
        let analyse = || (Rc::new(Aliases::new(function, types)), Liveness::new(function));
        let (aliases, liveness) = self.whole.get_or_init(analyse);
        let mut scan = Scan::new(Subject { declarations, types, function, root, aliases });
        let is_live = |&variable: &_| liveness.is_live_after(original, variable);
        scan.outliving = scan.assigned.iter().copied().filter(is_live).collect();
        scan
    }
}

//! Loops and their verdicts.

use altitude_base::{BinOp, Span, define_id};
use altitude_hir::{StmtId, VarId};

use super::{AccessId, Combiner, DependenceId};

define_id! {
    /// A [`Loop`] of a graph. They are numbered in the order of the text.
    pub struct LoopId = "loop";
}

/// A `while`, `for` or `do` statement.
#[derive(Clone, Debug)]
pub struct Loop {
    pub(crate) stmt: StmtId,
    span: Span,
    pub(crate) parent: Option<LoopId>,
    pub(crate) counter: Option<Induction>,
    pub(crate) inductions: Vec<Induction>,
    /// Until the dependences are judged, what its control flow alone allows.
    pub(crate) verdict: Verdict,
    pub(crate) disjoint: Vec<(AccessId, AccessId)>,
    pub(crate) dependences: Vec<DependenceId>,
    pub(crate) privates: Vec<VarId>,
    /// The private variables that are dead after it.
    pub(crate) scratch: Vec<VarId>,
    /// Whether it is analysed, counted, and left only by its test.
    pub(crate) is_regular: bool,
    /// The regular loop that is perfectly nested in it.
    pub(crate) only_child: Option<LoopId>,
}

/// A variable that each iteration changes once, by a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Induction {
    pub(crate) variable: VarId,
    pub(crate) step: i64,
}

/// Whether the iterations of a loop can run in any order, once each has its own
/// [private](Loop::privates) and [induction](Loop::inductions) variables, and provided that the
/// arrays in [`Loop::disjoint`] do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// They can.
    Parallel,
    /// They only accumulate, at each of these writes by its operator. Subtraction counts as
    /// addition. In another order, floats round differently and partial results may overflow.
    Reduction(Vec<(AccessId, BinOp)>),
    /// As in a [reduction](Self::Reduction), they only accumulate, but some of these writes keep a
    /// minimum or a maximum, which no operator stands for.
    MinMaxReduction(Vec<(AccessId, Combiner)>),
    /// They cannot, or the analysis cannot tell.
    Serial(Obstacle),
}

/// Why a loop is serial.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Obstacle {
    /// It carries this dependence.
    Dependence(DependenceId, Option<Collision>),
    /// The statement here may end it early.
    Exit(Span),
    /// A jump may lead to the label here, which is inside it.
    Entry(Span),
    /// Its test does not compare a counter with a fixed bound.
    Uncounted,
    /// This counter may wrap around before the test fails.
    MayWrap(VarId),
    /// It is beyond the budget, and must be taken to carry every dependence.
    TooLarge,
}

/// Two iterations that touch the same memory, if the bounds and the branches let both run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Collision {
    pub(crate) source: Vec<i64>,
    pub(crate) sink: Vec<i64>,
    pub(crate) element: Option<Vec<i64>>,
}

impl Loop {
    pub(crate) fn new(stmt: StmtId, span: Span, parent: Option<LoopId>, verdict: Verdict) -> Self {
        Self {
            stmt,
            span,
            parent,
            counter: None,
            inductions: Vec::new(),
            verdict,
            disjoint: Vec::new(),
            dependences: Vec::new(),
            privates: Vec::new(),
            scratch: Vec::new(),
            is_regular: false,
            only_child: None,
        }
    }

    /// Where it is in the tree.
    pub fn stmt(&self) -> StmtId {
        self.stmt
    }

    /// Where it is in the source.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The innermost loop around it.
    pub fn parent(&self) -> Option<LoopId> {
        self.parent
    }

    /// The induction variable that its test compares with a bound. It does not wrap around, unless
    /// the loop then never ends.
    pub fn counter(&self) -> Option<Induction> {
        self.counter
    }

    pub(crate) fn is_counted_by(&self, variable: VarId) -> bool {
        self.counter.is_some_and(|counter| counter.variable == variable)
    }

    /// Its induction variables, the counter included.
    pub fn inductions(&self) -> &[Induction] {
        &self.inductions
    }

    /// Whether it is within the budget. If not, no vector has a component for it, and the graph
    /// tells only what happens within one of its iterations.
    pub fn is_analysed(&self) -> bool {
        self.verdict != Verdict::Serial(Obstacle::TooLarge)
    }

    /// Whether its iterations can run in any order.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// What the verdict rests on: in each pair, the array that the first access writes must not
    /// overlap that of the second.
    pub fn disjoint(&self) -> &[(AccessId, AccessId)] {
        &self.disjoint
    }

    /// The dependences that may have both ends in one run of it, whether it carries them or not.
    pub fn dependences(&self) -> &[DependenceId] {
        &self.dependences
    }

    /// The scalars from outside it that its iterations reuse, but pass no value in. One that is
    /// read after the loop is assigned by every iteration.
    pub fn privates(&self) -> &[VarId] {
        &self.privates
    }

    /// Whether what its last iteration leaves in a private variable may be read.
    pub(crate) fn leaves_private_value(&self) -> bool {
        self.privates.iter().any(|variable| !self.scratch.contains(variable))
    }
}

impl Induction {
    /// The variable.
    pub fn variable(self) -> VarId {
        self.variable
    }

    /// What each iteration adds to it.
    pub fn step(self) -> i64 {
        self.step
    }
}

impl Collision {
    /// The counters of the loops around the source, from the outermost.
    pub fn source(&self) -> &[i64] {
        &self.source
    }

    /// The counters of the loops around the sink, from the outermost.
    pub fn sink(&self) -> &[i64] {
        &self.sink
    }

    /// The subscripts of the source then, if it is just a name and subscripts.
    pub fn element(&self) -> Option<&[i64]> {
        self.element.as_deref()
    }
}

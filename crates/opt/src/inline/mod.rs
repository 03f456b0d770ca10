//! Inlining, bottom-up over the call graph. A function is cleaned up once it has taken in its
//! callees, so that its own callers weigh what it has become.
//!
//! Then it may have further rounds: for the calls that have become direct, and to take in itself.

mod cost;
mod size;
mod splice;

use altitude_base::{FuncId, Remarks, map_in_parallel};
use altitude_ssa::{Function, Module, Op, Value, clean_cfg, eliminate_dead_code};
use rustc_hash::FxHashSet;

use self::cost::{Caller, Census, Weight};
use crate::support::call_graph::CallGraph;
use crate::support::op;
use crate::{Context, forward_loads, number_values, promote_slots};

type FunctionPass = fn(&mut Function, &Context<'_>);

/// How often one function takes in callees.
const MOST_ROUNDS: usize = 4;

/// Replaces calls by the bodies of their callees, where that pays.
pub fn inline(module: &mut Module, remarks: &Remarks) {
    let mut inliner = Inliner::new(module);
    while !inliner.is_done() {
        inliner.next_level(module, remarks, Inliner::CLEAN_UP);
    }
}

/// [`inline`] in steps, for a pass manager that looks at the module after each.
#[derive(Debug)]
pub struct Inliner {
    /// The levels of the call graph that are still to come, the lowest last.
    levels: Vec<Vec<Round>>,
    census: Census,
    /// The functions that have taken in callees, and are weighed once they are cleaned up.
    unweighed: Vec<FuncId>,
}

/// One look at the calls of a function.
#[derive(Debug)]
struct Round {
    id: FuncId,
    /// How many it has had before.
    number: usize,
    /// The calls that were indirect in the last.
    indirect: FxHashSet<Value>,
}

impl Inliner {
    /// The passes that a function should go through after it has taken in callees, by name.
    pub const CLEAN_UP: &[(&str, FunctionPass)] = &[
        ("clean-cfg", |function, _| clean_cfg(function)),
        ("sroa", promote_slots),
        ("gvn", number_values),
        ("forward-loads", forward_loads),
        ("dce", |function, _| eliminate_dead_code(function)),
        ("clean-cfg", |function, _| clean_cfg(function)),
    ];

    /// Prepares to work on `module`.
    pub fn new(module: &Module) -> Self {
        let calls = CallGraph::new(module);
        let first = |id| Round { id, number: 0, indirect: FxHashSet::default() };
        let levels =
            calls.levels().into_iter().rev().map(|level| level.into_iter().map(first).collect());
        Self {
            levels: levels.collect(),
            census: Census::new(module, &calls),
            unweighed: Vec::new(),
        }
    }

    /// Whether it has been through every level of the call graph.
    pub fn is_done(&self) -> bool {
        self.levels.is_empty()
    }

    /// Has the functions of the next level of the call graph take in their callees, and runs
    /// `clean_up` on those that do. Returns those.
    pub fn next_level(
        &mut self,
        module: &mut Module,
        remarks: &Remarks,
        clean_up: &[(&str, FunctionPass)],
    ) -> Vec<FuncId> {
        for id in self.unweighed.drain(..) {
            let body = module.body(id).expect("only functions with bodies are in a level");
            self.census.finished.insert(id, Weight::of(body, module.declarations()));
        }
        // The callers leave the module meanwhile, so that its other bodies can be read.
        let level = self.levels.pop().unwrap_or_default().into_iter();
        let mut callers: Vec<_> =
            level.filter_map(|round| Some((module.take_body(round.id)?, round))).collect();
        let take_in_callees = |(function, round): &mut (Function, Round)| {
            let context = Context::new(module.declarations(), round.id, remarks);
            let outcome = round.run(function, &context, module, &self.census);
            if outcome.unchanged.is_none() {
                clean_up.iter().for_each(|(_, pass)| pass(function, &context));
            }
            outcome
        };
        let outcomes = map_in_parallel(&mut callers, take_in_callees);
        let mut again = Vec::new();
        for ((function, Round { id, .. }), outcome) in callers.into_iter().zip(outcomes) {
            module.define(id, function);
            again.extend(outcome.next);
            match outcome.unchanged {
                Some(weight) => _ = self.census.finished.insert(id, weight),
                None => self.unweighed.push(id),
            }
        }
        self.levels.extend((!again.is_empty()).then_some(again));
        self.unweighed.clone()
    }
}

/// How a [`Round`] has ended.
struct Outcome {
    /// The weight of the function, if it has taken nothing in.
    unchanged: Option<Weight>,
    next: Option<Round>,
}

impl Round {
    fn run(
        &self,
        function: &mut Function,
        context: &Context<'_>,
        module: &Module,
        census: &Census,
    ) -> Outcome {
        let weight = census.finished.get(&self.id).copied();
        let weight = weight.unwrap_or_else(|| Weight::of(function, context.declarations));
        let caller = Caller { function, weight, context, census };
        let mut calls = Vec::new();
        for block in function.blocks() {
            let is_call = |&&inst: &&Value| matches!(op(function, inst), Op::Call(_));
            calls.extend(function.insts(block).iter().filter(is_call).map(|&inst| (block, inst)));
        }
        let callee = |inst| function.callee(op(function, inst));
        let is_recursive = |inst| callee(inst) == Some(self.id);
        let recursive_calls = calls.iter().filter(|&&(_, inst)| is_recursive(inst)).count();
        let may_unfold = recursive_calls > 0 && caller.can_unfold(recursive_calls);
        // It is copied only once its other calls have been settled.
        let itself = (may_unfold && self.number > 0).then(|| function.clone());

        let is_open = |&(_, inst): &(_, Value)| match is_recursive(inst) {
            true => itself.is_some() || (self.number == 0 && !may_unfold),
            false => self.number == 0 || self.indirect.contains(&inst),
        };
        let body_of = |id| if id == self.id { itself.as_ref() } else { module.body(id) };
        let chosen = caller.choose(calls.iter().copied().filter(is_open), body_of);
        let mut indirect = FxHashSet::default();
        let unchanged = chosen.is_empty().then_some(weight);
        if unchanged.is_none() {
            indirect
                .extend(calls.iter().map(|&(_, inst)| inst).filter(|&inst| callee(inst).is_none()));
            indirect.extend(splice::splice(function, &chosen));
        }
        let has_more =
            !indirect.is_empty() || (may_unfold && (self.number == 0 || unchanged.is_none()));
        let next = Self { id: self.id, number: self.number + 1, indirect };
        Outcome { unchanged, next: (has_more && next.number < MOST_ROUNDS).then_some(next) }
    }
}

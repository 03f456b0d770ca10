#![doc = include_str!("../README.md")]

pub mod alias;
mod arguments;
mod branch_splitting;
mod byte_merging;
mod dead_stores;
mod dead_symbols;
mod gvn;
mod if_conversion;
mod induction;
mod inline;
mod layout;
mod licm;
mod load_forwarding;
mod loop_idioms;
mod mod_ref;
mod narrowing;
mod partial_unrolling;
mod peeling;
mod pre;
mod purity;
mod range_tests;
mod ranges;
mod reassociation;
mod rotation;
mod scalar_promotion;
mod sccp;
mod simplify;
mod sinking;
mod slot_sharing;
mod slp;
mod sroa;
mod state_machines;
mod strength;
mod support;
mod switch_tables;
mod tail_merging;
mod tail_recursion;
mod threading;
mod unboxing;
mod unrolling;
mod unswitching;
mod widening;

pub use {altitude_base as base, altitude_ssa as ssa};

use altitude_base::target::TargetDescription;
use altitude_base::{Declarations, FuncId, Remarks, Signature, Span};
use altitude_ssa::{Function, Op, Value};

use crate::support::library::{self, Role};

pub use arguments::remove_needless_arguments;
pub use branch_splitting::split_branches;
pub use byte_merging::merge_bytes;
pub use dead_stores::remove_dead_stores;
pub use dead_symbols::remove_dead_symbols;
pub use gvn::number_values;
pub use if_conversion::convert_ifs;
pub use inline::{Inliner, inline};
pub use layout::lay_out_blocks;
pub use licm::hoist_invariants;
pub use load_forwarding::forward_loads;
pub use loop_idioms::replace_loop_idioms;
pub use mod_ref::summarize_effects;
pub use narrowing::narrow_arithmetic;
pub use partial_unrolling::unroll_partially;
pub use peeling::peel_loops;
pub use pre::remove_partial_redundancies;
pub use purity::infer_purity;
pub use range_tests::merge_range_tests;
pub use ranges::propagate_ranges;
pub use reassociation::reassociate;
pub use rotation::rotate_loops;
pub use scalar_promotion::promote_scalars;
pub use sccp::propagate_constants;
pub use simplify::simplify;
pub use sinking::sink;
pub use slot_sharing::share_slots;
pub use slp::pack_statements;
pub use sroa::promote_slots;
pub use state_machines::thread_state_machines;
pub use strength::reduce_strength;
pub use switch_tables::tabulate_switches;
pub use tail_merging::merge_tails;
pub use tail_recursion::remove_tail_recursion;
pub use threading::thread_jumps;
pub use unboxing::unbox_aggregates;
pub use unrolling::unroll_loops;
pub use unswitching::unswitch_loops;
pub use widening::widen_counters;

/// What a pass on one function may know of the rest.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    declarations: &'a Declarations,
    function: FuncId,
    remarks: &'a Remarks,
    target: TargetDescription,
}

impl<'a> Context<'a> {
    /// The context of the function `function` of a module with `declarations`.
    pub fn new(declarations: &'a Declarations, function: FuncId, remarks: &'a Remarks) -> Self {
        let remarks = remarks.about(function);
        Self { declarations, function, remarks, target: TargetDescription::default() }
    }

    /// Has the pass aim at `target`, and not at x86-64.
    pub fn with_target(self, target: TargetDescription) -> Self {
        Self { target, ..self }
    }

    /// The machine that the pass aims at.
    pub fn target(&self) -> &TargetDescription {
        &self.target
    }

    /// The declarations of the module.
    pub fn declarations(&self) -> &'a Declarations {
        self.declarations
    }

    /// The function that the pass is working on.
    pub fn function(&self) -> FuncId {
        self.function
    }

    /// Where to tell the user what the pass did, and what it did not.
    pub fn remarks(&self) -> &'a Remarks {
        self.remarks
    }

    fn remark(&self, span: Span, text: &str) {
        self.remarks.note(span, || text.into());
    }

    fn signature(&self) -> &'a Signature {
        self.declarations.function(self.function).signature()
    }

    /// What the function that `op` calls does, if it is one of the C library.
    fn library_call(&self, function: &Function, op: &Op<Value>) -> Option<Role> {
        let Op::Call(call) = op else { return None };
        library::role(self.declarations, function.callee(op)?, call.signature())
    }
}

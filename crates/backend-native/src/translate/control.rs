//! Terminators. A switch becomes a binary search whose leaves are single cases and jump tables.

use altitude_base::{Diagnostic, Id};
use altitude_ssa::{Block, Switch, Terminator, Value};
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, BlockArg, InstBuilder, JumpTableData, TrapCode};
use rustc_hash::FxHashMap;

use super::Translator;

/// Fewer cases than this are found faster by comparing than by an indirect jump.
const FEWEST_CASES_IN_TABLE: usize = 5;
/// A jump table has at most this many entries for each of its cases.
const MOST_ENTRIES_PER_CASE: u64 = 8;
/// A table whose first case is at most this starts at zero instead, which saves a subtraction.
const MOST_PADDING: i64 = 4;
/// This many clusters are tried one after the other, and more are halved first.
const MOST_CLUSTERS_IN_CHAIN: usize = 3;

type Case = (i64, ir::Block);

impl Translator<'_> {
    pub(super) fn terminate(&mut self, block: Block) -> Result<(), Diagnostic> {
        match *self.body.terminator(block) {
            Terminator::Jump(target) => self.jump(block, target),
            Terminator::Branch { test, left, right, then, otherwise } => {
                // Cranelift lays out a branch's second target first, so that must be the one that
                // follows this block most closely in the module's order.
                let distance = |target: Block| target.index().wrapping_sub(block.index() + 1);
                let holds = distance(then) > distance(otherwise);
                let (far, near) = if holds { (then, otherwise) } else { (otherwise, then) };
                let condition = self.compare(test, left, right, holds);
                let (far, far_args) = self.edge(block, far);
                let (near, near_args) = self.edge(block, near);
                self.ins().brif(condition, far, &far_args, near, &near_args);
            }
            Terminator::Switch(value, ref switch) => self.switch(block, value, switch),
            Terminator::Return(result) => self.leave(result),
            Terminator::Trap(_) => _ = self.ins().trap(TrapCode::unwrap_user(1)),
            _ => return Err(self.unsupported("this terminator")),
        }
        Ok(())
    }

    fn edge(&mut self, from: Block, to: Block) -> (ir::Block, Vec<BlockArg>) {
        let operands = self.edges.get(&(from, to)).cloned().unwrap_or_default();
        (self.block(to), operands.into_iter().map(|value| self.operand(value).into()).collect())
    }

    fn jump(&mut self, from: Block, to: Block) {
        let (target, args) = self.edge(from, to);
        self.ins().jump(target, &args);
    }

    fn switch(&mut self, block: Block, value: Value, switch: &Switch) {
        let ty = self.type_of(value);
        let value = self.resized(if ty.bits() > 32 { I64 } else { I32 }, true, value);

        // A target with phis is entered through a block that passes their operands, so that this
        // is done once however many cases lead there.
        let mut landings = FxHashMap::default();
        let mut landing =
            |target| *landings.entry(target).or_insert_with(|| self.landing(block, target));
        let possible = |&&(case, _): &&(i64, Block)| ty.wrap(case as u64) == case as u64;
        let cases = switch.cases().iter().filter(possible);
        let cases: Vec<Case> = cases.map(|&(case, target)| (case, landing(target))).collect();
        let default = landing(switch.default());

        let mut clusters = Vec::new();
        cluster(&cases, &mut clusters);
        self.search(value, &clusters, default);
    }

    /// A block without parameters that stands for the edge.
    fn landing(&mut self, from: Block, to: Block) -> ir::Block {
        if self.body.phis(to).is_empty() {
            return self.block(to);
        }
        let (position, landing) = (self.cursor.position(), self.new_block());
        self.cursor.goto_bottom(landing);
        self.jump(from, to);
        self.cursor.set_position(position);
        landing
    }

    /// The recursion is as deep as the logarithm of the number of clusters.
    fn search(&mut self, value: ir::Value, clusters: &[&[Case]], default: ir::Block) {
        if clusters.len() > MOST_CLUSTERS_IN_CHAIN {
            let (low, high) = clusters.split_at(clusters.len() / 2);
            let (below, above) = (self.new_block(), self.new_block());
            self.branch_on(IntCC::SignedLessThan, value, high[0][0].0, below, above);
            for (block, half) in [(below, low), (above, high)] {
                self.cursor.goto_bottom(block);
                self.search(value, half, default);
            }
        } else if let Some((last, others)) = clusters.split_last() {
            for cluster in others {
                let next = self.new_block();
                self.dispatch(value, cluster, next, default);
                self.cursor.goto_bottom(next);
            }
            self.dispatch(value, last, default, default);
        } else {
            self.ins().jump(default, &[]);
        }
    }

    /// Goes to the case of `cluster` that `value` is, to `default` from between two of them, and
    /// else to `outside`.
    fn dispatch(
        &mut self,
        value: ir::Value,
        cluster: &[Case],
        outside: ir::Block,
        default: ir::Block,
    ) {
        let (first, target) = cluster[0];
        if cluster.len() == 1 {
            return self.branch_on(IntCC::Equal, value, first, target, outside);
        }
        let padding = if (0..=MOST_PADDING).contains(&first) { first } else { 0 };
        let first = first - padding;
        let mut targets = vec![outside; padding as usize];
        targets.resize(targets.len() + extent(cluster) as usize + 1, default);
        for &(case, target) in cluster {
            targets[case.abs_diff(first) as usize] = target;
        }

        let ty = self.cursor.func.dfg.value_type(value);
        let mut index = value;
        if first != 0 {
            let first = self.integer(ty, first);
            index = self.ins().isub(value, first);
        }
        if ty == I64 {
            // A table takes an index of 32 bits.
            let inside = self.new_block();
            self.branch_on(IntCC::UnsignedLessThan, index, targets.len() as i64, inside, outside);
            self.cursor.goto_bottom(inside);
            index = self.ins().ireduce(I32, index);
        }
        let dfg = &mut self.cursor.func.dfg;
        let entries: Vec<_> =
            targets.into_iter().map(|target| dfg.block_call(target, &[])).collect();
        let table = JumpTableData::new(dfg.block_call(outside, &[]), &entries);
        let table = self.cursor.func.create_jump_table(table);
        self.ins().br_table(index, table);
    }

    fn branch_on(
        &mut self,
        test: IntCC,
        value: ir::Value,
        constant: i64,
        then: ir::Block,
        otherwise: ir::Block,
    ) {
        let constant = self.integer(self.cursor.func.dfg.value_type(value), constant);
        let condition = self.ins().icmp(test, value, constant);
        self.ins().brif(condition, then, &[], otherwise, &[]);
    }
}

/// Cuts sorted `cases` into single ones and runs that are dense enough for a table.
///
/// A sparse run is cut at the widest gap in its middle half, which keeps dense runs together and
/// the recursion logarithmic.
fn cluster<'a>(cases: &'a [Case], clusters: &mut Vec<&'a [Case]>) {
    let count = cases.len();
    if count < FEWEST_CASES_IN_TABLE {
        clusters.extend(cases.chunks(1));
    } else if extent(cases) < count as u64 * MOST_ENTRIES_PER_CASE {
        clusters.push(cases);
    } else {
        let cut = (count / 4..=count - count / 4).max_by_key(|&cut| extent(&cases[cut - 1..=cut]));
        let (low, high) = cases.split_at(cut.expect("a run has a middle"));
        cluster(low, clusters);
        cluster(high, clusters);
    }
}

/// How far the last of `cases` is from the first.
fn extent(cases: &[Case]) -> u64 {
    cases[cases.len() - 1].0.abs_diff(cases[0].0)
}

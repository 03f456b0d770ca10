//! If-conversion (Allen, Kennedy, Porterfield and Warren, 1983): both arms of a branch run, and selects
//! choose between their results.
//!
//! Blocks are visited in postorder, so a diamond that lies in an arm of another is straight-line code by
//! the time that the outer one is weighed.

mod profit;

use altitude_base::{Access, Comparison, IdVec};
use altitude_ssa::{Address, Block, Function, Op, Replacements, Terminator, User, Value};

use self::profit::LONGEST_ARM;
use crate::Context;
use crate::support::{op, refresh, speculate};

/// Finding a phi's operand takes time in the number of predecessors.
const MOST_PREDECESSORS: usize = 32;

/// Replaces diamonds and triangles by straight-line code, and larger ones if their branch is hard to
/// predict.
pub fn convert_ifs(function: &mut Function, context: &Context<'_>) {
    function.prune();
    let (graph, loops) = (function.graph(), function.loops());
    let mut entries: IdVec<Block, usize> =
        function.blocks().map(|block| graph.predecessors(block).len()).collect();
    let mut replacements = Replacements::new();
    for &head in graph.reverse_postorder().iter().rev() {
        let Some(diamond) = Diamond::at(function, &entries, head) else { continue };
        let (join, enclosing) = (diamond.join, loops.innermost(head));
        let goes_round = enclosing
            .is_some_and(|id| loops.header(id) == join || loops.latches(id).contains(&join));
        if !profit::pays(function, context.target(), &diamond, enclosing.is_some(), goes_round) {
            continue;
        }
        context.remark(function.terminator_span(head), "this branch becomes straight-line code");
        diamond.flatten(function, &mut replacements);
        entries[join] -= 1;
        if entries[join] == 1 {
            absorb(function, &entries, head, join, &mut replacements);
        }
    }
    function.replace(replacements);
    function.prune();
}

/// A branch whose two ways meet again after at most one block each.
struct Diamond {
    head: Block,
    test: (Comparison, Value, Value),
    /// The last block on the way on which the test holds, and on the other. It may be the head.
    ends: [Block; 2],
    join: Block,
    merges: Vec<Merge>,
}

/// A phi of the join, and its operands for the two ways.
struct Merge {
    phi: Value,
    values: [Value; 2],
}

impl Diamond {
    /// The diamond that starts at `head`, given how many predecessors each block has.
    fn at(function: &Function, entries: &IdVec<Block, usize>, head: Block) -> Option<Self> {
        let Terminator::Branch { test, left, right, then, otherwise } = *function.terminator(head)
        else {
            return None;
        };
        let follow = |arm: Block| match *function.terminator(arm) {
            Terminator::Jump(join)
                if entries[arm] == 1
                    && function.phis(arm).is_empty()
                    && function.insts(arm).len() <= LONGEST_ARM =>
            {
                (arm, join)
            }
            _ => (head, arm),
        };
        let ((first, join), (second, other_join)) = (follow(then), follow(otherwise));
        if join != other_join || first == second || entries[join] > MOST_PREDECESSORS {
            return None;
        }
        let ends = [first, second];
        let merge =
            |&phi: &Value| Merge { phi, values: ends.map(|end| function.operand_from(phi, end)) };
        let merges = function.phis(join).iter().map(merge).collect();
        Some(Self { head, test: (test, left, right), ends, join, merges })
    }

    fn arms<'f>(&self, function: &'f Function) -> [&'f [Value]; 2] {
        self.ends.map(|end| if end == self.head { &[] } else { function.insts(end) })
    }

    /// The first load of each arm, if both have one of the same type. Neither may run unless its arm is
    /// taken, but one load through a select of their addresses can stand for both.
    fn loads(&self, function: &Function) -> Option<[Value; 2]> {
        let is_load = |&inst: &Value| matches!(op(function, inst), Op::Load(_, Access::Plain, _));
        let [a, b] = self.arms(function).map(|arm| arm.iter().copied().find(is_load));
        (function.ty(a?) == function.ty(b?)).then_some([a?, b?])
    }

    fn flatten(&self, function: &mut Function, replacements: &mut Replacements) {
        let (head, loads) = (self.head, self.loads(function));
        let mut arms = self.arms(function).map(<[Value]>::to_vec);
        let start = function.insts(head).len();
        let (test, left, right) = self.test;
        let condition = Op::Compare(test, left, right);
        if let Some(loads) = loads {
            for (arm, load) in arms.iter_mut().zip(loads) {
                let position = arm.iter().position(|&inst| inst == load).expect("it is in its arm");
                self.hoist(function, arm.drain(..=position).take(position), start, replacements);
            }
            let merged = self.load_either(function, &condition, loads);
            loads.into_iter().for_each(|load| replacements.insert(load, merged));
        }
        self.hoist(function, arms.into_iter().flatten(), start, replacements);

        let mut flag = None;
        for &Merge { phi, values } in &self.merges {
            let [a, b] = values.map(|value| replacements.resolve(value));
            let mut chosen = a;
            if a != b {
                let flag = *flag.get_or_insert_with(|| self.append(function, condition.clone()));
                chosen = self.append(function, Op::Select(flag, a, b));
                function.set_name(chosen, function.name(phi).cloned());
            }
            let operands = function.incoming_mut(phi).expect("it is a phi");
            operands.retain(|(from, _)| !self.ends.contains(from));
            operands.push((head, chosen));
        }
        for end in self.ends.into_iter().filter(|&end| end != head) {
            function.insts_mut(end).clear();
        }
        function.replace_terminator(head, Terminator::Jump(self.join));
    }

    /// Moves `insts` to the head, unless the same has been put there since it had `start` instructions.
    fn hoist(
        &self,
        function: &mut Function,
        insts: impl Iterator<Item = Value>,
        start: usize,
        replacements: &mut Replacements,
    ) {
        for inst in insts {
            refresh(function, inst, replacements);
            speculate(function, inst);
            let hoisted = &function.insts(self.head)[start..];
            if let Some(&same) =
                hoisted.iter().find(|&&other| op(function, other) == op(function, inst))
            {
                replacements.insert(inst, same);
                continue;
            }
            // The source may never get to this line.
            function.set_point(User::Value(inst), None);
            function.insts_mut(self.head).push(inst);
        }
    }

    /// Loads what the first of `loads` does if `condition` holds, and else what the second does.
    fn load_either(
        &self,
        function: &mut Function,
        condition: &Op<Value>,
        loads: [Value; 2],
    ) -> Value {
        let [a, b] = loads.map(|load| match *op(function, load) {
            Op::Load(_, _, at) if at.index().is_none() => at.base(),
            Op::Load(_, _, at) => self.append(function, Op::Address(at)),
            _ => unreachable!("it is a load"),
        });
        let flag = self.append(function, condition.clone());
        let at = Address::at(self.append(function, Op::Select(flag, a, b)));
        self.append(function, Op::Load(function.type_of(loads[0]), Access::Plain, at))
    }

    /// Adds `op` to the head. To a debugger, it is part of the test.
    fn append(&self, function: &mut Function, op: Op<Value>) -> Value {
        let inst = function.append(self.head, op, function.terminator_span(self.head));
        function.copy_point(User::Terminator(self.head), User::Value(inst));
        inst
    }
}

/// Appends `join` to `head`, now its only predecessor, if the two might be an arm of an outer diamond.
fn absorb(
    function: &mut Function,
    entries: &IdVec<Block, usize>,
    head: Block,
    join: Block,
    replacements: &mut Replacements,
) {
    let Terminator::Jump(next) = *function.terminator(join) else { return };
    let length = function.insts(head).len() + function.insts(join).len();
    if length > LONGEST_ARM || entries[next] > MOST_PREDECESSORS {
        return;
    }
    for &phi in function.phis(join) {
        replacements.insert(phi, function.operand_from(phi, head));
    }
    let insts = std::mem::take(function.insts_mut(join));
    function.insts_mut(head).extend(insts);
    function.rename_predecessors(next, |from| if from == join { head } else { from });
    function.set_terminator(head, Terminator::Jump(next), function.terminator_span(join));
    function.copy_point(User::Terminator(join), User::Terminator(head));
}

//! Giving other registers the work of the callee-saved ones, in some blocks of allocated code.
//!
//! It is coalescing over again: two registers can become one unless they interfere, which they do if
//! one is written where the other is live, by something other than a copy of it.

use altitude_base::IdVec;
use altitude_base::graph::FlowGraph;
use altitude_rtl::{
    Block, Edge, Function, Instruction as _, Physical, Register, RegisterSet, Role,
};

use crate::x86_64::debug::Observer;
use crate::x86_64::instruction::Instruction;
use crate::x86_64::registers::{CALLEE_SAVED, FIRST_VECTOR};

/// The physical registers that are live at the start of each block.
pub(super) struct Liveness(IdVec<Block, RegisterSet>);

impl Liveness {
    pub(super) fn of(function: &Function<Instruction>) -> Self {
        // What is live at the start of each block if nothing is at its end, and if everything is.
        let everything: RegisterSet = (0..2 * FIRST_VECTOR as u8).map(Physical::new).collect();
        let bounds = |block| {
            let uses = function.block(block).instructions().iter().rev().map(Uses::of);
            uses.fold([RegisterSet::EMPTY, everything], |both, uses| {
                both.map(|live| uses.before(live))
            })
        };
        let bounds: IdVec<Block, _> = function.blocks().map(bounds).collect();
        let (graph, mut liveness) =
            (FlowGraph::new(function), Self(IdVec::filled(RegisterSet::EMPTY, bounds.len())));
        let mut pending = graph.reverse_postorder().to_vec();
        let mut is_pending = IdVec::<Block, _>::filled(true, bounds.len());
        while let Some(block) = pending.pop() {
            is_pending[block] = false;
            let [least, most] = bounds[block];
            let live = least | (liveness.after(function.block(block).edges()) & most);
            if std::mem::replace(&mut liveness.0[block], live) != live {
                let sources = graph.predecessors(block).iter();
                pending.extend(
                    sources.filter(|&&from| !std::mem::replace(&mut is_pending[from], true)),
                );
            }
        }
        liveness
    }

    pub(super) fn at_start(&self, block: Block) -> RegisterSet {
        self.0[block]
    }

    /// What is live at the end of a block that has `edges`.
    pub(super) fn after(&self, edges: &[Edge]) -> RegisterSet {
        edges.iter().fold(RegisterSet::EMPTY, |live, edge| live | self.0[edge.target()])
    }
}

/// The registers of one instruction.
struct Uses {
    read: RegisterSet,
    written: RegisterSet,
    writes_early: bool,
}

impl Uses {
    fn of(instruction: &Instruction) -> Self {
        let mut uses =
            Self { read: RegisterSet::EMPTY, written: instruction.clobbers(), writes_early: false };
        instruction.for_each_register(|register, role| {
            let Register::Physical(register) = register else { return };
            if matches!(role, Role::Read | Role::Modify) {
                uses.read = uses.read.with(register);
            }
            if role != Role::Read {
                uses.written = uses.written.with(register);
            }
            uses.writes_early |= role == Role::EarlyWrite;
        });
        uses
    }

    /// What is live before the instruction, given what is `live` after it.
    fn before(&self, live: RegisterSet) -> RegisterSet {
        (live - self.written) | self.read
    }
}

/// Callee-saved registers, each with the one that stands in for it.
pub(super) struct Renaming(Vec<(Physical, Physical)>);

impl Renaming {
    /// A stand-in among `registers` for each callee-saved one in `blocks`, or else those that lack one.
    pub(super) fn find(
        function: &Function<Instruction>,
        liveness: &Liveness,
        blocks: &[Block],
        registers: &[Physical],
    ) -> Result<Self, RegisterSet> {
        // For each register, those that are live where it is written.
        let mut overwrites = [RegisterSet::EMPTY; 2 * FIRST_VECTOR];
        let (mut mentioned, mut copies) = (RegisterSet::EMPTY, Vec::new());
        for block in blocks.iter().map(|&block| function.block(block)) {
            let mut live = liveness.after(block.edges());
            for instruction in block.instructions().iter().rev() {
                let uses = Uses::of(instruction);
                let mut others = live | uses.written;
                if let Some((Register::Physical(to), Register::Physical(from))) =
                    instruction.as_copy()
                {
                    others = others - RegisterSet::of(&[from]);
                    copies.push((to, from));
                } else if uses.writes_early {
                    others = others | uses.read;
                }
                for register in uses.written.iter() {
                    overwrites[register.index()] = overwrites[register.index()] | others;
                }
                (mentioned, live) = (mentioned | uses.read | uses.written, uses.before(live));
            }
        }
        let interfere = |a: Physical, b: Physical| {
            overwrites[a.index()].contains(b) || overwrites[b.index()].contains(a)
        };

        let (mut pairs, mut left_over) = (Vec::new(), RegisterSet::EMPTY);
        for saved in (mentioned & CALLEE_SAVED).iter() {
            let is_free = |&stand_in: &Physical| {
                let mut tenants = pairs.iter().filter(|&&(_, taken)| taken == stand_in);
                !CALLEE_SAVED.contains(stand_in)
                    && !interfere(saved, stand_in)
                    && !tenants.any(|&(tenant, _)| interfere(saved, tenant))
            };
            // A register that it is copied from makes that copy vanish.
            let sources = copies.iter().filter(|&&(to, _)| to == saved).map(|&(_, from)| from);
            match sources.chain(registers.iter().rev().copied()).find(is_free) {
                Some(stand_in) => pairs.push((saved, stand_in)),
                None => left_over = left_over.with(saved),
            }
        }
        if left_over == RegisterSet::EMPTY { Ok(Self(pairs)) } else { Err(left_over) }
    }

    fn of(&self, register: Physical) -> Physical {
        self.0.iter().find(|&&(saved, _)| saved == register).map_or(register, |&(_, new)| new)
    }

    /// The copies that bring the `live` registers back from their stand-ins.
    pub(super) fn undone(&self, live: RegisterSet) -> impl Iterator<Item = (Physical, Physical)> {
        self.0.iter().copied().filter(move |&(saved, _)| live.contains(saved))
    }

    /// Renames the registers of `code`, after which `live` are live.
    pub(super) fn apply(
        &self,
        code: &mut Vec<Instruction>,
        mut live: RegisterSet,
        mut observer: Option<&mut Observer>,
    ) {
        let shared: RegisterSet = self.0.iter().flat_map(|&(saved, new)| [saved, new]).collect();
        for instruction in code.iter_mut().rev() {
            live = Uses::of(instruction).before(live);
            if let (Some(observer), Some(moment)) = (observer.as_deref_mut(), instruction.moment) {
                // What a dead register held may have given way to its partner.
                let new = |old| (!(shared - live).contains(old)).then(|| self.of(old));
                instruction.moment = Some(observer.renamed(moment, new));
            }
            instruction.for_each_named(|register, _| {
                if let Register::Physical(old) = *register {
                    *register = self.of(old).into();
                }
            });
        }
        code.retain(|instruction| instruction.as_copy().is_none_or(|(to, from)| to != from));
    }
}

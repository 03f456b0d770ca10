//! Carries out a plan.

use altitude_base::IdVec;
use rustc_hash::FxHashMap;

use super::whereabouts::{Anchor, Lingering, Whereabouts};
use super::{Allocation, Location, Move, Spill, virtual_copy};
use crate::numbering::{EdgeId, read_point};
use crate::{Block, Edge, Function, Instruction, SlotId, Virtual};

/// Is shown each instruction of the allocated code, after the original one that it is or serves.
type Watch<'w, I> = dyn FnMut(&I, &mut I, Whereabouts<'_>) + 'w;

/// Makes the instructions for moves.
struct Emitter<'a, I> {
    allocation: &'a Allocation,
    slots: IdVec<Spill, SlotId>,
    definitions: FxHashMap<Virtual, I>,
    watch: Option<&'a mut Watch<'a, I>>,
    /// Kept up only for a watcher.
    lingering: Lingering,
}

impl Allocation {
    /// Rewrites `function`, which this plan was made for, so that it names only physical registers
    /// and has no copies on its edges. It gains slots, and blocks on edges that need code.
    pub fn apply<I: Instruction>(&self, function: Function<I>) -> Function<I> {
        self.carry_out(function, None)
    }

    /// As [`apply`](Self::apply). For each instruction of the result, `watch` is shown the original
    /// that it is or serves, the instruction itself, and where the values are before it runs.
    #[doc(hidden)]
    pub fn apply_watched<I: Instruction>(
        &self,
        function: Function<I>,
        mut watch: impl FnMut(&I, &mut I, Whereabouts<'_>),
    ) -> Function<I> {
        self.carry_out(function, Some(&mut watch))
    }

    fn carry_out<'a, I: Instruction>(
        &'a self,
        mut function: Function<I>,
        watch: Option<&'a mut Watch<'a, I>>,
    ) -> Function<I> {
        let numbering = &self.numbering;
        let slots =
            self.spills.values().map(|&size| function.add_slot(size.into(), size)).collect();
        let definitions = self.definitions.iter().filter_map(|(register, &number)| {
            Some((register, numbering.instruction(&function, number?).clone()))
        });
        let (definitions, lingering) = (definitions.collect(), Lingering::default());
        let mut emitter = Emitter { allocation: self, slots, definitions, watch, lingering };

        let ends_in_jump = |block: Block| {
            let block = &function.blocks[block];
            block.edges.len() == 1 && block.instructions.last().is_some_and(I::is_jump)
        };
        let ends_in_jump: IdVec<Block, bool> = function.blocks().map(ends_in_jump).collect();
        let mut exits = IdVec::new();
        for block in function.blocks() {
            let old = std::mem::take(&mut function.blocks[block].instructions);
            let mut new = Vec::with_capacity(old.len());
            if emitter.watch.is_some() {
                emitter.lingering = Lingering::on_entry(self, block, &exits);
            }
            let mut arriving = match numbering.incoming[block] {
                [only] if !ends_in_jump[numbering.edges[only].from] => &self.edge_moves[only],
                _ => &[][..],
            };
            let last = &old[old.len() - 1];
            for (number, instruction) in numbering.numbers(block).zip(&old) {
                emitter.emit_before(number, instruction, std::mem::take(&mut arriving), &mut new);
                if ends_in_jump[block] && std::ptr::eq(instruction, last) {
                    for edge in numbering.outgoing(block) {
                        emitter.emit_jump(edge, last, last.clone(), &mut new);
                    }
                } else {
                    emitter.emit_instruction(number, instruction, &mut new);
                }
            }
            if !ends_in_jump[block] {
                emitter.split_edges(&mut function, block, last);
            }
            if emitter.watch.is_some() {
                let copies = function.blocks[block].edges.iter().flat_map(|edge| &edge.copies);
                copies.for_each(|&(to, _)| emitter.lingering.learn(to.into(), None));
                exits.push(std::mem::take(&mut emitter.lingering));
            }
            function.blocks[block].instructions = new;
            for edge in &mut function.blocks[block].edges {
                edge.copies = Vec::new();
            }
        }
        function
    }
}

impl<I: Instruction> Emitter<'_, I> {
    /// Puts a block on each edge from `block`, which ends in `last`, whose moves have no place at its
    /// target. Edges with the same target and moves, as a jump table has, share one.
    fn split_edges(&mut self, function: &mut Function<I>, block: Block, last: &I) {
        let Allocation { numbering, edge_moves, .. } = self.allocation;
        let mut made = FxHashMap::default();
        for (position, id) in numbering.outgoing(block).enumerate() {
            let (edge, moves) = (numbering.edges[id], &edge_moves[id]);
            if moves.is_empty() || numbering.incoming[edge.to].len() == 1 {
                continue;
            }
            let between = *made.entry((edge.to, moves)).or_insert_with(|| {
                let added = function.add_block();
                let (between, before) = (&mut function.blocks[added], self.lingering.clone());
                self.emit_jump(id, last, I::jump(last.span()), &mut between.instructions);
                self.lingering = before;
                (between.edges, between.frequency) = (vec![Edge::to(edge.to)], 0.0);
                added
            });
            function.blocks[between].frequency += edge.frequency;
            function.blocks[block].edges[position].target = between;
        }
    }

    /// Emits the moves before `original`, which is instruction `number`: first those of the edge by
    /// which control is `arriving`, and then its own.
    fn emit_before(&mut self, number: usize, original: &I, arriving: &[Move], code: &mut Vec<I>) {
        let (own, point) = (&self.allocation.moves[number], read_point(number));
        for (done, step) in arriving.iter().enumerate() {
            self.emit_move(step, original, Anchor::Before(point, [&arriving[done..], own]), code);
        }
        for (done, step) in own.iter().enumerate() {
            self.emit_move(step, original, Anchor::Before(point, [&[], &own[done..]]), code);
        }
    }

    fn emit_instruction(&mut self, number: usize, original: &I, code: &mut Vec<I>) {
        if let Some(instruction) = self.rewrite(number, original.clone()) {
            self.push(original, instruction, Anchor::Before(read_point(number), [&[], &[]]), code);
        }
        if self.watch.is_some() {
            self.lingering.run(self.allocation, number, original);
        }
    }

    /// Emits the moves of `edge`, which `last` has chosen, and then the `jump` along it.
    fn emit_jump(&mut self, edge: EdgeId, last: &I, jump: I, code: &mut Vec<I>) {
        let (moves, (point, _)) =
            (&self.allocation.edge_moves[edge], self.allocation.numbering.ends(edge));
        for (done, step) in moves.iter().enumerate() {
            self.emit_move(step, last, Anchor::After(point, &moves[..done]), code);
        }
        self.push(last, jump, Anchor::After(point, moves), code);
    }

    /// Instruction `number` on physical registers, unless it is not needed.
    fn rewrite(&self, number: usize, mut instruction: I) -> Option<I> {
        let is_idle = instruction.as_copy().is_some_and(|(to, from)| to == from);
        if is_idle || virtual_copy(&instruction).is_some() {
            return None;
        }
        for &(register, location) in &self.allocation.operands[number] {
            match location {
                Location::Register(_) => {}
                Location::Slot(slot) => {
                    let folded = instruction.with_slot(register, self.slots[slot]);
                    instruction = folded.expect("the instruction has agreed to work on a slot");
                }
                Location::Rematerialized(_) => return None,
            }
        }
        instruction.assign(|register, _| match self.allocation.operand(number, register) {
            Some(Location::Register(assigned)) => assigned,
            _ => unreachable!("every operand that is not folded has a register"),
        });
        Some(instruction)
    }

    fn emit_move(&mut self, step: &Move, original: &I, anchor: Anchor<'_>, code: &mut Vec<I>) {
        let (&Move { class, to, from }, sizes, span) =
            (step, &self.allocation.spills, original.span());
        let instruction = match (to, from) {
            (Location::Register(to), Location::Register(from)) => {
                I::copy(class, to.into(), from.into(), span)
            }
            (Location::Register(to), Location::Slot(slot)) => {
                I::reload(class, sizes[slot], to, self.slots[slot], span)
            }
            (Location::Register(to), Location::Rematerialized(register)) => {
                let mut definition = self.definitions[&register].clone();
                definition.assign(|_, _| to);
                definition
            }
            (Location::Slot(slot), Location::Register(from)) => {
                I::spill(class, sizes[slot], self.slots[slot], from, span)
            }
            _ => unreachable!("every move reads or writes a register"),
        };
        self.push(original, instruction, anchor, code);
        self.lingering.make(step);
    }

    fn push(&mut self, original: &I, instruction: I, anchor: Anchor<'_>, code: &mut Vec<I>) {
        let (instruction, allocation) = (code.push_mut(instruction), self.allocation);
        if let Some(watch) = &mut self.watch {
            let (slots, lingering) = (&self.slots, &self.lingering);
            watch(original, instruction, Whereabouts { allocation, slots, anchor, lingering });
        }
    }
}

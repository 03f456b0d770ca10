//! Changing a function. There are no use lists to keep up: a pass collects its [`Replacements`]
//! and applies them in one sweep.

use altitude_base::{BitSet, Id, IdVec, Name, Span, Symbol, Type};

use crate::debug::{Binding, Source};
use crate::ir::{Analyses, BasicBlock};
use crate::{Block, Constant, Def, Function, Op, Slot, Terminator, Value};

/// Values that are to give way to others.
#[derive(Clone, Debug, Default)]
pub struct Replacements(Vec<Option<Value>>);

impl Replacements {
    /// No replacements yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing is to be replaced.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `old` is to give way to `new`, or to whatever `new` gives way to.
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            if self.0.len() <= old.index() {
                self.0.resize(old.index() + 1, None);
            }
            self.0[old.index()] = Some(new);
        }
    }

    /// Whether `value` is to give way.
    #[inline]
    pub fn contains(&self, value: Value) -> bool {
        self.next(value).is_some()
    }

    /// What will stand for `value` in the end.
    #[inline]
    pub fn resolve(&mut self, mut value: Value) -> Value {
        // Halving each path that is walked keeps chains short.
        while let Some(next) = self.next(value) {
            let further = self.next(next).unwrap_or(next);
            self.0[value.index()] = Some(further);
            value = further;
        }
        value
    }

    #[inline]
    fn next(&self, value: Value) -> Option<Value> {
        *self.0.get(value.index())?
    }
}

impl Function {
    /// A function with no parameters, and an entry block that is not yet terminated.
    pub(crate) fn new() -> Self {
        let (params, defs, types, names, spans, constants, slots, blocks, analyses, outputs) =
            Default::default();
        let mut function = Self {
            params,
            defs,
            types,
            names,
            spans,
            constants,
            slots,
            blocks,
            analyses,
            outputs,
            revision: 0,
            debug: None,
        };
        function.add_block();
        function
    }

    #[inline]
    pub(crate) fn add_value(&mut self, def: Def, ty: Option<Type>, span: Span) -> Value {
        self.revision += 1;
        self.types.push(ty);
        self.names.push(None);
        self.spans.push(span);
        self.defs.push(def)
    }

    pub(crate) fn add_param(&mut self, name: Option<Name>, ty: Type, span: Span) -> Value {
        let param = self.add_value(Def::Param, Some(ty), span);
        self.names[param] = name;
        self.params.push(param);
        param
    }

    /// The value that is `constant`.
    #[inline]
    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        let constant = constant.into();
        if let Some(&value) = self.constants.get(&constant) {
            return value;
        }
        let value = self.add_value(Def::Const(constant), Some(constant.ty()), Span::NONE);
        self.constants.insert(constant, value);
        value
    }

    /// Readies the function for another module. Each symbol becomes the one that `counterpart`
    /// gives, which must differ for each, and the spans, being of other sources, are dropped.
    pub fn transplant(&mut self, mut counterpart: impl FnMut(Symbol) -> Symbol) {
        self.revision += 1;
        self.constants.clear();
        for value in self.defs.ids() {
            self.spans[value] = Span::NONE;
            if let Def::Const(constant) = &mut self.defs[value] {
                if let Constant::Symbol(symbol) = constant {
                    *symbol = counterpart(*symbol);
                }
                self.constants.insert(*constant, value);
            }
        }
        self.blocks.values_mut().for_each(|block| (block.span, block.point) = (Span::NONE, None));
        self.debug = None;
    }

    /// Adds a slot, and returns its address.
    pub fn add_slot(&mut self, slot: Slot) -> Value {
        let slot = self.slots.push(slot);
        self.constant(Constant::Slot(slot))
    }

    /// Removes the slots that nothing mentions, which renumbers the rest.
    pub fn remove_unused_slots(&mut self) {
        let mut is_used = IdVec::filled(false, self.slots.len());
        self.for_each_use(|operand, _, _| {
            if let Some(Constant::Slot(slot)) = self.as_constant(operand) {
                is_used[slot] = true;
            }
        });
        if is_used.values().all(|&is_used| is_used) {
            return;
        }
        self.revision += 1;
        let (old, mut new) = (std::mem::take(&mut self.slots), IdVec::new());
        for (id, slot) in old.ids().zip(old) {
            let kept = is_used[id].then(|| Constant::Slot(self.slots.push(slot)));
            new.push(kept);
            if let Some(address) = self.constants.remove(&Constant::Slot(id)) {
                self.defs[address] = Def::Const(kept.unwrap_or(Constant::Undef(Type::Ptr)));
                self.constants.extend(kept.map(|constant| (constant, address)));
            }
        }
        self.renumber_bound_slots(&new);
    }

    /// Adds an instruction that is in no block yet: see [`insts_mut`](Self::insts_mut).
    #[inline]
    pub fn add_inst(&mut self, op: Op<Value>, span: Span) -> Value {
        // An operand without a type is for the verifier to report.
        let ty = op
            .result_type(|operand| self.types.get(operand).copied().flatten().unwrap_or(Type::Ptr));
        self.add_value(Def::Op(op), ty, span)
    }

    /// Adds an instruction at the end of `block`.
    #[inline]
    pub fn append(&mut self, block: Block, op: Op<Value>, span: Span) -> Value {
        let value = self.add_inst(op, span);
        self.revision += 1;
        self.blocks[block].insts.push(value);
        value
    }

    /// Adds a phi to `block`, with no operands yet: see [`add_incoming`](Self::add_incoming).
    pub fn add_phi(&mut self, block: Block, ty: Type, span: Span) -> Value {
        let phi = self.add_value(Def::Phi(Vec::new()), Some(ty), span);
        self.blocks[block].phis.push(phi);
        phi
    }

    /// Adds a phi to `block` that has the type, the span and the name of `model`.
    pub(crate) fn add_phi_like(&mut self, block: Block, model: Value) -> Value {
        let phi = self.add_phi(block, self.type_of(model), self.span(model));
        self.names[phi] = self.names[model].clone();
        phi
    }

    /// Gives `phi`, which must be one, its operand for the predecessor `from`.
    pub fn add_incoming(&mut self, phi: Value, from: Block, value: Value) {
        self.incoming_mut(phi).expect("it is a phi").push((from, value));
    }

    /// Adds an empty block, which traps until it is given a terminator.
    pub fn add_block(&mut self) -> Block {
        self.analyses = Analyses::default();
        self.revision += 1;
        let terminator = Terminator::Trap(Box::default());
        self.blocks.push(BasicBlock {
            phis: Vec::new(),
            insts: Vec::new(),
            terminator,
            span: Span::NONE,
            point: None,
            name: None,
        })
    }

    /// Says which variable of the program `value` is a version of.
    pub fn set_name(&mut self, value: Value, name: Option<Name>) {
        self.revision += 1;
        self.names[value] = name;
    }

    /// The operation, if `value` is an instruction. Its result must keep its type.
    #[inline]
    pub fn op_mut(&mut self, value: Value) -> Option<&mut Op<Value>> {
        self.revision += 1;
        if let Def::Op(op) = &mut self.defs[value] { Some(op) } else { None }
    }

    /// Each predecessor with its operand, if `value` is a phi.
    #[inline]
    pub fn incoming_mut(&mut self, value: Value) -> Option<&mut Vec<(Block, Value)>> {
        self.revision += 1;
        if let Def::Phi(incoming) = &mut self.defs[value] { Some(incoming) } else { None }
    }

    /// Calls `edit` on the operands of each phi of `block`.
    pub fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Vec<(Block, Value)>)) {
        for &phi in &self.blocks[block].phis {
            if let Def::Phi(incoming) = &mut self.defs[phi] {
                self.revision += 1;
                edit(incoming);
            }
        }
    }

    /// Has each phi operand of `block` come from the block that `new` gives for its old one.
    pub fn rename_predecessors(&mut self, block: Block, new: impl Fn(Block) -> Block) {
        self.edit_phis(block, |incoming| {
            incoming.iter_mut().for_each(|(from, _)| *from = new(*from))
        });
    }

    /// The instructions of `block`, to add to, remove from or reorder.
    pub fn insts_mut(&mut self, block: Block) -> &mut Vec<Value> {
        self.revision += 1;
        &mut self.blocks[block].insts
    }

    /// Ends `block` in another way. A new edge needs its phi operands, and [`prune`](Self::prune)
    /// drops those of an edge that is gone.
    pub fn set_terminator(&mut self, block: Block, terminator: Terminator<Value>, span: Span) {
        self.revision += 1;
        let old = &mut self.blocks[block];
        if !old.terminator.targets().eq(terminator.targets()) {
            self.analyses = Analyses::default();
        }
        (old.terminator, old.span, old.point) = (terminator, span, None);
    }

    /// [`set_terminator`](Self::set_terminator), with the span that the old one had.
    pub fn replace_terminator(&mut self, block: Block, terminator: Terminator<Value>) {
        if terminator == self.blocks[block].terminator {
            return;
        }
        let BasicBlock { span, point, .. } = self.blocks[block];
        self.set_terminator(block, terminator, span);
        self.blocks[block].point = point;
    }

    /// Makes the edges from `from` to `old` lead to `new`. No phi is touched.
    pub(crate) fn redirect(&mut self, from: Block, old: Block, new: Block) {
        let redirected = |target| if target == old { new } else { target };
        self.replace_terminator(from, self.terminator(from).retarget(redirected));
    }

    /// Takes each phi and instruction out of its block, unless `keep` holds of it.
    pub fn retain(&mut self, mut keep: impl FnMut(Value) -> bool) {
        if self.debug.is_none() {
            return self.sweep(keep);
        }
        let mut removed = BitSet::new(self.value_count());
        self.sweep(|value| {
            let is_kept = keep(value);
            if !is_kept {
                removed.insert(value);
            }
            is_kept
        });
        self.change_bindings(|this, binding| {
            this.salvage(binding, |value| removed.contains(value))
        });
    }

    fn sweep(&mut self, mut keep: impl FnMut(Value) -> bool) {
        for block in self.blocks.values_mut() {
            let before = block.phis.len() + block.insts.len();
            block.phis.retain(|&value| keep(value));
            block.insts.retain(|&value| keep(value));
            self.revision += u64::from(block.phis.len() + block.insts.len() < before);
        }
    }

    /// Removes the values that give way, and makes their users use what stands for them.
    pub fn replace(&mut self, mut replacements: Replacements) {
        if replacements.is_empty() {
            return;
        }
        self.change_bindings(|this, binding| match binding.source {
            Source::Value(old) if replacements.contains(old) => {
                Binding { source: Source::of(this, replacements.resolve(old)), ..binding }
            }
            _ => binding,
        });
        for block in self.blocks() {
            let BasicBlock { phis, insts, .. } = &mut self.blocks[block];
            phis.retain(|&phi| !replacements.contains(phi));
            insts.retain(|&inst| !replacements.contains(inst));
            self.replace_operands_in(block, |value| replacements.resolve(value));
        }
    }

    /// As [`replace`](Self::replace), and the parameters that give way are parameters no longer.
    #[doc(hidden)]
    pub fn replace_params(&mut self, replacements: Replacements) {
        let gone: Vec<_> =
            self.params.extract_if(.., |&mut param| replacements.contains(param)).collect();
        self.replace(replacements);
        for param in gone {
            // A phi that is in no block is dead.
            self.defs[param] = Def::Phi(Vec::new());
            if let Some(table) = &mut self.debug {
                table.params.remove(&param);
            }
        }
    }

    /// Makes each operand in `block` what `replace` gives for it.
    pub(crate) fn replace_operands_in(
        &mut self,
        block: Block,
        mut replace: impl FnMut(Value) -> Value,
    ) {
        self.revision += 1;
        let block = &mut self.blocks[block];
        for &value in block.phis.iter().chain(&block.insts) {
            match &mut self.defs[value] {
                Def::Op(op) => op.replace_operands(&mut replace),
                Def::Phi(incoming) => {
                    incoming.iter_mut().for_each(|(_, value)| *value = replace(*value))
                }
                Def::Param | Def::Const(_) => {}
            }
        }
        match &mut block.terminator {
            Terminator::Jump(_) | Terminator::Trap(_) => {}
            Terminator::Switch(value, _) => *value = replace(*value),
            other => *other = other.map(replace, |target| target),
        }
    }

    /// Removes unreachable blocks, which renumbers the rest, and the phi operands of edges that
    /// are gone.
    pub fn prune(&mut self) {
        let graph = self.graph();
        let mut leads_to = IdVec::filled(None, self.blocks.len());
        for block in self.blocks().filter(|&block| graph.is_reachable(block)) {
            if self.phis(block).is_empty() {
                continue;
            }
            graph.predecessors(block).iter().for_each(|&from| leads_to[from] = Some(block));
            let is_edge = |&(from, _): &(Block, Value)| leads_to[from] == Some(block);
            if !self.phis(block).iter().flat_map(|&phi| self.incoming(phi)).all(is_edge) {
                self.edit_phis(block, |incoming| incoming.retain(is_edge));
            }
        }
        if graph.reverse_postorder().len() < self.blocks.len() {
            self.arrange_blocks(&Vec::from_iter(
                self.blocks().filter(|&block| graph.is_reachable(block)),
            ));
        }
    }

    /// Renumbers the blocks to stand in `order`, which starts with the entry and has every block
    /// that one of them jumps to. The others are removed.
    pub fn arrange_blocks(&mut self, order: &[Block]) {
        self.revision += 1;
        let mut numbers = IdVec::filled(None, self.blocks.len());
        order
            .iter()
            .enumerate()
            .for_each(|(number, &block)| numbers[block] = Some(Block::new(number)));
        let mut old: IdVec<Block, _> =
            std::mem::take(&mut self.blocks).into_iter().map(Some).collect();
        self.blocks = order.iter().filter_map(|&block| old[block].take()).collect();
        self.analyses = Analyses::default();
        // A store that never runs is not missed.
        for inst in old.into_iter().flatten().flat_map(|removed| removed.insts) {
            self.excuse_store(inst);
        }
        for block in self.blocks() {
            let terminator = &mut self.blocks[block].terminator;
            *terminator =
                terminator.retarget(|target| numbers[target].expect("the order has every target"));
            self.edit_phis(block, |incoming| {
                incoming
                    .retain_mut(|(from, _)| numbers[*from].map(|number| *from = number).is_some());
            });
        }
    }
}

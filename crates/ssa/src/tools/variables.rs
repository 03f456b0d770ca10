//! SSA repair: putting new variables into SSA form, in a function that is in SSA form already.

use altitude_base::graph::Lists;
use altitude_base::{IdVec, Name, Span, Type, define_id};
use rustc_hash::FxHashMap;

use crate::construct::renaming::{joins, rename};
use crate::debug::Promotions;
use crate::{Block, Constant, Def, Function, Op, Phis, Replacements, SlotId, Value};

define_id! {
    /// One of some [`Variables`].
    pub struct Variable = "variable";
}

/// Variables that may be assigned many times, for as long as a pass works.
///
/// The pass says where each is written and read: the blocks in any order, but within a block in the
/// order in which it happens. A read that its own block does not settle gets a stand-in, and
/// [`finish`](Self::finish) places the phis and replaces the stand-ins.
#[derive(Debug, Default)]
pub struct Variables {
    declared: IdVec<Variable, (Type, Option<Name>)>,
    /// What each variable holds at the point that each block has got to, and whether it wrote that.
    current: FxHashMap<(Variable, Block), (Value, bool)>,
    writes: Vec<(Variable, Block)>,
    stand_ins: Vec<(Block, (Variable, Value))>,
    promotions: Promotions,
}

impl Variables {
    /// Adds a variable, whose phis will have `name`. It is undefined until it is written.
    pub fn add(&mut self, ty: Type, name: Option<Name>) -> Variable {
        self.declared.push((ty, name))
    }

    /// Says that `block` gives `value` to `variable`.
    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        if self.current.insert((variable, block), (value, true)).is_none_or(|(_, written)| !written)
        {
            self.writes.push((variable, block));
        }
    }

    /// Tells a debugger that `variable` takes the place of the bytes at `offset` in `slot`.
    #[doc(hidden)]
    pub fn stands_for(
        &mut self,
        function: &Function,
        variable: Variable,
        (slot, offset): (SlotId, u64),
    ) {
        if function.debug().is_some() {
            let piece = (variable, offset, self.declared[variable].0);
            self.promotions.slots.entry(slot).or_default().push(piece);
        }
    }

    /// As [`write`](Self::write), in the place of `store`, which followed the instructions that
    /// `block` has so far.
    #[doc(hidden)]
    pub fn write_for(
        &mut self,
        function: &mut Function,
        store: Value,
        variable: Variable,
        block: Block,
        value: Value,
    ) {
        self.write(variable, block, value);
        if function.debug().is_some() {
            function.excuse_store(store);
            let position = function.insts(block).len();
            self.promotions.stores.entry(block).or_default().push((position, variable, value));
        }
    }

    /// What `variable` holds in `block`, after the writes there that have been told so far.
    pub fn read(&mut self, function: &mut Function, variable: Variable, block: Block) -> Value {
        let stand_in = || {
            let undefined = function.constant(Constant::Undef(self.declared[variable].0));
            let value = function.add_inst(Op::Copy(undefined), Span::NONE);
            self.stand_ins.push((block, (variable, value)));
            (value, false)
        };
        self.current.entry((variable, block)).or_insert_with(stand_in).0
    }

    /// Has each operand read the variable that `variable_for` gives for it and its block, if any,
    /// after all writes there. The operand of a phi counts to the block that it comes from.
    pub(super) fn read_at_uses(
        &mut self,
        function: &mut Function,
        variable_for: impl Fn(Value, Block) -> Option<Variable>,
    ) {
        let mut read = |function: &mut Function, value, block| {
            variable_for(value, block)
                .map_or(value, |variable| self.read(function, variable, block))
        };
        for block in function.blocks() {
            for user in Vec::from_iter(function.values(block)) {
                // The definition is taken out meanwhile, since a read adds to the function.
                let mut def = std::mem::replace(&mut function.defs[user], Def::Param);
                match &mut def {
                    Def::Op(op) => op.replace_operands(|value| read(function, value, block)),
                    Def::Phi(incoming) => {
                        for (from, value) in incoming {
                            *value = read(function, *value, *from);
                        }
                    }
                    Def::Param | Def::Const(_) => {}
                }
                function.defs[user] = def;
            }
            let terminator = function.terminator(block).clone();
            let terminator = terminator.map(|value| read(function, value, block), |target| target);
            function.blocks[block].terminator = terminator;
        }
    }

    /// Completes the form, applies `replacements` with it, and removes unreachable blocks.
    pub fn finish(self, function: &mut Function, replacements: Replacements) {
        self.finish_versions(function, replacements, None);
    }

    /// As [`finish`](Self::finish). If a debugger's states name values that now have several versions,
    /// `variable_of` has the variable for each, and the states get the versions that reach them.
    pub(super) fn finish_versions(
        self,
        function: &mut Function,
        mut replacements: Replacements,
        variable_of: Option<&IdVec<Value, Option<Variable>>>,
    ) {
        let pieces = self.promotions.take_pieces(function);
        let joins = (variable_of.is_some() || pieces.is_some())
            .then(|| joins(function, self.declared.len(), &self.writes));
        let blocks = function.blocks().len();
        let reads = self.stand_ins.iter().map(|&(block, (variable, _))| (variable, block));
        let reads = Vec::from_iter(reads);
        let stand_ins = Lists::group(blocks, self.stand_ins.iter().copied());
        let written = self.writes.iter().map(|&(variable, block)| (block, variable));
        let written = Lists::group(blocks, written);
        let variables = self.declared.values().map(|(ty, name)| (name.as_ref(), *ty, Phis::Pruned));
        rename(function, variables, &self.writes, &reads, |function, reaching, block, phis| {
            if let Some(joins) = &joins {
                joins[block].iter().for_each(|&variable| reaching.kill(variable));
                phis.iter().for_each(|&(variable, phi)| reaching.define(variable, phi));
            }
            if let Some(pieces) = &pieces {
                self.promotions
                    .bind(function, block, pieces, |variable| reaching.definition(variable));
            }
            for &(variable, stand_in) in &stand_ins[block] {
                replacements.insert(stand_in, reaching.value(function, variable));
            }
            for &variable in &written[block] {
                reaching.define(variable, self.current[&(variable, block)].0);
            }
            if let Some(variable_of) = variable_of {
                function.rebind_in(&[block], |value| match variable_of.get(value) {
                    Some(&Some(variable)) => reaching.definition(variable),
                    _ => Some(value),
                });
            }
        });
        function.prune();
        function.replace(replacements);
    }
}

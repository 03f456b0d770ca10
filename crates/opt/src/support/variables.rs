//! Putting new variables into SSA form, in a function that is in SSA form already.
//!
//! A pass says where each variable is written and read. A read that its own block does not settle
//! gets a stand-in, and [`Variables::finish`] places the phis and replaces the stand-ins.

use altitude_base::graph::Lists;
use altitude_base::{IdVec, Name, Span, Type, define_id};
use altitude_ssa::{Block, Constant, Function, Op, PhiPlacement, Replacements, Value};
use rustc_hash::FxHashMap;

use super::{Dominating, add_incoming};

define_id! {
    pub(crate) struct Variable = "variable";
}

#[derive(Default)]
pub(crate) struct Variables {
    declared: IdVec<Variable, (Type, Option<Name>)>,
    /// What each variable holds at the point that each block has got to, and whether it wrote that.
    current: FxHashMap<(Variable, Block), (Value, bool)>,
    writes: Vec<(Variable, Block)>,
    stand_ins: Vec<(Block, (Variable, Value))>,
}

impl Variables {
    pub(crate) fn add(&mut self, ty: Type, name: Option<Name>) -> Variable {
        self.declared.push((ty, name))
    }

    /// Within a block, reads and writes must be told in their order.
    pub(crate) fn write(&mut self, variable: Variable, block: Block, value: Value) {
        if self.current.insert((variable, block), (value, true)).is_none_or(|(_, written)| !written)
        {
            self.writes.push((variable, block));
        }
    }

    pub(crate) fn read(
        &mut self,
        function: &mut Function,
        variable: Variable,
        block: Block,
    ) -> Value {
        let stand_in = || {
            let undefined = function.constant(Constant::Undef(self.declared[variable].0));
            let value = function.add_inst(Op::Copy(undefined), Span::NONE);
            self.stand_ins.push((block, (variable, value)));
            (value, false)
        };
        self.current.entry((variable, block)).or_insert_with(stand_in).0
    }

    /// Completes the form, applies `replacements` with it, and removes unreachable blocks.
    pub(crate) fn finish(self, function: &mut Function, mut replacements: Replacements) {
        let (graph, dominators) = (function.graph(), function.dominators());
        let (blocks, variables) = (graph.node_count(), self.declared.len());
        let written_in = Lists::group(variables, self.writes.iter().copied());
        let read_in = Lists::group(
            variables,
            self.stand_ins.iter().map(|&(block, (variable, _))| (variable, block)),
        );
        let mut placement = PhiPlacement::new(&graph, &dominators);
        let mut phis = Vec::new();
        for (variable, (ty, name)) in self.declared.iter() {
            for &block in placement.place(&written_in[variable], &read_in[variable]) {
                let phi = function.add_phi(block, *ty, function.terminator_span(block));
                function.set_name(phi, name.clone());
                phis.push((block, (variable, phi)));
            }
        }

        let [phis, stand_ins] =
            [phis, self.stand_ins].map(|pairs| Lists::group(blocks, pairs.iter().copied()));
        let writes =
            Lists::group(blocks, self.writes.iter().map(|&(variable, block)| (block, variable)));
        let mut reaching = Dominating::<Variable, Value>::new();
        let value_of =
            |function: &mut Function, reaching: &Dominating<_, _>, variable| {
                reaching.table.get(&variable).copied().unwrap_or_else(|| {
                    function.constant(Constant::Undef(self.declared[variable].0))
                })
            };
        for &block in dominators.preorder() {
            reaching.enter(block, &dominators);
            phis[block].iter().for_each(|&(variable, phi)| reaching.table.insert(variable, phi));
            for &(variable, stand_in) in &stand_ins[block] {
                replacements.insert(stand_in, value_of(function, &reaching, variable));
            }
            writes[block].iter().for_each(|&variable| {
                reaching.table.insert(variable, self.current[&(variable, block)].0)
            });
            for &(variable, phi) in
                graph.successors(block).iter().flat_map(|&successor| &phis[successor])
            {
                let value = value_of(function, &reaching, variable);
                add_incoming(function, phi, block, value);
            }
        }
        function.prune();
        function.replace(replacements);
    }
}
